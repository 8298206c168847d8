// One check of one rule: the unit that is matched to files, cached and sent to workers.
import { languageOf } from "../parse/code/languages.ts";
import type { Finding } from "../repo/finding.ts";
import { isTestPath } from "../repo/path_kinds.ts";
import type { Predicates, Rule } from "../rules/rule.ts";
import { applies, coversTests } from "../rules/targets.ts";
import { extname } from "../system/paths.ts";
import type { AllowComment } from "./allow_comments.ts";
import { type EngineCheck, type Hit, isBuiltIn, judgesFiles } from "./check.ts";

export interface Probe {
  rule: Rule;
  check: EngineCheck;
  /** A pending rule is not reviewed yet, so it only warns. */
  standing: "active" | "pending" | "built_in";
}

/** The secret scan, or a security rule: the only built-in checks that are rule files. */
export function isSecurity({ probe: { standing, check } }: { probe: Probe }): boolean {
  return standing === "built_in" && (check.id === "secrets" || !isBuiltIn(check));
}

export function specOf({ rule, check }: Probe): unknown {
  return rule.predicates[check.id as keyof Predicates];
}

/** The baseline's name for it, such as `forbid_ast:no-eval`, or `call_graph` for a built-in check. */
export function baselineRule({ rule, check }: Probe): string {
  return isBuiltIn(check) ? check.id : `${check.id}:${rule.id}`;
}

/** Programming languages, whether or not Aegis has a grammar for them. Prose, data and media are not code. */
const CODE_EXTENSIONS = new Set([
  "ada asm astro bas bash bat c cc cjs clj cljc cljs cmd cob coffee cpp cr cs cts cu cxx d dart el elm erl ex exs f f90",
  "fish fs fsx gd gleam go groovy h hh hpp hs hx ipynb java jl js jsx kt kts lisp lua m mjs ml mm mojo mts nim nix pas",
  "php pl pm ps1 psm1 py pyi pyw pyx r rb rkt rs scala scm sh sol svelte swift tcl ts tsx v vb vue zig zsh",
].flatMap((line) => line.split(" ")));

/** A file with no extension may be a script, which only its first line can tell. */
function mayBeCode(path: string, rule: Rule): boolean {
  if (languageOf(path)) return true;
  const extension = extname(path);
  if (extension === "" || CODE_EXTENSIONS.has(extension.slice(1).toLowerCase())) return true;
  return rule.targetPaths.some((glob) => glob.endsWith(extension));
}

/** Gives, for a path, the indexes of the probes that judge its text. */
export function probeMatcher(probes: Probe[]): (path: string) => number[] {
  const candidates = probes.flatMap((probe, index) => {
    const { check, rule } = probe;
    return judgesFiles(check) ? [{ index, probe, check, skipsTests: check.readsCode && !coversTests(rule) }] : [];
  });
  return (path) => {
    const isTest = isTestPath(path);
    return candidates.filter(({ probe, check, skipsTests }) =>
      !(isTest && skipsTests) && applies(probe.rule, path) &&
      check.accepts?.(path, specOf(probe), probe.rule) !== false && (!check.readsCode || mayBeCode(path, probe.rule))
    ).map(({ index }) => index);
  };
}

export type Location = Pick<Finding, "line" | "column" | "end_line" | "end_column" | "excerpt">;

/** A hit with its place. It depends on nothing but the text and the rule, so it can be cached. */
export interface Occurrence extends Pick<Hit, "kind" | "message" | "isFixed" | "isInTest" | "id" | "help" | "subject"> {
  /** Which of its job's probes found it, by position. */
  slot: number;
  reason?: "no_driver" | "lfs" | "too_large" | "unreadable" | "parse_error" | "slow_regex" | "crashed" | Hit["reason"];
  place: Location;
  /** Digests by which it is recognised in another version: of the construct, with its line, and with its neighbours. */
  marks: string[];
  /** A digest of only the construct's ASCII, where it has more. It is the same in whatever encoding that is saved. */
  asciiMark?: string;
  /** Its text goes beyond ASCII in a file with invalid bytes, so it may read otherwise in the file's own encoding. */
  isMisread?: boolean;
  fingerprint?: string;
  allowed?: AllowComment;
}

export const WHOLE_FILE: Location = { line: 1, column: 1, end_line: 1, end_column: 1 };

export function unverified(slot: number, reason: Occurrence["reason"], message: string): Occurrence {
  return { slot, kind: "unverified", reason, message, place: WHOLE_FILE, marks: [] };
}
