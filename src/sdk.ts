/**
 * Read a workspace's rules and evidence, and check its files, from TypeScript. Nothing here writes a file.
 * docs/sdk.md has examples.
 *
 * @module
 */
import manifest from "../deno.json" with { type: "json" };
import {
  coverageOf,
  type CoverageReport,
  type Entropy,
  entropyOf,
  type FitnessRow,
  type Grades,
  gradesOf,
  landscapeOf,
} from "./app/measures.ts";
import type { Target } from "./app/request.ts";
import { type ScannedRule, scannedRules } from "./app/rules/scan.ts";
import { run } from "./app/run.ts";
import { readEvidence } from "./features/rule_stats/evidence.ts";
import { matchesGlob } from "./parse/glob/glob.ts";
import { pathsOf } from "./repo/change.ts";
import { allFiles } from "./repo/changes.ts";
import { requireMigrated } from "./repo/version_3.ts";
import {
  chooseWorkspace,
  judgingWorkspace,
  requirePathInWorkspace,
  type Workspace,
  workspaceAround,
} from "./repo/workspace.ts";
import { checkJson } from "./report/json.ts";
import { parseDraft, parseRule } from "./rules/format/rule_text.ts";
import { type ListedRule, listRules } from "./rules/listing.ts";
import { loadRuleSet } from "./rules/load.ts";
import { placeOfRule, type Rule, RULE_TYPES, type RuleType } from "./rules/rule.ts";
import { ruleProblems, type RuleSet } from "./rules/rule_set.ts";
import { tally } from "./system/collections.ts";
import { processEnvironment } from "./system/environment.ts";
import { UserError } from "./system/errors.ts";
import { readText, realPath, stat } from "./system/files.ts";
import { basename, resolve } from "./system/paths.ts";

export { UserError as AegisError };
export type { Finding } from "./repo/finding.ts";
export type { CoverageReport, Entropy, FitnessRow, ListedRule, Rule, RuleType };

export const VERSION: string = manifest.version;

/** The document of `aegis check --json`. */
export type CheckReport = ReturnType<typeof checkJson>;
export type { ScannedRule };

export interface Grade extends Grades {
  /** The number of rules at each level of enforcement. */
  tiers: Partial<Record<Rule["enforcement"], number>>;
  rule_errors: { path: string; error: string }[];
}

/** At most one of `files`, `staged`, `base` and `all`. With none, the target is that of `aegis check`. */
export interface CheckRequest {
  files?: string[];
  staged?: boolean;
  base?: string;
  all?: boolean;
  /** Globs of the rule ids to keep. */
  rules?: string[];
  strict?: boolean;
}

/** JavaScript callers have no types, and a key that is passed over would check something else. */
function requireSound(request: CheckRequest): void {
  const keys = ["files", "staged", "base", "all", "rules", "strict"];
  const unknown = Object.keys(request).find((key) => !keys.includes(key));
  if (unknown) throw new UserError(`check() takes no "${unknown}"`, { hint: `Use ${keys.join(", ")}.` });
  const notList = (["files", "rules"] as const).find((key) => !Array.isArray(request[key] ?? []));
  if (notList) throw new UserError(`"${notList}" is not a list`, { hint: `Write ${notList}: ["..."].` });
  if (request.files?.length === 0) {
    throw new UserError('"files" is empty, so nothing would be checked', { hint: "Name a file, or leave it out." });
  }
}

function targetOf(workspace: Workspace, { files, staged, base, all }: CheckRequest): Target {
  if ([files, staged, base !== undefined, all].filter(Boolean).length > 1) {
    throw new UserError("Cannot check two targets at once", { hint: "Give one of files, staged, base and all." });
  }
  if (files) {
    return {
      kind: "files",
      paths: files.map((file) => requirePathInWorkspace(workspace, file, workspace.root)),
    };
  }
  if (base !== undefined) return { kind: "branch", base };
  return { kind: staged ? "staged" : all ? "all" : "default" };
}

const inService = ({ current }: RuleSet) => current.rules.filter(({ isExpired }) => !isExpired);

/** One workspace. Each call reads it afresh, and paths are relative to its root. */
export class Governance {
  readonly root: string;
  readonly #workspace: Workspace;

