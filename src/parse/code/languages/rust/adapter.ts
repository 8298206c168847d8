// The adapter for Rust.
import { memoized } from "../../../../system/collections.ts";
import {
  type Adapter,
  type ArgumentValue,
  byPosition,
  type Call,
  type CallArguments,
  COMPOUND,
  each,
  type Expression,
  implied,
  member,
  NOT_LITERAL,
  positional,
  same,
} from "../../adapter.ts";
import { nearestOf, type Node } from "../../node.ts";
import { blank, numberValue, partsReader, signed, unescape, valueReader } from "../literals.ts";
import { declarations, readExternCrate, readUses, useRoot, usesIn, withoutRaw } from "./bindings.ts";
import { inModule, isModuleBody, isOwnItem, locate, pathRoot, synonyms } from "./modules.ts";
import { isTestCode } from "./test_code.ts";
import {
  acrossTurbofish,
  argumentsAfter,
  gapAfter,
  gapBefore,
  isToken,
  namesAttribute,
  splitArguments,
} from "./tokens.ts";

// Rust's arguments and literals.

function numberOf({ text }: Node): ArgumentValue {
  return numberValue(text.replace(text.startsWith("0x") ? /[iu](\d+|size)$/ : /[iuf](\d+|size)$/, ""));
}

/** A backslash at the end of a line also drops the next line's indentation. */
function stringOf({ text }: Node): ArgumentValue {
  return unescape(text.replace(/^[bc]/, "").slice(1, -1).replace(/(?<!\\)\\\r?\n\s*/g, ""));
}

function unwrap(expression: Node | undefined): Node | undefined {
  let node = expression;
  while (node && /^(parenthesized|reference)_expression$/.test(node.type)) node = node.children.at(-1);
  return node;
}

const valueOf = valueReader({
  literals: {
    boolean_literal: ({ text }) => text === "true",
    identifier: ({ text }) => text === "None" ? null : NOT_LITERAL,
    raw_string_literal: ({ text }) => text.slice(text.indexOf('"') + 1, text.lastIndexOf('"')),
    ...each("string_literal char_literal", stringOf),
    ...each("integer_literal float_literal", numberOf),
    ...each("array_expression tuple_expression closure_expression struct_expression", COMPOUND),
  },
  unary: "unary_expression",
  unwrap,
});

function readArguments(list: Node | undefined): CallArguments {
  const nodes = list?.children.filter((child) => child.type !== "attribute_item") ?? [];
  return { ...positional(nodes.map(valueOf)), nodes: byPosition(nodes) };
}

