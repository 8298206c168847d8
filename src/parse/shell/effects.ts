// What a command line may do to the work tree, as far as its text tells. Every shell hook asks, so no parser is loaded.
import type { Word } from "./invocation.ts";
import { plainCommands, type ShellDialect } from "./plain_line.ts";

/** Whether a program only reads when it is given these arguments. */
type Reads = (args: Word[]) => boolean;

const always: Reads = () => true;

/** A glob may match a file whose name is an option. */
function mayBecomeOption({ text, isGlob }: Word): boolean {
  return isGlob === true && !/^[\w./~]/.test(text);
}

/** Every argument is tried, even after `--`, which may itself be an option's value. */
function without(option: RegExp): Reads {
  return (args) => !args.some((word) => option.test(word.text) || mayBecomeOption(word));
}

/** The arguments, with a space after each, must be all that `form` describes. */
function onlyAs(form: RegExp): Reads {
  return (args) => !args.some(mayBecomeOption) && form.test(args.map(({ text }) => `${text} `).join(""));
}

function each(names: string, reads: Reads): [string, Reads][] {
  return names.split(" ").map((name) => [name, reads]);
}

const SED_ADDRESS = String.raw`(?:\d+|\$|/[^/\\[\n]*/)`;
const SED_PRINTS = new RegExp(String.raw`^(?:${SED_ADDRESS}(?:,(?:${SED_ADDRESS}|\+\d+))?[pqd=](?:; ?|$))+$`);

/** Its scripts can write and run, so only those that pick lines pass. */
const sed: Reads = (args) => {
  const [script, ...files] = args.slice(args.findIndex(({ text }) => !/^-[nEr]+$/.test(text)));
  return script !== undefined && !script.isGlob && SED_PRINTS.test(script.text) && without(/^-/)(files);
};

/** Git takes any unique start of a long option: `--output`, `--ext-diff`, `--textconv`, `--filters`. */
const gitShows = without(/^--(ou|ext(-|$)|textc|filters)/);

const GIT = new Map<string, Reads>([
  ...each("log diff show status blame annotate shortlog whatchanged rev-parse rev-list ls-files ls-tree", gitShows),
  ...each("cat-file diff-tree show-ref for-each-ref merge-base name-rev describe check-ignore check-attr", gitShows),
  ["grep", (args) => gitShows(args) && without(/^--op|^-[^-]*O/)(args)],
  ["branch", onlyAs(/^(-[arv]+ |--(all|remotes|verbose|list|show-current) )*$/)],
  ["tag", onlyAs(/^(-l |--list )?$/)],
  ["remote", onlyAs(/^(-v |get-url \w+ )?$/)],
  ["config", onlyAs(/^(-l |--list |--get \w[\w.-]* )$/)],
  ["worktree", onlyAs(/^list (--porcelain )?$/)],
  ["stash", (args) => onlyAs(/^(list|show) /)(args) && gitShows(args)],
]);

/** `-c` and most other options before the subcommand can name a program. */
const git: Reads = ([first, ...rest]) => {
  if (!first || first.isGlob) return false;
  if (first.text === "-C") return !rest[0]?.isGlob && git(rest.slice(1));
  if (/^(-P|--no-pager|--no-optional-locks)$/.test(first.text)) return git(rest);
  return GIT.get(first.text)?.(rest) ?? false;
};

/** Each program, with the options that make it write or start another. GNU's tools take the start of a long option. */
const READERS = new Map<string, Reads>([
  ...each("ls cat head tail wc nl tac cut tr column comm cmp diff od stat du df jq", always),
  ...each("cd pwd echo true false sleep which whoami uname basename dirname realpath readlink", always),
  ...each("md5sum sha1sum sha256sum shasum", always),
  // Some hosts put ugrep in the place of grep, and bfs in that of find.
  ...each("grep egrep fgrep", without(/^--(filter|save-config|config|pager|view|query|-)|^-[^-]*Q/)),
  ["find", without(/^-(delete|rm|exec|execdir|ok|okdir|fls|fprint[0f]?)$/)],
  ["rg", without(/^--(pre|hostname-bin)(=|$)/)],
  ["fd", without(/^--exec|^-[^-]*[xX]/)],
  ["sort", without(/^--(o|co|t)|^-[^-]*[oT]|^\/[ot](utput|emporary)?$/i)],
  ["tree", without(/^-[^-]*[oR]/)],
  ["file", without(/^--co|^-[^-]*C/)],
  // Its second operand is its output.
  ["uniq", onlyAs(/^(-[cdiu]+ )*$/)],
  // `-v` names a variable, whose subscript bash evaluates.
  ...each("printf test", without(/^-[vR]/)),
  ["sed", sed],
  ["git", git],
]);

