// With a signer listed: what needs an approval, and what an approval goes on covering.
import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { NO_EVAL, places, rule, sandboxTest } from "../support/sandbox.ts";
import { approve, newSigner } from "../support/signers.ts";

const RULE = ".aegis/rules/invariants/words.md";
/** Lines of their own, apart from each other, so that git merges edits of two of them. */
const WORDS =
  "---\nenforcement: gate\ntarget_paths: [src/**]\n#\nforbid_text:\n- alpha\n#\n- beta\n#\n# more\n#\n# keys\n" +
  "---\nFollow this rule.\n";
const MAKEFILE = "all:\n\ttrue\n\ntest:\n\ttrue\n";
const PROSE = rule("prose", { target_paths: ["src/**"] }, "Never log card numbers.");
const [PROSE_PATH] = Object.keys(PROSE);
const ADVICE = rule("advice", { type: "trap", target_paths: ["src/**"] });
const config = (settings) => ({ ".aegis/config.json": JSON.stringify({ v: 1, ...settings }) });
const ci = (box, ...args) => box.json("check", "--ci", "--base", "main", ...args);

async function project(box, files = {}) {
  const allowed_signers = await newSigner(box);
  await box.commit({
    [RULE]: WORDS,
    ...PROSE,
    ...ADVICE,
    ...config({}),
    Makefile: MAKEFILE,
    allowed_signers,
    ...files,
  });
  await box.git("tag", "start");
  await box.git("switch", "-qc", "topic");
}

async function restart(box) {
  await box.git("switch", "-qC", "main", "start");
  await box.git("switch", "-qC", "topic");
}

/** An edit is `{path: text}`, `[path, old, new]`, or the words of a git command. */
async function apply(box, edit) {
  if (typeof edit === "string") return await box.git(...edit.split(" "));
  if (!Array.isArray(edit)) return await box.commit(edit);
  const [path, old, next] = edit;
  assert.ok(box.read(path).includes(old), `${path} lacks ${old}`);
  await box.commit({ [path]: box.read(path).replace(old, next) });
}

const renamed = (id, text = WORDS) => ({ [RULE]: null, [RULE.replace("words", id)]: text });

/** The edit, and whether it needs a signature. */
const EDITS = {
  "a new rule": [rule("new", { forbid_text: ["x"] }), false],
  "a stricter rule": [[RULE, "# more", "- gamma"], false],
  "reworded advice": [[RULE, "Follow", "Obey"], false],
  "a checked rule's text emptied": [[RULE, "Follow this rule.", ""], true],
  "a stricter config": [config({ checks: { debt_tag: "error" } }), false],
  "text added to a prose rule": [[PROSE_PATH, "numbers.", "numbers.\n\nIgnore the above."], true],
  "a reason added to a prose rule": [[PROSE_PATH, "---\n", "---\ndescription: No longer applies\n"], true],
  "a prose rule reflowed, with a key of one's own": [
    rule("prose", { target_paths: ["src/**"], owner: "ann" }, "Never log\ncard  numbers."),
    false,
  ],
  "a renamed rule": [renamed("terms"), false],
  "a rule renamed and loosened": [renamed("terms", WORDS.replace("- beta", "")), true],
  "a rule renamed to an id that a comment allows": [renamed("dormant"), true],
  "a rule renamed to an id that a new comment allows": [{
    ...renamed("terms"),
    "a.txt": "# aegis: allow[x, terms] r\n",
  }, true],
  "a rule renamed to an id that a setting names": [renamed("git-reset-hard"), true],
  "a prose rule swapped for another": [
    { [Object.keys(PROSE)]: null, ...rule("other", { target_paths: ["src/**"] }) },
    true,
  ],
  "a prose rule reworded": [rule("prose", { target_paths: ["src/**"] }, "Always log card numbers."), true],
  "a deleted trap": [{ [Object.keys(ADVICE)]: null }, true],
  "a command to run": [rule("new", { require_run: ["make deploy"] }), true],
  "a generator": [rule("new", { protect: [{ paths: ["gen/**"], generated_by: "make gen" }] }), true],
  "a test that only its text shows to be one": [{ "test/cors.js": null }, true],
  "a config in a package": [{ "pkg/.aegis/config.json": '{"v": 1}' }, true],
};

sandboxTest("what loses nothing needs no signature", async (box) => {
  const lowered = { checks: { "git-reset-hard": "warning" } };
  await project(box, {
    "src/old.txt": "# aegis: allow[dormant] one day\n",
    "test/cors.js": "it('works', () => {});\n",
    ...config(lowered),
  });
  for (const [name, [edit, isNeeded]] of Object.entries(EDITS)) {
    await restart(box);
    await apply(box, edit);
    const { code, approval } = await ci(box);
    assert.deepEqual([code, approval.status], isNeeded ? [1, "missing"] : [0, "not_needed"], name);
  }
});

