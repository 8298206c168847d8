// The record says what each of an agent's calls changed in a work tree. It tells the agent's work from the user's, and
// it is what `aegis undo` restores. A snapshot (`snapshot.ts`) is taken before and after each call that can write
// (`calls.ts`), and their difference is a restore point (`points.ts`).
//
// This file is where one workspace's record lies: under `~/.aegis/`, so that it adds nothing to the repository and
// outlives it. Content is stored once, under its hash.
import { shortName, statePath, userPath } from "../../repo/stored_files.ts";
import { type Workspace, workspaceAt } from "../../repo/workspace.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt, messageOf, UserError } from "../../system/errors.ts";
import { listFolder, lstat, readBytes, readText, tryRemove, writeAtomic } from "../../system/files.ts";
import { fieldsOf, hasShape, type Shape, tryParseJson } from "../../system/shape.ts";

const MIB = 1024 * 1024;
const TIDY_EVERY_MS = 6 * 60 * 60 * 1000;

export const LIMITS = {
  days: 7,
  fileBytes: 10 * MIB,
  /** Well below the total, so that a folder of images leaves room for the changes of other files. */
  snapshotBytes: 200 * MIB,
  snapshotFiles: 50_000,
  totalBytes: 500 * MIB,
};

interface Summary {
  root: string;
  /** From the git top to the root. */
  prefix?: string;
  /** Bytes in use, as far as writers have counted since the last tidying. */
  used: number;
  tidied: number;
}

const SUMMARY = "workspace.json";
const SUMMARY_SHAPE: Shape<Summary> = { root: "string", used: "number", tidied: "number" };

/** Counted as a disk counts, the rewriting of a small file leaves the summary as it is. */
function inBlocks(bytes: number): number {
  return Math.ceil(bytes / 4096) * 4096;
}

function readJson<Value>(path: string, shape: Shape<Value>): Value | undefined {
  const value = tryParseJson(readText(path));
  return fieldsOf(value).v === 1 && hasShape(value, shape) ? value : undefined;
}

/** The roots of the workspaces whose record holds this file. */
export function rootsRecorded(env: Environment, file = SUMMARY): string[] {
  const all = userPath(env, "record");
  return (all ? listFolder(all) : []).flatMap(({ name }) =>
    (lstat(`${all}/${name}/${file}`) && readJson(`${all}/${name}/${SUMMARY}`, SUMMARY_SHAPE)?.root) ?? []
  );
}

/** The workspace of a recorded root. A repository that has gone from inside another is not a folder of that one. */
export function workspaceOfRecord(env: Environment, root: string): Workspace {
  const workspace = workspaceAt(env, root);
  const summary = workspace.prefix && readJson(`${userPath(env, "record", shortName(root))}/${SUMMARY}`, SUMMARY_SHAPE);
  return summary && summary.prefix === "" ? { ...workspace, repository: undefined, prefix: "" } : workspace;
}

export class Store {
  folder: string;
  /** Why something could not be recorded, as on a full disk. */
  fault: string | undefined;
  private added = 0;

  constructor(readonly workspace: Workspace) {
    const atHome = userPath(workspace.env, "record", shortName(workspace.root));
    const inGit = () => statePath(workspace, "record");
    this.folder = atHome && (lstat(atHome) || !lstat(inGit())) ? atHome : inGit();
  }

  /** Undefined when it is absent or damaged. */
  read<Value>(name: string, shape: Shape<Value>): Value | undefined {
    return readJson(`${this.folder}/${name}`, shape);
  }

  /** What cannot be replaced is removed, since an outdated snapshot would give the user's work to the agent. */
  write(name: string, value: object): void {
    if (!this.put(name, JSON.stringify({ v: 1, ...value }))) this.remove(name);
  }

  list(folder: string): string[] {
    return listFolder(`${this.folder}/${folder}`).map(({ name }) => `${folder}/${name}`);
  }

  /** When it was written. Undefined if it is absent. */
  timeOf(name: string): number | undefined {
    return lstat(`${this.folder}/${name}`)?.mtime?.getTime();
  }

  newestFirst(...folders: string[]): string[] {
    const files = folders.flatMap((folder) => this.list(folder)).map((name) => ({
      name,
      time: this.timeOf(name) ?? 0,
    }));
    return files.sort((a, b) => b.time - a.time).map(({ name }) => name);
  }

  remove(name: string): void {
    this.added -= this.roomOf(name);
    tryRemove(`${this.folder}/${name}`);
  }

  objectFile(id: string): string {
    return `${this.folder}/objects/${id}`;
  }

  /** Undefined if it is absent. */
  objectSize(id: string): number | undefined {
    return lstat(this.objectFile(id))?.size;
  }

  readObject(id: string): Uint8Array | undefined {
    return readBytes(this.objectFile(id));
  }

  /** False when it could not be stored. */
  writeObject(id: string, content: Uint8Array | string): boolean {
    return this.put(`objects/${id}`, content);
  }

  private roomOf(name: string): number {
    return inBlocks(attempt(() => lstat(`${this.folder}/${name}`))?.size ?? 0);
  }

  private put(name: string, content: Uint8Array | string): boolean {
    try {
      const replaced = this.roomOf(name);
      writeAtomic(`${this.folder}/${name}`, content, { mode: 0o600, durable: false });
      this.added += inBlocks(content.length) - replaced;
      return true;
    } catch (error) {
      this.fault ??= messageOf(error);
      return false;
    }
  }

  private openLock(): Deno.FsFile {
    Deno.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return Deno.openSync(`${this.folder}/lock`, { write: true, create: true, mode: 0o600 });
  }

  /** All reading and writing of the record happens in here, since sessions and subagents share it. */
  async locked<Result>(work: () => Promise<Result> | Result): Promise<Result> {
    let lock: Deno.FsFile;
    try {
      lock = this.openLock();
    } catch (cause) {
      if (lstat(this.folder)) {
        throw new UserError(`Cannot write ${this.folder}`, {
          cause,
          reason: "write_failed",
          hint: "An agent's sandbox may forbid that. Then run this in your own terminal.",
        });
      }
      // A container's home may be read-only.
      this.folder = statePath(this.workspace, "record");
      lock = this.openLock();
    }
    try {
      await lock.lock(true);
      const result = await work();
      await this.account();
      return result;
    } finally {
      lock.close();
    }
  }

  private async account(): Promise<void> {
    const { env, root, prefix } = this.workspace;
    const known = this.read(SUMMARY, SUMMARY_SHAPE);
    const summary = { root, prefix, used: (known?.used ?? 0) + this.added, tidied: known?.tidied ?? env.now() };
    const isDue = summary.used > LIMITS.totalBytes || env.now() - summary.tidied > TIDY_EVERY_MS;
    if (isDue) Object.assign(summary, { used: (await import("./tidy.ts")).tidy(this), tidied: env.now() });
    if (isDue || !known || this.added !== 0) this.write(SUMMARY, summary);
    this.added = 0;
  }
}
