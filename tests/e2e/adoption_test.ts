import assert from "node:assert/strict";
import { NO_EVAL, places, rule, sandboxTest } from "../support/sandbox.ts";
import { random } from "../support/tokens.ts";

const BASELINE = ".aegis/baseline.json";
const NO_PRINT = rule("no-print", { forbid_ast: { calls: ["print"] } });
const OLD = "import sys\n\nprint(a)\nprint(b)\n";
const entries = (box) => JSON.parse(box.read(BASELINE)).findings.map(({ rule, path }) => `${rule} ${path}`);

async function baselined(box) {
  await box.commit({ ...NO_PRINT, "app.py": OLD });
  assert.equal((await box.aegis("check", "--write-baseline")).code, 0);
  await box.commit({});
}

sandboxTest("the baseline has the Python product's bytes", async (box) => {
  await box.commit({ ...NO_EVAL, "app.py": "if s:\n    x  =\teval(s)\n" });
  await box.aegis("check", "--write-baseline", "--dry-run");
  assert.equal(box.exists(BASELINE), false);
  await box.aegis("check", "--write-baseline");
  const fp = "cad24c0b852d29d10a530fafa81e34d4d5894275f318e0b5c217324f50a038c6";
  const expected = { v: 1, findings: [{ rule: "forbid_ast:no-eval", path: "app.py", fp }] };
  assert.equal(box.read(BASELINE), `${JSON.stringify(expected, null, 2)}\n`);
});

sandboxTest("a baseline covers moved and renamed findings, but no copy and no edit", async (box) => {
  await baselined(box);
  const staged = async (files) => {
    await box.git("reset", "-q", "--hard");
    await box.stage(files);
    return await box.json("check", "--hook");
  };
  const moved = await staged({ "app.py": `# Top\r\n${OLD.replaceAll("\n", "\r\n")}` });
  assert.deepEqual([moved.code, moved.baseline.entries, moved.baseline.grandfathered], [0, 2, 2]);
  assert.match(moved.summary, /2 baselined findings/);
  assert.deepEqual(places(await staged({ "app.py": null, "main.py": OLD })), []);
  assert.deepEqual(places(await staged({ "app.py": `print(a)\n${OLD}` })), ["no-print app.py:1"]);
  const edited = await staged({ "app.py": OLD.replace("(b)", "(c)") });
  assert.deepEqual([places(edited), edited.baseline.new, edited.baseline.blocked], [["no-print app.py:4"], 1, 1]);
});

sandboxTest("entries follow a renamed file through later commits, and cover no copy", async (box) => {
  await baselined(box);
  await box.commit({ "app.py": null, "lib/main.py": OLD });
  await box.addRemote();
  assert.deepEqual(places(await box.json("check", "--all")), []);
  await box.stage({ "lib/main.py": `${OLD}x = 1\n`, "copy.py": OLD });
  assert.deepEqual(places(await box.json("check", "--hook")), ["no-print copy.py:3", "no-print copy.py:4"]);

  await box.git("reset", "-q", "--hard");
  await box.git("switch", "-qc", "topic");
  await box.aegis("check", "--prune-baseline");
  assert.deepEqual(entries(box), ["forbid_ast:no-print app.py", "forbid_ast:no-print app.py"]);
  await box.aegis("check", "--write-baseline");
  assert.deepEqual(entries(box), ["forbid_ast:no-print lib/main.py", "forbid_ast:no-print lib/main.py"]);
  await box.commit({});
  assert.equal((await box.json("check", "--ci")).code, 0);
});

sandboxTest("entries follow a file that git no longer takes for renamed", async (box) => {
  await baselined(box);
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  const rewritten = `${Array.from({ length: 30 }, (_, n) => `x${n} = ${n}\n`).join("")}${OLD}`;
  await box.commit({ "app.py": null, "main.py": rewritten });
  assert.deepEqual(places(await box.json("check", "--ci")), []);
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  assert.equal((await box.json("check", "--ci")).code, 0);
  await box.commit({ "main.py": `${rewritten}print(a)\n` });
  assert.deepEqual(places(await box.json("check", "--ci")), ["no-print main.py:35"]);
});

