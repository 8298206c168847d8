// Derived JSON behind a checksum. What passes is what was written, so its readers need not check its shape.
import { stat, writeAtomic } from "./files.ts";

/** A file is `["CHECKSUM",VALUE]`, padded with spaces to whole 32-bit words. */
const HEAD_BYTES = 12;

/** It shows damage, and is no defence against forgery. */
function headFor(bytes: Uint8Array): string {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset + HEAD_BYTES, (bytes.length - HEAD_BYTES) >> 2);
  let sum = bytes.length;
  for (let index = words.length - 1; index >= 0; index--) sum = (sum << 5 | sum >>> 27) + (words[index] as number) | 0;
  return `["${(sum >>> 0).toString(16).padStart(8, "0")}",`;
}

/** A sealed file is dated by its checksum, in seconds. Any later write moves that date. */
function dateFor(head: string): number {
  return parseInt(head.slice(2, 9), 16);
}

/** Undefined when the file is absent or damaged. */
export function readSealed<T>(path: string): T | undefined {
  try {
    const bytes = Deno.readFileSync(path);
    const text = new TextDecoder().decode(bytes);
    // The sum costs a hook a millisecond or more, so it is spared where nothing has written to the file since.
    const isUntouched = stat(path)?.mtime?.getTime() === dateFor(text) * 1000;
    return isUntouched || text.startsWith(headFor(bytes)) ? JSON.parse(text)[1] : undefined;
  } catch {
    return undefined;
  }
}

export function writeSealed(path: string, value: unknown): void {
  const encoder = new TextEncoder();
  const body = encoder.encode(`${JSON.stringify(value)}]`);
  const bytes = new Uint8Array(HEAD_BYTES + Math.ceil(body.length / 4) * 4).fill(0x20);
  bytes.set(body, HEAD_BYTES);
  const head = headFor(bytes);
  bytes.set(encoder.encode(head));
  writeAtomic(path, bytes, { mode: 0o600, durable: false });
  Deno.utimeSync(path, dateFor(head), dateFor(head));
}
