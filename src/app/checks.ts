// The registry of checks. A rule's own predicates are in `engine/checks.ts`; all others are listed here.
// Every run loads this file, so each check keeps its work behind `import()`.
import { type BuiltIn, CHANGE_MOMENTS, type Check, FILE_MOMENTS, REVIEW_MOMENTS } from "../engine/check.ts";
import { ENGINE_BUILT_INS } from "../engine/checks.ts";
import { agentSetup } from "../features/audit/check.ts";
import type { TestRuns } from "../features/test_runs/run_tests.ts";
import { type Change, isUnreviewedMerge, mayWeaken, pathsOf, targetBaseOf } from "../repo/change.ts";
import type { Context } from "../repo/context.ts";
import type { Finding } from "../repo/finding.ts";
import { POLICY_PATH, userPath } from "../repo/stored_files.ts";
import type { Addition, Verdict } from "../report/verdict.ts";
import { lacksUserConfig } from "../rules/rule_set.ts";
import { isInCi } from "../system/environment.ts";
import { readText } from "../system/files.ts";
import type { RunRequest } from "./request.ts";
import { problemFindings } from "./rule_files.ts";

/** Config gives each a level, and the engine grades what they find. */
export const BUILT_INS: readonly BuiltIn[] = [...ENGINE_BUILT_INS, agentSetup];

export interface RunState {
  context: Context;
  request: RunRequest;
  /** So far. */
  verdict: Verdict;
  /** Set by the check `tests`, for those that follow it. */
  testRuns?: TestRuns;
  /** For a check that needs the verdict of another change. */
  run(context: Context, request: RunRequest): Promise<Verdict>;
}

/** A check that follows the engine, and weighs its own findings. No level, allow comment or baseline excuses them. */
export interface RunCheck extends Check {
  /** It judges a workspace's own files, so from the top of a repository it runs once for each workspace below. */
  isPerWorkspace?: boolean;
  isWanted(state: RunState): boolean;
  judge(state: RunState): Promise<Addition> | Addition;
  /** What it says when it may not start its program. By default, only that it was skipped. */
  skip?(state: RunState): Promise<Addition>;
}

const isCi = ({ request }: RunState) => request.target.kind === "ci";

const approval: RunCheck = {
  id: "approval",
  isPerWorkspace: true,
  moments: [...FILE_MOMENTS, "message"],
  cost: "quick",
  isWanted(state) {
    const { passed, ruleSet: { base } } = state.verdict;
    return !passed && !isCi(state) && base?.commit !== undefined && (base.witnessed || "head" in base);
  },
  judge: async (state) => (await import("./approved_work.ts")).withoutApproved(state),
};

const ruleFiles: RunCheck = {
  id: "rule_files",
  isPerWorkspace: true,
  moments: [...REVIEW_MOMENTS, "message"],
  cost: "quick",
  isWanted: () => true,
  async judge(state) {
    const { verdict: { ruleSet, change }, request: { strict, onlyNew } } = state;
    const findings = await problemFindings(ruleSet, change, {
      builtIns: BUILT_INS,
      strict,
      inCi: isCi(state) || isInCi(change.workspace.env),
    });
    // Who answers only for a change does not answer for a file that was broken before it.
    const isOwn = ({ path, severity, check }: Finding) =>
      severity === "error" && check !== "migration" && pathsOf(change).includes(path);
    return { findings: onlyNew ? findings.filter(isOwn) : findings };
  },
};

const policy: RunCheck = {
  id: "policy",
  isPerWorkspace: true,
  moments: REVIEW_MOMENTS,
  cost: "quick",
  isWanted: ({ verdict }) => verdict.change.files.some(({ path }) => path === POLICY_PATH),
  judge: async ({ verdict }) => ({
    findings: await (await import("../features/policy/changes.ts")).policyFindings(verdict.change, verdict.ruleSet),
  }),
};

const review: RunCheck = {
  id: "review",
  moments: ["range"],
  cost: "quick",
  isWanted: isCi,
  judge: async (state) => (await import("./review.ts")).gateBranch(state),
};

/** A push publishes its commits once. Any later check of every file would fail on them for good. */
function judgesCommits({ context, request: { target } }: RunState): boolean {
  return target.kind === "all"
    ? target.since !== undefined && context.workspace.env.variable("GITHUB_EVENT_NAME") === "push"
    : target.kind !== "given";
}

const earlierCommits: RunCheck = {
  id: "earlier_commits",
  isPerWorkspace: true,
  moments: ["range", "all"],
  cost: "quick",
  isWanted: judgesCommits,
  judge: async (state) => (await import("./earlier_commits.ts")).secretsLeftBehind(state),
};

const commitMessages: RunCheck = {
  id: "commit_messages",
  moments: ["message", "range", "all"],
  cost: "quick",
  isWanted: judgesCommits,
  judge: async (state) => (await import("./commit_messages.ts")).secretsInMessages(state),
};

const loadScanners = () => import("../features/test_runs/scanners.ts");

const scanners: RunCheck = {
  id: "scanners",
  moments: REVIEW_MOMENTS,
  cost: "program",
  isWanted({ context, request, verdict }) {
    if (lacksUserConfig(verdict.ruleSet, context.workspace.env)) return false;
    // A look at the text is enough here, and spares most checks the parser. `--rule` asks for certain rules only.
    const path = userPath(context.workspace.env, "config");
    return !request.rules?.length && Boolean(path && readText(path)?.includes('"scanners"'));
  },
  judge: async ({ verdict, request }) => (await loadScanners()).runScanners(verdict.change, request.strict === true),
  skip: async ({ context }) => (await loadScanners()).skipScanners(context.workspace.env),
};

