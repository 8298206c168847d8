// `aegis undo`: lists a workspace's restore points, and plans the way back from one.
import { workTreeStatus } from "../../repo/git/differences.ts";
import { gitCommand } from "../../repo/git/run.ts";
import { type FileEntry, Plan } from "../../repo/plan/plan.ts";
import { UserError } from "../../system/errors.ts";
import { foldersFrom, listFiles, lstat, realPath, stat } from "../../system/files.ts";
import { gitBlobId } from "../../system/hash.ts";
import { ancestors, below, dirname } from "../../system/paths.ts";
import { Calls, newestSnapshot } from "./calls.ts";
import { joined, newPointName, type Point, savedPoints, savePoint } from "./points.ts";
import { changesSince, type FileChange } from "./snapshot.ts";
import { type FileState, isFromGit, isLink, isSameState, LACKS, lookAtAll, type State } from "./states.ts";
import type { Store } from "./store.ts";

/** Where the repository was deleted outside any call, or has been cloned anew: the last known uncommitted files. */
export async function lostWithFolder(store: Store, saved: Point[]): Promise<Point[]> {
  const { repository, prefix } = store.workspace;
  const { time: taken = 0, files = [] } = newestSnapshot(store) ?? {};
  const later = saved.filter(({ ended }) => ended > taken).sort((a, b) => a.ended - b.ended);
  const time = (later.at(-1)?.ended ?? taken) + 1;
  if (repository && (stat(repository.gitDir)?.birthtime?.getTime() ?? 0) < time) return [];
  const states = new Map(files.map(({ path, state }) => [path, state]));
  for (const { path, after } of later.flatMap(({ changes }) => changes)) states.set(path, after);
  const known = [...states].flatMap(([path, state]) => state && !isFromGit(state) ? { path, state } : []);
  const edited = new Set(repository && workTreeStatus(repository, prefix).entries.map(({ path }) => path));
  const changes = (await changesSince(store, known)).filter(({ path, after }) =>
    !after || (repository && !edited.has(path))
  );
  return [{ name: "folder", time, ended: time, call: "the loss of the folder", changes, reach: "present" }];
}

/** Those that changed something, the latest first. A call that no hook saw end is compared with the present. */
export async function restorePoints(store: Store): Promise<Point[]> {
  const saved = savedPoints(store);
  const points = new Map(saved.map((point) => [point.name, point]));
  for (const file of store.list("sessions").filter((one) => one.endsWith(".turn"))) {
    for (const point of await new Calls(store, file).pointsSoFar()) {
      if (point.changes.length > 0) points.set(point.name, joined(points.get(point.name), point));
    }
  }
  const all = [...points.values(), ...await lostWithFolder(store, saved)];
  return all.filter(({ changes }) => changes.length > 0).sort((a, b) => b.time - a.time);
}

/** A committed file comes as a checkout would write it, with its line ends and filters. */
async function bytesOf(store: Store, path: string, state: FileState): Promise<Uint8Array | undefined> {
  const { repository, prefix } = store.workspace;
  const kept = state.id && !(isFromGit(state) && repository) ? store.readObject(state.id) : undefined;
  if (kept && await gitBlobId(kept, state.id.length === 64 ? "SHA-256" : "SHA-1") === state.id) return kept;
  if (!state.id || !repository) return undefined;
  const form = isFromGit(state) && !isLink(state) ? ["--filters", `--path=${prefix}${path}`] : ["blob"];
  const { success, stdout } = gitCommand(repository, ["cat-file", ...form, state.id], { readsWorkTree: true })
    .outputSync();
  return success ? stdout : undefined;
}

function entryOf(state: FileState, bytes: Uint8Array, present: State): FileEntry {
  if (isLink(state)) return { kind: "link", target: new TextDecoder().decode(bytes) };
  const keepsMode = isFromGit(state) && present && isSameState({ ...present, id: state.id }, state);
  return { kind: "file", bytes, mode: (keepsMode ? present : state).mode & 0o7777 };
}

interface Obstacle {
  why: string;
  /** The paths that would have to go. */
  files: string[];
  folders: string[];
}

/** What keeps a file from being written at its place. */
function obstacleTo(root: string, path: string): Obstacle | undefined {
  const file = `${root}/${path}`;
  const folders = ancestors(dirname(file)).filter((folder) => below(root, folder));
  const blocking = folders.findLast((folder) => lstat(folder)?.isDirectory === false);
  if (blocking || realPath(dirname(file)) !== dirname(file)) {
    const name = below(root, blocking ?? root) ?? "";
    return { why: `${name} is no folder now`, files: [name], folders: [] };
  }
  if (!lstat(file)?.isDirectory) return undefined;
  const files = listFiles(file).map((name) => `${path}/${name}`);
  return { why: "a folder is there now", files, folders: foldersFrom(file) };
}

