// The commands of a Bash script: their words, and the programs and scripts that they start.
import { memoized } from "../../../../system/collections.ts";
import { type Invocation, invocationOf, joined, UNKNOWN, type Word } from "../../../shell/invocation.ts";
import { outputOf } from "../../../shell/outputs.ts";
import { NOWHERE } from "../../../shell/state.ts";
import { WRAPPERS } from "../../../shell/wrapper_table.ts";
import { innerCommands } from "../../../shell/wrappers.ts";
import { type ArgumentValue, type CallArguments, type EmbeddedCode, NOT_LITERAL } from "../../adapter.ts";
import { nearestOf, type Node, outermost } from "../../node.ts";
import { unescape } from "../literals.ts";

// The words of a shell command, as far as they are known without running it.

const HOLDERS = /^(string|concatenation|command_name)$/;
const ESCAPED_IN_STRING = /\\\n|\\([$`"\\])/g;

/** The word of which this node is a piece. */
export function wordAround(piece: Node): Node {
  return outermost(piece, HOLDERS);
}

export function piecesOf(word: Node): Node[] {
  return HOLDERS.test(word.type) ? word.children.flatMap(piecesOf) : [word];
}

function textOfPiece({ type, text }: Node): string | undefined {
  if (type === "word" || type === "number") return text.replace(/\\\n|\\(.)/g, "$1");
  if (type === "string_content") return text.replace(ESCAPED_IN_STRING, "$1");
  if (type === "ansi_c_string") return unescape(text.slice(2, -1), true);
  return type === "raw_string" ? text.slice(1, -1) : undefined;
}

/** Undefined if a part of it is expanded. */
function textOf(word: Node): string | undefined {
  const texts = piecesOf(word).map(textOfPiece);
  return texts.includes(undefined) ? undefined : texts.join("");
}

/** What a program is handed, but with expansions left as they are written. */
function unquoted(word: Node): string {
  // The pieces of a string leave out its line ends.
  if (word.type === "string") return word.text.slice(1, -1).replace(ESCAPED_IN_STRING, "$1");
  return HOLDERS.test(word.type) ? word.children.map(unquoted).join("") : textOfPiece(word) ?? word.text;
}

/** The path in a word. What is expanded before a slash, as in `"$dir/lib.sh"`, is taken for the script's folder. */
export function pathIn(word: Node): string | undefined {
  const texts = piecesOf(word).map(textOfPiece);
  const known = texts.slice(texts.lastIndexOf(undefined) + 1).join("");
  if (!texts.includes(undefined)) return known;
  return known.includes("/") ? `.${known.slice(known.indexOf("/"))}` : undefined;
}

/** The command's name and arguments. The grammar takes words after a redirection for more of its targets. */
function wordsOf(command: Node): Node[] {
  const redirects = command.isField("redirected_statement", "body") ? command.parent?.fields("redirect") ?? [] : [];
  const late = redirects.flatMap((one) => [...one.fields("destination").slice(1), ...one.fields("argument")]);
  return [...command.fields("name"), ...command.fields("argument"), ...late];
}

/** Whether the shell may make several words of it, or none. */
function maySplit(word: Node): boolean {
  return piecesOf(word).some((piece) =>
    textOfPiece(piece) === undefined && (piece.parent?.type !== "string" || /^\$\{?@|\[@\]/.test(piece.text))
  );
}

/** `--mode=x` is `mode: x`; `--force` is `force: true`; `-rf` is `r`, `f` and `rf`. */
function optionsIn(text: string): [string, ArgumentValue][] {
  const [, dashes, name, value] = /^(--?)(\w[\w-]*)(?:=(.*))?$/s.exec(text) ?? [];
  if (!name) return [];
  const letters = dashes === "-" && value === undefined ? [...name] : [];
  return [...letters.map((letter): [string, ArgumentValue] => [letter, "true"]), [name, value ?? "true"]];
}

export function readArguments(words: Node[]): CallArguments {
  const split = words.findIndex(maySplit);
  const texts = words.map(textOf);
  const options = texts.includes("--") ? words.slice(0, texts.indexOf("--")) : words;
  const named = options.flatMap((word, index) => {
    const text = texts[index];
    if (text !== undefined) return optionsIn(text);
    return optionsIn(/^"?(--[\w-]+=)/.exec(word.text)?.[1] ?? "").map((
      [name],
    ): [string, ArgumentValue] => [name, NOT_LITERAL]);
  });
  return {
    positional: (split < 0 ? texts : texts.slice(0, split)).map((text) => text ?? NOT_LITERAL),
    named: new Map(named),
    morePositional: split >= 0,
    moreNamed: options.some(maySplit),
    isUntyped: true,
  };
}

// What a command starts in its turn, by the table of wrappers that the shell guard uses.

/** What stands behind more wrappers than this is read as a script of its own, which keeps the work linear. */
const MAX_WRAPPERS = 24;

interface Started {
  /** Each word that names a program to run, with that program's arguments. */
  programs: Map<Node, Node[]>;
  scripts: EmbeddedCode[];
}

function wordFrom(node: Node): Word {
  return { text: unquoted(node), at: node.start };
}

/** The grammar hangs a redirection on the whole of `a | b` or `a && b`, though it is b's. */
function redirectsOf(command: Node): Node[] {
  let body = command;
  while (body.parent && /^(pipeline|list)$/.test(body.parent.type) && !body.next) body = body.parent;
  const outer = body.isField("redirected_statement", "body") ? body.parent?.children.slice(1) ?? [] : [];
  return [...command.fields("redirect"), ...outer];
}

function lastCommandIn(node: Node | undefined): Node | undefined {
  if (node?.type === "redirected_statement") return lastCommandIn(node.field("body"));
  if (node?.type === "pipeline" || node?.type === "list") return lastCommandIn(node.children.at(-1));
  return node?.type === "command" ? node : undefined;
}

/** In `cat <<EOF | sh`, the grammar puts the rest of the pipe inside the here-document. */
function stageBefore(command: Node): Node | undefined {
  const pipeline = command.parent;
  if (pipeline?.type !== "pipeline") return undefined;
  const isAfterHereDocument = pipeline.parent?.type === "heredoc_redirect";
  return lastCommandIn(command.previous ?? (isAfterHereDocument ? pipeline.parent?.parent : undefined));
}

function stageAfter(command: Node): Node | undefined {
  const inHereDocument = redirectsOf(command).map((redirect) => redirect.child("pipeline")).find(Boolean);
  const next = inHereDocument?.children[0] ?? (command.parent?.type === "pipeline" ? command.next : undefined);
  return next?.type === "command" ? next : undefined;
}

function hereText(command: Node): Word | undefined {
  const redirect = redirectsOf(command).findLast(({ type }) => type.startsWith("here"));
  if (redirect?.type === "herestring_redirect") return redirect.children.map(wordFrom).at(-1);
  const body = redirect?.child("heredoc_body");
  if (!body) return undefined;
  const isQuoted = /['"\\]/.test(redirect?.child("heredoc_start")?.text ?? "");
  return { text: isQuoted ? body.text : body.text.replace(/\\([$`\\])/g, "$1"), at: body.start };
}

