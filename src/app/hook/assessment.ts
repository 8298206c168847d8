// What the rules make of an edit or a command. Nothing here changes any state, so it also answers "what if".
import type { Proposal } from "../../features/agent_loop/edits/proposal.ts";
import type { ShellAction } from "../../features/shell_guard/judge.ts";
import type { Action } from "../../hosts/event.ts";
import { onlyReads } from "../../parse/shell/effects.ts";
import type { Finding } from "../../repo/finding.ts";
import { hintsAtCredential } from "../../repo/path_kinds.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { effectOf, EFFECTS } from "../../report/objection.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { below, resolve } from "../../system/paths.ts";
import { singleQuoted } from "../../system/text.ts";
import type { Scene } from "./scene.ts";

export interface Assessment {
  workspace: Workspace;
  ruleSet: RuleSet;
  findings: Finding[];
  /** Old findings in the edited files, for which the commit will be refused. */
  inherited?: Finding[];
  /** The edits that fall to this workspace. */
  proposals: Proposal[];
}

export function pathsIn({ root }: Workspace, proposals: Proposal[]): string[] {
  return proposals.flatMap(({ path, movedFrom }) => [path, ...movedFrom ? [movedFrom] : []])
    .flatMap((path) => below(root, path) ?? []);
}

/** Config on the reviewed base can switch a guard off, lower it to a warning, or only observe. */
export function configured(findings: Finding[], { config }: RuleSet): Finding[] {
  return findings.flatMap((finding): Finding | Finding[] => {
    const level = finding.isFinal ? "error" : config.checks[finding.rule];
    const isLowered = level === "warning" || (config.observe && !finding.isFinal);
    return level === "off" ? [] : isLowered ? { ...finding, severity: "warning", asks: undefined } : finding;
  });
}

/** A finding quotes the command, and is stored as well as shown. */
async function masked(findings: Finding[], command: string): Promise<Finding[]> {
  if (findings.length === 0) return findings;
  const [{ maskQuotes }, { redactCommand }] = await Promise.all([
    import("../../engine/built_in/secrets/mask.ts"),
    import("../../engine/built_in/secrets/redact.ts"),
  ]);
  const source = { written: command, masked: redactCommand(command) };
  const mask = (text: string | undefined) => text && maskQuotes(text, source);
  return findings.map(({ action, ...finding }) => ({
    ...finding,
    message: maskQuotes(finding.message, source),
    action: action && { command: mask(action.command), target: mask(action.target) },
  }));
}

/** Of the lines that only read. */
const MAY_CHANGE_FOLDER = /\b(cd|sl|set-location)\b|-C\b|['"]/i;

/** Whether a line that starts in no workspace only reads, and neither enters nor names one. */
async function readsOutside({ command, dialect }: ShellAction, { locator, cwd }: Scene): Promise<boolean> {
  if (MAY_CHANGE_FOLDER.test(command) || !onlyReads(command, dialect)) return false;
  const operands = command.split(/[\s;|&<>=]+/).slice(1).filter((word) => !word.startsWith("-"));
  return (await locator.entered(cwd, operands.map((word) => resolve(cwd, word)))).length === 0;
}

async function assessCommand(action: ShellAction, scene: Scene): Promise<Assessment[]> {
  if ((await scene.homes()).length === 0 && await readsOutside(action, scene)) return [];
  const { judgeCommand } = await import("../../features/shell_guard/judge.ts");
  const assessments: Assessment[] = [];
  for (const { workspace, ruleSet, findings: found } of await judgeCommand(action, scene)) {
    const graded = configured(found, ruleSet);
    const findings = await scene.faults.spare("cannot quote this command", () => masked(graded, action.command)) ??
      graded.map((finding) => ({ ...finding, message: "This command is refused.", action: {} }));
    assessments.push({ workspace, ruleSet, findings, proposals: [] });
  }
  return assessments;
}

/** A host's own tool is held to what the shell guard says of the same read. Most name nothing that it could mind. */
async function assessRead({ paths, search }: Extract<Action, { kind: "read" }>, scene: Scene): Promise<Assessment[]> {
  if (
    ![...paths, search?.path, search?.glob].some((one) => one && hintsAtCredential(resolve(scene.cwd, one))) &&
    !/\/\.\w/.test(search?.path ?? "")
  ) {
    return [];
  }
  const quoted = (path: string) => singleQuoted(path).replace(/^'~\//, "~/'");
  const command = search
    ? `rg -g ${singleQuoted(search.glob ?? "*")} -- . ${quoted(search.path ?? ".")}`
    : `cat -- ${paths.map(quoted).join(" ")}`;
  return (await assessCommand({ kind: "shell", dialect: "bash", command }, scene)).map(({ findings, ...rest }) => ({
    ...rest,
    findings: findings.filter(({ rule }) => rule === "read-credentials")
      .map((one) => ({ ...one, action: { target: one.action?.target } })),
  }));
}

/** Where several workspaces find the same thing, the strictest says it, and of those the first. */
function withoutRepeats(assessments: Assessment[]): Assessment[] {
  if (assessments.length < 2) return assessments;
  const repeatKey = ({ root }: Workspace, { rule, path, line, column, message }: Finding) =>
    JSON.stringify([rule, path && resolve(root, path), line, column, message]);
  const all = assessments.flatMap(({ workspace, findings }) =>
    findings.map((finding) => ({ workspace, key: repeatKey(workspace, finding), effect: effectOf(finding) }))
  );
  const speakers = new Map<string, Workspace>();
  for (const effect of EFFECTS) {
    for (const one of all) if (one.effect === effect && !speakers.has(one.key)) speakers.set(one.key, one.workspace);
  }
  return assessments.map(({ workspace, findings, ...rest }) => ({
    ...rest,
    workspace,
    findings: findings.filter((finding) => speakers.get(repeatKey(workspace, finding)) === workspace),
  }));
}

/** One for each governed workspace that the action touches, also where nothing is found. */
export async function assess(action: Action | undefined, scene: Scene): Promise<Assessment[]> {
  if (action?.kind === "shell") return withoutRepeats(await assessCommand(action, scene));
  if (action?.kind === "read") return withoutRepeats(await assessRead(action, scene));
  if (action?.kind !== "edit") return [];
  return withoutRepeats(await (await import("./edits.ts")).assessEdits(action, scene));
}
