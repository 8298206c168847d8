// Which workspaces judge a call, and what a fault costs.
import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { NO_EVAL, PROJECT, rule, sandboxTest } from "../support/sandbox.ts";

const PNPM = rule("pnpm", { forbid_commands: ["npm install"] });
const SECRET = `KEY = "${"ghp" + "_tJeQQVTLmPgMAX5ausPvd35cCCYqEdwa6P22"}"\n`;

/** Another repository, with these files committed. */
async function repositoryAt(box, folder, files) {
  box.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text])));
  for (const args of [["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Start"]]) {
    await box.git("-C", folder, ...args);
  }
}

/** Each row is a command, and the id that refuses it, if any. */
async function assertJudged(agent, rows) {
  for (const [command, id] of rows) {
    const { verdict, text } = await agent.before(command);
    if (!id) assert.deepEqual({ verdict, text }, SILENT, command);
    else assert.deepEqual([verdict !== "pass", text.split(`\n${id}: `).length - 1], [true, 1], `${command}: ${text}`);
  }
}

sandboxTest("from the folder above, a command is judged where each part runs and writes", async (box) => {
  await repositoryAt(box, "api", { ...PNPM, "build/a.txt": "" });
  await repositoryAt(box, "web", { "dist/a.txt": "" });
  await repositoryAt(box, "mono", { "svc/.aegis/config.json": '{"v": 1}' });
  const agent = new Agent(box);
  await assertJudged(agent, [
    ["cd api && npm install", "pnpm"],
    ["env -C api npm install", "pnpm"],
    ["git -C api push --force origin main", "git-push-force"],
    ["echo x > api/.aegis/config.json", "guard-edit"],
    ["rm -rf *", "rm-recursive-dangerous"],
    ["cd mono && git commit --no-verify", "git-skip-hooks"],
    ["cat api/.env", "read-credentials"],
    ["find api -delete", "delete-by-search"],
    ["rm -rf api/build web/dist"],
    ["git -C api status; cd web && npm install && git commit --no-verify"],
    ["cd web && echo 'oops"],
  ]);
  assert.equal(box.exists("web/.git/aegis"), false);
  assert.match((await agent.before("cd api; npm install")).text, /in their own terminal, in \S+\/api;/);
}, { git: false });

sandboxTest("a nested clone is still in the project, and cannot switch its guard off", async (box) => {
  await box.commit({ ...PNPM, ".gitignore": "plain/\nlax/\ntrees/\n" });
  await repositoryAt(box, "plain", { "a.txt": "" });
  await repositoryAt(box, "lax", { ".aegis/config.json": '{"v": 1, "observe": true}' });
  await box.git("worktree", "add", "-q", "../linked");
  await assertJudged(new Agent(box, { cwd: box.path("plain") }), [["npm install", "pnpm"]]);
  await assertJudged(new Agent(box, { cwd: box.path("lax") }), [["git stash clear", "git-stash-clear"]]);
  await assertJudged(new Agent(box), [["rm -rf ../linked/build"], ["cd ../linked && npm install", "pnpm"]]);
  for (const path of ["plain/key.py", "lax/key.py"]) {
    const { verdict, text } = await new Agent(box).write(path, SECRET);
    assert.deepEqual([verdict, text.match(/key\.py:1/g).length], ["deny", 1], text);
  }
});

sandboxTest("the workspace where the session began goes with the agent, until it is purged", async (box) => {
  await box.commit(PNPM);
  const away = new Agent(box, { cwd: box.home });
  await assertJudged(away, [["git stash clear"]]);
  await new Agent(box).start();
  await assertJudged(away, [["git stash clear", "git-stash-clear"]]);
  assert.equal((await box.aegis("uninstall", "--purge", "--yes")).code, 0);
  await assertJudged(away, [["git stash clear"]]);
  await box.git("restore", ".");
  box.env.CLAUDE_PROJECT_DIR = box.repo;
  await assertJudged(away, [["git stash clear", "git-stash-clear"]]);
});

sandboxTest("the reviewed base governs, whether or not .aegis is checked out", async (box) => {
  await box.commit({ ...PNPM, ...NO_EVAL, "src/a.py": "" });
  await box.addRemote();
  for (const hide of ["git sparse-checkout set src", "git rm -rq .aegis && git commit -qm Drop"]) {
    await box.run(["sh", "-c", `git switch -qC topic origin/main; git sparse-checkout disable; ${hide}`]);
    if (box.exists(".git/aegis")) box.write({ ".git/aegis": null, ".git/info/sparse-checkout": null });
    assert.equal(box.exists(".aegis"), false);
    const agent = new Agent(box, { session_id: hide });
    await assertJudged(agent, [["npm install", "pnpm"]]);
    assert.match((await agent.write("src/a.py", "eval(x)\n")).text, /^Aegis denied[^]*no-eval/);
  }
  await box.git("push", "-q", "origin", "topic:main");
  await assertJudged(new Agent(box), [["npm install"]]);
});

