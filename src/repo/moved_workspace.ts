// A workspace below the git top that is renamed whole loses nothing by that.
import { isSameJson } from "../system/collections.ts";
import { UserError } from "../system/errors.ts";
import { dirname } from "../system/paths.ts";
import { firstFew } from "../system/text.ts";
import type { TargetBase } from "./base.ts";
import { type Change, type ChangedFile, pathsOf, withChanges } from "./change.ts";
import { commitDifferences, parseRaw, RAW } from "./git/differences.ts";
import { git } from "./git/run.ts";
import { earlierStarts } from "./target_moves.ts";
import { commitTree } from "./tree.ts";
import { repositoryOf, type Workspace, workspaceFolderOf } from "./workspace.ts";

/** Its new prefix. `whole` is taken at the git top. */
function newPlaceOf(whole: Change, { prefix }: Workspace): string | undefined {
  const own = `${prefix}.aegis/`;
  const moved = whole.files.find(({ status, before }) => status === "renamed" && before[0]?.path.startsWith(own));
  const place = moved && workspaceFolderOf(moved.path);
  const [before] = whole.before;
  if (!place || !before || before.folders.has(place.slice(0, -1)) || whole.after.folders.has(prefix.slice(0, -1))) {
    return undefined;
  }
  const isBelowAnother = whole.after.versions(".aegis/").some(({ path }) => {
    const folder = workspaceFolderOf(path) ?? place;
    return folder !== place && place.startsWith(folder);
  });
  return isBelowAnother ? undefined : place;
}

/** Where a path or folder of one of these workspaces lies once it has moved. Undefined if that stays where it is. */
export function newPlaceFinder(whole: Change, workspaces: Workspace[]): (path: string) => string | undefined {
  const moves = workspaces.map((workspace) => ({ from: workspace.prefix, to: newPlaceOf(whole, workspace) }));
  return (path) => {
    const move = moves.find(({ from }) => path.startsWith(from));
    return move?.to && move.to + path.slice(move.from.length);
  };
}

function movedError(message: string, hint: string): UserError {
  return new UserError(message, { reason: "moved_workspace", hint });
}

/**
 * Git would leave what the target has added since in the old place, where no rule of the moved workspace reaches it.
 * And settings that the target has put at or above the new place would replace the workspace's own.
 */
export function requireNothingLeftBehind(workspace: Workspace, place: string, base: TargetBase): void {
  const { prefix } = workspace;
  const bears = (path: string) => path.startsWith(prefix) || place.startsWith(workspaceFolderOf(path) ?? "/");
  const gained = commitDifferences(repositoryOf(workspace), "", { from: base.fork.commit, to: base.commit })
    .flatMap(({ before, after }) => after && before?.path !== after.path && bears(after.path) ? after.path : []);
  if (gained.length === 0) return;
  throw movedError(
    `This branch moves ${prefix} to ${place}, and ${base.ref} has since added ${firstFew(gained, 3)}`,
    `Merge ${base.ref} into the branch, and move what is left in ${prefix} too.`,
  );
}

/** The same the other way round: the target has moved a workspace or a package in which the branch adds files. */
export function requireNothingStranded({ workspace, files }: Change, base: TargetBase): void {
  const repository = repositoryOf(workspace);
  const added = files.filter(({ status }) => status === "added" || status === "renamed").map(({ path }) => path);
  if (added.length === 0) return;
  const [target, fork] = [commitTree(workspace, base.commit), commitTree(workspace, base.fork.commit)];
  for (const start of earlierStarts(workspace, base)) {
    const renames = git(repository, [
      "diff-tree",
      "-r",
      ...RAW,
      "--diff-filter=R",
      start,
      base.commit,
      "--",
      "*/.aegis/*",
    ]);
    for (const { before, after } of parseRaw(renames, "")) {
      const [from, to] = [before, after].map((entry) => workspaceFolderOf(entry?.path ?? ""));
      if (!from || !to || from.startsWith(to) || target.folders.has(`${from}.aegis`)) continue;
      // At the merge, git itself asks about a new file in a folder that has moved.
      const stranded = added.filter((path) =>
        path.startsWith(from) && !target.folders.has(dirname(path)) && !fork.folders.has(dirname(path))
      );
      if (stranded.length === 0) continue;
      throw movedError(
        `${base.ref} has moved ${from} to ${to}, and this branch adds ${firstFew(stranded, 3)} in the old place`,
        `Merge ${base.ref} into the branch, and move what is left in ${from} too.`,
      );
    }
  }
}

/** The change as it would be had the folder `from` kept its name, so that what else it does is still weighed. */
export function withoutMove(change: Change, from: string, to: string): Change {
  const [tree] = change.before;
  if (!tree) return change;
  const back = change.files.map((file): ChangedFile => {
    if (!file.path.startsWith(to)) return file;
    const path = from + file.path.slice(to.length);
    const old = tree.version(path);
    return old ? { ...file, path, status: "modified", before: [old] } : { ...file, path };
  });
  const present = new Set(back.filter(({ status }) => status !== "deleted").map(({ path }) => path));
  const gone = [...new Set(pathsOf(change))].filter((path) => path.startsWith(from) && !present.has(path));
  const renamed = new Set(back.filter(({ status }) => status === "renamed").map(({ before }) => before[0]?.path));
  const files = [
    ...back.filter(({ path, status, source, mode, before: [old] }) =>
      status === "deleted"
        ? !path.startsWith(from)
        : status !== "modified" || !isSameJson([source, mode], [old?.source, old?.mode])
    ),
    ...gone.filter((path) => !renamed.has(path)).map((path): ChangedFile => ({
      path,
      status: "deleted",
      before: [tree.version(path) ?? []].flat(),
    })),
  ];
  return { ...change, files, after: withChanges(tree, files) };
}

export function withoutWorkspaceMoves(whole: Change, workspaces: Workspace[]): Change {
  return workspaces.reduce((change, workspace) => {
    const place = newPlaceOf(change, workspace);
    return place ? withoutMove(change, workspace.prefix, place) : change;
  }, whole);
}