function tokensValue([token, ...more]: Node[]): ArgumentValue {
  if (!token || more.length > 0) return NOT_LITERAL;
  const operator = gapBefore(token).replace(/^[([{,=]\s*/, "");
  return operator === "" || operator === "&" ? valueOf(token) : signed(operator, valueOf(token));
}

function readTokenArguments(tree: Node | undefined): CallArguments {
  const args = positional([]);
  for (const tokens of tree ? splitArguments(tree) : []) {
    const [first, second] = tokens;
    if (first?.type === "token_repetition") args.morePositional = true;
    else if (first && second && gapBefore(second) === "=") args.named.set(first.text, tokensValue(tokens.slice(1)));
    else if (!args.morePositional) args.positional.push(tokensValue(tokens));
  }
  return args;
}

// What a node names, calls or imports.

const PATHS = new Set(["scoped_identifier", "scoped_type_identifier"]);
const MODULE_KEYWORDS = /^(self|super|\$?crate)(::super)*$/;
const LONGEST_QUALIFIER = 80;
/** What stands before `::` in a method's path, as in `Option::unwrap` or `str::parse`. */
const TYPE_NAME = /(^|:)([A-Z]\w*|str|char|bool|[iuf](\d+|size))$|>$/;

const nearestUse = nearestOf("use_declaration", "extern_crate_declaration");

/** `qualifier::name`, or `::name` with no qualifier. */
function pathStep(qualifier: Node | undefined, token: Node): Expression {
  const name = withoutRaw(token.text);
  if (!qualifier) return { kind: "known", meaning: implied(name) };
  const written = qualifier.source.slice(Math.max(qualifier.start, qualifier.end - LONGEST_QUALIFIER), qualifier.end);
  if (MODULE_KEYWORDS.test(written)) return inModule(written.replace("$", "").split("::"), name, token);
  return { kind: "member", object: qualifier, name, token, isMethod: TYPE_NAME.test(written) };
}

function tokenExpression(token: Node): Expression | undefined {
  const before = gapBefore(token);
  const after = gapAfter(token);
  const name = withoutRaw(token.text);
  if (/(?<!\.)\.$/.test(before)) return member(undefined, token, name);
  if (/>\s*::$/.test(before)) return member(acrossTurbofish(token, "previous"), token, name);
  if (before.endsWith("::")) return pathStep(before === "::" ? token.previous : undefined, token);
  const isRoot = after.startsWith("::") && (/^[A-Z]/.test(name) || !/^::\s*</.test(after));
  return isRoot ? pathRoot(name) : { kind: "name", name, space: after === "!" ? "macro" : "value" };
}

function nameExpression(node: Node): Expression | undefined {
  const root = useRoot(node);
  if (root || nearestUse(node)) return root;
  if (isToken(node)) return tokenExpression(node);
  const name = withoutRaw(node.text);
  const holder = node.parent?.type ?? "";
  if (PATHS.has(holder)) return node.parent?.field("path") === node ? pathRoot(name) : undefined;
  if (holder === "macro_invocation" || holder === "attribute") return { kind: "name", name, space: "macro" };
  return { kind: "name", name, space: node.type === "type_identifier" ? "type" : "value" };
}

function expression(node: Node): Expression | undefined {
  switch (node.type) {
    case "identifier":
    case "type_identifier":
      return nameExpression(node);
    case "self":
      return useRoot(node) ?? { kind: "name", name: "self", space: "value" };
    case "scoped_identifier":
    case "scoped_type_identifier": {
      const name = node.field("name");
      return name && !nearestUse(node) ? pathStep(node.field("path"), name) : undefined;
    }
    case "field_expression":
      return member(node.field("value"), node.field("field"), withoutRaw(node.field("field")?.text ?? ""));
    case "parenthesized_expression":
    case "generic_function":
    case "generic_type":
    case "generic_type_with_turbofish":
    case "bracketed_type":
    case "type_cast_expression":
      return same(node.children[0]);
    case "qualified_type":
      return same(node.field("type"), node.field("alias"));
    default:
      return useRoot(node);
  }
}

function call(callee: Node): Call | undefined {
  const holder = callee.parent;
  if (callee.isField("call_expression", "function")) {
    return { arguments: () => readArguments(holder?.field("arguments")) };
  }
  if (callee.isField("macro_invocation", "macro")) {
    return { isMacro: true, arguments: () => readTokenArguments(holder?.child("token_tree")) };
  }
  const tokens = isToken(callee) ? argumentsAfter(callee) : undefined;
  return tokens && { isMacro: tokens.isMacro, arguments: () => readTokenArguments(tokens.tree) };
}

const usesAllOfSuper = memoized((module: Node) =>
  module.children.filter((child) => child.type === "use_declaration").flatMap(usesIn)
    .some(({ name, path }) => name === "*" && path.every((part) => part.name === "super"))
);

function repair(text: string): string {
  return text
    .replace(/\bunsafe(?= +extern\s*(?:"[\w-]+"\s*)?\{)|\bsafe(?= +(?:fn|static)\b)|~|\$(?=\s*[)\]},;])/g, blank)
    .replace(/(?<=&)raw\b(?! +(?:const|mut)\b)|\bstr(?=!\s*[[({])/g, (name) => name.toUpperCase())
    .replace(/(?<=\w<|\w<\w{1,40}, )-(?=\d+[,>])|(?<=\bdyn )'\w+ \+/g, blank);
}

export const rust: Adapter = {
  declarations,
  imports: { use_declaration: readUses, token_tree: readUses, extern_crate_declaration: readExternCrate },
  // A closure sees the bindings that stand where it is written, so it is not among these.
  functions: new Set(["function_item"]),
  expression,
  call,
  madeOf: partsReader({ plain: "string_literal raw_string_literal", joining: "array_expression reference_expression" }),
  // A name may be borrowed as mutable, or set inside a macro.
  mayChangeUnseen: () => true,
  isTestCode,
  decorator(name) {
    if (name.parent?.type === "attribute") return name.previous ? undefined : name.parent.parent;
    return isToken(name) && namesAttribute(name) ? name : undefined;
  },
  // An inline module sees nothing around it, unless it says `use super::*`.
  isolates: (scope) => isModuleBody(scope) && !usesAllOfSuper(scope),
  isOwnItem,
  synonyms,
  locate,
  // Among a macro's tokens these names would be keywords, which have no node.
  prepare: (text) => text.replace(/\b(?:default|union|gen)(?=\(|::)/g, (name) => name.toUpperCase()),
  repair,
};
