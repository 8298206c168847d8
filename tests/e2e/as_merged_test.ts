// A branch that is behind its base is judged as the merge would leave it, and told where its own code is.
import assert from "node:assert/strict";
import { places, rule, sandboxTest } from "../support/sandbox.ts";

const CODE = Array.from({ length: 12 }, (_, index) => `value_${index} = ${index}\n`).join("");
const BAN = rule("no-system", { target_paths: ["src/**"], forbid_ast: { calls: ["os.system", "os.getcwd"] } });
const ticketIn = (folder) => rule("ticket", { target_paths: [`${folder}/**`], commit: { require: ["^Ticket: "] } });

/** A side is a list of `{path: text}` and of `[from, to]` moves. */
async function diverge(box, start, sides) {
  await box.commit(start);
  await box.git("branch", "topic");
  for (const branch of ["main", "topic"]) {
    await box.git("switch", "-q", branch);
    for (const step of sides[branch]) {
      if (Array.isArray(step)) await box.git("mv", ...step);
      await box.commit(Array.isArray(step) ? {} : step);
    }
  }
}

/** What each side does, and the findings. */
const MERGES = {
  "two edits that break a rule only together": [{
    main: [{ "src/a.py": `import os\nfrom os import system as run\n${CODE}` }],
    topic: [{ "src/a.py": `${CODE}run("x")\n` }],
  }, ["no-system src/a.py:13"]],
  "a file that the branch moves under a rule, and the base edits": [{
    main: [{ "lib/b.py": `${CODE.toUpperCase()}os.system("x")\n` }],
    topic: [["lib/b.py", "src/b.py"]],
  }, ["no-system src/b.py:12"]],
  "an edit of a file that the base moves out of a rule's reach": [{
    main: [["src/a.py", "lib/a.py"]],
    topic: [{ "src/a.py": `${CODE}os.getcwd()\n` }],
  }, []],
  "a conflict, which is judged as the branch has it": [{
    main: [{ "src/a.py": `${CODE}other = (\n1)\n` }],
    topic: [{ "src/a.py": `${CODE}os.system("x")\n` }],
  }, ["no-system src/a.py:13"]],
};

for (const [name, [sides, expected]] of Object.entries(MERGES)) {
  sandboxTest(`as merged: ${name}`, async (box) => {
    await diverge(box, { ...BAN, "src/a.py": CODE, "lib/b.py": CODE.toUpperCase() }, sides);
    for (const flags of [["--ci"], []]) {
      assert.deepEqual(places(await box.json("check", ...flags, "--base", "main")), expected);
    }
  });
}

sandboxTest("a commit stays under its rule when the base renames the folder, and is merged in", async (box) => {
  await diverge(box, { ...ticketIn("pay"), "pay/a.py": CODE }, {
    main: [["pay", "billing"], ticketIn("billing")],
    topic: [{ "pay/a.py": `${CODE}more = 1\n` }],
  });
  const broken = async () => (await box.json("check", "--ci", "--base", "main")).findings.map(({ rule }) => rule);
  assert.deepEqual(await broken(), ["ticket"]);
  await box.git("merge", "-q", "--no-edit", "main");
  assert.deepEqual(await broken(), ["ticket"]);
});

sandboxTest("an allow comment with the id that the base has since renamed excuses nothing", async (box) => {
  await box.commit(rule("old", { forbid_text: ["alpha"] }));
  await box.git("branch", "topic");
  await box.commit({ ".aegis": null, ...rule("new", { forbid_text: ["alpha"] }) });
  await box.git("switch", "-q", "topic");
  await box.commit({ "a.txt": "alpha # aegis: allow[old] it is quoted\n" });
  const { findings } = await box.json("check", "--ci", "--base", "main");
  assert.deepEqual(findings.map(({ rule, check }) => [rule, check]), [["new", "forbid_text"]]);
});
