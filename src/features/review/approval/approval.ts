// Whether a branch's weakenings and other governance changes may pass. An approval is a code owner's review on GitHub
// (tier A), a signed commit (tier B) or, where the base allows it, a trailer (tier C).
import { type Finding, findingAt } from "../../../repo/finding.ts";
import type { Commit } from "../../../repo/git/commits.ts";
import { git, records } from "../../../repo/git/run.ts";
import { fromWorkspace } from "../../../repo/workspace.ts";
import { searchGitHub } from "../github/reviews.ts";
import type { Review } from "../review.ts";
import { type AdviceStep, approveCommand, firstSignerSteps, type Routes, wayToApproval } from "./advice.ts";
import { bySignature } from "./by_signature.ts";
import { type Approval, type ApprovalSearch, distinctLosses, hashOfLosses, type Loss, lossesBeyond } from "./loss.ts";
import { branchCommits, signersAt, trailerValues } from "./signatures.ts";

function byTrailer(
  { workspace: { repository }, base, losses }: Review,
  commits: Commit[],
  isOffered: boolean,
): ApprovalSearch {
  const none = (...problems: string[]) => ({ approvals: [], problems });
  const reasonsIn = ({ message }: Commit) => trailerValues(message, "Aegis-Weaken");
  const found = commits.find((commit) => reasonsIn(commit).length > 0);
  if (!found) return none();
  if (!isOffered) return none("Aegis-Weaken counts only at tier C, with weaken_by_trailer set on the base.");
  const paths = records(git(repository, ["diff-tree", "-r", "-z", "--name-only", base.fork.commit, base.head]));
  const outside = paths.find((path) => !/(^|\/)\.aegis\//.test(path));
  if (outside) return none(`Aegis-Weaken does not count, since the branch also changes ${outside}.`);
  const reason = reasonsIn(found).join("; ");
  return { approvals: [{ method: "trailer", reason, commit: found.oid ?? "", covered: losses }], problems: [] };
}

/** What is known of the routes before GitHub is asked. */
function localRoutes(signers: string | undefined): Routes {
  return { signers: signers !== undefined, review: false, trailer: false };
}

/** `approvals` is empty unless they cover all that is `needed`. */
async function findApprovals(
  review: Review,
  needed: Loss[],
  signers: string | undefined,
): Promise<ApprovalSearch & { routes: Routes }> {
  const isEnough = (approvals: Approval[]) =>
    lossesBeyond(needed, approvals.flatMap(({ covered }) => covered)).length === 0;
  const own = branchCommits(review.workspace.repository, review.base);
  let signed = await bySignature(review, own, signers);
  if (isEnough(signed.approvals)) return { ...signed, routes: localRoutes(signers) };
  const github = await searchGitHub(review);
  const commits = [...own, ...github.commits];
  if (github.commits.length > 0) signed = await bySignature(review, commits, signers);
  // While GitHub cannot be asked, the tier may be A.
  const isTierC = !signers && !github.isTierA && github.problems.length === 0;
  const routes = { ...localRoutes(signers), review: github.isTierA, trailer: isTierC && review.takesTrailer };
  const searches = [signed, github, byTrailer(review, commits, routes.trailer)];
  const approvals = searches.flatMap(({ approvals }) => approvals);
  if (isEnough(approvals)) return { approvals, problems: [], routes };
  return { approvals: [], problems: searches.flatMap(({ problems }) => problems), routes };
}

/** How a change that needs an approval is reported. */
export type Treatment = Pick<Finding, "severity" | "help" | "notes">;

interface ApprovalReport {
  isApproved: boolean;
  /** It says who approved them, or the way to get that done. */
  ofWeakenings: Treatment;
  /** About the other governance changes: errors where they need an approval that is missing, else notes. */
  findings: Finding[];
  /** How to become the first signer, where an approval is missing and nobody could give one. */
  steps: AdviceStep[];
  /** The `approval` and `governance` fields of `check --ci --json`. */
  json: { approval: unknown; governance: unknown };
}

function approvalText(approval: Approval): string {
  const commit = approval.commit.slice(0, 12);
  if (approval.method === "trailer") {
    return `NOBODY APPROVED THIS. It passes by Aegis-Weaken in ${commit}: ${approval.reason}`;
  }
  return `Approved by ${approval.by} (${approval.method}, ${commit}).`;
}

function tierOf({ review, signers }: Routes): string {
  if (review) return "A";
  return signers ? "B" : "C";
}

/** A file that has a weakening is not reported again as merely changed. */
function changeFindings({ workspace: { prefix }, losses }: Review, treatment: Treatment): Finding[] {
  const weakened = new Set(losses.filter(({ isWeakening }) => isWeakening).map(({ path }) => path));
  const others = losses.filter(({ isWeakening, rule, path }) => !isWeakening && (rule || !weakened.has(path)));
  return distinctLosses(others).map(({ rule = "governance", path, line, message }) =>
    findingAt({ rule, check: "governance", path: fromWorkspace(prefix, path), line, message, ...treatment })
  );
}

export async function judgeApproval(review: Review): Promise<ApprovalReport> {
  const { losses } = review;
  const signers = signersAt(review.workspace.repository, review.base.commit);
  const needed = signers ? losses : losses.filter(({ isWeakening }) => isWeakening);
  const { approvals, problems, routes } = needed.length > 0
    ? await findApprovals(review, needed, signers)
    : { approvals: [], problems: [], routes: localRoutes(signers) };
  const isApproved = approvals.length > 0;
  const approved = approvals.map(approvalText).join(" ");
  const ofWeakenings: Treatment = isApproved
    ? { severity: "warning", help: approved }
    : { severity: "error", help: wayToApproval(review, routes), ...problems.length > 0 && { notes: problems } };
  const isMissing = needed.length > 0 && !isApproved;
  const steps = isMissing && tierOf(routes) === "C" ? firstSignerSteps(review) : [];
  const status = isMissing ? "missing" : isApproved ? "approved" : "not_needed";
  const changes = new Map(losses.map(({ category, path }) => [`${category} ${path}`, { category, path }]));
  return {
    isApproved,
    ofWeakenings,
    findings: changeFindings(
      review,
      signers && !isApproved ? ofWeakenings : { severity: "note", help: approved || "Review it." },
    ),
    steps,
    json: {
      approval: { status, ...approvals[0], covered: undefined, problems, command: approveCommand(review), steps },
      governance: { hash: hashOfLosses(losses), tier: tierOf(routes), changes: [...changes.values()] },
    },
  };
}
