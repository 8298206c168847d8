// The diagnoses of the project: its folder, rules, settings, policy and AGENTS.md, and the program that serves it.
import { planInstructions } from "../../features/install/instructions.ts";
import { warnOfPath } from "../../features/install/launcher.ts";
import { parseLayers } from "../../features/policy/policy.ts";
import { type Language, LANGUAGES } from "../../parse/code/languages.ts";
import { findBlock } from "../../parse/managed_block.ts";
import type { Finding } from "../../repo/finding.ts";
import { isIgnored } from "../../repo/git/listing.ts";
import { foldersOfWorkspaces } from "../../repo/inner_workspaces.ts";
import { withLineFeeds } from "../../repo/plan/lines.ts";
import { Plan } from "../../repo/plan/plan.ts";
import { CONFIG_PATH, POLICY_PATH } from "../../repo/stored_files.ts";
import { readUserConfig } from "../../repo/user_config.ts";
import { type PolicyText, whenReviewed } from "../../rules/rule_set.ts";
import { assetPath } from "../../system/build.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { readText, textAt } from "../../system/files.ts";
import { plural } from "../../system/text.ts";
import { BUILT_INS } from "../checks.ts";
import { outdated, unknownChecks } from "../rule_files.ts";
import { type DoctorFinding, type Examination, note, ok, problem } from "./diagnosis.ts";

function fromProblem({ severity, check, path, line, message, help, isDraft }: Finding): DoctorFinding {
  const text = `${path}:${line}: ${message}`;
  return severity === "error" || isDraft ? problem(check, text, help) : note(check, text, help);
}

export function workspaceRoot({ workspace }: Examination): DoctorFinding[] {
  const { root, isGoverned, repository } = workspace;
  const inner = foldersOfWorkspaces(workspace);
  if (inner.length > 0) {
    const message = `The workspaces are ${inner.join(", ")}, whose rules, settings and instructions are not examined`;
    return [note("workspace", message, "Run `aegis doctor` in each.")];
  }
  if (!isGoverned) return [problem("workspace", `${root} has no .aegis/`, "Run `aegis init` in the project.")];
  if (repository && isIgnored(repository, `${root}/${CONFIG_PATH}`)) {
    const message = "Git ignores .aegis/, and a rule blocks only once it is committed";
    return [problem("workspace", message, "Take it out of .gitignore.")];
  }
  return [ok("workspace", `The workspace is ${root}`)];
}

export async function ruleFiles(examination: Examination): Promise<DoctorFinding[]> {
  const { active, pending, current, base } = await examination.ruleSet();
  const count = active.length + pending.length === 0
    ? note("rules", "There are no rules, so only the built-in checks run", "Write one with `aegis rule create`.")
    : ok("rules", `${plural(active.length, "rule")} in force${base ? `; the reviewed base is ${base.label}` : ""}`);
  return [count, ...current.problems.filter(({ check }) => check !== "config").map(fromProblem)];
}

export async function rulesAwaitingReview(examination: Examination): Promise<DoctorFinding[]> {
  const { unreviewed, base } = await examination.ruleSet();
  return unreviewed.filter(({ change }) => change !== "broken").map(({ id, change }) =>
    note("unreviewed", `The rule ${id} is ${change}, which takes effect ${whenReviewed(base)}`)
  );
}

export async function settings(examination: Examination): Promise<DoctorFinding[]> {
  const ruleSet = await examination.ruleSet();
  const flaws = [
    ...ruleSet.current.problems.filter(({ check }) => check === "config"),
    ...await unknownChecks(ruleSet, BUILT_INS),
  ];
  const found = flaws.length > 0 ? flaws.map(fromProblem) : [ok("config", "The settings load")];
  if (ruleSet.config.observe) {
    found.push(note("observe", "Aegis only observes: nothing blocks", `Remove "observe" from ${CONFIG_PATH}.`));
  }
  if ("drivers" in readUserConfig(examination.workspace.env).value) {
    found.push(
      note("drivers", 'The parsers are built in, so "drivers" in ~/.aegis/config.json is unused', "Remove it."),
    );
  }
  return found;
}