sandboxTest("entries follow code that leaves its file, and cover no copy of code that stays", async (box) => {
  await baselined(box);
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.stage({ "app.py": "from core import *\nprint(b)\n", "core.py": "print(a)\n" });
  assert.deepEqual(places(await box.json("check", "--hook")), []);
  await box.commit({});
  for (const target of ["--ci", "--all"]) assert.deepEqual(places(await box.json("check", target)), []);
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  assert.equal((await box.json("check", "--ci")).code, 0);
  await box.commit({ "copy.py": "print(b)\n" });
  for (const target of ["copy.py", "--ci", "--all"]) {
    assert.deepEqual(places(await box.json("check", target)), ["no-print copy.py:1"]);
  }
});

sandboxTest(
  "the entry of a fixed line covers no other file, and that of a moved line not its old place",
  async (box) => {
    await baselined(box);
    await box.commit({ "app.py": "print(b)\n" });
    await box.commit({ "app.py": null, "core.py": "print(b)\n" });
    await box.addRemote();
    await box.stage({ "app.py": "print(b)\n" });
    assert.deepEqual(places(await box.json("check", "--hook")), ["no-print app.py:1"]);
    await box.commit({ "app.py": null, "other.py": "print(a)\n" });
    assert.deepEqual(places(await box.json("check", "--all")), ["no-print other.py:1"]);
  },
);

sandboxTest("an entry that a moved line holds covers nothing at its old place, also after a prune", async (box) => {
  const line = "print(a)\n";
  await box.commit({ ...NO_PRINT, "a.py": line.repeat(2) });
  await box.aegis("check", "--write-baseline");
  for (const files of [{}, { "a.py": line, "b.py": line }, { "a.py": "" }]) await box.commit(files);
  await box.aegis("check", "--prune-baseline");
  await box.commit({});
  await box.stage({ "a.py": line });
  assert.deepEqual(places(await box.json("check", "--hook")), ["no-print a.py:1"]);
});

sandboxTest("a line that has moved keeps its entry, also once its like is fixed", async (box) => {
  await box.commit({ ...NO_PRINT, "a.py": "print(a)\n", "b.py": "print(a)\n" });
  await box.aegis("check", "--write-baseline");
  for (const files of [{}, { "b.py": "", "c.py": "print(a)\n" }, { "a.py": "" }]) await box.commit(files);
  await box.aegis("check", "--prune-baseline");
  await box.commit({});
  assert.deepEqual([places(await box.json("check", "--all")), entries(box).length], [[], 1]);
});

sandboxTest("lines that are alike keep their entries when they are split and joined", async (box) => {
  const line = "print(a)\n";
  await box.commit({ ...NO_PRINT, "a.py": line.repeat(2), "b.py": line });
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  for (const files of [{ "a.py": line, "c.py": line }, { "a.py": null, "b.py": null, "c.py": line.repeat(3) }]) {
    await box.commit(files);
    assert.deepEqual(places(await box.json("check", "--all")), []);
  }
  await box.commit({ "c.py": line.repeat(4) });
  assert.equal(places(await box.json("check", "--all")).length, 1);
});

sandboxTest("CI lets an older branch keep a line that main has fixed and pruned, but not add it", async (box) => {
  await baselined(box);
  await box.addRemote();
  await box.git("branch", "older");
  await box.commit({ "app.py": OLD.replace("print(a)\n", "") });
  await box.aegis("check", "--prune-baseline");
  await box.commit({});
  await box.git("push", "-q");
  await box.git("switch", "-qc", "newer");
  await box.commit({ "app.py": OLD });
  assert.deepEqual(places(await box.json("check", "--ci")), ["no-print app.py:3"]);
  await box.git("switch", "-q", "older");
  await box.commit({ "app.py": `${OLD}x = 1\n` });
  assert.deepEqual(places(await box.json("check", "--ci")), []);
});

sandboxTest("a branch cannot baseline its own finding", async (box) => {
  await baselined(box);
  await box.addRemote();
  await box.commit({ "new.py": "print(n)\n" });
  assert.match((await box.aegis("check", "--write-baseline")).stdout, /take effect once merged/);
  await box.commit({});
  assert.deepEqual(places(await box.json("check", "--all")), ["no-print new.py:1"]);
  await box.git("push", "-q");
  assert.equal((await box.json("check", "--all")).code, 0);
});

