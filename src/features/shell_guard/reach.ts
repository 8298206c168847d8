// Which workspaces each part of a command line touches: where it runs, where it is known to write and, from
// outside any workspace, which ones it names.
import { type Invocation, pathFrom, UNKNOWN, type Word } from "../../parse/shell/invocation.ts";
import type { Surroundings } from "../../parse/shell/state.ts";
import type { Locator } from "../../repo/locator.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { dirname } from "../../system/paths.ts";
import { changesFiles, isGuardedGit } from "./families.ts";

/** The call's own folder, and the one in which its session began. */
export interface Standpoint {
  cwd: string;
  start: string;
  locator: Locator;
}

export interface LinePart {
  invocation: Invocation;
  /** Those whose rules about commands bind it: where it runs, and where the session began. */
  runsIn: Workspace[];
  /** Those, and the ones that it writes to or names. */
  touches: Workspace[];
  /** For the built-in guards, which tell inside from outside: the part, as each work tree is to see it. */
  views: [Workspace, Invocation][];
}

/** Tools that do their work in the folder that an option names. */
const TAKES_FOLDER = /^(g?make|ninja|npm|pnpm|yarn|bun|go|cargo|uv|poetry|composer)$/;
const FOLDER_OPTION = /^(?:-C|--(?:directory|prefix|dir|cwd|working-dir))(?:=(.+))?$/;
const REMOVES_EACH = /^(rm|rimraf|unlink|shred|trash)$/;

/** These bound the looks at the disk that one line can cause. No workspace lies deeper. */
const MAX_DEPTH = 32;
const MAX_FOLDERS = 500;
const MAX_REPOSITORIES = 50;

/** Up to its first part that only running the line would tell. */
function knownPart(path: string | undefined): string | undefined {
  const known = path?.includes(UNKNOWN) ? dirname(path.slice(0, path.indexOf(UNKNOWN) + 1)) : path;
  return known?.split("/", MAX_DEPTH).join("/");
}

function folderOf({ program, args, env, cwd }: Invocation): string | undefined {
  const at = TAKES_FOLDER.test(program) ? args.findIndex(({ text }) => FOLDER_OPTION.test(text)) : -1;
  const byOption = at < 0 ? undefined : FOLDER_OPTION.exec(args[at]?.text ?? "")?.[1] ?? args[at + 1]?.text;
  const named = program === "git" ? env.get("GIT_WORK_TREE") ?? env.get("GIT_DIR") : byOption;
  return knownPart(pathFrom(cwd, named ?? "") ?? cwd);
}

interface Write {
  word: Word;
  /** The folder that holds what is written. */
  folder: string;
  /** What is removed may be a workspace itself. */
  removed: string[];
}

/** `rm -rf *` names every project in a folder. */
const MAX_MATCHES = 100;

async function writesOf(invocation: Invocation, surroundings: Surroundings): Promise<Write[]> {
  if (invocation.runsOn === "server" || !changesFiles(invocation)) return [];
  const [{ fileEffects }, { entryAt, matchesOf }] = await Promise.all([
    import("./families/file_effects.ts"),
    import("./families/places.ts"),
  ]);
  return fileEffects(invocation, surroundings).flatMap(({ target: word, how }) => {
    const path = pathFrom(invocation.cwd, word.text);
    const folder = path && knownPart(dirname(path));
    if (!path || !folder) return [];
    const named = how !== "remove" ? [] : word.isGlob && !/[*?[]/.test(folder) ? matchesOf(path, () => {}) : [path];
    return { word, folder, removed: named.slice(0, MAX_MATCHES).filter((one) => entryAt(one)?.isDirectory) };
  });
}

/** Each word, taken for a path. */
function pathsNamed({ name, args, redirections, cwd, runsOn }: Invocation): string[] {
  const words = runsOn === "server" ? [] : [...args, ...redirections.map(({ target }) => target)];
  return [...name.text.includes("/") ? [name] : [], ...words]
    .flatMap(({ text }) => knownPart(pathFrom(cwd, text.replace(/^-[^=]*=?/, ""))) ?? []);
}

interface Places {
  runsIn: Workspace[];
  /** Those that it names. Their built-in guards see it, but their rules about commands do not bind it. */
  watchers: Workspace[];
  /** The same for one below the folder where the session began, if that is in none. */
  overseer?: Workspace;
}

function partOf(invocation: Invocation, writes: Write[], places: Places, locator: Locator): LinePart {
  const { runsIn, overseer } = places;
  const watchers = [...places.watchers, ...overseer ? [overseer] : []];
  const [own] = runsIn;
  const around = (folders: string[]) => folders.flatMap((folder) => locator.around(folder));
  const owners = new Map(writes.map(({ word, folder, removed }) => {
    return [word, locator.around(folder)[0] ?? own ?? around(removed)[0] ?? overseer];
  }));
  const written = writes.flatMap(({ folder, removed }) => around([folder, ...removed]));
  // To one work tree, a file of another is outside, and deleting it would look reckless.
  const seenFrom = (viewer: Workspace): Invocation => {
    if (!REMOVES_EACH.test(invocation.program)) return invocation;
    return { ...invocation, args: invocation.args.filter((word) => !owners.has(word) || owners.get(word) === viewer) };
  };
  const viewers = [...new Set([own, ...owners.values(), ...watchers])].flatMap((viewer) => viewer ?? []);
  return {
    invocation,
    runsIn,
    touches: [...new Set([...runsIn, ...written, ...watchers])],
    views: viewers.map((viewer) => [viewer, seenFrom(viewer)]),
  };
}

interface Reading {
  surroundings: Surroundings;
  /** A line that only reads is not worth a git process in a repository that shows no sign of Aegis. */
  isReading: boolean;
  giveUp(problem: string): void;
}

export async function partsOf(
  invocations: Invocation[],
  { cwd, start, locator }: Standpoint,
  { surroundings, isReading, giveUp }: Reading,
): Promise<LinePart[]> {
  const writes: Write[][] = [];
  for (const invocation of invocations) writes.push(await writesOf(invocation, surroundings));
  const folders = invocations.map((invocation) => folderOf(invocation) ?? cwd);
  const named = new Set([start, ...folders, ...writes.flat().flatMap(({ folder, removed }) => [folder, ...removed])]);
  await locator.visit([...named].slice(0, MAX_FOLDERS), { isThorough: !isReading });
  if (named.size > MAX_FOLDERS) giveUp(`it names over ${MAX_FOLDERS} folders`);

  const asked = new Set<string>();
  const parts: LinePart[] = [];
  for (const [index, invocation] of invocations.entries()) {
    const folder = folders[index] ?? cwd;
    let here = locator.around(folder);
    const watchers = here.length === 0 ? await locator.entered(folder, pathsNamed(invocation)) : [];
    if (here.length === 0 && asked.add(folder).size <= MAX_REPOSITORIES) {
      // Git acts on the whole repository, and another program on what is below its folder.
      if (isGuardedGit(invocation)) here = await locator.beside(folder);
      else if (!isReading && invocation.program !== "cd") here = await locator.beneath(folder);
    }
    const runsIn = [...new Set([...here, ...locator.around(start)])];
    const [overseer] = runsIn.length > 0 || isReading ? [] : await locator.beneath(start);
    parts.push(partOf(invocation, writes[index] ?? [], { runsIn, watchers, overseer }, locator));
  }
  return parts;
}
