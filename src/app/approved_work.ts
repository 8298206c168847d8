// Once a branch's relaxation is signed, CI judges its code by the relaxed rules. The other ways in then refuse no more
// than CI will.
import type { Finding } from "../repo/finding.ts";
import { git } from "../repo/git/run.ts";
import { repositoryOf } from "../repo/workspace.ts";
import type { Addition } from "../report/verdict.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { UserError } from "../system/errors.ts";
import type { RunState } from "./checks.ts";

async function approvedRules({ context, request: { target }, run }: RunState): Promise<RuleSet | undefined> {
  const base = "base" in target ? target.base : undefined;
  const request = { target: { kind: "ci", base }, onlyEngine: true } as const;
  const [{ reviewOf }, { judgeApproval }] = await Promise.all([
    import("./review.ts"),
    import("../features/review/approval/approval.ts"),
  ]);
  try {
    const review = await reviewOf({ context, request, verdict: await run(context, request), run });
    return review.relaxed && (await judgeApproval(review)).isApproved ? review.relaxed.ruleSet : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined; // no approval can be verified here, so the refusal stands
    throw error;
  }
}

export async function withoutApproved(state: RunState): Promise<Addition> {
  const { context, request, verdict: { change, ruleSet }, run } = state;
  const approvals = ["rev-list", "-1", "--grep=Aegis-Approve:", `${ruleSet.base?.commit}..HEAD`, "--"];
  const relaxed = git(repositoryOf(change.workspace), approvals) && await approvedRules(state);
  if (!relaxed) return {};
  const target = { kind: "given", change, ruleSet: relaxed } as const;
  const { findings, baseline } = await run(context, { ...request, target, onlyEngine: true });
  const placeOf = ({ check, path, line }: Finding) => [check, path, line].join("\0");
  const refused = new Set(findings.filter(({ severity }) => severity === "error").map(placeOf));
  return { baseline, amend: (all) => all.filter((one) => one.severity !== "error" || refused.has(placeOf(one))) };
}
