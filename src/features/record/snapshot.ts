// A snapshot is the uncommitted state of a work tree: its HEAD, and each file that differs from that and is not
// ignored. It costs one `git status`, and reads only the files that have changed since the one before.
import { commitDifferences, type Difference, workTreeStatus } from "../../repo/git/differences.ts";
import { type Entry, overlookedEntries, treeEntries } from "../../repo/git/listing.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { commitsMade, readTips, startingPoints, type Tips } from "../../repo/git/tips.ts";
import { repositoryOf, type Workspace } from "../../repo/workspace.ts";
import { attempt } from "../../system/errors.ts";
import { stat } from "../../system/files.ts";
import { ancestors, basename, dirname } from "../../system/paths.ts";
import {
  fileInfo,
  fileInfos,
  isSameState,
  lookAt,
  lookAtAll,
  misnamedState,
  type State,
  stateOfEntry,
} from "./states.ts";
import { LIMITS, type Store } from "./store.ts";

/** A file's times come from a clock that ticks only now and then. */
const CLOCK_LAG_MS = 10;

export interface UncommittedFile {
  path: string;
  state: State;
  /** What HEAD has there. */
  committed: State;
  isStaged?: boolean;
  /** What the index alone has there. Git holds its content, and the record does not. */
  onlyStaged?: State;
}

export interface WorkSnapshot {
  time: number;
  /** Absent before the first commit. */
  head?: string;
  tips: Tips;
  files: UncommittedFile[];
  /** The folders of untracked repositories in it, which have records of their own. */
  nested?: string[];
  /** The files that `git status` passes over, and the index that said so. */
  overlooked?: { index: string; entries: Entry[] };
}

export interface FileChange {
  path: string;
  before: State;
  after: State;
  /** Nothing was recorded there before, but the file is older than that: it was moved in from where no record reaches. */
  isMovedIn?: boolean;
}

export function filesByPath({ files }: Pick<WorkSnapshot, "files">): Map<string, UncommittedFile> {
  return new Map(files.map((file) => [file.path, file]));
}

/** The files whose content only the index held, and holds no more. */
export function unstagedBetween(earlier: WorkSnapshot, later: WorkSnapshot): UncommittedFile[] {
  const staged = new Set(later.files.flatMap(({ onlyStaged }) => onlyStaged?.id ?? []));
  return earlier.files.filter(({ onlyStaged }) => onlyStaged && !staged.has(onlyStaged.id));
}

/** Git is asked only when the index has changed. */
function overlookedIn(repository: Repository, prefix: string, earlier: WorkSnapshot | undefined) {
  const info = stat(`${repository.gitDir}/index`);
  const index = `${info?.size}:${info?.mtime?.getTime()}:${info?.ino}`;
  return earlier?.overlooked?.index === index
    ? earlier.overlooked
    : { index, entries: overlookedEntries(repository, prefix) };
}

export async function takeSnapshot(store: Store, earlier: WorkSnapshot | undefined): Promise<WorkSnapshot> {
  const { workspace } = store;
  const repository = repositoryOf(workspace);
  const time = workspace.env.now();
  const { head, entries } = workTreeStatus(repository, workspace.prefix);
  const overlooked = overlookedIn(repository, workspace.prefix, earlier);
  const named = new Set(entries.map(({ path }) => path));
  for (const committed of overlooked.entries) {
    if (!named.has(committed.path)) entries.push({ path: committed.path, committed });
  }
  const known = filesByPath(earlier ?? { files: [] });
  const inTree = entries.filter(({ path }) => !path.endsWith("/"));
  const infos = fileInfos(workspace, inTree.map(({ path }) => path));
  // Where room runs out, edits of tracked files and small new files are the likeliest to be somebody's work.
  const listed = inTree.map((entry, at) => ({ ...entry, info: infos[at] }))
    .sort((a, b) => Number(!a.committed) - Number(!b.committed) || (a.info?.size ?? 0) - (b.info?.size ?? 0));
  const files: UncommittedFile[] = [];
  let bytes = 0;
  for (const { path, info, committed, isStaged, onlyStaged } of listed) {
    const fits = info && info.size <= LIMITS.fileBytes;
    if (fits) bytes += info.size;
    const isFull = fits && (bytes > LIMITS.snapshotBytes || files.length >= LIMITS.snapshotFiles);
    const state = await lookAt(store, path, { info, earlier: known.get(path)?.state, isFull }) ??
      (committed ? null : misnamedState(path));
    const staged = { isStaged: isStaged || undefined, onlyStaged: onlyStaged && stateOfEntry(onlyStaged) };
    files.push({ path, state, committed: stateOfEntry(committed), ...staged });
  }
  const nested = entries.flatMap(({ path }) => path.endsWith("/") ? path.slice(0, -1) : []);
  return { time, head, tips: readTips(repository, earlier?.tips), files, nested, overlooked };
}

/** When a file was last written or given its name. The latter is known only to the second. */
function changedAt(workspace: Workspace, path: string): number {
  const info = fileInfo(workspace, path);
  return Math.max(...[info?.mtime, info?.ctime, info?.birthtime].map((time) => time?.getTime() ?? 0));
}

