// The ways to make a Change: what is staged, what is uncommitted, a range of commits, named files, and all files.
import { UserError } from "../system/errors.ts";
import { listFiles, lstat, readText, realPath, stat } from "../system/files.ts";
import { below, IS_WINDOWS } from "../system/paths.ts";
import { plural } from "../system/text.ts";
import type { Base, TargetBase } from "./base.ts";
import { type Change, type ChangedFile, type History, pathsOf, touchesOf, withChanges } from "./change.ts";
import { type Commit, commitInProgress, type CommitRange, commitsSince, touchesSince } from "./git/commits.ts";
import {
  commitDifferences,
  type Difference,
  pathOfDifference,
  stagedDifferences,
  uncommittedDifferences,
  workTreeDifferences,
} from "./git/differences.ts";
import { indexEntries, type IndexEntry, literalPathspecs, visibleFiles } from "./git/listing.ts";
import { FULL_HISTORY, isShallow, mergeBases, mergeHeads, resolveCommit } from "./git/refs.ts";
import type { Repository } from "./git/repository.ts";
import { isSkippedFolder } from "./path_kinds.ts";
import { commitTree, commitTreeOrEmpty, diskTree, fileVersion, indexTree, type Tree, versionOfEntry } from "./tree.ts";
import { repositoryOf, type Workspace, workspaceFolderOf } from "./workspace.ts";

/** It reads the user's config, whose parser a hook must not load. */
const resolver = () => import("./base.ts");

export function changedFiles(workspace: Workspace, differences: Difference[]): ChangedFile[] {
  return differences.flatMap(({ before, after }): ChangedFile[] => {
    const earlier = before ? [versionOfEntry(workspace, before)] : [];
    if (!after) return before ? [{ path: before.path, status: "deleted", before: earlier }] : [];
    const status = !before ? "added" : before.path === after.path ? "modified" : "renamed";
    return [{ ...versionOfEntry(workspace, after), status, before: earlier }];
  });
}

function onDisk(workspace: Workspace, path: string, status: "added" | "unchanged"): ChangedFile {
  const file = `${workspace.root}/${path}`;
  const info = lstat(file);
  const isExecutable = (info?.mode ?? 0) & 0o100 || IS_WINDOWS;
  const mode = info?.isSymlink ? "link" : isExecutable ? "executable" : "file";
  return { ...fileVersion(path, mode, { file }), status, before: [] };
}

/** The parents that the next commit will have. */
function parentTrees(workspace: Workspace): Tree[] {
  const merged = workspace.repository ? mergeHeads(workspace.repository) : [];
  return [commitTreeOrEmpty(workspace, "HEAD"), ...merged.map((commit) => commitTree(workspace, commit))];
}

/** Of the `files` that differ from HEAD during a merge, only those that differ from every parent are its own work. */
function withoutMerged(workspace: Workspace, files: ChangedFile[], compare: typeof workTreeDifferences): ChangedFile[] {
  const repository = repositoryOf(workspace);
  return mergeHeads(repository).reduce((own, parent) => {
    const differing = changedFiles(workspace, compare(repository, workspace.prefix, parent));
    const theirs = new Map(differing.map((file) => [file.path, file.before]));
    return own.filter(({ path }) => theirs.has(path))
      .map((file) => ({ ...file, before: [...file.before, ...theirs.get(file.path) ?? []] }));
  }, files);
}

/** What is about to be committed. */
export function stagedChange(workspace: Workspace): Change {
  const staged = changedFiles(workspace, stagedDifferences(repositoryOf(workspace), workspace.prefix));
  const files = withoutMerged(workspace, staged, stagedDifferences);
  const trees = { after: indexTree(workspace), before: parentTrees(workspace) };
  return { workspace, moment: "commit", label: "staged", files, ...trees };
}

/** What is about to be committed, with the message that git has put in `file`. */
export function messageChange(workspace: Workspace, file: string): Change {
  const message = stat(file)?.isFile ? readText(file) : undefined;
  if (message === undefined) {
    throw new UserError(`Cannot find ${file}`, {
      reason: "no_such_file",
      hint: "Name the file that holds the message.",
    });
  }
  const staged = stagedChange(workspace);
  const history = pendingHistory(repositoryOf(workspace), message, staged.files);
  return { ...staged, moment: "message", label: "commit message", history };
}

