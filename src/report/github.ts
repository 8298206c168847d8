// A verdict for GitHub Actions: annotations, and the summary of a job.
import type { Finding } from "../repo/finding.ts";
import { harmless, harmlessLine } from "./style.ts";
import { gravestFirst, pathFromGitTop, summaryOf } from "./summary.ts";
import type { Verdict } from "./verdict.ts";

const LEVELS = { error: "error", warning: "warning", note: "notice" } as const;

function data(text: string): string {
  // The runner also obeys the older `##[command]` form, anywhere in a line.
  return harmless(text).replace(/[%\n]/g, encodeURIComponent).replaceAll("##[", "## [");
}

function property(text: string): string {
  return data(text).replace(/[:,]/g, encodeURIComponent);
}

function annotation(finding: Finding, verdict: Verdict): string {
  const { rule, severity, line, column, end_line, end_column, message, why, help, notes = [] } = finding;
  const properties = {
    file: pathFromGitTop(finding, verdict),
    line,
    endLine: end_line,
    // GitHub takes columns only within one line.
    ...(line === end_line && { col: column, endColumn: Math.max(column, end_column - 1) }),
    title: `Aegis: ${rule}`,
  };
  const head = Object.entries(properties).map(([name, value]) => `${name}=${property(String(value))}`).join(",");
  // GitHub annotates ten findings of a level. The others are only in the log, which shows no property.
  const place = `At ${harmlessLine(properties.file)}:${line} (${rule})`;
  const body = [message, place, why && `Why: ${why}`, `Fix: ${help}`, ...notes].filter(Boolean).join("\n");
  return `::${LEVELS[severity]} ${head}::${data(body)}`;
}

/** Each is one line, so that no text from a file can start a command of its own. */
export function verdictAnnotations(verdict: Verdict): string {
  const annotations = verdict.findings.map((finding) => annotation(finding, verdict));
  return [...annotations, harmlessLine(summaryOf(verdict))].join("\n");
}

/** GitHub refuses a summary over 1 MiB. */
const MAX_ROWS = 200;
const MAX_CELL = 400;

/** As a code span, in which no link, image, mention or HTML is live. */
function cell(text: string): string {
  const plain = harmlessLine(text.replace(/\s+/g, " ").slice(0, MAX_CELL)).replaceAll("`", "'").replaceAll("|", "¦");
  return `\` ${plain} \``;
}

/** As Markdown, for the job's summary page. */
export function stepSummary(verdict: Verdict): string {
  const ordered = gravestFirst(verdict.findings);
  const rows = ordered.slice(0, MAX_ROWS).map(({ severity, rule, path, line, message, help, notes = [] }) =>
    `| ${severity} | ${[rule, `${path}:${line}`, message, [help, ...notes].join(" ")].map(cell).join(" | ")} |`
  );
  return [
    `## Aegis ${verdict.passed ? "passed" : "failed"}`,
    cell(summaryOf(verdict)),
    rows.length > 0 && ["| Severity | Rule | Place | Finding | Fix |", "|---|---|---|---|---|", ...rows].join("\n"),
    ordered.length > MAX_ROWS && `The job's log has ${ordered.length - MAX_ROWS} more.`,
  ].filter(Boolean).join("\n\n") + "\n";
}
