// An edit is judged in memory, by what it would introduce.
import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

const [[RULE_PATH]] = Object.entries(NO_EVAL);

async function briefed(box, files = {}) {
  await box.commit({ ...NO_EVAL, ...files });
  const agent = new Agent(box);
  await agent.read("app.py");
  return agent;
}

sandboxTest("an edit is denied for what it introduces, in the light of the whole file", async (box) => {
  const source = "from builtins import eval as run\r\nold = run(a)\r\nx = 1\r\ny = 1\r\n";
  const agent = await briefed(box, { "app.py": source });
  const denied = await agent.edit("app.py", "x = 1\ny = 1", "x = 1\ny = run('$&')");
  assert.equal(denied.verdict, "deny");
  assert.match(denied.text, /app\.py:4:5 error no-eval[^]*ast\.literal_eval[^]*aegis allow \w{6}/);
  assert.equal(denied.text.match(/ error /g).length, 1);
  assert.equal(box.read("app.py"), source);
  assert.equal((await agent.edit("app.py", "x = 1", "x = df.eval(a)")).verdict, "pass");
  assert.equal((await agent.edit("app.py", "x = 1", "old = run(a)")).verdict, "deny");
  assert.equal((await agent.edit("app.py", "= 1", "= run(b)", { replace_all: true })).text.match(/ error /g).length, 2);
  assert.equal((await agent.edit("app.py", "not in the file", "eval(c)")).verdict, "deny");
});

sandboxTest("a write through a link to no file is judged as the file that it would create", async (box) => {
  await box.commit(NO_EVAL);
  Deno.symlinkSync("new.py", box.path("first.txt"));
  Deno.symlinkSync("first.txt", box.path("second.txt"));
  const { verdict, text } = await new Agent(box).write("second.txt", "eval(x)\n");
  assert.equal(verdict, "deny");
  assert.match(text, /^new\.py:1:1 error no-eval/m);
});

sandboxTest("neither a link nor the agent's folder hides a file from its rules", async (box) => {
  const agent = await briefed(box, { "app.py": "x = 1\n" });
  Deno.symlinkSync("app.py", box.path("notes.txt"));
  assert.equal((await agent.write("notes.txt", "eval(x)\n")).verdict, "deny");
  assert.equal((await new Agent(box, { cwd: box.home }).write("app.py", "eval(x)\n")).verdict, "deny");
  assert.deepEqual(await agent.write(`${box.base}/scratch.py`, "eval(x)\n"), SILENT);
});

sandboxTest("a notebook's cell is judged as code in its language", async (box) => {
  const cells = [{ id: "a", cell_type: "code", source: ["eval(old)\n"] }, {
    id: "b",
    cell_type: "markdown",
    source: "",
  }];
  const agent = await briefed(box, { "n.ipynb": JSON.stringify({ cells }) });
  const edit = (cell_id, new_source) =>
    agent.send("PreToolUse", {
      tool_name: "NotebookEdit",
      tool_input: { notebook_path: box.path("n.ipynb"), cell_id, new_source },
    });
  assert.match((await edit("a", "%time\n!ls\neval(new)\n")).text, /n\.ipynb:3:1 error no-eval/);
  assert.deepEqual(await edit("a", "# One-hot encoding: pandas\neval(old)\n"), SILENT);
  assert.deepEqual(await edit("b", "eval(x)"), SILENT);
});

