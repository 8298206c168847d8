// The adapter for Go.
import {
  type Adapter,
  byPosition,
  type Call,
  type CallArguments,
  COMPOUND,
  each,
  type Expression,
  type Import,
  imported,
  member,
  type NameBinding,
  type NameMeaning,
  NOT_LITERAL,
  opaque,
  positional,
  same,
} from "../adapter.ts";
import { foldersAbove, joinPath } from "../module_paths.ts";
import { nearestOf, type Node } from "../node.ts";
import { numberValue, partsReader, unescape, valueReader } from "./literals.ts";

// Go's arguments and literals.

const valueOf = valueReader({
  literals: {
    true: true,
    false: false,
    nil: null,
    raw_string_literal: ({ text }) => text.slice(1, -1).replaceAll("\r", ""),
    ...each("interpreted_string_literal rune_literal", ({ text }: Node) => unescape(text.slice(1, -1))),
    ...each("int_literal float_literal", ({ text }: Node) => numberValue(text, true)),
    ...each("composite_literal func_literal", COMPOUND),
  },
  unary: "unary_expression",
});

function readArguments(nodes: Node[]): CallArguments {
  const fixed = nodes.filter((node) => node.type !== "variadic_argument");
  const morePositional = fixed.length < nodes.length;
  return { ...positional(fixed.map(valueOf)), nodes: byPosition(fixed), morePositional };
}

/** The fields of a struct literal stand in for arguments. */
function readFields(elements: Node[]): CallArguments {
  const unkeyed = elements.filter(({ type }) => type === "literal_element");
  const args = readArguments(unkeyed.map((element) => element.children[0] ?? element));
  for (const element of elements.filter(({ type }) => type === "keyed_element")) {
    const [key, value] = element.children.map((part) => part.children[0]);
    args.named.set(key?.text ?? "", valueOf(value));
    args.nodes?.set(key?.text ?? "", value);
  }
  return args;
}

// Every way in which Go binds a name. Labels and fields have namespaces of their own, and hide nothing.

const nearestScope = nearestOf(
  "source_file",
  "block",
  "if_statement",
  "for_statement",
  "expression_switch_statement",
  "type_switch_statement",
  "expression_case",
  "type_case",
  "default_case",
  "communication_case",
);

/** A name is in scope from the end of its declaration; at the top level, everywhere. */
function bindAll(names: Node[], construct: Node, values: Node[] = []): NameBinding[] {
  const scope = nearestScope(construct);
  const place = scope?.parent ? { scope, at: construct.end, reach: "after" as const } : { scope, at: 0 };
  return names.filter((name) => name.type.endsWith("identifier")).map((name, index) => ({
    name: name.text,
    ...place,
    value: values.length === names.length ? values[index] : undefined,
  }));
}

function listIn(node: Node, field: string): Node[] {
  return node.field(field)?.children ?? [];
}

/** `a, b := x, y` or `a, b = x, y`, wherever it stands. */
function assignment(node: Node): NameBinding[] {
  const left = node.field("left");
  const right = node.field("right");
  if (!left || !right) return [];
  const bindings = bindAll(left.children, node, right.type === "expression_list" ? right.children : []);
  if (node.source.slice(left.end, right.start).includes(":=")) return bindings;
  const isPlain = left.children.every((target) => target.type === "identifier");
  return bindings.map(({ name, scope, at, value }) => ({
    name,
    scope: undefined,
    block: scope,
    at,
    value: isPlain ? value : undefined,
  }));
}

function specification(node: Node): NameBinding[] {
  return bindAll(node.fields("name"), node, listIn(node, "value"));
}

function signature(node: Node): NameBinding[] {
  const scope = node.field("body");
  const lists = ["receiver", "type_parameters", "parameters", "result"].flatMap((field) => node.field(field) ?? []);
  const parameters = lists.filter((list) => list.type.endsWith("parameter_list")).flatMap((list) => list.children);
  const own = node.type === "function_declaration" ? bindAll(node.fields("name"), node) : [];
  const names = scope ? parameters.flatMap((parameter) => parameter.fields("name")) : [];
  return [...own, ...names.map((name): NameBinding => ({ name: name.text, scope, at: 0, reach: "after" }))];
}

function withoutVersion(module: string): string {
  return module.replace(/[./]v\d+$/, "");
}

/** The package's name is not in the importing file, so it is guessed as goimports guesses it. */
function packageName(module: string): string {
  return /^(?:go-)?(\w*)/.exec(withoutVersion(module).split("/").at(-1) ?? "")?.[1] ?? "";
}

function readImports(spec: Node): (Import & { module: string })[] {
  const path = spec.field("path");
  return path ? [{ module: path.text.slice(1, -1), members: [], start: path.start, end: path.end }] : [];
}

function importBindings(spec: Node): NameBinding[] {
  const alias = spec.field("name")?.text;
  return readImports(spec).flatMap(({ module }) => {
    // In `k8s.io/api/core/v1` the version is the name.
    const names = alias ? [alias === "." ? "*" : alias] : [packageName(module), ...module.match(/(?<=\/)v\d+$/) ?? []];
    return names.map((name) => ({ name, scope: spec.root, at: 0, module }));
  });
}

