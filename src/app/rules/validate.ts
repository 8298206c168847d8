// Whether a rule works: that it loads, and that it flags its bad examples and no good one.
import { selects } from "../../engine/selection.ts";
import {
  type ExampleResult,
  type ExampleSetting,
  hasUnreadableExamples,
  runExamples,
} from "../../features/authoring/examples.ts";
import { ruleSetOf, withDeadGlobs } from "../../features/authoring/trial.ts";
import { surroundingsOf } from "../../features/shell_guard/line.ts";
import { filesBelow } from "../../repo/changes.ts";
import { type Finding, problemAt } from "../../repo/finding.ts";
import type { Workspace } from "../../repo/workspace.ts";
import type { ParsedRule } from "../../rules/format/rule_text.ts";
import { loadRuleSet } from "../../rules/load.ts";
import { adviceProblems, codeProblems } from "../../rules/parse.ts";
import { hasPredicates, type Rule } from "../../rules/rule.ts";
import { idOfFile, ruleProblems, type RuleSet, unknownRule } from "../../rules/rule_set.ts";
import { securityRules } from "../../rules/security.ts";
import { UserError } from "../../system/errors.ts";
import { resolve } from "../../system/paths.ts";

export interface TestedRule {
  id: string;
  path: string;
  examples: ExampleResult[];
}

/** Adds the part of loading that needs grammars, which parsing leaves out. */
export async function withCodeChecked(parsed: ParsedRule, text: string): Promise<ParsedRule> {
  const { rule, problems } = parsed;
  if (!rule) return parsed;
  const errors = await codeProblems(rule, text);
  if (errors.length > 0) return { rule: undefined, problems: [...errors, ...problems] };
  return { rule, problems: [...problems, ...await adviceProblems(rule, text)] };
}

/** Only `forbid_commands` is asked, so that no built-in guard can answer in the rule's place. */
async function judgeCommand(command: string, rule: Rule, workspace: Workspace): Promise<string[]> {
  const [{ walk }, { forbiddenCommands }] = await Promise.all([
    import("../../parse/shell/walk.ts"),
    import("../../features/shell_guard/forbidden_commands.ts"),
  ]);
  const cwd = resolve(workspace.root, rule.packageFolder);
  const { invocations, problem } = walk(command, surroundingsOf(cwd, workspace));
  const findings = forbiddenCommands(invocations, { cwd, workspace, ruleSet: ruleSetOf(rule) });
  if (problem && findings.length === 0) throw new UserError(problem, { hint: "Check its quotes and brackets." });
  return findings.map(({ message }) => message.replace(/\.$/, ""));
}

function exampleSetting(workspace: Workspace): ExampleSetting {
  return {
    workspace,
    paths: filesBelow(workspace, ""),
    judgeCommand: (command, rule) => judgeCommand(command, rule, workspace),
  };
}

export async function failingExamples(rule: Rule, workspace: Workspace): Promise<ExampleResult[]> {
  return (await runExamples(rule, exampleSetting(workspace))).filter(({ status }) => status !== "passed");
}

async function choose({ current }: RuleSet, ids: string[], withBuiltIn: boolean) {
  const security = await securityRules();
  const problems = ruleProblems(current);
  const known = [...current.rules, ...problems, ...security].map(idOfFile);
  const unknown = ids.find((glob) => !known.some((id) => selects([glob], id)));
  if (unknown !== undefined) throw unknownRule(unknown, known);
  return {
    own: current.rules.filter(({ id, isExpired }) => isExpired ? ids.includes(id) : selects(ids, id)),
    shipped: security.filter(({ id }) => withBuiltIn || (ids.length > 0 && selects(ids, id))),
    problems: problems.filter((problem) => selects(ids, idOfFile(problem))),
  };
}

function unreadableExamples({ path }: Rule): Finding {
  const help = "Correct them as the warning on this file says.";
  return problemAt({
    severity: "error",
    check: "rule_load",
    path,
    message: "The examples cannot be read, so none ran",
    help,
  });
}

/** `ids` may be globs, and none stands for all of the workspace's own rules. */
export async function testRules(workspace: Workspace, ids: string[], withBuiltIn: boolean) {
  const { own, shipped, ...loaded } = await choose(await loadRuleSet(workspace), ids, withBuiltIn);
  const unreadable = own.filter(hasUnreadableExamples).map(unreadableExamples);
  const problems = withDeadGlobs([...loaded.problems, ...unreadable], own, workspace);
  const setting = exampleSetting(workspace);
  const rules: TestedRule[] = [];
  const untested: string[] = [];
  for (const rule of [...own, ...shipped]) {
    const examples = await runExamples(rule, setting);
    if (examples.length > 0) rules.push({ id: rule.id, path: rule.path, examples });
    else if (hasPredicates(rule)) untested.push(rule.id);
  }
  return { rules, untested, problems };
}
