// This workspace's entry in `~/.aegis/workspaces.json`.
import { nodeAt, nodeText, withMember, withoutMember, withSource } from "../../repo/plan/json_text.ts";
import { landingPlace, orWarn, type Plan } from "../../repo/plan/plan.ts";
import { rootOfEntry } from "../../repo/registry.ts";
import { userPath } from "../../repo/stored_files.ts";
import { timestamp } from "../../system/environment.ts";
import { UserError } from "../../system/errors.ts";
import { lstat, realPath } from "../../system/files.ts";
import { parseUserJson } from "../../system/json.ts";
import { isRecord } from "../../system/shape.ts";

const LIST = "workspaces";

interface Registry {
  path: string;
  text: string | undefined;
  roots: (string | undefined)[];
}

function readRegistry(plan: Plan): Registry {
  const named = userPath(plan.env, "workspaces");
  const home = plan.env.home;
  if (!named || !home) throw new UserError("there is no home folder", { hint: "Set HOME, then run this again." });
  const path = landingPlace(named, realPath(home));
  if (!path) {
    throw new UserError(`${named} leads outside your home folder`, { hint: "Replace the link, then run this again." });
  }
  const text = plan.text(path);
  const registry = text === undefined ? {} : parseUserJson(text, named);
  const entries = isRecord(registry) && (registry.v ?? 1) === 1 &&
    ("workspaces" in registry ? registry.workspaces : []);
  if (Array.isArray(entries)) return { path, text, roots: entries.map(rootOfEntry) };
  throw new UserError(`${named} is not a version 1 list of workspaces`, {
    hint: "Correct it or delete it, then run this again.",
  });
}

/** The registry only helps the MCP server to find a workspace, so a bad one stops nothing else. */
function usableRegistry(plan: Plan): Registry | undefined {
  return orWarn(plan, "Your list of workspaces is left as it is", () => readRegistry(plan));
}

function withEntry(text: string, entry: unknown): string {
  const top = nodeAt(text, []);
  const list = nodeAt(text, [LIST]);
  if (list?.children?.length) return withMember(text, list, { value: entry });
  // With no line of its own, so that taking it out leaves the empty list as it was.
  if (list) return withSource(text, list, `[${JSON.stringify(entry)}${nodeText(text, list).slice(1)}`);
  return top ? withMember(text, top, { key: LIST, value: [entry] }) : text;
}

function withoutEntry(text: string, index: number): string {
  const node = nodeAt(text, [LIST, index]);
  return node ? withoutMember(text, node) : text;
}

export function rootsInRegistry(plan: Plan): string[] {
  return usableRegistry(plan)?.roots.flatMap((root) => root ?? []) ?? [];
}

export function planRegistration(plan: Plan, root: string, hosts: string[] = []): void {
  const registry = usableRegistry(plan);
  if (!registry || registry.roots.includes(root)) return;
  const entry = { root, added_at: timestamp(plan.env).replace(/\.\d+/, ""), added_by: "aegis init", hosts };
  const text = registry.text === undefined
    ? `${JSON.stringify({ v: 1, workspaces: [entry] }, null, 2)}\n`
    : withEntry(registry.text, entry);
  plan.write(registry.path, text, "let the MCP server find this workspace");
}

export function planDeregistration(plan: Plan, root: string): void {
  const registry = usableRegistry(plan);
  if (!registry?.text || !registry.roots.includes(root)) return;
  const { path, roots } = registry;
  const text = roots.reduceRight(
    (rest: string, listed, index) => listed === root ? withoutEntry(rest, index) : rest,
    registry.text,
  );
  const purpose = "forget this workspace";
  const holdsNothing = /^\{\s*"v": 1,\s*"workspaces": \[\s+\]\s*\}\s*$/.test(text);
  if (holdsNothing && !lstat(userPath(plan.env, "workspaces") ?? path)?.isSymlink) plan.remove(path, purpose);
  else plan.write(path, text, purpose);
}
