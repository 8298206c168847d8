// The engine applies rules and built-in checks to a change. Each pair of a rule and a check is a probe. The inspector
// runs the probes on the changed files, their earlier versions tell new hits from old, and grading makes findings.
// It gives no verdict: `app/run.ts` does, from these findings and those of the other checks.
import { SourceFile } from "../parse/code/source_file.ts";
import { type Change, earlierFork } from "../repo/change.ts";
import { readTexts } from "../repo/content.ts";
import { byPlace, type Finding } from "../repo/finding.ts";
import { BASELINE_PATH } from "../repo/stored_files.ts";
import type { Version } from "../repo/tree.ts";
import type { Verdict } from "../report/verdict.ts";
import { isMandatory, severityOf } from "../rules/rule.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { type ChangeCheckContext, type ChangeContext, type ChangeHit, type Hit, judgesFiles } from "./check.ts";
import { generatedFiles, sparesGenerated } from "./generated.ts";
import { type Circumstances, grade, idOf, isInScope } from "./grading.ts";
import { type Candidate, type Inspect, type InspectOptions, Inspector } from "./inspector.ts";
import { findPredecessors } from "./new_or_old.ts";
import { isSecurity, type Occurrence, type Probe, specOf, unverified } from "./probe.ts";
import { chooseProbes, isGuarded, isSelected, levelAt, selectedLevel, type Selection } from "./selection.ts";

async function locate(
  { path, message, id, at, hidesLine, isUnreadable }: ChangeHit,
  probe: Probe,
): Promise<Occurrence[]> {
  if (isUnreadable) return [unverified(0, "too_large", message)];
  const { occurrencesOf, wholeFile } = await import("./locating.ts");
  const unplaced = { ...wholeFile(path, message, probe), id };
  if (!at) return [unplaced];
  const file = new SourceFile(path, at.text);
  try {
    const hit: Hit = { start: at.start, end: at.end, kind: "violation", message, id };
    const placed = await occurrencesOf(file, [{ slot: 0, probe, hit }]);
    if (!hidesLine) return placed;
    return placed.map(({ place, allowed }) => ({ ...unplaced, place: { ...place, excerpt: undefined }, allowed }));
  } finally {
    file.dispose();
  }
}

/** Runs the probes that judge a change as a whole. */
async function judgeChange(
  probes: Probe[],
  contextOf: (probe: Probe) => ChangeCheckContext,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const probe of probes) {
    if (judgesFiles(probe.check)) continue;
    const { check, rule } = probe;
    const judge = (context: ChangeCheckContext) => check.judge(context, specOf(probe), rule);
    const hits = rule.newFolder
      ? await (await import("./moved_package.ts")).judgeInOldPlace(rule, contextOf(probe), judge)
      : await judge(contextOf(probe));
    for (const hit of hits) {
      const { path, help, waivedFor, kind: checkKind } = hit;
      const waiver = waivedFor === undefined ? {} : { allowed: { ids: [probe.rule.id], reason: waivedFor } };
      for (const occurrence of await locate(hit, probe)) {
        candidates.push({ ...occurrence, ...waiver, help, path, probe, checkKind });
      }
    }
  }
  return candidates;
}

/** Drops the suspects that their check clears once it has looked at the repository. */
async function confirmed(candidates: Candidate[], context: ChangeContext): Promise<Candidate[]> {
  const cleared = new Set<Candidate>();
  for (const probe of new Set(candidates.map(({ probe }) => probe))) {
    if (!judgesFiles(probe.check) || !probe.check.confirm) continue;
    const suspects = candidates.filter((candidate) => candidate.probe === probe && candidate.kind === "violation");
    const kept = new Set(await probe.check.confirm(suspects, context));
    for (const suspect of suspects) if (!kept.has(suspect)) cleared.add(suspect);
  }
  return candidates.filter((candidate) => !cleared.has(candidate));
}

export interface EngineOptions extends InspectOptions, Selection {
  /** What could not be checked blocks too. */
  strict?: boolean;
  /** Report only what the change introduces, whatever a rule's scope. */
  onlyNew?: boolean;
  /** The findings will be held against a baseline, which the rule set need not have. */
  forBaseline?: boolean;
  /** For a caller that checks many changes with the same rules. It closes the inspector itself. */
  inspector?: Inspector;
}

export type EngineResult = Pick<Verdict, "findings" | "suppressed" | "baseline" | "judged" | "generated">;

type Graded = [Candidate, Finding];

/**
 * One place is reported once. A pending copy of a rule adds nothing where the reviewed copy has spoken, nor does a
 * security rule where the team's own rule has blocked, or has been answered by an allow comment.
 */
function withoutRepeats(graded: Graded[]): Graded[] {
  const placeOf = ({ path, place, kind }: Candidate) => [path, place.line, place.column, kind].join();
  const spoken = new Set(graded.flatMap(([candidate, { severity }]) =>
    candidate.probe.standing !== "active" ? [] : [
      `${placeOf(candidate)} ${candidate.probe.check.id} ${idOf(candidate)}`,
      ...(severity === "error" || candidate.allowed || candidate.kind === "undecided" ? [placeOf(candidate)] : []),
    ]
  ));
  return graded.filter(([candidate]) => {
    const { standing, check: { id: key } } = candidate.probe;
    if (standing === "pending") return !spoken.has(`${placeOf(candidate)} ${key} ${idOf(candidate)}`);
    return !isSecurity(candidate) || key === "secrets" || candidate.reason || !spoken.has(placeOf(candidate));
  });
}

