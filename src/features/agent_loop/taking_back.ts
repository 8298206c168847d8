// What a file would hold had the agent left it alone: its present text, with the agent's own edits taken back. A line
// that is gone has no owner to ask for, so this is how a removal is told from somebody else's in the same file.
import { earlierLines } from "../../engine/changed_lines.ts";
import { tally } from "../../system/collections.ts";
import { lineKeys } from "../record/states.ts";
import type { Step } from "../record/steps.ts";
import type { Store } from "../record/store.ts";
import { textsOf } from "../record/texts.ts";

interface Line {
  text: string;
  /** Its key or, for a line that has none, such as `"""`, its text. Empty for a blank line. */
  name: string;
}

interface Texts {
  before: string;
  after: string;
}

interface TextStep extends Texts, Pick<Step, "isOwn" | "isMixed"> {
  /** Other people's changes of the file, which git can have brought in this step. */
  offered: Texts[];
}

/** Lines that a step replaced by those from `start` up to `end` of its result. */
interface Hunk {
  removed: Line[];
  start: number;
  end: number;
}

interface Edit {
  before: Line[];
  after: Line[];
  hunks: Hunk[];
}

function linesOf(text: string): Line[] {
  const keys = lineKeys(text);
  return text.replace(/\r?\n$/, "").split(/\r?\n/).map((line, at) => ({ text: line, name: keys[at] || line.trim() }));
}

function joined(lines: Line[], part: keyof Line): string {
  return lines.map((line) => `${line[part]}\n`).join("");
}

function namesOf(lines: Line[]): string[] {
  return lines.flatMap(({ name }) => name || []);
}

/** The names of which `after` has fewer lines. */
function lostBetween(before: Line[], after: Line[]): Set<string> {
  const left = tally(namesOf(after), String);
  return new Set([...tally(namesOf(before), String)].flatMap(([name, had]) => had > (left.get(name) ?? 0) ? name : []));
}

function hunksBetween(before: Line[], after: Line[]): Hunk[] {
  const hunks: Hunk[] = [];
  let [old, start] = [0, 0];
  const numbers = earlierLines(joined(before, "text"), joined(after, "text"));
  for (const [end, number] of [...numbers, before.length + 1].entries()) {
    if (!number) continue;
    if (number > old + 1 || end > start) hunks.push({ removed: before.slice(old, number - 1), start, end });
    [old, start] = [number, end + 1];
  }
  return hunks;
}

/** Of their hunks, only those keep `removed` whose removal is the agent's, and which no call has made good since. */
function ownEdits(steps: TextStep[]): Edit[] {
  const edits: Edit[] = [];
  // Lines that somebody else had removed and a call has put back, so that it may remove them again.
  const theirs = new Set<string>();
  for (const step of steps) {
    const [before, after] = [linesOf(step.before), linesOf(step.after)];
    const back = step.isMixed ? new Set<string>() : lostBetween(after, before);
    const mended = edits.flatMap(({ hunks }) => hunks).filter(({ removed }) =>
      namesOf(removed).every((name) => back.has(name))
    );
    const own = new Set(namesOf(mended.flatMap((hunk) => hunk.removed.splice(0))));
    if (!step.isOwn) {
      for (const name of back) if (!own.has(name)) theirs.add(name);
      continue;
    }
    const brought = new Set(step.offered.flatMap((one) => [...lostBetween(linesOf(one.before), linesOf(one.after))]));
    const isForeign = ({ removed }: Hunk) => namesOf(removed).every((name) => theirs.has(name) || brought.has(name));
    const hunks = hunksBetween(before, after).map((hunk) => isForeign(hunk) ? { ...hunk, removed: [] } : hunk);
    edits.push({ before, after, hunks });
  }
  return edits;
}

function takenBack(present: Line[], { before, after, hunks }: Edit, written: Set<string>): Line[] {
  const places = earlierLines(joined(present, "name"), joined(after, "name"));
  const moved = new Set(namesOf(hunks.flatMap(({ removed }) => removed)));
  const isOwn = ({ text, name }: Line) => name === text.trim() || written.has(name) || moved.has(name);
  const added = new Set(
    hunks.flatMap(({ start, end }) =>
      after.slice(start, end).flatMap((line, at) => isOwn(line) ? places[start + at] ?? [] : [])
    ),
  );
  const missing = lostBetween(before, present.filter((_, at) => !added.has(at + 1)));
  const rows = [[], ...present.map((line, at) => added.has(at + 1) ? [] : [line])];
  for (const { removed, start, end } of hunks) {
    if (!removed.some(({ name }) => missing.has(name))) continue;
    const from = places.findLast((place, at) => place && at < start) ?? 0;
    const to = places.find((place, at) => place && at >= end) ?? present.length + 1;
    // What the agent put in their place, somebody has written over.
    const isReplaced = end > start && !places.slice(start, end).some(Boolean) && to - from > removed.length;
    if (!isReplaced) rows[from] = [...rows[from] ?? [], ...removed];
  }
  return rows.flat();
}

interface History {
  /** The text before the agent's first step, which another path had if that step moved the file here. */
  origin: string | undefined;
  present: string;
  /** The keys of all lines that the agent has ever added. */
  written: Set<string>;
}

/** Undefined where the record lacks a text. */
export async function withoutOwnEdits(store: Store, steps: Step[], { origin, present, written }: History) {
  const first = steps.find(({ isOwn }) => isOwn);
  const states = steps.flatMap((step) => [step, ...step.offered ?? []]).flatMap(({ before, after }) => [before, after]);
  const texts = await textsOf(store, states);
  const read: TextStep[] = [];
  for (const step of steps) {
    const [had, after] = texts.splice(0, 2);
    const offered = (step.offered ?? []).map(() => ({ before: texts.shift(), after: texts.shift() }))
      .filter((one): one is Texts => one.before !== undefined && one.after !== undefined);
    const before = step === first && !step.before ? origin : had;
    if (before === undefined || after === undefined) return undefined;
    read.push({ ...step, before, after, offered });
  }
  return joined(ownEdits(read).reduceRight((lines, edit) => takenBack(lines, edit, written), linesOf(present)), "text");
}

/** Blank lines, and what a formatter changes, aside. */
export function hasSameLines(a: string, b: string): boolean {
  return namesOf(linesOf(a)).join() === namesOf(linesOf(b)).join();
}
