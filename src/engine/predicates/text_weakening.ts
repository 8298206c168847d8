// Whether the predicates that are made of regexes still refuse all that they did. Each gives its losses in words.
// A ban must match more than it did, and a requirement less.
import type { CommitSpec } from "../../rules/predicates/changes.ts";
import type { ForbiddenText, RequiredText } from "../../rules/predicates/text.ts";
import type { RulePair } from "../../rules/rule.ts";
import { coversMatches, coversRegex, gainsOnlyWords } from "../../system/regex_cover.ts";
import { isNarrowed } from "./commit.ts";

export function lostFromForbidText(before: ForbiddenText[], after: ForbiddenText[]): string[] {
  const regexes = after.map(({ regex }) => regex);
  // A match of a new word can reach only as far as the rule already let a match of the others.
  const isKept = (regex: string) => coversMatches(regex, regexes) || gainsOnlyWords(regex, regexes);
  return before.filter(({ regex }) => !isKept(regex)).map(({ regex }) => `'${regex}'`);
}

function keepsRequired(before: RequiredText, after: RequiredText): boolean {
  // Fewer lines end sooner, and a regex may be met by that end.
  const seesEnd = /\\z|(\^|\\[ns][*+]?)\$/.test(after.regex);
  const isAsNear = after.firstLines === before.firstLines ||
    (!seesEnd && (after.firstLines ?? Infinity) < (before.firstLines ?? Infinity));
  return isAsNear && coversRegex(after.regex, [before.regex]);
}

export function lostFromRequireText(before: RequiredText[], after: RequiredText[]): string[] {
  return before.filter((old) => !after.some((next) => keepsRequired(old, next))).map(({ regex }) => `'${regex}'`);
}

export function lostFromCommit(before: CommitSpec, after: CommitSpec, rules: RulePair): string[] {
  const isDropped = (old: string | undefined, required: (string | undefined)[]) =>
    old !== undefined && !required.some((next) => next !== undefined && coversRegex(next, [old]));
  return [
    ...(["subject", "branch"] as const).filter((key) => isDropped(before[key], [after[key]])),
    ...before.forbid.filter((old) => !coversRegex(old, after.forbid)).map((regex) => `forbid '${regex}'`),
    ...before.require.filter((old) => isDropped(old, after.require)).map((regex) => `require '${regex}'`),
    ...after.exempt.filter((kind) => !before.exempt.includes(kind)),
    ...!isNarrowed(rules.before) && isNarrowed(rules.after) ? ["a commit that changes no file"] : [],
  ];
}
