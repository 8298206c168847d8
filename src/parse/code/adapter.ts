// What a language tells the shared name resolution. Nothing walks a whole tree: the engine finds a word in the text,
// and asks the adapter about the node there and about its ancestors. Every answer looks at one construct only.
import type { Node, Reveal } from "./node.ts";

export interface Adapter {
  /** By node type: the names that this construct binds. It is asked when one of them is spelled inside it. */
  declarations: Record<string, (node: Node) => NameBinding[]>;
  /** By node type: what this statement imports. */
  imports: Record<string, (node: Node) => Import[]>;
  /** Node types whose body runs later than the code around it. */
  functions: ReadonlySet<string>;
  /** What this node stands for, if it can name something. A name that is only being declared is not an expression. */
  expression(node: Node): Expression | undefined;
  /** The call that has this expression as its callee. */
  call(callee: Node): Call | undefined;
  /** What is assigned to this expression, as the one argument of a call. Absent where assignments are not read. */
  assigned?(target: Node): CallArguments | undefined;
  /** The parts that alone decide this value: none for a plain literal, the operands of an operator. */
  madeOf?(node: Node): Node[] | undefined;
  /** Whether the name that is bound to this value can get another with no assignment in the file. */
  mayChangeUnseen?(name: string, value: Node): boolean;
  /** The decorator, annotation or attribute that this expression names. */
  decorator?(name: Node): Node | undefined;
  /** What a call of `callee` gives, when that is a module: `require("fs")`. */
  returns?(callee: NameMeaning, args: CallArguments, call: Node): NameMeaning | undefined;
  /** The code that is given as text, as to `sh -c`, of which this token may be a part. Always the same objects. */
  embedded?(token: Node): EmbeddedCode[];
  /** Whether code in this scope cannot see the names around it. */
  isolates?(scope: Node): boolean;
  /** Whether this is part of a test that lives in an ordinary source file. */
  isTestCode?(node: Node): boolean;
  /** Other full names of the same thing. */
  synonyms?(meaning: NameMeaning, path: string): NameMeaning[];
  /** Where a module may be in the repository, without extension, when the file at `path` imports it. */
  locate?(module: string, path: string): string[];
  /** Whether this full name leads to an item at the top of the file at `path` itself. */
  isOwnItem?(meaning: NameMeaning, path: string): boolean;
  /** Only `/` starts a submodule: `lodash.merge` is not part of `lodash`. */
  slashModules?: boolean;
  /** Like `repair`, but for code that the grammar accepts and misreads, so it is always applied. */
  prepare?(text: string): string;
  /** The structure of a stretch that `prepare` disguised as one token. */
  reveal?: Reveal;
  /** `call` and `expression` also judge a name that stands loose in an error, so none is unverified. */
  judgesLooseNames?: boolean;
  /** A text of the same length, with valid syntax that the grammar rejects replaced by syntax that it accepts. */
  repair?(text: string): string;
}

export interface EmbeddedCode {
  /** Without the quotes and escapes that it is written in. */
  text: string;
  /** For each of its characters, the offset in the file. */
  offsets: number[];
}

/** What a name refers to, in full. */
export interface NameMeaning {
  /**
   * `import`: found in `module`. `global`: bound nowhere in the file. `local`: a value of the file's own, which no
   * qualified name matches. `opaque`: a value known only by its spelling, such as `this`, which must match whole.
   */
  origin: "import" | "global" | "local" | "opaque";
  /** As written; empty unless imported. */
  module: string;
  members: readonly string[];
  /** Reached with no import of its own: through a star import, or by a full path. */
  implicit?: boolean;
  /** For a local that is a module: its body, in which its members are looked up. */
  namespace?: Node;
  /** For a local: it stands for values that were too many to follow, so it may be anything. */
  isOverflow?: boolean;
}

export type Expression =
  /** `space` picks among bindings, `from` is where lookup starts, and `unbound` replaces the global of that name. */
  | { kind: "name"; name: string; space?: string; from?: Node; unbound?: NameMeaning; skipsStars?: boolean }
  /** `token` spells the name. `isMethod` is false for what can only be a function in a module. */
  | { kind: "member"; object: Node | undefined; name: string; token: Node; isMethod?: boolean }
  /** Has the value of one of these: parentheses, a cast, a conditional. */
  | { kind: "same"; options: (Node | undefined)[] }
  /** A call that may give a module; see `Adapter.returns`. */
  | { kind: "result"; callee: Node }
  | { kind: "known"; meaning: NameMeaning };

