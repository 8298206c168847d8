// A weakening is one way in which a change makes the rules enforce less: a rule is deleted or loosened (`rule.ts`), a
// file moves out of its reach, a setting is lowered, or the baseline grows. What cannot be proved as strict counts as
// weaker.
import { readBaseline } from "../../../engine/baseline.ts";
import type { BuiltIn } from "../../../engine/check.ts";
import { applyChecks } from "../../../engine/engine.ts";
import type { Probe } from "../../../engine/probe.ts";
import { builtInLevels, builtInProbes } from "../../../engine/selection.ts";
import { movedClaims } from "../../../engine/spare_entries.ts";
import { languageOf } from "../../../parse/code/languages.ts";
import type { BaselineEntry } from "../../../repo/baseline_file.ts";
import type { Change, ChangedFile } from "../../../repo/change.ts";
import { type Config, LEVELS } from "../../../repo/config.ts";
import type { Finding } from "../../../repo/finding.ts";
import { isTestPath } from "../../../repo/path_kinds.ts";
import { BASELINE_PATH, CONFIG_PATH } from "../../../repo/stored_files.ts";
import { isOldPath } from "../../../repo/version_3.ts";
import { combineRules, inService } from "../../../rules/build.ts";
import { needsReview, type Rule } from "../../../rules/rule.ts";
import { applies, coversTests } from "../../../rules/targets.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { isOlder } from "../../../system/build.ts";
import { plural } from "../../../system/text.ts";
import { ruleWeakenings } from "./rule.ts";

/** It becomes a finding once it is known whether it is approved. `rule` may be the name of a setting. */
export interface Weakening extends Pick<Finding, "rule" | "path" | "message"> {
  /**
   * `deleted`, `rank`, `coverage`, `severity`, `scope`, `allow`, `detect`, `applies_to`, `unknown_key`, `config`,
   * `baseline`, `policy`, or the key of a predicate.
   */
  code: string;
}

export function configWeakenings(before: Config, after: Config, builtIns: Probe[]): Weakening[] {
  const old = builtInLevels(builtIns, before);
  const next = builtInLevels(builtIns, after);
  const fallen = [...new Set([...old.keys(), ...Object.keys(after.checks)])].flatMap((id) => {
    // An id that is no built-in check's is a guard's, which denies by default.
    const from = old.get(id) ?? before.checks[id] ?? "error";
    const to = next.get(id) ?? after.checks[id] ?? "error";
    return LEVELS.indexOf(to) < LEVELS.indexOf(from)
      ? [{ id, message: `"${id}" was lowered from ${from} to ${to}` }]
      : [];
  });
  // A group's members fall with it: name what was set, if that says it all.
  const set = fallen.filter(({ id }) => before.checks[id] !== after.checks[id]);
  const slots = (["maxTokens", "maxRules", "maxMandatory"] as const).some((key) => after.jit[key] < before.jit[key]);
  return [
    ...set.length > 0 ? set : fallen,
    ...after.observe && !before.observe
      ? [{ id: "observe", message: "Observing was switched on, so nothing would block" }]
      : [],
    ...after.weakenByTrailer && !before.weakenByTrailer
      ? [{ id: "weaken_by_trailer", message: "A trailer could now weaken any rule" }]
      : [],
    ...isOlder(after.requires, before.requires)
      ? [{ id: "requires", message: "An older Aegis would be accepted" }]
      : [],
    ...slots ? [{ id: "jit", message: "A scan would deliver fewer rules" }] : [],
  ].map(({ id, message }) => ({ code: "config", rule: id, path: CONFIG_PATH, message }));
}

function judgesCode({ predicates }: Rule): boolean {
  return Boolean(predicates.forbid_ast ?? predicates.forbid_code);
}

function reachesCode(rule: Rule, path: string): boolean {
  return languageOf(path) !== undefined && (coversTests(rule) || !isTestPath(path));
}

