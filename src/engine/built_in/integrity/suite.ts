// The tests and skips of one file.
import type { Node } from "../../../parse/code/node.ts";
import { captures } from "../../../parse/code/searches.ts";
import type { SourceFile } from "../../../parse/code/source_file.ts";
import { plural } from "../../../system/text.ts";
import type { Hit } from "../../check.ts";
import { ancestors, descendants, type Dialect, type SkipNode, type TestNode } from "./dialect.ts";
import { go } from "./go.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";

const DIALECTS: Record<string, Dialect> = { python, go, rust, javascript, typescript: javascript, tsx: javascript };

export interface ParsedTests {
  dialect: Dialect;
  nodes: Node[];
  tests: TestNode[];
  skips: SkipNode[];
}

/** Its nodes last until the file is disposed of. */
export async function suiteOf(file: SourceFile): Promise<ParsedTests | undefined> {
  const dialect = DIALECTS[file.language?.id ?? ""];
  const syntax = dialect && await file.parse();
  if (!dialect || !syntax) return undefined;
  const nodes = descendants(syntax.root);
  const tests = dialect.tests(nodes).sort((a, b) => a.label.start - b.label.start);
  return { dialect, nodes, tests, skips: dialect.skips(nodes).sort((a, b) => a.at.start - b.at.start) };
}

export function testsUnder({ scope }: SkipNode, tests: TestNode[]): TestNode[] {
  return tests.filter(({ label }) => scope.holds(label.start));
}

const PLATFORM = new RegExp(
  "\\b(platform|goos|goarch|os(?! (environ|getenv|lookup|path|stat))|arch|machine|uname|posix|unix|win(dows|32|64)?|" +
    "cygwin|msys|wsl|darwin|mac(os|osx)?|osx|ios|linux|android|\\w*bsd|aix|solaris|wasm\\d*|wasi|emscripten|pypy|cpython|" +
    "target (family|env|vendor|endian|pointer))\\b",
);

/** Whether it holds only on some operating systems, processors or interpreters. */
export function isForPlatform({ at, condition = "", isFocus }: SkipNode): boolean {
  const around = ancestors(at).flatMap((node) =>
    node.field(/switch_statement$/.test(node.type) ? "value" : "condition")?.text ?? []
  );
  const words = [condition, ...around].join(" ").replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[\W_]+/g, " ");
  return !isFocus && PLATFORM.test(words.toLowerCase());
}

/** For the languages whose files can be abridged: a function without one of these holds no skip. */
const WORDS: Record<string, RegExp> = {
  python:
    /\b(skip(_?[iI]f\w*|_?[uU]nless\w*|Test)?|SKIP|SkipTest|xfail|XFAIL|importorskip|expectedFailure\w*|__test__)\b/g,
  go: /\bSkip(f|Now)?\b/g,
  rust: /\bignore\b(?=\s*[\])=])|\bcfg(?=\s*\(\s*(any\(\)|false))/g,
};

export function describeSkip({ marker, isFocus }: SkipNode, covered: TestNode[]): string {
  const target = covered.length > 1 ? plural(covered.length, "test") : covered[0] && `the test "${covered[0].name}"`;
  if (isFocus) return `${marker} keeps every other test from running${target ? ` but ${target}` : ""}`;
  return `${marker} ${/fail/i.test(marker) ? "excuses the failure of" : "skips"} ${target ?? "tests"}`;
}

/** Only the functions that may hold a skip are parsed. */
function relevantPart(file: SourceFile): SourceFile | undefined {
  const pattern = WORDS[file.language?.id ?? ""];
  if (!pattern || file.text.includes("//go:build ignore")) return file;
  const words = [...file.text.matchAll(pattern)].filter(({ index }) => !file.isProse(index)).map(([word]) => word);
  const aliases = captures(file.text, /(?:skip|xfail|SkipTest) as (\w+)/g);
  return words.length > 0 ? file.abridged(new Set([...words, ...aliases])) : undefined;
}

export async function findSkips(file: SourceFile): Promise<Hit[]> {
  const part = relevantPart(file);
  try {
    const { skips = [], tests = [] } = (part && await suiteOf(part)) ?? {};
    return skips.map((skip) => {
      const { start, end } = skip.at;
      const message = describeSkip(skip, testsUnder(skip, tests));
      return { start, end, kind: "violation", message, construct: { start, end }, subject: String(start) };
    });
  } finally {
    if (part !== file) part?.dispose();
  }
}
