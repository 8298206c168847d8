// Asks git whether a discard would lose anything. Where git cannot tell, it would.
import { type Invocation, pathFrom, UNKNOWN } from "../../../parse/shell/invocation.ts";
import { findRepository, linkedWorkTrees } from "../../../repo/git/repository.ts";
import { git, records } from "../../../repo/git/run.ts";
import { isInstalled, mayBeBuilt } from "../../../repo/path_kinds.ts";
import { attempt } from "../../../system/errors.ts";
import { listFolder, realPath } from "../../../system/files.ts";
import { below } from "../../../system/paths.ts";
import type { ShellLine } from "../line.ts";
import { entryAt, zoneOf } from "./places.ts";

interface LineState {
  /** How often git has been asked. */
  questions: number;
  /** An earlier command of the line brings back changes that the disk does not show yet. */
  hasUnstashed: boolean;
  /** For the stash that an earlier command of the line makes: whether there is anything in it. */
  holdsStashed?: () => boolean;
}

export function lineState(line: ShellLine): LineState {
  return line.once("line state", () => ({ questions: 0, hasUnstashed: false }));
}

/** The two letters of `git status --porcelain` that mean something would be lost. */
const AT_STAKE = { unstaged: /^.[MT]/, tracked: /^([MTARC].|.[MT]|UU)/, any: /^([MTARC].|.[MT]|UU|\?\?)/ };
/** Git would look into a submodule under that one's own filters, so each is asked apart. */
const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"];
/** A line cannot make the hook start more processes than this. */
const MAX_QUESTIONS = 12;

type Where = Pick<Invocation, "cwd"> & Partial<Pick<Invocation, "env">>;

/** A folder that is merely absent is another matter: the `cd` fails, and git runs where the shell was. */
function isNewScratch(folder: string, line: ShellLine): boolean {
  if (entryAt(folder) || zoneOf({ text: folder }, { cwd: line.cwd }, line) !== "scratch") return false;
  const makes = ({ program, args, cwd }: Invocation) =>
    (program === "mkdir" || (program === "git" && /^(clone|init|worktree)$/.test(args[0]?.text ?? ""))) &&
    args.some(({ text }) => pathFrom(cwd, text) === folder);
  return /\/tmp\.X+(\/|$)/.test(folder) || line.invocations.some(makes);
}

function ask({ cwd, env }: Where, args: string[], line: ShellLine): string | undefined {
  const state = lineState(line);
  if (!cwd || env?.has("GIT_WORK_TREE") || env?.has("GIT_DIR") || state.hasUnstashed) return undefined;
  if (isNewScratch(cwd, line)) return "";
  if (args.some((arg) => arg.includes(UNKNOWN))) return undefined;
  return line.once(`git ${cwd} ${args.join("\0")}`, () => {
    if (++state.questions > MAX_QUESTIONS || !entryAt(cwd)) return undefined;
    return attempt(() => {
      const repository = findRepository(line.workspace.env, realPath(cwd));
      if (!repository) return undefined;
      // Left to itself, git would take a tracked folder that looks like a bare repository for one, config and all.
      const start = ["-C", cwd, `--git-dir=${repository.gitDir}`, "--no-literal-pathspecs"];
      return git(repository, [...start, ...args], { readsWorkTree: true });
    });
  });
}

export function hasChanges(where: Where, kind: keyof typeof AT_STAKE, pathspecs: string[], line: ShellLine): boolean {
  const untracked = kind === "any" ? "-unormal" : "-uno";
  const status = ask(where, [...STATUS, untracked, "--", ...pathspecs], line);
  if (status === undefined || records(status).some((row) => AT_STAKE[kind].test(row))) return true;
  return submodulesIn(where, pathspecs, line).some((cwd) => hasChanges({ ...where, cwd }, kind, [], line));
}

/** Those that are checked out. */
function submodulesIn(where: Where, pathspecs: string[], line: ShellLine): string[] {
  const { cwd = "" } = where;
  const top = attempt(() => findRepository(line.workspace.env, realPath(cwd))?.top);
  if (!top || !entryAt(`${top}/.gitmodules`)) return [];
  const chosen = pathspecs.length > 0 ? pathspecs : [":/"];
  const listing = ask(where, ["ls-files", "--stage", "--full-name", "-z", "--", ...chosen], line);
  return records(listing ?? "").flatMap((row) => /^160000 [^\t]+\t(.+)/s.exec(row)?.[1] ?? [])
    .map((path) => `${top}/${path}`).filter((folder) => entryAt(`${folder}/.git`));
}

/** `flags` choose the files, and are never the user's own words. */
export function wouldClean(where: Where, flags: string[], pathspecs: string[], line: ShellLine): boolean {
  return ask(where, ["clean", "--dry-run", ...flags, "--", ...pathspecs], line) !== "";
}

/** Whether moving the current branch to `target` leaves commits that no other ref has. */
export function strandsCommits(where: Where, branch: string | undefined, target: string, line: ShellLine): boolean {
  if (target === "HEAD" || target === "@") return false;
  const others = [...branch ? [`--exclude=${branch}`] : [], "--branches", "--remotes", "--tags"];
  return ask(where, ["rev-list", "-1", "HEAD", `^${target}`, "--not", ...others, "--"], line) !== "";
}

const MAX_LOOKED_AT = 100;

/** The work trees and clones at or just below a folder. One among dependencies can be fetched again. */
function repositoriesIn(folder: string, { workspace: { repository } }: ShellLine): string[] {
  const linked = repository ? linkedWorkTrees(repository).map(({ top }) => top) : [];
  const children = mayBeBuilt(`${folder}/`) ? [] : attempt(() => listFolder(folder)) ?? [];
  const near = children.filter(({ isDirectory }) => isDirectory).slice(0, MAX_LOOKED_AT).map(({ name }) =>
    `${folder}/${name}`
  );
  const clones = [folder, ...near].filter((one) => entryAt(`${one}/.git`)?.isDirectory && !isInstalled(`${one}/`));
  return [...linked.filter((top) => below(folder, top) !== undefined && entryAt(top)), ...clones];
}

function hasUnpushed(cwd: string, line: ShellLine): boolean {
  return entryAt(`${cwd}/.git`)?.isDirectory === true &&
    ask({ cwd }, ["rev-list", "-1", "--branches", "--not", "--remotes", "--tags", "--"], line) !== "";
}

/** Those of these paths that are in the work tree, if any is or holds a modified or untracked file, in any repository. */
export function holdingWork(paths: string[], line: ShellLine): string | undefined {
  const inside = paths.flatMap((path) => entryAt(path) ? below(line.top, path) ?? [] : []);
  if (inside.length === 0 || !line.workspace.repository) return undefined;
  const folders = paths.filter((path) => below(line.top, path) && entryAt(path)?.isDirectory).slice(0, MAX_LOOKED_AT);
  const holder = folders.flatMap((folder) => repositoriesIn(folder, line))
    .find((cwd) => hasChanges({ cwd }, "any", [], line) || hasUnpushed(cwd, line));
  if (holder) return below(line.top, holder);
  const pathspecs = inside.map((path) => `:(literal)${path}`);
  return hasChanges({ cwd: line.top }, "any", pathspecs, line) ? inside.join(" ") : undefined;
}

export function isFolder({ cwd }: Where, text: string): boolean {
  const path = pathFrom(cwd, text);
  return text.endsWith("/") || (path !== undefined && entryAt(path)?.isDirectory === true);
}
