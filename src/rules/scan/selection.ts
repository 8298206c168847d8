// A scan shows an agent the rules for some files before it edits them. This file ranks the rules that apply, and fits
// as much of them as a budget allows; `guidance.ts` words them, and `deliveries.ts` remembers who has seen them.
// It reads no file, so hooks can afford it.
import { compareText } from "../../system/collections.ts";
import { bodyOf, canBlock, isMandatory, isMandatoryProse, needsReview, type Rule, sourceOf } from "../rule.ts";
import type { Budget } from "./deliveries.ts";
import { gistOf, line, type Outline, renderGuidance, section, summaryOf } from "./guidance.ts";
import { fits, Page, type PageEntry } from "./page.ts";

/** A rule that an agent needs. */
export interface Match {
  rule: Rule;
  /** None where it is needed for what it says of commands. */
  files: string[];
  /** Null without enough evidence. */
  fitness?: number | null;
  /** It applies once it is reviewed. */
  isPending?: boolean;
  /** The agent's host has loaded this file, and what that says is taken out of the rule's body. */
  loadedFrom?: string;
  /** The agent has had its line. */
  isNamed?: boolean;
  /** An edit waits for the agent to read it. */
  isUrgent?: boolean;
}

export type FitnessOf = (rule: Rule) => number | null;

function weight(rule: Rule): number {
  if (rule.type === "gate") return 4;
  if (rule.type === "invariant") return 3;
  return isMandatory(rule) ? 2 : Number(canBlock(rule));
}

