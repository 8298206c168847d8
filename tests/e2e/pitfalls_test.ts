// Faults that the Python product once had, where no other test has the same case.
import assert from "node:assert/strict";
import { listFiles } from "../../src/system/files.ts";
import { Agent, SILENT } from "../support/agent.ts";
import { ledgerRows, seed } from "../support/ledger.ts";
import { withClient } from "../support/mcp.ts";
import { NO_EVAL, places, PROJECT, rule, sandboxTest } from "../support/sandbox.ts";

const NEW_EVAL = rule("r", { forbid_ast: { calls: ["eval"] }, scope: "new" });
const program = (path, lines) => Deno.writeTextFileSync(path, `#!/bin/sh\n${lines}\n`, { mode: 0o755 });

sandboxTest("a grammar that is missing or damaged is never a pass, nor cached as one", async (box) => {
  await box.commit(NO_EVAL);
  await box.stage({ "a.py": "eval(x)\n" });
  const copy = `${box.base}/dist`;
  const files = listFiles(`${PROJECT}/dist`).filter((path) => /\.(js|json|md)$|tree-sitter\.wasm$/.test(path));
  box.write(Object.fromEntries(files.map((path) => [`${copy}/${path}`, Deno.readFileSync(`${PROJECT}/dist/${path}`)])));
  const grammar = listFiles(`${PROJECT}/dist`).find((path) => /python\.wasm$/.test(path));
  for (const damage of [{}, { [`${copy}/${grammar}`]: "damaged" }]) {
    box.write(damage);
    const args = ["run", "-A", "--no-config", `${copy}/main.js`, "check", "--hook", "--json", "--rule", "no-eval"];
    const { code, stdout } = await box.run([Deno.execPath(), ...args]);
    assert.equal(code, 1, stdout);
    assert.deepEqual(JSON.parse(stdout).findings.map(({ check, path }) => [check, path]), [["unverified", "a.py"]]);
  }
  assert.deepEqual((await box.json("check", "--hook")).findings.map(({ check }) => check), ["forbid_ast"]);
});

