// A fingerprint is the baseline's name for a finding: its rule, its file and its line's text, by the Python product's
// formula. So it outlives edits elsewhere in the file.
import { sha256Hex } from "../system/hash.ts";
import { type Lines, oneLine } from "../system/text.ts";

/** Lines that differ in this cannot have the same text, and need not be normalised to tell. */
function endsOf(trimmed: string): number {
  return trimmed.charCodeAt(0) << 16 | trimmed.charCodeAt(trimmed.length - 1);
}

/** By line: `text|index`, where `index` counts the earlier lines with the same text. */
export function lineNames(lines: Lines, wanted: number[]): Map<number, string> {
  const ends = new Set(wanted.map((line) => endsOf(lines.textOf(line).trim())));
  const last = wanted.reduce((a, b) => Math.max(a, b), 0);
  const names = new Map<number, string>();
  const counts = new Map<string, number>();
  for (let line = 1; line <= last; line++) {
    const trimmed = lines.textOf(line).trim();
    if (!ends.has(endsOf(trimmed))) continue;
    const text = oneLine(trimmed);
    const index = counts.get(text) ?? 0;
    counts.set(text, index + 1);
    names.set(line, `${text}|${index}`);
  }
  return names;
}

export function fingerprintOf(rule: string, path: string, name: string | undefined): string {
  return sha256Hex(`${rule}|${path}|${name}`);
}
