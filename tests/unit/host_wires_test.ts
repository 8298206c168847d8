import assert from "node:assert/strict";
import { loadHost, wireFor } from "../../src/hosts/hosts.ts";
import { TOOLS } from "../../src/mcp/tools.ts";
import { processEnvironment } from "../../src/system/environment.ts";
import { listFiles } from "../../src/system/files.ts";
import { PROJECT } from "../support/sandbox.ts";

const PAYLOADS = `${PROJECT}/tests/data/payloads`;
const SESSION = "00000000-0000-4000-8000-000000000001";

const plain = (value) => JSON.parse(JSON.stringify(value ?? null));
const shell = (command, exitCode, dialect = "bash") => ({ kind: "shell", command, dialect, exitCode });
const edit = (one) => ({ kind: "edit", edits: [one] });
const write = (path, content = "new\n") => edit({ kind: "write", path, content });
const replace = (path) => edit({ kind: "replace", path, replacements: [{ old: "hello", new: "bye", all: false }] });
const read = (path) => ({ kind: "read", paths: [path] });
const patch = (body, end = "\n") => edit({ kind: "patch", text: `*** Begin Patch\n${body}\n*** End Patch${end}` });

/** By the file's name; the first match holds. `exit` gives a command's exit code where the host tells it. */
const ACTIONS = [
  [/aegis/, () => ({ kind: "other" })],
  [/bash-failing/i, (exit) => shell("echo oops >&2; exit 3", exit(3))],
  [/claude-code.*Bash-subdir/, (exit) => shell("pwd", exit(0))],
  [/Bash-subdir/, () => shell("pwd; env | grep -i codex_")],
  [/Bash-read/, () => shell("cat src/a.txt")],
  [/Bash-in-subagent/, () => shell("echo sub")],
  [/heredoc/, () => shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: h.txt\n+h\n*** End Patch\nEOF")],
  [/bash/i, (exit) => shell("echo hi", exit(0))],
  [/copilot.*patch/, () => patch("*** Add File: z\n+z")],
  [/patch-add/, () => patch("*** Add File: lib/new.txt\n+new")],
  [
    /delete-move/,
    () => patch("*** Delete File: old.txt\n*** Update File: mv.txt\n*** Move to: src/mv.txt\n@@\n-m\n+n"),
  ],
  [/from-shell/, () => patch("*** Add File: h.txt\n+h", "")],
  [/patch/, () => patch("*** Update File: src/a.txt\n@@\n-hello\n+bye")],
  [/Notebook/, () => edit({ kind: "cell", path: "/repo/n.ipynb", cellId: "c1", source: "x=2" })],
  [/^pi.*edit/, () => replace("src/a.txt")],
  [/^pi.*read/, () => read("src/a.txt")],
  [/^pi.*write/, () => write("lib/new.txt")],
  [/edit/i, () => replace("/repo/src/a.txt")],
  [/read|view/i, () => read("/repo/src/a.txt")],
  [/copilot.*(write|create)/i, () => write("/repo/new.txt")],
  [/write/i, () => write("/repo/lib/new.txt")],
];

/** An event that Aegis does not register for has the common fields only, so any name serves. */
const EVENTS = [
  [/\/(preTool|tool_call|tool.execute.before|PermissionRequest)/i, "pre-tool"],
  [/\/(postTool|tool_result|tool.execute.after)/i, "post-tool"],
  [/prompt|chat.message/i, "prompt"],
  [/SubagentStart/, "subagent-start"],
  [/stop|idle/i, "stop"],
  [/./, "session-start"],
];

/** Adds what the generated extensions add. */
function asSent(file, payload) {
  if (file.startsWith("opencode/")) return { ...payload, cwd: "/repo" };
  return file.startsWith("pi/tool") ? { event: payload, ctx: { cwd: "/repo", sessionId: SESSION } } : payload;
}

Deno.test("every captured payload decodes", async () => {
  const files = listFiles(PAYLOADS).map((path) => path.replace(`${PAYLOADS}/`, ""));
  assert.ok(files.length > 100);
  for (const file of files) {
    const folder = file.split("/")[0];
    const payload = asSent(file, JSON.parse(Deno.readTextFileSync(`${PAYLOADS}/${file}`)));
    const [, name] = EVENTS.find(([pattern]) => pattern.test(file));
    const event = (await wireFor(folder.endsWith("claude-format") ? "claude-code" : folder, payload)).decode(
      name,
      payload,
      processEnvironment(),
    );
    const exit = (code) => name === "post-tool" && folder !== "codex" ? code : undefined;
    const action = name.endsWith("-tool") ? ACTIONS.find(([pattern]) => pattern.test(file))[1](exit) : undefined;
    assert.deepEqual(plain(event.action), plain(action), file);
    assert.equal(event.session, folder === "opencode" ? "ses_0001" : SESSION, file);
    assert.equal(event.cwd, /subdir|claude-code\/(Stop|SessionEnd).json/.test(file) ? "/repo/src" : "/repo", file);
    assert.equal(Boolean(event.agent), /subagent/i.test(file), file);
    assert.equal(Boolean(event.isCompaction), /Start-compact/.test(file), file);
    assert.equal(event.isContinued, /continued/.test(file), file);
    if (name === "prompt") assert.match(event.prompt, /^"?do the task"?$/, file);
  }
});

Deno.test("Claude Code's rarer tools, and commands whose exit code is unknown", async () => {
  const wire = await wireFor("claude-code", {});
  const cell = (fields) => edit({ kind: "cell", path: "n", ...fields });
  const notebook = { notebook_path: "n", cell_id: "c", new_source: "x" };
  for (
    const [tool_name, tool_input, tool_response, expected] of [
      ["Bash", { command: "x", run_in_background: true }, {}, { ...shell("x"), isBackground: true }],
      ["Bash", { command: "x" }, { backgroundTaskId: "b1" }, { ...shell("x"), isBackground: true }],
      ["Bash", { command: "x" }, { interrupted: true }, shell("x")],
      ["Bash", { command: "x" }, { returnCodeInterpretation: "No matches found" }, shell("x")],
      ["Monitor", { command: "x" }, {}, { ...shell("x"), isBackground: true }],
      ["PowerShell", { command: "x" }, {}, shell("x", 0, "powershell")],
      ["MultiEdit", { file_path: "a", edits: [{ old_string: "hello", new_string: "bye" }] }, {}, replace("a")],
      ["NotebookEdit", { ...notebook, edit_mode: "delete" }, {}, cell({ cellId: "c" })],
      [
        "NotebookEdit",
        { ...notebook, edit_mode: "insert", cell_type: "markdown" },
        {},
        cell({ source: "x", isCode: false }),
      ],
      ["Write", null, {}, { kind: "other", isUnreadable: true }],
    ]
  ) {
    const payload = {
      session_id: "s",
      cwd: "/r",
      hook_event_name: "PostToolUse",
      tool_name,
      tool_input,
      tool_response,
    };
    assert.deepEqual(
      plain(wire.decode("post-tool", payload, processEnvironment()).action),
      plain(expected),
      JSON.stringify(payload),
    );
  }
});

Deno.test("each host gets context and a continued turn in its own form", async () => {
  const wrap = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: "T" } });
  const block = { decision: "block", reason: "T" };
  for (
    const [host, name, hookName, expected] of [
      ["claude-code", "post-tool", "PostToolUseFailure", wrap("PostToolUseFailure")],
      ["codex", "subagent-start", "SubagentStart", wrap("SubagentStart")],
      ["codex", "stop", "Stop", block],
      ["copilot", "post-tool", undefined, { additionalContext: "T" }],
      ["copilot", "pre-tool", "PreToolUse", wrap("PreToolUse")],
      ["copilot", "post-tool", "PostToolUse", { additionalContext: "T", ...wrap("PostToolUse") }],
      ["copilot", "stop", undefined, block],
      ["antigravity", "prompt", undefined, { injectSteps: [{ ephemeralMessage: "T" }] }],
      ["antigravity", "stop", undefined, { decision: "continue", reason: "T" }],
      ["cursor", "post-tool", undefined, { additional_context: "T" }],
      ["cursor", "stop", undefined, { followup_message: "T" }],
    ]
  ) {
    const decision = { verdict: name === "stop" ? "continue" : "pass", text: "T" };
    const { stdout, exitCode } = (await wireFor(host, {})).encode({ name, hookName }, decision);
    assert.deepEqual([exitCode, JSON.parse(stdout)], [0, expected], `${host} ${name}`);
  }
});

