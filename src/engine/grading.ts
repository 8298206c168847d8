// Decides how much each candidate weighs, and words it as a finding.
import { type Change, isWholeFiles } from "../repo/change.ts";
import type { Finding, Severity } from "../repo/finding.ts";
import { isMandatory, reasonOf, severityOf } from "../rules/rule.ts";
import { type RuleSet, whenReviewed } from "../rules/rule_set.ts";
import { SAVE_AS_UTF8 } from "../system/text.ts";
import { type FileCheck, judgesFiles } from "./check.ts";
import type { Candidate } from "./inspector.ts";
import { isInTestCode, type Predecessors } from "./new_or_old.ts";
import { baselineRule, isSecurity, type Occurrence } from "./probe.ts";
import { levelAt, needsApproval } from "./selection.ts";

export interface Circumstances {
  change: Change;
  ruleSet: RuleSet;
  predecessors: Predecessors;
  strict: boolean;
  /** Every rule is read as `scope: new`. */
  onlyNew: boolean;
}

interface Weight {
  severity: Severity | "ask";
  note?: string;
}

const UNVERIFIED: Record<NonNullable<Occurrence["reason"]>, { blocks: boolean; help: string }> = {
  no_driver: { blocks: false, help: "Review the file by eye, or leave it out with exclude_paths." },
  other_language: { blocks: false, help: "Give that entry of the rule a `language`, or narrow target_paths." },
  lfs: { blocks: false, help: "Run `git lfs fetch`, or leave the file out with exclude_paths." },
  too_large: { blocks: false, help: "Review the file by eye, or split it." },
  unreadable: { blocks: true, help: "Make the file readable, then check again." },
  parse_error: { blocks: true, help: "Fix the syntax here. If it is valid, reword it or add an allow comment." },
  encoding: { blocks: true, help: `${SAVE_AS_UTF8} If it is not text, leave it out with exclude_paths.` },
  too_complex: { blocks: true, help: "Give the name fewer possible values, or add an allow comment." },
  slow_regex: {
    blocks: true,
    help: "Make the rule's regex stop sooner, with `.*?` or `[^\\n]*`, or leave the file out with exclude_paths.",
  },
  crashed: { blocks: true, help: "This is a bug in Aegis: please report it, with the file." },
};

const UNTOUCHED = "This change did not touch that code, but the rule judges the whole file. " +
  "To let old code stand, run `aegis check --write-baseline`, or give the rule `scope: new`. " +
  "Either needs a person's approval.";

export function idOf({ id, probe }: Candidate): string {
  return id ?? probe.rule.id;
}

function ruleSeverity(candidate: Candidate, { config }: RuleSet): Weight["severity"] {
  const { probe } = candidate;
  if (probe.standing !== "built_in") return severityOf(probe.rule, probe.check.id);
  return levelAt(probe, idOf(candidate), config, candidate.path) === "error" ? "error" : "warning";
}

/** Whether a candidate is reported at all. Old code is shown only to someone who asked about whole files. */
export function isInScope(candidate: Candidate, circumstances: Circumstances): boolean {
  const { change, predecessors, onlyNew, ruleSet } = circumstances;
  const { probe, kind, reason, allowed } = candidate;
  const isAdvice = probe.standing === "built_in" && ruleSeverity(candidate, ruleSet) !== "error";
  if ((isAdvice && reason && judgesFiles(probe.check)) || (kind === "undecided" && allowed)) return false;
  if (!predecessors.has(candidate)) return true;
  if (!onlyNew) return probe.rule.scope === "file" || isWholeFiles(change);
  // It is not the change's fault, but whoever made the change should know what the commit will say.
  return probe.rule.scope === "file" && !allowed && weigh(candidate, circumstances).severity === "error";
}

function isUnfinished({ probe, path }: Candidate, { moment, files }: Change): boolean {
  return moment === "edit" && Boolean((probe.check as FileCheck).needsWholeFile) &&
    files.some((file) => file.isPartialEdit && file.path === path);
}

/** In a survey no line is new to a team's rule, and to a built-in check only what an earlier tree had is old. */
function countsAsOld({ probe, marks }: Candidate, isOld: boolean, { moment, before }: Change): boolean {
  if (moment !== "all") return isOld;
  return probe.standing === "built_in" ? isOld && before.length > 0 : marks.length > 0;
}

