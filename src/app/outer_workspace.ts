// The outermost `.aegis/` is the workspace. So a new one above a workspace replaces its config, policy and baseline,
// although no file of that workspace changes. What that loosens is a weakening of the inner one.
import { builtInProbes } from "../engine/selection.ts";
import { policyWeakenings } from "../features/policy/changes.ts";
import { entriesOf } from "../features/review/weakening/baseline.ts";
import { configWeakenings } from "../features/review/weakening/config.ts";
import type { Weakening } from "../features/review/weakening/weakenings.ts";
import type { Change, ChangedFile } from "../repo/change.ts";
import { BASELINE_PATH, POLICY_PATH } from "../repo/stored_files.ts";
import type { Version } from "../repo/tree.ts";
import { repositoryOf } from "../repo/workspace.ts";
import { type ReadOptions, readTreeRules, type TreeRules } from "../rules/tree_rules.ts";
import { join } from "../system/paths.ts";
import { BUILT_INS } from "./checks.ts";

/** The two name their entries differently, so they are counted by file. */
async function baselineGrowth(change: Change, own: TreeRules, outer: TreeRules): Promise<Weakening[]> {
  const start = change.workspace.prefix.slice(outer.tree.workspace.prefix.length);
  const known = (await entriesOf(change, own) ?? []).map(({ path }) => start + path);
  const listed = (await entriesOf(change, outer) ?? []).map(({ path }) => path).filter((path) =>
    path.startsWith(start)
  );
  const room = new Map<string, number>();
  for (const path of known) room.set(path, (room.get(path) ?? 0) + 1);
  for (const path of listed) room.set(path, (room.get(path) ?? 0) - 1);
  const grown = listed.find((path) => (room.get(path) ?? 0) < 0);
  const message = `The baseline gained entries, such as in ${grown}`;
  return grown ? [{ code: "baseline", rule: "baseline", path: BASELINE_PATH, message }] : [];
}

/** `reviewed` holds the workspace's own settings, as they are enforced. */
export async function weakeningsByOuter(
  change: Change,
  reviewed: TreeRules,
  options: ReadOptions,
): Promise<Weakening[]> {
  const { workspace } = change;
  const prefix = change.beyond?.outerFolder;
  if (prefix === undefined) return [];
  const isOuter = ({ path }: Version) => path.startsWith(`${prefix}.aegis/`);
  if (reviewed.tree.fromTop().versions(".aegis/").some(isOuter)) return [];

  const root = join(repositoryOf(workspace).top, prefix.slice(0, -1));
  const outer = await readTreeRules(change.after.seenFrom({ ...workspace, root, prefix }), options);
  const before = reviewed.tree.versions(POLICY_PATH).filter(({ path }) => path === POLICY_PATH);
  const policy = outer.tree.version(POLICY_PATH);
  const files: ChangedFile[] = [{ path: POLICY_PATH, ...policy, status: policy ? "modified" : "deleted", before }];
  return [
    ...configWeakenings(reviewed.config, outer.config, await builtInProbes(BUILT_INS)),
    ...await policyWeakenings({ workspace, files }),
    ...await baselineGrowth(change, reviewed, outer),
  ].map((one) => ({ ...one, message: `${one.message}, as ${prefix}.aegis/ replaces ${workspace.prefix}.aegis/` }));
}
