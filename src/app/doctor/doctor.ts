// `aegis doctor` says what is enforced here, and what is broken. A diagnosis reads one thing, such as the git hooks or
// a host's settings, and gives findings. A problem names its cure, and may carry a repair, which `--fix` turns into a
// Plan. The findings that are in order add up to the enforcement tiers that are in force.
import { foldersOfWorkspaces } from "../../repo/inner_workspaces.ts";
import { Plan } from "../../repo/plan/plan.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { harmlessLine, type Style, table } from "../../report/style.ts";
import { loadRuleSet } from "../../rules/load.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { VERSION } from "../../system/build.ts";
import { UserError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { gitHooks, pipelines } from "./commits.ts";
import { type Diagnosis, type DoctorFinding, type Examination, orUnexamined, type TierId } from "./diagnosis.ts";
import { agentHosts, hookFaults, powerShellCoverage } from "./hosts.ts";
import {
  grammars,
  instructions,
  policyFiles,
  programOnPath,
  requiredVersion,
  ruleFiles,
  rulesAwaitingReview,
  settings,
  workspaceRoot,
} from "./project.ts";

/** In the order of the report. */
const DIAGNOSES: readonly { section: string; diagnose: Diagnosis; needs?: "workspace" | "any workspace" }[] = [
  { section: "Project", diagnose: workspaceRoot },
  { section: "Project", diagnose: ruleFiles, needs: "workspace" },
  { section: "Project", diagnose: rulesAwaitingReview, needs: "workspace" },
  { section: "Project", diagnose: settings, needs: "workspace" },
  { section: "Project", diagnose: policyFiles, needs: "workspace" },
  { section: "Project", diagnose: requiredVersion, needs: "workspace" },
  { section: "Project", diagnose: instructions, needs: "workspace" },
  { section: "Project", diagnose: programOnPath },
  { section: "Commits", diagnose: gitHooks, needs: "any workspace" },
  { section: "Commits", diagnose: pipelines, needs: "any workspace" },
  { section: "Agents", diagnose: hookFaults },
  { section: "Agents", diagnose: powerShellCoverage },
  { section: "Agents", diagnose: agentHosts },
  { section: "Languages", diagnose: grammars },
];

type FiledFinding = DoctorFinding & { section: string };

function examinationOf(workspace: Workspace, options: { drivers: boolean }): Examination {
  let loading: Promise<RuleSet> | undefined;
  return { workspace, ...options, ruleSet: () => loading ??= loadRuleSet(workspace, { cache: false }) };
}

async function examine(examination: Examination): Promise<FiledFinding[]> {
  // Several diagnoses may stumble on one broken file, which is one problem.
  const filed = new Map<string, FiledFinding>();
  const { workspace } = examination;
  const has = {
    workspace: workspace.isGoverned,
    "any workspace": workspace.isGoverned || foldersOfWorkspaces(workspace).length > 0,
  };
  for (const { section, diagnose, needs } of DIAGNOSES) {
    if (needs && !has[needs]) continue;
    for (const found of await orUnexamined(() => diagnose(examination))) {
      const key = [found.rule, found.host, found.message].join("\0");
      if (!filed.has(key)) filed.set(key, { section, ...found });
    }
  }
  return [...filed.values()];
}

/** What a repair would do by itself. Undefined where it refuses, which may leave half a plan. */
async function trial({ env, root }: Workspace, { repair }: DoctorFinding): Promise<Plan | undefined> {
  const plan = new Plan(env, root);
  try {
    await repair?.(plan);
    return plan;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Those for which `--fix` would change a file. */
async function repairable(workspace: Workspace, findings: DoctorFinding[]): Promise<DoctorFinding[]> {
  const plans = await Promise.all(findings.map((finding) => trial(workspace, finding)));
  return findings.filter((_, index) => plans[index]?.changes.length);
}

export async function planRepairs(workspace: Workspace): Promise<Plan> {
  const findings = await examine(examinationOf(workspace, { drivers: false }));
  const plan = new Plan(workspace.env, workspace.root);
  for (const { repair } of await repairable(workspace, findings)) await repair?.(plan);
  return plan;
}

interface EnforcementTier {
  id: TierId;
  name: string;
  strength: "advice" | "friction" | "barrier";
  in_force: boolean;
  through: string[];
  limit: string;
}

/** The four ways in which a rule is enforced, and what each is worth. */
const TIERS: readonly Omit<EnforcementTier, "in_force" | "through">[] = [
  { id: "instructions", name: "Instructions and scan", strength: "advice", limit: "an agent may not ask" },
  { id: "host_hooks", name: "Host hooks", strength: "friction", limit: "a script can get past them" },
  { id: "git_hooks", name: "Git hooks", strength: "friction", limit: "--no-verify skips them" },
  { id: "ci", name: "CI", strength: "barrier", limit: "only as a required check with review, which is not verified" },
];

function tiersOf(findings: DoctorFinding[]): EnforcementTier[] {
  const isObserving = findings.some(({ rule }) => rule === "observe");
  return TIERS.map((tier) => {
    const through = findings.flatMap(({ upholds }) => upholds?.tier === tier.id ? upholds.through : []);
    const lowered = isObserving && tier.strength !== "advice" &&
      { strength: "advice", limit: "Aegis only observes" } as const;
    return { ...tier, ...lowered, in_force: through.length > 0, through: [...new Set(through)] };
  });
}

/** A finding as `doctor` shows it, under the field names of its JSON. */
interface ShownCheck {
  id: string;
  level: "ok" | "note" | "problem";
  message: string;
  fix: string | null;
}

export function shownCheck({ rule, severity, isOk, message, help }: DoctorFinding): ShownCheck {
  const level = severity === "error" ? "problem" : isOk ? "ok" : "note";
  return { id: rule, level, message, fix: help || null };
}

interface ReportedCheck extends ShownCheck {
  section: string;
  host: string | null;
  fixable: boolean;
}

interface DoctorReport {
  v: 1;
  status: "OK" | "FAIL";
  version: string;
  workspace: string;
  checks: ReportedCheck[];
  tiers: EnforcementTier[];
}

export async function reportOn(workspace: Workspace, options: { drivers: boolean }): Promise<DoctorReport> {
  const findings = await examine(examinationOf(workspace, options));
  const fixable = await repairable(workspace, findings);
  return {
    v: 1,
    status: findings.some(({ severity }) => severity === "error") ? "FAIL" : "OK",
    version: VERSION,
    workspace: workspace.root,
    checks: findings.map((finding) => ({
      section: finding.section,
      host: finding.host ?? null,
      ...shownCheck(finding),
      fixable: fixable.includes(finding),
    })),
    tiers: tiersOf(findings),
  };
}

export function checkText({ level, message, fix }: ShownCheck, style: Style): string {
  const paint = { ok: style.green, note: style.cyan, problem: style.red }[level];
  return `  ${paint(level.padEnd(8))} ${harmlessLine(message)}${fix ? `\n           fix: ${harmlessLine(fix)}` : ""}`;
}

function tierRow({ name, strength, in_force, through, limit }: EnforcementTier): string[] {
  return [name, strength, in_force ? "on" : "off", in_force ? harmlessLine(`${through.join(", ")}; ${limit}`) : ""];
}

function closingLine({ checks }: DoctorReport): string {
  const problems = checks.filter(({ level }) => level === "problem");
  const fixable = problems.filter(({ fixable }) => fixable).length;
  if (problems.length === 0) return "No problems.";
  return `${plural(problems.length, "problem")}.${fixable ? ` \`aegis doctor --fix\` repairs ${fixable}.` : ""}`;
}

export function reportText(report: DoctorReport, style: Style): string {
  const headingOf = ({ section, host }: ReportedCheck) => host ? `${section}: ${host}` : section;
  const sections = [...Map.groupBy(report.checks, headingOf)].map(([heading, checks]) =>
    [style.bold(harmlessLine(heading)), ...checks.map((check) => checkText(check, style))].join("\n")
  );
  const tiers = `${style.bold("Enforcement")}\n${table(report.tiers.map(tierRow), "  ")}`;
  return [...sections, tiers, closingLine(report)].join("\n\n");
}
