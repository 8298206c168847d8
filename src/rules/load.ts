// A RuleSet is all that governs a workspace: its rules, its settings and its policies. Every way in loads it here.
// `build.ts` makes it from two trees. This file is the cache in front of that: while the files behind a rule set are
// unchanged, a call starts no process and loads no parser.
import type { Base } from "../repo/base.ts";
import { readCache, writeCache } from "../repo/cache.ts";
import { baseVariables } from "../repo/ci_service.ts";
import { outerPolicyKey, RULES_FOLDER } from "../repo/stored_files.ts";
import type { Workspace } from "../repo/workspace.ts";
import { attempt } from "../system/errors.ts";
import { stat } from "../system/files.ts";
import { foldersHolding } from "../system/paths.ts";
import { renewed, type Stamp } from "../system/stamps.ts";
import type { Rule } from "./rule.ts";
import type { RuleSet } from "./rule_set.ts";

export interface StampedRuleSet {
  ruleSet: RuleSet;
  /** The files that it was made from. */
  stamps: Stamp[];
  /** The package folders on disk that hold rules. Absent where the disk had no say. */
  packages?: string[];
  /** Those whose rules were not read, since a partial clone may lack them and no file in question is theirs. */
  leftOut: string[];
}

interface CachedRuleSet extends StampedRuleSet {
  /** What decided it, other than files. */
  key: string;
  /** Nearly every current rule is also an active one, and is then only its index among those. */
  currentRules: (Rule | number)[];
}

function packed({ ruleSet, ...rest }: StampedRuleSet, key: string): CachedRuleSet {
  const indexes = new Map(ruleSet.active.map((rule, index) => [JSON.stringify(rule), index]));
  const currentRules = ruleSet.current.rules.map((rule) => indexes.get(JSON.stringify(rule)) ?? rule);
  return { ...rest, key, ruleSet: { ...ruleSet, current: { ...ruleSet.current, rules: [] } }, currentRules };
}

function unpacked({ ruleSet, currentRules }: CachedRuleSet): RuleSet {
  const rules = currentRules.map((rule) => typeof rule === "number" ? ruleSet.active[rule] as Rule : rule);
  return { ...ruleSet, current: { ...ruleSet.current, rules } };
}

export interface LoadOptions {
  /** False neither reads nor writes a cache. */
  cache?: boolean;
  /** The files in question. Without them any folder may hold a new package's rules, so the cache is not read. */
  paths?: string[];
  /** Take tracked rule files from the index, as a commit does. `paths` must then hold all that is staged. */
  staged?: boolean;
  /** The base of the change in question, where it has one. By default, that of work in progress. */
  base?: Base;
  /** With `base`: the id of the commit to take the current rules from. The work tree then has no say. */
  head?: string;
}

/** The package folders above `paths` that hold rules on disk. */
export function packagesAbove(workspace: Workspace, paths: string[]): string[] {
  const folders = [...foldersHolding(paths)].filter(Boolean).map((folder) => `${folder}/`);
  return folders.filter((folder) => stat(`${workspace.root}/${folder}${RULES_FOLDER}`));
}

/** Only then does a cached rule set, which is keyed on HEAD, stand for the index. A merge stages more than its own work. */
function indexHoldsCommittedRules({ repository }: Workspace, staged: string[] | undefined): boolean {
  return staged?.every((path) => !/(^|\/)\.(aegis|soma)(\/|$)/.test(path)) === true &&
    !stat(`${repository?.gitDir}/MERGE_HEAD`);
}

function covers(workspace: Workspace, { packages, leftOut }: StampedRuleSet, paths: string[]): boolean {
  return (!packages || packagesAbove(workspace, paths).every((folder) => packages.includes(folder))) &&
    !leftOut.some((folder) => paths.some((path) => path.startsWith(folder)));
}

export async function loadRuleSet(workspace: Workspace, options: LoadOptions = {}): Promise<RuleSet> {
  const { paths, base, head, staged } = options;
  const { env } = workspace;
  const name = staged ? "staged-rules" : head ? "head-rules" : base ? "branch-rules" : "rules";
  const key = `${outerPolicyKey(env)}\0${base ? JSON.stringify([base, head]) : baseVariables(env)}`;
  const usesCache = options.cache !== false && (!staged || indexHoldsCommittedRules(workspace, paths));
  const kept = usesCache && paths ? readCache<CachedRuleSet>(workspace, name) : undefined;
  const stamps = kept?.key === key && attempt(() => renewed(kept.stamps));
  if (stamps && covers(workspace, kept, paths ?? [])) {
    if (stamps !== kept.stamps) writeCache(workspace, name, { ...kept, stamps });
    return unpacked(kept);
  }

  const built = await (await import("./build.ts")).buildRuleSet(workspace, options);
  if (usesCache) writeCache(workspace, name, packed(built, key));
  return built.ruleSet;
}
