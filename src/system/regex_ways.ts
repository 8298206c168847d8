// A regex, spelled out as the ways in which it can match: `a(b|c)d?` is `ab`, `abd`, `ac` and `acd`.
import { CHARACTER, GROUP_START, QUANTIFIER } from "./regex_filter.ts";

/** A character, a class, an anchor or a group, and how often it stands. */
export interface Atom {
  /** Empty for a group. */
  source: string;
  group?: Way[];
  flags: Flags;
  least: number;
  most: number;
}

export type Way = Atom[];

/** Those that the regex has set or cleared. */
type Flags = Partial<Record<string, boolean>>;

/** Groups in a row multiply. */
const MAX_WAYS = 1000;
const FLAG_SETTING = /\(\?([imsU-]*)\)/y;
const CLASS = /\[\^?\]?(\[:\^?[a-z]+:\]|\\.|[^\\[\]])*\]/suy;

class Unreadable extends Error {}

function withFlags(flags: Flags, written = ""): Flags {
  const [on = "", off = ""] = written.split("-");
  return { ...flags, ...Object.fromEntries([...on + off].map((flag) => [flag, !off.includes(flag)])) };
}

class Speller {
  private at = 0;

  constructor(private readonly regex: string) {}

  /** Up to the end of the group. A flag that is set on the way holds until there, across `|`. */
  alternatives(flags: Flags): Way[] {
    const ways: Way[] = [];
    let open: Way[] = [[]];
    while (!this.take(/\)|$/y)) {
      const setting = this.take(FLAG_SETTING);
      if (setting) flags = withFlags(flags, setting[1]);
      else if (this.take(/\|/y)) ways.push(...open.splice(0, Infinity, []));
      else {
        const endings = this.repeated(flags);
        if (open.length * endings.length > Math.max(MAX_WAYS, endings.length)) throw new Unreadable();
        open = open.flatMap((way) => endings.map((ending) => [...way, ...ending]));
      }
    }
    return [...ways, ...open];
  }

  private take(token: RegExp): RegExpExecArray | undefined {
    token.lastIndex = this.at;
    const match = token.exec(this.regex) ?? undefined;
    this.at += match?.[0].length ?? 0;
    return match;
  }

  private repeated(flags: Flags): Way[] {
    const opening = this.take(GROUP_START);
    const group = opening && this.alternatives(withFlags(flags, /^\(\?([imsU-]*):/.exec(opening[0])?.[1]));
    const source = group ? "" : (this.take(CLASS) ?? this.take(CHARACTER))?.[0] ?? "";
    // Quoting, an octal escape, a nested class, or a group or repetition of a kind that is not known here.
    if (/^([[?*+]|\\[Q0-7])$/.test(source)) throw new Unreadable();
    const { least, most } = this.repetition();
    if (most !== 1) return [[{ source, group, flags, least, most }]];
    return [...group ?? [[{ source, flags, least: 1, most }]], ...least === 0 ? [[]] : []];
  }

  private repetition(): Pick<Atom, "least" | "most"> {
    const [written, least, upTo] = this.take(QUANTIFIER) ?? [];
    if (!written) return { least: 1, most: 1 };
    if (!least) return { least: Number(written[0] === "+"), most: written[0] === "?" ? 1 : Infinity };
    return { least: Number(least), most: upTo === "," ? Infinity : Number(upTo?.slice(1) ?? least) };
  }
}

/** For a regex that compiles. Undefined where it has too many ways, or syntax that is not followed. */
export function waysOf(regex: string): Way[] | undefined {
  try {
    return new Speller(regex).alternatives({});
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}
