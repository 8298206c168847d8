// The built-in checks spare some paths: generated files, and those for which the config lowers a level. Sparing more
// paths is a weakening, and so is moving code to one.
import { ATTRIBUTES, isGeneratedFile, marksIn, sparesGenerated } from "../../../engine/generated.ts";
import type { Probe } from "../../../engine/probe.ts";
import { groupOf, idsOf, levelAt, levelOf, overridesOf } from "../../../engine/selection.ts";
import { languageOf } from "../../../parse/code/languages.ts";
import { type GeneratedMark, isMarkOf, markedNames, MARKS, parseMarks } from "../../../parse/generated_marks.ts";
import { lostPath, type PathGlob } from "../../../parse/glob/glob_sets.ts";
import { type Change, pathsOf } from "../../../repo/change.ts";
import { type Config, type Level, LEVELS } from "../../../repo/config.ts";
import { unseenMoves } from "../../../repo/moves.ts";
import { isGeneratedOrVendored } from "../../../repo/path_kinds.ts";
import { CONFIG_PATH } from "../../../repo/stored_files.ts";
import { parseConfig } from "../../../rules/config/config_file.ts";
import { applies } from "../../../rules/targets.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { distinctBy, isSameJson } from "../../../system/collections.ts";
import { basename } from "../../../system/paths.ts";
import type { SignedTexts, Weakening } from "./weakenings.ts";

/** One of a list in which the last that matches a path decides. The first has no glob, and matches all. */
interface Setting {
  glob?: PathGlob;
  level: Level;
}

interface Fall<One> {
  from: One;
  to: One;
  /** A path that falls, or "" where the globs are too intricate to tell. */
  example: string;
}

/** The pairs of settings between which some path falls, of all paths and not just today's files. */
function falls<One extends Setting>(before: One[], after: One[]): Fall<One>[] {
  const laterThan = (one: One, list: One[]) => list.slice(list.indexOf(one) + 1).flatMap(({ glob }) => glob ?? []);
  return after.flatMap((to) =>
    before.filter((from) => LEVELS.indexOf(to.level) < LEVELS.indexOf(from.level)).flatMap((from) => {
      const exclude = [...laterThan(from, before), ...laterThan(to, after)];
      if (exclude.some((glob) => isSameJson(glob, from.glob) || isSameJson(glob, to.glob))) return [];
      const example = lostPath({ include: [from.glob ?? "**"], exclude }, {
        include: ["**"],
        exclude: [to.glob ?? "**"],
      });
      return example === undefined ? [] : { from, to, example };
    })
  );
}

export function loweredForPaths(before: Config, after: Config, builtIns: Probe[]): Weakening[] {
  const named = [before, after].flatMap(({ overrides = [] }) => overrides.flatMap(({ checks }) => Object.keys(checks)));
  const lowered = builtIns.flatMap((probe) => idsOf(probe).map((id) => ({ probe, id })))
    .filter(({ probe, id }) => named.includes(id) || named.includes(groupOf(probe)))
    .map(({ probe, id }) => {
      const settings = (config: Config): Setting[] => [
        { level: levelOf(probe, id, config) },
        ...overridesOf(probe, id, config),
      ];
      const fallen = falls(settings(before), settings(after)).filter(({ from, to }) => from.glob ?? to.glob);
      return { id, group: groupOf(probe), settings, fallen };
    }).filter(({ fallen }) => fallen.length > 0);
  const weakenings = lowered.flatMap(({ id, group, fallen }) =>
    fallen.map(({ from, to }): Weakening => {
      const rule = named.includes(id) ? id : group;
      // A signed edit holds while no path falls further than it did then, nor from higher up.
      const isWithinEdit = (texts: SignedTexts) => {
        const [then, signed] = [parseConfig(texts.from).config, parseConfig(texts.to).config];
        return lowered.filter((one) => one.group === group).every(({ settings }) =>
          falls(settings(signed), settings(after)).length + falls(settings(before), settings(then)).length === 0
        );
      };
      const message = `"${rule}" was lowered to ${to.level} for ${to.glob ?? from.glob}`;
      return { code: "config", rule, path: CONFIG_PATH, message, signing: { subject: group, isWithinEdit } };
    })
  );
  return distinctBy(weakenings, ({ message }) => message);
}

