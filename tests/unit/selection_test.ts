import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readRuleFiles } from "../../src/rules/format/rule_files.ts";
import { isMandatory, needsReview } from "../../src/rules/rule.ts";
import { gistOf } from "../../src/rules/scan/guidance.ts";
import { commandMatches, fileMatches } from "../../src/rules/scan/matches.ts";
import { estimateTokens } from "../../src/rules/scan/page.ts";
import { selectRules } from "../../src/rules/scan/selection.ts";
import { byteLength } from "../../src/system/text.ts";
import { rule } from "../support/sandbox.ts";

function ruleSetOf(...entries) {
  const { rules, problems } = readRuleFiles(entries.flatMap(Object.entries).map(([path, text]) => ({ path, text })));
  assert.deepEqual(problems.filter(({ severity }) => severity === "error"), []);
  return { active: rules, pending: [] };
}

const everywhere = (id, type, body, keys) => rule(id, { type, target_paths: ["**"], ...keys }, body);
const banning = (id, body) => everywhere(id, "trap", body, { enforcement: "mechanical", forbid_text: [`${id}_call`] });
const ids = (matches) => matches.map(({ rule }) => rule.id);
const select = (entries, files, budget) =>
  selectRules(fileMatches(ruleSetOf(...entries), files), { maxTokens: 2000, ...budget }, "once merged");

Deno.test("guidance stays in its budget, loses no rule, names before it quotes, and leaves no fence open", () => {
  const texts = fc.constantFrom("```py\nx = 1\ny = 2\n```", "規則を守ること。".repeat(20));
  const paragraph = fc.oneof(fc.lorem({ maxCount: 80, size: "max" }), texts);
  const spec = fc.tuple(fc.constantFrom("gate", "invariant", "trap", "ban"), fc.array(paragraph));
  const upTo = (min, max) => fc.option(fc.integer({ min, max }), { nil: undefined, freq: 2 });
  const budgets = fc.record({
    maxTokens: fc.integer({ min: 50, max: 1500 }),
    maxBytes: upTo(200, 6000),
    maxRules: upTo(1, 4),
    maxMandatory: upTo(1, 3),
  });
  fc.assert(fc.property(fc.array(spec), budgets, (specs, budget) => {
    const entries = specs.map(([type, body], n) =>
      type === "ban" ? banning(`r${n}`, body.join("\n")) : everywhere(`r${n}`, type, body.join("\n"))
    );
    const { guidance, served, omitted, summarised } = select(entries, ["a.py"], budget);
    const { maxTokens, maxBytes = Infinity, maxRules = Infinity, maxMandatory = Infinity } = budget;
    assert.ok(estimateTokens(guidance) <= maxTokens && byteLength(guidance) <= maxBytes);
    assert.ok(served.length <= maxRules && served.filter(({ rule }) => isMandatory(rule)).length <= maxMandatory);
    assert.equal(served.length + omitted.length, specs.length);
    assert.equal((guidance.match(/^```(py)?$/gm) ?? []).length % 2, 0);
    const binding = omitted.filter(({ rule }) => needsReview(rule));
    assert.equal(Number(/(\d+) advisory/.exec(guidance)?.[1] ?? 0), omitted.length - binding.length);
    if (maxTokens >= 600 && maxBytes >= 5000) assert.deepEqual(ids(summarised), ids(binding));
  }));
});

Deno.test("among equals, fitness comes first, then an exact path, the number of files and the id", () => {
  const globs = { a: "x*", b: "x*", c: "*.py", d: "./x.py", e: "x*" };
  const ruleSet = ruleSetOf(
    ...Object.entries(globs).map(([id, glob]) => rule(id, { type: "trap", target_paths: glob })),
  );
  const matches = fileMatches(ruleSet, ["x.py", "y.py"])
    .map((match) => ({ ...match, fitness: match.rule.id === "e" ? 0.5 : null }));
  assert.deepEqual(ids(selectRules(matches, { maxTokens: 2000 }, "").served), ["e", "d", "c", "a", "b"]);
});

Deno.test("a long body crowds out neither a short one nor any rule that blocks", () => {
  const long = everywhere("a", "gate", "A line of advice.\n".repeat(2000));
  const mixed = select([long, everywhere("b", "trap", "Short.")], ["x"]).guidance;
  assert.ok(mixed.length > 4000 && mixed.endsWith("Short."));
  const bans = (length) => Array.from({ length }, (_, n) => banning(`m${n}`, "Keep this whole. ".repeat(20)));
  const { guidance } = select([long, ...bans(100)], ["x"]);
  for (let n = 0; n < 100; n++) assert.ok(guidance.includes(`m${n}_call`), `m${n}`);
  const crowded = select(bans(300), ["x"]);
  assert.ok(crowded.summarised.length > 150);
  assert.ok(crowded.guidance.endsWith(`- ${300 - crowded.summarised.length} rules with no room here`));
});

Deno.test("rules about a file's content, then rules for a part of the project, come before those for everything", () => {
  const entries = [
    rule("a", { require_run: ["make"] }),
    rule("b", { target_paths: ["src/**"] }),
    rule("c", { forbid_text: ["TODO"] }),
    rule("d", { target_paths: ["src/**"], forbid_text: ["TODO"] }),
  ];
  assert.deepEqual(ids(select(entries, ["src/x.py"]).served), ["d", "c", "b", "a"]);
});

Deno.test("each predicate says what it refuses, and is served only for what it has a say in", () => {
  const all = ["a.py", "a.md", "gen/a.py", "api/a.proto"];
  const code = ["a.py", "gen/a.py"];
  const rows = [
    [{ forbid_ast: { imports: ["os"], calls: ["eval"] } }, code, "Forbids importing `os`, calling `eval`."],
    [{ forbid_code: ["f($X)"], severity: "ask" }, code, "Needs a person's approval for code like `f($X)`."],
    [{ forbid_text: [{ regex: "a`b", instead: "c" }] }, all, "Forbids text matching `` a`b `` (instead: c)."],
    [{ require_text: [{ regex: "MIT", first_lines: 3 }] }, all, "Requires text matching `MIT` by line 3."],
    [{ require_run: ["make ok"] }, all, "Requires a pass of `make ok` before you finish."],
    [{ protect: [{ paths: ["gen/**"], actions: ["delete"] }] }, ["gen/a.py"], "Forbids deleting `gen/**`."],
    [
      { protect: [{ paths: ["gen/**"], generated_by: "make" }] },
      ["gen/a.py"],
      "Forbids changing `gen/**` by hand (instead: run `make`).",
    ],
    [
      { co_change: [{ when: ["api/**"], require: ["gen/**"] }] },
      ["api/a.proto"],
      "Expects changing `gen/**` together with `api/**`.",
    ],
    [
      { co_change: [{ when: ["api/**"], forbid: ["*.md"] }], severity: "error" },
      ["a.md", "api/a.proto"],
      "Forbids changing `*.md` together with `api/**`.",
    ],
    [{ forbid_commands: [{ run: "git push", with_args: ["-f"] }] }, [], "Forbids running `git push` with `-f`."],
    [
      { commit: { subject: "^fix", forbid: ["WIP"] } },
      [],
      "Forbids a commit message matching `WIP`. Requires a commit subject matching `^fix`.",
    ],
  ];
  for (const [keys, files, gist] of rows) {
    const ruleSet = ruleSetOf(rule("r", keys));
    assert.equal(gistOf(ruleSet.active[0]), gist);
    assert.deepEqual(fileMatches(ruleSet, all).flatMap((match) => match.files), files, gist);
    assert.equal(commandMatches(ruleSet).length, Number(files.length === 0), gist);
  }
});
