// A ban on importing one of the project's own modules ends when that module is renamed. Moving a part out of it is how
// such a ban is obeyed, so only a module that is gone counts.
import { withoutExtension } from "../../../engine/predicates/forbid_ast/patterns.ts";
import type { Change } from "../../../repo/change.ts";
import { movesIn } from "../../../rules/moved_files.ts";
import type { RulePair } from "../../../rules/rule.ts";
import { foldersHolding } from "../../../system/paths.ts";
import type { Weakening } from "./weakenings.ts";

/** Whether an entry of `imports` stands for this folder, or this file less its extension. */
function names(entry: string, module: string): boolean {
  if (entry.startsWith("./")) return withoutExtension(entry.slice(2)).replace(/\/\**$/, "") === module;
  const name = entry.replace(/^([@~]\/|#|crate::)/, "").replace(entry.includes("/") ? /::/g : /::|\./g, "/");
  const isGoPackage = /^[\w-]+(\.[\w-]+)+\//.test(entry) && name.endsWith(`/${module}`);
  // One word is a library's name, unless the module lies where imports start.
  return isGoPackage || module.replace(/^(src|lib)\//, "") === name ||
    (name.includes("/") && `/${module}`.endsWith(`/${name}`));
}

export function renamedBannedModules(change: Change, rules: RulePair[]): Weakening[] {
  const banning = rules.filter(({ before }) => before.predicates.forbid_ast?.imports.length);
  const moves = banning.length > 0 ? movesIn(change) : [];
  if (moves.length === 0) return [];
  const left = new Set([...change.after.folders, ...change.after.paths.map(withoutExtension)]);
  const modulesOf = (path: string, folder: string) =>
    [...foldersHolding([path]), withoutExtension(path)].flatMap((module) => {
      const inside = module.startsWith(folder) && module.slice(folder.length);
      return inside ? { module, inside } : [];
    });
  return banning.flatMap(({ before, after }) => {
    const isBanned = (path: string) =>
      modulesOf(path, after.packageFolder).some(({ inside }) =>
        after.predicates.forbid_ast?.imports.some((entry) => names(entry, inside))
      );
    const escaped = moves.filter(({ to }) => !isBanned(to));
    return (before.predicates.forbid_ast?.imports ?? []).flatMap((entry): Weakening[] => {
      const lost = escaped.filter(({ from }) =>
        modulesOf(from, before.packageFolder).some(({ module, inside }) => !left.has(module) && names(entry, inside))
      );
      if (!lost[0]) return [];
      const message = `It bans ${entry}, which is gone: ${lost[0].from} moved to ${lost[0].to}. Ban the new name too`;
      return [{ code: "forbid_ast", rule: before.id, path: lost[0].to, message, items: lost.map(({ to }) => to) }];
    });
  });
}
