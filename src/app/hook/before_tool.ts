// Decides on an edit or a command before it runs.
import type { ToolCall } from "../../features/agent_loop/blocks/blocks.ts";
import { hasOpenBlocks } from "../../features/agent_loop/blocks/marks.ts";
import type { Delivery } from "../../features/agent_loop/delivery.ts";
import { principalsIn } from "../../features/agent_loop/mandate/principals.ts";
import { brokenRulesNotice, inheritedNotice } from "../../features/agent_loop/notices.ts";
import { canWrite } from "../../features/agent_loop/writing_calls.ts";
import type { Decision, HostEvent, Wire } from "../../hosts/event.ts";
import { Session } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import { shortName } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { objectionsText, paragraphs, stopsAction, strongestEffect } from "../../report/objection.ts";
import { loadRuleSet } from "../../rules/load.ts";
import { appendRows } from "../../system/journal.ts";
import { assess, type Assessment, pathsIn } from "./assessment.ts";

const loadBlocks = () => import("../../features/agent_loop/blocks/blocks.ts");

/** What is left of the findings once a person's override is used, and the line that tells how to get one. */
async function withOverride(
  event: HostEvent,
  assessment: Assessment,
): Promise<{ findings: Finding[]; offer?: string; ticket?: string }> {
  const { workspace, findings, proposals } = assessment;
  const blocking = findings.filter(stopsAction);
  if (blocking.length === 0 || blocking.some(({ isFinal }) => isFinal)) return { findings };
  const { digestOf, recordDenial, useOverride } = await import("../../features/agent_loop/overrides.ts");
  const digest = digestOf(event);
  if (useOverride(workspace, digest)) {
    const excused = blocking.flatMap(({ fingerprint }) => fingerprint ?? []);
    appendRows(new Session(workspace, event).workJournal, [{ v: 1, excused }]);
    return { findings: [] };
  }
  const subject = event.action?.kind === "shell"
    ? (await import("../../engine/built_in/secrets/redact.ts")).redactCommand(event.action.command)
    : `${event.action?.kind === "edit" ? "Edit" : event.tool} ${pathsIn(workspace, proposals).join(", ")}`;
  const ids = [...new Set(blocking.map(({ rule }) => rule))];
  const ticket = recordDenial(workspace, { digest, ids, subject, reason: await objectionsText(blocking) });
  const offer =
    `If the user wants exactly this, they can run \`aegis allow ${ticket}\` in their own terminal; then retry it unchanged.`;
  return { findings, ticket, offer: ticket && offer };
}

async function rulesFor(
  session: Session,
  { workspace, ruleSet, proposals }: Assessment,
  call: { event: HostEvent; wire: Wire; verdict: "pass" | "ask" | "deny" },
): Promise<Delivery | undefined> {
  if (proposals.length === 0) return undefined;
  const { deliver } = await import("../../features/agent_loop/delivery.ts");
  return await deliver(session, ruleSet, { ...call, paths: pathsIn(workspace, proposals) });
}

function toolCall({ action }: HostEvent, { findings, proposals }: Assessment): ToolCall {
  if (action?.kind !== "shell") return { moment: "edit", findings, proposals };
  return { moment: "command", findings, proposals, digest: shortName(action.command) };
}

async function decideIn(assessment: Assessment, event: HostEvent, wire: Wire): Promise<Decision> {
  const session = new Session(assessment.workspace, event);
  const { findings, offer, ticket } = await withOverride(event, assessment);
  const worst = strongestEffect(findings);
  const verdict = worst === "ask" && wire.canAsk ? "ask" : worst === "ask" || worst === "deny" ? "deny" : "pass";
  const rules = await rulesFor(session, assessment, { event, wire, verdict });
  const isHeld = rules?.holdsEdit === true;
  const what = event.action?.kind === "shell" ? "command" : event.action?.kind === "edit" ? "edit" : "tool call";

  if (worst === "ask" && wire.canAsk && !isHeld) {
    return {
      verdict: "ask",
      text: paragraphs(`Aegis wants a person to approve this ${what}.`, await objectionsText(findings)),
    };
  }
  if (worst === "deny" || worst === "ask") {
    const lead = worst === "ask"
      ? `Aegis denied this ${what}: it needs a person's approval.`
      : `Aegis denied this ${what}.`;
    // A read or another tool that the policy refuses is no blocked edit.
    if (what !== "tool call") await (await loadBlocks()).noteDenial(session, toolCall(event, assessment), ticket);
    return { verdict: "deny", text: paragraphs(lead, await objectionsText(findings), offer, rules?.text) };
  }
  if (isHeld) {
    const lead = "Aegis held this edit once, to show you the rules for it. If it follows them, retry it unchanged.";
    return { verdict: "deny", text: paragraphs(lead, rules.text) };
  }
  if (what !== "tool call" && hasOpenBlocks(session.workspace, what, event.session)) {
    await (await loadBlocks()).notePass(session, toolCall(event, assessment));
  }
  const notice = wire.carriesContext.includes("pre-tool") &&
    paragraphs(brokenRulesNotice(session, assessment.ruleSet), inheritedNotice(session, assessment.inherited ?? []));
  const warnings = worst && `Aegis lets this ${what} through, but warns:\n\n${await objectionsText(findings)}`;
  return { verdict: "pass", text: paragraphs(notice, warnings, rules?.text) };
}

/** A call that no rule judges may still fall under the policy of the workspace around it. */
async function withHome(assessments: Assessment[], home: Workspace): Promise<Assessment[]> {
  if (!home.isGoverned || assessments.some(({ workspace }) => workspace.root === home.root)) return assessments;
  const ruleSet = await loadRuleSet(home, { paths: [] });
  return ruleSet.policies ? [...assessments, { workspace: home, ruleSet, findings: [], proposals: [] }] : assessments;
}

export async function beforeTool(event: HostEvent, wire: Wire, home: Workspace): Promise<Decision> {
  const assessments = await withHome(await assess(event.action, event.cwd, home, event), home);
  const principals = await principalsIn(home.env, event, assessments);
  const byPolicy = principals.length > 0
    ? await (await import("../../features/agent_loop/mandate/before.ts")).judgeUnderPolicy(event, principals)
    : undefined;
  if (principals[0] && assessments.length === 0) assessments.push({ ...principals[0], findings: [], proposals: [] });
  assessments[0]?.findings.unshift(...byPolicy?.findings ?? []);

  const decisions: Decision[] = [];
  for (const assessment of assessments) decisions.push(await decideIn(assessment, event, wire));
  const verdict = (["deny", "ask"] as const).find((one) => decisions.some(({ verdict }) => verdict === one)) ?? "pass";
  const decision = { verdict, text: paragraphs(...decisions.map(({ text }) => text)) } as const;
  byPolicy?.settle(decision);
  if (verdict === "deny" || !canWrite(event)) return decision;
  const news = await (await import("./recording.ts")).beginCall(event, assessments, home);
  return { ...decision, text: paragraphs(decision.text, news), notice: news };
}
