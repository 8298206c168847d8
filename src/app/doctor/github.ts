// What only GitHub can say: which trust tier a repository has reached, and whether a commit is fit to release.
import { KEY_STEPS } from "../../features/review/approval/advice.ts";
import { signersAt, signingKey, sshKeygen } from "../../features/review/approval/signatures.ts";
import { type GitHub, PLAN_ADVICE } from "../../features/review/github/api.ts";
import {
  ACTIONS_APP,
  bindingProtection,
  type BranchProtection,
  demandsReview,
  protectionOf,
  unownedGovernance,
} from "../../features/review/github/protection.ts";
import { requireCommit } from "../../repo/git/refs.ts";
import type { Repository } from "../../repo/git/repository.ts";
import type { Environment } from "../../system/environment.ts";
import { stat } from "../../system/files.ts";
import { runProgram } from "../../system/programs.ts";
import { enforcingJobsIn } from "./commits.ts";
import { type DoctorFinding, note, ok, problem } from "./diagnosis.ts";

export type TrustTier = "A" | "B" | "C";

interface GitHubTrust {
  tier: TrustTier;
  branch: string;
  checks: DoctorFinding[];
  /** What a new ruleset could supply for the wanted tier. */
  missing: { jobs: string[]; review: boolean };
}

interface Demand {
  id: string;
  tiers: TrustTier[];
  isMet: boolean;
  claim: string;
  help: string;
}

/** A key that an agent with your file access could sign with. */
function isPlainKey(env: Environment, key: string): boolean {
  const path = key.replace(/\.pub$/, "");
  if (!stat(path)?.isFile) return false;
  const args = ["-y", "-P", "", "-f", path];
  const { success, stdout, stderr } = runProgram(sshKeygen(env), { args, stdin: "null" });
  return success ? !stdout.startsWith("sk-") : /UNPROTECTED/.test(stderr);
}

interface Facts {
  branch: string;
  jobs: string[];
  /** Those of `jobs` that a merge does not wait for. */
  looseJobs: string[];
  hasSigners: boolean;
  key: string | undefined;
  needsReview: boolean;
  unowned: string[];
  /** GitHub skips a line of CODEOWNERS that it cannot use, such as one with an unknown owner. */
  ownerErrors: number;
  /** Undefined where GitHub does not say. */
  isAdmin: boolean | undefined;
  /** The check and the review are both demanded by rulesets that this account cannot bypass. */
  isBound: boolean;
  /** Whether the repository's plan can protect a branch. */
  isOffered: boolean;
}

function factsOf(github: GitHub, repository: Repository, prefix: string): Facts {
  const about = github.get<{ default_branch: string; permissions?: { admin: boolean } }>("");
  const branch = about.default_branch;
  const isAdmin = about.permissions?.admin;
  const protection = protectionOf(github, branch, { isAdmin: isAdmin === true });
  const base = requireCommit(repository, `refs/remotes/origin/${branch}`);
  const jobs = enforcingJobsIn(repository.top);
  const looseUnder = ({ checks }: BranchProtection) =>
    jobs.filter((job) => !checks.some(({ context, app }) => context === job && app === ACTIONS_APP));
  const binding = bindingProtection(github, protection);
  return {
    branch,
    jobs,
    looseJobs: looseUnder(protection),
    hasSigners: Boolean(signersAt(repository, base)),
    key: signingKey(repository),
    needsReview: demandsReview(protection),
    unowned: unownedGovernance(repository, base, prefix),
    ownerErrors: github.find<{ errors?: unknown[] }>("/codeowners/errors")?.errors?.length ?? 0,
    isAdmin,
    isBound: demandsReview(binding) && looseUnder(binding).length === 0,
    isOffered: protection.isOffered,
  };
}

