// JavaScript, TypeScript and their JSX dialects.
import {
  type Adapter,
  type Call,
  type CallArguments,
  dottedName,
  type Expression,
  globalName,
  imported,
  member,
  type NameMeaning,
  opaque,
  positional,
  same,
  UNKNOWN_ARGUMENTS,
} from "../../adapter.ts";
import { bareModule, beside, foldersAbove, joinPath } from "../../module_paths.ts";
import type { Node } from "../../node.ts";
import { blank, partsReader, plainName } from "../literals.ts";
import { declarations, FUNCTIONS, readImports } from "./bindings.ts";
import { nameIn, readArguments, unwrap, valueOf, wrapped } from "./values.ts";

// Valid JavaScript and TypeScript that the grammars reject, rewritten at the same length to what they accept.
// Names and literals are read from the original text, so a rewrite inside a string or a comment does no harm.

const LONGEST_COMMENT = 8000;

const disguise = (word: string): string => `_${word.slice(1)}`;

const REPAIRS: [RegExp, (match: string) => string][] = [
  // Variance of a type parameter.
  [/(?<=[<,]\s{0,40}(?:const )?)(?:in out|in|out)(?= +(?!extends\b|as\b|of\b|in\b)[A-Za-z_$])/g, blank],
  [/(?<=\bexport +)type(?= *\*)|(?<=\bimport +)(?:defer|source)(?= +(?:\*|[\w$]+ +from\b))/g, blank],
  [/(?<=\bfrom *["'][^"'\n]{1,200}["'] *)(?:with|assert) *\{[^{}]{0,200}\}/g, blank],
  [/\bexport(?= +import +[\w$]+ *= *require\b)/g, blank],
  // `import("m").T<U>` loses its arguments, and `f<typeof import("m")>()` becomes two calls: the import stays.
  [
    /\bimport\(["'][^"'\n]{1,200}["']\)(?:\.[\w$]+){1,8}(?:<(?:[^<>]|<[^<>]{0,200}>){1,200}>|\[\])/g,
    (type) => type.replace(/(?<=\)[\w$.]+)[<[][^]*/, blank),
  ],
  [/<typeof import\(["'][^"'\n]{1,200}["']\)>(?=\()/g, (types) => `(${types.slice(1, -1)})`],
  [/(?<=\bfor *\( *)await(?= +using )/g, blank],
  [/\b(?:await +)?using(?= +[\w$]+ *(?::|of\b))/g, (keyword) => "const".padStart(keyword.length)],
  [/\busing(?= *[=,;.)\]])|\bunique(?=\.)|\babstract(?= *[:=?])/g, disguise],
  // Type arguments of a tagged template.
  [/(?<=[\w$])<(?:[^<>`\n]|<[^<>`\n]{0,200}>){1,200}>(?=`)/g, (types) => types.includes("/") ? types : blank(types)],
  [/\baccessor(?= +[#\w$]+ *[=;:!?}\n])|(?<=\babstract +)override\b/g, blank],
  // Members of an interface that has no semicolons, whose names start like an operator.
  [/(?<=^[ \t]{1,40})in\w*(?=\??:)/gm, disguise],
  [/(?<=[[,] *)(?:symbol|object|string|number|boolean|any|unknown|never)(?=\??:)/g, disguise],
  // A bare `&` in JSX text, or in an attribute's URL. `|` is valid wherever `&` is.
  [/(?<=\w)&(?=\w+[^\w;])|(?<=>[^<>{}()=;&]{0,200})&(?![&=]|#?\w+;)(?=[^<>{}=;]{0,200}[<{])/g, () => "|"],
  [/(?<=<[\w.]+ (?:[^<>]{0,200}\s)?)(?:class|for)(?==["'{])|(?<=[\w$] as )(?:null|class)(?= *[,}])/g, disguise],
];

/** The offset after the last code before `offset`, past blanks and comments. */
function endOfCodeBefore(text: string, offset: number): number {
  for (let end = offset;;) {
    while (end > 0 && /\s/.test(text.charAt(end - 1))) end--;
    const recent = text.slice(Math.max(0, end - LONGEST_COMMENT), end);
    const lastLine = recent.slice(recent.lastIndexOf("\n") + 1);
    const opener = recent.endsWith("*/") ? "/*" : /(^|\s)\/\/ /.test(lastLine) ? "// " : undefined;
    if (!opener || !recent.includes(opener)) return end;
    end -= recent.length - recent.lastIndexOf(opener);
  }
}

/** With no semicolon before it, a signature that starts with `<T>` is read as arguments to the type above. */
function separateSignatures(text: string): string {
  return text.replace(/(?<=^[ \t]{0,80})[ \t](?=<(?:const |[A-Z_]|\r?\n))/gm, (indent, offset: number) => {
    const end = endOfCodeBefore(text, offset);
    return /([\w\])}"'`]|[^=]>)$/.test(text.slice(Math.max(0, end - 2), end)) ? ";" : indent;
  });
}

