// Compares two copies of an enforced rule. What cannot be proved as strict counts as weaker; prose is free to change,
// unless it is taken away.
import { lostFromCoChange } from "../../../engine/predicates/co_change.ts";
import { lostFromForbidAst } from "../../../engine/predicates/forbid_ast/weakening.ts";
import { lostFromForbidCode } from "../../../engine/predicates/forbid_code/weakening.ts";
import { lostFromProtect } from "../../../engine/predicates/protect.ts";
import { lostFromCommit, lostFromForbidText, lostFromRequireText } from "../../../engine/predicates/text_weakening.ts";
import { lostPath } from "../../../parse/glob/glob_sets.ts";
import { RULE_SCHEMA } from "../../../rules/format/schema.ts";
import { lostFromForbidCommands } from "../../../rules/predicates/command_bans.ts";
import type { RequiredRun } from "../../../rules/predicates/commands.ts";
import {
  bodyOf,
  hasPredicates,
  isMandatory,
  type Predicates,
  rankOf,
  type Rule,
  type RulePair,
  severityOf,
} from "../../../rules/rule.ts";
import { coversTests, globsOf, reachesOwnFiles } from "../../../rules/targets.ts";
import { isSameJson } from "../../../system/collections.ts";
import { basename } from "../../../system/paths.ts";
import type { Weakening } from "./weakenings.ts";

type PredicateKey = keyof Predicates;
type Spec<Key extends PredicateKey> = NonNullable<Predicates[Key]>;

function lostFromRequireRun(before: RequiredRun[], after: RequiredRun[]): string[] {
  return before.filter((old) => !after.some((next) => old.run === next.run && old.before === next.before))
    .map(({ run }) => `\`${run}\``);
}

/** Its old entries that the new ones do not provably cover. A new key does not type-check without its row. */
const LOST: { [Key in PredicateKey]-?: (before: Spec<Key>, after: Spec<Key>, rules: RulePair) => string[] } = {
  forbid_ast: (before, after, rules) => lostFromForbidAst(before, after, rules.before.targetPaths),
  forbid_code: lostFromForbidCode,
  forbid_text: lostFromForbidText,
  require_text: lostFromRequireText,
  protect: lostFromProtect,
  co_change: lostFromCoChange,
  commit: lostFromCommit,
  forbid_commands: lostFromForbidCommands,
  require_run: lostFromRequireRun,
};

/** In words. Empty when `after` is at least as strict under this key. */
function lostEntries(key: PredicateKey, before: Rule, after: Rule): string[] {
  const old = before.predicates[key];
  const next = after.predicates[key];
  if (old === undefined) return [];
  const lost = LOST[key] as (before: unknown, after: unknown, rules: RulePair) => string[];
  return next === undefined ? ["anything: the key is gone"] : lost(old, next, { before, after });
}

type Loss = [code: string, message: string];

const SEVERITIES = ["warning", "ask", "error"];
const RANKS = ["", "advisory", "an invariant", "a gate"];

function lostReach(before: Rule, after: Rule): Loss[] {
  const lost = lostPath(globsOf(before), globsOf(after));
  // The shortest path has nothing in the place of a star.
  const isStarred = before.targetPaths.some((glob) => glob.endsWith(`*${basename(lost ?? "")}`));
  const path = isStarred ? lost?.replace(/\.[^/]+$/, (end) => end === basename(lost) ? `x${end}` : end) : lost;
  const { forbid_ast, forbid_code, forbid_text, require_text } = before.predicates;
  const messages = [
    path === "" && "Its globs changed in a way that cannot be shown to keep every path",
    path && `It no longer covers every path that it did, such as ${before.packageFolder}${path}`,
    (forbid_ast ?? forbid_code) && coversTests(before) && !coversTests(after) && "It now skips test files",
    (forbid_text ?? require_text) && reachesOwnFiles(before, ".aegis/") && !reachesOwnFiles(after, ".aegis/") &&
    "It now skips .aegis/",
  ];
  return messages.flatMap((message): Loss[] => message ? [["coverage", message]] : []);
}

