// `#[test]` and the attributes that stand in for it.
import { attributesOf } from "../../../parse/code/languages/rust/test_code.ts";
import type { Node } from "../../../parse/code/node.ts";
import { ancestors, calleeOf, type Dialect, namesCheck, type SkipNode, type TestNode } from "./dialect.ts";
import { RUST_TEST_ATTRIBUTE } from "./test_integrity.ts";

const IGNORE = /^#\[\s*(ignore\b|cfg_attr\s*\([^]*,\s*ignore\b|cfg\s*\(\s*(any\(\)|false)\s*\))/;
/** Any other macro may expand to an assertion. */
const HARMLESS_MACRO = /^(e?print(ln)?|format|vec|dbg|write(ln)?|concat|include_\w+|env|cfg|matches|json)$/;

function testAt(node: Node): TestNode[] {
  const label = node.type === "function_item" ? node.field("name") : undefined;
  const attributes = label ? attributesOf(node).map(({ text }) => text) : [];
  if (!label || !attributes.some((text) => text.search(RUST_TEST_ATTRIBUTE) === 0)) return [];
  const modules = ancestors(node).filter(({ type }) => type === "mod_item").reverse();
  return [{
    title: label.text,
    name: [...modules.map((module) => module.field("name")?.text), label.text].join("::"),
    label,
    whole: node,
    body: node.field("body"),
    declaresOutcome: node.field("return_type") !== undefined || attributes.some((text) => /should_panic/.test(text)),
  }];
}

function skipsOf(item: Node): SkipNode[] {
  if (testAt(item).length === 0) return [];
  return attributesOf(item).filter(({ text }) => IGNORE.test(text))
    .map((at) => ({
      at,
      marker: at.text.replace(/\s*=\s*"[^]*?"(?=\s*\)?\]$)/, "").replace(/\s+/g, " "),
      scope: item,
      condition: /^#\[\s*cfg_attr\s*\(([^]*?),\s*ignore\b/.exec(at.text)?.[1],
    }));
}

export const rust: Dialect = {
  tests: (nodes) => nodes.flatMap(testAt),
  skips: (nodes) => nodes.flatMap(skipsOf),
  defines: (node) => node.type === "function_item" ? node.field("name")?.text : undefined,
  asserts(node) {
    // The compiler checks a bound, so a test that declares one asserts by compiling.
    if (node.type === "try_expression" || node.type === "trait_bounds") return true;
    if (node.type === "macro_invocation") {
      return !HARMLESS_MACRO.test(node.field("macro")?.text ?? "") || /\.(unwrap|expect)(_err)?\(/.test(node.text);
    }
    const callee = calleeOf(node);
    return /\.unwrap(_err)?$/.test(callee) || namesCheck(callee);
  },
};