/** For a call that no hook saw begin: the present, less the files and, given the earlier refs, the commits made since. */
export function guessedStart(
  workspace: Workspace,
  now: WorkSnapshot,
  { time, head, tips }: Pick<WorkSnapshot, "time" | "head"> & { tips?: Tips },
): WorkSnapshot {
  const files = now.files.filter(({ path, state }) => !state || changedAt(workspace, path) < time);
  const made = tips ? commitsMade(repositoryOf(workspace), { time, head, tips }, now) : new Map();
  const branches = now.tips.branches.flatMap((commit) => startingPoints(commit, made));
  return {
    ...now,
    time,
    files,
    head: now.head && startingPoints(now.head, made)[0],
    tips: { branches, stashes: (tips ?? now.tips).stashes },
  };
}

/** A deletion leaves its time only on the nearest folder that still stands. */
export function mayBeLaterThan(time: number, workspace: Workspace, { path, after }: FileChange): boolean {
  if (after) return changedAt(workspace, path) > time;
  const folder = ancestors(dirname(`${workspace.root}/${path}`)).map((one) => attempt(() => stat(one))).find(Boolean);
  return (folder?.mtime?.getTime() ?? Infinity) > time;
}

export function headDifferences(workspace: Workspace, from: string | undefined, to: string | undefined): Difference[] {
  if (from === to) return [];
  const repository = repositoryOf(workspace);
  if (from && to) return commitDifferences(repository, workspace.prefix, { from, to });
  return treeEntries(repository, from ?? to ?? "", workspace.prefix)
    .map((entry) => ({ before: from ? entry : undefined, after: to ? entry : undefined }));
}

/**
 * A file that was ignored until now, or lay in a repository of its own, is not new. One in a renamed folder keeps its
 * times too, but leaves a gap. One that was written since `firstCall` is judged, though nothing may be restored to a
 * time without it.
 */
function withoutUnhidden(
  workspace: Workspace,
  changes: FileChange[],
  [earlier, later]: [WorkSnapshot, WorkSnapshot],
  firstCall: number,
) {
  const { time: since, nested = [] } = earlier;
  const gone = new Set(changes.flatMap(({ before }) => before?.id || before?.stamp || []));
  const excludes = stat(`${workspace.repository?.commonDir}/info/exclude`)?.mtime?.getTime() ?? 0;
  const isRuleChanged = excludes >= since || changes.some(({ path }) => basename(path) === ".gitignore");
  const listed = filesByPath(later);
  return changes.flatMap((change) => {
    const { path, before, after } = change;
    const info = before || gone.has(after?.id || after?.stamp || "") ? undefined : fileInfo(workspace, path);
    if (!info || [info.mtime, info.birthtime].some((time) => (time?.getTime() ?? 0) >= since - CLOCK_LAG_MS)) {
      return change;
    }
    const mayBeUnhidden = isRuleChanged || !listed.has(path) || listed.get(path)?.isStaged ||
      nested.some((folder) => path.startsWith(`${folder}/`));
    if (mayBeUnhidden && changedAt(workspace, path) < since) {
      return (info.birthtime ?? info.mtime ?? 0) >= new Date(firstCall - CLOCK_LAG_MS)
        ? { ...change, isMovedIn: true }
        : [];
    }
    // Without a time of birth, an unpacked file looks as old.
    return info.birthtime ? { ...change, isMovedIn: true } : change;
  });
}

/** Each path whose state differs, also where only HEAD has moved. `later` must be the present. */
export async function changesBetween(
  store: Store,
  earlier: WorkSnapshot,
  later: WorkSnapshot,
  moved: Difference[],
  firstCall = earlier.time,
): Promise<FileChange[]> {
  const [was, is] = [filesByPath(earlier), filesByPath(later)];
  const entries = (side: "before" | "after") =>
    new Map(moved.flatMap(({ [side]: entry }) => entry ? [[entry.path, stateOfEntry(entry)] as const] : []));
  const [old, next] = [entries("before"), entries("after")];
  const settled = await lookAtAll(store, [...was.keys()].filter((path) => !is.has(path)));
  const changes = [...new Set([...was.keys(), ...is.keys(), ...old.keys(), ...next.keys()])].map((path) => {
    const committed = old.has(path) || next.has(path) ? old.get(path) : is.get(path)?.committed;
    const before = was.has(path) ? was.get(path)?.state : committed;
    const after = is.has(path) ? is.get(path)?.state : (was.has(path) ? settled : next).get(path);
    return { path, before: before ?? null, after: after ?? null };
  });
  const real = changes.filter(({ before, after }) => !isSameState(before, after));
  return withoutUnhidden(store.workspace, real, [earlier, later], firstCall);
}

/** The changes since these states, for a few paths or where git can no longer be asked. */
export async function changesSince(store: Store, files: { path: string; state: State }[]): Promise<FileChange[]> {
  const present = await lookAtAll(store, files.map(({ path }) => path));
  return files.map(({ path, state }) => ({ path, before: state, after: present.get(path) ?? null }))
    .filter(({ before, after }) => !isSameState(before, after));
}
