// Whether one set of terms allows anything that another does not; what cannot be proved counts as more. By that a
// change is found to widen a policy, and `aegis policy check` proves that lower layers only tighten.
import { coversAll } from "../../parse/glob/glob_sets.ts";
import { POLICY_PATH } from "../../repo/stored_files.ts";
import { isSubset } from "../../system/collections.ts";
import {
  Authority,
  layerWithout,
  profileNames,
  startsWithWords,
  termsOf,
  TOOL_KINDS,
  type ToolKind,
  toolVerdictIn,
  wordsOf,
} from "./authority.ts";
import {
  type Cap,
  capKey,
  CAPS,
  GUARDS,
  type Layer,
  type Policy,
  type Profile,
  type Term,
  TOOL_VERDICTS,
} from "./policy.ts";

const isWithinCommands = (commands: string[], bound: string[]) =>
  commands.every((command) => bound.some((prefix) => startsWithWords(wordsOf(command), prefix)));

/** The keys that list what is allowed, each with its "no more than". */
const LISTS: Record<string, [read: (grant: Profile) => string[] | undefined, isWithin: typeof coversAll]> = {
  "paths": [({ paths }) => paths, coversAll],
  "commands.allow": [({ commands }) => commands?.allow, isWithinCommands],
  "who.users": [({ who }) => who?.users, isSubset],
  "who.hosts": [({ who }) => who?.hosts, isSubset],
  "who.where": [({ who }) => who?.where && [who.where], isSubset],
  "trigger": [({ trigger }) => trigger, isSubset],
};

/** Stands for the rest of a name under a prefix, and alone for a name that no term lists. */
const UNLISTED = "\0";

type Tool = [name: string, kind: ToolKind];

/** A tool of every class that these terms can tell apart. */
function sampleTools(terms: Term[]): Tool[] {
  const keys = terms.flatMap(({ grant }) => Object.keys(grant.tools ?? {}));
  const names = new Set([...keys.map((key) => key.replace("*", UNLISTED)), UNLISTED]);
  return [...names].flatMap((name) => TOOL_KINDS.map((kind): Tool => [name, kind]));
}

/** Only the tools that `lower` speaks of count. A key that is a kind's name stands for that kind. */
function asksLooserTool(upper: Term, lower: Term): boolean {
  return sampleTools([lower]).filter(([name, kind]) => name === UNLISTED || kind === "other").some(([name, kind]) => {
    const meant = TOOL_KINDS.find((one) => one === name.toLowerCase()) ?? kind;
    const given = toolVerdictIn(upper.grant, name, meant);
    const wanted = toolVerdictIn(lower.grant, name, meant);
    return given && wanted && TOOL_VERDICTS.indexOf(wanted) < TOOL_VERDICTS.indexOf(given);
  });
}

/** The keys under which `after` allows more than `before`. A limit that is dropped allows everything. */
function widenedKeys(before: Term[], after: Term[]): string[] {
  const old = new Authority("", before);
  const next = new Authority("", after);
  const listed = (terms: Term[], read: (grant: Profile) => string[] | undefined) =>
    terms.map(({ grant }) => read(grant)).filter((list) => list !== undefined);
  const denied = (terms: Term[]) => terms.flatMap(({ grant }) => grant.commands?.deny ?? []);
  const strictness = (authority: Authority, tool: Tool) =>
    TOOL_VERDICTS.indexOf(authority.toolVerdict(...tool).verdict);
  return [
    ...Object.entries(LISTS).filter(([, [read, isWithin]]) =>
      listed(before, read).some((bound) => !listed(after, read).some((list) => isWithin(list, bound)))
    ).map(([key]) => key),
    ...isWithinCommands(denied(before), denied(after)) ? [] : ["commands.deny"],
    ...sampleTools([...before, ...after]).some((tool) => strictness(next, tool) < strictness(old, tool))
      ? ["tools"]
      : [],
    ...isSubset(next.secrets, old.secrets) ? [] : ["secrets"],
    ...CAPS.filter((name) => (next.cap(name)?.value ?? Infinity) > (old.cap(name)?.value ?? Infinity)).map(capKey),
    ...GUARDS.filter((name) => old.guards(name) && !next.guards(name)).map((name) => `guards.${name}`),
  ];
}

/** One way in which a policy allows more. Its items differ whenever what is allowed does. */
interface Widening {
  message: string;
  items: string[];
}

const widening = (message: string, ...items: unknown[]): Widening => (
  { message, items: items.map((item) => JSON.stringify(item)) }
);

const projectLayer = (policy: Policy): Layer => ({ name: "project", source: POLICY_PATH, policy });

/** The layers above are out of sight. This one gives all that a project can hold back: every secret, and no guards. */
function laxestAbove(terms: Term[]): Term {
  const secrets = [UNLISTED, ...terms.flatMap(({ grant }) => grant.secrets ?? [])];
  return {
    layer: "user",
    source: "",
    grant: { secrets, guards: Object.fromEntries(GUARDS.map((name) => [name, false])) },
  };
}

/** What the terms say under a key such as `who.hosts`. */
function valuesAt(terms: Term[], key: string): unknown[] {
  const step = (value: unknown, name: string) => Object(value)[name];
  return terms.map(({ grant }) => key.split(".").reduce(step, grant)).filter((value) => value !== undefined);
}