sandboxTest("an encoding or its cookie hides no finding, and base and head are decoded alike", async (box) => {
  const latin1 = (text) => Uint8Array.from(text, (character) => character.charCodeAt(0));
  const forms = {
    "bom.py": (text) => `\ufeff# café\n${text}`,
    "cp1252.py": (text) => latin1(`# -*- coding: cp1252 -*-\n${text}`),
    "latin1.py": (text) => latin1(`# café\n${text}`),
    "ms932.py": (text) => `# coding: ms932\n${text}`,
    "unix.py": (text) => `# -*- coding: utf-8-unix -*-\n${text}`,
    "unknown.py": (text) => `# coding: no-such-codec\n${text}`,
    "utf16.py": (text) => latin1(`\xff\xfe${`# café\n${text}`.replace(/[^]/g, "$&\0")}`),
  };
  const saved = (text) => Object.fromEntries(Object.entries(forms).map(([path, encode]) => [path, encode(text)]));
  await box.commit({ ...NEW_EVAL, ...saved('eval("é")\n') });
  box.write(saved('eval("é")\neval("è")\n'));
  const expected = Object.keys(forms).map((path) => `r ${path}:3`);
  assert.deepEqual(places(await box.json("check", "--rule", "r")), expected);
  await box.stage({});
  assert.deepEqual(places(await box.json("check", "--hook", "--rule", "r")), expected);
});

sandboxTest("a cookie under which Python would read other code fails as unverified", async (box) => {
  await box.commit(NO_EVAL);
  await box.stage({
    "escaped.py": "#!/usr/bin/python\r\n# coding=unicode_escape\r\nx = 1 # \\x0aeval(x)\r\n",
    "late.py": "x = 1\n# coding: utf-7\n",
    "plain.py": "# vim: set fileencoding=ISO_8859-15 :\nx = 1\n",
    "utf7.py": "# coding: utf-7\n+AGU-val(x)\n",
  });
  const report = await box.json("check", "--hook", "--rule", "no-eval");
  assert.deepEqual([report.code, places(report)], [1, ["no-eval escaped.py:1", "no-eval utf7.py:1"]]);
});

sandboxTest("staged Go, Rust and TypeScript are judged from the index, and clean ones pass", async (box) => {
  const calling = (name) => ({
    "a.go": `package a\nfunc f() { ${name}() }\n`,
    "a.rs": `// a\nfn f() { ${name}(); }\n`,
    "a.ts": `// a\n${name}();\n`,
  });
  await box.commit(NEW_EVAL);
  for (
    const [staged, unstaged, lines] of [["eval", "fine", ["r a.go:2", "r a.rs:2", "r a.ts:2"]], ["fine", "eval", []]]
  ) {
    await box.stage(calling(staged));
    box.write(calling(unstaged));
    assert.deepEqual(places(await box.json("check", "--hook", "--rule", "r", "--strict")), lines);
  }
});

sandboxTest("under --ci, text, JSON, summary and exit code agree, whatever fails", async (box) => {
  const summary = `${box.base}/summary.md`;
  await box.commit(NO_EVAL);
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  assert.equal((await box.aegis("check", "--ci")).code, 2, "the base is the head");
  // No code breaks a rule: only the weakening fails. Its words are the author's, and must stay text.
  const words = "![x](y) <img src=z> | @all";
  await box.commit({ ".aegis/rules": null, ".aegis/config.json": JSON.stringify({ [`\`\n# ${words}`]: 1 }) });
  await box.commit({}, `# ${words}\n\nAegis-Weaken: ${words}`);
  const text = await box.aegis("check", "--ci", { env: { GITHUB_STEP_SUMMARY: summary } });
  const { code, passed } = await box.json("check", "--ci");
  assert.deepEqual([text.code, code, passed], [1, 1, false]);
  assert.deepEqual(text.stdout.match(/^(passed|failed)/gim), ["Failed"]);
  await box.aegis("check", "--ci", "--format", "github", { env: { GITHUB_STEP_SUMMARY: summary } });
  assert.match(box.read(summary), /<img/);
  const live = box.read(summary).replace(/`[^`\n]*`/g, "");
  assert.deepEqual([[...new Set(live.match(/^#.*/gm))], /[!<@]/.test(live)], [["## Aegis failed"], false]);
});

sandboxTest("under autocrlf a moved finding stays old, and a changed argument is new", async (box) => {
  await box.git("config", "core.autocrlf", "true");
  const old = (name) => `# ${name}\r\nimport os\r\neval(\r\n  '''a\r\nb''')\r\n`;
  await box.commit({ ...NEW_EVAL, "kept.py": old("kept"), "from.py": old("from"), "edited.py": old("edited") });
  await box.git("mv", "from.py", "to.py");
  box.write({ "kept.py": `${old("kept")}x = 1\r\n`, "edited.py": old("edited").replace("'''a", "'''c") });
  assert.deepEqual(places(await box.json("check")), ["r edited.py:3"]);
  await box.stage({});
  assert.deepEqual(places(await box.json("check", "--hook")), ["r edited.py:3"]);
});

sandboxTest("a rename, a quoted path and lines that look like a diff's do not shift a finding", async (box) => {
  await box.commit({ ...NEW_EVAL, "a.py": "x = 1\n".repeat(9), 'q"é.py': "x = 2\n" });
  await box.git("mv", "a.py", "b.py");
  await box.stage({ 'q"é.py': "x = '''\n++ b/b.py\n+++ b/b.py\n@@ -1 +9 @@\n'''\neval(x)\n", "z.py": "eval(z)\n" });
  const expected = ['r q"é.py:6', "r z.py:1"];
  assert.deepEqual([places(await box.json("check")), places(await box.json("check", "--hook"))], [expected, expected]);
  await box.commit({});
  assert.deepEqual(places(await box.json("check", "--base", "HEAD~")), expected);
});

sandboxTest("a remote with only master, and no HEAD, is the base", async (box) => {
  await box.commit(NO_EVAL);
  await box.git("update-ref", "refs/remotes/origin/master", "HEAD");
  await box.git("branch", "-m", "topic");
  await box.commit({ ".aegis/rules": null, ".aegis/config.json": "{}", "a.py": "eval(x)\n" });
  const report = await box.json("check", "--ci");
  assert.equal(report.rules_base.ref, "origin/master");
  assert.ok(places(report).includes("no-eval a.py:1"));
  assert.deepEqual(places(await box.json("check", "--all")), ["no-eval a.py:1"]);
});

sandboxTest("a baseline written under a narrowed rule hides nothing from the reviewed one", async (box) => {
  const ban = (calls) => rule("r", { forbid_ast: { calls } });
  await box.commit({ ...ban(["eval", "exec"]), "a.py": "eval(a)\n" });
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit({ ...ban(["eval"]), "a.py": "eval(a)\nexec(b)\n" });
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  assert.ok(places(await box.json("check", "--ci")).includes("r a.py:2"));
  assert.equal((await box.json("check", "--ci", "--base", "origin/gone")).code, 2);
});

sandboxTest("a reviewed rule with a retired operator blocks neither its repair nor later commits", async (box) => {
  const ban = (shell) => rule("r", { forbid_ast: { calls: [{ name: "run", where: { shell } }] } });
  await box.commit(ban({ retired_operator: 1 }));
  await box.addRemote();
  await box.stage(ban(true));
  assert.equal((await box.json("check", "--hook")).code, 0);
  await box.commit({});
  await box.stage({ "a.py": "x = 1\n" });
  assert.equal((await box.json("check", "--hook")).code, 0);
});

sandboxTest("host settings keep a byte-order mark and a private mode, past links at guessable names", async (box) => {
  const [settings, victim] = [`${box.home}/.claude/settings.json`, `${box.base}/victim`];
  box.write({ [settings]: '\ufeff{"mine": 1}\n', [victim]: "mine" });
  Deno.chmodSync(settings, 0o600);
  for (const name of ["settings.json.tmp", ".settings.json.tmp", "settings.tmp", "settings.json.bak", ".aegis.tmp"]) {
    Deno.symlinkSync(victim, `${box.home}/.claude/${name}`);
  }
  assert.equal((await box.json("init", "--host", "claude-code", "--yes")).outcome, "applied");
  assert.deepEqual([...Deno.readFileSync(settings).subarray(0, 3)], [0xef, 0xbb, 0xbf]);
  assert.match(box.read(settings), /"mine": 1[^]*hook run/);
  assert.deepEqual([Deno.statSync(settings).mode & 0o777, box.read(victim)], [0o600, "mine"]);
});

sandboxTest("an older aegis on PATH is not registered, and its usage error denies nothing", async (box) => {
  Deno.mkdirSync(`${box.base}/older`);
  program(`${box.base}/older/aegis`, "echo usage >&2; exit 2");
  const env = { PATH: `${box.base}/older:${box.bin}` };
  await box.aegis("init", "--host", "claude-code", "--yes", { env });
  await box.aegis("hook", "install", "--host", "claude-code", "--scope", "project", "--yes", { env });
  const lineIn = (folder) =>
    JSON.parse(box.read(`${folder}/.claude/settings.json`)).hooks.PreToolUse[0].hooks[0].command;
  assert.doesNotMatch(lineIn(box.home) + box.read(`${box.home}/.claude.json`), /older/);
  const { code, stderr } = await box.run(["sh", "-c", lineIn(box.repo)], { env, stdin: "{}" });
  assert.deepEqual([code, /usage\nAegis did not run/.test(stderr)], [0, true]);
});

sandboxTest("a pin for another repository leads neither the git hook nor an agent's hook there", async (box) => {
  await box.commit(NO_EVAL);
  await box.aegis("hook", "install", "--yes");
  box.env.AEGIS_WORKSPACE = `${box.base}/other`;
  await box.git("init", "-q", box.env.AEGIS_WORKSPACE);
  box.write({ [`${box.env.AEGIS_WORKSPACE}/.aegis/config.json`]: "{}" });
  assert.match((await new Agent(box).write("a.py", "eval(x)\n")).text, /a\.py:1:1 error no-eval/);
  await box.stage({ "a.py": "eval(x)\n" });
  assert.match((await box.run(["git", "commit", "-qm", "Add"])).output, /a\.py:1:1 error no-eval/);
});

sandboxTest("work trees share one ledger, no rule file keeps a score, and a scan needs no state", async (box) => {
  await box.commit(NO_EVAL);
  await box.git("worktree", "add", "-q", "../linked");
  await Promise.all([".", "../linked"].map((cwd) => box.aegis("scan", "a.py", { cwd })));
  assert.deepEqual(ledgerRows(box).map(({ worktree }) => worktree).sort(), ["", "linked"]);
  seed(box, [{ event: "outcome", rule: "no-eval", outcome: "tp", source: "ci", weight: 1 }]);
  assert.equal((await box.json("sync")).rules[0].fitness.tp, 1);
  assert.equal(await box.git("status", "--porcelain"), "");
  box.write({ ".git/aegis": null });
  box.write({ ".git/aegis": "in the way" });
  await withClient(box, {}, async (call) => {
    assert.deepEqual((await call("aegis_scan", { files: ["a.py"], view: "ids" })).relevant_rules, ["no-eval"]);
  });
});

sandboxTest("each scan of a long-lived server counts as seen, and none starts gh", async (box) => {
  await box.commit(NO_EVAL);
  await box.addRemote();
  program(`${box.bin}/gh`, 'touch "$HOME/gh"');
  const agent = new Agent(box);
  await withClient(box, {}, async (call) => {
    for (const source of ["startup", "compact"]) {
      await agent.start(source);
      await call("aegis_scan", { files: ["a.py"] });
      assert.deepEqual(await agent.write("a.py", "x = 1\n"), SILENT);
    }
  });
  assert.ok(!box.exists(`${box.home}/gh`));
});

sandboxTest("a rule is not scored as wrong for refusing commits, nor on an agent's word", async (box) => {
  await box.commit(NO_EVAL);
  await box.aegis("hook", "install", "--yes");
  await box.stage({ "a.py": "eval(x)\n" });
  assert.equal((await box.run(["git", "commit", "-qm", "Add"])).code, 1);
  await withClient(box, {}, async (call) => {
    await call("aegis_scan", { files: ["a.py"] });
    for (const outcome of ["failure", "success"]) {
      const report = { outcome, rules_used: ["no-eval"], idempotency_key: outcome, tests_passed: true };
      assert.equal((await call("aegis_report_outcome", report)).isError, false);
    }
  });
  await box.stage({ "a.py": "int(x)\n" });
  await box.git("commit", "-qm", "Add");
  const events = ledgerRows(box).map(({ event }) => event);
  assert.ok(events.includes("block") && events.includes("resolution"), events.join());
  const { tp, fp } = (await box.json("sync")).rules[0].fitness;
  assert.deepEqual([tp, fp], [0, 0]);
});
