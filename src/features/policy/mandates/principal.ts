// A principal is an agent as a policy sees it: its mandate, and the authority that this gives it right now. Every doubt
// throws, and a hook then denies.
import type { Caller } from "../../../repo/context.ts";
import { tryAppend } from "../../../repo/ledger/ledger.ts";
import { ledgerOf, shortName } from "../../../repo/stored_files.ts";
import { isSameProject, type Workspace, workspaceAt } from "../../../repo/workspace.ts";
import { loadRuleSet } from "../../../rules/load.ts";
import type { RuleSet } from "../../../rules/rule_set.ts";
import { listedAccount } from "../../../system/account.ts";
import { type Environment, isInCi } from "../../../system/environment.ts";
import { UserError } from "../../../system/errors.ts";
import { IS_WINDOWS } from "../../../system/paths.ts";
import { runProgram } from "../../../system/programs.ts";
import { Authority, type Identity, selectAuthority, termsOf } from "../authority.ts";
import { loadLayers, type Trigger } from "../policy.ts";
import { Mandate, MANDATE_VARIABLE, type MandateTerms } from "./mandate.ts";

export interface Principal {
  mandate: Mandate;
  authority: Authority;
  workspace: Workspace;
  ruleSet: RuleSet;
}

function printedBy(program: string, args: string[]): string | undefined {
  try {
    const { success, stdout } = runProgram(program, { args, stdin: "null" });
    return success ? stdout.trim() : undefined;
  } catch {
    return undefined;
  }
}

function accountNames(): string[] {
  if (IS_WINDOWS) {
    const name = printedBy("C:/Windows/System32/whoami.exe", []);
    return name ? [name.replace(/^.*\\/, ""), name] : [];
  }
  const uid = String(Deno.uid());
  const name = listedAccount()?.name ?? printedBy("/usr/bin/id", ["-un"]);
  return name ? [name, uid] : [uid];
}

function triggerOfService(env: Environment): Trigger {
  const event = env.variable("GITHUB_EVENT_NAME") ?? env.variable("CI_PIPELINE_SOURCE") ?? "";
  return event === "schedule" ? "schedule" : ["workflow_dispatch", "web"].includes(event) ? "user" : "event";
}

/** Who is running, as the operating system tells it. USER and LOGNAME are anybody's to set. */
export function currentIdentity(env: Environment, host: string | undefined, trigger?: Trigger): Identity {
  const where = isInCi(env) ? "ci" : "local";
  // A CI service knows what started the job. Elsewhere only the one who starts it does.
  return { users: accountNames(), host, where, trigger: where === "ci" ? triggerOfService(env) : trigger ?? "user" };
}

type MandateEvent = "issued" | "revoked" | "exited" | "expired" | "halted" | "resumed" | "narrowed";

export function logMandateEvent({ env, terms: { id, root, profile } }: Mandate, turn: MandateEvent): void {
  tryAppend(ledgerOf(workspaceAt(env, root)), [{ event: "mandate", mandate: id, profile, turn }]);
}

/** Undefined where the profile sets no time. */
function expiryOf(authority: Authority, issued: number, defaultTtl = Infinity): number | undefined {
  const seconds = Math.min(
    authority.cap("ttl_s")?.value ?? defaultTtl,
    authority.cap("wall_time_s")?.value ?? Infinity,
  );
  return seconds === Infinity ? undefined : issued + seconds * 1000;
}

export function issueMandate(
  env: Environment,
  authority: Authority,
  terms: Pick<MandateTerms, "id" | "root" | "identity" | "launch">,
  defaultTtl?: number,
): Mandate {
  const issued = env.now();
  const expires = expiryOf(authority, issued, defaultTtl);
  const mandate = Mandate.issue(env, { ...terms, profile: authority.profile, issued, expires });
  logMandateEvent(mandate, "issued");
  return mandate;
}

/** For a mandate from `aegis session start`, which is void once the policy has changed. */
export async function launchedPrincipal(env: Environment, id: string): Promise<Principal> {
  const mandate = Mandate.find(env, id);
  const hint = "A person must start a new session with `aegis session start`.";
  if (!mandate?.terms.launch) throw new UserError(`There is no mandate ${id}`, { reason: "no_mandate", hint });
  const { root, profile, launch } = mandate.terms;
  const workspace = workspaceAt(env, root);
  const ruleSet = await loadRuleSet(workspace, { paths: [] });
  const { layers, digest } = await loadLayers(workspace, ruleSet.policies ?? []);
  if (digest !== launch.digest) {
    throw new UserError("The policy has changed since this session's mandate was issued", {
      reason: "policy_changed",
      hint,
    });
  }
  const authority = new Authority(profile, termsOf([...layers, ...launch.run ? [launch.run] : []], profile));
  return { mandate, authority, workspace, ruleSet };
}

/** A host that was started directly gets a mandate with its first hook call. */
async function directPrincipal(
  workspace: Workspace,
  ruleSet: RuleSet,
  caller: Caller,
): Promise<Principal> {
  const { layers } = await loadLayers(workspace, ruleSet.policies ?? []);
  // One for all linked work trees, so that moving to another escapes no halt.
  const project = `${workspace.repository?.commonDir ?? workspace.root}\0${workspace.prefix}`;
  const id = `h${shortName(`${project}\0${caller.session}`).slice(0, 11)}`;
  const known = Mandate.find(workspace.env, id);
  const identity = known?.terms.identity ?? currentIdentity(workspace.env, caller.host);
  const authority = selectAuthority(layers, identity);
  // The policy of the moment may give less time than the one that it began under.
  if (known && workspace.env.now() >= (expiryOf(authority, known.terms.issued) ?? Infinity) && !known.state().ended) {
    known.note({ ended: "expired" });
    logMandateEvent(known, "expired");
  }
  return {
    mandate: known ?? issueMandate(workspace.env, authority, { id, root: workspace.root, identity }),
    authority,
    workspace,
    ruleSet,
  };
}

/** Counts one outcome of a command or task, named by a digest. Gives the reason when that has just halted writes. */
export function recordAttempt(
  { mandate, authority }: Pick<Principal, "mandate" | "authority">,
  attempt: string,
  passed: boolean,
): string | undefined {
  const before = mandate.state();
  if (!authority.guards("three_strikes") || (passed && !before.strikes.has(attempt))) return undefined;
  mandate.note({ attempt, passed });
  const halt = before.halt === undefined ? mandate.state().halt : undefined;
  if (halt) logMandateEvent(mandate, "halted");
  return halt;
}

export function haltMandate(mandate: Mandate, reason: string): void {
  mandate.note({ halt: reason });
  logMandateEvent(mandate, "halted");
}

/** The mandate that launched the agent, wherever it now is; and for any other workspace with a policy, its own. */
export async function principalsOf(
  env: Environment,
  caller: Caller,
  places: { workspace: Workspace; ruleSet: RuleSet }[],
): Promise<Principal[]> {
  const id = env.variable(MANDATE_VARIABLE);
  const principals = id ? [await launchedPrincipal(env, id)] : [];
  for (const { workspace, ruleSet } of places) {
    const isCovered = principals.some((principal) => isSameProject(principal.workspace, workspace));
    if (ruleSet.policies && !isCovered) principals.push(await directPrincipal(workspace, ruleSet, caller));
  }
  return principals;
}
