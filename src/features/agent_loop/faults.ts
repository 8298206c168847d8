// What a hook answers when it could not judge all of a call. It must not stop the work, nor pass it in silence: it
// tells the agent, tells the person once, and logs the fault for `aegis doctor`.
import { redactCommand } from "../../engine/built_in/secrets/redact.ts";
import type { Decision, HostEvent, Wire } from "../../hosts/event.ts";
import { Session } from "../../repo/context.ts";
import type { SessionMemory } from "../../repo/session_memory.ts";
import { actorOf, tryAppend } from "../../repo/ledger/ledger.ts";
import { ledgerOf, shortName, userPath } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { paragraphs } from "../../report/objection.ts";
import { loadRuleSet } from "../../rules/load.ts";
import { type Environment, timestamp } from "../../system/environment.ts";
import { attempt, messageOf, UserError } from "../../system/errors.ts";
import type { Faults, Lapse } from "../../system/faults.ts";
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

interface Occasion {
  env: Environment;
  event: HostEvent;
  wire: Wire;
  /** The governed ones that the call is known to concern. */
  workspaces: Workspace[];
  memory: SessionMemory;
}

/** A call that is denied before any profile could be applied is a decision too. */
function recordUnjudged({ env, event: { tool = "", session, host }, workspaces: [workspace] }: Occasion): void {
  if (!workspace) return;
  // Whatever kept the call from being judged may break this too, and the denial must still be given.
  attempt(() =>
    tryAppend(ledgerOf(workspace), [{
      event: "decision",
      mandate: env.variable(MANDATE_VARIABLE)?.slice(0, 100) ?? "",
      profile: "",
      tool: tool.slice(0, 100),
      verdict: "deny",
      guards: ["policy-fault"],
      ...actorOf({ sessionId: session, host }),
    }])
  );
}

const MAX_QUOTED = 200;
const MAX_SHOWN = 3;
const KINDS_OF_CALL = ["foreign_payload", "too_large", "unparsed_command"] as const;

interface Account extends Lapse {
  kind: Fault["kind"];
  problem: string;
  hint: string;
  /** The same for each check that one broken part has cost. */
  cause: string;
}

function accountOf(lapse: Lapse): Account {
  const quoted = (text: string) => (text.split("\n")[0] ?? "").slice(0, MAX_QUOTED);
  const { reason, hint = "" } = lapse.error instanceof UserError ? lapse.error : {};
  const kind = KINDS_OF_CALL.find((one) => one === reason);
  const problem = quoted(redactCommand(messageOf(lapse.error)));
  const cause = kind ?? problem.replace(/^git \S+ failed: /, "");
  return { ...lapse, kind: kind ?? "crash", problem, hint: quoted(hint), cause };
}

function lineOf({ cost, problem, hint }: Account): string {
  return `Aegis ${cost}: ${problem}. ${hint || "`aegis doctor` says more."}`;
}

/** True once for each session and key. Where nothing can be stored it is true each time, since silence is worse. */
function isNews(key: string, { memory, workspaces: [workspace], event }: Occasion): boolean {
  const digest = shortName(key);
  if (memory.has("told", digest)) return false;
  if (memory.note("told", digest) || !workspace || !event.session) return true;
  const session = attempt(() => new Session(workspace, event));
  if (session?.seen().has(digest)) return false;
  session?.markSeen([digest]);
  return true;
}

async function mayBlock(workspaces: Workspace[]): Promise<boolean> {
  const observes = (one: Workspace) =>
    loadRuleSet(one, { paths: [] }).then(({ config }) => config.observe, () => false);
  return (await Promise.all(workspaces.map(observes))).includes(false);
}

/** Where what could not be judged may not pass. */
async function refusal(accounts: Account[], occasion: Occasion): Promise<string | undefined> {
  const { env, event, workspaces } = occasion;
  const [first] = accounts;
  if (!first || event.name !== "pre-tool") return undefined;
  // Unlike a fault of Aegis's, this is the agent's to mend, and passing it would make size a way around every rule.
  if (first.kind === "too_large" && await mayBlock(workspaces)) {
    return `Aegis denied this, since ${first.problem} and cannot be checked. Do it in smaller steps.`;
  }
  if (!await isUnderPolicy(env, workspaces)) return undefined;
  recordUnjudged(occasion);
  return `Aegis denied this, since a policy is in force and it could not be judged: ${first.problem}. ${first.hint}`;
}

/** The decision that the checks which did run have come to, and what is to be said of the others. */
export async function withFaults(judged: Decision, faults: Faults, occasion: Occasion): Promise<Decision> {
  const { env, event, wire, workspaces } = occasion;
  const accounts = faults.lapses.map(accountOf)
    .filter(({ cause }, index, all) => all.findIndex((one) => one.cause === cause) === index).slice(0, MAX_SHOWN);
  const refused = judged.verdict === "deny" ? undefined : await refusal(accounts, occasion);
  const decision: Decision = refused ? { verdict: "deny", text: refused, notice: judged.notice } : judged;
  // A call that was denied for its own flaw has not gone unchecked.
  const open = accounts.filter(({ kind }) => decision.verdict !== "deny" || kind === "crash");
  for (const { kind, problem } of refused && accounts[0]?.kind !== "too_large" ? accounts : open) {
    logFault(env, { host: event.host ?? "", event: event.name, kind, message: problem });
  }
  const isOurs = ({ kind }: Account) => workspaces.length > 0 || kind === "crash";
  const said = open.filter(isOurs);

  const reachesAgent = decision.verdict === "pass" && wire.carriesContext.includes(event.name);
  const forAgent = said.filter(({ isStanding, cause }) =>
    reachesAgent && (!isStanding || isNews(`agent ${event.agent} ${cause}`, occasion))
  ).map(lineOf);
  const forPerson = !wire.showsNotice(event, decision) ? [] : [
    ...said.filter(({ cause }) => isNews(cause, occasion)).map(lineOf),
    ...[...new Set(faults.remarks)].slice(0, MAX_SHOWN).filter((line) => isNews(line, occasion)),
  ];
  return {
    ...decision,
    text: paragraphs(forAgent.join("\n"), decision.text),
    notice: paragraphs(decision.notice, forPerson.join("\n")),
  };
}
