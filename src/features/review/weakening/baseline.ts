// Which new entries of the baseline excuse what the rules used to refuse.
import { readBaseline } from "../../../engine/baseline.ts";
import type { BuiltIn } from "../../../engine/check.ts";
import { applyChecks } from "../../../engine/engine.ts";
import { reformattedClaims } from "../../../engine/reformatted.ts";
import { movedClaims } from "../../../engine/spare_entries.ts";
import type { BaselineEntry } from "../../../repo/baseline_file.ts";
import type { Change, ChangedFile } from "../../../repo/change.ts";
import type { Finding } from "../../../repo/finding.ts";
import { logDifferences } from "../../../repo/git/commits.ts";
import { literalPathspecs } from "../../../repo/git/listing.ts";
import { promisorOf } from "../../../repo/git/run.ts";
import { BASELINE_PATH } from "../../../repo/stored_files.ts";
import { type Tree, type Version, versionOfEntry } from "../../../repo/tree.ts";
import { combineRules } from "../../../rules/build.ts";
import { twinsOf, withLaterPlaces, withOldPlaces, withTwinsPlaces } from "../../../rules/moved_files.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { isSameJson, tally } from "../../../system/collections.ts";
import { plural } from "../../../system/text.ts";
import type { Weakening, Weighing } from "./weakenings.ts";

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

const MAX_PAST_COMMITS = 50;

/** What the entries' files held before the latest commits that changed them, the newest first. */
function recentVersions({ workspace, lastCommit }: Tree, entries: BaselineEntry[]): Version[] {
  const { repository, prefix } = workspace;
  const paths = [...new Set(entries.map(({ path }) => path))];
  if (!repository || !lastCommit || paths.length === 0 || promisorOf(repository)) return [];
  const args = [`-${MAX_PAST_COMMITS}`, "--first-parent", "-m", lastCommit, ...literalPathspecs(prefix, paths)];
  return logDifferences(repository, prefix, { format: "%H", args }).flatMap(({ differences }) => differences)
    .flatMap(({ before }) => before ? versionOfEntry(workspace, before) : []);
}

/** A baseline may grow only by what a new or tightened rule finds in code that was already there. */
export async function baselineWeakenings(
  change: Change,
  { before, after, edits }: Omit<Weighing, "weakenings">,
  builtIns: readonly BuiltIn[],
): Promise<Weakening[]> {
  if (isSameJson(before.baseline, after.baseline)) return [];
  const earlier = await entriesOf(change, before);
  const known = new Set(earlier?.map(({ fp }) => fp));
  const added = (await entriesOf(change, after) ?? []).filter(({ fp }) => !known.has(fp));
  if (added.length === 0) return [];

  const paths = new Set(added.map(({ path }) => path));
  // A baselined line may have come from any other file that the change touches.
  const files = [...filesAt(change, after, paths), ...change.files.filter(({ path }) => !paths.has(path))];
  const concerned: Change = { ...change, moment: "files", label: "baselined", files, history: undefined };
  // A rule that is renamed is no new rule, although its findings get new fingerprints.
  const pairs = edits.flatMap(({ before, after }) => before && after ? [{ before, after }] : []);
  const newIds = new Map(
    pairs.filter(({ before, after }) => before.id !== after.id).map((one) => [one.before.id, one.after.id]),
  );
  const placeOf = (rule: string, { check, path, line }: Finding) => [rule, check, path, line].join("\0");
  const placesOf = (one: Finding) => [one.rule, newIds.get(one.rule) ?? one.rule].map((id) => placeOf(id, one));
  // Nor is one that has moved with its files, although their paths are new to it.
  const followed = (side: TreeRules, follow: typeof withOldPlaces): TreeRules => ({
    ...side,
    rules: side.rules.map((rule) => {
      const pair = pairs.find(({ before, after }) => before === rule || after === rule);
      const heirs = side === before ? twinsOf(rule, after.rules) : [];
      const own = withTwinsPlaces(pair ? follow(pair, change) : rule, before.rules, change);
      return heirs.reduce((before, after) => withLaterPlaces({ before, after }, change), own);
    }),
  });
  const find = (some: Change) => findingsBy(followed(before, withLaterPlaces), some, builtIns);
  const blocked = (await find(concerned)).filter(({ severity }) => severity === "error");
  // An entry may also follow its finding to a new file or layout, or be put back by a repair.
  const isListed = ({ fingerprint = "", earlierFingerprint = "" }: Finding) =>
    known.has(fingerprint) || known.has(earlierFingerprint);
  const unlisted = earlier ? blocked.filter((one) => !isListed(one)) : [];
  const moved = await movedClaims(unlisted, { entries: earlier ?? [], spare: earlier ?? [] }, change.after);
  const reformatted = await reformattedClaims(unlisted, earlier ?? [], moved, concerned, find);
  const refused = new Set(unlisted.filter((one) => !moved.has(one) && !reformatted.has(one)).flatMap(placesOf));
  const findings = await findingsBy(followed(after, withOldPlaces), concerned, builtIns);
  const isFair = (one: Finding) => one.earlierFingerprint !== undefined && !refused.has(placeOf(one.rule, one));
  const fair = new Set(findings.filter(isFair).map(({ fingerprint }) => fingerprint));
  for (const finding of findings) if (!isFair(finding)) fair.delete(finding.fingerprint);

  const found = new Set(findings.map(({ fingerprint }) => fingerprint));
  const stale = added.filter(({ fp }) => !found.has(fp));
  for (const version of recentVersions(before.tree, stale)) {
    // The base may have fixed or moved a line since the branch listed it.
    const past: Change = { ...concerned, files: [{ ...version, status: "unchanged", before: [] }] };
    const errors = (await findingsBy(before, past, builtIns)).filter(({ severity }) => severity === "error");
    const places = new Set(errors.flatMap(placesOf));
    for (const one of await findingsBy(after, past, builtIns)) {
      if (!found.has(one.fingerprint) && !places.has(placeOf(one.rule, one))) fair.add(one.fingerprint);
    }
    if (stale.every(({ fp }) => fair.has(fp))) break;
  }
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
      details: [...tally(entries, ({ path }) => path)].map(([path, count]) => `${count} in ${path}`),
    };
  });
}
