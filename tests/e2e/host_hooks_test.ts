// Runs the hooks that set-up wrote, the way each host would start them.
import assert from "node:assert/strict";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

const claudeDenial = ({ stdout }) => JSON.parse(stdout).hookSpecificOutput.permissionDecision === "deny";
const exitDenial = ({ code }) => code === 2;

/** For each host: its payload for a new file, and what it takes for a denial. */
const HOSTS = {
  "claude-code": [
    (cwd, file_path, content) => ({ session_id: "a", cwd, tool_name: "Write", tool_input: { file_path, content } }),
    claudeDenial,
  ],
  "codex-cli": [
    (cwd, path, text) => ({
      session_id: "b",
      cwd,
      tool_name: "apply_patch",
      tool_input: { command: `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch` },
    }),
    claudeDenial,
  ],
  "copilot": [
    (cwd, path, file_text) => ({
      sessionId: "c",
      cwd,
      toolName: "create",
      toolArgs: JSON.stringify({ path, file_text }),
    }),
    ({ stdout }) => JSON.parse(stdout).permissionDecision === "deny",
  ],
  "antigravity": [
    (cwd, TargetFile, CodeContent) => ({
      conversationId: "d",
      workspacePaths: [cwd],
      toolCall: { name: "write_to_file", args: { TargetFile, CodeContent } },
    }),
    ({ stdout }) => JSON.parse(stdout).decision === "deny",
  ],
  "cursor": [
    (cwd, file_path, content) => ({
      conversation_id: "e",
      workspace_roots: [cwd],
      tool_name: "Write",
      tool_input: { file_path, content },
    }),
    ({ stdout }) => JSON.parse(stdout).permission === "deny",
  ],
  "kiro": [
    (cwd, path, file_text) => ({ cwd, tool_name: "fs_write", tool_input: { command: "create", path, file_text } }),
    exitDenial,
  ],
  "windsurf": [
    (_, file_path, new_string) => ({
      trajectory_id: "g",
      agent_action_name: "pre_write_code",
      tool_info: { file_path, edits: [{ old_string: "", new_string }] },
    }),
    exitDenial,
  ],
};

async function installedLines(box, scope) {
  const flags = ["--host", Object.keys(HOSTS).join(","), "--scope", scope];
  await box.aegis("hook", "install", "--yes", ...flags);
  const { hosts } = await box.json("hook", "status", ...flags);
  return hosts.map(({ host, hooks }) => [host, hooks.find(({ event }) => event === "pre-tool").command]);
}

sandboxTest("each host's hook denies a bad edit in that host's form, and passes a good one in silence", async (box) => {
  await box.commit(NO_EVAL);
  for (const [host, line] of await installedLines(box, "user")) {
    const [payload, isDenial] = HOSTS[host];
    const send = (text) =>
      box.run(["sh", "-c", line], { stdin: JSON.stringify(payload(box.repo, box.path("a.py"), text)) });
    const denied = await send("eval(x)");
    assert.ok(isDenial(denied), `${host}: ${denied.output}`);
    assert.match(denied.output, /ast.literal_eval/, host);
    assert.deepEqual(await send("print(x)"), { code: 0, stdout: "", stderr: "", output: "" }, host);
  }
});

sandboxTest("a project's hook finds Aegis off PATH, and no hook blocks once Aegis is gone", async (box) => {
  await box.commit(NO_EVAL);
  const [user, project] = [await installedLines(box, "user"), await installedLines(box, "project")];
  const installed = `${box.home}/.local/bin/aegis`;
  Deno.mkdirSync(`${box.home}/.local/bin`, { recursive: true });
  Deno.renameSync(box.program, installed);
  const stdin = JSON.stringify(HOSTS["claude-code"][0](box.repo, box.path("a.py"), "eval(x)"));
  assert.ok(claudeDenial(await box.run(["sh", "-c", project[0][1]], { stdin })));
  Deno.removeSync(installed);
  for (const [host, line] of [...user, ...project]) {
    const { code, stdout, stderr } = await box.run(["sh", "-c", line], { stdin });
    assert.deepEqual([code, stdout], [0, ""], host);
    assert.match(stderr, /Aegis did not run/, host);
  }
});

