// A branch's target moves on after the fork. Work in progress is judged by the rules at the fork, and a merge by those at
// the tip. Each also looks at the other end, so that neither verdict comes as a surprise.
import type { Base } from "../repo/base.ts";
import { commitTree } from "../repo/tree.ts";
import type { Workspace } from "../repo/workspace.ts";
import { UserError } from "../system/errors.ts";
import { readReviewedRules } from "./reviewed.ts";
import { needsReview, type Rule } from "./rule.ts";
import type { RuleSet } from "./rule_set.ts";
import { type ReadOptions, type TreeRules } from "./tree_rules.ts";

function isAmong(rules: Rule[], { path, digest }: Rule): boolean {
  return rules.some((rule) => rule.path === path && rule.digest === digest);
}

function withTip(ruleSet: RuleSet, tip: TreeRules): RuleSet {
  const known = [...ruleSet.active, ...ruleSet.pending];
  const merged = tip.rules.filter((rule) => !rule.isExpired && needsReview(rule) && !isAmong(known, rule));
  // Old code may be fixed or baselined over there.
  return { ...ruleSet, incoming: merged.map((rule) => ({ ...rule, scope: "new" })) };
}

/** A rule that the target has dropped, and the branch has left alone, will not come back with the merge. */
function withFork(ruleSet: RuleSet, fork: TreeRules): RuleSet {
  return {
    ...ruleSet,
    // Nor will the id that it had before the target renamed it.
    active: ruleSet.active.map((rule) =>
      fork.rules.some(({ id }) => id === rule.newId) ? { ...rule, newId: undefined } : rule
    ),
    pending: ruleSet.pending.filter((rule) => !isAmong(fork.rules, rule)),
    baselineAtFork: fork.baseline,
  };
}

export async function withOtherEnd(workspace: Workspace, ruleSet: RuleSet, options: ReadOptions): Promise<RuleSet> {
  const { commit, fork, tip, witnessed }: Partial<Base> = ruleSet.base ?? {};
  const other = tip ?? fork?.commit;
  if (!witnessed || !other || other === commit) return ruleSet;
  try {
    const rules = await readReviewedRules(commitTree(workspace, other), options);
    return tip ? withTip(ruleSet, rules) : withFork(ruleSet, rules);
  } catch (error) {
    // A partial clone may lack that end, and the rules in force do not depend on it.
    if (error instanceof UserError) return ruleSet;
    throw error;
  }
}
