// Most lines are plain words that no guard looks at. Seeing that here spares the hook the loading of a parser.
import { type Invocation, invocationOf, pathFrom, UNKNOWN } from "../../parse/shell/invocation.ts";
import { plainCommands } from "../../parse/shell/plain_line.ts";
import { innerCommands } from "../../parse/shell/wrappers.ts";
import { FAMILIES } from "./families.ts";

/** An assignment, a keyword, or a builtin that changes what later commands mean. */
const SHELL_SYNTAX =
  /=|^(if|then|el(se|if)|fi|for|select|in|while|until|do(ne)?|case|esac|function|time|coproc|export|declare|typeset|local|readonly|pushd|popd)$/;

/** It moves only a subshell. */
const CD_IN_PIPE = /\| *['"]?cd\b|\bcd\b[^;|&]*(&\d)? *\|(?!\|)/;

function isOrdinary(invocation: Invocation): boolean {
  const { name, args } = invocation;
  return ![name, ...args].some(({ isGlob }) => isGlob) && !SHELL_SYNTAX.test(name.text) &&
    !FAMILIES.some(([applies]) => applies(invocation)) && innerCommands(invocation, () => true).length === 0;
}

/** The commands of a bash line to which no built-in guard would object. Undefined says nothing. */
export function skim(line: string, start: string): Invocation[] | undefined {
  const commands = plainCommands(line, "bash");
  if (!commands || CD_IN_PIPE.test(line)) return undefined;
  const invocations: Invocation[] = [];
  let cwd: string | undefined = start;
  for (const words of commands) {
    const invocation: Invocation = { ...invocationOf(words, cwd), stdin: { text: UNKNOWN } };
    if (!isOrdinary(invocation)) return undefined;
    invocations.push(invocation);
    if (invocation.program !== "cd") continue;
    // Home and the last folder are the parser's to follow.
    const target = words[1]?.text ?? "-";
    if (target.startsWith("-")) return undefined;
    cwd = pathFrom(cwd, target);
  }
  return invocations;
}
