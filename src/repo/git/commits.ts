// Commits: those of a range and what each one did, and the one that is being made.
import { readText, stat } from "../../system/files.ts";
import { type Difference, parseRaw, RAW } from "./differences.ts";
import { literalPathspecs } from "./listing.ts";
import { mergeHeads } from "./refs.ts";
import type { Repository } from "./repository.ts";
import { git, records, tryGit } from "./run.ts";

export interface Commit {
  /** Absent for a commit that is being made. */
  oid?: string;
  message: string;
  /** As in `Name <address>`. */
  author: string;
  isMerge: boolean;
}

/** What a finding about its message has in place of a path. */
export function labelOf({ oid }: Commit): string {
  return oid ? `commit ${oid.slice(0, 12)}` : "COMMIT_EDITMSG";
}

/** Without `from`, it is the one commit `to`. */
export interface CommitRange {
  from: string | undefined;
  to: string;
}

function log(repository: Repository, range: CommitRange, options: string[]): string[] {
  const commits = range.from ? [`${range.from}..${range.to}`] : ["-1", range.to];
  return records(
    git(repository, ["log", "-z", "--reverse", "--no-color", "--encoding=UTF-8", ...options, ...commits, "--"]),
  );
}

/** Oldest first. */
export function commitsSince(repository: Repository, range: CommitRange): Commit[] {
  return log(repository, range, ["--format=%H%n%P%n%an <%ae>%n%B"]).map((record) => {
    const [oid, parents = "", author = "", ...lines] = record.split("\n");
    return { oid, author, isMerge: parents.includes(" "), message: lines.join("\n").trim() };
  });
}

export interface Touch {
  /** Relative to `prefix`. */
  path: string;
  action: "create" | "modify" | "delete";
}

/** By commit id. A rename is a delete and a create, and a merge touches what differs from all its parents. */
export function touchesSince(repository: Repository, prefix: string, range: CommitRange): Map<string, Touch[]> {
  const options = ["--format=%H", "--name-status", "--no-renames", "--root", "-c", "--ignore-submodules=all"];
  const fields = log(repository, range, options).filter((field) => field !== "");
  const byCommit = new Map<string, Touch[]>();
  let touches: Touch[] = [];
  for (let next = 0; next < fields.length;) {
    const word = (fields[next++] ?? "").trim();
    if (/^[0-9a-f]{40,}$/.test(word)) {
      byCommit.set(word, touches = []);
      continue;
    }
    const path = fields[next++] ?? "";
    const action = /^A+$/.test(word) ? "create" : /^D+$/.test(word) ? "delete" : "modify";
    if (path.startsWith(prefix)) touches.push({ path: path.slice(prefix.length), action });
  }
  return byCommit;
}

/** The commits that `git log ARGS` lists, each with what `format` prints of it and with what it changed. */
export function logDifferences(
  repository: Repository,
  prefix: string,
  { format, args }: { format: string; args: string[] },
): { header: string; differences: Difference[] }[] {
  const options = ["--root", "--no-color", "--no-notes", "--encoding=UTF-8", `--format=${format}`];
  const fields = records(git(repository, ["log", ...RAW, ...options, ...args]));
  const commits = [];
  for (let next = 0; next < fields.length;) {
    const header = (fields[next++] ?? "").trimStart();
    const start = next;
    // A change is its status and one path, or two for a rename or a copy. The first status follows a line feed.
    for (let row: string; (row = (fields[next] ?? "").trimStart()).startsWith(":");) {
      fields[next] = row;
      next += / [RC]\d*$/.test(row) ? 3 : 2;
    }
    const differences = parseRaw(fields.slice(start, next).map((field) => `${field}\0`).join(""), prefix);
    if (header) commits.push({ header, differences });
  }
  return commits;
}

/** Whether the history of these commits has had this content at this path, which is relative to the git top. */
export function wasCommitted(repository: Repository, file: { path: string; oid: string }, commits: string[]): boolean {
  // Nearly always the content is new, and the walk can be spared.
  if (!file.oid || tryGit(repository, ["cat-file", "-e", file.oid]) === undefined) return false;
  const args = [
    "log",
    "--ignore-missing",
    "-m",
    "-s",
    "--no-ext-diff",
    "--format=%H",
    "-1",
    `--find-object=${file.oid}`,
  ];
  return git(repository, [...args, ...commits, ...literalPathspecs(file.path)]) !== "";
}

