// Lines that somebody wrote, in a hook or a hook manager's config, to run Aegis.
import { isAbsolute, normalize } from "../../system/paths.ts";
import { textAt } from "../text_at.ts";
import { findHookBlock, workspaceArguments } from "./block.ts";
import type { GitHook } from "./hook.ts";
import type { HookSite } from "./site.ts";

const FOLDER_CHANGE = /(?:\bcd +|\broot: *|\bAEGIS_WORKSPACE=)(?:'([^']+)'|"([^"]+)"|([^\s;&)]+))/g;

/** Whether a line, not a comment, runs this hook's command. */
function callsAegis(hook: GitHook, text: string): boolean {
  const call = new RegExp(String.raw`^[^#\n]*(aegis|main\.js)(\.exe)?["']? +${hook.args.join(" +")}(?![\w-])`, "m");
  return call.test(text) || new RegExp(String.raw`^[^#\n]*\bid: *["']?${hook.publishedId}(?![\w-])`, "m").test(text);
}

/** Where an absolute path or a variable leads is not known here, so only its end can rule it out. */
function mayName(written: string, workspace: string): boolean {
  const path = normalize(written).replace(/(.)\/$/, "$1");
  if (!isAbsolute(path) && !path.includes("$")) return path === workspace;
  return workspace === "." || path.endsWith(`/${workspace}`);
}

function checksWorkspace(text: string, workspace: string): boolean {
  const named = workspaceArguments(text);
  if (named.length > 0) return named.some((path) => mayName(path, workspace));
  const entered = [...text.matchAll(FOLDER_CHANGE)].map(([, single, double, bare]) => single ?? double ?? bare ?? "");
  return workspace === "." || entered.some((path) => mayName(path, workspace));
}

export function isWiredByHand({ hook, workspace }: HookSite, path: string): boolean {
  const text = textAt(path);
  return callsAegis(hook, text) && checksWorkspace(text, workspace) && !findHookBlock(text, hook, path);
}