function weigh(candidate: Candidate, { change, ruleSet, predecessors, strict }: Circumstances): Weight {
  const { probe: { rule, standing }, kind, reason, allowed } = candidate;
  const severity = ruleSeverity(candidate, ruleSet);
  const isOld = predecessors.has(candidate);
  if (allowed) return { severity: "warning" };
  if (kind === "undecided") return { severity: "note" };
  // No baseline covers an unverified line, and some files must stay Latin-1.
  const isOldEncoding = reason === "encoding" && isOld && rule.scope === "file" && !isWholeFiles(change);
  if (isOldEncoding && !strict) return { severity: "warning" };
  if (reason === "too_large" && !strict && standing === "active" && isMandatory(rule)) {
    return { severity: "warning", note: "The rule is mandatory, so `check --ci` refuses this." };
  }
  if (reason && !UNVERIFIED[reason].blocks) return { severity: strict && standing !== "pending" ? "error" : "warning" };
  if (rule.scope === "new" && countsAsOld(candidate, isOld, change)) {
    const lead = change.moment === "all" && standing !== "built_in"
      ? "This check is of no change"
      : "This was there before";
    return { severity: "note", note: `${lead}, and the rule judges only what a change introduces.` };
  }
  if (severity === "warning") return { severity };
  if (isUnfinished(candidate, change)) return { severity: "warning", note: "The finished file must have it." };
  if (standing === "pending") {
    const note = ruleSet.incoming?.includes(rule)
      ? `${ruleSet.base?.ref} gained this rule after the branch began, and CI enforces it. Merge that to get it.`
      : `This copy of the rule is not reviewed yet; it will block ${whenReviewed(ruleSet.base)}.`;
    return { severity: "warning", note };
  }
  if (isSecurity(candidate) && isInTestCode(candidate)) {
    return { severity: "warning", note: "In a test or a fixture this does not block." };
  }
  return {
    severity,
    note: isOld && !reason && change.moment !== "all" && severity === "error" ? UNTOUCHED : undefined,
  };
}

function adviceFor(candidate: Candidate): string {
  const { probe: { rule, standing }, kind, reason, allowed, help } = candidate;
  const allow = `\`aegis: allow[${idOf(candidate)}] REASON\``;
  if (allowed) return `Write ${allow}.`;
  if (reason) return UNVERIFIED[reason].help;
  if (kind === "undecided") return "Pass a literal value, so that it can be checked.";
  const advice = standing === "built_in" ? help ?? rule.instead : [rule.instead, help].filter(Boolean).join(" ");
  return advice || (rule.allowsComments ? `Remove it, or justify it with the comment ${allow}.` : "Remove it.");
}

/** Advice, a rule's own included, to excuse a finding and not to mend it. */
const EXCEPTION = /allow comment|aegis: allow|(exclude|target)_paths/;

function helpFor(candidate: Candidate, { ruleSet: { config }, change: { moment } }: Circumstances): string {
  const advice = adviceFor(candidate);
  const { probe } = candidate;
  // An agent must ask for any allow comment. A branch needs a signature only for one on a mandatory rule.
  const isFree = moment === "range" && probe.standing !== "built_in" && !isMandatory(probe.rule);
  if (isFree && !/_paths/.test(advice)) return advice;
  const isGuarded = !candidate.allowed && EXCEPTION.test(advice) && needsApproval(probe, config);
  return isGuarded ? `${advice} An exception needs a person's approval.` : advice;
}

/** An entry for a security rule covers only old or signed code, so that one which is left over excuses no new call. */
function mayBeBaselined(candidate: Candidate, { predecessors, ruleSet: { approved } }: Circumstances): boolean {
  if (candidate.kind !== "violation" || candidate.probe.check.id === "secrets") return false;
  return !isSecurity(candidate) || predecessors.has(candidate) ||
    (approved?.entries.includes(candidate.fingerprint ?? "") ?? false);
}

export function grade(candidate: Candidate, circumstances: Circumstances): Finding {
  const { probe, allowed, reason, path, place: { excerpt, ...position }, fingerprint } = candidate;
  const { severity, note } = weigh(candidate, circumstances);
  const isViolation = !allowed && !reason;
  const isInherited = circumstances.onlyNew && circumstances.predecessors.has(candidate);
  return {
    rule: idOf(candidate),
    check: allowed ? "allow_comment" : reason ? "unverified" : candidate.checkKind ?? probe.check.id,
    severity: severity === "ask" || isInherited ? "warning" : severity,
    path,
    ...position,
    message: allowed ? "This allow comment gives no reason" : candidate.message,
    help: helpFor(candidate, circumstances),
    why: isViolation && reasonOf(probe.rule) || undefined,
    reason: allowed ? undefined : reason,
    notes: note ? [note] : undefined,
    asks: severity === "ask" || undefined,
    built_in: probe.standing === "built_in" || undefined,
    fingerprint,
    baselineRule: isViolation && mayBeBaselined(candidate, circumstances) ? baselineRule(probe) : undefined,
    earlierFingerprint: circumstances.predecessors.get(candidate)?.fingerprint,
    isInherited: isInherited || undefined,
    isMisread: candidate.isMisread,
    excerpt,
  };
}
