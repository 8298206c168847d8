// Lenient readers for payloads, which hold more than any host documents.
import { IS_WINDOWS } from "../system/paths.ts";
import { fieldsOf, tryParseJson } from "../system/shape.ts";
import type { Action, Decision, HookAnswer, HostEvent, Replacement } from "./event.ts";

export type Fields = Record<string, unknown>;

export const OTHER: Action = { kind: "other" };

export const UNREADABLE: Action = { kind: "other", isUnreadable: true };

/** A read that shows no file whole: a search, or one that failed. */
export const GLANCE: Action = { kind: "read", paths: [] };

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** For a long list of names, written as running text. */
export function wordList(text: string): string[] {
  return text.split(/\s+/);
}

/** Undefined unless the payload says whose event it is, and where. */
export function eventOf(
  event: Omit<HostEvent, "session" | "cwd"> & { session: unknown; cwd: unknown },
): HostEvent | undefined {
  const session = textOf(event.session);
  const cwd = textOf(event.cwd);
  if (!session || !cwd) return undefined;
  const isTool = event.name === "pre-tool" || event.name === "post-tool";
  return {
    ...event,
    session,
    cwd: cwd.replace(/^\w:\\.*/, (path) => path.replaceAll("\\", "/")),
    action: isTool ? event.action : undefined,
  };
}

export function reading(path: unknown): Action {
  return typeof path === "string" ? { kind: "read", paths: [path] } : OTHER;
}

export function searching(path: unknown, glob: unknown): Action {
  return { kind: "read", paths: [], search: { path: textOf(path), glob: textOf(glob) } };
}

export function writing(path: unknown, content: unknown): Action {
  if (typeof path !== "string" || typeof content !== "string") return UNREADABLE;
  return { kind: "edit", edits: [{ kind: "write", path, content }] };
}

/** `keys` are the host's names for the old text, the new text and "every occurrence". */
export function replacing(path: unknown, items: unknown[], keys: [old: string, new: string, all?: string]): Action {
  const replacements = items.map(fieldsOf).map((item): Replacement => ({
    old: textOf(item[keys[0]]) ?? "",
    new: textOf(item[keys[1]]) ?? "",
    all: item[keys[2] ?? ""] === true,
  }));
  return typeof path === "string" ? { kind: "edit", edits: [{ kind: "replace", path, replacements }] } : UNREADABLE;
}

export function patching(text: unknown): Action {
  return typeof text === "string" ? { kind: "edit", edits: [{ kind: "patch", text }] } : UNREADABLE;
}

export function running(command: unknown, exitCode?: number, dialect: "bash" | "powershell" = "bash"): Action {
  return typeof command === "string" ? { kind: "shell", command, dialect, exitCode } : UNREADABLE;
}

/** For hosts whose one shell tool is PowerShell on Windows. */
export const NATIVE_DIALECT = IS_WINDOWS ? "powershell" : "bash";

/** The number that the first group of `pattern` finds in a tool's result. */
export function exitCodeIn(result: unknown, pattern: RegExp): number | undefined {
  const digits = pattern.exec(textOf(result) ?? "")?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** A pass with nothing to say prints nothing: some hosts read even `{}` as a denial. */
export function jsonReply({ verdict, text }: Decision, body: Fields): HookAnswer {
  return verdict === "pass" && !text ? { exitCode: 0 } : { exitCode: 0, stdout: JSON.stringify(body) };
}

/** For the scripts that Aegis writes itself, which read a decision as it is. */
export function plainReply(decision: Decision): HookAnswer {
  return decision.notice ? { exitCode: 0, stdout: JSON.stringify(decision) } : jsonReply(decision, { ...decision });
}

/** Some hosts wrap JSON in a string. Any other value is given back as it is. */
export function unwrapped(value: unknown): unknown {
  return typeof value === "string" && value.startsWith("{") ? tryParseJson(value) ?? value : value;
}

/** For a host whose denial is exit code 2, with the reason on stderr. */
export function exitCodeDenial({ text }: Decision): HookAnswer {
  return { exitCode: 2, stderr: text };
}
