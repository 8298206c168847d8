// Of what changed during a call, tells what the call wrote from what git only brought in: from commits that were
// there or came from a remote, and from stashes.
import { blobIds } from "../../repo/git/blobs.ts";
import { fetchedCommits, incomingCommits, logDifferences, revertsSince } from "../../repo/git/commits.ts";
import { type Difference, pathOfDifference } from "../../repo/git/differences.ts";
import { literalPathspecs } from "../../repo/git/listing.ts";
import { resolveCommit } from "../../repo/git/refs.ts";
import type { Repository } from "../../repo/git/repository.ts";
import {
  checkedOutCommits,
  commitsMade,
  hasCommittedSince,
  type MadeCommits,
  startingPoints,
} from "../../repo/git/tips.ts";
import { repositoryOf, type Workspace } from "../../repo/workspace.ts";
import { distinctBy, reachable } from "../../system/collections.ts";
import { attempt } from "../../system/errors.ts";
import { stat } from "../../system/files.ts";
import type { RecordedCall, Stretch } from "./calls.ts";
import { renamedSources, subtreeSources } from "./other_paths.ts";
import { restoredSince } from "./points.ts";
import { type FileChange, filesByPath, headDifferences } from "./snapshot.ts";
import { hasSameContent, isFromGit, isSameState, type State, stateOfEntry } from "./states.ts";
import type { Store } from "./store.ts";

/** Past this many files, a call is no `git stash apply` or `git checkout -- FILE` that is worth the search. */
const MAX_LOOKUPS = 50_000;
/** Of other people's commits, only the latest are searched for what they remove. */
const MAX_OFFERING = 1000;
/** More are not named on git's command line. */
const MAX_PATHSPECS = 200;

export interface Step extends FileChange {
  /** False where git brought the file. Its earlier state still shows which lines were somebody else's. */
  isOwn: boolean;
  /** The call also ran git on it, which may have brought other people's lines. */
  isMixed?: boolean;
  /** It did more than stage or commit. A merge can double a line. */
  isMerged?: boolean;
  /** The call reverted a commit in it. To bring old lines back is the call's own decision. */
  isReverted?: boolean;
  /** The call put this state in a stash or a commit, and did not leave it on disk. */
  isAside?: boolean;
  /** What HEAD had there, where the state before was not kept. */
  committed?: State;
  /** The keys of lines that came from another work tree: the agent's own there, and somebody else's. */
  carried?: { own: string[]; others: string[] };
  /** It only carried them, and wrote nothing. */
  isCarried?: boolean;
  /** Its path before HEAD moved, or before the call moved it unchanged. */
  from?: string;
  /** Where commits that git may have taken lines from have the file under another path, as `COMMIT:PATH`. */
  sources?: string[];
  /** Other people's changes of the file, from which git can have brought a removal. */
  offered?: Pick<FileChange, "before" | "after">[];
}

export interface Steps {
  steps: Step[];
  /** No step is older. */
  time?: number;
  /** HEAD after them. */
  head?: string;
  /** Commits that the call did not make. It can have taken lines from the `near` ones unseen. */
  near: string[];
  /** The ends of branches, from which git takes lines only by staging or committing them. */
  tips: string[];
}

type Snapshots = Required<Stretch>["snapshots"];

/** A stash keeps its untracked files in a third parent. */
export function treesOfStashes(stashes: string[]): string[] {
  return stashes.flatMap((stash) => [stash, `${stash}^3`]);
}

/** Those that differ from every commit on which the call has built HEAD. */
function pathsCommitted(workspace: Workspace, head: string | undefined, made: MadeCommits): Set<string> {
  if (!head || !made.has(head)) return new Set();
  const starts = startingPoints(head, made);
  const [first = [], ...others] = (starts.length > 0 ? starts : [undefined]).map((start) =>
    headDifferences(workspace, start, head).flatMap(({ before, after }) =>
      [before?.path ?? [], after?.path ?? []].flat()
    )
  );
  return others.reduce((common, paths) => new Set(paths.filter((path) => common.has(path))), new Set(first));
}

function changeOf(one: Difference): FileChange {
  return { path: pathOfDifference(one), before: stateOfEntry(one.before), after: stateOfEntry(one.after) };
}

