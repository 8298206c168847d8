// `aegis migrate`: one plan for all that the Python product left behind. This folder plans every conversion: a version
// 3 workspace (version_3.ts, signals.ts), the version 4 ledger (ledger.ts), and here the hooks and MCP registrations of
// any version. The new texts of rules and settings come from rules/migrated.ts, since a check needs them too.
// Elsewhere, code only recognises such things, so that it can replace its own entry or point to this command.
import { SCOPES } from "../../hosts/host.ts";
import { allHosts } from "../../hosts/hosts.ts";
import { records, tryGit } from "../../repo/git/run.ts";
import { requireGoverned } from "../../repo/inner_workspaces.ts";
import { orWarn, Plan } from "../../repo/plan/plan.ts";
import { filesOnDisk, holdsConfig, unmigratedRule } from "../../repo/version_3.ts";
import { requireProjectFolder, type Workspace, workspaceAt } from "../../repo/workspace.ts";
import { CONF_FILES } from "../../rules/migrated.ts";
import { listFiles, lstat, realPath, stat, textAt } from "../../system/files.ts";
import { ancestors, below, dirname, join } from "../../system/paths.ts";
import { findHookBlock, GIT_HOOKS, RETIRED_HOOK } from "../install/git_hooks/hook.ts";
import { planGitHooks } from "../install/git_hooks/install.ts";
import { findGitHookSite } from "../install/git_hooks/site.ts";
import { planHostHooks } from "../install/hosts/install.ts";
import { planMcpEntry } from "../install/hosts/mcp_entry.ts";
import { fileAt, type HostSite } from "../install/hosts/site.ts";
import { hostStatus } from "../install/hosts/status.ts";
import { planAegisFolder } from "../install/init.ts";
import { importPythonLedger } from "./ledger.ts";
import { isSignalFile, planSignalMigration, SIGNAL_FOLDERS } from "./signals.ts";
import { isPlainFile, orLeave, planRuleMigration, planSettingsMigration } from "./version_3.ts";

const CODEX_RULES = { user: ["rules/aegis.rules"], project: [".codex/rules/aegis.rules"] };

function hasOldGitHook(workspace: Workspace): boolean {
  return [...GIT_HOOKS, RETIRED_HOOK].some((hook) => {
    const { gitHook, husky, formerPlaces } = findGitHookSite(workspace, hook);
    return [gitHook, ...husky ? [husky] : [], ...formerPlaces]
      .some(({ path }) => findHookBlock(textAt(path), hook, path)?.isOutdated);
  });
}

function planSite(plan: Plan, site: HostSite): void {
  const { host, scope, workspace } = site;
  const { hooks, mcp: [server], problems } = hostStatus(host, workspace, [scope]);
  for (const { message, help } of problems) plan.warn(`${host.title}'s settings are left: ${message}`, help);
  if (problems.length > 0) return;
  const rules = host.id === "codex-cli" ? fileAt(site, CODEX_RULES) : undefined;
  const hasRules = rules && lstat(rules);
  if (hasRules) plan.remove(rules, "Aegis's hooks judge commands now");
  if (hasRules || hooks.some(({ isCurrent }) => !isCurrent)) planHostHooks(plan, site);
  if (scope === "project" || !server || server.isThisProgram) return;
  // The pin may be another workspace's.
  const pin = server.env.AEGIS_WORKSPACE;
  planMcpEntry(plan, { ...site, workspace: { ...workspace, root: pin || workspace.root } }, { pin: Boolean(pin) });
}

/** Points hooks and MCP registrations at this Aegis. Nothing is connected that was not before. */
async function planConnectionMigration(plan: Plan, workspace: Workspace): Promise<void> {
  orWarn(plan, "Cannot replace the git hooks", () => {
    if (workspace.repository && hasOldGitHook(workspace)) planGitHooks(plan, workspace);
  });
  for (const host of await allHosts()) {
    for (const scope of SCOPES) {
      orWarn(plan, `Cannot replace ${host.title}'s entries`, () => planSite(plan, { host, scope, workspace }));
    }
  }
}

const inOldFolders = (...names: string[]) =>
  [".aegis", ".soma"].flatMap((folder) => names.map((name) => `${folder}/${name}`));

/** Only what was made from other files, or held for one run, is removed. */
function planOldState(plan: Plan, root: string): void {
  const filesIn = (name: string) =>
    lstat(join(root, name))?.isDirectory ? listFiles(join(root, name)).map((file) => `${name}/${file}`) : [name];
  const plainFilesIn = (name: string) => filesIn(name).filter((file) => isPlainFile(root, file));
  for (const name of inOldFolders("rules/manifest.json", "cells/manifest.json", "locks").flatMap(plainFilesIn)) {
    orLeave(plan, name, () => plan.remove(join(root, name), "old state"));
  }
  const left = [
    ...inOldFolders("keys", "receipts.jsonl", "metrics").filter((name) => lstat(join(root, name))),
    ...SIGNAL_FOLDERS.flatMap(plainFilesIn).filter((name) => !isSignalFile(name)),
  ];
  if (left.length > 0) plan.inform(`No longer read, and left for you to delete: ${left.join(", ")}`);
}

function pruneEmptied(plan: Plan): void {
  const folders = plan.changes.filter(({ after }) => !after).flatMap(({ path }) => ancestors(dirname(path)));
  const ours = [...new Set(folders)].filter((folder) => /^\.(soma|aegis\/)/.test(below(plan.root, folder) ?? ""));
  plan.foldersToPrune.push(...ours.sort((a, b) => b.length - a.length));
}

/** `importSignals` is for after the plan, which runs nothing where no file changes. It is safe to repeat. */
export async function planMigration(workspace: Workspace): Promise<{ plan: Plan; importSignals(): void }> {
  requireProjectFolder(workspace);
  if (!lstat(join(workspace.root, ".soma"))) {
    requireGoverned(workspace, "Start with `aegis init`, or name the old workspace with --workspace.");
  }
  const plan = new Plan(workspace.env, workspace.root);
  const files = filesOnDisk(workspace);
  const hasOldSettings = !holdsConfig(files) && CONF_FILES.some((name) => isPlainFile(workspace.root, name));
  const isOld = hasOldSettings || unmigratedRule(files) !== undefined;
  if (isOld) planAegisFolder(plan, workspace);
  planRuleMigration(plan, workspace, files);
  const importSignals = await planSignalMigration(plan, workspace);
  // Once the team has config.json, a conf file that was left must not undo their edits of it.
  if (isOld || !holdsConfig(files)) planSettingsMigration(plan, workspace);
  planOldState(plan, workspace.root);
  await planConnectionMigration(plan, workspace);
  pruneEmptied(plan);
  return { plan, importSignals };
}

/** Versions 4.0 and 4.1 kept a ledger in each work tree. They are only read. Gives what had to be left. */
export function mergeWorkTreeLedgers({ env, repository, prefix, root }: Workspace): string[] {
  const listing = repository && tryGit(repository, ["worktree", "list", "--porcelain", "-z"]);
  const roots = records(listing ?? "").filter((line) => line.startsWith("worktree "))
    .map((line) => realPath(join(line.slice("worktree ".length), prefix || ".")));
  return [...new Set([root, ...roots])].filter((folder) => stat(folder))
    .flatMap((folder) => importPythonLedger(workspaceAt(env, folder)));
}
