import assert from "node:assert/strict";
import { withClient } from "../support/mcp.ts";
import { APP, report, rowsOf, testedRepository } from "../support/receipts.ts";
import { NO_EVAL, places, rule, sandboxTest } from "../support/sandbox.ts";

const message = (box) => box.git("log", "-1", "--format=%B");
const trailer = (tree) => `Aegis-Check: tree=${tree} exit=0`;

sandboxTest("a receipt is about the exact tree, with results by language", async (box) => {
  await testedRepository(box);
  await box.stage({ "app.py": `${APP}y = 1\n` });
  const staged = await box.git("write-tree");
  box.write({ "app.py": `${APP}broken = 1\n`, "new.py": "z = 1\n" });
  const status = await box.git("status", "--porcelain");

  const index = await box.json("check", "--hook", "--record", "--tests");
  assert.deepEqual([index.code, index.receipt.tree, index.receipt.tests], [0, staged, "passed"]);
  assert.deepEqual(index.receipt.languages, [
    { language: "javascript", folder: "", status: "passed", passed: 1, failed: 0, skipped: 0 },
  ]);

  await box.git("init", "-q", `${box.base}/other`);
  const work = await box.json("check", "--record", "--tests", { env: { GIT_DIR: `${box.base}/other/.git` } });
  assert.deepEqual([work.code, work.receipt.exit, work.tests.status, places(work)], [1, 1, "failed", ["tests .:1"]]);
  assert.equal(await box.git("status", "--porcelain"), status);
  await box.git("add", "-A");
  assert.deepEqual(rowsOf(box, "receipt").map(({ tree }) => tree), [staged, await box.git("write-tree")]);
});

sandboxTest("a receipt covers the branch's earlier commits, and no part of a change", async (box) => {
  await box.stage(NO_EVAL);
  assert.equal((await box.json("check", "--record")).code, 0, "before the first commit");
  await box.commit({});
  await box.git("switch", "-qc", "work");
  await box.commit({ "old.txt.py": "eval(text)\n" });
  box.write({ "notes.md": "Notes\n" });
  assert.deepEqual(places(await box.json("check", "--record")), ["no-eval old.txt.py:1"]);
  for (const part of [["notes.md"], ["--rule", "no-eval"]]) {
    assert.equal((await box.aegis("check", "--record", ...part)).code, 2);
  }
  assert.deepEqual((await box.json("check", "--record", "--dry-run")).files, ["notes.md", "old.txt.py"]);
  assert.deepEqual((await box.json("check", "--ci", "--dry-run")).files, ["old.txt.py"]);
  const unproven = await box.json("check", "--tests", "notes.md");
  assert.deepEqual([unproven.code, unproven.tests.status], [1, "inconclusive"]);
  assert.equal((await box.aegis("check", "--tests", "--no-exec", "notes.md")).code, 0);
});

sandboxTest("a receipt fails with whatever fails the check: a later step, or a staged weakening", async (box) => {
  await box.commit(NO_EVAL);
  box.write({ ".aegis/policy.json": "{" });
  const broken = await box.json("check", "--record");
  assert.deepEqual([broken.code, broken.receipt.exit], [1, 1]);
  await box.stage({ ".aegis/policy.json": null, [Object.keys(NO_EVAL)[0]]: null });
  const weakened = await box.json("check", "--hook", "--record");
  assert.deepEqual([weakened.code, weakened.receipt.exit], [1, 1]);
});

sandboxTest("a claim is not blamed for what the base repaired later", async (box) => {
  await box.commit({ ...NO_EVAL, "old.py": "eval(text)\n" });
  await box.git("switch", "-qc", "work");
  await box.stage({ "new.py": "x = 1\n" });
  await box.commit({}, `Add x\n\n${trailer(await box.git("write-tree"))}`);
  await box.git("switch", "-q", "main");
  await box.commit({ "old.py": "int(text)\n" });
  await box.git("switch", "-q", "work");
  await box.git("merge", "-q", "--no-edit", "main");
  assert.deepEqual((await box.json("check", "--ci")).receipts.map(({ status }) => status), ["agreed"]);
});

