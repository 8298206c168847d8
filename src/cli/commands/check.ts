import { isLeftOut, recordCommit, silentHooksWarning, stampCommit } from "../../app/commit.ts";
import { run } from "../../app/run.ts";
import { chooseWorkspace, judgingWorkspace, repositoryOf, type Workspace, workspaceAt } from "../../repo/workspace.ts";
import { stepSummary } from "../../report/github.ts";
import { checkJson } from "../../report/json.ts";
import { PLAIN, type Style } from "../../report/style.ts";
import { paragraphsText, verdictText } from "../../report/text.ts";
import type { Verdict } from "../../report/verdict.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { type CheckInvocation, FLAGS, requestOf } from "../check/flags.ts";
import { chooseAction } from "../check/modes.ts";
import { defineCommand, type Reply } from "../command.ts";

/** GitHub refuses a summary over 1 MiB. */
const MAX_REPORT_CHARACTERS = 50_000;

/** As an indented code block, which no text can close and in which no link or HTML is live. */
function reportsMarkdown(verdict: Verdict): string {
  const text = paragraphsText(verdict, PLAIN).slice(0, MAX_REPORT_CHARACTERS);
  return text && `\n${text.replace(/^/gm, "    ")}\n`;
}

function writeStepSummary(verdict: Verdict, { terminal, env }: CheckInvocation): void {
  const path = env.variable("GITHUB_STEP_SUMMARY");
  try {
    // aegis: allow[atomic-writes] the runner owns this file, and other commands of the step append to it too
    if (path) Deno.writeTextFileSync(path, stepSummary(verdict) + reportsMarkdown(verdict), { append: true });
  } catch (error) {
    terminal.warn(`Cannot write the step summary: ${messageOf(error)}`);
  }
}

/** The last fields of `aegis.rule_integrity/v1`. */
function outcomeJson({ passed, findings }: Verdict) {
  const blocking = [...new Set(findings.filter(({ severity }) => severity === "error").map(({ check }) => check))];
  return { status: passed ? "pass" : "fail", blocking };
}

async function rendererOf(verdict: Verdict, { flags }: CheckInvocation): Promise<(style: Style) => string> {
  if (flags.format === "github" || flags.format === "sarif") {
    const render = flags.format === "github"
      ? (await import("../../report/github.ts")).verdictAnnotations
      : (await import("../../report/sarif.ts")).verdictSarif;
    return () => render(verdict);
  }
  const grouped = verdict.change.moment === "all" && await import("../../report/grouped.ts");
  const findingsText = (style: Style) =>
    grouped ? grouped.groupedText(verdict, style, { listsAll: flags.rule.length > 0 }) : verdictText(verdict, style);
  return (style) => [paragraphsText(verdict, style), findingsText(style)].filter(Boolean).join("\n\n");
}

async function giveVerdict(workspace: Workspace, invocation: CheckInvocation): Promise<Reply> {
  const { flags, terminal } = invocation;
  const warn = (warning: string | undefined) => warning && terminal.warn(warning);
  const request = requestOf(workspace, invocation);
  if ((flags.hook || flags["commit-msg"]) && await isLeftOut(workspace)) return { json: {}, text: () => "" };
  const verdict = await run({ workspace }, request);
  if (flags.hook) warn(await silentHooksWarning(verdict));
  if (flags["commit-msg"]) warn(await stampCommit(verdict, flags["commit-msg"]));
  // A check of some rules only says nothing of a commit.
  if (flags.rule.length === 0) await recordCommit(verdict);
  if (flags.ci || flags.format === "github") writeStepSummary(verdict, invocation);
  return {
    exitCode: verdict.passed ? 0 : 1,
    json: { ...flags.ci && outcomeJson(verdict), ...checkJson(verdict) },
    text: await rendererOf(verdict, invocation),
  };
}

export default defineCommand({
  summary: "Report what breaks the rules",
  details: "With no target it checks uncommitted changes; if there are none, the branch against its base;\n" +
    "if that is empty too, the last commit. Untracked files that are not ignored count as changes.",
  operands: "[FILE...]",
  flags: FLAGS,
  examples: ["aegis check", "aegis check --base origin/main", "aegis check --all --rule 'no-*' --json"],
  async run(invocation) {
    const action = await chooseAction(invocation) ?? giveVerdict;
    const workspace = judgingWorkspace(chooseWorkspace(invocation.env, invocation.flags.workspace));
    try {
      return await action(workspace, invocation);
    } catch (error) {
      if (!(error instanceof UserError) || error.reason !== "moved_workspace") throw error;
      // Only from the git top are both of its places in sight.
      return await action(workspaceAt(workspace.env, repositoryOf(workspace).top, workspace.repository), invocation);
    }
  },
});