function changesLogged(workspace: Workspace, walk: string[], paths?: string[]): FileChange[] {
  const options = ["--ignore-missing", "-m", "--first-parent", "--no-renames"];
  const args = [...options, ...walk, ...literalPathspecs(workspace.prefix, paths)];
  return logDifferences(repositoryOf(workspace), workspace.prefix, { format: "%H", args })
    .flatMap(({ differences }) => differences.map(changeOf));
}

/** What each of these commits has changed against its first parent. */
export function changesIn(workspace: Workspace, commits: string[]): FileChange[] {
  return commits.length > 0 ? changesLogged(workspace, ["--no-walk=unsorted", ...commits]) : [];
}

function leadingTo(heads: (string | undefined)[], made: MadeCommits): Set<string> {
  return new Set(reachable(heads.flatMap((head) => head ?? []), (one) => made.get(one) ?? []));
}

/** What the call's own commits and stashes hold, whether or not it is still on disk. */
function setAside(workspace: Workspace, { before, after }: Snapshots, made: MadeCommits): FileChange[] {
  const stashes = after.tips.stashes.filter((stash) => !before.tips.stashes.includes(stash));
  const own = leadingTo([after.head], made);
  // Work trees share their branches, and somebody else may be at work in another.
  const isAllOwn = [...made.keys()].every((id) => own.has(id));
  const theirs = leadingTo(isAllOwn ? [] : checkedOutCommits(repositoryOf(workspace)), made);
  const commits = [...made].filter(([id, parents]) => parents.length < 2 && (own.has(id) || !theirs.has(id)))
    .map(([id]) => id);
  return changesIn(workspace, [...commits, ...treesOfStashes(stashes)]);
}

/** The files whose state one of these commits has at the same path. A null state is had by one that lacks the path. */
export async function heldBy<File extends { path: string }>(
  workspace: Workspace,
  commits: string[],
  files: File[],
  stateOf: (file: File) => State,
): Promise<Set<File>> {
  if (commits.length === 0) return new Set();
  const asked = files.slice(0, MAX_LOOKUPS / commits.length).filter(({ path }) => !path.includes("\n"));
  const names = asked.flatMap(({ path }) => commits.map((commit) => `${commit}:${workspace.prefix}${path}`));
  const ids = await blobIds(repositoryOf(workspace), names);
  return new Set(
    asked.filter((file, at) => ids.slice(at * commits.length, (at + 1) * commits.length).includes(stateOf(file)?.id)),
  );
}

/** What git did during a stretch. */
interface GitsPart extends Pick<Steps, "near" | "tips"> {
  made: MadeCommits;
  /** HEAD or the stashes are not as they were. */
  hasMoved: boolean;
  hasMerged: boolean;
}

function gitsPartIn(repository: Repository, { before, after }: Snapshots, call: RecordedCall): GitsPart {
  const made = commitsMade(repository, before, after);
  const foreign = (...commits: (string | undefined)[]) =>
    Array.from(new Set(commits.flatMap((commit) => commit ? startingPoints(commit, made) : [])));
  const incoming = foreign(...incomingCommits(repository));
  const hasPopped = before.tips.stashes.some((stash) => !after.tips.stashes.includes(stash));
  const hasReplayed = made.size > 0 && !hasCommittedSince(repository, before.time);
  const hasBrought = incoming.length > 0 || hasReplayed || foreign(after.head).some((one) => one !== before.head);
  const hasMerged = hasBrought || hasPopped;
  // Text that merely equals an old commit's is the call's own. Git in a script leaves its mark on the index.
  const hasWrittenIndex = (stat(`${repository.gitDir}/index`)?.mtime?.getTime() ?? 0) >= before.time;
  const mayReachFar = hasBrought || (call.git ? call.git === "takes" : hasWrittenIndex);
  const mayHaveTaken = mayReachFar || hasPopped || call.git === "near";
  const stashes = [...before.tips.stashes, ...call.commits ?? []];
  const near = [...foreign(after.head, before.head), ...incoming, ...treesOfStashes(stashes)];
  return {
    made,
    near: mayHaveTaken ? near : [],
    tips: mayReachFar ? foreign(...before.tips.branches, ...after.tips.branches, ...fetchedCommits(repository)) : [],
    hasMoved: before.head !== after.head || before.tips.stashes.join() !== after.tips.stashes.join(),
    hasMerged,
  };
}

