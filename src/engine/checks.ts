// The checks that the engine brings. `app/checks.ts` adds those of the features.
import type { CoChange, CommitSpec, ProtectedFiles } from "../rules/predicates/changes.ts";
import type { Rule } from "../rules/rule.ts";
import { debtTag, hardcodedPaths, suppressionComment } from "./built_in/hygiene/hygiene.ts";
import { importGuard } from "./built_in/imports/import_guard.ts";
import { assertionDensity, testDeleted, testSkipped } from "./built_in/integrity/test_integrity.ts";
import { loosenedConfig } from "./built_in/loosening/loosening.ts";
import { callGraph, testCoverage } from "./built_in/repository/repository.ts";
import { secrets } from "./built_in/secrets/secrets.ts";
import type { BuiltIn, ChangeCheck, EngineCheck } from "./check.ts";
import { forbidAst } from "./predicates/forbid_ast/predicate.ts";
import { forbidCode } from "./predicates/forbid_code/predicate.ts";
import { forbidText } from "./predicates/forbid_text.ts";
import { requireText } from "./predicates/require_text.ts";

// These three read history, which most edits never need, so only their declarations are loaded at the start.

const protect: ChangeCheck<ProtectedFiles[]> = {
  id: "protect",
  cost: "quick",
  moments: ["edit", "shell", "work", "commit", "message", "range"],
  judge: async (context, spec, rule) =>
    await (await import("./predicates/protect.ts")).judgeProtected(context, spec, rule),
};

const coChange: ChangeCheck<CoChange[]> = {
  id: "co_change",
  cost: "quick",
  moments: ["work", "commit", "range"],
  judge: async (context, spec, rule) =>
    await (await import("./predicates/co_change.ts")).judgeCoChange(context, spec, rule),
};

const commit: ChangeCheck<CommitSpec> = {
  id: "commit",
  cost: "quick",
  moments: ["message", "range"],
  judge: async ({ change }, spec, rule) => (await import("./predicates/commit.ts")).judgeCommits(change, spec, rule),
};

/** The keys of a rule that the engine judges. Those about an agent's commands are not among them. */
export const PREDICATES: readonly EngineCheck[] = [
  forbidAst,
  forbidCode,
  forbidText,
  requireText,
  protect,
  coChange,
  commit,
];

/** Besides these, the security rules in `rules/security/` are built in. */
export const ENGINE_BUILT_INS: readonly BuiltIn[] = [
  secrets,
  importGuard,
  callGraph,
  testCoverage,
  testDeleted,
  testSkipped,
  assertionDensity,
  hardcodedPaths,
  suppressionComment,
  debtTag,
  loosenedConfig,
];

export function predicatesOf(rule: Rule): EngineCheck[] {
  return Object.keys(rule.predicates).flatMap((key) => PREDICATES.find(({ id }) => id === key) ?? []);
}
