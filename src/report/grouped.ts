// The text of `check --all`. Old code has thousands of findings, and this is a newcomer's first sight of them.
import type { Finding } from "../repo/finding.ts";
import { foldersOfWorkspaces } from "../repo/inner_workspaces.ts";
import { append } from "../system/collections.ts";
import { plural } from "../system/text.ts";
import { harmlessLine, type Style, table } from "./style.ts";
import { findingText, summaryText, verdictText } from "./text.ts";
import type { Verdict } from "./verdict.ts";

/** So many findings in all need no sorting out. */
const FEW = 5;
/** So many are shown with their code and their advice. */
const IN_FULL = 6;
/** Further places, of one line each, that the shown groups share. */
const BRIEF_LINES = 6;
const MAX_ROWS = 12;

/** Findings of one rule and one weight. */
type Group = [Finding, ...Finding[]];

/** What `--rule` takes to list it. */
const groupName = ({ check, rule }: Finding) => check === "secrets" ? check : rule;

/** The team's own rules and what fails the check. The rest is only counted. */
function deservesShowing({ severity, built_in, reason }: Finding): boolean {
  return severity === "error" || (severity === "warning" && !built_in && !reason);
}

function rankOf(finding: Finding): number {
  const { severity, built_in, check } = finding;
  if (severity === "error") return !built_in ? 0 : check === "secrets" ? 1 : 2;
  return deservesShowing(finding) ? 3 : !built_in ? 4 : check === "secrets" ? 5 : 6;
}

function groupsOf(findings: Finding[]): Group[] {
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) {
    append(groups, [groupName(finding), finding.severity, finding.reason].join(), finding);
  }
  return ([...groups.values()] as Group[]).sort((a, b) => rankOf(a[0]) - rankOf(b[0]) || b.length - a.length);
}

/** How many of each group to show. However many rules have failed, a secret is among them. */
function quotasOf(groups: Group[]): Map<Group, number> {
  const worthy = groups.filter(([first]) => deservesShowing(first));
  const shown = worthy.filter(([{ check }], index) => index < IN_FULL || check === "secrets");
  const quotas = new Map(shown.map((group) => [group, 1]));
  let spare = BRIEF_LINES;
  for (let round = 1; round <= BRIEF_LINES; round++) {
    for (const group of shown) if (group.length > round && spare-- > 0) quotas.set(group, round + 1);
  }
  return quotas;
}

/** The first in full. The others say only what it has not. */
function groupText([first, ...others]: Group, style: Style): string {
  const briefly = (finding: Finding) => ({
    ...finding,
    excerpt: undefined,
    why: undefined,
    help: finding.help === first.help ? "" : finding.help,
    notes: finding.notes?.filter((note) => !first.notes?.includes(note)),
  });
  return [first, ...others.map(briefly)].map((finding) => findingText(finding, style)).join("\n");
}

function rowOf(group: Group, shown: number): string[] {
  const [{ severity, reason }] = group;
  const rest = group.slice(shown);
  const noun = `${shown > 0 ? "more " : ""}${reason ? `unverified (${reason}) ` : ""}${severity}`;
  const files = plural(new Set(rest.map(({ path }) => path)).size, "file");
  return [harmlessLine(groupName(group[0])), `${plural(rest.length, noun)} in ${files}`];
}

function countsText(groups: Group[], quotas: Map<Group, number>, style: Style): string {
  const folded = groups.filter((group) => group.length > (quotas.get(group) ?? 0));
  if (folded.length === 0) return "";
  const beyond = folded.slice(MAX_ROWS).flatMap((group) => group.slice(quotas.get(group)));
  return [
    style.bold("Not shown: `aegis check --all --rule ID` lists those of one rule, and --json all"),
    table(folded.slice(0, MAX_ROWS).map((group) => rowOf(group, quotas.get(group) ?? 0)), "  "),
    ...beyond.length > 0 ? [`  ... and ${beyond.length} more`] : [],
  ].join("\n");
}

function findingsText({ findings }: Verdict, style: Style, listsAll: boolean): string[] {
  const groups = groupsOf(findings);
  if (listsAll) return groups.map((group) => groupText(group, style));
  const quotas = quotasOf(groups);
  const shown = [...quotas].map(([group, quota]) => group.slice(0, quota) as Group);
  const paragraphs = shown.flat().length <= IN_FULL ? shown.flat().map((finding): Group => [finding]) : shown;
  return [...paragraphs.map((group) => groupText(group, style)), countsText(groups, quotas, style)];
}

/** Ends with the one command that lets old errors stand. What it cannot cover comes first. */
function nextSteps({ findings, change: { workspace } }: Verdict, style: Style): string {
  const errors = findings.filter(({ severity, reason }) => severity === "error" && !reason);
  const old = errors.filter(({ baselineRule }) => baselineRule);
  const isElsewhere = old.length > 0 && !workspace.isGoverned && foldersOfWorkspaces(workspace).length > 0;
  const command = `${workspace.isGoverned || isElsewhere ? "" : "aegis init && "}aegis check --write-baseline`;
  const steps = [
    errors.some(({ check }) => check === "secrets") &&
    "Secrets: revoke and remove each real one. Mark a made-up one with the comment `aegis: allow[secrets] REASON`.",
    old.some(({ built_in }) => !built_in) &&
    "Rules: a commit that touches these files is refused. If the rule is merged already, CI wants a baseline approved.",
    old.some(({ built_in }) => built_in) &&
    "Built-in checks: old code blocks no commit or pull request.",
    old.length > 0 &&
    `To let ${plural(old.length, "old error")} stand, run this${isElsewhere ? " in their workspace" : ""} ` +
      `and commit the result:\n    ${style.bold(command)}`,
  ].filter(Boolean);
  return steps.length > 0 ? [style.bold("Next"), ...steps].join("\n  ") : "";
}

/** `listsAll` is for a check of some rules only, whose findings have been asked for. */
export function groupedText(verdict: Verdict, style: Style, { listsAll }: { listsAll: boolean }): string {
  const report = verdict.findings.length <= FEW
    ? [verdictText(verdict, style)]
    : [...findingsText(verdict, style, listsAll), summaryText(verdict, style)];
  return [...report, nextSteps(verdict, style)].filter(Boolean).join("\n\n");
}
