// Remembers what the probes found in a file, by its content and by the rules that applied to it.
import { readCache, writeCache } from "../repo/cache.ts";
import { MAX_TEXT_BYTES } from "../repo/content.ts";
import type { ContentSource } from "../repo/tree.ts";
import type { Workspace } from "../repo/workspace.ts";
import { changeSignature, hasSettled, lstat } from "../system/files.ts";
import { bulkSha256Hex, sha256Hex } from "../system/hash.ts";
import type { Occurrence, Probe } from "./probe.ts";

/** Room for the work tree, the index and a base, or for a few `--rule` selections. */
const ENTRIES_PER_PATH = 3;
const MAX_PATHS = 200_000;

type Entries = [key: string, occurrences: Occurrence[]][];

/** For a runtime without ctime. The date tells of a write between this reading and the judge's. */
async function keyByReading(file: string, { isFile, size, mtime }: Deno.FileInfo): Promise<string | undefined> {
  if (!isFile || size > MAX_TEXT_BYTES || !hasSettled(mtime)) return undefined;
  return `${mtime?.getTime()}:${(await bulkSha256Hex(Deno.readFileSync(file))).slice(0, 32)}`;
}

async function contentKey(source: ContentSource): Promise<string | undefined> {
  if ("text" in source) return undefined;
  if ("oid" in source) return source.oid;
  try {
    const info = lstat(source.file);
    return info && (info.ctime ? changeSignature(info) : await keyByReading(source.file, info));
  } catch {
    return undefined; // reading it will fail too, and say why
  }
}

export class ResultCache {
  private readonly byPath: Map<string, Entries>;
  private readonly probeKeys = new Map<string, string>();
  private isChanged = false;

  constructor(private readonly workspace: Workspace, private readonly probes: Probe[]) {
    this.byPath = new Map(readCache<[string, Entries][]>(workspace, "results"));
  }

  /** Take it before the file is read. Undefined when the result may not be kept. */
  async keyFor(source: ContentSource, probeIndexes: number[]): Promise<string | undefined> {
    const content = await contentKey(source);
    return content && `${content} ${this.probeKey(probeIndexes)}`;
  }

  get(path: string, key: string): Occurrence[] | undefined {
    return this.byPath.get(path)?.find((entry) => entry[0] === key)?.[1];
  }

  set(path: string, key: string, occurrences: Occurrence[]): void {
    // Such a failure may be gone next time.
    if (occurrences.some(({ reason }) => reason === "unreadable" || reason === "crashed" || reason === "slow_regex")) {
      return;
    }
    const earlier = this.byPath.get(path)?.slice(0, ENTRIES_PER_PATH - 1) ?? [];
    this.byPath.delete(path);
    this.byPath.set(path, [[key, occurrences], ...earlier]);
    this.isChanged = true;
  }

  save(): void {
    if (this.isChanged) writeCache(this.workspace, "results", [...this.byPath].slice(-MAX_PATHS));
    this.isChanged = false;
  }

  private probeKey(indexes: number[]): string {
    const list = indexes.join();
    let key = this.probeKeys.get(list);
    if (key === undefined) {
      const probes = indexes.flatMap((index) => this.probes[index] ?? []);
      key = sha256Hex(JSON.stringify(probes.map(({ rule, check }) => [rule.path, rule.digest, rule.newId, check.id])))
        .slice(0, 16);
      this.probeKeys.set(list, key);
    }
    return key;
  }
}
