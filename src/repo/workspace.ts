// A Workspace is the folder whose `.aegis/` holds the rules, with the repository around it. This file finds the one
// for a command or a folder, and places paths in it.
import type { Environment } from "../system/environment.ts";
import { attempt, UserError } from "../system/errors.ts";
import { realPath, stat } from "../system/files.ts";
import { ancestors, basename, below, dirname, join, resolve } from "../system/paths.ts";
import { findRepository, type Repository } from "./git/repository.ts";

export interface Workspace {
  env: Environment;
  /** A real, absolute path. The paths of rules and findings are relative to it. */
  root: string;
  /** Whether `.aegis/` is there or, for a hook, in the reviewed base. Without it, `root` is the git top or the starting folder. */
  isGoverned: boolean;
  repository: Repository | undefined;
  /** From the git top to `root`: "" or a path that ends in a slash. */
  prefix: string;
  /** Nothing may be written for it, not even a cache. */
  isReadOnly?: boolean;
}

export function repositoryOf(workspace: Workspace): Repository {
  if (workspace.repository) return workspace.repository;
  throw new UserError(`${workspace.root} is not in a git repository`, {
    reason: "not_a_repository",
    hint: "Run this in one. Outside git, `aegis check` takes files or --all.",
  });
}

/** `~/.aegis` holds the user's own settings, so home is never a workspace. */
export function canBeWorkspace(env: Environment, folder: string): boolean {
  const home = env.home;
  return dirname(folder) !== folder && (home === undefined || folder !== realPath(home));
}

/** A version 3 workspace may have only these. It must be found, to be told that it has to migrate. */
export const SOMA_RULE_FOLDERS = [".soma/rules", ".soma/cells"];

/** The folder that this file would make a workspace, as a prefix. Undefined for a file that is not Aegis's own. */
export function workspaceFolderOf(path: string): string | undefined {
  return /^(|.+?\/)\.(aegis|soma\/rules|soma\/cells)\//s.exec(path)?.[1];
}

function holdsAegis(env: Environment, folder: string): boolean {
  const isFolder = (name: string) => stat(join(folder, name))?.isDirectory;
  return [".aegis", ...SOMA_RULE_FOLDERS].some(isFolder) && canBeWorkspace(env, folder);
}

/** The workspace whose root is exactly `root`, a real path. */
export function workspaceAt(
  env: Environment,
  root: string,
  repository = findRepository(env, root),
  isGoverned = holdsAegis(env, root),
): Workspace {
  const inside = repository && below(repository.top, root);
  return { env, root, isGoverned, repository, prefix: inside ? `${inside}/` : "" };
}

/** In a repository the outermost `.aegis/` wins, since a package's rules add to the root's. Elsewhere, the nearest. */
export function workspaceAround(env: Environment, folder: string): Workspace {
  const start = realPath(folder);
  const repository = findRepository(env, start);
  if (!repository) return workspaceAt(env, ancestors(start).find((one) => holdsAegis(env, one)) ?? start, undefined);
  const inRepository = ancestors(start).filter((candidate) => below(repository.top, candidate) !== undefined);
  const governed = inRepository.findLast((one) => holdsAegis(env, one));
  return workspaceAt(env, governed ?? repository.top, repository, governed !== undefined);
}

/** Governed or not, as far as the disk can be read. It never throws. */
export function innermostWorkspace(env: Environment, folder: string): Workspace {
  try {
    return workspaceAround(env, folder);
  } catch {
    const repository = attempt(() => findRepository(env, realPath(folder)));
    const root = ancestors(folder).find((one) => attempt(() => holdsAegis(env, one)));
    if (repository) return workspaceAt(env, repository.top, repository, root === repository.top);
    return { env, root: root ?? folder, isGoverned: root !== undefined, repository, prefix: "" };
  }
}

/** The one whose rules judge a folder that was named. Taken alone, a package would escape the root's. */
export function judgingWorkspace(named: Workspace): Workspace {
  const around = named.prefix ? workspaceAround(named.env, named.root) : undefined;
  return around?.isGoverned ? around : named;
}

