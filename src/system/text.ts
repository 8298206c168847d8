// Bytes to text, and offsets to lines. Every file that Aegis reads is decoded here.
import { countUpTo } from "./collections.ts";

const UTF8 = new TextDecoder("utf-8", { fatal: true });
const LOSSY_UTF8 = new TextDecoder();
/** Enough of a file's start to tell text from binary, and to see a shebang. */
export const SNIFFED_BYTES = 8000;

function utf16Encoding(bytes: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  const [a, b, c, d] = bytes;
  if (a === 0xff && b === 0xfe) return "utf-16le";
  if (a === 0xfe && b === 0xff) return "utf-16be";
  // Without a byte-order mark, text starts with ASCII: every other byte is zero.
  const isAscii = (byte = 0) => byte >= 9 && byte < 127;
  if (isAscii(a) && b === 0 && isAscii(c) && d === 0) return "utf-16le";
  if (a === 0 && isAscii(b) && c === 0 && isAscii(d)) return "utf-16be";
  return undefined;
}

/** UTF-8 or UTF-16, without a byte-order mark. Anything else is read as Latin-1, which keeps its ASCII intact. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = utf16Encoding(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  try {
    return UTF8.decode(bytes);
  } catch {
    const hasBom = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
    return (hasBom ? LOSSY_UTF8 : new TextDecoder("latin1")).decode(bytes);
  }
}

/** Git's own test: a NUL near the start. */
export function looksBinary(text: string): boolean {
  return text.slice(0, SNIFFED_BYTES).includes("\0");
}

export interface Position {
  /** From 1. */
  line: number;
  /** From 1, in UTF-16 code units, as editors and SARIF count. */
  column: number;
}

/** Finds lines by offset. LF, CRLF and a lone CR each end a line. */
export class Lines {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    const lineEnd = /\r\n?|\n/g;
    while (lineEnd.test(text)) this.starts.push(lineEnd.lastIndex);
  }

  get count(): number {
    return this.starts.length;
  }

  positionAt(offset: number): Position {
    const line = Math.max(1, countUpTo(this.starts, offset, (start) => start));
    return { line, column: offset - this.startOf(line) + 1 };
  }

  startOf(line: number): number {
    return this.starts[line - 1] ?? this.text.length;
  }

  /** Without its line end. */
  textOf(line: number): string {
    const start = this.startOf(line);
    let end = this.startOf(line + 1);
    while (end > start && "\r\n".includes(this.text.charAt(end - 1))) end--;
    return this.text.slice(start, end);
  }
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}
