// Once a branch's relaxation is signed, CI judges its code by the relaxed rules. The other ways in then refuse no more
// than CI will.
import type { Finding } from "../repo/finding.ts";
import { git } from "../repo/git/run.ts";
import { repositoryOf } from "../repo/workspace.ts";
import type { Addition } from "../report/verdict.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { orNoExcuse } from "../system/errors.ts";
import type { RunState } from "./checks.ts";

async function approvedRules({ context, request: { target }, verdict, run }: RunState): Promise<RuleSet | undefined> {
  const approvals = ["rev-list", "-1", "--grep=Aegis-Approve:", `${verdict.ruleSet.base?.commit}..HEAD`, "--"];
  if (!git(repositoryOf(context.workspace), approvals)) return undefined;
  const [{ reviewOf }, { judgeApproval }] = await Promise.all([
    import("./review.ts"),
    import("../features/review/approval/approval.ts"),
  ]);
  const request = {
    target: { kind: "ci", base: "base" in target ? target.base : undefined },
    onlyEngine: true,
  } as const;
  const review = await reviewOf({ context, request, verdict: await run(context, request), run });
  return review.relaxed && (await judgeApproval(review)).isApproved ? review.relaxed.ruleSet : undefined;
}

export async function withoutApproved(state: RunState): Promise<Addition> {
  const { context, request, verdict: { change }, run } = state;
  const relaxed = await orNoExcuse(() => approvedRules(state));
  if (!relaxed) return {};
  const target = { kind: "given", change, ruleSet: relaxed } as const;
  const { findings, baseline } = await run(context, { ...request, target, onlyEngine: true });
  const placeOf = ({ check, path, line }: Finding) => [check, path, line].join("\0");
  const refused = new Set(findings.filter(({ severity }) => severity === "error").map(placeOf));
  return { baseline, amend: (all) => all.filter((one) => one.severity !== "error" || refused.has(placeOf(one))) };
}
