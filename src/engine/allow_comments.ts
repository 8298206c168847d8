// `aegis: allow[id] reason`, in a real comment on a finding's line or alone on the line above.
import { append } from "../system/collections.ts";
import type { SourceFile } from "../parse/code/source_file.ts";
import type { Lines, Span } from "../system/text.ts";
import { MAX_CODE_BYTES } from "./check.ts";

export interface AllowComment {
  /** Lower case. Undefined covers every rule. */
  ids: string[] | undefined;
  reason: string;
}

const MARKER = /(?<![\w-])aegis:[ \t]*allow(?:[ \t]*\[([^\]\r\n]{0,500})\]|(?![\w-]|[ \t]*\[))/gi;
const COMMENT_END = /\s*(\*\/|-->).*$/s;
const MAX_REASON = 300;

export function withoutAllowedIds(text: string): string {
  return text.replace(MARKER, "aegis: allow");
}

/** With no grammar to ask: the marker directly follows a comment sign that stands outside quotes. */
function likelyComment(lines: Lines, line: number, offset: number): Span | undefined {
  const lineStart = lines.startOf(line);
  const before = lines.textOf(line).slice(0, offset - lineStart);
  const sign = /(?<=^|\s|\{)(#+|\/\/+|\/\*+|<!--|--|;+|%+|\{#)[ \t]{0,20}$/.exec(before);
  const isQuoted = (text: string) => /["`]|(?<!\w)'/.test(text.replace(/"[^"]*"|`[^`]*`|(?<!\w)'[^']*'/g, ""));
  if (!sign || isQuoted(before.slice(0, sign.index))) return undefined;
  return { start: lineStart + sign.index, end: lineStart + lines.textOf(line).length };
}

/** Allow comments by the line that they cover. Reasons are taken from `shown`, in which secrets are masked. */
export async function readAllowComments(
  file: SourceFile,
  lines: Lines,
  shown = file.text,
): Promise<Map<number, AllowComment[]>> {
  const byLine = new Map<number, AllowComment[]>();
  for (const marker of file.text.matchAll(MARKER)) {
    const { line } = lines.positionAt(marker.index);
    const comment = file.language && file.text.length <= MAX_CODE_BYTES
      ? await file.commentAt(marker.index).catch(() => undefined) // without its grammar, nothing is excused
      : likelyComment(lines, line, marker.index);
    if (!comment) continue;
    const lineStart = lines.startOf(line);
    const lineEnd = lines.startOf(line + 1);
    const after = marker.index + marker[0].length;
    const allow = {
      ids: marker[1] === undefined
        ? undefined
        : shown.slice(after - 1 - marker[1].length, after - 1).toLowerCase().split(/[,\s]+/).map((id) =>
          id.replace(/^\w+:/, "")
        ),
      reason: shown.slice(after, Math.min(comment.end, lineEnd, after + MAX_REASON)).replace(COMMENT_END, "")
        .replace(/^[\s:-]+/, "").trim(),
    };
    // JSX wraps its comments in braces.
    const isAlone = /^\s*\{?$/.test(file.text.slice(lineStart, comment.start)) &&
      /^\}?\s*$/.test(file.text.slice(comment.end, lineEnd));
    for (const covered of isAlone ? [line, line + 1] : [line]) append(byLine, covered, allow);
  }
  return byLine;
}

/** Of the comments that cover a rule, one that gives a reason is preferred. */
export function allowFor(comments: AllowComment[] | undefined, names: string[]): AllowComment | undefined {
  const covering = comments?.filter(({ ids }) => !ids || names.some((name) => ids.includes(name.toLowerCase())));
  return covering?.find(({ reason }) => reason) ?? covering?.[0];
}