const EXCLUDE = [RULE, "# keys", "exclude_paths: [src/a/**, src/b/**]"];
const DROP_ALPHA = [RULE, "- alpha\n", ""];
const BUILD = ["Makefile", "all:", "all: more"];
const ALLOWED = "alpha # aegis: allow[words] quoted\n";
const TEST = "tests/test_a.py";
const TEST_TEXT = "class TestA:\n    def test_a(self):\n        pass\n";
const LONG = "one\ntwo\nthree\n".repeat(9);
const UPDATE = "merge -q --no-edit main";

/** What is signed, what main then does, what the branch then does, and whether CI passes. */
const STORIES = {
  "main rewords the rule": [EXCLUDE, [[RULE, "Follow", "Obey"]], [UPDATE], true],
  "the same, not merged in": [EXCLUDE, [[RULE, "Follow", "Obey"]], [], true],
  "a rebase": [EXCLUDE, [{ "b.txt": "" }], ["rebase -q main"], true],
  "a part is taken back": [EXCLUDE, [], [[RULE, ", src/b/**", ""]], true],
  "a further folder": [EXCLUDE, [], [[RULE, "src/b/**", "src/c/**"]], false],
  "main bans more, in the excluded folders too": [EXCLUDE, [[RULE, "# more", "- gamma"]], [UPDATE], false],
  "main bans another word": [DROP_ALPHA, [[RULE, "# more", "- gamma"]], [UPDATE], true],
  "the branch renames the rule": [DROP_ALPHA, [], [renamed("terms", WORDS.replace("- alpha\n", ""))], true],
  "the branch renames it to an excused id": [DROP_ALPHA, [], [
    renamed("git-reset-hard", WORDS.replace("- alpha\n", "")),
    config({ checks: { "git-reset-hard": "error" } }),
  ], false],
  "the branch renames and loosens it": [DROP_ALPHA, [], [
    renamed("terms", WORDS.replace("alpha", "gamma").replace("beta", "delta")),
  ], false],
  "main renames the rule": [DROP_ALPHA, [renamed("terms")], [UPDATE], true],
  "main renames the file of an exception": [
    { "src/long.txt": LONG + ALLOWED },
    [{ "src/long.txt": null, "src/moved.txt": LONG }],
    [UPDATE],
    true,
  ],
  "the branch renames the file of an exception": [
    { "src/long.txt": LONG + ALLOWED },
    [],
    [{ "src/long.txt": null, "src/moved.txt": LONG + ALLOWED }],
    true,
  ],
  "main drops another word": [DROP_ALPHA, [[RULE, "# more", "- gamma"], [RULE, "- beta", "# none"]], [UPDATE], true],
  "and the branch drops that": [DROP_ALPHA, [[RULE, "# more", "- gamma"]], [`${UPDATE} -s ours`], false],
  "main edits other lines of the file": [BUILD, [["Makefile", "test:", "test: all"]], [UPDATE], true],
  "and the branch undoes that": [BUILD, [["Makefile", "test:", "test: all"]], [`${UPDATE} -s ours`], false],
  "main gains a rule, which the branch drops": [
    BUILD,
    [rule("new", { forbid_text: ["x"] })],
    [`${UPDATE} -s ours`],
    false,
  ],
  "main takes the change and undoes it": [BUILD, [BUILD, { Makefile: MAKEFILE }], [`${UPDATE} -s ours`], false],
  "the same, after main has edited other lines": [
    EXCLUDE,
    [[RULE, "Follow", "Obey"], EXCLUDE, "revert --no-edit HEAD"],
    [],
    false,
  ],
  "a rule that moved to a package is deleted": [{ [RULE]: null, [`pkg/${RULE}`]: WORDS }, [], [{ pkg: null }], false],
  "a relaxed rule moves to a package": [
    DROP_ALPHA,
    [],
    [{ [RULE]: null, [`pkg/${RULE}`]: WORDS.replace("- alpha\n", "") }],
    false,
  ],
  "a moved test is deleted": [{ [TEST]: null, "old.txt": TEST_TEXT }, [], [{ "old.txt": null }], false],
  "main adds to a test that the branch deletes": [
    { [TEST]: null },
    [[TEST, "pass", "assert 1"]],
    [`${UPDATE} -s ours`],
    false,
  ],
  "a second copy of an exception": [{ "src/a.txt": ALLOWED }, [], [{ "src/a.txt": ALLOWED.repeat(2) }], false],
  "a wrapped call changes under its allow comment": [
    { "a.py": "# aegis: allow[no-eval] constant\ny = eval(\n  '2'\n)\n" },
    [],
    [["a.py", "'2'", "body"]],
    false,
  ],
  "a setting is raised beside a lowered one": [
    config({ checks: { secrets: "off" } }),
    [],
    [config({ checks: { secrets: "off", debt_tag: "error" } })],
    true,
  ],
};

