// Carries an edit of a rule over to another version of it, key by key. Git merges lines, and a list is often one line.
import { readRuleFiles } from "../../../rules/format/rule_files.ts";
import { formatRule } from "../../../rules/format/rule_writer.ts";
import type { Rule, RulePair } from "../../../rules/rule.ts";
import { isSameJson } from "../../../system/collections.ts";
import { isRecord } from "../../../system/shape.ts";

const CONFLICT = Symbol();

function mergedValue(base: unknown, ours: unknown, theirs: unknown): unknown {
  if (isSameJson(base, ours) || isSameJson(ours, theirs)) return theirs;
  if (isSameJson(base, theirs)) return ours;
  const sides = [base, ours, theirs];
  const [from = [], to = [], other = []] = sides.map((side) => side ?? []).filter(Array.isArray);
  if (sides.every((side) => side === undefined || Array.isArray(side))) {
    const isIn = (list: unknown[], item: unknown) => list.some((one) => isSameJson(one, item));
    const kept = other.filter((item) => isIn(to, item) || !isIn(from, item));
    return [...kept, ...to.filter((item) => !isIn(from, item) && !isIn(kept, item))];
  }
  if (!isRecord(base) || !isRecord(ours) || !isRecord(theirs)) return CONFLICT;
  const entries = Object.keys({ ...theirs, ...ours }).map((
    key,
  ) => [key, mergedValue(base[key], ours[key], theirs[key])]);
  return entries.some(([, value]) => value === CONFLICT) ? CONFLICT : Object.fromEntries(entries);
}

/** Undefined where both have changed one value, or the result would not load. */
export function rebasedRule({ before, after }: RulePair, onto: Rule): Rule | undefined {
  const keys = mergedValue(before.frontmatter, after.frontmatter, onto.frontmatter);
  const body = mergedValue(before.body, after.body, onto.body);
  if (!isRecord(keys) || typeof body !== "string") return undefined;
  return readRuleFiles([{ path: onto.path, text: formatRule(keys, body) }]).rules[0];
}
