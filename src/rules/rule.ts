// A rule is one Markdown file in `.aegis/rules/TYPE/`. Its prose is shown to agents, and the predicates in its
// frontmatter are enforced by the engine. `format/` reads the file, `load.ts` decides which copy of each rule is in
// force, and `scan/` chooses those to show. As loaded it is plain data, so that it can be cached and sent to workers.
import { RULES_FOLDER } from "../repo/stored_files.ts";
import { oneLine } from "../system/text.ts";
import type { CoChange, CommitSpec, ProtectedFiles } from "./predicates/changes.ts";
import type { ForbiddenCommand, RequiredRun } from "./predicates/commands.ts";
import type { ForbidAstSpec } from "./predicates/forbid_ast.ts";
import type { ForbiddenCode } from "./predicates/forbid_code.ts";
import type { ForbiddenText, RequiredText } from "./predicates/text.ts";

/** Each type, and the folder that holds its rules. */
export const TYPE_FOLDERS = {
  invariant: "invariants",
  trap: "traps",
  gate: "gates",
  boundary: "boundaries",
  persona: "personas",
  contract: "contracts",
} as const;

export type RuleType = keyof typeof TYPE_FOLDERS;

/** What a rule checks, by the key that it has in the file. */
export interface Predicates {
  forbid_ast?: ForbidAstSpec;
  forbid_code?: ForbiddenCode[];
  forbid_text?: ForbiddenText[];
  require_text?: RequiredText[];
  protect?: ProtectedFiles[];
  co_change?: CoChange[];
  commit?: CommitSpec;
  forbid_commands?: ForbiddenCommand[];
  require_run?: RequiredRun[];
}

/** What it means depends on the rule's predicates. */
export interface Example {
  path?: string;
  text?: string;
  paths?: string[];
  action?: "create" | "modify" | "delete";
  message?: string;
  branch?: string;
  command?: string;
}

export interface Examples {
  bad: Example[];
  good: Example[];
}

export interface Rule {
  id: string;
  type: RuleType;
  /** The rule's file, relative to the workspace root. */
  path: string;
  /** The folder that holds its `.aegis/`: "" or, for a package, a path that ends in a slash. Globs are relative to it. */
  packageFolder: string;
  /** SHA-256 of the file's text with LF line ends. */
  digest: string;
  enforcement: "advisory" | "mechanical" | "gate";
  /** `["**"]` when a rule with a predicate names none. */
  targetPaths: string[];
  excludePaths: string[];
  /** The id to which an unreviewed change renames it. Allow comments may already name that. */
  newId?: string;
  /** Where an unreviewed change moves its whole package. It holds there too. */
  newFolder?: string;
  /** Files that it judges whatever its globs say, since the change in question moves them. */
  movedPaths?: string[];
  includeTests: boolean;
  /** As written; see `severityOf`. */
  severity: "error" | "ask" | "warning" | undefined;
  /** `new`: only what a change introduces. */
  scope: "file" | "new";
  allowsComments: boolean;
  predicates: Predicates;
  examples?: Examples;
  /** Out of service: listed, but neither served nor enforced. */
  isExpired: boolean;
  hypothesis: string;
  prediction: string;
  instead: string;
  body: string;
  /** The body's first paragraph, or else its headings, on one line. Read at load, so that no hook parses Markdown. */
  opening: string;
  /** The fenced blocks of `bodyOf(rule)`, each with the line that would close it. */
  fencedBlocks: { start: number; end: number; closing: string }[];
  /** Every key as written, less those that are dropped on load. */
  frontmatter: Record<string, unknown>;
}

/** A rule on each side of an edit. */
export type RulePair = Record<"before" | "after", Rule>;

export function isForLanguage({ languages }: ForbiddenCode, languageId: string): boolean {
  return !languages || languages.includes(languageId) || (languageId === "tsx" && languages.includes("typescript"));
}

export function rankOf(rule: Rule): 1 | 2 | 3 {
  if (rule.type === "gate") return 3;
  return rule.type === "invariant" || rule.enforcement === "gate" ? 2 : 1;
}

export function isMandatory(rule: Rule): boolean {
  return rankOf(rule) >= 2;
}

export function hasPredicates(rule: Rule): boolean {
  return Object.keys(rule.predicates).length > 0;
}

