// Where no workspace governs, the user's own rules in ~/.aegis/rules are served instead.
import { DEFAULT_CONFIG } from "../../repo/config.ts";
import { foldersOfWorkspaces } from "../../repo/inner_workspaces.ts";
import { userPath } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import type { Environment } from "../../system/environment.ts";
import { join } from "../../system/paths.ts";
import { loadRuleSet } from "../load.ts";
import type { RuleFiles, RuleSet } from "../rule_set.ts";

const NO_FILES: RuleFiles = { rules: [], problems: [], ignored: [] };

/** Its paths are absolute, since an agent would look for a relative one in the project. */
async function readUserRules(env: Environment, home: string): Promise<RuleFiles> {
  const { readTreeRules, ruleFilesOnDisk } = await import("../tree_rules.ts");
  const folder = { env, root: home, isGoverned: false, repository: undefined, prefix: "" };
  const { rules, problems, ignored } = await readTreeRules(ruleFilesOnDisk(folder, [""]));
  const placed = <File extends { path: string }>(file: File): File => ({ ...file, path: join(home, file.path) });
  return { rules: rules.map(placed), problems: problems.map(placed), ignored: ignored.map(placed) };
}

async function loadUserLayer(env: Environment): Promise<RuleSet> {
  const home = env.home;
  const current = home ? await readUserRules(env, home) : NO_FILES;
  const active = current.rules.filter((rule) => !rule.isExpired);
  return { active, pending: [], unreviewed: [], current, config: DEFAULT_CONFIG, base: undefined };
}

/** The workspace's rules, or else the user's. */
export function loadServedRules(workspace: Workspace, options?: Parameters<typeof loadRuleSet>[1]): Promise<RuleSet> {
  return workspace.isGoverned ? loadRuleSet(workspace, options) : loadUserLayer(workspace.env);
}

export function notGoverned(workspace: Workspace) {
  const inner = foldersOfWorkspaces(workspace);
  const advice = inner.length > 0 ? `Its workspaces are ${inner.join(", ")}.` : "`aegis init` sets one up.";
  return {
    status: "not_governed" as const,
    message: `No project rules apply: ${workspace.root} is not an Aegis workspace. ${advice}`,
    reason: "no_workspace",
  };
}

export function userLayerFields(workspace: Workspace, userLayer: RuleSet) {
  return {
    ...notGoverned(workspace),
    user_layer: { path: userPath(workspace.env, "rules") ?? null, rules: userLayer.active.length },
  };
}
