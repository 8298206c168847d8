// `require_run`: a command must have passed on what the rule's files hold now. Aegis never starts it by itself.
import {
  asOperands,
  type Proof,
  proofOf,
  type ProvenStep,
  stepsRequiredBy,
  wholeLine,
} from "../../../parse/shell/proof.ts";
import type { Finding } from "../../../repo/finding.ts";
import type { Workspace } from "../../../repo/workspace.ts";
import type { Rule } from "../../../rules/rule.ts";
import type { RuleSet } from "../../../rules/rule_set.ts";
import { realPath, stat } from "../../../system/files.ts";
import { below, isAbsolute, resolve } from "../../../system/paths.ts";
import { commandRules, ruleFinding, withoutRepeats } from "../command_rules.ts";
import type { ShellAction, ShellSetting } from "../judge.ts";
import { covers, type LeftBranch, Results, WorkTreeDigests } from "./results.ts";

/** Commands that leave the source as it is. A pass says nothing about what a later command made of the files. */
const ONLY_READS =
  /^(echo|printf|true|ls|pwd|cat|head|tail|grep|rg|wc|date|git (add|commit|status|diff|log|show|push)|aegis check)( |$)/;
const IS_A_CHECK =
  /^(?!.*(fix|write|update|format|fmt))(\S+ ){0,2}(py|vi)?(test|lint|check|typecheck|vet|clippy|build)( |$)/;

/** With absolute folders. A rule's command runs in the folder that holds its `.aegis/`. */
function provableSteps(workspace: Workspace, rule: Rule, run: string): ProvenStep[] {
  return placed(stepsRequiredBy(run), resolve(workspace.root, rule.packageFolder));
}

export function placed(steps: ProvenStep[], start: string): ProvenStep[] {
  return steps.map((step) => ({ ...step, folder: realPath(resolve(start, step.folder)) }));
}

function isSame(one: ProvenStep, other: ProvenStep): boolean {
  return one.key === other.key && one.folder === other.folder;
}

export function requiredSteps(workspace: Workspace, ruleSet: RuleSet): { rule: Rule; step: ProvenStep }[] {
  return commandRules(ruleSet, "require_run")
    .flatMap(({ rule, entry }) => provableSteps(workspace, rule, entry.run).map((step) => ({ rule, step })));
}

/** The steps after which nothing may have changed the files. */
export function lastingSteps(steps: ProvenStep[], workspace: Workspace, ruleSet: RuleSet): ProvenStep[] {
  const required = requiredSteps(workspace, ruleSet);
  const isHarmless = (step: ProvenStep) =>
    step.isLine || !step.writes && [ONLY_READS, IS_A_CHECK].some((pattern) => pattern.test(step.words.join(" "))) ||
    required.some((one) => isSame(one.step, step));
  return steps.slice(Math.max(0, steps.findLastIndex((step) => !isHarmless(step))));
}

interface RunOutcome {
  /** With absolute folders: what passed if the line did. */
  steps: ProvenStep[];
  passed: boolean;
  by: "hook" | "run";
}

/** False when a result that a rule needs could not be stored. */
export async function recordOutcome(workspace: Workspace, ruleSet: RuleSet, { steps, passed, by }: RunOutcome) {
  const content = new WorkTreeDigests(workspace);
  const results = new Results(workspace);
  const required = requiredSteps(workspace, ruleSet);
  // Which command of a failed chain failed is unknown. If the last is a required one, none of them stands.
  const ends = [...steps.filter(({ isLine }) => !isLine).slice(-1), ...steps.slice(-1)];
  const isBlamed = required.some(({ step }) => ends.some((last) => isSame(step, last)));
  const told = passed ? lastingSteps(steps, workspace, ruleSet) : isBlamed ? steps : [];
  let isStored = true;
  for (const { rule, step } of required.filter(({ step }) => told.some((one) => isSame(one, step)))) {
    isStored = results.record({ ...step, digest: await content.digestFor(rule) }, passed, by) && isStored;
  }
  return isStored;
}

interface RunsRequest {
  workspace: Workspace;
  ruleSet: RuleSet;
  before: "finish" | "commit";
  paths: string[];
  /** Steps that will have passed by then. */
  promised?: ProvenStep[];
  /** For work that is no longer on disk: any later pass on its branch counts. */
  left?: LeftBranch;
}

/** The `require_run` entries that apply to these changed paths and have no pass on today's content. */
export async function unmetRuns({ workspace, ruleSet, before, paths, promised = [], left }: RunsRequest) {
  const content = new WorkTreeDigests(workspace);
  const results = new Results(workspace);
  const findings: Finding[] = [];
  for (const required of commandRules(ruleSet, "require_run")) {
    const { rule, entry: { run, before: moment } } = required;
    if (moment !== before || !paths.some((path) => covers(rule, path))) continue;
    const open = provableSteps(workspace, rule, run).filter((step) => !promised.some((one) => isSame(one, step)));
    const digest = open.length > 0 ? await content.digestFor(rule) : "";
    const isMet = (step: ProvenStep) =>
      left ? results.hasPassedSince(step, left) : results.hasPassed({ ...step, digest });
    if (open.every(isMet)) continue;
    const problem = `\`${run}\` must pass before you ${before}, and has not passed on the files as they are now.`;
    const help = `Run \`aegis run -- ${asOperands(run)}\` in ${rule.packageFolder || "the project's root"}, ` +
      `and fix what it reports. ${rule.instead}`;
    const finding = ruleFinding(required, problem, help.trim());
    findings.push({ ...finding, fingerprint: `require_run ${rule.id} ${run} ${digest}` });
  }
  return withoutRepeats(findings);
}

// The runs that a host's hook sees end.

/** PowerShell means by such a line what bash does. */
export function readsAsBash({ command, dialect }: ShellAction): boolean {
  return dialect === "bash" || !/[$`\\(){}@|]/.test(command);
}

/** Some hosts report the folder where the line began, and others the one where its `cd` left the shell. */
function located({ steps, end }: Proof, { cwd, workspace }: ShellSetting): ProvenStep[] {
  const here = realPath(cwd);
  const reached = realPath(resolve(here, end));
  const mayBeStart = isAbsolute(end)
    ? reached !== here
    : stat(reached)?.isDirectory === true && below(workspace.root, reached) !== undefined;
  const mayBeEnd = isAbsolute(end) ? reached === here : end.startsWith("..") || cwd.endsWith(`/${end}`);
  if (end === "." || (mayBeStart && !mayBeEnd)) return placed(steps, here);
  return steps.map((step) => {
    if (isAbsolute(step.folder)) return { ...step, folder: realPath(step.folder) };
    return { ...step, folder: step.folder === end && mayBeEnd && !mayBeStart ? here : "" };
  });
}

/** Records what this command's exit code proves of the required runs. */
export async function recordCommand(action: ShellAction, setting: ShellSetting): Promise<void> {
  if (action.exitCode === undefined) return;
  const proof = proofOf(readsAsBash(action) ? action.command : "");
  const steps = located(proof, setting).map((step) => step.isRecorded ? { ...step, key: "" } : step);
  const asWritten = proof.isWhole ? [] : located({ ...proof, steps: [wholeLine(action.command)] }, setting);
  for (const told of [steps, asWritten]) {
    await recordOutcome(setting.workspace, setting.ruleSet, { steps: told, passed: action.exitCode === 0, by: "hook" });
  }
}
