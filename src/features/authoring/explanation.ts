// What a rule or a built-in check is, where it stands, and what it finds today.
import type { BuiltIn } from "../../engine/check.ts";
import type { Probe } from "../../engine/probe.ts";
import { builtInIds, builtInProbes, groupOf, idsOf, levelOf, SECURITY_GROUP } from "../../engine/selection.ts";
import type { Finding } from "../../repo/finding.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { hasPredicates, reasonOf, type Rule, severityOf } from "../../rules/rule.ts";
import { idOfFile, ruleProblems, type RuleSet, unknownRule, whenReviewed } from "../../rules/rule_set.ts";
import { fileKeys, type Trial, tryBuiltIn, tryRule, withDeadGlobs } from "./trial.ts";

type RuleState = "active" | "new" | "changed" | "removed" | "broken" | "expired" | "built_in";

export interface Explanation {
  id: string;
  /** Absent for a built-in check. */
  path?: string;
  standing: RuleState;
  /** The same, as a sentence. */
  status: string;
  /** Absent for a file that has never loaded. */
  rule?: Rule;
  why: string;
  checks: { key: string; severity: string; written?: unknown }[];
  trial?: Trial;
  /** If not, only a change or a command can break it, and there is nothing to count. */
  readsFiles: boolean;
  problems: Finding[];
}

function standingOf(rule: Rule, { unreviewed, base }: RuleSet): [RuleState, string] {
  const when = whenReviewed(base);
  const change = unreviewed.find(({ path }) => path === rule.path)?.change;
  if (rule.isExpired && !change) return ["expired", "Expired: neither shown nor enforced."];
  const statuses = {
    active: hasPredicates(rule) ? "In force." : "In force. It is shown to agents, and has no predicate to check.",
    new: `New: it is enforced ${when}, and until then only warns.`,
    changed: `Changed: this copy is enforced ${when}. Until then the reviewed copy is, and this one warns.`,
    removed: `Removed: this reviewed copy is no longer enforced ${when}.`,
    broken: "Its file cannot load, so this reviewed copy is enforced.",
  };
  return [change ?? "active", statuses[change ?? "active"]];
}

async function explainRule(rule: Rule, workspace: Workspace, ruleSet: RuleSet): Promise<Explanation> {
  const [standing, status] = standingOf(rule, ruleSet);
  const problems = ruleProblems(ruleSet.current).filter(({ path }) => path === rule.path);
  const observing = ruleSet.config.observe ? ' The config sets "observe", so nothing blocks.' : "";
  return {
    id: rule.id,
    path: rule.path,
    standing,
    status: status + observing,
    rule,
    why: reasonOf(rule),
    checks: Object.keys(rule.predicates)
      .map((key) => ({ key, severity: severityOf(rule, key), written: rule.frontmatter[key] })),
    trial: await tryRule(workspace, rule),
    readsFiles: fileKeys(rule).length > 0,
    problems: withDeadGlobs(problems, [rule], workspace),
  };
}

async function explainBuiltIn(probe: Probe, id: string, workspace: Workspace, ruleSet: RuleSet): Promise<Explanation> {
  const { rule, check } = probe;
  const level = levelOf(probe, id, ruleSet.config);
  const readsFiles = check.moments.includes("all");
  return {
    id,
    standing: "built_in",
    status: `Built in, at the level ${level}. Set it under "checks" in .aegis/config.json.`,
    rule,
    why: reasonOf(rule),
    checks: [{ key: check.id, severity: level, written: rule.frontmatter[check.id] }],
    trial: readsFiles ? await tryBuiltIn(workspace, id, probe) : undefined,
    readsFiles,
    problems: [],
  };
}

function explainUnloaded(id: string, problems: Finding[]): Explanation {
  const status = "Its file cannot load, so it is neither shown nor enforced.";
  return { id, path: problems[0]?.path, standing: "broken", status, why: "", checks: [], readsFiles: false, problems };
}

/** An id may name several: packages can each have a rule of that name, and `security` is a group. */
export async function explain(
  id: string,
  workspace: Workspace,
  ruleSet: RuleSet,
  builtIns: readonly BuiltIn[],
): Promise<Explanation[]> {
  const { current, active } = ruleSet;
  const byPath = new Map(
    [...active, ...current.rules].filter((rule) => rule.id === id).map((rule) => [rule.path, rule]),
  );
  const explanations: Explanation[] = [];
  for (const rule of byPath.values()) explanations.push(await explainRule(rule, workspace, ruleSet));
  const stray = ruleProblems(current).filter((problem) => idOfFile(problem) === id && !byPath.has(problem.path));
  if (stray.length > 0) explanations.push(explainUnloaded(id, stray));
  const isNamed = (probe: Probe) => idsOf(probe).includes(id) || groupOf(probe) === id;
  for (const probe of (await builtInProbes(builtIns)).filter(isNamed)) {
    explanations.push(await explainBuiltIn(probe, id === SECURITY_GROUP ? probe.rule.id : id, workspace, ruleSet));
  }
  if (explanations.length > 0) return explanations;
  throw unknownRule(id, [...[...active, ...current.rules].map((rule) => rule.id), ...await builtInIds(builtIns)]);
}