function repair(text: string): string {
  return REPAIRS.reduce((repaired, [pattern, rewrite]) => repaired.replace(pattern, rewrite), separateSignatures(text));
}

// What a node names, calls or imports.

/** Functions whose result stands for their argument. */
const FORWARDERS = /^(promisify|__importDefault|__importStar|_interopRequire(Default|Wildcard))$/;
const LOADERS = new Set(["require", "module.require", "require.main.require", "process.getBuiltinModule"]);

function loaded(module: string | undefined): NameMeaning | undefined {
  return module === undefined ? undefined : imported(bareModule(module));
}

function argumentsOf(call: Node | undefined): Node[] {
  const list = call?.field("arguments");
  return list?.type === "template_string" ? [list] : list?.children ?? [];
}

function lastName(callee: Node): string | undefined {
  if (callee.type === "subscript_expression") return nameIn(callee.field("index"));
  return (callee.type === "identifier" ? callee : callee.field("property"))?.text;
}

function callExpression(node: Node): Expression | undefined {
  const callee = node.field("function");
  const [first] = argumentsOf(node);
  if (!callee) return undefined;
  if (callee.type === "import") {
    const meaning = loaded(nameIn(first));
    return meaning && { kind: "known", meaning };
  }
  const name = lastName(callee) ?? "";
  if (name === "bind") return same(callee.field("object"));
  if (FORWARDERS.test(name)) return same(first);
  return typeof valueOf(first) === "string" || name === "createRequire" ? { kind: "result", callee } : undefined;
}

/** The grammar gives `!f<T>(x)` and `a && b!.c()` an operator as the callee or object, which only parentheses can. */
function isMisreadOperand(node: Node): boolean {
  return node.parent?.type === "non_null_expression" || node.isField("call_expression", "function");
}

function binaryExpression(node: Node): Expression | undefined {
  const left = node.field("left");
  const operator = node.field("operator")?.text;
  const right = node.field("right");
  if (isMisreadOperand(node) || operator === "&&") return same(right);
  return operator === "||" || operator === "??" ? same(left, right) : undefined;
}

function expression(node: Node): Expression | undefined {
  switch (node.type) {
    case "identifier":
      return { kind: "name", name: node.text };
    case "this":
      return { kind: "known", meaning: opaque("this") };
    case "member_expression":
    case "nested_identifier":
      return member(node.field("object"), node.field("property"));
    case "subscript_expression": {
      const name = nameIn(node.field("index"));
      return name ? member(node.field("object"), node.field("index"), name) : undefined;
    }
    case "await_expression":
    case "instantiation_expression":
      return same(node.children[0]);
    case "sequence_expression":
      return same(node.children.at(-1));
    case "assignment_expression":
      return same(node.field("right"));
    case "ternary_expression":
      return same(node.field("consequence"), node.field("alternative"));
    case "unary_expression":
      return isMisreadOperand(node) ? same(node.field("argument")) : undefined;
    case "binary_expression":
      return binaryExpression(node);
    case "call_expression":
      return callExpression(node);
    default:
      return wrapped(node) && same(wrapped(node));
  }
}

