// The Markdown that an agent reads.
import { firstFew, oneLine, plural } from "../../system/text.ts";
import { bodyOf, reasonOf, type Rule, type RuleType } from "../rule.ts";
import { demandsOf } from "./demands.ts";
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
const FACT_LENGTH = 600;

/** Where a rule does not fit whole: how many things a predicate names, and in how many characters. */
const DEMANDS_NAMED = 12;
const DEMANDS_LENGTH = 400;
const SUMMARY_PART_LENGTH = 140;

/** At most `length` characters of the body, ending at a line or else a word, with no code fence left open. */
export function bodyStart(rule: Rule, length: number): string {
  const start = bodyOf(rule).slice(0, length);
  const lineEnd = start.lastIndexOf("\n");
  const text = start.slice(0, lineEnd > length / 2 ? lineEnd : Math.max(0, start.lastIndexOf(" "))).trimEnd();
  const open = rule.fencedBlocks.find(({ start, end }) => start < text.length && text.length < end);
  return open ? `${text}\n${open.closing}` : text;
}

function shortDemands(rule: Rule): [label: string, text: string][] {
  return demandsOf(rule, DEMANDS_NAMED).map(([label, text]) => [label, oneLine(text, DEMANDS_LENGTH)]);
}

/** The least that can be said of a rule: what it refuses or, if it is only prose, why it exists. */
export function gistOf(rule: Rule): string {
  const demands = shortDemands(rule).map(([label, text]) => `${label} ${text}.`).join(" ");
  return demands || oneLine(reasonOf(rule), SUMMARY_PART_LENGTH) || `See ${rule.path}.`;
}

/** The same, and what to do instead. */
export function summaryOf(rule: Rule): string {
  return gistOf(rule) + (rule.instead && ` Instead: ${oneLine(rule.instead, SUMMARY_PART_LENGTH)}`);
}

export function line({ id }: Rule, text: string): string {
  return `- ${id}: ${text}`;
}

/** A rule whole or, given `length`, with no more of its body than that. */
export function section({ rule, files, loadedFrom }: Match, length?: number): string {
  const { description } = rule.frontmatter;
  const isCut = length !== undefined;
  const facts = [
    ["Applies to", firstFew([...new Set(files)], FILES_NAMED)],
    ["Why", oneLine(rule.hypothesis || (typeof description === "string" ? description : ""), FACT_LENGTH)],
    ["Expect", oneLine(rule.prediction, FACT_LENGTH)],
    ...isCut ? shortDemands(rule) : demandsOf(rule),
    ["Instead", oneLine(rule.instead, FACT_LENGTH)],
  ].filter(([, text]) => text).map(([label, text]) => `${label}: ${text}`);
  return [
    [`## ${rule.id}: ${TYPE_LABELS[rule.type]}`, ...facts].join("\n"),
    isCut ? bodyStart(rule, length) : bodyOf(rule),
    loadedFrom && `[${bodyOf(rule) ? "The rest of its" : "Its"} text is in ${loadedFrom}]`,
    isCut && `[Cut to fit. The whole rule is in ${rule.path}]`,
  ].filter(Boolean).join("\n\n");
}

interface Summaries {
  lines: string[];
  /** How many rules got none. */
  rest: number;
}

/** What a guidance text is made from. */
export interface Outline {
  sections: string[];
  /** Rules that are mandatory or can block, and have no section. */
  mandatory: Summaries;
  /** Rules that apply once they are reviewed. */
  pending: Summaries;
  /** How many other rules apply but are not served. */
  omittedAdvisory: number;
  /** "once merged" or "once committed". */
  whenReviewed: string;
}

function summaryList(title: string, { lines, rest }: Summaries): string {
  const items = rest > 0 ? [...lines, `- ${plural(rest, "rule")} with no room here`] : lines;
  return items.length > 0 ? [`## ${title}`, ...items].join("\n") : "";
}

/** Empty when no rule applies. */
export function renderGuidance({ sections, mandatory, pending, omittedAdvisory, whenReviewed }: Outline): string {
  return [
    ...sections,
    summaryList("Also mandatory (whole text in .aegis/rules/)", mandatory),
    summaryList(`Not yet reviewed (enforced ${whenReviewed})`, pending),
    omittedAdvisory > 0 && `Not shown: ${plural(omittedAdvisory, "advisory rule")}.`,
  ].filter(Boolean).join("\n\n");
}
