// No flag of `aegis check` is ever ignored: a mode takes it, or refuses it.
import assert from "node:assert/strict";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

const MODES = [
  [],
  ["app.py"],
  ["--hook"],
  ["--commit-msg", "app.py"],
  ["--base", "main"],
  ["--ci"],
  ["--record"],
  ["--all"],
  ["--card"],
  ["--dry-run"],
  ["--write-baseline"],
  ["--prune-baseline"],
  ["--calibration"],
  ["--partition", "--split", "a=a/**", "--split", "b=b/**"],
  ["--lane", "all", "--paths", "**"],
];

/** Each is a mistake, so a mode that exits with anything but 2 has not looked at it. */
const MISTAKES = [["--rule", "no-evil"], ["--sarif", "gone.sarif"], ["--llm-timeout", "5"]];

const REFUSALS = [
  ["--card --tests", "Cannot combine --card with --tests"],
  ["--card --format sarif", "Cannot combine --card with --format sarif"],
  ["--write-baseline --prune-baseline", "Cannot combine --write-baseline with --prune-baseline"],
  ["--write-baseline app.py", "Cannot combine --write-baseline with named files"],
  ["--record --hook --base main", "Cannot combine --hook with --base"],
  ["--commit-msg app.py --perf", "Cannot combine --commit-msg with --perf"],
  ["--dry-run --tests", "Cannot combine --dry-run with --tests"],
  ["--json --format github", "Cannot combine --json with --format github"],
  ["--head main", "--head goes with --ci"],
];

async function onBranch(box) {
  await box.commit({ ...NO_EVAL, "README.md": "# App\n" });
  await box.git("switch", "-qc", "work");
  await box.commit({ "app.py": "total = 1\n", "notes.txt": "Later\n" });
}

sandboxTest("a mistaken flag is an error in every mode", async (box, context) => {
  await onBranch(box);
  for (const mode of MODES) {
    await context.step(["check", ...mode].join(" "), async () => {
      const plain = await box.aegis("check", ...mode);
      assert.equal(plain.code, 0, plain.output);
      for (const mistake of MISTAKES) {
        const { code, output } = await box.aegis("check", ...mode, ...mistake);
        assert.equal(code, 2, `${mistake.join(" ")}: ${output}`);
      }
    });
  }
});

sandboxTest("a flag that a mode does not take is refused by name", async (box) => {
  await onBranch(box);
  for (const [line, message] of REFUSALS) {
    const { code, output } = await box.aegis("check", ...line.split(" "));
    assert.equal(code, 2, line);
    assert.ok(output.includes(message), output);
  }
});

sandboxTest("a dry run with --rule lists only the files that those rules read", async (box) => {
  await onBranch(box);
  assert.deepEqual((await box.json("check", "--dry-run")).files, ["app.py", "notes.txt"]);
  assert.deepEqual((await box.json("check", "--dry-run", "--rule", "no-eval")).files, ["app.py"]);
});

sandboxTest("a flag that is given two values is refused, since one would be ignored", async (box) => {
  const { code, stderr } = await box.aegis("check", "--base", "main", "--base", "topic");
  assert.deepEqual([code, /--base is given twice/.test(stderr)], [2, true]);
});
