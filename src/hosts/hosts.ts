import { UserError } from "../system/errors.ts";
import { layout, wire } from "./claude_code.ts";
import type { Wire } from "./event.ts";
import type { Layout } from "./layout.ts";

interface Listing {
  load(): Promise<{ wire: Wire; layout: Layout }>;
  aliases?: string[];
}

const HOSTS = {
  // The commonest caller is spared a dynamic import, which costs more than its code.
  "claude-code": { load: () => Promise.resolve({ wire, layout }), aliases: ["claude", "claude-desktop-code"] },
  "codex-cli": { load: () => import("./codex.ts"), aliases: ["codex", "codex-ide", "codex-app", "chatgpt-desktop"] },
  "copilot": { load: () => import("./copilot.ts"), aliases: ["copilot-cli"] },
  "pi": { load: () => import("./pi.ts") },
  "opencode": { load: () => import("./opencode.ts") },
  "antigravity": { load: () => import("./antigravity.ts"), aliases: ["antigravity-app", "antigravity-ide"] },
  "cursor": { load: () => import("./cursor.ts"), aliases: ["cursor-ide", "cursor-cli"] },
  "kiro": { load: () => import("./kiro.ts"), aliases: ["kiro-ide", "kiro-cli"] },
  "windsurf": { load: () => import("./windsurf.ts") },
} satisfies Record<string, Listing>;

export type HostId = keyof typeof HOSTS;

export interface Host extends Layout {
  id: HostId;
}

export const HOST_IDS = Object.keys(HOSTS) as HostId[];

function hostId(name: string): HostId {
  const id = HOST_IDS.find((id) => id === name || (HOSTS[id] as Listing).aliases?.includes(name));
  if (id) return id;
  if (name === "gemini-cli" || name === "gemini") {
    throw new UserError("Gemini CLI is not supported", {
      reason: "unknown_host",
      hint: "Use its successor, Antigravity: --host antigravity.",
    });
  }
  throw new UserError(`Unknown host "${name}"`, {
    reason: "unknown_host",
    hint: `Name one of ${HOST_IDS.join(", ")}.`,
  });
}

/** Takes an alias too. */
export async function loadHost(name: string): Promise<Host> {
  const id = hostId(name);
  return { id, ...(await HOSTS[id].load()).layout };
}

/** Copilot and Cursor run Claude's hook files too. The payload tells: a variable may only be inherited. */
function callerOf(id: HostId, payload: Record<string, unknown>): HostId {
  if (id !== "claude-code") return id;
  if ("cursor_version" in payload) return "cursor";
  const isClaudes = "permission_mode" in payload || "prompt_id" in payload;
  return "timestamp" in payload && !isClaudes ? "copilot" : id;
}

export async function wireFor(name: string, payload: Record<string, unknown>): Promise<Wire> {
  return (await HOSTS[callerOf(hostId(name), payload)].load()).wire;
}
