// `aegis hook test` plays a host's side of its pre-tool hook. It sends the shipped battery of commands, as that host's
// payloads, through the installed hook, and reads each reply as the host would. No command is ever run.
import type { HookEntry } from "../../features/install/hosts/status.ts";
import { sharedProgram } from "../../features/install/launcher.ts";
import type { Decision } from "../../hosts/event.ts";
import type { Fields } from "../../hosts/fields.ts";
import type { Host } from "../../hosts/host.ts";
import { wireFor } from "../../hosts/hosts.ts";
import { gitFailure } from "../../repo/git/run.ts";
import { assetPath } from "../../system/build.ts";
import type { Environment, Variables } from "../../system/environment.ts";
import { UserError } from "../../system/errors.ts";
import { writeAtomic } from "../../system/files.ts";
import { dirname, IS_WINDOWS } from "../../system/paths.ts";
import { findProgram, PATH_SEPARATOR, searchPath } from "../../system/programs.ts";
import { withTemporaryFolder } from "../../system/temporary.ts";
import { type TrialResult, trialRun } from "./trial_run.ts";

const COMMITTED = { "src/app.py": "answer = 1\n", ".gitignore": "node_modules/\n.env\n", ".env.example": "KEY=\n" };
/** The guard lets a discard through when it would lose nothing. */
const UNCOMMITTED = {
  "src/app.py": "answer = 2\n",
  "src/new.py": "draft = 1\n",
  ".env": "KEY=\n",
  "node_modules/a.js": "",
};

/** A throwaway home and repository, so that the battery neither reads the user's work nor leaves records in it. */
export interface Stage {
  repository: string;
  env: Environment;
  /** For the programs that run on it. */
  variables: Variables;
}

function environmentIn(env: Environment, base: string): Record<string, string> {
  const inherited = Object.entries(env.variables()).filter(([name]) =>
    !/^(GIT_|AEGIS_|XDG_CONFIG|PATH$|\w+_PROJECT_DIR$)/i.test(name)
  );
  // A project's hook also looks below the user's real home.
  const shared = sharedProgram(env);
  const PATH = [...searchPath(env), ...shared ? [dirname(shared)] : []].join(PATH_SEPARATOR);
  const HOME = `${base}/home`;
  const TMPDIR = `${base}/tmp`;
  return { ...Object.fromEntries(inherited), PATH, HOME, USERPROFILE: HOME, TMPDIR, GIT_CONFIG_NOSYSTEM: "1" };
}

function furnish({ env, repository, variables }: Stage): void {
  // aegis: allow[git-through-one-door] a repository of our own making, in an environment of its own
  const program = findProgram(env, "git");
  if (!program) throw new UserError("Cannot find git on PATH", { hint: "Install git, then try again." });
  const git = (...args: string[]) => {
    const { success, stderr } = new Deno.Command(program, { args, cwd: repository, env: variables, clearEnv: true })
      .outputSync();
    if (!success) throw gitFailure(args, stderr);
  };
  const write = (files: Record<string, string>) => {
    for (const [path, text] of Object.entries(files)) writeAtomic(`${repository}/${path}`, text, { durable: false });
  };
  write(COMMITTED);
  git("init", "-q", "-b", "main");
  git("add", "-A");
  git("-c", "user.name=Aegis", "-c", "user.email=aegis@example.invalid", "commit", "-q", "-m", "Begin");
  git("checkout", "-q", "-b", "feature");
  write(UNCOMMITTED);
}

export function onStage<T>(env: Environment, use: (stage: Stage) => Promise<T>): Promise<T> {
  return withTemporaryFolder((base) => {
    for (const name of ["home", "tmp", "project/.aegis/rules"]) Deno.mkdirSync(`${base}/${name}`, { recursive: true });
    const stage = { env, repository: `${base}/project`, variables: environmentIn(env, base) };
    furnish(stage);
    return use(stage);
  });
}

const ANY_TEXT = "ANY_TEXT";

/** Whether `actual` is `form` with some text in each place that is left for one. */
function hasForm(actual: string, form = ""): boolean {
  const pieces = form.split(ANY_TEXT).map((piece) => piece.replace(/[^\w]/g, "\\$&"));
  return new RegExp(`^${pieces.join(".+")}$`, "s").test(actual.trim());
}

/** What the host would make of a reply. None of the battery's commands calls for a remark, so a pass is silent. */
export async function verdictOf(
  env: Environment,
  host: string,
  payload: Fields,
  reply: TrialResult,
): Promise<Decision["verdict"] | "error"> {
  const wire = await wireFor(host, payload);
  const event = wire.decode("pre-tool", payload, env);
  const decisions: Decision[] = [{ verdict: "pass" }, { verdict: "deny", text: ANY_TEXT }];
  if (wire.canAsk) decisions.push({ verdict: "ask", text: ANY_TEXT });
  const matching = decisions.find((decision) => {
    const form = event && wire.encode(event, decision);
    return form?.exitCode === reply.exitCode && hasForm(reply.stdout, form.stdout) &&
      hasForm(reply.stderr, form.stderr);
  });
  return matching?.verdict ?? "error";
}

export const EXPECTED = { block: "deny", respelled: "deny", allow: "pass" } as const;
const AT_ONCE = 4;
const TIME_LIMIT_SECONDS = 30;
const MAX_QUOTED = 300;

type Kind = keyof typeof EXPECTED;

export interface Case {
  kind: Kind;
  command: string;
}

export interface CaseResult extends Case {
  expected: string;
  verdict: string;
  /** What the hook printed, where that is not an answer. */
  output?: string;
}

export function batteryCases(): Case[] {
  const battery: Record<Kind, string[]> = JSON.parse(Deno.readTextFileSync(assetPath("rules/hosts/battery.json")));
  return (Object.keys(EXPECTED) as Kind[]).flatMap((kind) => battery[kind].map((command) => ({ kind, command })));
}

/** `command` is a shell line, or a program and its arguments. */
export function callHook(
  command: string | string[],
  payload: object,
  { env, repository, variables }: Stage,
): Promise<TrialResult> {
  const shell = findProgram(env, "sh") ?? (IS_WINDOWS ? "sh" : "/bin/sh");
  const argv = Array.isArray(command) ? command : [shell, "-c", command];
  return trialRun({ argv, cwd: repository, variables, input: JSON.stringify(payload), seconds: TIME_LIMIT_SECONDS });
}

/** `hook` must start this program: any other line in a settings file is only data. */
export async function runBattery(host: Host, hook: HookEntry, stage: Stage): Promise<CaseResult[]> {
  const judge = async ({ kind, command }: Case): Promise<CaseResult> => {
    const payload = host.samples.command({ command, cwd: stage.repository });
    const reply = await callHook(hook.command, payload, stage);
    const verdict = await verdictOf(stage.env, host.id, payload, reply);
    const output = verdict === "error" ? (reply.stderr || reply.stdout || `exit ${reply.exitCode}`).trim() : undefined;
    return { kind, command, expected: EXPECTED[kind], verdict, output: output?.slice(0, MAX_QUOTED) };
  };
  const cases = batteryCases();
  const results: CaseResult[] = [];
  while (cases.length > 0) results.push(...await Promise.all(cases.splice(0, AT_ONCE).map(judge)));
  return results;
}