const sarifLogs: RunCheck = {
  id: "sarif",
  moments: REVIEW_MOMENTS,
  cost: "quick",
  isWanted: ({ request }) => Boolean(request.sarifLogs?.length),
  judge: async ({ verdict, request }) => (await loadScanners()).readSarifLogs(verdict.change, request.sarifLogs ?? []),
};

const loadModelReview = () => import("../features/model_review/check.ts");

const modelReview: RunCheck = {
  id: "model_review",
  moments: REVIEW_MOMENTS,
  cost: "program",
  isWanted: ({ request }) => request.modelReview !== undefined,
  judge: async ({ verdict, request: { modelReview } }) =>
    modelReview ? (await loadModelReview()).reviewByModel(verdict.change, modelReview) : {},
  skip: async () => (await loadModelReview()).skipModelReview(),
};

async function judgeFixes(state: RunState, mayRun: boolean): Promise<Addition> {
  const { checkFixes } = await import("../features/test_runs/regression.ts");
  return await checkFixes(state.verdict.change, { mayRun });
}

const regression: RunCheck = {
  id: "regression",
  moments: ["range"],
  cost: "program",
  isWanted: isCi,
  judge: (state) => judgeFixes(state, state.request.tests === true),
  skip: (state) => judgeFixes(state, false),
};

async function judgeCoverage({ verdict, request }: RunState): Promise<Addition> {
  const { checkCoverage } = await import("../features/test_runs/coverage.ts");
  return await checkCoverage(verdict.change, request.coverageReports ?? []);
}

const coverage: RunCheck = {
  id: "coverage",
  moments: REVIEW_MOMENTS,
  cost: "program",
  isWanted: ({ request }) => request.coverage === true && !request.coverageReports?.length,
  judge: judgeCoverage,
};

const coverageReports: RunCheck = {
  id: "coverage_report",
  moments: REVIEW_MOMENTS,
  cost: "quick",
  isWanted: ({ request }) => Boolean(request.coverageReports?.length),
  judge: judgeCoverage,
};

const perf: RunCheck = {
  id: "perf",
  moments: REVIEW_MOMENTS,
  cost: "program",
  isWanted: ({ request }) => request.perf === true,
  judge: async ({ verdict }) => (await import("../features/test_runs/perf.ts")).checkPerf(verdict.change),
};

const lane: RunCheck = {
  id: "lane",
  moments: ["range"],
  cost: "quick",
  isWanted: ({ request }) => request.lane !== undefined,
  async judge(state) {
    const { verdict: { change }, request: { lane } } = state;
    if (!lane) return {};
    const trustsOnlyBase = lane.isFromBasePolicy || isCi(state);
    const base = trustsOnlyBase ? targetBaseOf(change).commit : undefined;
    return (await import("../features/lanes/check.ts")).checkLane(change, lane, base);
  },
};

const tests: RunCheck = {
  id: "tests",
  moments: REVIEW_MOMENTS,
  cost: "program",
  isWanted: ({ request }) => request.tests === true,
  async judge(state) {
    const { reportTests, runTests } = await import("../features/test_runs/run_tests.ts");
    state.request.onStep?.("Running the tests");
    state.testRuns = await runTests(state.verdict.change.after);
    return reportTests(state.testRuns);
  },
};

const claims: RunCheck = {
  id: "receipt",
  moments: ["range"],
  cost: "quick",
  isWanted: isCi,
  async judge({ context, verdict: { change, ruleSet }, testRuns, run }) {
    const { checkClaims } = await import("../features/test_runs/receipts/replay.ts");
    const findingsOf = async (earlier: Change) =>
      (await run(context, { target: { kind: "given", change: earlier, ruleSet }, cache: false, noExec: true }))
        .findings;
    return await checkClaims(change, { findingsOf, testRuns });
  },
};

const weakenings: RunCheck = {
  id: "weakening",
  isPerWorkspace: true,
  moments: [...CHANGE_MOMENTS, "files"],
  cost: "quick",
  // In CI they are a part of `review`. A record is of the whole branch, where a later commit may undo an earlier one.
  isWanted(state) {
    const { request: { target }, verdict: { change, ruleSet } } = state;
    return !isCi(state) && (target.kind === "record" || mayWeaken(change) || isUnreviewedMerge(change, ruleSet.base));
  },
  judge: async (state) => (await import("./weakenings.ts")).judgeWeakenings(state),
};

const receipt: RunCheck = {
  id: "record",
  moments: ["range"],
  cost: "quick",
  isWanted: ({ request }) => request.target.kind === "record",
  judge: async ({ verdict, testRuns }) =>
    (await import("../features/test_runs/receipts/record.ts")).keepReceipt(verdict, testRuns),
};

/** In order. The last two act on the outcome: a person's grant is spent, and a receipt vouches, only if all passed. */
export const RUN_CHECKS: readonly RunCheck[] = [
  approval,
  ruleFiles,
  policy,
  review,
  earlierCommits,
  commitMessages,
  scanners,
  sarifLogs,
  modelReview,
  regression,
  coverage,
  coverageReports,
  perf,
  lane,
  tests,
  claims,
  weakenings,
  receipt,
];
