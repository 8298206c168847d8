// One run of one program, whatever shell spelled it.
import { isAbsolute, resolve } from "../../system/paths.ts";

/** Stands in a word for each part that only running the line would tell. */
export const UNKNOWN = "\uE000";

/** What `<(...)` turns into. */
export const PROCESS_FILE = "/dev/fd/63";

export interface Word {
  /** Without quotes, and with what can be known filled in. */
  text: string;
  /** Whether the shell will match it against file names. */
  isGlob?: boolean;
  /** The commands whose output it holds, or names as `<(...)` does. */
  from?: Invocation[];
  /** For `<(...)`: what can be read from it. */
  printed?: string;
  /** Its offset in a script file. Only a reader that points at lines sets it. */
  at?: number;
}

export interface Redirection {
  mode: "read" | "write" | "append";
  target: Word;
  /** It is of standard error alone. */
  isErrors?: boolean;
}

export interface Invocation {
  /** Without its folder or `.exe`. Empty for a redirection that stands alone. */
  program: string;
  /** The program as it was written. */
  name: Word;
  args: Word[];
  /** What the line itself exports to it. Git's `-c` settings are here as `GIT_CONFIG_KEY_n` and `GIT_CONFIG_VALUE_n`. */
  env: ReadonlyMap<string, string>;
  /** Undefined after a `cd` that cannot be followed. */
  cwd: string | undefined;
  redirections: Redirection[];
  /** What a pipe, a heredoc or `<` feeds it. */
  stdin?: Word;
  /** The outer spelling, such as `sudo` or `uv run`, which is in the list too. */
  wrapper?: Invocation;
  /** It only starts other invocations of the list. */
  isWrapper?: boolean;
  /** What it prints goes to a pipe or a substitution. */
  isCaptured?: boolean;
  /** It stands in an `if`, a `case`, or the definition of a function. */
  isConditional?: boolean;
  /** The script file or package script in which it stands, where the line only names that. */
  script?: string;
  /** Absent for this machine. A container is taken to have the work tree mounted, and a server to have none of it. */
  runsOn?: "container" | "server";
}

/** What a path among an invocation's words is relative to. */
export type Whereabouts = Pick<Invocation, "cwd" | "runsOn">;

export function programName(text: string): string {
  return text.slice(Math.max(text.lastIndexOf("/"), text.lastIndexOf("\\")) + 1).replace(/\.(exe|cmd)$/i, "");
}

/** The invocation of exactly these words, with no shell around it. */
export function invocationOf([name = { text: "" }, ...args]: Word[], cwd?: string): Invocation {
  return { program: programName(name.text), name, args, cwd, env: new Map(), redirections: [] };
}

export function texts(words: Word[]): string[] {
  return words.map(({ text }) => text);
}

/** The words as one, as `eval` joins them. */
export function joined(words: Word[]): Word {
  return { text: texts(words).join(" "), from: words.flatMap(({ from }) => from ?? []), at: words[0]?.at };
}

const MAX_PATH = 4096;

/** The absolute path, whose later parts may be unknown. Undefined when not even its start is known. */
export function pathFrom(cwd: string | undefined, text: string): string | undefined {
  if (text === "" || text.startsWith(UNKNOWN) || text.length > MAX_PATH) return undefined;
  const start = isAbsolute(text) ? "/" : cwd;
  const path = start && resolve(start, text);
  return path && path.length <= MAX_PATH ? path : undefined;
}

/** Every command whose output reaches the word, through any filters. `seen` spares callers a second visit. */
export function upstream(word: Word | undefined, seen = new Set<Invocation>()): Invocation[] {
  const found: Invocation[] = [];
  const add = (source: Word | undefined) => {
    for (const one of source?.from ?? []) if (!seen.has(one) && seen.add(one)) found.push(one);
  };
  add(word);
  for (const { stdin, args, program } of found) {
    add(stdin);
    if (/^(echo|printf|cat)$/.test(program)) args.forEach(add);
  }
  return found;
}

/** For messages. */
export function shown(text: string): string {
  const line = text.replaceAll(UNKNOWN, "...").replace(/\s+/g, " ");
  return line.length > 120 ? `${line.slice(0, 117)}...` : line;
}
