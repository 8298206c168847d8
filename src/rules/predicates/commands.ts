// `forbid_commands` and `require_run`, as written and as loaded. They judge what an agent runs.
// An entry that could never find anything is refused, since it would pass in silence.
import * as z from "zod/mini";
import { closedMap, entries, flag, key, listOf, oneOf, text } from "../../system/schema.ts";
import { undoesBan } from "./command_bans.ts";

export interface ForbiddenCommand {
  /** A program, and perhaps its subcommands, as in `npm install`. */
  run: string;
  instead?: string;
  /** Only when it has one of these arguments. */
  withArgs: string[];
  /** Not when it has one of these. */
  unlessArgs: string[];
  /** Not when it is run as one of these, as in `uv run pytest`. */
  except: string[];
  /** Only when nothing but options follows `run`. */
  withoutOperands: boolean;
}

export interface RequiredRun {
  run: string;
  before: "finish" | "commit";
}

const COMMAND_HELP = "Write one program and its subcommands, as in npm install.";
const COMMANDS_HELP =
  "List commands, or maps with the keys run, instead, with_args, unless_args, except and without_operands.";
const RUN_HELP = "List commands, or maps such as {run: make lint, before: finish}.";

const commandLine = z.string(COMMAND_HELP).check(z.trim(), z.minLength(1, COMMAND_HELP));
const simpleCommand = commandLine.check(z.refine((written) => !/[|&;<>`\n]|\$\(/.test(written), COMMAND_HELP));
const words = listOf(text(), 'List arguments, as in ["--force", "-f"].');

const forbiddenCommand = closedMap({
  run: simpleCommand,
  instead: key(text(), "What to do instead."),
  with_args: key(words, "Only when the command has one of these arguments."),
  unless_args: key(words, "Not when the command has one of these arguments."),
  except: key(listOf(simpleCommand, COMMAND_HELP), "Ways to run it that pass, such as uv run pytest."),
  without_operands: key(flag(), "Only when nothing but options follows."),
}, COMMANDS_HELP).check(z.refine(
  ({ run, except }) => !except?.some((exception) => undoesBan(run, exception)),
  "Its except lets the banned command itself through. Name a longer command there, or another way to run it.",
));

export const forbidCommands = entries([simpleCommand, forbiddenCommand], (written): ForbiddenCommand => {
  const entry: z.output<typeof forbiddenCommand> = typeof written === "string" ? { run: written } : written;
  return {
    run: entry.run,
    instead: entry.instead || undefined,
    withArgs: entry.with_args ?? [],
    unlessArgs: entry.unless_args ?? [],
    except: entry.except ?? [],
    withoutOperands: entry.without_operands ?? false,
  };
}, COMMANDS_HELP);

const before = key(oneOf(["finish", "commit"]), "When it must have passed. Default: finish.");

export const requireRun = entries(
  [commandLine, closedMap({ run: commandLine, before }, RUN_HELP)],
  (entry): RequiredRun =>
    typeof entry === "string" ? { run: entry, before: "finish" } : { run: entry.run, before: entry.before ?? "finish" },
  RUN_HELP,
);
