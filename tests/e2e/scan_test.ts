import assert from "node:assert/strict";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

const names = (list) => list.map(({ name }) => name);
const everywhere = (id, keys = {}, body = undefined) => rule(id, { target_paths: ["**"], ...keys }, body);
const config = (jit) => ({ ".aegis/config.json": JSON.stringify({ v: 1, jit }) });

sandboxTest("scan shows a rule's text, bans and remedy for a file that does not exist yet", async (box) => {
  await box.commit({ ...NO_EVAL, "pkg/lib.py": "" });
  const { code, stdout, stderr } = await box.aegis("scan", "app.py", { cwd: "pkg" });
  assert.deepEqual([code, stderr], [0, ""]);
  assert.deepEqual(stdout.trimEnd().split("\n"), [
    "## no-eval: INVARIANT (must not violate)",
    "Applies to: pkg/app.py",
    "Forbids: calling `eval`",
    "Instead: Parse the text with ast.literal_eval.",
    "",
    "Running data as code lets its author run anything.",
  ]);
  const { relevant_rules, invariant_warnings, stats, rules_base } = await box.json("scan", "app.py");
  const described = { name: "no-eval", type: "invariant", hypothesis: "", prediction: "", matched_files: ["app.py"] };
  assert.deepEqual(relevant_rules, [{
    ...described,
    _path: ".aegis/rules/invariants/no-eval.md",
    enforcement: "INVARIANT (must not violate)",
    fitness: null,
  }]);
  assert.deepEqual(invariant_warnings, [{ ...described, tier: "gate" }]);
  assert.deepEqual([stats.max_tokens_budget, stats.clamped, rules_base.source], [2000, false, "local-head"]);
  assert.equal((await box.aegis("scan", "notes.txt")).stdout, "No rule applies to these files.\n");
});

sandboxTest("scan takes a folder's files, or the uncommitted changes, but nothing outside", async (box) => {
  await box.commit({ ...NO_EVAL, "src/a.py": "", "src/b.py": "", "top.py": "", ".gitignore": "built.py\n" });
  assert.match((await box.json("scan")).warnings[0], /No file was named/);
  box.write({ "top.py": "x = 1\n", "src/new.py": "", "src/built.py": "" });
  const matched = async (...args) => (await box.json("scan", ...args)).relevant_rules[0].matched_files.sort();
  assert.deepEqual(await matched("src"), ["src/a.py", "src/b.py", "src/new.py"]);
  assert.deepEqual(await matched(), ["src/new.py", "top.py"]);
  const outside = await box.json("scan", "../x.py");
  assert.deepEqual([outside.code, outside.reason], [2, "outside_workspace"]);
});

sandboxTest("scan serves all that fits or the config's count, and sums up the other rules that bind", async (box) => {
  await box.commit({
    ...everywhere("a-trap", { type: "trap" }),
    ...everywhere("b-exact", { type: "trap", target_paths: ["app.py"] }),
    ...everywhere("c-strict", { type: "trap", enforcement: "gate", hypothesis: "Locks leak.", instead: "Use with." }),
    ...everywhere("d-invariant"),
    ...everywhere("e-gate", { type: "gate" }),
    ...everywhere("f-expired", { type: "trap", expired_at: "2020-01-01" }),
  });
  const all = await box.json("scan", "app.py");
  assert.deepEqual(names(all.relevant_rules), ["e-gate", "d-invariant", "c-strict", "b-exact", "a-trap"]);
  assert.equal(all.stats.budget, 5);

  await box.commit(config({ max_rules: 3, max_mandatory: 2 }));
  const result = await box.json("scan", "app.py");
  assert.deepEqual(names(result.relevant_rules), ["e-gate", "d-invariant", "b-exact"]);
  const summary = "Locks leak. Instead: Use with.";
  assert.deepEqual(result.omitted_mandatory, [{ name: "c-strict", type: "trap", reason: "slot_cap", summary }]);
  assert.ok(result.guidance.includes(`\n- c-strict: ${summary}\n`));
  assert.deepEqual([result.stats.matched, result.stats.omitted, result.rules_staged], [5, 2, 3]);

  assert.deepEqual(await box.json("scan", "--view", "ids", "app.py"), {
    code: 0,
    relevant_rules: ["e-gate", "d-invariant", "b-exact"],
    invariant_warnings: ["e-gate", "d-invariant"],
    omitted_mandatory: ["c-strict"],
    stale_rules: [],
  });
  const short = await box.json("scan", "--view", "summary", "app.py");
  assert.deepEqual([short.guidance, short.relevant_rules_count], [undefined, 3]);
  assert.deepEqual(Object.keys(short.relevant_rules[0]), ["name", "_path", "type", "fitness"]);

  await box.commit({
    ...config({ max_rules: 1 }),
    ...rule("g-ban", { type: "trap", enforcement: "advisory", forbid_text: ["TBD"] }),
  });
  assert.match((await box.json("scan", "app.py")).guidance, /- g-ban: Forbids text matching `TBD`.*2 advisory rules/s);
});

