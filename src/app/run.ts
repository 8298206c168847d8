// The one pipeline. Every way in (a command, a hook, an MCP tool, the SDK) describes what it wants as a request, and
// renders the verdict that comes back. So the same change gets the same answer from all of them.
import { judgesFiles } from "../engine/check.ts";
import { applyChecks } from "../engine/engine.ts";
import { probeMatcher } from "../engine/probe.ts";
import { builtInIds, chooseProbes, selects } from "../engine/selection.ts";
import type { Change } from "../repo/change.ts";
import type { Context } from "../repo/context.ts";
import { byPlace, type Finding } from "../repo/finding.ts";
import { CONFIG_PATH } from "../repo/stored_files.ts";
import { type Addition, skipped, type Verdict } from "../report/verdict.ts";
import { needsReview } from "../rules/rule.ts";
import { idOfFile, ruleProblems, type RuleSet } from "../rules/rule_set.ts";
import { UserError } from "../system/errors.ts";
import { nearest } from "../system/spelling.ts";
import { BUILT_INS, RUN_CHECKS, type RunCheck, type RunState } from "./checks.ts";
import type { RuledChange, RunRequest } from "./request.ts";

/** A misspelt `--rule` would check nothing, and pass. */
async function requireMatchingRules(globs: string[], ruleSet: RuleSet): Promise<void> {
  const { active, pending, current } = ruleSet;
  // A rule that cannot load is about to be reported.
  const unloaded = ruleProblems(current).map(idOfFile);
  const ids = [...[...active, ...pending].map(({ id }) => id), ...unloaded, ...await builtInIds(BUILT_INS)];
  const unmatched = globs.find((glob) => !ids.some((id) => selects([glob], id)));
  if (unmatched === undefined) return;
  const meant = nearest(unmatched, ids);
  throw new UserError(`No rule matches --rule ${unmatched}`, {
    reason: "unknown_rule",
    hint: meant ? `Did you mean ${meant}?` : "`aegis rule list` shows the ids.",
  });
}

function observed(finding: Finding): Finding {
  if (finding.severity !== "error" && !finding.asks) return finding;
  const notes = [...finding.notes ?? [], `This would block, but ${CONFIG_PATH} sets "observe".`];
  return { ...finding, severity: "warning", asks: undefined, notes };
}

/** Two checks may each list something under one name, such as `skipped`. */
function joinedDetails(earlier: Verdict["details"], added: Verdict["details"]): Verdict["details"] {
  const entries = Object.entries(added).map(([name, value]) => {
    const known = earlier[name];
    return [name, Array.isArray(known) ? known.concat(value) : value];
  });
  return { ...earlier, ...Object.fromEntries(entries) };
}

/** The only place that decides whether a change passes. */
function extended(verdict: Verdict, addition: Addition): Verdict {
  const { findings: added = [], amend, details = {}, paragraphs = [], baseline = verdict.baseline } = addition;
  const all = [...amend?.(verdict.findings) ?? verdict.findings, ...added];
  const findings = (verdict.ruleSet.config.observe ? all.map(observed) : all).sort(byPlace);
  return {
    ...verdict,
    passed: findings.every(({ severity }) => severity !== "error"),
    findings,
    baseline,
    details: joinedDetails(verdict.details, details),
    paragraphs: [...verdict.paragraphs, ...paragraphs],
  };
}

/** What a target implies. A branch is worth a search of the repository, and CI trusts no cache that a job has left. */
function completed(request: RunRequest): RunRequest {
  const { target, thorough, strict, cache } = request;
  const isBranch = target.kind === "ci" || ("base" in target && target.base !== undefined);
  return { ...request, thorough: thorough || strict || isBranch, cache: cache !== false && target.kind !== "ci" };
}

async function additionOf(check: RunCheck, state: RunState): Promise<Addition> {
  if (check.cost !== "program" || !state.request.noExec) return await check.judge(state);
  return await check.skip?.(state) ?? skipped(check.id);
}

async function changeAndRules(context: Context, { target, cache, rules = [] }: RunRequest): Promise<RuledChange> {
  const ruled = target.kind === "given"
    ? target
    : await (await import("./targets.ts")).resolveTarget(context, target, cache);
  // The rule that is named may be the one that the branch relaxes away.
  const isRelaxed = target.kind === "ci" && target.isRelaxed;
  if (rules.length > 0 && !isRelaxed) await requireMatchingRules(rules, ruled.ruleSet);
  return ruled;
}

/** The change that `run` would judge. Where the request names rules, without the files that none of them reads. */
export async function changeToJudge(context: Context, asked: RunRequest): Promise<Change> {
  const request = completed(asked);
  const { change, ruleSet } = await changeAndRules(context, request);
  const probes = await chooseProbes(ruleSet, change.moment, { ...request, builtIns: BUILT_INS });
  if (!request.rules?.length || probes.some(({ check }) => !judgesFiles(check))) return change;
  const probesFor = probeMatcher(probes);
  return { ...change, files: change.files.filter(({ path }) => probesFor(path).length > 0) };
}

async function withChecks(checks: readonly RunCheck[], start: Omit<RunState, "run">): Promise<Verdict> {
  const state: RunState = { ...start, run };
  const { onlyEngine, faults } = state.request;
  for (const check of onlyEngine ? [] : checks) {
    if (!check.moments.includes(state.verdict.change.moment)) continue;
    const apply = async () => {
      if (check.isWanted(state)) state.verdict = extended(state.verdict, await additionOf(check, state));
    };
    await (faults ? faults.spare(`did not apply its check "${check.id}"`, apply) : apply());
  }
  return state.verdict;
}

async function engineVerdict({ change, merged, ruleSet }: RuledChange, request: RunRequest): Promise<Verdict> {
  const result = await applyChecks(merged ?? change, ruleSet, { ...request, builtIns: BUILT_INS });
  const { findings, ...counted } = merged
    ? await (await import("./as_merged.ts")).placedOnBranch(result, merged)
    : result;
  const empty = { ...counted, change, ruleSet, passed: true, findings: [], details: {}, paragraphs: [] };
  return extended(empty, { findings });
}

/** The stages of a run, for `by_workspace.ts` to compose in its own way. */
const STAGES = { engineVerdict, withChecks, extended, observed };
export type Stages = typeof STAGES;

export async function run(context: Context, asked: RunRequest): Promise<Verdict> {
  const request = completed(asked);
  const ruled = await changeAndRules(context, request);
  const { target } = request;
  // A rule that needs review comes from the base, so this spares most runs a look at git.
  const isOneWorkspace = target.kind === "given" || context.workspace.prefix ||
    ruled.ruleSet.active.some((rule) => rule.packageFolder === "" && needsReview(rule));
  const joined = isOneWorkspace
    ? undefined
    : await (await import("./by_workspace.ts")).runByWorkspace(context, { ...request, target }, ruled, STAGES);
  const verdict = joined ??
    await withChecks(RUN_CHECKS, { context, request, verdict: await engineVerdict(ruled, request) });
  if (!context.session || verdict.findings.length === 0) return verdict;
  const { withApprovalNotes } = await import("../features/agent_loop/edits/sensitive.ts");
  return { ...verdict, findings: withApprovalNotes(verdict.findings, context.workspace, verdict.ruleSet) };
}
