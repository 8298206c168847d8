// The marks with which other secret scanners are told to pass a line. Each counts as an allow comment for `secrets`.
import type { Lines } from "../../../system/text.ts";

const COMMENT_SIGN = String.raw`(?:#|//|/\*|<!--|--|;|')[ \t]{0,20}`;

/** By what they cover. A bare `nosec` or `noqa` is none: it was most likely written for something else. */
const MARKS = {
  line: [
    "(?:git|better)leaks:allow",
    "trufflehog:ignore",
    "pragma: ?(?:allow|white)list[ -]secret",
    "secretlint-disable-line",
    String.raw`\bggignore\b`,
    // The rules of gosec, Bandit and Ruff for a password in code.
    String.raw`\b(?:nosec|noqa|gosec:disable):? ?(?:[A-Z]+\d+[, ]{1,2}){0,10}(?:G101|[BS]10[5-7])\b`,
  ].join("|"),
  next: "pragma: ?allowlist[ -]nextline[ -]secret|secretlint-disable-next-line",
  block: String.raw`secretlint-disable(?![\w-])(?<=${COMMENT_SIGN}secretlint-disable)`,
};

/** Any allow comment, be it Aegis's own. A first look, which also takes a mention for one. */
export const ALLOW_MARK = new RegExp([String.raw`aegis:\s*allow`, ...Object.values(MARKS)].join("|"), "i");

/** How many marks are written as a comment, and so are no mere mention. */
export function countMarkComments(text: string): number {
  return text.match(new RegExp(`${COMMENT_SIGN}(?:${Object.values(MARKS).join("|")})`, "g"))?.length ?? 0;
}

/** The mark that covers each line, by its number. */
export function markedLines(text: string, lines: Lines): Map<number, string> {
  const marked = new Map<number, string>();
  const lineOf = (offset: number) => lines.positionAt(offset).line;
  const blocks = new RegExp(`(${MARKS.block})[^]*?(?:secretlint-enable|$)`, "g");
  for (const { index, 0: block, 1: mark = "" } of text.matchAll(blocks)) {
    for (let line = lineOf(index), last = lineOf(index + block.length); line <= last; line++) marked.set(line, mark);
  }
  for (const { index, 0: mark } of text.matchAll(new RegExp(MARKS.next, "g"))) marked.set(lineOf(index) + 1, mark);
  for (const { index, 0: mark } of text.matchAll(new RegExp(MARKS.line, "g"))) marked.set(lineOf(index), mark);
  return marked;
}
