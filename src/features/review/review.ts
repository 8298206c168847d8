// A review asks what a branch does to the rules by which it is judged. `weakening/` finds each way in which the rules
// would enforce less, and `approval/` whether a person has approved that and the other governance changes, by a signed
// commit or on GitHub (`github/`). `check --ci` fails on what nobody has approved.
import type { TargetBase } from "../../repo/base.ts";
import { type Finding, findingAt, PROBLEM_CHECKS } from "../../repo/finding.ts";
import type { Repository } from "../../repo/git/repository.ts";
import type { Workspace } from "../../repo/workspace.ts";
import type { Addition, Verdict } from "../../report/verdict.ts";
import { isMandatory, needsReview } from "../../rules/rule.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { VERSION } from "../../system/build.ts";
import { timestamp } from "../../system/environment.ts";
import { sha256Hex } from "../../system/hash.ts";
import { stepLines } from "./approval/advice.ts";
import { judgeApproval, type Treatment } from "./approval/approval.ts";
import { isException } from "./approval/exceptions.ts";
import type { Loss } from "./approval/loss.ts";
import type { Weakening } from "./weakening/weakenings.ts";

export interface Review {
  workspace: Workspace & { repository: Repository };
  base: TargetBase;
  /** The base sets `weaken_by_trailer`, in each workspace that is weakened. */
  takesTrailer: boolean;
  /** The code's own findings, by the rules of the base. */
  verdict: Verdict;
  /** The same by the rules as the branch has weakened them, if it has. */
  relaxed: Verdict | undefined;
  /** Those of this workspace. They always need an approval. */
  weakenings: Weakening[];
  /** Of what loses nothing but would surprise, and of files that the merge would break. */
  warnings: Finding[];
  /** All that a signer would sign, in the whole repository. The weakenings are among them. */
  losses: Loss[];
  /** Those that need no approval here. */
  routine: Loss[];
  /** The review of other commits, by the same way in. */
  between(ends: { base: string; head: string }): Promise<Review>;
}

export function weakeningFinding({ code, rule, path, message }: Weakening, treatment: Treatment): Finding {
  const finding = findingAt({
    rule,
    check: "weakening",
    path,
    message: `Weakened (${code}): ${message}`,
    ...treatment,
  });
  return { ...finding, fingerprint: sha256Hex([code, rule, path, message].join("\0")) };
}

/** Locally a file that is too large is a warning. Here it would be a way around a mandatory rule. */
function withSizeEnforced(findings: Finding[], ruleSet: RuleSet): Finding[] {
  const mandatory = new Set(ruleSet.active.filter(isMandatory).map(({ id }) => id));
  return findings.map((finding) =>
    finding.reason === "too_large" && mandatory.has(finding.rule) ? { ...finding, severity: "error" } : finding
  );
}

export function vagueExceptions({ suppressed }: Verdict): Finding[] {
  return suppressed.filter(isException).filter(({ names_rule, reason }) => !names_rule || !reason).map((
    { rule, path, line },
  ) =>
    findingAt({
      rule,
      check: "allow_comment",
      severity: "error",
      path,
      line,
      message: "A new allow comment on a mandatory rule or a secret must name its id and give a reason",
      help: `Write \`aegis: allow[${rule}] REASON\`.`,
    })
  );
}

/** They need no signature, so the reviewer must see them. */
function freeExceptions({ suppressed }: Verdict): Finding[] {
  return suppressed.filter((one) => one.is_new && one.blocks && one.reason && !isException(one)).map((
    { rule, path, line },
  ) =>
    findingAt({
      rule,
      check: "allow_comment",
      severity: "note",
      path,
      line,
      message: "A new allow comment excuses this line from a rule that blocks",
      help: "Review its reason. It needs no signature, since the rule is not mandatory.",
    })
  );
}

/** The fields of the Python product's `aegis.rule_integrity/v1`. */
function detailsOf({ base, workspace, weakenings, verdict }: Review) {
  const { commit, head, fork } = base;
  return {
    schema: "aegis.rule_integrity/v1",
    source: "aegis check --ci",
    aegis_version: VERSION,
    checked_at: timestamp(workspace.env),
    scope: { machine: "local", workspace: workspace.root, mode: "ci", base: commit, head, merge_base: fork.commit },
    rules_checked: verdict.ruleSet.active.filter(needsReview).length,
    weakenings: weakenings.map(({ code, rule, path, message }) => ({ code, rule, path, message })),
  };
}

function isAboutSettings({ built_in, check }: Finding): boolean {
  return !built_in && PROBLEM_CHECKS.some((name) => name === check);
}

/**
 * The code's findings give way to those of the relaxed rules, which have taken effect. Where such a rule also reaches
 * further, it only warns of old code, as any rule does until it is merged.
 */
function withRelaxed(earlier: Finding[], { findings }: Verdict): Finding[] {
  const placeOf = ({ path, line }: Finding) => `${path}:${line}`;
  const refused = new Set(earlier.filter(({ severity }) => severity === "error").map(placeOf));
  const isFurther = (one: Finding) => one.severity === "error" && one.earlierFingerprint && !refused.has(placeOf(one));
  const notes = ["The rule on the base does not refuse this; the changed one will, once merged."];
  return [
    ...earlier.filter((one) => isAboutSettings(one) && one.check !== "unreviewed"),
    ...findings.filter((one) => !isAboutSettings(one)).map((one): Finding =>
      isFurther(one) ? { ...one, severity: "warning", notes } : one
    ),
  ];
}

/** What `check --ci` holds against a branch besides its code. */
export async function gate(review: Review): Promise<Addition> {
  const { isApproved, ofWeakenings, findings, steps, json } = await judgeApproval(review);
  const relaxed = isApproved ? review.relaxed : undefined;
  const judged = relaxed ?? review.verdict;
  const vague = vagueExceptions(judged);
  const isRepeated = ({ check, path, line }: Finding) =>
    check === "allow_comment" && vague.some((one) => one.path === path && one.line === line);
  return {
    amend: (earlier) =>
      withSizeEnforced(relaxed ? withRelaxed(earlier, relaxed) : earlier, judged.ruleSet).filter((one) =>
        !isRepeated(one)
      ),
    baseline: relaxed?.baseline,
    findings: [
      ...vague,
      ...freeExceptions(judged),
      ...review.warnings,
      ...review.weakenings.map((one) => weakeningFinding(one, ofWeakenings)),
      ...findings,
    ],
    details: { ...detailsOf(review), ...json },
    paragraphs: steps.length > 0 ? [["To become the first signer, and approve this branch", ...stepLines(steps)]] : [],
  };
}
