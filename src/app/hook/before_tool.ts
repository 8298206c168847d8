// Decides on an edit or a command before it runs.
import type { ToolCall } from "../../features/agent_loop/blocks/blocks.ts";
import { hasOpenBlocks } from "../../features/agent_loop/blocks/marks.ts";
import type { Delivery } from "../../features/agent_loop/delivery.ts";
import { principalsIn } from "../../features/agent_loop/mandate/principals.ts";
import { brokenRulesNotice, inheritedNotice } from "../../features/agent_loop/notices.ts";
import { canWrite } from "../../features/agent_loop/writing_calls.ts";
import type { Decision, HostEvent, Wire } from "../../hosts/event.ts";
import { isKnownSession, Session } from "../../repo/context.ts";
import { shortName } from "../../repo/stored_files.ts";
import { objectionsText, paragraphs, stopsAction, strongestEffect } from "../../report/objection.ts";
import { UNCHECKED } from "../../system/faults.ts";
import { appendRows } from "../../system/journal.ts";
import { dirname } from "../../system/paths.ts";
import { assess, type Assessment, pathsIn } from "./assessment.ts";
import type { Scene } from "./scene.ts";

const loadBlocks = () => import("../../features/agent_loop/blocks/blocks.ts");

/** One workspace's share of a call. */
interface Share extends Assessment {
  /** Undefined where its state cannot be reached. */
  session?: Session;
}

interface Override {
  isUsed?: boolean;
  /** The line that tells how to get one. */
  offer?: string;
  ticket?: string;
}

const NO_RULES = "did not show the rules for this";
const NO_STATE = "could not keep its records";

/** One ticket stands for the whole call, however many workspaces object to it. */
async function overrideOf(event: HostEvent, shares: Share[], { locator, start }: Scene): Promise<Override> {
  const objecting = shares.filter(({ findings }) => findings.some(stopsAction));
  const blocking = objecting.flatMap(({ findings }) => findings.filter(stopsAction));
  const [home] = locator.around(start);
  const holder = objecting.find(({ workspace }) => workspace === home) ?? objecting[0];
  if (!holder || blocking.some(({ isFinal }) => isFinal)) return {};
  const { workspace, proposals } = holder;
  const { digestOf, filesOfWhole, recordDenial, useOverride } = await import("../../features/agent_loop/overrides.ts");
  const digest = digestOf(event);
  if (useOverride(workspace, digest)) {
    for (const { session, findings } of objecting) {
      const excused = findings.filter(stopsAction).flatMap(({ fingerprint }) => fingerprint ?? []);
      const bound = filesOfWhole(findings.filter(stopsAction));
      if (session) appendRows(session.workJournal, [{ v: 1, excused, bound, isAhead: true }]);
    }
    return { isUsed: true };
  }
  const subject = event.action?.kind === "shell"
    ? (await import("../../engine/built_in/secrets/redact.ts")).redactCommand(event.action.command)
    : `${event.action?.kind === "edit" ? "Edit" : event.tool} ${pathsIn(workspace, proposals).join(", ")}`;
  const ids = [...new Set(blocking.map(({ rule }) => rule))];
  const ticket = recordDenial(workspace, { digest, ids, subject, reason: await objectionsText(blocking) });
  const where = workspace === home ? "" : `, in ${workspace.root}`;
  const offer =
    `If the user wants exactly this, they can run \`aegis allow ${ticket}\` in their own terminal${where}; ` +
    "then retry it unchanged.";
  return { ticket, offer: ticket && offer };
}

async function rulesFor(
  { workspace, ruleSet, proposals, session }: Share,
  call: { event: HostEvent; wire: Wire; verdict: "pass" | "ask" | "deny"; isAway: boolean },
): Promise<Delivery | undefined> {
  if (!session || (proposals.length === 0 && !call.isAway)) return undefined;
  const { deliver } = await import("../../features/agent_loop/delivery.ts");
  return await deliver(session, ruleSet, { ...call, paths: pathsIn(workspace, proposals) });
}

function toolCall({ action }: HostEvent, { findings, proposals }: Assessment): ToolCall {
  if (action?.kind !== "shell") return { moment: "edit", findings, proposals };
  return { moment: "command", findings, proposals, digest: shortName(action.command) };
}

function nounFor({ action }: HostEvent) {
  return action?.kind === "shell" ? "command" : action?.kind === "edit" ? "edit" : "tool call";
}

/** Records a call that goes through, and gives what the agent has yet to hear about this workspace. */
async function notePass(session: Session, share: Share, event: HostEvent, wire: Wire): Promise<string | undefined> {
  const what = nounFor(event);
  if (what !== "tool call" && hasOpenBlocks(session.workspace, what, event.session)) {
    await (await loadBlocks()).notePass(session, toolCall(event, share));
  }
  if (!wire.carriesContext.includes("pre-tool")) return undefined;
  const inherited = share.inherited?.length
    ? await (await import("./own_findings.ts")).inheritedFromOthers(session, share.inherited)
    : [];
  return paragraphs(brokenRulesNotice(session, share.ruleSet), inheritedNotice(session, inherited));
}

