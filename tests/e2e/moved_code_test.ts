// Code that moves stays old only where it was held to the same standard before.
import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { rule, sandboxTest } from "../support/sandbox.ts";

const SHELL = "import subprocess\n\ndef run(line):\n    subprocess.run(line, shell=True)\n";
const FILLER = "def other():\n    return 1\n".repeat(10);
const RULES = {
  ...rule("text", { scope: "new", exclude_paths: ["legacy/**"], forbid_text: ["HACK"] }),
  ...rule("code", { scope: "new", include_tests: true, forbid_ast: { calls: ["dbg!"] } }),
};
const RUST = "fn helper() {\n    dbg!(1); // HACK\n}\n";
const inRustTests = (code) => `fn main() {}\n\n#[cfg(test)]\nmod tests {\n${code}}\n`;

/** The files before, the files after (null deletes one), and the paths of the errors. */
const MOVES = {
  "a test helper is renamed into src": [{ "tests/a.py": SHELL }, { "tests/a.py": null, "src/a.py": SHELL }, [
    "src/a.py",
  ]],
  "lines move from a fixture into src": [
    { "fixtures/a.py": SHELL + FILLER, "src/a.py": FILLER },
    { "fixtures/a.py": FILLER, "src/a.py": FILLER + SHELL },
    ["src/a.py"],
  ],
  "a text leaves a test": [{ "a.test.ts": "// HACK\n" }, { "a.test.ts": null, "a.ts": "// HACK\n" }, ["a.ts"]],
  "a text leaves an excluded folder": [{ "legacy/a": "HACK\n" }, { "legacy/a": null, "src/a": "HACK\n" }, ["src/a"]],
  "code leaves a Rust test module": [{ "a.rs": inRustTests(RUST) }, { "a.rs": RUST + inRustTests("") }, [
    "a.rs",
    "a.rs",
  ]],
  "code enters a Rust test module": [{ "a.rs": RUST + inRustTests("") }, { "a.rs": inRustTests(RUST) }, []],
  "production code is renamed": [{ "src/a.py": SHELL }, { "src/a.py": null, "lib/b.py": SHELL }, []],
  "a test is renamed": [{ "tests/a": "HACK\n" }, { "tests/a": null, "e2e/b": "HACK\n" }, []],
  "production code moves, and a test copies it": [
    { "src/a.py": SHELL + FILLER, "z.py": FILLER },
    { "src/a.py": FILLER, "tests/a.py": SHELL, "z.py": FILLER + SHELL },
    [],
  ],
};

const errorPaths = ({ findings }) => findings.filter(({ severity }) => severity === "error").map(({ path }) => path);

for (const [name, [before, after, expected]] of Object.entries(MOVES)) {
  sandboxTest(`${name}, which is ${expected.length > 0 ? "new" : "old"}`, async (box) => {
    await box.commit({ ...RULES, ...before });
    const agent = new Agent(box);
    await agent.start();
    await agent.before("make");
    for (const [path, text] of Object.entries(after)) {
      if (text === null) Deno.removeSync(box.path(path));
      else box.write({ [path]: text });
    }
    await agent.after("make");
    assert.equal((await agent.stop()).verdict, expected.length > 0 ? "continue" : "pass", "the stop gate");
    assert.deepEqual(errorPaths(await box.json("check")), expected, "the work tree");
    await box.stage({});
    assert.deepEqual(errorPaths(await box.json("check", "--hook")), expected, "the index");
  });
}

sandboxTest(
  "code that is cut from one file stays old in the next edit, and when only that file is named",
  async (box) => {
    await box.commit({ ...RULES, "a.py": SHELL + FILLER });
    const agent = new Agent(box);
    await agent.read("a.py");
    assert.equal((await agent.write("b.py", SHELL)).verdict, "deny");
    await agent.write("a.py", FILLER);
    box.write({ "a.py": FILLER });
    assert.equal((await agent.write("b.py", SHELL)).verdict, "pass");
    box.write({ "b.py": SHELL });
    assert.deepEqual(errorPaths(await box.json("check", "b.py")), []);
    await agent.after();
    assert.equal((await agent.write("c.py", SHELL)).verdict, "deny");
    box.write({ "c.py": SHELL });
    assert.deepEqual(errorPaths(await box.json("check", "c.py")), ["c.py"]);
  },
);

sandboxTest("the entry of a line that was fixed covers no new line of the branch", async (box) => {
  await box.commit({ ...rule("r", { forbid_text: ["HACK"] }), "a.txt": "HACK\n", "b.txt": "one\n" });
  await box.aegis("check", "--write-baseline", "--yes");
  await box.commit({ "a.txt": "fixed\n" });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit({ "b.txt": "one\nHACK\n" });
  await box.stage({ "b.txt": "one\nHACK\ntwo\n" });
  for (const flags of [[], ["--hook"]]) assert.deepEqual(errorPaths(await box.json("check", ...flags)), ["b.txt"]);
  await box.git("push", "-q", "--no-verify", "origin", "topic:main");
  assert.deepEqual(errorPaths(await box.json("check", "--all")), ["b.txt"], "nor once it is merged");
});

for (const [from, verdict] of [["tests/a.py", "continue"], ["lib/a.py", "pass"]]) {
  sandboxTest(`${from} is moved about and then mostly rewritten, and is judged by where it came from`, async (box) => {
    await box.commit({ ...RULES, [from]: SHELL + FILLER });
    const agent = new Agent(box);
    await agent.start();
    await agent.calls({ [from]: null, "src/a.py": SHELL + FILLER });
    for (const [gone, path] of ["ab", "ba", "ab"]) {
      await agent.calls({ [`src/${gone}.py`]: null, [`src/${path}.py`]: SHELL + FILLER });
    }
    await agent.calls({ "src/b.py": SHELL + Array.from({ length: 20 }, (_, n) => `x${n} = ${n}\n`).join("") });
    assert.equal((await agent.stop()).verdict, verdict);
  });
}
