// Restore points around an agent's calls, and `aegis undo`.
import assert from "node:assert/strict";
import { listFiles } from "../../src/system/files.ts";
import { Agent, SILENT } from "../support/agent.ts";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

const WIPE = "git checkout -q -- .; git clean -fdq";
const WORK = { "a.txt": "one\nmine\n", "notes/n é.txt": "draft\n" };
const KEY = "AKIA" + "Q3EGRX7TZ5M2WD4N";

async function started(box, uncommitted = WORK) {
  await box.commit({ ...NO_EVAL, "a.txt": "one\n", "b.txt": "one\n", ".gitignore": "build/\n" });
  box.write(uncommitted);
  return new Agent(box);
}

const texts = (box, files) => Object.fromEntries(Object.keys(files).map((path) => [path, box.read(path)]));
const modeOf = (path) => Deno.lstatSync(path).mode & 0o777;
const recordOf = (box) => `${box.home}/.aegis/record`;

// macOS and Windows cannot hold such a name.
if (Deno.build.os === "linux") {
  sandboxTest("the loss of a file whose name is not UTF-8 is told, and its commit is none", async (box) => {
    const agent = await started(box, {});
    const make = (name) => box.run(["sh", "-c", `echo draft > "$(printf '${name}\\351.txt')"`]);
    await make("l");
    assert.deepEqual(await agent.calls({ "b.txt": "two\n" }), SILENT);
    assert.match((await agent.runsScript("rm l*.txt")).notice, /l.\.txt[^]*name that is not UTF-8/);
    assert.match((await box.aegis("undo", "--last", "--yes")).output, /cannot be restored: it has a name/);
    await make("m");
    assert.deepEqual(await agent.runsScript("git add -A; git commit -qm Work"), SILENT);
    assert.equal((await agent.stop()).verdict, "pass");
  });
}

sandboxTest("discarded work is told to both, and comes back with its modes and links", async (box) => {
  const agent = await started(box);
  Deno.chmodSync(box.path("notes/n é.txt"), 0o750);
  Deno.symlinkSync("nowhere", box.path("link"));
  const inGit = () => box.run(["sh", "-c", "git for-each-ref; git count-objects; git ls-files -s"]);
  const untouched = await inGit();
  const { text, notice } = await agent.runsScript(WIPE);
  assert.equal(text, notice);
  const [, id] = /`sh job\.sh` discarded uncommitted work in .*a\.txt.* `aegis undo (\w+)` brings it back/.exec(notice);
  assert.match((await box.aegis("undo")).stdout, new RegExp(`^${id} +just now +sh job.sh +a.txt, `));

  box.write({ "b.txt": "later\n" });
  assert.equal((await box.aegis("undo", id)).code, 2, "nobody has agreed");
  assert.equal((await box.aegis("undo", id, "--yes", { cwd: ".aegis" })).code, 0);
  assert.deepEqual([texts(box, WORK), box.read("b.txt")], [WORK, "later\n"]);
  assert.deepEqual([modeOf(box.path("notes/n é.txt")), Deno.readLinkSync(box.path("link"))], [0o750, "nowhere"]);
  assert.deepEqual(await inGit(), untouched);

  await box.aegis("undo", "--last", "--yes");
  assert.deepEqual([box.read("a.txt"), box.exists("notes")], ["one\n", false]);
});

sandboxTest("a call that loses nothing gets no word about undo", async (box) => {
  const agent = await started(box, { ...WORK, "c.txt": "a long draft with more than eight words in it\n" });
  const scripts = [
    "echo new >made.txt",
    "echo other >made.txt",
    "mv notes/* plan.txt; echo more >>plan.txt",
    "sed -i 's/draft/text/; s/ /\\n/g' c.txt",
    "git stash -qu",
    "git stash apply -q",
    WIPE,
    "git stash pop -q",
    "git switch -qc side; git add -A; git commit -qm Work; git switch -q main",
  ];
  for (const script of scripts) assert.deepEqual(await agent.runsScript(script), SILENT, script);
  await agent.calls({ "scratch.txt": "mine alone\n", "out/a": "built\n" });
  assert.deepEqual(await agent.calls({ "scratch.txt": null }, "rm scratch.txt"), SILENT);
  assert.deepEqual(await agent.calls({ out: null }, "make clean"), SILENT);
});

