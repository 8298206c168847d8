// What GitHub demands before a branch takes a change: by rulesets, by classic branch protection, and by CODEOWNERS.
import { treeEntries } from "../../../repo/git/listing.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import { git } from "../../../repo/git/run.ts";
import { UserError } from "../../../system/errors.ts";
import { categoryOf } from "../approval/governance.ts";
import type { GitHub } from "./api.ts";

export const ACTIONS_APP = 15368;

export interface BranchProtection {
  /** False where the repository's plan has no rulesets and no branch protection. */
  isOffered: boolean;
  rules: BranchRule[];
  checks: { context: string; app?: number | null }[];
  codeOwners: boolean;
  dismissesStale: boolean;
  lastPush: boolean;
}

interface BranchRule {
  type: string;
  ruleset_id: number;
  parameters?: Record<string, unknown> & { required_status_checks?: { context: string; integration_id?: number }[] };
}

interface ClassicProtection {
  required_status_checks?: { checks?: { context: string; app_id: number | null }[] };
  required_pull_request_reviews?: Record<string, unknown>;
}

function protectionBy(rules: BranchRule[], classic?: ClassicProtection): BranchProtection {
  const demands = (key: string, classicKey: string) =>
    rules.some(({ type, parameters }) => type === "pull_request" && parameters?.[key] === true) ||
    classic?.required_pull_request_reviews?.[classicKey] === true;
  return {
    isOffered: true,
    rules,
    checks: [
      ...rules.flatMap(({ parameters }) => parameters?.required_status_checks ?? [])
        .map(({ context, integration_id }) => ({ context, app: integration_id })),
      ...(classic?.required_status_checks?.checks ?? []).map(({ context, app_id }) => ({ context, app: app_id })),
    ],
    codeOwners: demands("require_code_owner_review", "require_code_owner_reviews"),
    dismissesStale: demands("dismiss_stale_reviews_on_push", "dismiss_stale_reviews"),
    lastPush: demands("require_last_push_approval", "require_last_push_approval"),
  };
}

/** Only an administrator may read classic protection, so a workflow's token sees rulesets alone. */
export function protectionOf(github: GitHub, branch: string, { isAdmin }: { isAdmin: boolean }): BranchProtection {
  const name = encodeURIComponent(branch);
  try {
    const rules = github.list<BranchRule>(`/rules/branches/${name}`);
    return protectionBy(rules, isAdmin ? github.find<ClassicProtection>(`/branches/${name}/protection`) : undefined);
  } catch (error) {
    if (error instanceof UserError && error.reason === "github_plan") return { ...protectionBy([]), isOffered: false };
    throw error;
  }
}

/** What is left for the account that asks: the rulesets of which GitHub says that it can never bypass them. */
export function bindingProtection(github: GitHub, { rules }: BranchProtection): BranchProtection {
  const binding = [...new Set(rules.map(({ ruleset_id }) => ruleset_id))].filter((id) =>
    github.find<{ current_user_can_bypass?: string }>(`/rulesets/${id}`)?.current_user_can_bypass === "never"
  );
  return protectionBy(rules.filter(({ ruleset_id }) => binding.includes(ruleset_id)));
}

export function demandsReview({ codeOwners, dismissesStale, lastPush }: BranchProtection): boolean {
  return codeOwners && dismissesStale && lastPush;
}

/** Rulesets add up, so a new one loosens nothing that is there. */
export function newRuleset(missing: { jobs: string[]; review: boolean }) {
  const checks = {
    strict_required_status_checks_policy: false,
    required_status_checks: missing.jobs.map((context) => ({ context, integration_id: ACTIONS_APP })),
  };
  const review = {
    dismiss_stale_reviews_on_push: true,
    require_code_owner_review: true,
    require_last_push_approval: true,
    required_approving_review_count: 1,
    required_review_thread_resolution: false,
  };
  return {
    name: `Aegis: ${[...missing.jobs, ...missing.review ? ["review"] : []].join(", ")}`,
    target: "branch",
    enforcement: "active",
    conditions: { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } },
    rules: [
      ...missing.jobs.length > 0 ? [{ type: "required_status_checks", parameters: checks }] : [],
      ...missing.review ? [{ type: "pull_request", parameters: review }] : [],
    ],
  };
}

/** In the order in which GitHub looks. */
const CODE_OWNERS_PLACES = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];
const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

function patternOf(glob: string): RegExp {
  const body = glob.replace(/^\/|\/$/g, "").replace(/\*\*\/|\*\*|[^\w/]/g, (part) => WILDCARDS[part] ?? `\\${part}`);
  // Unlike in .gitignore, `docs/*` does not reach into folders.
  const end = glob.endsWith("/") ? "/" : glob.endsWith("/*") ? "$" : "(/|$)";
  return new RegExp(`${/\/./.test(glob) ? "^" : "(^|/)"}${body}${end}`);
}

/** The last line that matches decides, and one without an owner takes ownership away. */
export function withoutOwner(codeOwners: string, paths: string[]): string[] {
  const lines = codeOwners.split("\n").map((line) => line.replace(/(^|\s)#.*/, "").trim().split(/\s+/))
    .flatMap(([glob, owner]) => glob ? [{ pattern: patternOf(glob), owner }] : []);
  return paths.filter((path) => !lines.findLast(({ pattern }) => pattern.test(path))?.owner?.includes("@"));
}

/** The governed files of a commit that have no owner, and those that a branch could add. */
export function unownedGovernance(repository: Repository, commit: string, prefix: string): string[] {
  const entries = treeEntries(repository, commit, "");
  const file = CODE_OWNERS_PLACES.map((place) => entries.find(({ path }) => path === place)).find(Boolean);
  const own = ["rules/gates/new.md", "config.json", "baseline.json"].map((name) => `${prefix}.aegis/${name}`);
  const possible = [...own, "allowed_signers", ".github/CODEOWNERS", ".github/workflows/new.yml"];
  const paths = new Set([...entries.map(({ path }) => path).filter(categoryOf), ...possible]);
  return withoutOwner(file ? git(repository, ["cat-file", "blob", file.oid]) : "", [...paths]);
}
