// What the test checks need to know of a language's test frameworks.
import type { Node } from "../../../parse/code/node.ts";
import { reachable } from "../../../system/collections.ts";

export interface TestNode {
  /** Its own name, without those of the groups around it. */
  title: string;
  /** With its groups. */
  name: string;
  /** What a finding points at. */
  label: Node;
  /** With its decorators or attributes, where the grammar nests them. */
  whole: Node;
  body?: Node;
  /** Its declaration says how it can fail, as `#[should_panic]` does. */
  declaresOutcome?: boolean;
}

export interface SkipNode {
  at: Node;
  /** As it is spelled, without arguments. */
  marker: string;
  /** The test, group or file that it applies to. */
  scope: Node;
  /** It switches off the other tests. */
  isFocus?: boolean;
  /** The condition that it is given, as code. Those of the `if`s around it are found by the caller. */
  condition?: string;
  /** It only defines a mark. Each use of that is a skip of this file too. */
  isDefinition?: boolean;
}

export interface Dialect {
  /** `nodes` are all of a file's nodes, the root first. */
  tests(nodes: Node[]): TestNode[];
  skips(nodes: Node[]): SkipNode[];
  /** Whether this node can fail a test by itself. Helpers in the same file are followed by the caller. */
  asserts(node: Node): boolean;
  /** The name of the function that this node defines. */
  defines(node: Node): string | undefined;
}

export function descendants(node: Node): Node[] {
  return reachable([node], ({ children }) => children);
}

export function ancestors(node: Node): Node[] {
  return reachable([node.parent], ({ parent }) => [parent]);
}

/** What a call calls, without white space. Empty for any other node. */
export function calleeOf(node: Node): string {
  const isCall = node.type === "call" || node.type === "call_expression";
  return isCall ? node.field("function")?.text.replace(/\s+/g, "") ?? "" : "";
}

const CHECKING_WORD = new RegExp(
  "(^|[_.:])(assert|expect(?!ed)|raises|warns|fail(?![a-z])|check(?!out|box)|verif|should|must|ensure|compare|" +
    "validate_|snapshot|deprecated_call|(run_?)?tests?_)",
);

/** Helpers from other files are known by their names. */
export function namesCheck(callee: string): boolean {
  const words = callee.replace(/\(.*\)/s, "").replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
  return CHECKING_WORD.test(words) || /(^|[_.:])tests?$/.test(words);
}