/** What `echo`, `printf` or `cat <<EOF` pipes into the command. */
function pipedText(command: Node): Word | undefined {
  const stage = stageBefore(command);
  if (!stage) return undefined;
  const printer = { ...invocationOf(wordsOf(stage).map(wordFrom)), stdin: hereText(stage) };
  const text = outputOf(printer, NOWHERE);
  return text === undefined ? undefined : { text, at: (printer.stdin ?? printer.args[0])?.at };
}

/** A script is its source less quotes and escapes, so each character is the next of its kind there. */
function placed({ text, at }: Word, command: Node): EmbeddedCode {
  const start = at ?? command.start;
  const end = Math.max(command.end, redirectsOf(command).at(-1)?.end ?? 0, start + text.length);
  const source = command.source.slice(start, end);
  const lacking = new Set([UNKNOWN]);
  // The script may begin inside its word, as in `--command=ls`.
  let next = Math.max(0, source.split("\n", 1)[0]?.indexOf(/^\w*/.exec(text)?.[0] ?? "") ?? 0);
  const offsets = text.split("").map((character) => {
    const found = lacking.has(character) ? -1 : source.indexOf(character, next);
    if (found < 0) lacking.add(character);
    else next = found + 1;
    return start + Math.max(0, next - 1);
  });
  return { text, offsets };
}

