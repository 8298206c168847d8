// The inputs of a call: the parts of its telling arguments that are not constants. Text with none cannot be injected
// into, and an edit that adds none adds no danger.
import { type ArgumentValue, type CallArguments, COMPOUND, NOT_LITERAL } from "../../../parse/code/adapter.ts";
import type { Node } from "../../../parse/code/node.ts";
import type { Search } from "./search.ts";

/** An expression with more parts than this counts as input. It also ends a circle of names. */
const MAX_PARTS = 500;

/** Methods that give text, made of their object and their arguments alone. */
const TEXT_METHOD = /^(join|concat|format|replace(All)?|[lr]?strip|trim(Start|End)?)$/;

/** A list that has a name may have grown since it was written. */
const LIST = /^(list|array|array_expression)$/;

/** What a name may hold, wherever in its scope that is assigned. Undefined if something else may have set it. */
function valuesOfName(name: string, use: Node, { names, adapter, consulted }: Search): Node[] | undefined {
  consulted.add(name);
  const bindings = names.scopes.everyBinding(name, use);
  const values = bindings.flatMap(({ value, members }) => value && !members?.length ? [value] : []);
  const isWhole = values.length > 0 && values.length === bindings.length;
  return isWhole && !values.some((value) => adapter.mayChangeUnseen?.(name, value)) ? values : undefined;
}

function partsOfTextMethod(call: Node, { names, adapter }: Search): (Node | undefined)[] | undefined {
  const [callee] = call.children;
  const method = callee && names.expression(callee);
  const args = callee && method?.kind === "member" && TEXT_METHOD.test(method.name) &&
    adapter.call(callee)?.arguments();
  if (!args || !args.nodes || method?.kind !== "member") return undefined;
  return [method.object, ...args.nodes.values()];
}

function partsOf(node: Node, search: Search): (Node | undefined)[] | undefined {
  const expression = search.names.expression(node);
  return search.adapter.madeOf?.(node) ?? (expression?.kind === "same" ? expression.options : undefined);
}

function isConstant(whole: Node, search: Search): boolean {
  const open: { node: Node | undefined; isNamed: boolean }[] = [{ node: whole, isNamed: false }];
  for (const { node, isNamed } of open) {
    if (!node || node.hasError || open.length > MAX_PARTS || (isNamed && LIST.test(node.type))) return false;
    const expression = search.names.expression(node);
    const isName = expression?.kind === "name";
    const own = isName ? valuesOfName(expression.name, node, search) : partsOf(node, search);
    const parts = own ?? partsOfTextMethod(node, search);
    if (!parts) return false;
    open.push(...parts.map((part) => ({ node: part, isNamed: isName || (isNamed && own !== undefined) })));
  }
  return true;
}

const LONGEST_INPUT = 2000;

/** Each as it is written. The file's own variables are all alike, since one can be renamed, or assigned to another. */
function inputsIn(whole: Node, search: Search): string[] {
  const { names, adapter } = search;
  const inputs: string[] = [];
  const open = [whole];
  for (const node of open) {
    const expression = names.expression(node);
    const isName = expression?.kind === "name";
    const parts = isName ? undefined : partsOf(node, search) ?? partsOfTextMethod(node, search);
    if (parts && open.length <= MAX_PARTS) open.push(...parts.filter((part) => part !== undefined));
    else if (adapter.functions.has(node.type) && node.field("parameters")) continue;
    else if (!isName) inputs.push(node.text.slice(0, LONGEST_INPUT) + Math.floor(node.text.length / LONGEST_INPUT));
    else if (isConstant(node, search)) continue;
    else inputs.push(names.scopes.everyBinding(expression.name, node).length > 0 ? "variable" : expression.name);
  }
  return inputs;
}

interface Given {
  value: ArgumentValue;
  node: Node | undefined;
}

/** The arguments that a key selects. Undefined where a splat may hide one. */
function selected(key: string, args: CallArguments): Given[] | undefined {
  const given: Given[] = [];
  for (const name of key.split("|")) {
    const [, first, andLater] = /^#(\d+)(\.\.)?$/.exec(name) ?? [];
    if (first === undefined) {
      const value = args.named.get(name);
      if (value !== undefined) given.push({ value, node: args.nodes?.get(name) });
      continue;
    }
    const end = andLater ? Infinity : Number(first) + 1;
    if (args.morePositional && end > args.positional.length) return undefined;
    const all = args.positional.map((value, index): Given => ({ value, node: args.nodes?.get(`#${index}`) }));
    given.push(...all.slice(Number(first), end));
  }
  return given;
}

function isLiteral({ value }: Given): boolean {
  return value !== NOT_LITERAL && value !== COMPOUND;
}

/** After one of these, a builder takes no more arguments. */
const STARTS_COMMAND = /^(output|status|spawn|exec)$/;

/** What the calls chained to a builder pass to these methods. Undefined if it lives on, and so may be given more. */
function givenInChain(call: Node | undefined, methods: string[], { names, adapter }: Search): Given[] | undefined {
  const given: Given[] = [];
  for (let access = call && names.accessOn(call); access; access = access.parent && names.accessOn(access.parent)) {
    const method = names.expression(access);
    const args = adapter.call(access)?.arguments();
    if (method?.kind !== "member" || !args) return undefined;
    if (STARTS_COMMAND.test(method.name)) return given;
    if (!methods.includes(`.${method.name}`)) continue;
    given.push(...selected("#0..", args) ?? [{ value: NOT_LITERAL, node: undefined }]);
  }
  return undefined;
}

function givenFor(key: string, callee: Node, args: CallArguments, search: Search): Given[] | undefined {
  if (key.startsWith(".")) return givenInChain(callee.parent, key.split("|"), search);
  // An object of options stands in for keywords, and is no part of the text.
  const isOptions = ({ node, value }: Given) =>
    value === COMPOUND && [...args.named.keys()].some((name) => args.nodes?.get(name)?.parent?.parent === node);
  return selected(key, args)?.filter((one) => !isOptions(one));
}

/** Whether some of the arguments that `key` names are given, and each is made only of constants. */
export function takesOnlyConstants(key: string, callee: Node, args: CallArguments, search: Search): boolean {
  const given = givenFor(key, callee, args, search) ?? [];
  return given.length > 0 && given.every((one) => isLiteral(one) || (one.node && isConstant(one.node, search)));
}

/** The inputs in the arguments that `key` names. Undefined where they cannot be told. */
export function inputsOf(key: string, callee: Node, args: CallArguments, search: Search): string[] | undefined {
  const given = givenFor(key, callee, args, search);
  if (!given || (given.length === 0 && (args.named.size > 0 || args.moreNamed))) return undefined;
  const nodes = given.filter((one) => !isLiteral(one)).map(({ node }) => node);
  return nodes.includes(undefined) ? undefined : nodes.flatMap((node) => node ? inputsIn(node, search) : []);
}
