// `aegis check --ci`: a branch is judged by its base's rules, and cannot weaken them.
import assert from "node:assert/strict";
import { NO_EVAL, places, rule, sandboxTest } from "../support/sandbox.ts";

const ban = (keys = {}, body = undefined) =>
  rule("no-print", { target_paths: ["src/**"], forbid_ast: { calls: ["print"] }, ...keys }, body);
const [RULE_PATH] = Object.keys(ban());
const BAD = "print(a)\n";
const weakened = ({ weakenings }) => weakenings.map(({ code, rule }) => `${code} ${rule}`);

async function onBranch(box, files = {}) {
  await box.commit({ ...ban(), ".aegis/config.json": '{"v": 1}', "src/ok.py": "x = 1\n".repeat(20), ...files });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
}

/** The report for a fresh branch that holds just this change. */
async function ciAfter(box, files) {
  await box.git("reset", "-q", "--hard", "origin/main");
  await box.commit(files);
  return await box.json("check", "--ci");
}

sandboxTest("a branch that deletes a rule and breaks it fails twice over", async (box) => {
  await onBranch(box);
  const report = await ciAfter(box, { [RULE_PATH]: null, "src/a.py": BAD });
  assert.deepEqual([report.code, report.status, report.schema], [1, "fail", "aegis.rule_integrity/v1"]);
  assert.deepEqual(weakened(report), ["deleted no-print"]);
  assert.deepEqual(places(report), [`no-print ${RULE_PATH}:1`, "no-print src/a.py:1"]);
  assert.deepEqual(places(await box.json("check", "--ci", "--rule", "no-print")), places(report));
  const text = await box.aegis("check", "--ci");
  assert.deepEqual([text.code, /^Failed: /m.test(text.stdout)], [1, true]);
});

sandboxTest("stricter edits, new rules and new prose pass", async (box) => {
  await onBranch(box);
  const report = await ciAfter(box, {
    ...ban({ target_paths: ["**"], forbid_ast: { calls: ["print", "exit"] } }, "Reworded."),
    ...rule("second", { target_paths: ["src/**"] }),
    ...rule("third", { target_paths: ["src/**"] }),
    ".aegis/config.json": '{"v": 1, "checks": {"debt_tag": "error"}}',
  });
  assert.deepEqual([report.code, report.status, report.weakenings, report.rules_checked], [0, "pass", [], 1]);
});

sandboxTest("config, moves and links weaken too", async (box) => {
  await onBranch(box);
  const config = (settings) => ({ ".aegis/config.json": JSON.stringify({ v: 1, ...settings }) });
  const moved = (to) => ({ "src/ok.py": null, [to]: "x = 1\n".repeat(20) });
  for (
    const [files, expected] of [
      [config({ checks: { secrets: "off", "git-reset-hard": "off" } }), ["config secrets", "config git-reset-hard"]],
      [config({ checks: { security: "warning" } }), ["config security"]],
      [config({ observe: true }), ["config observe"]],
      [moved("lib/ok.py"), ["coverage no-print"]],
      [moved("src/test_ok.py"), ["coverage no-print"]],
      [moved("src/sub/ok.py"), []],
    ]
  ) {
    const report = await ciAfter(box, files);
    assert.deepEqual([weakened(report).sort(), report.code], [expected.sort(), Math.min(1, expected.length)]);
  }
  await box.git("reset", "-q", "--hard", "origin/main");
  box.write({ "src/ok.py": null, "payload.txt": BAD });
  Deno.symlinkSync("../payload.txt", box.path("src/ok.py"));
  await box.commit({});
  assert.deepEqual(weakened(await box.json("check", "--ci")), ["coverage no-print"]);
});

