// What a change does to the project's policy.
import type { Change } from "../../repo/change.ts";
import { textsOfEdit } from "../../repo/content.ts";
import { type Finding, findingAt } from "../../repo/finding.ts";
import { POLICY_PATH } from "../../repo/stored_files.ts";
import { type RuleSet, whenReviewed } from "../../rules/rule_set.ts";
import { UserError } from "../../system/errors.ts";
import type { Weakening } from "../review/weakening/weakenings.ts";
import { widenings } from "./comparison.ts";
import type { Policy } from "./policy.ts";
import { parsePolicy } from "./schema.ts";

type Side = Policy | UserError | undefined;

function parsed(text: string): Side {
  try {
    return parsePolicy(text, POLICY_PATH);
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

async function policiesOf(change: Pick<Change, "workspace" | "files">): Promise<{ before: Side; after: Side }> {
  const { before, after } = await textsOfEdit(change, POLICY_PATH);
  return { before: before === undefined ? before : parsed(before), after: after === undefined ? after : parsed(after) };
}

function unreviewed({ moment }: Change, { base, policies = [] }: RuleSet, policy: Policy): Finding[] {
  const inForce = policies.find(({ name }) => name === "project")?.text;
  // With no remote, the commit that is under way is what puts it in force.
  if (!base || (moment === "commit" && !base.witnessed)) return [];
  if (inForce && JSON.stringify(parsed(inForce)) === JSON.stringify(policy)) return [];
  const message = `This policy takes effect ${whenReviewed(base)}`;
  const help = `Until then, ${inForce === undefined ? "the project has none" : "agents are held to the earlier one"}.`;
  return [findingAt({ rule: "policy", check: "config", severity: "warning", path: POLICY_PATH, message, help })];
}

/** A malformed policy denies every agent, so it must not be committed. */
export async function policyFindings(change: Change, ruleSet: RuleSet): Promise<Finding[]> {
  const { after } = await policiesOf(change);
  if (!(after instanceof UserError)) return after ? unreviewed(change, ruleSet, after) : [];
  return [
    findingAt({
      rule: "policy",
      check: "config",
      severity: "error",
      path: POLICY_PATH,
      message: after.message,
      help: after.hint,
    }),
  ];
}

/** The repair of a malformed policy has nothing to be compared with, and is not held up. */
export async function policyWeakenings(change: Pick<Change, "workspace" | "files">): Promise<Weakening[]> {
  const { before, after } = await policiesOf(change);
  if (!before || before instanceof UserError || after instanceof UserError) return [];
  return widenings(before, after).map((one) => ({ code: "policy", rule: "policy", path: POLICY_PATH, ...one }));
}