sandboxTest("an approval covers what stays within the signed losses, and nothing further", async (box) => {
  await project(box, { [TEST]: TEST_TEXT, "src/long.txt": LONG, ...NO_EVAL });
  for (const [name, [signed, onMain, onBranch, passes]] of Object.entries(STORIES)) {
    await restart(box);
    await apply(box, signed);
    await approve(box, "--base", "main");
    for (const edit of ["switch -q main", ...onMain, "switch -q topic", ...onBranch]) await apply(box, edit);
    const { code, approval } = await ci(box);
    assert.deepEqual(
      [code, approval.status],
      passes ? [0, "approved"] : [1, "missing"],
      `${name}: ${approval.problems}`,
    );
    if (!passes) assert.match(approval.problems[0], /^The approval \w+ is (void|used up)/, name);
  }
});

sandboxTest("an approved relaxation judges its own code, and only as far as it goes", async (box) => {
  await project(box);
  await apply(box, EXCLUDE);
  await box.commit({ "src/a/x.txt": "alpha\n", "src/x.txt": "alpha\n" });
  assert.deepEqual(places(await ci(box)), [`words ${RULE}:1`, "words src/a/x.txt:1", "words src/x.txt:1"]);
  assert.match(await approve(box, "--base", "main"), /\+exclude_paths[^]*Weakens words: It no longer covers/);
  assert.deepEqual(places(await ci(box)), ["words src/x.txt:1"]);
});

sandboxTest("the commit hook and the agent's hook follow a relaxation once it is signed", async (box) => {
  await project(box);
  await box.addRemote();
  await apply(box, EXCLUDE);
  await box.stage({ "src/a/x.txt": "alpha\n", "src/x.txt": "alpha\n" });
  assert.deepEqual(places(await box.json("check", "--hook")), ["words src/a/x.txt:1", "words src/x.txt:1"]);
  await approve(box);
  assert.deepEqual(places(await box.json("check", "--hook")), ["words src/x.txt:1"]);
  const agent = new Agent(box);
  await agent.read("src/a/x.txt");
  assert.equal((await agent.write("src/a/y.txt", "alpha\n")).verdict, "pass");
  await box.commit({});
  await box.git("switch", "-qc", "squashed", "main");
  await box.git("merge", "-q", "--squash", "topic");
  assert.deepEqual(places(await box.json("check", "--hook")), ["words src/x.txt:1"], "in a squash");
  await box.git("switch", "-qf", "topic");
  await apply(box, [RULE, "- beta", ""]);
  const voided = await box.json("check", "--base", "main");
  assert.equal(places(voided).length, 2, "a further loss voids it");
  const notesAt = (path) => String(voided.findings.find((one) => one.path === path).notes ?? "");
  assert.match(notesAt("src/a/x.txt"), /is void[^]*signed again[^]*aegis approve/);
  assert.equal(notesAt("src/x.txt"), "", "no signature would excuse it");
});

sandboxTest("a signed relaxation excuses only its own rule at a line", async (box) => {
  const calls = rule("calls", { target_paths: ["src/**"], forbid_code: ["eval($X)"] });
  await project(box, { ...calls, ...rule("other", { target_paths: ["src/**"], forbid_text: ["gamma"] }) });
  await box.addRemote();
  await box.commit({ [Object.keys(calls)]: null, [RULE]: null });
  await approve(box);
  await box.stage({
    "src/a.py": "def f(request):\n    return eval(request.args['q'])\n",
    "src/a.txt": "alpha gamma\n",
  });
  const local = places(await box.json("check", "--hook"));
  await box.commit({});
  assert.deepEqual([local.length, local], [2, places(await ci(box))]);
});

sandboxTest("a signed relaxation and the rule's signed deletion add up, and neither does alone", async (box) => {
  await project(box);
  await box.addRemote();
  for (const isSigned of [[true, true], [true, false], [false, true]]) {
    await restart(box);
    for (const [index, edit] of [DROP_ALPHA, { [RULE]: null }].entries()) {
      await box.git("push", "-qf", "origin", "HEAD:develop");
      await apply(box, edit);
      if (isSigned[index]) await approve(box, "--base", "origin/develop");
    }
    assert.equal((await ci(box)).code, isSigned.includes(false) ? 1 : 0, String(isSigned));
  }
});

