import assert from "node:assert/strict";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

const CHECK = ["check", "--hook", "--rule", "no-eval"];

sandboxTest("a finding shows its place, the line, the reason and the fix", async (box) => {
  await box.commit(NO_EVAL);
  await box.stage({ "app.py": `${"\n".repeat(8)}x = eval(s)\nif 名前:\ty = eval(t)\n`, "notes.txt": "" });
  const { code, stdout } = await box.aegis(...CHECK);
  assert.equal(code, 1);
  assert.equal(
    stdout,
    `app.py:9:5 error no-eval: Forbidden call 'eval' matched rule forbid_ast.calls
9 | x = eval(s)
  |     ^^^^
  why: Running data as code lets its author run anything.
  fix: Parse the text with ast.literal_eval.

app.py:10:12 error no-eval: Forbidden call 'eval' matched rule forbid_ast.calls
10 | if 名前:    y = eval(t)
   |                 ^^^^
   why: Running data as code lets its author run anything.
   fix: Parse the text with ast.literal_eval.

Failed: 2 errors. Rules applied to 1 of 2 files (staged).
`,
  );
});

sandboxTest("JSON has the findings and the Python product's fields", async (box) => {
  await box.commit(NO_EVAL);
  await box.stage({ "app.py": "x = eval(s)\neval(t)\n" });
  const { passed, files, layer1, checkpoint_issues, findings } = await box.json(...CHECK);
  const message = "Forbidden call 'eval' matched rule forbid_ast.calls";
  assert.deepEqual({ passed, files, layer1, checkpoint_issues }, {
    passed: false,
    files: ["app.py"],
    layer1: [{ tool: "forbid_ast:no-eval", target: "app.py", verdict: false, detail: message, lines: [1, 2] }],
    checkpoint_issues: [],
  });
  assert.deepEqual(findings[0], {
    rule: "no-eval",
    check: "forbid_ast",
    severity: "error",
    path: "app.py",
    line: 1,
    column: 5,
    end_line: 1,
    end_column: 9,
    message,
    help: "Parse the text with ast.literal_eval.",
    why: "Running data as code lets its author run anything.",
    fingerprint: "cad24c0b852d29d10a530fafa81e34d4d5894275f318e0b5c217324f50a038c6",
  });
  assert.deepEqual(await box.json(...CHECK, "--dry-run"), {
    code: 0,
    dry_run: true,
    mode: "staged",
    repo_root: box.repo,
    files: ["app.py"],
  });
});

sandboxTest("nothing from a file can steer the terminal, and a long line is cut around the finding", async (box) => {
  await box.commit(NO_EVAL);
  await box.stage({
    "a\x1b[2J\n.py": 'x = "\x1b]0;owned\x07\u202e\u009b"; eval(s)\n',
    "long.py": `x = [${"1, ".repeat(5000)}eval(s), ${"2, ".repeat(5000)}]\n`,
  });
  for (const format of [[], ["--json"]]) {
    const { stdout } = await box.aegis(...CHECK, ...format);
    assert.deepEqual([..."\x1b\x07\u202e\u009b"].filter((character) => stdout.includes(character)), []);
  }
  const lines = (await box.aegis(...CHECK)).stdout.split("\n");
  assert.ok(lines.every((line) => line.length < 200));
  const carets = lines.flatMap((line, index) =>
    line.includes("^") ? lines[index - 1].slice(line.indexOf("^")).slice(0, 4) : []
  );
  assert.deepEqual(carets, ["eval", "eval"]);
});

sandboxTest("colour appears only at a terminal, and not with NO_COLOR or --plain", async (box) => {
  await box.commit(NO_EVAL);
  await box.stage({ "app.py": "eval(s)\n" });
  const isColoured = async (flags, env = {}) =>
    (await box.atTerminal([...CHECK, ...flags], { env })).stdout.includes("\x1b[31m");
  assert.deepEqual([await isColoured([]), await isColoured(["--plain"]), await isColoured([], { NO_COLOR: "1" })], [
    true,
    false,
    false,
  ]);
});

sandboxTest("warnings that are left out are counted by their check", async (box) => {
  await box.commit(NO_EVAL);
  await box.commit({ ".aegis/config.json": '{"checks": {"suppression_comment": "warning"}}' });
  await box.stage({ "app.py": Array.from({ length: 8 }, (_, n) => `x${n} = 1  # noqa\n`).join("") });
  assert.match((await box.aegis("check", "--hook")).stdout, /and 3 more like these \(3 suppression_comment\)/);
});
