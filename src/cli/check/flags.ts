// The flags of `aegis check`, and the request that they make.
import type { RunRequest } from "../../app/request.ts";
import type { NamedTarget } from "../../app/targets.ts";
import type { LaneRequest } from "../../features/lanes/check.ts";
import type { ModelReviewRequest } from "../../features/model_review/check.ts";
import { requirePathInWorkspace, type Workspace } from "../../repo/workspace.ts";
import type { Environment } from "../../system/environment.ts";
import { UserError } from "../../system/errors.ts";
import { readText, stat } from "../../system/files.ts";
import { resolve } from "../../system/paths.ts";
import { type CommandInput, WRITE_FLAGS } from "../command.ts";

export const FLAGS = {
  hook: { type: "boolean", help: "Check what is staged, as the pre-commit hook does" },
  "commit-msg": {
    type: "string",
    value: "FILE",
    help: "Check the commit message in FILE, as the commit-msg hook does",
  },
  base: { type: "string", value: "REF", help: "Check this branch's commits since it left REF" },
  ci: { type: "boolean", help: "Judge this branch by its base's rules, and refuse what weakens them" },
  head: { type: "string", value: "REF", help: "With --ci, the commit to judge (default: HEAD)" },
  record: { type: "boolean", help: "Check the branch's whole change as one exact tree, and keep a receipt" },
  tests: { type: "boolean", help: "Also run the repository's tests on a copy; with --ci, those of each fix too" },
  "no-exec": { type: "boolean", help: "Run nothing from the repository, whatever other flags ask" },
  coverage: { type: "boolean", help: "Run the tests, and report the changed lines that they miss" },
  "coverage-report": { type: "list", value: "FILE", help: "Take that coverage from a ready report, and run nothing" },
  perf: { type: "boolean", help: "Time your perf.command before and after the change" },
  sarif: { type: "list", value: "FILE", help: "Add the findings of a SARIF log that lie on changed lines" },
  all: { type: "boolean", help: "Check every tracked file" },
  since: { type: "string", value: "REF", help: "With --all, pass the built-in findings that REF already had" },
  rule: { type: "list", value: "GLOB", help: "Keep only the rules whose id matches" },
  strict: { type: "boolean", help: "Also fail on what could not be checked" },
  full: { type: "boolean", help: "Also run the checks that search the whole repository" },
  plan: { type: "string", value: "TEXT", help: "With --full, have a model review the change against this plan" },
  "plan-file": { type: "string", value: "FILE", help: "The same, with the plan in FILE" },
  "llm-cmd": { type: "string", value: "CMD", help: "The model: a shell command that answers stdin (or AEGIS_LLM_CMD)" },
  "llm-timeout": { type: "string", value: "SECONDS", help: "How long each of its two replies may take (default: 120)" },
  calibration: { type: "boolean", help: "Score past model reviews against later reverts and fixes" },
  "no-cache": { type: "boolean", help: "Neither read nor write the cache" },
  format: { type: "string", choices: ["text", "json", "github", "sarif"], help: "How to print the findings" },
  card: { type: "boolean", help: "Sum up the whole repository: languages, rules, pass rate, worst files" },
  lane: {
    type: "string",
    value: "NAME",
    help: "Also require this branch's commits to stay in a lane and keep its tests",
  },
  paths: { type: "list", value: "GLOB", help: "With --lane, its paths (default: its lease, else .aegis/team.json)" },
  "base-policy": { type: "boolean", help: "With --lane, read .aegis/team.json at the base's tip" },
  partition: { type: "boolean", help: "Report the imports and calls that cross planned lanes" },
  split: { type: "list", value: "NAME=GLOB", help: "With --partition, a planned lane (default: .aegis/team.json)" },
  "write-baseline": { type: "boolean", help: "Record today's findings, so that old code may keep them" },
  "prune-baseline": { type: "boolean", help: "Drop the baseline entries that match nothing any more" },
  ...WRITE_FLAGS,
  "dry-run": { type: "boolean", help: "List the files that would be checked, or show how the baseline would change" },
} as const;