/** Less the files that are now as HEAD or some other commit has them, unless the call made that commit. */
async function ownSteps(workspace: Workspace, steps: Step[], snapshots: Snapshots, part: GitsPart): Promise<Set<Step>> {
  const { before, after } = snapshots;
  const [was, is] = [filesByPath(before), filesByPath(after)];
  const committed = pathsCommitted(workspace, after.head, part.made);
  const written = steps.filter(({ path, after: state }) => {
    const listed = is.get(path);
    const isUntrackedGone = !state && was.get(path)?.committed === null && !part.hasMoved;
    return isUntrackedGone || committed.has(path) || (listed && !isSameState(listed.state, listed.committed));
  });
  const edited = written.filter((step) => step.after && !step.isReverted && !hasSameContent(step.before, step.after));
  const stateAfter = (step: Step) => step.after;
  const brought = new Set([
    ...await heldBy(workspace, part.near.filter((one) => part.hasMoved || one !== after.head), edited, stateAfter),
    ...await heldBy(workspace, part.tips, edited.filter(({ isMixed }) => isMixed), stateAfter),
  ]);
  return new Set(written.filter((step) => !brought.has(step)));
}

/** Finds the `sources` of own steps. A file that is just as a merged subtree has it is not the call's own. */
async function traceOtherPaths(workspace: Workspace, steps: Step[], { made, near, tips }: GitsPart): Promise<void> {
  const mixed = steps.filter(({ path, isOwn, isMixed, isReverted }) =>
    isOwn && isMixed && !isReverted && !path.includes("\n")
  );
  if (mixed.length === 0) return;
  // Nothing is renamed in a stash's untracked files.
  const commits = [...new Set([...near, ...tips])].filter((one) => !one.endsWith("^3"));
  const edited = mixed.flatMap(({ path, before, after, from }) => after && (before || from) ? path : []);
  const renamed = await renamedSources(workspace, commits, edited);
  for (const step of mixed) step.sources = renamed.get(step.path);
  for (const [merge, [, other]] of made) {
    if (!other || made.has(other)) continue;
    const merged = changesIn(workspace, [merge]).map(({ path }) => path).filter((path) => !path.includes("\n"));
    const sources = await subtreeSources(workspace, other, merged);
    const grafted = mixed.flatMap((step) => sources.has(step.path) ? { step, name: sources.get(step.path) ?? "" } : []);
    const ids = await blobIds(repositoryOf(workspace), grafted.map(({ name }) => name));
    for (const [at, { step, name }] of grafted.entries()) {
      step.sources = [name, ...step.sources ?? []];
      step.isOwn &&= ids[at] !== step.after?.id;
    }
  }
}

/**
 * Finds what is `offered` to own steps, and disowns a deletion that is. A commit that merely lacks something may be
 * older than it, so only what was removed on the way from the former HEAD counts.
 */
function traceRemovals(workspace: Workspace, steps: Step[], { before, after }: Snapshots, part: GitsPart): void {
  const own = steps.filter((step) => step.isOwn && step.before && !step.isReverted);
  if (own.length === 0 || part.near.length === 0) return;
  const pathsOf = ({ path, sources = [] }: Step) =>
    new Set([path, ...sources.map((name) => name.slice(name.indexOf(":") + 1 + workspace.prefix.length))]);
  const paths = own.flatMap((step) => [...pathsOf(step)]);
  const commits = [...new Set([...part.near, ...part.tips])].filter((one) => !one.endsWith("^3"));
  // Without --sparse, git passes over a stash or a merge whose first parent HEAD has.
  const walk = ["--sparse", `--max-count=${MAX_OFFERING}`, ...commits, ...before.head ? [`^${before.head}`] : []];
  const [start] = after.head ? startingPoints(after.head, part.made) : [];
  const byPath = (changes: FileChange[]) => Map.groupBy(changes, ({ path }) => path);
  const logged = byPath(changesLogged(workspace, walk, paths.length > MAX_PATHSPECS ? undefined : paths));
  const moved = byPath(headDifferences(workspace, before.head, start).map(changeOf));
  for (const step of own) {
    const ofHead = moved.get(step.path) ?? [];
    // An amended or rebased commit does again what the former HEAD had done.
    const redone = step.isAside ? ofHead.map(({ before, after }) => ({ before: after, after: before })) : [];
    const changes = [...[...pathsOf(step)].flatMap((path) => logged.get(path) ?? []), ...ofHead, ...redone];
    const offered = changes.flatMap(({ before, after }) => before ? { before, after } : []);
    const edits = distinctBy(offered.filter(({ after }) => after), (one) => JSON.stringify(one));
    if (!step.after) step.isOwn = offered.every(({ after }) => after);
    else if (edits.length > 0) step.offered = edits;
  }
}

