// Decides whether one set of globs selects every path that another does, for all paths and not just today's files.
import { isSubset } from "../../system/collections.ts";
import { type GlobPart, parseGlob, triesLastPart } from "./glob_syntax.ts";

/** One of ours, or one of git's by its names: there only `**` crosses folders. */
export type PathGlob = string | { names: string[] };

/** The paths that match one of `include` and none of `exclude`. */
interface PathSet {
  include: PathGlob[];
  exclude?: PathGlob[];
}

type Test = (code: number) => boolean;

/** A state of a nondeterministic automaton. */
interface State {
  id: number;
  moves: [Test, State][];
  free: State[];
  /** The list of globs that a path ending here matches. */
  accepts?: number;
}

const SLASH = 47;
/** Past this the answer is "cannot tell". Real rules need a few hundred. */
const MAX_STEPS = 20_000;

class Automaton {
  /** One character of every class that some glob tells from the rest. Letters first, for a readable example. */
  readonly alphabet = new Set([..."xa_/"].map((character) => character.charCodeAt(0)));
  readonly start: State;
  private count = 0;

  constructor(lists: PathGlob[][]) {
    this.start = this.state();
    lists.forEach((globs, list) => {
      for (const glob of globs) {
        if (typeof glob !== "string") {
          this.byNames(glob.names).accepts = list;
          continue;
        }
        const parts = parseGlob(glob);
        this.chain(this.start, parts, () => true).accepts = list;
        if (!triesLastPart(parts)) continue;
        const inFolder = this.chain(this.start, [{ kind: "folders" }], () => true);
        this.chain(inFolder, parts, (code) => code !== SLASH).accepts = list;
      }
    });
  }

  private byNames(names: string[]): State {
    return this.after(names.reduce((from, name, at) => {
      const isLast = at === names.length - 1;
      if (name === "**") return this.chain(from, [{ kind: isLast ? "anything" : "folders" }], () => true);
      const named = this.chain(from, parseGlob(name), (code) => code !== SLASH);
      return isLast ? named : this.literal(named, SLASH, () => true);
    }, this.start));
  }

  private state(): State {
    return { id: this.count++, moves: [], free: [] };
  }

  private step(from: State, test: Test): State {
    const to = this.state();
    from.moves.push([test, to]);
    return to;
  }

  private after(...sources: State[]): State {
    const to = this.state();
    for (const source of sources) source.free.push(to);
    return to;
  }

  private literal(from: State, code: number, allows: Test): State {
    this.alphabet.add(code).add(code + 1);
    return this.step(from, (other) => other === code && allows(code));
  }

  private loop(from: State, allows: Test): State {
    const loop = this.after(from);
    loop.moves.push([allows, loop]);
    return loop;
  }

  private part(from: State, part: GlobPart, allows: Test): State {
    switch (part.kind) {
      case "text":
        return [...part.text].reduce(
          (state, character) => this.literal(state, character.codePointAt(0) ?? 0, allows),
          from,
        );
      case "anything":
        return this.loop(from, allows);
      case "folders":
        return this.after(from, this.literal(this.loop(from, allows), SLASH, allows));
      case "character":
        for (const [low, high] of part.ranges) this.alphabet.add(low).add(high + 1);
        return this.step(
          from,
          (code) => allows(code) && part.ranges.some(([low, high]) => low <= code && code <= high) !== part.isNegated,
        );
      case "choice":
        return this.after(...part.options.map((option) => this.chain(from, option, allows)));
    }
  }

  private chain(from: State, parts: GlobPart[], allows: Test): State {
    return this.after(parts.reduce((state, part) => this.part(state, part, allows), this.after(from)));
  }
}

/** With all that can be reached from them for free. */
function closure(states: State[]): State[] {
  const reached = new Set(states);
  for (const state of reached) for (const next of state.free) reached.add(next);
  return [...reached].filter(({ moves, accepts }) => moves.length > 0 || accepts !== undefined).sort((a, b) =>
    a.id - b.id
  );
}

/** A shortest path that is in `before` and not in `after`. Undefined when there is none, and "" when that is not known. */
export function lostPath(before: PathSet, after: PathSet): string | undefined {
  if (isSubset(before.include, after.include) && isSubset(after.exclude ?? [], before.exclude ?? [])) return undefined;
  const { start, alphabet } = new Automaton([before.include, before.exclude ?? [], after.include, after.exclude ?? []]);
  alphabet.add(1).add(SLASH + 1);
  const visited = new Set<string>();
  const queue = [{ states: closure([start]), path: "" }];
  for (const { states, path } of queue) {
    const isAtFolder = path === "" || path.endsWith("/");
    const [was, wasLeftOut, is, isLeftOut] = [0, 1, 2, 3].map((list) => states.some(({ accepts }) => accepts === list));
    if (!isAtFolder && was && !wasLeftOut && (!is || isLeftOut)) return path;
    if (visited.size > MAX_STEPS) return "";
    for (const code of alphabet) {
      if (code === SLASH && isAtFolder) continue;
      const next = closure(states.flatMap(({ moves }) => moves.filter(([test]) => test(code)).map(([, to]) => to)));
      const key = `${code === SLASH} ${next.map(({ id }) => id).join()}`;
      if (next.length > 0 && !visited.has(key)) queue.push({ states: next, path: path + String.fromCodePoint(code) });
      visited.add(key);
    }
  }
  return undefined;
}

export function coversAll(before: string[], after: string[]): boolean {
  return lostPath({ include: before }, { include: after }) === undefined;
}