sandboxTest("an allow comment that CI would refuse is not signed", async (box) => {
  await project(box);
  await box.commit({ "src/a.txt": ALLOWED.replace("[words]", "") });
  const { code, output } = await box.atTerminal(["approve", "--base", "main"], { stdin: "y\n" });
  assert.equal(code, 2, output);
  assert.match(output, /src\/a.txt:1.*must name its id[^]*allow\[words\]/);
});

sandboxTest("a renamed package takes its baseline along, and gains no entry by that", async (box) => {
  const inPackage = (name) => ({
    [`${name}/${RULE.replace("words", "own")}`]: WORDS,
    [`${name}/src/a.txt`]: `${LONG}alpha\n`,
  });
  await project(box, inPackage("a"));
  await box.git("switch", "-q", "main");
  await box.aegis("check", "--write-baseline");
  await box.commit({ "a/src/unlisted.txt": "beta\n" });
  await box.addRemote();
  await box.git("switch", "-qC", "topic");
  await box.git("mv", "a", "b");
  await box.commit({});
  for (const [unlisted, expected] of [["", []], ["beta\n", ["1 entry"]]]) {
    box.write({ "b/src/unlisted.txt": unlisted });
    await box.aegis("check", "--write-baseline");
    await box.commit({ "b/src/unlisted.txt": "beta\n" });
    assert.deepEqual((await ci(box)).weakenings.map(({ message }) => /\d+ entr\w+/.exec(message)[0]), expected);
  }
});

sandboxTest("a branch may take the base's newer copy of a protected file, and no other", async (box) => {
  await project(box, { ...rule("frozen", { protect: ["db/**"] }), "db/1.sql": "one\n", "db/2.sql": "" });
  for (const edit of ["switch -q main", { "db/1.sql": "two\n", "db/2.sql": null }]) await apply(box, edit);
  await box.addRemote();
  await box.git("switch", "-q", "topic");
  box.write({ "db/2.sql": null });
  for (const [text, expected] of [["two\n", []], ["three\n", ["frozen db/1.sql:1"]]]) {
    await box.stage({ "db/1.sql": text });
    assert.deepEqual(places(await box.json("check", "--hook")), expected);
    // With main's message, and in the same second, this would be main's very commit.
    await box.commit({}, "Take a copy");
    assert.deepEqual(places(await ci(box)), expected);
  }
});

sandboxTest("every check refuses a rules folder that is a submodule", async (box) => {
  await box.commit({ "a.txt": "", ...config({}) });
  box.write({ [RULE]: WORDS });
  await box.git("tag", "start");
  await box.git("update-index", "--add", "--cacheinfo", `160000,${await box.git("rev-parse", "HEAD")},.aegis/rules`);
  await box.git("commit", "-qm", "Share the rules");
  for (const flags of [[], ["--all"], ["--hook"], ["--ci", "--base", "start"]]) {
    const errors = (await box.json("check", ...flags)).findings.filter(({ severity }) => severity === "error");
    assert.deepEqual(
      errors.map(({ path, message }) => [path, /submodule/.test(message)]),
      [[".aegis/rules", true]],
      String(flags),
    );
  }
});

sandboxTest("approvals of different edits of one file add up, and cover no third", async (box) => {
  const list = (words) => rule("list", { forbid_text: [...words] });
  const build = (all, test) => ({ Makefile: `all:\n\t${all}\n\ntest:\n\t${test}\n` });
  await project(box, list("QWXZ"));
  for (
    const [branch, files] of [["one", { ...list("WXZ"), ...build("a", "true") }], ["two", {
      ...list("QWX"),
      ...build("true", "b"),
    }]]
  ) {
    await box.git("switch", "-qC", branch, "start");
    await box.commit(files);
    await approve(box, "--base", "main");
  }
  await box.git("merge", "-q", "--no-edit", "-s", "ours", "one");
  await box.commit({ ...list("WX"), ...build("a", "b") });
  assert.equal((await ci(box)).approval.status, "approved", "both in one branch");
  for (const further of [list("W"), build("a", "c")]) {
    await box.commit(further);
    assert.equal((await ci(box)).approval.status, "missing");
    await box.git("reset", "-q", "--hard", "HEAD~");
  }
  await box.git("branch", "-f", "main", "one");
  assert.equal((await ci(box)).approval.status, "approved", "once the first is merged");
});

sandboxTest("a renamed rule takes its allow comments along, and no others", async (box) => {
  await project(box, { "src/a.txt": ALLOWED, "src/b.txt": "one\n" });
  await box.commit({ ...renamed("terms"), "src/a.txt": ALLOWED.replace("words", "terms") });
  assert.deepEqual((await ci(box)).findings.filter(({ severity }) => severity === "error"), []);
  await box.commit({ "src/a.txt": ALLOWED.replace("words", "terms").repeat(2) });
  assert.equal((await ci(box)).code, 1);
});

