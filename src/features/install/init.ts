// Set-up puts Aegis into other people's files: a block in AGENTS.md, git hooks, each host's settings, skills, a workflow.
// Every part adds its changes to one Plan, marks what it wrote, and has a removal that gives the old bytes back. This
// file composes the parts for `aegis init`, and uninstall.ts for `aegis uninstall`.
import type { Host } from "../../hosts/host.ts";
import { isIgnored, visibleFiles } from "../../repo/git/listing.ts";
import { insertLines } from "../../repo/plan/lines.ts";
import { placeInProject, Plan } from "../../repo/plan/plan.ts";
import { planSetting } from "../../repo/plan/settings.ts";
import { BASELINE_PATH, CONFIG_PATH, POLICY_PATH, projectPath } from "../../repo/stored_files.ts";
import { requireProjectFolder, type Workspace } from "../../repo/workspace.ts";
import { UserError } from "../../system/errors.ts";
import { lstat, stat } from "../../system/files.ts";
import { dirname, join } from "../../system/paths.ts";
import { shellWord } from "../../system/text.ts";
import { planGitHooks } from "./git_hooks/install.ts";
import { planHost } from "./hosts/install.ts";
import { planInstructions } from "./instructions.ts";
import { warnOfPath } from "./launcher.ts";
import { planRegistration } from "./registration.ts";
import { hasSigner } from "./signer.ts";
import { planFirstRule, planStandards, planStarterRules, type StarterSet } from "./starter_rules.ts";

interface InitOptions {
  force: boolean;
  hooks: boolean;
  observe: boolean;
  hosts?: Host[];
  pin?: boolean;
  allTools?: boolean;
  rules?: StarterSet;
  standards?: boolean;
}

export function planAegisFolder(plan: Plan, workspace: Workspace): void {
  const { root, repository } = workspace;
  const folder = join(root, ".aegis");
  if (lstat(folder) && !stat(folder)?.isDirectory) {
    throw new UserError(`${folder} is not a folder`, { hint: "Move it away, then try again." });
  }
  if (!lstat(join(root, CONFIG_PATH))) {
    plan.write(placeInProject(workspace, CONFIG_PATH), '{\n  "v": 1,\n  "hosts": []\n}\n', "the team's settings");
  }
  const ignoreFile = placeInProject(workspace, projectPath("ignoreFile"));
  const ignored = plan.text(ignoreFile);
  if (!/^\/?state\/?\s*$/m.test(ignored ?? "")) {
    const text = ignored ? insertLines(ignored, ignored.length, ["state/"]) : "state/\n";
    plan.write(ignoreFile, text, "keep local state out of git");
  }
  if (repository && isIgnored(repository, join(placeInProject(workspace, ".aegis"), "config.json"))) {
    plan.warn("Git ignores .aegis/, and a rule blocks only once it is committed", "Take it out of .gitignore.");
  }
}

function planObserving(plan: Plan, workspace: Workspace): void {
  planSetting(plan, workspace, { keys: ["observe"], value: true });
  plan.inform(
    "Every finding will be reported, and none will block",
    `Remove "observe" from ${CONFIG_PATH} to enforce.`,
  );
}

/** So that a first rule that is too broad is not forever. It matters once CI refuses weakenings. */
export function offerWeakenByTrailer(
  plan: Plan,
  workspace: Workspace,
  { isChosen, hasCi }: Record<"isChosen" | "hasCi", boolean>,
): void {
  if (isChosen) planSetting(plan, workspace, { keys: ["weaken_by_trailer"], value: true });
  else if (
    hasCi && !hasSigner(plan, workspace) &&
    !plan.text(placeInProject(workspace, CONFIG_PATH))?.includes("weaken_by_trailer")
  ) {
    plan.inform(
      "CI will refuse to weaken a merged rule without a signed approval",
      "Add --signer now, and `aegis approve` will do. Working alone? With --weaken-by-trailer, so will an " +
        "`Aegis-Weaken: REASON` commit trailer.",
    );
  }
}

/** The outermost `.aegis/` is the workspace, so a new one would silence the settings of those below it. */
function requireNoneBelow({ repository, prefix, root }: Workspace): void {
  if (!repository || lstat(join(root, ".aegis"))) return;
  const settings = [CONFIG_PATH, POLICY_PATH, BASELINE_PATH].map((path) => `:(glob)**/${path}`);
  const folders = [
    ...new Set(visibleFiles(repository, prefix, ["--", ...settings]).map((path) => dirname(dirname(path)))),
  ];
  const [first] = folders;
  if (!first) return;
  throw new UserError(`A .aegis/ here would replace the config, policy and baseline of ${folders.join(", ")}`, {
    reason: "workspaces_below",
    hint: `Set up each by itself: add \`--workspace ${shellWord(join(root, first))}\`. To make them packages of one ` +
      `workspace, run \`mkdir ${shellWord(join(root, ".aegis"))}\` first, and move their settings there.`,
  });
}

export async function planInit(workspace: Workspace, options: InitOptions): Promise<Plan> {
  requireProjectFolder(workspace);
  requireNoneBelow(workspace);
  const plan = new Plan(workspace.env, workspace.root);
  planAegisFolder(plan, workspace);
  if (options.rules !== "none-active") await planFirstRule(plan, workspace);
  if (options.rules) planStarterRules(plan, workspace, options.rules);
  if (options.standards) planStandards(plan, workspace);
  if (options.observe) planObserving(plan, workspace);
  planInstructions(plan, workspace, options);
  if (options.hooks && workspace.repository) planGitHooks(plan, workspace);
  else if (options.hooks) {
    plan.warn("This is not a git repository, so no commit is checked", "Run `git init`, then `aegis hook install`.");
  }
  const { hosts = [], pin = false, hooks, allTools } = options;
  for (const host of hosts) planHost(plan, { host, workspace }, { pin, hooks, allTools });
  planRegistration(plan, workspace.root, hosts.map(({ id }) => id));
  warnOfPath(plan);
  return plan;
}
