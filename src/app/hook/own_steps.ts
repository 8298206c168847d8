// Weighs what a call changed: which of it is the agent's work, and whether it discarded any.
import { amendCrossings, keepSteps, type Outsets } from "../../features/agent_loop/crossings.ts";
import { WorkJournal } from "../../features/agent_loop/work_journal.ts";
import type { Stretch } from "../../features/record/calls.ts";
import {
  discardedBy,
  discardText,
  droppedCommitText,
  droppedStagedText,
  droppedStashText,
} from "../../features/record/discards.ts";
import { attributedSteps, type Steps } from "../../features/record/steps.ts";
import type { Store } from "../../features/record/store.ts";
import type { HostEvent } from "../../hosts/event.ts";
import { Session } from "../../repo/context.ts";
import { workspaceAround } from "../../repo/workspace.ts";
import { paragraphs } from "../../report/objection.ts";
import { stat } from "../../system/files.ts";
import { shellWord } from "../../system/text.ts";

function undoCommand({ workspace: { env, root, repository } }: Store, { cwd }: HostEvent, point: string): string {
  // The person's terminal has not followed the agent into a submodule.
  const isInner = repository?.gitDir.includes("/.git/modules/");
  const isHere = stat(root) && !isInner && workspaceAround(env, cwd).root === root;
  return `aegis undo ${point}${isHere ? "" : ` --workspace ${shellWord(root)}`}`;
}

export async function noteSteps(store: Store, event: HostEvent, ended: Stretch[], outsets: Outsets) {
  const journal = new WorkJournal(new Session(store.workspace, event));
  const { prefix } = store.workspace;
  const [stretches, doubted]: [Steps[], Steps[]] = [[], []];
  const news: (string | undefined)[] = [];
  for (const stretch of ended) {
    const { saved, ...steps } = await attributedSteps(
      store,
      stretch,
      (steps) => amendCrossings(store, event.session, steps, outsets),
    );
    const earlier = [...journal.ofTurn];
    const { point, isInDoubt, isCutShort } = stretch;
    if (steps.steps.length > 0 && !isInDoubt) {
      journal.add({ stretch: steps });
      keepSteps(store, event.session, steps);
    }
    (isInDoubt ? doubted : stretches).push(steps);
    if (!point) continue;
    const discarded = await discardedBy(store, stretch, { saved, earlier });
    if (discarded.length > 0) news.push(discardText(stretch, discarded, undoCommand(store, event, point)));
    if (discarded.length > 0 && prefix) news.push(`Aegis keeps no record of the files outside ${prefix}.`);
    if (isInDoubt || isCutShort) continue;
    news.push(
      await droppedStashText(store, stretch),
      await droppedStagedText(store, stretch, earlier),
      await droppedCommitText(store, stretch, undoCommand(store, event, point)),
    );
  }
  return { stretches, doubted, news: paragraphs(...news) };
}
