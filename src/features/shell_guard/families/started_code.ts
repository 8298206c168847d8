// Code that a command starts by other means than a wrapper: a download, a launcher or an interpreter.
import {
  type Invocation,
  joined,
  programName,
  texts,
  UNKNOWN,
  upstream,
  type Word,
} from "../../../parse/shell/invocation.ts";
import { Options, type OptionSyntax } from "../../../parse/shell/options.ts";
import { innerWalks } from "../../../parse/shell/walk.ts";
import { type Inner, programIn } from "../../../parse/shell/wrappers.ts";
import type { Finding } from "../../../repo/finding.ts";
import { guardFinding } from "../guards.ts";
import type { ShellLine } from "../line.ts";
import type { InlineLanguage } from "./inline_reader.ts";
import { PERL } from "./syntaxes.ts";

// A download that becomes a program.

function runsDownload(program: Word, line: ShellLine): Finding | undefined {
  if (program.text.replaceAll(UNKNOWN, "").trim() !== "") return undefined;
  const sources = upstream(program, line.once("seen downloads", () => new Set<Invocation>()));
  const download = sources.find((source) => /^(curl|wget|https?|xh)$/.test(source.program));
  return download && guardFinding("run-download", download.args.find(({ text }) => text.includes("://"))?.text);
}

/** However a shell is handed a download, it ends up where a command's name should be. */
export function judgeDownload({ name }: Invocation, line: ShellLine): Finding | undefined {
  return runsDownload(name, line);
}

// Programs that start a command on a server, or with another environment. Unlike a wrapper, one of these is not the
// command that it starts: to a team's rules and to a profile, `ssh host make lint` is a run of ssh.

