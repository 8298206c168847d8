// The list of hosts. Every hook loads this file; host.ts says what a host is.
import type { Environment } from "../system/environment.ts";
import { UserError } from "../system/errors.ts";
import { join, resolve } from "../system/paths.ts";
import { ANTIGRAVITY } from "./antigravity/places.ts";
import { CLAUDE_CODE } from "./claude_code/places.ts";
import { wire } from "./claude_code/wire.ts";
import { CODEX } from "./codex/places.ts";
import { COPILOT } from "./copilot/places.ts";
import { CURSOR } from "./cursor/places.ts";
import type { Wire } from "./event.ts";
import type { Fields } from "./fields.ts";
import type { Host, HostPlaces } from "./host.ts";
import { KIRO } from "./kiro/places.ts";
import { OPENCODE } from "./opencode/places.ts";
import { PI } from "./pi/places.ts";
import { WINDSURF } from "./windsurf/places.ts";

export const HOSTS: readonly HostPlaces[] = [
  CLAUDE_CODE,
  CODEX,
  COPILOT,
  PI,
  OPENCODE,
  ANTIGRAVITY,
  CURSOR,
  KIRO,
  WINDSURF,
];

/** Takes an alias too. */
export function findHost(name = ""): HostPlaces | undefined {
  return HOSTS.find(({ id, aliases }) => id === name || aliases?.includes(name));
}

function hostNamed(name: string): HostPlaces {
  const host = findHost(name);
  if (host) return host;
  if (name === "gemini-cli" || name === "gemini") {
    throw new UserError("Gemini CLI is not supported", {
      reason: "unknown_host",
      hint: "Use its successor, Antigravity: --host antigravity.",
    });
  }
  throw new UserError(`Unknown host "${name}"`, {
    reason: "unknown_host",
    hint: `Name one of ${HOSTS.map(({ id }) => id).join(", ")}.`,
  });
}

export async function loadHost(name: string): Promise<Host> {
  const places = hostNamed(name);
  return { ...places, ...(await places.load()).details };
}

export function allHosts(): Promise<Host[]> {
  return Promise.all(HOSTS.map(({ id }) => loadHost(id)));
}

/** Other hosts run Claude Code's hook files too. The payload tells which: a variable may only be inherited. */
export async function wireFor(name: string, payload: Fields): Promise<Wire> {
  const named = hostNamed(name);
  const caller = named === CLAUDE_CODE ? HOSTS.find((host) => host.isOwnPayload?.(payload)) : named;
  // The commonest caller is spared a dynamic import, which costs more than its code.
  return caller ? (await caller.load()).wire : wire;
}

/** The host's folder, where its variable has moved it. */
export function movedFolder(env: Environment, { folder }: HostPlaces): string | undefined {
  const moved = folder.variable && env.variable(folder.variable);
  return moved ? resolve(env.cwd(), moved, folder.inVariable ?? "") : undefined;
}

export function userPlace(env: Environment, host: HostPlaces, name: string): string {
  const moved = movedFolder(env, host);
  if (moved) return join(moved, name.replace(/^~\//, ""));
  const home = env.home;
  if (!home) throw new UserError("There is no home folder to find a host's settings in", { hint: "Set HOME." });
  return name.startsWith("~/") ? join(home, name.slice(2)) : join(home, host.folder.usual, name);
}

/** Those in which one host or another names the project's folder. */
export function projectVariables(): string[] {
  return [...new Set(HOSTS.flatMap(({ variables }) => variables?.project ?? []))];
}

export interface AgentShell {
  host: string;
  /** The id that its hooks are given too. */
  session?: string;
}

/** The agents that started this process: several, where one has started another. */
export function agentShells(env: Environment): AgentShell[] {
  return HOSTS.flatMap(({ id, variables = {} }) => {
    const session = variables.session && env.variable(variables.session);
    if (session) return { host: id, session };
    return variables.markers?.some((marker) => env.variable(marker)) ? { host: id } : [];
  });
}
