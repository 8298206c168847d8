// A macro's arguments, a `macro_rules!` body and an attribute's arguments are flat tokens. Paths, calls and attributes
// among them are told from the punctuation around a name.
import { nearest, type Node } from "../node.ts";

const WRAPPING_ATTRIBUTES = new Set(["derive", "unsafe", "cfg_attr"]);
export const COMMENTS = /\/\/.*|\/\*[^]*?\*\//g;

export function isToken(node: Node): boolean {
  return node.parent?.type === "token_tree" || node.parent?.type === "token_repetition";
}

function between(node: Node, start: number | undefined, end: number | undefined): string {
  return node.source.slice(start, end).replace(COMMENTS, " ").trim();
}

/** The keywords and punctuation between a token and the named one before it. */
export function gapBefore(token: Node): string {
  return between(token, token.previous?.end ?? token.parent?.start, token.start);
}

export function gapAfter(token: Node): string {
  return between(token, token.end, token.next?.start ?? token.parent?.end);
}

const LONGEST_TURBOFISH = 32;

/** The token at the other side of the `::<...>` that starts after this one, or that ends before it. */
export function acrossTurbofish(token: Node, direction: "next" | "previous"): Node | undefined {
  let depth = 0;
  let at: Node | undefined = token;
  for (let count = 0; at && count < LONGEST_TURBOFISH; count++) {
    const gap = (direction === "next" ? gapAfter(at) : gapBefore(at)).replaceAll("->", "");
    depth += gap.split("<").length - gap.split(">").length;
    at = at[direction];
    if (depth === 0) return direction === "previous" || gap.endsWith(">") ? at : undefined;
  }
  return undefined;
}

function isAttributeBrackets(node: Node): boolean {
  return node.type === "token_tree" && /#!?\[$/.test(node.source.slice(Math.max(0, node.start - 2), node.start + 1));
}

const nearestAttribute = nearest((node) => node.type === "attribute" || isAttributeBrackets(node));

/** The arguments, if this token is called. */
export function argumentsAfter(token: Node): { tree: Node; isMacro: boolean } | undefined {
  const gap = gapAfter(token);
  const next = gap === "" || gap === "!" ? token.next : undefined;
  const tree = /^::\s*</.test(gap) ? acrossTurbofish(token, "next") : next;
  if (tree?.type !== "token_tree" || /\b(fn|struct)$/.test(gapBefore(token))) return undefined;
  if (gap === "!") return { tree, isMacro: true };
  return tree.source[tree.start] === "(" && !nearestAttribute(token) ? { tree, isMacro: false } : undefined;
}

/** The tokens of each argument. */
export function splitArguments(tree: Node): Node[][] {
  const groups: Node[][] = [];
  for (const token of tree.children) {
    if (groups.length === 0 || gapBefore(token).includes(",")) groups.push([]);
    groups.at(-1)?.push(token);
  }
  return groups;
}

/** Whether this token ends the name of an attribute that is written in a macro, or inside `derive` and the like. */
export function namesAttribute(token: Node): boolean {
  if (gapAfter(token).startsWith("::")) return false;
  let first = token;
  while (first.previous && gapBefore(first) === "::") first = first.previous;
  for (let tree = first.parent; tree && /[[(,]\s*(::)?$/.test(gapBefore(first)); tree = first.parent) {
    if (isAttributeBrackets(tree)) return true;
    // `unsafe` is a keyword, so among tokens it has no node.
    const isUnsafe = gapBefore(tree).endsWith("unsafe");
    const wrapper = isUnsafe ? "unsafe" : tree.previous?.text ?? "";
    // The first argument of `cfg_attr` is its condition.
    if (!WRAPPING_ATTRIBUTES.has(wrapper) || (wrapper === "cfg_attr" && !first.previous)) return false;
    if (tree.parent?.type === "attribute") return true;
    if (isUnsafe || !tree.previous) return nearestAttribute(tree) !== undefined;
    first = tree.previous;
  }
  return false;
}