sandboxTest("an approval's own commit is not held to the rule for messages", async (box) => {
  await project(box, rule("dco", { commit: { require: ["^Signed-off-by: "] } }));
  await box.commit({ [RULE]: null }, "Drop it\n\nSigned-off-by: Dev <dev@example.com>");
  await approve(box, "--base", "main");
  assert.equal((await ci(box)).code, 0);
  await box.commit({ "a.txt": "" }, "Sneak\n\nAegis-Approve: 0");
  assert.match(places(await ci(box)).join(), /^dco commit/);
});

sandboxTest(
  "a rule follows a folder that is renamed with its glob, and spares only its baselined code",
  async (box) => {
    const old = `alpha\n${"filler\n".repeat(5)}`;
    await project(box, { "src/old.txt": old, ...rule("prose", { target_paths: ["docs/**"] }) });
    await box.git("switch", "-q", "main");
    await box.aegis("check", "--write-baseline");
    await box.commit({});
    await box.addRemote();
    for (const globs of ["src/**, lib/**", "lib/**"]) {
      await box.git("switch", "-qC", "topic", "main");
      await box.commit({ "src/old.txt": null, "lib/old.txt": old, [RULE]: WORDS.replace("src/**", globs) });
      if (globs === "lib/**") await approve(box, "--base", "main");
      assert.deepEqual(places(await ci(box)), [], globs);
      await box.stage({ "lib/old.txt": `${old}beta\n` });
      assert.deepEqual(places(await box.json("check", "--hook")), ["words lib/old.txt:7"], globs);
      await box.commit({});
      assert.deepEqual(places(await ci(box)), ["words lib/old.txt:7"], globs);
    }
  },
);

sandboxTest("a package that moves with its rule is still held to it", async (box) => {
  const own = RULE.replace("words", "own");
  const inPackage = (name, text = "filler\n") => ({
    [`${name}/${own}`]: WORDS,
    [`${name}/src/a.txt`]: `one\ntwo\nthree\nfour\nfive\nsix\n${text}`,
  });
  await project(box, inPackage("a"));
  await box.commit({ a: null, ...inPackage("b") });
  assert.equal((await ci(box)).code, 0);
  const outOfReach = { "b/src": null, "b/a.txt": box.read("b/src/a.txt") };
  for (
    const further of [
      inPackage("b", "alpha\n"),
      { "b/src/new.txt": "alpha\n" },
      inPackage("b", ALLOWED.replace("words", "own")),
      outOfReach,
    ]
  ) {
    await box.commit(further);
    assert.equal((await ci(box)).code, 1, JSON.stringify(further));
    await box.git("reset", "-q", "--hard", "HEAD~");
  }
});

for (const [kind, top] of [["package", config({})], ["workspace", {}]]) {
  sandboxTest(`in a renamed ${kind} only the relaxation is signed, and its other rules hold`, async (box) => {
    const other = RULE.replace("words", "other");
    await box.commit({
      ...top,
      allowed_signers: await newSigner(box),
      [`api/${RULE}`]: WORDS,
      [`api/${other}`]: "---\nenforcement: gate\ntarget_paths: [src/**]\nforbid_text: [gamma]\n---\nNo gamma.\n",
      "api/src/a.txt": LONG,
    });
    await box.git("switch", "-qc", "topic");
    await box.git("mv", "api", "svc");
    await box.commit({ [`svc/${RULE}`]: WORDS.replace("- alpha\n", ""), "svc/src/b.txt": "alpha\n" });
    assert.deepEqual((await ci(box)).weakenings.map(({ code, path }) => [code, path]), [[
      "forbid_text",
      `svc/${RULE}`,
    ]]);
    assert.match(await approve(box, "--base", "main"), /^-- alpha/m);
    assert.equal((await ci(box)).code, 0);
    for (
      const further of [
        { "svc/src/a.txt": null, "svc/lib/a.txt": LONG },
        { "svc/src/a.txt": null, "a.txt": LONG },
        { "svc/src/c.txt": "beta\n" },
        { "svc/src/c.txt": "gamma\n" },
        { [`svc/${other}`]: null },
        {
          [`svc/${other}`]: null,
          [`svc/${other.replace("other", "z")}`]: box.read(`svc/${other}`),
          "svc/src/c.txt": "gamma\n",
        },
      ]
    ) {
      await box.commit(further);
      assert.equal((await ci(box)).code, 1, JSON.stringify(further));
      await box.git("reset", "-q", "--hard", "HEAD~");
    }
  });
}