/** Amends the steps on disk, by what the session's other work trees know of them. */
type Amend = (steps: Step[]) => Promise<void>;

/** `saved` are the paths that the call has put in a commit or a stash. */
export async function attributedSteps(
  store: Store,
  stretch: Stretch,
  amend: Amend,
): Promise<Steps & { saved: Set<string> }> {
  const { workspace } = store;
  const { changes, snapshots } = stretch;
  if (!snapshots) {
    return {
      steps: changes.map((change) => ({ ...change, isOwn: true })),
      time: workspace.env.now(),
      head: workspace.repository && attempt(() => resolveCommit(repositoryOf(workspace), "HEAD")),
      near: [],
      tips: [],
      saved: new Set(),
    };
  }
  const part = gitsPartIn(repositoryOf(workspace), snapshots, stretch.call);
  const [was, is] = [filesByPath(snapshots.before), filesByPath(snapshots.after)];
  const isMerged = part.hasMerged || undefined;
  const formerPaths = new Map(snapshots.moved.map(({ before, after }) => [after?.path, before?.path]));
  const vacated = new Map(
    changes.flatMap(({ path, before, after }) => before?.id && !after ? [[before.id, path]] : []),
  );
  const reverts = changes.length > 0
    ? revertsSince(repositoryOf(workspace), snapshots.before.time, [...part.made.keys()])
    : [];
  const reverted = new Set(changesIn(workspace, reverts).map(({ path }) => path));
  const onDisk = changes.map((change): Step => ({
    ...change,
    isOwn: false,
    isMixed: part.hasMoved || part.made.size > 0 || isMerged || is.get(change.path)?.isStaged,
    isMerged,
    isReverted: reverted.has(change.path) || undefined,
    committed: change.before?.lack && was.get(change.path)?.committed,
    from: change.before || was.has(change.path) && !is.has(change.path)
      ? undefined
      : formerPaths.get(change.path) ?? vacated.get(change.after?.id ?? ""),
  }));
  // What an undo brings back is whose it was.
  const restored = new Map(restoredSince(store, snapshots.before.time).map(({ path, after }) => [path, after]));
  const isRestored = ({ path, after }: Step) => restored.has(path) && hasSameContent(restored.get(path) ?? null, after);
  for (const step of await ownSteps(workspace, onDisk, snapshots, part)) step.isOwn = !isRestored(step);
  await amend(onDisk);

  const aside = setAside(workspace, snapshots, part.made);
  const left = new Map(changes.map(({ path, after }) => [path, after]));
  // A commit or a stash since a call was cut short may be the user's.
  const hidden = (stretch.isCutShort ? [] : aside).flatMap(({ path, before: parent, after }): Step[] => {
    const before = was.has(path) ? was.get(path)?.state ?? null : parent;
    const isLeft = left.has(path) && hasSameContent(after, left.get(path) ?? null);
    const isNew = !isLeft && !hasSameContent(after, before);
    return isNew ? [{ path, before, after, isOwn: true, isMixed: true, isMerged, isAside: true }] : [];
  });
  // A replayed commit may delete a file that was not there when the call began.
  const unlisted = hidden.filter(({ path, after }) => !after && !was.has(path));
  const absent = await heldBy(workspace, [snapshots.before.head ?? []].flat(), unlisted, () => null);
  const steps = [...hidden.reverse().filter((step) => !absent.has(step)), ...onDisk];
  await traceOtherPaths(workspace, steps, part);
  traceRemovals(workspace, steps, snapshots, part);
  const wasUncommitted = ({ path, before, isMixed }: Step) => before ? !isFromGit(before) : was.has(path) && !isMixed;
  return {
    steps: steps.filter((step) => step.isOwn || wasUncommitted(step)),
    time: snapshots.before.time,
    head: snapshots.after.head,
    near: part.near,
    tips: part.tips,
    saved: new Set(aside.map(({ path }) => path)),
  };
}
