// What the searches for calls, decorators and imports in one file share.
import type { Adapter, NameMeaning } from "../../../parse/code/adapter.ts";
import type { Language } from "../../../parse/code/languages.ts";
import { foldersOf, segments } from "../../../parse/code/module_paths.ts";
import type { Names } from "../../../parse/code/names.ts";
import type { Node } from "../../../parse/code/node.ts";
import type { SourceFile } from "../../../parse/code/source_file.ts";
import type { Span } from "../../../system/text.ts";
import type { Hit } from "../../check.ts";
import { type Pattern, withoutExtension } from "./patterns.ts";

export interface Search {
  path: string;
  adapter: Adapter;
  file: SourceFile;
  language: Language;
  names: Names;
  root: Node;
  /** The words on which the result depends. A copy of the file that is abridged must keep each. */
  consulted: Set<string>;
}

const LONGEST_SPAN = 200;

/** From `start` to the end of its line, at most. */
export function firstLine(text: string, { start, end }: Span): Span {
  const piece = text.slice(start, Math.min(end, start + LONGEST_SPAN));
  return { start, end: start + (/^.*/.exec(piece)?.[0].length ?? 0) };
}

/** A plain qualified name whole; of a chain, or a name that is broken over lines, only the last part. */
export function spanOf(node: Node, { names }: Search): Span {
  const expression = names.expression(node);
  const isPlain = node.end - node.start <= LONGEST_SPAN && !/[\s(]/.test(node.text);
  if (expression?.kind === "member" && !isPlain) return firstLine(node.source, expression.token);
  if (expression?.kind === "name" && !isPlain) return { start: node.start, end: node.start + expression.name.length };
  return firstLine(node.source, node);
}

export function violation({ kind, name }: Pattern, { start, end }: Span, whole?: Span): Hit {
  const construct = whole && { start: whole.start, end: whole.end };
  return {
    start,
    end,
    construct,
    kind: "violation",
    message: `Forbidden ${kind} '${name}' matched rule forbid_ast.${kind}s`,
  };
}

/** In place of a violation, where `mayHide` holds. */
export function overflow(
  { kind, name }: Pattern,
  { start, end }: Span,
  why = "it has too many possible values",
): Hit {
  const message = `Cannot check this against forbid_ast.${kind}s '${name}': ${why}`;
  return { start, end, kind: "unverified", reason: "too_complex", message };
}

// Whether a resolved name is the one that a pattern forbids.

function startsWith(name: readonly string[], prefix: readonly string[]): boolean {
  return prefix.every((part, index) => name[index] === part);
}

function endsWith(name: readonly string[], suffix: readonly string[]): boolean {
  return name.length >= suffix.length && startsWith(name.slice(-suffix.length), suffix);
}

export function fullName({ module, members }: NameMeaning): string[] {
  return [...segments(module), ...members];
}

function spellings(meaning: NameMeaning, { adapter, path }: Search): NameMeaning[] {
  return [meaning, ...adapter.synonyms?.(meaning, path) ?? []];
}

/** The name as paths from the workspace's root. */
function locations(meaning: NameMeaning, { adapter, path }: Search): string[][] {
  if (meaning.origin !== "import") return [];
  const modules = adapter.locate?.(meaning.module, path) ?? [];
  return modules.map((module) => [...segments(withoutExtension(module)), ...meaning.members.flatMap(segments)]);
}

function isRelative({ module }: NameMeaning, { adapter }: Search): boolean {
  return module.startsWith(".") && !adapter.slashModules;
}

/** For a call or a decorator. */
export function isNamed(pattern: Pattern, meaning: NameMeaning, search: Search): boolean {
  const { form, parts } = pattern;
  if (form === "bare") return fullName(meaning).at(-1) === pattern.word;
  if (form === "method") return meaning.origin === "local" && endsWith(meaning.members, parts);
  if (meaning.origin === "local") return false;
  const isExactly = (name: string[]) => name.length === parts.length && startsWith(name, parts);
  if (form === "path") return locations(meaning, search).some(isExactly);
  if (isRelative(meaning, search) && locations(meaning, search).some((name) => endsWith(name, parts))) {
    return form !== "global";
  }
  return spellings(meaning, search).some((spelling) => {
    const name = fullName(spelling);
    if (form === "global") {
      return (spelling.origin === "global" || (parts.length > 1 && spelling.origin === "opaque")) && isExactly(name);
    }
    return spelling.origin === "opaque" ? isExactly(name) : endsWith(name, parts);
  });
}

/** Whether what a pattern forbids may be among the values that were too many to follow. */
export function mayHide({ word }: Pattern, { isOverflow, members }: NameMeaning): boolean {
  return isOverflow === true && (members.at(-1) ?? word) === word;
}

function coversAsWritten(parts: string[], meaning: NameMeaning, { adapter }: Search): boolean {
  if (!startsWith(fullName(meaning), parts)) return false;
  if (!adapter.slashModules || parts.length >= segments(meaning.module).length) return true;
  const folders = meaning.module.split("/");
  return folders.some((_, index) => segments(folders.slice(0, index + 1).join("/")).length === parts.length);
}

/** For an import: the pattern names this module or member, or a module above it. */
export function covers(pattern: Pattern, meaning: NameMeaning, search: Search): boolean {
  const { form, parts } = pattern;
  if (meaning.origin !== "import") return false;
  if (form === "path") {
    const isWritten = meaning.module.startsWith("./") && coversAsWritten([".", ...parts], meaning, search);
    return isWritten || coversLocation(parts, meaning, search);
  }
  // A lone crate or package is meant as spelled: banning `std` leaves `core` alone.
  const known = form === "bare" ? [meaning] : spellings(meaning, search).filter(({ origin }) => origin === "import");
  if (known.some((spelling) => coversAsWritten(parts, spelling, search))) return true;
  if (form !== "qualified" || !isRelative(meaning, search)) return false;
  // `from .db import x` is `app.db` in a file of the package `app`, wherever that package lies.
  const depths = [...foldersOf(search.path).keys()];
  return locations(meaning, search).some((name) => depths.some((depth) => startsWith(name.slice(depth), parts)));
}

function coversLocation(parts: string[], meaning: NameMeaning, search: Search): boolean {
  const modules = search.adapter.locate?.(meaning.module, search.path) ?? [];
  return modules.some((module) => coversAsWritten(parts, { ...meaning, module: withoutExtension(module) }, search));
}