sandboxTest("pruning only drops, and --rule leaves other entries alone", async (box) => {
  await baselined(box);
  await box.commit({
    ...rule("no-exit", { forbid_ast: { calls: ["exit"] } }),
    "app.py": "print(b)\n",
    "new.py": "print(exit(n))\n",
  });
  await box.aegis("check", "--write-baseline", "--rule", "no-exit");
  assert.deepEqual(entries(box), [
    "forbid_ast:no-print app.py",
    "forbid_ast:no-print app.py",
    "forbid_ast:no-exit new.py",
  ]);
  await box.aegis("check", "--prune-baseline");
  assert.deepEqual(entries(box), ["forbid_ast:no-print app.py", "forbid_ast:no-exit new.py"]);
});

sandboxTest("old security findings are baselined with no approval, and no new one or secret is", async (box) => {
  const CALL = "import os\nos.system(c)\n";
  const ci = async () => (await box.json("check", "--ci", "--no-exec")).findings.map(({ check }) => check).sort();
  await box.commit({ ...NO_PRINT, "app.py": CALL, "key.txt": `ghp_${random(36)}` });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  assert.match((await box.aegis("check", "--write-baseline")).stdout, /1 secret cannot be baselined/);
  assert.deepEqual(entries(box), ["forbid_ast:sec-py-subprocess-shell app.py"]);
  await box.commit({});
  assert.deepEqual(await ci(), []);
  await box.git("push", "-q", "origin", "topic:main");
  assert.deepEqual(places(await box.json("check", "--all")), ["github-pat key.txt:1"]);

  await box.commit({ "app.py": "" });
  await box.git("push", "-q", "origin", "topic:main");
  await box.commit({ "app.py": CALL, "new.py": CALL });
  assert.deepEqual(await ci(), ["forbid_ast", "forbid_ast"]);
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  assert.deepEqual((await ci()).slice(0, 3), ["forbid_ast", "forbid_ast", "weakening"]);
});

sandboxTest("a damaged baseline cannot be committed, covers nothing, and blocks no repair", async (box) => {
  await baselined(box);
  const whole = box.read(BASELINE);
  await box.stage({ [BASELINE]: whole.slice(0, 50) });
  assert.deepEqual(places(await box.json("check", "--hook")), [`config ${BASELINE}:1`]);
  assert.equal((await box.aegis("check", "--prune-baseline")).code, 2);
  await box.commit({});
  assert.equal(places(await box.json("check", "app.py")).length, 2);
  await box.stage({ [BASELINE]: whole });
  assert.equal((await box.json("check", "--hook")).code, 0);
});

sandboxTest("init --observe reports everything and blocks nothing, but not for the branch that asks", async (box) => {
  await box.commit({ ...NO_PRINT, ".aegis/config.json": '{\n\t// ours\n\t"v": 1\n}\n' });
  await box.aegis("init", "--yes", "--observe");
  assert.equal(box.read(".aegis/config.json"), '{\n\t// ours\n\t"v": 1,\n\t"observe": true\n}\n');
  await box.stage({ "app.py": OLD });
  assert.equal((await box.run(["git", "commit", "-qm", "Add app"])).code, 1);
  await box.commit({});
  await box.stage({ "more.py": OLD });
  const { code, output } = await box.run(["git", "commit", "-qm", "Add more"]);
  assert.equal(code, 0);
  assert.match(output, /more\.py:3:1 warning no-print[^]*would block/);
});

sandboxTest("an Aegis older than the project requires warns locally and fails in CI", async (box) => {
  await box.commit({ ".aegis/config.json": '{"v": 1, "requires": ">=4.5"}' });
  assert.deepEqual((await box.json("check", "--hook", { env: { CI: "true" } })).findings, []);
  await box.commit({ ".aegis/config.json": '{"v": 1, "requires": ">=40.1"}' });
  const local = await box.aegis("check", "--hook");
  assert.equal(local.code, 0);
  assert.match(local.stdout, /requires Aegis 40\.1 or newer/);
  assert.equal((await box.aegis("check", "--hook", { env: { CI: "true" } })).code, 1);
});

sandboxTest("the Python product's driver settings get a notice", async (box) => {
  box.write({ [`${box.home}/.aegis/config.json`]: '{"v": 1, "drivers": {".ts": "node driver.js"}}' });
  await box.commit({ ".aegis/config.json": '{"v": 1, "ast": {"packaged_drivers": [".go"]}}' });
  const { code, stdout } = await box.aegis("check", "--all");
  assert.deepEqual([code, stdout.match(/no longer needed/g).length], [0, 2]);
});

