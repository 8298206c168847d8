// A ban on one of the project's own modules, or on a name in it, ends when that module is renamed. Moving a part out of
// it is how such a ban is obeyed, so only a module that has lost most of its files counts.
import { withoutExtension } from "../../../engine/predicates/forbid_ast/patterns.ts";
import { languageOf } from "../../../parse/code/languages.ts";
import type { Change } from "../../../repo/change.ts";
import { unseenMoves } from "../../../repo/moves.ts";
import { movesIn } from "../../../rules/moved_files.ts";
import type { Rule, RulePair } from "../../../rules/rule.ts";
import { basename, dirname, foldersHolding } from "../../../system/paths.ts";
import type { Weakening } from "./weakenings.ts";

function entriesOf({ predicates: { forbid_ast: spec } }: Rule): string[] {
  return spec ? [...spec.imports, ...spec.calls.map(({ name }) => name), ...spec.decorators] : [];
}

const GO_HOST = /^[\w-]+(\.[\w-]+)+\//;

function partsOf(entry: string): string[] {
  if (entry.startsWith("./")) return withoutExtension(entry.slice(2)).replace(/\/\**$/, "").split("/");
  return entry.replace(/^([@~]\/?|#|crate::)/, "").split(/::|[./]/);
}

/** What an entry names within a folder, or a file less its extension: "" for all of it. Undefined if it lies elsewhere. */
function partIn(module: string, entry: string): string | undefined {
  const parts = partsOf(entry);
  const isModule = (name: string) => {
    if (entry.startsWith("./")) return name === module;
    // One word is a library's name, unless the module lies where imports start.
    return (GO_HOST.test(entry) && name.endsWith(`/${module}`)) || module.replace(/^(src|lib)\//, "") === name ||
      (name.includes("/") && `/${module}`.endsWith(`/${name}`));
  };
  const last = parts.findLastIndex((_, at) => isModule(parts.slice(0, at + 1).join("/")));
  return last < 0 ? undefined : parts.slice(last + 1).join(".");
}

function reachFrom(folder: string, entry: string, path: string) {
  if (!path.startsWith(folder) || !languageOf(path)) return undefined;
  const inside = path.slice(folder.length);
  const own = path.endsWith(".go") ? dirname(inside) : withoutExtension(inside);
  return [own, ...foldersHolding([inside])].flatMap((module) => {
    const part = module ? partIn(module, entry) : undefined;
    return part === "" || (part && module === own) ? { module: folder + module, part } : [];
  })[0];
}

/** The module by which an entry reaches a file, and what it names there. */
export function reach(entry: string, path: string, { packageFolder }: Rule) {
  return reachFrom(packageFolder, entry, path) ?? reachFrom("", entry, path);
}

/** Those that only make a folder a package do not count beside others. */
function filesOf(module: string, paths: readonly string[]): string[] {
  const all = paths.filter((path) =>
    (path.startsWith(`${module}/`) || withoutExtension(path) === module) && languageOf(path)
  );
  const own = all.filter((path) => !/^(__init__|index|mod)\./.test(basename(path)));
  return own.length > 0 ? own : all;
}

function goModulesRenamed({ files, before: [before], after }: Change): [from: string, to: string, path: string][] {
  const nameIn = (text = "") => /^module\s+"?([^\s"]+)/m.exec(text)?.[1];
  return files.filter(({ path }) => basename(path) === "go.mod").flatMap(({ path, before: [old] }) => {
    const [from, to] = [nameIn(old && before?.read(old.path)), nameIn(after.read(path))];
    return from && to && from !== to ? [[from, to, path]] : [];
  });
}

export async function renamedBannedModules(change: Change, rules: RulePair[]): Promise<Weakening[]> {
  const bans = rules.flatMap((pair) => entriesOf(pair.before).map((entry) => ({ ...pair, entry })));
  if (bans.length === 0) return [];
  const isBanned = (path: string) => bans.some(({ entry, before }) => reach(entry, path, before));
  const moves = movesIn({ ...change, files: [...change.files, ...await unseenMoves(change, isBanned)] });
  const goModules = goModulesRenamed(change);
  return bans.flatMap(({ entry, before, after }): Weakening[] => {
    const lost = (path: string, what: string, items?: string[]) => {
      const message = `It bans ${entry}, but ${what}. Ban the new name too`;
      return [{ code: "forbid_ast", rule: before.id, path, message, items }];
    };
    for (const [from, to, path] of goModules) {
      const isLost = `${entry}/`.startsWith(`${from}/`) && !entriesOf(after).includes(to + entry.slice(from.length));
      if (isLost && !entry.startsWith(`${to}/`)) return lost(path, `the module is now ${to}`);
    }
    const escaped = moves.flatMap((move) => {
      const old = reach(entry, move.from, before);
      const isKept = (next: string) => ["", old?.part].includes(reach(next, move.to, after)?.part);
      return old && !entriesOf(after).some(isKept) ? { ...move, ...old } : [];
    });
    const [first] = escaped;
    const had = first ? filesOf(first.module, change.before[0]?.paths ?? []) : [];
    const gone = escaped.filter(({ from }) => had.includes(from));
    if (!gone[0] || gone.length * 2 <= had.length) return [];
    return lost(gone[0].to, `${gone[0].from} moved to ${gone[0].to}`, gone.map(({ to }) => to));
  });
}
