// Tier A: a person's approving review of a pull request stands for a signed approval.
import type { Commit } from "../../../repo/git/commits.ts";
import { mergeBase } from "../../../repo/git/refs.ts";
import { git } from "../../../repo/git/run.ts";
import { messageOf, UserError } from "../../../system/errors.ts";
import { lossesAsIn } from "../approval/by_signature.ts";
import { type ApprovalSearch, type Loss, lossesBeyond } from "../approval/loss.ts";
import type { Review } from "../review.ts";
import type { GitHub } from "./api.ts";
import { demandsReview, protectionOf, unownedGovernance } from "./protection.ts";
import { builtPull, commitsOfPull, gitHubOfJob, lossesOfPull, mergedPulls, type PullRequest } from "./pulls.ts";

interface PullReview {
  user: { login: string; type: string } | null;
  state: string;
  commit_id: string | null;
}

interface GitHubSearch extends ApprovalSearch {
  isTierA: boolean;
  /** Those of the pull requests that a push has merged. */
  commits: Commit[];
}

function mayWrite(github: GitHub, login: string): boolean {
  const access = github.find<{ permission: string }>(`/collaborators/${encodeURIComponent(login)}/permission`);
  return access?.permission === "admin" || access?.permission === "write";
}

function approverOf(github: GitHub, pull: PullRequest): string | undefined {
  // Reviews come oldest first. A comment leaves a reviewer's verdict as it was.
  const latest = new Map<string, PullReview>();
  for (const review of github.list<PullReview>(`/pulls/${pull.number}/reviews`)) {
    const isVerdict = review.state !== "COMMENTED" && review.state !== "PENDING";
    if (isVerdict && review.user?.type === "User") latest.set(review.user.login, review);
  }
  latest.delete(pull.user.login);
  return [...latest].find(([login, { state, commit_id }]) =>
    state === "APPROVED" && commit_id === pull.head.sha && mayWrite(github, login)
  )?.[0];
}

/** The head, or the commit that it merges into the base, as in the checkout that GitHub makes by default. */
function isChecked({ head: { sha } }: PullRequest, { workspace: { repository }, base }: Review): boolean {
  const parents = git(repository, ["rev-parse", `${base.head}^@`]).trim();
  return sha === base.head || parents === `${base.fork.commit}\n${sha}`;
}

/** GitHub shows a branch against the commit at which it left its base, which may have grown stricter since. */
async function lossesShown({ head: { sha } }: PullRequest, review: Review): Promise<Loss[]> {
  const fork = mergeBase(review.workspace.repository, review.base.commit, sha);
  if (!fork || fork === review.base.commit) return review.losses;
  return lossesAsIn(review, await review.between({ base: fork, head: sha }));
}

async function search(github: GitHub, review: Review, found: GitHubSearch): Promise<void> {
  const { workspace: { repository, prefix }, base } = review;
  const merged = mergedPulls(github, review);
  found.commits = merged.flatMap((pull) => commitsOfPull(github, pull));
  if (unownedGovernance(repository, base.commit, prefix).length > 0) return;
  const built = builtPull(github, repository.env);
  for (const pull of built ? [built] : merged) {
    if (!demandsReview(protectionOf(github, pull.base.ref, { isAdmin: false }))) continue;
    found.isTierA = true;
    if (built && !isChecked(built, review)) {
      found.problems.push("The pull request's latest commit is not the one being checked.");
      return;
    }
    const by = approverOf(github, pull);
    if (!by) continue;
    const covered = built ? await lossesShown(built, review) : lossesOfPull(github, pull, review);
    const [beyond] = lossesBeyond(review.losses, covered);
    if (beyond && merged.length < 2) {
      const cure = built ? ` Merge ${pull.base.ref} into the branch, and have it reviewed again.` : "";
      found.problems.push(`The review by ${by} did not show what ${beyond.path} loses now.${cure}`);
    }
    found.approvals.push({ method: "review", by, commit: pull.head.sha, covered });
  }
}

/** A failure to ask is a problem, and never an approval. */
export async function searchGitHub(review: Review): Promise<GitHubSearch> {
  const found: GitHubSearch = { isTierA: false, approvals: [], commits: [], problems: [] };
  const github = gitHubOfJob(review.workspace.repository);
  try {
    if (github) await search(github, review, found);
  } catch (error) {
    found.problems.push(`No approval on GitHub could be counted. ${messageOf(error)}.`);
    if (error instanceof UserError) found.problems.push(error.hint);
  }
  return found;
}