function uncommittedFiles(workspace: Workspace): { tracked: ChangedFile[]; untracked: ChangedFile[] } {
  const differences = uncommittedDifferences(repositoryOf(workspace), workspace.prefix);
  const untracked = new Map(differences.untracked.map((path) => [path, onDisk(workspace, path, "added")]));
  const tracked = changedFiles(workspace, differences.tracked).map((file): ChangedFile => {
    // After `git rm --cached` a file is both deleted and untracked.
    const stillThere = untracked.get(file.path);
    untracked.delete(file.path);
    return stillThere ? { ...stillThere, status: "modified", before: file.before } : file;
  });
  return { tracked, untracked: [...untracked.values()] };
}

function changeOnDisk(workspace: Workspace, files: ChangedFile[]): Change {
  const trees = { after: diskTree(workspace), before: parentTrees(workspace) };
  return { workspace, moment: "work", label: "uncommitted", files, ...trees };
}

/** The work tree against HEAD, with untracked files that are not ignored. */
export function uncommittedChange(workspace: Workspace): Change {
  const { tracked, untracked } = uncommittedFiles(workspace);
  return changeOnDisk(workspace, [...tracked, ...untracked]);
}

export function treesOfRange(workspace: Workspace, { from, to }: CommitRange): Pick<Change, "after" | "before"> {
  const before = from ? commitTree(workspace, from) : commitTreeOrEmpty(workspace, `${to}^`);
  return { after: commitTree(workspace, to), before: [before] };
}

export function committedChange(workspace: Workspace, range: CommitRange, label: string): Change {
  const differences = commitDifferences(repositoryOf(workspace), workspace.prefix, range);
  const history = rangeHistory(repositoryOf(workspace), workspace.prefix, range);
  const files = changedFiles(workspace, differences);
  return { workspace, moment: "range", label, files, range, history, ...treesOfRange(workspace, range) };
}

/** The commits from the fork up to `head`. */
function branchChange(workspace: Workspace, base: Base & Required<Pick<Base, "fork">>, head: string): Change {
  return { ...committedChange(workspace, { from: base.fork.commit, to: head }, `since ${base.fork.ref}`), base };
}

/**
 * Git merges from all merge bases at once, so a file that equals one of them may still undo the target's work. With
 * several, the change is what the head has in place of the target's, in each file that differs from any of them.
 */
export function changeToMerge(workspace: Workspace, base: TargetBase): Change {
  const repository = repositoryOf(workspace);
  const change = branchChange(workspace, base, base.head);
  const forks = mergeBases(repository, base.commit, base.head);
  if (forks.length < 2) return change;
  const since = (from: string) =>
    changedFiles(workspace, commitDifferences(repository, workspace.prefix, { from, to: base.head }));
  const touched = new Set(pathsOf({ files: forks.flatMap(since) }));
  const files = since(base.commit).filter((file) => pathsOf({ files: [file] }).some((path) => touched.has(path)));
  return { ...change, files, before: [commitTree(workspace, base.commit)] };
}

/** The commits on this branch since it left `ref`. */
export async function changeSince(workspace: Workspace, ref: string): Promise<Change> {
  const base = (await resolver()).requireBase(repositoryOf(workspace), { base: ref });
  requireUnmoved(workspace, base);
  const isDirty = uncommittedFiles(workspace).tracked.length > 0;
  const remark = isDirty ? "Uncommitted changes were not checked; `aegis check` covers them." : undefined;
  return { ...branchChange(workspace, base, base.head), remark };
}

/** Where either side has moved the workspace, it would pass for a new one, whose rules only warn. */
function requireUnmoved(workspace: Workspace, base: TargetBase): void {
  const holdsIt = (commit: string) => commitTree(workspace, commit).versions(".aegis/").length > 0;
  if (!workspace.prefix || holdsIt(base.commit)) return;
  const takesAnother = commitDifferences(repositoryOf(workspace), "", { from: base.fork.commit, to: base.head }).some(
    ({ before, after }) => workspaceFolderOf(before?.path ?? "") !== undefined && before?.path !== after?.path,
  );
  if (!takesAnother && !holdsIt(base.fork.commit)) return;
  throw new UserError(`${base.ref} has no workspace at ${workspace.prefix}, since it or this branch has moved one`, {
    reason: "moved_workspace",
    hint: "Run this at the git top and without --workspace, which judges a workspace that has moved.",
  });
}

