// A Finding is the one shape in which anything wrong is reported: a broken rule, a rule file that does not load, or a
// command that an agent may not run. The files of report/ only render it.
import { distinctBy } from "../system/collections.ts";
import { compareText } from "../system/collections.ts";
import { SAVE_AS_UTF8 } from "../system/text.ts";

export type Severity = "error" | "warning" | "note";

/** What every way in reports. The field names are those of `check --json`. */
export interface Finding {
  /** The id of the rule or built-in check. */
  rule: string;
  /** What produced it: a predicate such as `forbid_ast`, or `unverified`, `rule_load` and so on. */
  check: string;
  severity: Severity;
  path: string;
  /** From 1. A finding about a whole file stands at 1:1. `end_column` is one past the last character. */
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  message: string;
  /** What to do instead. */
  help: string;
  /** The rule's own reason. */
  why?: string;
  /** For `unverified`: why, such as `no_driver` or `parse_error`. */
  reason?: string;
  /** Remarks on how this finding is judged, such as "not touched by this change". */
  notes?: string[];
  /** The rule's severity is `ask`: a warning here, and a question in an agent's loop. */
  asks?: boolean;
  built_in?: boolean;
  /** Stays the same when lines move. */
  fingerprint?: string;

  // The rest is not printed in JSON.

  /** Its rule as the baseline spells it. Absent for what may never be baselined. */
  baselineRule?: string;
  /** The fingerprint that it had before the change, under an earlier path or indentation. */
  earlierFingerprint?: string;
  /** Its line has bytes that are not UTF-8, or goes beyond ASCII in a file that has. */
  isMisread?: boolean;
  /** An agent did not cause it, but has touched its file, so the commit will be refused for it. */
  isInherited?: boolean;
  /** The line, or a piece of a long one that starts at `column`. */
  excerpt?: { text: string; column: number };
  /** Set when it is about what an agent does, not about a file's text. `target` is the path or branch at stake. */
  action?: { command?: string; target?: string };
  /** Neither config nor `aegis allow` lets it through. */
  isFinal?: boolean;
  /** An error in an untracked rule file, lowered to a warning because the commit does not hold it. */
  isDraft?: boolean;
}

/** A finding about a whole file, or a whole line of it. */
export function findingAt(
  parts: Pick<Finding, "rule" | "check" | "severity" | "path" | "message" | "help"> & { line?: number },
): Finding {
  const { line = 1, message, help, ...rest } = parts;
  return { ...rest, line, column: 1, end_line: line, end_column: 1, message, help };
}

/** What can be wrong with a rule file or the settings. An error of these fails scan and check. */
export const PROBLEM_CHECKS = [
  "rule_load",
  "paper_gates",
  "rule_conventions",
  "config",
  "state",
  "migration",
  "unreviewed",
  "requires",
  "encoding",
] as const;

/** A problem: a finding about one of Aegis's own files. That of a rule file goes under the rule's id. */
export function problemAt(
  parts: Pick<Finding, "severity" | "path" | "message" | "help"> & {
    check: typeof PROBLEM_CHECKS[number];
    line?: number;
  },
): Finding {
  return findingAt({ rule: /([^/]*)\.md$/i.exec(parts.path)?.[1] ?? parts.check, ...parts });
}

/** The file still loads, but a pattern or a path in it may no longer match what its author meant. */
export function invalidBytesProblem(path: string, line: number): Finding {
  const message = `Line ${line} has bytes that are not UTF-8, so the text there is not read as it was written`;
  return problemAt({ severity: "warning", check: "encoding", path, line, message, help: SAVE_AS_UTF8 });
}

/** A finding about a command, an edit or a tool call: an error, unless it `asks`. A command has no path. */
export function actionFinding(parts: Pick<Finding, "rule" | "check" | "message" | "help"> & Partial<Finding>): Finding {
  const severity = parts.asks ? "warning" : "error";
  return { severity, path: "", line: 1, column: 1, end_line: 1, end_column: 1, action: {}, ...parts };
}

export function byPlace(a: Finding, b: Finding): number {
  return compareText(a.path, b.path) || a.line - b.line || a.column - b.column || compareText(a.rule, b.rule);
}

export function distinctFindings(findings: Finding[]): Finding[] {
  const fields = ["rule", "check", "severity", "path", "line", "column", "message"] as const;
  return distinctBy(findings, (finding) => JSON.stringify(fields.map((field) => finding[field])));
}

/** The fields that are documented for `check --json`. */
export function findingJson(finding: Finding) {
  const { rule, check, severity, path, line, column, end_line, end_column, message, help } = finding;
  const { why, reason, notes, asks, built_in, fingerprint } = finding;
  const place = { path, line, column, end_line, end_column };
  return { rule, check, severity, ...place, message, help, why, reason, notes, asks, built_in, fingerprint };
}