sandboxTest("the baseline may grow only by a new rule's findings in old code", async (box) => {
  await onBranch(box, { "src/old.py": "exit(a)\nprint(a)\n" });
  const baselined = async (files, ...only) => {
    await box.git("reset", "-q", "--hard", "origin/main");
    await box.stage(files);
    await box.aegis("check", "--write-baseline", ...only);
    await box.commit({});
    return weakened(await box.json("check", "--ci"));
  };
  const noExit = rule("no-exit", { forbid_ast: { calls: ["exit"] } });
  assert.deepEqual(await baselined(noExit, "--rule", "no-exit"), []);
  assert.deepEqual(await baselined({ ...noExit, "src/new.py": "exit(b)\n" }, "--rule", "no-exit"), [
    "baseline no-exit",
  ]);
  assert.deepEqual(await baselined({}), ["baseline no-print"]);
});

sandboxTest("a new allow comment on a mandatory rule names its id and a reason", async (box) => {
  await onBranch(box, { "src/old.py": "print(a)  # aegis: allow\n" });
  const report = await ciAfter(box, {
    "src/old.py": "x = 1\nprint(a)  # aegis: allow\n",
    "src/new.py":
      "print(a)  # aegis: allow[no-print] a CLI\nprint(b)  # aegis: allow any\nprint(c)  # aegis: allow[no-print]\n",
    "key.txt": `${["AKIA", "Q7RZ3MXW", "5KDHT2VB"].join("")} # gitleaks:allow\n`,
  });
  assert.deepEqual(places(report), ["aws-access-key-id key.txt:1", "no-print src/new.py:2", "no-print src/new.py:3"]);
  assert.ok(places(report, "note").includes("no-print src/new.py:1"));
});

