// Applies the built-in guards to invocations from any shell. A family is the guards of one subject, such as git. It is
// loaded only for an invocation that concerns it, since a hook pays for each module.
import { type Invocation, shown, texts, UNKNOWN, upstream } from "../../parse/shell/invocation.ts";
import type { Caller } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import { hintsAtCredential } from "../../repo/path_kinds.ts";
import { type Faults, IN_PART } from "../../system/faults.ts";
import { DATABASE_WIPES, DESTROYERS, DISK_WIPES, isIn, OUTPUT_OPTIONS, TOKEN_PRINTERS } from "./command_tables.ts";
import type { ShellSetting } from "./judge.ts";
import { type ShellLine, surroundingsOf } from "./line.ts";

export const INTERPRETERS = /^(python[\d.]*|py|pypy3?|node(js)?|tsx|ts-node|bun|deno|ruby|perl|php)$/;
const TERMINAL_DRIVERS = /^(script|expect|tmux|screen|zellij|socat|ssh|faketty|dtach|osascript|xterm|at)$/;
export const DATABASE_CLIENTS =
  /^(psql|pgcli|mysql|mariadb|mycli|sqlite3?|litecli|duckdb|sqlcmd|cqlsh|clickhouse(-client)?|cockroach|usql|turso|wrangler)$/;

const OTHER_CLIENTS = /^(mongo(sh)?|(redis|valkey|keydb)-cli)$/;
const FILE_CHANGERS = /^(rm|rimraf|unlink|shred|trash|mv|cp|install|ln|tee|truncate|g?sed|perl|dd|chmod|rsync)$/;

/** The subcommands of git that some guard is about, or that move to another branch. */
const GIT_SUBCOMMANDS =
  /^(reset|checkout(-index)?|read-tree|worktree|prune|restore|switch|clean|rm|push|branch|update-ref|stash|reflog|gc|filter-(branch|repo)|commit|merge|rebase|pull|am|cherry-pick|revert|config)$/;

export function isGuardedGit({ program, args }: Invocation): boolean {
  return program === "git" && GIT_SUBCOMMANDS.test(args[0]?.text ?? "");
}

/** One for files of some other kind, and ripgrep in a project as it is usually run, come upon no credentials. */
function searchesFolders({ program, args, cwd = "" }: Invocation): boolean {
  const words = /^([ef]?grep|rg)$/.test(program) ? texts(args) : [];
  if (words.length === 0 || words.some((word) => /^--include=.*\.(?!env)\w+$/.test(word))) return false;
  if (program !== "rg") return words.some((word) => /^-[a-z]*r|^--recursive/i.test(word));
  return [...words, cwd].some((word) => /^-[a-z]*u|^--no-ignore|\/\.\w/.test(word));
}

function mayNameCredentials({ args, redirections, cwd = "" }: Invocation): boolean {
  return [...args, ...redirections.map(({ target }) => target)]
    .some(({ text, isGlob, from }) => hintsAtCredential(text) || from || (isGlob && /(^|\/)\./.test(text))) ||
    hintsAtCredential(cwd) || /\/\.(config|local|cache)\b/.test(cwd);
}

export function showsComposeFile({ program, args }: Invocation): boolean {
  const words = /^(docker|podman)(-compose)?$/.test(program) ? [program, ...texts(args)] : [];
  return words.some((word) => word.endsWith("compose")) && words.includes("config");
}

function namesDotenv({ program, args, stdin }: Invocation): boolean {
  return INTERPRETERS.test(program) && [...args, stdin].some((word) => /dotenv|--env-file/.test(word?.text ?? ""));
}

function mayPrintToken(invocation: Invocation): boolean {
  return invocation.program === "git" ? invocation.args[0]?.text === "credential" : isIn(TOKEN_PRINTERS)(invocation);
}

function namesOutput({ program, args }: Invocation): boolean {
  if (program === "vercel") return texts(args).includes("pull");
  return OUTPUT_OPTIONS.has(program) && args.some(({ text }) => /^-(\w*[oO]|-?(key)?out\S*|f)$/.test(text));
}

