// One check of one rule: the unit that is matched to files, cached and sent to workers.
import type { Finding } from "../repo/finding.ts";
import { isTestPath } from "../repo/path_kinds.ts";
import { mayBeCode } from "../rules/reach.ts";
import type { Predicates, Rule } from "../rules/rule.ts";
import { applies, coversTests } from "../rules/targets.ts";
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
  /** The hit's, as digests. */
  identity?: Hit["identity"];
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
