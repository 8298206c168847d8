// Once a branch's relaxation is signed, CI judges its code by the relaxed rules. The other ways in then refuse no more
// than CI will.
import type { Finding } from "../repo/finding.ts";
import type { Repository } from "../repo/git/repository.ts";
import { git } from "../repo/git/run.ts";
import { repositoryOf } from "../repo/workspace.ts";
import type { Addition, Verdict } from "../report/verdict.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { isSameJson } from "../system/collections.ts";
import { orNoExcuse } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import type { RunState } from "./checks.ts";

/** HEAD or, while an approved branch is being squashed, that branch's last commit. */
function headWithApproval(repository: Repository, base: string): string | undefined {
  const squashed = /^commit (\w+)$/m.exec(readText(`${repository.gitDir}/SQUASH_MSG`) ?? "")?.[1];
  const reset = readText(`${repository.gitDir}/ORIG_HEAD`)?.trim();
  return ["HEAD", squashed, reset].find((head) =>
    head && git(repository, ["rev-list", "-1", "--grep=Aegis-Approve:", `${base}..${head}`, "--"])
  );
}

const digestsOf = ({ current }: RuleSet) => current.rules.map(({ path, digest }) => `${path} ${digest}`).sort();

/** Of a branch that relaxes the rules and holds an approval, which may be void. */
async function signedReview({ context, request: { target }, verdict, run }: RunState) {
  const head = headWithApproval(repositoryOf(context.workspace), verdict.ruleSet.base?.commit ?? "HEAD");
  if (!head) return undefined;
  const [{ reviewBranch }, { judgeApproval }] = await Promise.all([
    import("./review.ts"),
    import("../features/review/approval/approval.ts"),
  ]);
  const base = "base" in target ? target.base : undefined;
  const review = await reviewBranch({ context, run }, { base, head: head === "HEAD" ? undefined : head });
  const relaxed = review.relaxed?.ruleSet;
  // Git's note of an earlier head outlives the work that it was about.
  const isThisWork = head === "HEAD" ||
    (relaxed && verdict.ruleSet.unreviewed.length > 0 && isSameJson(digestsOf(relaxed), digestsOf(verdict.ruleSet)));
  return relaxed && isThisWork ? { review, approval: await judgeApproval(review) } : undefined;
}

const lineOf = ({ path, line }: Finding) => `${path}:${line}`;
const keyOf = ({ rule, check, severity, path, line, column }: Finding) =>
  [rule, check, severity, path, line, column].join("\0");

function errorsBeyond(findings: Finding[], others: Finding[]): Finding[] {
  const known = new Set(others.map(keyOf));
  return findings.filter((one) => one.severity === "error" && !known.has(keyOf(one)));
}

/** The change is judged with and without the relaxation, so that only what that takes away can be dropped. */
export async function withoutApproved(state: RunState): Promise<Addition> {
  const { context, request, verdict: { change, findings }, run } = state;
  const { review, approval } = await orNoExcuse(() => signedReview(state)) ?? {};
  if (!review?.relaxed || !approval) return {};
  const judgeLike = ({ ruleSet }: Verdict) =>
    run(context, { ...request, target: { kind: "given", change, ruleSet }, onlyEngine: true });
  const strict = await judgeLike(review.verdict);
  const relaxed = await judgeLike(review.relaxed);
  const lifted = errorsBeyond(strict.findings, relaxed.findings);
  const [keys, lines] = [new Set(lifted.map(keyOf)), new Set(lifted.map(lineOf))];
  if (!approval.isApproved) {
    const { notes: problems = [] } = approval.ofWeakenings;
    const notes = [
      ...problems,
      "This branch's relaxed rules allow this once it is signed again, with `aegis approve`.",
    ];
    const explained = (one: Finding) => keys.has(keyOf(one)) ? { ...one, notes: [...one.notes ?? [], ...notes] } : one;
    return { amend: (all) => all.map(explained) };
  }
  return {
    baseline: relaxed.baseline,
    amend: (all) => all.filter((one) => !keys.has(keyOf(one))),
    // The rule may have a new name, or have spoken there in place of a security rule.
    findings: errorsBeyond(relaxed.findings, findings).filter((one) => lines.has(lineOf(one))),
  };
}
