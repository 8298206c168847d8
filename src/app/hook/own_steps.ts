// Weighs what a call changed: which of it is the agent's work, and whether it discarded any.
import { WorkJournal } from "../../features/agent_loop/work_journal.ts";
import type { Stretch } from "../../features/record/calls.ts";
import { discardedBy, discardText } from "../../features/record/discards.ts";
import type { FileChange } from "../../features/record/snapshot.ts";
import { hasSameContent } from "../../features/record/states.ts";
import { type Steps, stepsOf } from "../../features/record/steps.ts";
import type { Store } from "../../features/record/store.ts";
import type { HostEvent } from "../../hosts/event.ts";
import { Session } from "../../repo/context.ts";
import { workspaceAround } from "../../repo/workspace.ts";
import { paragraphs } from "../../report/objection.ts";
import { stat } from "../../system/files.ts";
import { shellWord } from "../../system/text.ts";

function runsIn({ stretches }: WorkJournal): Map<string, FileChange> {
  const runs = new Map<string, FileChange>();
  for (const { path, before, after, isOwn, isAside } of stretches.flatMap(({ steps }) => steps)) {
    const run = runs.get(path);
    if (isAside) continue;
    if (isOwn) runs.set(path, { path, before: run && hasSameContent(before, run.after) ? run.before : before, after });
    else runs.delete(path);
  }
  return runs;
}

function undoCommand({ workspace: { env, root } }: Store, { cwd }: HostEvent, point: string): string {
  const isHere = stat(root) && workspaceAround(env, cwd).root === root;
  return `aegis undo ${point}${isHere ? "" : ` --workspace ${shellWord(root)}`}`;
}

export async function noteSteps(store: Store, event: HostEvent, ended: Stretch[]) {
  const journal = new WorkJournal(new Session(store.workspace, event));
  const stretches: Steps[] = [];
  const news: string[] = [];
  for (const stretch of ended) {
    const { saved, ...steps } = await stepsOf(store.workspace, stretch);
    const runs = runsIn(journal);
    if (steps.steps.length > 0) journal.add({ stretch: steps });
    stretches.push(steps);
    const { point, call } = stretch;
    const discarded = point && !/\baegis undo\b/.test(call.label)
      ? await discardedBy(store, stretch, { saved, runs })
      : [];
    if (point && discarded.length > 0) news.push(discardText(call.label, discarded, undoCommand(store, event, point)));
  }
  return { stretches, news: paragraphs(...news) };
}