sandboxTest("the user's work does not become the agent's by being moved", async (box) => {
  const agent = await started(box);
  await agent.runsScript("mv notes/* plan.txt; mv b.txt moved.txt; cat a.txt >a.bak; echo more >>a.txt");
  assert.deepEqual(await agent.calls({ "a.bak": null, "moved.txt": null }, "rm a.bak moved.txt"), SILENT);
  assert.match((await agent.calls({ "plan.txt": null }, "rm plan.txt")).notice, /discarded uncommitted work in plan/);
});

sandboxTest("a dropped stash is told, and so is what a call discarded before it was cut short", async (box) => {
  const agent = await started(box);
  await box.git("stash", "-qu");
  const [, words] = /`git (stash apply \w+)`/.exec((await agent.runsScript("git stash drop -q")).notice);
  await box.git(...words.split(" "));
  await agent.before("make");
  box.write({ notes: null });
  assert.match((await agent.prompt()).notice, /since `make` began, uncommitted work in notes\S+ é\.txt was discarded/);
});

sandboxTest(
  "work that a call commits and a later one resets away is told, and an amend or a rebase is not",
  async (box) => {
    const agent = await started(box);
    await box.git("switch", "-qc", "side");
    const scripts = [
      "git add -A; git commit -qm Work",
      "echo more >>a.txt; git commit -qa --amend -m Work",
      "git switch -q main; echo two >b.txt; git commit -qam Other",
      "git rebase -q main side",
    ];
    for (const script of scripts) assert.deepEqual(await agent.runsScript(script), SILENT, script);
    const { notice } = await agent.runsScript("git reset -q --hard HEAD~1");
    const [, id, branch] = /discarded work in a\.txt.*é\.txt.*`aegis undo (\w+)`.*`git (branch .*?)`/.exec(notice);
    await box.aegis("undo", id, "--yes");
    assert.deepEqual(texts(box, WORK), { ...WORK, "a.txt": `${WORK["a.txt"]}more\n` });
    await box.git(...branch.split(" "));
    assert.match((await box.run(["git", "log", "--all", "--format=%s"])).stdout, /^Work$/m);
  },
);

sandboxTest("a declined call has changed nothing, and an interrupted one only what it had by then", async (box) => {
  const agent = await started(box);
  const listed = async () => (await box.json("undo")).points.map(({ call, files }) => `${call}: ${files}`);
  await agent.isCutShort({ "a.txt": "other\n", "notes/n é.txt": null });
  box.write({ "b.txt": "mine\n" });
  const first = ["after the end of make: b.txt", "make: a.txt,notes/n é.txt"];
  assert.deepEqual(await listed(), first);
  await agent.prompt();
  await agent.isCutShort({}, { tool_name: "Write", tool_input: { file_path: box.path("c.txt"), content: "" } });
  box.write({ "c.txt": "mine\n" });
  await agent.prompt();
  assert.deepEqual(await listed(), ["after the end of Write: c.txt", ...first]);
  await box.aegis("undo", "--last", "--yes");
  assert.deepEqual([texts(box, WORK), box.read("b.txt"), box.read("c.txt")], [WORK, "mine\n", "mine\n"]);
});

sandboxTest("one undo puts back a file and a folder that took each other's place", async (box) => {
  box.addTool("ln");
  await box.commit({ "lib/x.txt": "committed\n" });
  const agent = await started(box);
  await agent.runsScript(
    "rm -r a.txt notes; mkdir -p a.txt/empty; echo 1 >a.txt/in; echo 2 >notes; mv lib src; ln -s src lib",
  );
  assert.equal((await box.aegis("undo", "--last", "--yes")).code, 0);
  assert.deepEqual([texts(box, WORK), box.read("lib/x.txt"), box.exists("src")], [WORK, "committed\n", false]);
  assert.equal((await box.aegis("undo", "--last", "--yes")).code, 0);
  assert.deepEqual([box.read("a.txt/in"), box.read("notes")], ["1\n", "2\n"]);
  assert.equal(Deno.readLinkSync(box.path("lib")), "src");

  box.write({ "a.txt/mine": "later\n" });
  assert.match((await box.aegis("undo", "--last", "--yes")).stdout, /a\.txt is not restored: a folder is there now/);
  assert.equal(box.read("a.txt/mine"), "later\n");
});