function profileWidenings(name: string, before: Policy, after: Policy): Widening[] {
  const old = termsOf([projectLayer(before)], name);
  const next = termsOf([projectLayer(after)], name);
  // A layer above bounds a profile by its name, so under a new one the same terms may allow more.
  if (!profileNames([projectLayer(before)]).includes(name)) {
    return [widening(`The profile "${name}" is new`, [name, next.map(({ grant }) => grant)])];
  }
  const above = laxestAbove([...old, ...next]);
  const found = widenedKeys(old, next);
  // To drop `paths` is also to stop relying on that guard, which need not be said twice.
  const hidden = widenedKeys([above, ...old], [above, ...next])
    .filter((key) => key !== "guards.scope" || !found.includes("paths"));
  const keys = [...new Set([...found, ...hidden])];
  const items = keys.map((key) => [name, key, valuesAt(old, key), valuesAt(next, key)]);
  return keys.length > 0 ? [widening(`The profile "${name}" allows more under ${keys.join(", ")}`, ...items)] : [];
}

/** Each way in which `after` allows more than `before`, under any layers above. `after` is absent once it is deleted. */
export function widenings(before: Policy, after: Policy | undefined): Widening[] {
  if (!after) return [widening("The policy was deleted", before)];
  const old = before.ceiling?.monthly_cost ?? Infinity;
  const next = after.ceiling?.monthly_cost ?? Infinity;
  const perProfile = before.profiles && !after.profiles
    ? [widening("It has no profiles left, so those of a higher layer are on offer", [before, after.limits])]
    : profileNames([projectLayer(after)]).flatMap((name) => profileWidenings(name, before, after));
  return [...next > old ? [widening("The ceiling was raised", ["ceiling", old, next])] : [], ...perProfile];
}

/** The keys under which `lower` asks for more than `upper` gives. What it leaves out, it inherits. */
function overreach(upper: Term, lower: Term): string[] {
  const bound = upper.grant;
  const asked = lower.grant;
  const capOf = (term: Term, name: Cap) => new Authority("", [term]).cap(name)?.value;
  return [
    ...Object.entries(LISTS).filter(([, [read, isWithin]]) => {
      const given = read(bound);
      const wanted = read(asked);
      return given && wanted && !isWithin(wanted, given);
    }).map(([key]) => key),
    ...asked.commands?.allow?.some((command) => isWithinCommands([command], bound.commands?.deny ?? []))
      ? ["commands.allow"]
      : [],
    ...asksLooserTool(upper, lower) ? ["tools"] : [],
    ...bound.secrets && !isSubset(asked.secrets ?? [], bound.secrets) ? ["secrets"] : [],
    ...CAPS.filter((name) => (capOf(lower, name) ?? 0) > (capOf(upper, name) ?? Infinity)).map(capKey),
    ...GUARDS.filter((name) =>
      asked.guards?.[name] === false && (bound.guards?.[name] || (name === "scope" && bound.paths))
    ).map((name) => `guards.${name}`),
  ];
}

export interface PolicyFault {
  code: "malformed" | "loosens" | "unknown_profile" | "over_ceiling";
  message: string;
  help: string;
}

const LONGEST_MONTH = 31;

function looseningsOf(layers: Layer[], profile: string): PolicyFault[] {
  const terms = termsOf(layers, profile);
  const faults = terms.flatMap((lower, index) =>
    terms.slice(0, index).flatMap((upper) =>
      overreach(upper, lower).map((key): PolicyFault => ({
        code: "loosens",
        message: `${lower.source} asks for more under ${key} than ${upper.source} gives`,
        help: "The tighter one applies. Narrow the lower one, so that it says what is true.",
      }))
    )
  );
  const lacking = layerWithout(layers, profile);
  if (!lacking) return faults;
  const message = `${lacking.source} has neither a profile "${profile}" nor a "default", so nobody can use it`;
  return [...faults, { code: "unknown_profile", message, help: "Add one of the two there, or rename the profile." }];
}

function ceilingFaults(layers: Layer[]): PolicyFault[] {
  const ceilings = layers.flatMap(({ source, policy }) =>
    policy.ceiling?.monthly_cost === undefined ? [] : [{ source, cap: policy.ceiling.monthly_cost }]
  );
  const raised = ceilings.filter(({ cap }, index) => ceilings.slice(0, index).some((upper) => cap > upper.cap))
    .map(({ source }): PolicyFault => ({
      code: "loosens",
      message: `${source} raises the ceiling`,
      help: "Lower it, or leave it out.",
    }));
  const [lowest] = ceilings.toSorted((a, b) => a.cap - b.cap);
  if (!lowest) return [];
  const caps = profileNames(layers).map((name) => ({
    name,
    daily: new Authority(name, termsOf(layers, name)).cap("daily_cost")?.value,
  }));
  const uncapped = caps.find(({ daily }) => daily === undefined);
  // Rounded, since 0.1 times 31 is a little over 3.1.
  const total = Number((caps.reduce((sum, { daily = 0 }) => sum + daily, 0) * LONGEST_MONTH).toFixed(6));
  if (!uncapped && total <= lowest.cap) return raised;
  const excess = uncapped
    ? `The profile "${uncapped.name}" has no daily cap, so it cannot fit`
    : `${LONGEST_MONTH} days at the profiles' caps cost ${total}, which is over`;
  const message = `${excess} the monthly ceiling of ${lowest.cap} in ${lowest.source}`;
  return [...raised, { code: "over_ceiling", message, help: "Set or lower budgets.daily_cost." }];
}

/** Lower layers must only tighten, and the profiles' caps must fit the ceiling. */
export function policyFaults(layers: Layer[]): PolicyFault[] {
  const faults = [...profileNames(layers).flatMap((name) => looseningsOf(layers, name)), ...ceilingFaults(layers)];
  return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
}
