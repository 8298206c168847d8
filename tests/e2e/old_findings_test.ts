// A finding that is baselined or allowed stays so through edits that leave it the same, and through no others.
import assert from "node:assert/strict";
import { rule, sandboxTest } from "../support/sandbox.ts";
import { newSigner } from "../support/signers.ts";

const FILLER = "def other():\n    return 1\n".repeat(10);

/** What the baselined `print('a',1)` becomes, in which file, and whether its entry covers that. */
const EDITS = {
  "other quotes and spaces": ['print("a", 1)', "a.py", true],
  "several lines": ['print(\n    "a",\n    1,\n)', "a.py", true],
  "other quotes in another file": ['print("a", 1)', "b.py", true],
  "another call": ["print('b', 1)", "a.py", false],
  "two of the same call": ['print("a", 1)\nprint( "a", 1)', "a.py", false],
};

for (const [name, [code, path, isCovered]] of Object.entries(EDITS)) {
  sandboxTest(`a baselined line that has become ${name}`, async (box) => {
    await box.commit({
      ...rule("no-print", { forbid_ast: { calls: ["print"] } }),
      "a.py": `${FILLER}print('a',1)\n`,
      "allowed_signers": await newSigner(box),
    });
    await box.aegis("check", "--write-baseline");
    await box.git("add", "-A");
    await box.commit({});
    await box.commit({ "a.py": null, [path]: `${FILLER}${code}\n` });
    await box.git("switch", "-qc", "topic");
    await box.commit({ [path]: `${box.read(path)}unrelated = 1\n` });
    for (const flag of ["--all", "--prune-baseline", "--write-baseline"]) {
      await box.aegis("check", flag);
      await box.git("commit", "-qam", flag, "--allow-empty");
      assert.equal((await box.aegis("check", "--ci", "--base", "main")).code, isCovered ? 0 : 1, flag);
    }
  });
}

sandboxTest("an allow comment still counts where a formatter has left it, after the call's bracket", async (box) => {
  const comment = "  # aegis: allow[no-print] it is the output\n";
  await box.commit({ ...rule("no-print", { forbid_ast: { calls: ["print"] } }), "a.py": `print(1, 2)${comment}` });
  await box.git("switch", "-qc", "topic");
  await box.commit({ "a.py": `print(\n    1, 2\n)${comment}`, "b.py": `print(1,\n    print(2))${comment}` });
  const { findings } = await box.json("check", "--ci", "--base", "main");
  assert.deepEqual(findings.filter(({ check }) => check === "forbid_ast").map(({ path, line }) => `${path}:${line}`), [
    "b.py:1",
  ]);
  assert.deepEqual(findings.filter(({ path }) => path === "a.py"), []);
});

sandboxTest("a rule that stops sparing old code can baseline it in the same change", async (box) => {
  const bans = { forbid_ast: { calls: ["print"] } };
  await box.commit({ ...rule("no-print", { ...bans, scope: "new" }), "a.py": "print(1)\n" });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit(rule("no-print", bans));
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  assert.equal(JSON.parse(box.read(".aegis/baseline.json")).findings.length, 1);
  assert.equal((await box.aegis("check", "--ci", "--base", "main")).code, 0);
});
