// Which commands an entry of `forbid_commands` bans. Only its keys decide that, and never a rule's prose.
import {
  type Invocation,
  invocationOf,
  pathFrom,
  programName,
  texts,
  type Word,
} from "../../parse/shell/invocation.ts";
import { Options } from "../../parse/shell/options.ts";
import { isSubset } from "../../system/collections.ts";
import type { ForbiddenCommand } from "./commands.ts";

// One spelling for a command that has several: `npm i`, `npm --prefix web install` and `/usr/bin/npm add` are alike.

interface Program {
  /** Options that take a value, which would else be read as a subcommand or an operand. */
  valued?: string;
  /** Options that name the folder to work in. */
  folder?: string;
  /** Other names of its subcommands. "" is the program alone. */
  aliases?: Record<string, string>;
  /** Each operand is a job of its own, as in `make build deploy`. */
  hasTargets?: boolean;
  hasNoBundles?: boolean;
}

const SCRIPTS = { "run-script": "run", t: "run test", test: "run test", start: "run start" };
const REMOVALS = { rm: "remove", un: "remove", uninstall: "remove" };

const PROGRAMS = new Map(Object.entries<Program>({
  git: { valued: "-c --git-dir --work-tree -m --message", folder: "-C" },
  npm: {
    valued: "-w --workspace --registry --loglevel --cache --userconfig --omit --include --tag",
    folder: "--prefix -C",
    aliases: { ...SCRIPTS, ...REMOVALS, i: "install", in: "install", add: "install", up: "update", x: "exec" },
  },
  pnpm: {
    valued: "--filter -F --registry --reporter",
    folder: "-C --dir",
    aliases: { ...SCRIPTS, ...REMOVALS, i: "install", up: "update" },
  },
  yarn: { valued: "--registry", folder: "--cwd", aliases: { ...SCRIPTS, "": "install" } },
  bun: { valued: "--filter", folder: "--cwd", aliases: { i: "install", a: "add", rm: "remove" } },
  pip: { valued: "--python --proxy --cache-dir --log --timeout --retries -i --index-url" },
  uv: { valued: "--project --python -p --cache-dir --config-file --color", folder: "--directory" },
  poetry: { valued: "-P --project", folder: "-C --directory" },
  // Not -k or -m: they choose tests, as an operand does.
  pytest: { valued: "-n -p -c -o -W -r --maxfail --tb --durations --timeout --color --rootdir --cov --cov-report" },
  cargo: {
    valued: "--color --config -Z -j --jobs --manifest-path --features --target",
    folder: "-C",
    aliases: { b: "build", c: "check", t: "test", r: "run", d: "doc" },
  },
  go: { folder: "-C", hasNoBundles: true },
  make: { valued: "-f --file -I -o -W", folder: "-C --directory", hasTargets: true },
  gradle: { valued: "-x --exclude-task --tests", folder: "-p --project-dir", hasTargets: true },
  mvn: { valued: "-f -pl -P -s -T", hasTargets: true, hasNoBundles: true },
  docker: { valued: "-H --host --context --config --log-level --file --project-name --profile --env-file" },
  kubectl: { valued: "-n --namespace --context --kubeconfig --cluster --user -s --server" },
  helm: { valued: "-n --namespace --kube-context --kubeconfig" },
  terraform: { folder: "-chdir", hasNoBundles: true },
  gh: { valued: "-R --repo" },
  aws: { valued: "--profile --region --output --endpoint-url" },
  find: { hasNoBundles: true },
}));

const SAME_PROGRAM = new Map(Object.entries({ "py.test": "pytest", gradlew: "gradle", mvnw: "mvn", gmake: "make" }));

interface Spelling {
  program: string;
  /** Its subcommands, then its other operands. */
  operands: string[];
  options: Options;
  args: string[];
  hasTargets: boolean;
  cwd: string | undefined;
}

function plainSpelling(name: string, given: Word[], from: string | undefined): Spelling {
  const unversioned = programName(name).toLowerCase().replace(/^(python|pip)3(\.\d+)?$/, "$1");
  const program = SAME_PROGRAM.get(unversioned) ?? unversioned;
  const { valued = "", folder = "", aliases = {}, hasTargets = false, hasNoBundles } = PROGRAMS.get(program) ?? {};
  const args = program === "cargo" && given[0]?.text.startsWith("+") ? given.slice(1) : given;
  // Compose's -f and -p take a value, while those of `docker rm` and `docker run` differ.
  const more = /^docker(-| )compose\b/.test(`${program} ${args[0]?.text}`) ? "-f -p" : "";
  const options = new Options(args, { valued: `${valued} ${folder} ${more}`, hasNoBundles });
  const [first = "", ...rest] = texts(options.operands);
  const head = Object.hasOwn(aliases, first) ? aliases[first]?.split(" ") ?? [] : first ? [first] : [];
  const cwd = options.values(...folder.split(" ")).reduce((at, { text }) => pathFrom(at, text), from);
  return { program, operands: [...head, ...rest], options, args: texts(args), hasTargets, cwd };
}

/** As it stands and, for `python -m pytest`, as the module too. */
function spellingsOf(name: string, args: Word[], cwd?: string): Spelling[] {
  const plain = plainSpelling(name, args, cwd);
  const at = /^(python|py)$/.test(plain.program) ? args.findIndex(({ text }) => !/^-(?!m)/.test(text)) : -1;
  const flag = args[at]?.text ?? "";
  const next = args[at + 1]?.text ?? "";
  if (!flag.startsWith("-m")) return [plain];
  return [plain, plainSpelling(flag.slice(2) || next, args.slice(at + (flag === "-m" ? 2 : 1)), cwd)];
}

