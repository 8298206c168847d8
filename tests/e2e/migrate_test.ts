import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { planSignalMigration } from "../../src/features/migrate/signals.ts";
import { applyPlan } from "../../src/repo/plan/apply.ts";
import { Plan } from "../../src/repo/plan/plan.ts";
import { workspaceAt } from "../../src/repo/workspace.ts";
import { migratedRuleText } from "../../src/rules/migrated.ts";
import { processEnvironment } from "../../src/system/environment.ts";
import { ruleText, sandboxTest } from "../support/sandbox.ts";
import { approve, newSigner } from "../support/signers.ts";

const old = (id, type, keys = {}) => ruleText({ id, type, domain: "security", target_paths: ["*.py"], ...keys });
const signal = (event_id, keys = {}) =>
  `${JSON.stringify({ rule_id: "no-exec", signal: "tp", timestamp: "2025-01-02T03:04:05Z", event_id, ...keys })}\n`;

const VERSION_3 = {
  ".aegis/rules/walls/no-exec.md": old("no-exec", "wall", { forbid_ast: { calls: ["exec"] }, true_positives: 4 }),
  ".aegis/rules/membranes/edge.md": old("edge", "membrane"),
  ".aegis/rules/manifest.json": "{}",
  ".aegis/keys/signing.key": "old",
  ".aegis/evidence/signals.jsonl": `${signal("e1", { metadata: { credit_weight: 0.5 } })}torn\n`,
  ".aegis/telemetry/signals.jsonl": signal("e1") +
    signal("e2", { rule_id: undefined, cell: "edge", signal: "failure" }),
  ".aegis/evidence/archive/1.jsonl.gz": gzipSync(signal("e0", { signal: "trigger" })),
  ".aegis/slots.yaml": "slots:\n  ast_driver_ts: packaged\n  MODEL_FAST: small\n",
  ".soma/cells/vacuoles/dates.md": old("dates", "vacuole"),
  ".soma/cells/ribosomes/odd.md": old("odd", "ribosome"),
  "aegis.conf": 'MAX_JIT_TOKENS="900" # tokens\nRULE_EXPIRY_DAYS=30\nRULE_EXPIRY_WALL=90\nTEAM=core\n',
};

const oldHook = (name) =>
  `#!/bin/sh\n# >>> aegis ${name} >>>\n# aegis-hook-format: 6\n/old/aegis check || exit 1\n# <<< aegis ${name} <<<\n`;

sandboxTest("a version 3 workspace is converted once, and its commit passes", async (box) => {
  await box.commit(VERSION_3);
  for (const name of ["pre-commit", "prepare-commit-msg"]) {
    Deno.writeTextFileSync(box.path(`.git/hooks/${name}`), oldHook(name), { mode: 0o755 });
  }
  assert.equal((await box.json("migrate")).outcome, "planned");
  assert.equal(await box.git("status", "--porcelain"), "");

  const { backup, notes } = await box.json("migrate", "--apply");
  for (const word of [/ribosomes/, /TEAM/, /MODEL_FAST/, /1 line/, /ast_driver_ts/]) {
    assert.match(JSON.stringify(notes), word);
  }
  assert.equal(box.read(`${backup}${box.repo}/.aegis/rules/manifest.json`), "{}");
  const gone = [".aegis/rules/walls", ".aegis/rules/manifest.json", ".git/hooks/prepare-commit-msg"];
  assert.deepEqual(gone.filter((path) => box.exists(path)), []);
  const notCarriedOver = [".aegis/keys/signing.key", ".aegis/slots.yaml", "aegis.conf"];
  assert.deepEqual(notCarriedOver.filter((path) => !box.exists(path)), []);
  const { jit, expiry } = JSON.parse(box.read(".aegis/config.json"));
  assert.deepEqual([jit, expiry], [{ max_tokens: 900 }, { days: 30, per_type: { invariant: 90 } }]);
  assert.equal((await box.json("migrate", "--apply")).outcome, "unchanged");

  await box.git("add", "-A");
  await box.git("commit", "-m", "Migrate");
  const { rules } = await box.json("status");
  assert.deepEqual(rules.map(({ type }) => type).sort(), ["boundary", "invariant", "trap"]);
  await box.stage({ "a.py": "exec(x)\n" });
  assert.match((await box.run(["git", "commit", "-m", "Break it"])).output, /no-exec/);

  const assertEvidence = async (cwd) => {
    for (const _ of [1, 2]) await box.aegis("migrate", "--apply", { cwd });
    const { rows } = await box.json("log", "show", "--event", "outcome", { cwd });
    assert.deepEqual(
      rows.map(({ rule, outcome, weight }) => `${rule} ${outcome} ${weight}`).sort(),
      ["edge fp 1", "no-exec tp 0.5", "no-exec trigger 1"],
    );
  };
  await assertEvidence(box.repo);
  await box.git("clone", "-q", "--depth=1", `file://${box.repo}`, `${box.base}/shallow`);
  await assertEvidence(`${box.base}/shallow`);
  await box.git("reset", "-q", "--hard");
  await box.git("rm", "-rq", ".aegis/evidence", ".aegis/telemetry");
  await box.git("commit", "-qm", "Tidy up");
  await box.git("clone", "-q", box.repo, `${box.base}/late`);
  await assertEvidence(`${box.base}/late`);
});

