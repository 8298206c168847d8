// What stands at one path at one time: the hash of its content, which is kept in the store where it may be.
import type { Entry } from "../../repo/git/listing.ts";
import { git } from "../../repo/git/run.ts";
import { shortName } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { memoized, tally } from "../../system/collections.ts";
import { attempt } from "../../system/errors.ts";
import { changeSignature, lstat, readText, realPath } from "../../system/files.ts";
import { gitBlobId } from "../../system/hash.ts";
import { dirname } from "../../system/paths.ts";
import { decodeText, looksBinary, REPLACEMENT } from "../../system/text.ts";
import { holdsSecret } from "./secret_files.ts";
import { LIMITS, type Store } from "./store.ts";

/** Why content is not kept, in words that follow a file's name. */
export const LACKS = {
  secret: "may hold a secret",
  large: `is over ${LIMITS.fileBytes / 1024 / 1024} MiB`,
  full: "did not fit in the restore point",
  unreadable: "could not be read",
  misnamed: "has a name that is not UTF-8",
  unwritten: "could not be stored",
};

export interface FileState {
  /** Git's id for the content, so that it compares with a commit's. Empty for a file that was not read. */
  id: string;
  /** The type and the permissions, as `stat` gives them. */
  mode: number;
  /** The size, the time of writing and the inode. Absent for a state that is known from a commit. */
  stamp?: string;
  /** While a file has this signature, it need not be read again. */
  signature?: string;
  lack?: keyof typeof LACKS;
}

/** Null where no file is. */
export type State = FileState | null;

const LINK = 0o120000;
const FILE = 0o100000;

export function isLink({ mode }: FileState): boolean {
  return (mode & LINK) === LINK;
}

export function isFromGit({ stamp }: FileState): boolean {
  return stamp === undefined;
}

export function stateOfEntry(entry: Entry | undefined): State {
  return entry && entry.mode !== "160000" ? { id: entry.oid, mode: parseInt(entry.mode, 8) } : null;
}

export function hasSameContent(a: State, b: State): boolean {
  if (!a || !b) return a === b;
  return a.id && b.id ? a.id === b.id : a.stamp === b.stamp;
}

export function isSameState(a: State, b: State): boolean {
  if (!a || !b) return a === b;
  // Of a file's permissions, git knows only whether its owner may run it.
  const known = isFromGit(a) || isFromGit(b) ? LINK | 0o100 : ~0;
  return hasSameContent(a, b) && (a.mode & known) === (b.mode & known);
}

/** What a formatter changes is left out, so that it does not make a line somebody else's. Empty for a blank line. */
export function lineKeys(text: string): string[] {
  return text.split("\n").map((line) => line.replace(/[\s'"`;,]/g, "")).map((line) => line && shortName(line).slice(8));
}

/** How often each of these keys occurs, blank lines aside. */
export function lineCounts(keys: string[] = []): Map<string, number> {
  return tally(keys.filter(Boolean), (key) => key);
}

/** The object that stands in for a text which may not be kept. It still tells whose each line is. */
export function lineKeysObject(id: string): string {
  return `${id}.lines`;
}

const usesSha256 = memoized(({ repository }: Workspace) =>
  repository !== undefined && /^\s*objectformat\s*=\s*sha256/im.test(readText(`${repository.commonDir}/config`) ?? "")
);

/** Empty where HEAD lacks the file. */
export function committedText({ repository, prefix }: Workspace, path: string): string {
  return repository && attempt(() => git(repository, ["cat-file", "blob", `HEAD:${prefix}${path}`])) || "";
}

async function keep(store: Store, path: string, id: string, bytes: Uint8Array): Promise<FileState["lack"]> {
  // Objects are not flushed, so a crash can leave one short.
  if (store.objectSize(id) === bytes.length) return undefined;
  const text = decodeText(bytes);
  if (!await holdsSecret(path, text, () => committedText(store.workspace, path))) {
    return store.writeObject(id, bytes) ? undefined : "unwritten";
  }
  if (!looksBinary(text)) store.writeObject(lineKeysObject(id), lineKeys(text).join("\n"));
  return "secret";
}

/** Undefined for a folder or a device too, and for a path that leads through a file or may not be entered. */
export function fileInfo({ root }: Workspace, path: string): Deno.FileInfo | undefined {
  const info = attempt(() => lstat(`${root}/${path}`));
  return info?.isFile || info?.isSymlink ? info : undefined;
}

/** `fileInfo` for many paths. As for git, nothing stands below a link that has taken a folder's place. */
export function fileInfos(workspace: Workspace, paths: string[]): (Deno.FileInfo | undefined)[] {
  const { root } = workspace;
  const folders = [...new Set(paths.map((path) => dirname(`${root}/${path}`)))];
  const linked = new Set(folders.filter((folder) => folder !== root && attempt(() => realPath(folder)) !== folder));
  return paths.map((path) => linked.has(dirname(`${root}/${path}`)) ? undefined : fileInfo(workspace, path));
}

interface Looking {
  info: Deno.FileInfo | undefined;
  /** An earlier state of the same path, which may spare the reading. */
  earlier?: State;
  /** The snapshot has no room for it. */
  isFull?: boolean;
  /** Only its hash is wanted. */
  keeps?: boolean;
}

/** The present state of a path. Its content is then in the store, unless the state says why not. */
export async function lookAt(store: Store, path: string, looking: Looking): Promise<State> {
  const { info, earlier, isFull, keeps = true } = looking;
  if (!info) return null;
  const mode = info.isSymlink ? LINK : FILE | (info.mode ?? 0o644) & 0o7777;
  const signature = changeSignature(info);
  const unread = { id: "", mode, stamp: `${info.size}:${info.mtime?.getTime()}:${info.ino}` };
  if (info.size > LIMITS.fileBytes || isFull) return { ...unread, lack: isFull ? "full" : "large" };
  if (signature && earlier?.signature === signature && earlier.mode === mode) return earlier;
  const file = `${store.workspace.root}/${path}`;
  const bytes = attempt(() =>
    info.isSymlink ? new TextEncoder().encode(Deno.readLinkSync(file)) : Deno.readFileSync(file)
  );
  if (!bytes) return { ...unread, lack: "unreadable" };
  const id = await gitBlobId(bytes, usesSha256(store.workspace) ? "SHA-256" : "SHA-1");
  if (!keeps) return { ...unread, id };
  const lack = await keep(store, path, id, bytes);
  return { ...unread, id, lack, signature: lack === "unwritten" ? undefined : signature };
}

/** Of a new file that git lists under a name which cannot be opened. It is known only to be there. */
export function misnamedState(path: string): State {
  return path.includes(REPLACEMENT) ? { id: "", mode: FILE | 0o644, stamp: `0:0:${path}`, lack: "misnamed" } : null;
}

/** `lookAt` for a few paths. */
export async function lookAtAll(store: Store, paths: string[]): Promise<Map<string, State>> {
  const states = new Map<string, State>();
  const infos = fileInfos(store.workspace, paths);
  for (const [at, path] of paths.entries()) states.set(path, await lookAt(store, path, { info: infos[at] }));
  return states;
}