function demandsOf(
  env: Environment,
  { branch, jobs, looseJobs, hasSigners, key, needsReview, unowned, ownerErrors, isAdmin, isBound, isOffered }: Facts,
): Demand[] {
  const ifOffered = (help: string) => isOffered ? help : PLAN_ADVICE;
  return [{
    id: "required_check",
    tiers: ["A", "B"],
    isMet: jobs.length > 0 && looseJobs.length === 0,
    claim: `the Aegis job is a required check of ${branch}, pinned to GitHub Actions`,
    help: ifOffered(
      jobs.length > 0 ? "Run `aegis doctor --github --tier B --apply`." : "Run `aegis init --ci`, and merge that.",
    ),
  }, {
    id: "signers",
    tiers: ["B"],
    isMet: hasSigners,
    claim: `allowed_signers on ${branch} lists a key`,
    help: "Merge a top-level allowed_signers with the line `YOUR_EMAIL YOUR_PUBLIC_KEY`, then fetch.",
  }, {
    id: "signing_key",
    tiers: ["B"],
    isMet: key !== undefined && !isPlainKey(env, key),
    claim: "your signing key is not a plain readable file",
    help: key ? "Give it a passphrase (`ssh-keygen -p`), or use a hardware key." : `Run ${KEY_STEPS}.`,
  }, {
    id: "required_review",
    tiers: ["A"],
    isMet: needsReview,
    claim: "a code owner must review, stale reviews are dismissed, and the last push needs approval",
    help: ifOffered("Run `aegis doctor --github --tier A --apply`."),
  }, {
    id: "code_owners",
    tiers: ["A"],
    isMet: unowned.length === 0,
    claim: "CODEOWNERS covers the governance set",
    help: `Give an owner to ${unowned.slice(0, 8).join(", ")}. The line \`* @OWNER\` covers everything.`,
  }, {
    id: "agent_identity",
    tiers: ["A"],
    isMet: isAdmin === false,
    claim: "the account that gh uses here is no administrator",
    help: "Give agents an account or token without admin rights, and run this as that account.",
  }, {
    id: "valid_owners",
    tiers: ["A"],
    isMet: ownerErrors === 0,
    claim: "GitHub finds no error in CODEOWNERS",
    help: "Open the file on GitHub, which marks each error. An owner needs write access.",
  }, {
    id: "no_bypass",
    tiers: ["A"],
    isMet: isBound,
    claim: "rulesets that this account cannot bypass demand the check and the review",
    help: ifOffered("Once rulesets demand both, take this account, its teams and its role off their bypass lists."),
  }];
}

export function examineTrust(github: GitHub, repository: Repository, prefix: string, wanted?: TrustTier): GitHubTrust {
  const facts = factsOf(github, repository, prefix);
  const demands = demandsOf(repository.env, facts);
  const isReached = (tier: TrustTier) => demands.every(({ tiers, isMet }) => isMet || !tiers.includes(tier));
  const tier = (["A", "B"] as const).find(isReached) ?? "C";
  const checks = demands.map(({ id, tiers, isMet, claim, help }) => {
    if (isMet) return ok(id, `Met: ${claim}`);
    const isWanted = wanted && tier !== "A" && tiers.includes(wanted);
    return (isWanted ? problem : note)(id, `Not met, for tier ${tiers.join(" and ")}: ${claim}`, help);
  });
  const missing = { jobs: wanted === "C" ? [] : facts.looseJobs, review: wanted === "A" && !facts.needsReview };
  return { tier, branch: facts.branch, checks, missing: facts.isOffered ? missing : { jobs: [], review: false } };
}

interface CheckResult {
  name: string;
  outcome: string;
}

function resultsOf(github: GitHub, commit: string): CheckResult[] {
  const runs = github.list<{ name: string; status: string; conclusion: string | null }>(
    `/commits/${commit}/check-runs`,
    "check_runs",
  );
  const statuses = github.list<{ context: string; state: string }>(`/commits/${commit}/status`, "statuses");
  return [
    ...runs.map(({ name, status, conclusion }) => ({ name, outcome: conclusion ?? status })),
    ...statuses.map(({ context, state }) => ({ name: context, outcome: state })),
  ];
}

/** It is on the default branch, and everything that checked it passed. */
export function examineRelease(github: GitHub, commit: string): DoctorFinding[] {
  const { default_branch: branch } = github.get<{ default_branch: string }>("");
  const compared = github.find<{ status: string }>(`/compare/${encodeURIComponent(branch)}...${commit}`);
  if (compared?.status !== "identical" && compared?.status !== "behind") {
    return [problem("release_merged", `${commit} is not on ${branch}`, "Release a commit that has been merged.")];
  }
  const results = resultsOf(github, commit);
  const passed = results.filter(({ outcome }) => outcome === "success");
  return [
    ok("release_merged", `${commit} is on ${branch}`),
    passed.length > 0
      ? ok("release_checks", `Passed: ${passed.map(({ name }) => name).slice(0, 10).join(", ")}`)
      : problem("release_checks", "No check has passed on it", `Run CI on pushes to ${branch}.`),
    ...results.filter(({ outcome }) => !["success", "neutral", "skipped"].includes(outcome)).map(({ name, outcome }) =>
      problem("release_checks", `${name}: ${outcome}`, "Wait for it, or fix it and run it again.")
    ),
  ];
}
