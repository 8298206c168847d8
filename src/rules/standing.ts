// Decides which copy of each rule is in force, so that a change cannot weaken the rules that judge it.
import { binds, identityOf, reasonOf, type Rule } from "./rule.ts";
import type { RuleFiles, RuleSet, UnreviewedRule } from "./rule_set.ts";

export function inService({ rules }: RuleFiles): Map<string, Rule> {
  return new Map(rules.filter((rule) => !rule.isExpired).map((rule) => [identityOf(rule), rule]));
}

function unreviewed(rule: Rule, change: UnreviewedRule["change"]): UnreviewedRule {
  return { id: rule.id, path: rule.path, title: reasonOf(rule), change };
}

export function standingOf(
  reviewed: RuleFiles,
  current: RuleFiles,
): Pick<RuleSet, "active" | "pending" | "unreviewed"> {
  const bound = new Map([...inService(reviewed)].filter(([, rule]) => binds(rule)));
  const present = inService(current);
  const result: ReturnType<typeof standingOf> = { active: [...bound.values()], pending: [], unreviewed: [] };
  for (const [key, rule] of present) {
    const original = bound.get(key);
    if (!original && !binds(rule)) result.active.push(rule);
    else if (original?.digest !== rule.digest || original.type !== rule.type) {
      result.pending.push(rule);
      result.unreviewed.push(unreviewed(rule, original ? "changed" : "new"));
    }
  }
  const broken = new Set(current.problems.filter(({ severity }) => severity === "error").map(({ path }) => path));
  for (const [key, rule] of bound) {
    if (!present.has(key)) result.unreviewed.push(unreviewed(rule, broken.has(rule.path) ? "broken" : "removed"));
  }
  return result;
}