/** The workspace that AEGIS_WORKSPACE names. A bad pin is an error, never a reason to look elsewhere. */
export function pinnedWorkspace(env: Environment): Workspace | undefined {
  const pin = env.variable("AEGIS_WORKSPACE");
  if (!pin) return undefined;
  const root = realPath(resolve(env.cwd(), pin));
  const refusal = (problem: string, reason: string) =>
    new UserError(`AEGIS_WORKSPACE names ${pin}, which ${problem}`, { reason, hint: "Correct it, or unset it." });
  if (!stat(root)?.isDirectory) throw refusal("is not a folder", "pin_missing");
  if (!canBeWorkspace(env, root)) throw refusal("cannot be a workspace", "pin_denied");
  if (!holdsAegis(env, root)) throw refusal("has no .aegis folder", "pin_not_a_workspace");
  return workspaceAt(env, root);
}

/** A linked work tree belongs to the repository of its main one. */
export function isSameRepository(one: Workspace, other: Workspace): boolean {
  return one.repository !== undefined && one.repository.commonDir === other.repository?.commonDir;
}

/** Also where they lie in different work trees. */
export function isSameProject(one: Workspace, other: Workspace): boolean {
  return one.root === other.root || (isSameRepository(one, other) && one.prefix === other.prefix);
}

/** Whether two workspaces are different projects. A folder that is no project conflicts with nothing. */
export function conflicts(pinned: Workspace, other: Workspace): boolean {
  if (pinned.root === other.root) return false;
  if (other.repository && other.repository.top === pinned.repository?.top) {
    return other.isGoverned && below(other.root, pinned.root) === undefined;
  }
  return other.isGoverned || other.repository !== undefined;
}

/** The workspace of a command: `--workspace`, else the pin, else the one around the current folder. */
export function chooseWorkspace(env: Environment, named: string | undefined): Workspace {
  if (named !== undefined) {
    const root = realPath(resolve(env.cwd(), named));
    if (stat(root)?.isDirectory) return workspaceAt(env, root);
    throw new UserError(`--workspace ${named} is not a folder`, { hint: "Name the folder that holds .aegis/." });
  }
  const pinned = pinnedWorkspace(env);
  const here = workspaceAround(env, env.cwd());
  if (!pinned || !conflicts(pinned, here)) return pinned ?? here;
  throw new UserError(`AEGIS_WORKSPACE names ${pinned.root}, but this folder belongs to ${here.root}`, {
    reason: "pin_conflicts_with_cwd",
    hint: "Unset AEGIS_WORKSPACE, or choose one with --workspace.",
  });
}

/** A path as a user or agent gave it, relative to the root ("" for the root). It need not exist. Undefined if outside. */
export function pathInWorkspace(workspace: Workspace, path: string, from: string): string | undefined {
  const absolute = resolve(from, path);
  // A link keeps its own name, unless it is the way into the workspace.
  return below(workspace.root, join(realPath(dirname(absolute)), basename(absolute))) ??
    below(workspace.root, realPath(absolute));
}

/** A path from the git top, as a finding names it: from the workspace at `prefix`, with `../` if it lies outside. */
export function fromWorkspace(prefix: string, path: string): string {
  return path.startsWith(prefix) ? path.slice(prefix.length) : prefix.replace(/[^/]+/g, "..") + path;
}

/** The reverse of `fromWorkspace`. */
export function pathFromTop(prefix: string, path: string): string {
  return path.startsWith("../") ? join(prefix, path) : prefix + path;
}

/** `pathInWorkspace`, for callers that cannot go on without it. */
export function requirePathInWorkspace(workspace: Workspace, path: string, from: string): string {
  const inside = pathInWorkspace(workspace, path, from);
  if (inside !== undefined) return inside;
  throw new UserError(`${path} is outside the workspace ${workspace.root}`, {
    reason: "outside_workspace",
    hint: "Name files of one workspace at a time.",
  });
}

export function requireProjectFolder({ env, root }: Workspace): void {
  if (canBeWorkspace(env, root)) return;
  throw new UserError(`${root} cannot be a workspace`, {
    reason: "not_a_workspace",
    hint: "Run this in a project's folder, or name one with --workspace.",
  });
}
