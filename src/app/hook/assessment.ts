// What the rules make of an edit or a command. Nothing here changes any state, so it also answers "what if".
import type { Proposal } from "../../features/agent_loop/edits/proposal.ts";
import type { Action } from "../../hosts/event.ts";
import type { Caller } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { loadRuleSet } from "../../rules/load.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { below } from "../../system/paths.ts";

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

/** `home` is the workspace around `cwd`. */
export async function assess(
  action: Action | undefined,
  cwd: string,
  home: Workspace,
  caller?: Caller,
): Promise<Assessment[]> {
  if (action?.kind === "edit") return await (await import("./edits.ts")).assessEdits(action, cwd, home, caller);
  if (action?.kind !== "shell" || !home.isGoverned) return [];
  const [{ judgeCommand }, ruleSet] = await Promise.all([
    import("../../features/shell_guard/judge.ts"),
    loadRuleSet(home, { paths: [] }),
  ]);
  const findings = configured(await judgeCommand(action, { cwd, workspace: home, ruleSet }), ruleSet);
  return [{ workspace: home, ruleSet, findings: await masked(findings, action.command), proposals: [] }];
}
