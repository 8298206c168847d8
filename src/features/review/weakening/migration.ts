// A migration is weighed against what `aegis migrate` would make of its base. Here are the rules that such a base cannot
// put in service: those that have to be moved by hand, and those that have to be corrected.
import { CONFIG_PATH } from "../../../repo/stored_files.ts";
import type { Tree } from "../../../repo/tree.ts";
import { filesInTree, leftRules, type RuleMove } from "../../../repo/version_3.ts";
import { inService } from "../../../rules/build.ts";
import { parseRule } from "../../../rules/format/rule_text.ts";
import { CONF_FILES, migratedRuleText, migratedTree } from "../../../rules/migrated.ts";
import { needsReview, placeOfRule, type Rule, typeOfFolder } from "../../../rules/rule.ts";
import { readMigratedRules, type ReadOptions, readTreeRules, type TreeRules } from "../../../rules/tree_rules.ts";
import { basename } from "../../../system/paths.ts";
import { ruleWeakenings } from "./rule.ts";
import { keepsText } from "./rule_edits.ts";
import type { Weakening } from "./weakenings.ts";

/** The rules that a change to `after` starts from. A workspace with no old rule may still have had old settings. */
export async function rulesBefore(tree: Tree, after: TreeRules, options: ReadOptions): Promise<TreeRules> {
  const rules = await readMigratedRules(tree, options);
  if (rules.texts.size === 0 || rules.texts.has(CONFIG_PATH) || !after.texts.has(CONFIG_PATH)) return rules;
  if (!CONF_FILES.some((name) => tree.version(name))) return rules;
  return await readTreeRules(await migratedTree(tree, filesInTree(tree)), options);
}

function idOf(path: string): string {
  return basename(path).replace(/\.\w+$/, "");
}

/** The rule that a left file would be once it is moved. Undefined if it would not load. */
function onceMoved(tree: Tree, { from, to = "" }: RuleMove): Rule | undefined {
  const type = typeOfFolder(to.split("/")[2]) ?? "trap";
  const text = migratedRuleText(tree.read(from.path) ?? "", { type, isMoved: true });
  const { rule } = parseRule(text, { id: idOf(from.path), type, packageFolder: "" });
  return rule && { ...rule, path: from.path };
}

function gone(path: string): Weakening {
  return { code: "deleted", rule: idOf(path), path, message: "a rule that had yet to be migrated by hand is gone" };
}

export function leftRuleWeakenings(before: TreeRules, after: TreeRules): Weakening[] {
  const holdsId = (path: string) => [...after.texts.keys()].some((one) => placeOfRule(one)?.id === idOf(path));
  const files = filesInTree(before.tree);
  // `migratedTree` gives a text in place of each file that it converts.
  const converted = files.filter(({ path, source }) => placeOfRule(path) && source && "text" in source);
  const broken = converted.map(({ path }) => path).filter((path) => !before.rules.some((rule) => rule.path === path));
  const left = leftRules(files);
  const stillLeft = left.length > 0 ? leftRules(filesInTree(after.tree)) : [];
  const successors = [...inService(after).values(), ...stillLeft.flatMap((move) => onceMoved(after.tree, move) ?? [])];
  const lost = left.flatMap((move) => {
    const { path } = move.from;
    const rule = onceMoved(before.tree, move);
    if (!rule) return holdsId(path) || after.tree.version(path) ? [] : [gone(path)];
    const isKept = successors.some((next) => keepsText(rule, next) && ruleWeakenings(rule, next).length === 0);
    if (isKept || rule.isExpired || !needsReview(rule)) return [];
    return ruleWeakenings(rule, successors.find(({ id }) => id === rule.id)).map((one) => ({ ...one, path }));
  });
  return [...broken.filter((path) => !holdsId(path)).map(gone), ...lost];
}
