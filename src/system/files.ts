// Reads and writes files. A reader gives undefined for a file that is absent, and throws for any other failure, so that
// a denied read is never taken for an empty file. A writer replaces a file whole or not at all.
import { compareText } from "./collections.ts";
import { UserError } from "./errors.ts";
import { basename, dirname, fromSystemPath, IS_WINDOWS, join } from "./paths.ts";
import { decodeChecked, decodeText, SAVE_AS_UTF8 } from "./text.ts";

/** No file can have a name that is too long or, on Windows, one with `*` in it, which is ENOENT but not NotFound. */
const ABSENCE_CODES = ["ENOENT", "ENOTDIR", "ENAMETOOLONG"];

function isAbsence(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || ABSENCE_CODES.includes((error as { code?: string }).code ?? "");
}

/** Undefined when the file is not there. Any other failure, such as a denied read, is thrown. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

/** Deno reports an absent file by an error, whose stack trace costs several times as much as the system call. */
function infoOf(path: string, read: (path: string) => Deno.FileInfo): Deno.FileInfo | undefined {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return ifPresent(() => read(path));
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function stat(path: string): Deno.FileInfo | undefined {
  return infoOf(path, Deno.statSync);
}

export function lstat(path: string): Deno.FileInfo | undefined {
  return infoOf(path, Deno.lstatSync);
}

export function readBytes(path: string): Uint8Array | undefined {
  return ifPresent(() => Deno.readFileSync(path));
}

export function readText(path: string): string | undefined {
  const bytes = readBytes(path);
  return bytes && decodeText(bytes);
}

/** For text that is about to be copied, where a replaced byte would be lost for good. */
export function readIntactText(path: string): string | undefined {
  const bytes = readBytes(path);
  if (!bytes) return undefined;
  const { text, invalidLine } = decodeChecked(bytes);
  if (!invalidLine) return text;
  throw new UserError(`${path}:${invalidLine} has bytes that are not UTF-8`, {
    reason: "invalid_bytes",
    hint: SAVE_AS_UTF8,
  });
}

/** Follows links, and is empty for anything but a file. */
export function textAt(path: string): string {
  return stat(path)?.isFile ? readText(path) ?? "" : "";
}

export function listFolder(path: string): Deno.DirEntry[] {
  const entries = ifPresent(() => [...Deno.readDirSync(path)]) ?? [];
  return entries.sort((a, b) => compareText(a.name, b.name));
}

/** Everything below `folder` that is not a folder, as sorted relative paths. Links are not followed. */
export function listFiles(folder: string, skip: (name: string) => boolean = () => false): string[] {
  return listFolder(folder).filter(({ name }) => !skip(name)).flatMap(({ name, isDirectory }) =>
    isDirectory ? listFiles(`${folder}/${name}`, skip).map((path) => `${name}/${path}`) : [name]
  );
}

/** The folder and all that are below it. Links are not followed. */
export function foldersFrom(folder: string): string[] {
  return [folder, ...listFolder(folder).flatMap((one) => one.isDirectory ? foldersFrom(`${folder}/${one.name}`) : [])];
}

/** Resolves the links in an absolute path whose last parts may not exist yet. */
export function realPath(path: string): string {
  const real = ifPresent(() => Deno.realPathSync(path));
  if (real !== undefined) return fromSystemPath(real);
  const parent = dirname(path);
  return parent === path ? path : join(realPath(parent), basename(path));
}

export function writeAll(file: { writeSync(bytes: Uint8Array): number }, content: string | Uint8Array): void {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  for (let written = 0; written < bytes.length;) written += file.writeSync(bytes.subarray(written));
}

/** For what does no harm where it is: it may be absent, in use or read-only. */
export function tryRemove(path: string, options?: Deno.RemoveOptions): void {
  try {
    Deno.removeSync(path, options);
  } catch {
    // It stays.
  }
}

/** A file or link that is made beside its place, and then renamed into it. */
export class TemporaryFile {
  private readonly top: string;
  readonly path: string;

  /** Git adds nothing below a folder named `.git`, so a hidden one that a kill leaves cannot be committed. */
  constructor(readonly place: string, isHidden = true) {
    this.top = `${dirname(place)}/.aegis-${Deno.pid}-${crypto.randomUUID()}.tmp`;
    this.path = isHidden ? `${this.top}/.git/draft` : this.top;
  }

  /** It takes the mode of the file that it will replace, unless one is given. */
  write(content: string | Uint8Array, options: WriteOptions = {}): void {
    Deno.mkdirSync(dirname(this.path), { recursive: true });
    const existing = lstat(this.place);
    const mode = options.mode ?? (existing?.isFile ? existing.mode ?? undefined : undefined);
    const file = Deno.openSync(this.path, { write: true, createNew: true, mode: mode === undefined ? 0o666 : 0o600 });
    try {
      writeAll(file, content);
      if (options.durable !== false) file.syncSync();
    } finally {
      file.close();
    }
    if (mode !== undefined && !IS_WINDOWS) Deno.chmodSync(this.path, mode & 0o7777);
  }

  publish(): void {
    Deno.renameSync(this.path, this.place);
    if (this.path !== this.top) this.discard();
  }

  /** What cannot be removed is left for `removeLeftovers`. */
  discard(): void {
    tryRemove(this.top, { recursive: true });
  }
}

interface WriteOptions {
  mode?: number;
  /** False skips the flush, for files of Aegis's own that can be rebuilt. */
  durable?: boolean;
}

/** Replaces a file whole or not at all. A link at `path` is replaced, not followed. */
export function writeAtomic(path: string, content: string | Uint8Array, options: WriteOptions = {}): void {
  const temporary = new TemporaryFile(path, options.durable !== false);
  try {
    temporary.write(content, options);
    temporary.publish();
  } catch (error) {
    temporary.discard();
    throw error;
  }
}

/** Makes a file whole or not at all. False, and nothing is replaced, where one exists. */
export function createAtomic(path: string, content: string, options: WriteOptions = {}): boolean {
  const temporary = new TemporaryFile(path);
  try {
    temporary.write(content, options);
    try {
      Deno.linkSync(temporary.path, path);
    } catch {
      if (lstat(path)) return false;
      temporary.publish(); // this file system has no hard links
    }
    return true;
  } finally {
    temporary.discard();
  }
}

/** A file changed this recently could change again unseen. FAT counts in steps of two seconds; others, of a clock's tick. */
const SETTLING_MS = { wholeSeconds: 2000, finer: 100 };

/** Whether any later write will get another timestamp than this one. */
export function hasSettled(time: Date | null | undefined): boolean {
  if (!time) return false;
  return Date.now() - time.getTime() >= SETTLING_MS[time.getTime() % 1000 === 0 ? "wholeSeconds" : "finer"];
}

/** Differs whenever the file's content does. Undefined where timestamps cannot promise that. */
export function changeSignature({ size, mtime, ctime, ino }: Deno.FileInfo): string | undefined {
  // Unlike mtime, ctime cannot be set back. Older runtimes do not report it, and newer ones cut it to whole seconds.
  // Where mtime shows that the disk counts finer, only the rest of that second must pass.
  const latest = ctime && mtime?.getMilliseconds() ? new Date(Math.floor(ctime.getTime() / 1000) * 1000 + 999) : ctime;
  return hasSettled(latest) ? `${size}:${mtime?.getTime()}:${ctime?.getTime()}:${ino}` : undefined;
}
