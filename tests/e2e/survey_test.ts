// The text of `check --all` in an old repository.
import assert from "node:assert/strict";
import { rule, sandboxTest } from "../support/sandbox.ts";

const lines = (count, lineOf) => Array.from({ length: count }, (_, index) => `${lineOf(index)}\n`).join("");
const token = () => `ghp_${crypto.randomUUID().replaceAll("-", "")}Qz7K`;
const headlines = (text) => text.match(/(?<=^\S+:\d+:\d+ )\w+ [\w-]+/gm);
const banOf = (name) => rule(`no-${name}`, { target_paths: ["**/*.py"], forbid_ast: { calls: [name] } });

sandboxTest(
  "--all shows the team's rules and the errors, counts the rest, and ends with the next step",
  async (box) => {
    await box.commit({
      ...banOf("print"),
      ".aegis/config.json": '{"checks": {"suppression_comment": "warning"}}',
      "a.py": lines(300, (index) => `x${index} = 1  # noqa`),
      "b.py": `import os\n${lines(40, (index) => `os.system(a${index})`)}`,
      "c.py": `key = "${token()}"\n`,
      "z.py": "print(1)\nprint(2)\n",
    });
    const [text, listed, json] = await Promise.all([
      box.aegis("check", "--all"),
      box.aegis("check", "--all", "--rule", "suppression_comment"),
      box.json("check", "--all"),
    ]);
    assert.equal(text.code, 1);
    assert.ok(text.stdout.split("\n").length < 60, text.stdout);
    const shown = headlines(text.stdout);
    assert.deepEqual([...new Set(shown)], ["error no-print", "error github-pat", "error sec-py-subprocess-shell"]);
    assert.match(text.stdout, new RegExp(`sec-py-subprocess-shell +${43 - shown.length} more errors in 1 file`));
    assert.match(text.stdout, /--all --rule ID[^]*suppression_comment +300 warnings in 1 file/);
    assert.match(
      text.stdout,
      /Failed: 43 errors, 300 warnings.*\n\nNext\n.*revoke.*\n.*approved.*\n.*blocks no commit.*\n.*42 old errors.*\n +aegis check --write-baseline\n$/,
    );
    assert.equal(headlines(listed.stdout).length, 300);
    assert.doesNotMatch(listed.stdout, /Next/);
    assert.equal(json.findings.length, 343);
  },
);

sandboxTest("--all shows a secret however many rules fail, and counts all that it leaves out", async (box) => {
  const names = Array.from({ length: 30 }, (_, index) => `call${index}`);
  await box.commit({
    ...Object.assign({}, ...names.map(banOf)),
    "a.py": lines(30, (index) => `${names[index]}()`),
    "z.txt": token(),
  });
  const { stdout } = await box.aegis("check", "--all");
  assert.ok(stdout.split("\n").length < 70, stdout);
  assert.ok(headlines(stdout).includes("error github-pat"));
  const counted = stdout.match(/1 error in 1 file/g).length + Number(/\.\.\. and (\d+) more/.exec(stdout)[1]);
  assert.equal(headlines(stdout).length + counted, 31);
});

sandboxTest("the last line of a first --all gets to green, and suppressions are shown only on request", async (box) => {
  await box.commit({ "a.py": "import os  # noqa\nos.system(line)\n" });
  const { stdout } = await box.aegis("check", "--all");
  assert.deepEqual(headlines(stdout), ["error sec-py-subprocess-shell"]);
  assert.match(stdout, /\n +aegis init && aegis check --write-baseline\n$/);
  await box.aegis("init", "--yes", "--no-hooks");
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  assert.equal((await box.aegis("check", "--all")).code, 0);
  const asked = await box.aegis("check", "--all", "--rule", "suppression_comment");
  assert.deepEqual(headlines(asked.stdout), ["warning suppression_comment"]);
});
