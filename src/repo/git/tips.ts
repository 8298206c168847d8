// The commits at the ends of a repository's branches and stashes, from which one can later tell which commits are new.
import { reachable } from "../../system/collections.ts";
import { foldersFrom, stat } from "../../system/files.ts";
import type { Repository } from "./repository.ts";
import { git, gitCommand, tryGit } from "./run.ts";

/** Only a recent commit can be taken for a new one, so older branches and stashes are left out. */
const MAX_BRANCHES = 100;
const MAX_STASHES = 10;
/** A ref that moves within a clock's tick of the last look could leave the same time. */
const SETTLING_MS = 50;

export interface Tips {
  /** Local and remote-tracking ones, the latest first. */
  branches: string[];
  stashes: string[];
  /** When the files behind them had last changed. Absent if that was too recent to rely on. */
  changed?: number;
}

/** Git writes a ref by renaming a file, which moves the time of its folder. */
function lastChange({ commonDir }: Repository): number {
  const places = [...foldersFrom(`${commonDir}/refs`), `${commonDir}/packed-refs`, `${commonDir}/reftable`];
  return Math.max(...places.map((place) => stat(place)?.mtime?.getTime() ?? 0));
}

/** Git is asked only if a ref has changed since `earlier`. */
export function readTips(repository: Repository, earlier?: Tips): Tips {
  const changed = lastChange(repository);
  if (earlier?.changed === changed) return earlier;
  const isSettled = Date.now() - changed > SETTLING_MS && changed % 1000 !== 0;
  const lines = (output = "") => [...new Set(output.split("\n").filter(Boolean))];
  const latest = ["--sort=-committerdate", `--count=${MAX_BRANCHES}`, "--format=%(objectname)"];
  const stashes = ["--walk-reflogs", `--max-count=${MAX_STASHES}`, "--ignore-missing", "refs/stash", "--"];
  return {
    branches: lines(git(repository, ["for-each-ref", ...latest, "refs/heads", "refs/remotes"])),
    stashes: lines(tryGit(repository, ["rev-list", ...stashes])),
    changed: isSettled ? changed : undefined,
  };
}

/** The HEAD of each work tree. */
export function checkedOutCommits(repository: Repository): string[] {
  return git(repository, ["worktree", "list", "--porcelain"]).match(/(?<=^HEAD )\w+$/gm) ?? [];
}

/** The parents of each. */
export type MadeCommits = Map<string, string[]>;

export interface RefsAt {
  time: number;
  head?: string;
  tips: Tips;
}

function ownAddress(repository: Repository): string | undefined {
  const { stdout } = gitCommand(repository, ["var", "GIT_COMMITTER_IDENT"]).outputSync();
  return /<(.*)>/.exec(new TextDecoder().decode(stdout))?.[1];
}

/** By `git commit`, as against a command that replays commits. */
export function hasCommittedSince({ gitDir }: Repository, time: number): boolean {
  return (stat(`${gitDir}/COMMIT_EDITMSG`)?.mtime?.getTime() ?? 0) >= time;
}

/**
 * The commits that were written here between two moments. One that a remote has was fetched, unless it was pushed. One
 * that a rebase, a cherry-pick or `git am` has only replayed keeps the time of its writing, and one that `git subtree`
 * has squashed names its source.
 */
export function commitsMade(repository: Repository, before: RefsAt, after: RefsAt): MadeCommits {
  const old = [before.head ?? [], before.tips.branches, before.tips.stashes].flat();
  const fresh = [after.head ?? [], after.tips.branches].flat().filter((commit) => !old.includes(commit));
  if (fresh.length === 0) return new Map();
  const range = ["--ignore-missing", `--since=@${Math.floor(before.time / 1000)}`, ...fresh, "--not", ...old];
  const format = "--format=%H %P%x00%ce%x00%at%x00%(trailers:key=git-subtree-split,separator=%x20)";
  const rows = git(repository, ["log", format, ...range, "--"]).split("\n").filter(Boolean);
  if (rows.length === 0) return new Map();
  const unpushed = git(repository, ["rev-list", ...range, "--remotes", "--"]);
  const hasCommitted = hasCommittedSince(repository, before.time);
  const own = hasCommitted ? ownAddress(repository) : undefined;
  return new Map(rows.flatMap((row) => {
    const [ids = "", address, authored, split] = row.split("\0");
    const [id = "", ...parents] = ids.trim().split(" ");
    const isReplayed = (split && parents.length < 2) ||
      (!hasCommitted && Number(authored) < Math.floor(before.time / 1000));
    return !isReplayed && (unpushed.includes(id) || address === own) ? [[id, parents] as const] : [];
  }));
}

/** The commit itself or, if it was made, the nearest ancestors that were not. */
export function startingPoints(commit: string, made: MadeCommits): string[] {
  return reachable([commit], (one) => made.get(one) ?? []).filter((one) => !made.has(one));
}