/** These run code only from a script block, which no plain line holds. */
const CMDLETS =
  /^(get-(childitem|content|item|location)|select-(string|object)|(measure|sort)-object|(test|resolve)-path|set-location|format-(list|table)|write-(output|host)|gci|gc|dir|type|sls|select)$/i;

/** True only for a line that changes no file of the work tree and moves no ref. False says nothing. */
export function onlyReads(command: string, dialect: ShellDialect): boolean {
  return plainCommands(command, dialect)?.every(([name, ...args]) => {
    const program = name?.text ?? "";
    return dialect === "powershell" && CMDLETS.test(program) || READERS.get(program)?.(args);
  }) ?? false;
}

const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*\\?(['"]?)([A-Za-z_][\w-]*)\1([^\n]{0,1000})\n([^]*?)(?:^\t*\2$|(?![^]))/;
/** Also escapes, strings, comments and arithmetic. */
const INERT = new RegExp(
  String.raw`${HERE_DOCUMENT.source}|\\[^]|'[^']*'|"(?:[^"\\]|\\[^])*"|(?<!\S)#.*|\(\([^()]*\)\)`,
  "gm",
);
const MAX_NESTED_SHELLS = 3;
const TAKES_CODE = /\b(?:(?:ba|z|da)?sh(?: +-\w+)*|eval) +$/;

/** The line less its text, unless a shell is given that text to run. */
function codeOf(line: string, depth = 0): string {
  return line.replace(INERT, (text: string, _quote, _end, rest?: string, body?: string, at = 0) => {
    const isCode = depth < MAX_NESTED_SHELLS && TAKES_CODE.test(line.slice(Math.max(0, at - 40), at));
    if (rest !== undefined) return `_${codeOf(rest, depth)}\n${isCode ? codeOf(body ?? "", depth + 1) : ""}`;
    return isCode && /^['"]/.test(text) ? `;${codeOf(text.slice(1, -1), depth + 1)};` : "_";
  });
}

/** After a command's last word. Before its first, `&` is PowerShell's call operator. */
const BACKGROUND = /&(?![&>])(?<=[^\s&|;<>({=][ \t]*&)/;
const ARGUMENTS = String.raw`(?: [^\n;&|]{0,200})?`;
const DETACHERS = [
  "nohup|setsid|disown|coproc|daemonize|systemd-run|start-stop-daemon|pm2 (?:re)?start",
  "start-(?:job|threadjob|process)|-asjob",
  `tmux${ARGUMENTS} (?:new|new-session|neww|new-window|splitw|split-window|send|send-keys)`,
  String.raw`screen${ARGUMENTS} -\w*d\w*`,
  `(?:docker|podman)(?:-compose)?${ARGUMENTS} (?:run|up|exec)${ARGUMENTS} (?:-[it]*d[it]*|--detach)`,
];
const DETACHES = new RegExp(String.raw`(?<![\w.-])(?:${DETACHERS.join("|")})(?![^\s;&|)])`, "i");

const STOPS = /(?<![\w.-])(?:(?:kill(?! -0 )|wait)(?: +-\w+| +--)*((?: +-?[$%_][\w!{}]*)+)|pkill|killall)(?![\w-])/;

/** How many jobs it starts, less those that it then kills or waits for. */
function jobsLeft(code: string): number {
  const events = [...code.matchAll(new RegExp(`${BACKGROUND.source}|${STOPS.source}`, "g"))];
  return events.reduce(
    (jobs, [word, ids = "one"]) => word === "&" ? jobs + 1 : Math.max(0, jobs - ids.trim().split(/ +/).length),
    0,
  );
}

/** Whether the line may leave something running when it ends. What a script or a program does by itself is not seen. */
export function mayOutlast(command: string): boolean {
  const code = codeOf(command);
  // A bare `wait` lasts until all that the shell itself has started is over.
  const unawaited = code.replace(/^[^()]*(?:^|[;&\n])[ \t]*wait[ \t]*(?=$|[;\n]|&&)/, "");
  return jobsLeft(unawaited) > 0 || DETACHES.test(code);
}