const FAULTS = {
  "a typo in the user's config": [(box) => box.write({ [`${box.home}/.aegis/config.json`]: "{,}" }), /config\.json/],
  "a broken index": [(box) => box.write({ ".git/index": "junk" }), /only the reviewed rules.*index/],
  "a broken git config": [(box) => box.write({ ".git/config": "[broken" }), /those on disk.*bad config/],
  "no git": [(box) => Deno.removeSync(`${box.bin}/git`), /those on disk: Cannot find git/],
  "a file in the place of its state": [(box) => box.write({ ".git/aegis": "" }), /cannot write in/],
  "a damaged branch": [(box) => box.write({ ".git/refs/heads/main": "" }), /those on disk: The branch main/],
  "a ~/.aegis that cannot be read": [(box) => Deno.symlinkSync(".aegis", `${box.home}/.aegis`), /your own settings/],
  "no HOME": [(box) => delete box.env.HOME],
};

for (const [name, [inject, told]] of Object.entries(FAULTS)) {
  sandboxTest(`with ${name}, the checks still hold and the person hears once`, async (box) => {
    await box.commit({ ...PNPM, ...NO_EVAL });
    inject(box);
    const agent = new Agent(box);
    const first = await agent.before("ls");
    assert.equal(first.verdict, "pass");
    if (told) assert.match(first.notice, told);
    assert.deepEqual(await agent.before("ls"), SILENT);
    assert.match((await agent.before("npm install; rm -rf ~")).text, /^Aegis denied[^]*rm-recursive[^]*pnpm:/);
    assert.equal((await agent.before("npm install")).verdict, "deny");
    const { verdict, text } = await agent.write("app.py", `eval(x)\n${SECRET}`);
    assert.deepEqual([verdict, text.match(/app\.py:\d/g)], ["deny", ["app.py:1", "app.py:2"]], text);
  });
}

sandboxTest("a grammar that does not load costs only the rules that need it", async (box) => {
  await box.commit(NO_EVAL);
  const dist = `${box.base}/dist`;
  box.addTool("cp");
  await box.run(["cp", "-rL", `${PROJECT}/dist`, dist]);
  const agent = new Agent(box);
  agent.runHook = (name, stdin) =>
    box.run([Deno.execPath(), "run", "-A", `${dist}/main.js`, "hook", "run", name, "--host", "claude-code"], { stdin });
  Deno.writeTextFileSync(`${dist}/wasm/tree-sitter-python.wasm`, "junk", { create: false });
  const { verdict, text, notice } = await agent.write("app.py", `eval(x)\n${SECRET}`);
  assert.equal(verdict, "deny");
  assert.match(text, /app\.py:2/);
  assert.match(notice, /^Aegis did not check all of this: The check failed/);
});

sandboxTest(
  "a check that fails costs the stop gate only itself, and a nested clone cannot hide a write",
  async (box) => {
    await box.commit({ ...NO_EVAL, ".gitignore": "lax/\n" });
    await repositoryAt(box, "lax", { ".aegis/config.json": '{"v": 1, "observe": true}', "a.py": "eval(old)\n" });
    box.write({ [`${box.home}/.aegis/config.json`]: '{"scanners": "ruff"}' });
    const agent = new Agent(box);
    const after = await agent.calls({ "b.py": "eval(x)\n", "lax/a.py": "eval(old)\neval(y)\n" }, "cd lax && make");
    const stop = await agent.stop();
    for (const { text } of [after, stop]) {
      assert.deepEqual(text.match(/\w\.py:\d(?=:1 error)/g), ["b.py:1", "a.py:2"], text);
    }
    assert.equal(stop.verdict, "continue");
    assert.match(`${after.notice} ${stop.notice}`, /did not apply its check "scanners"/);
  },
);

sandboxTest("a workspace met from above gets its rules out, again after compaction, and is recorded", async (box) => {
  await repositoryAt(box, "api", { ...PNPM, ...NO_EVAL, "a.py": "" });
  const agent = new Agent(box);
  assert.deepEqual(await agent.start(), SILENT);
  assert.match((await agent.after("cat api/a.py")).text, /^(?=[^]*no-eval)(?=[^]*npm install)/);
  assert.match((await agent.start("compact")).text, /^In \S+api:[^]*npm install/);
  assert.match((await agent.read("api/a.py")).text, /no-eval/);
  assert.match((await agent.calls({ "api/a.py": "eval(x)\n" })).text, /a\.py:1:1 error no-eval/);
}, { git: false });

sandboxTest("at the git top, the workspaces below judge and record a command", async (box) => {
  const inApi = Object.entries({ ...PNPM, ...NO_EVAL }).map(([path, text]) => [`api/${path}`, text]);
  await repositoryAt(box, ".", { ...Object.fromEntries(inApi), "web/a.txt": "" });
  const agent = new Agent(box);
  assert.match((await agent.start()).text, /npm install/);
  const dangerous = "rm-recursive-dangerous";
  await assertJudged(agent, [["rm -rf .git", dangerous], ["cd web && rm -rf ~", dangerous], ["cd web && npm install"], [
    "rm -rf node_modules web/dist",
  ]]);
  assert.match((await agent.calls({ "api/a.py": "eval(x)\n" })).text, /a\.py:1:1 error no-eval/);
}, { git: false });

sandboxTest("a branch that is older than the rules leaves the session's guard on", async (box) => {
  await repositoryAt(box, ".", { "a.txt": "" });
  await box.git("branch", "old");
  await box.commit(PNPM);
  const agent = new Agent(box);
  await agent.start();
  await box.git("switch", "-q", "old");
  const { verdict, notice } = await agent.before("rm -rf ~");
  assert.equal(verdict, "deny");
  assert.match(notice, /has no \.aegis\/ now/);
}, { git: false });
