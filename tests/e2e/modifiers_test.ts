import assert from "node:assert/strict";
import { places, rule, sandboxTest } from "../support/sandbox.ts";

const check = (box, ...args) => box.json("check", "--rule", "r*", ...args);
const BAN = { forbid_ast: { calls: ["launch"], imports: ["rockets"], decorators: ["risky"] } };

sandboxTest("exclude_paths, severity and allow", async (box) => {
  await box.commit({
    ...rule("r-excluding", { ...BAN, exclude_paths: ["vendor/**"] }),
    ...rule("r-asking", { ...BAN, target_paths: ["a.py"], severity: "ask" }),
    ...rule("r-warning", { ...BAN, target_paths: ["a.py"], severity: "warning" }),
    ...rule("r-firm", { ...BAN, target_paths: ["b.py"], allow: false }),
  });
  await box.stage({
    "a.py": "launch()\n",
    "vendor/v.py": "launch()\n",
    "b.py": "launch()  # aegis: allow it is safe\n",
  });
  const report = await check(box, "--hook");
  assert.deepEqual(places(report), ["r-excluding a.py:1", "r-firm b.py:1"]);
  assert.deepEqual(places(report, "warning"), ["r-asking a.py:1", "r-warning a.py:1"]);
  assert.deepEqual(report.suppressed.map(({ rule }) => rule), ["r-excluding"]);
  assert.equal((await box.json("check", "--hook", "--rule", "r-asking")).code, 0);
});

/** A file before and after, and the lines of its new violations. */
const EDITS = {
  "moved.py": ["launch(1)\nx = 1\n", "x = 1\ny = 2\nlaunch(1)\n", []],
  "indented.py": ["launch(2)\n", "if x:\n    launch(2)\n", []],
  "wrapped.py": ["launch(3, 4)\n", "launch(\n    3,\n    4,\n)\n", []],
  "line_ends.py": ["import rockets\nlaunch(5)  # old\n", "import rockets\r\nlaunch(5)  # old\r\n", []],
  "neighbour.py": ["x = launch(6)\n", "y = launch(6)\n", []],
  "copy.py": ["a = 1\nlaunch(7)\nb = 1\n", "launch(7)\nc = 1\na = 1\nlaunch(7)\nb = 1\n", [1]],
  "argument.py": ["launch(\n    8,\n    9,\n)\n", "launch(\n    8,\n    ten,\n)\n", [1]],
  "constant.py": ["launch(15, 1)\n", "launch(15, 2, wait=True)\n", []],
  "callback.ts": ["launch(16, () => a());\n", "launch(16, () => b());\n", []],
  "argument.ts": ["launch(\n  8,\n  9,\n);\n", "launch(\n  8,\n  ten,\n);\n", [1]],
  "argument.go": ["package a\nvar _ = launch(\n8,\n9,\n)\n", "package a\nvar _ = launch(\n8,\nten,\n)\n", [2]],
  "imported.py": ["from rockets import (\n    a,\n)\n", "from rockets import (\n    a,\n    b,\n)\n", [1]],
  "decorated.py": ["@risky(\n    1,\n)\ndef f(): pass\n", "@risky(\n    2,\n)\ndef f(): pass\n", [1]],
  "body.py": ["@risky(3)\ndef f():\n    a\n", "@risky(3)\ndef f():\n    b\n", []],
  "swapped.py": ["launch(11)\n", "launch(12)\n", [1]],
  "unallowed.py": ["launch(13)  # aegis: allow[r] safe\n", "launch(13)\n", [1]],
  "text.md": ["# old\n", "Title\n\n  # old\n# old too\n", [4]],
  "giver.py": ["x = 1\nlaunch(14)\n", "x = 1\n", []],
  "taker.py": ["y = 1\n", "y = 1\nlaunch(14)\n", []],
};

sandboxTest("scope: new reports only what a change introduces", async (box) => {
  const side = (index) => Object.fromEntries(Object.entries(EDITS).map(([path, edit]) => [path, edit[index]]));
  const renamed = "import os\n\nlaunch('renamed')\n";
  await box.commit({ ...rule("r", { ...BAN, forbid_text: ["# old"], scope: "new" }), ...side(0), "from.py": renamed });
  box.write({ ...side(1), "from.py": null, "to.py": renamed });
  const expected = Object.entries(EDITS).flatMap(([path, [, , lines]]) => lines.map((line) => `r ${path}:${line}`))
    .sort();
  assert.deepEqual(places(await check(box)), expected);
  await box.stage({});
  assert.deepEqual(places(await check(box, "--hook")), expected);
  await box.commit({});
  assert.deepEqual(places(await check(box, "--base", "HEAD~")), expected);
  const all = await check(box, "--all");
  assert.deepEqual([all.code, places(all)], [0, []]);
  assert.ok(places(all, "note").includes("r moved.py:3"));
});
