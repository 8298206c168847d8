// A check is anything that can find something: a rule's predicate, a built-in, an audit detector, a weakening, a test
// run. Each says at which moments it applies and what it costs, and `app/checks.ts` lists them all.
// The engine runs the two kinds that are declared here. They only point at places. The engine then gives each place
// its severity, and applies allow comments, `scope: new` and the baseline, so that no check does that for itself.
import type { SourceFile } from "../parse/code/source_file.ts";
import type { Base } from "../repo/base.ts";
import type { Change, Moment } from "../repo/change.ts";
import type { Level } from "../repo/config.ts";
import type { Version } from "../repo/tree.ts";
import type { Rule } from "../rules/rule.ts";
import type { Span } from "../system/text.ts";

/** `thorough` searches the whole repository, and `program` starts one. Neither runs unless the request allows it. */
type Cost = "quick" | "thorough" | "program";

export interface Check {
  /** For a predicate, its key in a rule. */
  id: string;
  moments: readonly Moment[];
  cost: Cost;
}

/** When a whole change is at hand. Halfway through an agent's edits, a moved test would look deleted. */
export const CHANGE_MOMENTS: readonly Moment[] = ["work", "commit", "range"];

/** When finished work is looked at. In the middle of an agent's turn, what is missing may simply come next. */
export const REVIEW_MOMENTS: readonly Moment[] = [...CHANGE_MOMENTS, "files", "all"];

/** Whenever files are looked at. By the time of a commit's message they have been judged. */
export const FILE_MOMENTS: readonly Moment[] = [...REVIEW_MOMENTS, "edit", "shell"];

/** A place in one file's text where a predicate has something to say. The engine turns hits into findings. */
export interface Hit {
  /** Offsets into the text. `start` decides the finding's line. */
  start: number;
  end: number;
  /**
   * `undecided`: an argument's value is unknown, which is only a note.
   * `unverified`: a watched word stands in code that could not be parsed, which fails.
   */
  kind: "violation" | "undecided" | "unverified";
  /** Why it is unverified, when not for a parse error. */
  reason?: "other_language" | "too_complex" | "encoding";
  message: string;
  /** The whole call or statement, by which it is known wherever it moves. By default, the hit's lines. */
  construct?: Span;
  /**
   * By this it is known when the construct is edited: what is called with the symbols around it, and the values that
   * make it dangerous. Without it, any edit of the construct makes the hit a new one.
   */
  identity?: { head: string; inputs: string[] };
  /** It is about the file and not about a piece of it, so it cannot have moved here from another file. */
  isFixed?: boolean;
  /** It stands in a test that shares its file with the code, as in Rust. */
  isInTest?: boolean;
  /** The part of a built-in check that it belongs to. */
  id?: string;
  /** Another tool's comment, which names no rule, suppresses it. */
  waivedFor?: string;
  /** Advice for this very place. */
  help?: string;
  /** What the predicate's `confirm` needs to know, such as the name of an import. For a text that is lacking, its regex. */
  subject?: string;
}

/** A hit that is about to be reported. */
export interface Suspect extends Pick<Hit, "subject"> {
  path: string;
}

export interface ChangeContext {
  change: Change;
  base?: Base;
  /** Reads many versions at once. One that is binary, missing or over 5 MiB is left out. */
  read(versions: Version[]): Promise<Map<Version, string>>;
}

/** What a check of the whole change may ask of the run. */
export interface ChangeCheckContext extends ChangeContext {
  /** There is time to search the whole repository. */
  isThorough: boolean;
  /** Of a part of the check. It is "off" too where the request does not select it. */
  levelOf(id: string): Level;
}

/** It sees no git, prints nothing, and may run in a worker. Its hits are cached by content. */
export interface FileCheck<Spec = unknown> extends Check {
  /** It judges code, so it needs a grammar and leaves test files alone unless the rule covers them. */
  readsCode: boolean;
  /** A larger file is unverified. */
  maxBytes: number;
  /** It also reads a file that counts as binary, if that is mostly text. */
  readsDamagedText?: boolean;
  /** It reports what a file lacks, which a partial edit may be about to add. */
  needsWholeFile?: boolean;
  /** The regexes or names that it looks for, which tell what invalid bytes could hide. Absent if all are ASCII. */
  patterns?(spec: Spec): string[];
  /** Narrows the paths that its rule selects. */
  accepts?(path: string, spec: Spec, rule: Rule): boolean;
  /** False only if `find` would find nothing. It runs on every file, so it reads text and loads nothing. */
  mayMatch(file: SourceFile, spec: Spec): boolean;
  find(file: SourceFile, spec: Spec): Promise<Hit[]> | Hit[];
  /** Of the hits that are about to be reported, those that still stand in the light of the whole repository. */
  confirm?<One extends Suspect>(suspects: One[], context: ChangeContext): Promise<One[]>;
}

/** A hit in a change as a whole. */
export interface ChangeHit extends Pick<Hit, "message" | "id" | "help"> {
  /** For a commit message, a name such as `COMMIT_EDITMSG`. */
  path: string;
  /** Reported as the finding's `check`, where that is finer than the check's id. */
  kind?: string;
  /** The file could not be judged. */
  isUnreadable?: boolean;
  /** Where in the path's new text, which lets an allow comment cover it. By default the whole file. */
  at?: { text: string; start: number; end: number };
  /** The line at `at` may hold a secret, or other hits: it is not shown, and the message identifies the hit. */
  hidesLine?: boolean;
  /** A person has waived it, for this reason. */
  waivedFor?: string;
}

export interface ChangeCheck<Spec = unknown> extends Check {
  judge(context: ChangeCheckContext, spec: Spec, rule: Rule): Promise<ChangeHit[]> | ChangeHit[];
}

/** What a check that needs no rule file says of itself. Every run loads these, so each keeps its work behind `import()`. */
interface Declaration {
  /** Why it exists, in one line. */
  summary: string;
  instead: string;
  /** Unless config says otherwise. */
  level: Level;
  /** Finer ids that its hits may carry, with their own default levels. Config can set each. */
  parts?: Record<string, Level>;
}

export type EngineCheck<Spec = unknown> = FileCheck<Spec> | ChangeCheck<Spec>;
export type BuiltIn = EngineCheck & Declaration;

export function judgesFiles(check: EngineCheck): check is FileCheck {
  return "find" in check;
}

export function isBuiltIn(check: Check): check is BuiltIn {
  return "level" in check;
}

export const MAX_CODE_BYTES = 2 * 1024 * 1024;
