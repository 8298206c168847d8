// A verdict for a person at a terminal.
import { eastAsianWidth } from "get-east-asian-width";
import type { Finding } from "../repo/finding.ts";
import { tally } from "../system/collections.ts";
import { harmlessLine, type Style } from "./style.ts";
import { summaryOf } from "./summary.ts";
import type { Verdict } from "./verdict.ts";

function printable(text: string): string {
  return harmlessLine(text.replaceAll("\t", "    "));
}

/** Nothing below the combining marks is wide or joins its neighbour. */
const FIRST_COMBINING_MARK = 0x300;
const ZERO_WIDTH = /[\p{Mn}\p{Me}\u200c\u200d]/u;

function cellsOfCharacter(character: string): number {
  const code = character.codePointAt(0) ?? 0;
  if (code < FIRST_COMBINING_MARK) return 1;
  return ZERO_WIDTH.test(character) ? 0 : eastAsianWidth(code);
}

function cells(text: string): number {
  return [...text].reduce((width, character) => width + cellsOfCharacter(character), 0);
}

/** A source line with carets under a finding, measured in terminal cells. */
function excerptLines(finding: Finding): { source: string; indent: string; carets: string } | undefined {
  const { excerpt, column, end_column, line, end_line } = finding;
  if (!excerpt) return undefined;
  const start = column - excerpt.column;
  const end = end_line === line ? end_column - excerpt.column : excerpt.text.length;
  const before = (excerpt.column > 1 ? "..." : "") + printable(excerpt.text.slice(0, start));
  const marked = printable(excerpt.text.slice(start, end));
  return {
    source: (before + marked + printable(excerpt.text.slice(end))).trimEnd(),
    indent: " ".repeat(cells(before)),
    carets: "^".repeat(Math.max(1, cells(marked.trimEnd()))),
  };
}

const COLOURS = { error: "red", warning: "yellow", note: "cyan" } as const;
/** Of one rule's warnings or notes of one kind. Errors are all shown. */
const MAX_ALIKE = 5;
const MAX_SOURCES = 5;

export function findingText(finding: Finding, style: Style): string {
  const { path, line, column, severity, rule, message, reason } = finding;
  const paint = style[COLOURS[severity]];
  const gutter = " ".repeat(String(line).length);
  const excerpt = excerptLines(finding);
  const labelled = (label: string, text: string | undefined) =>
    text ? [`${gutter} ${style.dim(`${label}:`)} ${harmlessLine(text.replace(/\s+/g, " ").trim())}`] : [];
  return [
    `${style.bold(`${harmlessLine(path)}:${line}:${column}`)} ${paint(severity)} ${style.bold(harmlessLine(rule))}: ` +
    harmlessLine(reason ? `unverified ${reason}: ${message}` : message),
    ...(excerpt
      ? [
        `${style.dim(`${line} |`)} ${excerpt.source}`,
        `${style.dim(`${gutter} |`)} ${excerpt.indent}${paint(excerpt.carets)}`,
      ]
      : []),
    ...labelled("why", finding.why),
    ...labelled("fix", finding.help),
    ...(finding.notes ?? []).flatMap((note) => labelled("note", note)),
  ].join("\n");
}

/** A file that could not be checked at all is one entry, however many rules missed it. */
function foldUnchecked(findings: Finding[]): Finding[] {
  const keyOf = ({ path, severity, reason, excerpt }: Finding, index: number) =>
    reason && !excerpt ? [path, severity, reason].join() : index;
  return [...Map.groupBy(findings, keyOf).values()].map((alike) => ({
    ...alike[0] as Finding,
    rule: [...new Set(alike.map(({ rule }) => rule))].join(", "),
    notes: [...new Set(alike.flatMap(({ notes = [] }) => notes))],
  }));
}

/** Keeps the first few of each kind. */
function thinned(findings: Finding[]): { shown: Finding[]; hidden: Finding[] } {
  const seen = new Map<string, number>();
  const shown: Finding[] = [];
  const hidden: Finding[] = [];
  for (const finding of findings) {
    const kind = [finding.severity, finding.check, finding.reason ?? finding.rule].join();
    const earlier = seen.get(kind) ?? 0;
    seen.set(kind, earlier + 1);
    (earlier < MAX_ALIKE ? shown : hidden).push(finding);
  }
  return { shown, hidden };
}

/** Names the largest sources, so that the reader knows which check to tune. */
function hiddenText(hidden: Finding[]): string {
  const sources = [...tally(hidden, ({ reason, check, rule }) => reason ? check : rule)];
  const named = sources.slice(0, MAX_SOURCES).map(([source, count]) => `${count} ${source}`);
  if (sources.length > MAX_SOURCES) named.push("...");
  return harmlessLine(`... and ${hidden.length} more like these (${named.join(", ")}); --json lists all.`);
}

export function paragraphsText({ paragraphs }: Verdict, style: Style): string {
  return paragraphs.map(([title = "", ...lines]) =>
    [style.bold(harmlessLine(title)), ...lines.map((line) => `  ${harmlessLine(line)}`)].join("\n")
  ).join("\n\n");
}

export function summaryText(verdict: Verdict, style: Style): string {
  const summary = harmlessLine(summaryOf(verdict)).replace(/^\w+:/, verdict.passed ? style.green : style.red);
  return [verdict.change.remark, summary].filter(Boolean).join("\n");
}

/** Errors come last, next to the prompt, and a flood of like warnings cannot bury them. */
export function verdictText(verdict: Verdict, style: Style): string {
  // The pre-commit hook has just printed its summary, and a second would be noise.
  if (verdict.change.moment === "message" && verdict.findings.length === 0) return "";
  const findings = foldUnchecked(verdict.findings);
  const { shown, hidden } = thinned(findings.filter(({ severity }) => severity !== "error"));
  const errors = findings.filter(({ severity }) => severity === "error");
  return [
    ...shown.map((finding) => findingText(finding, style)),
    hidden.length > 0 && style.dim(hiddenText(hidden)),
    ...errors.map((finding) => findingText(finding, style)),
    summaryText(verdict, style),
  ].filter(Boolean).join("\n\n");
}

export function renderProblem({ severity, path, line, message, help }: Finding, style: Style): string {
  const label = severity === "error" ? style.red(severity) : style.yellow(severity);
  return `${harmlessLine(`${path}:${line}`)} ${label}: ${harmlessLine(`${message}. ${help}`)}`;
}
