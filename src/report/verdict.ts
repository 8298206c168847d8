// A verdict is what a check of a change concluded: its findings, and whether it passed. The other files here render
// one for a reader: a terminal (`text.ts`), a script (`json.ts`), GitHub, SARIF or an agent (`objection.ts`). None of
// them decides anything, and each escapes what it quotes, since paths and source lines are untrusted.
import type { Change } from "../repo/change.ts";
import type { Finding } from "../repo/finding.ts";
import type { RuleSet } from "../rules/rule_set.ts";

export interface BaselineUse {
  entries: number;
  grandfathered: number;
  /** Findings that the baseline could hold and does not, and how many of those block. */
  new: number;
  blocked: number;
}

export interface Suppression {
  rule: string;
  path: string;
  line: number;
  reason: string;
  /** It names the rule, and is no blanket allow. */
  names_rule: boolean;
  /** The change introduces it. */
  is_new: boolean;
  /** It suppresses a mandatory rule, a security rule or a secret. */
  is_mandatory: boolean;
  /** Without the comment, the finding would block. */
  blocks: boolean;
  /** Differs whenever the excused code does, however many lines it has. */
  mark?: string;
}

/** A paragraph of a report: its title, then its lines. */
type Paragraph = string[];

/** Text, JSON and the exit code all come from this. Only `app/run.ts` makes one. */
export interface Verdict {
  passed: boolean;
  findings: Finding[];
  suppressed: Suppression[];
  baseline?: BaselineUse;
  change: Change;
  ruleSet: RuleSet;
  /** The paths of the change's files that a rule or built-in check applied to. */
  judged: string[];
  /** Those of them that are generated, minified or vendored, of which most built-in checks read none. */
  generated?: string[];
  /** Further fields of the JSON document. */
  details: Record<string, unknown>;
  /** Printed before the findings, and in a CI step summary. */
  paragraphs: Paragraph[];
  /** From a git top that is no workspace: what each one that is affected found, under its own paths. */
  parts?: Verdict[];
}

/** What one check adds to a verdict. */
export interface Addition extends Partial<Pick<Verdict, "details" | "paragraphs" | "baseline">> {
  /** What needs attention. Only findings reach every format. */
  findings?: Finding[];
  /** Weighs the earlier findings anew. */
  amend?(findings: Finding[]): Finding[];
}

/** What a program printed, behind a bar so that no line of it can pass for a CI command. */
export function quotedOutput(output: string | undefined): string[] {
  const lines = output ? output.split(/\r\n?|\n/) : [];
  return lines.map((line) => `| ${line.replaceAll("\t", "  ").replaceAll("##[", "## [")}`);
}

/** For programs that were asked for and may not run. */
export function skipped(...names: string[]): Addition {
  return { details: { skipped: names }, paragraphs: names.map((name) => [`Skipped because of --no-exec: ${name}`]) };
}
