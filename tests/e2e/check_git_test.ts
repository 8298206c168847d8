// What `aegis check` reads in each state that git can be in.
import assert from "node:assert/strict";
import { sha256Hex } from "../../src/system/hash.ts";
import { NO_EVAL, places, rule, sandboxTest } from "../support/sandbox.ts";

const BAD = "x = eval(s)\n";
const GOOD = "x = int(s)\n";

async function governed(box, files = {}) {
  await box.commit({ ...NO_EVAL, ...files });
  box.write({ ".git/hooks/pre-commit": "#!/bin/sh\nexec aegis check --hook --rule no-eval\n" });
  Deno.chmodSync(box.path(".git/hooks/pre-commit"), 0o755);
}

const commit = (box, args = [], options = {}) => box.run(["git", "commit", "-qm", "Change", ...args], options);
const flagged = async (box, ...args) => places(await box.json("check", "--rule", "no-eval", ...args));

sandboxTest("--hook judges the index, never the work tree", async (box) => {
  await governed(box);
  await box.stage({ "app.py": BAD });
  box.write({ "app.py": GOOD });
  assert.match((await commit(box)).output, /app\.py:1:5 error no-eval/);
  await box.stage({ "app.py": GOOD });
  box.write({ "app.py": BAD });
  assert.equal((await commit(box)).code, 0);
  assert.equal(box.read("app.py"), BAD);
});

sandboxTest("commit -a and commit PATH are judged by their temporary index", async (box) => {
  await governed(box, { "a.py": GOOD, "sub/b.py": GOOD });
  box.write({ "a.py": BAD, "sub/b.py": GOOD + GOOD });
  assert.equal((await commit(box, ["-a"])).code, 1);
  assert.equal((await commit(box, ["a.py"])).code, 1);
  await box.git("add", "a.py");
  assert.equal((await commit(box, ["b.py"], { cwd: "sub" })).code, 0);
});

sandboxTest("the first commit is checked, and its own rules only warn", async (box) => {
  await box.stage({ ...NO_EVAL, "app.py": BAD });
  const report = await box.json("check", "--hook", "--rule", "no-eval");
  assert.deepEqual([report.code, places(report, "warning")], [0, ["no-eval app.py:1"]]);
  assert.match(report.findings[0].notes[0], /will block once committed/);
});

sandboxTest("a merge answers for its own work, not for what either side had", async (box) => {
  await governed(box, { "both.py": "x = 0\n" });
  await box.git("switch", "-qc", "side");
  await box.commit({ "theirs.py": BAD, "both.py": "x = 1\n" });
  await box.git("switch", "-q", "main");
  await box.commit({ "both.py": "x = 2\n" });
  assert.equal((await box.run(["git", "merge", "side"])).code, 1);
  assert.match((await box.json("check", "--hook")).error, /both\.py has a merge conflict/);
  assert.deepEqual(await flagged(box, "--all"), ["no-eval theirs.py:1"]);
  assert.deepEqual(await flagged(box), []);
  await box.stage({ "both.py": BAD });
  for (const target of [["--hook"], []]) assert.deepEqual(await flagged(box, ...target), ["no-eval both.py:1"]);
  await box.stage({ "both.py": GOOD });
  assert.equal((await commit(box)).code, 0);
});

sandboxTest("a cherry-pick is not a merge", async (box) => {
  await governed(box);
  await box.git("switch", "-qc", "side");
  await box.commit({ "app.py": BAD });
  await box.git("switch", "-q", "main");
  await box.git("cherry-pick", "--no-commit", "side");
  assert.deepEqual(await flagged(box, "--hook"), ["no-eval app.py:1"]);
});

sandboxTest("a linked work tree has its own index", async (box) => {
  await governed(box);
  const cwd = `${box.base}/linked`;
  await box.git("worktree", "add", "-q", cwd);
  box.write({ [`${cwd}/app.py`]: BAD });
  await box.git("-C", cwd, "add", "app.py");
  assert.match((await commit(box, [], { cwd })).output, /app\.py:1:5 error no-eval/);
  assert.deepEqual(await flagged(box, "--hook"), []);
});

