// The commands that put Aegis into a project, or take it out. Each makes a plan, and hands it to `carryOut`.
import { offerImport, planImport } from "../../features/authoring/import/import.ts";
import { planHostRemoval, planLeavingHosts, tellOfHosts } from "../../features/install/hosts/install.ts";
import { chooseHosts } from "../../features/install/hosts/site.ts";
import { offerWeakenByTrailer, planInit } from "../../features/install/init.ts";
import { planPlugin } from "../../features/install/plugin.ts";
import { planPurge } from "../../features/install/purge.ts";
import { offerSigner, planSigner } from "../../features/install/signer.ts";
import { planSkills } from "../../features/install/skills.ts";
import { STARTER_SETS } from "../../features/install/starter_rules.ts";
import { planUninstall } from "../../features/install/uninstall.ts";
import { planWorkflow } from "../../features/install/workflow.ts";
import { mergeWorkTreeLedgers, planMigration } from "../../features/migrate/migration.ts";
import { loadHost } from "../../hosts/hosts.ts";
import { placeNamed, Plan } from "../../repo/plan/plan.ts";
import { filesOnDisk, unmigratedRule } from "../../repo/version_3.ts";
import { chooseWorkspace, requireProjectFolder } from "../../repo/workspace.ts";
import { harmlessLine } from "../../report/style.ts";
import { UserError } from "../../system/errors.ts";
import { shellWord } from "../../system/text.ts";
import { carryOut } from "../carry_out.ts";
import { defineCommand, WRITE_FLAGS } from "../command.ts";
import { ALL_TOOLS_FLAG, wantsAllTools } from "./hook_setup.ts";

const SET_UP_FLAGS = {
  host: { type: "list", value: "LIST", help: "Connect these agent hosts: names with commas between, or auto" },
  pin: { type: "boolean", help: "With --host: lock the MCP server to this workspace alone" },
  ...ALL_TOOLS_FLAG,
  rules: { type: "string", choices: STARTER_SETS, help: "Also write this set of starter rules" },
  standards: { type: "boolean", help: "Also write the pack of standards for projects that build with models" },
  skills: { type: "boolean", help: "Also copy Aegis's skills into the project" },
  ci: { type: "boolean", help: "Also write a GitHub workflow that checks each pull request" },
  releases: { type: "string", value: "URL", help: "With --ci: where the workflow downloads Aegis" },
  git: { type: "string", value: "URL", help: "With --ci: a git repository from which the workflow builds Aegis" },
  ref: {
    type: "string",
    value: "REF",
    help: "With --git: the branch, tag or commit to pin (default: this version's tag, else HEAD)",
  },
  force: {
    type: "boolean",
    help: "Replace Aegis's block in AGENTS.md, its workflow or a skill, even if it was edited",
  },
  observe: { type: "boolean", help: "Report everything and block nothing, to try Aegis out" },
  "weaken-by-trailer": {
    type: "boolean",
    help: "Until there is a signer, let an Aegis-Weaken trailer weaken a rule",
  },
  import: { type: "boolean", help: "Also make rules from AGENTS.md, CLAUDE.md and the hosts' rule files" },
  "no-hooks": { type: "boolean", help: "Install no hooks" },
} as const;

export const initCommand = defineCommand({
  summary: "Set Aegis up in this project",
  details: "Writes .aegis/ with a first rule, a short block in AGENTS.md, and a git hook that checks each commit.\n" +
    "It shows its plan and asks first. Your own files are backed up, and `aegis uninstall` gives them back.",
  flags: {
    ...WRITE_FLAGS,
    ...SET_UP_FLAGS,
    signer: {
      type: "string",
      value: "[KEY]",
      implied: "auto",
      help: "List your SSH key, or this one, for `aegis approve`. Alone in a set-up project, it does only that",
    },
  },
  examples: ["aegis init", "aegis init --host claude-code,codex", "aegis init --yes --workspace services/api"],
  async run(input) {
    const { flags } = input;
    const workspace = chooseWorkspace(input.env, flags.workspace);
    if (flags.pin && flags.host.length === 0) {
      throw new UserError("--pin needs --host", { hint: "Add --host, or leave --pin out." });
    }
    if (!flags.ci && (flags.releases || flags.git || flags.ref)) {
      throw new UserError("--releases, --git and --ref need --ci", { hint: "Add --ci, or leave them out." });
    }
    const setsUp = Object.entries(flags).some(([name, value]) => name in SET_UP_FLAGS && [value].flat().some(Boolean));
    if (flags.signer && workspace.isGoverned && !setsUp) {
      const plan = new Plan(input.env, workspace.root);
      planSigner(plan, workspace, flags.signer);
      return carryOut(plan, input, "Next: commit allowed_signers. The key counts once it is merged.");
    }
    const hosts = await chooseHosts(input.env, flags.host);
    const allTools = await wantsAllTools(flags, workspace);
    const plan = await planInit(workspace, { ...flags, hosts, allTools, hooks: !flags["no-hooks"] });
    if (unmigratedRule(filesOnDisk(workspace))) {
      plan.warn("This is a version 3 workspace, so every check fails for now", "Run `aegis migrate` next.");
    }
    if (flags.signer) planSigner(plan, workspace, flags.signer);
    else if (!flags.yes && !flags["dry-run"] && !flags["weaken-by-trailer"]) {
      offerSigner(plan, workspace, (question) => input.terminal.confirm(question));
    }
    offerWeakenByTrailer(plan, workspace, { isChosen: flags["weaken-by-trailer"], hasCi: flags.ci });
    if (flags.skills) await planSkills(plan, workspace, { hosts, force: flags.force });
    if (flags.ci) await planWorkflow(plan, workspace, flags);
    if (flags.host.length === 0) await tellOfHosts(plan, workspace);
    else if (hosts.length === 0) {
      plan.warn("No agent host was found on this machine", "Name one, as in --host claude-code.");
    }
    if (flags.import) await planImport(plan, workspace, "auto");
    else offerImport(plan, workspace);
    const isNew = workspace.repository && !workspace.isGoverned;
    const next = "Next: commit the new files. A rule blocks once it is committed or, with a remote, merged.";
    return carryOut(plan, input, isNew ? next : undefined);
  },
});