  /** The workspace that `aegis` would choose in `projectRoot`. With none, the current folder and AEGIS_WORKSPACE decide. */
  constructor(projectRoot?: string) {
    const env = processEnvironment();
    const folder = realPath(resolve(env.cwd(), projectRoot ?? "."));
    if (!stat(folder)?.isDirectory) {
      throw new UserError(`${projectRoot} is not a folder`, { hint: "Name the folder that holds .aegis/." });
    }
    const workspace = projectRoot === undefined ? chooseWorkspace(env, undefined) : workspaceAround(env, folder);
    this.#workspace = { ...judgingWorkspace(workspace), isReadOnly: true };
    this.root = this.#workspace.root;
  }

  async #ruleSet(): Promise<RuleSet> {
    requireMigrated(this.#workspace);
    return await loadRuleSet(this.#workspace);
  }

  /** The work tree's rules. One that cannot load has `_error`. */
  async listRules(ruleType?: RuleType): Promise<ListedRule[]> {
    if (ruleType && !RULE_TYPES.includes(ruleType)) {
      throw new UserError(`"${ruleType}" is not a rule type`, { hint: `Use one of ${RULE_TYPES.join(", ")}.` });
    }
    const ruleSet = await this.#ruleSet();
    return listRules(ruleSet, { type: ruleType, evidence: await readEvidence(this.#workspace, ruleSet) }).rules;
  }

  /** The rules that an agent would be shown for these files or, with none, for the uncommitted changes. */
  async scan(files: string[] = []): Promise<ScannedRule[]> {
    const result = await scannedRules(this.#workspace, files.map((file) => resolve(this.root, file)));
    if (Array.isArray(result)) return result;
    throw new UserError(`RULES_UNSERVABLE: ${result.error}`, {
      reason: "RULES_UNSERVABLE",
      hint: "listRules() gives each broken rule's `_error`.",
    });
  }

  /** Findings are no error: look at `passed`. */
  async check(request: CheckRequest = {}): Promise<CheckReport> {
    const workspace = this.#workspace;
    requireSound(request);
    const { rules, strict } = request;
    return checkJson(await run({ workspace }, { target: targetOf(workspace, request), rules, strict, noExec: true }));
  }

  async fitnessLandscape(bayesian = false): Promise<FitnessRow[]> {
    const ruleSet = await this.#ruleSet();
    return landscapeOf(ruleSet, await readEvidence(this.#workspace, ruleSet), bayesian);
  }

  /** Which tracked files some rule targets. `exclude` holds globs, and `.aegis/` is always left out. */
  async coverageReport(exclude: string[] = []): Promise<CoverageReport> {
    const files = pathsOf(allFiles(this.#workspace)).filter((path) =>
      !/(^|\/)\.aegis\//.test(path) && !exclude.some((glob) => matchesGlob(glob, path))
    );
    return coverageOf(inService(await this.#ruleSet()), files);
  }

  async grade(): Promise<Grade> {
    const ruleSet = await this.#ruleSet();
    const [rules, evidence] = [inService(ruleSet), await readEvidence(this.#workspace, ruleSet)];
    const rule_errors = ruleProblems(ruleSet.current).filter(({ severity }) => severity === "error")
      .map(({ path, message }) => ({ path, error: message }));
    const broken = new Set(rule_errors.map(({ path }) => path)).size;
    const grades = gradesOf(rules, { evidence, coverage: (await this.coverageReport()).pct, broken });
    return { ...grades, tiers: Object.fromEntries(tally(rules, ({ enforcement }) => enforcement)), rule_errors };
  }

  async entropy(): Promise<Entropy> {
    return entropyOf(inService(await this.#ruleSet()));
  }
}

/** Reads one rule, in a workspace or not. Throws when it cannot load. */
export function parseRuleFile(path: string): Rule {
  const file = resolve(processEnvironment().cwd(), path);
  const text = stat(file)?.isFile ? readText(file) : undefined;
  if (text === undefined) throw new UserError(`Cannot find ${path}`, { reason: "no_such_file", hint: "Name a file." });
  const place = placeOfRule(file);
  const { rule, problems } = place
    ? parseRule(text, { ...place, packageFolder: "" })
    : parseDraft(text, { id: basename(file).replace(/\.md$/, "") });
  if (rule) return rule;
  const { line = 1, message = "It cannot load", help = "" } = problems.find((one) => one.severity === "error") ?? {};
  throw new UserError(`${path}:${line}: ${message}`, { reason: "rule_load", hint: help });
}
