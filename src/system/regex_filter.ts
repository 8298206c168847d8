// Rules out, without loading RE2, the texts that a regex cannot match. It looks for the stretches of fixed width that
// every match must hold. Those cannot backtrack, so the runtime's own engine is safe for them, and far quicker.

type Test = (text: string) => boolean;

interface RegexFilter {
  /** False only if the regex cannot match. */
  admits: Test;
  /** No match holds a line end or depends on another line, so each line can be tried alone. */
  isWithinLines: boolean;
}

/** The text that a regex is run on: with LF line ends, unless the regex itself speaks of carriage returns. */
export function linesFor(regex: string, text: string): string {
  return text.includes("\r") && !/\r|\\(r|x0d|x\{0*d\}|015)/i.test(regex) ? text.replace(/\r\n?/g, "\n") : text;
}

const LEADING_FLAGS = /^\(\?[imsU-]+\)/;
/** Quoting, named classes, octal escapes and flags in mid-pattern change how their neighbours are read. */
const TOO_SUBTLE = /\\[Q0-7]|\[:|\(\?[imsU-]*\)/;
export const GROUP_START = /\((\?([imsU-]*:|P?<\w+>))?/y;
export const QUANTIFIER = /(?:[*+?]|\{(0|[1-9]\d*)(,(?:0|[1-9]\d*)?)?\})\??/y;
export const CHARACTER = /\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\?./suy;

/** Of an atom in the runtime's syntax. */
const TAKES_NON_ASCII = /^\[\^|\\u\{([89a-f]\w|\w{3,})\}/;
const SETS: Record<string, string> = { "\\d": "0-9", "\\w": "0-9A-Za-z_", "\\s": "\\t\\n\\f\\r " };
const CONTROLS: Record<string, number> = { "\\a": 7, "\\t": 9, "\\n": 10, "\\v": 11, "\\f": 12, "\\r": 13 };
const ANCHORS: Record<string, string> = { "^": "(?<![^\\n])", "$": "(?![^\\n])", "\\b": "\\b" };

function codeOf(token: string): number | undefined {
  if (token.startsWith("\\x")) return parseInt(token.replace(/[\\x{}]/g, ""), 16);
  return /^\\[a-z\d]/i.test(token) ? CONTROLS[token] : token.codePointAt(token.startsWith("\\") ? 1 : 0);
}

class Reader {
  isWithinLines = true;
  private at = 0;
  private readonly ignoresCase: boolean;
  /** A flag may have changed what `.`, `^` and `$` mean. */
  private readonly hasLineFlags: boolean;

  /** With `trustsOnlyAscii`, the text may have anything where the regex could take another character. */
  constructor(private readonly regex: string, whole: string, private readonly trustsOnlyAscii: boolean) {
    this.ignoresCase = /\(\?[msU-]*i/.test(whole);
    this.hasLineFlags = /\(\?[iU-]*[ms]/.test(whole);
  }

  alternatives(): Test {
    const branches = [this.sequence()];
    while (this.take(/\|/y)) branches.push(this.sequence());
    return (text) => branches.some((admits) => admits(text));
  }

  private take(token: RegExp): RegExpExecArray | undefined {
    token.lastIndex = this.at;
    const match = token.exec(this.regex) ?? undefined;
    this.at += match?.[0].length ?? 0;
    return match;
  }

  private sequence(): Test {
    const stretches = [""];
    const groups: Test[] = [];
    const extend = (piece: string) => stretches.push(`${stretches.pop()}${piece}`);
    while (!"|)".includes(this.regex.charAt(this.at))) {
      const atom = this.take(GROUP_START) ? this.group() : this.single();
      const { least, isExact } = this.repetition();
      if (typeof atom === "function" && least > 0) groups.push(atom);
      const piece = typeof atom !== "string" || least === 0 ? "" : least === 1 ? atom : `(?:${atom}){${least}}`;
      extend(piece);
      // What repeats freely ends one stretch and starts the next.
      if (!piece || !isExact) stretches.push(piece && String(atom));
    }
    const needed = [...new Set(stretches)].filter(Boolean).sort((a, b) => b.length - a.length)
      .map((stretch) => new RegExp(stretch, this.ignoresCase ? "iu" : "u"));
    return (text) => needed.every((stretch) => stretch.test(text)) && groups.every((admits) => admits(text));
  }

  private group(): Test {
    const admits = this.alternatives();
    this.at++;
    return admits;
  }

  private repetition(): { least: number; isExact: boolean } {
    const [written, least, upTo] = this.take(QUANTIFIER) ?? [];
    if (!written) return { least: 1, isExact: true };
    return least ? { least: Number(least), isExact: !upTo } : { least: written[0] === "+" ? 1 : 0, isExact: false };
  }

  /** One character or anchor, in the runtime's syntax. Undefined where the two engines might disagree. */
  private single(): string | undefined {
    const token = this.take(CHARACTER)?.[0] ?? "";
    const atom = token === "[" ? this.characterClass() : this.outsideClass(token);
    if (atom === undefined || (atom.startsWith("[") && new RegExp(atom, "u").test("\n"))) this.isWithinLines = false;
    return this.trustsOnlyAscii && atom && TAKES_NON_ASCII.test(atom) ? undefined : atom;
  }

  private outsideClass(token: string): string | undefined {
    if (".^$".includes(token) && this.hasLineFlags) return undefined;
    if (token === ".") return "[^\\n]";
    if (token === "\\b" && this.ignoresCase) return undefined;
    if (token === "\\S") return this.ignoresCase ? undefined : `[^${SETS["\\s"]}]`;
    const member = SETS[token] ?? this.literal(token);
    return ANCHORS[token] ?? (member && `[${member}]`);
  }

  private literal(token: string): string | undefined {
    const code = codeOf(token);
    const isDoubtful = code === undefined || (code > 0x7f && this.ignoresCase) || (code >= 0xd800 && code <= 0xdfff);
    return isDoubtful ? undefined : `\\u{${code.toString(16)}}`;
  }

  private characterClass(): string | undefined {
    const negation = this.take(/\^/y) ? "^" : "";
    const next = () => this.take(CHARACTER)?.[0] ?? "";
    const members: (string | undefined)[] = [];
    do {
      const token = next();
      const isRange = codeOf(token) !== undefined && this.take(/-(?!\])/y);
      members.push(SETS[token] ?? this.literal(token), ...(isRange ? ["-", this.literal(next())] : []));
    } while (!this.take(/\]|$/y));
    return members.includes(undefined) || (negation && this.ignoresCase)
      ? undefined
      : `[${negation}${members.join("")}]`;
  }
}

function derive(regex: string, trustsOnlyAscii = false): RegexFilter {
  const body = regex.replace(LEADING_FLAGS, "");
  if (TOO_SUBTLE.test(body)) return { admits: () => true, isWithinLines: false };
  const reader = new Reader(body, regex, trustsOnlyAscii);
  return { admits: reader.alternatives(), isWithinLines: reader.isWithinLines };
}

const filters = new Map<string, RegexFilter>();

/** For a regex that RE2 accepts. The filter is for the text that `linesFor` gives. */
export function filterOf(regex: string): RegexFilter {
  const filter = filters.get(regex) ?? derive(regex);
  filters.set(regex, filter);
  return filter;
}

export function mayMatchRegex(regex: string, text: string): boolean {
  return filterOf(regex).admits(linesFor(regex, text));
}

/** Admits each text that the regex could match if the characters beyond ASCII in it were other ones. */
export function asciiFilterOf(regex: string): RegexFilter {
  return derive(regex, true);
}
