// pytest and unittest.
import type { Node } from "../../../parse/code/node.ts";
import { memoized } from "../../../system/collections.ts";
import { ancestors, calleeOf, type Dialect, namesCheck, type SkipNode, type TestNode } from "./dialect.ts";

const SKIP_NAME = /^(skip|skip_?(if|unless)\w*|xfail|expectedFailure\w*)$/i;
const SKIP_CALL = /^((pytest\.)?(skip|xfail|importorskip)|(self|cls)\.skipTest|(\w+\.)*SkipTest)$/;
const SKIP_MARK = /^(\w+\.)?mark\.(skip|skipif|xfail)$/;
const HELPER_IMPORT = /^from\s+[\w.]*(test|helper)/;

const isDefinition = ({ type }: Node) => type === "function_definition" || type === "class_definition";
const nameOf = (node: Node) => node.field("name")?.text ?? "";
const withDecorators = (node: Node) => node.parent?.type === "decorated_definition" ? node.parent : node;
const decoratorName = (node: Node) => node.text.match(/^@\s*([\w.]+)/)?.[1] ?? "";

function testAt(node: Node): TestNode[] {
  const label = node.type === "function_definition" ? node.field("name") : undefined;
  if (!label?.text.startsWith("test")) return [];
  const owners = ancestors(node).filter(isDefinition).reverse();
  const whole = withDecorators(node);
  const decorators = whole.children.filter(({ type }) => type === "decorator").map(decoratorName);
  if (owners.some(({ type }) => type === "function_definition")) return [];
  if (decorators.some((name) => /fixture|property|abstractmethod/.test(name))) return [];
  return [{
    title: label.text,
    name: [...owners.map(nameOf), label.text].join("."),
    label,
    whole,
    body: node.field("body"),
    declaresOutcome: decorators.some((name) => namesCheck(name) || /compar|benchmark/.test(name)),
  }];
}

const aliasesIn = memoized((root: Node) => {
  const imported = root.children.filter(({ type }) => type.startsWith("import")).flatMap(({ children }) => children);
  const aliased = imported.filter(({ type }) => type === "aliased_import");
  return new Map(aliased.map((node) => [node.field("alias")?.text, nameOf(node)]));
});

/** Undoes `import … as …` in the first part of a dotted name. */
function unaliased(name: string, root: Node): string {
  return name.replace(/^\w+/, (first) => aliasesIn(root).get(first) ?? first);
}

function markerAt(node: Node): string | undefined {
  if (node.type === "decorator") {
    const name = decoratorName(node);
    const isStoredMark = /^\w+$/.test(name) && node.source.includes(`\n${name} = pytest.mark.skip`);
    return isStoredMark || SKIP_NAME.test(unaliased(name, node.root).replace(/.*\./, "")) ? `@${name}` : undefined;
  }
  if (node.type === "attribute" && SKIP_MARK.test(node.text)) {
    const holder = node.parent?.type === "call" ? node.parent.parent : node.parent;
    return holder?.type === "decorator" ? undefined : node.text;
  }
  if (node.type === "assignment") return /^__test__\s*=\s*False/.test(node.text) ? "__test__ = False" : undefined;
  if (node.type === "raise_statement") return node.text.match(/^raise\s+((\w+\.)*SkipTest)$/)?.[1];
  if (node.type !== "call" || node.parent?.type === "decorator") return undefined;
  const callee = calleeOf(node);
  return SKIP_CALL.test(unaliased(callee, node.root)) ? callee : undefined;
}

/** The first argument of `skipif(...)`, or the name of a helper such as `skip_if_windows`. A reason is no condition. */
function conditionOf(mark: Node, marker: string): string {
  const call = mark.type === "decorator" ? mark.children[0] : mark.type === "attribute" ? mark.parent : mark;
  const stored = mark.root.children.map(({ children }) => children[0])
    .find((node) => node?.type === "assignment" && `@${node.field("left")?.text}` === marker)?.field("right");
  const values = (stored ?? call)?.field("arguments")?.children ?? [];
  const given = values.find((value) => value.type === "keyword_argument" && nameOf(value) === "condition") ??
    values.find((value) => value.type !== "keyword_argument" && !value.isComment);
  const takesOne = /if|unless|xfail$/i.test(stored ? calleeOf(stored) : marker);
  const isReason = given?.type === "string" && !/\b(sys|os|platform)\./.test(given.text);
  return `${stored ? "" : marker} ${takesOne && !isReason ? given?.text ?? "" : ""}`;
}

function skipAt(at: Node): SkipNode[] {
  const marker = markerAt(at);
  if (!marker) return [];
  const owner = ancestors(at).find((node) => isDefinition(node) || node.type === "decorated_definition");
  const condition = conditionOf(at, marker);
  if (owner) return [{ at, marker, condition, scope: withDecorators(owner) }];
  // A mark that is only given a name skips nothing until it is used.
  const stored = ancestors(at).find(({ type }) => type === "assignment")?.field("left")?.text;
  const isStored = at.type === "attribute" && stored !== undefined && stored !== "pytestmark";
  const isUsedHere = isStored && marker.startsWith("pytest.mark.skip") && at.source.includes(`@${stored}`);
  return [{ at, marker, condition, scope: isStored ? at : at.root, isDefinition: isUsedHere }];
}

/** An inherited method, or a function from the tests' own support, whose body is not at hand. */
function isUnseenHelper(callee: string, { root, source }: Node): boolean {
  const method = callee.match(/^self\.(\w+)$/)?.[1];
  if (method) return method !== "subTest" && !source.includes(`def ${method}(`);
  return /^\w+$/.test(callee) &&
    root.children.some((node) => HELPER_IMPORT.test(node.text) && node.children.some(({ text }) => text === callee));
}

export const python: Dialect = {
  tests: (nodes) => nodes.flatMap(testAt),
  skips: (nodes) => nodes.flatMap(skipAt),
  defines: (node) => node.type === "function_definition" ? nameOf(node) : undefined,
  asserts(node) {
    if (["assert_statement", "raise_statement", "yield"].includes(node.type)) return true;
    const callee = calleeOf(node);
    if (/^exec$|warnings$|simplefilter$/.test(callee) && /\bassert |["']error/.test(node.text)) return true;
    return callee !== "" && (namesCheck(callee) || /^(benchmark|super\()/.test(callee) || isUnseenHelper(callee, node));
  },
};