sandboxTest("an edit has a restore point, and one that writes over the user's draft is told", async (box) => {
  const agent = await started(box);
  const call = { tool_name: "Write", tool_input: { file_path: box.path("notes/n é.txt"), content: "other\n" } };
  await agent.send("PreToolUse", call);
  box.write({ "notes/n é.txt": "other\n", "b.txt": "the user's\n" });
  assert.match((await agent.send("PostToolUse", call)).notice, /`Write` discarded uncommitted work in notes/);
  await box.aegis("undo", "--last", "--yes");
  assert.deepEqual([texts(box, WORK), box.read("b.txt")], [WORK, "the user's\n"]);
});

sandboxTest("paths narrow an undo, and a file that has changed since is shown as such", async (box) => {
  const agent = await started(box);
  await box.git("update-index", "--assume-unchanged", "a.txt");
  await agent.runsScript(`${WIPE}; echo other >a.txt`);
  box.write({ "a.txt": "since\n" });
  assert.match((await box.aegis("undo", "--last", "--dry-run")).stdout, /update +a\.txt +changed since that call/);
  assert.match((await box.json("undo", "--last", "b.txt")).error, /did not change b\.txt/);
  assert.equal((await box.json("undo", "nothing")).reason, "no_such_point");
  await box.aegis("undo", "--last", "notes", "--yes");
  assert.deepEqual(texts(box, WORK), { ...WORK, "a.txt": "since\n" });
});

sandboxTest("uncommitted files come back after the whole folder was deleted", async (box) => {
  const agent = await started(box);
  await agent.before("sh job.sh");
  Deno.removeSync(box.repo, { recursive: true });
  const { stdout } = await box.aegis("undo", "--last", "--yes", "--workspace", box.repo, { cwd: box.home });
  assert.match(stdout, /compares with the present/);
  assert.deepEqual(texts(box, WORK), WORK);
});

sandboxTest("they come back too where no call deleted it, and it was cloned anew", async (box) => {
  const agent = await started(box);
  const remote = await box.addRemote();
  await agent.calls({ "c.txt": "new\n" });
  await box.run(["sh", "-c", `rm -rf repo; git clone -q ${remote} repo`], { cwd: ".." });
  await box.aegis("undo", "--last", "--yes");
  assert.deepEqual([texts(box, WORK), box.read("c.txt")], [WORK, "new\n"]);
});

sandboxTest(
  "a person is asked before an uncopied file is destroyed, unless the loss is the agent's own",
  async (box) => {
    const theirs = `key = ${KEY}\nport = 1\n`;
    const agent = await started(box, { ...WORK, "app.cfg": theirs, ".npmrc": "pass=hunter2\n", "my.key": "k\n" });
    for (const { verdict, text } of [await agent.write("app.cfg", "port = 1\n"), await agent.before("rm app.cfg")]) {
      assert.equal(verdict, "ask");
      assert.match(text, /^(?=.*app\.cfg)(?=.*destroy-secret-file).*keeps no copy/s);
      assert.ok(!text.includes(KEY));
    }
    const added = `other = ${KEY.replace("Q3", "R4")}\n`;
    await agent.calls(() => {
      box.write({
        "app.cfg": theirs + added,
        "a.txt": WORK["a.txt"] + added,
        "made.cfg": added,
        "copy.key": box.read("my.key"),
      });
      Deno.renameSync(box.path(".npmrc"), box.path("moved.key"));
    });
    const replies = [
      await agent.write("app.cfg", theirs),
      await agent.write("a.txt", WORK["a.txt"]),
      await agent.before("rm made.cfg"),
      await agent.before("rm app.cfg"),
      await agent.before("rm moved.key"),
      await agent.before("rm my.key"),
    ];
    assert.deepEqual(replies.map(({ verdict }) => verdict), ["pass", "pass", "pass", "ask", "ask", "ask"]);
  },
);

