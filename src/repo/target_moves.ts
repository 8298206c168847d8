// A branch's target may have moved the files that the branch works on. A merge carries that work to the new places.
import { dirname, foldersHolding } from "../system/paths.ts";
import type { TargetBase } from "./base.ts";
import type { History } from "./change.ts";
import { type FileMove, movesBetween } from "./git/differences.ts";
import { git } from "./git/run.ts";
import { commitTree, type Tree } from "./tree.ts";
import { repositoryOf, type Workspace } from "./workspace.ts";

/** It follows the target's rename of that file, or else of a whole folder. */
function placeOnTarget(path: string, moves: FileMove[], target: Tree): string | undefined {
  const own = moves.find(({ from }) => from === path);
  if (own) return own.to;
  for (let folder = dirname(path); folder !== "." && !target.folders.has(folder); folder = dirname(folder)) {
    const like = moves.find(({ from, to }) =>
      from.startsWith(`${folder}/`) && `/${to}`.endsWith(from.slice(folder.length))
    );
    if (like) {
      return `/${like.to}`.slice(0, folder.length - like.from.length).concat(path.slice(folder.length)).slice(1);
    }
  }
  return undefined;
}

/** Where those of `paths` that the target has moved between these two commits are now. */
export function movedPlaces(workspace: Workspace, range: FileMove, paths: string[]): Map<string, string> {
  const [start, target] = [commitTree(workspace, range.from), commitTree(workspace, range.to)];
  // Renames are looked for only where something is gone, since a partial clone may lack what that takes.
  const isLeft = (folder: string) => start.folders.has(folder) && !target.folders.has(folder);
  const gone = paths.filter((path) =>
    start.version(path) ? !target.version(path) : [...foldersHolding([path])].some(isLeft)
  );
  const moves = gone.length > 0 ? movesBetween(repositoryOf(workspace), workspace.prefix, range) : [];
  return new Map(gone.flatMap((path) => {
    const place = placeOnTarget(path, moves, target);
    return place ? [[path, place] as const] : [];
  }));
}

/** The target's earlier commits on which the branch's own were made. Each merge of the target adds one. */
export function earlierStarts(workspace: Workspace, { commit, head }: TargetBase): string[] {
  const listed = git(repositoryOf(workspace), ["rev-list", "--boundary", `${commit}..${head}`, "--"]);
  return listed.match(/(?<=^-)\w+/gm)?.filter((start) => start !== commit) ?? [];
}

/** Each commit also touches the places to which the target has moved its files, whose rules may have moved along. */
export function withMovedTouches(history: History, workspace: Workspace, base: TargetBase): History {
  let places: Map<string, string>[] | undefined;
  const findPlaces = () => {
    const paths = [...new Set(history.commits().flatMap(history.touchedBy).map(({ path }) => path))];
    return earlierStarts(workspace, base).map((from) => movedPlaces(workspace, { from, to: base.commit }, paths));
  };
  return {
    ...history,
    touchedBy: (commit) =>
      history.touchedBy(commit).flatMap((touch) => {
        const paths = new Set([
          touch.path,
          ...(places ??= findPlaces()).flatMap((moved) => moved.get(touch.path) ?? []),
        ]);
        return [...paths].map((path) => ({ ...touch, path }));
      }),
  };
}