function lostForce(before: Rule, after: Rule): Loss[] {
  const keys = Object.keys(before.predicates) as PredicateKey[];
  const lowered = keys.find((key) =>
    SEVERITIES.indexOf(severityOf(after, key)) < SEVERITIES.indexOf(severityOf(before, key))
  );
  const isChecked = hasPredicates(before);
  const losses: (Loss | false | undefined)[] = [
    rankOf(after) < rankOf(before) && ["rank", `It was ${RANKS[rankOf(before)]}, and is now ${RANKS[rankOf(after)]}`],
    lowered && ["severity", `Its severity fell from ${severityOf(before, lowered)} to ${severityOf(after, lowered)}`],
    isChecked && before.scope === "file" && after.scope === "new" && ["scope", "It now judges only new code"],
    isChecked && !before.allowsComments && after.allowsComments && ["allow", "Allow comments can now suppress it"],
    ...keys.flatMap((key) =>
      lostEntries(key, before, after).map((entry): Loss => [key, `${key} may no longer catch ${entry}`])
    ),
  ];
  return losses.filter((loss): loss is Loss => Boolean(loss));
}

const COMMENT = /<!--.*?-->|^\[(\/\/|comment)\]:[^\n]*/gms;
const HEADING = /^ {0,3}#{1,6}(\s.*)?$|^.+\n {0,3}(=+|-+)[ \t]*$/gm;
/** Fewer letters than this are a stub, such as "TODO". */
const FEWEST_LETTERS = 8;

/** The parts that an agent is shown, by how likely each is to hold the rule. */
const PARTS = ["body", "reason", "instead", "headings", "prediction"] as const;

function lettersOf(rule: Rule, part: typeof PARTS[number]): string {
  const { hypothesis, instead, prediction, frontmatter: { description } } = rule;
  const shown = bodyOf(rule).replace(/\r/g, "").replace(COMMENT, "");
  const reason = hypothesis || (typeof description === "string" ? description : "");
  const headings = shown.match(HEADING)?.join("") ?? "";
  const text = { body: shown.replace(HEADING, ""), reason, instead, headings, prediction }[part];
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** Nothing can tell what a rewording means, but a text that is gone, and has not moved to another part, says nothing. */
function lostText(before: Rule, after: Rule): Loss[] {
  const main = isMandatory(before) && PARTS.find((part) => lettersOf(before, part));
  if (!main) return [];
  const text = lettersOf(before, main);
  const enough = Math.min(FEWEST_LETTERS, text.length / 2);
  const isKept = PARTS.some((part) => lettersOf(after, part).includes(text)) ||
    [main, "body" as const].some((part) => lettersOf(after, part).length >= enough);
  return isKept ? [] : [["text", "Its text was emptied"]];
}

/** Named like a predicate, so a teammate's newer Aegis may enforce it. Any other unknown key is the user's own. */
const LATER_PREDICATE = /^(forbid|require)_/;

/** Another version of Aegis may give these a meaning that this one cannot weigh. */
function changedOpaqueKeys({ frontmatter: before }: Rule, { frontmatter: after }: Rule): Loss[] {
  const listOf = (value: unknown) => [value ?? []].flat().map((item) => JSON.stringify(item));
  const unknown = Object.keys(before).filter((key) =>
    LATER_PREDICATE.test(key) && !Object.hasOwn(RULE_SCHEMA.shape, key)
  );
  const losses: (Loss | false)[] = [
    !isSameJson(before.applies_to, after.applies_to) && ["applies_to", "applies_to changed"],
    listOf(before.detect).some((item) => !listOf(after.detect).includes(item)) && ["detect", "detect lost an entry"],
    ...unknown.filter((key) => !isSameJson(before[key], after[key])).map((
      key,
    ): Loss => ["unknown_key", `The unknown key "${key}" was changed or removed`]),
  ];
  return losses.filter((loss): loss is Loss => Boolean(loss));
}

/** `after` is undefined for a rule that is gone, archived, expired or broken. */
export function ruleWeakenings(before: Rule, after: Rule | undefined): Weakening[] {
  const losses: Loss[] = after
    ? [lostForce, lostReach, lostText, changedOpaqueKeys].flatMap((lost) => lost(before, after))
    : [["deleted", "It was deleted, renamed, archived or expired, or no longer loads"]];
  return losses.map(([code, message]) => ({ code, rule: before.id, path: after?.path ?? before.path, message }));
}
