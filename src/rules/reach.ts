// What a rule has a say in. Its globs alone do not tell: a ban of a call passes over prose, `protect` has paths of its
// own, and a ban of a command is about no file at all.
import { languageOf } from "../parse/code/languages.ts";
import { extname } from "../system/paths.ts";
import { hasPredicates, type Predicates, type Rule } from "./rule.ts";
import { applies, appliesWithin, matchesWithin, reachesOwnFiles } from "./targets.ts";

/** Programming languages, whether or not Aegis has a grammar for them. Prose, data and media are not code. */
const CODE_EXTENSIONS = new Set([
  "ada asm astro bas bash bat c cc cjs clj cljc cljs cmd cob coffee cpp cr cs cts cu cxx d dart el elm erl ex exs f f90",
  "fish fs fsx gd gleam go groovy h hh hpp hs hx ipynb java jl js jsx kt kts lisp lua m mjs ml mm mojo mts nim nix pas",
  "php pl pm ps1 psm1 py pyi pyw pyx r rb rkt rs scala scm sh sol svelte swift tcl ts tsx v vb vue zig zsh",
].flatMap((line) => line.split(" ")));

/** A file with no extension may be a script, which only its first line can tell. */
export function mayBeCode(path: string, rule: Rule): boolean {
  if (languageOf(path)) return true;
  const extension = extname(path);
  if (extension === "" || CODE_EXTENSIONS.has(extension.slice(1).toLowerCase())) return true;
  return rule.targetPaths.some((glob) => glob.endsWith(extension));
}

type Reach = (rule: Rule, path: string) => boolean;

const inCode: Reach = (rule, path) => applies(rule, path) && mayBeCode(path, rule);
const inText: Reach = (rule, path) => applies(rule, path) && reachesOwnFiles(rule, path);

/** Null for a key that judges what an agent runs. */
const REACH: Record<keyof Predicates, Reach | null> = {
  forbid_ast: inCode,
  forbid_code: inCode,
  forbid_text: inText,
  require_text: inText,
  require_run: inText,
  protect: (rule, path) => (rule.predicates.protect ?? []).some(({ paths }) => appliesWithin(rule, paths, path)),
  co_change: (rule, path) =>
    (rule.predicates.co_change ?? []).some(({ when, forbid }) =>
      appliesWithin(rule, when, path) || matchesWithin(rule, forbid, path)
    ),
  forbid_commands: null,
  commit: null,
};

export function keysOf({ predicates }: Rule): (keyof Predicates)[] {
  return Object.keys(predicates) as (keyof Predicates)[];
}

/** Whether an agent that changes this file needs the rule. A test counts even where the check spares it. */
export function isAboutFile(rule: Rule, path: string): boolean {
  return hasPredicates(rule) ? keysOf(rule).some((key) => REACH[key]?.(rule, path)) : applies(rule, path);
}

/** Commits count: an agent makes them with a command. */
export function isCommandKey(key: keyof Predicates): boolean {
  return REACH[key] === null;
}

export function isAboutCommands(rule: Rule): boolean {
  return keysOf(rule).some(isCommandKey);
}
