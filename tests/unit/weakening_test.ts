import assert from "node:assert/strict";
import * as fc from "fast-check";
import { applyChecks } from "../../src/engine/engine.ts";
import { teamWeakenings } from "../../src/features/lanes/changes.ts";
import { widenings } from "../../src/features/policy/comparison.ts";
import { ruleWeakenings } from "../../src/features/review/weakening/rule.ts";
import { matchesGlob } from "../../src/parse/glob/glob.ts";
import { lostPath } from "../../src/parse/glob/glob_sets.ts";
import { DEFAULT_CONFIG } from "../../src/repo/config.ts";
import { parseDraft } from "../../src/rules/format/rule_text.ts";
import { ruleText } from "../support/sandbox.ts";

function ruleOf({ body, ...keys }) {
  const { rule, problems } = parseDraft(ruleText({ id: "r", type: "invariant", enforcement: "gate", ...keys }, body));
  assert.ok(rule, JSON.stringify(problems));
  return rule;
}

const codes = (before, after) => [...new Set(ruleWeakenings(ruleOf(before), ruleOf(after)).map(({ code }) => code))];
const call = (entry) => ({ forbid_ast: { calls: [{ name: "run", ...entry }] } });
const code = (entry) => ({ forbid_code: [entry] });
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
  [{ forbid_later: 1 }, {}, "unknown_key"],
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
  [{ forbid_text: ["\\b(a(x|y|z)|b)\\s*\\("] }, { forbid_text: ["\\b(b|a(x|y))\\s*\\("] }, "forbid_text"],
  [{ require_text: ["(MIT) License"] }, { require_text: ["(MIT|BSD) License"] }, "require_text"],
  [{ commit: { subject: "^(feat|fix): " } }, { commit: { subject: "^(feat|wip|fix): " } }, "commit"],
  [{ commit: { branch: "^a/" } }, { commit: { branch: "^(a|b)/" } }, "commit"],
  [{ commit: { require: ["Refs: #", "x"] } }, { commit: { require: ["(Refs|See): #"] } }, "commit"],
  [{ commit: { forbid: ["(?i)^(wip|tmp)\\b"] } }, { commit: { forbid: ["^(wip)\\b"] } }, "commit"],
  [{ commit: { subject: "x" } }, { commit: { subject: "x" }, target_paths: ["*"] }, "commit"],
  [code({ kind: "string", regex: "a|b" }), code({ kind: "string", regex: "a" }), "forbid_code"],
  [code({ pattern: "f($X)" }), code({ pattern: "f($X)", not: { regex: "a" } }), "forbid_code"],
  [code({ kind: "call", not: { regex: "a" } }), code({ kind: "call", not: { regex: "a|b" } }), "forbid_code"],
  [code({ pattern: "$F()" }), code({ pattern: "$F()", constraints: { F: { regex: "a" } } }), "forbid_code"],
  [
    code({ pattern: "$F()", constraints: { F: { regex: "^(a|b)$" } } }),
    code({ pattern: "$F()", constraints: { F: { regex: "^a$" } } }),
    "forbid_code",
  ],
  [BAN, call({ name: "subprocess.run" }), "forbid_ast"],
  [BAN, call({ name: ".run" }), "forbid_ast"],
  [{ forbid_commands: ["npm"] }, { forbid_commands: ["npm install"] }, "forbid_commands"],
  [{ forbid_commands: ["yarn"] }, { forbid_commands: ["yarn install"] }, "forbid_commands"],
  [{ forbid_commands: ["pytest"] }, { forbid_commands: [{ run: "pytest", except: ["uv run"] }] }, "forbid_commands"],
  [
    { forbid_commands: [{ run: "git push", with_args: ["--force", "-f"] }] },
    { forbid_commands: ["git push --force"] },
    "forbid_commands",
  ],
  [
    { co_change: [{ when: ["a"], require: ["b"] }, { when: ["c", "d"], require: ["b"] }] },
    { co_change: [{ when: ["a", "c"], require: ["b"] }] },
    "co_change",
  ],
  [
    { target_paths: ["src/**"], co_change: [{ when: ["**"], forbid: ["docs/**", "db/**"] }] },
    { target_paths: ["src/**"], co_change: [{ when: ["**"], forbid: ["docs/**"] }] },
    "co_change",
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
    const [a, b] of [[{ forbid_text: ["xa+y"] }, { forbid_text: ["xaa*y"] }], [{ applies_to: "a" }, {
      applies_to: "b",
    }]]
  ) {
    assert.deepEqual([codes(a, b).length, codes(b, a).length], [1, 1]);
  }
});

Deno.test("a key of the user's own, advice and another spelling of a command bind nothing", () => {
  const npm = (run, instead) => ({ forbid_commands: [{ run, instead }] });
  for (
    const [a, b] of [[{}, { owner: "a" }], [{ owner: "a", requires: "x" }, { owner: "b" }], [
      npm("npm install", "pnpm add"),
      npm("npm i", "npm i -D"),
    ]]
  ) assert.deepEqual([codes(a, b), codes(b, a)], [[], []], JSON.stringify([a, b]));
});

