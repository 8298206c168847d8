// What a plain `aegis check` finds, for the other doors. It is here since no lower folder may import the policy.
import { withAgentSetup } from "../audit/in_check.ts";
import { type Change, pathsOf } from "../check/change.ts";
import { check, type CheckOptions, type Verdict, withFindings } from "../check/check.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { POLICY_PATH } from "../workspace/config.ts";
import { policyFindings } from "./policy/changes.ts";

/** The engine's verdict, with the findings about the agent set-up and the policy. It runs no scanner and no test. */
export async function completeCheck(change: Change, ruleSet: RuleSet, options: CheckOptions = {}): Promise<Verdict> {
  const verdict = await withAgentSetup(await check(change, ruleSet, options), options);
  if (!pathsOf(change).includes(POLICY_PATH)) return verdict;
  return withFindings(verdict, [...verdict.findings, ...await policyFindings(change)]);
}
