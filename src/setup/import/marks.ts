// The last line of a file that import or export wrote. It tells the file from a person's, and shows a later edit.
import { sha256Hex } from "../../system/hash.ts";

type Kind = "imported" | "drafted" | "exported";

export interface Mark {
  kind: Kind;
  /** The file that it was made from. */
  from: string;
  isEdited: boolean;
}

const MARK = /^<!-- aegis:(imported|drafted|exported) v=1 sha=(\w+) from=([^ \n]+) -->$/m;

function digest(text: string): string {
  return sha256Hex(text.trim()).slice(0, 12);
}

export function marked(text: string, kind: Kind, from: string): string {
  const name = from.replace(/[ \t\r\n%>]/g, encodeURIComponent);
  return `${text.trimEnd()}\n\n<!-- aegis:${kind} v=1 sha=${digest(text)} from=${name} -->\n`;
}

export function markOf(original: string): Mark | undefined {
  const text = original.replaceAll("\r\n", "\n");
  const [line, kind, sha, name = ""] = MARK.exec(text) ?? [];
  if (!line) return undefined;
  const from = name.replace(/%[0-7][0-9A-F]/g, decodeURIComponent);
  return { kind: kind as Kind, from, isEdited: digest(text.replace(line, "")) !== sha };
}

export function withoutMark(text: string): string {
  return text.replace(MARK, "").trim();
}
