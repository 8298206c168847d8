// The GitHub workflow that `init --ci` writes.
import { anyDefault } from "../../repo/default_branch.ts";
import { Refs, resolveCommit } from "../../repo/git/refs.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { digestOf, withLineFeeds } from "../../repo/plan/lines.ts";
import { landingPlace, type Plan } from "../../repo/plan/plan.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { assetPath, releaseLocation, VERSION } from "../../system/build.ts";
import { UserError } from "../../system/errors.ts";
import { join } from "../../system/paths.ts";
import { commitToBuild } from "./source_commit.ts";

/** Actions by commit, since a tag can be moved. Each id is what the tag names in the action's own repository. */
const PINS = {
  "actions/checkout": ["3d3c42e5aac5ba805825da76410c181273ba90b1", "v7.0.1"],
  "actions/upload-artifact": ["bbbca2ddaa5d8feaa63e36b76fdaad77386f024f", "v7.0.0"],
  "actions/download-artifact": ["3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c", "v8.0.1"],
  "actions/attest-build-provenance": ["a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32", "v4.1.0"],
  "github/codeql-action/upload-sarif": ["8aad20d150bbac5944a9f9d289da16a4b0d87c1e", "v4.36.2"],
} as const;

/** What follows `uses:` in a workflow. */
export function pinnedAction(name: keyof typeof PINS): string {
  const [commit, tag] = PINS[name];
  return `${name}@${commit} # ${tag}`;
}

interface WorkflowOptions {
  releases?: string;
  git?: string;
  ref?: string;
  force: boolean;
}

const MARKER = /^# aegis:workflow v=([12]) sha=([0-9a-f]{12})\n/;
const USES = /(?<=^ +- uses: )([\w./-]+)@(.*)$/gm;

/** The digest of version 1 covers the pins, which were these. */
const PINS_OF_VERSION_1: Record<string, string> = {
  "actions/checkout": "3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1",
  "actions/upload-artifact": "bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0",
  "actions/download-artifact": "3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1",
  "github/codeql-action/upload-sarif": "8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2",
};

const FROM_RELEASES = [
  'curl -fsSL -o install.sh "$AEGIS_SOURCE/download/v$AEGIS_VERSION/install.sh"',
  'sh install.sh --releases "$AEGIS_SOURCE" --version "$AEGIS_VERSION" --dir "$RUNNER_TEMP/aegis-bin"',
];
const FROM_GIT = [
  'git clone --quiet -- "$AEGIS_SOURCE" aegis-source',
  'git -C aegis-source checkout --quiet --detach "$AEGIS_VERSION"',
  'sh aegis-source/scripts/install.sh --git "file://$PWD/aegis-source" --dir "$RUNNER_TEMP/aegis-bin"',
];

/** Each workspace below the git top has a workflow of its own. */
export function workflowName({ prefix }: Workspace): string {
  return `aegis${prefix && `-${prefix.slice(0, -1).replace(/[^\w.]+/g, "-")}`}.yml`;
}

function placeOf(workspace: Workspace, { top }: Repository): string | undefined {
  return landingPlace(join(top, ".github/workflows", workflowName(workspace)), top);
}

function yamlText(value: string): string {
  if (!value.includes("${{")) return JSON.stringify(value);
  throw new UserError(`GitHub would evaluate "${value}"`, { hint: "Use a name without `${{`." });
}

async function installSource(
  repository: Repository,
  { releases, git, ref }: WorkflowOptions,
): Promise<{ url: string; version: string; script: string[] }> {
  if (releases && git) throw new UserError("--releases and --git exclude each other", { hint: "Give one." });
  if (ref && !git) throw new UserError("--ref needs --git", { hint: "A release is always this Aegis's version." });
  const url = (git ?? releases ?? releaseLocation(repository.env))?.replace(/\/+$/, "");
  if (!url) {
    throw new UserError("This build has no release location, so the workflow would not know where to get Aegis", {
      reason: "no_release_location",
      hint: "Add --releases URL, or --git URL to build it from source in each run.",
    });
  }
  if (!/[:/]/.test(url)) {
    throw new UserError(`${url} is not a URL`, { hint: "Give the address from which CI can download or clone Aegis." });
  }
  // Over HTTP a token often stands where the user's name would.
  if (/^(https?:\/\/|\w+:\/\/[^/]*:)[^/]*@/i.test(url)) {
    throw new UserError("That URL holds a password or token, and the workflow is committed", {
      hint: "Give it without one.",
    });
  }
  return git
    ? { url, version: await commitToBuild(repository, url, ref), script: FROM_GIT }
    : { url, version: VERSION, script: FROM_RELEASES };
}

function defaultBranch(repository: Repository): string {
  const refs = new Refs(repository);
  return anyDefault(refs, resolveCommit(repository, "HEAD"))?.name ?? refs.checkedOut ?? "main";
}

