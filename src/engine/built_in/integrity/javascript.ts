// Jest, Vitest, Mocha, Jasmine, AVA, Playwright, node:test and Deno.test.
import type { Node } from "../../../parse/code/node.ts";
import { ancestors, calleeOf, type Dialect, namesCheck, type SkipNode, type TestNode } from "./dialect.ts";

const DECLARER = /^(?:Deno\.|t\.(?=test))?([xf]?)(it|test|specify|describe|context|suite)((?:\.\w+)*)$/;
const MODIFIER = new RegExp(
  "^(skip|skipIf|runIf|only|todo|ignore|fixme|fails?|failing|each|for|concurrent|sequential|serial|parallel|describe|" +
    "effect|live|scoped|prop)$",
);
const SKIPPING = /^(skip|skipIf|runIf|only|todo|ignore|fixme|fails?|failing)$/;
const FUNCTIONS = ["arrow_function", "function_expression", "generator_function", "method_definition"];
const THROWING_QUERY =
  /(^|\.)((get|find)(All)?By[A-Z]\w*|waitFor\w*|(deep|strict|not)\w*Equal|equal|ok|throws|rejects)$/;

const isFunction = ({ type }: Node) => FUNCTIONS.includes(type);
const optionName = (member: Node) => (member.field("key") ?? member.field("name"))?.text.replace(/["']/g, "") ?? "";

interface Declaration {
  isGroup: boolean;
  /** Such as `it.skip.each`. */
  chain: string;
  words: string[];
  label?: Node;
  run?: Node;
  options: Node[];
}

/** The dotted names of a callee, through calls: `it.each(table)` is `it.each`. */
function chainOf(callee: Node | undefined): string {
  const names: string[] = [];
  let node = callee;
  while (node && node.type !== "identifier") {
    if (node.type === "member_expression") names.unshift(node.field("property")?.text ?? "");
    else if (node.type === "subscript_expression") names.unshift(node.field("index")?.text.slice(1, -1) ?? "");
    else if (node.type !== "call_expression") return "";
    node = node.field("object") ?? node.field("function");
  }
  return [node?.text, ...names].join(".");
}

function declarationAt(node: Node): Declaration | undefined {
  if (node.type !== "call_expression" || node.isField("call_expression", "function")) return undefined;
  const chain = chainOf(node.field("function"));
  const [, prefix, kind = "", rest = ""] = chain.match(DECLARER) ?? [];
  const words = rest.split(".").slice(1);
  if (!kind || !words.every((word) => MODIFIER.test(word))) return undefined;
  const values = node.field("arguments")?.children ?? [];
  const options = values.filter(({ type }) => type === "object").flatMap(({ children }) => children);
  const option = (key: string) => options.find((member) => optionName(member) === key);
  const [first] = values;
  const run = [...values.slice(1), option("fn")?.field("value"), option("fn"), first].find((v) => v && isFunction(v));
  // The name is an option, the function's own, or the first argument.
  const leading = first === run ? run?.field("name") : first;
  const label = first?.type === "object" ? option("name")?.field("value") : leading;
  const isTitled = label?.type.endsWith("string") && (values.length > 1 || words.includes("todo"));
  if (prefix === "f" && !run) return undefined;
  return {
    isGroup: /describe|context|suite/.test(chain),
    chain,
    words: [...words, ...(prefix ? [prefix === "x" ? "skip" : "only"] : [])],
    label: run || isTitled ? label : undefined,
    run,
    options,
  };
}

const titleOf = (label: Node) => label.type.endsWith("string") ? label.text.slice(1, -1) : label.text;

function testAt(node: Node): TestNode[] {
  const { isGroup, label, run } = declarationAt(node) ?? {};
  if (isGroup || !label) return [];
  const groups = ancestors(node).flatMap((owner) => declarationAt(owner)?.label ?? []).reverse();
  const name = [...groups, label].map(titleOf).join(" > ");
  return [{ title: titleOf(label), name, label, whole: node, body: run?.field("body") }];
}

/** Of `it.skipIf(condition)(...)`, or of `test.skip(condition, reason)` within a test. */
function conditionOf(call: Node | undefined): string | undefined {
  if (!call) return undefined;
  const [first] = call.field("arguments")?.children ?? [];
  if (/\.(skipIf|runIf)$/.test(calleeOf(call))) return first?.text;
  const inner = call.field("function") ?? call.field("object");
  const isTitle = first?.type.endsWith("string") || declarationAt(call)?.label;
  return conditionOf(inner) ?? (isTitle || !/\.(skip|fixme|fail)$/.test(calleeOf(call)) ? undefined : first?.text);
}

/** In `skip: isWindows && "reason"` and the like. A text alone is a reason, and always skips. */
function optionCondition(member: Node): string | undefined {
  const value = member.field("value");
  return value?.type.endsWith("string")
    ? undefined
    : (value?.field("condition") ?? value)?.text.replace(/&&\s*["'`][^]*/, "");
}

function skipsAt(node: Node): SkipNode[] {
  const owner = () => ancestors(node).find((around) => declarationAt(around)?.run);
  const found = declarationAt(node);
  if (!found) {
    const marker = calleeOf(node);
    const scope = /^((this|t|ctx|context|testInfo)\.(skip|todo|fixme)|pending|skip)$/.test(marker) &&
      node.parent?.type === "expression_statement" && owner();
    return scope ? [{ at: node, marker, scope, condition: conditionOf(node) }] : [];
  }
  const scope = found.label || found.run ? node : owner() ?? node.root;
  const at = node.field("function") ?? node;
  if (found.words.some((word) => SKIPPING.test(word))) {
    return [{ at, marker: found.chain, scope, isFocus: found.words.includes("only"), condition: conditionOf(node) }];
  }
  return found.options.filter((member) => SKIPPING.test(optionName(member)) && member.field("value")?.text !== "false")
    .map((member) => ({
      at: member,
      marker: `the option ${optionName(member)}`,
      scope,
      isFocus: optionName(member) === "only",
      condition: optionCondition(member),
    }));
}

/** A use of the test's own context, such as `t.is(a, b)`, `helper(t)` or `done(error)`. */
function usesContext(name: Node): boolean {
  const { parent } = name;
  if (!/^(t|done)$/.test(name.text) || !parent) return false;
  if (parent.type === "member_expression") return !/^(log|diagnostic|mock|step|test)$/.test(name.next?.text ?? "");
  return parent.type === "arguments" || (parent.field("arguments")?.children.length ?? 0) > 0;
}

function isImportedHelper(callee: string, root: Node): boolean {
  const name = callee.match(/^\w+/)?.[0];
  return root.children.some((node) =>
    node.type === "import_statement" &&
    /assert|^.\..*(helper|support|test-?util)/i.test(node.field("source")?.text ?? "") &&
    node.child("import_clause")?.text.split(/\W+/).some((word) => word === name)
  );
}

export const javascript: Dialect = {
  tests: (nodes) => nodes.flatMap(testAt),
  skips: (nodes) => nodes.flatMap(skipsAt),
  defines(node) {
    const isNamed = node.type === "function_declaration" ||
      (node.type === "variable_declarator" && FUNCTIONS.includes(node.field("value")?.type ?? ""));
    return isNamed ? node.field("name")?.text : undefined;
  },
  asserts(node) {
    if (["throw_statement", "satisfies_expression", "type_alias_declaration"].includes(node.type)) return true;
    if (node.type === "variable_declarator") return node.field("type") !== undefined && /^_/.test(node.text);
    if (node.type === "property_identifier") return node.text === "should";
    if (node.type === "identifier") return usesContext(node);
    const callee = calleeOf(node);
    return callee !== "" && (namesCheck(callee) || THROWING_QUERY.test(callee) || /^cy\.(get|contains)/.test(callee) ||
      isImportedHelper(callee, node.root));
  },
};
