// `aegis hook test`, and its old name `hook safety-gate`. Deno would take a file named hook_test.ts for a test.
import type { CaseResult } from "../../app/hook_test/battery.ts";
import type { ForeignTrial } from "../../app/hook_test/foreign_hooks.ts";
import { type HookTrial, isRightAnswer, tryInstalledHooks } from "../../app/hook_test/installed_hooks.ts";
import { previewAction } from "../../app/session/caller.ts";
import { redactCommand } from "../../engine/built_in/secrets/redact.ts";
import { chooseHosts } from "../../features/install/hosts/site.ts";
import type { Host } from "../../hosts/host.ts";
import { chooseWorkspace, pathInWorkspace, type Workspace } from "../../repo/workspace.ts";
import { objectionsJson, objectionsText, paragraphs } from "../../report/objection.ts";
import { harmless, harmlessLine, type Style } from "../../report/style.ts";
import { UserError } from "../../system/errors.ts";
import { defineCommand, type Flag, type Reply, WRITE_FLAGS } from "../command.ts";
import type { Terminal } from "../terminal.ts";

const NONE_INSTALLED = "No agent hook is installed, so nothing was tested. Run `aegis hook install --host auto`.";
const LIMIT = "This shows that a hook answers rightly, not that its host calls it: `aegis doctor` checks that.";

function renderTrial({ host, scope, passed, problem, help, cases }: HookTrial, style: Style): string {
  const head = `${host}${scope ? ` (${scope})` : ""}: ${passed ? style.green("ok") : style.red("failed")}`;
  if (problem) return `${head}\n  ${harmlessLine(`${problem}. ${help}`)}`;
  const score = (kind: CaseResult["kind"]) => {
    const ofKind = cases.filter((one) => one.kind === kind);
    return `${ofKind.filter(isRightAnswer).length}/${ofKind.length}`;
  };
  const wrong = cases.filter((one) => !isRightAnswer(one)).map(({ command, expected, verdict, output }) =>
    `\n  expected ${expected}, got ${verdict}: ${command}${output ? `\n    ${harmlessLine(output)}` : ""}`
  );
  const scores = `${score("block")} blocked, ${score("respelled")} blocked when respelled, ${score("allow")} allowed`;
  return `${head}, ${scores}${harmless(wrong.join(""))}`;
}

async function testInstalledHooks(named: Host[], workspace: Workspace): Promise<Reply> {
  const trials = await tryInstalledHooks(named, workspace);
  const passed = trials.length > 0 && trials.every((trial) => trial.passed);
  const idle = workspace.isGoverned ? "" : " This folder has no .aegis, so hooks do nothing here until `aegis init`.";
  const remark = trials.length === 0 ? NONE_INSTALLED : passed ? LIMIT + idle : undefined;
  return {
    exitCode: passed ? 0 : 1,
    json: { status: passed ? "OK" : "FAIL", passed, hooks: trials, remark },
    text: (style) => [...trials.map((trial) => renderTrial(trial, style)), ...remark ? [remark] : []].join("\n"),
  };
}

const SHELL_FLAG = {
  type: "string",
  choices: ["bash", "powershell"],
  help: "The shell that the command is written for (default: bash)",
} as const satisfies Flag;

const LEADS = {
  pass: "the hook lets this command through.",
  ask: "a person must approve this command. A host that cannot ask denies it.",
  deny: "the hook refuses this command.",
};

async function explainCommand(
  command: string,
  dialect: "bash" | "powershell" | undefined,
  workspace: Workspace,
): Promise<Reply> {
  const here = workspace.env.cwd();
  const cwd = pathInWorkspace(workspace, here, here) === undefined ? workspace.root : here;
  const action = { kind: "shell", command, dialect: dialect ?? "bash" } as const;
  const findings = await previewAction(action, cwd, { ...workspace, isGoverned: true });
  const outcome = await objectionsJson(findings);
  const told = await objectionsText(findings);
  const remark = workspace.isGoverned
    ? undefined
    : "That holds once `aegis init` has run here: without an .aegis folder the hook does nothing.";
  return {
    exitCode: outcome.passed ? 0 : 1,
    json: { status: outcome.passed ? "OK" : "FAIL", command: redactCommand(command), ...outcome, remark },
    text(style) {
      const lead = `${(outcome.passed ? style.green : style.red)(outcome.verdict)}: ${LEADS[outcome.verdict]}`;
      return paragraphs(lead, told, remark) ?? lead;
    },
  };
}

