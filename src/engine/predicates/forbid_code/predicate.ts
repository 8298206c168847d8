// The `forbid_code` predicate as every hook loads it. The matcher, in find.ts, is loaded for a file that may match.
import type { SourceFile } from "../../../parse/code/source_file.ts";
import type { ForbiddenCode, Need } from "../../../rules/predicates/forbid_code.ts";
import { isForLanguage } from "../../../rules/rule.ts";
import { FILE_MOMENTS, type FileCheck, MAX_CODE_BYTES } from "../../check.ts";

function isMet(need: Need, holds: (word: string) => boolean): boolean {
  if (typeof need === "string") return holds(need);
  return "all" in need ? need.all.every((part) => isMet(part, holds)) : need.any.some((part) => isMet(part, holds));
}

/** False only if the entry cannot match in this file. It parses nothing. */
export function mayMatchEntry({ text, words, language }: SourceFile, entry: ForbiddenCode): boolean {
  if (!language || !isForLanguage(entry, language.id)) return false;
  // A keyword may touch a number, as in `1if`, and a directive the word after it, as in `#regionA`.
  const isJoined = (word: string) => new RegExp(`[\\d#]${word}`, language.ignoresCase ? "i" : "").test(text);
  return isMet(entry.need, (word) => words.has(word) || isJoined(word));
}

export const forbidCode: FileCheck<ForbiddenCode[]> = {
  id: "forbid_code",
  cost: "quick",
  moments: FILE_MOMENTS,
  readsCode: true,
  maxBytes: MAX_CODE_BYTES,
  patterns: (entries) => entries.map(({ query }) => JSON.stringify(query)),
  mayMatch: (file, entries) => entries.some((entry) => mayMatchEntry(file, entry)),
  find: async (file, entries) => await (await import("./find.ts")).findCode(file, entries),
};
