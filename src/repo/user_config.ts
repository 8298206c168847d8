// `~/.aegis/config.json`: the user's own settings, and the only file that may name a command. Hooks and commits read
// the two keys here, so they load no schema library. Every other section has a schema where it is used.
import type { Environment } from "../system/environment.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import { type ParsedJson, parseJsonFile } from "../system/json.ts";
import { fieldsOf, isRecord } from "../system/shape.ts";
import { nearest } from "../system/spelling.ts";
import { type Finding, problemAt } from "./finding.ts";
import { CONFIG_PATH, userPath } from "./stored_files.ts";

const SECTIONS = ["rules", "tests", "coverage", "regression", "perf", "scanners", "ci", "insights", "session"];

/** For `loadValidFile`. */
export const INVALID_USER_CONFIG = { what: "valid", reason: "bad_user_config" };

/** The file as it was written. It holds an empty object if there is none. */
export function readUserConfig(env: Environment): ParsedJson & { value: Record<string, unknown> } {
  const path = userPath(env, "config");
  const text = path && readText(path);
  const file = parseJsonFile(text?.trim() ? text : "{}", path ?? "");
  const { value } = file;
  if (isRecord(value)) return { ...file, value };
  throw new UserError(`${path} does not hold valid settings`, { hint: 'Write an object such as {"v": 1}.' });
}

export function badSetting(key: string, expected: string): UserError {
  return new UserError(`"${key}" in ~/.aegis/config.json must be ${expected}`, {
    hint: "Correct it, or remove it.",
    reason: INVALID_USER_CONFIG.reason,
  });
}

/** The branch whose rules are enforced, when it is not the remote's default. */
export function requireBaseRef(env: Environment): string | undefined {
  const baseRef = fieldsOf(readUserConfig(env).value.rules).base_ref ?? undefined;
  if (baseRef === undefined || typeof baseRef === "string") return baseRef;
  throw badSetting("rules.base_ref", 'the name of a branch, such as "upstream/main"');
}

/** The same, but a faulty file chooses none: an agent must still be guarded. `userConfigProblems` reports the fault. */
export function chosenBaseRef(env: Environment): string | undefined {
  return faultOf(env) ? undefined : requireBaseRef(env);
}

function faultOf(env: Environment): UserError | undefined {
  try {
    return void requireBaseRef(env);
  } catch (error) {
    if (error instanceof UserError) return error;
    return new UserError(`Cannot read ~/.aegis/config.json: ${messageOf(error)}`, {
      hint: "Make it a file that you can read.",
    });
  }
}

/** Keys that do nothing. A misspelt one may be a scanner or a test run that its user believes in, so it always shows. */
export function userConfigProblems(env: Environment): Finding[] {
  const fault = faultOf(env);
  const path = userPath(env, "config") ?? "";
  if (fault) return [problemAt({ severity: "error", check: "config", path, message: fault.message, help: fault.hint })];
  const { name, value, lineOf } = readUserConfig(env);
  return Object.keys(value).flatMap((key) => {
    if (key === "drivers") {
      const message = '"drivers" in ~/.aegis/config.json is no longer needed: every grammar is built in';
      return problemAt({ severity: "warning", check: "config", path: CONFIG_PATH, message, help: "Remove it." });
    }
    const meant = key.length > 3 && !SECTIONS.includes(key) && nearest(key, SECTIONS, 1);
    if (!meant) return [];
    const words = { message: `Unknown setting "${key}" has no effect`, help: `Did you mean "${meant}"?` };
    return problemAt({ severity: "warning", check: "state", path: name, line: lineOf([key]), ...words });
  });
}

export const CAPTURE_MODES = ["off", "counters", "excerpts"] as const;

/** What is kept of the user's prompts. Anything but a clear choice is `off`. */
export function captureMode(env: Environment): typeof CAPTURE_MODES[number] {
  const { capture } = fieldsOf(readUserConfig(env).value.insights);
  return CAPTURE_MODES.find((mode) => mode === capture) ?? "off";
}
