// Of what changed during a call, tells what the call wrote from what git only brought in: from commits that were
// there or came from a remote, and from stashes.
import { blobIds } from "../../repo/git/blobs.ts";
import { incomingCommits, logDifferences } from "../../repo/git/commits.ts";
import { pathOfDifference } from "../../repo/git/differences.ts";
import { literalPathspecs } from "../../repo/git/listing.ts";
import { commitsMade, type MadeCommits, startingPoints } from "../../repo/git/tips.ts";
import { repositoryOf, type Workspace } from "../../repo/workspace.ts";
import type { Stretch } from "./calls.ts";
import { type FileChange, filesByPath, headDifferences } from "./snapshot.ts";
import { hasSameContent, isFromGit, isSameState, type State, stateOfEntry } from "./states.ts";

/** Past this many files, a call is no `git stash apply` or `git checkout -- FILE` that is worth the search. */
const MAX_LOOKUPS = 50_000;

export interface Step extends FileChange {
  /** False where git brought the file. Its earlier state still shows which lines were somebody else's. */
  isOwn: boolean;
  /** The call also ran git on it, which may have brought other people's lines. */
  isMixed?: boolean;
  /** It did more than stage or commit. A merge can double a line. */
  isMerged?: boolean;
  /** The call put this state in a stash or a commit, and did not leave it on disk. */
  isAside?: boolean;
  /** What HEAD had there, where the state before was not kept. */
  committed?: State;
  /** Its path before HEAD moved. */
  from?: string;
}

export interface Steps {
  steps: Step[];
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

/** What the call's own commits and stashes hold, whether or not it is still on disk. */
function setAside(workspace: Workspace, { before, after }: Snapshots, made: MadeCommits): FileChange[] {
  const stashes = after.tips.stashes.filter((stash) => !before.tips.stashes.includes(stash));
  const commits = [
    ...[...made].filter(([, parents]) => parents.length < 2).map(([id]) => id),
    ...treesOfStashes(stashes),
  ];
  if (commits.length === 0) return [];
  const walk = ["--no-walk", "--ignore-missing", "-m", "--first-parent", "--no-renames"];
  const args = [...walk, ...commits, ...literalPathspecs(workspace.prefix)];
  return logDifferences(repositoryOf(workspace), workspace.prefix, { format: "%H", args })
    .flatMap(({ differences }) => differences)
    .map((one) => ({ path: pathOfDifference(one), before: stateOfEntry(one.before), after: stateOfEntry(one.after) }));
}

/** Those of `states` that one of these commits has at the same path. A null state is had by one that lacks the path. */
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

/** Deletions that a merge under way or a stash has brought. */
async function deletionsBrought(workspace: Workspace, deleted: FileChange[], incoming: string[], stashes: string[]) {
  const brought = await heldBy(workspace, incoming, deleted, () => null);
  for (const stash of deleted.length > 0 ? stashes : []) {
    const never = await heldBy(workspace, [`${stash}^`], deleted, () => null);
    for (const one of await heldBy(workspace, [stash], deleted, () => null)) if (!never.has(one)) brought.add(one);
  }
  return brought;
}

/** `saved` are the paths that the call has put in a commit or a stash. */
export async function stepsOf(workspace: Workspace, stretch: Stretch): Promise<Steps & { saved: Set<string> }> {
  const { changes, snapshots } = stretch;
  if (!snapshots) {
    return { steps: changes.map((change) => ({ ...change, isOwn: true })), near: [], tips: [], saved: new Set() };
  }
  const { before, after, moved } = snapshots;
  const repository = repositoryOf(workspace);
  const merging = incomingCommits(repository);
  const made = commitsMade(repository, before, after);
  const foreign = (
    commits: (string | undefined)[],
  ) => [...new Set(commits.flatMap((commit) => commit ? startingPoints(commit, made) : []))];
  const incoming = foreign(merging);
  const near = [...foreign([after.head, before.head]), ...incoming, ...treesOfStashes(before.tips.stashes)];
  const tips = foreign([...before.tips.branches, ...after.tips.branches]);

  const [was, is] = [filesByPath(before), filesByPath(after)];
  const committed = pathsCommitted(workspace, after.head, made);
  const hasGitMoved = before.head !== after.head || before.tips.stashes.join() !== after.tips.stashes.join();
  const hasMerged = incoming.length > 0 || foreign([after.head]).some((start) => start !== before.head) ||
    before.tips.stashes.some((stash) => !after.tips.stashes.includes(stash));
  const isMixed = ({ path }: FileChange) => hasGitMoved || incoming.length > 0 || is.get(path)?.isStaged === true;
  const written = changes.filter(({ path, after: state }) => {
    const listed = is.get(path);
    const isUntrackedGone = !state && was.get(path)?.committed === null && !hasGitMoved;
    return isUntrackedGone || committed.has(path) || (listed && !isSameState(listed.state, listed.committed));
  });
  const edited = written.filter((change) => change.after && !hasSameContent(change.before, change.after));
  const stateAfter = (change: FileChange) => change.after;
  const brought = new Set([
    ...await heldBy(workspace, near.filter((one) => hasGitMoved || one !== after.head), edited, stateAfter),
    ...await heldBy(workspace, tips, edited.filter(isMixed), stateAfter),
    ...await deletionsBrought(workspace, written.filter((one) => !one.after), incoming, before.tips.stashes),
  ]);
  const own = new Set(written.filter((change) => !brought.has(change)));

  const renames = new Map(moved.flatMap((one) => one.before && one.after ? [[one.after.path, one.before.path]] : []));
  const steps = changes.filter((change) => own.has(change) || (change.before && !isFromGit(change.before)))
    .map((change): Step => ({
      ...change,
      isOwn: own.has(change),
      isMixed: isMixed(change) || undefined,
      isMerged: hasMerged || undefined,
      committed: change.before?.lack && was.get(change.path)?.committed,
      from: change.before ? undefined : renames.get(change.path),
    }));
  const aside = setAside(workspace, snapshots, made);
  const onDisk = new Map(changes.map((change) => [change.path, change.after]));
  for (const { path, before: parent, after: state } of aside) {
    const earlier = was.has(path) ? was.get(path)?.state ?? null : parent;
    const isNew = state && !hasSameContent(state, earlier) && !hasSameContent(state, onDisk.get(path) ?? null);
    if (isNew) {
      steps.unshift({
        path,
        before: earlier,
        after: state,
        isOwn: true,
        isMixed: true,
        isMerged: hasMerged,
        isAside: true,
      });
    }
  }
  return { steps, near, tips, saved: new Set(aside.map(({ path }) => path)) };
}
