// The pull requests that a job on GitHub is about: the one that it builds, or those that a push has merged.
import type { Change } from "../../../repo/change.ts";
import type { Commit } from "../../../repo/git/commits.ts";
import { treeEntries } from "../../../repo/git/listing.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import { git } from "../../../repo/git/run.ts";
import { repositoryOf } from "../../../repo/workspace.ts";
import type { Environment } from "../../../system/environment.ts";
import { readText } from "../../../system/files.ts";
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
  return review.losses.filter(({ path }) =>
    proposed.has(path) &&
    (atHead?.get(path) === proposed.get(path) || (isByGitHub && atHead?.get(path) === atMerge?.get(path)))
  );
}
