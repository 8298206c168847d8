// Parses a file, and finds the calls, imports and decorators in it that a rule forbids.
import { Names } from "../../../parse/code/names.ts";
import type { Node } from "../../../parse/code/node.ts";
import { plainlySpelled } from "../../../parse/code/obfuscation.ts";
import type { ParsedFile } from "../../../parse/code/parser.ts";
import type { SourceFile } from "../../../parse/code/source_file.ts";
import type { ForbidAstSpec } from "../../../rules/predicates/forbid_ast.ts";
import type { Hit } from "../../check.ts";
import { findCalls } from "./calls.ts";
import { findImports, importWords } from "./imports.ts";
import { compile, type Pattern } from "./patterns.ts";
import { followsDot, possiblePatterns, usesOf } from "./predicate.ts";
import { covers, isNamed, overflow, type Search } from "./search.ts";

/** Every rule that reads a file shares what has been resolved in it. */
const resolved = new WeakMap<ParsedFile, Names>();

/** A smaller file is parsed whole, once for all rules. */
const ABRIDGE_FROM = 4000;
/** With one of these, a function binds a name outside itself. */
const REACHING_OUT = ["global"];

export async function findForbidden(file: SourceFile, spec: ForbidAstSpec): Promise<Hit[]> {
  const plain = plainlySpelled(file);
  try {
    return await findAsSpelled(plain, spec);
  } finally {
    if (plain !== file) plain.dispose();
  }
}

async function findAsSpelled(file: SourceFile, spec: ForbidAstSpec): Promise<Hit[]> {
  const patterns = possiblePatterns(file, spec);
  const isLarge = patterns.length > 0 && file.text.length >= ABRIDGE_FROM && file.language?.skim;
  return (isLarge ? await findInAbridged(file, patterns) : undefined) ?? await findPatterns(file, patterns);
}

/** Parses only the functions that spell a watched word. Undefined if that leaves a doubt. */
export async function findInAbridged(file: SourceFile, patterns: Pattern[]): Promise<Hit[] | undefined> {
  const words = new Set([...REACHING_OUT, ...patterns.map((pattern) => pattern.word)]);
  // The first round finds the aliases that the second has to watch too.
  for (let round = 0; round < 2; round++) {
    const copy = file.abridged(words);
    const hits = await findPatterns(copy, patterns, words).finally(() => copy.dispose());
    const inCode = (each: SourceFile, word: string) =>
      each.words.offsets(word).filter((at) => !file.isProse(at)).length;
    if (hits.some((hit) => hit.kind === "unverified")) break;
    if ([...words].every((word) => inCode(copy, word) === inCode(file, word))) return hits;
  }
  return undefined;
}

/** Searches for these patterns, whatever the word filter thinks of them. Adds every word that it watched to `words`. */
export async function findPatterns(file: SourceFile, patterns: Pattern[], words = new Set<string>()): Promise<Hit[]> {
  const { language, path } = file;
  const syntax = patterns.length > 0 ? await file.parse() : undefined;
  if (!language || !syntax) return [];
  const names = resolved.get(syntax) ?? new Names(syntax, language, file.words, path);
  resolved.set(syntax, names);
  const search: Search = { file, language, path, names, root: syntax.root, adapter: syntax.adapter, consulted: words };
  let hits = patterns.flatMap((pattern) => findPattern(pattern, search));
  for (const pattern of syntax.adapter.embedded ? patterns : []) {
    hits = hits.concat(await findInEmbedded(pattern, search));
  }
  return distinct(hits);
}

