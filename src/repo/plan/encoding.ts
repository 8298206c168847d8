// Turns a file's edited text back into bytes, so that the edit changes nothing else.
import { getBOMEncoding } from "@exodus/bytes/encoding-browser.js";
import { utf16fromString } from "@exodus/bytes/utf16.js";
import { UserError } from "../../system/errors.ts";
import { decodeChecked, decodeText, REPLACEMENT, SAVE_AS_UTF8 } from "../../system/text.ts";

const LINE_ENDS = [0x0a, 0x0d];

function encodeUtf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** The lines that are read with a replacement character in them, without their line ends. */
function replacedLines(bytes: Uint8Array): Uint8Array[] {
  const lines: Uint8Array[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = ++end) {
    while (end < bytes.length && !LINE_ENDS.includes(bytes[end] ?? 0)) end++;
    lines.push(bytes.subarray(start, end));
  }
  return lines.filter((line) => decodeText(line).includes(REPLACEMENT));
}

/** Puts back the lines that UTF-8 cannot express. Undefined if the edit touched one of them. */
function withOriginalLines(text: string, original: Uint8Array): Uint8Array | undefined {
  const kept = replacedLines(original);
  const pieces: Uint8Array[] = [];
  for (const piece of text.split(/([\r\n])/)) {
    const bytes = piece.includes(REPLACEMENT) ? kept.shift() : encodeUtf8(piece);
    if (!bytes || decodeText(bytes) !== piece.replace(/^\ufeff/, "")) return undefined;
    pieces.push(bytes);
  }
  return Uint8Array.from(pieces.flatMap((piece) => [...piece]));
}

/** `text` in the encoding of the file `name`, with its byte-order mark. It throws where that would change other bytes. */
export function encodeLike(original: Uint8Array, text: string, name: string): Uint8Array {
  const refuse = (cause: string): never => {
    throw new UserError(`Cannot edit ${name}: ${cause}`, { reason: "invalid_bytes", hint: SAVE_AS_UTF8 });
  };
  const { invalidLine, isWide } = decodeChecked(original);
  if (isWide) refuse("it is UTF-32, or UTF-16 with no byte-order mark");
  const encoding = getBOMEncoding(original);
  const marked = encoding ? `\ufeff${text}` : text;
  if (encoding === "utf-16le" || encoding === "utf-16be") {
    if (invalidLine) refuse(`line ${invalidLine} has bytes that are not UTF-16`);
    return encoding === "utf-16le" ? utf16fromString(marked, "uint8-le") : utf16fromString(marked, "uint8-be");
  }
  if (!invalidLine) return encodeUtf8(marked);
  return withOriginalLines(marked, original) ?? refuse(`line ${invalidLine} has bytes that are not UTF-8`);
}
