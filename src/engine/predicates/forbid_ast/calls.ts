// Finds forbidden calls and decorators, from the places where their last word, or an alias of it, is spelled.
import { type ArgumentValue, type CallArguments, type NameBinding, NOT_LITERAL } from "../../../parse/code/adapter.ts";
import { nearest, type Node, pastParentheses } from "../../../parse/code/node.ts";
import type { Condition } from "../../../rules/predicates/forbid_ast.ts";
import type { Hit } from "../../check.ts";
import { inputsOf, takesOnlyConstants } from "./inputs.ts";
import { compile, type Pattern } from "./patterns.ts";
import { usesOf } from "./predicate.ts";
import { firstLine, isNamed, mayHide, overflow, type Search, spanOf, violation } from "./search.ts";

/** A call at the end of a longer chain is known only by its whole text. */
const LONGEST_HEAD = 500;

/** Adds the aliases that it finds to `watched`. */
export function findCalls(pattern: Pattern, watched: Set<string>, search: Search): Hit[] {
  const { names } = search;
  const hits: Hit[] = [];
  const seen = new Set<Node>();
  // A set's loop also visits what is added meanwhile.
  for (const word of watched) {
    for (const offset of usesOf(search.file, pattern, word)) {
      const token = names.scopes.nodeAt(offset);
      if (token.isComment) continue;
      for (const binding of names.scopes.declaredAround(token, seen)) {
        if (!watched.has(binding.name) && isAlias(binding, pattern, search)) watched.add(binding.name);
      }
      const node = names.spelledBy(token) ?? loadedBy(token, search);
      const hit = node && judge(node, pattern, search);
      if (hit) hits.push(hit);
    }
  }
  return hits;
}

function isAlias(binding: NameBinding, pattern: Pattern, search: Search): boolean {
  if (binding.name === "*" || (binding.module === undefined && !binding.value)) return false;
  return search.names.valuesOf(binding).some((value) => isNamed(pattern, value, search) || mayHide(pattern, value));
}

/** The dynamic import whose module's name holds this token, as in `require("rimraf")(path)`. */
export function loadedBy(token: Node, { names }: Search): Node | undefined {
  let node = token.parent;
  for (let depth = 0; node && depth < 4; depth++, node = pastParentheses(node)) {
    const expression = names.expression(node);
    if (expression?.kind === "result") return expression.callee.holds(token.start) ? undefined : node;
    if (expression?.kind === "known") return node;
  }
  return undefined;
}

function refersTo(node: Node, pattern: Pattern, search: Search): boolean {
  const expression = search.names.expression(node);
  if (pattern.form === "method" && expression?.kind === "member") {
    return expression.isMethod !== false && isSpelled(node, pattern.parts, search);
  }
  // `self` and `cls` are parameters, which stand for nothing but their spelling.
  const isBySpelling = pattern.form === "bare" ||
    (pattern.form === "qualified" && /^(self|cls)$/.test(pattern.parts[0] ?? ""));
  if (isBySpelling && isSpelled(node, pattern.parts, search)) return true;
  return search.names.meanings(node).some((meaning) => isNamed(pattern, meaning, search));
}

/** Whether the expression, as written, ends in these names. */
function isSpelled(node: Node, parts: string[], { names }: Search): boolean {
  let at: Node | undefined = node;
  for (const part of [...parts].reverse()) {
    const expression: ReturnType<typeof names.expression> = at && names.expression(at);
    if (!expression || !("name" in expression) || expression.name !== part) return false;
    at = expression.kind === "member" ? expression.object : undefined;
  }
  return true;
}

function judge(node: Node, pattern: Pattern, search: Search): Hit | undefined {
  const { names } = search;
  if (pattern.set_to !== undefined) return judgeAssignment(node, pattern.set_to, pattern, search);
  const isDecorator = pattern.kind === "decorator";
  const used = isDecorator ? names.decoratorNameAround(node) : names.calleeAround(node);
  if (!used) return undefined;
  const isSure = refersTo(node, pattern, search);
  if (!isSure && !names.meanings(node).some((meaning) => mayHide(pattern, meaning))) return undefined;
  const hit = (isDecorator ? judgeDecorator : judgeCall)({ node, used }, pattern, search);
  return hit?.kind === "violation" && !isSure ? overflow(pattern, hit) : hit;
}

function judgeAssignment(target: Node, condition: Condition, pattern: Pattern, search: Search): Hit | undefined {
  if (!refersTo(target, pattern, search)) return undefined;
  const span = spanOf(target, search);
  if (!search.adapter.assigned) {
    const message = `Cannot check this against '${pattern.name}': assignments are not read in this language`;
    return { ...span, kind: "unverified", reason: "other_language", message };
  }
  const args = search.adapter.assigned(target);
  const verdict = args ? holds(condition, argumentFor("#0", args), search) : false;
  if (verdict === false || (!verdict && pattern.undecided === "ignore")) return undefined;
  const hit = violation(pattern, span, { start: target.start, end: args?.nodes?.get("#0")?.end ?? target.end });
  return verdict
    ? { ...hit, message: `Forbidden assignment to '${pattern.word}' matched rule forbid_ast.calls` }
    : { ...hit, kind: "undecided", message: `Assignment to '${pattern.word}' may be forbidden: cannot tell its value` };
}

/** A forbidden name, and the expression that is called or applied: the name itself, or parentheses around it. */
interface Use {
  node: Node;
  used: Node;
}