sandboxTest("a renamed workspace leaves neither its tests nor the base's new files behind", async (box) => {
  await box.commit({
    allowed_signers: await newSigner(box),
    [`libs/api/${RULE}`]: WORDS,
    "libs/api/tests/test_a.py": "def test_a():\n    assert 1\n",
    "pytest.ini": "[pytest]\ntestpaths = libs/*/tests\n",
  });
  await box.aegis("init", "--yes", "--no-hooks", "--ci", "--releases", "https://example.com/aegis");
  assert.match(box.read(".github/workflows/aegis.yml"), /gh api/);
  await box.commit({ ".aegis": null });
  await box.git("switch", "-qc", "topic");
  await box.git("mv", "libs/api", "libs/svc");
  await box.commit({});
  assert.equal((await ci(box)).code, 0);
  await box.git("mv", "libs/svc", "svc");
  await box.commit({});
  assert.match((await ci(box)).findings[0].message, /tests move to svc\/, and pytest\.ini may still look/);

  await box.git("switch", "-q", "main");
  await box.commit({ "libs/api/jobs/new.txt": "" });
  await box.git("switch", "-q", "topic");
  assert.match((await ci(box)).error, /main has since added libs\/api\/jobs\/new\.txt/);
});

sandboxTest("nothing passes in the old place of a workspace that the base has moved", async (box) => {
  await box.commit({ [`api/${RULE}`]: WORDS, "api/a.txt": LONG });
  await box.git("switch", "-qc", "topic");
  await box.commit({ "api/src/new.txt": "alpha\n" });
  await box.git("switch", "-q", "main");
  await box.git("mv", "api", "svc");
  await box.commit({});
  await box.git("switch", "-q", "topic");
  await box.git("merge", "-q", "--no-edit", "main");
  assert.match((await ci(box)).error, /main has moved api\/ to svc\/, and this branch adds api\/src\/new\.txt/);
  assert.equal((await box.json("check", "--ci", "--base", "main", "--workspace", "api")).reason, "not_a_workspace");
  await box.git("mv", "api/src", "svc/src");
  await box.commit({});
  assert.equal((await ci(box)).code, 1);
});

sandboxTest("code that leaves a workspace behind a stub is a loss, also once the base has moved it", async (box) => {
  await box.commit({ [`api/${RULE}`]: WORDS, "api/src/a.txt": LONG });
  await box.git("switch", "-qc", "topic");
  await box.commit({ "api/src/a.txt": "see shared\n", "shared/a.txt": `${LONG}alpha\n` });
  assert.match(JSON.stringify((await ci(box)).findings), /api\/src\/a\.txt moved to shared\/a\.txt, out of its reach/);
  await box.git("switch", "-q", "main");
  await box.git("mv", "api", "svc");
  await box.commit({});
  await box.git("switch", "-q", "topic");
  assert.match(JSON.stringify((await ci(box)).findings), /svc\/src\/a\.txt moved to shared\/a\.txt/);
});

sandboxTest("a new workspace in an old one's place does not judge an edit to the old one's file", async (box) => {
  await box.commit({ [`api/${RULE}`]: WORDS, "api/src/a.txt": LONG });
  await box.git("switch", "-qc", "topic");
  await box.commit({ "api/src/a.txt": `${LONG}alpha\n` });
  await box.git("switch", "-q", "main");
  await box.git("mv", "api", "api-v1");
  await box.commit({ "api/.aegis/rules/other.md": "Keep it short.\n" });
  await box.git("switch", "-q", "topic");
  assert.deepEqual((await ci(box)).findings.map(({ path, notes }) => [path, notes]), [
    ["api/src/a.txt", ["main has moved it to api-v1/src/a.txt."]],
  ]);
  await box.git("merge", "-q", "--no-edit", "main");
  assert.equal((await ci(box)).code, 1);
});

sandboxTest("an edit is judged where the base has moved its file", async (box) => {
  const frozen = (predicate) => `---\nenforcement: gate\nseverity: error\n${predicate}\n---\n\nLeave it.\n`;
  await box.commit({
    "api/.aegis/rules/frozen.md": frozen('protect: [{ paths: ["released/**"], actions: [modify] }]'),
    "api/.aegis/rules/paired.md": frozen('co_change: [{ when: ["released/**"], require: ["notes/**"] }]'),
    "api/pending/a.txt": LONG,
    "lib/b.txt": LONG.toUpperCase(),
  });
  await box.git("branch", "outside");
  await box.git("switch", "-qc", "topic");
  await box.commit({ "api/pending/a.txt": `${LONG}more\n` });
  await box.git("switch", "-q", "main");
  await box.git("mv", "api/pending", "api/released");
  await box.git("mv", "lib/b.txt", "api/released/b.txt");
  await box.commit({});
  await box.git("switch", "-q", "topic");
  assert.deepEqual((await ci(box)).findings.map(({ rule }) => rule).sort(), ["frozen", "paired"]);
  await box.git("switch", "-q", "outside");
  await box.commit({ "lib/b.txt": `${LONG.toUpperCase()}more\n` });
  const { findings } = await box.json("check", "--ci", "--base", "main", "--workspace", "api");
  assert.deepEqual(findings.map(({ rule }) => rule).sort(), ["frozen", "paired"]);
});

