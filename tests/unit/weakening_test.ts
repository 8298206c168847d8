import assert from "node:assert/strict";
import * as fc from "fast-check";
import { applyChecks } from "../../src/engine/engine.ts";
import { ruleWeakenings } from "../../src/features/review/weakening/rule.ts";
import { matchesGlob } from "../../src/parse/glob/glob.ts";
import { lostPath } from "../../src/parse/glob/glob_sets.ts";
import { DEFAULT_CONFIG } from "../../src/repo/config.ts";
import { parseDraft } from "../../src/rules/format/rule_text.ts";
import { ruleText } from "../support/sandbox.ts";

function ruleOf(keys) {
  const { rule, problems } = parseDraft(ruleText({ id: "r", type: "invariant", enforcement: "gate", ...keys }));
  assert.ok(rule, JSON.stringify(problems));
  return rule;
}

const codes = (before, after) => [...new Set(ruleWeakenings(ruleOf(before), ruleOf(after)).map(({ code }) => code))];
const call = (entry) => ({ forbid_ast: { calls: [{ name: "run", ...entry }] } });
const BAN = call({});

/** Each row is `[strict, weak, code]`: going from the first to the second weakens, and going back does not. */
const ONE_WAY = [
  [{ type: "gate" }, {}, "rank"],
  [{}, { type: "trap", enforcement: "advisory" }, "rank"],
  [{ ...BAN, target_paths: ["src/**", "gone/**"] }, { ...BAN, target_paths: ["src/**"] }, "coverage"],
  [{ ...BAN, target_paths: ["src/**"] }, { ...BAN, target_paths: ["src/**/*.py", "src/api/*"] }, "coverage"],
  [{ ...BAN, target_paths: ["*.{py,ts}"] }, { ...BAN, target_paths: ["**/*.py"] }, "coverage"],
  [BAN, { ...BAN, exclude_paths: ["old/**"] }, "coverage"],
  [{ ...BAN, include_tests: true }, BAN, "coverage"],
  [BAN, { ...BAN, severity: "ask" }, "severity"],
  [{ ...BAN, severity: "ask" }, { ...BAN, severity: "warning" }, "severity"],
  [BAN, { ...BAN, scope: "new" }, "scope"],
  [{ ...BAN, allow: false }, BAN, "allow"],
  [{ detect: ["a", "b"] }, { detect: ["a"] }, "detect"],
  [{}, { future_key: 1 }, "unknown_key"],
  [BAN, call({ builtin: true }), "forbid_ast"],
  [BAN, call({ where: { shell: true } }), "forbid_ast"],
  [call({ where: { a: { in: [1, 2] } } }), call({ where: { a: 1 } }), "forbid_ast"],
  [call({ where: { a: { not: 1 } } }), call({ where: { a: { not: { in: [1, 2] } } } }), "forbid_ast"],
  [call({ where: { a: { absent: false } } }), call({ where: { a: 1 } }), "forbid_ast"],
  [{ forbid_ast: { imports: ["a"] } }, { forbid_ast: { imports: ["a/b"] } }, "forbid_ast"],
  [{ ...BAN, forbid_text: ["x"] }, BAN, "forbid_text"],
  [{ forbid_text: ["foo|bar"] }, { forbid_text: ["foo"] }, "forbid_text"],
  [{ forbid_code: ["f($X)", "g($X)"] }, { forbid_code: ["f($X)"] }, "forbid_code"],
  [
    { require_text: [{ regex: "x", first_lines: 5 }] },
    { require_text: [{ regex: "x", first_lines: 9 }] },
    "require_text",
  ],
  [{ protect: [{ paths: ["gen/**"] }] }, { protect: [{ paths: ["gen/**"], actions: ["delete"] }] }, "protect"],
  [{ protect: [{ paths: ["gen/**"] }] }, { protect: [{ paths: ["gen/**"], generated_by: "make" }] }, "protect"],
  [
    { co_change: [{ when: ["a"], require: ["b"] }] },
    { co_change: [{ when: ["a"], require: ["b", "c"] }] },
    "co_change",
  ],
  [{ co_change: [{ when: ["a"], forbid: ["b", "c"] }] }, { co_change: [{ when: ["a"], forbid: ["b"] }] }, "co_change"],
  [{ commit: { subject: "x", forbid: ["WIP"] } }, { commit: { forbid: ["WIP"] } }, "commit"],
  [{ commit: { subject: "x", exempt: ["merges"] } }, { commit: { subject: "x" } }, "commit"],
  [
    { forbid_commands: [{ run: "npm" }] },
    { forbid_commands: [{ run: "npm", unless_args: ["-v"] }] },
    "forbid_commands",
  ],
  [
    { forbid_commands: [{ run: "npm" }] },
    { forbid_commands: [{ run: "npm", without_operands: true }] },
    "forbid_commands",
  ],
  [{ require_run: [{ run: "a" }, { run: "b" }] }, { require_run: [{ run: "a" }] }, "require_run"],
];

Deno.test("each way of binding less is a weakening, and its reverse is none", () => {
  for (const [strict, weak, code] of ONE_WAY) {
    assert.deepEqual([codes(strict, weak), codes(weak, strict)], [[code], []], JSON.stringify([strict, weak]));
  }
});