sandboxTest("a report can be filed while any kind of conflict is open", async (box) => {
  await box.commit({ ...NO_EVAL, "a.py": "x = 1\n" });
  await box.commit({ "a.py": "x = 2\n" });
  await box.commit({ "a.py": "x = 3\n" });
  assert.equal((await box.run(["git", "revert", "--no-edit", "HEAD~"])).code, 1);
  await withClient(box, {}, async (call) => assert.equal((await report(call, "task")).status, "claimed"));
});

sandboxTest("the trailer follows the receipt, with -m and with an editor", async (box) => {
  await testedRepository(box);
  const old = ".git/hooks/prepare-commit-msg";
  box.write({ [old]: "#!/bin/sh\n# >>> aegis prepare-commit-msg >>>\nold\n# <<< aegis prepare-commit-msg <<<\n" });
  assert.equal((await box.aegis("hook", "install", "--yes")).code, 0);
  assert.ok(!box.exists(old));
  box.write({ "app.py": `${APP}y = 1\n` });
  const { tree } = (await box.json("check", "--record", "--tests")).receipt;

  const edit = (editor, ...args) => box.run(["git", "commit", "-q", ...args], { env: { GIT_EDITOR: editor } });
  assert.notEqual((await edit("touch", "-as")).code, 0, "an empty message still abandons the commit");
  await box.git("commit", "-qam", "fix: add y");
  assert.equal(await message(box), `fix: add y\n\n${trailer(tree)}`);
  box.write({ "../message": Uint8Array.from("Caf\u00e9\n", (letter) => letter.charCodeAt(0)) });
  await box.git("-c", "i18n.commitEncoding=latin1", "commit", "-q", "--amend", "-F", "../message");
  assert.equal(await message(box), `Caf\u00e9\n\n${trailer(tree)}`);
  await box.git("commit", "-q", "--amend", "-m", "fix: add y");
  box.write({ [`${box.base}/editor`]: `printf 'Add y\\n%s' "$(sed 1,3d "$1")" > "$1"` });
  await edit(`sh ${box.base}/editor`, "--amend", "-v");
  assert.equal(await message(box), `Add y\n\n${trailer(tree)}`);
  await box.git("commit", "-q", "--amend", "-sm", "Add y");
  await box.git("commit", "-q", "--amend", "--no-edit");
  assert.equal(await message(box), `Add y\n\nSigned-off-by: Dev <dev@example.com>\n${trailer(tree)}`);

  box.write({ "app.py": `${APP}y = 2\n` });
  await box.aegis("check", "--record");
  await box.git("commit", "-qa", "--amend", "--no-edit");
  assert.doesNotMatch(await message(box), /Aegis-Check/);
});

sandboxTest("CI replays each trailer, and reports the claims that it contradicts", async (box) => {
  await testedRepository(box);
  const claim = async (text, tree) => {
    await box.stage({ "app.py": APP + text });
    await box.commit({}, `Change the app\n\n${trailer(tree ?? await box.git("write-tree"))}`);
  };
  await claim("eval(text)\n");
  await claim("y = 1\n", "0".repeat(40));
  await claim("broken = 1\n");
  const plain = await box.json("check", "--ci");
  assert.deepEqual([plain.code, ...plain.receipts.map(({ status }) => status)], [0, "agreed", "stale", "contradicted"]);
  assert.match(plain.findings.find(({ check }) => check === "receipt").message, /breaks no-eval/);
  const tested = await box.json("check", "--ci", "--tests");
  assert.deepEqual([tested.status, tested.receipts[0].detail], ["fail", "its tests fail"]);
});