sandboxTest("protected and generated files refuse the edit tool, and `ask` asks", async (box) => {
  await box.commit({
    ...rule("generated", { type: "trap", protect: [{ paths: ["gen/**"], generated_by: "make gen" }] }),
    ...rule("locks", { type: "trap", severity: "ask", protect: [{ paths: ["*.lock"] }] }),
    ...rule("licence", { type: "trap", target_paths: ["*.c"], require_text: [{ regex: "Licence" }] }),
    "a.c": "// Licence\n",
    "old.lock": "1\n",
  });
  const agent = new Agent(box);
  box.write({ "old.lock": "2\n" });
  assert.equal((await agent.write("old.lock", "3\n")).verdict, "ask");
  assert.equal((await agent.edit("old.lock", "2", "1")).verdict, "pass");
  const generated = await agent.write("gen/a.txt", "");
  assert.equal(generated.verdict, "deny");
  assert.match(generated.text, /make gen/);
  assert.equal((await agent.write("deps.lock", "")).verdict, "ask");
  assert.equal((await agent.write("b.c", "int x;\n")).verdict, "deny");
  assert.equal((await agent.edit("a.c", "Licence", "Licenc")).verdict, "pass");
});

sandboxTest("an edit that loosens the guard asks a person", async (box) => {
  const old = "eval(a)  # aegis: allow[no-eval] trusted\n";
  const agent = await briefed(box, { "app.py": old, ...rule("advice", { type: "trap" }) });
  const asked = [
    RULE_PATH,
    ".aegis/config.json",
    ".aegis/baseline.json",
    ".git/hooks/pre-commit",
    ".claude/settings.json",
    `${box.home}/.codex/hooks.json`,
  ];
  const free = [".aegis/rules/traps/advice.md", ".aegis/rules/invariants/new.md", ".claude/skills/a/SKILL.md"];
  const verdicts = async (paths) =>
    (await Promise.all(paths.map((path) => agent.write(path, "{}\n")))).map(({ verdict }) => verdict);
  assert.deepEqual(await verdicts(asked), asked.map(() => "ask"));
  assert.deepEqual(await verdicts(free), free.map(() => "pass"));
  assert.equal((await agent.write("app.py", old + old.replace("(a)", "(b)"))).verdict, "ask");
  assert.deepEqual(await agent.write("app.py", `x = '# aegis: allow[no-eval] text'\n${old}`), SILENT);
});

sandboxTest("a secret may go into an ignored file, and nowhere else", async (box) => {
  const agent = await briefed(box, { ".gitignore": ".env\n" });
  const secret = ["AKIA", "Q7RZ3MXW", "5KDHT2VB"].join("");
  assert.deepEqual(await agent.write(".env", `KEY=${secret}\n`), SILENT);
  const denied = await agent.write("settings.ini", `KEY=${secret}\n`);
  assert.deepEqual([denied.verdict, denied.text.includes(secret)], ["deny", false]);
});

sandboxTest("aegis allow lets that one edit through once, and only for a person", async (box) => {
  const agent = await briefed(box);
  await agent.start();
  await agent.read("app.py");
  const [, ticket] = /aegis allow (\w+)/.exec((await agent.write("app.py", "eval(x)\n")).text);
  assert.equal((await box.aegis("allow", ticket, { stdin: "y\n" })).code, 2);
  assert.equal((await box.atTerminal(["allow", ticket], { stdin: "n\n" })).code, 2);
  assert.equal((await agent.write("app.py", "eval(x)\n")).verdict, "deny");
  assert.equal((await box.atTerminal(["allow", ticket], { stdin: "y\n" })).code, 0);
  assert.equal((await agent.write("app.py", "eval(y)\n")).verdict, "deny");
  assert.deepEqual(await agent.write("app.py", "eval(x)\n"), SILENT);
  assert.equal((await agent.write("app.py", "eval(x)\n")).verdict, "deny");
  assert.match(box.read(".git/aegis/ledger/root/ledger.jsonl"), /"event":"override","rules":\["no-eval"\]/);
  box.write({ "app.py": "eval(x)\n" });
  assert.deepEqual(await agent.stop(), SILENT);
});

sandboxTest("while observing, nothing is denied", async (box) => {
  await box.commit({ ...NO_EVAL, ".aegis/config.json": '{"v": 1, "observe": true}' });
  const { verdict, text } = await new Agent(box).write("app.py", "eval(x)\n");
  assert.equal(verdict, "pass");
  assert.match(text, /warning no-eval/);
});