function judgeDecorator({ node, used }: Use, pattern: Pattern, { adapter }: Search): Hit | undefined {
  const decorator = adapter.decorator?.(used);
  return decorator && violation(pattern, firstLine(node.source, { start: decorator.start, end: node.end }), decorator);
}

/** Definitions have a name and a body in every grammar. So has a function that is the value of a variable. */
const nearestSymbol = nearest((node) => {
  const hasBody = (node.field("body") ?? node.field("value")?.field("body")) !== undefined;
  return hasBody && node.field("name") !== undefined;
});

/** An entry with only conditions has its danger in those. A plain ban does not say where, so it may be anywhere. */
function dangersOf(callee: Node, args: CallArguments, pattern: Pattern, search: Search): string[] | undefined {
  if (pattern.unless_constant) return inputsOf(pattern.unless_constant, callee, args, search);
  if (pattern.where) return [];
  const inputs = inputsOf(["#0..", ...args.named.keys()].join("|"), callee, args, search);
  // The first argument says what the call is about, even where it is a constant.
  const [first] = args.positional;
  return inputs && [...inputs, ...typeof first === "symbol" ? [] : [`first ${first}`], ...args.moreNamed ? ["**"] : []];
}

function identityOf(callee: Node, args: CallArguments, pattern: Pattern, search: Search): Hit["identity"] {
  const inputs = dangersOf(callee, args, pattern, search);
  const symbols: (string | undefined)[] = [];
  for (let at = nearestSymbol(callee); at; at = nearestSymbol(at.parent)) symbols.push(at.field("name")?.text);
  const head = callee.end - callee.start <= LONGEST_HEAD ? callee.text : undefined;
  return inputs && head ? { head: [head, ...symbols].join("|"), inputs } : undefined;
}

function judgeCall({ node, used }: Use, pattern: Pattern, search: Search): Hit | undefined {
  const { where, name, undecided, unless_constant } = pattern;
  const call = search.adapter.call(used);
  if (!call || Boolean(call.isMacro) !== pattern.isMacro || (call.isLiteral && !where)) return undefined;
  const hit = violation(pattern, spanOf(node, search), used.parent);
  const verdict = where ? judgeArguments(where, call.arguments(), search) : true;
  if (verdict === false) return undefined;
  if (unless_constant && takesOnlyConstants(unless_constant, used, call.arguments(), search)) return undefined;
  if (verdict) return { ...hit, identity: identityOf(used, call.arguments(), pattern, search) };
  if (undecided === "ignore") return undefined;
  const keys = Object.keys(where ?? {}).join(", ");
  return {
    ...hit,
    kind: "undecided",
    message: `Call '${name}' may be forbidden: cannot tell its arguments (${keys}) from the source`,
  };
}

// Judges a call's arguments against `where`. Undefined stands for "cannot be decided".

const ABSENT = Symbol("absent");
/** A splat may or may not supply it. */
const HIDDEN = Symbol("hidden");

interface Argument {
  value: ArgumentValue | typeof ABSENT | typeof HIDDEN;
  node?: Node;
  isUntyped?: boolean;
}

function argumentFor(key: string, args: CallArguments): Argument {
  let missing: Argument["value"] = ABSENT;
  for (const name of key.split("|").map((alternative) => alternative.trim())) {
    const isPosition = /^#\d+$/.test(name);
    const value = isPosition ? args.positional[Number(name.slice(1))] : args.named.get(name);
    if (value !== undefined) return { value, node: args.nodes?.get(name), isUntyped: args.isUntyped };
    if (isPosition ? args.morePositional : args.moreNamed) missing = HIDDEN;
  }
  return { value: missing };
}

/** Whether an expression is one of these constants, under any alias. A value of the file's own could be anything. */
function isOneOf(constants: string[], node: Node, search: Search): boolean | undefined {
  const patterns = constants.map((name) => compile("call", { name }, search.language));
  const verdicts = search.names.meanings(node).map((meaning) => {
    const matches = patterns.some((pattern) => isNamed(pattern, meaning, search));
    return { meaning, verdict: matches || (meaning.origin === "import" ? false : undefined) };
  });
  // Of the star imports that could supply a name, the one that is known to have it does.
  if (verdicts.some(({ meaning, verdict }) => meaning.implicit && verdict)) return true;
  const known = verdicts.filter(({ meaning }) => meaning.origin !== "global" || verdicts.length === 1);
  return known.every(({ verdict }) => verdict === known[0]?.verdict) ? known[0]?.verdict : undefined;
}

function holds(condition: Condition, argument: Argument, search: Search): boolean | undefined {
  const { value, node } = argument;
  if (value === HIDDEN) return undefined;
  if (condition === null || typeof condition !== "object") return holds({ in: [condition] }, argument, search);
  if ("absent" in condition) return condition.absent === (value === ABSENT);
  if ("not" in condition) {
    const inner = holds(condition.not, argument, search);
    return inner === undefined ? undefined : !inner;
  }
  if ("is" in condition) return value === NOT_LITERAL && node && isOneOf(condition.is, node, search);
  if (value === NOT_LITERAL) return undefined;
  if ("in" in condition) return condition.in.some((listed) => (argument.isUntyped ? String(listed) : listed) === value);
  return typeof value === "string" && condition.any_case.some((text) => text.toLowerCase() === value.toLowerCase());
}

function judgeArguments(
  where: Record<string, Condition>,
  args: CallArguments,
  search: Search,
): boolean | undefined {
  const verdicts = Object.entries(where).map(([key, condition]) => holds(condition, argumentFor(key, args), search));
  return verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : true;
}
