// The adapter for Python.
import {
  type Adapter,
  type ArgumentValue,
  byPosition,
  type Call,
  type CallArguments,
  COMPOUND,
  dottedName,
  each,
  type Expression,
  imported,
  member,
  type NameMeaning,
  NOT_LITERAL,
  same,
  UNKNOWN_ARGUMENTS,
} from "../../adapter.ts";
import { beside, foldersAbove, foldersOf, joinPath } from "../../module_paths.ts";
import { nearestOf, type Node } from "../../node.ts";
import { blank, numberValue, partsReader, plainName, unescape, valueReader } from "../literals.ts";
import { COMPREHENSIONS, declarations, readImports } from "./bindings.ts";

// Python's arguments and literals.

function stringValue(node: Node): ArgumentValue {
  const open = node.child("string_start");
  const close = node.child("string_end");
  if (!open || !close || node.child("interpolation")) return NOT_LITERAL;
  const written = node.source.slice(open.end, close.start);
  const body = /f/i.test(open.text) ? written.replace(/([{}])\1/g, "$1") : written;
  return /r/i.test(open.text) ? body : unescape(body, true);
}

function concatenation(node: Node): ArgumentValue {
  const parts = node.children.map(stringValue);
  return parts.includes(NOT_LITERAL) ? NOT_LITERAL : parts.join("");
}

const valueOf = valueReader({
  literals: {
    true: true,
    false: false,
    none: null,
    string: stringValue,
    concatenated_string: concatenation,
    ...each("integer float", ({ text }: Node) => numberValue(text)),
    ...each(["list", "tuple", "set", "dictionary", "lambda", "ellipsis", ...COMPREHENSIONS], COMPOUND),
  },
  unary: "unary_operator",
});

const partsOf = partsReader({
  plain: "string_start string_content string_end type_conversion integer float true false none",
  joining: "string interpolation concatenated_string binary_operator list tuple",
});

/** A string that names a module or a member. */
function nameIn(node: Node | undefined): string | undefined {
  return node && plainName(valueOf(node), node.text);
}

function addNamed(args: CallArguments, name: string, value: Node | undefined): void {
  args.named.set(name, valueOf(value));
  args.nodes?.set(name, value);
}

/** `**{"shell": True}` is as good as a keyword. */
function addMapping(args: CallArguments, mapping: Node | undefined): void {
  if (mapping?.type !== "dictionary") {
    args.moreNamed = true;
    return;
  }
  for (const pair of mapping.children) {
    const key = valueOf(pair.field("key"));
    if (typeof key === "string") addNamed(args, key, pair.field("value"));
    else args.moreNamed = true;
  }
}

function readArguments(list: Node | undefined): CallArguments {
  const args: CallArguments = { positional: [], named: new Map(), nodes: byPosition(list?.children ?? []) };
  for (const node of list?.type === "generator_expression" ? [list] : list?.children ?? []) {
    if (node.type === "keyword_argument") addNamed(args, node.field("name")?.text ?? "", node.field("value"));
    else if (node.type === "dictionary_splat") addMapping(args, node.children[0]);
    else if (node.type === "list_splat") args.morePositional = true;
    else if (!args.morePositional) args.positional.push(valueOf(node));
  }
  return args;
}

// What a node names, calls or imports.

const nearestImport = nearestOf("import_statement", "import_from_statement");

