// What a path is to the guards: work, scratch, or a part of the system.
import { pathFrom, UNKNOWN, type Whereabouts, type Word } from "../../../parse/shell/invocation.ts";
import { attempt } from "../../../system/errors.ts";
import { listFolder, lstat, realPath } from "../../../system/files.ts";
import { basename, below, dirname, join } from "../../../system/paths.ts";
import type { ShellLine } from "../line.ts";

// The disks and folders without which a machine does not work.

export const DISK = /^\/dev\/((sd|hd|vd|xvd)[a-z\uE000]|nvme|mmcblk|r?disk|mapper\/|md\d|dm-)/;

/** The first group with all that is below it; the others, which also hold projects, only themselves. */
export const SYSTEM_FOLDER =
  /^\/((etc|usr|s?bin|lib(32|64)?|boot|sys|proc|dev|System|var\/lib)(\/.*)?|var(\/(log|run|cache))?|opt|srv|root|Library|Applications|(home|Users)(\/[^/]+)?|)$/;

/** Where containers and servers keep what is deployed, cached or logged. */
const REPLACEABLE =
  /^\/(usr\/(src|share|local\/\w+)\/|(var\/(lib\/(apt|jenkins\/workspace|tomcat\d*\/webapps)|cache|log)|usr\/local\/go|dev\/shm)(\/|$))/;
const DATA_VOLUME = /^\/data(\/db)?$/;

/** Those of the system's folders that hold projects, where a search by name is housekeeping. */
const HOLDS_PROJECTS = /^\/(opt|srv|root|(home|Users)\/[^/]+)$/;

/** `/etc/*` stands for `/etc`. */
export function withoutLastStar(path: string): string {
  return path.replace(/(\/\.?\*+)*\/?$/, "") || "/";
}

/** Whether a path in a container or on a server is its system or its stored data. */
export function isVitalElsewhere(path: string): boolean {
  const folder = withoutLastStar(path);
  return DATA_VOLUME.test(folder) || (SYSTEM_FOLDER.test(folder) && !REPLACEABLE.test(folder));
}

// Globs, and the zone that a path lies in.

/** `root` is the work tree or a glob for all of it. `outside` is neither the work tree nor scratch. */
type Zone = "root" | "git" | "outside" | "inside" | "scratch" | "unknown";

export const TEMPORARY_FOLDERS = ["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"];
/** Where `$TMPDIR` is on macOS, which a host may not hand to its hooks. */
const IN_MAC_TEMP = /^(\/private)?\/var\/folders\/\w+\/\w+\/T\/./;
const HOME_CACHES =
  /^(\.cache|\.npm|\.pnpm-store|\.(yarn|bun\/install)\/cache|\.gradle\/caches|\.m2\/repository|\.cargo\/(registry|git)|go\/pkg\/mod|Library\/(Caches|Developer\/Xcode\/DerivedData))(\/|$)/;
const EVERYTHING = /^(\*+|\*\.\*|\?\*|!\(.*\))$/;

export function isProtected(zone: Zone): boolean {
  return zone === "root" || zone === "git" || zone === "outside";
}

/** A path that cannot be read, or that no file could have, is judged by its spelling. */
export function entryAt(path: string): Deno.FileInfo | undefined {
  return attempt(() => lstat(path));
}

/** One part of a path against one part of a glob. Without backtracking, so that no pattern is slow. */
export function matchesName(glob: string, name: string, wildcardsMatchDot = false): boolean {
  if (name.startsWith(".") && !glob.startsWith(".") && !wildcardsMatchDot) return false;
  let ends = [0];
  for (const token of glob.match(/\[[^\]]{1,40}\]|[^]/g) ?? []) {
    const [first] = ends;
    if (first === undefined) return false;
    if (token === "*") ends = Array.from({ length: name.length - first + 1 }, (_, index) => first + index);
    else ends = ends.filter((at) => at < name.length && matchesLetter(token, name.charAt(at))).map((at) => at + 1);
  }
  return ends.includes(name.length);
}

function matchesLetter(token: string, letter: string): boolean {
  if (token.length === 1) return token === "?" || token === letter;
  return attempt(() => new RegExp(token.replace("[!", "[^")).test(letter)) ?? false;
}

/** Whether `path`, which may be a glob, names `target` or a folder above it. */
export function covers(path: string, target: string, isGlob = false): boolean {
  if (!isGlob) return below(path, target) !== undefined;
  const globs = path.split("/").filter(Boolean);
  const names = target.split("/").filter(Boolean);
  return globs.length <= names.length && globs.every((glob, index) => matchesName(glob, names[index] ?? ""));
}

const MAX_GLOB_FOLDERS = 5000;