/** Starts from the same words as any search, so the word filter holds for embedded code too. */
async function findInEmbedded(pattern: Pattern, search: Search): Promise<Hit[]> {
  const words = pattern.kind === "import" ? importWords(pattern, search) : [pattern.word];
  const hits: Hit[] = [];
  for (const embedded of await search.file.embeddedAround(words.flatMap((word) => search.file.words.offsets(word)))) {
    const { file } = embedded;
    const [first] = words.flatMap((word) => file.words.offsets(word));
    if (first === undefined) continue;
    const found = embedded.isTooDeep
      ? [overflow(pattern, { start: first, end: first + 1 }, "it lies in too many nested scripts")]
      : await findPatterns(file, [pattern]);
    for (const hit of found) {
      hits.push({ ...hit, ...embedded.outer(hit), construct: hit.construct && embedded.outer(hit.construct) });
    }
  }
  return hits;
}

function isImported(name: string, search: Search): boolean {
  return findPattern(compile("import", { name }, search.language), search).length > 0;
}

function findPattern(pattern: Pattern, search: Search): Hit[] {
  if (pattern.if_imported && !isImported(pattern.if_imported, search)) return [];
  const watched = new Set([pattern.word]);
  const hits = pattern.kind === "import" ? findImports(pattern, search) : findCalls(pattern, watched, search);
  for (const word of pattern.kind === "import" ? importWords(pattern, search) : watched) search.consulted.add(word);
  const isJudged = (doubt: Hit) => hits.some(({ start, end }) => start <= doubt.start && doubt.start < end);
  return [...hits, ...findUnverified(pattern, watched, search).filter((doubt) => !isJudged(doubt))];
}

function distinct(hits: Hit[]): Hit[] {
  const byPlace = new Map(hits.map((hit) => [`${hit.start} ${hit.message}`, hit]));
  return [...byPlace.values()].sort((a, b) => a.start - b.start);
}

// A parse error alone never blocks. Only a watched word that the parser could not place in any construct does.

/** The text spells the very call, but the parser's recovery has given its name to the broken code in front of it. */
function isSwallowed(token: Node, { kind, form, name, word }: Pattern, { file: { text } }: Search): boolean {
  const end = token.start + word.length;
  const start = end - name.length;
  if (kind !== "call" || form === "method" || text[end] !== "(" || !text.startsWith(name, start)) return false;
  if (followsDot(text, start) || /[\w$]/.test(text[start - 1] ?? "")) return false;
  let whole = token;
  while (whole.parent && (whole.start > start || whole.end <= end)) whole = whole.parent;
  return whole.children.some((child) => child.start < end && child.end > start && child.end <= end && child.hasError);
}

function cannotBeJudged(offset: number, pattern: Pattern, search: Search): boolean {
  const { names } = search;
  const token = names.scopes.nodeAt(offset);
  if (token.isComment) return false;
  if (/string|text|regex/.test(token.type)) {
    const literal = token.parent?.type.includes("string") ? token.parent : token;
    const isModule = search.adapter.slashModules && !/\s/.test(literal.text);
    return pattern.kind === "import" && isModule === true && literal.isLoose;
  }
  if (isSwallowed(token, pattern, search)) return true;
  const node = names.spelledBy(token) ?? token;
  if (!(node.parent?.type === "dotted_name" ? node.parent : node).isLoose) return false;
  if (names.expression(node)?.kind !== "member") return pattern.form !== "global" || !followsDot(token.source, offset);
  if (pattern.kind !== "import" && (pattern.form === "bare" || pattern.form === "method")) return true;
  return names.meanings(node).some((meaning) =>
    (pattern.kind === "import" ? covers : isNamed)(pattern, meaning, search)
  );
}

/** `words` are the pattern's last word and its aliases. */
function findUnverified(pattern: Pattern, words: Iterable<string>, search: Search): Hit[] {
  if (!search.root.hasError || search.adapter.judgesLooseNames) return [];
  const { kind, name } = pattern;
  return [...words].flatMap((word) => {
    const message = `Cannot check '${word}' against forbid_ast.${kind}s '${name}': the code around it does not parse`;
    const offsets = usesOf(search.file, pattern, word).filter((offset) => cannotBeJudged(offset, pattern, search));
    return offsets.map((start): Hit => ({ start, end: start + word.length, kind: "unverified", message }));
  });
}
