// The one place where set-up commands write: check, back up, then change every file or none. Several renames cannot be
// made one, so the intent is kept on disk meanwhile, and the next run undoes a plan that was cut off half-way. No
// planner has to know every state that its own plan passes through.
import type { Environment } from "../../system/environment.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { lstat, realPath, TemporaryFile, tryRemove, writeAtomic } from "../../system/files.ts";
import { sha256Hex } from "../../system/hash.ts";
import { ancestors, below, dirname } from "../../system/paths.ts";
import { hasEnded } from "../../system/processes.ts";
import { removeLeftovers } from "../../system/temporary.ts";
import { dropExpiredBackups, newBackupFolder, placeInBackup } from "./backups.ts";
import { type FileEntry, isSameEntry, Plan, type PlannedChange, readEntry } from "./plan.ts";

interface Intent {
  v: 1;
  writer: number;
  time: number;
  backup: string | undefined;
  /** The deepest first. */
  newFolders: string[];
  /** `before` and `after` are digests. */
  steps: { path: string; before: string; after: string }[];
}

function entryDigest(entry: FileEntry | undefined): string {
  if (!entry) return "absent";
  return entry.kind === "link" ? `link to ${entry.target}` : sha256Hex(entry.bytes);
}

function recordIntent(
  file: string,
  changes: PlannedChange[],
  more: Pick<Intent, "backup" | "newFolders">,
): void {
  const steps = changes.map(({ path, before, after }) => ({
    path,
    before: entryDigest(before),
    after: entryDigest(after),
  }));
  const intent: Intent = { v: 1, writer: Deno.pid, time: Date.now(), ...more, steps };
  try {
    writeAtomic(file, JSON.stringify(intent), { mode: 0o600 });
  } catch {
    // A plan that only adds files needs no home. Each file is still written whole.
  }
}

function fill(draft: TemporaryFile, entry: FileEntry): void {
  if (entry.kind === "file") return draft.write(entry.bytes, { mode: entry.mode });
  Deno.mkdirSync(dirname(draft.path), { recursive: true });
  Deno.symlinkSync(entry.target, draft.path, { type: "file" });
}

function putEntry(path: string, entry: FileEntry | undefined): void {
  if (!entry) return Deno.removeSync(path);
  const draft = new TemporaryFile(path);
  try {
    fill(draft, entry);
    draft.publish();
  } finally {
    draft.discard();
  }
}

function requireUnchanged({ path, before }: PlannedChange): void {
  if (realPath(dirname(path)) === dirname(path) && isSameEntry(readEntry(path), before)) return;
  throw new UserError(`${path} changed after the plan was made, so nothing was written`, {
    reason: "changed_since_plan",
    hint: "Run the command again.",
  });
}

/** The old files go to a folder that only the user can read. */
function backUp(env: Environment, changes: PlannedChange[]): string | undefined {
  const replaced = changes.filter(({ before }) => before);
  if (replaced.length === 0) return undefined;
  const folder = newBackupFolder(env);
  const hint = "Set HOME to a folder that you can write to, then try again.";
  if (!folder) throw new UserError("There is no home folder to keep backups in", { hint, reason: "backup_failed" });
  try {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    dropExpiredBackups(env);
    for (const { path, before } of replaced) putEntry(placeInBackup(folder, path), before);
  } catch (cause) {
    throw new UserError(`Cannot back up, so nothing was written: ${messageOf(cause)}`, {
      hint,
      cause,
      reason: "backup_failed",
    });
  }
  return folder;
}

function prune(folders: string[]): void {
  for (const folder of folders) {
    try {
      if (lstat(folder)?.isDirectory) Deno.removeSync(folder);
    } catch {
      // It holds somebody's files.
    }
  }
}

/** The latest first. It stops at a failure, since an earlier step may hold the only copy of what that one replaced. */
function undo(done: PlannedChange[]): string[] {
  for (const [index, { path, before }] of done.entries()) {
    try {
      putEntry(path, before);
    } catch {
      return done.slice(index).map(({ path }) => path);
    }
  }
  return [];
}

interface Failure {
  path: string | undefined;
  cause: unknown;
  /** What was changed, and could not be put back. */
  stuck: string[];
}

/** Every draft is written before the first is renamed, so that a full disk stops it while there is nothing to undo. */
function writeAllOrNone(changes: PlannedChange[]): Failure | undefined {
  const steps = changes.map((change) => ({ ...change, draft: new TemporaryFile(change.path) }));
  const done: PlannedChange[] = [];
  let step: typeof steps[number] | undefined;
  try {
    for (step of steps) if (step.after) fill(step.draft, step.after);
    for (step of steps) {
      if (step.after) step.draft.publish();
      else Deno.removeSync(step.path);
      done.unshift(step);
    }
    return undefined;
  } catch (cause) {
    for (const { draft } of steps) draft.discard();
    return { path: step?.path, cause, stuck: undo(done) };
  }
}

function writeInTurn(changes: PlannedChange[], emptied: string[]): Failure | undefined {
  const [free, blocked] = [changes.filter((one) => !one.isBlocked), changes.filter((one) => one.isBlocked)];
  const early = writeAllOrNone(free);
  if (early || blocked.length === 0) return early;
  prune(emptied);
  const folders = missingFolders(blocked.map(({ path }) => path));
  const late = writeAllOrNone(blocked);
  if (!late) return undefined;
  prune(folders);
  return { ...late, stuck: [...late.stuck, ...undo(free.toReversed())] };
}

