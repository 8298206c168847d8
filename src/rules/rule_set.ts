// Everything that governs a workspace right now, as plain data, and how to find a rule in it by the id that a person
// types.
import type { GeneratedMark } from "../parse/generated_marks.ts";
import type { Base } from "../repo/base.ts";
import type { Config } from "../repo/config.ts";
import type { Finding } from "../repo/finding.ts";
import { userPath } from "../repo/stored_files.ts";
import type { ContentSource } from "../repo/tree.ts";
import type { Environment } from "../system/environment.ts";
import { UserError } from "../system/errors.ts";
import { basename } from "../system/paths.ts";
import { nearest } from "../system/spelling.ts";
import type { Rule } from "./rule.ts";

/** What the rule files of one tree hold. */
export interface RuleFiles {
  /** Those that load, expired ones included. */
  rules: Rule[];
  problems: Finding[];
  /** Markdown under a rules folder that is not a rule. */
  ignored: { path: string; reason: string }[];
}

export interface UnreviewedRule {
  id: string;
  path: string;
  title: string;
  change: "new" | "changed" | "removed" | "broken";
}

/** One policy layer, unparsed. The text is null when it cannot be read. */
export interface PolicyText {
  name: "organisation" | "user" | "project" | "run";
  source: string;
  text: string | null;
}

export interface RuleSet {
  /** From the top, with the project's as it stands on the reviewed base. Absent when there is no policy. */
  policies?: PolicyText[];
  /** In force: the rules that need review as the reviewed base has them, and the others from the current tree. */
  active: Rule[];
  /** Copies that will be enforced once they are reviewed. Until then they only warn. */
  pending: Rule[];
  unreviewed: UnreviewedRule[];
  /** Those that the target has gained since the fork. CI enforces them, so they warn. */
  incoming?: Rule[];
  /** The current tree's own files. Its problems include the config's. */
  current: RuleFiles;
  config: Config;
  /** The reviewed baseline, if there is one. It can be large, so it is read only when a check needs it. */
  baseline?: ContentSource;
  /** The one that the branch began with, where that is another. It covers old code that the target has fixed since. */
  baselineAtFork?: ContentSource;
  /** With a branch's weakenings approved: its own marks of generated files, and its signed entries of the baseline. */
  approved?: { marks?: GeneratedMark[]; entries: string[] };
  /** Where the base has this workspace, if the branch has moved it. */
  movedFrom?: string;
  /** Undefined outside git, where the work tree is all there is. */
  base: Base | undefined;
}

/** As `rules_base` in a JSON document. */
export function baseJson({ ref, commit, source, witnessed, label }: Base) {
  return { ref, commit, source, witnessed, label };
}

/** When a new or changed rule starts to be enforced. */
export function whenReviewed(base: Base | undefined): string {
  return base?.witnessed ? "once merged" : "once committed";
}

/** Also for a file that cannot load. */
export function idOfFile({ path }: { path: string }): string {
  return basename(path).replace(/\.md$/i, "");
}

/** Those of rule files, without the config's. */
export function ruleProblems({ problems }: RuleFiles): Finding[] {
  return problems.filter(({ check }) => ["rule_load", "paper_gates", "rule_conventions"].includes(check));
}

/** `~/.aegis/config.json` is there, and cannot be used. */
export function lacksUserConfig({ current }: RuleSet, env: Environment): boolean {
  return current.problems.some(({ path, severity }) => severity === "error" && path === userPath(env, "config"));
}

export function unknownRule(id: string, known: string[]): UserError {
  const meant = nearest(id, known);
  return new UserError(`No rule is called "${id}"`, {
    reason: "unknown_rule",
    hint: meant ? `Did you mean ${meant}?` : "List the rules with `aegis rule list`.",
  });
}

export function cannotLoad(name: string, problems: Finding[]): UserError {
  const problem = problems.find(({ severity }) => severity === "error");
  return new UserError(`${name} cannot load: ${problem?.message}`, { reason: "rule_load", hint: problem?.help ?? "" });
}

/** By id or, where packages share an id, by the path of its file. */
export function requireRule(current: RuleFiles, name: string): Rule {
  const [rule, ...others] = current.rules.filter(({ id, path }) => id === name || path === name);
  if (rule && others.length === 0) return rule;
  if (rule) {
    const hint = `Name its file: ${[rule, ...others].map(({ path }) => path).join(" or ")}.`;
    throw new UserError(`Several packages have a rule called "${name}"`, { reason: "ambiguous_rule", hint });
  }
  const problems = ruleProblems(current).filter((problem) => idOfFile(problem) === name || problem.path === name);
  throw problems[0] ? cannotLoad(problems[0].path, problems) : unknownRule(name, current.rules.map(({ id }) => id));
}
