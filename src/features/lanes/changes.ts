// What a change does to `team.json`. It is weakened when a lane may change more, or can no longer be checked.
import { TEAM_PATH } from "../../repo/stored_files.ts";
import { UserError } from "../../system/errors.ts";
import type { Weakening } from "../review/weakening/weakenings.ts";
import { commonPath, isWithinLane } from "./lane.ts";
import { parseTeam, type Team } from "./team_file.ts";

/** `items` hold what the lane had as well, since the same glob gives more once the base has narrowed that. */
function weakening(message: string, items: unknown[]): Weakening {
  return { code: "team", rule: "team", path: TEAM_PATH, message, items: items.map((item) => JSON.stringify(item)) };
}

/** `who` may now change `globs`, and could change `bounds` before. */
function gains(who: string, globs: string[], bounds: string[]): Weakening[] {
  const gained = globs.filter((glob) => !isWithinLane(glob, bounds));
  if (gained.length === 0) return [];
  return [
    weakening(`${who} may now change ${gained.join(", ")}`, gained.map((glob) => [who, glob, bounds.toSorted()])),
  ];
}

function laneWeakenings(name: string, before: Team, after: Team): Weakening[] {
  const old = before.lanes.get(name);
  const next = after.lanes.get(name);
  if (!next) return [weakening(`The lane "${name}" was removed`, [[name, old]])];
  if (old) return gains(`The lane "${name}"`, next, [...old, ...before.shared]);
  // A new lane on free ground takes nothing from another.
  const taken = [...[...before.lanes.values()].flat(), ".aegis/**", ".github/workflows/**"];
  const intruding = next.filter((glob) => commonPath([glob], taken) !== undefined);
  return gains(`The new lane "${name}"`, intruding, before.shared);
}

function tryTeam(text: string | undefined): Team | undefined {
  try {
    return parseTeam(text);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** The repair of a malformed file has nothing to be compared with, and is not held up. */
export function teamWeakenings(texts: { before?: string; after?: string }): Weakening[] {
  const before = tryTeam(texts.before);
  const after = tryTeam(texts.after);
  if (!before) return [];
  if (!after) return [weakening("It no longer loads, so no lane can be checked", [[texts.before, texts.after]])];
  // The first plan may well give a lane the rules, or all the rest.
  const names = new Set([...before.lanes.keys(), ...before.lanes.size > 0 ? after.lanes.keys() : []]);
  return [
    ...gains("Every lane", after.shared, before.shared),
    ...[...names].flatMap((name) => laneWeakenings(name, before, after)),
  ];
}
