// Whether a `forbid_ast` still flags all that it did.
import type { CallPattern, Condition, ForbidAstSpec, Scalar } from "../../../rules/predicates/forbid_ast.ts";
import { isSubset } from "../../../system/collections.ts";

type Operator = Exclude<Condition, Scalar>;

function asOperator(condition: Condition): Operator {
  return condition === null || typeof condition !== "object" ? { in: [condition] } : condition;
}

/** The values that it lists. Undefined for an operator that lists none. */
function valuesOf(operator: Operator): Scalar[] | undefined {
  if ("in" in operator) return operator.in;
  return "any_case" in operator ? operator.any_case : undefined;
}

/** Shell arguments have no types, so values are told apart by their text alone. */
function mayOverlap(a: Operator, b: Operator): boolean {
  if ("absent" in a) return "absent" in b ? a.absent === b.absent : "not" in b || !a.absent;
  if ("absent" in b) return mayOverlap(b, a);
  const [ours, theirs] = [a, b].map((one) => valuesOf(one)?.map((value) => String(value).toLowerCase()));
  return !ours || !theirs || ours.some((value) => theirs.includes(value));
}

/** Whether every argument that met `before` meets `after`. */
function implies(beforeCondition: Condition, afterCondition: Condition): boolean {
  const before = asOperator(beforeCondition);
  const after = asOperator(afterCondition);
  if ("not" in after) {
    return "not" in before ? implies(after.not, before.not) : !mayOverlap(before, asOperator(after.not));
  }
  if ("absent" in after) {
    return "absent" in before ? before.absent === after.absent : !after.absent && !("not" in before);
  }
  if ("is" in after) return "is" in before && isSubset(before.is, after.is);
  if ("in" in after) return "in" in before && isSubset(before.in, after.in);
  const wanted = after.any_case.map((text) => text.toLowerCase());
  return valuesOf(before)?.every((value) => typeof value === "string" && wanted.includes(value.toLowerCase())) ?? false;
}

/** One word matches every name that ends in it. With conditions, that is not proved. */
function coversName({ name }: CallPattern, after: CallPattern): boolean {
  const lastWord = /^(\w+)?(\.\w+)*\.(\w+)$/.exec(name)?.[3];
  return name === after.name || (lastWord === after.name && !after.where && !after.builtin);
}

function coversCall(before: CallPattern, after: CallPattern): boolean {
  if (!coversName(before, after) || (after.builtin && !before.builtin)) return false;
  if (after.unless_constant && after.unless_constant !== before.unless_constant) return false;
  if (after.if_imported && after.if_imported !== before.if_imported) return false;
  if (before.set_to !== undefined || after.set_to !== undefined) {
    const losesNotes = after.undecided === "ignore" && before.undecided !== "ignore";
    return before.set_to !== undefined && after.set_to !== undefined && before.name === after.name && !losesNotes &&
      implies(before.set_to, after.set_to);
  }
  const conditions = Object.entries(after.where ?? {});
  if (conditions.length > 0 && after.undecided === "ignore" && before.undecided !== "ignore") return false;
  return conditions.every(([key, condition]) => {
    const earlier = before.where?.[key];
    return earlier !== undefined && implies(earlier, condition);
  });
}

/** An entry covers its submodules. Only Python surely starts one with a dot: `lodash.merge` is a package of its own. */
function coversImport(before: string, after: string, isPython: boolean): boolean {
  return before === after || ["/", "::", ...isPython ? ["."] : []].some((joint) => before.startsWith(after + joint));
}

export function lostFromForbidAst(before: ForbidAstSpec, after: ForbidAstSpec, targetPaths: string[]): string[] {
  const isPython = targetPaths.every((glob) => glob.endsWith(".py"));
  return [
    ...before.imports.filter((old) => !after.imports.some((next) => coversImport(old, next, isPython))).map((name) =>
      `the import ${name}`
    ),
    ...before.calls.filter((old) => !after.calls.some((next) => coversCall(old, next))).map(({ name }) =>
      `the call ${name}`
    ),
    ...before.decorators.filter((name) => !after.decorators.includes(name)).map((name) => `the decorator ${name}`),
  ];
}
