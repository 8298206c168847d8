// What a call that can write has left behind: findings in what it wrote, and work that it discarded.
import { inheritedNotice } from "../../features/agent_loop/notices.ts";
import type { OwnWork } from "../../features/agent_loop/own_work.ts";
import { WorkJournal } from "../../features/agent_loop/work_journal.ts";
import type { HostEvent } from "../../hosts/event.ts";
import type { ChangedFile } from "../../repo/change.ts";
import { Session } from "../../repo/context.ts";
import { objectionsText, paragraphs, strongestEffect, withoutInherited } from "../../report/objection.ts";
import { loadRuleSet } from "../../rules/load.ts";
import { UNCHECKED } from "../../system/faults.ts";
import { endCall } from "./recording.ts";
import type { Scene } from "./scene.ts";

export interface Aftermath {
  /** The files that it wrote, by their absolute paths. None for an edit, which was judged before it was made. */
  changed: string[];
  /** What the agent must hear, and what the person must. */
  report?: string;
  notice?: string;
}

async function reportOn(journal: WorkJournal, work: OwnWork, files: ChangedFile[], scene: Scene) {
  const { session, session: { workspace } } = journal;
  const { keyOf, ownFindings } = await import("./own_findings.ts");
  const ruleSet = await loadRuleSet(workspace, { paths: files.map(({ path }) => path) });
  const found = await ownFindings(journal, ruleSet, { work, files, moment: "shell", scene });
  const inherited = ruleSet.config.observe ? undefined : inheritedNotice(session, await work.inherited(found));
  const findings = withoutInherited(found).filter((one) =>
    one.severity === "error" || !journal.reported.has(keyOf(one))
  );
  if (findings.length === 0) return inherited;
  journal.add({ reported: findings.map(keyOf) });
  const where = workspace.root === (await scene.home()).root ? "" : ` in ${workspace.root}`;
  const lead = strongestEffect(findings) === "deny"
    ? `Aegis: that command left files${where} breaking the rules. Fix them now, or the commit will be refused.`
    : `Aegis warns about files${where} that this command changed.`;
  return paragraphs(lead, await objectionsText(findings), inherited);
}

export async function aftermathOf(event: HostEvent, scene: Scene): Promise<Aftermath> {
  const { faults } = scene;
  const recorded = await endCall(event, scene);
  const notice = paragraphs(...recorded.map(({ news }) => news));
  const changed: string[] = [];
  const reports = [notice];
  for (const { store, store: { workspace }, calls, stretches } of event.action?.kind === "edit" ? [] : recorded) {
    if (!workspace.repository || stretches.every(({ steps }) => steps.length === 0)) continue;
    const { OwnWork } = await import("../../features/agent_loop/own_work.ts");
    const journal = new WorkJournal(new Session(workspace, event));
    const work = new OwnWork(store, journal.stretches, stretches);
    const files = await work.files(calls?.lastSnapshot);
    for (const { path } of files) changed.push(`${workspace.root}/${path}`);
    if (files.length > 0) reports.push(await faults.spare(UNCHECKED, () => reportOn(journal, work, files, scene)));
  }
  return { changed, report: paragraphs(...reports), notice };
}