const declarations: Adapter["declarations"] = {
  import_spec: importBindings,
  // A dot import is looked for at the keyword, which is outside its own specification.
  import_declaration(node) {
    const specs = (node.child("import_spec_list") ?? node).children;
    return specs.filter((spec) => spec.child("dot")).flatMap(importBindings);
  },
  short_var_declaration: assignment,
  assignment_statement: assignment,
  range_clause: assignment,
  receive_statement: assignment,
  var_spec: specification,
  const_spec: specification,
  type_spec: specification,
  type_alias: (node) => bindAll(node.fields("name"), node, node.fields("type")),
  type_switch_statement(node) {
    const at = node.field("value")?.end ?? node.start;
    return listIn(node, "alias").map((name) => ({ name: name.text, scope: node, at, reach: "after" }));
  },
  function_declaration: signature,
  method_declaration: signature,
  func_literal: signature,
};

// What a node names, calls or imports.

/** The standard library's folders that hold further packages. */
const STANDARD_ROOTS =
  /^(archive|compress|container|crypto|database|debug|encoding|go|hash|html|image|index|io|log|math|mime|net|os|path|regexp|runtime|sync|testing|text|time|unicode)\//;

function expression(node: Node): Expression | undefined {
  switch (node.type) {
    case "type_identifier":
    case "package_identifier":
    case "identifier": {
      if (node.isField("qualified_type", "name") || node.parent?.type === "package_clause") return undefined;
      // An unknown name before a dot is a variable from another file of the package.
      const unbound = node.isField("selector_expression", "operand") ? opaque(node.text) : undefined;
      return { kind: "name", name: node.text, unbound };
    }
    case "selector_expression":
      return member(node.field("operand"), node.field("field"));
    case "qualified_type":
      return member(node.field("package"), node.field("name"));
    case "parenthesized_expression":
    case "parenthesized_type":
    case "pointer_type":
    case "generic_type":
    case "type_instantiation_expression":
      return same(node.children[0]);
    case "unary_expression":
      return node.source[node.start] === "*" ? same(node.field("operand")) : undefined;
    case "index_expression":
      // `F[T]` cannot be told from indexing, unless the index is a literal.
      return valueOf(node.field("index")) === NOT_LITERAL ? same(node.field("operand")) : undefined;
    default:
      return undefined;
  }
}

function call(callee: Node): Call | undefined {
  const holder = callee.parent;
  if (callee.isField("call_expression", "function")) {
    return { arguments: () => readArguments(holder?.field("arguments")?.children ?? []) };
  }
  if (callee.isField("composite_literal", "type")) {
    return { isLiteral: true, arguments: () => readFields(holder?.field("body")?.children ?? []) };
  }
  // The grammar reads `pkg.F[T](x)` as a conversion. In `[]T(x)` or `(*T)(x)`, nothing is called.
  if (callee.type !== "generic_type" || !callee.isField("type_conversion_expression", "type")) return undefined;
  return { arguments: () => readArguments(holder?.fields("operand") ?? []) };
}

function assigned(target: Node): CallArguments | undefined {
  const targets = target.parent;
  if (!targets?.parent || !targets.isField("assignment_statement", "left")) return undefined;
  const value = listIn(targets.parent, "right")[targets.children.indexOf(target)];
  return value && readArguments([value]);
}

/** A pointer can set a variable, and so can any file of the package if it is at the top level. */
function mayChangeUnseen(name: string, value: Node): boolean {
  if (value.parent?.parent?.type === "const_spec") return false;
  return !nearestScope(value)?.parent || new RegExp(`&[\\s(]*${name}\\b`).test(value.source);
}

/** A package goes by its name too, and a module is the same at every major version; `math/rand/v2` is another. */
function synonyms({ origin, module, members }: NameMeaning): NameMeaning[] {
  if (origin !== "import" || members.length === 0) return [];
  const isThirdParty = /^[^/]*\./.test(module);
  const unversioned = isThirdParty ? [imported(module.replace(/[./]v\d+(?=\/|$)/, ""), members)] : [];
  const isRenamed = !module.endsWith(`/${packageName(module)}`) && packageName(module) !== module;
  return [...unversioned, ...isRenamed ? [opaque(packageName(module), members)] : []];
}

/** The module's own name is in go.mod, which is not at hand: each likely length of it is tried. */
function locate(module: string, path: string): string[] {
  if (STANDARD_ROOTS.test(module)) return [];
  const parts = withoutVersion(module).replace(/\/v\d+\//, "/").split("/");
  const lengths = /^(github\.com|gitlab\.com|bitbucket\.org)$/.test(parts[0] ?? "") ? [3] : [1, 2, 3];
  const inModule = lengths.filter((length) => length < parts.length).map((length) => parts.slice(length).join("/"));
  return foldersAbove(path).flatMap((root) => inModule.map((rest) => joinPath(root, rest)));
}

export const go: Adapter = {
  declarations,
  imports: { import_spec: readImports },
  functions: new Set(["function_declaration", "method_declaration", "func_literal"]),
  expression,
  call,
  assigned,
  madeOf: partsReader({
    plain: "interpreted_string_literal raw_string_literal int_literal",
    joining: "binary_expression",
  }),
  mayChangeUnseen,
  synonyms,
  locate,
  slashModules: true,
  // The grammar wants a type after `new(` and `make(`.
  repair: (text) =>
    text.replace(/\b(?:new|make)(?=\((?:[-\d"'`&!]|(?!func\b)[\w.]+ *[-+({]))/g, (name) => name.toUpperCase()),
};