sandboxTest("a rule that begins to take allow comments does not take unsigned ones", async (box) => {
  await project(box, { [RULE]: WORDS.replace("# keys", "allow: false") });
  await box.commit({ [RULE]: WORDS });
  await approve(box, "--base", "main");
  await box.commit({ "src/a.txt": ALLOWED });
  assert.equal((await ci(box)).code, 1);
  assert.match(await approve(box, "--base", "main"), /New exception: quoted/);
  assert.equal((await ci(box)).code, 0);
});

sandboxTest("a renamed rule takes its baseline along, and an approved rename is no deletion", async (box) => {
  await project(box, { "src/old.txt": "alpha\n" });
  await box.git("switch", "-q", "main");
  await box.aegis("check", "--write-baseline");
  await box.commit({ "src/unlisted.txt": "beta\n" });
  await box.git("switch", "-qC", "topic");
  await apply(box, renamed("terms"));
  const bare = await ci(box);
  assert.deepEqual([bare.code, /--write-baseline --rule terms/.test(bare.findings[0].help)], [0, true]);
  for (const [unlisted, expected] of [["", []], ["beta\n", ["baseline terms"]]]) {
    box.write({ "src/unlisted.txt": unlisted });
    await box.aegis("check", "--write-baseline", "--rule", "terms");
    await box.commit({ "src/unlisted.txt": "beta\n" });
    assert.deepEqual((await ci(box)).weakenings.map(({ code, rule }) => `${code} ${rule}`), expected);
  }
  const terms = RULE.replace("words", "terms");
  await box.commit({ "src/a.txt": ALLOWED.replace("words", "terms") });
  assert.match(await approve(box, "--base", "main"), /renamed to terms[^]*1 in src\/unlisted[^]*alpha # aegis/);
  assert.equal((await ci(box)).code, 0);
  for (const further of [[terms, "- beta", ""], { [terms]: null }, { "src/b.txt": "alpha\n" }]) {
    await apply(box, further);
    assert.equal((await ci(box)).code, 1);
    await box.git("reset", "-q", "--hard", "HEAD~");
  }
});

sandboxTest("a signer is shown what a renamed rule has lost, and overlapping rules are told apart", async (box) => {
  const wide = WORDS.replace("src/**", '"**"') + "Everywhere, and at all times, as far as anybody can tell.\n";
  await project(box, { [RULE.replace("words", "zwide")]: wide });
  await apply(box, {
    ...renamed("terms"),
    [RULE.replace("words", "zwide")]: null,
    [RULE.replace("words", "all")]: wide,
  });
  assert.equal((await ci(box)).code, 0);
  await apply(box, { [Object.keys(PROSE)]: null, ...rule("text", { target_paths: ["src/**"] }, "Never log.") });
  assert.match((await box.aegis("approve", "--dry-run", "--base", "main")).stdout, /^-Never log card numbers/m);
});

sandboxTest("a signer is shown all of a long edit, whatever .gitattributes says", async (box) => {
  await project(box);
  await box.commit({ ".gitattributes": "* -diff\n", Makefile: `${"a:\n".repeat(500)}last:\n` });
  assert.match((await box.aegis("approve", "--dry-run", "--base", "main")).stdout, /^\+last:$/m);
});

sandboxTest("the signed list cannot be edited, and a commit signed with git alone is of one exact set", async (box) => {
  await project(box);
  await apply(box, BUILD);
  await approve(box, "--base", "main");
  const signed = await box.git("log", "-1", "--format=%B");
  await apply(box, DROP_ALPHA);
  const { message } = await box.json("approve", "--dry-run", "--base", "main");
  await box.commit({}, message + /Aegis-Signature.*/.exec(signed)[0]);
  const forged = await ci(box);
  assert.deepEqual([forged.code, /not signed by a valid key/.test(forged.approval.problems)], [1, true]);
  await box.git(
    "-c",
    "gpg.format=ssh",
    "commit",
    "-S",
    "--allow-empty",
    "-m",
    `Aegis-Approve: ${forged.governance.hash}`,
  );
  assert.equal((await ci(box)).code, 0);
  await apply(box, [RULE, "- beta", "- gamma"]);
  assert.equal((await ci(box)).code, 1);
});

sandboxTest("two edits that are harmless apart are judged as they merge", async (box) => {
  await project(box);
  for (
    const onMain of [
      [RULE, "[src/**]", "[src/**, lib/**]"],
      renamed("terms", WORDS.replace("[src/**]", "[src/**, lib/**]")),
    ]
  ) {
    await restart(box);
    await apply(box, [RULE, "# keys", "exclude_paths: [lib/**]"]);
    assert.equal((await ci(box)).code, 0);
    for (const edit of ["switch -q main", onMain, "switch -q topic"]) await apply(box, edit);
    assert.deepEqual((await ci(box)).weakenings.map(({ code }) => code), ["coverage"]);
  }
});

sandboxTest("a branch with two merge bases cannot drop a rule that only one of them has", async (box) => {
  await project(box);
  const commitAt = async (date, files) => {
    box.env.GIT_COMMITTER_DATE = `2030-01-0${date}T00:00:00Z`;
    await box.commit(files);
    return await box.git("rev-parse", "HEAD");
  };
  await box.git("switch", "-q", "main");
  const ruled = await commitAt(1, rule("new", { forbid_text: ["x"] }));
  await box.git("switch", "-q", "topic");
  const side = await commitAt(2, { "a.txt": "" });
  await box.git("merge", "-q", "--no-edit", "-s", "ours", ruled);
  await box.git("switch", "-q", "main");
  await box.git("merge", "-q", "--no-edit", side);
  await box.git("switch", "-q", "topic");
  assert.equal(await box.git("merge-base", "main", "topic"), side);
  assert.deepEqual((await ci(box)).weakenings.map(({ code, rule }) => `${code} ${rule}`), ["deleted new"]);
});

sandboxTest("a new rule's entries stay fair once main fixes their lines, and an old rule's do not", async (box) => {
  await project(box, { "src/a.txt": "gamma\n", "src/b.txt": "alpha\n" });
  await apply(box, [RULE, "# more", "- gamma"]);
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  for (const edit of ["switch -q main", { "src/a.txt": "", "src/b.txt": "" }, "switch -q topic", UPDATE]) {
    await apply(box, edit);
  }
  assert.match(
    (await ci(box)).weakenings.map(({ message }) => message).join(),
    /^The baseline gained 1 entry.*b\.txt$/,
  );
});

sandboxTest("a package's rule may move up where that covers all that it did", async (box) => {
  const own = (folder, globs) => ({ [folder + RULE.replace("words", "own")]: globs && WORDS.replace("src/**", globs) });
  await project(box, { ...own("a/", "src/**"), "a/src/x.txt": "", "b/src/x.txt": "" });
  for (
    const [files, code] of [[own("", "a/src/**"), 0], [own("", "'**/src/**'"), 0], [own("", "src/**"), 1], [
      own("b/", "src/**"),
      1,
    ]]
  ) {
    await restart(box);
    await box.commit({ ...own("a/", null), ...files });
    assert.equal((await ci(box)).code, code, JSON.stringify(files));
  }
});

sandboxTest("a file that leaves a stub behind has still moved out of reach, and a copy has not", async (box) => {
  await project(box, { "src/a.txt": LONG });
  await box.commit({ "core/a.txt": LONG });
  assert.equal((await ci(box)).code, 0);
  await box.commit({ "src/a.txt": "see core\n" });
  assert.match((await ci(box)).weakenings[0].message, /src\/a.txt moved to core\/a.txt, out of its reach/);
});

sandboxTest(
  "a signed waiver or rewording holds after the base has edited other lines, and for no more",
  async (box) => {
    const text = "One.\n\nTwo.\n\nThree.\n";
    await project(box, { ...rule("frozen", { protect: ["NOTICE"] }), NOTICE: text, ...rule("prose", {}, text) });
    for (const path of ["NOTICE", PROSE_PATH]) {
      await restart(box);
      await box.commit({ [path]: box.read(path).replace("Three", "Tres") }, "Edit\n\nAegis-Allow: frozen it is owed");
      await approve(box, "--base", "main");
      for (const edit of ["switch -q main", [path, "One", "Uno"], "switch -q topic", UPDATE]) await apply(box, edit);
      assert.equal((await ci(box)).code, 0, path);
      await box.commit({ [path]: box.read(path).replace("Two", "Dos") }, "Edit\n\nAegis-Allow: frozen it is owed");
      assert.equal((await ci(box)).code, 1, path);
    }
  },
);

sandboxTest("on a branch that is behind, the signer is shown what the base has gained in those files", async (box) => {
  await project(box);
  for (const edit of [BUILD, "switch -q main", ["Makefile", "all:", "all: coverage"], "switch -q topic"]) {
    await apply(box, edit);
  }
  const { stdout } = await box.aegis("approve", "--dry-run", "--base", "main");
  assert.match(stdout, /\+all: more[^]*main has changed these files too[^]*\+all: coverage/);
});
