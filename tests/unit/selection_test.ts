import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DEFAULT_CONFIG } from "../../src/repo/config.ts";
import { readRuleFiles } from "../../src/rules/format/rule_files.ts";
import { isMandatory } from "../../src/rules/rule.ts";
import { estimateTokens } from "../../src/rules/scan/deliveries.ts";
import { selectRules } from "../../src/rules/scan/selection.ts";
import { rule } from "../support/sandbox.ts";

function ruleSetOf(...entries) {
  const current = readRuleFiles(entries.flatMap(Object.entries).map(([path, text]) => ({ path, text })));
  return { active: current.rules, pending: [], unreviewed: [], current, config: DEFAULT_CONFIG, base: undefined };
}

const everywhere = (id, type, body) => rule(id, { type, target_paths: ["**"] }, body);
const ids = (matches) => matches.map(({ rule }) => rule.id);
const budget = (maxTokens) => ({ maxTokens, maxRules: 3, maxMandatory: 2 });
const STANDARD = { budget: DEFAULT_CONFIG.jit };

Deno.test("guidance stays in its budget and slots, loses no rule and leaves no code fence open", async () => {
  const paragraph = fc.oneof(fc.lorem({ maxCount: 80, size: "max" }), fc.constant("```py\nx = 1\ny = 2\n```"));
  const spec = fc.tuple(fc.constantFrom("gate", "invariant", "trap"), fc.array(paragraph));
  await fc.assert(fc.property(fc.array(spec), fc.integer({ min: 50, max: 1500 }), (specs, maxTokens) => {
    const ruleSet = ruleSetOf(...specs.map(([type, body], n) => everywhere(`r${n}`, type, body.join("\n"))));
    const { guidance, served, omitted } = selectRules(ruleSet, ["a.py"], { budget: budget(maxTokens) });
    assert.ok(estimateTokens(guidance) <= maxTokens);
    assert.ok(served.length <= 3 && served.filter(({ rule }) => isMandatory(rule)).length <= 2);
    assert.equal(served.length + omitted.length, specs.length);
    for (const { body } of served) assert.equal((body.match(/^```/gm) ?? []).length % 2, 0);
  }));
});

Deno.test("among equals, fitness comes first, then an exact path, the number of files and the id", () => {
  const globs = { a: "x*", b: "x*", c: "*.py", d: "./x.py", e: "x*" };
  const ruleSet = ruleSetOf(
    ...Object.entries(globs).map(([id, glob]) => rule(id, { type: "trap", target_paths: glob })),
  );
  const options = { budget: { ...budget(2000), maxRules: 9 }, fitnessOf: ({ id }) => id === "e" ? 0.5 : null };
  assert.deepEqual(ids(selectRules(ruleSet, ["x.py", "y.py"], { ...STANDARD, ...options }).served), [
    "e",
    "d",
    "c",
    "a",
    "b",
  ]);
});

Deno.test("a skipped rule frees its slot, and nothing left gives no text", () => {
  const ruleSet = ruleSetOf(...["a", "b", "c"].map((id) => everywhere(id, "invariant")));
  assert.deepEqual(ids(selectRules(ruleSet, ["x"], { ...STANDARD, skip: ({ id }) => id === "a" }).served), ["b", "c"]);
  assert.equal(selectRules(ruleSet, ["x"], { ...STANDARD, skip: () => true }).guidance, "");
});

Deno.test("a long body does not crowd out a short one, nor a crowd of summaries the bodies", () => {
  const long = everywhere("a", "gate", "A line of advice.\n".repeat(2000));
  const mixed = selectRules(ruleSetOf(long, everywhere("b", "trap", "Short.")), ["x"], STANDARD);
  assert.ok(mixed.served[0].body.length > 4000 && mixed.served[1].body === "Short.");
  const crowd = Array.from({ length: 300 }, (_, n) => everywhere(`m${n}`, "invariant", "Keep this whole. ".repeat(20)));
  const crowded = selectRules(ruleSetOf(...crowd), ["x"], STANDARD);
  assert.ok(!crowded.isClamped && crowded.summarised.length > 20);
  assert.ok(crowded.guidance.endsWith(`- ${298 - crowded.summarised.length} rules with no room here`));
});

Deno.test("rules about a file's content, then rules for a part of the project, come before those for everything", () => {
  const ruleSet = ruleSetOf(
    rule("a", { commit: { subject: "^fix" } }),
    rule("b", { target_paths: ["src/**"] }),
    rule("c", { forbid_text: ["TODO"] }),
    rule("d", { target_paths: ["src/**"], forbid_text: ["TODO"] }),
  );
  const options = { budget: { maxTokens: 2000, maxRules: 9, maxMandatory: 9 } };
  assert.deepEqual(ids(selectRules(ruleSet, ["src/x.py"], { ...STANDARD, ...options }).served), ["d", "c", "b", "a"]);
});
