// The workspaces of the reviewed base, which a sparse checkout or a deletion may have taken off the disk.
import { ancestors, below, join } from "../system/paths.ts";
import { stamp } from "../system/stamps.ts";
import { findBase } from "./base.ts";
import { writeCache } from "./cache.ts";
import { baseVariables } from "./ci_service.ts";
import { remoteDefault } from "./default_branch.ts";
import { Refs, USUAL_DEFAULTS } from "./git/refs.ts";
import type { Repository } from "./git/repository.ts";
import { feedGit, git, gitFailure, records } from "./git/run.ts";
import { innerWorkspaces } from "./inner_workspaces.ts";
import { BASE_WORKSPACES, type BaseWorkspaces } from "./locator.ts";
import { isTestOrFixture } from "./path_kinds.ts";
import { userPath } from "./stored_files.ts";
import { chosenBaseRef } from "./user_config.ts";
import { repositoryOf, type Workspace, workspaceFolderOf } from "./workspace.ts";

async function holdsAegis(repository: Repository, commits: string[], prefixes: string[]): Promise<boolean> {
  const names = commits.flatMap((commit) => prefixes.map((prefix) => `${commit}:${prefix}.aegis\n`));
  const args = ["cat-file", "--batch-check=%(objecttype)"];
  const { success, stdout, stderr } = await feedGit(repository, args, names.join(""));
  if (!success) throw gitFailure(args, stderr);
  return /^tree$/m.test(new TextDecoder().decode(stdout));
}

/** HEAD, and each branch that it may be meant for. */
function likelyTips(repository: Repository): string[] {
  const refs = new Refs(repository);
  const shared = refs.remotes().flatMap((remote) =>
    ["HEAD", ...USUAL_DEFAULTS].map((name) => `refs/remotes/${remote}/${name}`)
  );
  const unusual = shared.some((ref) => refs.has(ref)) ? undefined : remoteDefault(refs)?.ref;
  return ["HEAD", ...shared, unusual, chosenBaseRef(repository.env)].flatMap((name) => name ?? []);
}

/**
 * Their prefixes, as far as they bear on these real folders. Finding the base takes many processes, so one comes first
 * that tells a repository which has nothing to do with Aegis. Nothing is written there.
 */
export async function findBaseWorkspaces(top: Workspace, folders: string[]): Promise<string[]> {
  const repository = repositoryOf(top);
  const inside = folders.flatMap(ancestors).flatMap((folder) => below(top.root, folder) ?? []);
  const above = [...new Set(inside)].filter((path) => !path.includes("\n")).map((path) => path && `${path}/`);
  if (!top.isGoverned && !await holdsAegis(repository, likelyTips(repository), above)) return [];

  const userConfig = userPath(top.env, "config");
  const stamps = userConfig ? [stamp(userConfig)] : [];
  const { commit } = findBase(repository, stamps);
  const isAtTop = commit && await holdsAegis(repository, [commit], [""]);
  const prefixes = isAtTop ? [""] : innerWorkspaces(top, commit).map(({ prefix }) => prefix);
  writeCache(top, BASE_WORKSPACES, { prefixes, stamps, variables: baseVariables(top.env) } satisfies BaseWorkspaces);
  return prefixes;
}

/** The folders below the top whose `.aegis/` is in the index. */
export function trackedWorkspaceRoots(repository: Repository): string[] {
  const paths = records(git(repository, ["ls-files", "-z", "--", ":(glob)**/.aegis/**"]));
  const prefixes = new Set(paths.flatMap((path) => workspaceFolderOf(path) || []));
  return [...prefixes].filter((prefix) => !isTestOrFixture(`${prefix}.aegis`))
    .map((prefix) => join(repository.top, prefix.slice(0, -1)));
}
