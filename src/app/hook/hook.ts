// A hook is a host's call to Aegis at one step of an agent's loop: a session or a turn begins, a tool is about to run
// or has run, or the agent wants to stop. This turns the host's payload into a decision, and that into the host's own
// format. The rarer branches load on demand, since start-up is most of a hook's time.
import { brokenRulesNotice } from "../../features/agent_loop/notices.ts";
import type { Decision, EventName, HookAnswer, HostEvent, Wire } from "../../hosts/event.ts";
import { findHost, wireFor } from "../../hosts/hosts.ts";
import { projectFolder } from "../../hosts/loaded.ts";
import { isKnownSession, Session } from "../../repo/context.ts";
import { SessionMemory } from "../../repo/session_memory.ts";
import { paragraphs } from "../../report/objection.ts";
import { harmless } from "../../report/style.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt, messageOf, UserError } from "../../system/errors.ts";
import { UNCHECKED } from "../../system/faults.ts";
import { isRecord, tryParseJson } from "../../system/shape.ts";
import { byteLength } from "../../system/text.ts";
import { beforeTool } from "./before_tool.ts";
import { Scene } from "./scene.ts";

const PASS: Decision = { verdict: "pass" };

const loadFaults = () => import("../../features/agent_loop/faults.ts");

/** Text that a stop gate sent comes back as a prompt on some hosts. That is no new turn. */
function isOwnPrompt({ prompt }: HostEvent): boolean {
  return /^Aegis(:| has warnings) /m.test(prompt ?? "");
}

/** The rules about commands, of each workspace that the session stands in or above, or has worked in. */
async function atStart(event: HostEvent, wire: Wire, scene: Scene): Promise<string | undefined> {
  const { locator, faults, cwd } = scene;
  const homes = await scene.homes();
  const beneath = await locator.beneath(cwd, { isThorough: event.name === "session-start" });
  let text: string | undefined;
  for (const workspace of new Set([...homes, ...beneath, ...await locator.met()])) {
    await faults.spare("did not show its rules", async () => {
      const session = new Session(workspace, event);
      // Loading also warms the snapshot for the tool hooks that follow.
      const ruleSet = await scene.rulesOf(workspace);
      const { deliverAtStart } = await import("../../features/agent_loop/delivery.ts");
      const maxBytes = wire.maxContextBytes - byteLength(text ?? "");
      const rules = await deliverAtStart(session, ruleSet, { event, wire, maxBytes });
      const notice = wire.carriesContext.includes(event.name) && brokenRulesNotice(session, ruleSet);
      const told = paragraphs(notice, rules);
      text = paragraphs(text, told && workspace !== homes[0] && `In ${workspace.root}:`, told);
    });
  }
  return text;
}

async function decide(event: HostEvent, wire: Wire, scene: Scene): Promise<Decision> {
  const { faults } = scene;
  const isStart = event.name === "session-start" && !event.isCompaction;
  const workspace = await scene.home({ isThorough: isStart });
  await faults.spare("did not tidy its records", async () => {
    if (!workspace.isGoverned || (!isStart && isKnownSession(workspace, event.session))) return;
    await (await import("../../features/migrate/leftovers.ts")).removeStoredSecrets(workspace);
  }, { isStanding: true });
  if (event.name === "pre-tool") return await beforeTool(event, wire, scene);
  if (event.name === "post-tool") return await (await import("./after_tool.ts")).afterTool(event, wire, scene);
  if (event.name === "stop") return await (await import("./stop_gate.ts")).atStop(event, workspace, scene);
  // Compaction may come in the middle of a turn.
  const isNewTurn = event.name === "prompt" ? !isOwnPrompt(event) : isStart;
  const beginTurn = async () => (await import("./aftermath.ts")).aftermathOfTurn(event, scene);
  const { report, notice } = isNewTurn && await faults.spare("took no restore point", beginTurn) || {};
  return { ...PASS, text: paragraphs(report, await atStart(event, wire, scene)), notice };
}

/** Cut here, at a line's end, and not by the host, which may keep only a preview. */
function fitted(text: string, maxBytes: number): string {
  const bytes = new TextEncoder().encode(text);
  if (bytes.length <= maxBytes) return text;
  const more = "\n... `aegis check` shows the rest.";
  return new TextDecoder().decode(bytes.subarray(0, maxBytes - more.length - 3)).replace(/\n[^\n]*$/, "") + more;
}

function presented(
  { verdict, text: quoted, result, notice: forPerson }: Decision,
  event: HostEvent,
  wire: Wire,
): Decision {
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

function unreadable({ payload }: HookCall, decoded: HostEvent | undefined): UserError | undefined {
  if (payload === undefined) {
    return new UserError("the hook's payload is over 64 MiB", { reason: "too_large", hint: "" });
  }
  const isLost = decoded?.name === "pre-tool" && decoded.action?.kind === "other" && decoded.action.isUnreadable;
  if (decoded && !isLost) return undefined;
  return new UserError("the hook's payload is not in this host's format", { reason: "foreign_payload", hint: "" });
}

/** What to send the host, in its own format. */
export async function hook(env: Environment, call: HookCall): Promise<HookAnswer> {
  const { name, host } = call;
  const parsed = tryParseJson(call.payload);
  const payload = isRecord(parsed) ? parsed : undefined;
  const wire = await wireFor(host, payload ?? {});
  const decoded = payload && wire.decode(name, payload, env);
  // Where the payload says nothing, the hook's own folder must tell whether Aegis governs here.
  const event = { ...decoded ?? { name, session: "", cwd: attempt(env.cwd) ?? "/" }, host };
  const memory = new SessionMemory(env, event.session);
  const named = projectFolder(env, findHost(host) ?? {});
  const scene = new Scene(env, event.cwd, named ?? memory.began, memory);
  scene.caller = event;
  const { faults } = scene;

  const error = unreadable(call, decoded);
  if (error) faults.lapses.push({ cost: UNCHECKED, error });
  let decision = !error && await faults.spare(UNCHECKED, () => decide(event, wire, scene)) || PASS;
  const [home] = scene.locator.around(scene.start);
  if (home && !named && !memory.began && (name === "session-start" || name === "prompt")) {
    memory.note("began", home.root);
  }
  for (const workspace of scene.consulted.keys()) {
    if (workspace.isGoverned && (!name.endsWith("-tool") || scene.isAway(workspace))) {
      memory.note("worked", workspace.root);
    }
  }
  if (faults.lapses.length + faults.remarks.length > 0) {
    const workspaces = [...new Set([...scene.consulted.keys(), ...await scene.homes()])];
    decision = await (await loadFaults()).withFaults(decision, faults, { env, event, wire, workspaces, memory });
  }
  if (decoded?.name === "prompt" && !isOwnPrompt(event)) await noteCorrection(env, event);
  return wire.encode(event, presented(decision, event, wire));
}
