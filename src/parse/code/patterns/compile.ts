// Fits an ast-grep rule to one language, or says why it cannot be.
import type { Language as Grammar } from "web-tree-sitter";
import { messageOf } from "../../../system/errors.ts";
import { nearest } from "../../../system/spelling.ts";
import type { Language } from "../languages.ts";
import { parse, parserFor } from "../parser.ts";
import { regexFor } from "../../../system/text.ts";
import { META, searcherFor, unshielded } from "./ast_grep.ts";
import { type FragmentReading, isReserved, readContext, readPattern } from "./fragments.ts";

/** An ast-grep rule object. */
export interface CodeRule {
  pattern?: string | { context: string; selector?: string; strictness?: string };
  kind?: string;
  regex?: string;
  nthChild?: unknown;
  matches?: string;
  all?: CodeRule[];
  any?: CodeRule[];
  not?: CodeRule;
  has?: CodeRule;
  inside?: CodeRule;
  follows?: CodeRule;
  precedes?: CodeRule;
  stopBy?: "neighbor" | "end" | CodeRule;
  field?: string;
}

export interface CodeQuery {
  rule: CodeRule;
  constraints?: Record<string, CodeRule>;
  utils?: Record<string, CodeRule>;
}

/** Why a rule means nothing in a language. */
export class Misfit extends Error {
  constructor(message: string, readonly help: string) {
    super(message);
  }
}

type Pattern = NonNullable<CodeRule["pattern"]>;

const PATTERN_HELP = "Write one whole expression, statement or declaration, with $X for a node and $$$ for several. " +
  "For a smaller piece, write pattern: { context: WHOLE CODE, selector: KIND }.";

/** Whoever bans the keyword `any` or `enum` does not mean `Promise.any` or `{ enum: [] }`. */
const MEMBER_NAME = /(property|field)_identifier/;
const NAME_KIND = /^((\w+_)?identifier(_pattern)?|name|constant)$/;
const isName = (type: string) => NAME_KIND.test(type) && !/^(scoped|nested|qualified)_/.test(type);

function isConcrete(grammar: Grammar, type: string): boolean {
  const id = grammar.idForNodeType(type, true);
  return id !== null && grammar.nodeTypeIsVisible(id);
}

/** A lone token counts wherever it is code: as any kind of name, or as a keyword or operator, which no pattern selects. */
async function wordRules(word: string, readings: FragmentReading[], language: Language): Promise<CodeRule[]> {
  const grammar = (await parserFor(language)).language;
  if (!grammar) return [];
  const regex = `^${language.ignoresCase ? "(?i)" : ""}${regexFor(word)}$`;
  const kinds = /^[a-z_]\w*$/i.test(word) ? [...new Set(grammar.types)] : [];
  const names = kinds.filter((type) => type && isName(type) && isConcrete(grammar, type));
  if (!grammar.idForNodeType(word, false)) return names.map((kind) => ({ kind, regex }));
  const plainNames = isReserved(word, language.id) ? [] : names.filter((kind) => !MEMBER_NAME.test(kind));
  // Where a node only wraps the keyword, that node is the match, so that `inside` sees its parent.
  const wrappers = [...readings.filter(({ isKeyword }) => isKeyword).map(({ selector }) => selector), ...names];
  const unwrapped = wrappers.map((kind) => ({ not: { inside: { kind, regex } } }));
  return [...plainNames.map((kind) => ({ kind, regex })), {
    all: [{ not: { pattern: `${META}_` } }, { regex }, ...unwrapped],
  }];
}

/** The last guard against a silent pass: read as a checked file is, the pattern's own code must match it. */
async function matchesItself({ context, selector }: FragmentReading, language: Language): Promise<boolean> {
  const text = unshielded(context);
  const [search, { tree, free }] = await Promise.all([searcherFor(language), parse(text, language)]);
  try {
    return search({ rule: { pattern: { context, selector } } }, { tree, text }).length > 0;
  } catch {
    return false;
  } finally {
    free();
  }
}

/** The C adapter hides these directives from the parser, since they break the code around them. */
function checkVisible(written: string, { id }: Language): void {
  if (
    !["c", "cpp"].includes(id) || !/^\s*#\s*(define|include|import)|^preproc_(def|function_def|include)/.test(written)
  ) return;
  const help = "Ban an include with forbid_ast imports, and a macro with forbid_text.";
  throw new Misfit("forbid_code does not see the preprocessor's #include and #define", help);
}

