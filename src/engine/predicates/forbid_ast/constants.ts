// Whether the text that a call runs is made only of constants, so that no input can reach it.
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

function isConstant(whole: Node, search: Search): boolean {
  const open: { node: Node | undefined; isNamed: boolean }[] = [{ node: whole, isNamed: false }];
  for (const { node, isNamed } of open) {
    if (!node || node.hasError || open.length > MAX_PARTS || (isNamed && LIST.test(node.type))) return false;
    const expression = search.names.expression(node);
    const isName = expression?.kind === "name";
    const parts = isName ? valuesOfName(expression.name, node, search) : search.adapter.madeOf?.(node);
    const options = expression?.kind === "same" ? expression.options : undefined;
    const others = parts || options ? undefined : partsOfTextMethod(node, search);
    const all = parts ?? options ?? others;
    if (!all) return false;
    open.push(...all.map((part) => ({ node: part, isNamed: isName || (isNamed && !others) })));
  }
  return true;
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

function areConstant(given: Given[] | undefined, search: Search): boolean {
  const isFixed = ({ value, node }: Given) =>
    (value !== NOT_LITERAL && value !== COMPOUND) || (node !== undefined && isConstant(node, search));
  return given !== undefined && given.length > 0 && given.every(isFixed);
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

/** Whether some of the arguments that `key` names are given, and each is made only of constants. */
export function takesOnlyConstants(key: string, callee: Node, args: CallArguments, search: Search): boolean {
  if (key.startsWith(".")) return areConstant(givenInChain(callee.parent, key.split("|"), search), search);
  // An object of options stands in for keywords, and is no part of the text.
  const isOptions = ({ node, value }: Given) =>
    value === COMPOUND && [...args.named.keys()].some((name) => args.nodes?.get(name)?.parent?.parent === node);
  return areConstant(selected(key, args)?.filter((one) => !isOptions(one)), search);
}
