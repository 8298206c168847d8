// The `forbid_ast` predicate: calls, imports and decorators, banned by what they refer to and not by their spelling.
// Each entry of a rule becomes a `Pattern` for the file's language. This file, which every edit hook loads, clears
// most files by their words alone (the word filter); find.ts parses the rest, and searches from where a pattern's last
// word stands.
import type { Language } from "../../../parse/code/languages.ts";
import { segments } from "../../../parse/code/module_paths.ts";
import { plainlySpelled } from "../../../parse/code/obfuscation.ts";
import type { SourceFile } from "../../../parse/code/source_file.ts";
import type { ForbidAstSpec } from "../../../rules/predicates/forbid_ast.ts";
import { FILE_MOMENTS, type FileCheck, MAX_CODE_BYTES } from "../../check.ts";
import { type Pattern, patternsOf } from "./patterns.ts";

const NEXT_WORD = /[ \t]+([A-Za-z_]\w*)/y;

/** False where the word is prose or is being declared: another word follows that no expression allows. */
function mayBeUsed({ text, language }: SourceFile, end: number): boolean {
  const infixWords = language?.infixWords;
  NEXT_WORD.lastIndex = end;
  const next = NEXT_WORD.exec(text)?.[1];
  return next === undefined || !infixWords || infixWords.includes(next);
}

export function followsDot(text: string, offset: number): boolean {
  return text[offset - 1] === "." && text[offset - 2] !== ".";
}

/** What may follow the target of an assignment: its sign, another target, a type or a comment. */
const AFTER_TARGET = /["'`]?[\s\]\\)!]*(=(?!=)|[,:/#])/y;

function mayBeAssigned({ text }: SourceFile, end: number): boolean {
  AFTER_TARGET.lastIndex = end;
  return AFTER_TARGET.test(text);
}

/** The places where a word may be code that refers to something. */
export function usesOf(file: SourceFile, { kind, set_to }: Pattern, word: string): number[] {
  // Any word may follow a decorator: `@observable count`.
  const isUsed = (at: number) =>
    kind === "decorator" || (set_to === undefined ? mayBeUsed : mayBeAssigned)(file, at + word.length);
  return file.words.offsets(word).filter((at) => isUsed(at) && !file.isProse(at));
}

/** Whether the word stands somewhere that is no member, no start of a string and no declared function's name. */
function standsFree(file: SourceFile, word: string): boolean {
  const { text } = file;
  const isInert = (at: number) => /\b(def|function|func|fn) $|["']$/.test(text.slice(Math.max(0, at - 10), at));
  return file.words.offsets(word).some((at) =>
    !followsDot(text, at) && !isInert(at) && mayBeUsed(file, at + word.length) && !file.isProse(at)
  );
}

function mayReachGlobal(file: SourceFile, language: Language, word: string): boolean {
  // Where a call needs no parentheses, a quoted word may be one: `"eval" x`, `send("eval")`.
  if (!language.infixWords) return true;
  // `from builtins import eval` has the word free; `import builtins as b` has the object free.
  return [word, ...language.globalObjects ?? []].some((name) => standsFree(file, name));
}

/** A relative import leaves out the folders that it shares with the importing file. */
export function isImpliedByPath(file: SourceFile, pattern: Pattern, part: string): boolean {
  const path = file.language?.ignoresCase ? file.path.toLowerCase() : file.path;
  return (pattern.form === "path" || pattern.form === "qualified") && segments(path).includes(part);
}

/** With no note to give, an entry that wants a named argument's value matters only where that name is written. */
function spellsArguments(file: SourceFile, { where = {}, undecided }: Pattern): boolean {
  return undecided !== "ignore" || Object.entries(where).every(([key, condition]) => {
    const mayBeMissing = typeof condition === "object" && condition && ("not" in condition || "absent" in condition);
    const isWritten = (name: string) => file.words.offsets(name).some((at) => !file.isProse(at));
    return mayBeMissing || key.includes("#") || key.split("|").some(isWritten);
  });
}

/** The cheapest tests come first: nearly every file fails the first, and is never skimmed. */
function isPossible(file: SourceFile, language: Language, pattern: Pattern): boolean {
  const { kind, form, parts, word } = pattern;
  const isImplied = (part: string) =>
    language.impliedWords?.includes(part) || isImpliedByPath(file, pattern, part) ||
    (form === "path" && part === "src");
  // An alias such as `@/` may stand for any leading folders.
  const needed = form === "path" ? [word] : [...parts].sort((a, b) => b.length - a.length);
  if (!needed.every((part) => file.words.has(part) || isImplied(part))) return false;
  if (!spellsArguments(file, pattern)) return false;
  if (kind === "call" && form === "global" && !mayReachGlobal(file, language, parts[0] ?? "")) return false;
  if (kind !== "import" && usesOf(file, pattern, word).length === 0) return false;
  return needed.every((part) => isImplied(part) || file.words.offsets(part).some((at) => !file.isProse(at)));
}

export function possiblePatterns(file: SourceFile, spec: ForbidAstSpec): Pattern[] {
  const { language } = file;
  return language ? patternsOf(spec, language).filter((pattern) => isPossible(file, language, pattern)) : [];
}

/** The last word of a plain name such as `os.system`, `os/exec.Command` or `dbg!`. */
const LAST_WORD = /^(?:\w+[.:/]+)*(\w+)!?$/;

/** Whether the text lacks the last word of every entry. It spares a hook the taking apart of most rules. */
function lacksEveryName({ text, language }: SourceFile, { imports, calls, decorators }: ForbidAstSpec): boolean {
  if (imports.length > 0 || decorators.length > 0 || language?.spellings || language?.ignoresCase) return false;
  return !calls.some(({ name }) => text.includes(LAST_WORD.exec(name)?.[1] ?? ""));
}

/** False only when `findForbidden` would find nothing. */
export function mayMatch(file: SourceFile, spec: ForbidAstSpec): boolean {
  const plain = plainlySpelled(file);
  return !lacksEveryName(plain, spec) && possiblePatterns(plain, spec).length > 0;
}

export const forbidAst: FileCheck<ForbidAstSpec> = {
  id: "forbid_ast",
  cost: "quick",
  moments: FILE_MOMENTS,
  readsCode: true,
  maxBytes: MAX_CODE_BYTES,
  patterns: (spec) => [JSON.stringify(spec)],
  mayMatch,
  find: async (file, spec) => await (await import("./find.ts")).findForbidden(file, spec),
};
