// Which rule of one tree became which rule of another. A rule is known by its id, or followed to a new one.
import type { Change } from "../../../repo/change.ts";
import { readTexts } from "../../../repo/content.ts";
import { literalPathspecs } from "../../../repo/git/listing.ts";
import { tryGit } from "../../../repo/git/run.ts";
import { repositoryOf } from "../../../repo/workspace.ts";
import { inService } from "../../../rules/build.ts";
import { bodyOf, hasPredicates, type Rule } from "../../../rules/rule.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { oneLine } from "../../../system/text.ts";
import { entriesOf } from "./baseline.ts";
import { ruleWeakenings } from "./rule.ts";

/** A side is absent for a rule that is new, or that is gone, archived, expired or broken. */
export interface RuleEdit {
  before?: Rule;
  after?: Rule;
}

/** A rule with no predicate is its text, and nothing can tell what a rewording means. Only an addition is safe. */
export function keepsText(before: Rule, after: Rule): boolean {
  const textsOf = (rule: Rule) => [bodyOf(rule), rule.hypothesis, rule.instead];
  const kept = oneLine(textsOf(after).join(" "));
  const parts = textsOf(before).flatMap((text) => text.split(/\n\s*\n|\n(?=\s*(?:[-*#]|\d+\.) )|(?<=[.!?])\s/));
  return hasPredicates(before) || parts.every((part) => kept.includes(oneLine(part)));
}

async function isInAllowComment(id: string, { workspace, files }: Change, { tree }: TreeRules): Promise<boolean> {
  const name = id.replace(/[^\w-]/g, ".");
  const comment = `aegis:[[:space:]]*allow[[:space:]]*\\[([^]]*[,:[:space:]])?${name}[],[:space:]]`;
  const search = ["grep", "-qaiE", "--no-textconv", "-e", comment, tree.lastCommit ?? "HEAD"];
  if (tryGit(repositoryOf(workspace), [...search, ...literalPathspecs(workspace.prefix)]) !== undefined) return true;
  const pattern = new RegExp(`aegis:\\s*allow\\s*\\[([^\\]\\n]*[,:\\s])?${name}[\\],\\s]`, "i");
  return [...(await readTexts(workspace, files)).values()].some((text) => pattern.test(text));
}

/** Whether anything would excuse the findings of a rule with this id. */
async function isExcused(id: string, change: Change, before: TreeRules, after: TreeRules): Promise<boolean> {
  const entries = await entriesOf(change, after) ?? [];
  return Object.hasOwn(after.config.checks, id) || entries.some(({ rule }) => rule.replace(/^\w+:/, "") === id) ||
    await isInAllowComment(id, change, before);
}

/** Every rule in service on either side. One that is renamed stays one rule only if that loses nothing. */
export async function ruleEdits(change: Change, before: TreeRules, after: TreeRules): Promise<RuleEdit[]> {
  const earlier = inService(before);
  const later = inService(after);
  const added = new Set([...later].filter(([key]) => !earlier.has(key)).map(([, rule]) => rule));
  const renamed = async (old: Rule) => {
    for (const next of added) {
      const isAsStrict = next.packageFolder === old.packageFolder && keepsText(old, next) &&
        ruleWeakenings(old, next).length === 0;
      if (isAsStrict && !await isExcused(next.id, change, before, after) && added.delete(next)) return next;
    }
    return undefined;
  };
  const edits: RuleEdit[] = [];
  for (const [key, rule] of earlier) edits.push({ before: rule, after: later.get(key) ?? await renamed(rule) });
  return [...edits, ...[...added].map((rule) => ({ after: rule }))];
}

export function isChanged({ before, after }: RuleEdit): boolean {
  return before?.digest !== after?.digest || before?.path !== after?.path;
}
