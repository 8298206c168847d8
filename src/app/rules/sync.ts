// A sync brings the evidence on each rule up to date, and suggests moves from it. Between `startSync` and
// `finishSync` the caller may make those moves, or propose them.
import { workflowName } from "../../features/install/workflow.ts";
import { type Evidence, readEvidence, recordSync } from "../../features/rule_stats/evidence.ts";
import { LABELS_FOLDER } from "../../features/rule_stats/labels.ts";
import { planMove } from "../../features/rule_stats/lifecycle/moves.ts";
import type { ProposedMove } from "../../features/rule_stats/lifecycle/pull_request.ts";
import { suggest, type Suggestion } from "../../features/rule_stats/lifecycle/suggestions.ts";
import { countAllowComments, runSyncSteps } from "../../features/rule_stats/lifecycle/sync.ts";
import type { Finding } from "../../repo/finding.ts";
import { requireGoverned } from "../../repo/inner_workspaces.ts";
import { Plan } from "../../repo/plan/plan.ts";
import { requireMigrated } from "../../repo/version_3.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { loadRuleSet } from "../../rules/load.ts";
import { requireRule, ruleProblems, type RuleSet } from "../../rules/rule_set.ts";

export interface Sync {
  workspace: Workspace;
  ruleSet: RuleSet;
  /** What was done to the ledger, in words for the user. */
  steps: string[];
  evidence: Evidence;
  suggestions: Suggestion[];
  warnings: string[];
  /** Of rules that cannot load. */
  problems: Finding[];
}

function labelWarnings({ current }: RuleSet, evidence: Evidence): string[] {
  return current.rules.flatMap(({ id }) => {
    const { problem } = evidence.of(id).labels;
    return problem ? `${LABELS_FOLDER}/${id}.jsonl: ${problem}` : [];
  });
}

export async function startSync(workspace: Workspace, { isDryRun }: { isDryRun: boolean }): Promise<Sync> {
  requireMigrated(workspace);
  requireGoverned(workspace);
  const ruleSet = await loadRuleSet(workspace);
  const steps = isDryRun ? [] : await runSyncSteps(workspace, ruleSet, workflowName(workspace));
  const evidence = await readEvidence(workspace, ruleSet);
  return {
    workspace,
    ruleSet,
    steps,
    evidence,
    suggestions: suggest(ruleSet, evidence, await countAllowComments(workspace, ruleSet)),
    warnings: labelWarnings(ruleSet, evidence),
    problems: ruleProblems(ruleSet.current).filter(({ severity }) => severity === "error"),
  };
}

export function planMoves({ workspace, ruleSet, suggestions }: Sync): { plan: Plan; moves: ProposedMove[] } {
  const plan = new Plan(workspace.env, workspace.root);
  const moves = suggestions.flatMap(({ path, action, reason }) => {
    if (action === "review") return [];
    const rule = requireRule(ruleSet.current, path);
    const { weakenings } = planMove(plan, { workspace, ruleSet, rule, action });
    return { rule, action, reason, isWeakening: weakenings.length > 0 };
  });
  return { plan, moves };
}

/** Notes the rules as they now stand, for the next sync to compare with. */
export async function finishSync(
  { workspace, ruleSet }: Sync,
  { mayHaveMoved }: { mayHaveMoved: boolean },
): Promise<void> {
  recordSync(workspace, (mayHaveMoved ? await loadRuleSet(workspace) : ruleSet).current);
}
