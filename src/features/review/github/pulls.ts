// The pull requests that a job on GitHub is about: the one that it builds, or those that a push has merged.
import { fromBase64 } from "@exodus/bytes/base64.js";
import type { Change } from "../../../repo/change.ts";
import type { Commit } from "../../../repo/git/commits.ts";
import { treeEntries } from "../../../repo/git/listing.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import { blobText, git, tryGit } from "../../../repo/git/run.ts";
import { repositoryOf } from "../../../repo/workspace.ts";
import type { Environment } from "../../../system/environment.ts";
import { readText } from "../../../system/files.ts";
import { decodeText } from "../../../system/text.ts";
import type { Loss } from "../approval/loss.ts";
import type { Review } from "../review.ts";
import { GitHub } from "./api.ts";

export interface PullRequest {
  number: number;
  user: { login: string };
  base: { ref: string };
  head: { sha: string };
  merged_at?: string | null;
  merge_commit_sha?: string | null;
}

/** Each costs a request. */
const MAX_PUSHED_COMMITS = 100;

/** Undefined outside GitHub's jobs. */
export function gitHubOfJob(repository: Repository): GitHub | undefined {
  const slug = repository.env.variable("GITHUB_REPOSITORY");
  return slug ? new GitHub(repository, slug) : undefined;
}

/** A rebase or a squash leaves a branch's blob behind, where only GitHub still has it. */
export function blobOfJob(repository: Repository, oid: string | undefined): string | undefined {
  if (!oid) return undefined;
  if (tryGit(repository, ["cat-file", "-e", oid]) !== undefined) return blobText(repository, oid);
  try {
    const content = gitHubOfJob(repository)?.find<{ content: string }>(`/git/blobs/${oid}`)?.content;
    return content && decodeText(fromBase64(content.replaceAll("\n", "")));
  } catch {
    return undefined; // the loss is then reported as not covered
  }
}

export function builtPull(github: GitHub, env: Environment): PullRequest | undefined {
  const path = env.variable("GITHUB_EVENT_PATH");
  const event = JSON.parse((path && readText(path)) || "{}");
  const queued = /\/gh-readonly-queue\/.+\/pr-(\d+)-\w+$/.exec(event?.merge_group?.head_ref ?? "")?.[1];
  const number = /^\d+$/.exec(String(event?.pull_request?.number ?? queued))?.[0];
  return number ? github.get<PullRequest>(`/pulls/${number}`) : undefined;
}

/** None unless the job is of a push. */
export function mergedPulls(github: GitHub, { workspace: { repository }, base }: Review): PullRequest[] {
  if (repository.env.variable("GITHUB_EVENT_NAME") !== "push") return [];
  const range = `${base.fork.commit}..${base.head}`;
  const pushed = git(repository, ["rev-list", "--first-parent", `-${MAX_PUSHED_COMMITS}`, range, "--"]).trim().split(
    "\n",
  );
  const pulls = pushed.flatMap((commit) => github.list<PullRequest>(`/commits/${commit}/pulls`))
    .filter(({ merged_at, merge_commit_sha }) => merged_at && pushed.includes(merge_commit_sha ?? ""));
  return [...new Map(pulls.map((pull) => [pull.number, pull])).values()];
}

/** Newest first. A squash or a rebase leaves none of them in the clone. */
export function commitsOfPull(github: GitHub, { number }: PullRequest): Commit[] {
  return github.list<{ sha: string; commit: { message: string } }>(`/pulls/${number}/commits`)
    .map(({ sha, commit: { message } }) => ({ oid: sha, message, author: "", isMerge: false })).reverse();
}

/** On a push, a squash may have dropped what the pull request's commits said. */
export function withSquashedCommits(change: Change): Change {
  const { history, workspace } = change;
  const github = gitHubOfJob(repositoryOf(workspace));
  if (!github || !history) return change;
  const squashedInto = ({ oid }: Commit) => {
    try {
      return github.list<PullRequest>(`/commits/${oid}/pulls`)
        .filter(({ merged_at, merge_commit_sha }) => merged_at && merge_commit_sha === oid)
        .flatMap((pull) => commitsOfPull(github, pull));
    } catch {
      return []; // a failure to ask waives nothing
    }
  };
  return { ...change, history: { ...history, squashedInto } };
}

interface PullFile {
  filename: string;
  previous_filename?: string;
  status: string;
  sha: string;
}

interface MergeCommit {
  committer: { login: string } | null;
  commit: { verification?: { verified: boolean } };
}

/** The latest commit of the base that the pull request's own are built on. */
function forkOf(github: GitHub, { number }: PullRequest, { workspace: { repository }, base }: Review) {
  const commits = github.list<{ sha: string; parents?: { sha: string }[] }>(`/pulls/${number}/commits`);
  const starts = commits.flatMap(({ parents = [] }) => parents.map(({ sha }) => sha))
    .filter((sha) => /^\w+$/.test(sha) && !commits.some((one) => one.sha === sha))
    .flatMap((sha) => tryGit(repository, ["merge-base", sha, base.head])?.trim() ?? []);
  return starts.length > 0 ? git(repository, ["rev-list", "-1", "--topo-order", ...starts, "--"]).trim() : undefined;
}

/** The losses in the files that the pushed head has as this pull request left them. */
export function lossesOfPull(github: GitHub, pull: PullRequest, review: Review): Loss[] {
  const { workspace: { repository }, base } = review;
  const blobsAt = (commit: string) => new Map(treeEntries(repository, commit, "").map(({ path, oid }) => [path, oid]));
  const merge = pull.merge_commit_sha ?? "";
  const [atHead, atMerge] = [base.head, merge].map(blobsAt);
  const proposed = new Map(
    github.list<PullFile>(`/pulls/${pull.number}/files`).flatMap((file) => [
      ...file.status === "renamed" ? [[file.previous_filename, undefined] as const] : [],
      [file.filename, file.status === "removed" ? undefined : file.sha] as const,
    ]),
  );
  // Where the base had edited the file too, the merged text is GitHub's own work only if GitHub signed the commit.
  const { committer, commit } = github.get<MergeCommit>(`/commits/${merge}`);
  const isByGitHub = committer?.login === "web-flow" && commit.verification?.verified === true;
  const fork = forkOf(github, pull, review);
  const atFork = fork ? blobsAt(fork) : undefined;
  return review.losses.filter(({ path, rule, edit }) => {
    if (!proposed.has(path)) return false;
    const [from, to] = [atFork?.get(edit?.fromPath ?? path), proposed.get(path)];
    if (edit && atFork && from !== edit.from) {
      if (edit.isWithin([{ from: blobOfJob(repository, from), to: blobOfJob(repository, to) }])) return true;
      // The base has made the rule stricter since, so that the same edit loses more.
      if (rule) return false;
    }
    return atHead?.get(path) === to || (isByGitHub && atHead?.get(path) === atMerge?.get(path));
  });
}
