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

function movesAmong(differences: Difference[]): FileMove[] {
  return differences.flatMap(({ before, after }) =>
    before && after && before.path !== after.path ? { from: before.path, to: after.path } : []
  );
}

export function movesBetween(repository: Repository, prefix: string, range: { from: string; to: string }): FileMove[] {
  return movesAmong(commitDifferences(repository, prefix, range));
}

/** From a commit to the tracked files of the work tree. */
export function renamesSince(repository: Repository, prefix: string, commit: string): FileMove[] {
  return movesAmong(workTreeDifferences(repository, prefix, commit));
}

/** How many fields stand before the path in each kind of `status --porcelain=v2` row. */
const STATUS_FIELDS: Record<string, number> = { "1": 8, "2": 9, "u": 10, "?": 1 };

interface StatusRow {
  /** `1` changed, `2` renamed, `u` in conflict, `?` untracked, or `#` for a header. */
  kind: string;
  word(index: number): string;
  path: string;
  oldPath: string;
}

/** Unlike `git diff`, `git status` can be told not to write the index. The path of a nested repository ends in a slash. */
function statusRows(repository: Repository, prefix: string, options: string[]): StatusRow[] {
  const args = ["status", "--porcelain=v2", "-z", "--untracked-files=all", "--ignore-submodules=all", ...options];
  const fields = records(git(repository, [...args, ...literalPathspecs(prefix)], { readsWorkTree: true }));
  const rows: StatusRow[] = [];
  for (let next = 0; next < fields.length;) {
    const words = (fields[next++] ?? "").split(" ");
    const [kind = ""] = words;
    const path = words.slice(STATUS_FIELDS[kind]).join(" ").slice(prefix.length);
    const oldPath = kind === "2" ? (fields[next++] ?? "").slice(prefix.length) : path;
    rows.push({ kind, word: (index) => words[index] ?? "", path, oldPath });
  }
  return rows;
}

function differenceOf({ kind, word, path, oldPath }: StatusRow): Difference {
  return kind === "u"
    ? { before: entry(word(4), word(8), path), after: entry(word(6), "", path) }
    : { before: entry(word(3), word(6), oldPath), after: entry(word(5), "", path) };
}

/** The work tree against HEAD. */
export function uncommittedDifferences(
  repository: Repository,
  prefix: string,
): { tracked: Difference[]; untracked: string[] } {
  const rows = statusRows(repository, prefix, ["--find-renames"]);
  return {
    tracked: rows.filter(({ kind }) => kind !== "?").map(differenceOf),
    untracked: rows.filter(({ kind, path }) => kind === "?" && !path.endsWith("/")).map(({ path }) => path),
  };
}

interface StatusEntry {
  path: string;
  /** What HEAD has there. */
  committed?: Entry;
  isStaged?: boolean;
  /** What the index has there, where that is neither HEAD's nor what is on disk. */
  onlyStaged?: Entry;
}

/** HEAD, each path that differs from it in the index or on disk, and each untracked repository, from one git process. */
export function workTreeStatus(repository: Repository, prefix: string): { head?: string; entries: StatusEntry[] } {
  const entries = new Map<string, StatusEntry>();
  let head: string | undefined;
  for (const row of statusRows(repository, prefix, ["--no-renames", "--branch", "--no-ahead-behind"])) {
    const { kind, word, path } = row;
    if (kind === "#") head ??= word(1) === "branch.oid" ? /^[0-9a-f]+$/.exec(word(2))?.[0] : undefined;
    else if (kind !== "?") {
      const onlyStaged = kind === "1" && /^[AM][MD]$/.test(word(1)) ? entry(word(4), word(7), path) : undefined;
      entries.set(path, { path, committed: differenceOf(row).before, isStaged: word(1)[0] !== ".", onlyStaged });
    } // After `git rm --cached` a file is both deleted and untracked.
    else if (!entries.has(path)) entries.set(path, { path });
  }
  return { head, entries: [...entries.values()] };
}
