// What `uninstall --purge` erases besides `.aegis/`: all that Aegis has stored about the project, in its git directory
// and in the user's home, for each of its work trees.
import { visibleFiles } from "../../repo/git/listing.ts";
import { allWorkTrees, type Repository } from "../../repo/git/repository.ts";
import { git } from "../../repo/git/run.ts";
import { checkpointFiles } from "../../repo/ledger/verify.ts";
import { listBackups, originalOf } from "../../repo/plan/backups.ts";
import type { Plan } from "../../repo/plan/plan.ts";
import { sessionsBegunIn } from "../../repo/session_memory.ts";
import {
  ledgerOf,
  projectPath,
  repositoryPath,
  RULES_FOLDER,
  shortName,
  statePath,
  userPath,
} from "../../repo/stored_files.ts";
import { commitTreeOrEmpty } from "../../repo/tree.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { listFiles, listFolder, lstat, realPath, stat, textAt } from "../../system/files.ts";
import { ancestors, below, dirname, join, resolve } from "../../system/paths.ts";
import { plural } from "../../system/text.ts";
import { insightsFile } from "../insights/insight.ts";
import { Mandate } from "../policy/mandates/mandate.ts";
import { rootsRecorded } from "../record/store.ts";
import { planDeregistration, rootsInRegistry } from "./registration.ts";
import { firstRuleTexts } from "./starter_rules.ts";

/** The workspace as each work tree has it. Read-only, so that asking for a path changes nothing. */
function checkoutsOf(workspace: Workspace): Workspace[] {
  if (!workspace.repository) return [workspace];
  return allWorkTrees(workspace.repository).map((repository) => (
    { ...workspace, repository, root: resolve(repository.top, workspace.prefix || "."), isReadOnly: true }
  ));
}

function sharesRepository({ repository, prefix }: Workspace): boolean {
  return repository !== undefined && prefix !== "" &&
    visibleFiles(repository, "", ["--", ":(glob)**/.aegis/**"])
      .some((path) => !path.startsWith(prefix) && lstat(join(repository.top, path)));
}

function inGitDirectory(checkout: Workspace, isShared: boolean): string[] {
  const { repository } = checkout;
  if (!repository) return [];
  const paths = isShared
    ? [
      dirname(statePath(checkout, "sessions")),
      ledgerOf(checkout).folder,
      repositoryPath({ repository, isReadOnly: true }, "cache"),
    ]
    : [`${repository.gitDir}/aegis`];
  return paths.filter((path) => realPath(dirname(path)) === dirname(path)); // a link leads to somebody's files
}

/** With no remote, the leases of lanes are refs of this repository. */
function planLeaseRemoval(plan: Plan, repository: Repository): void {
  const refs = git(repository, ["for-each-ref", "--format=%(refname)", "refs/aegis/"]).split("\n").filter(Boolean);
  if (refs.length === 0) return;
  plan.inform("The leases in refs/aegis/ are deleted too");
  plan.preparations.push(() => refs.forEach((ref) => git(repository, ["update-ref", "--no-deref", "-d", ref])));
}

function inHome(checkout: Workspace): (string | undefined)[] {
  const { env, root } = checkout;
  return [
    // A submodule has a record of its own.
    ...[root, ...rootsRecorded(env).filter((one) => below(root, one) && !stat(join(one, ".aegis")))]
      .map((one) => userPath(env, "record", shortName(one))),
    userPath(env, "outsideGit", shortName(root)),
    insightsFile(checkout),
    ...sessionsBegunIn(env, root),
    checkpointFiles(checkout).at(-1),
    ...Mandate.all(env, root).map(({ folder }) => folder),
    ...[userPath(env, "faults"), userPath(env, "olderFaults")].filter((log) => log && textAt(log).includes(root)),
  ];
}

/** The outermost folders and files below `path` that hold nothing but what `goes`. */
function outermost(path: string, goes: (file: string) => boolean): string[] {
  if (!lstat(path)?.isDirectory) return goes(path) ? [path] : [];
  const children = listFolder(path).map(({ name }) => `${path}/${name}`);
  const going = children.flatMap((child) => outermost(child, goes));
  return going.length === children.length && going.every((one, at) => one === children[at]) ? [path] : going;
}

/** `places` are the project's folders. A file of no project, such as a host's settings, goes with the last one. */
function inBackups(plan: Plan, roots: string[], places: string[]): string[] {
  const home = realPath(plan.env.home ?? "/");
  const isOther = (folder: string) => !roots.includes(folder) && folder !== home && stat(join(folder, ".aegis"));
  const isLast = !rootsInRegistry(plan).some(isOther);
  const registry = realPath(userPath(plan.env, "workspaces") ?? "/");
  const goes = (original: string) => {
    const owner = ancestors(dirname(original)).find((folder) => roots.includes(folder) || isOther(folder));
    if (owner) return roots.includes(owner);
    return isLast || original === registry || places.some((place) => below(place, original) !== undefined);
  };
  return listBackups(plan.env).flatMap(({ folder }) => outermost(folder, (copy) => goes(originalOf(folder, copy))));
}

/** Rules and proposals that would be lost for good. The one that `init` writes is nobody's work. */
function uncommittedRules(workspace: Workspace): string[] {
  const committed = commitTreeOrEmpty(workspace, "HEAD");
  return [RULES_FOLDER, projectPath("proposals")].flatMap((folder) =>
    listFiles(join(workspace.root, folder)).map((name) => `${folder}/${name}`)
  ).filter((path) => ![committed.read(path), ...firstRuleTexts()].includes(textAt(join(workspace.root, path))))
    .map((path) => join(workspace.root, path));
}

/** It comes last in a plan, since planning the rest may fill a cache. */
export function planPurge(plan: Plan, workspace: Workspace): void {
  const erase = (paths: (string | undefined)[], purpose: string) => {
    for (const path of paths) if (path && lstat(path)) plan.erasures.set(path, purpose);
  };
  const checkouts = checkoutsOf(workspace);
  const roots = checkouts.map(({ root }) => root);
  const isShared = sharesRepository(workspace);
  const repositories = isShared ? [] : checkouts.flatMap(({ repository }) => repository ?? []);
  for (const root of roots) planDeregistration(plan, root);
  erase(checkouts.flatMap((checkout) => inGitDirectory(checkout, isShared)), "--purge: the ledger, state and caches");
  if (repositories[0]) planLeaseRemoval(plan, repositories[0]);
  if (plan.env.home) {
    erase(checkouts.flatMap(inHome), "--purge: what Aegis recorded of this project");
    erase(inBackups(plan, roots, repositories.flatMap(({ top, gitDir }) => [top, gitDir])), "--purge: a backup");
  }
  plan.keptInBackup = new Set(uncommittedRules(workspace));
  if (plan.keptInBackup.size > 0) {
    const help = "Those are somebody's work, so they alone are backed up.";
    plan.inform(`No commit holds ${plural(plan.keptInBackup.size, "rule")} that --purge deletes`, help);
  } else if (plan.changes.length + plan.erasures.size > 0) plan.inform("--purge keeps no backup");
}
