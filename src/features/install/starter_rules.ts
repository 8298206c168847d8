// The rules that `init` can seed, and the one that it gives a project with none. Once written they are the team's, and are
// never replaced.
import { placeInProject, type Plan } from "../../repo/plan/plan.ts";
import { projectPath, RULES_FOLDER } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { parseRule } from "../../rules/format/rule_text.ts";
import { assetPath } from "../../system/build.ts";
import { listFiles, listFolder } from "../../system/files.ts";
import { basename, join } from "../../system/paths.ts";
import { plural } from "../../system/text.ts";
import { tryRule } from "../authoring/trial.ts";

export const STARTER_SETS = ["minimal", "standard", "full", "none-active"] as const;

export type StarterSet = typeof STARTER_SETS[number];

const MINIMAL = ["providence", "destructive-ops"];
const STANDARD = [...MINIMAL, "testing", "cost-optimization", "git-workflow"];

function shippedIds(folder: string): string[] {
  return listFolder(assetPath(`rules/${folder}`)).map(({ name }) => basename(name, ".md"));
}

function idsOf(set: StarterSet): string[] {
  if (set === "full") return shippedIds("starter").filter((id) => id !== "no-eval");
  return set === "minimal" ? MINIMAL : STANDARD;
}

/** A rule that was moved to another type, or archived, still holds its id. Gives how many are new. */
function seed(plan: Plan, workspace: Workspace, pack: { from: string; to: string; ids: string[] }): number {
  const taken = listFiles(join(workspace.root, RULES_FOLDER)).map((path) => basename(path, ".md"));
  const fresh = pack.ids.filter((id) => !taken.includes(id));
  for (const id of fresh) {
    const text = Deno.readTextFileSync(assetPath(`rules/${pack.from}/${id}.md`));
    plan.write(
      placeInProject(workspace, projectPath("rules", `${pack.to}/${id}.md`)),
      text,
      `from the ${pack.from} pack`,
    );
  }
  return fresh.length;
}

export function planStarterRules(plan: Plan, workspace: Workspace, set: StarterSet): void {
  const count = seed(plan, workspace, { from: "starter", to: "personas", ids: idsOf(set) });
  if (count === 0) return;
  plan.inform(
    `${plural(count, "starter rule")} will apply to no file yet`,
    "Fill in the target_paths of those that you want. `aegis status` lists the rest.",
  );
}

export function planStandards(plan: Plan, workspace: Workspace): void {
  if (seed(plan, workspace, { from: "standards", to: "traps", ids: shippedIds("standards") }) === 0) return;
  plan.inform(
    "The standards find files by conventional names, such as llm/ and evals/",
    "Fit their target_paths to this project before you commit them.",
  );
}

function holdsRules(root: string): boolean {
  return listFiles(join(root, RULES_FOLDER)).some((path) => /(?<!(^|\/)README)\.md$/i.test(path));
}

export function firstRuleTexts(): [forAllCode: string, forNewCode: string] {
  const starter = Deno.readTextFileSync(assetPath("rules/starter/no-eval.md"));
  return [starter, starter.replace(/^forbid_ast:/m, "scope: new\n$&")];
}

/** Nobody asked for this rule, so it must not refuse their next commit for code that was there before it. */
export async function planFirstRule(plan: Plan, workspace: Workspace): Promise<void> {
  if (holdsRules(workspace.root)) return;
  const [starter, forNewCode] = firstRuleTexts();
  const { rule } = parseRule(starter, { id: "no-eval", type: "invariant", packageFolder: "" });
  const calls = rule && workspace.repository ? (await tryRule(workspace, rule)).flagged.length : 0;
  plan.write(
    placeInProject(workspace, projectPath("rules", "invariants/no-eval.md")),
    calls > 0 ? forNewCode : starter,
    `a first rule: do not call eval${calls > 0 ? `; today's ${plural(calls, "call")} may stay` : ""}`,
  );
}
