// What a way in asks of `run`: a target, and how closely to look at it.
import type { EngineOptions } from "../engine/engine.ts";
import type { LaneRequest } from "../features/lanes/check.ts";
import type { ModelReviewRequest } from "../features/model_review/check.ts";
import type { Change } from "../repo/change.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import type { Faults } from "../system/faults.ts";

/** A change with the rules that judge it. */
export interface RuledChange {
  change: Change;
  /** For a branch: what merging it would do. That is what rules judge. */
  merged?: Change;
  ruleSet: RuleSet;
}

export type Target =
  /** Uncommitted changes; if there are none, the branch; if that is empty too, the last commit. */
  | { kind: "default" }
  /** The same without the last commit, which may be somebody else's. */
  | { kind: "own" }
  /** Relative to the workspace root. */
  | { kind: "files"; paths: string[] }
  /** What the commit `since` already had is old to the built-in checks. */
  | { kind: "all"; since?: string }
  | { kind: "staged" }
  | { kind: "message"; file: string }
  /** The commits since `base`. */
  | { kind: "branch"; base?: string }
  /** The same, trusting nothing but the base: weakenings need an approval. `isRelaxed` takes them as approved. */
  | { kind: "ci"; base?: string; head?: string; isRelaxed?: boolean }
  /** The branch's whole change as one exact tree, of which a receipt is kept. */
  | { kind: "record"; base?: string; isStaged: boolean }
  /** For a caller that has made the change itself, as a hook does of an agent's work. */
  | { kind: "given" } & RuledChange;

export interface RunRequest extends Omit<EngineOptions, "builtIns" | "inspector"> {
  target: Target;
  /** Only rules and built-in checks are applied. */
  onlyEngine?: boolean;
  /** No check may start a program. Those that would are listed as skipped. */
  noExec?: boolean;
  tests?: boolean;
  coverage?: boolean;
  /** Absolute paths of ready reports. With any, coverage runs no test. */
  coverageReports?: string[];
  perf?: boolean;
  sarifLogs?: string[];
  modelReview?: ModelReviewRequest;
  lane?: LaneRequest;
  /** Takes the failure of a check that follows the engine, which then does not end the run. */
  faults?: Faults;
  /** Told when a slow step starts. */
  onStep?(text: string): void;
}
