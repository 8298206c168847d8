// `aegis rule list`, `show` and `schema`.
import { BUILT_INS } from "../../app/checks.ts";
import { explain, type Explanation } from "../../features/authoring/explanation.ts";
import { trialJson, trialLines } from "../../features/authoring/trial.ts";
import { readEvidence } from "../../features/rule_stats/evidence.ts";
import { requireMigrated } from "../../repo/version_3.ts";
import { chooseWorkspace } from "../../repo/workspace.ts";
import { harmless, harmlessLine, type Style, table } from "../../report/style.ts";
import { renderProblem } from "../../report/text.ts";
import { ruleJsonSchema } from "../../rules/format/schema.ts";
import { type ListedRule, listRules, type RuleListing } from "../../rules/listing.ts";
import { loadRuleSet } from "../../rules/load.ts";
import { enforcementOf, isMandatory, type Rule, RULE_TYPES } from "../../rules/rule.ts";
import { type RuleSet, whenReviewed } from "../../rules/rule_set.ts";
import { coversTests } from "../../rules/targets.ts";
import { plural } from "../../system/text.ts";
import { defineCommand } from "../command.ts";

function statusOf(rule: Rule, { unreviewed, base }: RuleSet): string {
  const change = unreviewed.find(({ path }) => path === rule.path)?.change;
  if (change) return `${change}: enforced ${whenReviewed(base)}`;
  if (rule.isExpired) return "expired";
  return isMandatory(rule) ? "mandatory" : enforcementOf(rule);
}

function rowOf({ _name, _path, type }: ListedRule, ruleSet: RuleSet): string[] {
  const rule = ruleSet.current.rules.find(({ path }) => path === _path);
  if (!rule) return [_name, type ?? "-", "cannot load", "-", "-"];
  const globs = rule.targetPaths.map((glob) => rule.packageFolder + glob).join(" ");
  return [_name, rule.type, statusOf(rule, ruleSet), Object.keys(rule.predicates).join(" ") || "-", globs || "(none)"];
}

function renderRules({ rules }: RuleListing, ruleSet: RuleSet): string {
  const rows = rules.map((rule) => rowOf(rule, ruleSet).map(harmlessLine));
  return `${table([["ID", "TYPE", "STATUS", "CHECKS", "PATHS"], ...rows])}\n\n${plural(rules.length, "rule")}`;
}

function renderNotes({ ignored }: RuleListing, { unreviewed, base }: RuleSet): string[] {
  const removed = unreviewed.filter(({ change }) => change === "removed");
  return [
    ...removed.map(({ path }) => `${path} is removed, and is no longer enforced ${whenReviewed(base)}`),
    ...ignored.map(({ path, reason }) => `${path} is ignored: ${reason}`),
  ].map(harmlessLine);
}

export const ruleListCommand = defineCommand({
  summary: "List the rules, and the files that cannot load or are ignored",
  flags: { type: { type: "string", value: "TYPE", choices: RULE_TYPES, help: "List only rules of this type" } },
  examples: ["aegis rule list", "aegis rule list --type invariant --json"],
  async run({ env, flags }) {
    const workspace = chooseWorkspace(env, flags.workspace);
    requireMigrated(workspace);
    const ruleSet = await loadRuleSet(workspace);
    const listing = listRules(ruleSet, { type: flags.type, evidence: await readEvidence(workspace, ruleSet) });
    const problems = ruleSet.current.problems.filter(({ path }) => listing.rules.some(({ _path }) => _path === path));
    const next = workspace.isGoverned ? "Write one with `aegis rule create ID`." : "Start with `aegis init`.";
    return {
      json: { ...listing, problems, unreviewed_rules: ruleSet.unreviewed },
      text: (style) =>
        [
          listing.rules.length
            ? renderRules(listing, ruleSet)
            : `No ${flags.type ? `${flags.type} ` : ""}rules. ${next}`,
          ...renderNotes(listing, ruleSet),
          ...problems.map((problem) => renderProblem(problem, style)),
        ].join("\n"),
    };
  },
});

function factsOf({ rule, path, status, why, checks, readsFiles }: Explanation): [string, string][] {
  if (!rule) return [["Standing", status]];
  const globs = (list: string[]) => list.map((glob) => rule.packageFolder + glob).join(" ");
  const skipsTests = !coversTests(rule) && (rule.predicates.forbid_ast || rule.predicates.forbid_code);
  const scope = rule.scope === "new" ? "Only what a change introduces" : "The whole of each changed file";
  return [
    ["Standing", status],
    ["Type", path ? `${rule.type}, enforcement ${enforcementOf(rule)}` : ""],
    ["Why", why],
    ["Instead", rule.instead],
    ["Paths", globs(rule.targetPaths) || "(none)"],
    ["Except", [globs(rule.excludePaths), skipsTests && "test files, for code"].filter(Boolean).join("; ")],
    ["Scope", readsFiles ? scope : ""],
    ["Exceptions", rule.allowsComments ? "" : "No allow comment or trailer is accepted"],
    ...checks.map(({ key, severity, written }): [string, string] => [
      "Checks",
      `${key} (${severity}) ${JSON.stringify(written) ?? ""}`,
    ]),
    ["Examples", rule.examples ? `${rule.examples.bad.length} bad, ${rule.examples.good.length} good` : ""],
  ];
}

function render(explanation: Explanation, style: Style): string {
  const { id, path, rule, trial, readsFiles, problems } = explanation;
  return [
    `${style.bold(harmlessLine(id))} ${harmlessLine(path ?? "(built in)")}`,
    table(factsOf(explanation).filter(([, value]) => value).map((row) => row.map(harmlessLine)), "  "),
    harmless(rule?.body.trim() ?? ""),
    trial ? trialLines(trial, readsFiles).join("\n") : rule && "It judges a change, so there is nothing to count.",
    problems.map((problem) => renderProblem(problem, style)).join("\n"),
  ].filter(Boolean).join("\n\n");
}

function jsonOf({ rule, trial, readsFiles: _, ...facts }: Explanation) {
  return {
    ...facts,
    type: facts.path && rule?.type,
    target_paths: rule?.targetPaths,
    exclude_paths: rule?.excludePaths,
    scope: rule?.scope,
    instead: rule?.instead,
    examples: rule?.examples,
    body: rule?.body,
    today: trial && trialJson(trial),
  };
}

export const ruleShowCommand = defineCommand({
  summary: "Explain a rule or built-in check, and count what it covers today",
  details: "The count is of the work tree's copy on all tracked files, old code and baselined findings included.",
  operands: "ID",
  flags: {},
  examples: ["aegis rule show no-eval", "aegis rule show secrets --json"],
  async run({ env, flags, operands: [id = ""] }) {
    const workspace = chooseWorkspace(env, flags.workspace);
    const explanations = await explain(id, workspace, await loadRuleSet(workspace), BUILT_INS);
    return {
      exitCode: explanations.some(({ problems }) => problems.some(({ severity }) => severity === "error")) ? 1 : 0,
      json: { rules: explanations.map(jsonOf) },
      text: (style) => explanations.map((explanation) => render(explanation, style)).join("\n\n"),
    };
  },
});

export const ruleSchemaCommand = defineCommand({
  summary: "Print the JSON Schema of a rule's frontmatter",
  flags: {},
  examples: ["aegis rule schema > rule.schema.json"],
  run() {
    const json = ruleJsonSchema();
    return { json, text: () => JSON.stringify(json, null, 2) };
  },
});
