// The mandate of the agent that calls an MCP tool. No hook's payload names it, so it has to be found.
import { attemptName } from "../../features/agent_loop/mandate/attempts.ts";
import { judgeUnderPolicy } from "../../features/agent_loop/mandate/before.ts";
import { policyFinding } from "../../features/agent_loop/mandate/scope.ts";
import { explainAuthority, selectAuthority } from "../../features/policy/authority.ts";
import { describeMandate, Mandate, MANDATE_VARIABLE } from "../../features/policy/mandates/mandate.ts";
import {
  currentIdentity,
  launchedPrincipal,
  logMandateEvent,
  type Principal,
  recordAttempt,
} from "../../features/policy/mandates/principal.ts";
import { loadLayers } from "../../features/policy/policy.ts";
import { checkedRepositoryName } from "../../features/vault/broker/github.ts";
import { askBroker, GITHUB_REPOSITORY } from "../../features/vault/broker/protocol.ts";
import type { Action } from "../../hosts/event.ts";
import type { Finding } from "../../repo/finding.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { stopsAction } from "../../report/objection.ts";
import { loadRuleSet } from "../../rules/load.ts";
import { UserError } from "../../system/errors.ts";
import { IS_WINDOWS } from "../../system/paths.ts";
import { descendantsOf } from "../../system/processes.ts";
import { assess } from "../hook/assessment.ts";
import { supposedScene } from "../hook/scene.ts";

/**
 * A host that filters its servers' environment hides the mandate's name, but its hook has just counted this call.
 * With `orSupposed`, a caller that no hook has seen is taken for a new session.
 */
async function callersPrincipal(
  workspace: Workspace,
  { orSupposed = false } = {},
): Promise<Principal | undefined> {
  const named = workspace.env.variable(MANDATE_VARIABLE);
  if (named) return await launchedPrincipal(workspace.env, named);
  const ruleSet = await loadRuleSet(workspace, { paths: [] });
  if (!ruleSet.policies) return undefined;
  const mandate = Mandate.all(workspace.env, workspace.root).find((one) => !one.state().ended);
  if (mandate?.terms.launch) return await launchedPrincipal(workspace.env, mandate.terms.id);
  const { layers } = await loadLayers(workspace, ruleSet.policies);
  if (mandate) return { mandate, authority: selectAuthority(layers, mandate.terms.identity), workspace, ruleSet };
  if (orSupposed) {
    const identity = currentIdentity(workspace.env, undefined);
    const authority = selectAuthority(layers, identity);
    const supposed = Mandate.supposed(workspace.env, { root: workspace.root, profile: authority.profile, identity });
    return { mandate: supposed, authority, workspace, ruleSet };
  }
  throw new UserError("No hook has run under this policy, so nothing enforces it", {
    reason: "no_session",
    hint: "Run `aegis doctor`.",
  });
}

/** What the policy would say of an action that the caller has not taken yet. */
async function previewPolicy(action: Action, cwd: string, workspace: Workspace): Promise<Finding[]> {
  try {
    const principal = await callersPrincipal(workspace, { orSupposed: true });
    if (!principal) return [];
    const event = { name: "pre-tool", session: "", cwd, tool: action.kind, action } as const;
    const { findings } = await judgeUnderPolicy(event, [principal], { isSupposed: true });
    // The agent may well ask first, and read afterwards.
    return findings.filter(({ rule }) => rule !== "policy-read-first");
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [policyFinding({ rule: "policy-fault", message: `${error.message}.`, help: error.hint })];
  }
}

/** What the pre-tool hook would say of a command or an edit. It records nothing. */
export async function previewAction(action: Action, cwd: string, workspace: Workspace): Promise<Finding[]> {
  const scene = supposedScene(workspace, cwd);
  const byRules = (await assess(action, scene)).flatMap(({ findings }) => findings);
  const [lapse] = scene.faults.lapses;
  if (lapse && !byRules.some(stopsAction)) throw lapse.error;
  return [...await previewPolicy(action, cwd, workspace), ...byRules];
}

export async function answerSession(
  workspace: Workspace,
  request: { narrow?: string[]; failed_attempt?: string },
): Promise<object> {
  const principal = await callersPrincipal(workspace);
  if (!principal && (request.narrow || request.failed_attempt)) {
    throw new UserError("This workspace has no policy, so that would not be enforced", {
      reason: "no_policy",
      hint: "Go on without it.",
    });
  }
  if (!principal) return { status: "no_policy" };
  const { mandate, authority } = principal;
  if (request.narrow) {
    mandate.note({ narrow: request.narrow });
    logMandateEvent(mandate, "narrowed");
  }
  // A name of its own, so that no success of any command clears it.
  if (request.failed_attempt) recordAttempt(principal, `task ${attemptName(request.failed_attempt)}`, false);
  return { ...describeMandate(mandate), grants: explainAuthority(authority) };
}

/** Where a host hides the mandate's name, descent decides, so that one agent never borrows another's broker. */
async function ownMandate(workspace: Workspace): Promise<Mandate | undefined> {
  const named = workspace.env.variable(MANDATE_VARIABLE);
  if (named) return Mandate.find(workspace.env, named);
  if (IS_WINDOWS) return (await callersPrincipal(workspace))?.mandate;
  return Mandate.all(workspace.env, workspace.root).find((mandate) => {
    const { ended, process: agent } = mandate.state();
    return !ended && agent && descendantsOf(agent.pid).includes(Deno.pid);
  });
}

export async function readRepository(workspace: Workspace, input: { repository: string; secret?: string }) {
  const request = { ...input, operation: GITHUB_REPOSITORY, repository: checkedRepositoryName(input.repository) };
  return { status: "OK", repository: await askBroker(await ownMandate(workspace), request) };
}
