// Which rules an agent needs, for some files or for its commands. Hooks ask at every step, and most get none.
import { isAboutCommands, isAboutFile, isCommandKey, keysOf } from "../reach.ts";
import type { Rule } from "../rule.ts";
import type { RuleSet } from "../rule_set.ts";
import type { Match } from "./selection.ts";

function inService({ active, pending }: RuleSet): Match[] {
  return [
    ...active.map((rule) => ({ rule, files: [] })),
    ...pending.map((rule) => ({ rule, files: [], isPending: true })),
  ].filter(({ rule }) => !rule.isExpired);
}

/** `paths` are relative to the workspace root, and need not exist. */
export function fileMatches(ruleSet: RuleSet, paths: string[], isWanted = (_: Rule) => true): Match[] {
  return inService(ruleSet).filter(({ rule }) => isWanted(rule))
    .map((match) => ({ ...match, files: paths.filter((path) => isAboutFile(match.rule, path)) }))
    .filter(({ files }) => files.length > 0);
}

/** A rule that is about files too keeps its body and its other checks for when one of them is read. */
function commandPart(rule: Rule): Rule {
  if (keysOf(rule).every(isCommandKey)) return rule;
  const predicates = Object.fromEntries(keysOf(rule).filter(isCommandKey).map((key) => [key, rule.predicates[key]]));
  return { ...rule, predicates, body: "" };
}

export function commandMatches(ruleSet: RuleSet): Match[] {
  return inService(ruleSet).filter(({ rule }) => isAboutCommands(rule))
    .map((match) => ({ ...match, rule: commandPart(match.rule) }));
}
