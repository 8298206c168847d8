// Bytes to text, offsets to lines, and the wording of counts and lists. Every file that Aegis reads is decoded here, and
// no encoding is guessed: an invalid byte costs only itself, and a caller that must not miss it asks `decodeChecked`.
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { countUpTo, tally } from "./collections.ts";

/** Enough of a file's start to tell text from binary, and to see a shebang. */
export const SNIFFED_BYTES = 8000;
/** What an invalid byte is read as. A file may also really hold this character. */
export const REPLACEMENT = "\ufffd";
export const SAVE_AS_UTF8 = "Save the file as UTF-8.";

/** UTF-8, or UTF-16 if a byte-order mark says so. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

export interface DecodedText {
  text: string;
  /** The first line with bytes that the encoding does not allow, as in a file saved as Latin-1. */
  invalidLine?: number;
  /** It begins as UTF-16 and ends as something else, so its last lines are not read at all. */
  isMixed?: boolean;
  /** It is UTF-32, or holds UTF-16 with no byte-order mark, so its letters are read with NULs between them. */
  isWide?: boolean;
}

/** For a caller that must know whether the text is all that the bytes held. */
export function decodeChecked(bytes: Uint8Array): DecodedText {
  const text = decodeText(bytes);
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  // A line that another program has appended as UTF-8 is valid UTF-16 half of the time. Only its end gives it away.
  if (encoding !== "utf-8" && (bytes.length % 2 === 1 || (bytes.at(-1) === 0x0a && !text.endsWith("\n")))) {
    return { text, invalidLine: new Lines(text).positionAt(text.length).line, isMixed: true };
  }
  if (text.includes("\0") && (isUnmarkedUtf16(bytes, text) || isUtf32(bytes) || holdsUtf16(text))) {
    return { text, isWide: true };
  }
  if (!text.includes(REPLACEMENT)) return { text };
  const strict = new TextDecoder(encoding, { fatal: true });
  let validLength = 0;
  try {
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = bytes.indexOf(0x0a, start) + 1 || bytes.length;
      validLength += strict.decode(bytes.subarray(start, end), { stream: end < bytes.length }).length;
    }
    return { text };
  } catch {
    return { text, invalidLine: new Lines(text).positionAt(text.indexOf(REPLACEMENT, validLength)).line };
  }
}

/** The size of the text as a UTF-8 file. */
export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** Git's test, a NUL near the start, but a stray one, or padding, in sound text must not hide that text from every rule. */
export function looksBinary(text: string): boolean {
  const start = text.slice(0, SNIFFED_BYTES);
  if (!start.includes("\0")) return false;
  return start.includes(REPLACEMENT) || start.split(/\0+/).length - 1 > Math.max(2, start.length / 100);
}

/** For a text that `looksBinary`: only a few bytes make it so, as in a log after a crash, or in Latin-1 with one NUL. */
export function isMostlyText(text: string): boolean {
  const start = text.slice(0, SNIFFED_BYTES);
  return (start.match(/(?!\s)[\p{Cc}\ufffd]/gu)?.length ?? 0) <= Math.max(8, start.length / 10);
}

/** Without its byte-order mark, UTF-16 is read as ASCII between NULs. Binary data has that too, but is no text as a whole. */
function isUnmarkedUtf16(bytes: Uint8Array, text: string): boolean {
  if (!looksBinary(text) || !/(?:[\s!-~]\0){3}/.test(text.slice(0, SNIFFED_BYTES))) return false;
  // The cut may fall inside a character.
  const readAs = (encoding: string) => new TextDecoder(encoding).decode(bytes.subarray(0, SNIFFED_BYTES)).slice(0, -1);
  return ["utf-16le", "utf-16be"].some((encoding) => !/(?!\s)[\p{Cc}\p{Co}\p{Cn}\ufffd]/u.test(readAs(encoding)));
}

/** A part of a text file, as Windows PowerShell's `>>` appends it. Binary data has other control characters too. */
function holdsUtf16(text: string): boolean {
  return /(?:[ -~]\0){4}/.test(text) && !/\0\0\0|(?![\s\0])\p{Cc}/u.test(text);
}

/** By its byte-order mark. No decoder here reads it. */
function isUtf32(bytes: Uint8Array): boolean {
  return ["255,254,0,0", "0,0,254,255"].includes(bytes.subarray(0, 4).join());
}

/** For a file with invalid bytes and no NUL: in no encoding does text have so many control characters. */
export function looksLikeData(text: string): boolean {
  const start = text.slice(0, SNIFFED_BYTES);
  // deno-lint-ignore no-control-regex
  return start.split(/[\x01-\x08\x0e-\x19\x1c-\x1f\x7f]/).length - 1 > start.length / 100;
}

/** Offsets into a text. `end` is one past the last character. */
export interface Span {
  start: number;
  end: number;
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

/** As in "3 fixed, 1 open". */
export function tallyText<Item>(items: Item[], nameOf: (item: Item) => string): string {
  return [...tally(items, nameOf)].map(([name, count]) => `${count} ${name}`).join(", ");
}

/** Cut at a word, if it is longer than `length`. */
export function oneLine(text: string, length = Infinity): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > length ? `${line.slice(0, length - 3).replace(/ \S*$/, "")}...` : line;
}

/** The first `length` characters, and dots if there were more. */
export function cutTo(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}...` : text;
}

/** As in "a, b and 3 more". */
export function firstFew(items: string[], count: number): string {
  const named = items.slice(0, count).join(", ");
  return items.length > count ? `${named} and ${items.length - count} more` : named;
}

export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** For a command that a person may paste into a POSIX shell. */
export function shellWord(word: string): string {
  return /^[\w./@%+:,-]+$/.test(word) ? word : singleQuoted(word);
}

/** A regex that matches exactly this text. Not every runtime that Aegis is built on has `RegExp.escape`. */
export function regexFor(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
