// A `forbid_ast` entry, taken apart for one language.
import type { Language } from "../../../parse/code/languages.ts";
import { segments } from "../../../parse/code/module_paths.ts";
import type { CallPattern, ForbidAstSpec } from "../../../rules/predicates/forbid_ast.ts";

export interface Pattern extends Omit<CallPattern, "builtin"> {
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
}

const SOURCE_EXTENSION = /(\/(index|mod|__init__))?\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kt)$/;

export function withoutExtension(path: string): string {
  return path.replace(SOURCE_EXTENSION, "");
}

/** The form of a name, and the parts that are left to match. */
function shapeOf(kind: Pattern["kind"], { name, builtin }: CallPattern, language: Language) {
  const bare = name.trim().replace(/(!|\(\))$/, "");
  if (name.startsWith("./")) {
    return { form: "path", parts: segments(withoutExtension(bare.slice(2)).replace(/\/\*+$/, "")) } as const;
  }
  const parts = segments(kind === "decorator" && !name.includes("/") ? bare.replace(/^@/, "") : bare);
  const [first = "", ...rest] = parts;
  if (kind !== "import" && rest.length > 0) {
    if (first === ".") return { form: "method", parts: rest } as const;
    // `self.x` is more often meant as an instance's method than as a worker's global.
    if (first !== "self" && language.globalObjects?.includes(first)) return { form: "global", parts: rest } as const;
  }
  if (builtin) return { form: "global", parts } as const;
  return { form: rest.length > 0 ? "qualified" : "bare", parts } as const;
}

export function compile(kind: Pattern["kind"], entry: CallPattern, language: Language): Pattern {
  const { form, parts } = shapeOf(kind, entry, language);
  return { ...entry, kind, form, parts, word: parts.at(-1) ?? "", isMacro: entry.name.endsWith("!") };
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
    ...spec.imports.filter((name) => spec.packageFolder && name.startsWith("./")).map((name) => ({
      ...compile("import", { name: `./${spec.packageFolder}${name.slice(2)}` }, language),
      name,
    })),
    ...spec.calls.flatMap((call) => compileAll("call", call, language)),
    ...spec.decorators.flatMap((name) => compileAll("decorator", { name }, language)),
  ];
  compiled.set(spec, byLanguage.set(language, patterns));
  return patterns;
}
