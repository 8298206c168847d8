// What a branch does to its target once it is merged. Where both have edited one file, that is neither side's text:
// two edits that are harmless apart may together loosen a rule.
import { isSameJson } from "../system/collections.ts";
import { UserError } from "../system/errors.ts";
import { writeAtomic } from "../system/files.ts";
import { withTemporaryFolderSync } from "../system/temporary.ts";
import { decodeText, firstFew } from "../system/text.ts";
import { type Change, type ChangedFile, pathsOf, targetBaseOf, withChanges } from "./change.ts";
import type { Repository } from "./git/repository.ts";
import { blobText, git, gitCommand } from "./git/run.ts";
import { movedPlaces } from "./target_moves.ts";
import { commitTree, type Version } from "./tree.ts";
import { repositoryOf } from "./workspace.ts";

interface Sides {
  base: string;
  ours: string;
  theirs: string;
}

/** Undefined for a conflict that `options` leave open, and for a binary file. */
function mergeFile(repository: Repository, sides: Sides, options: string[] = []): string | undefined {
  return withTemporaryFolderSync((folder) => {
    const files = (["ours", "base", "theirs"] as const).map((side) => {
      writeAtomic(`${folder}/${side}`, sides[side], { durable: false });
      return `${folder}/${side}`;
    });
    const { success, stdout } = gitCommand(repository, ["merge-file", "-p", ...options, ...files]).outputSync();
    return success ? decodeText(stdout) : undefined;
  });
}

/** As git merges them. A conflict goes to `ours`, so that nothing which that side would undo is overlooked. */
export function mergedText(repository: Repository, sides: Sides): string {
  return mergeFile(repository, sides, ["--ours"]) ?? sides.ours;
}

/** A committed or merged file's text, or a link's target. A submodule has neither. */
function storedContent(version: Version | undefined): { oid: string } | { text: string } | undefined {
  const content = version?.source ?? version?.target;
  return content && "file" in content ? undefined : content;
}

/** Unlike `Tree.read`, it follows no link and has no size limit, either of which would hide an edit. */
export function storedText(repository: Repository, version: Version | undefined): string | undefined {
  const content = storedContent(version);
  return content && ("text" in content ? content.text : blobText(repository, content.oid));
}

/** The id that git has for that content. */
export function blobIdOf(repository: Repository, version: Version | undefined): string | undefined {
  const content = storedContent(version);
  if (!content || "oid" in content) return content?.oid;
  return withTemporaryFolderSync((folder) => {
    writeAtomic(`${folder}/text`, content.text, { durable: false });
    return git(repository, ["hash-object", "--no-filters", `${folder}/text`]).trim();
  });
}

function isSame(one: Version, other: Version): boolean {
  return one.mode === other.mode && isSameJson(storedContent(one), storedContent(other));
}

interface Versions {
  base: Version | undefined;
  ours: Version;
  theirs: Version;
}

function mergedVersion(
  repository: Repository,
  { base, ours, theirs }: Versions,
  merge: typeof mergeFile,
): Version | undefined {
  if (!base || isSame(base, theirs) || isSame(ours, theirs)) return ours;
  if (isSame(base, ours)) return theirs;
  const [baseText, ourText, theirText] = [base, ours, theirs].map((one) => one.source && storedText(repository, one));
  if (baseText === undefined || ourText === undefined || theirText === undefined) return ours;
  const text = merge(repository, { base: baseText, ours: ourText, theirs: theirText });
  if (text === undefined) return undefined;
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  return {
    path: ours.path,
    mode,
    source: text === theirText ? theirs.source : text === ourText ? ours.source : { text },
  };
}

/**
 * The change of a branch, against the commit whose rules judge it. A conflict goes to the branch in the files for which
 * `winsConflicts` holds. Another file with one stays as the branch has it: it is judged again once that is resolved.
 */
export function mergedChange(change: Change, winsConflicts: (path: string) => boolean = () => false): Change {
  const { workspace } = change;
  const repository = repositoryOf(workspace);
  const { commit, fork, ref } = targetBaseOf(change);
  if (commit === fork.commit) return change;
  const target = commitTree(workspace, commit);
  const earlier = change.files.flatMap(({ before }) => before.slice(0, 1).map(({ path }) => path));
  // Git carries an edit over to a file that the target has renamed.
  const places = movedPlaces(
    workspace,
    { from: fork.commit, to: commit },
    earlier.filter((one) => !target.version(one)),
  );
  const unfetched: string[] = [];
  const cleanlyMerged = (sides: Versions) => {
    try {
      return mergedVersion(repository, sides, mergeFile);
    } catch (error) {
      if (!(error instanceof UserError) || error.reason !== "partial_clone") throw error;
      unfetched.push(sides.ours.path);
      return undefined;
    }
  };
  const onTarget = (file: ChangedFile): ChangedFile[] => {
    const [base] = file.before;
    const theirs = target.version(base ? places.get(base.path) ?? base.path : file.path);
    const wins = pathsOf({ files: [file] }).some(winsConflicts);
    if (file.status === "deleted") return theirs ? [{ path: theirs.path, status: "deleted", before: [theirs] }] : [];
    if (!theirs) return [wins ? { ...file, status: "added", before: [] } : file];
    const sides = { base, ours: file, theirs };
    const version = wins ? mergedVersion(repository, sides, mergedText) : cleanlyMerged(sides);
    const path = file.status === "renamed" ? file.path : theirs.path;
    const merged = {
      ...version ?? file,
      path,
      before: version ? [theirs] : file.before.map((one) => ({ ...one, path: theirs.path })),
    };
    const onBranch = path !== file.path || !isSame(merged, file) ? file : undefined;
    if (path !== theirs.path) return [{ ...merged, onBranch, status: "renamed" }];
    return isSame(merged, theirs) ? [] : [{ ...merged, onBranch, status: "modified" }];
  };
  const files = change.files.flatMap(onTarget);
  const remark = unfetched.length === 0
    ? undefined
    : `This partial clone lacks what ${ref} has done to ${
      firstFew(unfetched, 3)
    }, so only the branch's text was checked.`;
  return { ...change, remark, files, before: [target], after: withChanges(target, files) };
}
