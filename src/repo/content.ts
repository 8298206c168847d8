// From a file's content, wherever it is, to its text.
import { lstat } from "../system/files.ts";
import { decodeChecked, type DecodedText, looksBinary, SNIFFED_BYTES } from "../system/text.ts";
import type { Change } from "./change.ts";
import { readBlobs } from "./git/blobs.ts";
import type { Tree, Version } from "./tree.ts";
import type { Workspace } from "./workspace.ts";

export const MAX_TEXT_BYTES = 5 * 1024 * 1024;

/** A blob over the limit comes with its start only. One that git does not have comes with no `size`. */
export type Content = { file: string } | { text: string } | { size?: number; bytes?: Uint8Array };

function readStart(path: string): Uint8Array {
  const file = Deno.openSync(path);
  try {
    const bytes = new Uint8Array(SNIFFED_BYTES);
    return bytes.subarray(0, file.readSync(bytes) ?? 0);
  } finally {
    file.close();
  }
}

export interface ReadContent extends DecodedText {
  size: number;
}

/**
 * Over `MAX_TEXT_BYTES`, the text is only the file's start.
 * Undefined when there is nothing to judge: the file was deleted, or is no longer a plain file.
 */
export function readContent(content: Content): ReadContent | undefined {
  if ("text" in content) return { size: content.text.length, text: content.text };
  if ("file" in content) {
    const info = lstat(content.file);
    if (!info && content.file.includes("\ufffd")) throw new Error("its name is not UTF-8");
    if (!info?.isFile) return undefined;
    const bytes = info.size > MAX_TEXT_BYTES ? readStart(content.file) : Deno.readFileSync(content.file);
    return { size: info.size, ...decodeChecked(bytes) };
  }
  if (content.size === undefined || !content.bytes) throw new Error("git does not have its content");
  // A copy, since a decoder refuses shared memory.
  return { size: content.size, ...decodeChecked(content.bytes.slice()) };
}

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize \d+\s*$/;

/** The id of the content, if the text is only Git LFS's pointer to it. */
export function lfsObjectOf(text: string): string | undefined {
  return LFS_POINTER.exec(text)?.[1];
}

/** Yields each item with its content, reading all blobs through one git process. */
export async function* withContents<Item extends Pick<Version, "source">>(
  { repository }: Workspace,
  items: Item[],
): AsyncGenerator<[Item, Content]> {
  const wanted: { oid: string; item: Item }[] = [];
  for (const item of items) {
    if (item.source && "oid" in item.source) wanted.push({ oid: item.source.oid, item });
    else if (item.source) yield [item, item.source];
  }
  for await (const [{ item }, blob] of repository ? readBlobs(repository, wanted, MAX_TEXT_BYTES) : []) {
    yield [item, { size: blob.size, bytes: blob.bytes ?? blob.start }];
  }
}

/** A version that is binary, missing or too large is left out. */
export async function readTexts(workspace: Workspace, versions: Version[]): Promise<Map<Version, string>> {
  const texts = new Map<Version, string>();
  for await (const [version, content] of withContents(workspace, versions)) {
    const isMissing = "file" in content ? !lstat(content.file) : "size" in content && content.size === undefined;
    const read = isMissing ? undefined : readContent(content);
    if (read && read.size <= MAX_TEXT_BYTES && !looksBinary(read.text)) texts.set(version, read.text);
  }
  return texts;
}

/** One file's text on each side of a change. A side is absent where the file is, and empty where it cannot be read. */
export async function textsOfEdit(
  { workspace, files }: Pick<Change, "workspace" | "files">,
  path: string,
): Promise<{ before?: string; after?: string }> {
  const earlier = files.flatMap(({ before }) => before).find((version) => version.path === path);
  const present = files.find((file) => file.path === path && file.status !== "deleted");
  const texts = await readTexts(workspace, [earlier ?? [], present ?? []].flat());
  return { before: earlier && (texts.get(earlier) ?? ""), after: present && (texts.get(present) ?? "") };
}

/** `readTexts` by path, for a search of a whole tree. One file that may not be opened does not hide the others. */
export async function readFiles(tree: Tree, paths: readonly string[]): Promise<Map<string, string>> {
  try {
    const texts = await readTexts(tree.workspace, paths.flatMap((path) => tree.version(path) ?? []));
    return new Map([...texts].map(([{ path }, text]) => [path, text]));
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    const singly = paths.length === 1 ? [] : await Promise.all(paths.map((path) => readFiles(tree, [path])));
    return new Map(singly.flatMap((texts) => [...texts]));
  }
}
