// Finds a repository by reading the disk, since starting git for it would cost every hook 10 ms.
import type { Environment } from "../../system/environment.ts";
import { listFolder, readText, realPath, stat, textAt } from "../../system/files.ts";
import { ancestors, basename, below, dirname, resolve } from "../../system/paths.ts";

export interface Repository {
  env: Environment;
  /** The root of the work tree. */
  top: string;
  /** This work tree's own state: HEAD, the index, a merge under way. */
  gitDir: string;
  /** What all work trees share: objects, refs, hooks, config. */
  commonDir: string;
  /** No `.git` leads here, only GIT_DIR does. */
  isNamedByEnvironment?: boolean;
}

function repositoryAt(env: Environment, top: string, gitDir: string): Repository | undefined {
  if (!stat(`${gitDir}/HEAD`)) return undefined;
  const common = readText(`${gitDir}/commondir`)?.trim();
  const real = realPath(gitDir);
  return { env, top, gitDir: real, commonDir: common ? realPath(resolve(gitDir, common)) : real };
}

function throughDotGit(env: Environment, folder: string): Repository | undefined {
  const dotGit = resolve(folder, ".git");
  const info = stat(dotGit);
  if (!info) return undefined;
  // In a linked work tree or a submodule, `.git` is a file that names the real folder.
  const named = info.isFile ? /^gitdir: (.+)/.exec(readText(dotGit) ?? "")?.[1] : dotGit;
  return named === undefined ? undefined : repositoryAt(env, folder, resolve(folder, named));
}

/** A work tree with no `.git`, as dotfile set-ups have. A bare GIT_DIR may be another repository's leftover. */
function throughEnvironment(env: Environment, folder: string): Repository | undefined {
  const gitDir = env.variable("GIT_DIR");
  const workTree = env.variable("GIT_WORK_TREE");
  if (!gitDir || !workTree) return undefined;
  const top = realPath(resolve(env.cwd(), workTree));
  const repository = below(top, folder) === undefined ? undefined : repositoryAt(env, top, resolve(env.cwd(), gitDir));
  return repository && { ...repository, isNamedByEnvironment: true };
}

/** The repository around `folder`, which must be a real path. */
export function findRepository(env: Environment, folder: string): Repository | undefined {
  const named = throughEnvironment(env, folder);
  for (const candidate of ancestors(folder)) {
    const found = candidate === named?.top ? named : throughDotGit(env, candidate);
    if (found) return found;
  }
  return undefined;
}

/** Those that `git worktree add` has made, whether or not their folders still stand. */
export function linkedWorkTrees(repository: Repository): Repository[] {
  return listFolder(`${repository.commonDir}/worktrees`).map(({ name }) => {
    const gitDir = `${repository.commonDir}/worktrees/${name}`;
    return { ...repository, gitDir, top: dirname(resolve(gitDir, textAt(`${gitDir}/gitdir`).trim() || "gone/.git")) };
  });
}

/** This one first. */
export function allWorkTrees(repository: Repository): Repository[] {
  const { commonDir } = repository;
  const main = {
    ...repository,
    gitDir: commonDir,
    top: basename(commonDir) === ".git" ? dirname(commonDir) : commonDir,
  };
  return [repository, ...[main, ...linkedWorkTrees(repository)].filter(({ gitDir }) => gitDir !== repository.gitDir)];
}