Deno.test("prose is free to change, and what cannot be proved is weaker both ways", () => {
  assert.deepEqual(
    codes(BAN, { ...BAN, hypothesis: "New.", instead: "Other.", _note: 1, examples: { bad: ["run()"] } }),
    [],
  );
  for (
    const [a, b] of [[{ forbid_text: ["a+"] }, { forbid_text: ["aa*"] }], [{ applies_to: "a" }, { applies_to: "b" }]]
  ) {
    assert.deepEqual([codes(a, b).length, codes(b, a).length], [1, 1]);
  }
});

Deno.test("a lost path is a true example, and where none is lost no path is", async () => {
  const piece = fc.constantFrom("a", "b", "/", "*", "**/", "?", ".py", "[ab]", "[!a]", "{a,b/}");
  const globs = (minLength) =>
    fc.array(fc.array(piece, { minLength: 1, maxLength: 4 }).map((parts) => parts.join("")), {
      minLength,
      maxLength: 2,
    });
  const set = fc.record({ include: globs(1), exclude: globs(0) });
  const names = ["a", "b", "c", "ab", "a.py", "b.py"];
  const paths = [
    ...names,
    ...names.flatMap((folder) => names.flatMap((name) => [`${folder}/${name}`, `a/${folder}/${name}`])),
  ];
  const has = ({ include, exclude }, path) =>
    include.some((glob) => matchesGlob(glob, path)) && !exclude.some((glob) => matchesGlob(glob, path));
  await fc.assert(
    fc.property(set, set, (before, after) => {
      const lost = lostPath(before, after);
      const isLost = (path) => has(before, path) && !has(after, path);
      return lost === undefined ? !paths.some(isLost) : isLost(lost);
    }),
    { seed: 6, numRuns: 1500 },
  );
});

const SOURCE = `import os.path
from m import run as go
run(); run(1); run(2); run("A"); run("a"); run(x); run(k=1); run(1, k=2)
x.run(1)
go(1)
run(2)  # aegis: allow[r] reviewed
# foo
# bar
`;

Deno.test("an edit that is judged not weaker never loses a finding", async () => {
  const value = fc.constantFrom(1, 2, "a", "A");
  const leaf = fc.oneof(
    value,
    fc.record({ in: fc.uniqueArray(value, { minLength: 1 }) }),
    fc.constantFrom({ absent: true }, { absent: false }, { any_case: ["a"] }),
  );
  const entry = fc.record({
    builtin: fc.constant(true),
    where: fc.dictionary(fc.constantFrom("#0", "k"), fc.oneof(leaf, fc.record({ not: leaf })), { minKeys: 1 }),
  }, { requiredKeys: [] }).map((more) => ({ name: "run", ...more }));
  const globs = fc.subarray(["src/**", "*.py", "tests/**", "src/a.py"], { minLength: 1 });
  const choices = {
    target_paths: globs,
    exclude_paths: globs,
    include_tests: fc.boolean(),
    scope: fc.constantFrom("file", "new"),
    severity: fc.constantFrom("error", "ask", "warning"),
    allow: fc.boolean(),
    forbid_text: fc.subarray(["foo", "bar", "foo|bar"], { minLength: 1 }),
    forbid_ast: fc.record({
      calls: fc.array(entry, { minLength: 1, maxLength: 2 }),
      imports: fc.subarray(["os", "os.path"]),
    }),
  };
  const files = ["src/a.py", "lib/b.py", "tests/c.py"].map((path) => (
    { path, status: "modified", source: { text: SOURCE }, before: [{ path, source: { text: "x.run(1)\n" } }] }
  ));
  const findingsOf = async (rule) => {
    const change = { workspace: { root: "/none", prefix: "" }, moment: "edit", label: "", files };
    const ruleSet = { active: [rule], pending: [], config: DEFAULT_CONFIG, current: { problems: [] } };
    const { findings } = await applyChecks(change, ruleSet, { rules: ["r"] });
    const weight = ({ severity, asks }) => asks ? 2 : { note: 0, warning: 1, error: 3 }[severity];
    return findings.map((finding) => ({
      place: [finding.path, finding.line, finding.column].join(),
      weight: weight(finding),
    }));
  };
  let compared = 0;
  const edits = fc.oneof(
    choices.forbid_ast.map((forbid_ast) => ({ forbid_ast })),
    ...Object.entries(choices).map(([key, one]) => fc.record({ [key]: one })),
  );
  await fc.assert(
    fc.asyncProperty(fc.record(choices, { requiredKeys: ["forbid_ast"] }), edits, async (keys, edit) => {
      const [before, after] = [ruleOf(keys), ruleOf({ ...keys, ...edit })];
      if (ruleWeakenings(before, after).length > 0) return;
      const [old, next] = [await findingsOf(before), await findingsOf(after)];
      if (old.length > 0) compared++;
      const lost = old.filter(({ place, weight }) =>
        weight > 0 && !next.some((one) => one.place === place && one.weight >= weight)
      );
      assert.deepEqual(lost, []);
    }),
    { seed: 6, numRuns: 600 },
  );
  assert.ok(compared > 100, `only ${compared} edits were compared`);
});