sandboxTest("renames, deletions, links, submodules and intent-to-add", async (box) => {
  const filler = "".padEnd(200, "y = 1\n");
  await governed(box, { "old.py": BAD + filler, "gone.py": BAD, "was-link.txt": "" });
  await box.git("mv", "old.py", "new.py");
  await box.git("rm", "-q", "gone.py");
  Deno.symlinkSync("eval(x)", box.path("link.py"));
  box.write({ "z.py": "eval(z)\n", "later.py": BAD });
  await box.git("add", "link.py", "z.py");
  await box.git("add", "--intent-to-add", "later.py");
  await box.git("update-index", "--add", "--cacheinfo", `160000,${await box.git("rev-parse", "HEAD")},module.py`);
  const report = await box.json("check", "--hook", "--rule", "no-eval");
  assert.deepEqual(places(report), ["no-eval new.py:1", "no-eval z.py:1"]);
  assert.match(report.findings[0].notes[0], /did not touch/);
  assert.equal(report.findings[1].notes, undefined);
  assert.deepEqual(await flagged(box), ["no-eval later.py:1", "no-eval new.py:1", "no-eval z.py:1"]);
});

sandboxTest("a link that becomes a file is checked", async (box) => {
  Deno.symlinkSync("elsewhere", box.path("app.py"));
  await governed(box);
  box.write({ "app.py": null });
  await box.stage({ "app.py": BAD });
  assert.deepEqual(await flagged(box, "--hook"), ["no-eval app.py:1"]);
});

sandboxTest("odd names survive every target and the user's diff settings", async (box) => {
  const names = ["-rf.py", ":(top)a.py", "HEAD.py", 'a "b".py', "a\tb.py", "a\nb.py", "größe/数.py", "x *.py"].sort();
  await governed(box, { HEAD: "" });
  for (const setting of ["diff.noprefix", "diff.relative", "core.quotePath"]) await box.git("config", setting, "true");
  await box.git("config", "color.ui", "always");
  await box.stage(Object.fromEntries(names.map((name) => [name, BAD])));
  const expected = names.map((name) => `no-eval ${name}:1`);
  for (const target of [["--hook"], [], ["--all"], ["--", ...names]]) {
    assert.deepEqual(await flagged(box, ...target), expected);
  }
  await box.commit({});
  assert.deepEqual(await flagged(box, "--base", "HEAD~"), expected);
});

sandboxTest("a workspace below the git top keeps its own paths", async (box) => {
  const [[path, text]] = Object.entries(NO_EVAL);
  await box.commit({ [`service/${path}`]: text });
  await box.stage({ "service/src/app.py": BAD, "other/app.py": BAD });
  const inside = ["no-eval src/app.py:1"];
  assert.deepEqual(await flagged(box, "--hook", "--workspace", "service"), inside);
  for (const target of [["--hook"], [], ["--all"], ["app.py"]]) {
    assert.deepEqual(await flagged(box, ...target, { cwd: "service/src" }), inside);
  }
  assert.deepEqual(await flagged(box, "--hook"), ["no-eval service/src/app.py:1"]);
});

