// A package's rule may leave its folder and lose nothing: its whole package moves, or a rule further up takes over.
import { normalizeGlob } from "../../../parse/glob/glob_syntax.ts";
import type { Tree } from "../../../repo/tree.ts";
import { inService } from "../../../rules/build.ts";
import type { Rule } from "../../../rules/rule.ts";
import { coversTests } from "../../../rules/targets.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { ruleWeakenings } from "./rule.ts";
import { keepsText, type RuleEdit } from "./rule_edits.ts";

/** As it would be written in `folder`, which lies above its own. A glob with no slash also matches a file's name. */
function seenFrom(folder: string, rule: Rule): Rule {
  const start = rule.packageFolder.slice(folder.length);
  const below = (glob: string) => start + normalizeGlob(glob);
  const targetPaths = rule.targetPaths.flatMap((glob) =>
    glob.includes("/") ? below(glob) : [below(glob), below(`**/${glob}`)]
  );
  return {
    ...rule,
    packageFolder: folder,
    targetPaths,
    excludePaths: rule.excludePaths.map(below),
    includeTests: coversTests(rule),
  };
}

function takesOver(upper: Rule, rule: Rule): boolean {
  // These have globs of their own, which start at the package.
  const { protect, co_change } = rule.predicates;
  return !protect && !co_change && upper.id === rule.id && upper.packageFolder !== rule.packageFolder &&
    rule.packageFolder.startsWith(upper.packageFolder) && keepsText(rule, upper) &&
    ruleWeakenings(seenFrom(upper.packageFolder, rule), upper).length === 0;
}

/** Files that stay behind or go elsewhere are weighed as moves. */
function movesWithPackage(before: Rule, after: Rule | undefined, tree: Tree): boolean {
  return after?.id === before.id && after.packageFolder !== "" &&
    !tree.folders.has(before.packageFolder.slice(0, -1)) &&
    keepsText(before, after) && ruleWeakenings(before, after).length === 0;
}

export function isKeptElsewhere(edit: RuleEdit, after: TreeRules): boolean {
  const { before } = edit;
  if (!before?.packageFolder || edit.after?.packageFolder === before.packageFolder) return false;
  return movesWithPackage(before, edit.after, after.tree) ||
    [...inService(after).values()].some((upper) => takesOver(upper, before));
}
