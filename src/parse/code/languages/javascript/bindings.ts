// Every way in which JavaScript and TypeScript bind a name.
import { reachable } from "../../../../system/collections.ts";
import { type Adapter, each, type Import, keepEnds, type NameBinding } from "../../adapter.ts";
import { bareModule } from "../../module_paths.ts";
import { nearest, nearestOf, type Node } from "../../node.ts";
import { nameIn, propertyName } from "./values.ts";

const FUNCTION_DECLARATIONS = ["function_declaration", "generator_function_declaration"];
const FUNCTION_VALUES = ["function_expression", "generator_function", "arrow_function", "method_definition"];
export const FUNCTIONS: ReadonlySet<string> = new Set([...FUNCTION_DECLARATIONS, ...FUNCTION_VALUES]);
const VAR_OWNERS = new Set([...FUNCTIONS, "class_static_block", "internal_module", "module"]);

const nearestBlock = nearestOf("statement_block", "program", "for_statement", "switch_body");
const nearestVarScope = nearest((node) =>
  !node.parent || (node.type === "statement_block" && VAR_OWNERS.has(node.parent.type))
);
/** `declare const x` describes something that exists already, and hides nothing. */
const nearestAmbient = nearestOf("ambient_declaration");

/** A part of a pattern, and the members that lead to it from the value; undefined where they cannot be told. */
interface Part {
  node: Node | undefined;
  members: string[] | undefined;
}

function partsOf({ node, members }: Part): Part[] {
  switch (node?.type) {
    case "object_pattern":
      return node.children.map((child) => ({ node: child, members }));
    case "pair_pattern": {
      const key = propertyName(node.field("key"));
      const isKnown = members && key !== undefined;
      return [{ node: node.field("value"), members: isKnown ? keepEnds([...members, key]) : undefined }];
    }
    case "assignment_pattern":
    case "object_assignment_pattern":
      return [{ node: node.field("left"), members }];
    case "required_parameter":
    case "optional_parameter":
      return [{ node: node.field("pattern"), members }];
    case "rest_pattern":
      return [{ node: node.children[0], members: node.parent?.type === "object_pattern" ? members : undefined }];
    case "array_pattern":
      return node.children.map((child) => ({ node: child, members: undefined }));
    default:
      return [];
  }
}

