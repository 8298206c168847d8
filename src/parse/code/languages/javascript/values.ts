// JavaScript's arguments and literals.
import { type ArgumentValue, byPosition, type CallArguments, COMPOUND, each, NOT_LITERAL } from "../../adapter.ts";
import type { Node } from "../../node.ts";
import { numberValue, plainName, unescape, valueReader } from "../literals.ts";

const WRAPPERS = new Set(["parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"]);

/** What parentheses or a cast hold. */
export function wrapped(node: Node): Node | undefined {
  return node.type === "type_assertion" ? node.children[1] : WRAPPERS.has(node.type) ? node.children[0] : undefined;
}

export function unwrap(node: Node | undefined): Node | undefined {
  for (let inner = node && wrapped(node); inner; inner = wrapped(inner)) node = inner;
  return node;
}

function stringOf(node: Node): ArgumentValue {
  return node.child("template_substitution") ? NOT_LITERAL : unescape(node.text.slice(1, -1));
}

const literalOf = valueReader({
  literals: {
    true: true,
    false: false,
    null: null,
    undefined: null,
    number: ({ text }) => numberValue(text.replace(/n$/, ""), true),
    ...each("string template_string", stringOf),
    ...each("object array regex arrow_function function_expression class", COMPOUND),
  },
  unary: "unary_expression",
  unwrap,
});

export function valueOf(expression: Node | undefined): ArgumentValue {
  const node = unwrap(expression);
  // Minified code writes `!0` for `true`.
  const negated = node?.type === "unary_expression" && node.text[0] === "!" && literalOf(node.field("argument"));
  return typeof negated === "number" ? !negated : literalOf(node);
}

/** A string that names a module or a member. */
export function nameIn(node: Node | undefined): string | undefined {
  return node && plainName(valueOf(node), node.text);
}

/** The name of a property, or of an import's specifier. */
export function propertyName(key: Node | undefined): string | undefined {
  if (key?.type === "computed_property_name") return nameIn(key.children[0]);
  return key?.type === "string" ? nameIn(key) : key?.text;
}

/** An object literal stands in for keyword arguments. */
function addOptions(args: CallArguments, object: Node): void {
  for (const property of object.children) {
    const isShorthand = property.type === "shorthand_property_identifier";
    const key = isShorthand ? property.text : propertyName(property.field("key") ?? property.field("name"));
    if (key !== undefined) {
      args.named.set(key, valueOf(property.field("value")));
      args.nodes?.set(key, property.field("value"));
      continue;
    }
    // A spread or a computed key may replace what stands before it.
    args.moreNamed = true;
    for (const name of args.named.keys()) {
      args.named.set(name, NOT_LITERAL);
      args.nodes?.delete(name);
    }
  }
}

export function readArguments(nodes: readonly Node[]): CallArguments {
  const args: CallArguments = { positional: [], named: new Map(), nodes: byPosition(nodes) };
  for (const node of nodes) {
    const inner = unwrap(node);
    if (node.type === "spread_element") args.morePositional = args.moreNamed = true;
    else if (!args.morePositional) args.positional.push(valueOf(node));
    if (inner?.type === "object") addOptions(args, inner);
  }
  // Options that are not written out may be in any later argument, or in the only one.
  const hasOptions = nodes.some((node) => unwrap(node)?.type === "object");
  const mayBeOptions = (node: Node) => valueOf(node) === NOT_LITERAL && node.type !== "template_string";
  if (!hasOptions && nodes.slice(nodes.length > 1 ? 1 : 0).some(mayBeOptions)) args.moreNamed = true;
  return args;
}
