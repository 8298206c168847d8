// The Markdown that an agent reads.
import { firstFew, oneLine, plural } from "../../system/text.ts";
import { bodyOf, reasonOf, type Rule, type RuleType } from "../rule.ts";
import type { Match } from "./selection.ts";

export const TYPE_LABELS: Record<RuleType, string> = {
  invariant: "INVARIANT (must not violate)",
  trap: "ANTI-PATTERN TRAP (watch out)",
  gate: "GATE",
  boundary: "ESCALATION GATE (needs review)",
  persona: "BEST PRACTICE (follow this pattern)",
  contract: "CONTRACT (cross-service agreement)",
};

const FILES_NAMED = 3;
const BANS_NAMED = 12;
const SUMMARY_PART_LENGTH = 140;
/** A rule is served only if its facts fit, so a long one must not cost it its body. */
const FACT_LENGTH = 600;

export interface ServedRule extends Match {
  /** As much of the body as the budget allows. */
  body: string;
}

/** What a guidance text is made from. */
export interface Outline {
  served: ServedRule[];
  /** Mandatory rules that apply but are not served. */
  omittedMandatory: Match[];
  /** Rules that apply once they are reviewed. */
  pending: Match[];
  /** Those of the last two lists that have a line of their own. The others are only counted. */
  summarised: Set<Match>;
  /** How many advisory rules apply but are not served. */
  omittedAdvisory: number;
  /** "once merged" or "once committed". */
  whenReviewed: string;
}

export function isCut({ rule, body }: ServedRule): boolean {
  return body !== bodyOf(rule);
}

/** At most `length` characters of the body, ending at a line or else a word, with no code fence left open. */
export function bodyStart(rule: Rule, length: number): string {
  const start = bodyOf(rule).slice(0, length);
  const lineEnd = start.lastIndexOf("\n");
  const text = start.slice(0, lineEnd > length / 2 ? lineEnd : Math.max(0, start.lastIndexOf(" "))).trimEnd();
  const open = rule.fencedBlocks.find(({ start, end }) => start < text.length && text.length < end);
  return open ? `${text}\n${open.closing}` : text;
}

function bansOf({ predicates }: Rule): string {
  const { imports = [], calls = [], decorators = [] } = predicates.forbid_ast ?? {};
  return firstFew([
    ...imports.map((name) => `importing \`${name}\``),
    ...calls.map(({ name, where }) => `calling \`${name}\`${where ? ` where ${JSON.stringify(where)}` : ""}`),
    ...decorators.map((name) => `the decorator \`${name}\``),
  ], BANS_NAMED);
}

/** A rule in one line: why it exists, and what to do instead. */
export function summaryOf(rule: Rule): string {
  const bans = bansOf(rule);
  const parts = [reasonOf(rule) || (bans && `Forbids ${bans}.`), rule.instead && `Instead: ${rule.instead}`];
  return parts.filter(Boolean).map((part) => oneLine(part, SUMMARY_PART_LENGTH)).join(" ") || `See ${rule.path}.`;
}

function section(served: ServedRule): string {
  const { rule, files, body } = served;
  const { description } = rule.frontmatter;
  const facts = Object.entries({
    "Applies to": firstFew(files, FILES_NAMED),
    Why: rule.hypothesis || (typeof description === "string" ? description : ""),
    Expect: rule.prediction,
    Forbids: bansOf(rule),
    Instead: rule.instead,
  }).filter(([, text]) => text).map(([label, text]) => `${label}: ${oneLine(text, FACT_LENGTH)}`);
  return [
    [`## ${rule.id}: ${TYPE_LABELS[rule.type]}`, ...facts].join("\n"),
    body,
    isCut(served) && `[Cut to fit. The whole rule is in ${rule.path}]`,
  ].filter(Boolean).join("\n\n");
}

function summaryList(title: string, matches: Match[], summarised: Set<Match>): string {
  if (matches.length === 0) return "";
  const lines = matches.filter((match) => summarised.has(match)).map(({ rule }) => `- ${rule.id}: ${summaryOf(rule)}`);
  const rest = matches.length - lines.length;
  return [`## ${title}`, ...lines, rest > 0 && `- ${plural(rest, "rule")} with no room here`].filter(Boolean).join(
    "\n",
  );
}

/** Empty when no rule applies. */
export function renderGuidance(outline: Outline): string {
  const { served, omittedMandatory, pending, summarised, omittedAdvisory, whenReviewed } = outline;
  return [
    ...served.map(section),
    summaryList("Also mandatory (whole text in .aegis/rules/)", omittedMandatory, summarised),
    summaryList(`Not yet reviewed (enforced ${whenReviewed})`, pending, summarised),
    omittedAdvisory > 0 && `Not shown: ${plural(omittedAdvisory, "advisory rule")} for these files.`,
  ].filter(Boolean).join("\n\n");
}