const MAX_FETCHED = 20;

function commitsNamedIn({ gitDir }: Repository, name: string): string[] {
  return readText(`${gitDir}/${name}`)?.match(/^[0-9a-f]{40,64}$/gm) ?? [];
}

/** The commits that a merge, cherry-pick or rebase under way is bringing in. */
export function incomingCommits(repository: Repository): string[] {
  return ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"].flatMap((name) => commitsNamedIn(repository, name));
}

/** Those of the last fetch, to which no ref need lead, as with a pull request's. */
export function fetchedCommits({ gitDir }: Repository): string[] {
  return readText(`${gitDir}/FETCH_HEAD`)?.match(/^[0-9a-f]{40,64}(?=\t)/gm)?.slice(0, MAX_FETCHED) ?? [];
}

/** Those of `made` that revert a commit and were not just replayed, and the one that a revert begun since is undoing. */
export function revertsSince(repository: Repository, time: number, made: string[]): string[] {
  const isBegun = (stat(`${repository.gitDir}/REVERT_HEAD`)?.mtime?.getTime() ?? 0) >= time;
  const args = ["log", "--no-walk", "--format=%H %at", "--grep=^This reverts commit ", ...made, "--"];
  const rows = made.length > 0 ? git(repository, args).split("\n").map((row) => row.split(" ")) : [];
  return [
    ...rows.flatMap(([id = "", authored]) => Number(authored) >= Math.floor(time / 1000) ? id : []),
    ...isBegun ? commitsNamedIn(repository, "REVERT_HEAD") : [],
  ];
}

/** Those that lead to `commit` and that no ref or work tree reaches any more, the latest first. */
export function abandonedCommits(repository: Repository, commit: string): string[] {
  const args = ["rev-list", "--ignore-missing", "--topo-order", "--max-count=100", commit, "--not", "--all", "--"];
  return git(repository, args).split("\n").filter(Boolean);
}

const SCISSORS = /^(\S+) -{24} >8 -{24}$/m;
/** Amending a merge leaves no other sign of it. */
const MERGE_SUBJECT = /^Merge (branch(es)?|remote-tracking branch|tag|commit) '|^Merge pull request #/;

function cleanupSettings(repository: Repository): { mode: string; commentSign: string } {
  const names = "^(commit\\.cleanup|core\\.comment(char|string))$";
  const rows = records(tryGit(repository, ["config", "-z", "--get-regexp", names]) ?? "").reverse();
  const last = (section: string) => rows.find((row) => row.startsWith(section))?.split("\n")[1];
  return { mode: last("commit.") ?? "default", commentSign: last("core.") || "#" };
}

function cleaned(repository: Repository, written: string): string {
  const text = written.replace(/\r\n/g, "\n");
  const { mode, commentSign } = cleanupSettings(repository);
  const scissors = SCISSORS.exec(text);
  // Git tells its hooks that no editor ran. It then keeps a line such as `#12 Fix the parser`.
  const stripsComments = mode === "strip" || (mode === "default" && repository.env.variable("GIT_EDITOR") !== ":");
  const sign = commentSign === "auto" ? scissors?.[1] ?? /^([#;@!$%^&|:])$/m.exec(text)?.[1] ?? "#" : commentSign;
  return text.slice(0, scissors?.index).split("\n").filter((line) => !(stripsComments && line.startsWith(sign)))
    .map((line) => line.trimEnd()).join("\n").replace(/\n{3,}/g, "\n\n").trim();
}

/** The commit that a commit-msg hook is asked about, as git is going to store it. */
export function commitInProgress(repository: Repository, written: string): Commit {
  const message = cleaned(repository, written);
  const author = `${repository.env.variable("GIT_AUTHOR_NAME") ?? ""} <${
    repository.env.variable("GIT_AUTHOR_EMAIL") ?? ""
  }>`;
  return { message, author, isMerge: mergeHeads(repository).length > 0 || MERGE_SUBJECT.test(message) };
}