sandboxTest("scan serves a body whole when it fits, and the environment's budget beats the config's", async (box) => {
  const body = Array.from({ length: 60 }, (_, n) => `Step ${n} of the procedure.`).join("\n");
  await box.commit({ ...everywhere("long", {}, body), ...config({ max_tokens: 900 }) });
  const scan = (tokens) => box.json("scan", "a.py", { env: { AEGIS_MAX_JIT_TOKENS: tokens } });
  const whole = await scan("lots");
  assert.ok(whole.guidance.endsWith(body));
  assert.deepEqual([whole.stats.max_tokens_budget, whole.stats.clamped], [900, false]);
  assert.match(whole.warnings[0], /AEGIS_MAX_JIT_TOKENS is ignored/);
  const cut = await scan("150");
  assert.match(cut.guidance, /Step 5 .*procedure\.\n\n\[Cut to fit.*invariants\/long\.md\]$/s);
  assert.ok(cut.stats.clamped && cut.stats.estimated_tokens <= 150);
  assert.deepEqual((await scan("10")).omitted_mandatory.map(({ reason }) => reason), ["token_budget"]);
});

sandboxTest("a rule that awaits review gets one line, and a weakened one is served as reviewed", async (box) => {
  await box.commit(NO_EVAL);
  box.write({ ...everywhere("fresh", {}, "Close what you open."), ...rule("no-eval", { target_paths: ["old/**"] }) });
  const { relevant_rules, unreviewed_rules, guidance } = await box.json("scan", "app.py");
  assert.deepEqual(names(relevant_rules), ["no-eval"]);
  assert.deepEqual(unreviewed_rules.map(({ id, change }) => `${id} ${change}`), ["fresh new", "no-eval changed"]);
  assert.match(guidance, /Running data as code.*once committed\)\n- fresh: Close what you open\.$/s);
});

sandboxTest("a rule that cannot load fails the scan, with its file, line and fix", async (box) => {
  await box.commit({ ...NO_EVAL, ".aegis/rules/traps/typo.md": "---\ntargetPaths: ['**']\n---\nText\n" });
  const { code, stdout } = await box.aegis("scan", "app.py");
  assert.equal(code, 1);
  assert.match(stdout, /traps\/typo\.md:2 error .*\n {2}fix: .*target_paths/);
  const result = await box.json("scan", "app.py");
  assert.deepEqual([result.code, result.status, result.relevant_rules], [1, "FAIL", undefined]);
});

sandboxTest("a rule's control characters never reach the terminal", async (box) => {
  await box.commit(everywhere("loud", {}, "Before\x1b[2Jafter"));
  assert.match((await box.aegis("scan", "a.py")).stdout, /Before\\u001b\[2Jafter/);
});

sandboxTest("outside a workspace, scan says so and serves the user's own rules", async (box) => {
  const [[name, text]] = Object.entries(everywhere("mine", { type: "persona" }));
  const path = `${box.home}/${name}`;
  box.write({ [path]: text });
  const result = await box.json("scan", "a.py");
  assert.deepEqual([result.code, result.status, result.relevant_rules[0]._path], [0, "not_governed", path]);
  assert.deepEqual(result.user_layer, { path: `${box.home}/.aegis/rules`, rules: 1 });
  assert.match((await box.aegis("scan")).stderr, /aegis init/);
  box.write(everywhere("ours", { type: "trap" }));
  assert.deepEqual(names((await box.json("scan", "a.py")).relevant_rules), ["ours"]);
}, { git: false });