sandboxTest("a report earns only what Aegis witnessed, and only once", async (box) => {
  await testedRepository(box, {
    ...NO_EVAL,
    ...rule("docs", { type: "trap", target_paths: ["*.md"] }),
    ...rule("unseen", { type: "trap", target_paths: ["*.txt"] }),
  });
  box.write({ "app.py": `${APP}y = 1\n`, "list.txt": "a\n" });
  await withClient(box, {}, async (call) => {
    await call("aegis_scan", { files: ["app.py", "README.md"] });
    const claimed = await report(call, "early", { tests_passed: true, notes: "private words", rework_count: 0 });
    assert.deepEqual([claimed.status, claimed.witness, claimed.credited], ["claimed", "self", []]);
    await box.aegis("check", "--record", "--tests");
    const first = await report(call, "task", { rules_used: ["docs", "unseen"] });
    assert.deepEqual([first.status, first.witness, first.credited], ["recorded", "aegis", ["no-eval"]]);
    assert.equal((await report(call, "task", { outcome: "fail" })).reason, "key_reused");
    assert.match((await report(call, "other", { rules_used: ["no-evil"] })).error, /no-evil/);
    assert.equal((await report(call, "bad", { outcome: "fp" })).status, "recorded");
    await assert.rejects(report(call, "sixth"), { code: -32000 });
    assert.equal((await call("aegis_scan", { files: ["app.py"] })).isError, false);
  });
  await withClient(box, {}, async (call) => {
    const retry = await report(call, "task", { outcome: "pass" });
    assert.deepEqual([retry.status, retry.credited, retry.recorded], ["recorded", ["no-eval"], false]);
    box.write({ "app.py": `${APP}y = 2\n` });
    assert.equal((await report(call, "edited since")).status, "claimed");
    box.write({ "app.py": `${APP}eval(text)  # aegis: allow[no-eval] it is trusted\n` });
    await box.aegis("check", "--record", "--tests");
    assert.deepEqual((await report(call, "excused")).credited, []);
  });
  assert.equal(rowsOf(box, "report").length, 5);
  assert.deepEqual(rowsOf(box, "outcome").map(({ outcome }) => outcome), ["trigger"]);
  assert.doesNotMatch(JSON.stringify(rowsOf(box, "report")), /private words|edited since/);
});

sandboxTest("a connection writes 200 rows at most", async (box) => {
  const ids = Array.from({ length: 99 }, (_, index) => `rule-${index}`);
  await box.commit(Object.assign({}, ...ids.map((id) => rule(id, { type: "trap", target_paths: ["*.c"] }))));
  await box.aegis("check", "--record");
  await withClient(box, {}, async (call) => {
    const statuses = [];
    for (const key of "abc") statuses.push((await report(call, key, { outcome: "partial", rules_used: ids })).status);
    assert.deepEqual(statuses, ["recorded", "recorded", "rate_limited"]);
  });
  assert.equal(rowsOf(box, "report").length + rowsOf(box, "outcome").length, 200);
});

sandboxTest("recording starts no filter or hook of the repository, or of a submodule", async (box) => {
  await box.git("init", "-q", "inner");
  box.write({ "inner/.gitattributes": "*.txt filter=inner\n", "inner/a.txt": "a\n" });
  await box.git("-C", "inner", "add", "-A");
  await box.git("-C", "inner", "commit", "-qm", "Add files");
  await box.commit({ ...NO_EVAL, ".gitattributes": "*.txt filter=outer\n", "a.txt": "a\n" });
  const mark = `touch '${box.base}/ran'`;
  await box.git("config", "filter.outer.clean", `${mark}; cat`);
  await box.git("-C", "inner", "config", "filter.inner.clean", `${mark}; cat`);
  Deno.writeTextFileSync(box.path(".git/hooks/post-index-change"), `#!/bin/sh\n${mark}\n`, { mode: 0o755 });
  box.write({ "a.txt": "b\n", "inner/a.txt": "b\n" });
  assert.deepEqual((await box.json("check", "--record")).files, ["a.txt"]);
  assert.ok(!box.exists(`${box.base}/ran`));
});
