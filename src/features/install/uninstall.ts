import { Plan } from "../../repo/plan/plan.ts";
import { requireProjectFolder, type Workspace } from "../../repo/workspace.ts";
import { listFolder, lstat } from "../../system/files.ts";
import { join } from "../../system/paths.ts";
import { planGitHooksRemoval } from "./git_hooks/install.ts";
import { planInstructionsRemoval } from "./instructions.ts";
import { planDeregistration } from "./registration.ts";
import { tellOfSigners } from "./signer.ts";
import { planSkillsRemoval } from "./skills.ts";
import { planWorkflowRemoval } from "./workflow.ts";

/** A link is removed, never followed. */
function planTreeRemoval(plan: Plan, path: string): void {
  if (!lstat(path)?.isDirectory) return plan.remove(path, "--purge");
  for (const { name } of listFolder(path)) planTreeRemoval(plan, join(path, name));
  plan.foldersToPrune.push(path);
}

export function planUninstall(workspace: Workspace, options: { force: boolean; purge: boolean }): Plan {
  requireProjectFolder(workspace);
  const plan = new Plan(workspace.env, workspace.root);
  planInstructionsRemoval(plan, workspace, options);
  if (workspace.repository) planGitHooksRemoval(plan, workspace);
  planSkillsRemoval(plan, workspace, options);
  planDeregistration(plan, workspace.root);
  if (options.purge) planWorkflowRemoval(plan, workspace);
  if (options.purge && workspace.isGoverned) planTreeRemoval(plan, join(workspace.root, ".aegis"));
  else if (workspace.isGoverned) plan.inform("The rules and settings in .aegis/ stay", "--purge removes them too.");
  tellOfSigners(plan, workspace);
  return plan;
}
