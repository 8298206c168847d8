// Version 3 kept its evidence as signals in the work tree. They become outcomes in this clone's ledger. No other clone
// sees that, so committed signals stay where they are, for each teammate's `aegis migrate` to take in.
import { readBlobs } from "../../repo/git/blobs.ts";
import { indexEntries, literalPathspecs, treeEntries } from "../../repo/git/listing.ts";
import { isShallow } from "../../repo/git/refs.ts";
import { tryGit } from "../../repo/git/run.ts";
import type { Plan } from "../../repo/plan/plan.ts";
import { CONFIG_PATH, ledgerOf } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { UserError } from "../../system/errors.ts";
import { listFolder } from "../../system/files.ts";
import { fieldsOf, tryParseJson } from "../../system/shape.ts";
import { plural } from "../../system/text.ts";
import { importOutcomeLines } from "./ledger.ts";
import { isPlainFile, orLeave } from "./version_3.ts";

export const SIGNAL_FOLDERS = [".aegis/evidence", ".aegis/telemetry", ".soma/evidence"];

const MAX_BYTES = 256 * 1024 * 1024;

const OUTCOMES = new Map([["tp", "tp"], ["success", "tp"], ["fp", "fp"], ["failure", "fp"], ["trigger", "trigger"]]);

/** As a row of the version 4 ledger. A signal with no event id is known by its whole line. */
function rowOf(line: string): { rule: string; key: string } | undefined {
  const { rule_id, cell, signal, timestamp: ts, event_id, source, metadata } = fieldsOf(tryParseJson(line));
  const rule = rule_id ?? cell;
  const outcome = typeof signal === "string" && OUTCOMES.get(signal);
  if (typeof rule !== "string" || !outcome) return undefined;
  const rest = { outcome, ts, source, weight: fieldsOf(metadata).credit_weight };
  return { rule, key: String(event_id || line), ...rest };
}

/** Undefined for a damaged archive. */
async function linesOf(name: string, bytes: Uint8Array): Promise<string[] | undefined> {
  const stream = new Blob([bytes.slice()]).stream();
  const plain = name.endsWith(".gz") ? stream.pipeThrough(new DecompressionStream("gzip")) : stream;
  const text = await new Response(plain).text().catch(() => undefined);
  return text?.split("\n").map((line) => line.trim()).filter(Boolean);
}

export function isSignalFile(name: string): boolean {
  const folder = /^(.*?)\/(signals\.jsonl|archive\/[^/]*\.jsonl(\.gz)?)$/.exec(name)?.[1];
  return SIGNAL_FOLDERS.includes(folder ?? "");
}

/** Those of the commit before the migration, which may have deleted them. */
async function* signalsInHistory({ repository, prefix }: Workspace): AsyncGenerator<string> {
  if (!repository) return;
  const log = [
    "log",
    "--no-follow",
    "--no-renames",
    "--diff-filter=A",
    "--format=%P",
    "--ignore-missing",
    "HEAD",
    ...literalPathspecs(prefix, [CONFIG_PATH]),
  ];
  const parent = tryGit(repository, log)?.trim().split("\n").at(-1)?.split(" ")[0];
  if (parent === "" && isShallow(repository)) {
    throw new UserError("this clone is shallow", { hint: "Run `git fetch --unshallow`, then migrate again." });
  }
  const files = parent
    ? treeEntries(repository, parent, prefix, ".jsonl").filter(({ path }) => isSignalFile(path))
    : [];
  for await (const [{ path }, { bytes }] of readBlobs(repository, files, MAX_BYTES)) {
    yield* (bytes && await linesOf(path, bytes)) ?? [];
  }
}

/** Gives the file's lines. It goes only if no other clone has it and every line was understood. */
async function planSignalFile(plan: Plan, name: string, isTracked: boolean): Promise<string[]> {
  const path = `${plan.root}/${name}`;
  const entry = orLeave(plan, name, () => plan.entry(path));
  if (entry?.kind !== "file") return [];
  const lines = await linesOf(name, entry.bytes);
  const unread = lines?.filter((line) => !rowOf(line)).length;
  if (!lines || unread) {
    const part = unread ? plural(unread, "line") : "the content";
    plan.warn(`Cannot read ${part} of ${name}, so the file is left`, "Correct it, then migrate again.");
  } else if (isTracked) {
    plan.inform(`${name} is committed, so it stays`, "Each teammate's `aegis migrate --apply` takes it in once.");
  } else plan.remove(path, `${plural(lines.length, "signal")} for the ledger`);
  return lines ?? [];
}

/** Gives the step that writes the ledger, since there may be signals to take in although no file changes. */
export async function planSignalMigration(plan: Plan, workspace: Workspace): Promise<() => void> {
  const { root, repository, prefix } = workspace;
  const tracked = new Set(repository ? indexEntries(repository, prefix, ".jsonl").map(({ path }) => path) : []);
  const names = SIGNAL_FOLDERS.flatMap((folder) => [
    ...listFolder(`${root}/${folder}/archive`).map(({ name }) => `${folder}/archive/${name}`),
    `${folder}/signals.jsonl`,
  ]).filter((name) => isSignalFile(name) && isPlainFile(root, name));
  const rows = new Map<string, string>();
  const take = (line: string) => {
    const row = rowOf(line);
    const identity = `${row?.rule}\0${row?.key}`;
    if (row && !rows.has(identity)) rows.set(identity, JSON.stringify(row));
  };
  // What all clones share comes first, so that each keeps the same one of two signals with one id.
  try {
    for await (const line of signalsInHistory(workspace)) take(line);
  } catch (error) {
    // A partial or shallow clone may lack them.
    if (!(error instanceof UserError)) throw error;
    plan.warn(`Cannot look for signals in git's history: ${error.message}`, error.hint);
  }
  for (const name of names) (await planSignalFile(plan, name, tracked.has(name))).forEach(take);
  if (rows.size === 0) return () => {};
  plan.inform(`This clone's ledger takes in those that it lacks of ${plural(rows.size, "distinct signal")}`);
  const importSignals = () => importOutcomeLines(ledgerOf(workspace), [...rows.values()]);
  plan.preparations.push(importSignals);
  return importSignals;
}