function spread(list: Node | undefined): CallArguments {
  const array = unwrap(list);
  if (!array) return positional([]);
  return array.type === "array" ? readArguments(array.children) : UNKNOWN_ARGUMENTS;
}

/** `f.call(...)`, `f.apply(...)`, `Reflect.apply(f, ...)` and `Reflect.construct(f, ...)`. */
function indirectCall(callee: Node, holder: Node): Call | undefined {
  const args = () => argumentsOf(holder.parent);
  const isObject = callee.isField("member_expression", "object") || callee.isField("subscript_expression", "object");
  if (isObject && holder.isField("call_expression", "function")) {
    const method = lastName(holder);
    if (method === "call") {
      return {
        arguments: () => args()[0]?.type === "spread_element" ? UNKNOWN_ARGUMENTS : readArguments(args().slice(1)),
      };
    }
    return method === "apply" ? { arguments: () => spread(args()[1]) } : undefined;
  }
  const reflect = holder.type === "arguments" && !callee.previous ? holder.parent?.field("function")?.text : undefined;
  if (reflect === "Reflect.apply") return { arguments: () => spread(args()[2]) };
  return reflect === "Reflect.construct" ? { arguments: () => spread(args()[1]) } : undefined;
}

/** The grammar reads sql<Row>`...` as two comparisons. */
const TYPED_TEMPLATE = /<(?:[\w$.,|[\] ]|<[\w$.,|[\] ]*>)+>`/y;

function call(callee: Node): Call | undefined {
  const holder = callee.parent;
  if (!holder) return undefined;
  if (callee.isField("call_expression", "function") || callee.isField("new_expression", "constructor")) {
    return { arguments: () => readArguments(argumentsOf(holder)) };
  }
  TYPED_TEMPLATE.lastIndex = callee.end;
  return TYPED_TEMPLATE.test(callee.source) ? { arguments: () => UNKNOWN_ARGUMENTS } : indirectCall(callee, holder);
}

function returns(callee: NameMeaning, args: CallArguments, node: Node): NameMeaning | undefined {
  const name = dottedName(callee);
  if (callee.origin === "local") return undefined;
  if (name === "module.createRequire") return globalName(["require"]);
  return LOADERS.has(name) ? loaded(plainName(args.positional[0], node.text)) : undefined;
}

function locate(module: string, path: string): string[] {
  if (/^\.\.?(\/|$)/.test(module)) return [beside(path, module)];
  // By convention an alias stands for the root of the importing file's package, or for its `src`.
  const aliased = /^(?:[@~#]\/|#|(?=src\/))(.*)/.exec(module)?.[1];
  if (aliased === undefined) return [];
  const above = foldersAbove(path);
  const source = above.findLastIndex((folder) => /(^|\/)src$/.test(folder));
  const roots = source > 0
    ? above.slice(source - 1, source + 1)
    : [...above.slice(0, Math.max(1, above.length - 1)), "src"];
  return roots.map((root) => joinPath(root, aliased));
}

export const javascript: Adapter = {
  declarations,
  imports: { import_statement: readImports, export_statement: readImports },
  functions: FUNCTIONS,
  expression,
  call,
  assigned: (target) =>
    target.isField("assignment_expression", "left") ? readArguments(target.parent?.fields("right") ?? []) : undefined,
  madeOf: partsReader({
    plain: "string string_fragment escape_sequence number true false null",
    joining: "template_string template_substitution binary_expression array",
  }),
  decorator(name) {
    const holder = name.isField("call_expression", "function") ? name.parent?.parent : name.parent;
    return holder?.type === "decorator" ? holder : undefined;
  },
  returns,
  locate,
  slashModules: true,
  repair,
};