/** Each gives `write`, `read`, `compact`, `prompt` and `stop`, which answer with the text that the model would get. */
const DRIVERS = {
  pi: `
    const on = {}, sent = [], shown = [], ctx = { cwd, ui: { notify: (line) => shown.push(line) }, sessionManager: { getSessionId: () => "s" } };
    (await import(cwd + "/.pi/extensions/aegis.ts")).default({ on: (name, handler) => on[name] = handler, sendUserMessage: (text) => sent.push(text) });
    const write = async (content) => (await on.tool_call({ toolName: "write", input: { path: "a.py", content } }, ctx))?.reason;
    const read = async () => (await on.tool_result({ toolName: "read", input: { path: "a.py" }, content: [] }, ctx))?.content[0].text;
    const compact = () => on.session_compact({}, ctx), prompt = () => on.before_agent_start({ prompt: "go" }, ctx);
    const shell = () => on.tool_result({ toolName: "bash", input: { command: "make" }, content: [], isError: false }, ctx);
    const stop = () => on.agent_end({ messages: [] }, ctx);`,
  opencode: `
    const sent = [], shown = [], client = { tui: { showToast: ({ body }) => shown.push(body.message) }, session: { promptAsync: ({ body }) => sent.push(body.parts[0].text) } }, sessionID = "s";
    const on = await (await import(cwd + "/.opencode/plugins/aegis.js")).Aegis({ client, directory: cwd });
    const write = (content) => on["tool.execute.before"]({ tool: "write", sessionID }, { args: { filePath: "a.py", content } }).catch((error) => error.message);
    const after = async (tool, args, output = { output: "" }) => (await on["tool.execute.after"]({ tool, sessionID, args }, output), output.output);
    const read = () => after("read", { filePath: "a.py" }), shell = () => after("bash", { command: "make" });
    const event = (type) => () => on.event({ event: { type, properties: { sessionID } } });
    const compact = event("session.compacted"), stop = event("session.idle"), prompt = () => on["chat.message"]({ sessionID }, { parts: [] });`,
};

const STEPS = `
  await prompt();
  const told = { bad: await write("eval(x)"), good: await write("print(x)"), seen: await read() };
  await compact();
  told.compacted = await read();
  Deno.writeTextFileSync("a.py", "eval(x)");
  Deno.mkdirSync(Deno.env.get("HOME") + "/.aegis", { recursive: true });
  Deno.writeTextFileSync(Deno.env.get("HOME") + "/.aegis/config.json", "{,}");
  await shell();
  await stop();
  console.log(JSON.stringify({ ...told, stop: sent[0], shown: shown.join() }));`;

for (const [host, driver] of Object.entries(DRIVERS)) {
  sandboxTest(
    `the ${host} extension denies, reports compaction, continues a turn, and passes without Aegis`,
    async (box) => {
      await box.aegis("hook", "install", "--yes", "--host", host, "--scope", "project");
      await box.commit({ ...NO_EVAL, "a.py": "" });
      box.write({ [`${box.base}/driver.js`]: `const cwd = Deno.cwd();${driver}${STEPS}` });
      const drive = () => box.run([Deno.execPath(), "run", "-A", "--no-config", `${box.base}/driver.js`]);
      const { stdout, output } = await drive();
      assert.match(stdout, /^\{/, output);
      const told = JSON.parse(stdout);
      assert.deepEqual(Object.keys(told).filter((step) => told[step]), ["bad", "compacted", "stop", "shown"]);
      assert.match(told.shown, /^Aegis goes on without a file[^]*config\.json/);
      for (const step of ["bad", "compacted", "stop"]) assert.match(told[step], /no-eval/);

      Deno.removeSync(box.program);
      const without = await drive();
      assert.deepEqual(Object.values(JSON.parse(without.stdout)).filter(Boolean), []);
      assert.match(without.stderr, /^Aegis did not run.*\n$/);
    },
  );
}