function bindPattern(pattern: Node | undefined, place: Omit<NameBinding, "name">, value?: Node): NameBinding[] {
  // Elements pair up only where neither side has a spread or a hole.
  const isParallel = pattern?.type === "array_pattern" && value?.type === "array" &&
    !/\.\.\.|[[,]\s*,/.test(pattern.text + value.text);
  if (!isParallel) return bindParts(pattern, place, value);
  return pattern.children.flatMap((child, index) => bindParts(child, place, value.children[index]));
}

function bindParts(pattern: Node | undefined, place: Omit<NameBinding, "name">, value?: Node): NameBinding[] {
  return reachable<Part>([{ node: pattern, members: [] }], partsOf).flatMap(({ node, members }) => {
    const isShorthand = node?.type === "shorthand_property_identifier_pattern";
    if (!node || (node.type !== "identifier" && !isShorthand)) return [];
    const source = value && members ? { value, members: isShorthand ? [...members, node.text] : members } : {};
    return [{ name: node.text, ...place, ...source }];
  });
}

function declarator(node: Node): NameBinding[] {
  if (nearestAmbient(node)) return [];
  const value = node.field("value");
  const block = nearestBlock(node);
  const scope = node.parent?.type === "variable_declaration" ? nearestVarScope(node) : block;
  return bindPattern(node.field("name"), { scope, block, at: value ? node.end : 0 }, value);
}

function assignment(node: Node): NameBinding[] {
  const left = node.field("left");
  const right = node.field("right");
  // TypeScript's grammar reads `using x = f()` as an assignment.
  const isUsing = left !== undefined && node.source.slice(node.start, left.start).includes("using");
  const statement = node.parent?.type === "parenthesized_expression" ? node.parent.parent : node.parent;
  const isSure = statement?.type === "expression_statement" && node.type === "assignment_expression";
  const place = isUsing ? { scope: nearestBlock(node) } : { scope: undefined, block: isSure ? statement.parent : node };
  return bindPattern(left, { ...place, at: node.end }, right);
}

function loopVariable(node: Node): NameBinding[] {
  const left = node.field("left");
  const body = node.field("body");
  const keyword = /\b(var|let|const|using)\b/.exec(node.source.slice(node.start, left?.start))?.[1];
  const scope = keyword === "var" ? nearestVarScope(node) : keyword ? body : undefined;
  return bindPattern(left, { scope, block: body, at: body?.start ?? node.start });
}

/** The module that a callback receives, in `import("x").then(callback)`. */
function promisedTo(callback: Node): Node | undefined {
  const callee = callback.parent?.type === "arguments" && !callback.previous
    ? callback.parent.parent?.field("function")
    : undefined;
  const promise = callee?.field("property")?.text === "then" ? callee.field("object") : undefined;
  return promise?.field("function")?.type === "import" ? promise : undefined;
}

function parameters(node: Node): NameBinding[] {
  const patterns = node.field("parameters")?.children ?? [node.field("parameter")];
  // A method's name and decorators are outside its scope.
  const place = { scope: node, at: 0, except: node.type === "method_definition" ? node.field("name") : undefined };
  return patterns.flatMap((pattern, index) => bindPattern(pattern, place, index === 0 ? promisedTo(node) : undefined));
}

function named(node: Node, scope: Node | undefined): NameBinding[] {
  const name = node.type === "method_definition" ? undefined : node.field("name")?.text.split(".")[0];
  return name && !nearestAmbient(node) ? [{ name, scope, at: 0 }] : [];
}

function hoisted(node: Node): NameBinding[] {
  return named(node, nearestBlock(node));
}

function moduleOf(statement: Node): string | undefined {
  const name = nameIn((statement.child("import_require_clause") ?? statement).field("source"));
  return name && bareModule(name);
}

function specifiers(statement: Node): Node[] {
  return (statement.child("import_clause")?.child("named_imports") ?? statement.child("export_clause"))?.children ?? [];
}

function membersOf(specifier: Node): string[] {
  const name = propertyName(specifier.field("name"));
  return name === undefined || name === "default" ? [] : [name];
}

function importBindings(statement: Node): NameBinding[] {
  const place = { scope: nearestBlock(statement), at: 0, module: moduleOf(statement) };
  const clause = statement.child("import_clause") ?? statement.child("import_require_clause");
  const wholes = [clause, clause?.child("namespace_import")].flatMap((part) => part?.child("identifier")?.text ?? []);
  const squeezed = place.module?.replaceAll("-", "");
  return [
    ...wholes.map((name) => ({ name, ...place })),
    // `React` is how everyone spells the module "react", in rules too.
    ...wholes.filter((name) => name !== place.module && name.toLowerCase() === squeezed)
      .map((name) => ({ name, ...place, module: name, block: statement })),
    ...specifiers(statement).map((specifier) => {
      const name = (specifier.field("alias") ?? specifier.field("name"))?.text ?? "";
      return { name, ...place, members: membersOf(specifier) };
    }),
  ];
}

export function readImports(statement: Node): Import[] {
  const module = moduleOf(statement);
  if (module === undefined) return [];
  const { start, end } = statement;
  const listed = specifiers(statement).map(membersOf);
  const isWhole = listed.length === 0 || statement.child("import_clause")?.child("identifier");
  return [...isWhole ? [[]] : [], ...listed].map((members) => ({ module, members, start, end }));
}

export const declarations: Adapter["declarations"] = {
  import_statement: importBindings,
  import_alias(node) {
    const [name, value] = node.children;
    return bindPattern(name, { scope: nearestBlock(node), at: 0 }, value);
  },
  variable_declarator: declarator,
  assignment_expression: assignment,
  augmented_assignment_expression: assignment,
  for_in_statement: loopVariable,
  catch_clause: (node) => bindPattern(node.field("parameter"), { scope: node, at: 0 }),
  class: (node) => named(node, node),
  class_declaration: hoisted,
  abstract_class_declaration: hoisted,
  enum_declaration: hoisted,
  internal_module: hoisted,
  ...each(FUNCTION_DECLARATIONS, (node: Node) => [...hoisted(node), ...parameters(node)]),
  ...each(FUNCTION_VALUES, (node: Node) => [...named(node, node), ...parameters(node)]),
};
