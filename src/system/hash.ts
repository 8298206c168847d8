import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes } from "@noble/hashes/utils.js";

export function sha256Hex(content: string | Uint8Array): string {
  return bytesToHex(sha256(typeof content === "string" ? new TextEncoder().encode(content) : content));
}

/** The same by the runtime's own code, which is many times faster on large files and whole source trees. */
export async function bulkSha256Hex(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return bytesToHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

export function randomHex(bytes: number): string {
  return bytesToHex(crypto.getRandomValues(new Uint8Array(bytes)));
}

/** The id that git gives this content. */
export async function gitBlobId(bytes: Uint8Array, algorithm: "SHA-1" | "SHA-256"): Promise<string> {
  const blob = concatBytes(new TextEncoder().encode(`blob ${bytes.length}\0`), bytes);
  return bytesToHex(new Uint8Array(await crypto.subtle.digest(algorithm, blob)));
}
