// Whether a `forbid_code` still flags all that it did. One part of a query can bind a metavariable that another reads,
// so a wider part may make the whole match less. Only the edits that leave every binding as it was are followed.
// One more option under `any` is not: if a language cannot read it, the whole query goes unverified there.
import type { CodeQuery, CodeRule } from "../../../parse/code/patterns/compile.ts";
import type { ForbiddenCode } from "../../../rules/predicates/forbid_code.ts";
import { isForLanguage } from "../../../rules/rule.ts";
import { isSameJson } from "../../../system/collections.ts";
import { coversRegex } from "../../../system/regex_cover.ts";

/** For a rule that is tried on one given node: the query's own, or a constraint. */
function coversRule(before: CodeRule, after: CodeRule): boolean {
  const { regex, not, ...rest } = after;
  const { regex: oldRegex, not: oldNot, ...oldRest } = before;
  return isSameJson(oldRest, rest) &&
    (regex === undefined || (oldRegex !== undefined && coversRegex(oldRegex, [regex]))) &&
    (!not || (oldNot !== undefined && keepsException(oldNot, not)));
}

/** Under `not`, less must match. */
function keepsException(before: CodeRule, after: CodeRule): boolean {
  const isRegex = (rule: CodeRule) => isSameJson(Object.keys(rule), ["regex"]);
  return isSameJson(before, after) || (isRegex(before) && isRegex(after) && coversRule(after, before));
}

function coversQuery(before: CodeQuery, after: CodeQuery): boolean {
  const { constraints: old = {} } = before;
  const { constraints = {} } = after;
  const bindsNothing = (name: string) => !/\$[A-Z_]|"matches"/.test(JSON.stringify(old[name]));
  return isSameJson(before.utils, after.utils) && coversRule(before.rule, after.rule) &&
    Object.keys(old).every((name) => name in constraints || bindsNothing(name)) &&
    Object.entries(constraints).every(([name, next]) => old[name] && coversRule(old[name], next));
}

function covers(before: ForbiddenCode, after: ForbiddenCode): boolean {
  const keepsLanguages = !after.languages || before.languages?.every((language) => isForLanguage(after, language));
  return keepsLanguages === true && coversQuery(before.query, after.query);
}

/** In words, what `before` refuses and `after` may not. */
export function lostFromForbidCode(before: ForbiddenCode[], after: ForbiddenCode[]): string[] {
  return before.filter((old) => !after.some((next) => covers(old, next))).map(({ query }) =>
    JSON.stringify(query).slice(0, 80)
  );
}
