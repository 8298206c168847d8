// Text that is kept or sent away is masked more eagerly than a check reports: here a miss costs more than a false alarm.
import { readingsOf } from "./colours.ts";
import { looksRandom } from "./harmless.ts";
import { maskSecrets, maskSpans } from "./mask.ts";

const SECRET_NAME = /pass(word|wd|phrase)|(^|[^a-z])(pass|pwd|auth)$|secret|token(?![si])|credential|authorization/i;
const KEY_NAME = /(api|access|private|signing|encryption|license|master|session)[-_.]?key|(^|[-_.])key$/i;

/** A name, and what leads from it to its value. The value is not consumed, since it may hold a pair of its own. */
const PAIR =
  /(?<![\w.-])([\w.-]{1,200})["'`]?\]?[ \t]{0,40}(?::[ \t]?(?:str|string|String)[ \t]?=|:=|=>|=(?!=)|:(?!:))[ \t]{0,40}/g;
/** A string's prefix and opening quotes, then its content. */
const QUOTED = /([a-z@$]{0,2})(?:("""|''')(?:(?!\2)[^]){0,4000}|(["'`])(?:\\.|(?!\3)[^\\\n])*)/iy;
const BARE = /(?:(?:Bearer|Basic|Token) +)?\S+/iy;

const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)/g;
const BEARER = /(?<=\bBearer )[\w.~+/=-]{16,}/gi;
const PEM_EDGE = /-----(BEGIN|END) [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----/g;
const PEM_BODY =
  /(?:(?:\s|\\[rn])*(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*|[A-Za-z0-9+/=]{16,}))+(?:\s+[A-Za-z0-9+/=]+$)?|\s*[A-Za-z0-9+/=]+$/my;
/** A whole line of a key, as is left when both of its ends were cut. */
const PEM_LINE = /(?<![\w+/])(?=[a-z0-9+/]*[A-Z])(?=[A-Z0-9+/]*[a-z])[A-Za-z0-9+/]{60,}={0,2}/g;

type Span = [start: number, end: number];

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function* pairValues(text: string, isCode: boolean): Generator<Span> {
  let covered = 0;
  for (const { 0: lead, 1: name = "", index = 0 } of text.matchAll(PAIR)) {
    if (index < covered || !(SECRET_NAME.test(name) || KEY_NAME.test(name))) continue;
    const start = index + lead.length;
    const quoted = matchAt(QUOTED, text, start);
    const value = quoted ?? (isCode ? null : matchAt(BARE, text, start));
    const opening = quoted?.slice(1).join("") ?? "";
    if (value) yield [start + opening.length, covered = start + value[0].length];
  }
}

/** A key whose start or end is missing has no shape that the secret scan knows. */
function* pemBodies(text: string): Generator<Span> {
  for (const { 0: edge, 1: side, index = 0 } of text.matchAll(PEM_EDGE)) {
    const end = index + edge.length;
    if (side === "BEGIN") yield [end, end + (matchAt(PEM_BODY, text, end)?.[0].length ?? 0)];
    else {
      const before = text.slice(Math.max(0, index - 200), index).replace(/\\[rn]/g, "  ");
      yield [index - (/(?:[A-Za-z0-9+/=]{16,}\s+)?[A-Za-z0-9+/=]+\s*$/.exec(before)?.[0].length ?? 0), index];
    }
  }
}

function likelySecrets(text: string, isCode: boolean): Span[] {
  const shapes = [URL_PASSWORD, BEARER, PEM_LINE].flatMap((pattern) =>
    [...text.matchAll(pattern)].map(({ 0: found, index = 0 }): Span => [index, index + found.length])
  );
  return [...shapes, ...pairValues(text, isCode), ...pemBodies(text)];
}

/** The same length and lines, with stars. In code, a value with no quotes is an expression, and stays. */
export function redact(text: string, { isCode = false } = {}): string {
  const spans = readingsOf(text).flatMap(({ text, written }) =>
    likelySecrets(text, isCode).map(([start, end]) => written({ start, end }))
  );
  return maskSpans(maskSecrets(text), spans);
}

const SAME_COMMAND = String.raw`(?: [^;&|\n]{0,200})?`;
/** What stands before a password that is given with no `=`. */
const PASSWORD_LEADS = [
  String.raw`\s--?[\w-]{0,20}(?:[pP]ass(?:word|wd|phrase)?|[tT]oken|[sS]ecret|(?:api|access|secret)-?key|bearer) +`,
  String.raw`\s(?:-[uU]|--(?:proxy-)?user|--auth)[ =]?["']?[^\s:]{1,100}:`,
  String.raw`\b(?:mysql|mariadb)\w{0,10}${SAME_COMMAND} -p`,
  String.raw`\b(?:sshpass|twine|mongo\w{0,10}|login)${SAME_COMMAND} -p *`,
  String.raw`\b(?:redis|valkey)-cli${SAME_COMMAND} -a +`,
  String
    .raw`\b(?:secrets?|parameter)${SAME_COMMAND} (?:(?:--body|-b|--value|--secret-string)[ =]|--from-literal[ =]\w+=)`,
  String.raw`\bcurl${SAME_COMMAND} (?:-b|--cookie) +(?=["']?[\w.-]+=)`,
  String.raw`\b(?:vault|cargo) login +|(?:password|secret|[tT]oken)\\": ?\\"`,
  String.raw`\bopenssl${SAME_COMMAND} -(?:k|pass\w*) +`,
  String.raw`\blogin \S{1,100} password +|(?<![\w.:-])[\w.*-]{1,100}:(?:\d{4,5}|\*):[\w*-]{1,63}:[\w*-]{1,63}:`,
  String.raw`\bhtpasswd -\w*b\w* \S+ \S+ +`,
  String.raw`\b(?:sqlcmd|bcp)${SAME_COMMAND} -P *`,
  String.raw`\bset \S{0,60}(?:password|[tT]oken|secret\w{0,20}) +`,
  String.raw`\b(?:PASSWORD|password|IDENTIFIED BY|identified by|ConvertTo-SecureString(?: -String)?) +(?=['"])`,
  String
    .raw`\b(?:echo|printf(?: \S*%s\S*)?)(?: -n)? +(?=[^|\n]{1,200}\|[^|\n]{0,200}(?:--password-stdin|--with-token|sudo -S))`,
];
const PASSWORD_ARGUMENT = new RegExp(
  String.raw`(${PASSWORD_LEADS.join("|")})(?:'[^'\n]*'|"[^"\n]*"|(?!-)[^\s"']+)|(\bCookie: *)[^"'\n]+`,
  "g",
);
const SHELL_STRING = /\\[^]|'[^']*'|"(?:[^"\\]|\\[^])*"/g;

/** Where each quoted string ends, by where it starts. */
function stringsIn(command: string): Map<number, number> {
  return new Map([...command.matchAll(SHELL_STRING)].map(({ 0: text, index }) => [index, index + text.length]));
}

/** The same for a shell command. What the shell would run stays, since a person may be asked to allow it. */
export function redactCommand(command: string): string {
  const hide = (found: string, beforePassword?: string, beforeCookie?: string) => {
    const lead = beforePassword ?? beforeCookie ?? "";
    return lead + found.slice(lead.length).replace(/(?!^['"]|['"]$)[^]/g, "*");
  };
  const strings = stringsIn(command);
  const hideRandom = (word: string) => /\d/.test(word) && looksRandom(word) ? "*".repeat(word.length) : word;
  return redact(command).replace(PASSWORD_ARGUMENT, hide).replace(/[A-Za-z\d]{16,}/g, hideRandom).replace(
    /\*+/g,
    (stars, at: number) => {
      const written = command.slice(at, at + stars.length);
      const end = at + stars.length;
      const isWholeString = [end, end + 1].includes(strings.get(at - 1) ?? -1);
      // What follows the semicolon of a colour code names no program.
      const runsFrom = written.search(isWholeString ? /\$\(|`/ : /\$\(|[`&|<>]|;(?!\d[\d;]{0,60}m[\w\\-])/);
      return runsFrom < 0 ? stars : stars.slice(0, runsFrom) + maskSecrets(written.slice(runsFrom));
    },
  );
}

const EXCERPT_CHARACTERS = 300;

/** One short line. It is masked before it is cut, since a piece of a secret has no shape. */
export function excerptOf(text: string): string {
  const line = redact(text).replace(/(\*{4,}\s*)*\*{4,}/g, "[redacted]").replace(/[\s\p{Cc}]+/gu, " ").trim();
  return [...line].slice(0, EXCERPT_CHARACTERS).join("");
}
