// Tells, with one git process, a repository that has nothing to do with Aegis. Hooks in such repositories load it, so
// it stays apart from what finds the base.
import { stat } from "../system/files.ts";
import { ancestors, below, join } from "../system/paths.ts";
import { Refs, USUAL_DEFAULTS } from "./git/refs.ts";
import type { Repository } from "./git/repository.ts";
import { git, records } from "./git/run.ts";
import { isTestOrFixture } from "./path_kinds.ts";
import { registeredRoots } from "./registry.ts";
import { userPath } from "./stored_files.ts";
import { workspaceFolderOf } from "./workspace.ts";

/** These keep git's command line short. */
const MAX_UNUSUAL_BRANCHES = 5;
const MAX_FOLDERS = 40;

/** HEAD, and each branch that it may be meant for. */
async function likelyTips(repository: Repository): Promise<string[]> {
  const { env } = repository;
  const refs = new Refs(repository);
  const shared = refs.remotes().map((remote) => `refs/remotes/${remote}/`).flatMap((prefix) => {
    const usual = ["HEAD", ...USUAL_DEFAULTS].filter((name) => refs.has(prefix + name));
    return (usual.length > 0 ? usual : refs.below(prefix).slice(0, MAX_UNUSUAL_BRANCHES)).map((name) => prefix + name);
  });
  const chosen = stat(userPath(env, "config") ?? "") && (await import("./user_config.ts")).chosenBaseRef(env);
  return ["HEAD", ...shared, ...chosen && !chosen.startsWith("-") ? [chosen] : []];
}

/** False where no branch that could be the base has `.aegis` in or above one of these real folders. */
export async function mayHaveWorkspace(repository: Repository, folders: string[]): Promise<boolean> {
  const above = new Set(["", ...folders.flatMap(ancestors).flatMap((folder) => below(repository.top, folder) ?? [])]);
  const places = [...above].slice(0, MAX_FOLDERS).map((folder) => folder ? `${folder}/.aegis` : ".aegis");
  const names = (await likelyTips(repository)).flatMap((tip) => places.map((place) => `${tip}:${place}`));
  return git(repository, ["rev-list", "--ignore-missing", "--objects", "--filter=tree:0", ...names, "--"]) !== "";
}

/** The folders below the top whose `.aegis/` is in the index, or was set up here and is not added yet. */
export function innerWorkspaceRoots(repository: Repository): string[] {
  const paths = records(git(repository, ["ls-files", "-z", "--", ":(glob)**/.aegis/**"]));
  const prefixes = new Set(paths.flatMap((path) => workspaceFolderOf(path) || []));
  const tracked = [...prefixes].filter((prefix) => !isTestOrFixture(`${prefix}.aegis`))
    .map((prefix) => join(repository.top, prefix.slice(0, -1)));
  return [...new Set([...tracked, ...registeredRoots(repository.env).filter((root) => below(repository.top, root))])];
}
