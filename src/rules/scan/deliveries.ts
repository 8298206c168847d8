// A delivery is one batch of rules shown to an agent: how much it may hold, and the record that it was made.
import type { Config } from "../../repo/config.ts";
import { dropOlderThan, shortName, statePath } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { DAY_MS, type Environment } from "../../system/environment.ts";
import { listFolder, stat, tryRemove } from "../../system/files.ts";
import { appendRows, readRows } from "../../system/journal.ts";
import { hasPredicates, isMandatoryProse, type Rule } from "../rule.ts";
import type { Match, RuleSelection } from "./selection.ts";

export interface Budget {
  maxTokens: number;
  /** For a host that cuts longer text. */
  maxBytes?: number;
  /** Of rules that are served with their text. Those that get one line do not count. */
  maxRules?: number;
  maxMandatory?: number;
}

const TOKENS_VARIABLE = "AEGIS_MAX_JIT_TOKENS";

function tokensFromEnvironment(env: Environment): number | undefined {
  const value = env.variable(TOKENS_VARIABLE)?.trim() ?? "";
  return /^\d{1,9}$/.test(value) && Number(value) > 0 ? Number(value) : undefined;
}

/** The environment beats the config. */
export function budgetOf(env: Environment, { jit: { maxTokens, maxRules, maxMandatory } }: Config): Budget {
  return { maxTokens: tokensFromEnvironment(env) ?? maxTokens, maxRules, maxMandatory };
}

export function budgetWarnings(env: Environment): string[] {
  const value = env.variable(TOKENS_VARIABLE);
  if (!value || tokensFromEnvironment(env) !== undefined) return [];
  return [`${TOKENS_VARIABLE} is ignored: "${value}" is not a whole number above 0.`];
}

/**
 * An edited rule has not been seen. Two things count apart from a rule's text: the one `line` of a rule that is
 * still owed in full, and what a rule says of `commands`.
 */
export function deliveryKey({ path, digest }: Rule, part?: "line" | "commands"): string {
  return `${path} ${digest.slice(0, 12)}${part ? ` ${part}` : ""}`;
}

export function keyOf({ rule, files, isPending }: Match): string {
  return deliveryKey(rule, files.length === 0 ? "commands" : isPending && !hasPredicates(rule) ? "line" : undefined);
}

/** A line says what a predicate refuses, but is no more than the start of a rule that is only prose. */
export function deliveredKeys({ served, summarised }: RuleSelection): string[] {
  return [
    ...served.map(keyOf),
    ...summarised.map((match) => isMandatoryProse(match.rule) ? deliveryKey(match.rule, "line") : keyOf(match)),
  ];
}

export function deliveredIds({ served, summarised }: RuleSelection): string[] {
  return [...served, ...summarised].map(({ rule }) => rule.id);
}

/** A scan cannot know its agent, so the first hook to run afterwards claims what it showed. */
export function recordScan(workspace: Workspace, selection: RuleSelection): void {
  const folder = statePath(workspace, "scans");
  // What an agent's host has loaded, that agent's own hook knows best.
  const served = selection.served.filter(({ rule, loadedFrom }) => !loadedFrom || hasPredicates(rule));
  const keys = deliveredKeys({ ...selection, served });
  if (keys.length === 0) return;
  // Where no hook claims them they would pile up, so scans that show the same rules share one file.
  const path = `${folder}/${shortName(keys.toSorted().join())}`;
  try {
    Deno.utimeSync(path, new Date(), new Date());
  } catch {
    dropOlderThan(folder, DAY_MS);
    appendRows(path, [{ v: 1, keys }]);
  }
}

/** The keys that scans have shown within the window and that no agent has claimed. */
export function claimScans(workspace: Workspace, windowSeconds: number): string[] {
  const folder = statePath(workspace, "scans");
  return (stat(folder)?.isDirectory ? listFolder(folder) : []).flatMap(({ name }) => {
    const path = `${folder}/${name}`;
    const age = workspace.env.now() - (stat(path)?.mtime?.getTime() ?? 0);
    const keys = readRows<{ keys: string[] }>(path, { keys: "strings" }).flatMap((row) => row.keys);
    tryRemove(path); // a parallel hook of the same agent may have been quicker
    return age <= windowSeconds * 1000 ? keys : [];
  });
}
