// Which new entries of the baseline excuse what the rules used to refuse.
import { readBaseline } from "../../../engine/baseline.ts";
import type { BuiltIn } from "../../../engine/check.ts";
import { applyChecks } from "../../../engine/engine.ts";
import { movedClaims } from "../../../engine/spare_entries.ts";
import type { BaselineEntry } from "../../../repo/baseline_file.ts";
import type { Change, ChangedFile } from "../../../repo/change.ts";
import type { Finding } from "../../../repo/finding.ts";
import { BASELINE_PATH } from "../../../repo/stored_files.ts";
import { combineRules } from "../../../rules/build.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { plural } from "../../../system/text.ts";
import type { Weakening } from "./weakenings.ts";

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
export async function baselineWeakenings(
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
    return {
      code: "baseline",
      rule: rule.replace(/^\w+:/, ""),
      path: BASELINE_PATH,
      message,
      items: entries.map(({ fp }) => fp),
    };
  });
}
