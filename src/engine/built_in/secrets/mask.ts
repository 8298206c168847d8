// Keeps secrets out of everything that is printed or stored.
import type { Span } from "../../../system/text.ts";
import { candidatesIn } from "./find.ts";
import { mayHoldSecret } from "./markers.ts";

/**
 * The same text, of the same length and lines, with stars for whatever has the shape of a secret, even if it would not
 * be reported. Mask a whole text before cutting it: a piece of a secret has no shape.
 */
export function maskSecrets(text: string): string {
  return maskFile("", text);
}

/** The same for a file, whose path may say that its values are secret. */
export function maskFile(path: string, text: string): string {
  return mayHoldSecret(text, path) ? maskSpans(text, candidatesIn(text, path).map(({ hidden }) => hidden)) : text;
}

export function maskSpans(text: string, spans: Span[]): string {
  let masked = "";
  for (const { start, end } of [...spans].sort((a, b) => a.start - b.start)) {
    const from = Math.max(start, masked.length);
    masked += text.slice(masked.length, from) + text.slice(from, end).replace(/[^\r\n]/g, "*");
  }
  return masked + text.slice(masked.length);
}

/** Masks a message that may quote, even in part, a piece of source that is given as written and as masked. */
export function maskQuotes(message: string, source: { written: string; masked: string }): string {
  const { written, masked } = source;
  const isHidden = (word: string) => written.includes(word) && !masked.includes(word);
  return maskSecrets(message).replace(/[A-Za-z0-9]{4,}/g, (word) => isHidden(word) ? "*".repeat(word.length) : word);
}
