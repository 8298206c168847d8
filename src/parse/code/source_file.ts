// Source code as the checks see it. Nearly every file is cleared without a parse: `words` tells whether a name is
// spelled at all, and `skim` whether only in prose. Only then is it parsed, with the grammar and adapter of its entry
// in `languages.ts`, and `names.ts` follows the name through scopes, imports and aliases to what it refers to.
import type { Span } from "../../system/text.ts";
import type { EmbeddedCode } from "./adapter.ts";
import { type Language, languageOf } from "./languages.ts";
import type { ParsedFile } from "./parser.ts";
import { rangeAt, type Skim } from "./skim.ts";
import { Words } from "./words.ts";

const MAX_EMBEDDING = 8;

/** Code that a file holds as text, read as a file of its own. */
class EmbeddedFile {
  readonly file: SourceFile;

  constructor(private readonly code: EmbeddedCode, { path, language, depth }: SourceFile) {
    this.file = new SourceFile(path, code.text, language, depth + 1);
  }

  get isTooDeep(): boolean {
    return this.file.depth > MAX_EMBEDDING;
  }

  /** Where an offset of the outer file is in this one, or -1. */
  inner(offset: number): number {
    return this.code.offsets.indexOf(offset);
  }

  /** Where a range of this file is in the outer one. */
  outer({ start, end }: Span): Span {
    const { offsets } = this.code;
    const offsetOf = (index: number) => offsets[Math.min(index, offsets.length - 1)] ?? 0;
    return { start: offsetOf(start), end: offsetOf(end - 1) + 1 };
  }
}

/** One file's text, and what is worked out from it on demand. Every rule that reads the file shares it. */
export class SourceFile {
  readonly language: Language | undefined;
  readonly words: Words;
  #parsing?: Promise<ParsedFile>;
  #syntax?: ParsedFile;
  #skim?: Skim;
  #firstTestMark?: number;
  readonly #embedded = new Map<EmbeddedCode, EmbeddedFile>();

  /** `path` is relative to the workspace, with forward slashes. `depth` counts the files that it is embedded in. */
  constructor(readonly path: string, readonly text: string, language = languageOf(path, text), readonly depth = 0) {
    this.language = language;
    this.words = new Words(text, language?.ignoresCase);
  }

  /** Undefined for a language with no grammar. */
  async parse(): Promise<ParsedFile | undefined> {
    const { language, text } = this;
    if (!language) return undefined;
    this.#parsing ??= import("./parser.ts").then(({ parse }) => parse(text, language));
    return this.#syntax = await this.#parsing;
  }

  /** The real comment that holds this offset: not one that is quoted in a string. */
  async commentAt(offset: number): Promise<Span | undefined> {
    const node = (await this.parse())?.root.find(offset);
    // Some grammars give a comment parts of its own.
    const comment = [node?.parent, node].find((candidate) => candidate?.isComment);
    if (comment) return { start: comment.start, end: Math.min(comment.end, this.text.length) };
    for (const embedded of await this.embeddedAround([offset])) {
      const inner = embedded.inner(offset);
      const found = inner < 0 || embedded.isTooDeep ? undefined : await embedded.file.commentAt(inner);
      if (found) return embedded.outer(found);
    }
    return undefined;
  }

  /** The code given as text, as to `sh -c`, that may hold one of these offsets. */
  async embeddedAround(offsets: readonly number[]): Promise<EmbeddedFile[]> {
    const syntax = await this.parse();
    const embedded = syntax?.adapter.embedded;
    if (!syntax || !embedded) return [];
    return [...new Set(offsets.flatMap((offset) => embedded(syntax.root.find(offset))))].map((code) => {
      const file = this.#embedded.get(code) ?? new EmbeddedFile(code, this);
      this.#embedded.set(code, file);
      return file;
    });
  }

  /** Whether the offset is in a test that shares its file with the code, as in Rust. */
  async isInTest(offset: number): Promise<boolean> {
    const mark = this.language?.testMark;
    this.#firstTestMark ??=
      [...mark ? this.text.matchAll(mark) : []].find(({ index }) => !this.isProse(index))?.index ?? Infinity;
    if (offset < this.#firstTestMark) return false;
    const syntax = await this.parse();
    return syntax?.adapter.isTestCode?.(syntax.root.find(offset)) ?? false;
  }

  /** True only where it is sure, without a parse, that the offset is in a comment or in a string of prose. */
  isProse(offset: number): boolean {
    return rangeAt(this.skim().prose, offset) !== undefined;
  }

  /**
   * A copy that is quicker to parse, with the same offsets: comments are blanked, and so is each function's body in which
   * none of these words is code. The caller disposes of it.
   */
  abridged(words: Iterable<string>): SourceFile {
    const { prose, bodies } = this.skim();
    const offsets = [...words].flatMap((word) => this.words.offsets(word)).filter((offset) => !this.isProse(offset));
    const kept = new Set(offsets.map((offset) => rangeAt(bodies, offset)));
    const blanked = [...prose.filter((range) => range.isComment), ...bodies.filter((body) => !kept.has(body))];
    blanked.sort((a, b) => a.start - b.start);
    const copy = new SourceFile(this.path, withBlanks(this.text, blanked), this.language);
    copy.#skim = { prose, bodies: [] };
    return copy;
  }

  /** Empty where the language has no skimmer, or it gave up. */
  skim(): Skim {
    const hasLoneCr = () => /\r(?!\n)/.test(this.text);
    return this.#skim ??= (hasLoneCr() ? undefined : this.language?.skim?.(this.text)) ?? { prose: [], bodies: [] };
  }

  /** Frees the tree, which lives in WebAssembly memory. */
  dispose(): void {
    for (const { file } of this.#embedded.values()) file.dispose();
    this.#embedded.clear();
    this.#syntax?.free();
    this.#syntax = this.#parsing = undefined;
  }
}

/** `ranges` are in order of their starts, and may nest. */
function withBlanks(text: string, ranges: Span[]): string {
  let result = "";
  let done = 0;
  for (const { start, end } of ranges) {
    if (start < done) continue;
    // Neighbours become one run of spaces, which the parser skips at once.
    const between = text.slice(done, start);
    result += done > 0 && between.trim() === "" ? " ".repeat(end - done) : between + " ".repeat(end - start);
    done = end;
  }
  return result + text.slice(done);
}