/** Most `co_change` rules only approximate what their authors mean, so they warn unless told otherwise. */
export function severityOf(rule: Rule, key: string): NonNullable<Rule["severity"]> {
  return rule.severity ?? (key === "co_change" ? "warning" : "error");
}

export function canBlock(rule: Rule): boolean {
  return Object.keys(rule.predicates).some((key) => severityOf(rule, key) !== "warning");
}

/** What the rule amounts to, where its file leaves `enforcement` at "advisory" although it is not. */
export function enforcementOf(rule: Rule): Rule["enforcement"] {
  if (rule.enforcement !== "advisory") return rule.enforcement;
  return isMandatory(rule) ? "gate" : canBlock(rule) ? "mechanical" : "advisory";
}

/** Nothing checks such a rule, so it has an effect only if an agent reads it before it edits. */
export function isMandatoryProse(rule: Rule): boolean {
  return isMandatory(rule) && !hasPredicates(rule);
}

/** Such a rule is enforced as the reviewed base has it, so a change to it takes effect only after review. */
export function needsReview(rule: Rule): boolean {
  return isMandatory(rule) || canBlock(rule);
}

/** The same for every copy of a rule, whatever its type. */
export function identityOf({ packageFolder, id }: Rule): string {
  return `${packageFolder}\0${id}`;
}

/** Why the rule exists, in one line: its hypothesis, else its description, else the start of its body. */
export function reasonOf(rule: Rule): string {
  const { description } = rule.frontmatter;
  return oneLine(rule.hypothesis || (typeof description === "string" && description) || rule.opening, 240);
}

/** Without the line in which an import records its source. */
export function bodyOf({ body }: Pick<Rule, "body">): string {
  return body.replace(/^<!-- aegis:(imported|drafted) .* -->\r?$/m, "").trim();
}

/** The instruction file that the rule was imported from, as its last line names it. */
export function sourceOf({ body }: Rule): string | undefined {
  return /^<!-- aegis:imported .* from=(\S+) -->\r?$/m.exec(body)?.[1];
}

export const RULE_TYPES = Object.keys(TYPE_FOLDERS) as RuleType[];

export interface RulePlace {
  id: string;
  type: RuleType;
  /** "" or a path that ends in a slash. */
  packageFolder: string;
}

export function pathOfRule({ id, type, packageFolder }: RulePlace): string {
  return `${packageFolder}${RULES_FOLDER}/${TYPE_FOLDERS[type]}/${id}.md`;
}

/** A workspace-relative path, taken apart at its rules folder. Undefined when it is in none. */
export function splitRulePath(path: string): { packageFolder: string; folders: string[]; name: string } | undefined {
  const start = `/${path}`.indexOf(`/${RULES_FOLDER}/`);
  if (start < 0) return undefined;
  const parts = path.slice(start + RULES_FOLDER.length + 1).split("/");
  return { packageFolder: path.slice(0, start), folders: parts.slice(0, -1), name: parts.at(-1) ?? "" };
}

export function typeOfFolder(folder: string | undefined): RuleType | undefined {
  return RULE_TYPES.find((type) => TYPE_FOLDERS[type] === folder);
}

/** Undefined unless the path is one that a rule can have. */
export function placeOfRule(path: string): RulePlace | undefined {
  const { packageFolder = "", folders = [], name = "" } = splitRulePath(path) ?? {};
  const type = folders.length === 1 ? typeOfFolder(folders[0]) : undefined;
  if (!type || !name.endsWith(".md") || name.startsWith(".") || name === "README.md") return undefined;
  return { id: name.slice(0, -".md".length), type, packageFolder };
}

/** Markdown, or what editors and other tools' habits make of a rule file. Backups and swap files are not. */
export function mayHoldRule(path: string): boolean {
  return /\.(md|markdown|mdx|mdc|txt|ya?ml)$/i.test(path);
}

/** The package folder of a path in a rules folder, such as "" or "pkg/". Archives and other dot-folders are not. */
export function packageOfRuleFile(path: string): string | undefined {
  const [, folder, rest = ""] = /^((?:[^/]+\/)*?)\.aegis\/rules(?:\/(.*))?$/s.exec(path) ?? [];
  return /(^|\/)\.[^/]*\//.test(rest) ? undefined : folder;
}