function escape(file: ChangedFile, before: Rule, after: Rule): string | undefined {
  const [earlier] = file.before;
  if (!earlier?.source || file.status === "deleted" || !applies(before, earlier.path)) return undefined;
  if (!file.source) return `${earlier.path} became a link or a submodule, which has no text to judge`;
  if (file.status !== "renamed") return undefined;
  const isLost = !applies(after, file.path) ||
    (judgesCode(before) && reachesCode(before, earlier.path) && !reachesCode(after, file.path));
  return isLost ? `${earlier.path} moved to ${file.path}, out of its reach` : undefined;
}

/** `pairs` holds each enforced rule before the change and after it. */
function movedOutOfReach(files: ChangedFile[], pairs: [Rule, Rule][]): Weakening[] {
  // Moving a rule's own file is judged as a change to that rule.
  const isOurs = ({ before }: ChangedFile) => /(^|\/)\.aegis\//.test(before[0]?.path ?? "");
  const mayEscape = ({ status, source }: ChangedFile) => status === "renamed" || (status === "modified" && !source);
  return files.filter((file) => mayEscape(file) && !isOurs(file)).flatMap((file) =>
    pairs.flatMap(([before, after]) => {
      const message = escape(file, before, after);
      return message ? [{ code: "coverage", rule: before.id, path: file.path, message }] : [];
    })
  );
}