sandboxTest("secrets, ignored and large files are not copied, and the loss of one is named", async (box) => {
  const unkept = { "app.cfg": `key = ${KEY}\n`, ".npmrc": "pass=hunter2\n", "big.bin": new Uint8Array(11 << 20) };
  const agent = await started(box, {
    ...WORK,
    ...unkept,
    "build/out.txt": "hunter2\n",
    "copy.txt": "draft\n",
    "z.tfvars": "hunter2",
    "zz.ini": "password = hunter22\n",
  });
  const { notice } = await agent.runsScript(`${WIPE} # --password hunter2`);
  assert.match(notice, /no copy.* \.npmrc may hold a secret, .*big\.bin is over 10 MiB/);
  await agent.calls({ "c.txt": "" }, "DB=hunter2 deploy --password hunter2; gh secret set A --body hunter2");
  assert.equal((await box.run(["grep", "-rE", `${KEY}|hunter2`, box.home, ".git"])).stdout, "");

  const stored = listFiles(recordOf(box)).map((name) => `${recordOf(box)}/${name}`);
  assert.deepEqual([...new Set(stored.map(modeOf))], [0o600]);
  assert.equal(stored.filter((path) => Deno.readTextFileSync(path) === "draft\n").length, 1);
  const { code, stdout } = await box.aegis("undo", /undo (\w+)/.exec(notice)[1], "--yes");
  assert.deepEqual([code, texts(box, WORK)], [1, WORK]);
  assert.match(stdout, /app\.cfg cannot be restored/);
});

sandboxTest("an undo keeps a file that it could not bring back, and one that was only ignored before", async (box) => {
  const agent = await started(box, { "build/old.txt": "kept\n" });
  await agent.calls({ ".gitignore": null, "new.cfg": `key = ${KEY}\n` });
  assert.match((await box.aegis("undo", "--last", "--yes")).stdout, /new\.cfg is left as it is/);
  assert.deepEqual(["build/old.txt", "new.cfg", ".gitignore"].map((path) => box.exists(path)), [true, true, true]);
});

sandboxTest("a command that only reads has no restore point, and old ones expire with their content", async (box) => {
  const agent = await started(box);
  await agent.calls({}, "git log | head -3");
  assert.equal(box.exists(recordOf(box)), false);

  await agent.runsScript(WIPE);
  const [folder] = [...Deno.readDirSync(recordOf(box))].map(({ name }) => `${recordOf(box)}/${name}`);
  const old = new Date(Date.now() - 8 * 24 * 3600 * 1000);
  for (const name of listFiles(folder)) Deno.utimeSync(`${folder}/${name}`, old, old);
  const summary = JSON.parse(box.read(`${folder}/workspace.json`));
  box.write({ [`${folder}/workspace.json`]: JSON.stringify({ ...summary, tidied: old.getTime() }) });
  await agent.calls({ "c.txt": "new\n" });
  assert.deepEqual((await box.json("undo")).points.map(({ files }) => files), [["c.txt"]]);
  assert.equal((await box.run(["grep", "-r", "draft", folder])).code, 1);
});

sandboxTest("a record that cannot be written stops nothing, and is told once", async (box) => {
  const agent = await started(box);
  await agent.calls({});
  const [folder] = [...Deno.readDirSync(recordOf(box))].map(({ name }) => `${recordOf(box)}/${name}`);
  box.write({ [`${folder}/objects`]: null });
  box.write({ [`${folder}/objects`]: "", "c.txt": "new\n" });
  const { verdict, notice } = await agent.before("make");
  assert.deepEqual([verdict, /cannot keep its record/.test(notice)], ["pass", true]);
  box.write({ "d.py": "eval(x)\n" });
  const after = await agent.after();
  assert.deepEqual([/d\.py:1/.test(after.text), after.notice], [true, undefined]);
});