/** The files on disk that an absolute glob names. */
export function matchesOf(glob: string, giveUp: ShellLine["giveUp"]): string[] {
  if (!/[*?[]/.test(glob)) return entryAt(glob) ? [glob] : [];
  const folders = matchesOf(dirname(glob), giveUp);
  if (folders.length > MAX_GLOB_FOLDERS) giveUp(`a glob in it spans over ${MAX_GLOB_FOLDERS} folders`);
  return folders.slice(0, MAX_GLOB_FOLDERS).flatMap((folder) =>
    (attempt(() => listFolder(folder)) ?? []).filter(({ name }) => matchesName(basename(glob), name))
      .map(({ name }) => join(folder, name))
  );
}

/** The same, from one look at the disk for the whole line. */
export function matchesIn(line: ShellLine, glob: string): string[] {
  return line.once(`matches ${glob}`, () => matchesOf(glob, line.giveUp));
}

function zoneInTree(inside: string, isGlob: boolean): Zone {
  const parts = inside.split("/");
  if (inside === "" || (isGlob && parts.every((part) => EVERYTHING.test(part)))) return "root";
  if (parts[0] === ".git" || parts[0] === ".jj" || (isGlob && matchesName(parts[0] ?? "", ".git"))) return "git";
  return inside.includes(UNKNOWN) ? "unknown" : "inside";
}

function zoneOfPath(path: string, isGlob: boolean, { top, home, temp, workspace }: ShellLine): Zone {
  const inside = below(top, path);
  if (inside !== undefined) return zoneInTree(inside, isGlob);
  const kept = [top, home, workspace.repository?.commonDir];
  if (kept.some((folder) => folder && covers(path, folder, isGlob))) return "outside";
  if (workspace.repository && below(workspace.repository.commonDir, path)) return "git";
  const inHome = home && below(home, path);
  if (inHome && HOME_CACHES.test(inHome)) return "scratch";
  // Home may itself lie in a temporary folder, or hold one.
  const temps = [temp, ...TEMPORARY_FOLDERS].filter((folder) => !inHome || below(home, folder));
  return temps.some((folder) => below(folder, path)) || IN_MAC_TEMP.test(path) ? "scratch" : "outside";
}

/** Where images usually have the project, which may be the work tree itself, mounted. */
const MOUNTED_TREE = /^\/(?:app|code|src|project|workspace|workspaces\/[^/]+|usr\/src\/app|var\/www\/html)(?=\/|$)/;
const ABOVE_MOUNTED_TREE = /^\/(workspaces|var\/www)$/;

/** An absolute path, with a container's name for the work tree respelled as this machine's. */
export function throughMount(path: string, where: Whereabouts, line: Pick<ShellLine, "top">): string {
  const mayBeMounted = where.runsOn === "container" && isElsewhere(path, where, line);
  return mayBeMounted ? path.replace(MOUNTED_TREE, () => line.top) : path;
}

/** What is deployed to a server can be deployed again. In a container, any folder may be a volume of this machine's. */
function zoneElsewhere(path: string, { runsOn }: Whereabouts, { home, top }: ShellLine): Zone {
  const folder = withoutLastStar(path);
  // The walk spells that machine's `~` as this one's.
  if (folder === home || HOLDS_PROJECTS.test(folder)) return "root";
  if (isVitalElsewhere(path)) return "outside";
  if (runsOn === "server" || folder === "/tmp") return "scratch";
  if (ABOVE_MOUNTED_TREE.test(folder) || below(folder, top) !== undefined) return "root";
  const inHome = home && below(home, folder);
  if (inHome ? HOME_CACHES.test(inHome) : below("/tmp", folder)) return "scratch";
  if (basename(folder) === ".git") return "git";
  return REPLACEABLE.test(folder) ? "scratch" : "outside";
}

/** Whether an absolute path names no file of this machine. */
export function isElsewhere(path: string, { runsOn }: Whereabouts, { top }: Pick<ShellLine, "top">): boolean {
  return runsOn === "server" || (runsOn === "container" && below(top, path) === undefined);
}

export function zoneOf({ text, isGlob = false }: Word, where: Whereabouts, line: ShellLine): Zone {
  const named = pathFrom(where.cwd, text);
  if (named === undefined) return "unknown";
  const path = throughMount(named, where, line);
  if (isElsewhere(path, where, line)) return zoneElsewhere(path, where, line);
  const zone = zoneOfPath(path, isGlob, line);
  if (zone !== "outside" && zone !== "scratch") return zone;
  // The work tree may be reached through a link, as /tmp and /var are on macOS.
  const folder = line.once(`real ${dirname(path)}`, () => attempt(() => realPath(dirname(path))));
  const inside = folder && below(line.top, join(folder, basename(path)));
  return inside === undefined ? zone : zoneInTree(inside, isGlob);
}

/** The path relative to home, or to what looks like another user's. */
export function inHome(path: string, { home }: ShellLine): string | undefined {
  return (home && below(home, path)) ?? /^\/(?:root|(?:home|Users)\/[^/]+)\/(.*)/.exec(path)?.[1];
}