function namesFileExactly({ rule, files }: Match): boolean {
  return rule.targetPaths.some((glob) => files.includes(rule.packageFolder + glob.replace(/^\.?\//, "")));
}

const JUDGES_CONTENT = ["forbid_ast", "forbid_code", "forbid_text", "require_text"];

function isEverywhere({ targetPaths, packageFolder }: Rule): boolean {
  return packageFolder === "" && targetPaths.includes("**");
}

/** A rule about what goes into the file needs room most, and a rule for every file least. */
function closeness(rule: Rule): number {
  return 2 * Number(JUDGES_CONTENT.some((key) => key in rule.predicates)) + Number(!isEverywhere(rule));
}

/** A reader whose host is unknown most likely has the project's own instructions. */
function isProjectGuide({ rule }: Match): boolean {
  return isEverywhere(rule) && sourceOf(rule) !== undefined;
}

function byImportance(a: Match, b: Match): number {
  return weight(b.rule) - weight(a.rule) ||
    Number(isProjectGuide(a)) - Number(isProjectGuide(b)) ||
    (b.fitness ?? 0) - (a.fitness ?? 0) ||
    Number(namesFileExactly(b)) - Number(namesFileExactly(a)) ||
    b.files.length - a.files.length ||
    closeness(b.rule) - closeness(a.rule) ||
    compareText(a.rule.id, b.rule.id);
}

interface OmittedRule extends Match {
  reason: "slot_cap" | "token_budget";
}

export interface RuleSelection {
  /** With their text, whole or cut. */
  served: Match[];
  /** In force, but not served. */
  omitted: OmittedRule[];
  /** Those that have one line in the guidance: omitted rules that are no mere advice, and rules that await review. */
  summarised: Match[];
  /** Markdown. Empty when no rule applies. */
  guidance: string;
  budget: Budget;
  /** Whether the token budget cut a body or kept a rule out. */
  isClamped: boolean;
}

/** The rules that may have a section. An edit is held only once, so an urgent rule needs no slot. */
function withinSlots(matches: Match[], { maxRules, maxMandatory }: Budget): Match[] {
  const mandatory = matches.filter(({ rule }) => isMandatory(rule)).slice(0, maxMandatory);
  const slotted = new Set([...mandatory, ...matches.filter(({ rule }) => !isMandatory(rule))].slice(0, maxRules));
  return matches.filter((match) => match.isUrgent || slotted.has(match));
}

const getsLine = ({ rule, isPending, isNamed }: Match) => (isPending || needsReview(rule)) && !isNamed;

function outlineOf(matches: Match[], entries: Map<Match, PageEntry>, whenReviewed: string): Outline {
  const textsOf = (some: Match[]) => some.flatMap((match) => entries.get(match)?.text ?? []);
  const summaries = (some: Match[]) => ({ lines: textsOf(some), rest: some.length - textsOf(some).length });
  const hasSection = (match: Match) => (entries.get(match)?.form ?? "line") !== "line";
  const others = matches.filter((match) => !hasSection(match));
  return {
    sections: textsOf(matches.filter(hasSection)),
    mandatory: summaries(others.filter((match) => getsLine(match) && !match.isPending)),
    pending: summaries(others.filter(({ isPending }) => isPending)),
    omittedAdvisory: others.filter(({ rule, isPending }) => !isPending && !needsReview(rule)).length,
    whenReviewed,
  };
}

/** More would leave each too little to be worth reading. */
const MAX_CUT_RULES = 3;
const MIN_CUT_LENGTH = 80;

/** Shares the room up to `limit` among the first of these rules that are not whole. */
function cutToFit(page: Page, matches: Match[], limit: number): void {
  const cut = matches.filter((match) => page.entries.get(match)?.form !== "whole").slice(0, MAX_CUT_RULES);
  for (const [index, match] of cut.entries()) {
    const share = page.used + (limit - page.used) / (cut.length - index);
    let low = MIN_CUT_LENGTH;
    let high = bodyOf(match.rule).length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (page.put(match, { form: "cut", text: section(match, middle) }, share)) low = middle;
      else high = middle;
    }
  }
}

/**
 * First every rule that can refuse work gets a line, and only then does any get its text. That goes first to mandatory
 * prose, for which a line is no substitute, and last to advice.
 */
function layOut(page: Page, matches: Match[], slotted: Match[]): void {
  const serve = (some: Match[]) => some.forEach((match) => page.put(match, { form: "whole", text: section(match) }));
  const summarise = (some: Match[], words: (rule: Rule) => string) => {
    for (const match of some.filter((one) => getsLine(one) && (page.entries.get(one)?.form ?? "line") === "line")) {
      page.put(match, { form: "line", text: line(match.rule, words(match.rule)) });
    }
  };
  const urgent = slotted.filter(({ isUrgent }) => isUrgent);
  const prose = slotted.filter(({ rule }) => isMandatoryProse(rule));
  summarise(urgent, gistOf);
  serve(urgent);
  summarise(matches, gistOf);
  serve(prose);
  cutToFit(page, prose, (page.used + 1) / 2);
  summarise(matches, summaryOf);
  serve(slotted);
  cutToFit(page, slotted, 1);
}

/** `whenReviewed` says when a pending rule starts to be enforced. */
export function selectRules(unranked: Match[], budget: Budget, whenReviewed: string): RuleSelection {
  const active = unranked.filter(({ isPending }) => !isPending).sort(byImportance);
  const matches = [...active, ...unranked.filter(({ isPending }) => isPending).sort(byImportance)];
  const slotted = withinSlots(active, budget);
  const render = (entries: Map<Match, PageEntry>) => renderGuidance(outlineOf(matches, entries, whenReviewed));

  // A page keeps room for headings that it may not need, so first see whether all of it fits without them.
  let entries = new Map<Match, PageEntry>();
  for (const match of matches.filter(getsLine)) {
    entries.set(match, { form: "line", text: line(match.rule, summaryOf(match.rule)) });
  }
  for (const match of slotted) entries.set(match, { form: "whole", text: section(match) });
  if (!fits(render(entries), budget)) {
    const page = new Page(budget, render(new Map()));
    layOut(page, matches, slotted);
    entries = page.entries;
  }

  const formOf = (match: Match) => entries.get(match)?.form;
  const isServed = (match: Match) => formOf(match) === "whole" || formOf(match) === "cut";
  return {
    served: active.filter(isServed),
    omitted: active.filter((match) => !isServed(match))
      .map((match) => ({ ...match, reason: slotted.includes(match) ? "token_budget" : "slot_cap" })),
    summarised: matches.filter((match) => formOf(match) === "line"),
    guidance: render(entries),
    budget,
    isClamped: slotted.some((match) => formOf(match) !== "whole"),
  };
}
