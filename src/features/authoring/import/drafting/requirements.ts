// What a clause plainly asks for, as one entry of a rule's key: about code, commands, commit messages or files. A word
// that could mean several things yields nothing.
import type { Tree } from "../../../../repo/tree.ts";
import { deniedAdvice } from "../../../../rules/predicates/command_advice.ts";
import type { Ban } from "./bans.ts";
import type { Statement } from "./statements.ts";

export interface Requirement {
  key: "forbid_commands" | "require_run" | "commit" | "protect" | "forbid_text" | "imports" | "calls" | "decorators";
  /** What it is about, for the rule's id and for messages. */
  name: string;
  entry: unknown;
  /** With `forbid_text`: the extensions of the files in which it means anything. */
  extensions?: string[];
}

/** Matches any one of these patterns, whole. White space stands between them. */
function anyOf(patterns: string): RegExp {
  return new RegExp(`^(?:${patterns.trim().split(/\s+/).join("|")})$`);
}

const LIBRARIES = anyOf(`lodash underscore moment axios express dotenv jquery ioredis pg better-sqlite3 ws node-fetch
  requests urllib3 pickle unittest unittest\\.mock enzyme styled-components pytz os\\.path node:\\w+`);
const FUNCTIONS = anyOf(`console\\.\\w+ os\\.(?:system|popen) time\\.sleep fs\\.\\w+Sync datetime\\.(?:utc)?now
  process\\.exit sys\\.exit fmt\\.Print\\w* Math\\.random Date\\.now \\w+! forwardRef`);
const BUILT_INS = anyOf("eval exec print alert require panic");
const CONSOLE_METHODS = ["log", "info", "debug", "warn", "error"].map((method) => `console.${method}`);

const PYTHON = ["py", "pyi"];
const TYPESCRIPT = ["ts", "tsx", "mts", "cts"];
const SCRIPTS = [...TYPESCRIPT, "js", "jsx", "mjs", "cjs"];
const NOT_IN_COMMENT = "^[^/*\"'`\\n]*";
const comment = (word: string) => `(//|/\\*)[ \\t]*${word}`;

/** No regex here can match a line end, which keeps the search to the few lines that hold the word. */
const TEXTS = new Map<string, [regex: string, extensions: string[]]>([
  ["any", [`${NOT_IN_COMMENT}(:[ \\t]*|\\bas[ \\t]+|<)any[ \\t]*([,;)=>\\[|{]|$)`, TYPESCRIPT]],
  ["as any", [`${NOT_IN_COMMENT}\\bas any\\b`, TYPESCRIPT]],
  ["@ts-ignore", [comment("@ts-ignore"), SCRIPTS]],
  ["@ts-nocheck", [comment("@ts-nocheck"), SCRIPTS]],
  ["@ts-expect-error", [comment("@ts-expect-error"), SCRIPTS]],
  ["eslint-disable", [comment("eslint-disable"), SCRIPTS]],
  ["biome-ignore", [comment("biome-ignore"), SCRIPTS]],
  ["nolint", [comment("nolint"), ["go"]]],
  ["type: ignore", ["#[ \\t]*type:[ \\t]*ignore", PYTHON]],
  ["noqa", ["#[ \\t]*noqa", PYTHON]],
  ["pragma: no cover", ["#[ \\t]*pragma:[ \\t]*no cover", PYTHON]],
  ["except:", ["^[ \\t]*except[ \\t]*:", PYTHON]],
]);

