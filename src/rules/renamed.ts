// A rule, its package or its whole workspace may have another name on a branch than on the base. It is still the rule
// that was reviewed.
import { indexEntries } from "../repo/git/listing.ts";
import { innerWorkspaces } from "../repo/inner_workspaces.ts";
import { RULES_FOLDER } from "../repo/stored_files.ts";
import { commitTree, type Tree } from "../repo/tree.ts";
import { repositoryOf, type Workspace, workspaceAt } from "../repo/workspace.ts";
import { isSameJson } from "../system/collections.ts";
import { lstat } from "../system/files.ts";
import { mayHoldRule, needsReview, type Rule } from "./rule.ts";
import type { RuleTexts } from "./tree_rules.ts";

/** A rule that is gone became the new one that forbids the same, or else if each is the only one. */
export function withNewNames(enforced: Map<string, Rule>, present: Map<string, Rule>, base: Tree): Rule[] {
  const gone = [...enforced].filter(([key]) => !present.has(key)).map(([, rule]) => rule);
  const added = [...present].filter(([key, rule]) => !enforced.has(key) && needsReview(rule)).map(([, rule]) => rule);
  const isOnlyPair = gone.length === 1 && added.length === 1;
  return [...enforced.values()].map((rule) => {
    if (!gone.includes(rule)) return rule;
    const moved = added.find(({ id, packageFolder }) =>
      id === rule.id && rule.packageFolder && packageFolder && !base.folders.has(packageFolder.slice(0, -1))
    );
    if (moved) return { ...rule, newFolder: moved.packageFolder };
    const renamed = added.find(({ predicates }) => isOnlyPair || isSameJson(predicates, rule.predicates));
    return renamed ? { ...rule, newId: renamed.id } : rule;
  });
}

/** For a workspace that `commit` lacks: the one there that is gone from the disk, and had a rule file of the same name. */
export function formerWorkspace(workspace: Workspace, commit: string, current: RuleTexts): Workspace | undefined {
  const top = workspaceAt(workspace.env, repositoryOf(workspace).top, workspace.repository);
  const sparse = indexEntries(repositoryOf(top), "", ".aegis/").filter(({ isSparse }) => isSparse);
  return innerWorkspaces(top, commit).find((old) =>
    !lstat(`${old.root}/${RULES_FOLDER}`) && !sparse.some(({ path }) => path.startsWith(old.prefix)) &&
    commitTree(old, commit).versions(".aegis/").some(({ path }) => mayHoldRule(path) && current.has(path))
  );
}
