// Not node:util's parseArgs: importing it costs every hook call 13 ms.
import { UserError } from "../system/errors.ts";
import { nearest } from "../system/spelling.ts";
import type { Flag, Flags } from "./command.ts";

type Value = boolean | string | string[] | undefined;

interface Arguments {
  flags: Record<string, Value>;
  operands: string[];
}

function findFlag(spelling: string, declared: Flags, helpHint: string): [string, Flag] {
  const found = Object.entries(declared).find(([name, { short }]) =>
    spelling === `--${name}` || (short !== undefined && spelling === `-${short}`)
  );
  if (found) return found;
  const meant = nearest(spelling.replace(/^-+/, ""), Object.keys(declared));
  throw new UserError(`Unknown flag ${spelling}`, { hint: meant ? `Did you mean --${meant}?` : helpHint });
}

function checkedValue(name: string, flag: Flag, value: string | undefined): string {
  const hint = `Write --${name} ${flag.choices?.join("|") ?? flag.value ?? "VALUE"}.`;
  if (!value) throw new UserError(`--${name} needs a value`, { hint });
  if (flag.choices && !flag.choices.includes(value)) throw new UserError(`--${name} cannot be "${value}"`, { hint });
  return value;
}

export function parseArguments(words: string[], declared: Flags, helpHint: string): Arguments {
  const defaultOf = ({ type }: Flag): Value => type === "boolean" ? false : type === "list" ? [] : undefined;
  const flags = Object.fromEntries(Object.entries(declared).map(([name, flag]) => [name, defaultOf(flag)]));
  const operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") return { flags, operands: operands.concat(words.slice(index + 1)) };
    if (!/^-./.test(word)) {
      operands.push(word);
      continue;
    }
    const [spelling = "", attached] = word.split(/=(.*)/s);
    const [name, flag] = findFlag(spelling, declared, helpHint);
    if (flag.type === "boolean") {
      if (attached !== undefined) throw new UserError(`--${name} takes no value`, { hint: `Write --${name} alone.` });
      flags[name] = true;
      continue;
    }
    const isAlone = (words[index + 1] ?? "--").startsWith(flag.implied ? "-" : "--");
    const value = checkedValue(name, flag, attached ?? (isAlone ? flag.implied : words[++index]));
    const earlier = flags[name];
    if (typeof earlier === "string" && earlier !== value) {
      throw new UserError(`--${name} is given twice, as "${earlier}" and as "${value}"`, { hint: "Give it once." });
    }
    flags[name] = Array.isArray(earlier) ? [...earlier, value] : value;
  }
  return { flags, operands };
}

/** Checks the count of operands against their usage text, such as `ID [FILE...]`. */
export function checkOperands(operands: string[], usage: string, helpHint: string): void {
  const slots = usage.split(" ").filter((slot) => slot && slot !== "--");
  const missing = slots.filter((slot) => !slot.startsWith("["))[operands.length];
  if (missing) throw new UserError(`Missing ${missing}`, { hint: helpHint });
  const extra = usage.includes("...") ? undefined : operands[slots.length];
  if (extra !== undefined) throw new UserError(`Unexpected argument "${extra}"`, { hint: helpHint });
}

/** The value of a flag that takes a whole number from 1 up. */
export function countIn(flag: string, text: string | undefined, most: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new UserError(`--${flag} cannot be "${text}"`, { hint: `Give a whole number from 1 to ${most}.` });
}
