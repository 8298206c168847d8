// The workspaces of the reviewed base, which a sparse checkout or a deletion may have taken off the disk.
import { type Stamp, stamp } from "../system/stamps.ts";
import { findBase } from "./base.ts";
import { git } from "./git/run.ts";
import { innerWorkspaces } from "./inner_workspaces.ts";
import { userPath } from "./stored_files.ts";
import { repositoryOf, type Workspace } from "./workspace.ts";

/** The prefixes of the outermost ones, and the files that decided the base. */
export function findBaseWorkspaces(top: Workspace): { prefixes: string[]; stamps: Stamp[] } {
  const repository = repositoryOf(top);
  const userConfig = userPath(top.env, "config");
  const stamps = userConfig ? [stamp(userConfig)] : [];
  const { commit } = findBase(repository, stamps);
  const isAtTop = commit && git(repository, ["ls-tree", "-d", commit, "--", ".aegis"]);
  return { stamps, prefixes: isAtTop ? [""] : innerWorkspaces(top, commit).map(({ prefix }) => prefix) };
}
