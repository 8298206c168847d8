import assert from "node:assert/strict";
import { rule, sandboxTest } from "../support/sandbox.ts";

/** Each line, and whether an ordinary build holds its code. */
const LINES = [
  ["fn a() { x.unwrap(); }", true],
  ["#[cfg(test)] mod tests { fn b() { assert!(x.unwrap()); y.unwrap(); } }", false],
  ["fn after() { x.unwrap(); }", true],
  ["#[cfg(test)] /* why */ #[inline] pub fn helper() { x.unwrap(); }", false],
  ['#[cfg(all(feature = "x", test))] mod both { fn c() { x.unwrap(); } }', false],
  ["#[cfg(not(test))] fn d() { x.unwrap(); }", true],
  ["#[cfg(any(test, unix))] fn e() { x.unwrap(); }", true],
  ["#[cfg(all(unix, not(test)))] fn f() { x.unwrap(); }", true],
  ['#[cfg(all(feature = ",test,"))] fn g() { x.unwrap(); }', true],
  ["/* #[cfg(test)] */ mod tests2 { fn h() { x.unwrap(); } }", true],
  ["#[test] fn j() { x.unwrap(); }", false],
  ['#[tokio::test(flavor = "multi_thread")] async fn k() { x.unwrap(); }', false],
  ["#[testable] fn l() { x.unwrap(); }", true],
  ["#[cfg(test)] mod skipped { #[test] #[ignore] fn i() { x.unwrap(); } }", false],
];

sandboxTest("code rules skip Rust's inline tests, as they skip test files", async (box) => {
  const calls = { forbid_ast: { calls: [".unwrap"] } };
  await box.commit({
    ...rule("call", calls),
    ...rule("shape", { forbid_code: ["$X.unwrap()"] }),
    ...rule("everywhere", { ...calls, include_tests: true }),
    ...rule("attribute", { forbid_ast: { decorators: ["ignore"] } }),
    "src/lib.rs": LINES.map(([text]) => `${text}\n`).join(""),
  });
  const { findings } = await box.json("check", "src/lib.rs");
  const linesOf = (
    id,
  ) => [...new Set(findings.filter((one) => one.rule === id && one.path === "src/lib.rs").map(({ line }) => line))];
  const built = LINES.flatMap(([, isBuilt], index) => isBuilt ? index + 1 : []);
  assert.deepEqual(linesOf("call"), built);
  assert.deepEqual(linesOf("shape"), built);
  assert.equal(linesOf("everywhere").length, LINES.length);
  assert.deepEqual(linesOf("attribute"), [LINES.length]);
});
