// What the edit of a rule's file asks of a signer. A new rule, a stricter one and a renamed one ask nothing.
import { lostPath } from "../../../parse/glob/glob_sets.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import { readRuleFiles } from "../../../rules/format/rule_files.ts";
import { isMandatory, needsReview, type Rule } from "../../../rules/rule.ts";
import { globsOf } from "../../../rules/targets.ts";
import { ruleWeakenings } from "../weakening/rule.ts";
import { isChanged, keepsText, type RuleEdit } from "../weakening/rule_edits.ts";
import type { Weakening } from "../weakening/weakenings.ts";
import { asWeakening, type EditTexts, governanceChange, type Loss, type WeighedPart } from "./loss.ts";
import { rebasedRule } from "./rebased_rule.ts";
import { textEdit } from "./text_edit.ts";

const REWORDED = "this mandatory rule is only its text, and that was changed. " +
  "A further demand can go in a new rule, which needs no approval";

/** What a rule makes agents run. */
function commandsOf(rule: Rule | undefined): string[] {
  const { require_run = [], protect = [] } = rule?.predicates ?? {};
  return [...require_run.map(({ run }) => run), ...protect.flatMap(({ generatedBy }) => generatedBy ?? [])];
}

/** Besides weakenings, which only an enforced rule can have. */
function otherLosses({ before, after }: RuleEdit): string[] {
  // A run that more paths call for is as good as a new one.
  const isWider = before && after?.predicates.require_run && lostPath(globsOf(after), globsOf(before)) !== undefined;
  const known = isWider ? [] : commandsOf(before);
  const commands = commandsOf(after).filter((command) => !known.includes(command));
  const isReworded = before && after && isMandatory(before) && !keepsText(before, after);
  return [
    ...commands.map((command) => `agents would be told to run \`${command}\``),
    ...isReworded ? [REWORDED] : [],
    ...before && !needsReview(before) ? ruleWeakenings(before, after).map(({ message }) => message) : [],
  ];
}

function weakeningsOf({ before, after }: RuleEdit): Weakening[] {
  return before ? ruleWeakenings(before, after) : [];
}

/** The base may have gained entries since the signing, if the branch keeps those and loses only other entries. */
function keepsWhatBaseGained(now: RuleEdit, signed: RuleEdit): boolean {
  const gained = weakeningsOf({ before: now.before, after: signed.before });
  const lost = weakeningsOf(now);
  const isEntry = ({ code }: Weakening) => Object.hasOwn(now.before?.predicates ?? {}, code);
  const holdsKey = (code: string) =>
    [now.after, signed.before].every((rule) => Object.hasOwn(rule?.predicates ?? {}, code));
  const areApart = (one: Weakening, other: Weakening) =>
    one.code !== other.code || (one.message !== other.message && holdsKey(one.code));
  return gained.every((one) => isEntry(one) && lost.every((other) => isEntry(other) && areApart(one, other)));
}

function signedEdit(now: RuleEdit, { from, to, isStep }: EditTexts): RuleEdit {
  // The base may have renamed the rule since.
  const read = (like: Rule | undefined, text: string | undefined) =>
    like && text !== undefined
      ? readRuleFiles([{ path: like.path, text: text.replace(/^id:.*\r?\n/m, "") }]).rules[0]
      : undefined;
  return { before: read(now.before, from), after: read(isStep ? now.before : now.after, to) };
}

function losesNothing(edit: RuleEdit): boolean {
  return weakeningsOf(edit).length === 0 && otherLosses(edit).length === 0;
}

/** Whether what the base has done since the signing leaves the signed loss as small as it was. */
function stillStands(now: RuleEdit, signed: RuleEdit): boolean {
  return otherLosses({ before: now.before, after: signed.before }).length === 0 && keepsWhatBaseGained(now, signed);
}

function isWithinOne(now: RuleEdit, signed: RuleEdit): boolean {
  return !signed.before === !now.before && !signed.after === !now.after &&
    losesNothing({ before: signed.after, after: now.after }) && stillStands(now, signed);
}

/** Either one of the signed edits loses as much, or all of them do once they are made to the base's rule in turn. */
function isWithin(now: RuleEdit, texts: EditTexts[]): boolean {
  const whole = texts.filter(({ isStep }) => !isStep).map((one) => signedEdit(now, one));
  if (whole.some((one) => isWithinOne(now, one))) return true;
  if (!now.before) return false;
  let rule = now.before;
  for (const { before, after } of texts.map((one) => signedEdit(now, one))) {
    const next = before && after && rebasedRule({ before, after }, rule);
    if (next && stillStands({ before: rule, after: next }, { before, after })) rule = next;
  }
  const rest = { before: rule, after: now.after };
  return now.after ? losesNothing(rest) : whole.some((one) => isWithinOne(rest, one));
}

export function ruleLosses(repository: Repository, part: WeighedPart): Loss[] {
  return part.edits.filter(isChanged).flatMap((edit) => {
    const { id: rule = "", path = "" } = edit.after ?? edit.before ?? {};
    const weakenings = part.weakenings.filter((one) => one.isRuleEdit && one.path === path);
    const others = otherLosses(edit);
    if (weakenings.length + others.length === 0) return [];
    const [old, next] = (["before", "after"] as const).map((side) =>
      edit[side] && part[side].tree.version(edit[side].path)
    );
    const text = textEdit(repository, old, next);
    // Words are weighed only as a diff, so other paragraphs may have changed since.
    const isOnlyReworded = weakenings.length === 0 && others.every((what) => what === REWORDED);
    const fromPath = edit.before && part.prefix + edit.before.path;
    const change = (what: string, isDeleted: boolean) =>
      governanceChange("rules", part.prefix + path, what, fromPath ? [fromPath, isDeleted] : []);
    const loss = (what: string): Loss => ({
      ...change(what, !edit.after),
      rule,
      edit: {
        ...text,
        fromPath,
        stepIdentity: edit.after ? undefined : change("", false).identity,
        isWithin: (signed) => isWithin(edit, signed) || (isOnlyReworded && text.isWithin(signed)),
      },
    });
    return [...weakenings.map((one) => asWeakening(loss(""), one, part)), ...others.map(loss)];
  });
}