sandboxTest("a nested clone has a record of its own, and a new work tree's files are judged", async (box) => {
  const agent = await started(box, {});
  await box.git("init", "-q", "inner");
  box.write({ "inner/draft.txt": "mine\n" });
  assert.deepEqual(await agent.write("inner/new.txt", "x\n"), SILENT);
  const { notice } = await agent.calls({ "inner/draft.txt": null }, "cd inner && make clean");
  const [, words] = /`aegis (undo \w+ --workspace \S+)`/.exec(notice);
  await box.aegis(...words.split(" "), "--yes");
  assert.equal(box.read("inner/draft.txt"), "mine\n");

  assert.match((await agent.calls({ "inner/draft.txt": null })).notice, /draft\.txt.*--workspace \S+inner/);

  const line = "git worktree add -q ../side && cd ../side && echo 'eval(x)' >a.py";
  assert.match((await agent.calls(() => box.run(["sh", "-c", line]), line)).text, /in \S+side breaking[^]*a\.py:1/);
  assert.equal((await agent.stop()).verdict, "continue");

  const other = new Agent(box, { session_id: "other" });
  const removal = "git worktree remove --force ../side";
  assert.match((await other.calls(() => box.run(["sh", "-c", removal]), removal)).notice, /discarded.* in a\.py/);
});

sandboxTest("an undo deletes no file that the call only uncovered or moved in", async (box) => {
  const agent = await started(box, {
    "build/added.txt": "mine\n",
    "build/moved.txt": "only copy\n",
    "tool/a.txt": "a\n",
  });
  await box.run(["git", "init", "-q", "tool"]);
  await new Promise((resolve) => setTimeout(resolve, 50));
  await agent.runsScript(
    "git add -f build/added.txt; git commit -qm add; rm -rf tool/.git; mv build/moved.txt .; cat moved.txt > copy.txt",
  );
  const { code, stdout, stderr } = await box.aegis("undo", "--last", "--yes");
  assert.match(stdout + stderr, /moved\.txt is left as it is: that call only moved it here/);
  assert.deepEqual(
    [code, ...["build/added.txt", "tool/a.txt", "moved.txt", "copy.txt"].map((path) => box.exists(path))],
    [1, true, true, true, false],
  );
});

sandboxTest("a script that removes a work tree in an ignored folder is told, once", async (box) => {
  const agent = await started(box);
  await box.git("worktree", "add", "-q", "build/tree", "-b", "other");
  box.write({ "build/tree/draft.txt": "draft\n" });
  const { notice } = await agent.runsScript("git worktree remove --force build/tree");
  const [, command] = /work in draft\.txt\. `aegis (undo .*)` brings it back/.exec(notice);
  assert.deepEqual(await agent.runsScript("touch c.txt"), SILENT);
  await box.aegis(...command.split(" "), "--yes");
  assert.equal(box.read("build/tree/draft.txt"), "draft\n");
});

sandboxTest("the loss of a part of a file is told, unless it has moved or was the agent's", async (box) => {
  const lines = (name) => Array.from({ length: 8 }, (_, n) => `def ${name}_${n}(): pass\n`).join("");
  const agent = await started(box, { "a.txt": lines("early") + lines("late") + lines("last") });
  await agent.calls({ "a.txt": box.read("a.txt") + lines("own") });
  assert.deepEqual(await agent.calls({ "a.txt": lines("early") + lines("late"), "b.txt": lines("last") }), SILENT);
  assert.match((await agent.calls({ "a.txt": lines("early") })).notice, /discarded uncommitted work in a\.txt/);
});

sandboxTest("an agent's undo is told where it takes somebody else's later work along", async (box) => {
  const agent = await started(box, {});
  const undoes = () => agent.calls(() => box.aegis("undo", "--last", "--yes"), "aegis undo --last --yes");
  await agent.calls({ "a.txt": "one\ntwo\n" });
  assert.deepEqual(await undoes(), SILENT);
  await agent.calls({ "a.txt": "one\nthree\n" });
  box.write({ "a.txt": "one\nthree\nmine\n" });
  assert.match((await undoes()).notice, /discarded uncommitted work in a\.txt/);
});