const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === "error").map(({ rule }) => rule);
const NO_EXEC = old("no-exec", "wall", { forbid_ast: { calls: ["exec", "input"] } });

for (const folder of [".aegis/rules", ".soma/cells"]) {
  sandboxTest(`until ${folder} has migrated no check passes, and an agent is told but not stopped`, async (box) => {
    await box.commit({ [`${folder}/walls/no-exec.md`]: NO_EXEC });
    await box.git("checkout", "-qb", "work");
    await box.commit({ "a.py": "x = 1\n" });
    await box.stage({ "a.py": "x = 2\n" });
    for (const line of ["status", "scan", "sync", "rule list", "check --card"]) {
      const { code, reason } = await box.json(...line.split(" "));
      assert.deepEqual([code, reason], [2, "needs_migration"], line);
    }
    const assertRefused = async (...flags) => {
      const report = await box.json("check", ...flags, { env: { AEGIS_IF_GOVERNED: "1" } });
      assert.deepEqual([report.code, errorsOf(report)], [1, ["migration"]], flags.join(" "));
      assert.match(JSON.stringify(report.findings), /version 3.*aegis migrate/);
    };
    for (const flags of [[], ["a.py"], ["--all"], ["--hook"]]) await assertRefused(...flags);

    box.write({ [`${box.home}/.aegis/policy.json`]: '{"v": 1}' });
    const write = async (content) => {
      const tool_input = { file_path: box.path("b.py"), content };
      const stdin = JSON.stringify({ session_id: "s", cwd: box.repo, tool_name: "Write", tool_input });
      return (await box.aegis("hook", "run", "pre-tool", "--host", "claude-code", { stdin })).output;
    };
    assert.match(await write("input()\n"), /deny.*no-exec/);
    const told = await write("y = 1\n");
    assert.match(told, /version 3.*aegis migrate/);
    assert.doesNotMatch(told, /deny/);

    await box.aegis("migrate", "--apply");
    assert.doesNotMatch((await box.aegis("check", "a.py")).output, /migrate/);
    for (const flags of [["--hook"], ["--ci", "--base", "main"]]) await assertRefused(...flags);
  });
}

sandboxTest("a leftover and a fixture make no version 3 workspace", async (box) => {
  await box.commit({ "tests/old/.aegis/rules/walls/no-exec.md": NO_EXEC, "aegis.conf": "project_name = x\n" });
  assert.deepEqual(errorsOf(await box.json("check", "--all")), []);
  await box.commit({ ".aegis/config.json": '{"v": 1}' });
  assert.deepEqual(errorsOf(await box.json("check", "--all", "--strict")), []);
  assert.equal((await box.json("status")).code, 0);
  assert.equal((await box.json("migrate", "--apply")).outcome, "unchanged");
});

sandboxTest("a migration's pull request is weighed against an honest migration of its base", async (box) => {
  const nested = ".soma/cells/walls/more/no-print.md";
  await box.commit({
    ...VERSION_3,
    ".aegis/rules/walls/no-exec.md": NO_EXEC,
    ".soma/rules/walls/no-todo.md": old("no-todo", "wall", { target_paths: ["**"], forbid_text: ["zz+q"] }),
    ".aegis/rules/walls/by-hand.md": old("by-hand", "wall", { ast_triggers: { calls: ["open"] } }),
    [nested]: old("no-print", "wall", { forbid_ast: { calls: ["print"] } }),
    "allowed_signers": await newSigner(box),
  });
  await box.git("checkout", "-qb", "work");
  await box.aegis("migrate", "--apply");
  const byHand = ".aegis/rules/invariants/by-hand.md";
  await box.commit({ [byHand]: box.read(byHand).replace("ast_triggers", "forbid_ast") });
  await box.git("add", "-A");
  await box.git("commit", "-qm", "Migrate", "--allow-empty");
  await box.git("tag", "honest");
  const ci = async () => errorsOf(await box.json("check", "--ci", "--base", "main"));
  assert.deepEqual(await ci(), []);

  const moved = ".aegis/rules/invariants/no-exec.md";
  const loosened = { [moved]: box.read(moved).replace(/,\s*"input"/, ""), "a.py": "input()\n" };
  for (
    const [files, errors] of [
      [{ "a.py": "input()\n" }, ["no-exec"]],
      [{ [moved]: null }, ["no-exec"]],
      [{ [nested]: null, [byHand]: null }, ["by-hand", "no-print"]],
      [{ ".aegis/config.json": box.read(".aegis/config.json").replace("900", "500") }, ["jit"]],
      [loosened, ["no-exec", "no-exec"]],
    ]
  ) {
    await box.git("reset", "-q", "--hard", "honest");
    await box.commit(files);
    assert.deepEqual(await ci(), errors, Object.keys(files).join());
  }
  await approve(box, "--base", "main");
  assert.deepEqual(await ci(), []);

  await box.git("checkout", "-q", "main");
  await box.commit({ ".aegis/rules/walls/late.md": old("late", "wall") });
  await box.git("checkout", "-q", "work");
  assert.deepEqual(await ci(), ["migration"]);
});

