// What changed between two states of a repository. Paths are relative to `prefix`, a folder below the git top.
import { UserError } from "../../system/errors.ts";
import { type Entry, literalPathspecs } from "./listing.ts";
import type { Repository } from "./repository.ts";
import { git, records } from "./run.ts";

/** A side is absent where the file is. In the work tree a file has no id, so `after.oid` is "". */
export interface Difference {
  before: Entry | undefined;
  after: Entry | undefined;
}

// Raw output ignores the user's colour, prefix and diff-tool settings. The rest is pinned here.
export const RAW = [
  "--raw",
  "-z",
  "--no-abbrev",
  "--find-renames",
  "--no-ext-diff",
  "--no-textconv",
  "--ignore-submodules=all",
];

/** Where the file is now or, if it was deleted, where it was. */
export function pathOfDifference({ before, after }: Difference): string {
  return (after ?? before)?.path ?? "";
}

function entry(mode: string, oid: string, path: string): Entry | undefined {
  return /^0+$/.test(mode) ? undefined : { mode, oid, path };
}

export function parseRaw(output: string, prefix: string): Difference[] {
  const fields = records(output);
  const differences: Difference[] = [];
  for (let next = 0; next < fields.length;) {
    const header = (fields[next++] ?? "").replace(":", "");
    const [oldMode = "", newMode = "", oldOid = "", newOid = "", status = ""] = header.split(" ");
    const oldPath = (fields[next++] ?? "").slice(prefix.length);
    const newPath = /^[RC]/.test(status) ? (fields[next++] ?? "").slice(prefix.length) : oldPath;
    if (status === "U") {
      throw new UserError(`${newPath} has a merge conflict, so the index cannot be checked`, {
        hint: "Resolve it and `git add` it, then try again.",
      });
    }
    differences.push({ before: entry(oldMode, oldOid, oldPath), after: entry(newMode, newOid, newPath) });
  }
  return differences;
}

/** The index against a commit, or against HEAD. Not naming HEAD is what lets the first commit work. */
export function stagedDifferences(repository: Repository, prefix: string, against?: string): Difference[] {
  const args = ["diff", "--cached", ...RAW, ...(against ? [against] : []), ...literalPathspecs(prefix)];
  return parseRaw(git(repository, args), prefix);
}

/** The work tree against a commit. It may list a file that was only touched, since it leaves the index as it is. */
export function workTreeDifferences(repository: Repository, prefix: string, against: string): Difference[] {
  const args = ["diff-index", ...RAW, against, ...literalPathspecs(prefix)];
  return parseRaw(git(repository, args, { readsWorkTree: true }), prefix);
}

/** The paths that `git add -N` announced. The index holds each as an empty file, and a commit leaves it out. */
export function intendedPaths(repository: Repository, prefix: string): Set<string> {
  const staged = (flag: string) =>
    records(git(repository, ["diff", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=A", flag]));
  const real = new Set(staged("--ita-invisible-in-index"));
  const intended = staged("--ita-visible-in-index").filter((path) => !real.has(path) && path.startsWith(prefix));
  return new Set(intended.map((path) => path.slice(prefix.length)));
}

/** Without `from`, everything in `to` is new. */
export function commitDifferences(
  repository: Repository,
  prefix: string,
  range: { from: string | undefined; to: string },
): Difference[] {
  const commits = range.from ? [range.from, range.to] : ["--root", "--no-commit-id", range.to];
  return parseRaw(git(repository, ["diff-tree", "-r", ...RAW, ...commits, ...literalPathspecs(prefix)]), prefix);
}

export interface FileMove {
  from: string;
  to: string;
}

export function movesBetween(repository: Repository, prefix: string, range: { from: string; to: string }): FileMove[] {
  return commitDifferences(repository, prefix, range).flatMap(({ before, after }) =>
    before && after && before.path !== after.path ? { from: before.path, to: after.path } : []
  );
}

/** How many fields stand before the path in each kind of `status --porcelain=v2` row. */
const STATUS_FIELDS: Record<string, number> = { "1": 8, "2": 9, "u": 10, "?": 1 };

/** The work tree against HEAD. Unlike `git diff`, `git status` can be told not to write the index. */
export function uncommittedDifferences(
  repository: Repository,
  prefix: string,
): { tracked: Difference[]; untracked: string[] } {
  const args = ["status", "--porcelain=v2", "-z", "--untracked-files=all", "--find-renames", "--ignore-submodules=all"];
  const rows = records(git(repository, [...args, ...literalPathspecs(prefix)], { readsWorkTree: true }));
  const tracked: Difference[] = [];
  const untracked: string[] = [];
  for (let next = 0; next < rows.length;) {
    const words = (rows[next++] ?? "").split(" ");
    const [kind = ""] = words;
    const word = (index: number) => words[index] ?? "";
    const path = words.slice(STATUS_FIELDS[kind]).join(" ").slice(prefix.length);
    const oldPath = kind === "2" ? (rows[next++] ?? "").slice(prefix.length) : path;
    // A name that ends in a slash is a repository nested in this one.
    if (kind === "?" && !path.endsWith("/")) untracked.push(path);
    if (kind === "u") tracked.push({ before: entry(word(4), word(8), path), after: entry(word(6), "", path) });
    if (kind === "1" || kind === "2") {
      tracked.push({ before: entry(word(3), word(6), oldPath), after: entry(word(5), "", path) });
    }
  }
  return { tracked, untracked };
}
