// `forbid_ast`, as written and as loaded. A ban that could never match is refused, since it would pass every check in
// silence.
import * as z from "zod/mini";
import { closedMap, flag, key, listOf, optional } from "../../system/schema.ts";

export type Scalar = string | number | boolean | null;

export type Condition =
  | Scalar
  | { in: Scalar[] }
  | { any_case: string[] }
  | { is: string[] }
  | { not: Condition }
  | { absent: boolean };

export interface CallPattern {
  name: string;
  /** Only the language's own, unshadowed global. */
  builtin?: boolean;
  /** Keys are argument names or `#N`, with alternatives joined by `|`. Every condition must hold. */
  where?: Record<string, Condition>;
  /** What a call gets when `where` cannot be decided. By default, a note. */
  undecided?: "note" | "ignore";
  /** The call passes if these arguments are made only of constants. */
  unless_constant?: string;
  /** The entry is about an assignment of such a value to the name, and not about a call. */
  set_to?: Condition;
  /** It holds only in a file that imports this module. */
  if_imported?: string;
}

export interface ForbidAstSpec {
  imports: string[];
  calls: CallPattern[];
  decorators: string[];
  /** For a package's rule: its folder, from which a `./` import may start too. */
  packageFolder?: string;
}

const CONDITION_HELP =
  "Write a value, or one of {in: [a, b]}, {any_case: [a, b]}, {is: [a.b]}, {not: a} and {absent: true}.";
const CALL_HELP =
  "Write a name, or {name: subprocess.run, where: {shell: true}} with the keys name, where, undecided, builtin, " +
  "unless_constant, set_to and if_imported.";
const SPEC_HELP = "List names under imports, calls or decorators, as in forbid_ast: {calls: [eval]}.";

const ARGUMENT = /^(#\d+|[\p{L}_$][\p{L}\p{N}_$.-]*)$/u;
const NOT_IN_A_NAME = /[\s\p{C}()*,;=|^'"`\u2018-\u201f\uff01-\uff5e]|\.$/u;

function isName(name: string): boolean {
  // A repository path may hold what a name cannot: ./app/(shop)/db.
  const isPath = /^\.\.?\//.test(name);
  return /[\p{L}\p{N}_$]/u.test(name) && !(isPath ? /[*,]/ : NOT_IN_A_NAME).test(name);
}

/** A name, after `tidy` has removed the punctuation that surrounds it in code. */
function name(tidy: (written: string) => string, help: string) {
  const written = z.string(help).check(z.refine((value) => isName(tidy(value.trim())), help));
  return z.pipe(written, z.transform((value) => tidy(value.trim())));
}

const withoutParentheses = (written: string) => written.replace(/\(\)$/, "");

const importName = name(
  (written) => written.replace(/\/$/, ""),
  "Write one module an item, such as os.path or lodash. It covers its submodules, so it needs no wildcard.",
);
const callName = name(
  withoutParentheses,
  "Write one name an item, such as eval or os.system, without wildcards. Arguments go under where.",
);
const decoratorName = name(
  (written) => withoutParentheses(written.replace(/^@(?!.*\/)/, "").replace(/^#\[(.*)\]$/, "$1")),
  "Write one name an item, such as functools.cache, without arguments or wildcards.",
);

const constantName = name((written) => written, "Write one name an item, such as yaml.SafeLoader, without wildcards.");

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()], "Write text, a number, true, false or null.");

const operator = closedMap({
  in: z.optional(z.array(scalar, CONDITION_HELP).check(z.minLength(1, "List at least one value."))),
  any_case: z.optional(
    z.array(z.string(CONDITION_HELP), CONDITION_HELP).check(z.minLength(1, "List at least one value.")),
  ),
  is: z.optional(z.array(constantName, CONDITION_HELP).check(z.minLength(1, "List at least one name."))),
  not: z.optional(z.lazy(() => condition)),
  absent: z.optional(flag()),
}, CONDITION_HELP).check(z.refine((operators) => Object.keys(operators).length === 1, CONDITION_HELP));

// The refinement leaves exactly one operator, which the inferred type cannot say.
const condition = z.union([scalar, operator], CONDITION_HELP) as z.ZodMiniType<Condition>;

const argumentsKey = z.string().check(z.refine((names) => names.split("|").every((one) => ARGUMENT.test(one))));
const WHERE_HELP = 'Give conditions by argument name or quoted position, as in {shell: true} or {"mode|#1": w}.';
const where = z.record(argumentsKey, condition, WHERE_HELP)
  .check(z.refine((conditions) => Object.keys(conditions).length > 0, WHERE_HELP));

const INPUT_HELP = 'Name arguments as in "args|#0", "#1.." for all from the second, or ".arg" for a chained method.';
const isInput = (one: string) => ARGUMENT.test(one.replace(/(?<=^#\d+)\.\.$/, ""));
const inputKey = z.string(INPUT_HELP).check(
  z.refine((names) => /^\.\w+(\|\.\w+)*$/.test(names) || names.split("|").every(isInput), INPUT_HELP),
);

const callWithOptions = closedMap({
  name: callName,
  where: optional(where, "Conditions on the arguments, all of which must hold."),
  undecided: optional(
    z.enum(["note", "ignore"], "Write note or ignore."),
    "What a call gets when its arguments cannot be decided.",
  ),
  builtin: optional(flag(), "Match only the language's own, unshadowed global."),
  unless_constant: optional(inputKey, "Pass a call in which these arguments are made only of constants."),
  set_to: z.optional(condition).check(z.meta({ description: "Match an assignment of this value, and not a call." })),
  if_imported: optional(importName, "Match only in a file that imports this module."),
}, CALL_HELP).check(
  z.refine(
    ({ set_to, where, unless_constant }) => set_to === undefined || !(where ?? unless_constant),
    "An assignment has no arguments: drop set_to, or where and unless_constant.",
  ),
  z.refine(
    ({ name, builtin }) => !(builtin && /^\.\w/.test(name)),
    "A method is never a builtin: drop one of the two.",
  ),
);

const call = z.pipe(
  z.union([callName, callWithOptions], CALL_HELP),
  z.transform((value): CallPattern => typeof value === "string" ? { name: value } : value),
);

const lists = closedMap({
  imports: key(listOf(importName, "List modules, as in [pickle]."), "Modules that may not be imported."),
  calls: key(listOf(call, CALL_HELP), "Functions and methods that may not be called."),
  decorators: key(listOf(decoratorName, "List names, as in [skip]."), "Decorators that may not be used."),
}, SPEC_HELP).check(z.refine((spec) => Object.values(spec).some((names) => names?.length), SPEC_HELP));

export const forbidAst = z.pipe(
  lists,
  z.transform(({ imports, calls, decorators }): ForbidAstSpec => ({
    imports: imports ?? [],
    calls: calls ?? [],
    decorators: decorators ?? [],
  })),
);
