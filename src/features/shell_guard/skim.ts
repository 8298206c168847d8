// Most lines are plain words that no guard looks at. Seeing that here spares the hook the loading of a parser.
import { invocationOf, UNKNOWN, type Word } from "../../parse/shell/invocation.ts";
import { plainCommands } from "../../parse/shell/plain_line.ts";
import { innerCommands } from "../../parse/shell/wrappers.ts";
import { FAMILIES } from "./families.ts";

/** An assignment, a keyword, or a builtin that changes what later commands mean. */
const SHELL_SYNTAX =
  /=|^(if|then|el(se|if)|fi|for|select|in|while|until|do(ne)?|case|esac|function|time|coproc|export|declare|typeset|local|readonly)$/;

function isOrdinaryCommand(words: Word[], cwd: string): boolean {
  if (words.some(({ isGlob }) => isGlob)) return false;
  const invocation = { ...invocationOf(words, cwd), stdin: { text: UNKNOWN } };
  return !SHELL_SYNTAX.test(invocation.name.text) && !FAMILIES.some(([applies]) => applies(invocation)) &&
    innerCommands(invocation, () => true).length === 0;
}

/** True only for a bash line to which no built-in guard would object. False says nothing. */
export function isOrdinaryLine(line: string, cwd: string): boolean {
  return plainCommands(line, "bash")?.every((words) => isOrdinaryCommand(words, cwd)) ?? false;
}
