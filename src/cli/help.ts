import { type Style, table } from "../report/style.ts";
import { type Command, type Flag, type Flags, GLOBAL_FLAGS } from "./command.ts";
import type { CommandEntry } from "./commands.ts";

export const EXIT_CODES = {
  0: "Passed",
  1: "Findings, or a rule that cannot load",
  2: "Could not do what was asked",
};

export function flagSpelling(name: string, flag: Flag): string {
  const value = flag.type === "boolean" ? "" : ` ${flag.choices?.join("|") ?? flag.value ?? "VALUE"}`;
  return `${flag.short ? `-${flag.short}, ` : ""}--${name}${value}`;
}

export function flagHelp(flag: Flag): string {
  return flag.type === "list" ? `${flag.help} (repeatable)` : flag.help;
}

export function usageLine(name: string, command: Command): string {
  return ["aegis", name, Object.keys(command.flags).length ? "[FLAGS]" : "", command.operands].filter(Boolean).join(
    " ",
  );
}

export function flagTable(flags: Flags): string {
  return table(Object.entries(flags).map(([name, flag]) => [flagSpelling(name, flag), flagHelp(flag)]), "  ");
}

const GLOBALS_LINE = `Every command takes ${
  Object.entries(GLOBAL_FLAGS).map(([name, flag]) => flagSpelling(name, { ...flag, short: undefined })).join(", ")
}.`;

export function commandHelp(name: string, command: Command, style: Style): string {
  return [
    `${command.summary}.`,
    `${style.bold("Usage:")} ${usageLine(name, command)}`,
    command.details,
    Object.keys(command.flags).length > 0 && `${style.bold("Flags")}\n${flagTable(command.flags)}`,
    command.examples && `${style.bold("Examples")}\n${command.examples.map((line) => `  ${line}`).join("\n")}`,
    GLOBALS_LINE,
  ].filter(Boolean).join("\n\n");
}

export async function familyHelp(words: string[], entries: readonly CommandEntry[], style: Style): Promise<string> {
  const rows = await Promise.all(entries.map(async ({ name, load }) => [name, (await load()).summary]));
  return [`${style.bold("Usage:")} aegis ${words.join(" ")} COMMAND [FLAGS]`, table(rows, "  "), GLOBALS_LINE].join(
    "\n\n",
  );
}

/** All that a newcomer needs. */
const FIRST_STEPS = [
  ["init", "Set Aegis up in this project"],
  ["check", "Report what breaks the rules"],
  ["rule", "Write, import, test and list rules"],
];

const BY_TASK = [
  ["See how things stand", "audit, status, doctor"],
  ["Guide an agent", "scan, mcp, hook, run, allow, undo, skills, package"],
  ["Limit an agent", "policy, session, secret, team"],
  ["Review and learn", "approve, sync, log"],
  ["Look after Aegis", "update, migrate, uninstall, completions, benchmark"],
];

/** It fits a screen of 80 by 24. */
export function overviewHelp(style: Style): string {
  return [
    "Aegis shows your rules to coding agents, and refuses changes that break them.",
    `${style.bold("Usage:")} aegis COMMAND [FLAGS]`,
    `${style.bold("Start here")}\n${table(FIRST_STEPS, "  ")}`,
    `${style.bold("More, by task")}\n${table(BY_TASK, "  ")}`,
    `${style.bold("Exit codes")}\n${table(Object.entries(EXIT_CODES), "  ")}`,
    GLOBALS_LINE,
  ].join("\n\n");
}