type MarkSetting = Setting & { mark?: GeneratedMark };

/** Where no mark decides, the path's name does, so that is `unmarked` on the side where it would lose most. */
function markSettings(marks: GeneratedMark[], attribute: string, unmarked: Level): MarkSetting[] {
  return [
    { level: unmarked },
    ...marks.filter((mark) => mark.attribute === attribute && markedNames(mark).length > 0)
      .map((mark): MarkSetting => ({ mark, glob: { names: markedNames(mark) }, level: mark.isSet ? "off" : "error" })),
  ];
}

/** Whether the paths' names already say what the marks now do, or no built-in check reads such files. */
function losesNothing({ from, to, example }: Fall<MarkSetting>, paths: readonly string[]): boolean {
  const mark = to.mark ?? from.mark;
  if (!mark) return true;
  if (/\.\w+$/.test(mark.pattern) && !languageOf(mark.pattern)) return true;
  if (to.mark) return !from.mark && isGeneratedOrVendored(markedNames(mark).join("/").replace(/[^/]*[*?[].*/, "x"));
  return example !== "" && ![example, ...paths.filter((path) => isMarkOf(mark, path))].some(isGeneratedOrVendored);
}

function fallsOfMarks(before: GeneratedMark[], after: GeneratedMark[], paths: readonly string[]) {
  return MARKS.flatMap((name) => falls(markSettings(before, name, "error"), markSettings(after, name, "off")))
    .filter((fall) => !losesNothing(fall, paths));
}

function newMarks(before: GeneratedMark[], after: GeneratedMark[], paths: readonly string[]): Weakening[] {
  const found = fallsOfMarks(before, after, paths).flatMap(({ from, to }): Weakening[] => {
    const isLost = from.mark && !after.some((mark) => isSameJson(mark, from.mark));
    const mark = isLost ? from.mark : to.mark ?? from.mark;
    if (!mark) return [];
    const { path } = mark;
    const what = mark.isSet ? `is marked ${mark.attribute}` : `has lost its mark -${mark.attribute}`;
    const message = `${mark.pattern} ${what}, and the built-in checks read such files only for secrets`;
    const withText = (marks: GeneratedMark[], text = "") =>
      [...marks.filter((one) => one.path !== path), ...parseMarks(path, text)]
        .sort((a, b) => a.path.length - b.path.length);
    const isWithinEdit = ({ from, to }: SignedTexts) =>
      fallsOfMarks(withText(after, to), after, paths).length === 0 &&
      fallsOfMarks(before, withText(before, from), paths).length === 0;
    // The signer has counted on the exceptions in other files.
    const subject = JSON.stringify(after.filter((one) => one.path !== path && !one.isSet));
    return [{ code: "generated", rule: "security", path, message, signing: { subject, isWithinEdit } }];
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
  // What the config loses at the old path too is weighed by itself.
  const lostBy = (from: string, to: string) => {
    const idsAt = (path: string, rules: TreeRules) => new Set(blockers(path, rules, later).map(({ id }) => id));
    const [kept, atNew, atOld] = [idsAt(to, before), idsAt(to, after), idsAt(from, after)];
    const isKept = (id: string) => kept.has(id) && (atNew.has(id) || !atOld.has(id));
    return blockers(from, before, earlier).find(({ probe, id }) =>
      applies(probe.rule, from) && (languageOf(from) || !sparesGenerated(probe)) && !isKept(id)
    );
  };
  const maySpare = before.config.overrides || after.config.overrides ||
    arrivals.some(({ path }) => isGeneratedFile(path, later));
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
  return [...editsMarks ? newMarks(earlier, later, after.tree.paths) : [], ...moved];
}