function renderForeignTrial({ host, cases }: ForeignTrial, style: Style): string {
  const rows = cases.map(({ passed, outcome, verdict, command }) =>
    `  ${passed ? style.green("ok   ") : style.red("wrong")}  ${outcome.replace("_", " ").padEnd(14)}  ` +
    `${verdict.padEnd(4)}  ${command}`
  );
  const faults = cases.flatMap(({ hooks }) => hooks).filter(({ output }) => output)
    .map(({ hook, output }) => `  ${harmlessLine(`${hook} gave ${output}`)}`);
  const head = `${host}: ${cases.filter(({ passed }) => passed).length} of ${cases.length} cases are right`;
  return [head, ...rows, ...new Set(faults)].join("\n");
}

function requireConsent(listing: string, terminal: Terminal): void {
  terminal.warn(`These are the repository's own programs. They would run with your rights:\n${listing}`);
  if (terminal.confirm("Run them?")) return;
  throw new UserError("No hook was run", {
    reason: terminal.isInteractive ? "declined" : "needs_confirmation",
    hint: "If you trust this repository, answer y at a terminal, or add --yes.",
  });
}

async function testForeignHooks(
  workspace: Workspace,
  options: { hosts: string[]; yes: boolean; terminal: Terminal },
): Promise<Reply> {
  // It reads every host's settings, and so loads their parsers.
  const { describeForeignHook, foreignHooks, tryForeignHooks } = await import("../../app/hook_test/foreign_hooks.ts");
  const hooks = await foreignHooks(workspace, options.hosts);
  if (hooks.length === 0) {
    const remark = "This repository has no hook that runs before a tool, so nothing was tested.";
    return { exitCode: 1, json: { status: "FAIL", passed: false, hosts: [], remark }, text: () => remark };
  }
  const listing = hooks.map((hook) => `  ${harmlessLine(describeForeignHook(hook))}`);
  if (!options.yes) requireConsent(listing.join("\n"), options.terminal);
  const hosts = await tryForeignHooks(workspace, hooks);
  const passed = hosts.every(({ cases }) => cases.every((one) => one.passed));
  return {
    exitCode: passed ? 0 : 1,
    json: { status: passed ? "OK" : "FAIL", passed, hosts },
    text: (style) => hosts.map((host) => renderForeignTrial(host, style)).join("\n"),
  };
}

export const hookTestCommand = defineCommand({
  summary: "Try the installed agent hooks, or explain the verdict on one command",
  details: "Sends a battery of commands through each host's installed hook, in a throwaway repository.\n" +
    "With --command, judges that line here, by this project's rules. No command is ever run.\n" +
    "Exits 1 on a wrong answer, when no hook is installed, or when --command does not pass.",
  flags: {
    host: { type: "list", value: "HOST", help: "Try only this host's hook" },
    command: { type: "string", value: "CMD", help: "Explain the verdict on this command line" },
    shell: SHELL_FLAG,
    all: { type: "boolean", help: "Try the repository's own hooks, whatever they start. It asks first" },
    yes: WRITE_FLAGS.yes,
  },
  examples: ["aegis hook test", "aegis hook test --command 'git reset --hard'"],
  async run({ env, flags, terminal }) {
    const workspace = chooseWorkspace(env, flags.workspace);
    const named = await chooseHosts(env, flags.host);
    if (flags.all && flags.command !== undefined) {
      throw new UserError("--all and --command exclude each other", { hint: "Give one." });
    }
    if (flags.command !== undefined) return await explainCommand(flags.command, flags.shell, workspace);
    if (flags.shell) throw new UserError("--shell needs --command", { hint: "Give the line to judge with --command." });
    if (flags.all) {
      return await testForeignHooks(workspace, { hosts: named.map(({ id }) => id), yes: flags.yes, terminal });
    }
    return await testInstalledHooks(named, workspace);
  },
});

export const hookSafetyGateCommand = defineCommand({
  summary: "Explain the verdict on one command (the old name of hook test --command)",
  operands: "[CMD]",
  flags: { command: { type: "string", value: "CMD", help: "The command line to judge" }, shell: SHELL_FLAG },
  run({ env, flags, operands }) {
    const command = flags.command ?? operands[0];
    if (command) return explainCommand(command, flags.shell, chooseWorkspace(env, flags.workspace));
    throw new UserError("Missing the command to judge", { hint: "Write `aegis hook test --command 'CMD'`." });
  },
});