const WALL = { forbid_ast: { calls: ["print", "input"] } };
/** Each with the place that it takes once it is migrated, by command or by hand. */
const WAITING = {
  "pkg/.aegis/rules/walls/x.md": ["pkg/.aegis/rules/invariants/x.md", old("x", "wall", WALL)],
  "pkg/.soma/cells/walls/x.md": ["pkg/.aegis/rules/invariants/x.md", old("x", "wall", WALL)],
  ".aegis/rules/x.md": [".aegis/rules/invariants/x.md", old("x", "wall", WALL)],
  ".aegis/rules/odd/x.md": [".aegis/rules/invariants/x.md", old("x", "odd", { ...WALL, enforcement: "gate" })],
  ".aegis/rules/walls/x.md": [".aegis/rules/invariants/x.md", old("x", "wall", { ...WALL, planned_symbols: ["f"] })],
};

for (const [from, [to, text]] of Object.entries(WAITING)) {
  sandboxTest(`a migration may neither drop nor loosen the waiting rule ${from}`, async (box) => {
    await box.commit({ ".aegis/rules/walls/no-exec.md": NO_EXEC, [from]: text, allowed_signers: await newSigner(box) });
    await box.git("checkout", "-qb", "work");
    await box.aegis("migrate", "--apply");
    if (from.startsWith("pkg/")) await box.aegis("migrate", "--apply", "--workspace", "pkg");
    if (box.exists(from)) box.write({ [from]: null });
    await box.git("add", "-A");
    const mended = (calls) => old("x", "invariant", { enforcement: "gate", forbid_ast: { calls } });
    for (const [next, errors] of [[mended(["print", "input"]), []], [mended(["input"]), ["x"]], [null, ["x"]]]) {
      await box.commit({ [to]: next });
      assert.deepEqual(errorsOf(await box.json("check", "--ci", "--base", "main")), errors, next);
    }
  });
}

sandboxTest("each check names a package's old rule", async (box) => {
  const path = "pkg/.soma/cells/walls/no-exec.md";
  await box.commit({ ".aegis/config.json": '{"v": 1}', [path]: NO_EXEC, [`tests/${path}`]: NO_EXEC });
  const { code, findings } = await box.json("check", "--all");
  assert.deepEqual([code, findings.map(({ check, path }) => [check, path])], [0, [["migration", path]]]);
});