export async function requiredVersion(examination: Examination): Promise<DoctorFinding[]> {
  return outdated(await examination.ruleSet(), true).map(fromProblem);
}

/** A note, since untracked hooks name their program. Those that need PATH are reported where they stand. */
export function programOnPath({ workspace }: Examination): DoctorFinding[] {
  const plan = new Plan(workspace.env, workspace.root);
  warnOfPath(plan);
  const [warning] = plan.notes;
  return [warning ? note("path", warning.message, warning.help) : ok("path", "aegis is on your PATH")];
}

async function layerState(layer: PolicyText, isInForce: boolean): Promise<DoctorFinding> {
  try {
    await parseLayers([layer]);
    return isInForce
      ? ok("policy", `The policy in ${layer.source} is in force`)
      : note("policy", `${layer.source} is enforced as it stands here only once it is reviewed`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const effect = isInForce ? "Every tool call is denied" : "Once it is reviewed, every tool call will be denied";
    return problem("policy", `${effect}: ${error.message}`, error.hint);
  }
}

export async function policyFiles({ workspace, ruleSet }: Examination): Promise<DoctorFinding[]> {
  const { policies = [] } = await ruleSet();
  const text = readText(`${workspace.root}/${POLICY_PATH}`);
  const isSame = (other: string | null) => other !== null && withLineFeeds(other) === withLineFeeds(text ?? "");
  const isDraft = text !== undefined && !policies.some((layer) => layer.name === "project" && isSame(layer.text));
  return await Promise.all([
    ...policies.map((layer) => layerState(layer, true)),
    ...isDraft ? [layerState({ name: "project", source: POLICY_PATH, text }, false)] : [],
  ]);
}

/** A generated file holds the text without the block's markers, and a team may word it in its own way. */
export const MENTIONS_SCAN = /\baegis[ _]scan\b/;

export function instructions({ workspace }: Examination): DoctorFinding[] {
  const text = textAt(`${workspace.root}/AGENTS.md`);
  const block = findBlock(text, "bootstrap", "AGENTS.md");
  const repair = (plan: Plan) => planInstructions(plan, workspace, { force: false });
  if (!MENTIONS_SCAN.test(text)) {
    const help = block?.isEdited ? "Run `aegis init --force`." : "Run `aegis init`.";
    return [problem("instructions", "AGENTS.md does not tell agents to ask for the rules", help, repair)];
  }
  const upholds = { tier: "instructions", through: "AGENTS.md" } as const;
  const current = textAt(assetPath("rules/bootstrap.md")).trim();
  if (block && !block.isEdited && !withLineFeeds(text).includes(current)) {
    const message = "Another version of Aegis wrote the block in AGENTS.md";
    return [{ ...note("instructions", message, "Run `aegis init`."), repair, upholds }];
  }
  return [ok("instructions", "AGENTS.md tells agents to ask for the rules", upholds)];
}

/** For the languages in which `run(1);` is not a whole file. */
const SAMPLES: Record<string, string> = {
  bash: "run 1",
  c: "void f() { run(1); }",
  cpp: "void f() { run(1); }",
  csharp: "class A { void F() { run(1); } }",
  go: "package a\nfunc f() { run(1) }",
  java: "class A { void f() { run(1); } }",
  kotlin: "fun f() {\n  run(1)\n}",
  php: "<?php run(1);",
  rust: "fn f() { run(1); }",
};

async function grammar(language: Language): Promise<DoctorFinding> {
  const { id, extensions } = language;
  try {
    const { parse } = await import("../../parse/code/parser.ts");
    const { tree, free } = await parse(SAMPLES[id] ?? "run(1);", language);
    const isSound = !tree.rootNode.hasError && tree.rootNode.namedChildCount > 0;
    free();
    if (!isSound) throw new Error("it rejects valid code");
    return ok(`grammar_${id}`, `${id} loads and parses (${extensions.join(" ")})`);
  } catch (error) {
    return problem(`grammar_${id}`, `The ${id} grammar does not work: ${messageOf(error)}`, "Install Aegis again.");
  }
}

export async function grammars({ drivers }: Examination): Promise<DoctorFinding[]> {
  return drivers ? await Promise.all(LANGUAGES.map(grammar)) : [];
}
