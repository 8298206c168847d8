// A repository whose top has no `.aegis/` may hold workspaces further down. Seen from the top, a change is theirs.
import { UserError } from "../system/errors.ts";
import { join } from "../system/paths.ts";
import { type Change, type ChangedFile, type History, mayWeaken } from "./change.ts";
import type { Commit } from "./git/commits.ts";
import { treeEntries, visibleFiles } from "./git/listing.ts";
import { git } from "./git/run.ts";
import type { Version } from "./tree.ts";
import { isOldFixture } from "./version_3.ts";
import { SOMA_RULE_FOLDERS, type Workspace, workspaceFolderOf } from "./workspace.ts";

function outermostPrefixes(paths: string[]): string[] {
  const prefixes = [...new Set(paths.flatMap((path) => workspaceFolderOf(path) || []))]
    .filter((prefix) => !paths.some((path) => isOldFixture(prefix, path)));
  return prefixes.filter((prefix) => !prefixes.some((outer) => outer !== prefix && prefix.startsWith(outer)));
}

function workspacesAmong(top: Workspace, paths: string[]): Workspace[] {
  return outermostPrefixes(paths)
    .map((prefix) => ({ ...top, root: join(top.root, prefix.slice(0, -1)), prefix, isGoverned: true }));
}

/** The outermost ones, as they stand in `commit`: a change can neither drop one nor make a lenient one of its own. */
export function innerWorkspaces(top: Workspace, commit: string | null | undefined): Workspace[] {
  const { repository } = top;
  if (!repository || !commit || top.prefix) return [];
  if (git(repository, ["ls-tree", commit, "--", ".aegis", ...SOMA_RULE_FOLDERS])) return [];
  return workspacesAmong(top, treeEntries(repository, commit, "", "/.").map(({ path }) => path));
}

/** Those that a change at the top makes beside the `inner` ones, neither within nor above any. */
export function newWorkspaces({ workspace, after }: Change, inner: Workspace[]): Workspace[] {
  return workspacesAmong(workspace, after.versions("/.aegis/").map(({ path }) => path))
    .filter(({ prefix }) => !inner.some((old) => prefix.startsWith(old.prefix) || old.prefix.startsWith(prefix)));
}

/** Those in the work tree, for set-up. None where `top` is a workspace itself. */
export function foldersOfWorkspaces({ repository, prefix, isGoverned }: Workspace): string[] {
  if (!repository || prefix || isGoverned) return [];
  const pathspecs = [".aegis", ...SOMA_RULE_FOLDERS].map((folder) => `:(glob)**/${folder}/**`);
  return outermostPrefixes(visibleFiles(repository, "", ["--", ...pathspecs])).map((one) => one.slice(0, -1));
}

/** For someone who stands above the workspaces, where `aegis init` refuses to run. */
function innerAdvice(top: Workspace): string | undefined {
  const folders = foldersOfWorkspaces(top);
  if (folders.length === 0) return undefined;
  return `Work in one of the workspaces below it, as with \`--workspace ${folders[0]}\`.`;
}

export function requireGoverned(workspace: Workspace, hint = "Run `aegis init` first."): void {
  if (workspace.isGoverned) return;
  throw new UserError(`${workspace.root} is not an Aegis workspace`, {
    reason: "not_governed",
    hint: innerAdvice(workspace) ?? hint,
  });
}

/** From a path at the git top to one in a part of the repository. Undefined for one outside that. */
type Rename = (path: string) => string | undefined;

/** A file that crosses the border is new on one side and deleted on the other. */
function filesWhere(files: ChangedFile[], rename: Rename): ChangedFile[] {
  const moved = (version: Version): Version[] => {
    const path = rename(version.path);
    return path === undefined ? [] : [{ ...version, path }];
  };
  return files.flatMap((file): ChangedFile[] => {
    const before = file.before.flatMap(moved);
    const path = rename(file.path);
    if (path === undefined) return before[0] ? [{ path: before[0].path, status: "deleted", before }] : [];
    return [{ ...file, path, before, status: file.status === "renamed" && !before[0] ? "added" : file.status }];
  });
}

function historyWhere(history: History, rename: Rename): History {
  const touchedBy = (commit: Commit) =>
    history.touchedBy(commit).flatMap((touch) => {
      const path = rename(touch.path);
      return path === undefined ? [] : [{ ...touch, path }];
    });
  return { ...history, touchedBy };
}

function partOf(change: Change, rename: Rename): Change {
  const { history, alongside } = change;
  return {
    ...change,
    files: filesWhere(change.files, rename),
    alongside: alongside && (() => filesWhere(alongside(), rename)),
    history: history && historyWhere(history, rename),
  };
}

function inside({ prefix }: Workspace): Rename {
  return (path) => path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

/** `history` is taken at the git top. */
export function historyWithin(history: History, workspace: Workspace): History {
  return historyWhere(history, inside(workspace));
}

function beyond(files: ChangedFile[], prefix: string): Change["beyond"] {
  const outside = files.filter(({ path, status }) => status !== "deleted" && !path.startsWith(prefix));
  const movedOut = outside.flatMap((file) => {
    const [earlier] = file.before;
    if (!earlier?.path.startsWith(prefix)) return [];
    return [{ ...file, before: [{ ...earlier, path: earlier.path.slice(prefix.length) }] }];
  });
  const [outerFolder] = outside.filter(({ status }) => status !== "unchanged")
    .flatMap(({ path }) => workspaceFolderOf(path) ?? [])
    .filter((folder) => prefix.startsWith(folder)).sort();
  return { movedOut, outerFolder };
}

/** The part of a change at the top that lies in `workspace`, as if it had been taken there. `moves` git does not see. */
export function changeWithin(change: Change, workspace: Workspace, moves: ChangedFile[] = []): Change {
  return {
    ...partOf(change, inside(workspace)),
    workspace,
    beyond: beyond([...change.files, ...moves], workspace.prefix),
    after: change.after.seenFrom(workspace),
    before: change.before.map((tree) => tree.seenFrom(workspace)),
  };
}

/** A workspace that the change leaves alone need not be read, and a sparse clone may lack it. */
export function isAffected(part: Change): boolean {
  return part.files.length > 0 || mayWeaken(part);
}

export function isWithin(workspaces: Workspace[], path: string): boolean {
  return workspaces.some(({ prefix }) => path.startsWith(prefix));
}

export function changeOutside(change: Change, workspaces: Workspace[]): Change {
  return partOf(change, (path) => isWithin(workspaces, path) ? undefined : path);
}

/**
 * A file that has left a workspace keeps its earlier version, so that its old code stays old. Those that have `moved`
 * are judged here whole, and so with what they have lost on the way.
 */
export function codeOutside(change: Change, workspaces: Workspace[], moved: Workspace[]): Change {
  const part = changeOutside(change, workspaces);
  const lost = change.files.filter(({ path, status }) => status === "deleted" && isWithin(moved, path));
  const renamed = new Map(change.files.filter(({ status }) => status === "renamed").map((file) => [file.path, file]));
  return { ...part, files: [...part.files.map((file) => renamed.get(file.path) ?? file), ...lost] };
}