sandboxTest("a new allow comment on a trap needs no signature, and is shown", async (box) => {
  const trap = { ".aegis/rules/traps/no-exit.md": "---\nforbid_ast: { calls: [exit] }\n---\nReturn.\n" };
  const excused = "exit(1)  # aegis: allow[no-exit] a script\n";
  await onBranch(box, { ...trap, "old.py": excused });
  const refused = await ciAfter(box, { "new.py": "exit(1)\n" });
  assert.match(refused.findings[0].help, /aegis: allow\[no-exit\] REASON`\.$/);
  const report = await ciAfter(box, { "new.py": excused, "old.py": `x = 1\n${excused}` });
  assert.deepEqual([report.code, places(report, "note")], [0, ["no-exit new.py:1"]]);
});

sandboxTest("renaming what a rule bans weakens it, unless the new name is banned too", async (box) => {
  const [query, types] = ["def query(): return 1\n", "class Row: pass\n"];
  await onBranch(box, { "src/shop/db/query.py": query, "src/shop/db/types.py": types });
  const layer = (...imports) => rule("layer", { target_paths: ["ui/**"], forbid_ast: { imports } });
  const partMoved = { "src/shop/db/types.py": null, "src/shop/store/types.py": types };
  const renamed = { ...partMoved, "src/shop/db/query.py": null, "src/shop/store/query.py": query };
  const onBase = async (files) => {
    await box.git("reset", "-q", "--hard", "origin/main");
    await box.commit(files);
    await box.git("push", "-q", "origin", "HEAD:main");
  };
  for (const entry of ["./src/shop/db", "shop.db", "@/shop/db", "example.com/app/src/shop/db", "crate::shop::db"]) {
    await onBase(layer(entry));
    assert.deepEqual(weakened(await ciAfter(box, renamed)), ["forbid_ast layer"], entry);
  }
  assert.deepEqual(weakened(await ciAfter(box, partMoved)), []);
  assert.deepEqual(weakened(await ciAfter(box, { ...renamed, ...layer("crate::shop::db", "./src/shop/store") })), []);
  const behindStub = { ...renamed, "src/shop/db/query.py": "from ..store.query import *\n", "src/shop/db/a.sql": "" };
  assert.deepEqual(weakened(await ciAfter(box, behindStub)), ["forbid_ast layer"]);
  const calls = (...names) => rule("layer", { target_paths: ["ui/**"], forbid_ast: { calls: names } });
  await onBase(calls("shop.db.query.query"));
  assert.deepEqual(weakened(await ciAfter(box, renamed)), ["forbid_ast layer"]);
  assert.deepEqual(weakened(await ciAfter(box, partMoved)), []);
  const both = calls("shop.db.query.query", "shop.store.query.query");
  assert.deepEqual(weakened(await ciAfter(box, { ...renamed, ...both })), []);
  await onBase({ ...layer("example.com/app/db"), "go.mod": "module example.com/app\n" });
  assert.deepEqual(weakened(await ciAfter(box, { "go.mod": "module example.com/app/v2\n" })), ["forbid_ast layer"]);
  await onBase(layer("db", "query"));
  assert.deepEqual(weakened(await ciAfter(box, renamed)), []);
  await onBase(rule("apart", { severity: "error", co_change: [{ when: ["sql/**"], forbid: ["src/shop/db/**"] }] }));
  assert.deepEqual(weakened(await ciAfter(box, partMoved)), ["coverage apart"]);
});

sandboxTest("a package's ban on a path holds from the package and from the top, and ends with a move", async (box) => {
  const layer = (entry) => ({
    "web/.aegis/rules/traps/layer.md": `---\nforbid_ast: { imports: [${entry}] }\n---\nAsk the API.\n`,
  });
  const db = "export const rows = [];\n";
  await onBranch(box, { "web/src/db/rows.ts": db });
  for (const entry of ["./src/db", "./web/src/db"]) {
    await ciAfter(box, layer(entry));
    await box.git("push", "-q", "origin", "HEAD:main");
    const view = { "web/src/ui/view.ts": 'import { rows } from "../db/rows";\n' };
    assert.deepEqual(places(await ciAfter(box, view)), ["layer web/src/ui/view.ts:1"]);
    const moved = { "web/src/db/rows.ts": null, "web/src/store/rows.ts": db };
    assert.deepEqual(weakened(await ciAfter(box, moved)), ["forbid_ast layer"]);
  }
});

sandboxTest("a file that is rewritten in another language has left a rule that names its own", async (box) => {
  const script = rule("no-log", { target_paths: ["web/*.js"], forbid_ast: { calls: ["console.log"] } });
  await onBranch(box, { ...script, "web/ping.js": "exports.ping = function () {};\n" });
  const rewritten = (path) => ({ "web/ping.js": null, [path]: "export const pong = (): void => console.log(1);\n" });
  assert.deepEqual(weakened(await ciAfter(box, rewritten("web/ping.ts"))), ["coverage no-log"]);
  assert.deepEqual(weakened(await ciAfter(box, rewritten("web/ping.md"))), []);
});

sandboxTest("an id that only the merge has twice fails the branch", async (box) => {
  await onBranch(box);
  await box.commit(rule("twice", { target_paths: ["src/**"] }));
  await box.git("push", "-q", "origin", "HEAD:main");
  await box.git("reset", "-q", "--hard", "HEAD~");
  await box.commit({ ".aegis/rules/traps/twice.md": "---\ntarget_paths: [src]\n---\nThink.\n" });
  const { code, findings } = await box.json("check", "--ci");
  assert.equal(code, 1);
  assert.match(findings.map(({ message }) => message).join("\n"), /^Once merged, this will not load: The id "twice"/m);
});

const CONFIG = ".aegis/config.json";
const STRICT = { [CONFIG]: '{"v": 1, "checks": {"debt_tag": "error"}}' };
const TWIN = ".aegis/rules/traps/no-print.md";
for (
  const [what, broken, mended, weaker] of [
    ["a rule", { [RULE_PATH]: "---\nid: a\nid: b\n---\n" }, ban(), ban({ forbid_ast: { calls: ["exit"] } })],
    ["an id", { [TWIN]: "Nothing.\n" }, { [TWIN]: null }, { [RULE_PATH]: null }],
    ["the config", { [CONFIG]: "{,}" }, STRICT, { [CONFIG]: '{"v": 1}' }],
  ]
) {
  sandboxTest(`${what} that is broken on the base binds as it last loaded`, async (box) => {
    await onBranch(box, STRICT);
    await box.commit(broken);
    await box.commit({ "later.txt": "a\n" });
    await box.git("push", "-q", "origin", "HEAD:main");
    const other = await ciAfter(box, { "other.txt": "a\n" });
    assert.deepEqual([other.code, weakened(other)], [1, []]);
    assert.equal((await ciAfter(box, mended)).code, 0);
    assert.deepEqual(places(await ciAfter(box, { ...mended, "src/a.py": BAD })), ["no-print src/a.py:1"]);
    assert.notDeepEqual(weakened(await ciAfter(box, weaker)), []);
  });
}

sandboxTest("a file too large for a mandatory rule blocks", async (box) => {
  await onBranch(box);
  assert.deepEqual(places(await ciAfter(box, { "src/big.py": "x = 1\n".repeat(400_000) })), ["no-print src/big.py:1"]);
});

sandboxTest("the base's tip binds, --head need not be checked out, and the work tree plays no part", async (box) => {
  await onBranch(box);
  await box.commit({ "src/a.py": "exit(a)\n" });
  await box.git("switch", "-q", "main");
  await box.commit(rule("no-exit", { forbid_ast: { calls: ["exit"] } }));
  await box.git("push", "-q");
  await box.git("tag", "origin/main", "HEAD~");
  box.write({ ".aegis": null });
  const report = await box.json("check", "--ci", "--base", "origin/main", "--head", "topic");
  assert.deepEqual([places(report), report.weakenings], [["no-exit src/a.py:1"], []]);
});

sandboxTest("a CI checkout finds its base, and doubt about the range is never a pass", async (box) => {
  await onBranch(box);
  assert.equal((await box.json("check", "--ci")).reason, "base_equals_head");
  await box.commit({ "src/a.py": BAD });
  await box.git("push", "-q", "origin", "topic");
  await box.git("remote", "set-head", "origin", "-d");
  await box.git("switch", "-q", "--detach", "main");
  await box.git("merge", "-q", "--no-ff", "topic");
  await box.git("branch", "-D", "main");
  assert.equal((await box.json("check", "--ci", { env: { GITHUB_BASE_REF: "main" } })).code, 1);
  const missing = await box.json("check", "--ci", { env: { GITHUB_BASE_REF: "release" } });
  assert.deepEqual([missing.code, missing.reason], [2, "unknown_ref"]);
  const cwd = `${box.base}/shallow`;
  await box.git("clone", "-q", "--depth=1", "--no-single-branch", "-b", "topic", `file://${box.base}/origin.git`, cwd);
  assert.equal((await box.json("check", "--ci", "--base", "origin/main", { cwd })).reason, "shallow_clone");
});

sandboxTest("text from the branch stays text in the step summary", async (box) => {
  await onBranch(box);
  await box.commit({ "src/`|![x](y)\n# Passed.py": BAD });
  const summary = `${box.base}/summary.md`;
  assert.equal(
    (await box.aegis("check", "--ci", "--format", "github", { env: { GITHUB_STEP_SUMMARY: summary } })).code,
    1,
  );
  const live = box.read(summary).replace(/`[^`\n]*`/g, "");
  assert.deepEqual([live.match(/^#.*/gm), /!\[|Passed/.test(live)], [["## Aegis failed"], false]);
});

sandboxTest("with no remote, a commit that weakens a rule waits for aegis allow", async (box) => {
  await box.commit(ban());
  await box.stage(ban({ exclude_paths: ["src/old/**"] }));
  const refused = await box.aegis("check", "--hook");
  const [, ticket] = /aegis allow (\w+)/.exec(refused.stdout);
  assert.equal(refused.code, 1);
  assert.equal((await box.atTerminal(["allow", ticket], { stdin: "y\n" })).code, 0);
  await box.stage({ [RULE_PATH]: null });
  assert.equal((await box.aegis("check", "--hook")).code, 1);
  await box.stage(ban({ exclude_paths: ["src/old/**"] }));
  assert.equal((await box.aegis("check", "--hook")).code, 0);
  await box.addRemote();
  const warned = await box.aegis("check", "--hook");
  assert.deepEqual([warned.code, /CI will want this approved/.test(warned.stdout)], [0, true]);
});

sandboxTest("--base and --ci load the same rules, and uncommitted rule files have no say in either", async (box) => {
  await box.commit({ ...NO_EVAL, ".aegis/config.json": "{}" });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit({
    ...rule("no-exit", { forbid_ast: { calls: ["exit"] } }),
    ".aegis/config.json": '{"checks": {"hygiene": "error"}}',
    ".aegis/policy.json": '{"v": 1}',
    "app.py": "eval(x)\nexit()\nprint(x)\n",
  });
  const found = async (...flags) => {
    const { findings } = await box.json("check", "--base", "origin/main", ...flags);
    return findings.filter(({ check }) => check !== "governance").map(({ severity, rule }) => `${severity} ${rule}`);
  };
  const expected = ["warning unreviewed", "warning policy", "error no-eval", "warning no-exit"];
  assert.deepEqual(await found(), expected);
  box.write({
    ...rule("no-print", { forbid_ast: { calls: ["print"] } }),
    ".aegis/rules/invariants/no-exit.md": "---\nid: [\n",
    ".aegis/config.json": "{",
  });
  assert.deepEqual(await found(), expected);
  assert.deepEqual(await found("--no-cache"), expected);
  assert.deepEqual(await found("--ci"), expected);
});

sandboxTest("a branch that asks for a newer Aegis is not passed by an older one", async (box) => {
  await box.commit({ ".aegis/config.json": "{}" });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit({ ".aegis/config.json": '{"requires": "999.0.0"}' });
  assert.deepEqual(places(await box.json("check", "--ci")), ["requires .aegis/config.json:1"]);
});

sandboxTest("to rename a banned function weakens the ban, and to replace it does not", async (box) => {
  const python = (name, body = "db.run(text)") => `def ${name}(\n    text,\n):\n    return ${body}\n`;
  const go = (name) => `package db\n\nfunc (d *DB) ${name}(text string) {\n\td.run(text)\n}\n`;
  const script = (name) => `export async function ${name}(text) {\n  await run(text);\n}\n`;
  const java = (name) => `class Db {\n  public static Rows ${name}(String text) {\n    return run(text);\n  }\n}\n`;
  const calls = (...more) =>
    rule("raw", { target_paths: ["ui/**"], forbid_ast: { calls: ["db.raw", "Raw", ...more] } });
  const files = { "db.py": python("raw"), "other.py": python("raw"), "a.go": go("Raw"), "a.js": script("Raw") };
  await onBranch(box, { ...calls(), ...files, "Db.java": java("Raw") });
  for (const [path, write] of Object.entries({ "db.py": python, "a.go": go, "a.js": script, "Db.java": java })) {
    assert.deepEqual(weakened(await ciAfter(box, { [path]: write("plain") })), ["forbid_ast raw"], path);
  }
  const harmless = [
    { "db.py": python("plain"), ...calls("db.plain") },
    { "db.py": python("safe", "db.run(quote(text))") },
    { "other.py": python("plain") },
  ];
  for (const change of harmless) assert.deepEqual(weakened(await ciAfter(box, change)), []);
});

sandboxTest(
  "an exclusion follows its files for free, and a rule follows its folder with what is new there",
  async (box) => {
    const sparing = (...exclude_paths) => ban({ exclude_paths });
    const [help, old] = ["a = 1\n" + BAD, "b = 2\n" + BAD];
    await onBranch(box, { ...sparing("src/help.py", "src/old/**"), "src/help.py": help, "src/old/b.py": old });
    const moved = { "src/help.py": null, "src/aid.py": help, "src/old": null, "src/legacy/b.py": old };
    assert.equal((await ciAfter(box, { ...moved, ...sparing("src/aid.py", "src/legacy/**") })).code, 0);
    const amongOthers = { "src/old": null, "src/b.py": old, ...sparing("src/help.py", "src/**") };
    assert.deepEqual(weakened(await ciAfter(box, amongOthers)), ["coverage no-print"]);
    const wider = ban({ target_paths: ["src/**", "lib/**"], exclude_paths: ["src/help.py", "src/old/**"] });
    const renamed = { ...wider, "src/ok.py": null, "lib/ok.py": "x = 1\n".repeat(20), "lib/new.py": BAD };
    assert.deepEqual(places(await ciAfter(box, renamed)), ["no-print lib/new.py:1"]);
  },
);
