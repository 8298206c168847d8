// Edits to a JSON text that touch no other byte, and where removing undoes adding. The text must parse.
import { findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";
import { lineEndOf } from "./lines.ts";

const UP_TO_COMMA = /^(?:\s|\/\/.*\r?\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/;
const COMMENTS_TO_LINE_END = /^(?:[ \t]*\/\*(?:[^*\n]|\*(?!\/))*\*\/)*(?:[ \t]*\/\/.*)?/;

export function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  return tree && findNodeAtLocation(tree, path);
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

export function nodeText(text: string, node: Node): string {
  return text.slice(node.offset, endOf(node));
}

export function withSource(text: string, node: Node, source: string): string {
  return text.slice(0, node.offset) + source + text.slice(endOf(node));
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function rendered(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEndOf(text) + indent);
}

/** Just after the comma that follows `offset`, if one does. */
function afterComma(text: string, offset: number): number | undefined {
  const gap = UP_TO_COMMA.exec(text.slice(offset))?.[0];
  return gap === undefined ? undefined : offset + gap.length;
}

export function withValue(text: string, node: Node, value: unknown): string {
  return withSource(text, node, rendered(text, value, indentAt(text, node.offset)));
}

/** Appends to a list or, with a key, to an object. */
export function withMember(text: string, parent: Node, { key, value }: { key?: string; value: unknown }): string {
  const eol = lineEndOf(text);
  const last = parent.children?.at(-1);
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const outer = indentAt(text, parent.offset);
  const indent = last ? indentAt(text, last.offset) : outer + indentUnit(text);
  const isInline = last && !text.slice(parent.offset, last.offset).includes("\n");
  const member = isInline ? ` ${label}${JSON.stringify(value)}` : eol + indent + label + rendered(text, value, indent);
  if (!last) {
    return withSource(
      text,
      parent,
      `${nodeText(text, parent).slice(0, -1).trimEnd()}${member}${eol}${outer}${text[endOf(parent) - 1]}`,
    );
  }
  const trailing = afterComma(text, endOf(last));
  const from = trailing ?? endOf(last);
  // A comment beside the last member stays beside it.
  const comments = isInline ? "" : COMMENTS_TO_LINE_END.exec(text.slice(from))?.[0] ?? "";
  return text.slice(0, from) + (trailing ? `${comments}${member},` : `,${comments}${member}`) +
    text.slice(from + comments.length);
}

export function withoutMember(text: string, node: Node): string {
  const member = node.parent?.type === "property" ? node.parent : node;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = afterComma(text, endOf(member));
  const after = comma ? text.slice(endOf(member), comma - 1) + text.slice(comma) : text.slice(endOf(member));
  const head = text.slice(0, member.offset).replace(/(?<![ \t])[ \t]+$/, "");
  // Joining lines could put what follows inside a line comment.
  const gap = head.slice(previous ? endOf(previous) : member.parent?.offset);
  const before = /^[ \t]*\r?\n/.test(after) || !gap.includes("//") ? head.replace(/\r?\n$/, "") : head;
  const spare = previous && !comma ? afterComma(before, endOf(previous)) : undefined;
  return (spare ? before.slice(0, spare - 1) + before.slice(spare) : before) + after;
}
