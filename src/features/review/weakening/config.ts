// Which edits of the config enforce less.
import type { Probe } from "../../../engine/probe.ts";
import { builtInLevels, groupOf, idsOf } from "../../../engine/selection.ts";
import { type Config, LEVELS } from "../../../repo/config.ts";
import { CONFIG_PATH } from "../../../repo/stored_files.ts";
import { isOlder } from "../../../system/build.ts";
import { loweredForPaths } from "./spared_paths.ts";
import type { Weakening } from "./weakenings.ts";

/** Without the members that only fall with their group, where that says it all. */
function loweredChecks(before: Config, after: Config, builtIns: Probe[]): Weakening[] {
  const old = builtInLevels(builtIns, before);
  const next = builtInLevels(builtIns, after);
  const groups = new Map(builtIns.flatMap((probe) => idsOf(probe).map((id) => [id, groupOf(probe)] as const)));
  // An id that is no built-in check's is a guard's, which denies by default.
  const from = (id: string) => old.get(id) ?? before.checks[id] ?? "error";
  const to = (id: string) => next.get(id) ?? after.checks[id] ?? "error";
  const fallen = [...new Set([...old.keys(), ...Object.keys(after.checks)])]
    .filter((id) => LEVELS.indexOf(to(id)) < LEVELS.indexOf(from(id)));
  const followsGroup = (id: string, group = groups.get(id) ?? id) =>
    group !== id && fallen.includes(group) && before.checks[id] === after.checks[id];
  return fallen.filter((id) => !followsGroup(id)).map((id) => {
    const message = `"${id}" was lowered from ${from(id)} to ${to(id)}`;
    // The paths that keep a higher level are part of what is signed.
    const isAbout = (other: string) => other === id || groups.get(other) === id || groups.get(id) === other;
    const kept = after.overrides?.filter(({ checks }) => Object.keys(checks).some(isAbout)) ?? [];
    const items = kept.length > 0 ? [JSON.stringify([message, kept])] : undefined;
    return { code: "config", rule: id, path: CONFIG_PATH, message, items };
  });
}

export function configWeakenings(before: Config, after: Config, builtIns: Probe[]): Weakening[] {
  const slots = { maxTokens: "tokens", maxRules: "rules", maxMandatory: "mandatory rules" } as const;
  const lowered: ([id: string, message: string] | false)[] = [
    after.observe && !before.observe && ["observe", "Observing was switched on, so nothing would block"],
    after.weakenByTrailer && !before.weakenByTrailer && ["weaken_by_trailer", "A trailer could now weaken any rule"],
    isOlder(after.requires, before.requires) &&
    ["requires", `Aegis ${after.requires} would be accepted, where ${before.requires} was required`],
    ...(Object.keys(slots) as (keyof typeof slots)[]).map((key): [string, string] | false =>
      (after.jit[key] ?? Infinity) < (before.jit[key] ?? Infinity) &&
      [
        "jit",
        `A scan would deliver ${after.jit[key]} ${slots[key]} at most, down from ${before.jit[key] ?? "all that fit"}`,
      ]
    ),
  ];
  return [
    ...loweredChecks(before, after, builtIns),
    ...lowered.flatMap((one) => one ? [{ code: "config", rule: one[0], path: CONFIG_PATH, message: one[1] }] : []),
    ...loweredForPaths(before, after, builtIns),
  ];
}