sandboxTest("--card sums a repository up, and changes nothing", async (box) => {
  const sources = Object.fromEntries([1, 2, 3, 4, 5, 6].map((count) => [`f${count}.py`, "print(a)\n".repeat(count)]));
  await box.commit({ ...NO_PRINT, ...sources, "a.go": "package a\n", "b.go": "package a\n", "c.swift": "" });
  const card = await box.json("check", "--card", "--rule", "no-print");
  assert.deepEqual([card.code, card.languages, card.rules], [0, { python: 6, go: 2 }, { invariant: 1 }]);
  assert.deepEqual([card.pass_rate, card.errors, card.unverified_files], [0.25, 21, 1]);
  assert.deepEqual(card.worst_files.map(({ path }) => path), ["f6.py", "f5.py", "f4.py", "f3.py", "f2.py"]);
  assert.match((await box.aegis("check", "--card")).stdout, /Languages +6 python, 2 go\n[^]*f6\.py +6 errors/);
  assert.equal(await box.git("status", "--porcelain"), "");
});

sandboxTest("the first rule spares the calls that were there before it, and refuses a new one", async (box) => {
  await box.commit({ "app.py": "eval(old)\n" });
  assert.match((await box.aegis("init", "--yes", "--no-hooks")).stdout, /today's 1 call may stay/);
  await box.commit({});
  await box.stage({ "app.py": "eval(old)\neval(new)\n" });
  assert.deepEqual(places(await box.json("check", "--hook")), ["no-eval app.py:2"]);
});

sandboxTest("a baselined file that is moved stays covered before the move is staged", async (box) => {
  await box.commit({ ...NO_EVAL, "a.py": "total = eval(text)\n" });
  await box.aegis("check", "--write-baseline", "--rule", "no-eval");
  await box.commit({});
  box.write({ "a.py": null, "b.py": "total = eval(text)\n" });
  assert.deepEqual(places(await box.json("check", "--rule", "no-eval")), []);
  assert.deepEqual(places(await box.json("check", "b.py", "--rule", "no-eval")), []);
  for (const action of ["--prune-baseline", "--write-baseline"]) await box.aegis("check", action);
  assert.deepEqual(entries(box), ["forbid_ast:no-eval a.py"]);
  box.write({ "c.py": "total = eval(text)\n" });
  assert.equal(places(await box.json("check", "--rule", "no-eval")).length, 1);
});

sandboxTest("one file's cure does not pay for the same line in another", async (box) => {
  await box.commit({ ...NO_PRINT, "a.py": "print(a)\nx = 1\n", "b.py": "y = 1\n" });
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  await box.stage({ "a.py": "log(a)\nx = 1\n", "b.py": "y = 1\nprint(a)\nz = 2\n" });
  assert.deepEqual(places(await box.json("check", "--hook")), ["no-print b.py:2"]);
  await box.commit({});
  await box.git("clone", "-q", "--depth=1", `file://${box.repo}`, "../shallow");
  assert.deepEqual(places(await box.json("check", "--all", { cwd: "../shallow" }), "warning"), ["no-print b.py:2"]);
});

sandboxTest("a file that moves in two commits keeps its entries, at the commit and once merged", async (box) => {
  const text = "def show(a):\n    print(a)\n    return a\n";
  await box.commit({ ...NO_PRINT, "a.py": text });
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  await box.addRemote();
  await box.commit({ "a.py": null });
  await box.stage({ "b.py": text });
  assert.deepEqual(places(await box.json("check", "--hook")), []);
  await box.commit({});
  await box.git("push", "-q", "origin", "main");
  assert.deepEqual(places(await box.json("check", "--all")), []);
});

sandboxTest("a hotfix is judged by the rules of its release branch", async (box) => {
  await box.commit({ "a.py": "" });
  await box.addRemote();
  await box.git("switch", "-qc", "release/2");
  await box.commit(NO_PRINT);
  await box.git("push", "-q", "origin", "release/2");
  await box.git("switch", "-qc", "hotfix");
  await box.stage({ "a.py": "print(1)\n" });
  assert.deepEqual(places(await box.json("check", "--hook")), ["no-print a.py:1"]);
});
