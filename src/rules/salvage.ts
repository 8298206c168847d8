// The most that can be had of a rule set that does not load. It is for an agent's hook, which must answer all the same.
import { findBase } from "../repo/base.ts";
import { DEFAULT_CONFIG } from "../repo/config.ts";
import { repositoryOf, type Workspace } from "../repo/workspace.ts";
import { loadRuleSet } from "./load.ts";
import type { RuleSet } from "./rule_set.ts";

/** It needs neither the index nor the work tree. */
async function reviewedOnly(workspace: Workspace, paths: string[]): Promise<RuleSet | undefined> {
  const base = findBase(repositoryOf(workspace));
  return base.commit ? await loadRuleSet(workspace, { paths, base, head: base.commit }) : undefined;
}

/** `cost` says what the user has lost, after the word "Aegis". */
export async function salvageRuleSet(
  workspace: Workspace,
  paths: string[],
): Promise<{ ruleSet: RuleSet; cost: string }> {
  const reviewed = await reviewedOnly(workspace, paths).catch(() => undefined);
  if (reviewed) return { ruleSet: reviewed, cost: "applies only the reviewed rules" };
  const onDisk = await loadRuleSet({ ...workspace, repository: undefined }, { paths }).catch(() => undefined);
  if (onDisk) return { ruleSet: onDisk, cost: "cannot read the reviewed rules, and applies those on disk" };
  const current = { rules: [], problems: [], ignored: [] };
  return {
    ruleSet: { active: [], pending: [], unreviewed: [], current, config: DEFAULT_CONFIG, base: undefined },
    cost: "cannot read the rules, and applies only its built-in checks",
  };
}