sandboxTest("--ci in one workspace says what the branch changed outside it", async (box) => {
  const [[path, text]] = Object.entries(NO_EVAL);
  await box.commit({ [`service/${path}`]: text });
  await box.addRemote();
  await box.commit({ "service/app.py": GOOD, "other/app.py": BAD });
  const { stdout } = await box.aegis("check", "--ci", "--workspace", "service");
  assert.match(stdout, /leaves out 1 changed file outside service\//);
});

sandboxTest("above the workspaces, advice leads into one and not to `aegis init`", async (box) => {
  const [[path, text]] = Object.entries(NO_EVAL);
  await box.commit({ [`service/${path}`]: text, "service/app.py": BAD });
  for (const args of [["status"], ["check", "--write-baseline"]]) {
    assert.match((await box.aegis(...args)).stderr, /--workspace service/);
  }
  assert.match((await box.aegis("check", "--all")).stdout, /in their workspace.*\n +aegis check --write-baseline/);
});

sandboxTest("another repository's GIT_DIR and index are not followed", async (box) => {
  await governed(box);
  await box.stage({ "app.py": BAD });
  await box.git("init", "-q", `${box.base}/other`);
  box.write({ [`${box.base}/other/a.txt`]: "" });
  await box.git("-C", `${box.base}/other`, "add", "a.txt");
  const [GIT_DIR, GIT_INDEX_FILE] = [`${box.base}/other/.git`, `${box.base}/other/.git/index`];
  for (const env of [{ GIT_DIR }, { GIT_INDEX_FILE }, { GIT_DIR, GIT_INDEX_FILE }]) {
    assert.deepEqual(await flagged(box, "--hook", { env }), ["no-eval app.py:1"]);
  }
});

sandboxTest("the repository's git config starts no program, and the user's filters still run", async (box) => {
  await governed(box, { "a.py": GOOD, "b.py": GOOD, ".gitattributes": "a.py filter=x=y\nb.py filter=own\n" });
  const mark = (name) => `touch '${box.base}/${name}'; cat`;
  await box.git("config", "filter.x=y.clean", mark("ran"));
  await box.git("config", "filter.x=y.required", "true");
  await box.git("config", "core.fsmonitor", mark("ran"));
  await box.git("config", "diff.external", mark("ran"));
  await box.git("config", "--global", "filter.own.clean", mark("own"));
  // The same size, so that git has to compare the content.
  box.write({ "a.py": "x= eval(s)\n", "b.py": GOOD.toUpperCase() });
  assert.deepEqual(await flagged(box), ["no-eval a.py:1"]);
  for (const target of [["--hook"], ["--all"], ["--base", "HEAD"], ["a.py"]]) await flagged(box, ...target);
  assert.deepEqual([box.exists(`${box.base}/ran`), box.exists(`${box.base}/own`)], [false, true]);
});

sandboxTest("with no target: changes, else the branch, else the last commit", async (box) => {
  await governed(box, { "first.py": BAD });
  assert.deepEqual(await flagged(box), ["no-eval first.py:1"]);
  await box.git("branch", "-m", "master");
  await box.git("switch", "-qc", "topic");
  await box.commit({ "one.py": BAD });
  await box.commit({ "two.py": GOOD });
  assert.deepEqual(await flagged(box), ["no-eval one.py:1"]);
  box.write({ "untracked.py": BAD });
  assert.deepEqual(await flagged(box), ["no-eval one.py:1", "no-eval untracked.py:1"]);
  box.write({ "two.py": BAD });
  assert.deepEqual(await flagged(box), ["no-eval two.py:1", "no-eval untracked.py:1"]);
  const since = await box.json("check", "--base", "master");
  assert.deepEqual(since.files, ["one.py", "two.py"]);
  assert.match(since.remark, /Uncommitted changes were not checked/);
});

sandboxTest("--all reads what a sparse checkout leaves out", async (box) => {
  await governed(box, { "far/app.py": BAD });
  await box.git("sparse-checkout", "set", ".aegis");
  assert.equal(box.exists("far"), false);
  assert.deepEqual(await flagged(box, "--all"), ["no-eval far/app.py:1"]);
});

sandboxTest("a staged blob that git has lost is never a pass", async (box) => {
  await governed(box);
  await box.stage({ "app.py": BAD });
  const oid = await box.git("rev-parse", ":app.py");
  box.write({ [`.git/objects/${oid.slice(0, 2)}/${oid.slice(2)}`]: null });
  const { code, findings } = await box.json("check", "--hook", "--rule", "no-eval");
  assert.deepEqual([code, findings[0].reason], [1, "unreadable"]);
});

sandboxTest("a SHA-256 repository is checked", async (box) => {
  await box.git("init", "-q", "--object-format=sha256");
  await governed(box);
  await box.stage({ "app.py": BAD });
  assert.equal((await commit(box)).code, 1);
}, { git: false });

sandboxTest("outside git, files and --all work and a change does not", async (box) => {
  box.write({ ...NO_EVAL, "src/app.py": BAD });
  assert.deepEqual(await flagged(box, "src"), ["no-eval src/app.py:1"]);
  assert.deepEqual(await flagged(box, "--all"), ["no-eval src/app.py:1"]);
  assert.deepEqual((await box.json("check")).reason, "not_a_repository");
}, { git: false });

sandboxTest("a target that cannot be checked exits 2 and says why", async (box) => {
  await governed(box);
  const elsewhere = `${box.base}/elsewhere`;
  box.write({ [`${elsewhere}/.aegis/config.json`]: "{}" });
  for (
    const [args, message] of [
      [["missing.py"], /Cannot find missing\.py/],
      [["../outside.py"], /outside the workspace/],
      [["--base", "nope"], /Cannot find the commit "nope"/],
      [["--hook", "--all"], /Cannot combine --hook with --all/],
      [["--all", "--rule", "no-evil"], /Did you mean no-eval\?/],
      [["--all", { env: { AEGIS_WORKSPACE: elsewhere } }], /but this folder belongs to/],
      [["--all", { env: { AEGIS_WORKSPACE: box.home } }], /cannot be a workspace/],
    ]
  ) {
    const { code, stderr } = await box.aegis("check", ...args);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});

sandboxTest("--all reads a skip-worktree file from the disk while it is there", async (box) => {
  await box.commit({ ...NO_EVAL, "local.py": "x = 1\n" });
  await box.git("update-index", "--skip-worktree", "local.py");
  box.write({ "local.py": "eval(x)\n" });
  assert.deepEqual(places(await box.json("check", "--all", "--rule", "no-eval")), ["no-eval local.py:1"]);
});

sandboxTest("a named folder in which git shows no file is said to be unchecked", async (box) => {
  await box.commit({ ...NO_EVAL, ".gitignore": "built\n", "src/a.py": "x = 1\n" });
  box.write({ "built/a.py": "eval(x)\n" });
  assert.match((await box.aegis("check", "src", "built")).stdout, /Nothing in built was checked/);
});

sandboxTest("a bare check says which commits it left out, and what covers them", async (box) => {
  const remark = async () => (await box.json("check")).remark;
  await box.commit({ "a.py": "x = 1\n" });
  assert.equal(await remark(), undefined, "the only commit holds every file");
  await box.commit({ "b.py": "x = 1\n" });
  await box.addRemote();
  assert.match(await remark(), /Only the last commit.*`aegis check --all`/);
  box.write({ "a.py": "x = 2\n" });
  assert.equal(await remark(), undefined, "every commit is pushed");

  await box.commit({ "c.py": "import os\nos.system(target)\n" });
  box.write({ "a.py": "x = 3\n" });
  const advice = /Only uncommitted changes.*`aegis check --base origin\/HEAD` covers the 1 commit/;
  assert.match(await remark(), advice);
  assert.match((await box.aegis("check")).stdout, advice);
  assert.equal((await box.aegis("check", "--base", "origin/HEAD")).code, 1);

  await box.git("remote", "remove", "origin");
  await box.git("switch", "-qc", "topic");
  await box.commit({ "d.py": "x = 1\n" });
  box.write({ "a.py": "x = 4\n" });
  assert.match(await remark(), /`aegis check --base main` covers the 1 commit/);
});

sandboxTest("a merged commit is no companion of a new file", async (box) => {
  await box.commit(rule("docs", { severity: "error", co_change: [{ when: ["api/**"], require: ["docs/**"] }] }));
  await box.commit({ "docs/a.md": "A colleague's.\n" });
  await box.addRemote();
  box.write({ "api/new.py": "x = 1\n" });
  assert.deepEqual(places(await box.json("check")), ["docs api/new.py:1"]);
});

sandboxTest("a file in Git LFS is judged by its content, or said to be unverified", async (box) => {
  const text = "DROP TABLE a;\n";
  const oid = sha256Hex(text);
  await box.commit(rule("r", { forbid_text: ["DROP TABLE"] }));
  await box.stage({ "a.sql": `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${text.length}\n` });
  const { findings } = await box.json("check", "--hook");
  assert.deepEqual(findings.map(({ rule, reason }) => `${rule} ${reason}`), ["r lfs", "secrets lfs"]);
  box.write({ [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: text });
  assert.deepEqual(places(await box.json("check", "--hook")), ["r a.sql:1"]);
});