sandboxTest("what is lost while a background command outlasts the stop is told, and is nobody's work", async (box) => {
  const agent = await started(box);
  await agent.calls({}, "make watch &");
  await agent.send("Stop", { background_tasks: [{ status: "running" }] });
  box.write({ "notes": null, "made.py": "eval(x)\n" });
  const { notice, text } = await agent.prompt();
  assert.match(text, /may be the user's work[^]*made\.py/);
  await agent.calls({ "b.txt": "two\n" });
  assert.deepEqual(await agent.stop(), SILENT);
  await box.aegis("undo", /`aegis undo (\w+)`/.exec(notice)[1], "notes", "--yes");
  assert.deepEqual(texts(box, WORK), WORK);
});

sandboxTest("--last does not pass over a later call that changed only a nested clone", async (box) => {
  const agent = await started(box, { "tool/a.txt": "mine\n" });
  await box.run(["git", "init", "-q", "tool"]);
  await agent.calls({ "good.txt": "good\n" });
  await agent.calls({ "tool/a.txt": null });
  const { code, stderr } = await box.aegis("undo", "--last", "--yes");
  assert.deepEqual([code, box.exists("good.txt")], [2, true]);
  await box.aegis(.../`aegis (undo --last [^`]*)`/.exec(stderr)[1].split(" "), "--yes");
  assert.equal(box.read("tool/a.txt"), "mine\n");
});

sandboxTest("a test's committed password keeps no later line from being restored", async (box) => {
  const login = 'login(password="q7Lm2Xv9Tb4Rk8Wn")\n';
  await box.commit({ "test_a.py": login });
  const agent = await started(box, { "test_a.py": `${login}mine()\n` });
  await agent.runsScript(WIPE);
  assert.equal((await box.aegis("undo", "--last", "--yes")).code, 0);
  assert.equal(box.read("test_a.py"), `${login}mine()\n`);
  box.write({ "test_a.py": `${login}sign("${KEY.replace("Q3", "R4")}")\n` });
  assert.match((await agent.runsScript(WIPE)).notice, /test_a\.py may hold a secret/);
});

sandboxTest("an agent may destroy the only copy of its work in that turn, and must ask in a later one", async (box) => {
  const agent = await started(box);
  await agent.calls({ "client.py": 'password = "SXRVxfCQGgXkH1zxFUbE"\n' });
  assert.equal((await agent.before("rm client.py")).verdict, "pass");
  await agent.stop();
  await agent.prompt();
  assert.equal((await agent.before("rm client.py")).verdict, "ask");
});

sandboxTest("the loss of what the agent finished in an earlier turn is told", async (box) => {
  const agent = await started(box);
  const work = { "notes.txt": "first line of notes\nsecond line of them\n" };
  await agent.calls(work);
  assert.equal((await agent.calls({ "notes.txt": null }, "rm notes.txt")).notice, undefined);
  await agent.calls(work);
  await agent.stop();
  await agent.prompt();
  assert.match((await agent.calls({ "notes.txt": null }, "rm notes.txt")).notice, /discarded [^]*aegis undo/);
});

sandboxTest("where nothing is recorded, undo names the work tree that has a record", async (box) => {
  const agent = await started(box);
  await agent.calls({ "a.txt": "a\n" });
  await box.git("worktree", "add", "-q", "../other");
  assert.ok((await box.aegis("undo", "--workspace", "../other")).stdout.includes(`--workspace ${box.repo}\``));
});

sandboxTest("the agent's lines are its own again once a wipe is undone", async (box) => {
  const agent = await started(box);
  await agent.calls({ "new.py": "eval(a)\n", "app.py": "eval(b)\n" });
  await agent.runsScript("git checkout -q . && git clean -fq new.py");
  await box.aegis("undo", "--last", "--yes");
  assert.deepEqual((await agent.stop()).text.match(/^\w+\.py:1(?=:1 error)/gm), ["app.py:1", "new.py:1"]);
});

