// JSON as people save it. Keep this module off the hook path: it loads a parser.
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { UserError } from "./errors.ts";
import { Lines } from "./text.ts";

/** Accepts comments and trailing commas. Refuses a key that stands twice, since readers disagree on which wins. */
export function parseUserJson(text: string, name: string): unknown {
  const refuse = (offset: number, problem: string): never => {
    const { line, column } = new Lines(text).positionAt(offset);
    throw new UserError(`${name}:${line}:${column} is not valid JSON: ${problem}`, {
      hint: `Correct that place in ${name}.`,
    });
  };
  const valueOf = (node: Node): unknown => {
    if (node.type === "array") return (node.children ?? []).map(valueOf);
    if (node.type !== "object") return node.value;
    const entries = new Map<string, unknown>();
    for (const [key, value] of (node.children ?? []).map((property) => property.children ?? [])) {
      if (!key || !value) continue;
      if (entries.has(key.value)) refuse(key.offset, `the key "${key.value}" stands twice`);
      entries.set(key.value, valueOf(value));
    }
    return Object.fromEntries(entries);
  };

  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) refuse(error.offset, printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&").toLowerCase());
  return tree && valueOf(tree);
}