/** A job that still names a workspace's old folder would pass for good, with nothing checked. */
function requireWorkspace(workspace: Workspace, { commit, head, ref }: TargetBase): void {
  const holdsIt = (one: string) => /\.(aegis|soma)\//.test(commitTree(workspace, one).paths.join("\n"));
  if (!workspace.prefix || workspace.isGoverned || [commit, head].some(holdsIt)) return;
  throw new UserError(`Neither this branch nor ${ref} has a workspace at ${workspace.prefix}`, {
    reason: "not_a_workspace",
    hint: "If it has moved, run `aegis init --ci` in its new folder, and delete the old workflow.",
  });
}

function remarkOnOutside({ prefix }: Workspace, all: Difference[]): string | undefined {
  const count = all.filter((difference) => !pathOfDifference(difference).startsWith(prefix)).length;
  if (count === 0) return undefined;
  return `This leaves out ${plural(count, "changed file")} outside ${prefix}; run it at the git top to cover all.`;
}

/** The same for a review, where whatever leaves the commits in doubt is an error, never a pass. */
export async function changeUnderReview(
  workspace: Workspace,
  named: { base?: string; head?: string },
): Promise<Change> {
  const repository = repositoryOf(workspace);
  if (isShallow(repository)) {
    throw new UserError("This clone is shallow, so the branch's own commits cannot be told", {
      reason: "shallow_clone",
      hint: FULL_HISTORY,
    });
  }
  const base = (await resolver()).requireBase(repository, named);
  if (base.fork.commit !== base.head) {
    const all = workspace.prefix ? commitDifferences(repository, "", { from: base.fork.commit, to: base.head }) : [];
    requireUnmoved(workspace, base);
    requireWorkspace(workspace, base);
    return { ...changeToMerge(workspace, base), remark: remarkOnOutside(workspace, all) };
  }
  throw new UserError(`The head has no commit that ${base.fork.ref} lacks, so nothing would be checked`, {
    reason: "base_equals_head",
    hint: "Commit the change, or name the commit before it with --base. For a push, that is the branch's earlier tip.",
  });
}

function shallowRemark(base: Base, parent: string | undefined): string | undefined {
  if (parent && base.fork) return undefined;
  const effect = parent ? "only the last commit was checked" : "every file counts as new";
  return `This clone is shallow, so ${effect}. ${FULL_HISTORY}`;
}

async function branchOrLastCommit(
  workspace: Workspace,
  { orLastCommit, hasUntracked }: Record<"orLastCommit" | "hasUntracked", boolean>,
): Promise<Change | undefined> {
  const repository = repositoryOf(workspace);
  const base = (await resolver()).findBase(repository);
  if (!base.commit) return undefined;
  const branch = base.fork && branchChange(workspace, { ...base, fork: base.fork }, "HEAD");
  if (branch?.files.length) return branch;
  // A merged commit is no part of new work, and must not count as its companion.
  if (!orLastCommit || (hasUntracked && base.witnessed && base.fork)) return undefined;
  const parent = resolveCommit(repository, "HEAD^");
  const ofShallow = isShallow(repository) ? shallowRemark(base, parent) : undefined;
  const remark = ofShallow ??
    (parent && "Only the last commit was checked; `aegis check --all` covers every tracked file.");
  return { ...committedChange(workspace, { from: parent, to: "HEAD" }, "last commit"), base, remark };
}

/** Tracked changes; if none, the branch against its base; if none, the last commit. Untracked files always count. */
export async function defaultChange(
  workspace: Workspace,
  { orLastCommit }: { orLastCommit: boolean },
): Promise<Change> {
  const { tracked, untracked } = uncommittedFiles(workspace);
  const hasUntracked = untracked.length > 0;
  const committed = tracked.length === 0
    ? await branchOrLastCommit(workspace, { orLastCommit, hasUntracked })
    : undefined;
  if (!committed) {
    return changeOnDisk(workspace, [...withoutMerged(workspace, tracked, workTreeDifferences), ...untracked]);
  }
  if (!hasUntracked) return committed;
  return {
    ...committed,
    label: `${committed.label}, and untracked`,
    files: [...committed.files, ...untracked],
    after: withChanges(committed.after, untracked),
  };
}

export function filesBelow(workspace: Workspace, folder: string): string[] {
  const { root, repository, prefix } = workspace;
  if (repository) return visibleFiles(repository, prefix, literalPathspecs(prefix, [folder]));
  return listFiles(`${root}/${folder}`, isSkippedFolder).map((path) => folder ? `${folder}/${path}` : path);
}

