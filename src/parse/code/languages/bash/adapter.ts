// A command is a call, and `source` is an import. The last piece of a word stands for the whole.
import { withoutVersion } from "../../../shell/wrappers.ts";
import {
  type Adapter,
  type Call,
  type Expression,
  globalName,
  type Import,
  imported,
  LOCAL,
  type NameBinding,
  type NameMeaning,
} from "../../adapter.ts";
import { beside, foldersAbove, joinPath, segments } from "../../module_paths.ts";
import { nearestOf, type Node } from "../../node.ts";
import { pathIn, piecesOf, readArguments, scriptsAround, startedBy, wordAround } from "./commands.ts";

const VARIABLE = "variable";
const FUNCTION = "function";
const PROGRAM = "program";
/** Builtins that the grammar does not read as commands. */
const KEYWORD_COMMANDS = /^(declaration|unset)_command$/;

const nearestFunction = nearestOf("function_definition");

const isExpansion = (node: Node | undefined) => /^\$(\w+|\{\w+\})$/.test(node?.text ?? "");

/** The node whose meaning is that of the word. */
function standIn(word: Node): Node | undefined {
  const pieces = piecesOf(word);
  const last = pieces.at(-1);
  if (!last?.type.endsWith("expansion")) return last;
  return pieces.length === 1 && isExpansion(last) ? last.children[0] : undefined;
}

function wordOf(node: Node): Node | undefined {
  const word = wordAround(node.type === "variable_name" ? node.parent ?? node : node);
  return standIn(word) === node ? word : undefined;
}

function expression(node: Node): Expression | undefined {
  if (KEYWORD_COMMANDS.test(node.type)) {
    return { kind: "name", name: /^\w*/.exec(node.text)?.[0] ?? "", space: PROGRAM };
  }
  const word = /^(word|string_content|raw_string|variable_name)$/.test(node.type) ? wordOf(node) : undefined;
  if (!word) return undefined;
  if (node.type === "variable_name") return { kind: "name", name: node.text, space: VARIABLE, unbound: LOCAL };
  const path = pathIn(word);
  if (!path || /\s/.test(path)) return undefined;
  const slash = path.lastIndexOf("/");
  const name = withoutVersion(path.slice(slash + 1));
  if (slash >= 0) return { kind: "name", name, space: PROGRAM, unbound: imported(path.slice(0, slash), [name]) };
  // After `command` or `sudo`, the script's own functions are passed over.
  return { kind: "name", name, space: word.type === "command_name" ? FUNCTION : PROGRAM };
}

function call(callee: Node): Call | undefined {
  if (KEYWORD_COMMANDS.test(callee.type)) return { arguments: () => readArguments(callee.children) };
  const word = wordOf(callee);
  if (word?.parent?.type !== "command") return undefined;
  const args = startedBy(word.parent).programs.get(word);
  return args && { arguments: () => readArguments(args) };
}

function readImports(command: Node): Import[] {
  return [...startedBy(command).programs].flatMap(([name, [file]]) => {
    const module = /^(source|\.)$/.test(name.text) && file && pathIn(file);
    return module ? [{ module, start: command.start, end: command.end }] : [];
  });
}

function assignment(node: Node): NameBinding[] {
  const name = node.field("name");
  const value = node.field("value");
  // In `A=1 cmd`, only that command sees it.
  if (name?.type !== "variable_name" || node.parent?.type === "command") return [];
  const statement = node.parent?.type === "declaration_command" ? node.parent : node;
  const isLocal = statement !== node && /^(local|declare|typeset)\b/.test(statement.text);
  const scope = (isLocal ? nearestFunction(node) : undefined) ?? node.root;
  const place = { scope, at: node.end, block: statement.parent, reach: "runtime" as const };
  return [{ name: name.text, ...place, spaces: [VARIABLE], value: value && standIn(value) }];
}

function ownFunction(node: Node): NameBinding[] {
  return node.fields("name").map(({ text }) => (
    { name: text, scope: node.root, at: node.start, reach: "runtime", spaces: [FUNCTION] }
  ));
}

/** A program's name is kept whole, so that `sh` is not `deploy.sh`. A file goes by each end of its path. */
function synonyms({ origin, module, members }: NameMeaning): NameMeaning[] {
  const parts = members.flatMap(segments);
  if (parts.length > 0) return origin === "local" ? [] : [globalName(parts), imported(module, parts)];
  return module.split("/").map((_, index, folders) => imported(folders.slice(index).join("/")));
}

/** A script may be run from its own folder or from the root. */
function locate(module: string, path: string): string[] {
  if (module.startsWith("/")) return [];
  return module.includes("../") ? [beside(path, module)] : foldersAbove(path).map((root) => joinPath(root, module));
}

/** The grammar rejects `for x do`, an escaped `\${`, the `<>` redirection and a base, as in `$((10#$n))`. */
function repair(text: string): string {
  return text
    .replace(/(\bfor[ \t]+\w+)[ \t](?=[ \t]*do\b)/g, "$1;")
    .replace(/\\\$\{(?:\$\{\w+\}|[^{}\s`()"'])*\}/g, (escaped) => "_".repeat(escaped.length))
    // A quoted space inside a pattern of `case`, as in `?*' '?*)`.
    .replace(/(?<=[*?])' '|' '(?=[*?]|\d+\[)/g, "___")
    .replaceAll("<>", "> ")
    .replace(/\b(\d+)#(?=\$)/g, "$1+");
}

/** What the grammar misreads without an error. */
function prepare(text: string): string {
  const prepared = text
    // It joins a line that starts with a backslash, as in `\rm`, to the one above.
    .replace(/^([ \t]*)\\(?=\w)/gm, "$1_")
    // It takes the end of one pair of backticks and the start of the next for an empty pair.
    .replace(/(?<!\\)(?:`[^`\n]+`[ \t]*)+/g, (pairs) => pairs.replace(/`[ \t]*`/g, (joint) => ";".padEnd(joint.length)))
    // It takes these keywords for programs, and the command after them for arguments.
    .replace(
      /(?<=^[ \t]*|[;&|][ \t]*)(time(?: -p)?(?= +\{)|coproc(?: +\w+(?= +\{))?(?= ))/gm,
      (word) => " ".repeat(word.length),
    );
  // In a here-document, it passes over a substitution that only white space leads up to.
  return text.includes("<<") ? prepared.replace(/(?<!\\\n)^([ \t]+)\$\((?!\()/gm, "$$($1") : prepared;
}

export const bash: Adapter = {
  declarations: { variable_assignment: assignment, function_definition: ownFunction },
  imports: { command: readImports },
  functions: new Set(["function_definition"]),
  expression,
  call,
  embedded: scriptsAround,
  synonyms,
  locate,
  repair,
  prepare,
};
