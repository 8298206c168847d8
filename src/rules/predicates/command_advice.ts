// Finds advice that its own ban would deny. It loads the shell parser: import it lazily.
import { NOWHERE } from "../../parse/shell/state.ts";
import { walk } from "../../parse/shell/walk.ts";
import { bannedInvocation, undoesBan } from "./command_bans.ts";
import type { ForbiddenCommand } from "./commands.ts";

const PLACEHOLDER = /\s+([A-Z_]{2,}|<[^>]*>|\[[^\]]*\]|\.\.\.)(\.\.\.)?(?=\s|$)/g;
/** In the clause that leads up to a command, and right after one. */
const WARNS_BEFORE = /(\b(never|not|no|avoid|stop|without|replace|instead of|rather than)|n['’]t)\b[^.;:,!?]*$/i;
const WARNS_AFTER = /^ (is|are) (not|never|banned|forbidden)\b/i;

/** Those in backticks that it does not warn against, or else the whole of it. */
function advisedCommands(advice: string): string[] {
  const quoted = [...advice.matchAll(/`([^`]+)`/g)];
  if (quoted.length === 0) {
    return [advice.replace(/^(use|run|try|prefer)\s+/i, "").replace(/( instead\b.*|(?<=[\w>\]])\.)$/s, "")];
  }
  return quoted.flatMap(({ 0: span, 1: command = "", index = 0 }) => {
    const lead = advice.slice(0, index).replace(/`[^`]+`,?/g, "");
    return WARNS_BEFORE.test(lead) || WARNS_AFTER.test(advice.slice(index + span.length)) ? [] : command;
  });
}

/** The commands that `advice` recommends and `entry` denies, as `except` would list them. */
export function deniedAdvice(entry: ForbiddenCommand, advice: string): string[] {
  const denied = (line: string) => bannedInvocation(walk(line, NOWHERE).invocations, entry);
  return advisedCommands(advice).flatMap((written) => {
    const command = written.replace(PLACEHOLDER, "").trim();
    const sample = written.replace(PLACEHOLDER, " x");
    // "CI runs `terraform apply`" only names the ban.
    if (!command || undoesBan(entry.run, command)) return [];
    // A wrapper, such as `uv run`, is advice to put it in front.
    return denied(sample) || denied(`${command} ${entry.run}`)?.wrapper ? command : [];
  });
}