function expand(workspace: Workspace, path: string): string[] {
  const file = `${workspace.root}/${path}`;
  const info = stat(file);
  const hint = "Name files or folders that exist in this workspace.";
  if (!info) throw new UserError(`Cannot find ${path}`, { reason: "no_such_file", hint });
  const real = below(workspace.root, realPath(file).replace(/(.)\/$/, "$1"));
  if (real === undefined) throw new UserError(`${path} is a link that leads outside the workspace`, { hint });
  return info.isDirectory ? filesBelow(workspace, real) : [real];
}

/** Files and folders as they are on disk. `paths` are relative to the workspace root. */
export function namedFiles(workspace: Workspace, paths: string[]): Change {
  const expanded = paths.map((path) => expand(workspace, path));
  const named = [...new Set(expanded.flat())];
  const { repository, prefix } = workspace;
  const uncommitted = repository && uncommittedFiles(workspace);
  const dirty = uncommitted ? withoutMerged(workspace, uncommitted.tracked, workTreeDifferences) : [];
  const changed = new Map(dirty.map((file) => [file.path, file]));
  const tracked = new Set(repository && indexEntries(repository, prefix).map(({ path }) => path));
  const files = named.map((path) =>
    changed.get(path) ?? onDisk(workspace, path, tracked.has(path) ? "unchanged" : "added")
  );
  const barren = paths.filter((_, index) =>
    expanded[index]?.every((path) => stat(`${workspace.root}/${path}`)?.isDirectory)
  );
  const advice = "If git ignores it, or it is another repository, name its files.";
  const names = barren.map((path) => path || ".").join(", ");
  const remark = names ? `Nothing in ${names} was checked. ${advice}` : undefined;
  // A file that git ignores counts once it is named.
  const after = withChanges(diskTree(workspace), files.filter(({ status }) => status === "added"));
  const isNamed = new Set(named);
  const alongside = () => [...dirty, ...uncommitted?.untracked ?? []].filter(({ path }) => !isNamed.has(path));
  return {
    workspace,
    moment: "files",
    label: "named",
    files,
    alongside,
    after,
    before: parentTrees(workspace),
    remark,
  };
}

/** The same named files against where their branch began, so that what it has committed is new, as it is in CI. */
export function namedSince(named: Change, fork: string): Change {
  const { workspace } = named;
  const differences = commitDifferences(repositoryOf(workspace), workspace.prefix, { from: fork, to: "HEAD" });
  const committed = new Map(changedFiles(workspace, differences).map((file) => [file.path, file]));
  const fromFork = (file: ChangedFile): ChangedFile => {
    const { path } = file.before[0] ?? file;
    const { before } = committed.get(path) ?? {};
    committed.delete(path);
    if (!before) return file;
    const status = !before[0] ? "added" : before[0].path === file.path ? "modified" : "renamed";
    return {
      ...file,
      status: file.status === "deleted" ? "deleted" : status,
      before: [...before, ...file.before.slice(1)],
    };
  };
  const files = named.files.map(fromFork);
  const alongside = once(() => [...(named.alongside?.() ?? []).map(fromFork), ...committed.values()]);
  return { ...named, files, alongside, before: [commitTree(workspace, fork), ...named.before.slice(1)] };
}

/** Every tracked file, as it is on disk. */
export function allFiles(workspace: Workspace): Change {
  const { root, repository, prefix } = workspace;
  const tracked = (entry: IndexEntry): ChangedFile => {
    // `update-index --skip-worktree` marks a file as sparse too, yet leaves it there to be edited.
    const isOnlyInGit = entry.isSparse && !lstat(`${root}/${entry.path}`);
    return {
      ...versionOfEntry(workspace, isOnlyInGit ? entry : { ...entry, oid: "" }),
      status: "unchanged",
      before: [],
    };
  };
  const files = repository
    ? indexEntries(repository, prefix).map(tracked)
    : filesBelow(workspace, "").map((path) => onDisk(workspace, path, "unchanged"));
  const after = withChanges(diskTree(workspace), files.filter(({ source }) => source && "oid" in source));
  return { workspace, moment: "all", label: repository ? "all tracked" : "all", files, after, before: [] };
}

function once<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => value ??= compute();
}

/** Git is asked only once a rule wants to know. */
export function rangeHistory(repository: Repository, prefix: string, range: CommitRange): History {
  const touches = once(() => touchesSince(repository, prefix, range));
  return {
    commits: once(() => commitsSince(repository, range)),
    touchedBy: ({ oid = "" }: Commit) => touches().get(oid) ?? [],
  };
}

function pendingHistory(repository: Repository, message: string, staged: ChangedFile[]): History {
  return { commits: once(() => [commitInProgress(repository, message)]), touchedBy: once(() => touchesOf(staged)) };
}