/** No rule reaches beyond its workspace. The weakening stays at the old path, since it is this workspace's. */
function movedOutOfWorkspace({ beyond, workspace }: Change, pairs: [Rule, Rule][]): Weakening[] {
  return (beyond?.movedOut ?? []).flatMap(({ path: to, before: [earlier] }) => {
    if (!earlier?.source || /(^|\/)\.aegis\//.test(earlier.path)) return [];
    const { path } = earlier;
    const message = `${workspace.prefix}${path} moved to ${to}, out of its reach`;
    return pairs.filter(([rule]) => applies(rule, path)).map(([{ id }]) => ({
      code: "coverage",
      rule: id,
      path,
      message,
    }));
  });
}

async function weakeningsBetween(
  change: Change,
  { before, after }: Record<"before" | "after", TreeRules>,
  builtIns: readonly BuiltIn[],
): Promise<Weakening[]> {
  // Adopting Aegis weakens nothing.
  if (before.texts.size === 0) return [];
  const present = inService(after);
  const pairs = [...inService(before)].filter(([, rule]) => needsReview(rule)).map(([key, rule]) =>
    [rule, present.get(key)] as const
  );
  const kept = pairs.filter((pair): pair is [Rule, Rule] => pair[1] !== undefined);
  return [
    ...pairs.filter(([old, next]) => old.digest !== next?.digest || old.type !== next.type).flatMap(([old, next]) =>
      ruleWeakenings(old, next)
    ),
    ...movedOutOfReach(change.files, kept),
    ...movedOutOfWorkspace(change, kept),
    ...configWeakenings(configToKeep(before, after), after.config, await builtInProbes(builtIns)),
    ...await baselineWeakenings(change, { before, after }, builtIns),
  ];
}

/** Undefined for one that cannot be read. The check itself refuses to let such a one be committed. */
export async function entriesOf({ workspace }: Change, { baseline }: TreeRules): Promise<BaselineEntry[] | undefined> {
  const entries = baseline ? await readBaseline(workspace, baseline) : [];
  return Array.isArray(entries) ? entries : undefined;
}

function filesAt(change: Change, after: TreeRules, paths: Set<string>): ChangedFile[] {
  const changed = new Map(change.files.map((file) => [file.path, file]));
  return [...paths].flatMap((path) => {
    const version = after.tree.version(path);
    return version?.source ? changed.get(path) ?? { ...version, status: "unchanged", before: [] } : [];
  });
}

async function findingsBy(rules: TreeRules, change: Change, builtIns: readonly BuiltIn[]): Promise<Finding[]> {
  const ruleSet = { ...combineRules(rules, rules), baseline: undefined };
  return (await applyChecks(change, ruleSet, { builtIns, cache: false, thorough: true, forBaseline: true })).findings
    .filter((
      { baselineRule },
    ) => baselineRule);
}

/** A baseline may grow only by what a new or tightened rule finds in code that was already there. */
async function baselineWeakenings(
  change: Change,
  { before, after }: Record<"before" | "after", TreeRules>,
  builtIns: readonly BuiltIn[],
): Promise<Weakening[]> {
  if (JSON.stringify(before.baseline) === JSON.stringify(after.baseline)) return [];
  const earlier = await entriesOf(change, before);
  const known = new Set(earlier?.map(({ fp }) => fp));
  const added = (await entriesOf(change, after) ?? []).filter(({ fp }) => !known.has(fp));
  if (added.length === 0) return [];

  const paths = new Set(added.map(({ path }) => path));
  // A baselined line may have come from any other file that the change touches.
  const files = [...filesAt(change, after, paths), ...change.files.filter(({ path }) => !paths.has(path))];
  const concerned: Change = { ...change, moment: "files", label: "baselined", files, history: undefined };
  const blockedBefore = new Set(
    (await findingsBy(before, concerned, builtIns)).filter(({ severity }) => severity === "error").map((
      { fingerprint },
    ) => fingerprint),
  );
  const findings = await findingsBy(after, concerned, builtIns);
  const blocked = findings.filter(({ fingerprint }) => blockedBefore.has(fingerprint));
  const moved = await movedClaims(blocked, { entries: earlier ?? [], spare: earlier ?? [] }, change.after);
  for (const { fingerprint } of moved.keys()) blockedBefore.delete(fingerprint);
  // An entry may also follow its finding to a new name or indentation, or be put back by a repair.
  const isFair = ({ fingerprint, earlierFingerprint }: Finding) =>
    earlierFingerprint !== undefined && (!earlier || known.has(earlierFingerprint) || !blockedBefore.has(fingerprint));
  const fair = new Set(findings.filter(isFair).map(({ fingerprint }) => fingerprint));
  for (const finding of findings) if (!isFair(finding)) fair.delete(finding.fingerprint);

  const unfair = added.filter(({ fp }) => !fair.has(fp));
  return [...new Set(unfair.map(({ rule }) => rule))].map((rule) => {
    const entries = unfair.filter((entry) => entry.rule === rule);
    const message =
      `The baseline gained ${plural(entries.length, "entry", "entries")} that no new rule finds in old code, ` +
      `such as in ${entries[0]?.path}`;
    return { code: "baseline", rule: rule.replace(/^\w+:/, ""), path: BASELINE_PATH, message };
  });
}

/** Version 3 kept its token budget in another file, so the commit that migrates it lowers nothing. */
function configToKeep({ config, texts, tree }: TreeRules, after: TreeRules): Config {
  const isOld = !texts.has(CONFIG_PATH) && after.texts.has(CONFIG_PATH) && tree.paths.some(isOldPath);
  return isOld ? { ...config, jit: { ...config.jit, maxTokens: after.config.jit.maxTokens } } : config;
}

/**
 * `rules` are those that the change starts from, those on the reviewed base, and those that it leaves. It weakens
 * nothing by what the base has taken meanwhile by another way, nor by loosening a rule that the base never had.
 */
export async function findWeakenings(
  change: Change,
  { before, reviewed, after }: Record<"before" | "reviewed" | "after", TreeRules>,
  builtIns: readonly BuiltIn[],
): Promise<Weakening[]> {
  const made = await weakeningsBetween(change, { before, after }, builtIns);
  const contentOf = (one: TreeRules) => JSON.stringify([[...one.texts], one.baseline]);
  if (contentOf(before) === contentOf(reviewed)) return made;
  const isOwn = ({ code, rule, path }: Weakening) =>
    made.some((other) => other.code === code && other.rule === rule) ||
    // A move away from a rule that the base gained since.
    (code === "coverage" && change.files.some((file) => file.path === path && !path.includes(".aegis/")));
  return (await weakeningsBetween(change, { before: reviewed, after }, builtIns)).filter(isOwn);
}
