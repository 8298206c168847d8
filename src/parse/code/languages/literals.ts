// Spellings of literals that most languages share.
import { type ArgumentValue, NOT_LITERAL } from "../adapter.ts";
import type { Node } from "../node.ts";

const SIMPLE_ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const ESCAPE = /\\(?:x(\p{AHex}{2})|u\{([\p{AHex}_]+)\}|u(\p{AHex}{4})|U(\p{AHex}{8})|([0-7]{1,3})|(\r\n?|\n)|(.))/gsu;

/** Reads backslash escapes. An unknown one loses its backslash, unless `keepUnknown`. */
export function unescape(body: string, keepUnknown = false): string {
  return body.replace(ESCAPE, (whole, ...groups: (string | undefined)[]) => {
    const [byte, braced, short, long, octal, lineEnd, other = ""] = groups;
    if (lineEnd) return "";
    const hex = (byte ?? braced ?? short ?? long)?.replaceAll("_", "");
    const code = hex ? parseInt(hex, 16) : octal ? parseInt(octal, 8) : undefined;
    if (code !== undefined) return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
    return SIMPLE_ESCAPES[other] ?? (keepUnknown && !`\\'"`.includes(other) ? whole : other);
  });
}

/** A number in any base, with `_` between digits. With `legacyOctal`, a leading zero means base 8. */
export function numberValue(text: string, legacyOctal = false): ArgumentValue {
  const digits = text.replaceAll("_", "");
  const value = legacyOctal && /^0[0-7]+$/.test(digits) ? parseInt(digits, 8) : Number(digits);
  return Number.isNaN(value) ? NOT_LITERAL : value;
}

/** Applies a unary operator, of which only the signs keep a literal. */
export function signed(operator: string | undefined, value: ArgumentValue): ArgumentValue {
  if (typeof value !== "number") return NOT_LITERAL;
  return operator === "-" ? -value : operator === "+" ? value : NOT_LITERAL;
}

/** A string that names something counts only when it is written plainly, since names are searched for as text. */
export function plainName(value: ArgumentValue | undefined, text: string): string | undefined {
  return typeof value === "string" && text.includes(value) ? value : undefined;
}

/** Spaces in place of a text, with its line ends kept. */
export function blank(text: string): string {
  return text.replace(/[^\r\n]/g, " ");
}

/** A number with a suffix for its type, as in `10L` and `1.5f`. */
export function suffixedNumber(text: string, legacyOctal = false): ArgumentValue {
  return numberValue(text.replace(/^0x/i.test(text) ? /[lu]+$/i : /[dflmu]+$/i, ""), legacyOctal);
}

/** The lines between a literal's delimiters, without the indentation that they share. */
export function dedent(body: string): string {
  const lines = body.split(/\r?\n/).slice(1);
  const indents = lines.filter((line, index) => line.trim() || index === lines.length - 1)
    .map((line) => line.search(/\S|$/));
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines.map((line) => line.slice(shared)).join("\n");
}

export function withoutParentheses(expression: Node | undefined): Node | undefined {
  let node = expression;
  while (node?.type === "parenthesized_expression") node = node.children[0];
  return node;
}

/** Makes an adapter's `madeOf`, from the node types of its plain literals and of what only joins its children. */
export function partsReader(types: Record<"plain" | "joining", string>): (node: Node) => Node[] | undefined {
  const [plain, joining] = [types.plain.split(" "), types.joining.split(" ")];
  return (node) => plain.includes(node.type) ? [] : joining.includes(node.type) ? node.children : undefined;
}

interface LiteralSyntax {
  /** By node type: the literal's value, or how to read it. */
  literals: Record<string, ArgumentValue | ((node: Node) => ArgumentValue)>;
  /** The node type of `-1`. */
  unary: string;
  /** Looks through what leaves a value as it is. The default is `withoutParentheses`. */
  unwrap?(node: Node | undefined): Node | undefined;
}

/** Makes a language's reader of values. Whatever is not one of its literals is `NOT_LITERAL`. */
export function valueReader(syntax: LiteralSyntax): (expression: Node | undefined) => ArgumentValue {
  const { literals, unary, unwrap = withoutParentheses } = syntax;
  const read = (node: Node | undefined): ArgumentValue => {
    const literal = node && literals[node.type];
    if (!node || literal === undefined) return NOT_LITERAL;
    return typeof literal === "function" ? literal(node) : literal;
  };
  return (expression) => {
    const node = unwrap(expression);
    return node?.type === unary ? signed(node.text[0], read(unwrap(node.children.at(-1)))) : read(node);
  };
}
