// Turns hits into occurrences. A clean file needs none of this, so it is loaded on demand.
import type { SourceFile } from "../parse/code/source_file.ts";
import { sha256Hex } from "../system/hash.ts";
import { Lines, REPLACEMENT } from "../system/text.ts";
import { allowFor, readAllowComments, withoutAllowedIds } from "./allow_comments.ts";
import { mayHoldSecret } from "./built_in/secrets/markers.ts";
import type { Hit } from "./check.ts";
import { fingerprintOf, lineNames } from "./fingerprints.ts";
import { baselineRule, type Location, type Occurrence, type Probe, WHOLE_FILE } from "./probe.ts";

/** A file as it may be shown. */
interface Screen {
  text: string;
  hit(hit: Hit): Hit;
}

/** No message quotes more of the source than this, on either side of where its hit starts. */
const QUOTE_REACH = 1000;

/** Loads the formats only for a text that may hold a secret. */
async function screenOf({ path, text }: SourceFile): Promise<Screen> {
  const masking = mayHoldSecret(text, path) ? await import("./built_in/secrets/mask.ts") : undefined;
  const masked = masking?.maskFile(path, text) ?? text;
  if (!masking || masked === text) return { text, hit: (hit) => hit };
  return {
    text: masked,
    hit(hit) {
      const around = (whole: string) => whole.slice(Math.max(0, hit.start - QUOTE_REACH), hit.start + QUOTE_REACH);
      const mask = (words: string) => masking.maskQuotes(words, { written: around(text), masked: around(masked) });
      return {
        ...hit,
        message: mask(hit.message),
        help: hit.help && mask(hit.help),
        subject: hit.subject && masking.maskSecrets(hit.subject),
      };
    },
  };
}

const EXCERPT_LENGTH = 160;
const EXCERPT_LEAD = 40;
/** Bounds the work for each of the many hits on a minified line. */
const MARK_REACH = 200;
/** Nested hits hold each other. Past this many characters in a file, a long construct is known by its ends and size. */
const CONSTRUCT_BUDGET = 8_000_000;

function placeOf(hit: Hit, lines: Lines): Location {
  const start = lines.positionAt(hit.start);
  const end = lines.positionAt(hit.end);
  const text = lines.textOf(start.line);
  const from = text.length > EXCERPT_LENGTH ? Math.max(0, start.column - 1 - EXCERPT_LEAD) : 0;
  const excerpt = { text: text.slice(from, from + EXCERPT_LENGTH), column: from + 1 };
  return { ...start, end_line: end.line, end_column: end.column, excerpt };
}

/** Blind to spacing, quotes and an allow comment's ids, so that a formatter or a renamed rule leaves a violation the same. */
function digestOf(text: string): string {
  return sha256Hex(withoutAllowedIds(text).replace(/\s+/g, "").replaceAll("'", '"').replace(/,([)\]}])/g, "$1")).slice(
    0,
    12,
  );
}

interface Marking {
  text: string;
  lines: Lines;
  hasInvalidBytes: boolean;
  /** What is left of CONSTRUCT_BUDGET. */
  budget: number;
}

function constructText({ start, end }: NonNullable<Hit["construct"]>, source: Marking): string {
  const whole = source.text.slice(start, end);
  if ((source.budget -= whole.length) >= 0 || whole.length <= 2 * MARK_REACH) return whole;
  return whole.slice(0, MARK_REACH) + whole.length + whole.slice(-MARK_REACH);
}

function marksOf(hit: Hit, place: Location, source: Marking): Pick<Occurrence, "marks" | "asciiMark" | "isMisread"> {
  const { text, lines } = source;
  const around = (extraLines: number) =>
    text.slice(
      Math.max(lines.startOf(Math.max(1, place.line - extraLines)), hit.start - MARK_REACH),
      Math.min(lines.startOf(place.end_line + 1 + extraLines), hit.end + MARK_REACH),
    );
  const construct = hit.construct ? constructText(hit.construct, source) : around(0);
  const marks = [hit.message + construct, around(0), around(1)].map(digestOf);
  if (!/\P{ASCII}/u.test(construct + around(0))) return { marks };
  const asciiMark = digestOf(hit.message + construct.replace(/\P{ASCII}+/gu, "?"));
  return { marks, asciiMark, isMisread: source.hasInvalidBytes || undefined };
}

/** A formatter that wraps a call leaves its comment after the bracket. 0 where more than brackets stand on that line. */
function closingLine({ construct }: Hit, lines: Lines): number {
  if (!construct) return 0;
  const { line } = lines.positionAt(construct.end - 1);
  return /^\s*\)[\s)\]};,]*(#|\/[/*])/.test(lines.textOf(line)) ? line : 0;
}

export async function occurrencesOf(
  file: SourceFile,
  hits: { slot: number; probe: Probe; hit: Hit }[],
): Promise<Occurrence[]> {
  const lines = new Lines(file.text);
  const screen = await screenOf(file);
  const shownLines = screen.text === file.text ? lines : new Lines(screen.text);
  const comments = await readAllowComments(file, lines, screen.text);
  const names = lineNames(lines, [...new Set(hits.map(({ hit }) => shownLines.positionAt(hit.start).line))]);
  // A minified line may hold thousands of hits.
  const fingerprints = new Map<string, string>();
  const marking = {
    text: file.text,
    lines,
    hasInvalidBytes: file.text.includes(REPLACEMENT),
    budget: CONSTRUCT_BUDGET,
  };
  return hits.map(({ slot, probe, hit }) => {
    const { start: _start, end: _end, construct: _construct, waivedFor, ...told } = probe.check.id === "secrets"
      ? hit
      : screen.hit(hit);
    const place = placeOf(hit, shownLines);
    const key = `${place.line} ${slot}`;
    const fingerprint = fingerprints.get(key) ?? fingerprintOf(baselineRule(probe), file.path, names.get(place.line));
    fingerprints.set(key, fingerprint);
    const ids = [probe.rule.id, hit.id ?? probe.rule.newId ?? probe.rule.id];
    const excuse = allowFor(comments.get(place.line), ids) ??
      (comments.size > 0 ? allowFor(comments.get(closingLine(hit, lines)), ids) : undefined);
    const waiver = waivedFor ? { ids: undefined, reason: waivedFor } : undefined;
    return {
      ...told,
      slot,
      reason: hit.kind === "unverified" ? hit.reason ?? "parse_error" : undefined,
      place,
      ...marksOf(hit, place, marking),
      identity: hit.identity &&
        { head: digestOf(hit.message + hit.identity.head), inputs: hit.identity.inputs.map(digestOf) },
      fingerprint,
      allowed: probe.rule.allowsComments ? excuse ?? waiver : undefined,
    };
  });
}

/** A violation that has no place in a text. */
export function wholeFile(path: string, message: string, probe: Probe): Occurrence {
  const fingerprint = fingerprintOf(baselineRule(probe), path, `${message}|0`);
  return { slot: 0, kind: "violation", message, place: WHOLE_FILE, marks: [], fingerprint };
}
