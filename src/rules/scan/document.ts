// The JSON of `aegis scan --json` and of the `aegis_scan` tool, and the shorter views that it and a listing can take.
import type { Finding } from "../../repo/finding.ts";
import { firstFew } from "../../system/text.ts";
import type { StaleRule } from "../listing.ts";
import { enforcementOf, isMandatory, needsReview } from "../rule.ts";
import { baseJson, type RuleSet } from "../rule_set.ts";
import { summaryOf, TYPE_LABELS } from "./guidance.ts";
import { estimateTokens } from "./page.ts";
import type { Match, RuleSelection } from "./selection.ts";

const UNREVIEWED_SHOWN = 10;
const FILES_SHOWN = 50;

/** Hosts cut a long result, so many rules share the room that a few have. */
const FILES_SHOWN_IN_ALL = 3 * FILES_SHOWN;

function described({ rule, files }: Match, shown: number) {
  return {
    hypothesis: rule.hypothesis,
    prediction: rule.prediction,
    matched_files: files.slice(0, shown),
    ...(files.length > shown && { matched_files_count: files.length }),
  };
}

export function ruleEntry(match: Match, filesShown = FILES_SHOWN) {
  const { rule, fitness = null } = match;
  return {
    name: rule.id,
    _path: rule.path,
    type: rule.type,
    enforcement: TYPE_LABELS[rule.type],
    ...described(match, filesShown),
    fitness,
  };
}

function reviewFields({ base, unreviewed }: RuleSet, { summarised }: RuleSelection) {
  const applying = new Set(summarised.map(({ rule }) => rule.path));
  const ordered = unreviewed.toSorted((a, b) => Number(applying.has(b.path)) - Number(applying.has(a.path)));
  return {
    ...(base && { rules_base: baseJson(base) }),
    ...(unreviewed.length > 0 && {
      unreviewed_rules: ordered.slice(0, UNREVIEWED_SHOWN).map(({ id, title, change }) => ({ id, title, change })),
      unreviewed_total: unreviewed.length,
    }),
  };
}

export function scanDocument(
  selection: RuleSelection,
  scanned: { ruleSet: RuleSet; files: string[]; warnings: string[]; stale?: StaleRule[]; repeated: string[] },
) {
  const { served, omitted, guidance, budget } = selection;
  const { ruleSet, files, warnings, stale = [], repeated } = scanned;
  const omittedMandatory = omitted.filter(({ rule }) => needsReview(rule));
  const filesShown = Math.min(FILES_SHOWN, Math.ceil(FILES_SHOWN_IN_ALL / served.length));
  const matched = served.length + omitted.length;
  const leftOut = repeated.length > 0 && `Not repeated here, since your host loads them: ${firstFew(repeated, 5)}.`;
  return {
    relevant_rules: served.map((match) => ruleEntry(match, filesShown)),
    guidance: [guidance, leftOut].filter(Boolean).join("\n\n") || "No rule applies to these files.",
    invariant_warnings: served.filter(({ rule }) => isMandatory(rule)).map((match) => ({
      name: match.rule.id,
      type: match.rule.type,
      tier: enforcementOf(match.rule),
      ...described(match, filesShown),
    })),
    rules_staged: served.length,
    omitted_mandatory: omittedMandatory.map(({ rule, reason }) => ({
      name: rule.id,
      type: rule.type,
      reason,
      summary: summaryOf(rule),
    })),
    stale_rules: stale,
    stats: {
      total_rules: ruleSet.active.length,
      matched,
      budget: budget.maxRules ?? matched,
      changed_files: files.length,
      estimated_tokens: estimateTokens(guidance),
      max_tokens_budget: budget.maxTokens,
      clamped: selection.isClamped,
      omitted: omitted.length,
      omitted_mandatory: omittedMandatory.length,
    },
    ...(warnings.length > 0 && { warnings }),
    ...reviewFields(ruleSet, selection),
  };
}

/** Serving the rules that do load would look like the whole truth, so one that does not fails the scan. */
export function failureDocument(errors: Finding[]) {
  return {
    status: "FAIL" as const,
    error: `No rules were served. Correct ${[...new Set(errors.map(({ path }) => path))].join(", ")}, then scan again.`,
    rule_errors: errors.map(({ path, line, message, help }) => ({ path, line, error: message, help })),
  };
}

export const VIEWS = ["full", "summary", "ids"] as const;

export type View = typeof VIEWS[number];

type Fields = Record<string, unknown>;

const SUMMARY_LIST_LENGTH = 10;
const NAME_FIELDS = ["name", "_name", "id", "path"];
const SUMMARY_FIELDS = [...NAME_FIELDS, "_path", "type", "fitness", "reason", "change", "_error", "_expired"];

/** In every view, so that an empty list is never mistaken for "no rule applies". */
const STATUS_FIELDS = ["status", "message", "reason"];

function pick(fields: Fields, names: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
}

function isFields(item: unknown): item is Fields {
  return typeof item === "object" && item !== null;
}

/** `_name` comes first: a listed rule may have a `name` of its own, which is only a title. */
function nameOf(item: unknown): unknown {
  return isFields(item) ? item._name ?? item.name ?? item.id ?? item.path : item;
}

function summarised(name: string, list: unknown[]): [string, unknown][] {
  const items = list.slice(0, SUMMARY_LIST_LENGTH).map((item) => isFields(item) ? pick(item, SUMMARY_FIELDS) : item);
  return [[name, items], [`${name}_count`, list.length]];
}

/** A failure comes back whole. */
export function inView(document: object, view: View = "full"): object {
  const fields: Fields = { ...document };
  if (view === "full" || fields.status === "FAIL") return document;
  const entries = Object.entries(fields).flatMap(([name, value]): [string, unknown][] => {
    if (Array.isArray(value)) return view === "ids" ? [[name, value.map(nameOf)]] : summarised(name, value);
    return (view === "ids" ? STATUS_FIELDS.includes(name) : name !== "guidance") ? [[name, value]] : [];
  });
  return Object.fromEntries(entries);
}