function forbiddenText(object: string, { isAboutBareUse }: Ban): Requirement | undefined {
  const name = object === "except" && isAboutBareUse ? "except:" : object.replace(/^(#|\/\/) ?/, "");
  const [regex, extensions] = TEXTS.get(name) ?? [];
  // "No bare `# noqa`" allows one that gives its code.
  if (!regex || (isAboutBareUse && name !== "except:")) return undefined;
  return { key: "forbid_text", name, entry: regex, extensions };
}

function forbiddenName(object: string, { verb, isComparison }: Ban): Requirement | undefined {
  if (LIBRARIES.test(object) || (verb === "import" && /^(@[\w-]+\/)?[a-z][a-z\d_-]*$/.test(object))) {
    return { key: "imports", name: object, entry: object };
  }
  if (/^@\w+(\.\w+)+$/.test(object)) return { key: "decorators", name: object, entry: object.slice(1) };
  const name = object.replace(/\((\.\.\.)?\)$/, "");
  if (BUILT_INS.test(name)) return { key: "calls", name, entry: { name, builtin: true } };
  // "Use a(), not b()" mostly compares two ways to do one job, and b() has other jobs.
  const isCall = FUNCTIONS.test(name) || (!isComparison && (name !== object || verb === "call"));
  return isCall && /^\.?[A-Za-z_][\w.:]*!?$/.test(name) ? { key: "calls", name, entry: name } : undefined;
}

export function forbiddenCode(ban: Ban, { clause, topics }: Statement): Requirement[] {
  if (ban.verb === "edit" || ban.verb === "run") return [];
  // What is said of tests does not hold for the code that they test.
  const isAboutTests = (topic = "") => /\btest(s|ing)?\b/i.test(topic);
  if (isAboutTests(topics.at(-1))) return [];
  // Without backticks, "any" and "print" are ordinary words.
  const isNamed = (object: string) =>
    clause.includes(`\`${object}\``) || /\w\.\w/.test(object) || (ban.verb === "use" && LIBRARIES.test(object)) ||
    FUNCTIONS.test(object);
  const names = ban.objects.filter(isNamed).flatMap((name) => name === "console.*" ? CONSOLE_METHODS : name);
  return names.flatMap((name) =>
    forbiddenText(name, ban) ?? (topics.some(isAboutTests) ? undefined : forbiddenName(name, ban)) ?? []
  );
}

const INSTALLERS = anyOf("npm npx yarn pnpm bun bunx pip pip3 pipenv poetry conda");
/** These are mostly started through another program, and a ban covers that too. */
const RUNTIMES = anyOf("python python3 node");
const TOOLS = anyOf(`pytest mypy black flake8 isort pylint jest vitest mocha eslint prettier tsc ts-node webpack esbuild
  docker-compose sudo pkill killall`);
/** Too useful to be meant whole: a ban names their subcommand. */
const SUITES = anyOf("git gh cargo go make just mise docker kubectl terraform rm uv deno mvn gradle dotnet bazel");
const PLAIN_COMMAND = /^[\w .:=/@-]+$/;
const PLACEHOLDERS = /( <[^>]*>| \.\.\.)+$/;

function isProgram(word: string): boolean {
  return INSTALLERS.test(word) || RUNTIMES.test(word) || TOOLS.test(word);
}

/** After "run", any program with arguments will do, and so will a script. */
function isCommand(line: string, verb: Ban["verb"]): boolean {
  const [program = "", ...args] = line.split(" ");
  if (!PLAIN_COMMAND.test(line)) return false;
  if (isProgram(program) || /^(\.\/|scripts?\/|bin\/)[\w/-]+(\.sh)?$/.test(program)) return true;
  return args.length > 0 && (SUITES.test(program) || (verb === "run" && /^[a-z][\w-]*$/.test(program)));
}

function forbidden(object: string, { verb, replacement, isAboutBareUse }: Ban): Requirement | undefined {
  const key = "forbid_commands";
  const run = object.replace(PLACEHOLDERS, "");
  if (run === "--no-verify") return { key, name: "verify", entry: { run: "git commit", with_args: [run, "-n"] } };
  if (!isCommand(run, verb)) return undefined;
  // "Never run `pytest` directly" means something like `uv run pytest`, which the ban denies unless it is named.
  if (!replacement && (RUNTIMES.test(run) || (isAboutBareUse && TOOLS.test(run)))) return undefined;
  // "Use `pytest tests/a.py`, not `pytest`" is about the command without operands.
  const addsOperands = replacement?.startsWith(`${run} `) && !replacement.startsWith(`${run} -`);
  if (addsOperands) return { key, name: run, entry: { run, without_operands: true } };
  const instead = replacement?.replace(/ <.*/, "");
  const except = deniedAdvice({ run, withArgs: [], unlessArgs: [], except: [], withoutOperands: false }, instead ?? "");
  return { key, name: run, entry: { run, instead, ...except.length > 0 && { except } } };
}

export function forbiddenCommands(ban: Ban): Requirement[] {
  if (ban.verb !== "use" && ban.verb !== "run") return [];
  const objects = ban.objects.flatMap((object) => object.split("/").every(isProgram) ? object.split("/") : object);
  return objects.flatMap((object) => forbidden(object, ban) ?? []);
}

const COMMANDS = "(?<list>`[^`]+`(?:(?:,|,? and|,? then) `[^`]+`)*)";
const BEFORE = "before (?:(?:each|every|any|you) )?(?<moment>commit|finish)(?:t?ing|s)?(?: (?:any |your )?changes)?";
const END = "(?: to [a-z ]+| \\(must [^()]*\\))?[.!]?$";
const ORDER = "(?:you )?(?:always |must )*run";
const REQUIRES = [
  `^${ORDER} ${COMMANDS} ${BEFORE}${END}`,
  `^${COMMANDS} must pass ${BEFORE}${END}`,
  `^${BEFORE}[,:] (?:${ORDER} )?${COMMANDS}${END}`,
].map((source) => new RegExp(source, "i"));

export function requiredRuns({ clause, isStep }: Statement): Requirement[] {
  if (isStep && !/\b(always|must)\b/i.test(clause)) return [];
  const { list = "", moment = "" } = REQUIRES.map((form) => form.exec(clause)).find(Boolean)?.groups ?? {};
  const lines = [...list.matchAll(/`([^`]+)`/g)].map(([, line = ""]) => line);
  // `git status` is there to be read, not to pass.
  const isCheck = (part: string) => isCommand(part, "run") && !/^(git|cd) /.test(part);
  return lines.filter((line) => line.split(" && ").every(isCheck))
    .map((run) => ({ key: "require_run", name: run, entry: { run, before: moment.toLowerCase() } }));
}

/** Any type will do: a file's list of types is seldom whole. */
const CONVENTIONAL_SUBJECT = String.raw`^[A-Za-z]+(\([^()]+\))?!?: \S`;
/** By address, since a person may have an agent's name. */
const AGENT_AS_CO_AUTHOR = String.raw`(?i)co-authored-by:.*(noreply@(anthropic|openai)\.com|cursoragent@|\+copilot@)`;

const STYLE = String.raw`(?:the )?(?:conventional|semantic)[ -]commits?\b`;
const COMMITS = String.raw`(?:all |git )*commit(?:s| messages?| subjects?| titles?| format| style| conventions?)`;
const FOLLOWS = "(?:(?:must|should|always) )*(?:use|follow|be)s?";
const ASKS_FOR_STYLE = new RegExp(
  [
    `^(?:(?:we|you|this (?:project|repo|repository)) )?${FOLLOWS} ${STYLE}`,
    `^${COMMITS}(?: and (?:PR|pull request) titles)?(?: ${FOLLOWS}|:(?: ${FOLLOWS})?) ${STYLE}`,
    `^(?:format: )?${STYLE}(?: format)?(?:[:.]| \\(| with |$)`,
  ].join("|"),
  "i",
);
const HEDGE =
  /\b(?:prefer\w*|optional\w*|recommended|encouraged|loosely|usually|typically|not (?:required|used|enforced|needed)|emoji)\b/i;
const PULL_REQUESTS = /\b(?:PRs?|pull requests?|titles?)\b/i;
const FORBIDS_CO_AUTHOR =
  /^(?:(?:never|do not|don't) (?:add|include|use)|no) (?:an? |any |the |yourself (?:\(\w+\) )?as an? )?["`]?co-author/i;

function asksForStyle({ clause, passage, topics }: Statement): boolean {
  if (!ASKS_FOR_STYLE.test(clause) || HEDGE.test(passage)) return false;
  // A project that squashes may ask it of a pull request's title alone.
  const namesCommits = (text: string) => /\bcommits?\b/i.test(text.replace(new RegExp(STYLE, "gi"), ""));
  const isAboutTitles = (text = "") => PULL_REQUESTS.test(text) && !namesCommits(text);
  return namesCommits(clause) || !(isAboutTitles(clause) || isAboutTitles(topics.at(-1)));
}

export function commitConventions(statement: Statement): Requirement[] {
  if (asksForStyle(statement)) {
    return [{ key: "commit", name: "conventional commits", entry: { subject: CONVENTIONAL_SUBJECT } }];
  }
  if (!FORBIDS_CO_AUTHOR.test(statement.clause)) return [];
  return [{ key: "commit", name: "no agent co-author", entry: { forbid: [AGENT_AS_CO_AUTHOR] } }];
}

interface InstructionPlace {
  tree: Tree;
  /** Of the instruction file: "" or a path that ends in a slash. */
  folder: string;
}

const GENERATOR = /\b(?:run|use|via|with|by) `([\w./-]+ [^`]+)`/i;

function globOf(object: string, { tree, folder }: InstructionPlace): string | undefined {
  const name = object.replace(/^\.?\//, "");
  if (!/^[\w.*/@[\]-]+$/.test(name) || name.includes("..") || !/[./]/.test(name)) return undefined;
  if (name.includes("*")) return folder + name;
  const path = [folder + name, name].find((candidate) => tree.has(candidate));
  if (path) return tree.folders.has(path.replace(/\/$/, "")) ? path.replace(/\/?$/, "/**") : path;
  if (name.endsWith("/")) return `${folder}**/${name}**`;
  const namesakes = tree.paths.filter((path) => path.startsWith(folder) && path.endsWith(`/${name}`));
  return namesakes.length === 1 ? namesakes[0] : undefined;
}

export function protectedFiles({ verb, objects }: Ban, { passage }: Statement, place: InstructionPlace): Requirement[] {
  if (verb !== "edit") return [];
  // A tool's own changes must still be committed, and "do not edit" does not forbid a new file.
  const how = /manually|\bhand\b|directly|generat/i.test(passage)
    ? { generated_by: GENERATOR.exec(passage)?.[1] ?? "the tool that writes it" }
    : { actions: ["modify", "delete"] };
  return objects.flatMap((name) => {
    const glob = globOf(name, place);
    return glob ? { key: "protect", name, entry: { paths: [glob], ...how } } : [];
  });
}
