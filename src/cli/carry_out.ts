// Shows a set-up plan, asks, and applies it. Every command that makes a Plan ends here.
import type { Finding } from "../repo/finding.ts";
import { applyPlan } from "../repo/plan/apply.ts";
import type { Plan, PlannedChange } from "../repo/plan/plan.ts";
import { harmless, harmlessLine, type Style, table } from "../report/style.ts";
import type { Environment } from "../system/environment.ts";
import { realPath } from "../system/files.ts";
import { below } from "../system/paths.ts";
import { plural } from "../system/text.ts";
import type { CommandInput, Reply, WRITE_FLAGS } from "./command.ts";
import { intentFile } from "./interruption.ts";

type Outcome = "applied" | "unchanged" | "planned" | "declined" | "needs_confirmation";

const UNCONFIRMED: Partial<Record<Outcome, { error: string; hint: string }>> = {
  declined: { error: "Nothing was changed", hint: "Run it again and answer y to apply the plan." },
  needs_confirmation: {
    error: "Nothing was changed, since there is no terminal to ask at",
    hint: "Run it again with --yes to apply the plan.",
  },
};

export function shortPath(env: Environment, path: string, root: string): string {
  const inHome = env.home && below(realPath(env.home), path);
  return harmlessLine(below(root, path) ?? (inHome ? `~/${inHome}` : path));
}

function actionOf({ before, after }: PlannedChange): string {
  return !before ? "create" : after ? "update" : "delete";
}

function planRows({ changes, erasures }: Plan): { action: string; path: string; purpose: string }[] {
  return [
    ...changes.map((change) => ({ action: actionOf(change), path: change.path, purpose: change.purpose })),
    ...[...erasures].map(([path, purpose]) => ({ action: "delete", path, purpose })),
  ];
}

function renderChanges(plan: Plan, style: Style): string {
  const rows = planRows(plan)
    .map(({ action, path, purpose }) => [action, shortPath(plan.env, path, plan.root), style.dim(purpose)]);
  return rows.length > 0 ? `${style.bold(`In ${harmlessLine(plan.root)}:`)}\n${table(rows, "  ")}` : "";
}

function renderNote({ severity, message, help }: Finding, style: Style): string {
  const label = severity === "warning" ? style.yellow("warning:") : style.cyan("note:");
  return `${label} ${harmlessLine(message)}${help ? harmless(`\n${help}`).replaceAll("\n", "\n  ") : ""}`;
}

function noteJson({ severity, message, help }: Finding) {
  return { level: severity === "warning" ? "warning" : "info", message, help: help || undefined };
}

function renderPlan(plan: Plan, style: Style): string {
  const notes = plan.notes.map((note) => renderNote(note, style)).join("\n");
  return [renderChanges(plan, style), notes].filter(Boolean).join("\n\n");
}

function closingLine(plan: Plan, outcome: Outcome, backup: string | undefined): string {
  const refusal = UNCONFIRMED[outcome];
  if (refusal) return `${refusal.error}. ${refusal.hint}`;
  if (outcome === "unchanged") return "Nothing to change.";
  if (outcome === "planned") return "Dry run: nothing was changed.";
  const saved = backup ? ` The old ones are in ${shortPath(plan.env, realPath(backup), plan.root)}.` : "";
  return `Changed ${plural(planRows(plan).length, "file")}.${saved}`;
}

/** `nextStep` is printed once the plan has been applied. */
export function carryOut(
  plan: Plan,
  { env, flags, terminal }: CommandInput<typeof WRITE_FLAGS>,
  nextStep?: string,
): Reply {
  const { notes, root } = plan;
  const changes = planRows(plan);
  const asks = changes.length > 0 && !flags["dry-run"] && !flags.yes && terminal.isInteractive;
  const decide = (): Outcome => {
    if (changes.length === 0) return "unchanged";
    if (flags["dry-run"]) return "planned";
    if (!asks) return flags.yes ? "applied" : "needs_confirmation";
    terminal.warn(`${renderPlan(plan, terminal.style("stderr"))}\n`);
    return terminal.confirm("Apply this plan?") ? "applied" : "declined";
  };
  const outcome = decide();
  const backup = outcome === "applied" ? applyPlan(plan, intentFile(env)) : undefined;
  const next = outcome === "applied" ? nextStep : undefined;
  const refusal = UNCONFIRMED[outcome];
  return {
    exitCode: refusal ? 2 : 0,
    json: {
      ...(refusal ? { status: "FAIL", ...refusal, reason: outcome } : { status: "OK" }),
      outcome,
      workspace: root,
      changes,
      notes: notes.map(noteJson),
      backup: backup ?? null,
      next,
    },
    text: (style) =>
      [!asks && renderPlan(plan, style), closingLine(plan, outcome, backup) + (next ? `\n${next}` : "")]
        .filter(Boolean).join("\n\n"),
  };
}
