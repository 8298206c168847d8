// Plays Claude Code's side of the hook protocol against the real command.
import assert from "node:assert/strict";

const EVENTS = {
  PreToolUse: "pre-tool",
  PostToolUse: "post-tool",
  PostToolUseFailure: "post-tool",
  UserPromptSubmit: "prompt",
  SessionStart: "session-start",
  SubagentStart: "subagent-start",
  Stop: "stop",
};

export class Agent {
  constructor(box, fields = {}) {
    this.box = box;
    this.fields = { session_id: "session", cwd: box.repo, ...fields };
  }

  runHook(name, stdin) {
    return this.box.aegis("hook", "run", name, "--host", "claude-code", { stdin });
  }

  /** Gives `{verdict, text}`, where the verdict is pass, deny, ask or continue, and any `notice` for the person. */
  async send(hook_event_name, fields = {}) {
    const stdin = JSON.stringify({ ...this.fields, hook_event_name, ...fields });
    const { code, stdout, stderr } = await this.runHook(EVENTS[hook_event_name], stdin);
    assert.deepEqual([code, stderr], [0, ""]);
    const { decision, reason, systemMessage: notice, hookSpecificOutput: reply = {} } = JSON.parse(stdout || "{}");
    const verdict = decision === "block" ? "continue" : reply.permissionDecision ?? "pass";
    const text = reason ?? reply.permissionDecisionReason ?? reply.additionalContext ?? "";
    return { verdict, text, ...notice && { notice } };
  }

  start(source = "startup") {
    return this.send("SessionStart", { source });
  }

  stop(stop_hook_active = false) {
    return this.send("Stop", { stop_hook_active });
  }

  read(path) {
    return this.send("PostToolUse", { tool_name: "Read", tool_input: { file_path: this.box.path(path) } });
  }

  write(path, content) {
    return this.send("PreToolUse", { tool_name: "Write", tool_input: { file_path: this.box.path(path), content } });
  }

  edit(path, old_string, new_string, more = {}) {
    const tool_input = { file_path: this.box.path(path), old_string, new_string, ...more };
    return this.send("PreToolUse", { tool_name: "Edit", tool_input });
  }

  /** Asks about a command. It is only data, and is never run. */
  before(command) {
    return this.send("PreToolUse", { tool_name: "Bash", tool_input: { command } });
  }

  /** Says that a command has run. The test makes its effects itself. */
  after(command = "make", event = "PostToolUse") {
    return this.send(event, { tool_name: "Bash", tool_input: { command }, tool_response: { stdout: "" } });
  }

  /** A whole call, which has this effect: files to write, or a function. Gives the reply after it. */
  async calls(effect, command = "make", event = undefined) {
    await this.before(command);
    await (typeof effect === "function" ? effect() : this.box.write(effect));
    return await this.after(command, event);
  }

  /** The same for a script, whose lines the test runs itself. */
  runsScript(lines) {
    return this.calls(() => this.box.run(["sh", "-c", lines]), "sh job.sh");
  }

  /** A call after which no hook runs, since the user declines or interrupts it. Only the transcript shows its end. */
  async isCutShort(effect, call = { tool_name: "Bash", tool_input: { command: "make" } }) {
    const [transcript_path, tool_use_id] = [`${this.box.home}/transcript.jsonl`, `toolu_${crypto.randomUUID()}`];
    await this.send("PreToolUse", { ...call, transcript_path, tool_use_id });
    this.box.write(effect);
    const content = [{ type: "tool_result", content: "The tool use was rejected", is_error: true, tool_use_id }];
    const row = { type: "user", message: { role: "user", content }, timestamp: new Date().toISOString() };
    Deno.writeTextFileSync(transcript_path, `${JSON.stringify(row)}\n`, { append: true });
    // A file's time can lag behind the clock by a tick.
    await new Promise((resolve) => setTimeout(resolve, 20));
  }

  prompt(prompt = "Go on") {
    return this.send("UserPromptSubmit", { prompt });
  }
}

export const SILENT = { verdict: "pass", text: "" };
