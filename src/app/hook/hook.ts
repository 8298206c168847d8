// A hook is a host's call to Aegis at one step of an agent's loop: a session or a turn begins, a tool is about to run
// or has run, or the agent wants to stop. This turns the host's payload into a decision, and that into the host's own
// format. The rarer branches load on demand, since start-up is most of a hook's time.
import { brokenRulesNotice } from "../../features/agent_loop/notices.ts";
import type { Decision, EventName, HookAnswer, HostEvent, Wire } from "../../hosts/event.ts";
import { wireFor } from "../../hosts/hosts.ts";
import { agentContext, type Context, isKnownSession } from "../../repo/context.ts";
import { workspaceAround } from "../../repo/workspace.ts";
import { paragraphs } from "../../report/objection.ts";
import { harmless } from "../../report/style.ts";
import { loadRuleSet } from "../../rules/load.ts";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { isRecord, tryParseJson } from "../../system/shape.ts";
import { beforeTool } from "./before_tool.ts";

const PASS: Decision = { verdict: "pass" };

const loadFaults = () => import("../../features/agent_loop/faults.ts");

/** Text that a stop gate sent comes back as a prompt on some hosts. That is no new turn. */
function isOwnPrompt({ prompt }: HostEvent): boolean {
  return /^Aegis(:| has warnings) /m.test(prompt ?? "");
}

async function atStart({ workspace, session }: Required<Context>, event: HostEvent, wire: Wire): Promise<Decision> {
  // Loading also warms the snapshot for the tool hooks that follow.
  const ruleSet = await loadRuleSet(workspace, { paths: [] });
  const { deliverAtStart } = await import("../../features/agent_loop/delivery.ts");
  const rules = await deliverAtStart(session, ruleSet, { event, wire });
  const notice = wire.carriesContext.includes(event.name) && brokenRulesNotice(session, ruleSet);
  return { ...PASS, text: paragraphs(notice, rules) };
}

async function decide(env: Environment, event: HostEvent, wire: Wire): Promise<Decision> {
  const workspace = workspaceAround(env, event.cwd);
  const isStart = event.name === "session-start" && !event.isCompaction;
  if (workspace.isGoverned && (isStart || !isKnownSession(workspace, event.session))) {
    await (await import("../../features/migrate/leftovers.ts")).removeStoredSecrets(workspace);
  }
  // A file may lie in a governed repository although the agent works outside it.
  if (event.name === "pre-tool") return await beforeTool(event, wire, workspace);
  if (event.name === "post-tool") return await (await import("./after_tool.ts")).afterTool(event, wire, workspace);
  if (event.name === "stop") return await (await import("./stop_gate.ts")).atStop(event, workspace);
  // Compaction may come in the middle of a turn.
  if (event.name === "prompt" ? !isOwnPrompt(event) : event.name === "session-start" && !event.isCompaction) {
    await (await import("./recording.ts")).beginTurn(event, workspace);
  }
  return workspace.isGoverned ? await atStart(agentContext(workspace, event), event, wire) : PASS;
}

/** Cut here, at a line's end, and not by the host, which may keep only a preview. */
function fitted(text: string, maxBytes: number): string {
  const bytes = new TextEncoder().encode(text);
  if (bytes.length <= maxBytes) return text;
  const more = "\n... `aegis check` shows the rest.";
  return new TextDecoder().decode(bytes.subarray(0, maxBytes - more.length - 3)).replace(/\n[^\n]*$/, "") + more;
}

async function respond(env: Environment, event: HostEvent, wire: Wire): Promise<Decision> {
  const { verdict, text: quoted, result, notice: forPerson } = await decide(env, event, wire);
  // The host decodes its JSON, and shows this on a terminal.
  const text = quoted && harmless(quoted.replaceAll("\r\n", "\n"));
  const notice = forPerson && harmless(forPerson);
  if (verdict !== "pass") return { verdict, text, notice };
  return {
    verdict,
    notice,
    result,
    text: text && wire.carriesContext.includes(event.name) ? fitted(text, wire.maxContextBytes) : undefined,
  };
}

/** It is no part of the decision, so its failure is logged and changes nothing. */
async function noteCorrection(env: Environment, event: HostEvent): Promise<void> {
  try {
    const mode = (await import("../../repo/user_config.ts")).captureMode(env);
    if (mode !== "off") await (await import("../../features/insights/capture.ts")).capturePrompt(env, event, mode);
  } catch (error) {
    const { logFault } = await loadFaults();
    logFault(env, { host: event.host ?? "", event: event.name, kind: "crash", message: messageOf(error) });
  }
}

/** Far above any real edit. */
export const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

interface HookCall {
  name: EventName;
  host: string;
  /** Undefined when it was over `MAX_PAYLOAD_BYTES`. */
  payload: string | undefined;
}

/** What to send the host, in its own format. Undefined is a silent pass. */
export async function hook(env: Environment, call: HookCall): Promise<HookAnswer | undefined> {
  const { name, host } = call;
  const parsed = tryParseJson(call.payload);
  const payload = isRecord(parsed) ? parsed : undefined;
  const wire = await wireFor(host, payload ?? {});
  const decoded = payload && wire.decode(name, payload, env);
  // Where the payload says nothing, the hook's own folder must tell whether Aegis governs here.
  const event = { ...decoded ?? { name, session: "", cwd: env.cwd() }, host };
  const judge = async () => {
    if (call.payload === undefined) {
      return (await loadFaults()).answerTooLarge(env, event, wire, "the hook's payload is over 64 MiB");
    }
    if (!decoded) return (await loadFaults()).answerForeignPayload(env, event);
    return respond(env, event, wire).catch(async (error) =>
      (await loadFaults()).answerFailure(env, event, wire, error)
    );
  };
  const decision = await judge();
  if (!decision) return undefined;
  if (decoded?.name === "prompt" && !isOwnPrompt(event)) await noteCorrection(env, event);
  return wire.encode(event, decision);
}