/** Invalid bytes have one cure for a whole file, so each rule says it once. */
function withoutRepeatedEncoding(graded: Graded[]): Graded[] {
  const said = new Set<string>();
  return graded.filter(([, { reason, rule, path, severity }]) => {
    const key = reason === "encoding" && [rule, severity, path].join();
    return !key || (!said.has(key) && said.add(key));
  });
}

function settle(candidates: Candidate[], circumstances: Circumstances): Pick<Verdict, "findings" | "suppressed"> {
  const all = candidates.map((candidate): Graded => [candidate, grade(candidate, circumstances)]);
  const graded = withoutRepeatedEncoding(withoutRepeats(all));
  return {
    findings: graded.filter(([{ allowed }]) => !allowed?.reason).map(([, finding]) => finding),
    suppressed: graded.flatMap(([candidate, { rule, path, line }]) => {
      const { allowed, probe } = candidate;
      const is_mandatory = probe.standing === "active"
        ? isMandatory(probe.rule)
        : isGuarded(probe, circumstances.ruleSet.config);
      const traits = {
        names_rule: allowed?.ids !== undefined,
        is_new: !circumstances.predecessors.has(candidate),
        is_mandatory,
        blocks: probe.standing === "active" && severityOf(probe.rule, probe.check.id) !== "warning",
        mark: candidate.marks[0],
      };
      return allowed ? [{ rule, path, line, reason: allowed.reason, ...traits }] : [];
    }),
  };
}

async function withBaseline(findings: Finding[], { change, ruleSet, onlyNew }: Circumstances, options: EngineOptions) {
  const isInvolved = ruleSet.baseline || ruleSet.baselineAtFork ||
    change.files.some(({ path }) => path === BASELINE_PATH);
  const excusable = onlyNew ? findings.filter(({ isInherited }) => isInherited) : findings;
  if (!isInvolved || (onlyNew && excusable.length === 0)) return { findings, baseline: undefined };
  const unforgiving = { ...ruleSet, baseline: undefined, baselineAtFork: undefined };
  const find = async (other: Change) =>
    (await applyChecks(other, unforgiving, { ...options, onlyNew: false, inspector: undefined })).findings;
  const applied = await (await import("./baseline.ts")).applyBaseline(excusable, change, ruleSet, find);
  if (!onlyNew) return applied;
  return {
    findings: findings.filter((one) => !one.isInherited || applied.findings.includes(one)),
    baseline: undefined,
  };
}

export async function applyChecks(
  change: Change,
  ruleSet: RuleSet,
  options: EngineOptions = {},
): Promise<EngineResult> {
  const { strict = false, onlyNew = false } = options;
  const probes = await chooseProbes(ruleSet, change.moment, options);
  const context = { change, base: ruleSet.base, read: (versions: Version[]) => readTexts(change.workspace, versions) };
  const contextOf = (probe: Probe): ChangeCheckContext => ({
    ...context,
    isThorough: options.thorough === true,
    levelOf: (id) => selectedLevel(probe, id, ruleSet.config, options),
  });
  const isGenerated = probes.some(sparesGenerated) ? generatedFiles(change, ruleSet) : () => false;
  const reads = (probe: Probe, path: string) => !isGenerated(path) || !sparesGenerated(probe);
  const inspector = options.inspector ?? new Inspector(change.workspace, probes, options);
  const inspect: Inspect = async (versions, only) => {
    const found = await inspector.inspect(versions, only, reads);
    for (const one of [...found.values()].flat()) {
      if (one.probe.standing === "built_in") one.level = levelAt(one.probe, idOf(one), ruleSet.config, one.path);
    }
    return found;
  };
  try {
    const inFiles = await inspect(change.files);
    const hasBaseline = Boolean(options.forBaseline || ruleSet.baseline || ruleSet.baselineAtFork);
    const circumstances = {
      change,
      ruleSet,
      strict,
      onlyNew,
      predecessors: await findPredecessors(change, inFiles, inspect, {
        hasBaseline,
        // Named files are taken from there already.
        fork: change.moment === "files" ? undefined : earlierFork(change, ruleSet.base),
      }),
    };
    const candidates = [...inFiles.values(), await judgeChange(probes, contextOf)].flat().filter((candidate) =>
      reads(candidate.probe, candidate.path) &&
      isSelected(candidate.probe, idOf(candidate), ruleSet.config, { ...options, path: candidate.path }) &&
      isInScope(candidate, circumstances)
    );
    const { suppressed, findings: graded } = settle(await confirmed(candidates, context), circumstances);
    const { baseline, findings } = await withBaseline(graded, circumstances, options);
    const judged = [...inFiles.keys()].map(({ path }) => path);
    return { findings: findings.sort(byPlace), suppressed, baseline, judged, generated: judged.filter(isGenerated) };
  } finally {
    if (!options.inspector) inspector.close();
  }
}
