// What a hook answers when it could not judge. It must not stop the work, nor pass it in silence: it says so, and logs
// the fault for `aegis doctor`.
import { redactCommand } from "../../engine/built_in/secrets/redact.ts";
import type { Decision, HostEvent, Wire } from "../../hosts/event.ts";
import { actorOf, tryAppend } from "../../repo/ledger/ledger.ts";
import { ledgerOf, userPath } from "../../repo/stored_files.ts";
import { workspaceAround } from "../../repo/workspace.ts";
import { harmless } from "../../report/style.ts";
import { loadRuleSet } from "../../rules/load.ts";
import { type Environment, timestamp } from "../../system/environment.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { stat } from "../../system/files.ts";
import { appendRows, readRows } from "../../system/journal.ts";
import { MANDATE_VARIABLE } from "../policy/mandates/mandate.ts";
import { isUnderPolicy } from "./mandate/principals.ts";

const MAX_LOG_BYTES = 256 * 1024;

/** It never holds a payload or a command. */
export interface Fault {
  time: string;
  host: string;
  event: string;
  kind: "usage" | "foreign_payload" | "too_large" | "unparsed_command" | "crash";
  message: string;
}

export function logFault(env: Environment, fault: Omit<Fault, "time">): void {
  const path = userPath(env, "faults");
  const older = userPath(env, "olderFaults");
  if (!path || !older) return;
  try {
    if ((stat(path)?.size ?? 0) > MAX_LOG_BYTES) Deno.renameSync(path, older);
  } catch {
    // Then the log grows, or the append below fails too.
  }
  appendRows(path, [{ v: 1, time: timestamp(env), ...fault, message: redactCommand(fault.message).slice(0, 300) }]);
}

/** The oldest first. */
export function recentFaults(env: Environment, sinceMs: number): Fault[] {
  const logs = [userPath(env, "olderFaults"), userPath(env, "faults")].flatMap((path) => path ?? []);
  return logs.flatMap((path) => readRows<Fault>(path, { time: "string", kind: "string", message: "string" }))
    .filter(({ time }) => env.now() - Date.parse(time) < sinceMs);
}

/** A call that is denied before any profile could be applied is a decision too. */
function recordUnjudged(env: Environment, { cwd, tool = "", session, host }: HostEvent): void {
  try {
    const workspace = workspaceAround(env, cwd);
    if (!workspace.isGoverned) return;
    tryAppend(ledgerOf(workspace), [{
      event: "decision",
      mandate: env.variable(MANDATE_VARIABLE)?.slice(0, 100) ?? "",
      profile: "",
      tool: tool.slice(0, 100),
      verdict: "deny",
      guards: ["policy-fault"],
      ...actorOf({ sessionId: session, host }),
    }]);
  } catch {
    // Whatever kept the call from being judged may break this too, and the denial must still be given.
  }
}

const MAX_QUOTED = 200;

/** Under a policy, what could not be judged is not allowed. */
async function policyDenial(env: Environment, event: HostEvent, problem: string): Promise<Decision | undefined> {
  if (event.name !== "pre-tool" || !await isUnderPolicy(env, event.cwd)) return undefined;
  recordUnjudged(env, event);
  const text = `Aegis denied this, since a policy is in force and it could not be judged. ${harmless(problem)}`;
  return { verdict: "deny", text };
}

function uncheckedPass({ name }: HostEvent, wire: Wire, problem: string, hint = ""): Decision {
  const quoted = (text: string) => harmless(text).split("\n")[0]?.slice(0, MAX_QUOTED);
  const text = `Aegis did not check this: ${quoted(problem)}. ${quoted(hint) || "`aegis doctor` says more."}`;
  return { verdict: "pass", text: wire.carriesContext.includes(name) ? text : undefined };
}

function log(env: Environment, { host = "", name }: HostEvent, kind: Fault["kind"], message: string): void {
  logFault(env, { host, event: name, kind, message });
}

async function blocksIn(env: Environment, folder: string): Promise<boolean> {
  const workspace = workspaceAround(env, folder);
  const observes = () => loadRuleSet(workspace, { paths: [] }).then(({ config }) => config.observe, () => false);
  return workspace.isGoverned && !await observes();
}

/** Unlike a fault of Aegis's, this is the agent's to mend, and passing it would make size a way around every rule. */
export async function answerTooLarge(
  env: Environment,
  event: HostEvent,
  wire: Wire,
  problem: string,
): Promise<Decision> {
  if (event.name === "pre-tool" && await blocksIn(env, event.cwd)) {
    const text = `Aegis denied this, since ${problem} and cannot be checked. Do it in smaller steps.`;
    return { verdict: "deny", text };
  }
  log(env, event, "too_large", problem);
  return await policyDenial(env, event, "It is too large.") ?? uncheckedPass(event, wire, problem);
}

/** Undefined unless it must be denied: nothing can be said to a host whose format is unknown. */
export function answerForeignPayload(env: Environment, event: HostEvent): Promise<Decision | undefined> {
  log(env, event, "foreign_payload", "Not this host's payload");
  return policyDenial(env, event, "The payload is not this host's.");
}

export async function answerFailure(env: Environment, event: HostEvent, wire: Wire, error: unknown): Promise<Decision> {
  const message = messageOf(error);
  const { reason, hint = "" } = error instanceof UserError ? error : {};
  if (reason === "too_large") return await answerTooLarge(env, event, wire, message);
  log(env, event, reason === "unparsed_command" ? reason : "crash", message);
  return await policyDenial(env, event, `${message}. ${hint}`) ?? uncheckedPass(event, wire, message, hint);
}
