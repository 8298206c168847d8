// Reads any number of blobs through one `git cat-file --batch`.
import { SNIFFED_BYTES } from "../../system/text.ts";
import type { Repository } from "./repository.ts";
import { failureIn, feedGit, gitCommand, notFetched, promisorOf } from "./run.ts";

/** `bytes` is absent when the blob is over the limit; `size` too when git does not have it. */
interface Blob {
  size?: number;
  bytes?: Uint8Array;
  /** The first bytes of a blob that is over the limit. */
  start?: Uint8Array;
}

const LINE_FEED = 10;

class ByteReader {
  private chunk: Uint8Array = new Uint8Array();

  constructor(private readonly reader: ReadableStreamDefaultReader<Uint8Array>) {}

  /** Undefined at the end of the stream. */
  async line(): Promise<string | undefined> {
    let text = "";
    while (await this.fill()) {
      const end = this.chunk.indexOf(LINE_FEED);
      text += new TextDecoder().decode(this.advance(end < 0 ? this.chunk.length : end + 1));
      if (end >= 0) return text.trimEnd();
    }
    return undefined;
  }

  /** Consumes `count` bytes, and copies them to `target` if there is one. False when the stream ends first. */
  async take(count: number, target?: Uint8Array): Promise<boolean> {
    for (let taken = 0; taken < count;) {
      if (!await this.fill()) return false;
      const piece = this.advance(count - taken);
      target?.set(piece, taken);
      taken += piece.length;
    }
    return true;
  }

  private async fill(): Promise<boolean> {
    if (this.chunk.length === 0) this.chunk = (await this.reader.read()).value ?? this.chunk;
    return this.chunk.length > 0;
  }

  private advance(count: number): Uint8Array {
    const piece = this.chunk.subarray(0, count);
    this.chunk = this.chunk.subarray(count);
    return piece;
  }
}

async function nextBlob(output: ByteReader, maxBytes: number): Promise<Blob | undefined> {
  const header = await output.line();
  if (header === undefined) return undefined;
  const size = Number(/^\w+ \w+ (\d+)$/.exec(header)?.[1]);
  if (Number.isNaN(size)) return {};
  const bytes = new Uint8Array(size <= maxBytes ? size : Math.min(size, SNIFFED_BYTES));
  // A line feed follows the content.
  if (!await output.take(bytes.length, bytes) || !await output.take(size - bytes.length + 1)) return undefined;
  return size <= maxBytes ? { size, bytes } : { size, start: bytes };
}

/** Yields each request with its blob, in order, holding only one in memory at a time. */
export async function* readBlobs<Request extends { oid: string }>(
  repository: Repository,
  requests: Request[],
  maxBytes: number,
): AsyncGenerator<[Request, Blob]> {
  if (requests.length === 0) return;
  const args = ["cat-file", "--batch", "--buffer"];
  const child = gitCommand(repository, args, { stdin: "piped" }).spawn();
  const input = child.stdin.getWriter();
  // Not awaited: git answers while it reads, and would block on a full pipe. Its failure shows in the output.
  input.write(new TextEncoder().encode(requests.map(({ oid }) => `${oid}\n`).join("")))
    .then(() => input.close()).catch(() => {});
  const stdout = child.stdout.getReader();
  const stderr = child.stderr.getReader();
  const complaint = stderr.read();
  try {
    const output = new ByteReader(stdout);
    for (const request of requests) {
      const blob = await nextBlob(output, maxBytes);
      if (!blob) throw failureIn(repository, args, (await complaint).value ?? new Uint8Array());
      // Newer gits go on, and call it missing.
      const remote = blob.size === undefined && /^[0-9a-f]+$/.test(request.oid) && promisorOf(repository);
      if (remote) throw notFetched(remote);
      yield [request, blob];
    }
  } finally {
    await Promise.all([stdout.cancel(), stderr.cancel(), child.status]);
  }
}

/** The id behind each name such as `COMMIT:PATH`, in order. Undefined where there is none. No name holds a line feed. */
export async function blobIds(repository: Repository, names: string[]): Promise<(string | undefined)[]> {
  if (names.length === 0) return [];
  const args = ["cat-file", "--batch-check=%(objectname)", "--buffer"];
  const { success, stdout, stderr } = await feedGit(repository, args, names.map((name) => `${name}\n`).join(""));
  if (!success) throw failureIn(repository, args, stderr);
  return new TextDecoder().decode(stdout).split("\n", names.length).map((line) => /^[0-9a-f]+$/.exec(line)?.[0]);
}
