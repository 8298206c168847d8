// Reads and plans one value in a workspace's config.json.
import { UserError } from "../../system/errors.ts";
import { parseUserJson } from "../../system/json.ts";
import { isRecord, valueAt } from "../../system/shape.ts";
import { MAX_CONFIG_CHARACTERS } from "../config.ts";
import { CONFIG_PATH } from "../stored_files.ts";
import type { Workspace } from "../workspace.ts";
import { nodeAt, withMember, withValue } from "./json_text.ts";
import { placeInProject, type Plan } from "./plan.ts";

function configText(plan: Plan, workspace: Workspace): string {
  const text = plan.text(placeInProject(workspace, CONFIG_PATH));
  return text?.trim() ? text : "{}\n";
}

/** Refuses a file that does not parse. */
export function readSetting(plan: Plan, workspace: Workspace, keys: string[]): unknown {
  return valueAt(parseUserJson(configText(plan, workspace), CONFIG_PATH), keys);
}

export function withSetting(text: string, keys: string[], value: unknown): string {
  const key = keys.at(-1) ?? "";
  const parentKeys = keys.slice(0, -1);
  const node = nodeAt(text, keys);
  const parent = nodeAt(text, parentKeys);
  if (node) return withValue(text, node, value);
  return parent ? withMember(text, parent, { key, value }) : withSetting(text, parentKeys, { [key]: value });
}

export function planSetting(plan: Plan, workspace: Workspace, { keys, value }: { keys: string[]; value: unknown }) {
  for (const parentKeys of keys.map((_, depth) => keys.slice(0, depth))) {
    const parent = readSetting(plan, workspace, parentKeys);
    if (parent === undefined || isRecord(parent)) continue;
    const place = parentKeys.length > 0 ? `"${parentKeys.join(".")}" in ${CONFIG_PATH}` : CONFIG_PATH;
    throw new UserError(`${place} is not an object`, { hint: "Correct it, then try again." });
  }
  const text = withSetting(configText(plan, workspace), keys, value);
  if (text.length > MAX_CONFIG_CHARACTERS) {
    throw new UserError(`${CONFIG_PATH} would be over 64 KiB`, { hint: "Shorten it, then try again." });
  }
  plan.write(placeInProject(workspace, CONFIG_PATH), text, `set ${keys.join(".")}`);
}
