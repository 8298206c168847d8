// A weakening is one way in which a change makes the rules enforce less: a rule is deleted or loosened (`rule.ts`), a
// file moves out of its reach (`moves.ts`), a setting is lowered (`config.ts`), the built-in checks spare more paths
// (`spared_paths.ts`), or the baseline grows (`baseline.ts`). What cannot be proved as strict counts as weaker.
import type { BuiltIn } from "../../../engine/check.ts";
import { builtInProbes } from "../../../engine/selection.ts";
import { type Change, pathsOf } from "../../../repo/change.ts";
import type { Finding } from "../../../repo/finding.ts";
import { CONFIG_PATH } from "../../../repo/stored_files.ts";
import { needsReview } from "../../../rules/rule.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { renamedBannedFunctions } from "./banned_functions.ts";
import { renamedBannedModules } from "./banned_modules.ts";
import { baselineWeakenings } from "./baseline.ts";
import { configWeakenings } from "./config.ts";
import { leftRuleWeakenings } from "./migration.ts";
import { movedOutOfReach, movedOutOfWorkspace } from "./moves.ts";
import { placedWeakenings } from "./packages.ts";
import { isChanged, type RuleEdit, ruleEdits } from "./rule_edits.ts";
import { newlySpared } from "./spared_paths.ts";

/** It becomes a finding once it is known whether it is approved. `rule` may be the name of a setting. */
export interface Weakening extends Pick<Finding, "rule" | "path" | "message"> {
  /**
   * `deleted`, `rank`, `coverage`, `severity`, `scope`, `allow`, `detect`, `applies_to`, `unknown_key`, `config`,
   * `text`, `baseline`, `generated`, `policy`, `team`, or the key of a predicate.
   */
  code: string;
  /** It comes of an edit of the rule's own file. */
  isRuleEdit?: boolean;
  /** What exactly is lost, where the message does not tell it from a greater loss. */
  items?: string[];
  /** What a signer is shown besides the message, a line each. */
  details?: string[];
  /** For one that is signed as the edit of its file, since its extent depends on the file's other lines. */
  signing?: { subject: string; isWithinEdit(signed: SignedTexts): boolean };
}

/** A file's text on each side of an edit. A side is absent where the file is. */
export interface SignedTexts {
  from?: string;
  to?: string;
}

/** What a change does to one workspace's rules. */
export interface Weighing {
  before: TreeRules;
  after: TreeRules;
  edits: RuleEdit[];
  weakenings: Weakening[];
}

async function weighBetween(
  change: Change,
  { before, after }: Record<"before" | "after", TreeRules>,
  builtIns: readonly BuiltIn[],
): Promise<Weighing> {
  const edits = await ruleEdits(change, before, after);
  // Adopting Aegis weakens nothing.
  if (before.texts.size === 0) return { before, after, edits, weakenings: [] };
  const enforced = edits.flatMap(({ before, ...rest }) => before && needsReview(before) ? [{ before, ...rest }] : []);
  const kept = enforced.flatMap(({ before, after }) => after ? [{ before, after }] : []);
  // What the base has broken already is no doing of this change.
  const touched = new Set(pathsOf(change));
  const wasBroken = (path: string) =>
    !touched.has(path) && after.problems.some((one) => one.path === path && one.severity === "error");
  const probes = await builtInProbes(builtIns);
  const weakenings = [
    ...enforced.filter((edit) => isChanged(edit) && !wasBroken(edit.before.path)).flatMap((edit) =>
      placedWeakenings(change, edit, after)
    )
      .map((one) => ({ ...one, isRuleEdit: true })),
    ...leftRuleWeakenings(before, after),
    ...await movedOutOfReach(change, kept, edits.flatMap(({ after }) => after ?? [])),
    ...movedOutOfWorkspace(change, kept),
    ...await renamedBannedModules(change, kept),
    ...await renamedBannedFunctions(change, kept),
    ...wasBroken(CONFIG_PATH) ? [] : configWeakenings(before.config, after.config, probes),
    ...await newlySpared(change, { before, after }, probes),
    ...await baselineWeakenings(change, { before, after, edits }, builtIns),
  ];
  return { before, after, edits, weakenings };
}

/**
 * `rules` are those that the change starts from, those on the reviewed base, and those that it leaves. It weakens
 * nothing by what the base has taken meanwhile by another way, nor by loosening a rule that the base never had.
 */
export async function weighRules(
  change: Change,
  { before, reviewed, after }: Record<"before" | "reviewed" | "after", TreeRules>,
  builtIns: readonly BuiltIn[],
): Promise<Weighing> {
  const made = await weighBetween(change, { before, after }, builtIns);
  const contentOf = (one: TreeRules) => JSON.stringify([[...one.texts], one.baseline]);
  if (contentOf(before) === contentOf(reviewed)) return made;
  const isOwn = ({ code, rule, path }: Weakening) =>
    made.weakenings.some((other) => other.code === code && other.rule === rule) ||
    // A move away from a rule that the base gained since.
    (code === "coverage" && change.files.some((file) => file.path === path && !path.includes(".aegis/")));
  const all = await weighBetween(change, { before: reviewed, after }, builtIns);
  return { ...all, weakenings: all.weakenings.filter(isOwn) };
}
