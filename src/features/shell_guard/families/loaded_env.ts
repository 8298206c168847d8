// Loading an env file shows nothing, unless the line goes on to print a secret from it.
import { type Invocation, pathFrom, texts, type Word } from "../../../parse/shell/invocation.ts";
import { Options } from "../../../parse/shell/options.ts";
import { readableText } from "../credential_files.ts";
import { INTERPRETERS, showsComposeFile } from "../families.ts";
import type { ShellLine } from "../line.ts";
import { isExposed } from "./exposure.ts";

interface Loading {
  file: Word;
  /** Whether the value of one of these variables is printed. */
  prints(names: string[]): boolean;
}

const SECRET_NAME = /KEY|SECRET|TOKEN|PASS|DSN|DATABASE_URL/i;
const DEFAULT_FILE = { text: ".env" };

function byShell(file: Word, line: ShellLine): Loading {
  const echoes = (name: string) =>
    new RegExp(String.raw`\b(echo|printf)\b[^;&|\n']*\$(${name}\b|\{${name}\})[^;&|\n>]*($|[;&\n])`).test(line.command);
  const prints = (names: string[]) => {
    const lists = ({ program, args, isWrapper }: Invocation) =>
      /^(print)?env$/.test(program) && !isWrapper && texts(args).every((name) => names.includes(name));
    return names.some(echoes) || line.invocations.some((one) => lists(one) && isExposed(one, "token", line));
  };
  return { file, prints };
}

const COMPOSE_FILES = ["compose", "docker-compose"].flatMap((name) => [`${name}.yaml`, `${name}.yml`]);
const NAMES_ONLY = "-q --quiet --services --volumes --images --networks --profiles --hash --no-interpolate -o --output";

function byCompose(invocation: Invocation, line: ShellLine): Loading | undefined {
  const options = new Options(invocation.args, { valued: "-f --file --env-file -p --project-name --profile" });
  if (options.has(...NAMES_ONLY.split(" ")) || !isExposed(invocation, "token", line)) return undefined;
  const named = texts(options.values("-f", "--file"));
  const text = (named.length > 0 ? named : COMPOSE_FILES)
    .map((name) => readableText(pathFrom(invocation.cwd, name) ?? "")).join("\n");
  const prints = (names: string[]) =>
    /^\s*env_file:/m.test(text) || names.some((name) => new RegExp(String.raw`\$\{?${name}\b`).test(text));
  return { file: options.value("--env-file") ?? DEFAULT_FILE, prints };
}

/** What is printed as it is: a whole argument of a call that prints, or a field of a formatted string there. */
const PRINTED = String.raw`(?:\b(?:p?print|puts|console\.\w+)\((?:[^()]*[,+{] *)?(?:(?:dict|JSON\.stringify)\()?|^)`;

function byProgram(invocation: Invocation, line: ShellLine): Loading | undefined {
  const sources = [...texts(invocation.args), invocation.stdin?.text ?? ""];
  const given = new Options(invocation.args, { valued: "--env-file" }).value("--env-file");
  const loader = sources.find((source) => source.includes("dotenv"));
  if ((!given && !loader) || !isExposed(invocation, "token", line)) return undefined;
  const prints = (names: string[]) => {
    const one = String.raw`(?:\.|\[["']|(?:\.get)?\(["'])(?:${names.join("|")})(?:["'][\])])?`;
    const all = String.raw`process\.env|os\.environ|os\.getenv|dotenv_values\([^()]*\)|[\w.('")]+\.parsed`;
    const printed = new RegExp(String.raw`${PRINTED}(?:${all})(?:${one})? *(?:[,)}]|$)`);
    return sources.some((source) => printed.test(source));
  };
  const [, text] = /["']([\w./-]*\.env[\w.]*)["']/.exec(loader ?? "") ?? [];
  return { file: given ?? (text ? { text } : DEFAULT_FILE), prints };
}

function loadingOf(invocation: Invocation, line: ShellLine): Loading | undefined {
  const { program, args: [file] } = invocation;
  if (/^(source|\.)$/.test(program)) return file && byShell(file, line);
  if (INTERPRETERS.test(program)) return byProgram(invocation, line);
  return showsComposeFile(invocation) ? byCompose(invocation, line) : undefined;
}

export function loadedAndPrinted(
  invocation: Invocation,
  line: ShellLine,
  isCredential: (file: Word) => boolean,
): Word | undefined {
  const loading = loadingOf(invocation, line);
  if (!loading || !isCredential(loading.file)) return undefined;
  const text = readableText(pathFrom(invocation.cwd, loading.file.text) ?? "");
  const names = (text.match(/\w+(?==.)/g) ?? []).filter((name) => SECRET_NAME.test(name));
  return names.length > 0 && loading.prints(names) ? loading.file : undefined;
}
