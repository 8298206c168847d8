// Reads, without the parser, a line that is only words joined into pipes and lists. Most of an agent's lines are.
import type { Word } from "./invocation.ts";

export type ShellDialect = "bash" | "powershell";

const MAX_LENGTH = 1000;

/** Words, perhaps with output merged or thrown away, and then the next command's joint or the end. */
function commandPattern(word: string, nowhere: string): string {
  const dropped = String.raw`(?: +(?:2>&1|2?> ?${nowhere}))*`;
  return String.raw`((?:${word})(?: +(?:${word}))*)${dropped}(?: *(?:&&|\|\|?|;|\n)[ \n]*(?!$)|[ \n]*$)`;
}

const QUOTED = String.raw`'[^']*'|"(?:[^"$\x60\\]|\\[^"$\x60\\\n])*"|\\[ -~]`;
/** In these the shell expands nothing but `~` and globs. */
const WORDS: Record<ShellDialect, string> = {
  bash: String.raw`(?:[\w./:=@,+%~^*?[\]-]|${QUOTED})+`,
  // It takes curly quotes for quotes, and its older versions split an argument at a `"` that it holds.
  powershell: String.raw`[\w./:=+~*?\\-]+|'[^'"\u2018-\u201e]*'|"[^"$\x60\u2018-\u201e]*(?<!\\)"`,
};
const NOWHERE: Record<ShellDialect, string> = { bash: "/dev/null", powershell: String.raw`\$null` };

function wordOf(written: string, dialect: ShellDialect): Word {
  const quoted = new RegExp(dialect === "bash" ? QUOTED : "^['\"][^]*", "g");
  return {
    text: written.replace(quoted, (part) => part.startsWith("\\") ? part.slice(1) : part.slice(1, -1)),
    isGlob: /[*?[^]|(^|[=:])~/.test(written.replace(quoted, "")),
  };
}

/** The words of each command, or undefined for any other line. A word that starts from `~` counts as a glob. */
export function plainCommands(line: string, dialect: ShellDialect): Word[][] | undefined {
  if (line.length > MAX_LENGTH) return undefined;
  const commands = [...line.matchAll(new RegExp(commandPattern(WORDS[dialect], NOWHERE[dialect]), "gy"))];
  if (commands.map(([whole]) => whole).join("") !== line) return undefined;
  return commands.map(([, command = ""]) =>
    (command.match(new RegExp(WORDS[dialect], "g")) ?? []).map((word) => wordOf(word, dialect))
  );
}
