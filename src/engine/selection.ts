// Chooses the probes of one check, from the rules, the config, the moment and the flags.
import { matchesGlob } from "../parse/glob/glob.ts";
import type { Moment } from "../repo/change.ts";
import { type Config, type Level, LEVELS } from "../repo/config.ts";
import { needsReview, type Rule } from "../rules/rule.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { securityRules } from "../rules/security.ts";
import { type BuiltIn, type Check, isBuiltIn } from "./check.ts";
import { predicatesOf } from "./checks.ts";
import { isSecurity, type Probe } from "./probe.ts";

export interface Selection {
  /** The built-in checks to run besides the rules. The security rules come with them. */
  builtIns?: readonly BuiltIn[];
  /** Globs for the ids to keep. */
  rules?: string[];
  /** Also run the checks that search the whole repository. */
  thorough?: boolean;
}

/** In config and in `--rule`, this names all of the security rules. */
export const SECURITY_GROUP = "security";

export function selects(globs: string[] | undefined, id: string): boolean {
  return !globs?.length || globs.some((glob) => matchesGlob(glob, id));
}

/** The id that names a built-in probe together with its like. */
export function groupOf({ check }: Probe): string {
  return isBuiltIn(check) ? check.id : SECURITY_GROUP;
}

/** The ids that a probe's findings may carry. */
export function idsOf({ rule, check }: Probe): string[] {
  return [rule.id, ...Object.keys(isBuiltIn(check) && check.parts || {})];
}

/** The level of a built-in check, or of one of its parts. Setting a group never raises a part above its default. */
export function levelOf(probe: Probe, id: string, { checks }: Pick<Config, "checks">): Level {
  const builtIn = isBuiltIn(probe.check) ? probe.check : undefined;
  const group = checks[groupOf(probe)] ?? builtIn?.level ?? "error";
  const part = builtIn?.parts?.[id] ?? (probe.rule.severity === "warning" ? "warning" : "error");
  return checks[id] ?? (LEVELS.indexOf(part) < LEVELS.indexOf(group) ? part : group);
}

/** The overrides that set the level of this id, in their order. */
export function overridesOf(probe: Probe, id: string, { overrides = [] }: Config): { glob: string; level: Level }[] {
  return overrides.filter(({ checks }) => checks[id] ?? checks[groupOf(probe)])
    .flatMap((one) => one.paths.map((glob) => ({ glob, level: levelOf(probe, id, one) })));
}

/** The level at a path. With none, the highest that any path has. */
export function levelAt(probe: Probe, id: string, config: Config, path?: string): Level {
  const [general, overrides] = [levelOf(probe, id, config), overridesOf(probe, id, config)];
  if (path !== undefined) return overrides.findLast(({ glob }) => matchesGlob(glob, path))?.level ?? general;
  return LEVELS.findLast((level) => level === general || overrides.some((one) => one.level === level)) ?? general;
}

/** The secret scan, or a security rule that blocks by default or by the config. An allow comment on it is signed for. */
export function isGuarded(probe: Probe, config: Config): boolean {
  return isSecurity({ probe }) &&
    (probe.rule.severity !== "warning" || levelAt(probe, probe.rule.id, config) === "error");
}

/** Whether a person must approve an exception to it, be that an allow comment or an edit of its rule. */
export function needsApproval(probe: Probe, config: Config): boolean {
  if (probe.standing !== "built_in") return needsReview(probe.rule);
  return isGuarded(probe, config) || idsOf(probe).some((id) => levelAt(probe, id, config) === "error");
}

/** The level in one run. A check that is off only by default warns when it is asked for by its id. */
export function selectedLevel(
  probe: Probe,
  id: string,
  config: Config,
  { rules, path }: Selection & { path?: string },
): Level {
  if (!selects(rules, id) && !selects(rules, groupOf(probe))) return "off";
  const isAskedFor = rules?.includes(id) && !(config.checks[id] ?? config.checks[groupOf(probe)]) &&
    overridesOf(probe, id, config).length === 0;
  const level = levelAt(probe, id, config, path);
  return level === "off" && isAskedFor ? "warning" : level;
}

export function isSelected(
  probe: Probe,
  id: string,
  config: Config,
  selection: Selection & { path?: string },
): boolean {
  if (probe.standing !== "built_in") return selects(selection.rules, id);
  return selectedLevel(probe, id, config, selection) !== "off";
}

function asRule({ id, summary, instead }: BuiltIn): Rule {
  return {
    id,
    type: "trap",
    path: id,
    packageFolder: "",
    digest: "",
    enforcement: "mechanical",
    targetPaths: ["**"],
    excludePaths: [],
    includeTests: true,
    severity: undefined,
    scope: "new",
    allowsComments: true,
    predicates: {},
    isExpired: false,
    hypothesis: summary,
    prediction: "",
    instead,
    body: "",
    opening: "",
    fencedBlocks: [],
    frontmatter: {},
  };
}

function probesOf(rules: Rule[], standing: Probe["standing"]): Probe[] {
  return rules.flatMap((rule) => predicatesOf(rule).map((check) => ({ rule, check, standing })));
}

export function builtInProbe(check: BuiltIn): Probe {
  return { rule: asRule(check), check, standing: "built_in" };
}

export async function builtInProbes(builtIns: readonly BuiltIn[]): Promise<Probe[]> {
  const coded = builtIns.map(builtInProbe);
  return [...probesOf(await securityRules(), "built_in"), ...coded];
}

export async function builtInIds(builtIns: readonly BuiltIn[]): Promise<string[]> {
  return [SECURITY_GROUP, ...new Set((await builtInProbes(builtIns)).flatMap(idsOf))];
}

/** The level in force for every id of these built-in probes. */
export function builtInLevels(probes: Probe[], config: Config): Map<string, Level> {
  return new Map(probes.flatMap((probe) => idsOf(probe).map((id) => [id, levelOf(probe, id, config)] as const)));
}

export async function chooseProbes(ruleSet: RuleSet, moment: Moment, selection: Selection): Promise<Probe[]> {
  const isAffordable = ({ id, cost }: Check) => cost === "quick" || selection.thorough || selection.rules?.includes(id);
  const probes = [
    ...probesOf(ruleSet.active, "active"),
    ...probesOf([...ruleSet.pending, ...ruleSet.incoming ?? []], "pending"),
    ...selection.builtIns ? await builtInProbes(selection.builtIns) : [],
  ];
  return probes.filter((probe) =>
    probe.check.moments.includes(moment) && isAffordable(probe.check) &&
    idsOf(probe).some((id) => isSelected(probe, id, ruleSet.config, selection))
  );
}
