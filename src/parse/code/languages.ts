// The registry of languages. It holds only what is needed before a file is parsed, so it is cheap to import.
import type { Adapter } from "./adapter.ts";
import { skimGo, type Skimmer, skimPython, skimRust } from "./skim.ts";
import { lowerAscii } from "./words.ts";

/** `[Obsolete]` is `[ObsoleteAttribute]`, and `string` is `System.String`. */
function csharpSpellings(entry: string, kind: string): string[] {
  const name = entry.replace(/^global::/, "");
  if (kind === "decorator") return ["", "Attribute"].map((suffix) => name.replace(/(?<=\w)Attribute$/, "") + suffix);
  const method = /^(?:System\.String|[Ss]tring)(\..+)/.exec(name)?.[1];
  return method ? [`string${method}`, name.replace(/^string/, "String")] : [name];
}

const PHP_SYNONYMS = new Map([["exit", "die"], ["die", "exit"], ["shell_exec", "`"]]);

function phpSpellings(entry: string, kind: string): string[] {
  const name = lowerAscii(entry).replace(/\??->/g, ".").replace(/^\\|\(\)$/g, "");
  const synonym = kind === "call" ? PHP_SYNONYMS.get(name) : undefined;
  return synonym ? [name, synonym] : [name];
}

export interface Language {
  id: string;
  extensions: readonly string[];
  /** Programs whose name, in a shebang, marks a file with no extension. */
  interpreters?: RegExp;
  /** Files that are known by their whole name. */
  fileNames?: readonly string[];
  /** A file in `wasm/`. */
  grammar: string;
  adapter(): Promise<Adapter>;
  /** Names through which every global can be reached, as in `window.eval`. */
  globalObjects?: readonly string[];
  /** Parts of a qualified name that code can leave unwritten. The word filter does not ask for them. */
  impliedWords?: readonly string[];
  /** One of these stands in every import, and in every path that is relative to the file. */
  importWords: readonly string[];
  /**
   * The only words that can directly follow a name in an expression or an import. A name before any other word is
   * prose or a declaration, and costs no parse. Leave this out where a call needs no parentheses.
   */
  infixWords?: readonly string[];
  /** Words are found in any case. The adapter and `spellings` give names in lower case. */
  ignoresCase?: boolean;
  /** Every way to write what a rule's entry names. The default is the entry alone. */
  spellings?(name: string, kind: "import" | "call" | "decorator"): string[];
  /** No code before its first match outside prose is a test, so it needs no parse to tell. See `Adapter.isTestCode`. */
  testMark?: RegExp;
  /** Optional, and only for speed. */
  skim?: Skimmer;
}

const list = (words: string): string[] => words.split(" ");

const SCRIPT = {
  adapter: async () => (await import("./languages/javascript/adapter.ts")).javascript,
  globalObjects: list("globalThis window self global"),
  importWords: list("import require from"),
  infixWords: list("as satisfies from in instanceof of"),
};

const C_FAMILY = {
  adapter: async () => (await import("./languages/c/adapter.ts")).c,
  impliedWords: list("std"),
  importWords: list("include include_next import using"),
};