export interface NameBinding {
  /** `*` for a star import. */
  name: string;
  /** The name is visible in this node. Without one, this assigns to a name that is declared elsewhere. */
  scope: Node | undefined;
  /** The offset at which it takes effect; 0 if hoisted. */
  at: number;
  /**
   * `scope` (the default): it hides outer names throughout the scope. `after`: only from `at`. `runtime`: from `at`,
   * and in every nested function. `direct`: from `at`, and in no nested function.
   */
  reach?: "scope" | "after" | "runtime" | "direct";
  /** In this block the binding has surely run, and replaces earlier ones. The default is `scope`. */
  block?: Node;
  /** A part of the scope that does not see the name. */
  except?: Node;
  /** The namespaces that it occupies; all by default. */
  spaces?: readonly string[];
  /** Its value is `members` of this import or expression. With neither, it is a local. */
  module?: string;
  value?: Node;
  members?: readonly string[];
  /** It names a module with this body. */
  namespace?: Node;
  /** In this scope the name is the file's own (`global`), or that of a scope further out (`outer`). */
  redirect?: "global" | "outer";
}

/** It imports `members` of a module, or of what a name stands for. With no members, it imports the whole. */
export interface Import extends Pick<NameBinding, "module" | "value" | "members"> {
  start: number;
  end: number;
}

export interface Call {
  arguments(): CallArguments;
  /** A macro, which rules spell with a final `!`. */
  isMacro?: boolean;
  /** A struct literal, which counts as a call only for an entry that asks about its fields. */
  isLiteral?: boolean;
}

export interface CallArguments {
  positional: ArgumentValue[];
  named: Map<string, ArgumentValue>;
  /** The expressions themselves, by name or as `#0`. Without them, what an argument refers to is undecided. */
  nodes?: Map<string, Node | undefined>;
  /** A splat may add more. */
  morePositional?: boolean;
  moreNamed?: boolean;
  /** Every value is text, so `777` equals `"777"`. */
  isUntyped?: boolean;
}

/** Not a literal. */
export const NOT_LITERAL = Symbol("unknown");
/** A literal that equals no scalar: a list, an object, a function. */
export const COMPOUND = Symbol("compound");

export type ArgumentValue = string | number | boolean | null | typeof NOT_LITERAL | typeof COMPOUND;

/** For `CallArguments.nodes`. */
export function byPosition(nodes: readonly Node[]): Map<string, Node | undefined> {
  return new Map(nodes.map((node, index) => [`#${index}`, node]));
}

export const UNKNOWN_ARGUMENTS: CallArguments = { ...positional([]), morePositional: true, moreNamed: true };

export const LOCAL: NameMeaning = { origin: "local", module: "", members: [] };

/** For a table by node type: the same entry for several types, given as a list or with spaces between them. */
export function each<T>(types: string | readonly string[], entry: T): Record<string, T> {
  return Object.fromEntries((typeof types === "string" ? types.split(" ") : types).map((type) => [type, entry]));
}

/** No rule names more parts than this. */
const LONGEST_NAME = 24;

/** A rule matches the start or the end of a name, so a very long one can lose its middle. That keeps a chain linear. */
export function keepEnds<Part>(parts: Part[]): Part[] {
  return parts.length > 2 * LONGEST_NAME ? [...parts.slice(0, LONGEST_NAME), ...parts.slice(-LONGEST_NAME)] : parts;
}

export function dottedName({ module, members }: NameMeaning): string {
  return [module, ...members].filter(Boolean).join(".");
}

export function globalName(members: readonly string[]): NameMeaning {
  return { origin: "global", module: "", members };
}

/** The start of a full path, which needs no import. */
export function implied(module: string, members: readonly string[] = []): NameMeaning {
  return { origin: "import", module, members, implicit: true };
}

export function imported(module: string, members: readonly string[] = []): NameMeaning {
  return { origin: "import", module, members };
}

export function opaque(name: string, members: readonly string[] = []): NameMeaning {
  return { origin: "opaque", module: "", members: [name, ...members] };
}

export function same(...options: (Node | undefined)[]): Expression {
  return { kind: "same", options };
}

export function member(object: Node | undefined, token: Node | undefined, name = token?.text): Expression | undefined {
  return token && name !== undefined ? { kind: "member", object, name, token } : undefined;
}

export function positional(values: ArgumentValue[]): CallArguments {
  return { positional: values, named: new Map() };
}