sandboxTest("old host entries are replaced, and a pin and other entries stay", async (box) => {
  const hook = { type: "command", command: "/old/aegis", args: ["hook", "run", "pre-tool", "--host", "claude-code"] };
  const servers = { aegis: { command: "/old/aegis-mcp", env: { AEGIS_WORKSPACE: "/other" } }, mine: { command: "x" } };
  box.write({
    ".aegis/config.json": '{"v": 1}',
    [`${box.home}/.claude/settings.json`]: JSON.stringify({ hooks: { PreToolUse: [{ hooks: [hook] }] } }),
    [`${box.home}/.claude.json`]: JSON.stringify({ mcpServers: servers }),
    [`${box.home}/.codex/rules/aegis.rules`]: "# old\n",
  });
  await box.aegis("migrate", "--apply");
  const { aegis, mine } = JSON.parse(box.read(`${box.home}/.claude.json`)).mcpServers;
  assert.deepEqual([aegis.args, aegis.env.AEGIS_WORKSPACE, mine], [["mcp"], "/other", servers.mine]);
  assert.doesNotMatch(box.read(`${box.home}/.claude/settings.json`), /\/old\//);
  const present = [".codex/rules/aegis.rules", ".codex/hooks.json", ".cursor"];
  assert.deepEqual(present.map((path) => box.exists(`${box.home}/${path}`)), [false, true, false]);
  assert.equal((await box.json("migrate", "--apply")).outcome, "unchanged");
});

sandboxTest("every rule that is left is named, then and at each check", async (box) => {
  const left = {
    ".aegis/rules/walls/x.md": "same id",
    ".aegis/rules/walls/deep/nested.md": "nested",
    ".soma/cells/ribosomes/odd.md": "unknown",
    ".soma/cells/loose.md": "type's folder",
    ".soma/rules/walls/loud.MD": "end in .md",
  };
  box.write({
    ...Object.fromEntries(Object.keys(left).map((path) => [path, old("x", "wall")])),
    ".aegis/rules/traps/x.md": old("x", "trap"),
    [`${box.home}/private/key`]: "mine",
  });
  Deno.symlinkSync(`${box.home}/private`, box.path(".aegis/locks"));
  Deno.symlinkSync(`${box.home}/private`, box.path(".soma/cells/walls"));
  left[".soma/cells/walls"] = "link";
  const { notes } = await box.json("migrate", "--apply");
  for (const [path, cause] of Object.entries(left)) {
    assert.ok(notes.some(({ message }) => message.startsWith(`${path} is left`) && message.includes(cause)), path);
    assert.ok(box.exists(path), path);
  }
  assert.ok(box.exists(`${box.home}/private/key`));
  await box.git("add", "-A");
  const { code, findings } = await box.json("check", "--hook");
  const named = findings.filter(({ check }) => check === "migration").map(({ path }) => path);
  assert.deepEqual([code, named], [0, Object.keys(left).sort()]);
  assert.equal((await box.json("check", "--all", "--strict")).code, 1);
});

sandboxTest("another work tree's ledger is merged", async (box) => {
  await box.commit({ ".aegis/config.json": '{"v": 1}' });
  await box.git("worktree", "add", "-q", `${box.base}/second`);
  box.write({ [`${box.base}/second/.aegis/state/ledger.jsonl`]: '{"v":2,"rule":"x","outcome":"tp","key":"k"}\n' });
  await box.aegis("migrate", "--apply");
  assert.equal((await box.json("log", "show", "--event", "outcome")).rows.length, 1);
});

sandboxTest("a signal that arrives after planning stops the migration before the ledger is written", async (box) => {
  box.write({ ".aegis/evidence/signals.jsonl": signal("e1") });
  const plan = new Plan(processEnvironment(), box.repo);
  await planSignalMigration(plan, workspaceAt(processEnvironment(), box.repo));
  box.write({ ".aegis/evidence/signals.jsonl": signal("e1") + signal("e2") });
  assert.throws(() => applyPlan(plan), { reason: "changed_since_plan" });
  assert.ok(!box.exists(".git/aegis/ledger"));
});

Deno.test("only the old keys of a rule change", () => {
  const before = "---\ntype: wall # why\nfitness:\n  tp: 3\n\n  impact_weight: 1.5\n# kept\ntriggers:\n- edit\n" +
    "enforcement_artifact: x.sh\nscore: 0.2\n---\ntype: wall\nscore: 1\n";
  const after = "---\ntype: invariant # why\nimpact_weight: 1.5\n# kept\ntriggers:\n- edit\n" +
    "enforcement: gate\n---\ntype: wall\nscore: 1\n";
  for (const end of ["\n", "\r\n"]) {
    const migrated = migratedRuleText(before.replaceAll("\n", end), { type: "invariant", isMoved: true });
    assert.equal(migrated, after.replaceAll("\n", end));
  }
});

sandboxTest("a branch that is older than the migration passes CI once its target has migrated", async (box) => {
  await box.commit({
    ".aegis/rules/walls/r.md": "---\nid: r\ntype: wall\ndomain: security\nforbid_text: [HACK]\n---\nNo.\n",
  });
  await box.git("branch", "topic");
  await box.aegis("migrate", "--apply");
  await box.commit({});
  await box.git("switch", "-q", "topic");
  for (const [text, code] of [["fine\n", 0], ["HACK\n", 1]]) {
    await box.commit({ "a.txt": text });
    assert.equal((await box.aegis("check", "--ci", "--base", "main")).code, code, text);
  }
});

sandboxTest("a shallow clone is told that the history's signals were not looked for", async (box) => {
  await box.commit({ "a.txt": "" });
  await box.commit({ ".aegis/config.json": '{"v": 1}' });
  await box.git("clone", "-q", "--depth=1", `file://${box.repo}`, "../shallow");
  assert.match((await box.aegis("migrate", { cwd: "../shallow" })).output, /is shallow[^]*git fetch --unshallow/);
  assert.doesNotMatch((await box.aegis("migrate")).output, /shallow/);
});
