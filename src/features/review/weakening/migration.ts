// A migration is weighed against what `aegis migrate` would make of its base. Here are the rules that such a base cannot
// put in service: those that have to be moved by hand, and those that have to be corrected.
import { CONFIG_PATH } from "../../../repo/stored_files.ts";
import type { Tree } from "../../../repo/tree.ts";
import {
  filesInTree,
  leftRules,
  oldRulesOfPackages,
  type RuleMove,
  strayRules,
  successorOf,
} from "../../../repo/version_3.ts";
import { inService } from "../../../rules/build.ts";
import { ruleAsMeant } from "../../../rules/format/rule_text.ts";
import { CONF_FILES, migratedRuleText, migratedTree } from "../../../rules/migrated.ts";
import { readReviewedRules } from "../../../rules/reviewed.ts";
import { needsReview, placeOfRule, type Rule, typeOfFolder } from "../../../rules/rule.ts";
import { type ReadOptions, readTreeRules, type TreeRules } from "../../../rules/tree_rules.ts";
import { basename } from "../../../system/paths.ts";
import { ruleWeakenings } from "./rule.ts";
import { keepsText } from "./rule_edits.ts";
import type { Weakening } from "./weakenings.ts";

/** The rules that a change to `after` starts from. A workspace with no old rule may still have had old settings. */
export async function rulesBefore(tree: Tree, after: TreeRules, options: ReadOptions): Promise<TreeRules> {
  const rules = await readReviewedRules(tree, options);
  if (rules.texts.size === 0 || rules.texts.has(CONFIG_PATH) || !after.texts.has(CONFIG_PATH)) return rules;
  if (!CONF_FILES.some((name) => tree.version(name))) return rules;
  return await readTreeRules(await migratedTree(tree, filesInTree(tree)), options);
}

function idOf(path: string): string {
  return basename(path).replace(/\.\w+$/, "");
}

/** The rule that a file would be once it is moved and corrected. Undefined if its keys cannot be read. */
function onceMended(tree: Tree, { from, to = "", folder = "" }: RuleMove): Rule | undefined {
  const text = tree.read(from.path) ?? "";
  const place = { id: idOf(from.path), packageFolder: folder };
  const written = ruleAsMeant(text, { ...place, type: "trap" })?.frontmatter.type;
  const type = typeOfFolder(to.split("/")[2] ?? successorOf(`${written}`)) ?? "trap";
  const rule = ruleAsMeant(migratedRuleText(text, { type, isMoved: true }), { ...place, type });
  return rule && { ...rule, path: from.path };
}

function gone(path: string): Weakening {
  return { code: "deleted", rule: idOf(path), path, message: "a rule that had yet to be migrated by hand is gone" };
}

/** The old rules that are not in service although the tree is read as migrated. */
function waitingRules({ tree, rules }: TreeRules): RuleMove[] {
  const files = filesInTree(tree);
  // `migratedTree` gives a text in place of each file that it converts.
  const converted = files.filter(({ path, source }) => placeOfRule(path) && source && "text" in source);
  const broken = converted.filter(({ path }) => !rules.some((rule) => rule.path === path));
  const left = leftRules(files);
  return [
    ...broken.map((from) => ({ from, to: from.path })),
    ...left,
    ...converted.length + left.length > 0 ? strayRules(files) : [],
    ...oldRulesOfPackages([...files, ...tree.versions("/.soma/")]),
  ];
}

export function leftRuleWeakenings(before: TreeRules, after: TreeRules): Weakening[] {
  const waiting = waitingRules(before);
  if (waiting.length === 0) return [];
  const holdsId = (path: string) => [...after.texts.keys()].some((one) => placeOfRule(one)?.id === idOf(path));
  // One that stays where it was, or has been moved but not yet corrected, is judged once it is.
  const mended = filesInTree(after.tree).concat(after.tree.versions("/.soma/")).flatMap((from) => {
    const place = placeOfRule(from.path);
    const move = waiting.find((one) => one.from.path === from.path) ??
      (place && !after.rules.some(({ path }) => path === from.path) &&
        { from, to: from.path.slice(place.packageFolder.length), folder: place.packageFolder });
    return (move && onceMended(after.tree, move)) || [];
  });
  const successors = [...inService(after).values(), ...mended];
  return waiting.flatMap((move) => {
    const { path } = move.from;
    const rule = onceMended(before.tree, move);
    if (!rule) return holdsId(path) || after.tree.version(path) || !move.to ? [] : [gone(path)];
    const beside = successors.filter(({ id, path, packageFolder }) =>
      packageFolder === rule.packageFolder && (id === rule.id || !before.rules.some((other) => other.path === path))
    );
    const isKept = beside.some((next) => keepsText(rule, next) && ruleWeakenings(rule, next).length === 0);
    if (isKept || rule.isExpired || !needsReview(rule)) return [];
    return ruleWeakenings(rule, beside.find(({ id }) => id === rule.id)).map((one) => ({ ...one, path }));
  });
}
