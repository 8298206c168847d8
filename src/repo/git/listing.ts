// Which paths a commit, the index and the work tree hold. Paths are relative to `prefix`, a folder below the git top.
import { stat } from "../../system/files.ts";
import { relative } from "../../system/paths.ts";
import type { Repository } from "./repository.ts";
import { git, records, tryGit } from "./run.ts";

export interface Entry {
  path: string;
  mode: string;
  oid: string;
}

export interface IndexEntry extends Entry {
  /** Left out of the work tree by a sparse checkout. */
  isSparse: boolean;
}

/** Not a link, and not a submodule. */
export function isRegularFile(mode: string): boolean {
  return mode.startsWith("100");
}

export function literalPathspecs(prefix: string, paths = [""]): string[] {
  return ["--", ...paths.map((path) => prefix + path).map((path) => path ? `:(literal)${path}` : ".")];
}

function splitRow(row: string, prefix: string): [fields: string[], path: string] {
  const tab = row.indexOf("\t");
  return [row.slice(0, tab).split(" "), row.slice(tab + 1 + prefix.length)];
}

/** `holding` keeps only paths with that text, and spares a large repository the parsing of the rest. */
export function treeEntries(repository: Repository, commit: string, prefix: string, holding = ""): Entry[] {
  const rows = records(git(repository, ["ls-tree", "-r", "-z", commit, ...literalPathspecs(prefix)]));
  return rows.filter((row) => row.includes(holding)).map((row) => {
    const [[mode = "", , oid = ""], path] = splitRow(row, prefix);
    return { path, mode, oid };
  });
}

/** One entry a path, although a conflict has up to three. */
export function indexEntries(repository: Repository, prefix: string, holding = ""): IndexEntry[] {
  const rows = records(git(repository, ["ls-files", "--stage", "-t", "-z", ...literalPathspecs(prefix)]));
  return rows.filter((row) => row.includes(holding)).map((row) => {
    const [[tag, mode = "", oid = ""], path] = splitRow(row, prefix);
    return { path, mode, oid, isSparse: tag === "S" };
  }).filter((entry, index, entries) => entry.path !== entries[index - 1]?.path);
}

/** Those that `git status` is told to pass over, by `assume-unchanged` or, outside a sparse checkout, `skip-worktree`. */
export function overlookedEntries(repository: Repository, prefix: string): Entry[] {
  const tags = stat(`${repository.gitDir}/info/sparse-checkout`) ? /^h/ : /^[hsS]/;
  const rows = records(git(repository, ["ls-files", "--stage", "-v", "-z", ...literalPathspecs(prefix)]));
  return rows.filter((row) => tags.test(row)).map((row) => {
    const [[, mode = "", oid = ""], path] = splitRow(row, prefix);
    return { path, mode, oid };
  });
}

/** Tracked files, and untracked ones that are not ignored. */
export function visibleFiles(repository: Repository, prefix: string, pathspecs: string[]): string[] {
  const args = ["ls-files", "--cached", "--others", "--exclude-standard", "-z", ...pathspecs];
  const paths = records(git(repository, args)).filter((path) => path.startsWith(prefix) && !path.endsWith("/"));
  return [...new Set(paths)].map((path) => path.slice(prefix.length));
}

/** What `git add -A` would leave in the index, with the mode that each has there now: "" if it is untracked. */
export function workTreeEntries(repository: Repository, prefix: string): Omit<Entry, "oid">[] {
  const args = ["ls-files", "--stage", "--others", "--deleted", "--exclude-standard", "-t", "-z"];
  const modes = new Map<string, string>();
  for (const row of records(git(repository, [...args, ...literalPathspecs(prefix)]))) {
    const [[tag, mode = ""], path] = row.startsWith("? ")
      ? [["?"], row.slice(2 + prefix.length)]
      : splitRow(row, prefix);
    // A deleted file has a second row. A name that ends in a slash is a repository nested in this one.
    if (tag === "R") modes.delete(path);
    else if (path && !path.endsWith("/")) modes.set(path, mode);
  }
  return [...modes].map(([path, mode]) => ({ path, mode }));
}

/** For an absolute path in the work tree, which need not exist. A tracked file is never ignored. */
export function isIgnored(repository: Repository, path: string): boolean {
  return tryGit(repository, ["check-ignore", "--quiet", "--", `./${relative(repository.top, path)}`]) !== undefined;
}

export function isLinkInIndex(repository: Repository, path: string): boolean {
  const pathspec = `:(literal)${relative(repository.top, path)}`;
  return git(repository, ["ls-files", "--stage", "--", pathspec]).startsWith("120000 ");
}
