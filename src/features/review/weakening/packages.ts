// A package's rule may leave its folder and lose nothing: its whole package moves, or a rule further up takes over.
import { normalizeGlob } from "../../../parse/glob/glob_syntax.ts";
import type { Change } from "../../../repo/change.ts";
import type { Tree } from "../../../repo/tree.ts";
import { inService } from "../../../rules/build.ts";
import { movesIn } from "../../../rules/moved_files.ts";
import type { Rule, RulePair } from "../../../rules/rule.ts";
import { applies, coversTests } from "../../../rules/targets.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { ruleWeakenings } from "./rule.ts";
import { editWeakenings, keepsText, type RuleEdit } from "./rule_edits.ts";
import type { Weakening } from "./weakenings.ts";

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

/** Files that go elsewhere are weighed as moves. What stays behind, such as a README, must be none of the rule's. */
function movesWithPackage(change: Change, { before, after }: RulePair, tree: Tree): boolean {
  if (after.id !== before.id || after.packageFolder === "") return false;
  if (!tree.folders.has(before.packageFolder.slice(0, -1))) return true;
  return movesIn(change).some(({ from, to }) => applies(before, from) && applies(after, to)) &&
    !tree.versions(before.packageFolder).some(({ path }) => applies(before, path));
}

/** What the edit of an enforced rule loses, once it is known where its package has gone. */
export function placedWeakenings(change: Change, edit: RuleEdit & { before: Rule }, rules: TreeRules): Weakening[] {
  const { before, after } = edit;
  if (!before.packageFolder || after?.packageFolder === before.packageFolder) return editWeakenings(before, edit);
  if ([...inService(rules).values()].some((upper) => takesOver(upper, before))) return [];
  return after && movesWithPackage(change, { before, after }, rules.tree)
    ? ruleWeakenings(before, after)
    : editWeakenings(before, edit);
}