function writeFailed({ path, cause, stuck }: Failure, backup: string | undefined): UserError {
  const outcome = stuck.length > 0 ? `and cannot undo the change to ${stuck.join(", ")}` : "so nothing was changed";
  const copies = stuck.length > 0 && backup ? ` The old files are in ${backup}.` : "";
  return new UserError(`Cannot write ${path}, ${outcome}: ${messageOf(cause)}`, {
    reason: "write_failed",
    hint: `Check that folder's permissions and the free disk space, then try again.${copies}`,
    cause,
  });
}

/** The deepest first. */
function missingFolders(paths: string[]): string[] {
  const folders = new Set(paths.flatMap((path) => ancestors(dirname(path))));
  return [...folders].filter((folder) => !lstat(folder)).sort((a, b) => b.length - a.length);
}

function erase(path: string): void {
  try {
    if (lstat(path)) Deno.removeSync(path, { recursive: true });
  } catch (cause) {
    const hint = "Check its permissions, then run the command again.";
    throw new UserError(`Cannot delete ${path}: ${messageOf(cause)}`, { reason: "write_failed", hint, cause });
  }
}

function thinOut(backup: string, paths: string[], kept: Set<string>): void {
  for (const copy of paths.filter((path) => !kept.has(path)).map((path) => placeInBackup(backup, path))) {
    erase(copy);
    prune(ancestors(dirname(copy)).filter((folder) => below(backup, folder) !== undefined));
  }
}

/** Gives the folder of the backups, if one is kept. With `intentFile`, `undoInterrupted` can follow a kill. */
export function applyPlan(plan: Plan, intentFile?: string): string | undefined {
  // New files first and deletions last, so that a crash never leaves a moved file in neither place.
  const rank = ({ before, after }: PlannedChange) => !before ? 0 : after ? 1 : 2;
  const changes = plan.changes.sort((a, b) => rank(a) - rank(b));
  changes.filter(({ isBlocked }) => !isBlocked).forEach(requireUnchanged);
  const backup = plan.needsBackup ? backUp(plan.env, changes) : undefined;
  for (const prepare of plan.preparations) prepare();
  const paths = changes.map(({ path }) => path);
  const newFolders = missingFolders(paths);
  const ownFolders = missingFolders(intentFile ? [intentFile] : []);
  if (intentFile) recordIntent(intentFile, changes, { backup, newFolders });

  const failure = writeInTurn(changes, plan.foldersToPrune);
  new Set([...paths, ...intentFile ? [intentFile] : []].map(dirname)).forEach(removeLeftovers);
  prune(failure ? newFolders : plan.foldersToPrune);
  if (intentFile && !failure?.stuck.length) tryRemove(intentFile);
  prune(ownFolders);
  if (backup && plan.keptInBackup && !failure?.stuck.length) thinOut(backup, paths, plan.keptInBackup);
  if (failure) throw writeFailed(failure, backup);
  for (const path of plan.erasures.keys()) erase(path);
  return backup && lstat(backup) ? backup : undefined;
}

/** Far longer than any plan takes to write. It decides where the system cannot tell, or has reused the writer's id. */
const LONGEST_WRITE_MS = 10_000;

/** Undefined once the work is whole, or somebody has changed one of the files or its backup: what they did stands. */
function planUndo(env: Environment, { steps, backup, newFolders }: Intent): Plan | undefined {
  const plan = new Plan(env, "");
  if (steps.every(({ path, after }) => entryDigest(plan.entry(path)) === after)) return undefined;
  for (const { path, before, after } of steps) {
    const old = backup ? readEntry(placeInBackup(backup, path)) : undefined;
    const isAsLeft = realPath(dirname(path)) === dirname(path) &&
      [before, after].includes(entryDigest(plan.entry(path)));
    if (!isAsLeft || entryDigest(old) !== before) return undefined;
    plan.put(path, old, "undo");
  }
  plan.foldersToPrune.push(...newFolders);
  return plan;
}

function readUndo(env: Environment, file: string): { intent: Intent; plan: Plan | undefined } | undefined {
  try {
    const intent: Intent = JSON.parse(Deno.readTextFileSync(file));
    return intent.v === 1 ? { intent, plan: planUndo(env, intent) } : undefined;
  } catch {
    return undefined; // it is damaged, or a folder stands where a file did
  }
}

function isStillWriting({ writer, time }: Intent): boolean {
  return writer !== Deno.pid && Date.now() - time < LONGEST_WRITE_MS && !hasEnded(writer);
}

/** Whether any file was put back. The intent goes last, so this too may be cut off. */
export function undoInterrupted(env: Environment, file: string): boolean {
  const { intent, plan } = readUndo(env, file) ?? {};
  if (intent && isStillWriting(intent)) return false;
  new Set(intent?.steps.map(({ path }) => dirname(path))).forEach(removeLeftovers);
  if (plan) applyPlan(plan);
  tryRemove(file);
  return plan !== undefined && plan.changes.length > 0;
}
