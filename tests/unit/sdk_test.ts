import assert from "node:assert/strict";
import { appendEvents } from "../../src/repo/ledger/ledger.ts";
import { ledgerOf } from "../../src/repo/stored_files.ts";
import { workspaceAt } from "../../src/repo/workspace.ts";
import { Governance, parseRuleFile } from "../../src/sdk.ts";
import { processEnvironment } from "../../src/system/environment.ts";
import { listFiles } from "../../src/system/files.ts";
import { blocksOf } from "../support/manual.ts";
import { withClient } from "../support/mcp.ts";
import { NO_EVAL, places, PROJECT, rule, sandboxTest } from "../support/sandbox.ts";

sandboxTest("the examples in docs/sdk.md type-check and print what they say, with no right to write", async (box) => {
  await box.commit({ ...NO_EVAL, "README.md": "# App\n", "src/app.py": "x = 1\n" });
  box.write({ "src/new.py": "eval(text)\n" });
  const examples = blocksOf("docs/sdk.md").filter(({ language }) => language === "ts").map(({ text }) => text);
  assert.equal(examples.length, 4);
  const files = examples.map((code, index) => [`${box.base}/example_${index}.ts`, code]);
  const main = `${box.base}/main.ts`;
  box.write({ ...Object.fromEntries(files), [main]: files.map(([path]) => `await import("${path}");`).join("\n") });
  const before = listFiles(box.base);
  const config = ["--config", `${PROJECT}/deno.json`];
  const checked = await new Deno.Command(Deno.execPath(), { args: ["check", "-q", ...config, main] }).output();
  assert.ok(checked.success, new TextDecoder().decode(checked.stderr));
  const { stdout, output } = await box.run(
    [Deno.execPath(), "run", "-q", "--allow-read", "--allow-env", "--allow-run", ...config, main],
    { env: { NO_COLOR: "1", DENO_DIR: `${PROJECT}/.tools/cache`, DENO_NO_UPDATE_CHECK: "1" } },
  );
  const promised = examples.flatMap((code) => [...code.matchAll(/; \/\/ (.*)/g)].map(([, line]) => line));
  assert.deepEqual(stdout.trim().split("\n"), promised, output);
  assert.deepEqual(listFiles(box.base), before);
});

sandboxTest("the SDK reads evidence, keeps the Python names, and leaves every file as it was", async (box) => {
  await box.commit({ ...NO_EVAL, ...rule("slow", { type: "trap", target_paths: ["db/**"] }), "a.py": "", "b.md": "" });
  const outcome = { event: "outcome", rule: "no-eval", source: "ci", weight: 1 };
  const rows = (count, kind) => Array(count).fill({ ...outcome, outcome: kind });
  appendEvents(ledgerOf(workspaceAt(processEnvironment(), box.repo)), [...rows(25, "tp"), ...rows(300, "trigger")]);
  const before = listFiles(box.base);
  const governance = new Governance(box.path(".aegis/rules"));
  assert.deepEqual((await governance.listRules("trap")).map(({ _name }) => _name), ["slow"]);
  assert.deepEqual((await governance.scan(["a.py"])).map(({ name, fitness }) => [name, fitness]), [[
    "no-eval",
    0.9023,
  ]]);
  assert.deepEqual((await governance.fitnessLandscape()).map(({ tp, score }) => [tp, score]), [[25, 0.9023], [
    0,
    null,
  ]]);
  assert.deepEqual((await governance.coverageReport()).by_directory, { ".": { total: 2, covered: 1, pct: 50 } });
  assert.equal((await governance.entropy()).type_entropy.value, 1);
  // (50 + 45.1 + 38.7 + 100 + 100) / 5
  assert.deepEqual((await governance.grade()).overall, { pct: 66.8, grade: "D" });
  assert.deepEqual(listFiles(box.base), before);
});

sandboxTest("the SDK refuses what it cannot do", async (box) => {
  const broken = ".aegis/rules/traps/broken.md";
  await box.commit({ ...NO_EVAL, [broken]: "---\nid: [\n---\n" });
  const governance = new Governance(box.repo);
  await assert.rejects(governance.scan(["a.py"]), { reason: "RULES_UNSERVABLE" });
  await assert.rejects(governance.check({ all: true, staged: true }), /two targets/);
  await assert.rejects(governance.check({ all: true, rules: ["no-evil"] }), /no-evil/);
  await assert.rejects(governance.check({ ci: true }), /takes no "ci"/);
  await assert.rejects(governance.check({ files: [] }), /empty/);
  await assert.rejects(governance.check({ files: "a.py" }), /not a list/);
  await assert.rejects(governance.listRules("law"), /not a rule type/);
  assert.deepEqual((await governance.grade()).rule_errors.map(({ path }) => path), [broken]);
  assert.throws(() => parseRuleFile(box.path(broken)), { reason: "rule_load" });
  assert.throws(() => new Governance(box.path("nowhere")), /not a folder/);
  box.write({ [broken]: null, ".aegis/rules/walls/old.md": "---\ntype: wall\n---\nAn old rule.\n" });
  await assert.rejects(governance.scan(["a.py"]), { reason: "needs_migration" });
});

sandboxTest(
  "the SDK and the MCP server find what the command finds in the agent set-up and the policy",
  async (box) => {
    await box.commit({ ".aegis/config.json": '{"v": 1, "checks": {"agent_setup": "error"}}' });
    box.write({ "AGENTS.md": "Read [this](gone.md).\n", ".aegis/policy.json": '{"v": 1, "profile": {}}' });
    const expected = ["policy .aegis/policy.json:1", "agent_instructions AGENTS.md:1"];
    const before = listFiles(box.base);
    assert.deepEqual(places(await new Governance(box.repo).check()), expected);
    assert.deepEqual(listFiles(box.base), before);
    assert.deepEqual(places(await box.json("check")), expected);
    await withClient(box, {}, async (call) => assert.deepEqual(places(await call("aegis_check")), expected));
  },
);
