// The text of one rule file becomes a rule, or the reasons why not.
import { type Frontmatter, normalizeText, readFrontmatter } from "../../parse/frontmatter.ts";
import { FrontmatterError } from "../../parse/lenient_yaml.ts";
import { blanked, readMarkdown } from "../../parse/markdown.ts";
import { type Finding, problemAt } from "../../repo/finding.ts";
import { sha256Hex } from "../../system/hash.ts";
import { describeValue } from "../../system/schema.ts";
import { bodyOf, pathOfRule, type Predicates, type Rule, RULE_TYPES, type RulePlace, type RuleType } from "../rule.ts";
import { issuesOfRule, issuesOfUnknownKeys, withoutCommitHash, withoutCounters } from "./mistakes.ts";
import { PREDICATE_KEYS, type RuleIssue, type RuleKeys, validateKeys } from "./schema.ts";

export interface ParsedRule {
  /** Undefined when it cannot load. */
  rule: Rule | undefined;
  problems: Finding[];
}

/** Undefined for a text without frontmatter. */
export function tryFrontmatter(text: string): Frontmatter | FrontmatterError | undefined {
  try {
    return readFrontmatter(text);
  } catch (error) {
    if (error instanceof FrontmatterError) return error;
    throw error;
  }
}

function isTruthy(value: unknown): boolean {
  return Boolean(value) && describeValue(value) !== "empty";
}

function tidied(globs: RuleKeys["target_paths"]): string[] {
  return (globs ?? []).map((glob) => glob.trim()).filter(Boolean);
}

/** More than any reason shows, since every hook reads the loaded rules. */
const MAX_OPENING = 300;

function outlineOf(body: string): Pick<Rule, "opening" | "fencedBlocks"> {
  const { blocks, codeBlocks, prose } = readMarkdown(body);
  const headings = blocks.filter(({ kind }) => kind === "heading");
  const [paragraph = ""] = blanked(prose, headings).trim().split(/\n\s*\n/, 1);
  const opening = paragraph || headings.map(({ text }) => text).join(" ");
  const fencedBlocks = codeBlocks.flatMap(({ start, end, fence }) => {
    // In a list item or a quotation, the closing fence stands as far in as the opening one.
    const indent = body.slice(body.lastIndexOf("\n", start) + 1, start).replace(/[^>\t]/g, " ");
    return fence ? { start, end, closing: indent + fence } : [];
  });
  return { opening: opening.replace(/\s+/g, " ").slice(0, MAX_OPENING), fencedBlocks };
}

function toRule(place: RulePlace, text: string, head: Frontmatter, keys: RuleKeys): Rule {
  const predicates: Predicates = Object.fromEntries(
    Object.entries(keys).filter(([name]) => Object.hasOwn(PREDICATE_KEYS, name)),
  );
  if (place.packageFolder && predicates.forbid_ast?.imports.some((name) => name.startsWith("./"))) {
    predicates.forbid_ast = { ...predicates.forbid_ast, packageFolder: place.packageFolder };
  }
  const globs = tidied(keys.target_paths);
  return {
    ...place,
    path: pathOfRule(place),
    digest: sha256Hex(normalizeText(text)),
    enforcement: keys.enforcement ?? "advisory",
    targetPaths: globs.length === 0 && Object.keys(predicates).length > 0 ? ["**"] : globs,
    excludePaths: tidied(keys.exclude_paths),
    includeTests: keys.include_tests ?? false,
    severity: keys.severity ?? undefined,
    scope: keys.scope ?? "file",
    allowsComments: keys.allow ?? true,
    predicates,
    ...(keys.examples && { examples: keys.examples }),
    isExpired: isTruthy(keys.expired_at),
    hypothesis: keys.hypothesis ?? "",
    prediction: keys.prediction ?? "",
    instead: keys.instead ?? "",
    body: head.body,
    ...outlineOf(bodyOf(head)),
    frontmatter: withoutCounters(head.keys),
  };
}

/** The id as written, so that `007.md` may say `id: 007`. */
function writtenId(head: Frontmatter): string | undefined {
  return head.keys.id === null ? undefined : head.sourceOf(["id"])?.trim();
}

/** Reads the text of the rule file at `place`. */
export function parseRule(text: string, place: RulePlace): ParsedRule {
  const path = pathOfRule(place);
  const head = tryFrontmatter(text) ??
    new FrontmatterError("The rule has no frontmatter", 1, "Start the file with its keys, between two lines of ---.");
  if (head instanceof FrontmatterError) {
    const { line, message, help } = head;
    return {
      rule: undefined,
      problems: [problemAt({ severity: "error", check: "rule_load", path, line, message, help })],
    };
  }

  const { valid, issues: ofValues } = validateKeys(withoutCommitHash(head.keys));
  const rule = toRule(place, text, head, valid);
  const issues = [
    ...issuesOfUnknownKeys(head.keys),
    ...ofValues,
    ...issuesOfRule(rule, { ...valid, id: writtenId(head) }),
  ];
  // Until a rule loads, its lesser issues may only follow from the one that stops it.
  const fatal = issues.filter(({ severity, check }) => severity === "error" && !check);
  const toProblem = ({ severity, check, at, message, help }: RuleIssue): Finding => (
    problemAt({ severity, check: check ?? "rule_load", path, line: head.lineOf(at), message, help })
  );
  const problems = (fatal.length ? fatal : issues).map(toProblem).sort((a, b) => a.line - b.line);
  return { rule: fatal.length ? undefined : rule, problems };
}

/** What a rule's valid keys demand, although others may keep it from loading. */
export function ruleAsMeant(text: string, place: RulePlace): Rule | undefined {
  const head = tryFrontmatter(text);
  if (!head || head instanceof FrontmatterError) return undefined;
  return toRule(place, text, head, validateKeys(withoutCommitHash(head.keys)).valid);
}

/** Reads a rule that has no file yet. Its own id and type say where it would stand, or else `defaults` do. */
export function parseDraft(text: string, defaults: { id?: string; type?: RuleType } = {}): ParsedRule {
  const attempt = tryFrontmatter(text);
  const head = attempt instanceof FrontmatterError ? undefined : attempt;
  const id = (head && writtenId(head)) || defaults.id || "draft";
  const type = RULE_TYPES.find((candidate) => candidate === head?.keys.type) ?? defaults.type ?? "trap";
  // An id that cannot be a file's name is reported as a mismatch.
  const fileName = id.replace(/[/\\]/g, "-").replace(/^\.+/, "") || "draft";
  return parseRule(text, { id: fileName, type, packageFolder: "" });
}