Deno.test("a mandatory rule's text may be reworded, but not emptied", () => {
  const text = "Never log card numbers.";
  const prose = { body: `# Cards\n\n${text}`, hypothesis: "The auditors ask for it." };
  const stubs = [
    "",
    " \t\u200b",
    "# Logging of cards",
    "Logging of cards\r\n===",
    `<!--\n${text}\n-->`,
    "- TODO",
    "```\n```",
  ];
  const emptied = [
    ...stubs.map((body) => [prose, { ...prose, body }]),
    [prose, { body: "", notes: text }],
    [prose, { body: "", forbid_text: ["zzz"] }],
    [{ body: `# ${text}` }, { body: "" }],
    [{ ...BAN, body: text }, { ...BAN, body: "" }],
    [{ ...BAN, body: text, instead: "Log the order's id." }, { ...BAN, body: "", instead: "Log the order's id." }],
    ...["hypothesis", "description", "instead"].map((key) => [{ body: "# Cards", [key]: text }, { body: "# Cards" }]),
  ];
  const kept = [
    [{ body: "Never log crad numbers." }, { body: text }],
    [{ body: "Use tbas" }, { body: "Use tabs" }],
    [prose, { body: "", instead: text }],
    [prose, { body: `# ${text}` }],
    [{ body: "", hypothesis: text }, { body: "Keep card numbers out of logs." }],
  ];
  for (const edit of emptied) assert.deepEqual(codes(...edit), ["text"], JSON.stringify(edit));
  for (const edit of kept) assert.deepEqual(codes(...edit), [], JSON.stringify(edit));
});

Deno.test("team.json is weakened when a lane may change more, or can no longer be checked", () => {
  const team = (lanes, shared = ["docs/**"]) => JSON.stringify({ v: 1, shared, lanes });
  const lanes = { api: ["src/api/**"], web: ["src/web/"] };
  const lost = (before, after) => teamWeakenings({ before, after }).map(({ message }) => message);
  for (
    const [after, ...expected] of [
      [team({ web: ["SRC/web/**"], api: ["src/api/v1/**", "docs/api.md"] }, ["docs/*.md"])],
      [team({ ...lanes, db: ["db/**"] })],
      [team(lanes, ["docs/**", "**"]), "Every lane may now change **"],
      [team({ ...lanes, api: ["src/**"] }), 'The lane "api" may now change src/**'],
      [
        team({ ...lanes, all: ["db/**", "src/*.ts", ".aegis/"] }),
        'The new lane "all" may now change src/*.ts, .aegis/',
      ],
      [undefined, 'The lane "api" was removed', 'The lane "web" was removed'],
      [team({ ...lanes, api: [] }), "It no longer loads, so no lane can be checked"],
    ]
  ) assert.deepEqual(lost(team(lanes), after), expected);
  assert.deepEqual([lost(undefined, team(lanes, [])), lost("{", team(lanes))], [[], []]);
});

Deno.test("a policy is widened by what only a higher layer would show, and no two widenings are alike", () => {
  const only = (profile) => ({ profiles: { default: profile } });
  const edits = [
    [{ profiles: { intern: {} } }, { profiles: { staff: {} } }],
    [only({}), {}],
    [only({ guards: { injection: true } }), only({})],
    [{ limits: { secrets: ["a"] } }, {}],
    ...["src/**", "**"].map((glob) => [only({ paths: ["docs/**"] }), only({ paths: [glob] })]),
    ...[2, 3].map((cost) => [{ ceiling: { monthly_cost: 1 } }, { ceiling: { monthly_cost: cost } }]),
    ...[1, 2].map((ttl_s) => [only({}), { profiles: { default: {}, admin: { ttl_s } } }]),
  ];
  const items = edits.map((edit) => widenings(...edit).flatMap(({ items }) => items).join());
  assert.equal(new Set(items.filter(Boolean)).size, edits.length, items.join("\n"));
  assert.deepEqual(widenings({ profiles: { a: {}, b: {} } }, { profiles: { a: { ttl_s: 1 } } }), []);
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
      calls: fc.array(fc.oneof({ arbitrary: entry, weight: 4 }, fc.constantFrom("m.run", ".run")), {
        minLength: 1,
        maxLength: 2,
      }),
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

Deno.test("one more option under `any` is a weakening, since a language that cannot read it loses the others", () => {
  assert.deepEqual(codes(code({ any: ["f($X)"] }), code({ any: ["f($X)", "$X as any"] })), ["forbid_code"]);
});

Deno.test("in one language, a last option under `any` is no weakening", () => {
  const python = (...any) => ({ ...code({ any }), target_paths: ["**/*.py"] });
  assert.deepEqual(codes(python("f($X)"), python("f($X)", "g($X)")), []);
  assert.deepEqual(codes(python("f($X)", "g($X)"), python("f($X)", "h($X)", "i($X)")), ["forbid_code"]);
});