export type CheckInvocation = CommandInput<typeof FLAGS>;

export type CheckFlag = keyof typeof FLAGS;
type Flags = CheckInvocation["flags"];

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 3600;

function readPlanFile(name: string, env: Environment): string {
  const path = resolve(env.cwd(), name);
  const text = stat(path)?.isFile ? readText(path) : undefined;
  if (text !== undefined) return text;
  throw new UserError(`--plan-file ${name} is not a file`, { hint: "Name the file that holds the plan." });
}

function planOf({ full, plan, "plan-file": file }: Flags, env: Environment): string {
  if (plan !== undefined && file !== undefined) {
    throw new UserError("Cannot take --plan and --plan-file at once", { hint: "Choose one of them." });
  }
  if (!full) throw new UserError("A model review goes with --full", { hint: "Add --full." });
  const text = file === undefined ? plan : readPlanFile(file, env);
  if (text?.trim()) return text;
  throw new UserError("A model review needs a plan", {
    hint: "Say what the change is for, with --plan or --plan-file.",
  });
}

function timeoutOf(flags: Flags): number {
  const seconds = Number(flags["llm-timeout"] ?? DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new UserError(`--llm-timeout ${flags["llm-timeout"]} is not a time limit`, {
    hint: `Give seconds, up to ${MAX_TIMEOUT_SECONDS}.`,
  });
}

function modelReviewOf({ flags, env }: CheckInvocation): ModelReviewRequest | undefined {
  if ((flags.plan ?? flags["plan-file"] ?? flags["llm-cmd"] ?? flags["llm-timeout"]) === undefined) return undefined;
  const command = (flags["llm-cmd"] ?? env.variable("AEGIS_LLM_CMD"))?.trim();
  return { plan: planOf(flags, env), command, timeoutSeconds: timeoutOf(flags) };
}

function laneOf({ lane: name, paths, "base-policy": isFromBasePolicy }: Flags): LaneRequest | undefined {
  if (isFromBasePolicy && paths.length > 0) {
    throw new UserError("--base-policy takes the lane's paths from the base", { hint: "Leave out --paths." });
  }
  return name === undefined ? undefined : { name, paths, isFromBasePolicy };
}

function targetOf(workspace: Workspace, { flags, operands }: CheckInvocation): NamedTarget {
  const { base, head } = flags;
  if (flags.record) return { kind: "record", base, isStaged: flags.hook };
  if (flags.ci) return { kind: "ci", base, head };
  if (flags.hook) return { kind: "staged" };
  if (flags["commit-msg"]) return { kind: "message", file: flags["commit-msg"] };
  if (base || flags.lane) return { kind: "branch", base };
  if (flags.all || flags.card) return { kind: "all", since: flags.since };
  if (operands.length === 0) return { kind: "default" };
  return { kind: "files", paths: operands.map((file) => requirePathInWorkspace(workspace, file, workspace.env.cwd())) };
}

export function requestOf(workspace: Workspace, invocation: CheckInvocation): RunRequest {
  const { flags, terminal } = invocation;
  return {
    target: targetOf(workspace, invocation),
    cache: !flags["no-cache"],
    rules: flags.rule,
    strict: flags.strict,
    thorough: flags.full,
    noExec: flags["no-exec"],
    tests: flags.tests,
    coverage: flags.coverage,
    coverageReports: flags["coverage-report"].map((file) => resolve(workspace.env.cwd(), file)),
    perf: flags.perf,
    sarifLogs: flags.sarif,
    modelReview: modelReviewOf(invocation),
    lane: laneOf(flags),
    onProgress: (done, total) => terminal.progress(`Checking ${done} of ${total} files`),
    onStep: (text) => terminal.progress(text),
  };
}
