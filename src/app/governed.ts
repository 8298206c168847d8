// Git's hooks are shared by all branches, and some never had Aegis. One that has deleted it still has it in its base.
import { findBase } from "../repo/base.ts";
import { treeEntries } from "../repo/git/listing.ts";
import { foldersOfWorkspaces } from "../repo/inner_workspaces.ts";
import { type Workspace, workspaceFolderOf } from "../repo/workspace.ts";

export function isGovernedAnywhere(top: Workspace): boolean {
  const { repository } = top;
  if (!repository || foldersOfWorkspaces(top).length > 0) return true;
  const { commit } = findBase(repository);
  if (!commit) return false;
  return treeEntries(repository, commit, "").some(({ path }) => workspaceFolderOf(path) !== undefined);
}
