// A host's globs in our dialect. There `*` stops at a slash; here it does not, so exclusions make up the difference.
import { matchesParts } from "../../../hosts/rule_formats.ts";
import { matchesGlob } from "../../../parse/glob/glob.ts";

export interface FileScope {
  targets: string[];
  excludes: string[];
}

interface GlobContext {
  /** What the globs are relative to: "" or a path that ends in a slash. */
  folder: string;
  anchorsNames?: boolean;
  paths: readonly string[];
  folders: ReadonlySet<string>;
}

const MAX_STRAYS = 20;
const MAX_EXPANSIONS = 256;

/** Writes out each choice that `choice` finds. One too many to write out stays as it is. */
export function expandBraces(glob: string, choice = /\{([^{}]*,[^{}]*)\}/): string[] {
  let globs = [glob];
  while (globs.some((one) => choice.test(one))) {
    globs = globs.flatMap((one) => choice.exec(one)?.[1]?.split(",").map((to) => one.replace(choice, () => to)) ?? one);
    if (globs.length > MAX_EXPANSIONS) return [glob];
  }
  return globs;
}

/** From the workspace root, with one folder or name between slashes. */
function rooted(written: string, { folder, anchorsNames, folders }: GlobContext): string[] {
  const plain = written.replace(/\\([[\]()])/g, "$1").replaceAll("\\", "/")
    .replace(/@\(([^()]*)\)/g, (_, options: string) => `{${options.replaceAll("|", ",")}}`)
    .replace(/\{([^{},]*)\}/g, "$1").replace(/(^|\/)\*\*(?=[^/*])/g, "$1**/*");
  return expandBraces(plain, /\{(?=[^{}]*\/)([^{}]*,[^{}]*)\}/).map((one) => {
    const glob = one.replace(/^(\.?\/)+/, "");
    const isFolder = glob.endsWith("/") || folders.has(folder + glob);
    const floats = !anchorsNames && !one.includes("/") && !isFolder && glob !== "**";
    const whole = folder + (floats ? "**/" : "") + (isFolder ? glob.replace(/\/?$/, "/**") : glob);
    return whole.replace(/^\//, "").replace(/\*\*\/\*$/, "**");
  });
}

type Dialect = "ours" | "host";

/** Many files of one repository repeat the same few globs. */
const selections = new WeakMap<readonly string[], Map<string, string[]>>();

function selectedBy(glob: string, paths: readonly string[], dialect: Dialect): string[] {
  const known = selections.get(paths) ?? new Map<string, string[]>();
  const parts = glob.split("/");
  const found = known.get(dialect + glob) ??
    (dialect === "ours"
      ? paths.filter((path) => matchesGlob(glob, path))
      : selectedBy(glob, paths, "ours").filter((path) => matchesParts(parts, path.split("/"))));
  selections.set(paths, known.set(dialect + glob, found));
  return found;
}

export function filesIn(
  { targets, excludes }: FileScope,
  paths: readonly string[],
  dialect: Dialect = "ours",
): Set<string> {
  const files = new Set<string>();
  for (const glob of targets) for (const path of selectedBy(glob, paths, dialect)) files.add(path);
  for (const glob of excludes) for (const path of selectedBy(glob, paths, dialect)) files.delete(path);
  return files;
}

const startOf = (glob: string) => /^[^*?{[]*/.exec(glob)?.[0] ?? "";
const endOf = (glob: string) => /[^*?}\]]*$/.exec(glob)?.[0] ?? "";

/** What only our dialect matches, for a glob of a fixed depth. */
function tooDeep(glob: string): string[] {
  if (glob.includes("**")) return [];
  if (!glob.includes("/") && !glob.includes("*")) return [`*/${glob}`];
  const stars = [...glob.matchAll(/\*/g)].map(({ index }) => `${glob.slice(0, index)}*/${glob.slice(index)}`);
  return glob.includes("/") || glob.startsWith("*") ? stars : [`*/*`];
}

function mayOverlap(exclusion: string, glob: string): boolean {
  const isShallower = !glob.includes("**") && glob.split("/").length < exclusion.split("/").length;
  const mayStartAlike = startOf(exclusion).startsWith(startOf(glob)) || startOf(glob).startsWith(startOf(exclusion));
  const mayEndAlike = endOf(exclusion).endsWith(endOf(glob)) || endOf(glob).endsWith(endOf(exclusion));
  return !isShallower && mayStartAlike && mayEndAlike;
}

/** As the keys of a rule. */
export function scopeKeys({ targets, excludes }: FileScope): Record<string, unknown> {
  return {
    target_paths: targets.length > 0 ? targets : undefined,
    exclude_paths: excludes.length > 0 ? excludes : undefined,
  };
}

export function inScope({ targets, excludes }: FileScope, path: string): boolean {
  return targets.some((glob) => matchesGlob(glob, path)) && !excludes.some((glob) => matchesGlob(glob, path));
}

/** `dead` globs match no file. `differing` counts today's files on which the host and the scope disagree. */
export function translate(written: string[], context: GlobContext): FileScope & { dead: string[]; differing: number } {
  const wanted = written.filter((glob) => !glob.startsWith("!"));
  const targets = [...new Set((wanted.length > 0 ? wanted : ["**"]).flatMap((glob) => rooted(glob, context)))];
  const negated = written.filter((glob) => glob.startsWith("!")).flatMap((glob) => rooted(glob.slice(1), context));
  const depths = targets.flatMap(tooDeep).filter((deep) => !targets.some((glob) => mayOverlap(deep, glob)));
  const scope = { targets, excludes: [...new Set([...negated, ...depths])] };
  const ours = filesIn(scope, context.paths);
  const hosts = filesIn({ targets, excludes: negated }, context.paths, "host");
  const extra = [...ours].filter((path) => !hosts.has(path));
  const missed = [...hosts].filter((path) => !ours.has(path));
  const strays = extra.filter((path) => path.includes("/"));
  const named = strays.length <= MAX_STRAYS ? strays : [];
  return {
    targets,
    excludes: [...scope.excludes, ...named],
    dead: targets.filter((glob) => selectedBy(glob, context.paths, "host").length === 0),
    differing: extra.length + missed.length - named.length,
  };
}
