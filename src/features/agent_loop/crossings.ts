// Work keeps its owner when it passes from one work tree of a project to another, by a stash, a merge or a copy.
import { Session } from "../../repo/context.ts";
import { shortName } from "../../repo/stored_files.ts";
import { isSameProject, type Workspace } from "../../repo/workspace.ts";
import { inBoth, without } from "../../system/collections.ts";
import { appendRows, readRows } from "../../system/journal.ts";
import { turnFile } from "../record/calls.ts";
import { filesByPath, type WorkSnapshot } from "../record/snapshot.ts";
import { hasSameContent, type State } from "../record/states.ts";
import type { Step, Steps } from "../record/steps.ts";
import { rootsRecorded, Store, workspaceOfRecord } from "../record/store.ts";
import { lineKeysOf } from "../record/texts.ts";
import { OwnWork } from "./own_work.ts";
import { WorkJournal } from "./work_journal.ts";

const MAX_FILES = 500;

/** By root: the work trees in which a call began, as they then stood. */
export type Outsets = Map<string, WorkSnapshot | undefined>;

function stepsFile({ folder }: Store, session: string): string {
  return `${folder}/sessions/${shortName(session)}.steps`;
}

/** A linked work tree takes its journal along when it is removed, and its branch may be merged only then. */
export function keepSteps(store: Store, session: string, stretch: Steps): void {
  const { repository } = store.workspace;
  if (repository?.gitDir !== repository?.commonDir) appendRows(stepsFile(store, session), [{ v: 1, stretch }]);
}

function stretchesIn(other: Workspace, store: Store, session: string): Steps[] {
  if (other.repository) return new WorkJournal(new Session(other, { session })).stretches;
  return readRows<{ stretch?: Steps }>(stepsFile(store, session), { stretch: "object?" }).flatMap(({ stretch }) =>
    stretch ?? []
  );
}

interface Source {
  work: OwnWork;
  /** The agent's last change of the file there. */
  left: Step | undefined;
  /** What was uncommitted there when the call began. */
  uncommitted: State | undefined;
}

async function amendStep(store: Store, step: Step, { work, left, uncommitted }: Source): Promise<void> {
  const isAsLeft = left !== undefined && hasSameContent(left.after, step.after);
  if (uncommitted !== undefined && hasSameContent(uncommitted, step.after)) step.isOwn = false;
  const [before = [], after = []] = await lineKeysOf(store, [step.before, step.after]);
  const [theirs] = await lineKeysOf(work.store, [uncommitted ?? null]);
  const arrived = without(after, new Set(["", ...before]));
  const own = inBoth(arrived, left && await work.linesAdded(step.path, after) || new Set());
  const others = without(inBoth(arrived, new Set(theirs)), own);
  if (own.size + others.size === 0 && !isAsLeft) return;
  step.carried = { own: [...own, ...step.carried?.own ?? []], others: [...others, ...step.carried?.others ?? []] };
  step.isMixed ||= others.size > 0;
  if (!step.isOwn && (own.size > 0 || isAsLeft)) Object.assign(step, { isOwn: true, isCarried: true });
}

export async function amendCrossings(store: Store, session: string, steps: Step[], outsets: Outsets): Promise<void> {
  const { workspace, workspace: { env } } = store;
  const roots = steps.length > 0 ? rootsRecorded(env, turnFile(session)).filter((root) => root !== workspace.root) : [];
  for (const other of roots.map((root) => workspaceOfRecord(env, root))) {
    if (other.repository && !isSameProject(workspace, other)) continue;
    // Its own record, with the objects that the two share.
    const theirs = new Store({ ...workspace, root: other.root });
    const work = new OwnWork(theirs, stretchesIn(other, theirs, session));
    const lefts = new Map(work.stepsLeft([]).map((step) => [step.path, step]));
    const uncommitted = filesByPath(outsets.get(other.root) ?? { files: [] });
    for (const step of steps.filter(({ path }) => lefts.has(path) || uncommitted.has(path)).slice(0, MAX_FILES)) {
      await amendStep(store, step, {
        work,
        left: lefts.get(step.path),
        uncommitted: uncommitted.get(step.path)?.state,
      });
    }
  }
}
