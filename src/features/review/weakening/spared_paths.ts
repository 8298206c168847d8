// The built-in checks spare some paths: generated files, and those for which the config lowers a level. Sparing more
// paths is a weakening, and so is moving code to one.
import { ATTRIBUTES, isGeneratedFile, marksIn, sparesGenerated } from "../../../engine/generated.ts";
import type { Probe } from "../../../engine/probe.ts";
import { groupOf, idsOf, levelAt, levelOf, overridesOf } from "../../../engine/selection.ts";
import { languageOf } from "../../../parse/code/languages.ts";
import { type GeneratedMark, MARKS } from "../../../parse/generated_marks.ts";
import { type Change, pathsOf } from "../../../repo/change.ts";
import { type Config, type Level, LEVELS } from "../../../repo/config.ts";
import { unseenMoves } from "../../../repo/moves.ts";
import { CONFIG_PATH } from "../../../repo/stored_files.ts";
import { applies } from "../../../rules/targets.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { distinctBy, isSameJson } from "../../../system/collections.ts";
import { basename } from "../../../system/paths.ts";
import type { Weakening } from "./weakenings.ts";

/** One of a list in which the last that matches a path decides. The first has no glob, and matches all. */
interface Setting {
  glob?: string;
  level: Level;
}

function isLower(level: Level, than: Level): boolean {
  return LEVELS.indexOf(level) < LEVELS.indexOf(than);
}

/** The pairs by which some path may fall. Globs are compared by their text, so any two others may overlap. */
function falls<One extends Setting>(before: One[], after: One[]): [from: One, to: One][] {
  const isOutvoted = (one: One, list: One[], other: One) =>
    list.slice(list.indexOf(one) + 1).some(({ glob }) => glob === other.glob || glob === one.glob);
  return after.flatMap((to) =>
    before.filter((from) =>
      (from.glob ?? to.glob) !== undefined && isLower(to.level, from.level) && !isOutvoted(to, after, from) &&
      !isOutvoted(from, before, to)
    ).map((from): [One, One] => [from, to])
  );
}

export function loweredForPaths(before: Config, after: Config, builtIns: Probe[]): Weakening[] {
  if (!before.overrides && !after.overrides) return [];
  const named = [before, after].flatMap(({ overrides = [] }) => overrides.flatMap(({ checks }) => Object.keys(checks)));
  const lowered = builtIns.flatMap((probe) =>
    idsOf(probe).flatMap((id) => {
      const settings = (
        config: Config,
      ): Setting[] => [{ level: levelOf(probe, id, config) }, ...overridesOf(probe, id, config)];
      const rule = named.includes(id) ? id : groupOf(probe);
      return falls(settings(before), settings(after)).map(([from, to]) => {
        const message = `"${rule}" was lowered to ${to.level} for ${to.glob ?? from.glob}`;
        return { code: "config", rule, path: CONFIG_PATH, message };
      });
    })
  );
  return distinctBy(lowered, ({ message }) => message);
}

function newMarks(before: GeneratedMark[], after: GeneratedMark[]): Weakening[] {
  const found = MARKS.flatMap((attribute) => {
    // Where no mark decides, the path's name does: the file may have been read, and may now be spared.
    const settings = (marks: GeneratedMark[], unmarked: Level): (Setting & { mark?: GeneratedMark })[] => [
      { level: unmarked },
      ...marks.filter((mark) => mark.attribute === attribute)
        .map((mark) => ({
          mark,
          glob: `${mark.path} ${mark.pattern}`,
          level: mark.isSet ? "off" as const : "error" as const,
        })),
    ];
    return falls(settings(before, "error"), settings(after, "off")).flatMap(([from, to]) => {
      const isLost = from.mark && !after.some((mark) => isSameJson(mark, from.mark));
      const mark = isLost ? from.mark : to.mark ?? from.mark;
      if (!mark) return [];
      const what = mark.isSet ? `is marked ${attribute}` : `has lost its mark -${attribute}`;
      const message = `${mark.pattern} ${what}, and the built-in checks read such files only for secrets`;
      return [{ code: "generated", rule: "security", path: mark.path, message }];
    });
  });
  return distinctBy(found, ({ path, message }) => path + message);
}

/** What a change adds to the files that the built-in checks spare, by marks or by moves. */
export async function newlySpared(
  change: Change,
  { before, after }: Record<"before" | "after", TreeRules>,
  builtIns: Probe[],
): Promise<Weakening[]> {
  const editsMarks = pathsOf(change).some((path) => basename(path) === ATTRIBUTES);
  const arrivals = change.files.filter(({ status }) => status === "added" || status === "renamed");
  if (!editsMarks && arrivals.length === 0) return [];
  const earlier = marksIn(before.tree);
  const later = editsMarks ? marksIn(after.tree) : earlier;
  const blockers = (path: string, { config }: TreeRules, marks: GeneratedMark[]) => {
    const isSpared = isGeneratedFile(path, marks);
    return builtIns.filter((probe) => !(isSpared && sparesGenerated(probe)))
      .flatMap((probe) =>
        idsOf(probe).filter((id) => levelAt(probe, id, config, path) === "error").map((id) => ({ probe, id }))
      );
  };
  // The config is the earlier one on both sides: what it loses is weighed by itself.
  const lostBy = (from: string, to: string) => {
    const kept = new Set(blockers(to, before, later).map(({ id }) => id));
    return blockers(from, before, earlier).find(({ probe, id }) =>
      !kept.has(id) && applies(probe.rule, from) && (languageOf(from) || !sparesGenerated(probe))
    );
  };
  const maySpare = before.config.overrides || arrivals.some(({ path }) => isGeneratedFile(path, later));
  const moves = maySpare ? [...arrivals, ...await unseenMoves(change, (path) => !isGeneratedFile(path, earlier))] : [];
  const moved = moves.flatMap(({ path, before: [old] }) => {
    const lost = old && lostBy(old.path, path);
    if (!lost) return [];
    return [{
      code: "coverage",
      rule: groupOf(lost.probe),
      path,
      message: `${old.path} moved to ${path}, out of its reach`,
    }];
  });
  return [...editsMarks ? newMarks(earlier, later) : [], ...moved];
}