Deno.test("a line for the person goes where each host shows it, and spoils no reply", async () => {
  const system = '{"systemMessage":"N"}';
  for (
    const [host, event, decision, expected] of [
      ["claude-code", { name: "stop" }, {}, system],
      [
        "claude-code",
        { name: "post-tool" },
        { text: "T", result: "R" },
        /"updatedToolOutput":"R"},"systemMessage":"N"}$/,
      ],
      ["codex", { name: "post-tool" }, { text: "T", result: "R" }, /^{"decision":"block".*"systemMessage":"N"}$/],
      ["codex", { name: "stop" }, { verdict: "continue", text: "T" }, /"reason":"T","systemMessage":"N"}$/],
      ["copilot", { name: "stop" }, {}, '{"type":"progress","message":"N"}\n'],
      ["copilot", { name: "stop", hookName: "Stop" }, {}, system],
      ["pi", { name: "stop" }, {}, '{"verdict":"pass","notice":"N"}'],
      ["opencode", { name: "prompt" }, {}, '{"verdict":"pass","notice":"N"}'],
      ["cursor", { name: "pre-tool" }, { verdict: "deny", text: "T" }, /"agent_message":"T","user_message":"T\\n\\nN"/],
      ["cursor", { name: "pre-tool" }, {}, ""],
      ["kiro", { name: "stop" }, {}, "N"],
      ["kiro", { name: "pre-tool" }, {}, ""],
      ["windsurf", { name: "pre-tool" }, {}, "N"],
      ["antigravity", { name: "pre-tool" }, {}, ""],
    ]
  ) {
    const wire = await wireFor(host, {});
    const whole = { verdict: "pass", ...decision, notice: "N" };
    const { stdout = "", stderr = "", exitCode } = wire.encode(event, whole);
    (typeof expected === "string" ? assert.equal : assert.match)(stdout + stderr, expected, host);
    assert.deepEqual([wire.showsNotice(event, whole), exitCode], [expected !== "", stderr ? 1 : 0], host);
  }
});

Deno.test("Cursor is recognised when it runs Claude's hook file", async () => {
  assert.equal(await wireFor("claude-code", { cursor_version: "2" }), await wireFor("cursor", {}));
});

Deno.test("only Antigravity's first model call opens a turn", async () => {
  const wire = await wireFor("antigravity", {});
  const nameAt = (invocationNum) =>
    wire.decode("prompt", { conversationId: "s", workspacePaths: ["/r"], invocationNum }).name;
  assert.deepEqual([nameAt(0), nameAt(1)], ["prompt", "post-tool"]);
});

Deno.test("Claude Code is told to allow exactly the MCP tools that only read locally, or only tighten", async () => {
  const local = TOOLS.filter(({ annotations }) => annotations.readOnlyHint && !annotations.openWorldHint);
  const harmless = [...local.map(({ name }) => name), "aegis_session"].map((name) => `mcp__aegis__${name}`);
  assert.deepEqual([...(await loadHost("claude-code")).unprompted.entries].sort(), harmless.sort());
});
