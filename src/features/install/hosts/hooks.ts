// Aegis's hooks in a host's files: shell lines in a JSON list or, for a host that has no such list, a generated script.
import type { JSONPath } from "jsonc-parser";
import { EVENT_NAMES, type EventName } from "../../../hosts/event.ts";
import { listOf, textOf } from "../../../hosts/fields.ts";
import type { CommandHooks, ExtensionHooks, HookPoint } from "../../../hosts/host.ts";
import type { Plan } from "../../../repo/plan/plan.ts";
import { assetPath } from "../../../system/build.ts";
import type { Environment } from "../../../system/environment.ts";
import { UserError } from "../../../system/errors.ts";
import { IS_WINDOWS } from "../../../system/paths.ts";
import { fieldsOf, tryParseJson } from "../../../system/shape.ts";
import { shellWord } from "../../../system/text.ts";
import { ownLauncher } from "../launcher.ts";
import { planFile, planFileRemoval } from "./blanks.ts";
import { isSameValue, JsonFile } from "./json_file.ts";
import type { HostSite } from "./site.ts";

const NOTICE = "Aegis did not run, so this was not checked";

/** The Python product's entries, and plain ones written by hand. A user's own pipeline around Aegis is not ours. */
const PLAIN_CALL = /^[^&;|]*aegis(\.exe)?['"]? hook run [^&;|]*$/i;

/**
 * The line's bytes must not change between versions, since a host's trust may rest on them.
 * It exits 0 when Aegis is missing, broken or too old, because some hosts read any failure as a denial. Where Aegis
 * denies by its exit code, only a missing program can be excused.
 */
export function hookLine(
  env: Environment,
  { host, scope }: HostSite,
  event: EventName,
): { sh: string; powershell: string } {
  const launcher = scope === "user" ? ownLauncher(env) : ["aegis"];
  const tail = `hook run ${event} --host ${host.id}`;
  const call = `${launcher.map(shellWord).join(" ")} ${tail}`;
  const quoted = launcher.map((word) => `'${word.replaceAll("'", "''")}'`).join(" ");
  const powershell = `try { & ${quoted} ${tail} } catch { [Console]::Error.WriteLine('${NOTICE}') }; exit 0`;
  const notice = `echo '${NOTICE}' >&2`;
  const isThere = scope === "user" ? `[ -f ${shellWord(launcher.at(-1) ?? "")} ]` : "command -v aegis >/dev/null";
  const search = scope === "user" ? "" : 'PATH="$PATH:$HOME/.local/bin"; ';
  const hooks = host.hooks.kind === "commands" ? host.hooks : undefined;
  if (IS_WINDOWS && scope === "user" && !hooks?.hasPosixShell) return { sh: call, powershell };
  if (hooks && !hooks.decisionIn) {
    return { sh: `${search}if ${isThere}; then ${call}; else ${notice}; fi`, powershell };
  }
  return { sh: `${search}${scope === "user" ? "" : `${isThere} && `}${call} || ${notice}`, powershell };
}

/** Undefined for a line that is not Aegis's. */
function eventOfLine(line: string): EventName | undefined {
  if (!line.includes(NOTICE) && !PLAIN_CALL.test(line)) return undefined;
  return EVENT_NAMES.find((event) => line.includes(` hook run ${event}`));
}

interface CommandHookFile extends HostSite {
  hooks: CommandHooks;
  path: string;
}

interface OwnHook {
  event: EventName;
  /** The host's name for the event. */
  on: string;
  /** A shell line or, in the Python product's entries for Claude Code, a program and its arguments. */
  command: string | string[];
  /** The list item, or only our handler where the user shares the item. */
  at: JSONPath;
  isShared: boolean;
  /** It is what this copy of Aegis would write. */
  isCurrent: boolean;
  /** No matcher narrows it. */
  isForAnyTool: boolean;
}

/** Rules need only some tools, and each hook costs a process. A policy needs them all. */
export function pointsOf({ points, anyTool, otherTools = [] }: CommandHooks, allTools: boolean): HookPoint[] {
  if (!allTools) return points;
  const first = points.filter((point) => points.find(({ on }) => on === point.on) === point);
  return [...first.map((point) => point.matcher ? { ...point, matcher: anyTool } : point), ...otherTools];
}

function open(plan: Plan, { path, hooks, host }: CommandHookFile): JsonFile {
  return new JsonFile(plan, path, { purpose: `${host.title}: Aegis's hooks`, header: hooks.header });
}

function itemFor(place: CommandHookFile, point: HookPoint): unknown {
  return place.hooks.item(point, hookLine(place.workspace.env, place, point.event));
}

function commandOf(handler: unknown): string | string[] {
  const { command, bash, args } = fieldsOf(handler);
  const line = textOf(command ?? bash) ?? "";
  return Array.isArray(args) ? [line, ...args.map(String)] : line;
}

function hooksInItem(place: CommandHookFile, item: unknown, { on, at }: { on: string; at: JSONPath }): OwnHook[] {
  const { hooks: group, action, matcher } = fieldsOf(item);
  const handlers = Array.isArray(group) ? group : [action ?? item];
  const isForAnyTool = ["", "*", ".*"].includes(textOf(matcher) ?? "");
  const points = pointsOf(place.hooks, isForAnyTool).filter((point) => point.on === on);
  const [point] = points;
  const isCurrent = points.some((one) => isSameValue(item, itemFor(place, one)));
  const ours = handlers.flatMap((handler, index) => {
    const command = commandOf(handler);
    // A group under our own name is ours whatever it runs, such as the Python product's wrapper.
    const event = eventOfLine([command].flat().join(" ")) ?? (place.hooks.hasNamedGroups ? point?.event : undefined);
    return event ? { event, on, command, isCurrent, isForAnyTool, index } : [];
  });
  const isShared = ours.length < handlers.length;
  return (isShared ? ours : ours.slice(0, 1)).map(({ index, ...hook }) => ({
    ...hook,
    isShared,
    at: isShared ? [...at, "hooks", index] : at,
  }));
}

/** In the file's order. */
export function findCommandHooks(plan: Plan, place: CommandHookFile): OwnHook[] {
  if (!/aegis/i.test(plan.text(place.path) ?? "")) return [];
  const { key, isOneList } = place.hooks;
  const all = open(plan, place).get([key]);
  const items = isOneList
    ? listOf(all).map((item, index) => ({ item, on: String(fieldsOf(item).trigger), at: [key, index] }))
    : Object.entries(fieldsOf(all)).flatMap(([on, list]) =>
      listOf(list).map((item, index) => ({ item, on, at: [key, on, index] }))
    );
  const found = items.flatMap(({ item, ...position }) => hooksInItem(place, item, position));
  const count = (all: { on: string }[], on: string) => all.filter((one) => one.on === on).length;
  // An event may take a second entry, for more tools.
  return found.map((hook) =>
    count(found, hook.on) < count(pointsOf(place.hooks, hook.isForAnyTool), hook.on)
      ? { ...hook, isCurrent: false }
      : hook
  );
}

function removeAll(plan: Plan, place: CommandHookFile, hooks: OwnHook[]): void {
  const file = open(plan, place);
  const { trust, title } = place.host;
  for (const { at } of [...hooks].reverse()) {
    const isFollowed = file.get([...at.slice(0, -1), Number(at.at(-1)) + 1]) !== undefined;
    if (isFollowed && trust?.isByPosition) {
      const message = `${title} trusts a hook by its position, and some of yours move up`;
      plan.warn(message, `Approve them again in ${trust.screen}.`);
    }
    file.remove(at);
  }
}

/** An old entry is replaced where it stands, and a new one goes last, so that the user's keep their positions. */
export function planCommandHooks(plan: Plan, place: CommandHookFile, allTools: boolean): void {
  const { key, isOneList } = place.hooks;
  const file = open(plan, place);
  const found = findCommandHooks(plan, place);
  const reused: OwnHook[] = [];
  for (const point of pointsOf(place.hooks, allTools)) {
    const old = found.find((hook) => hook.on === point.on && !hook.isShared && !reused.includes(hook));
    if (old) reused.push(old);
    if (old) file.set(old.at, itemFor(place, point));
    else file.append(isOneList ? [key] : [key, point.on], itemFor(place, point));
  }
  removeAll(plan, place, found.filter((hook) => !reused.includes(hook)));
}

export function planCommandHooksRemoval(plan: Plan, place: CommandHookFile): void {
  removeAll(plan, place, findCommandHooks(plan, place));
}

interface ExtensionFile extends HostSite {
  hooks: ExtensionHooks;
  path: string;
}

const MARK = "// Generated by Aegis";
const LAUNCHER = /^const LAUNCHER = (\[.*\]);/m;

const ALL_TOOLS = "const ALL_TOOLS = true;";

export function watchesAllTools(text: string | undefined): boolean {
  return text?.includes(ALL_TOOLS) === true;
}

export function extensionText(env: Environment, { hooks, host, scope }: ExtensionFile, allTools: boolean): string {
  const read = (name: string) => Deno.readTextFileSync(assetPath(`rules/hosts/${name}`));
  const launcher = JSON.stringify(scope === "user" ? ownLauncher(env) : ["aegis"]);
  const bridge = read("bridge.js").replace(LAUNCHER, () => `const LAUNCHER = ${launcher};`).replace(
    '"HOST"',
    `"${host.id}"`,
  );
  return `${allTools ? bridge.replace("const ALL_TOOLS = false;", ALL_TOOLS) : bridge}\n${read(hooks.template)}`;
}

/** How the script there starts Aegis. Undefined if it is not ours. */
export function launcherIn(text: string | undefined): string[] | undefined {
  if (!text?.startsWith(MARK)) return undefined;
  return listOf(tryParseJson(LAUNCHER.exec(text)?.[1])).map(String); // empty if it was edited by hand
}

export function planExtension(plan: Plan, place: ExtensionFile, allTools: boolean): void {
  const { path, host } = place;
  if (plan.entry(path) && !launcherIn(plan.text(path))) {
    throw new UserError(`${path} exists, and Aegis did not write it`, { hint: "Rename it, then try again." });
  }
  planFile(plan, path, extensionText(plan.env, place, allTools), `${host.title}: Aegis's hooks`);
}

export function planExtensionRemoval(plan: Plan, { path, host }: ExtensionFile): void {
  if (launcherIn(plan.text(path))) planFileRemoval(plan, path, `${host.title}: Aegis's hooks`);
}