async function fitPattern(pattern: Pattern, kind: string | undefined, language: Language): Promise<CodeRule> {
  const written = typeof pattern === "string" ? { context: pattern } : pattern;
  const misfit = new Misfit(`the pattern ${JSON.stringify(written.context)} does not parse`, PATTERN_HELP);
  checkVisible(written.selector ?? written.context, language);
  if (written.selector) {
    await checkName("kind", written.selector, language);
    const context = await readContext(written.context, language);
    if (!context) throw misfit;
    return { pattern: { ...written, context } };
  }
  const isKeyword = (await parserFor(language)).language?.idForNodeType(written.context, false);
  const readings: FragmentReading[] = [];
  for (const reading of await readPattern(written.context, language)) {
    if (isKeyword && MEMBER_NAME.test(reading.shape)) continue;
    if (await matchesItself(reading, language)) readings.push(reading);
  }
  const words = await wordRules(written.context, readings, language);
  if (readings.length + words.length === 0) throw misfit;
  const kinds = [...readings.map(({ selector }) => selector), ...words.map((rule) => rule.kind)];
  if (kind && /^\w+$/.test(kind) && !kinds.includes(kind) && !/^\$+\w*$/.test(written.context)) {
    const message = `the pattern ${JSON.stringify(written.context)} is never of the kind "${kind}"`;
    throw new Misfit(message, "Both describe one node. Remove kind, or put the pattern under has, with stopBy: end.");
  }
  return {
    any: [...readings.map(({ context, selector }) => ({ pattern: { ...written, context, selector } })), ...words],
  };
}

async function checkName(what: "kind" | "field", name: string, language: Language): Promise<void> {
  const grammar = (await parserFor(language)).language;
  if (!grammar || name === "ERROR") return;
  if (what === "kind" ? isConcrete(grammar, name) : grammar.fieldIdForName(name)) return;
  const known = what === "kind" ? grammar.types.filter((type) => type && isConcrete(grammar, type)) : grammar.fields;
  const meant = nearest(name, known.flatMap((word) => word ?? []));
  const help = meant ? `Write "${meant}".` : `Use a ${what} from the language's tree-sitter grammar.`;
  throw new Misfit(`there is no ${what} "${name}"`, help);
}

async function fitRule({ pattern, ...rule }: CodeRule, language: Language): Promise<CodeRule> {
  // A kind may be a selector, as in `call > identifier`.
  for (const kind of rule.kind?.replace(/:[\w-]+(\([^)]*\))?/g, "").match(/\w+/g) ?? []) {
    checkVisible(kind, language);
    await checkName("kind", kind, language);
  }
  if (rule.field) await checkName("field", rule.field, language);
  for (const key of ["not", "has", "inside", "follows", "precedes", "stopBy"] as const) {
    const inner = rule[key];
    if (typeof inner === "object") rule[key] = await fitRule(inner, language);
  }
  for (const key of ["all", "any"] as const) {
    const list = rule[key];
    if (list) rule[key] = await Promise.all(list.map((inner) => fitRule(inner, language)));
  }
  if (pattern === undefined) return rule;
  return { ...rule, all: [await fitPattern(pattern, rule.kind, language), ...rule.all ?? []] };
}

async function fitNamed(rules: Record<string, CodeRule>, language: Language): Promise<Record<string, CodeRule>> {
  const entries = Object.entries(rules).map(async ([name, rule]) => [name, await fitRule(rule, language)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** ast-grep ignores a constraint on a metavariable that no pattern has. */
function checkConstraints({ rule, constraints = {}, utils }: CodeQuery): void {
  const bound: string[] = JSON.stringify([rule, constraints, utils]).match(/(?<=\$)[A-Z][A-Z\d_]*/g) ?? [];
  const stray = Object.keys(constraints).find((name) => !bound.includes(name));
  if (stray === undefined) return;
  const help = "Name a metavariable of the pattern, without its $.";
  throw new Misfit(`no pattern has the metavariable that the constraint "${stray}" is about`, help);
}

async function fit({ rule, constraints = {}, utils = {} }: CodeQuery, language: Language): Promise<CodeQuery> {
  checkConstraints({ rule, constraints, utils });
  const fitted = {
    rule: await fitRule(rule, language),
    constraints: await fitNamed(constraints, language),
    utils: await fitNamed(utils, language),
  };
  const [search, { tree, free }] = await Promise.all([searcherFor(language), parse("", language)]);
  try {
    search(fitted, { tree, text: "" });
    return fitted;
  } catch (error) {
    const reason = messageOf(error).replace(/\s+/g, " ").replace(/\.$/, "");
    throw new Misfit(`ast-grep refuses it: ${reason}`, "Correct it by ast-grep's rule reference.");
  } finally {
    free();
  }
}

const compiled = new Map<string, Promise<CodeQuery | Misfit>>();

export function compile(query: CodeQuery, language: Language): Promise<CodeQuery | Misfit> {
  const key = language.id + JSON.stringify(query);
  const result = compiled.get(key) ?? fit(query, language).catch((error) => {
    if (error instanceof Misfit) return error;
    throw error;
  });
  compiled.set(key, result);
  return result;
}