// Whether an entry of a rule bans a command.

/** An entry is no line for a shell: it only has quotes. */
function wordsOf(text: string): Word[] {
  return (text.match(/'[^']*'|"[^"]*"|\S+/g) ?? []).map((word) => ({ text: word.replace(/^(['"])(.*)\1$/, "$2") }));
}

function hasArgument({ options, args }: Spelling, wanted: string): boolean {
  const [name = "", value] = wanted.startsWith("-") ? wanted.split(/[= ](.*)/s) : [];
  if (value === undefined) return name ? options.has(name) || args.includes(name) : args.includes(wanted);
  return texts(options.values(name)).includes(value) || args.some((arg, at) => arg === name && args[at + 1] === value);
}

/** What an entry's words ask of a command. */
function demandsOf(written: string): { program: string; subcommands: string[]; options: string[] } {
  const [name, ...rest] = wordsOf(written);
  const { program, operands, options } = plainSpelling(name?.text ?? "", rest, undefined);
  return {
    program,
    // A rule about `yarn` is about all of it, although `yarn` alone installs.
    subcommands: options.operands.length > 0 ? operands : [],
    options: options.given.map(({ name, value }) => value ? `${name}=${value.text}` : name),
  };
}

function meets(spelling: Spelling, written: string): boolean {
  const { program, subcommands, options } = demandsOf(written);
  const { operands, hasTargets } = spelling;
  return program === spelling.program && options.every((option) => hasArgument(spelling, option)) &&
    subcommands.every((word, at) => hasTargets ? operands.includes(word) : operands[at] === word);
}

function isBanned(spelling: Spelling, { run, withArgs, unlessArgs, withoutOperands }: ForbiddenCommand): boolean {
  const { operands, options } = spelling;
  const has = (argument: string) => hasArgument(spelling, argument);
  return meets(spelling, run) && (withArgs.length === 0 || withArgs.some(has)) && !unlessArgs.some(has) &&
    !(withoutOperands && options.operands.length > 0 && operands.length > demandsOf(run).subcommands.length) &&
    !options.has("--help") && !(options.operands.length === 0 && options.has("--version"));
}

/** The program's name counts as it is written: it may be all that tells `bin/rails` from `rails`. */
function isNamed({ program, name: { text } }: Invocation, name: string): boolean {
  return program === programName(name) && text.endsWith(name.replace(/^\.\//, "/").replace(/^\/(?=.*\/)/, ""));
}

/** A wrapper's own options may stand anywhere between the words, as in `uv run --with x pytest`. */
function holdsInOrder({ args }: Invocation, words: string[]): boolean {
  const given = texts(args);
  let next = 0;
  return words.every((word) => (next = given.indexOf(word, next) + 1) > 0);
}

function isExcepted(invocation: Invocation, exception: string): boolean {
  const [name = "", ...words] = texts(wordsOf(exception));
  for (let outer = invocation.wrapper; outer; outer = outer.wrapper) {
    if (isNamed(outer, name) && holdsInOrder(outer, words)) return true;
  }
  return isNamed(invocation, name) && meets(plainSpelling(invocation.program, invocation.args, undefined), exception);
}

/** Whether this entry of `except` lets the very command through that `run` bans. */
export function undoesBan(run: string, exception: string): boolean {
  return isExcepted(invocationOf(wordsOf(run)), exception);
}

/** The first of these invocations that the entry bans. `runsInScope` is asked about its folder. */
export function bannedInvocation(
  invocations: Invocation[],
  entry: ForbiddenCommand,
  runsInScope: (cwd: string | undefined) => boolean = () => true,
): Invocation | undefined {
  return invocations.find((invocation) =>
    spellingsOf(invocation.program, invocation.args, invocation.cwd)
      .some((spelling) => isBanned(spelling, entry) && runsInScope(spelling.cwd)) &&
    !entry.except.some((exception) => isExcepted(invocation, exception))
  );
}

// Whether other entries ban all that one does.

/** `argument` is the one of its `with_args` that the command has. */
function covers(before: ForbiddenCommand, argument: string | undefined, after: ForbiddenCommand): boolean {
  const old = demandsOf(before.run);
  const next = demandsOf(after.run);
  const certain = [...old.options, ...argument === undefined ? [] : [argument]];
  const keepsOperands = !after.withoutOperands ||
    (before.withoutOperands && old.subcommands.length === next.subcommands.length);
  return old.program === next.program && next.subcommands.every((word, at) => old.subcommands[at] === word) &&
    isSubset(next.options, certain) && keepsOperands &&
    (after.withArgs.length === 0 || after.withArgs.some((one) => certain.includes(one))) &&
    isSubset(after.unlessArgs, before.unlessArgs) && isSubset(after.except, before.except);
}

/** In words, what `before` refuses and `after` may not. */
export function lostFromForbidCommands(before: ForbiddenCommand[], after: ForbiddenCommand[]): string[] {
  const isKept = (old: ForbiddenCommand) =>
    (old.withArgs.length > 0 ? old.withArgs : [undefined])
      .every((argument) => after.some((next) => covers(old, argument, next)));
  return before.filter((old) => !isKept(old)).map(({ run }) => `\`${run}\``);
}
