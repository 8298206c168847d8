// The texts of one tree become rules and config. It loads the parsers: import it lazily.
import type { Language } from "../parse/code/languages.ts";
import { readFrontmatter } from "../parse/frontmatter.ts";
import type { Config } from "../repo/config.ts";
import { type Finding, invalidBytesProblem, problemAt } from "../repo/finding.ts";
import { CONFIG_PATH, POLICY_PATH, RULES_FOLDER } from "../repo/stored_files.ts";
import { assetPath } from "../system/build.ts";
import { listFiles, readText } from "../system/files.ts";
import { parseConfig } from "./config/config_file.ts";
import { readRuleFiles } from "./format/rule_files.ts";
import type { ForbiddenCode } from "./predicates/forbid_code.ts";
import { isForLanguage, mayHoldRule, type Rule } from "./rule.ts";
import type { RuleFiles } from "./rule_set.ts";
import { languagesOf } from "./sample_paths.ts";
import { type RuleTexts, textIn } from "./tree_rules.ts";

type Fault = Pick<Finding, "message" | "help">;

async function faultOf(entry: ForbiddenCode, selectable: Language[]): Promise<Fault | undefined> {
  const languages = selectable.filter(({ id }) => isForLanguage(entry, id));
  if (languages.length === 0 && entry.languages) {
    const message = `is for ${entry.languages.join(", ")}, but the rule's globs select no such file`;
    return { message, help: "Correct language or target_paths." };
  }
  const { compile, Misfit } = await import("../parse/code/patterns/compile.ts");
  const where = languages.length > 3 ? "any language" : languages.map(({ id }) => id).join(" or ");
  let fault: Fault | undefined;
  for (const language of languages) {
    const result = await compile(entry.query, language);
    if (!(result instanceof Misfit)) return undefined;
    fault ??= { message: `is not valid in ${where}: ${result.message}`, help: result.help };
  }
  return fault;
}

/** A `forbid_code` entry must mean something in a language of its rule, or the rule in `text` does not load. */
export async function codeProblems(rule: Rule, text: string): Promise<Finding[]> {
  const problems: Finding[] = [];
  for (const [index, entry] of rule.predicates.forbid_code?.entries() ?? []) {
    const fault = await faultOf(entry, languagesOf(rule));
    if (!fault) continue;
    const line = readFrontmatter(text)?.lineOf(["forbid_code", index]);
    const message = `forbid_code[${index}] ${fault.message}`;
    problems.push(
      problemAt({ severity: "error", check: "rule_load", path: rule.path, line, message, help: fault.help }),
    );
  }
  return problems;
}

/** Advice excuses nothing, so an agent that followed such advice would be denied again. */
export async function adviceProblems(rule: Rule, text: string): Promise<Finding[]> {
  const entries = rule.predicates.forbid_commands ?? [];
  if (!entries.some(({ instead }) => instead ?? rule.instead)) return [];
  const { deniedAdvice } = await import("./predicates/command_advice.ts");
  return entries.flatMap((entry, index) =>
    deniedAdvice(entry, entry.instead ?? rule.instead).map((command) =>
      problemAt({
        severity: "warning",
        check: "rule_load",
        path: rule.path,
        line: readFrontmatter(text)?.lineOf(["forbid_commands", index]),
        message: `The ban on \`${entry.run}\` also denies \`${command}\`, which its advice names`,
        help: `If that should pass, add \`except: [${JSON.stringify(command)}]\` or \`unless_args\` to the entry.`,
      })
    )
  );
}

const MAX_RULES = 10_000;
const TOO_MANY = {
  message: "There are over 10,000 rule files, so none of them is loaded",
  help: "Merge rules, or move unused ones out of the rules folder.",
};

export type ParsedRules = RuleFiles & { config: Config };

async function withValidCode(loaded: RuleFiles, texts: RuleTexts): Promise<RuleFiles> {
  const problems: Finding[] = [];
  for (const rule of loaded.rules) problems.push(...await codeProblems(rule, textIn(texts, rule.path) ?? ""));
  const unsound = new Set(problems.map(({ path }) => path));
  const isSound = ({ path }: { path: string }) => !unsound.has(path);
  return {
    ...loaded,
    rules: loaded.rules.filter(isSound),
    problems: [...loaded.problems.filter(isSound), ...problems],
  };
}

export async function parseRules(texts: RuleTexts): Promise<ParsedRules> {
  const files: { path: string; text: string }[] = [];
  const problems: Finding[] = [];
  for (const [path, file] of texts) {
    if ("text" in file && file.invalidLine) problems.push(invalidBytesProblem(path, file.invalidLine));
    if (path === POLICY_PATH) continue;
    if ("text" in file) files.push({ path, text: file.text });
    else {problems.push(
        problemAt({ severity: "error", check: path === CONFIG_PATH ? "config" : "rule_load", path, ...file }),
      );}
  }
  const ruleFiles = files.filter(({ path }) => path !== CONFIG_PATH);
  const excess = ruleFiles.filter(({ path }) => mayHoldRule(path))[MAX_RULES];
  if (excess) problems.push(problemAt({ severity: "error", check: "rule_load", path: excess.path, ...TOO_MANY }));
  const loaded = await withValidCode(readRuleFiles(excess ? [] : ruleFiles), texts);
  for (const rule of loaded.rules) loaded.problems.push(...await adviceProblems(rule, textIn(texts, rule.path) ?? ""));
  const settings = parseConfig(files.find(({ path }) => path === CONFIG_PATH)?.text);
  return { ...loaded, config: settings.config, problems: [...problems, ...settings.problems, ...loaded.problems] };
}

/** The rules in `rules/security/`, which are ordinary invariants. */
export function parseSecurityRules(): RuleFiles {
  const folder = assetPath("rules/security");
  const loaded = readRuleFiles(
    listFiles(folder).map((name) => ({
      path: `${RULES_FOLDER}/invariants/${name}`,
      text: readText(`${folder}/${name}`) ?? "",
    })),
  );
  const [problem] = loaded.problems;
  if (problem) throw new Error(`The shipped rule ${problem.path} does not load: ${problem.message}`);
  // Their frontmatter only repeats their other fields, and every hook would have to read it.
  const rules = loaded.rules.map((rule) => ({ ...rule, path: `rules/security/${rule.id}.md`, frontmatter: {} }));
  return { ...loaded, rules };
}
