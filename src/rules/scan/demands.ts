// A rule's predicates in words: what each forbids or requires, so that an agent need not learn it from a refusal.
import { firstFew } from "../../system/text.ts";
import type { CoChange, CommitSpec, ProtectedFiles } from "../predicates/changes.ts";
import type { ForbiddenCommand } from "../predicates/commands.ts";
import type { ForbiddenCode } from "../predicates/forbid_code.ts";
import { keysOf } from "../reach.ts";
import { type Predicates, type Rule, severityOf } from "../rule.ts";

interface Demands {
  forbids?: string[];
  requires?: string[];
}

/** On one line, and with no backtick in it to end it early. */
function code(text: string): string {
  const line = text.trim().replace(/\s*\n\s*/g, " ");
  const longest = Math.max(0, ...[...line.matchAll(/`+/g)].map(([run]) => run.length));
  const fence = "`".repeat(longest + 1);
  return longest > 0 ? `${fence} ${line} ${fence}` : fence + line + fence;
}

const anyOf = (items: string[]) => items.map(code).join(" or ");

const pathsIn = ({ packageFolder }: Rule, globs: string[]) => anyOf(globs.map((glob) => packageFolder + glob));

const withRemedy = (ban: string, instead: string | undefined) => instead ? `${ban} (instead: ${instead})` : ban;

function codeBan({ query, languages, instead }: ForbiddenCode): string {
  const { pattern, ...others } = query.rule;
  const isPlain = typeof pattern === "string" && Object.keys(others).length === 0 && !query.constraints;
  const shape = isPlain ? pattern : JSON.stringify(query.constraints || query.utils ? query : query.rule);
  return withRemedy(`code like ${code(shape)}${languages ? ` in ${languages.join(" or ")}` : ""}`, instead);
}

const DOINGS = { create: "creating", modify: "editing", delete: "deleting" };

function protection({ paths, actions, generatedBy }: ProtectedFiles, rule: Rule): string {
  const doing = actions.length === Object.keys(DOINGS).length
    ? "changing"
    : actions.map((action) => DOINGS[action]).join(" or ");
  return `${doing} ${pathsIn(rule, paths)}${generatedBy ? ` by hand (instead: run ${code(generatedBy)})` : ""}`;
}

function pairings(entries: CoChange[], rule: Rule): Demands {
  const paired = (side: "require" | "forbid") =>
    entries.filter((entry) => entry[side].length > 0)
      .map((entry) => `changing ${pathsIn(rule, entry[side])} together with ${pathsIn(rule, entry.when)}`);
  return { forbids: paired("forbid"), requires: paired("require") };
}

function commandBan(entry: ForbiddenCommand, { packageFolder }: Rule): string {
  const ban = [
    `running ${code(entry.run)}`,
    packageFolder && `in ${packageFolder}`,
    entry.withoutOperands && "with no operand",
    entry.withArgs.length > 0 && `with ${anyOf(entry.withArgs)}`,
    entry.unlessArgs.length > 0 && `without ${anyOf(entry.unlessArgs)}`,
    entry.except.length > 0 && `other than as ${anyOf(entry.except)}`,
  ];
  return withRemedy(ban.filter(Boolean).join(" "), entry.instead);
}

function conventions({ subject, branch, forbid, require }: CommitSpec, rule: Rule): Demands {
  const isNarrow = rule.packageFolder !== "" || !rule.targetPaths.includes("**");
  const scope = isNarrow ? ` for changes to ${pathsIn(rule, rule.targetPaths)}` : "";
  const matching = (what: string, regex: string | undefined) => regex ? `${what} matching ${code(regex)}${scope}` : [];
  return {
    forbids: forbid.flatMap((regex) => matching("a commit message", regex)),
    requires: [
      matching("a commit subject", subject),
      ...require.map((regex) => matching("a commit message", regex)),
      matching("a branch name", branch),
    ].flat(),
  };
}

type Specs = Required<Predicates>;

const WORDINGS: { [Key in keyof Specs]: (spec: Specs[Key], rule: Rule) => Demands } = {
  forbid_ast: ({ imports, calls, decorators }) => ({
    forbids: [
      ...imports.map((name) => `importing ${code(name)}`),
      ...calls.map(({ name, where }) => `calling ${code(name)}${where ? ` where ${JSON.stringify(where)}` : ""}`),
      ...decorators.map((name) => `the decorator ${code(name)}`),
    ],
  }),
  forbid_code: (entries) => ({ forbids: entries.map(codeBan) }),
  forbid_text: (entries) => ({
    forbids: entries.map(({ regex, instead }) => withRemedy(`text matching ${code(regex)}`, instead)),
  }),
  require_text: (entries) => ({
    requires: entries.map(({ regex, firstLines }) =>
      `text matching ${code(regex)}${firstLines ? ` by line ${firstLines}` : ""}`
    ),
  }),
  protect: (entries, rule) => ({ forbids: entries.map((entry) => protection(entry, rule)) }),
  co_change: pairings,
  commit: conventions,
  forbid_commands: (entries, rule) => ({ forbids: entries.map((entry) => commandBan(entry, rule)) }),
  require_run: (entries, { packageFolder }) => ({
    requires: entries.map(({ run, before }) =>
      `a pass of ${code(run)}${packageFolder && ` in ${packageFolder}`} before you ${before}`
    ),
  }),
};

function demandsAt<Key extends keyof Specs>(key: Key, rule: Rule): Demands {
  return WORDINGS[key](rule.predicates[key] as Specs[Key], rule);
}

const LABELS = {
  error: { forbids: "Forbids", requires: "Requires" },
  ask: { forbids: "Needs a person's approval for", requires: "Needs a person's approval to go without" },
  warning: { forbids: "Warns of", requires: "Expects" },
};

/** Pairs of a label, such as "Forbids", and at most `count` things that it names. */
export function demandsOf(rule: Rule, count = Infinity): [label: string, text: string][] {
  const byLabel = new Map<string, string[]>();
  for (const key of keysOf(rule)) {
    const demands = demandsAt(key, rule);
    for (const side of ["forbids", "requires"] as const) {
      const label = LABELS[severityOf(rule, key)][side];
      byLabel.set(label, [...byLabel.get(label) ?? [], ...demands[side] ?? []]);
    }
  }
  return [...byLabel].filter(([, items]) => items.length > 0)
    .map(([label, items]) => [label, firstFew(items, count).replace(/\s*\n\s*/g, " ")]);
}