sandboxTest("a value that a command stores as a secret is not in its label", async (box) => {
  const agent = await started(box);
  for (
    const [index, command] of [
      "echo opensesame > token.txt",
      "printf 'KEY=%s' opensesame >> .env.local",
      "sed -i 's/your-key/opensesame/' .env",
      "echo opensesame | npx wrangler secret put KEY",
      "printf 'machine h login a password opensesame' > .netrc",
      "echo db:5432:shop:app:opensesame > .pgpass",
      "./login Zq8opensesame4mX9Lp2Rk7Hs",
    ].entries()
  ) await agent.calls({ [`${index}.txt`]: "a\n" }, command);
  const { stdout } = await box.aegis("undo");
  assert.match(stdout, /wrangler secret put/);
  assert.doesNotMatch(stdout, /opensesame/);
});

sandboxTest("work that longer text replaces is told, and a reformat or a rework is not", async (box) => {
  const code = (...names) =>
    [1, 2, 3].map((n) => `def ${names[0]}_${n}(self):\n    if not self.${names[1]}:\n        return None\n`).join("");
  const mine = code("find_invoice", "customers");
  const other = "class Cache:\n    def get(self, key):\n        return self.rows[key] if key is not None else None\n";
  const agent = await started(box);
  const told = async (path, before, after) => {
    box.write({ [path]: before });
    return /discarded uncommitted work/.test((await agent.calls({ [path]: after })).notice);
  };
  const note = "Ask the bank if the fee for March is due, and then send the invoice to the client.\n";
  const prose = "The parser reads the file, and the cache is then filled for the next run if it has to be.\n";
  assert.ok(await told("new.py", mine, other.repeat(5)));
  assert.ok(await told("note.txt", note, prose.repeat(2)));
  assert.ok(await told("a.txt", `one\n${mine}`, `one\n${other.repeat(5)}`));
  assert.ok(await told("b.txt", `one\n${note.repeat(9)}${mine}`, `one\n${note.repeat(9)}${other.repeat(5)}`));
  assert.ok(!await told("wrapped.py", mine, mine.replaceAll(/[(.:]/g, "$&\n") + other.repeat(5)));
  assert.ok(!await told("renamed.py", mine, code("load_bill", "clients") + other.repeat(5)));
});

sandboxTest("the loss of content that was only staged is told, and so is that of the repository", async (box) => {
  const agent = await started(box, {});
  await box.stage({ "a.txt": "one\nmine\n" });
  box.write({ "a.txt": "one\nother\n" });
  for (const line of ["git stash -q", "git stash pop -q --index"]) {
    assert.deepEqual(await agent.runsScript(line), SILENT);
  }
  await box.stage({ "c.txt": "only here\n" });
  box.write({ "a.txt": "one\nother\nmore\n", "c.txt": null });
  const [, id] = /print it: c\.txt \(`git show (\w+)`\)\.$/.exec((await agent.runsScript("git reset -q")).notice);
  assert.equal((await box.run(["git", "show", id])).stdout, "only here\n");

  assert.match((await agent.calls({ ".git": null })).notice, /`make` removed the git repository/);
  assert.doesNotMatch((await agent.calls({ "b.txt": "two\n" })).notice ?? "", /removed/);
});

sandboxTest("the undo that is advised for a submodule works from the project's top", async (box) => {
  await box.commit({ ...NO_EVAL, "a.txt": "one\n" });
  await box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", await box.addRemote(), "sub");
  await box.commit({});
  box.write({ "sub/notes.txt": "The user's plan.\n" });
  const agent = new Agent(box, { cwd: box.path("sub") });
  await agent.start();
  const { notice } = await agent.calls({ "sub/notes.txt": null });
  await box.run(["sh", "-c", `${/`(aegis undo .*?)`/.exec(notice)[1]} --yes`]);
  assert.equal(box.read("sub/notes.txt"), "The user's plan.\n");
});
