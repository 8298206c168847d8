// Proves that other regexes match wherever one does: each of its ways (`regex_ways.ts`) must hold one of theirs. That is
// sound because RE2 has no lookaround and no backreferences. What cannot be proved counts as not covered.
import { isSameJson } from "./collections.ts";
import { filterOf, linesFor } from "./regex_filter.ts";
import { type Atom, type Way, waysOf } from "./regex_ways.ts";

const ANCHOR = /^([$^]|\\[bBAz])$/;
const LITERAL = /^([^\\[.$^]|\\\W)$/u;
/** It means the same in every dialect, and takes only ASCII. */
const PLAIN = /^(\w|\[(\w(-\w)?)+\])$/;
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
const MAX_REPEATS = 10;
const SPACES = [..." \t\n\f\r"];

const isAnchor = ({ source }: Atom) => ANCHOR.test(source);
const isSingle = ({ least, most }: Atom) => least === 1 && most === 1;

function coversCharacters(before: Atom, after: Atom): boolean {
  const isSame = (flag: string) => before.flags[flag] === after.flags[flag];
  if (!isSame("s") || !isSame("m") || (before.flags.i && !after.flags.i)) return false;
  // Ignoring case takes more, except in a negated class.
  if (before.source === after.source) return isSame("i") || !/\^.|\\[PW]/.test(before.source);
  if (!after.source.startsWith("[") || !PLAIN.test(before.source) || !PLAIN.test(after.source)) return false;
  const old = new RegExp(before.source);
  const next = new RegExp(after.source);
  return ASCII.every((character) => !old.test(character) || next.test(character));
}

function coversAtom(before: Atom | undefined, after: Atom): boolean {
  if (!before || before.least < after.least || before.most > after.most) return false;
  if (!after.group) return !before.group && coversCharacters(before, after);
  const ways = before.group ?? [[{ ...before, least: 1, most: 1 }]];
  return ways.every((old) => after.group?.some((next) => next.length === old.length && standsAt(old, next, 0)));
}

function standsAt(before: Way, after: Way, start: number): boolean {
  return after.every((atom, at) => coversAtom(before[start + at], atom));
}

/** `latestStart` says how much of a way's beginning may be left out. */
function coversWays(before: Way[], after: Way[], latestStart: (way: Way) => number): boolean {
  const kept = new Set(after.map((way) => JSON.stringify(way)));
  return before.filter((old) => !kept.has(JSON.stringify(old))).every((old) =>
    Array.from({ length: latestStart(old) + 1 }).some((_, start) => after.some((next) => standsAt(old, next, start)))
  );
}

/** A regex that names a carriage return is given other text than one that does not. */
function comparableWays(before: string, after: string[]): Way[][] {
  return after.filter((regex) => linesFor(regex, "\r") === linesFor(before, "\r")).map((regex) => waysOf(regex) ?? []);
}

/** Whether one of `after` matches in every text in which `before` does. */
export function coversRegex(before: string, after: string[]): boolean {
  if (after.includes(before)) return true;
  const ways = waysOf(before);
  return ways !== undefined && coversWays(ways, comparableWays(before, after).flat(), (way) => way.length);
}

// Where matches are reported by line, more is needed. The search goes on after each match, so one that runs over a line
// end hides what starts inside it, and an allow comment or a baseline entry for the first then excuses both.

/** False only if it cannot. */
function mayTake(atom: Atom, character: string): boolean {
  const { source, group, flags } = atom;
  if (group) return group.some((way) => way.some((inner) => mayTake(inner, character)));
  if (source === ".") return character !== "\n" || flags.s === true;
  const ignoresCase = flags.i && !SPACES.includes(character);
  return !isAnchor(atom) && filterOf(ignoresCase ? `(?i)${source}` : source).admits(character);
}

function firstLineEnd(way: Way): number {
  const at = way.findIndex((atom) => mayTake(atom, "\n"));
  return at < 0 ? way.length : at;
}

function excludes({ source, flags }: Atom, other: Atom): boolean {
  if (source === "\\s") return !SPACES.some((space) => mayTake(other, space));
  const folded = { ...other, flags: { ...other.flags, i: flags.i || other.flags.i } };
  return LITERAL.test(source) && !(flags.i && other.group) && !mayTake(folded, source.replace(/^\\/, ""));
}

/** Whether a match of `old` may start on a character that the first atom of `rest` takes. Neither has anchors. */
function mayStartIn(rest: Way, old: Way): boolean {
  for (const [at, ours] of rest.entries()) {
    const theirs = old[at];
    if (!theirs || theirs.least === 0 || theirs.group || (at > 0 && (ours.least === 0 || ours.group))) return true;
    if (excludes(ours, theirs) || excludes(theirs, ours)) return false;
    if (!isSingle(ours) || !isSingle(theirs)) return true;
  }
  return true;
}

function mayHide(next: Way, old: Way): boolean {
  const atoms = next.filter((atom) => !isAnchor(atom));
  const sought = old.filter((atom) => !isAnchor(atom));
  const lineEnd = firstLineEnd(atoms);
  const startsWord = /^(\^|\\b)$/.test(old[0]?.source ?? "") && old[0]?.least === 1;
  const isLetter = (atom: Atom | undefined) => atom && isSingle(atom) && /^[a-z]$/.test(atom.source);
  return atoms.some((atom, at) =>
    (at > lineEnd || (at === lineEnd && !isSingle(atom))) &&
    !(startsWord && isLetter(atom) && isLetter(atoms[at - 1])) && mayStartIn(atoms.slice(at), sought)
  );
}

/** It takes a character, and no white space. */
function isSolid(atom: Atom | undefined): boolean {
  return atom !== undefined && atom.least > 0 && !atom.group && !SPACES.some((space) => mayTake(atom, space));
}

/** `^\s*`, then something other than white space. Nor may it end in the next line's indent. */
function isIndented([start, indent, ...rest]: Way): boolean {
  const atoms = rest.filter((atom) => !isAnchor(atom));
  return start?.source === "^" && isSingle(start) && start.flags.m !== false &&
    indent?.source === "\\s" && indent.least === 0 && indent.most === Infinity &&
    isSolid(atoms[0]) && (firstLineEnd(atoms) === atoms.length || isSolid(atoms.at(-1)));
}

function hidesNothing(before: Way[], after: Way[]): boolean {
  // An indent that all of them take moves each finding up over the same blank lines.
  const isAlike = [...before, ...after].every(isIndented);
  const trimmed = (ways: Way[]) => isAlike ? ways.map((way) => way.toSpliced(1, 1)) : ways;
  const sought = trimmed(before);
  return !trimmed(after).some((next) => firstLineEnd(next) < next.length && sought.some((old) => mayHide(next, old)));
}

/** Whether `findMatches` gives, for one of `after`, a match on each line on which it gives one for `before`. */
export function coversMatches(before: string, after: string[]): boolean {
  if (after.includes(before)) return true;
  const ways = waysOf(before);
  if (!ways) return false;
  return coversWays(
    ways,
    comparableWays(before, after).filter((next) => hidesNothing(ways, next)).flat(),
    firstLineEnd,
  );
}

/** Whether `next` is `old` with another word in one place: a few characters within a line. */
function differsByWord(old: Way, next: Way): boolean {
  const isSame = (at: number) => isSameJson(old.at(at), next.at(at));
  const shorter = Math.min(old.length, next.length);
  let [start, end] = [0, 0];
  while (start < shorter && isSame(start)) start++;
  while (start + end < shorter && isSame(-end - 1)) end++;
  return next.slice(start, next.length - end).every((atom) => atom.most <= MAX_REPEATS && !mayTake(atom, "\n"));
}

/** Whether one of `after` keeps each way of `before`, and has besides only such ways with other words in them. */
export function gainsOnlyWords(before: string, after: string[]): boolean {
  const ways = waysOf(before) ?? [];
  return ways.length > 0 &&
    comparableWays(before, after).some((next) =>
      ways.every((old) => next.some((one) => isSameJson(old, one))) &&
      next.every((one) => ways.some((old) => differsByWord(old, one)))
    );
}
