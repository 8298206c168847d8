// Codex's apply_patch: several files, moves and deletes, judged in memory.
import assert from "node:assert/strict";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

sandboxTest("a patch is judged file by file, and a move by where it lands", async (box) => {
  await box.commit({
    ...NO_EVAL,
    ...rule("keep", { type: "trap", protect: [{ paths: ["keep/**"], actions: ["delete"] }] }),
    "src/a.py": "from builtins import eval as run\nold = run(a)\nx = 1\n",
    "notes.txt": "eval(x)\n",
    "keep/a.txt": "a\n",
  });
  await box.aegis("scan", "src/a.py", { env: { CODEX_SESSION_ID: "session" } });
  const denied = async (...lines) => {
    const tool_input = { command: ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n") };
    const stdin = JSON.stringify({
      session_id: "s",
      cwd: box.path("src"),
      hook_event_name: "PreToolUse",
      tool_name: "apply_patch",
      tool_input,
    });
    const { stdout } = await box.aegis("hook", "run", "pre-tool", "--host", "codex-cli", { stdin });
    const reason = JSON.parse(stdout || "{}").hookSpecificOutput?.permissionDecisionReason ?? "";
    return [...reason.matchAll(/^(\S+:\d+):\d+ error/gm)].map(([, place]) => place);
  };
  assert.deepEqual(
    await denied("*** Update File: a.py", "@@", "-x = 1", "+x = run(b)", "*** Add File: b.py", "+eval(c)"),
    ["src/a.py:3", "src/b.py:1"],
  );
  assert.deepEqual(await denied("*** Update File: a.py", "*** Move to: c.py", "@@", "-x = 1", "+x = 2"), []);
  assert.deepEqual(await denied("*** Update File: ../notes.txt", "*** Move to: notes.py", "@@", " eval(x)"), [
    "src/notes.py:1",
  ]);
  assert.deepEqual(await denied("*** Delete File: ../keep/a.txt", "*** Delete File: a.py"), ["keep/a.txt:1"]);
  assert.deepEqual(await denied("*** Update File: ../keep/a.txt", "*** Move to: a.txt", "@@", " a"), ["keep/a.txt:1"]);
});
