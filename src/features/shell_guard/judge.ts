// The shell guard: what is wrong with a command line, before it runs. `parse/shell/` turns the line into invocations.
// The built-in guards (`guards.ts`), grouped in families by subject, look at each; so do a team's `forbid_commands` and
// `require_run` rules. All answer with findings. A plain line that none of them could object to is never parsed.
import type { Action } from "../../hosts/event.ts";
import { onlyReads } from "../../parse/shell/effects.ts";
import { type Invocation, invocationOf } from "../../parse/shell/invocation.ts";
import type { Caller } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import { innermostWorkspace, type Workspace } from "../../repo/workspace.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { UserError } from "../../system/errors.ts";
import { type Faults, IN_PART, UNCHECKED } from "../../system/faults.ts";
import { commandRules } from "./command_rules.ts";
import { judgeInvocations } from "./families.ts";
import { surroundingsOf } from "./line.ts";
import { type LinePart, partsOf, type Standpoint } from "./reach.ts";
import { skim } from "./skim.ts";

/** Several times what a model can write in one reply. */
const MAX_COMMAND_LENGTH = 2 * 1024 * 1024;

export type ShellAction = Extract<Action, { kind: "shell" }>;

export interface ShellSetting {
  cwd: string;
  workspace: Workspace;
  ruleSet: RuleSet;
  /** The whole line, for the built-in guards. */
  command?: string;
}

function forbidsCommands(ruleSet: RuleSet): boolean {
  return commandRules(ruleSet, "forbid_commands").length > 0;
}

function gatesCommits(ruleSet: RuleSet): boolean {
  return commandRules(ruleSet, "require_run").some(({ entry }) => entry.before === "commit");
}

/** A project without such rules loads none of their code. */
async function teamFindings(
  action: ShellAction,
  invocations: Invocation[],
  setting: ShellSetting,
  faults: Faults,
): Promise<Finding[]> {
  const commits = invocations.some(({ program, args }) => program === "git" && args[0]?.text === "commit");
  const forbidden = forbidsCommands(setting.ruleSet) && await faults.spare(
    IN_PART,
    async () => (await import("./forbidden_commands.ts")).forbiddenCommands(invocations, setting),
  );
  const unmet = commits && gatesCommits(setting.ruleSet) && await faults.spare(
    "did not check the runs that a commit requires",
    async () => await (await import("./required_runs/commit_gate.ts")).runsBeforeCommit(action, invocations, setting),
  );
  return [...forbidden || [], ...unmet || []];
}

export async function readCommand({ command, dialect }: ShellAction, cwd: string, workspace: Workspace) {
  const read = dialect === "powershell"
    ? (await import("../../parse/shell/powershell.ts")).walkPowerShell
    : (await import("../../parse/shell/walk.ts")).walk;
  return read(command, surroundingsOf(cwd, workspace));
}

export interface ShellScene extends Standpoint {
  faults: Faults;
  /** The agent that asks, whose own work it may destroy. */
  caller?: Caller;
  rulesOf(workspace: Workspace): Promise<RuleSet>;
}

/** What one workspace holds against a line, before its config has had a say. */
export interface CommandJudgement extends ShellSetting {
  findings: Finding[];
}

async function touchedBy(parts: LinePart[], scene: ShellScene, known: CommandJudgement[] = []) {
  const { cwd, start, locator } = scene;
  const judgements: CommandJudgement[] = [];
  for (const workspace of new Set([...parts.flatMap(({ touches }) => touches), ...locator.around(start)])) {
    const ruleSet = known.find((one) => one.workspace === workspace)?.ruleSet ?? await scene.rulesOf(workspace);
    judgements.push({ cwd, workspace, ruleSet, findings: [] });
  }
  return judgements;
}

/** What is found in one work tree counts for each that has a say there, so a nested one cannot switch a guard off. */
async function applyGuards(parts: LinePart[], judgements: CommandJudgement[], command: string, scene: ShellScene) {
  const { start, locator, faults, caller } = scene;
  let problem: string | undefined;
  for (const setting of judgements) {
    const seen = parts.flatMap(({ views }) => views.filter(([viewer]) => viewer === setting.workspace));
    if (seen.length === 0) continue;
    const judged = await judgeInvocations(
      seen.map(([, invocation]) => invocation),
      { ...setting, command },
      faults,
      caller,
    );
    problem ??= judged.problem;
    await locator.visit([setting.workspace.root]);
    const overseers = new Set([setting.workspace, ...locator.around(setting.workspace.root), ...locator.around(start)]);
    // Above several workspaces of one repository, the first looks for them all.
    for (const { runsIn } of parts) {
      if (runsIn[0] === setting.workspace) {
        for (const one of runsIn) overseers.add(one);
      }
    }
    for (const { workspace, findings } of judgements) {
      if (!overseers.has(workspace)) continue;
      findings.push(...judged.findings.filter(({ rule }) => !findings.some((known) => known.rule === rule)));
    }
  }
  return problem;
}

function cannotParse(problem: string, hint: string): UserError {
  return new UserError(`the command cannot be parsed (${problem})`, { reason: "unparsed_command", hint });
}

/** One for each governed workspace that the line touches. What could not be judged is noted in the scene's faults. */
export async function judgeCommand(action: ShellAction, scene: ShellScene): Promise<CommandJudgement[]> {
  const { cwd, start, locator, faults } = scene;
  const here = locator.around(cwd)[0] ?? innermostWorkspace(locator.env, cwd);
  let unfinished: string | undefined;
  const line = {
    surroundings: surroundingsOf(cwd, here),
    isReading: onlyReads(action.command, action.dialect),
    giveUp: (problem: string) => void (unfinished ??= problem),
  };
  const plain = action.dialect === "powershell" ? undefined : skim(action.command, cwd);
  const skimmed = plain && await touchedBy(await partsOf(plain, scene, line), scene);
  if (skimmed && !skimmed.some(({ ruleSet }) => forbidsCommands(ruleSet))) return skimmed;

  if (action.command.length > MAX_COMMAND_LENGTH) {
    await locator.visit([cwd, start], { isThorough: true });
    if (![cwd, start].some((folder) => locator.around(folder).length > 0)) return [];
    throw new UserError("the command is over 2 MiB", { reason: "too_large", hint: "Split it into shorter commands." });
  }
  const read = await readCommand(action, cwd, here);
  // What could not be read runs here, as far as anyone knows.
  const unread = read.problem ? [invocationOf([], cwd)] : [];
  const parts = await partsOf([...read.invocations, ...unread], scene, line);
  const judgements = await touchedBy(parts, scene, skimmed);
  unfinished = await applyGuards(parts, judgements, action.command, scene) ?? unfinished;
  for (const setting of judgements) {
    const bound = parts.filter(({ runsIn }) => runsIn.includes(setting.workspace)).map(({ invocation }) => invocation);
    setting.findings.push(...await teamFindings(action, bound, setting, faults));
  }
  const problem = read.problem ?? unfinished;
  if (problem && judgements.length > 0) {
    const hint = read.limit || !read.problem ? "Split it into simpler commands." : "Check its quotes and brackets.";
    faults.lapses.push({ cost: UNCHECKED, error: cannotParse(problem, hint) });
  }
  return judgements;
}
