// A `forbid_ast` entry, taken apart for one language.
import type { CallPattern, ForbidAstSpec } from "../../rules/forbid_ast_spec.ts";
import type { Language } from "../../syntax/languages.ts";
import { segments } from "../../syntax/module_paths.ts";

export interface Pattern {
  kind: "import" | "call" | "decorator";
  /** As the rule spells it. */
  name: string;
  /**
   * `bare`: `eval`. `method`: `.eval`. `global`: `builtin: true`, or `window.eval`. `qualified`: `os.system`.
   * `path`: `./src/db`, a place in the repository.
   */
  form: "bare" | "method" | "global" | "qualified" | "path";
  parts: string[];
  /** The last part, from whose occurrences the search starts. */
  word: string;
  isMacro: boolean;
  where?: CallPattern["where"];
  undecided?: CallPattern["undecided"];
}

const SOURCE_EXTENSION = /(\/(index|mod|__init__))?\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kt)$/;

export function withoutExtension(path: string): string {
  return path.replace(SOURCE_EXTENSION, "");
}

export function compile(kind: Pattern["kind"], entry: CallPattern, language: Language): Pattern {
  const { name, builtin, where, undecided } = entry;
  const isPath = name.startsWith("./");
  const bare = name.trim().replace(/(!|\(\))$/, "");
  const parts = segments(isPath ? withoutExtension(bare.slice(2)).replace(/\/\*+$/, "") : bare);
  if (kind === "decorator" && !name.includes("/")) parts[0] = parts[0]?.replace(/^@/, "") ?? "";
  let form: Pattern["form"] = isPath ? "path" : builtin ? "global" : parts.length > 1 ? "qualified" : "bare";
  if (kind !== "import" && parts[0] === "." && parts.length > 1) {
    form = "method";
    parts.shift();
  } else if (
    kind !== "import" && parts.length > 1 && language.globalObjects?.includes(parts[0] ?? "") && parts[0] !== "self"
  ) {
    form = "global";
    parts.shift();
  }
  return { kind, name, form, parts, word: parts.at(-1) ?? "", isMacro: name.endsWith("!"), where, undecided };
}

function compileAll(kind: Pattern["kind"], entry: CallPattern, language: Language): Pattern[] {
  const spellings = language.spellings?.(entry.name, kind) ?? [entry.name];
  return spellings.map((name) => ({ ...compile(kind, { ...entry, name }, language), name: entry.name }));
}

const compiled = new WeakMap<ForbidAstSpec, Map<Language, Pattern[]>>();

export function patternsOf(spec: ForbidAstSpec, language: Language): Pattern[] {
  const byLanguage = compiled.get(spec) ?? new Map<Language, Pattern[]>();
  const patterns = byLanguage.get(language) ?? [
    ...spec.imports.flatMap((name) => compileAll("import", { name }, language)),
    ...spec.calls.flatMap((call) => compileAll("call", call, language)),
    ...spec.decorators.flatMap((name) => compileAll("decorator", { name }, language)),
  ];
  compiled.set(spec, byLanguage.set(language, patterns));
  return patterns;
}
