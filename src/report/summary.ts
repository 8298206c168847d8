// What every format says of a verdict: its one-line summary, its files and the order of its findings.
import type { Finding, Severity } from "../repo/finding.ts";
import { normalize } from "../system/paths.ts";
import { plural } from "../system/text.ts";
import type { Verdict } from "./verdict.ts";

const SEVERITY_ORDER = { error: 0, warning: 1, note: 2 };

/** For a list that may be cut, so that it loses notes and warnings before any error. */
export function gravestFirst(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity]);
}

/** As code hosts name files. A finding's own path starts at the workspace, and may be `.` or lead up out of it. */
export function pathFromGitTop({ path }: Finding, { change }: Verdict): string {
  return normalize(change.workspace.prefix + path);
}

export function checkedPaths({ change }: Pick<Verdict, "change">): string[] {
  return change.files.filter(({ status }) => status !== "deleted").map(({ path }) => path);
}

/** What went unchecked and does not block is counted by file, apart from the findings. */
export function isMerelyUnverified({ check, severity }: Finding): boolean {
  return check === "unverified" && severity !== "error";
}

function countsOf({ findings, suppressed, baseline }: Verdict): string {
  const count = (wanted: Severity) =>
    findings.filter((finding) => finding.severity === wanted && !isMerelyUnverified(finding)).length;
  const counts = {
    "error": count("error"),
    "warning": count("warning"),
    "note": count("note"),
    "unverified file": new Set(findings.filter(isMerelyUnverified).map(({ path }) => path)).size,
    "allowed finding": suppressed.length,
    "baselined finding": baseline?.grandfathered ?? 0,
  };
  const present = Object.entries(counts).filter(([, amount]) => amount > 0);
  return present.map(([noun, amount]) => plural(amount, noun)).join(", ") || "no findings";
}

function scopeOf(verdict: Verdict): string {
  const { judged, change } = verdict;
  if (change.moment === "message") return "the commit message";
  const files = checkedPaths(verdict).length;
  const share = judged.length === files ? "" : `${judged.length} of `;
  return `${share}${plural(files, "file")} (${change.label})`;
}

/** One line, such as "Failed: 1 error. Rules applied to 3 files (staged)." */
export function summaryOf(verdict: Verdict): string {
  const count = verdict.generated?.length ?? 0;
  const spared = count > 0
    ? ` Built-in checks read ${plural(count, "generated or vendored file")} only for secrets.`
    : "";
  return `${verdict.passed ? "Passed" : "Failed"}: ${countsOf(verdict)}. Rules applied to ${
    scopeOf(verdict)
  }.${spared}`;
}