const SSH = { valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w", isOrdered: true };

function ssh({ args, stdin }: Invocation, { home }: ShellLine): Inner[] {
  const [, ...afterHost] = new Options(args, SSH).operands;
  const command = new Options(afterHost, SSH).operands;
  const setting = { runsOn: "server", cwd: home, env: new Map() } as const;
  if (command.length > 0) return [{ ...setting, script: joined(command) }];
  return stdin ? [{ ...setting, script: stdin, stdin: undefined }] : [];
}

function parallel({ args, stdin }: Invocation): Inner[] {
  const valued = "-j --jobs -P -n -N -a --arg-file --joblog --timeout --retries --halt --delay --colsep --results";
  const options = new Options(args, { valued, isOrdered: true });
  if (options.has("--dry-run", "--dryrun")) return [];
  const { operands } = options;
  const end = operands.findIndex(({ text }) => text.startsWith(":::"));
  const command = joined(end < 0 ? operands : operands.slice(0, end)).text;
  const items = end < 0 ? [stdin ?? { text: UNKNOWN }] : operands.slice(end + 1);
  return items.map((item) => ({
    script: { ...item, text: command.includes("{}") ? command.split("{}").join(item.text) : `${command} ${item.text}` },
    stdin: undefined,
  }));
}

function wsl(args: Word[]): Inner[] {
  const options = new Options(args, { valued: "-d --distribution -u --user --cd --shell-type", isOrdered: true });
  return [options.has("-e", "--exec") ? { words: options.operands } : { script: joined(options.operands) }];
}

const CMD_BUILTINS = new Map(Object.entries({ rd: "rm", rmdir: "rm", del: "rm", erase: "rm", type: "cat" }));

/** Only its ways to delete and to print differ from a shell's. */
function cmd(args: Word[]): Inner[] {
  const start = args.findIndex(({ text }) => /^\/\/?[ck]$/i.test(text));
  const commands = (start < 0 ? "" : joined(args.slice(start + 1)).text).split(/&+|\|+/);
  return commands.map((command) => {
    const [name = "", ...rest] = command.match(/(?:"[^"]*"|\S)+/g)?.map((word) => word.replaceAll('"', "")) ?? [];
    const native = CMD_BUILTINS.get(name.toLowerCase());
    if (!native) return { words: [name, ...rest].map((text) => ({ text })) };
    const isSwitch = (word: string) => /^\/\/?[a-z](:.*)?$/i.test(word);
    const paths = rest.filter((word) => !isSwitch(word)).map((word) => word.replaceAll("\\", "/"));
    // `del /s` with a pattern removes only what matches, in every folder.
    const isRecursive = rest.some((word) => /^\/+s$/i.test(word)) && !paths.some((path) => /\*\.\w/.test(path));
    const words = [native, ...isRecursive ? ["-r"] : [], ...paths];
    return { words: words.map((text) => ({ text, isGlob: text.includes("*") })) };
  });
}

/** As in `aws-vault exec prod -- terraform plan`. */
function afterDashes(args: Word[]): Word[] {
  const dashes = args.findIndex(({ text }) => text === "--");
  return dashes < 0 ? [] : args.slice(dashes + 1);
}

function startedBy(invocation: Invocation, line: ShellLine): Inner[] {
  const { program, args } = invocation;
  switch (program) {
    case "ssh":
      return ssh(invocation, line);
    case "concurrently":
      return new Options(args, { valued: "-n --names -c --prefix-colors" }).operands
        .map((word) => ({ script: { ...word, text: word.text.replace(/^(npm|pnpm|yarn|bun):/, "$1 run ") } }));
    case "run-s":
    case "run-p":
    case "npm-run-all":
      return new Options(args).operands.map((word) => ({ script: { ...word, text: `npm run ${word.text}` } }));
    case UNKNOWN: // "$SHELL" -c
      return [{ words: [{ text: "sh" }, ...args] }];
    case "git":
      return new Options(args, { valued: "-x --exec" }).values("-x", "--exec").map((script) => ({ script }));
    case "parallel":
      return parallel(invocation);
    case "wsl":
      return wsl(args);
    case "cmd":
      return cmd(args);
    case "yarn": // workspace NAME
      return [{ words: [invocation.name, ...args.slice(2)] }];
    case "uv": // run -
      return [{ words: [{ text: "python" }] }];
    default:
      return [{ words: afterDashes(args) }];
  }
}

export function judgeLauncher(invocation: Invocation, line: ShellLine): Finding | undefined {
  const walkInner = line.once("launched", () => innerWalks(line));
  for (const inner of startedBy(invocation, line)) {
    const { invocations, limit } = walkInner(inner, invocation);
    line.add(invocations);
    if (limit) line.giveUp(limit);
  }
  return undefined;
}

// Finds the program that an interpreter is given, and has what it would do judged like any command.

const INTERPRETERS: [programs: RegExp, InlineLanguage, inline: string[], OptionSyntax][] = [
  [/^py/, "python", ["-c"], { valued: "-c -m -W -X" }],
  [/^ruby/, "ruby", ["-e"], { valued: "-e -r -I -C", joined: "-i -F" }],
  [/^perl/, "perl", ["-e", "-E"], PERL],
  [/^php/, "perl", ["-r"], { valued: "-r -d -c" }],
  [/^/, "javascript", ["-e", "--eval", "-p", "--print", "-pe"], {
    valued: "-e --eval -p --print -pe -r --require --import --input-type --env-file --loader",
  }],
];

/** Scripts and modules that the guards know as programs. */
const KNOWN_AS = new Map([
  ["django", "django-admin"],
  ["alembic", "alembic"],
  ["flask", "flask"],
  ["json.tool", "cat"],
  ["base64", "cat"],
]);
const KNOWN_SCRIPTS = /^(manage\.py|artisan|console|ace|rails|rake|aegis)$/;

export async function judgeInterpreter(invocation: Invocation, line: ShellLine): Promise<Finding | undefined> {
  const [, language, inline = [], syntax] = INTERPRETERS.find(([programs]) => programs.test(invocation.program)) ?? [];
  const subcommand = /^(deno|bun)$/.test(invocation.program) &&
    /^(run|eval)$/.exec(invocation.args[0]?.text ?? "")?.[0];
  const options = new Options(invocation.args.slice(subcommand ? 1 : 0), { ...syntax, isOrdered: true });
  // PHP takes what follows `--` as the arguments of the program on its input.
  const [first, ...rest] = invocation.program === "php" && options.dashesAt === 0 ? [] : options.operands;
  if (options.has("-V", "--version", "--check")) return undefined;
  const runs = (program: string, args: Word[]) =>
    void line.add([{ ...invocation, program, name: { text: program }, args, redirections: [] }]);

  const module = language === "python" ? options.value("-m")?.text : undefined;
  if (module === "git_filter_repo") return runs("git", [{ text: "filter-repo" }, ...invocation.args]);
  if (module) return runs(KNOWN_AS.get(module) ?? (module === "aegis" ? module : ""), options.operands);
  const given = subcommand === "eval" && first ? [first] : options.values(...inline);
  if (given.length === 0 && first && KNOWN_SCRIPTS.test(programName(first.text))) {
    return runs(programName(first.text), rest);
  }
  const filtersFiles = language !== "javascript" && options.has("-n", "-p") && !options.has("-i");
  if (filtersFiles) runs("cat", options.operands);

  const program = given.length > 1
    ? { text: given.map(({ text }) => text).join("\n") }
    : given[0] ?? programIn(first, invocation);
  if (!program || !language) return undefined;
  const download = runsDownload(program, line);
  if (download) return download;
  const before = { python: 1, javascript: given.length > 0 ? 1 : 2, ruby: 0, perl: 0 }[language];
  const argv = [...Array<string>(before).fill(""), ...texts(given.length > 0 ? options.operands : rest)];
  const { effectsOf } = await import("./inline_programs.ts");
  return void line.add(effectsOf({ source: program.text, language, argv }, invocation, line));
}
