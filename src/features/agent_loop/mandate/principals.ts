// Which principals a hook call acts as: none, where there is no policy. Every hook asks, so this loads the policy code
// only when there is one. The other files here hold an agent to its mandate before and after each tool call.
import type { HostEvent } from "../../../hosts/event.ts";
import { policyPaths } from "../../../repo/stored_files.ts";
import type { Workspace } from "../../../repo/workspace.ts";
import { loadRuleSet } from "../../../rules/load.ts";
import type { RuleSet } from "../../../rules/rule_set.ts";
import type { Environment } from "../../../system/environment.ts";
import { attempt } from "../../../system/errors.ts";
import { lstat } from "../../../system/files.ts";
import type { Principal } from "../../policy/mandates/principal.ts";

function hasMandate(env: Environment): boolean {
  return Boolean(env.variable("AEGIS_MANDATE"));
}

export async function principalsIn(
  env: Environment,
  event: HostEvent,
  places: { workspace: Workspace; ruleSet: RuleSet }[],
): Promise<Principal[]> {
  if (!hasMandate(env) && !places.some(({ ruleSet }) => ruleSet.policies)) return [];
  return await (await import("../../policy/mandates/principal.ts")).principalsOf(env, event, places);
}

/** Also by the agent's own workspace, `home`, whose policy applies to it wherever it reaches. */
export async function principalsFrom(
  event: HostEvent,
  home: Workspace,
  place?: { workspace: Workspace; ruleSet: RuleSet },
): Promise<Principal[]> {
  const isApart = home.isGoverned && home.root !== place?.workspace.root;
  const own = isApart ? [{ workspace: home, ruleSet: await loadRuleSet(home, { paths: [] }) }] : [];
  return await principalsIn(home.env, event, place ? [place, ...own] : own);
}

/** For a hook that has failed: under a policy it must then deny. */
export async function isUnderPolicy(env: Environment, workspaces: Workspace[]): Promise<boolean> {
  const hasPolicy = (workspace: Workspace) =>
    loadRuleSet(workspace, { paths: [] }).then(
      ({ policies }) => policies !== undefined,
      () => policyPaths(workspace).some((path) => attempt(() => lstat(path))),
    );
  return hasMandate(env) || (await Promise.all(workspaces.map(hasPolicy))).includes(true);
}