function chosen({ name, changes }: Point, paths: string[]): FileChange[] {
  const isUnder = (named: string) => ({ path }: FileChange) => named === "" || below(named, path) !== undefined;
  const unknown = paths.find((named) => !changes.some(isUnder(named)));
  if (unknown !== undefined) {
    throw new UserError(`That call did not change ${unknown}`, {
      reason: "not_in_point",
      hint: `\`aegis undo ${name} --dry-run\` lists what it changed.`,
    });
  }
  return paths.length === 0 ? changes : changes.filter((change) => paths.some((named) => isUnder(named)(change)));
}

const REACHES = {
  present: "No record was made after that call, so this compares with the present.",
  while_running: "That call left something running, so this holds all that changed meanwhile, by your hand too.",
  next_record: "No record was made right after that call, so this compares with the next one.",
};

/** `paths` are relative to the root. Applying the plan first saves `redo`, the point that undoes it. */
export async function planUndo(store: Store, point: Point, paths: string[]): Promise<{ plan: Plan; redo: string }> {
  const { env, root } = store.workspace;
  const plan = new Plan(env, root);
  const changes = chosen(point, paths);
  const present = await lookAtAll(store, changes.map(({ path }) => path));
  const undone: FileChange[] = [];
  const removed = new Set<string>();
  const emptied: string[] = [];
  // Deletions come first, since they can clear the way for a file.
  for (
    const { path, before, after, isMovedIn } of changes.toSorted((a, b) => Number(!!a.before) - Number(!!b.before))
  ) {
    const now = present.get(path) ?? null;
    if (isSameState(now, before)) continue;
    const obstacle = obstacleTo(root, path);
    const bytes = before && await bytesOf(store, path, before);
    if (obstacle && !obstacle.files.every((file) => removed.has(file))) {
      plan.warn(
        `${path} is not restored: ${obstacle.why}.`,
        `Once that is gone, run \`aegis undo ${point.name}\` again.`,
      );
    } else if (before && !bytes) {
      const why = before.lack ? `it ${LACKS[before.lack]}, so no copy was kept` : "neither Aegis nor git still has it";
      plan.warn(`${path} cannot be restored: ${why}.`, "");
    } else if (isMovedIn && !paths.includes(path)) {
      const help = `Move it back yourself or, to delete it, name it after \`aegis undo ${point.name}\`.`;
      plan.warn(
        `${path} is left as it is: that call only moved it here, or brought it to light, from where nothing is recorded.`,
        help,
      );
    } else if (now?.lack && !paths.includes(path)) {
      const help = `To lose it for good, name it after \`aegis undo ${point.name}\`.`;
      plan.warn(`${path} is left as it is: it ${LACKS[now.lack]}, so this could not be undone.`, help);
    } else {
      const purpose = isSameState(now, after) ? "" : "changed since that call";
      const entry = before && bytes ? entryOf(before, bytes, now) : undefined;
      if (entry && obstacle) plan.putOnceFree(`${root}/${path}`, entry, purpose);
      else plan.put(`${root}/${path}`, entry, purpose);
      if (!entry) removed.add(path);
      emptied.push(...entry ? obstacle?.folders ?? [] : ancestors(dirname(`${root}/${path}`)));
      undone.push({ path, before: now, after: before });
    }
  }
  if (point.reach) plan.inform(REACHES[point.reach], "It may hold changes that the call did not make.");
  if (point.formerHead) {
    plan.inform(`That call moved HEAD from ${point.formerHead.slice(0, 10)}. Only files are restored, not commits.`);
  }
  plan.foldersToPrune.push(
    ...[...new Set(emptied)].filter((folder) => below(root, folder)).sort((a, b) => b.length - a.length),
  );
  const redo = { name: newPointName(), call: `aegis undo ${point.name}`, changes: undone, isUndo: true };
  plan.needsBackup = false;
  plan.preparations.push(() => {
    savePoint(store, { ...redo, time: env.now(), ended: env.now() });
    if (store.fault === undefined) return;
    throw new UserError(`Cannot keep the present files, so nothing was changed: ${store.fault}`, {
      reason: "backup_failed",
      hint: "Free some disk space, then try again.",
    });
  });
  return { plan, redo: redo.name };
}