export function changesFiles(invocation: Invocation): boolean {
  const { program, args, redirections } = invocation;
  return FILE_CHANGERS.test(program) || namesOutput(invocation) ||
    (program === "git" && /^(rm|mv)$/.test(args[0]?.text ?? "")) ||
    redirections.some(({ mode, target }) => mode !== "read" && target.text !== "/dev/null");
}

function launches({ program, args }: Invocation): boolean {
  if (program === "yarn") return args[0]?.text === "workspace";
  if (program === "git") return args[0]?.text === "rebase" && args.some(({ text }) => /^(-\w*x|--exec)/.test(text));
  if (program === UNKNOWN) return /^-[a-z]*c$/.test(args[0]?.text ?? "");
  if (program === "uv") return args[0]?.text === "run" && args.at(-1)?.text === "-";
  return /^(ssh|wsl|cmd|parallel|concurrently|run-[sp]|npm-run-all|aws-vault|doppler|dotenvx|infisical|mise|op|railway)$/
    .test(program);
}

/** `npm test` and the other subcommands of a package manager keep the fast path. */
function runsScript({ program, name, args, runsOn }: Invocation): boolean {
  if (runsOn) return false;
  const [first = ""] = texts(args).filter((word) => !word.startsWith("-"));
  if (program === "npm") return args.some(({ text }) => /^run(-script)?$/.test(text));
  if (/^(pnpm|yarn|bun)$/.test(program)) return !/^(|test|x|i|install|add|remove|exec|dlx|why|list|ls)$/.test(first);
  return /^((ba|z|da)?sh|source|\.)$/.test(program) ||
    (name.text.includes("/") && !/(^|\/)\.?s?bin\/[^.]+$/.test(name.text.replace(/^(\.\/)?bin\//, "")));
}

function actsOnFound({ program, args }: Invocation): boolean {
  return /^(find|fd(find)?)$/.test(program) && args.some(({ text }) => /^(-delete|--?exec|-ok|-[xX]$)/.test(text));
}

function removesHooks({ program, args }: Invocation): boolean {
  return args[0]?.text === "uninstall" && /^(pre-commit|prek|lefthook|husky|hk)$/.test(program);
}

function named(...patterns: RegExp[]): (invocation: Invocation) => boolean {
  return ({ program }) => patterns.some((pattern) => pattern.test(program));
}

function either(...tests: ((invocation: Invocation) => boolean)[]): (invocation: Invocation) => boolean {
  return (invocation) => tests.some((test) => test(invocation));
}

type Findings = Finding | undefined | (Finding | undefined)[];
type FamilyJudge = (invocation: Invocation, line: ShellLine) => Findings | Promise<Findings>;

export const FAMILIES: [applies: (invocation: Invocation) => boolean, load: () => Promise<FamilyJudge>][] = [
  [named(/^aegis$/, TERMINAL_DRIVERS), async () => (await import("./families/own_commands.ts")).judgeOwnCommands],
  [
    isGuardedGit,
    async () => (await import("./families/git.ts")).judgeGit,
  ],
  [
    named(/^(rm|rimraf|rsync|find|fd(find)?|unlink|shred)$/),
    async () => (await import("./families/deletes.ts")).judgeDeletes,
  ],
  [removesHooks, async () => (await import("./families/git.ts")).judgeHookManager],
  [launches, async () => (await import("./families/started_code.ts")).judgeLauncher],
  [runsScript, async () => (await import("./families/scripts.ts")).judgeScript],
  [changesFiles, async () => (await import("./families/guarded_writes.ts")).judgeWrites],
  [changesFiles, async () => (await import("./families/secret_files.ts")).judgeSecretFiles],
  [actsOnFound, async () => (await import("./families/secret_files.ts")).judgeFoundFiles],
  [
    either(mayNameCredentials, searchesFolders, showsComposeFile, namesDotenv),
    async () => (await import("./families/credentials.ts")).judgeCredentials,
  ],
  [mayPrintToken, async () => (await import("./families/credentials.ts")).judgeTokenPrinter],
  [
    ({ program }) => program.startsWith(UNKNOWN),
    async () => (await import("./families/started_code.ts")).judgeDownload,
  ],
  [named(INTERPRETERS), async () => (await import("./families/started_code.ts")).judgeInterpreter],
  [
    either(named(DATABASE_CLIENTS, OTHER_CLIENTS), isIn(DATABASE_WIPES)),
    async () => (await import("./families/databases.ts")).judgeDatabases,
  ],
  [
    either(named(/^(mkfs(\..+)?|chmod|chown|chgrp)$/), isIn(DISK_WIPES)),
    async () => (await import("./families/systems.ts")).judgeMachine,
  ],
  [isIn(DESTROYERS), async () => (await import("./families/systems.ts")).judgeInfrastructure],
];

/** Git's own family tells `--help` from a message that says so. */
function asksForHelp({ program, args }: Invocation): boolean {
  const first = args.find(({ text }) => text === "--help" || text === "--");
  return first?.text === "--help" && program !== "git";
}

/** A program that only running the line would name is shown as what starts it, after what feeds that. */
function commandOf(invocation: Invocation): string {
  const { name, args, wrapper } = invocation;
  const own = texts([name, ...args]).join(" ").trim();
  if (own.replaceAll(UNKNOWN, "").trim() !== "") return own;
  const fed = upstream(name).map((source) => texts([source.name, ...source.args]).join(" ")).reverse();
  return [...fed, ...wrapper ? [wrapper.name.text] : []].join(" | ") || own;
}

function scriptOf({ script, wrapper }: Invocation): string | undefined {
  return script ?? (wrapper && scriptOf(wrapper));
}

/** In a script these are how its authors set things up or release, and lose nothing. */
const NOT_IN_SCRIPTS = ["run-download", "git-skip-hooks", "git-push-no-lease"];

function withCommand(finding: Finding, invocation: Invocation): Finding {
  const script = scriptOf(invocation);
  const command = shown(`${script ? `${script}: ` : ""}${commandOf(invocation)}`);
  return { ...finding, action: { ...finding.action, command } };
}

interface Judgement {
  /** At most one for each guard. */
  findings: Finding[];
  /** Why they may be incomplete. */
  problem?: string;
}

export async function judgeInvocations(
  invocations: Invocation[],
  setting: ShellSetting,
  faults: Faults,
  caller?: Caller,
): Promise<Judgement> {
  const { cwd, workspace, ruleSet, command = "" } = setting;
  const pending = invocations.toReversed();
  const known = new Map<unknown, unknown>();
  const once = <T>(key: unknown, compute: () => T) =>
    (known.has(key) ? known : known.set(key, compute())).get(key) as T;
  const all = [...invocations];
  const add = (more: Invocation[]) => {
    for (const one of more.toReversed()) {
      pending.push(one);
      all.push(one);
    }
  };
  let problem: string | undefined;
  const giveUp = (reason: string) => void (problem ??= reason);
  const line: ShellLine = {
    ...surroundingsOf(cwd, workspace),
    workspace,
    ruleSet,
    caller,
    command,
    invocations: all,
    once,
    add,
    giveUp,
  };
  const found = new Map<string, Finding>();
  for (let next = pending.pop(); next; next = pending.pop()) {
    // What help is printed into still counts.
    const invocation = asksForHelp(next) ? { ...next, program: "", args: [] } : next;
    for (const [applies, load] of FAMILIES) {
      if (!applies(invocation)) continue;
      const judged = await faults.spare(IN_PART, async () => await (await once(load, load))(invocation, line));
      for (const finding of [judged].flat()) {
        if (!finding || found.has(finding.rule) || (scriptOf(next) && NOT_IN_SCRIPTS.includes(finding.rule))) continue;
        found.set(finding.rule, withCommand(finding, next));
      }
    }
  }
  return { findings: [...found.values()], problem };
}