/** The findings alone decide. All else is bookkeeping, whose failure must not undo them. */
async function decide(shares: Share[], event: HostEvent, wire: Wire, scene: Scene): Promise<Decision> {
  const { faults } = scene;
  const { isUsed, offer, ticket } = await faults.spare(NO_STATE, () => overrideOf(event, shares, scene)) ?? {};
  const findings = isUsed ? [] : shares.flatMap(({ findings }) => findings);
  const worst = strongestEffect(findings);
  const objections = await faults.spare("cannot show what it found", () => objectionsText(findings)) ??
    findings.map(({ rule, message }) => `${rule}: ${message}`).join("\n");
  const verdict = worst === "ask" && wire.canAsk ? "ask" : worst === "ask" || worst === "deny" ? "deny" : "pass";
  const deliveries: (Delivery | undefined)[] = [];
  for (const share of shares) {
    const isAway = scene.isAway(share.workspace);
    deliveries.push(await faults.spare(NO_RULES, () => rulesFor(share, { event, wire, verdict, isAway })));
  }
  const rules = paragraphs(...deliveries.map((delivery) => delivery?.text));
  const isHeld = deliveries.some((delivery) => delivery?.holdsEdit);
  const what = nounFor(event);

  if (verdict === "ask" && !isHeld) {
    return { verdict: "ask", text: paragraphs(`Aegis wants a person to approve this ${what}.`, objections) };
  }
  if (worst === "deny" || worst === "ask") {
    const lead = worst === "ask"
      ? `Aegis denied this ${what}: it needs a person's approval.`
      : `Aegis denied this ${what}.`;
    // A read or another tool that the policy refuses is no blocked edit.
    for (const share of what === "tool call" ? [] : shares) {
      const { session } = share;
      if (!session || !share.findings.some(stopsAction)) continue;
      await faults.spare(
        NO_STATE,
        async () => (await loadBlocks()).noteDenial(session, toolCall(event, share), ticket),
      );
    }
    return { verdict: "deny", text: paragraphs(lead, objections, offer, rules) };
  }
  if (isHeld) {
    const lead = "Aegis held this edit once, to show you the rules for it. If it follows them, retry it unchanged.";
    return { verdict: "deny", text: paragraphs(lead, rules) };
  }
  const told: (string | undefined)[] = [];
  for (const share of shares) {
    const { session } = share;
    if (session) told.push(await faults.spare(NO_STATE, () => notePass(session, share, event, wire)));
  }
  const warnings = worst && `Aegis lets this ${what} through, but warns:\n\n${objections}`;
  return { verdict: "pass", text: paragraphs(...told, warnings, rules) };
}

/** A call that no rule judges may still fall under the policy of the agent's own workspaces. */
async function withHomes(assessments: Assessment[], scene: Scene): Promise<Assessment[]> {
  const all = [...assessments];
  for (const workspace of await scene.homes()) {
    if (assessments.some((one) => one.workspace === workspace)) continue;
    const ruleSet = await scene.rulesOf(workspace);
    if (ruleSet.policies) all.push({ workspace, ruleSet, findings: [], proposals: [] });
  }
  return all;
}

/** Adds the policy's findings to the first assessment. */
async function applyPolicy(assessments: Assessment[], event: HostEvent, { env }: Scene) {
  const principals = await principalsIn(env, event, assessments);
  if (!principals[0]) return undefined;
  const { judgeUnderPolicy } = await import("../../features/agent_loop/mandate/before.ts");
  const byPolicy = await judgeUnderPolicy(event, principals);
  if (assessments.length === 0) assessments.push({ ...principals[0], findings: [], proposals: [] });
  assessments[0]?.findings.unshift(...byPolicy.findings);
  return byPolicy;
}

async function shareOf(assessment: Assessment, event: HostEvent, { faults }: Scene): Promise<Share> {
  const session = await faults.spare(NO_STATE, () => new Session(assessment.workspace, event), { isStanding: true });
  if (session?.isNew && !isKnownSession(assessment.workspace, event.session)) {
    faults.remarks.push(`Aegis cannot write in ${dirname(session.folder)}, so it shows the agent no rules in advance.`);
  }
  return { ...assessment, session };
}

export async function beforeTool(event: HostEvent, wire: Wire, scene: Scene): Promise<Decision> {
  const assessments = await withHomes(await assess(event.action, scene), scene);
  const byPolicy = await scene.faults.spare(UNCHECKED, () => applyPolicy(assessments, event, scene));
  const shares: Share[] = [];
  for (const assessment of assessments) shares.push(await shareOf(assessment, event, scene));
  const decision = await decide(shares, event, wire, scene);
  // Under a policy, a lapse turns the call into a denial, which is recorded then.
  if (decision.verdict === "deny" || scene.faults.lapses.length === 0) byPolicy?.settle(decision);
  if (decision.verdict === "deny" || !canWrite(event)) return decision;
  // Nothing is loaded for a call that concerns no workspace.
  const isOurs = assessments.length > 0 || event.action?.kind === "other" || (await scene.locator.met(scene.cwd))[0];
  if (!isOurs) return decision;
  const news = await scene.faults.spare(
    "took no restore point",
    async () => await (await import("./recording.ts")).beginCall(event, assessments, scene),
  );
  return { ...decision, text: paragraphs(decision.text, news), notice: news };
}
