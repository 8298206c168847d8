// The instruction files that a host puts before its model by itself. It loads those of the folder that it starts in and
// the folders above. Most hosts add those of other folders, and scoped rules, when the agent works on a file there.
// Where the answer is in doubt it is "not loaded": text that comes twice does less harm than text that never comes.
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { listFiles, lstat, realPath, stat, textAt } from "../system/files.ts";
import { ancestors, below, dirname, isAbsolute, join } from "../system/paths.ts";
import type { HostEvent } from "./event.ts";
import type { HostPlaces, RuleFormatName } from "./host.ts";

const MAX_IMPORT_DEPTH = 4;

/** What an agent's host has seen of a workspace. All but `startedIn` are relative to its root. */
export interface HostView {
  host: HostPlaces;
  /** Absolute. */
  startedIn: string;
  /** When its session began. A host reads a file once, so it may hold an older copy of one that has changed since. */
  began: number;
  /** Files for which the host loads instructions now. */
  touched: string[];
  /** They are being written, so those instructions come only after the edit. */
  isBeforeEdit?: boolean;
  /** Whether an earlier step made it load this instruction file. */
  hasLoaded(path: string): boolean;
}

export interface InstructionFile {
  path: string;
  /** As much as the host reads, followed by the files that it imports. */
  text: string;
  /** With `inTime`, a file that comes only after the edit does not count. It may have to parse frontmatter. */
  isLoaded(inTime: boolean): Promise<boolean>;
}

/** The folder that the host says it was started in. Another host's variable may only be inherited. */
export function projectFolder(env: Environment, { variables }: Pick<HostPlaces, "variables">): string | undefined {
  const folder = variables?.project?.map((name) => env.variable(name)).find((one) => one && isAbsolute(one));
  return folder && (attempt(() => realPath(folder)) ?? folder);
}

/** Whether this call makes the host load the instructions for the files that it names. */
export function loadsOn({ loads }: HostPlaces, { action }: HostEvent): boolean {
  if (action?.kind === "shell") return loads.onCommand?.test(action.command.trim()) ?? false;
  return loads.on?.some((kind) => kind === action?.kind) ?? false;
}

/** Empty if the file, or the link to it, has changed since then. */
function textSince(file: string, began: number): string {
  const times = [stat(file), lstat(file)].flatMap((info) => [info?.mtime, info?.ctime]);
  return times.some((time) => time && time.getTime() > began) ? "" : textAt(file);
}

function withImports(file: string, began: number, seen = new Set([file]), depth = 0): string {
  const text = textSince(file, began);
  const prose = depth < MAX_IMPORT_DEPTH ? text.replace(/^ *(`{3,}|~{3,})[^]*?^ *\1|`[^`\n]*`|<!--[^]*?-->/gm, "") : "";
  const imported = [...prose.matchAll(/(?<=^|\s)@([\w./-]+\.(?:mdc?|txt))(?=\s|$)/g)].flatMap(([, name = ""]) => {
    const target = join(dirname(file), name);
    return seen.has(target) ? [] : withImports(target, began, seen.add(target), depth + 1);
  });
  return [text, ...imported].join("\n\n");
}

function textFor({ host: { loads, readLimit }, began }: HostView, file: string, place: string): string {
  if (!readLimit?.places.includes(place)) return (loads.followsImports ? withImports : textSince)(file, began);
  const text = textSince(file, began);
  if (readLimit.unit === "characters") return text.slice(0, readLimit.size);
  return new TextDecoder().decode(new TextEncoder().encode(text).subarray(0, readLimit.size));
}

function mainPlaces({ loads, agentsMd }: HostPlaces, root: string, folder: string): string[] {
  const isAt = (at: string) => (place: string) => stat(join(root, at, place))?.isFile;
  const present = loads.main.filter(isAt(folder));
  if (loads.takesFirst) return present.slice(0, 1);
  const isReplaced = () => foldersDownTo(folder).some((above) => agentsMd?.replacedBy.some(isAt(above)));
  return present.filter((place) => place !== "AGENTS.md" || !isReplaced());
}

/** From the root, which is "", down to this folder. */
function foldersDownTo(folder: string): string[] {
  return ancestors(join("/", folder)).map((path) => path.slice(1)).reverse();
}

function filesOfFolder(root: string, folder: string, view: HostView): InstructionFile[] {
  const { host, startedIn, isBeforeEdit } = view;
  const absolute = join(root, folder);
  const isAtStart = below(absolute, startedIn) !== undefined;
  // A host looks for no instructions outside the folder that it started in, and those above.
  const touched = view.touched.filter((path) => below(startedIn, join(root, path)) !== undefined)
    .flatMap((path) => below(absolute, join(root, path)) ?? []);
  const fileAt = (name: string, place: string, format?: RuleFormatName): InstructionFile => {
    const path = join(folder, name);
    const text = textFor(view, join(root, path), place);
    const isLoaded = async (inTime: boolean) => {
      if (view.hasLoaded(path)) return true;
      const paths = inTime && isBeforeEdit ? [] : touched;
      if (!isAtStart && paths.length === 0) return false;
      return !format || (await import("./rule_formats.ts")).isActive(format, text, paths);
    };
    return { path, text, isLoaded };
  };
  const scoped = (host.loads.scoped ?? []).flatMap(({ place, format }) => {
    const [rules = "", ending = ""] = place.split("/**");
    const names = stat(join(absolute, rules))?.isDirectory ? listFiles(join(absolute, rules)) : [];
    return names.filter((name) => name.endsWith(ending)).map((name) => fileAt(`${rules}/${name}`, place, format));
  });
  return [...mainPlaces(host, root, folder).map((place) => fileAt(place, place)), ...scoped];
}

/** The host's instruction files in the folders that hold these paths, which are relative to `root`. */
export function instructionFiles(root: string, paths: string[], view: HostView): InstructionFile[] {
  const folders = new Set(["", ...[...new Set(paths.map(dirname))].flatMap(foldersDownTo)]);
  return [...folders].flatMap((folder) => filesOfFolder(root, folder, view));
}
