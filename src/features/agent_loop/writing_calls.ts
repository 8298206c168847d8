// Which of an agent's calls can change files, and so are recorded.
import type { HostEvent } from "../../hosts/event.ts";
import { onlyReads } from "../../parse/shell/effects.ts";

/** As hosts name the tools of Aegis's own server. */
const OWN_TOOL = /aegis_[a-z_]+$/;

/** A tool that Aegis does not know can. */
export function canWrite({ action, tool }: HostEvent): boolean {
  if (action?.kind === "shell") return !onlyReads(action.command, action.dialect);
  return action?.kind === "edit" || (action?.kind === "other" && tool !== undefined && !OWN_TOOL.test(tool));
}