/** The wrapper that a variable stands for where it is not empty, as in `$SUDO curl`. */
function wrapperIn({ text }: Word, script: string): string | undefined {
  const name = /^\$\{?(\w+)(?::?-\w*)?\}?$/.exec(text)?.[1];
  if (!name) return undefined;
  const values = [...script.matchAll(new RegExp(`\\b${name}=["']?(?:[\\w/]*/)?([\\w-]+)`, "g"))].map(([, value = ""]) =>
    value
  );
  return values.find((value) => WRAPPERS.has(value)) ?? (/(^|_)sudo(_|$)/i.test(name) ? "sudo" : undefined);
}

export const startedBy = memoized((command: Node): Started => {
  const words = wordsOf(command);
  const nodes = new Map(words.map((word) => [word.start, word]));
  const nodeOf = ({ at }: Word) => nodes.get(at ?? -1) ?? [];
  const started: Started = { programs: new Map(), scripts: [] };
  const follow = (invocation: Invocation, depth: number) => {
    const name = nodes.get(invocation.name.at ?? -1);
    if (name && !started.programs.has(name)) started.programs.set(name, invocation.args.flatMap(nodeOf));
    const program = wrapperIn(invocation.name, command.source) ?? invocation.program;
    // One item of `xargs` shows as much as all of them.
    for (const inner of innerCommands({ ...invocation, program }, () => false)) {
      if ("script" in inner) started.scripts.push(placed(inner.script, command));
      else if (depth === MAX_WRAPPERS) started.scripts.push(placed(joined(inner.words), command));
      else {
        const { env, stdin } = { ...invocation, ...inner };
        follow({ ...invocationOf(inner.words), env, stdin }, depth + 1);
      }
    }
  };
  follow({ ...invocationOf(words.map(wordFrom)), stdin: hereText(command) ?? pipedText(command) }, 0);
  return started;
});

const nearestCommand = nearestOf("command", "redirected_statement");

/** The grammar leaves backticks unread in a here-document and in `${...}`, and in a pattern `$(...)` too. */
const substitutionsIn = memoized((token: Node): EmbeddedCode[] => {
  const body = token.type === "heredoc_content" ? token.parent : token;
  const isExpanded = body?.type === "heredoc_body"
    ? !/['"\\]/.test(body.parent?.child("heredoc_start")?.text ?? "")
    : /^(word|regex)$/.test(token.type);
  const pattern = token.type === "regex" ? /\\.|`([^`]+)`|\$\(([^()]+)\)/gs : /\\.|\$\([^)]*\)|`([^`]+)`/gs;
  return [...isExpanded ? token.text.matchAll(pattern) : []].flatMap(({ 1: quoted, 2: bracketed, index = 0 }) => {
    const text = quoted ?? bracketed ?? "";
    const start = token.start + index + (quoted ? "`" : "$(").length;
    return text ? [{ text, offsets: text.split("").map((_, offset) => start + offset) }] : [];
  });
});

/** The scripts of which this token may be a part: those of its own command, and of the one that it is piped into. */
export function scriptsAround(token: Node): EmbeddedCode[] {
  const command = token.isComment ? undefined : lastCommandIn(nearestCommand(token));
  const commands = command ? [command, stageAfter(command) ?? []].flat() : [];
  return [...commands.flatMap((one) => startedBy(one).scripts), ...substitutionsIn(token)];
}
