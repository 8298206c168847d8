// Weighs what a call changed: which of it is the agent's work, and whether it discarded any.
import { WorkJournal } from "../../features/agent_loop/work_journal.ts";
import type { Stretch } from "../../features/record/calls.ts";
import { discardedBy, discardText, droppedStashText } from "../../features/record/discards.ts";
import type { FileChange } from "../../features/record/snapshot.ts";
import { hasSameContent } from "../../features/record/states.ts";
import { type Steps, stepsOf } from "../../features/record/steps.ts";
import type { Store } from "../../features/record/store.ts";
import type { HostEvent } from "../../hosts/event.ts";
import { Session } from "../../repo/context.ts";
import { workspaceAround } from "../../repo/workspace.ts";
import { paragraphs } from "../../report/objection.ts";
import { stat } from "../../system/files.ts";
import { firstFew, shellWord } from "../../system/text.ts";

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

function doubtText(label: string, { steps }: Steps): string | undefined {
  const paths = steps.filter(({ isOwn, isAside, after }) => isOwn && !isAside && after).map(({ path }) => path);
  if (paths.length === 0) return undefined;
  return `Aegis saw no end of \`${label}\`, so it cannot tell who has changed ${firstFew(paths, 5)} since. ` +
    "The stop gate does not check that; `aegis check` does.";
}

export async function noteSteps(store: Store, event: HostEvent, ended: Stretch[]) {
  const journal = new WorkJournal(new Session(store.workspace, event));
  const { prefix } = store.workspace;
  const stretches: Steps[] = [];
  const news: (string | undefined)[] = [];
  for (const stretch of ended) {
    const { saved, ...steps } = await stepsOf(store.workspace, stretch);
    const runs = runsIn(journal);
    const { point, call, isInDoubt } = stretch;
    if (steps.steps.length > 0 && !isInDoubt) journal.add({ stretch: steps });
    if (!isInDoubt) stretches.push(steps);
    if (!point || /\baegis undo\b/.test(call.label)) continue;
    const discarded = await discardedBy(store, stretch, { saved, runs });
    if (discarded.length > 0) news.push(discardText(stretch, discarded, undoCommand(store, event, point)));
    if (discarded.length > 0 && prefix) news.push(`Aegis keeps no record of the files outside ${prefix}.`);
    news.push(isInDoubt ? doubtText(call.label, steps) : await droppedStashText(store, stretch));
  }
  return { stretches, news: paragraphs(...news) };
}