function asScript(lines: string[]): string {
  return lines.map((line) => line && `          ${line}`).join("\n").trim();
}

async function workflowBody(workspace: Workspace, repository: Repository, options: WorkflowOptions): Promise<string> {
  const { url, version, script } = await installSource(repository, options);
  const asset = (name: string) => withLineFeeds(Deno.readTextFileSync(assetPath(`rules/ci/${name}`)));
  const file = workflowName(workspace);
  const name = file.replace(/\.yml$/, "");
  const values: Record<string, string> = {
    FILE: yamlText(file),
    NAME: yamlText(name),
    TITLE: yamlText(name.replace("aegis", "Aegis")),
    BRANCH: yamlText(defaultBranch(repository)),
    SOURCE: yamlText(url),
    VERSION: yamlText(version),
    WORKSPACE: yamlText(workspace.prefix.slice(0, -1) || "."),
    INSTALL: asScript(script),
    CHECK: asScript(asset("check.sh").split("\n").filter((line) => !line.startsWith("# shellcheck"))),
    CHECKOUT: pinnedAction("actions/checkout"),
    UPLOAD_ARTIFACT: pinnedAction("actions/upload-artifact"),
    DOWNLOAD_ARTIFACT: pinnedAction("actions/download-artifact"),
    UPLOAD_SARIF: pinnedAction("github/codeql-action/upload-sarif"),
  };
  return asset("github.yml.in").replace(/@([A-Z_]+)@/g, (slot, key: string) => values[key] ?? slot);
}

/** Without the pins, which bots update. */
function digestOfBody(body: string): string {
  return digestOf(body.replace(USES, "$1"));
}

function isOursUnedited(written: string): boolean {
  const text = withLineFeeds(written);
  const [, version, digest] = MARKER.exec(text) ?? [];
  const body = text.replace(MARKER, "");
  if (version !== "1") return digest === digestOfBody(body);
  return digest === digestOf(body.replace(USES, (_, action: string) => `${action}@${PINS_OF_VERSION_1[action]}`));
}

/** An update must not take back what a bot has raised. */
function withNewerPins(body: string, old: string): string {
  const theirs = new Map([...old.matchAll(USES)].map(([, action, pin]) => [action, pin]));
  const tagOf = (pin: string) => /^[0-9a-f]{40} +# *v(\d[\d.]*)$/.exec(pin)?.[1] ?? "0";
  return body.replace(USES, (ours, action: string, pin: string) => {
    const other = theirs.get(action) ?? pin;
    return tagOf(other).localeCompare(tagOf(pin), "en", { numeric: true }) > 0 ? `${action}@${other}` : ours;
  });
}

export async function planWorkflow(plan: Plan, workspace: Workspace, options: WorkflowOptions): Promise<void> {
  const { repository } = workspace;
  if (!repository) throw new UserError("--ci needs a git repository", { hint: "Run `git init` first." });
  const path = placeOf(workspace, repository);
  if (!path) {
    throw new UserError(".github/workflows leads outside the project", { hint: "Replace the link with a folder." });
  }
  const old = plan.text(path);
  const fresh = await workflowBody(workspace, repository, options);
  const body = old && !options.force ? withNewerPins(fresh, withLineFeeds(old)) : fresh;
  const text = `# aegis:workflow v=2 sha=${digestOfBody(body)}\n${body}`;
  if (withLineFeeds(old ?? "") === text) return;
  if (old !== undefined && !isOursUnedited(old) && !options.force) {
    throw new UserError(`${workflowName(workspace)} exists, and is not as Aegis wrote it`, {
      reason: "edited_workflow",
      hint: "Add --force to replace it. The old one is backed up.",
    });
  }
  // The folders a/b and a-b get one file name.
  const [ours, theirs] = [text, old].map((one) => /^ +WORKSPACE: (".*")/m.exec(one ?? "")?.[1]);
  if (theirs && theirs !== ours && !options.force) {
    throw new UserError(`${workflowName(workspace)} already checks the workspace ${theirs}`, {
      hint: "Rename that file and its job, or add --force to replace it.",
    });
  }
  plan.write(path, text, "check each pull request");
  plan.inform("The workflow blocks a merge once its job is a required check", "`aegis doctor --github` sets that up.");
}

/** One person leaving Aegis must not switch off the team's check, so only `--purge` removes it. */
export function planWorkflowRemoval(plan: Plan, workspace: Workspace): void {
  const path = workspace.repository && placeOf(workspace, workspace.repository);
  const text = path && plan.text(path);
  if (!path || !text) return;
  if (isOursUnedited(text)) plan.remove(path, "--purge");
  else plan.warn(`${workflowName(workspace)} was edited, so it stays`, "Remove it by hand.");
}