/** The grammar reads `type(x).a = 1` as a type alias. */
function isMisreadTypeCall(node: Node): boolean {
  return node.type === "type_alias_statement" && /^type\s*\(/.test(node.text);
}

function keyed(object: Node | undefined, key: Node | undefined): Expression | undefined {
  const name = nameIn(key);
  return name ? member(object, key, name) : undefined;
}

function callExpression(node: Node): Expression | undefined {
  const callee = node.field("function");
  const [first, second] = node.field("arguments")?.children ?? [];
  if (!callee || !first) return undefined;
  if (callee.type === "identifier" && callee.text === "getattr") return keyed(first, second);
  return first.type === "string" || first.type === "keyword_argument" ? { kind: "result", callee } : undefined;
}

function subscriptExpression(node: Node): Expression | undefined {
  const object = node.field("value");
  const key = node.field("subscript");
  if (object?.type === "identifier" && object.text === "__builtins__") return keyed(object, key);
  const module = object?.type === "attribute" && object.text === "sys.modules" && nameIn(key);
  return module ? { kind: "known", meaning: imported(module) } : undefined;
}

function expression(node: Node): Expression | undefined {
  switch (node.type) {
    case "identifier": {
      const isLabel = node.isField("attribute", "attribute") || node.isField("keyword_argument", "name");
      return isLabel || nearestImport(node) ? undefined : { kind: "name", name: node.text };
    }
    case "attribute":
      return member(node.field("object"), node.field("attribute"));
    case "parenthesized_expression":
      return same(node.children[0]);
    case "list_splat":
      // The grammar reads `[*os.listdir(p)]` as `(*os).listdir(p)`.
      return node.isField("attribute", "object") || node.isField("call", "function")
        ? same(node.children[0])
        : undefined;
    case "named_expression":
      return same(node.field("value"));
    case "assignment":
      return same(node.field("right"));
    case "conditional_expression":
      return same(node.children[0], node.children[2]);
    case "boolean_operator":
      return same(node.field("operator")?.text === "or" ? node.field("left") : undefined, node.field("right"));
    case "subscript":
      return subscriptExpression(node);
    case "call":
      return callExpression(node);
    case "print_statement":
    case "exec_statement":
      return { kind: "name", name: node.type.replace("_statement", "") };
    default:
      return isMisreadTypeCall(node) ? { kind: "name", name: "type" } : undefined;
  }
}

function call(callee: Node): Call | undefined {
  if (callee.isField("call", "function")) return { arguments: () => readArguments(callee.parent?.field("arguments")) };
  const isStatement = callee.type === "print_statement" || callee.type === "exec_statement";
  return isStatement || isMisreadTypeCall(callee) ? { arguments: () => UNKNOWN_ARGUMENTS } : undefined;
}

function returns(callee: NameMeaning, args: CallArguments, node: Node): NameMeaning | undefined {
  const name = plainName(args.positional[0] ?? args.named.get("name"), node.text);
  const loader = dottedName(callee);
  if (!name || callee.origin === "local") return undefined;
  if (loader === "importlib.import_module") {
    const anchor = plainName(args.positional[1] ?? args.named.get("package"), node.text);
    return imported(anchor && /^\.\w/.test(name) ? anchor + name : name);
  }
  return loader === "__import__" || loader === "importlib.__import__" ? imported(name) : undefined;
}

/** `__import__("os.path")` imports `os.path`, but may give `os`. */
function synonyms({ origin, module, members }: NameMeaning): NameMeaning[] {
  const [top = "", next] = module.split(".");
  return origin === "import" && top && next && members[0] === next ? [imported(top, members)] : [];
}

function locate(module: string, path: string): string[] {
  const dots = /^\.*/.exec(module)?.[0].length ?? 0;
  const parts = module.slice(dots).split(".");
  const folders = foldersOf(path);
  if (dots > 0) return [beside(path, "../".repeat(dots - 1), ...parts)];
  // An import starts at the workspace, at a source folder, or beside the importing file's own top package.
  const roots = foldersAbove(path).filter((root, depth) =>
    /(^$|(^|\/)(src|lib)$)/.test(root) || folders[depth] === parts[0]
  );
  return [...roots, "src"].map((root) => joinPath(root, ...parts));
}

const STRING_OR_COMMENT = /#.*|"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/;

/** Joins the lines inside brackets, whose indentation the grammar wrongly heeds. A comment there keeps its line end. */
function joinBracketedLines(text: string): string {
  let depth = 0;
  return text.replace(
    new RegExp(`(?:${STRING_OR_COMMENT.source})|[()[\\]{}]|\\\\\\r?\\n|\\r?\\n`, "g"),
    (token, at: number) => {
      if ("([{".includes(token)) depth++;
      else if (")]}".includes(token)) depth = Math.max(0, depth - 1);
      const isBreak = depth > 0 && (token === "\n" || token === "\r\n");
      return isBreak && !text.slice(text.lastIndexOf("\n", at - 1) + 1, at).includes("#")
        ? " ".repeat(token.length)
        : token;
    },
  );
}

function repair(text: string): string {
  return joinBracketedLines(text)
    // Defaults of type parameters become further parameters.
    .replace(/\b(?:class|def|type) +\w+\[[^\n(]{0,400}?\](?= *[(:=])/g, (head) => head.replaceAll("=", ","))
    // A starred display in a bare tuple loses its star.
    .replace(/(?<=(?:,|=|\breturn|\byield|\bin) {0,8})\*(?=[[({"'])/g, blank);
}

export const python: Adapter = {
  declarations,
  imports: each("import_statement import_from_statement future_import_statement", readImports),
  functions: new Set(["function_definition", "lambda", ...COMPREHENSIONS]),
  expression,
  call,
  assigned(target) {
    let value = target.isField("assignment", "left") ? target.parent : undefined;
    while (value?.type === "assignment") value = value.field("right");
    return value && { positional: [valueOf(value)], named: new Map(), nodes: byPosition([value]) };
  },
  madeOf: (node) => node.type === "keyword_argument" ? node.fields("value") : partsOf(node),
  decorator(name) {
    const holder = name.isField("call", "function") ? name.parent?.parent : name.parent;
    return holder?.type === "decorator" ? holder : undefined;
  },
  returns,
  synonyms,
  locate,
  repair,
};
