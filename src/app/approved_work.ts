// Once a branch's relaxation is signed, CI judges its code by the relaxed rules. The other ways in then refuse no more
// than CI will.
import type { Finding } from "../repo/finding.ts";
import type { Repository } from "../repo/git/repository.ts";
import { git } from "../repo/git/run.ts";
import { repositoryOf } from "../repo/workspace.ts";
import type { Addition } from "../report/verdict.ts";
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

async function approvedRules({ context, request: { target }, verdict, run }: RunState): Promise<RuleSet | undefined> {
  const head = headWithApproval(repositoryOf(context.workspace), verdict.ruleSet.base?.commit ?? "HEAD");
  if (!head) return undefined;
  const [{ reviewOf }, { judgeApproval }] = await Promise.all([
    import("./review.ts"),
    import("../features/review/approval/approval.ts"),
  ]);
  const base = "base" in target ? target.base : undefined;
  const request = { target: { kind: "ci", base, head: head === "HEAD" ? undefined : head }, onlyEngine: true } as const;
  const review = await reviewOf({ context, request, verdict: await run(context, request), run });
  const relaxed = review.relaxed?.ruleSet;
  // Git's note of an earlier head outlives the work that it was about.
  const isThisWork = head === "HEAD" ||
    (relaxed && verdict.ruleSet.unreviewed.length > 0 && isSameJson(digestsOf(relaxed), digestsOf(verdict.ruleSet)));
  return relaxed && isThisWork && (await judgeApproval(review)).isApproved ? relaxed : undefined;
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