export const LANGUAGES: readonly Language[] = [
  {
    id: "python",
    extensions: list(".py .pyi .pyw"),
    interpreters: /^(python|pypy)[\d.]*$/,
    grammar: "tree-sitter-python.wasm",
    adapter: async () => (await import("./languages/python/adapter.ts")).python,
    globalObjects: list("builtins __builtins__"),
    importWords: list("import import_module __import__"),
    infixWords: list("as import if else and or for async in is not from"),
    skim: skimPython,
  },
  { ...SCRIPT, id: "typescript", extensions: list(".ts .mts .cts"), grammar: "tree-sitter-typescript.wasm" },
  { ...SCRIPT, id: "tsx", extensions: list(".tsx"), grammar: "tree-sitter-tsx.wasm" },
  {
    ...SCRIPT,
    id: "javascript",
    extensions: list(".js .jsx .mjs .cjs"),
    interpreters: /^node(js)?$/,
    grammar: "tree-sitter-javascript.wasm",
  },
  { ...C_FAMILY, id: "c", extensions: list(".c .h"), grammar: "tree-sitter-c.wasm" },
  {
    ...C_FAMILY,
    id: "cpp",
    extensions: list(".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tpp .tcc .inl"),
    grammar: "tree-sitter-cpp.wasm",
  },
  {
    id: "ruby",
    extensions: list(".rb .rake .gemspec .ru"),
    interpreters: /^j?ruby[\d.]*$/,
    fileNames: list("Rakefile Gemfile Guardfile Capfile Vagrantfile Podfile Fastfile Brewfile Dangerfile"),
    grammar: "tree-sitter-ruby.wasm",
    adapter: async () => (await import("./languages/ruby.ts")).ruby,
    globalObjects: list("Kernel"),
    importWords: list("require require_relative load autoload gem include extend prepend"),
  },
  {
    id: "bash",
    extensions: list(".sh .bash"),
    interpreters: /^(ba|da|a)?sh$/,
    grammar: "tree-sitter-bash.wasm",
    adapter: async () => (await import("./languages/bash/adapter.ts")).bash,
    importWords: list("source ."),
  },
  {
    id: "java",
    extensions: list(".java"),
    grammar: "tree-sitter-java.wasm",
    adapter: async () => (await import("./languages/java.ts")).java,
    impliedWords: list("java lang"),
    importWords: list("import package"),
  },
  {
    id: "csharp",
    extensions: list(".cs .csx"),
    grammar: "tree-sitter-c_sharp.wasm",
    adapter: async () => (await import("./languages/csharp.ts")).csharp,
    impliedWords: list("System IO Linq Net Http Threading Tasks Collections Generic"),
    importWords: list("using namespace"),
    spellings: csharpSpellings,
  },
  {
    id: "kotlin",
    extensions: list(".kt .kts"),
    grammar: "tree-sitter-kotlin.wasm",
    adapter: async () => (await import("./languages/kotlin.ts")).kotlin,
    impliedWords: list("java lang kotlin annotation collections comparisons io jvm ranges sequences text"),
    importWords: list("import package"),
  },
  {
    id: "php",
    extensions: list(".php .phtml"),
    interpreters: /^php[\d.]*$/,
    grammar: "tree-sitter-php.wasm",
    adapter: async () => (await import("./languages/php.ts")).php,
    importWords: list("use namespace include include_once require require_once"),
    ignoresCase: true,
    spellings: phpSpellings,
  },
  {
    id: "go",
    extensions: list(".go"),
    grammar: "tree-sitter-go.wasm",
    adapter: async () => (await import("./languages/go.ts")).go,
    importWords: list("import"),
    infixWords: [],
    skim: skimGo,
  },
  {
    id: "rust",
    extensions: list(".rs"),
    grammar: "tree-sitter-rust.wasm",
    adapter: async () => (await import("./languages/rust/adapter.ts")).rust,
    impliedWords: list("crate std core alloc mem boxed string vec option result"),
    importWords: list("use crate super self"),
    infixWords: list("as for else where if"),
    // `mod tests;` has its code in another file.
    testMark: /([[:]\s*test\s*[\](]|cfg\s*\(\s*(all\s*\(([^()]*,)?\s*)?test\s*[),])(?![^;{}]{0,200}\bmod \w+;)/g,
    skim: skimRust,
  },
];

const BY_EXTENSION = new Map(LANGUAGES.flatMap((language) => language.extensions.map((end) => [end, language])));

/** Lines that only C++ has, by which a `.h` file is told from C. */
const CPP_LINE =
  /^[ \t]*(namespace\b[\w: \t]*(\{|\r?$)|template[ \t]*<|class[ \t]+\w[\w \t]*([:;{]|\r?$)|using[ \t]+\w[\w: \t]*[;=]|(public|private|protected):|#[ \t]*include[ \t]*<\w+>)|\w::~?\w+[(<]/m;

/** By extension; a file without one is known by its name, or by the shebang of its `text`. */
export function languageOf(path: string, text?: string): Language | undefined {
  if (path.endsWith(".h") && text && CPP_LINE.test(text)) return BY_EXTENSION.get(".hpp");
  const dot = path.lastIndexOf(".");
  if (dot > path.lastIndexOf("/") + 1) return BY_EXTENSION.get(path.slice(dot).toLowerCase());
  const named = LANGUAGES.find(({ fileNames }) => fileNames?.includes(path.slice(path.lastIndexOf("/") + 1)));
  if (named) return named;
  const program = text?.match(/^#![ \t]*(?:\S*\/)?(?:env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*)?(\S+)/)?.[1];
  return program ? LANGUAGES.find((language) => language.interpreters?.test(program)) : undefined;
}

/** The languages whose imports and functions can be found without a parse. Dialects count as one. */
export type LanguageFamily = "python" | "javascript" | "go" | "rust";

const FAMILIES: Record<string, LanguageFamily> = {
  python: "python",
  javascript: "javascript",
  typescript: "javascript",
  tsx: "javascript",
  go: "go",
  rust: "rust",
};

export function languageFamilyOf(path: string): LanguageFamily | undefined {
  return FAMILIES[languageOf(path)?.id ?? ""];
}
