// What a branch does to its target once it is merged. Where both have edited one file, that is neither side's text:
// two edits that are harmless apart may together loosen a rule.
import { isSameJson } from "../system/collections.ts";
import { writeAtomic } from "../system/files.ts";
import { withTemporaryFolderSync } from "../system/temporary.ts";
import { decodeText } from "../system/text.ts";
import { type Change, type ChangedFile, pathsOf, targetBaseOf, withChanges } from "./change.ts";
import { type FileMove, movesBetween } from "./git/differences.ts";
import type { Repository } from "./git/repository.ts";
import { blobText, git, gitCommand } from "./git/run.ts";
import { commitTree, type Version } from "./tree.ts";
import { repositoryOf } from "./workspace.ts";

interface Sides {
  base: string;
  ours: string;
  theirs: string;
}

/** As git merges them. A conflict goes to `ours`, so that nothing which that side would undo is overlooked. */
export function mergedText(repository: Repository, sides: Sides): string {
  return withTemporaryFolderSync((folder) => {
    const files = (["ours", "base", "theirs"] as const).map((side) => {
      writeAtomic(`${folder}/${side}`, sides[side], { durable: false });
      return `${folder}/${side}`;
    });
    const { success, stdout } = gitCommand(repository, ["merge-file", "-p", "--ours", ...files]).outputSync();
    return success ? decodeText(stdout) : sides.ours; // git merges no binary file
  });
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

function mergedVersion(repository: Repository, base: Version | undefined, ours: Version, theirs: Version): Version {
  if (!base || isSame(base, theirs) || isSame(ours, theirs)) return ours;
  if (isSame(base, ours)) return theirs;
  const [baseText, ourText, theirText] = [base, ours, theirs].map((one) => one.source && storedText(repository, one));
  if (baseText === undefined || ourText === undefined || theirText === undefined) return ours;
  const text = mergedText(repository, { base: baseText, ours: ourText, theirs: theirText });
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  return { path: ours.path, mode, source: text === theirText ? theirs.source : { text } };
}

/**
 * The change of a branch, against the commit whose rules judge it. Files for which `needsMerge` holds are merged with
 * that commit's. The others are taken as the branch has them.
 */
export function mergedChange(change: Change, needsMerge: (path: string) => boolean): Change {
  const { workspace } = change;
  const repository = repositoryOf(workspace);
  const { commit, fork } = targetBaseOf(change);
  if (commit === fork.commit) return change;
  const target = commitTree(workspace, commit);
  let theirMoves: FileMove[] | undefined;
  // Git carries an edit over to a file that the target has renamed.
  const renamed = (path: string) => {
    theirMoves ??= movesBetween(repository, workspace.prefix, { from: fork.commit, to: commit });
    return target.version(theirMoves.find(({ from }) => from === path)?.to ?? path);
  };
  const onTarget = (file: ChangedFile): ChangedFile[] => {
    const [base] = file.before;
    const theirs = base ? target.version(base.path) ?? renamed(base.path) : target.version(file.path);
    if (file.status === "deleted") return theirs ? [{ path: theirs.path, status: "deleted", before: [theirs] }] : [];
    if (!theirs) return [{ ...file, status: "added", before: [] }];
    const path = file.status === "renamed" ? file.path : theirs.path;
    const merged = { ...mergedVersion(repository, base, file, theirs), path, before: [theirs] };
    if (path !== theirs.path) return [{ ...merged, status: "renamed" }];
    return isSame(merged, theirs) ? [] : [{ ...merged, status: "modified" }];
  };
  const files = change.files.flatMap((file) => pathsOf({ files: [file] }).some(needsMerge) ? onTarget(file) : file);
  return { ...change, files, before: [target], after: withChanges(target, files) };
}
