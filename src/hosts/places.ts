// Where any host may look in a project: the places of all hosts together, as patterns on a path.
import type { Tree } from "../repo/tree.ts";
import { PLUGIN } from "./claude_code/places.ts";
import type { HostFiles, HostPlaces } from "./host.ts";
import { HOSTS } from "./hosts.ts";

export const AGENTS_MD = "AGENTS.md";

/** Those of programs that Aegis does not connect to: Cline, VS Code and Devin's local agent. */
const OTHERS = {
  main: [".clinerules"],
  scoped: [".clinerules/**.md"],
  mcp: [".vscode/mcp.json", ".devin/mcp_config.json"],
};

/** Matches a path that ends in one of these places. */
export function placePattern(places: string[]): RegExp {
  const names = places.join("|").replaceAll(".", "\\.").replaceAll("**", ".+").replaceAll("*", "[^/]+");
  return new RegExp(`(?:^|/)(?:${names})$`);
}

/** The same, compiled only for a path that ends as one of them does. Most changes hold none. */
export function atPlaces(places: () => string[]): Pick<RegExp, "test" | "exec"> {
  let pattern: RegExp | undefined;
  let endings: string[] | undefined;
  const exec = (path: string) => {
    endings ??= places().map((place) => place.slice(place.lastIndexOf("*") + 1));
    return endings.some((ending) => path.endsWith(ending)) ? (pattern ??= placePattern(places())).exec(path) : null;
  };
  return { exec, test: (path) => exec(path) !== null };
}

/** The project's or package's folder that holds a place, with its final slash. Undefined if the path is at none. */
export function folderAbove(path: string, places: Pick<RegExp, "exec">): string | undefined {
  const match = places.exec(path);
  return match ? path.slice(0, match.index + Number(match[0].startsWith("/"))) : undefined;
}

function ofEveryHost(pick: (files: HostFiles) => string[] | undefined): string[] {
  return HOSTS.flatMap(({ files }) => pick(files) ?? []);
}

function instructionPlaces(kind: "main" | "scoped"): string[] {
  return [...ofEveryHost(({ instructions }) => instructions?.flatMap((places) => places[kind] ?? [])), ...OTHERS[kind]];
}

/** A file with the wrong ending, in a folder of rules, was meant to instruct too. */
function withEitherEnding(place: string): string[] {
  const [folder, ending] = place.split("**");
  return ending ? [`${folder}**.md`, `${folder}**.mdc`] : [place];
}

const main = () => [AGENTS_MD, ...instructionPlaces("main")];
const scoped = () => instructionPlaces("scoped").flatMap(withEitherEnding);
const servers = () => [...ofEveryHost(({ mcp }) => mcp.project), ...OTHERS.mcp];
/** The others are scripts. */
const hookLists = () => ofEveryHost(({ hooks }) => hooks.project).filter((place) => place.endsWith(".json"));

/** Loaded for a whole project or folder. */
export const MAIN_FILE = atPlaces(main);
export const INSTRUCTION_FILE = atPlaces(() => [...main(), ...scoped()]);
/** In lower case it is a mistake, but only a folder of skills shows that it is one. */
export const SKILL_FILE = atPlaces(() => ["SKILL.md", "skills/*/skill.md", "skills/*/Skill.md"]);
export const PERMISSION_FILE = atPlaces(() => ofEveryHost(({ permissions }) => permissions));

// These also match what may be a plugin's. Only its manifest can tell.
export const SUBAGENT_FILE = atPlaces(() => [...ofEveryHost(({ subagents }) => subagents), PLUGIN.subagents]);
export const COMMAND_FILE = atPlaces(() => [...ofEveryHost(({ commands }) => commands), PLUGIN.commands]);
export const HOOK_FILE = atPlaces(() => [...hookLists(), PLUGIN.hooks, PLUGIN.manifest]);
export const MCP_FILE = atPlaces(() => [...servers(), PLUGIN.manifest]);

/** The hidden folders in which hosts keep a project's files. */
export function hostFolders(): string[] {
  const places = [...scoped(), ...servers(), ...ofEveryHost(({ hooks, skills }) => [...hooks.project, skills])];
  return [...new Set(places.flatMap((place) => /^\.[^/]+(?=\/)/.exec(place) ?? []))];
}

/** The matching paths as a host sees them: its folder may be a link to another. */
export function hostPaths(tree: Tree, place: Pick<RegExp, "test">): string[] {
  const linked = tree.list(placePattern(hostFolders())).flatMap((link) => {
    const target = tree.resolve(link);
    if (target === undefined) return [];
    const start = target && `${target}/`;
    return tree.paths.filter((path) => path.startsWith(start)).map((path) => `${link}/${path.slice(start.length)}`);
  });
  return [...tree.paths, ...linked].filter((path) => place.test(path));
}

type FileRole = "hooks" | "mcp" | "permissions" | "subagents" | "commands";

/** The first host that reads a project's file in that role, and the folder of that project. */
export function readerOf(path: string, role: FileRole): { host: HostPlaces; root: string } | undefined {
  for (const host of HOSTS) {
    const places = host.files[role] ?? [];
    const names = Array.isArray(places) ? places : places.project;
    const root = names.length > 0 ? folderAbove(path, placePattern(names)) : undefined;
    if (root !== undefined) return { host, root };
  }
  return undefined;
}

/** A project's subagents, and a plugin's. */
export function subagentPaths(tree: Tree): string[] {
  return tree.list(SUBAGENT_FILE).filter((path) => {
    if (/\/README\.md$/i.test(path) || MAIN_FILE.test(path)) return false;
    return readerOf(path, "subagents") !== undefined || tree.has(path.replace(/agents\/[^/]+$/, PLUGIN.manifest));
  });
}
