// The document of `check --json`. `layer1` and `checkpoint_issues` are the Python product's views of `findings`.
import { type Finding, findingJson, PROBLEM_CHECKS } from "../repo/finding.ts";
import { BASELINE_PATH } from "../repo/stored_files.ts";
import { baseJson } from "../rules/rule_set.ts";
import { checkedPaths, summaryOf } from "./summary.ts";
import type { Verdict } from "./verdict.ts";

interface Layer1Row {
  tool: string;
  target: string;
  verdict: boolean;
  detail: string;
  lines: number[];
}

function toolOf({ check, rule, severity, reason, built_in }: Finding): string {
  if (check === "secrets") return `secret_scan:${rule}`;
  if (built_in && check !== "unverified") return check === rule ? rule : `security_pack:${rule}`;
  if (reason === "no_driver") return "forbid_ast_no_driver";
  if (check === "unverified") return severity === "error" ? "forbid_ast" : "ast_unverified";
  return check === "forbid_ast" && severity === "note" ? "ast_unverified" : `${check}:${rule}`;
}

function layer1(findings: Finding[]): Layer1Row[] {
  const groups = new Map<string, { tool: string; target: string; members: Finding[] }>();
  for (const finding of findings) {
    const tool = toolOf(finding);
    const target = finding.path;
    const group = groups.get(`${tool}\0${target}`) ?? { tool, target, members: [] };
    group.members.push(finding);
    groups.set(`${tool}\0${target}`, group);
  }
  return [...groups.values()].map(({ tool, target, members }) => ({
    tool,
    target,
    verdict: members.every(({ severity }) => severity !== "error"),
    detail: [...new Set(members.map(({ message }) => message))].join("; "),
    lines: [...new Set(members.map(({ line }) => line))],
  }));
}

function baselineJson({ baseline, ruleSet: { base } }: Verdict) {
  const origin = {
    label: base?.label ?? "work tree",
    source: base?.source ?? "work-tree",
    commit: base?.commit ?? null,
  };
  return baseline && { ...origin, path: BASELINE_PATH, ...baseline };
}

export function checkJson(verdict: Verdict) {
  const isCheckpoint = ({ check }: Finding) => PROBLEM_CHECKS.some((name) => name === check);
  return {
    ...verdict.details,
    passed: verdict.passed,
    summary: summaryOf(verdict),
    remark: verdict.change.remark,
    findings: verdict.findings.map(findingJson),
    suppressed: verdict.suppressed.map(({ mark: _mark, blocks: _blocks, ...shown }) => shown),
    layer1: layer1(verdict.findings.filter((finding) => !isCheckpoint(finding))),
    checkpoint_issues: verdict.findings.filter(isCheckpoint)
      .map(({ check, path, message, line }) => ({ check, file: path, message, line })),
    baseline: baselineJson(verdict),
    rules_base: verdict.ruleSet.base && baseJson(verdict.ruleSet.base),
    files: checkedPaths(verdict),
    generated_files: verdict.generated?.length ? verdict.generated : undefined,
  };
}
