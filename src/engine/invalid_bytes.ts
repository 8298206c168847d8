// What a file's invalid bytes could hide from a check.
//
// Each is read as U+FFFD, and the text around it is intact. In the file's real encoding it is some character beyond
// ASCII. So it can hide a text only from a pattern that tells such characters apart: `Müller` and `\pL` do, while `eval`,
// `.` and `[^"]` do not.
import { SourceFile } from "../parse/code/source_file.ts";
import { asciiFilterOf, linesFor } from "../system/regex_filter.ts";
import { Lines, REPLACEMENT, type Span } from "../system/text.ts";
import type { FileCheck, Hit } from "./check.ts";

/** Such a character itself, a Unicode class, or its code in hexadecimal or octal. */
const NAMES_NON_ASCII = /\P{ASCII}|\\([pP]|x[89a-fA-F]|x\{0*([89a-fA-F]\w|[1-9a-fA-F]\w\w)|[2-7][0-7]{2})/u;

function unverifiedAt({ start, end }: Span): Hit {
  const message = "Bytes here are not UTF-8, and could hide what the rule looks for";
  return { start, end, kind: "unverified", reason: "encoding", message };
}

/** The first invalid byte of each line that has one, with that line. */
function invalidLines(text: string): (Span & { line: Span })[] {
  const lines = new Lines(text);
  const found = [];
  for (let start = text.indexOf(REPLACEMENT); start >= 0;) {
    const { line } = lines.positionAt(start);
    found.push({ start, end: start + 1, line: { start: lines.startOf(line), end: lines.startOf(line + 1) } });
    start = text.indexOf(REPLACEMENT, lines.startOf(line + 1));
  }
  return found;
}

/** The invalid bytes that could hide a match. */
export function bytesHiding(regex: string, text: string): Span[] {
  if (!NAMES_NON_ASCII.test(regex)) return [];
  const { admits, isWithinLines } = asciiFilterOf(regex);
  if (!admits(linesFor(regex, text))) return [];
  return invalidLines(text).filter(({ line }) =>
    !isWithinLines || admits(linesFor(regex, text.slice(line.start, line.end)))
  );
}

async function violationsIn(text: string, file: SourceFile, check: FileCheck, spec: unknown): Promise<Hit[]> {
  const other = new SourceFile(file.path, text, file.language);
  try {
    const hits = check.mayMatch(other, spec) ? await check.find(other, spec) : [];
    return hits.filter(({ kind }) => kind === "violation");
  } finally {
    other.dispose();
  }
}

/** A grammar takes U+FFFD for part of a name, where the byte may be a space that does not break. */
async function hitsIfSpaces(file: SourceFile, check: FileCheck, spec: unknown): Promise<Hit[]> {
  const hits = await violationsIn(file.text.replaceAll(REPLACEMENT, " "), file, check, spec);
  return hits.filter(({ start, end }) => file.text.slice(Math.max(0, start - 1), end + 1).includes(REPLACEMENT));
}

/** In Shift JIS, Big5 and GBK a character's second byte may be that of a backslash, which then escapes no quote. */
async function hitsIfNoEscape(file: SourceFile, check: FileCheck, spec: unknown): Promise<Hit[]> {
  const text = file.text.replaceAll(`${REPLACEMENT}\\`, `${REPLACEMENT}_`);
  return text === file.text ? [] : await violationsIn(text, file, check, spec);
}

/** `found` is what the check found in the text as it was read. To that it adds where it cannot be sure. */
export async function withInvalidBytes(
  found: Hit[],
  file: SourceFile,
  check: FileCheck,
  spec: unknown,
): Promise<Hit[]> {
  const patterns = check.patterns?.(spec).filter((pattern) => NAMES_NON_ASCII.test(pattern)) ?? [];
  if (check.needsWholeFile) {
    return found.map((lack) => {
      const [place] = lack.subject ? bytesHiding(lack.subject, file.text) : [];
      return place ? { ...lack, ...unverifiedAt(place) } : lack;
    });
  }
  const doubted = !check.readsCode
    ? patterns.flatMap((regex) => bytesHiding(regex, file.text))
    : patterns.length > 0
    ? invalidLines(file.text)
    : [...await hitsIfSpaces(file, check, spec), ...await hitsIfNoEscape(file, check, spec)];
  const lines = new Lines(file.text);
  const lineOf = ({ start }: Span) => lines.positionAt(start).line;
  const reported = new Set(found.filter(({ kind }) => kind !== "undecided").map(lineOf));
  const byLine = new Map(doubted.map((place) => [lineOf(place), place]));
  return [...found, ...[...byLine].flatMap(([line, place]) => reported.has(line) ? [] : unverifiedAt(place))];
}