export const uninstallCommand = defineCommand({
  summary: "Undo `aegis init` in this project, and keep its rules",
  flags: {
    ...WRITE_FLAGS,
    host: { type: "list", value: "LIST", help: "Only disconnect these agent hosts, for every workspace" },
    force: { type: "boolean", help: "Remove Aegis's blocks and skills even if they were edited" },
    purge: { type: "boolean", help: "Also delete .aegis/ and all that Aegis stored of this project" },
  },
  examples: ["aegis uninstall --dry-run", "aegis uninstall --purge"],
  async run(input) {
    const { flags } = input;
    const workspace = chooseWorkspace(input.env, flags.workspace);
    const isOnlyHosts = flags.host.length > 0 && !flags.purge;
    const plan = isOnlyHosts ? new Plan(input.env, workspace.root) : planUninstall(workspace, flags);
    for (const host of await chooseHosts(input.env, flags.host)) planHostRemoval(plan, host, workspace);
    if (flags.host.length === 0) await planLeavingHosts(plan, workspace);
    if (flags.purge) planPurge(plan, workspace);
    return carryOut(plan, input);
  },
});

export const skillsSyncCommand = defineCommand({
  summary: "Copy Aegis's skills into this project, or bring the copies up to date",
  details: "A file without Aegis's marker is never replaced.",
  flags: {
    host: { type: "list", value: "LIST", help: "For these agent hosts: names with commas between, or auto" },
    force: { type: "boolean", help: "Replace copies that were edited" },
    ...WRITE_FLAGS,
  },
  examples: ["aegis skills sync", "aegis skills sync --host claude-code --force"],
  async run(input) {
    const { flags } = input;
    const workspace = chooseWorkspace(input.env, flags.workspace);
    requireProjectFolder(workspace);
    const plan = new Plan(input.env, workspace.root);
    await planSkills(plan, workspace, { hosts: await chooseHosts(input.env, flags.host), force: flags.force });
    return carryOut(plan, input);
  },
});

export const packageCommand = defineCommand({
  summary: "Write a plugin that holds Aegis's MCP server, hooks and skills",
  details: "The plugin starts the aegis on PATH, so whoever uses it installs Aegis too.",
  flags: {
    host: { type: "string", choices: ["claude-code"], help: "The host that will load it" },
    output: { type: "string", short: "o", value: "DIR", help: "The plugin's folder (default: aegis-plugin)" },
    ...WRITE_FLAGS,
  },
  examples: ["aegis package --host claude-code --output plugins/aegis"],
  async run(input) {
    const { host = "claude-code", output = "aegis-plugin", workspace } = input.flags;
    const folder = placeNamed(input.env, output);
    const plan = planPlugin(await loadHost(host), chooseWorkspace(input.env, workspace), folder);
    return carryOut(plan, input, `Try it: claude --plugin-dir ${shellWord(output)}`);
  },
});

export const migrateCommand = defineCommand({
  summary: "Convert a version 3 workspace, and replace the Python product's hooks and registrations",
  details: "Without --apply it only shows its plan. Each file that it changes or removes is backed up first.",
  flags: { apply: { type: "boolean", help: "Carry the plan out" }, ...WRITE_FLAGS },
  examples: ["aegis migrate", "aegis migrate --apply"],
  async run(input) {
    const { flags, terminal } = input;
    const workspace = chooseWorkspace(input.env, flags.workspace);
    const { plan, importSignals } = await planMigration(workspace);
    const acts = flags.apply && !flags["dry-run"];
    // Scripts written for the Python product pass --apply alone.
    const consent = { ...flags, "dry-run": !acts, yes: flags.yes || !terminal.isInteractive };
    const reply = carryOut(
      plan,
      { ...input, flags: consent },
      "Next: commit the changes, and run `aegis doctor`.",
    );
    if (acts && reply.exitCode === 0) {
      importSignals();
      for (const note of mergeWorkTreeLedgers(workspace)) terminal.warn(harmlessLine(note));
    }
    if (acts || plan.changes.length === 0) return reply;
    return { ...reply, text: (style) => `${reply.text(style)}\nTo carry it out: aegis migrate --apply` };
  },
});
