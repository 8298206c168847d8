// A Change is what a check is asked about: the files that differ, the tree after it and the trees before it.
// What those trees are is decided once, where the Change is made (`changes.ts`, and the hooks for an agent's work).
import type { Base, TargetBase } from "./base.ts";
import type { Commit, CommitRange, Touch } from "./git/commits.ts";
import { diskTree, type Tree, type Version } from "./tree.ts";
import type { Workspace } from "./workspace.ts";

export interface ChangedFile extends Version {
  status: "added" | "modified" | "renamed" | "deleted" | "unchanged";
  /** Empty for a new file. A merge has one for each parent. */
  before: Version[];
  /** An agent is changing a piece of the file, and may have more to write. What the file still lacks is no fault. */
  isPartialEdit?: boolean;
  /** Where a merge gives the file another text or path: the branch's own version, with its path from the git top. */
  onBranch?: Version;
}

/**
 * When the check happens, which decides the predicates that apply.
 * `edit`: an agent's edit that is only proposed. `shell`: what an agent's command changed. `work`: uncommitted work.
 * `commit`: the index. `message`: the index, with its commit message. `range`: commits.
 * `files`: named files. `all`: every tracked file.
 */
export type Moment = "edit" | "shell" | "work" | "commit" | "message" | "range" | "files" | "all";

/** The commits of a change. Nothing is read until a rule needs it. */
export interface History {
  commits(): Commit[];
  touchedBy(commit: Commit): Touch[];
  /** Those that a squash has made into this one, where the service still knows them. */
  squashedInto?(commit: Commit): Commit[];
}

export interface Change {
  workspace: Workspace;
  moment: Moment;
  /** For a summary line, such as "staged". */
  label: string;
  files: ChangedFile[];
  /** The rest of the same piece of work. It is not judged, but old code may have moved here from it. */
  alongside?(): ChangedFile[];
  /** Where the change was taken at the git top: what it does beyond this workspace that bears on its rules. */
  beyond?: {
    /** Files that have left it, by their path from the git top. Their `before` is from the workspace. */
    movedOut: ChangedFile[];
    /** The outermost folder above it that gains files in a `.aegis/`, as a prefix. */
    outerFolder: string | undefined;
  };
  /** The whole workspace, once the change is made. */
  after: Tree;
  /** One for each parent, so several in a merge. A survey of all files has none, unless it is asked for. */
  before: Tree[];
  /** What a reader might expect to be covered and is not. */
  remark?: string;
  /** At `range`: the commits that it lies between. Without `from`, it is the one commit `to`. */
  range?: CommitRange;
  /** For a branch's commits: what they were taken against, and so whose rules judge them. */
  base?: Base | TargetBase;
  /** At the moments `message` and `range`. */
  history?: History;
  /** The branch of those commits. By default, the repository's current one. */
  branch?: string;
  /** At `commit`: whether a commit-msg hook follows, which can read the trailer that waives a protected path. */
  isMessageCheckedNext?(): Promise<boolean>;
}

/** For a check that runs only on commits that are judged for a merge. */
export function targetBaseOf({ base, label }: Change): TargetBase {
  if (base && "head" in base) return base;
  throw new Error(`The change "${label}" is not one of a branch against its target`);
}

/** Where CI will take this work from, if the change itself starts later. */
export function earlierFork({ moment }: Change, base: Base | undefined): string | undefined {
  return moment !== "range" && base?.witnessed ? base.fork?.commit : undefined;
}

/** Every path that the change involves, on either side. */
export function pathsOf(change: Pick<Change, "files">): string[] {
  return change.files.flatMap(({ path, status, before }) =>
    status === "renamed" ? [path, ...before.map((version) => version.path)] : path
  );
}

/** A rename is a delete and a create. */
export function touchesOf(files: ChangedFile[]): Touch[] {
  return files.flatMap(({ path, status, before }): Touch[] => {
    if (status === "unchanged") return [];
    if (status !== "renamed") {
      return [{ path, action: ({ added: "create", modified: "modify", deleted: "delete" } as const)[status] }];
    }
    return [{ path: before[0]?.path ?? path, action: "delete" }, { path, action: "create" }];
  });
}

/** Only an edit of Aegis's own files or git's attributes, a move, or a link in place of a file can make the rules hold less. */
export function mayWeaken({ files, beyond }: Change): boolean {
  if (beyond && (beyond.movedOut.length > 0 || beyond.outerFolder !== undefined)) return true;
  const mayHideMove = files.some(({ status }) => status === "added");
  return files.some(({ path, status, source }) =>
    status === "renamed" || (status === "deleted" && mayHideMove) || (status === "modified" && !source) ||
    (status !== "unchanged" && /\.(aegis|soma)\/|(^|\/)\.gitattributes$/.test(path))
  );
}

/** No CI will see it. It can drop a rule by taking one parent's side, which leaves no trace in its `files`. */
export function isUnreviewedMerge({ moment, before }: Change, base: Base | undefined): boolean {
  return moment === "commit" && before.length > 1 && !base?.witnessed;
}

/** `tree`, with these changes made. */
export function withChanges(tree: Tree, files: ChangedFile[]): Tree {
  return tree.overlaid(files.filter(({ status }) => status !== "deleted"), pathsOf({ files }));
}

/** `tree`, with these changes taken back. */
export function withoutChanges(tree: Tree, files: ChangedFile[]): Tree {
  const earlier = files.filter(({ status }) => status !== "added").flatMap(({ before }) => before.slice(0, 1));
  return tree.overlaid(earlier, files.map(({ path }) => path));
}

/** Changes that are not made yet, such as an agent's edit. */
export function proposedChange(workspace: Workspace, files: ChangedFile[]): Change {
  const disk = diskTree(workspace);
  return { workspace, moment: "edit", label: "proposed", files, after: withChanges(disk, files), before: [disk] };
}

/** Whether files are judged as they stand, and not for what has changed in them. */
export function isWholeFiles({ moment }: Change): boolean {
  return moment === "all" || moment === "files";
}
