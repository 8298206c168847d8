// With a signer listed, what loses nothing passes CI unsigned.
import assert from "node:assert/strict";
import { rule, sandboxTest } from "../support/sandbox.ts";

const SIGNED = { ".aegis/config.json": '{"v": 1}', allowed_signers: "ann@example.com ssh-ed25519 AAAAann\n" };
const ci = (box) => box.aegis("check", "--ci", "--base", "main");

sandboxTest("a renamed test needs a signature only once it leaves the suite", async (box) => {
  const test = "def test_sum():\n    assert sum([1, 1]) == 2\n";
  await box.commit({ ...SIGNED, "tests/test_a.py": test, "pytest.ini": "[pytest]\nnorecursedirs = old\n" });
  await box.git("switch", "-qc", "topic");
  await box.commit({ "tests/test_a.py": null, "tests/unit/test_sum.py": `import os\n${test}` });
  assert.equal((await ci(box)).code, 0);
  await box.commit({ "tests/unit": null, "tests/old/test_sum.py": test });
  const { code, stdout } = await ci(box);
  assert.equal(code, 1);
  assert.match(stdout, /renamed to tests\/old\/test_sum.py, and pytest.ini may tell/);
});

sandboxTest("a pinned action's update passes only while gh shows its tag", async (box) => {
  const tags = ["a", "b"].map((digit, index) => ({ name: `v${index + 4}.0.0`, commit: { sha: digit.repeat(40) } }));
  const workflow = ({ name, commit }) => ({
    ".github/workflows/docs.yml": "on: push\npermissions: { contents: read }\njobs:\n  docs:\n    steps:\n" +
      `      - uses: github/codeql-action/init@${commit.sha} # ${name}\n`,
  });
  await box.commit({ ...SIGNED, ...workflow(tags[0]) });
  await box.git("switch", "-qc", "topic");
  await box.commit(workflow(tags[1]));
  const { code, stdout } = await ci(box);
  assert.equal(code, 1);
  assert.match(stdout, /no routine update.*gh is not on PATH/);

  const gh = `#!/bin/sh\ncase "$2" in repos/github/codeql-action/tags\\?*) echo '${JSON.stringify(tags)}' ;; esac\n`;
  Deno.writeTextFileSync(`${box.bin}/gh`, gh, { mode: 0o755 });
  const passed = await ci(box);
  assert.equal(passed.code, 0, passed.output);
  // A job whose gh fails must not be left with nothing to sign.
  assert.match((await box.aegis("approve", "--dry-run", "--base", "main")).stdout, /docs\.yml {2}Governance change/);
});

sandboxTest("to empty a test file, delete a suite or edit Jasmine's settings needs a signature", async (box) => {
  const files = {
    "tests/test_a.py": "import os\n\ndef test_a():\n    assert os.sep\n",
    "test/rule.js": 'ruleTester.run("rule", rule, cases);\n',
    "spec/support/jasmine.mjs": 'export default { spec_dir: "spec" };\n',
  };
  await box.commit({ ...SIGNED, ...files, "tests/__init__.py": "x = 1\n" });
  await box.git("switch", "-qc", "topic");
  await box.commit({
    "tests/test_a.py": "import os\n# To do.\n",
    "test/rule.js": null,
    "spec/support/jasmine.mjs": "",
  });
  await box.commit({ "tests/__init__.py": "" });
  const { findings } = await box.json("check", "--ci", "--base", "main");
  const refused = findings.filter(({ severity }) => severity === "error").map(({ path }) => path);
  assert.deepEqual(refused, Object.keys(files).sort());
});

sandboxTest("a required run that more paths call for needs a signature", async (box) => {
  const run = (glob, owner) => rule("run", { target_paths: [glob], require_run: [{ run: "make docs" }], owner });
  await box.commit({ ...SIGNED, ...run("docs/**", "a") });
  await box.git("switch", "-qc", "topic");
  await box.commit(run("docs/**", "b"));
  assert.equal((await ci(box)).code, 0);
  await box.commit(run("**", "b"));
  assert.match((await ci(box)).stdout, /error.*agents would be told to run `make docs`/);
});
