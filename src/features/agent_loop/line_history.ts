// Whose the lines of one file are, step by step. A line is known by its text, so rules about stock lines such as
// `except Exception:` meet many alike. One that has gone and come back is the same only among the same neighbours.
import { without } from "../../system/collections.ts";
import { lineCounts } from "../record/states.ts";

export type Counts = Map<string, number>;

export function raise(known: Counts, keys: string[] | undefined): void {
  for (const [key, count] of lineCounts(keys)) known.set(key, Math.max(count, known.get(key) ?? 0));
}

interface PlacedLine {
  key: string;
  /** Each run of three lines that it is part of. */
  places: string[];
}

function placed(keys: string[], isWanted: (key: string) => boolean): PlacedLine[] {
  const lines = keys.filter(Boolean);
  const run = (start: number) => [0, 1, 2].map((offset) => lines[start + offset]).join();
  // A run that passes the file's edge has too few lines to tell by, unless the file has no more.
  const starts = (at: number) =>
    [at - 2, at - 1, at].filter((start) => start === at - 1 || (start >= 0 && start + 2 < lines.length));
  return lines.flatMap((key, at) =>
    isWanted(key) ? { key, places: starts(at).map((start) => `${key} ${run(start)}`) } : []
  );
}

export class LineHistory {
  /** The most copies of each line that the file has held before a step. */
  readonly known: Counts = new Map();
  /** Every line that the agent has added, whether or not it is still there. */
  readonly written = new Set<string>();
  private readonly earlier: string[][] = [];
  private readonly cut = new Set<string>();
  /** How many copies are the agent's. */
  private readonly own: Counts = new Map();
  /** Where the agent's lines stood before they were removed. */
  private readonly gone = new Set<string>();
  /** Of those, the ones that went with the whole file's changes, and not by an edit. */
  private readonly wiped = new Set<string>();

  see(before: string[] | undefined): void {
    raise(this.known, before);
    if (before) this.earlier.push(before);
  }

  /** For a step of the agent's own. */
  noteCuts(before: string[], after: string[]): void {
    for (const key of without(before, new Set(after))) this.cut.add(key);
  }

  /** Once the agent's removal of a line is committed, that line is new when it is written again. */
  seeCommitted(keys: string[]): void {
    for (const key of without(this.cut, new Set(keys))) this.known.delete(key);
  }

  /** The keys of the lines in `keys` that stand where no such line has stood. */
  private strangers(keys: string[], among: Set<string>): Set<string> {
    const isWanted = (key: string) => among.has(key);
    const familiar = new Set(this.earlier.flatMap((one) => placed(one, isWanted)).flatMap(({ places }) => places));
    return new Set(
      placed(keys, isWanted).flatMap(({ key, places }) => places.some((one) => familiar.has(one)) ? [] : key),
    );
  }

  /** Those of the lines that are `back` which have come with a neighbour of old: a piece that was cut, and is pasted. */
  private movedTogether(keys: string[], back: Set<string>): Set<string> {
    const pairsIn = (some: string[]) =>
      some.filter(Boolean).flatMap((key, at, lines) => {
        const next = lines[at + 1] ?? "";
        return back.has(key) && back.has(next) ? [[key, next]] : [];
      });
    const familiar = new Set(this.earlier.flatMap(pairsIn).map(String));
    return new Set(pairsIn(keys).filter((pair) => familiar.has(String(pair))).flat());
  }

  /** With their counts in `after`. What the file has held before is not new when it comes back to its place. */
  added(before: string[], after: string[]): [key: string, count: number][] {
    const had = lineCounts(before);
    const gained = [...lineCounts(after)].filter(([key, count]) => count > (had.get(key) ?? 0));
    const mayBeBack = new Set(gained.filter(([key, count]) => count <= (this.known.get(key) ?? 0)).map(([key]) => key));
    const strangers = mayBeBack.size > 0 ? this.strangers(after, mayBeBack) : mayBeBack;
    const moved = strangers.size > 0 ? this.movedTogether(after, mayBeBack) : strangers;
    return gained.filter(([key]) => !mayBeBack.has(key) || (strangers.has(key) && !moved.has(key)));
  }

  claim(key: string, copies: number): void {
    this.written.add(key);
    this.own.set(key, (this.own.get(key) ?? 0) + copies);
  }

  /** For a step that puts nothing aside. Of equal lines, the agent's are taken to go first. */
  remove(before: string[], after: string[], isWipe: boolean): void {
    const [had, has] = [lineCounts(before), lineCounts(after)];
    const ended = new Set<string>();
    for (const [key, copies] of this.own) {
      const left = copies - Math.max(0, (had.get(key) ?? 0) - (has.get(key) ?? 0));
      if (left > 0) this.own.set(key, left);
      else if (this.own.delete(key)) ended.add(key);
    }
    if (ended.size === 0) return;
    const isEnded = (key: string) => ended.has(key);
    const staying = new Set(placed(after, isEnded).flatMap(({ places }) => places));
    for (const { places } of placed(before, isEnded)) {
      for (const place of places.some((one) => staying.has(one)) ? [] : places) {
        this.gone.add(place);
        if (isWipe) this.wiped.add(place);
      }
    }
  }

  /** The keys of the lines that stand where one stood which the agent wrote and removed. */
  private backIn(keys: string[], among = this.gone): string[] {
    const lines = among.size > 0 ? placed(keys, () => true) : [];
    return lines.filter(({ places }) => places.some((one) => among.has(one))).map(({ key }) => key);
  }

  /** Such a line is the agent's again when one of its calls brings it back. One that a person writes back is theirs. */
  noteReturns(before: string[], after: string[]): void {
    const there = new Set(this.backIn(before));
    for (const key of this.backIn(after)) if (!there.has(key) && !this.own.has(key)) this.claim(key, 1);
  }

  /** The keys of the agent's lines. What was wiped is its own whoever restores it, as is what a call has `carried`. */
  ownKeys(present: string[], carried: string[] = []): Set<string> {
    return new Set([...this.own.keys(), ...this.backIn(present, this.wiped), ...this.backIn(carried)]);
  }
}
