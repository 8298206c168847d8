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

type Likeness = (old: Rule, next: Rule) => boolean;

/** The rules of `some` whose identity `others` lacks. */
export function rulesOnlyIn(some: Map<string, Rule>, others: Map<string, Rule>): Rule[] {
  return [...some].filter(([key]) => !others.has(key)).map(([, rule]) => rule);
}

/** The new rule that each gone one became. The surest likeness comes first, and no rule is taken twice. */
export function successors(gone: Rule[], added: Rule[], likenesses: Likeness[]): Map<Rule, Rule> {
  const found = new Map<Rule, Rule>();
  const free = new Set(added);
  for (const isLike of likenesses) {
    for (const old of gone.filter((rule) => !found.has(rule))) {
      const next = [...free].find((rule) => isLike(old, rule));
      if (next && free.delete(next)) found.set(old, next);
    }
  }
  return found;
}

/** A rule that is gone became the new one that forbids the same, or else if each is the only one. */
export function withNewNames(enforced: Map<string, Rule>, present: Map<string, Rule>, base: Tree): Rule[] {
  const gone = rulesOnlyIn(enforced, present);
  const added = rulesOnlyIn(present, enforced).filter(needsReview);
  const hasMoved: Likeness = (old, { id, packageFolder }) =>
    id === old.id && Boolean(old.packageFolder && packageFolder) && !base.folders.has(packageFolder.slice(0, -1));
  const isRenamed: Likeness = (old, { predicates }) =>
    (gone.length === 1 && added.length === 1) || isSameJson(predicates, old.predicates);
  const later = successors(gone, added, [hasMoved, isRenamed]);
  return [...enforced.values()].map((rule) => {
    const next = later.get(rule);
    if (!next) return rule;
    return hasMoved(rule, next) ? { ...rule, newFolder: next.packageFolder } : { ...rule, newId: next.id };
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
