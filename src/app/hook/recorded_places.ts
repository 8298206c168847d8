// The work trees in which an agent's call is recorded.
import type { Proposal } from "../../features/agent_loop/edits/proposal.ts";
import { turnFile } from "../../features/record/calls.ts";
import { rootsRecorded, workspaceOfRecord } from "../../features/record/store.ts";
import type { HostEvent } from "../../hosts/event.ts";
import { matchesGlob } from "../../parse/glob/glob.ts";
import { allWorkTrees, linkedWorkTrees } from "../../repo/git/repository.ts";
import { innermostWorkspace, type Workspace } from "../../repo/workspace.ts";
import type { Environment } from "../../system/environment.ts";
import { textAt } from "../../system/files.ts";
import { below, dirname, join, relative, resolve } from "../../system/paths.ts";
import { regexFor } from "../../system/text.ts";
import type { Assessment } from "./assessment.ts";
import type { Scene } from "./scene.ts";

/** Each costs a `git status`, as it does in the user's own. Later ones are recorded where a call names them. */
const MAX_INNER = 20;
/** The line goes on with what git says of them. */
const ASKS_FOR_WORK_TREES = /\bworktree +list\b[^;&\n]*[|)`]|--git-common-dir/;

/** Every workspace in which the session has a record, also one that a call has deleted. */
export function workspacesRecorded({ session }: HostEvent, home: Workspace): Workspace[] {
  const { env } = home;
  const own = home.isGoverned && home.repository ? [home] : [];
  const others = rootsRecorded(env, turnFile(session)).filter((root) => root !== own[0]?.root);
  return [...own, ...others.map((root) => workspaceOfRecord(env, root))];
}

/** Of the folders, those that are the top of a work tree. */
export function workTreesAt(env: Environment, folders: string[]): Workspace[] {
  return folders.slice(0, MAX_INNER).flatMap((folder) => {
    const inner = innermostWorkspace(env, folder);
    return inner.repository?.top === folder ? inner : [];
  });
}

/** Its submodules and, for a command that removes one, its linked work trees. */
function innerOf({ env, root, repository }: Workspace, command: string): Workspace[] {
  if (!repository) return [];
  const { top } = repository;
  const listed = [...textAt(`${top}/.gitmodules`).matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)];
  const submodules = listed.map(([, path = ""]) => join(top, path)).filter((folder) => below(root, folder));
  const linked = /\bworktree\s+remove\b/.test(command) ? linkedWorkTrees(repository).map(({ top }) => top) : [];
  return [...workTreesAt(env, submodules), ...workTreesAt(env, linked)];
}

/** Those that climb with `../`, or are absolute. Word by word, since one regex took minutes over a long word. */
function globsReachingOut(command: string): string[] {
  return command.split(/[\s"';|&()]/).filter((word) => /[*?]/.test(word)).flatMap((word) => {
    const climb = word.indexOf("../");
    if (climb >= 0 && /[*?]/.test(word.slice(climb))) return word.slice(word.lastIndexOf("=", climb) + 1);
    const start = word.search(/(?<=^|=)\//);
    return start >= 0 && word.includes("*", start) ? word.slice(start, word.lastIndexOf("*") + 1) : [];
  });
}

/** The project's other work trees that a command names, and those in which the session has worked. */
function reachedFrom({ env, repository, prefix }: Workspace, event: HostEvent, cwd: string): Workspace[] {
  if (!repository || event.action?.kind !== "shell") return [];
  const { command } = event.action;
  const others = allWorkTrees(repository).slice(1).map(({ top }) => top);
  const worked = others.length > 0 ? rootsRecorded(env, turnFile(event.session)) : [];
  const isNamed = (name: string) => new RegExp(`(?<![\\w.-])${regexFor(name)}(?![\\w.-])`).test(command);
  const globs = globsReachingOut(command);
  const isMatched = (top: string) =>
    globs.some((glob) =>
      matchesGlob(resolve(cwd, glob).split("/", top.split("/").length).join("/").slice(1), top.slice(1))
    );
  const rootIn = (top: string) => join(top, prefix.slice(0, -1));
  return others.filter((top) =>
    [top, relative(cwd, top)].some((name) => /\w/.test(name) && isNamed(name)) ||
    ASKS_FOR_WORK_TREES.test(command) || isMatched(top) || worked.includes(rootIn(top))
  ).slice(0, MAX_INNER).map((top) => innermostWorkspace(env, rootIn(top))).filter(({ isGoverned }) => isGoverned);
}

export function linkedWithin({ env, root, repository }: Workspace): Workspace[] {
  return workTreesAt(
    env,
    repository ? linkedWorkTrees(repository).map(({ top }) => top).filter((top) => below(root, top)) : [],
  );
}

/** For an edit, each comes with the proposals for its own files, which those of a nested repository are not. */
export async function placesOf(event: HostEvent, assessments: Assessment[], scene: Scene) {
  const { env, locator } = scene;
  // A tool that Aegis does not know may write wherever the session has worked.
  const touched = event.action?.kind === "other"
    ? workspacesRecorded(event, await scene.home())
    : [...assessments.map(({ workspace }) => workspace), ...locator.nested.values()];
  // A program may write anywhere below its folder.
  if (event.action?.kind !== "edit") touched.push(...await locator.met(scene.cwd));
  const command = event.action?.kind === "shell" ? event.action.command : "";
  const inner = event.action?.kind === "edit"
    ? []
    : touched.flatMap((one) => [...innerOf(one, command), ...reachedFrom(one, event, scene.cwd)]);
  const proposals = [...new Set(assessments.flatMap((assessment) => assessment.proposals))];
  const topOf = ({ path }: Proposal) => innermostWorkspace(env, dirname(path)).repository?.top;
  return [...touched, ...inner]
    .filter(({ root, repository }, at, all) => repository && all.findIndex((one) => one.root === root) === at)
    .map((workspace) => ({
      workspace,
      proposals: proposals.filter((one) => topOf(one) === workspace.repository?.top),
    }));
}

/** The work trees that a command may have made and then worked in, which no hook could see before it ran. */
export async function workTreesMade({ action }: HostEvent, scene: Scene): Promise<Workspace[]> {
  if (action?.kind !== "shell" || !/\b(worktree|clone)\b/.test(action.command)) return [];
  const { judgeCommand } = await import("../../features/shell_guard/judge.ts");
  const home = await scene.home();
  const { env, repository, prefix } = home;
  // Its path may be known only once the line has run.
  const unnamed = repository && /\bworktree +add\b.*[$`]/.test(action.command)
    ? linkedWorkTrees(repository).slice(0, MAX_INNER).map(({ top }) => innermostWorkspace(env, join(top, prefix)))
    : [];
  return [home, ...(await judgeCommand(action, scene)).map(({ workspace }) => workspace), ...unnamed];
}
