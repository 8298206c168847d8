// What a call that can write has left behind: findings in what it wrote, and work that it discarded.
import { inheritedNotice } from "../../features/agent_loop/notices.ts";
import { WorkJournal } from "../../features/agent_loop/work_journal.ts";
import type { Steps } from "../../features/record/steps.ts";
import type { HostEvent } from "../../hosts/event.ts";
import { Session } from "../../repo/context.ts";
import { objectionsText, paragraphs, strongestEffect, withoutInherited } from "../../report/objection.ts";
import { UNCHECKED } from "../../system/faults.ts";
import { beginTurn, endCall, type Recorded } from "./recording.ts";
import type { Scene } from "./scene.ts";

export interface Aftermath {
  /** The files that it wrote, by their absolute paths. None for an edit, which was judged before it was made. */
  changed: string[];
  /** What the agent must hear, and what the person must. */
  report?: string;
  notice?: string;
}

/** The leads of a report with errors, and of one with only warnings. `where` names a workspace other than home. */
const LEADS = {
  ended: (where: string) => [
    `Aegis: that command left files${where} breaking the rules. Fix them now, or the commit will be refused.`,
    `Aegis warns about files${where} that this command changed.`,
  ],
  aside: (where: string) => [
    `Aegis: that command left work${where} that breaks the rules in a commit or a stash that is not checked out. ` +
    "Fix it there, or tell the user.",
  ],
  cutShort: (where: string) => [
    `Aegis: a call of your last turn left files${where} breaking the rules. The commit will be refused until they are fixed.`,
    `Aegis warns about files${where} that a call of your last turn changed.`,
  ],
  doubted: (where: string) => [
    `Aegis: files${where} have come to break the rules since a call of yours was declined, cut short or left running. ` +
    "That may be the user's work. Fix what your call wrote, and tell the user of the rest.",
  ],
};

async function reportOn(
  recorded: Recorded,
  kind: keyof typeof LEADS,
  event: HostEvent,
  scene: Scene,
): Promise<Aftermath> {
  const { store, store: { workspace }, calls } = recorded;
  const stretches: Steps[] = kind === "doubted" ? recorded.doubted : recorded.stretches;
  const isAside = kind === "aside";
  const hasWork = stretches.some(({ steps }) => steps.some((step) => step.isAside || !isAside));
  if (!workspace.repository || !hasWork) return { changed: [] };
  const { journalKey, latestFindings } = await import("./own_findings.ts");
  const journal = new WorkJournal(new Session(workspace, event));
  const all = kind === "doubted" ? [...journal.stretches, ...stretches] : journal.stretches;
  const latest = await latestFindings(journal, {
    store,
    all,
    stretches,
    snapshot: calls?.lastSnapshot,
    scene,
    isAside,
  });
  const changed = latest.paths.map((path) => `${workspace.root}/${path}`);
  const inherited = kind === "doubted" ? undefined : inheritedNotice(journal.session, latest.inherited);
  const findings = withoutInherited(latest.findings).filter((one) =>
    one.severity === "error" || (kind !== "doubted" && !journal.reported.has(journalKey(one)))
  );
  if (findings.length === 0) return { changed, report: inherited };
  journal.add({ reported: findings.map(journalKey) });
  const where = workspace.root === (await scene.home()).root ? "" : ` in ${workspace.root}`;
  const [onErrors, onWarnings = onErrors] = LEADS[kind](where);
  const lead = strongestEffect(findings) === "deny" ? onErrors : onWarnings;
  return { changed, report: paragraphs(lead, await objectionsText(findings), inherited) };
}

async function aftermathIn(places: Recorded[], kinds: (keyof typeof LEADS)[], event: HostEvent, scene: Scene) {
  const parts: (Aftermath | undefined)[] = [];
  for (const recorded of places) {
    for (const kind of kinds) {
      parts.push(await scene.faults.spare(UNCHECKED, () => reportOn(recorded, kind, event, scene)));
    }
  }
  const notice = paragraphs(...places.map(({ news }) => news));
  const report = paragraphs(notice, ...parts.map((part) => part?.report));
  return { changed: parts.flatMap((part) => part?.changed ?? []), report, notice };
}

export async function aftermathOf(event: HostEvent, scene: Scene): Promise<Aftermath> {
  return await aftermathIn(
    await endCall(event, scene),
    event.action?.kind === "edit" ? [] : ["ended", "aside"],
    event,
    scene,
  );
}

/** At a prompt: of the calls whose end no hook saw. */
export async function aftermathOfTurn(event: HostEvent, scene: Scene): Promise<Aftermath> {
  return await aftermathIn(await beginTurn(event, await scene.home()), ["cutShort", "doubted"], event, scene);
}
