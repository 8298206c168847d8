// A command is data: this one declaration feeds the parser, `--help` and the reference page.
import type { Style } from "../report/style.ts";
import type { Environment } from "../system/environment.ts";
import type { UserError } from "../system/errors.ts";
import type { Terminal } from "./terminal.ts";

export interface Flag {
  /** `list` is a string flag that may be repeated. */
  type: "boolean" | "string" | "list";
  help: string;
  /** The name of the value in help, such as `REF`. */
  value?: string;
  /** The value where the flag is given without one. */
  implied?: string;
  choices?: readonly string[];
  short?: string;
}

export type Flags = Record<string, Flag>;

type ValueOf<F extends Flag> = F["type"] extends "boolean" ? boolean
  : F["type"] extends "list" ? string[]
  : (F["choices"] extends readonly string[] ? F["choices"][number] : string) | undefined;

export type FlagValues<F extends Flags> = { [Name in keyof F]: ValueOf<F[Name]> };

export const GLOBAL_FLAGS = {
  json: { type: "boolean", help: "Print one JSON document, errors included" },
  plain: { type: "boolean", help: "No colour and no progress line" },
  workspace: { type: "string", value: "DIR", help: "Use this workspace instead of the one around the current folder" },
  version: { type: "boolean", help: "Print the version" },
  help: { type: "boolean", short: "h", help: "Show help" },
} as const satisfies Flags;

/** Every command that changes a user's files takes these. */
export const WRITE_FLAGS = {
  "dry-run": { type: "boolean", help: "Show what would change, and change nothing" },
  yes: { type: "boolean", short: "y", help: "Do not ask" },
} as const satisfies Flags;

/** What a command runs with. */
export interface CommandInput<F extends Flags = Flags> {
  flags: FlagValues<F> & FlagValues<typeof GLOBAL_FLAGS>;
  operands: string[];
  env: Environment;
  terminal: Terminal;
}

/** One result for both renderings, so that text, JSON and exit code cannot disagree. */
export interface Reply {
  /** 0 when omitted. Throw a UserError for 2. */
  exitCode?: number;
  json: unknown;
  text(style: Style): string;
}

export interface Command<F extends Flags = Flags> {
  /** One line, in the imperative, with no full stop. */
  summary: string;
  details?: string;
  /** As shown in usage, such as `[FILE...]` or `ID`. Brackets make one optional and dots repeat it. */
  operands?: string;
  flags: F;
  examples?: string[];
  /** In place of exit 2 and a message, for a command whose caller reads exit codes differently. */
  onError?(error: UserError, env: Environment, terminal: Terminal): Promise<Reply>;
  /** Returns nothing when it has used stdout by itself, as a server does. */
  run(input: CommandInput<F>): Promise<Reply | undefined> | Reply | undefined;
}

export function defineCommand<const F extends Flags>(command: Command<F>): Command {
  return command as unknown as Command;
}
