// One verdict for the top of a repository whose workspaces lie further down, each judged by its own settings.
import { type Change, isUnreviewedMerge } from "../repo/change.ts";
import { DEFAULT_CONFIG } from "../repo/config.ts";
import type { Context } from "../repo/context.ts";
import { byPlace, distinctFindings } from "../repo/finding.ts";
import {
  changeOutside,
  changeWithin,
  codeOutside,
  innerWorkspaces,
  isAffected,
  isWithin,
} from "../repo/inner_workspaces.ts";
import { newPlaceFinder, withoutWorkspaceMoves } from "../repo/moved_workspace.ts";
import { pathFromTop, type Workspace } from "../repo/workspace.ts";
import type { BaselineUse, Verdict } from "../report/verdict.ts";
import type { Rule } from "../rules/rule.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { RUN_CHECKS } from "./checks.ts";
import type { RuledChange, RunRequest } from "./request.ts";
import type { Stages } from "./run.ts";
import { type NamedTarget, rulesFor } from "./targets.ts";

/** Every rule goes with its workspace, whatever else the change does to that rule. */
function rulesFollowing(change: Change, inner: Workspace[], rules: Rule[]): Rule[] {
  const newPlaceOf = newPlaceFinder(change, inner);
  return rules.map((rule) => ({ ...rule, newFolder: rule.newFolder ?? newPlaceOf(rule.packageFolder) }));
}

function withoutRulesOf(inner: Workspace[], ruleSet: RuleSet): RuleSet {
  const outside = <Item extends { path: string }>(items: Item[]) => items.filter(({ path }) => !isWithin(inner, path));
  const { active, pending, incoming = [], unreviewed, current } = ruleSet;
  return {
    ...ruleSet,
    // A rule may have followed its files to another folder. Their baseline has not, so only what is new counts.
    active: active.flatMap((rule): Rule | Rule[] =>
      rule.movedPaths || rule.newFolder ? { ...rule, scope: "new" } : outside([rule])
    ),
    pending: outside(pending),
    incoming: outside(incoming),
    unreviewed: outside(unreviewed),
    current: { rules: outside(current.rules), problems: outside(current.problems), ignored: outside(current.ignored) },
  };
}

/** With its paths as the top names them. A finding about a commit or a branch names no file. */
function fromTop(verdict: Verdict): Verdict {
  const { prefix } = verdict.change.workspace;
  const moved = <Item extends { path: string }>(item: Item) => ({ ...item, path: pathFromTop(prefix, item.path) });
  return {
    ...verdict,
    findings: verdict.findings.map((finding) => finding.check === "commit" ? finding : moved(finding)),
    suppressed: verdict.suppressed.map(moved),
    generated: verdict.generated?.map((path) => pathFromTop(prefix, path)),
    judged: verdict.judged.map((path) => pathFromTop(prefix, path)),
  };
}

function totalOf(uses: BaselineUse[]): BaselineUse | undefined {
  const sum = (key: keyof BaselineUse) => uses.reduce((total, use) => total + use[key], 0);
  if (uses.length === 0) return undefined;
  return { entries: sum("entries"), grandfathered: sum("grandfathered"), new: sum("new"), blocked: sum("blocked") };
}

function joined(outer: Verdict, inner: Verdict[]): Verdict {
  const parts = [outer, ...inner.map(fromTop)];
  return {
    ...outer,
    parts: inner,
    passed: parts.every(({ passed }) => passed),
    // A new file in a workspace that the base has moved is judged in both places.
    findings: distinctFindings(parts.flatMap(({ findings }) => findings)).sort(byPlace),
    suppressed: parts.flatMap(({ suppressed }) => suppressed),
    generated: [...new Set(parts.flatMap(({ generated = [] }) => generated))],
    judged: [...new Set(parts.flatMap(({ judged }) => judged))],
    baseline: totalOf(parts.flatMap(({ baseline }) => baseline ?? [])),
  };
}

/** Undefined where the top is a workspace itself, or holds none. */
export async function runByWorkspace(
  context: Context,
  request: RunRequest & { target: NamedTarget },
  { change, merged, ruleSet: loaded }: RuledChange,
  { engineVerdict, withChecks, extended, observed }: Stages,
): Promise<Verdict | undefined> {
  const inner = innerWorkspaces(change.workspace, loaded.base?.commit);
  if (inner.length === 0) return undefined;
  const ownChecks = RUN_CHECKS.filter(({ isPerWorkspace }) => isPerWorkspace);
  const judge = async (part: RuledChange, weighed: Change) =>
    withChecks(ownChecks, {
      context: { ...context, workspace: part.change.workspace },
      request,
      verdict: { ...await engineVerdict(part, request), change: weighed },
    });

  // The base has no settings for the top, and those that a change puts there must not soften the workspaces' own.
  const ruleSet = { ...loaded, config: DEFAULT_CONFIG, active: rulesFollowing(change, inner, loaded.active) };
  const partOf = (cut: (whole: Change) => Change) => ({ change: cut(change), merged: merged && cut(merged) });
  // A workspace that moves is weighed in its old place, as CI does, and its code is judged in the new one.
  const unmoved = withoutWorkspaceMoves(change, inner);
  const moved = inner.filter(({ prefix }) => newPlaceFinder(change, inner)(prefix));
  const outer = await judge(
    { ...partOf((whole) => codeOutside(whole, inner, moved)), ruleSet: withoutRulesOf(inner, ruleSet) },
    changeOutside(unmoved, inner),
  );
  const findings = outer.findings.filter(({ path }) => !isWithin(inner, path));
  const parts: Verdict[] = [];
  for (const workspace of inner) {
    const own = partOf((whole) => changeWithin(moved.includes(workspace) ? { ...whole, files: [] } : whole, workspace));
    const weighed = changeWithin(unmoved, workspace);
    const isIdle = ![own.change, own.merged ?? own.change, weighed].some(isAffected);
    if (isIdle && !isUnreviewedMerge(own.change, loaded.base)) continue;
    parts.push(await judge({ ...own, ruleSet: await rulesFor(own, request.target, request.cache) }, weighed));
  }

  const verdict = await withChecks(RUN_CHECKS.filter((one) => !ownChecks.includes(one)), {
    context,
    request,
    verdict: joined({ ...outer, change, ruleSet, findings }, parts),
  });
  const observing = parts.filter((part) => part.ruleSet.config.observe).map((part) => part.change.workspace);
  return extended(verdict, { amend: (all) => all.map((one) => isWithin(observing, one.path) ? observed(one) : one) });
}
