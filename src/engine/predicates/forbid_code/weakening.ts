// Whether a `forbid_code` still flags all that it did. One part of a query can bind a metavariable that another reads,
// so a wider part may make the whole match less. Only the edits that leave every binding as it was are followed.
import type { CodeQuery, CodeRule } from "../../../parse/code/patterns/compile.ts";
import type { ForbiddenCode } from "../../../rules/predicates/forbid_code.ts";
import { isForLanguage, type Rule, type RulePair } from "../../../rules/rule.ts";
import { languagesOf } from "../../../rules/sample_paths.ts";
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

/** The first option that matches makes the bindings, so those after the old ones change no old match. */
function withoutLaterOptions(before: CodeQuery, after: CodeQuery): CodeQuery {
  const any = before.rule.any && after.rule.any?.slice(0, before.rule.any.length);
  return any ? { ...after, rule: { ...after.rule, any } } : after;
}

function covers(before: ForbiddenCode, after: ForbiddenCode, rule: Rule): boolean {
  const keepsLanguages = !after.languages || before.languages?.every((language) => isForLanguage(after, language));
  // A rule loads if one of its languages can read the query. Another that cannot read a new option loses the old ones.
  const isRead = languagesOf(rule).filter(({ id }) => isForLanguage(after, id)).length === 1;
  const query = isRead ? withoutLaterOptions(before.query, after.query) : after.query;
  return keepsLanguages === true && coversQuery(before.query, query);
}

/** In words, what `before` refuses and `after` may not. */
export function lostFromForbidCode(before: ForbiddenCode[], after: ForbiddenCode[], rules: RulePair): string[] {
  return before.filter((old) => !after.some((next) => covers(old, next, rules.after))).map(({ query }) =>
    JSON.stringify(query).slice(0, 80)
  );
}
