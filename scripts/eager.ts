// Makes V8 compile a chunk's functions along with the chunk. Deno stores its code cache before a module has run, so
// a function that V8 leaves for its first call is compiled again in every process.
import { type AnyNode, parse } from "acorn";

function isNode(value: unknown): value is AnyNode {
  return typeof (value as AnyNode | null)?.type === "string";
}

function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node).flat().filter(isNode).sort((a, b) => a.start - b.start);
}

/** A method is no expression of its own, so it cannot stand in parentheses. */
function isFunctionValue(node: AnyNode, parent: AnyNode): boolean {
  const isMethod = parent.type === "MethodDefinition" ||
    (parent.type === "Property" && (parent.method || parent.kind !== "init"));
  return node.type === "ArrowFunctionExpression" || (node.type === "FunctionExpression" && !isMethod);
}

/** As in `() => import("./a.ts")`. Of a table of these, a process calls one or none. */
function isLoader(node: AnyNode, text: string): boolean {
  return node.type === "ArrowFunctionExpression" && node.expression && text.includes("import(");
}

/** A class's method becomes a function that the class assigns. No static field may call it before that. */
function asStaticBlock(node: AnyNode, parent: AnyNode, code: string): string | undefined {
  if (node.type !== "MethodDefinition" || parent.type !== "ClassBody") return undefined;
  const { kind, key, computed, value } = node;
  const hasStatics = parent.body.some((member) => member.type === "StaticBlock" || member.static);
  if (kind !== "method" || key.type !== "Identifier" || computed || hasStatics) return undefined;
  const text = rewritten(value, code);
  if (/\bsuper\b/.test(text)) return undefined;
  const keyword = `${value.async ? "async " : ""}function${value.generator ? "*" : ""}`;
  return `static{this.prototype.${key.name}=(${keyword}${text})}`;
}

function rewritten(node: AnyNode, code: string): string {
  let text = "";
  let done = node.start;
  for (const child of childrenOf(node)) {
    if (child.start < done) continue; // the key and value of `{ name }` are one stretch of text
    const inner = asStaticBlock(child, node, code) ?? rewritten(child, code);
    text += code.slice(done, child.start) +
      (isFunctionValue(child, node) && !isLoader(child, inner) ? `(${inner})` : inner);
    done = child.end;
  }
  return text + code.slice(done, node.end);
}

/**
 * V8 takes parentheses around a function as the sign that it is about to be called. Declarations become such
 * expressions and move to the top, which keeps them hoisted: esbuild's chunks never import each other in a circle.
 */
export function compiledEagerly(code: string): string {
  const functions: string[] = [];
  const rest: string[] = [];
  for (const statement of parse(code, { ecmaVersion: "latest", sourceType: "module" }).body) {
    const text = rewritten(statement, code);
    if (statement.type === "FunctionDeclaration") {
      // Without its own name, which would hide the variable from a function that replaces itself.
      const { name, start, end } = statement.id;
      functions.push(`var ${name}=(${text.slice(0, start - statement.start)}${text.slice(end - statement.start)});`);
    } else rest.push(text);
  }
  return [...functions, ...rest].join("\n");
}
