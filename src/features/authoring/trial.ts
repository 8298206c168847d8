// Tools for the author of a rule. The one here is the trial: what a rule finds by itself, as if it were in force, with no
// review, baseline, config or other rule having a say. Examples, explanations, imports and replays are built on it.
import { isBuiltIn, judgesFiles } from "../../engine/check.ts";
import { predicatesOf } from "../../engine/checks.ts";
import { applyChecks, type EngineResult } from "../../engine/engine.ts";
import type { Probe } from "../../engine/probe.ts";
import type { Change } from "../../repo/change.ts";
import { allFiles, filesBelow } from "../../repo/changes.ts";
import { DEFAULT_CONFIG } from "../../repo/config.ts";
import { type Finding, problemAt } from "../../repo/finding.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { harmlessLine } from "../../report/style.ts";
import type { Rule } from "../../rules/rule.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { applies, appliesWithin, matchesWithin } from "../../rules/targets.ts";
import { plural } from "../../system/text.ts";

export interface Trial {
  /** How many tracked files it judges or, if it reads none, is about. */
  files: number;
  flagged: Finding[];
  unverified: Finding[];
  /** Places that an allow comment excuses. */
  suppressed: number;
  /** All findings, notes included. */
  findings: Finding[];
}

export function ruleSetOf(...rules: Rule[]): RuleSet {
  return {
    active: rules,
    pending: [],
    unreviewed: [],
    current: { rules, problems: [], ignored: [] },
    config: DEFAULT_CONFIG,
    base: undefined,
  };
}

/** The rule's own objection: no note, no doubt, and no remark on an allow comment. */
export function isFlagged({ severity, check }: Finding): boolean {
  return severity !== "note" && check !== "unverified" && check !== "allow_comment";
}

function trialOf({ findings, suppressed, judged }: EngineResult): Trial {
  return {
    files: judged.length,
    flagged: findings.filter(isFlagged),
    unverified: findings.filter(({ check }) => check === "unverified"),
    suppressed: suppressed.length,
    findings,
  };
}

/** Old code counts too, whatever the rule's scope. It leaves no cache behind. */
export async function judgeAlone(change: Change, rule: Rule): Promise<Trial> {
  return trialOf(await applyChecks(change, ruleSetOf({ ...rule, scope: "file" }), { cache: false }));
}

/** The rule's keys that judge a file's content. */
export function fileKeys(rule: Rule): string[] {
  return predicatesOf(rule).filter(judgesFiles).map(({ id }) => id);
}

function concerns(rule: Rule, path: string): boolean {
  const { protect = [], co_change = [] } = rule.predicates;
  const globs = [...protect.flatMap(({ paths }) => paths), ...co_change.flatMap(({ when }) => when)];
  return globs.length > 0 ? appliesWithin(rule, globs, path) : applies(rule, path);
}

/** What a rule, which need not have a file yet, would flag among the tracked files. */
export async function tryRule(workspace: Workspace, rule: Rule): Promise<Trial> {
  const all = allFiles(workspace);
  const trial = await judgeAlone(all, rule);
  if (fileKeys(rule).length > 0) return trial;
  return { ...trial, files: all.files.filter(({ path }) => concerns(rule, path)).length };
}

/** The same for a security rule, or for a built-in check, a part of one or a group, even if config turns it off. */
export async function tryBuiltIn(workspace: Workspace, id: string, { check }: Probe): Promise<Trial> {
  const builtIns = isBuiltIn(check) ? [check] : [];
  const ruleSet = { ...ruleSetOf(), config: { ...DEFAULT_CONFIG, checks: { [id]: "error" as const } } };
  return trialOf(
    await applyChecks(allFiles(workspace), ruleSet, { builtIns, cache: false, thorough: true, rules: [id] }),
  );
}

/** The problems of these rules' files, with their dead globs. A glob that is already faulted is not named twice. */
export function withDeadGlobs(problems: Finding[], rules: Rule[], workspace: Workspace): Finding[] {
  const paths = filesBelow(workspace, "");
  const globOf = ({ path, message }: Finding) => `${path} ${/^The glob ".*?"/.exec(message)}`;
  const faulted = new Set(problems.map(globOf));
  return [...problems, ...rules.flatMap((rule) => deadGlobs(rule, paths)).filter((one) => !faulted.has(globOf(one)))];
}

const SHOWN = 5;

export function trialJson({ files, flagged, unverified, suppressed }: Trial) {
  return {
    files,
    findings: flagged.length,
    files_with_findings: new Set(flagged.map(({ path }) => path)).size,
    unverified: unverified.length,
    suppressed,
    first_findings: flagged.slice(0, SHOWN).map(({ path, line, column, message }) => ({ path, line, column, message })),
  };
}

/** `readsFiles` is false for a rule that only a change or a command can break. */
export function trialLines(trial: Trial, readsFiles: boolean): string[] {
  const { files, findings, files_with_findings, unverified, suppressed, first_findings } = trialJson(trial);
  const counts = [
    `Today it covers ${plural(files, "tracked file")}`,
    readsFiles && `with ${plural(findings, "finding")}${findings ? ` in ${plural(files_with_findings, "file")}` : ""}`,
    suppressed && `${suppressed} allowed by a comment`,
    unverified && `${unverified} unverified`,
  ];
  return [
    `${counts.filter(Boolean).join(", ")}.`,
    ...first_findings.map(({ path, line, message }) => harmlessLine(`  ${path}:${line} ${message}`)),
    ...(findings > SHOWN ? [`  ... and ${findings - SHOWN} more`] : []),
  ];
}

function globsByKey({ targetPaths, excludePaths, predicates }: Rule): Record<string, string[]> {
  // Where only creation is refused, to match nothing is the aim.
  const kept = predicates.protect?.filter(({ actions }) => actions.some((action) => action !== "create"));
  return {
    target_paths: targetPaths.filter((glob) => glob !== "**"),
    exclude_paths: excludePaths,
    protect: kept?.flatMap(({ paths }) => paths) ?? [],
    co_change: predicates.co_change?.flatMap(({ when, require, forbid }) => [...when, ...require, ...forbid]) ?? [],
  };
}

/** Those that match none of `paths`. A project may not have such a file yet, so only a rule's author is told. */
function deadGlobs(rule: Rule, paths: string[]): Finding[] {
  const root = rule.packageFolder || "the workspace root";
  return Object.entries(globsByKey(rule)).flatMap(([key, globs]) =>
    [...new Set(globs)].filter((glob) => !paths.some((path) => matchesWithin(rule, [glob], path))).map((
      glob,
    ) =>
      problemAt({
        severity: "warning",
        check: "rule_conventions",
        path: rule.path,
        message: `The glob "${glob}" in ${key} matches no file`,
        help: `Unless such files are still to come, correct it: it is read from ${root}.`,
      })
    )
  );
}
