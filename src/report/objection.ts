// Findings as a hook puts them to an agent: what each does to the action, and its text.
import type { Finding } from "../repo/finding.ts";
import { harmless, PLAIN } from "./style.ts";

/** The gravest first. A `warn` is passed on as context, and stops nothing. */
export const EFFECTS = ["deny", "ask", "warn"] as const;
type Effect = typeof EFFECTS[number];

const MAX_SHOWN = 10;

export function effectOf({ severity, asks }: Finding): Effect {
  return severity === "error" ? "deny" : asks ? "ask" : "warn";
}

export function stopsAction(finding: Finding): boolean {
  return effectOf(finding) !== "warn";
}

export function strongestEffect(findings: Finding[]): Effect | undefined {
  return EFFECTS.find((effect) => findings.some((finding) => effectOf(finding) === effect));
}

/** What the agent itself answers for. */
export function withoutInherited(findings: Finding[]): Finding[] {
  return findings.filter(({ isInherited }) => !isInherited);
}

/** An agent is not told of notes. */
export function withoutNotes(findings: Finding[]): Finding[] {
  return findings.filter(({ severity }) => severity !== "note");
}

/** The parts that are there, as paragraphs. */
export function paragraphs(...parts: (string | false | undefined)[]): string | undefined {
  return parts.filter(Boolean).join("\n\n") || undefined;
}

function byEffect(findings: Finding[]): Finding[] {
  return EFFECTS.flatMap((effect) => findings.filter((finding) => effectOf(finding) === effect));
}

function actionText({ path, rule, message, action, why, help, notes = [], built_in }: Finding): string {
  const labelled = (label: string, text: string | undefined) => text ? [`  ${label}: ${text}`] : [];
  return [
    [path, rule, message].filter(Boolean).join(": "),
    ...labelled("in", action?.command),
    ...labelled("at", action?.target),
    ...labelled("why", why),
    ...labelled(built_in ? "fix" : "instead", help),
    ...notes.flatMap((note) => labelled("note", note)),
  ].join("\n");
}

/** Drawing an excerpt needs a table of character widths, which a denied command should not load. */
async function textOf(finding: Finding): Promise<string> {
  return finding.action ? actionText(finding) : (await import("./text.ts")).findingText(finding, PLAIN);
}

export async function objectionsText(findings: Finding[]): Promise<string> {
  const shown = await Promise.all(byEffect(findings).slice(0, MAX_SHOWN).map(textOf));
  const more = findings.length > MAX_SHOWN ? [`... and ${findings.length - MAX_SHOWN} more.`] : [];
  return harmless([...shown, ...more].join("\n\n"));
}

/** For those who ask what the hook would say. The gravest first. */
export async function objectionsJson(findings: Finding[]) {
  const worst = strongestEffect(findings);
  const verdict: "deny" | "ask" | "pass" = worst === "deny" || worst === "ask" ? worst : "pass";
  const objections = await Promise.all(
    byEffect(findings).map(async (one) => ({ id: one.rule, verdict: effectOf(one), text: await textOf(one) })),
  );
  return { passed: verdict === "pass", verdict, objections };
}
