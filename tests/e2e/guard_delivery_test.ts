// Rules reach each agent by themselves, once.
import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

const RULE_TEXT = /Running data as code/;

sandboxTest("a read brings the rules once, and compaction and subagents bring them again", async (box) => {
  await box.commit({ ...NO_EVAL, "app.py": "", "notes.txt": "" });
  const [agent, subagent] = [new Agent(box), new Agent(box, { agent_id: "sub" })];
  assert.deepEqual(await agent.read("notes.txt"), SILENT);
  assert.match((await agent.read("app.py")).text, RULE_TEXT);
  assert.deepEqual(await agent.read("app.py"), SILENT);
  assert.deepEqual(await agent.write("app.py", "x = 1\n"), SILENT);
  await subagent.send("SubagentStart");
  assert.match((await subagent.read("app.py")).text, RULE_TEXT);
  assert.deepEqual(await agent.read("app.py"), SILENT);
  await agent.start("compact");
  assert.match((await agent.after("sed -n '1,20p' app.py | head")).text, RULE_TEXT);
  assert.deepEqual(await subagent.read("app.py"), SILENT);
  await agent.start("compact");
  assert.deepEqual(await agent.after("echo 'a; cat app.py'"), SILENT);
  assert.match((await agent.after("cd .aegis && sh -c 'cat ../app.py'")).text, RULE_TEXT);
});

sandboxTest("an edit is held once for all unseen mandatory prose, and for nothing else", async (box) => {
  const names = ["one", "two", "three", "four"];
  await box.commit(Object.assign(
    { ...NO_EVAL, ...rule("frozen", { protect: ["deps.lock"] }), ...rule("no-pip", { forbid_commands: ["pip"] }) },
    rule("advice", { type: "trap", target_paths: ["docs/**"] }, "Keep pages short."),
    ...names.map((name) => rule(name, { target_paths: ["src/**"] }, `Body of ${name}.`)),
  ));
  const agent = new Agent(box);
  const held = await agent.write("src/new.py", "x = 1\n");
  assert.equal(held.verdict, "deny");
  for (const name of names) assert.ok(held.text.includes(`Body of ${name}.`), name);
  assert.deepEqual(await agent.write("src/new.py", "x = 1\n"), SILENT);
  const advised = await agent.write("docs/a.md", "Hello\n");
  assert.equal(advised.verdict, "pass");
  assert.match(advised.text, /Keep pages short/);
  assert.doesNotMatch(held.text + advised.text, /frozen|no-pip/);
  const checked = await new Agent(box, { session_id: "other" }).write("app.py", "x = 1\n");
  assert.equal(checked.verdict, "pass");
  assert.match(checked.text, RULE_TEXT);
});

sandboxTest("a hold names the file of each rule that has no room, and holding ends", async (box) => {
  const rules = Object.assign({}, ...Array.from({ length: 41 }, (_, n) => rule(`r${n}`, { target_paths: ["*.md"] })));
  await box.commit({ ...rules, ".aegis/config.json": '{"v": 1, "jit": {"max_tokens": 100}}' });
  const agent = new Agent(box);
  const holds = [await agent.write("a.md", ""), await agent.write("a.md", "")];
  assert.deepEqual(holds.map(({ verdict }) => verdict), ["deny", "deny"]);
  const text = holds.map(({ text }) => text).join("\n");
  for (const [n, path] of Object.keys(rules).entries()) {
    assert.ok(text.includes(path) || text.includes(`## r${n}:`), path);
  }
  assert.equal((await agent.write("a.md", "")).verdict, "pass");
});

sandboxTest("rules about commands come once, when an agent starts or with the first reply that can", async (box) => {
  await box.commit({
    ...rule("no-pip", { forbid_commands: ["pip install"] }, "One installer."),
    ...rule("quiet", { forbid_commands: ["yes"], forbid_text: ["LOUD"] }, "Keep it down."),
  });
  const [agent, subagent] = [new Agent(box), new Agent(box, { agent_id: "sub" })];
  const { text } = await agent.start();
  assert.match(text, /running `pip install`.*One installer.*running `yes`/s);
  assert.doesNotMatch(text, /LOUD|Keep it down/);
  assert.deepEqual(await agent.send("UserPromptSubmit", { prompt: "Go" }), SILENT);
  assert.match((await agent.read("a.py")).text, /^## quiet.*LOUD.*Keep it down\.$/s);
  assert.equal((await subagent.send("SubagentStart")).text, text);
  assert.equal((await agent.start("compact")).text, text);

  const call = { cwd: box.repo, input: { sessionID: "o", tool: "bash", args: { command: "ls" } } };
  const reply = () => box.aegis("hook", "run", "post-tool", "--host", "opencode", { stdin: JSON.stringify(call) });
  assert.match((await reply()).stdout, /pip install/);
  assert.equal((await reply()).stdout, "");
  assert.match((await box.aegis("scan")).stdout, /pip install/);
});

sandboxTest("what a read has no room for comes next, and a line is not repeated", async (box) => {
  const names = ["a", "b", "c"];
  const body = (name) => `Mind ${name}.\n\n${"More of it. ".repeat(30)}\nEnd of ${name}.`;
  await box.commit(Object.assign(
    { ".aegis/config.json": '{"v": 1, "jit": {"max_rules": 1}}' },
    rule("ban", { type: "trap", enforcement: "mechanical", forbid_text: ["TBD"] }),
    ...names.map((name) => rule(name, { target_paths: ["**"] }, body(name))),
  ));
  const agent = new Agent(box);
  assert.match((await agent.read("x")).text, /End of a.*- b: Mind b.*- c: Mind c.*- ban: Forbids text matching `TBD`/s);
  const edit = await agent.write("x", "");
  assert.equal(edit.verdict, "pass");
  assert.match(edit.text, /^## b.*End of b\.$/s);
  assert.match((await agent.read("x")).text, /^## c.*End of c\.$/s);
  assert.deepEqual(await agent.read("x"), SILENT);
});

sandboxTest("a scan counts as seen, for the one agent that ran it, until compaction", async (box) => {
  await box.commit(rule("money", { target_paths: ["*.py"] }));
  const agent = new Agent(box);
  const inAgent = { env: { CLAUDE_CODE_SESSION_ID: "session" } };
  await box.aegis("scan", "app.py", inAgent);
  assert.deepEqual(await agent.write("app.py", "x = 1\n"), SILENT);
  await box.aegis("scan", "--view", "ids", "app.py", inAgent);
  await box.aegis("scan", "app.py"); // a person's
  assert.equal((await new Agent(box, { session_id: "other" }).write("app.py", "x = 1\n")).verdict, "deny");
  await box.aegis("scan", "app.py", inAgent);
  await agent.start("compact");
  assert.equal((await agent.write("app.py", "x = 1\n")).verdict, "deny");
});

sandboxTest("context stays under the host's cap, whatever the script", async (box) => {
  const rules = ["a", "b", "c"].map((name) =>
    rule(name, { target_paths: ["*.py"] }, "規則を守ること。\n".repeat(2000))
  );
  await box.commit(Object.assign({ ".aegis/config.json": '{"v": 1, "jit": {"max_tokens": 90000}}' }, ...rules));
  const size = new TextEncoder().encode((await new Agent(box).read("a.py")).text).length;
  assert.ok(size > 3000 && size <= 10_000, `${size} bytes`);
});

sandboxTest("parallel hooks lose nothing that was seen", async (box) => {
  const folders = Array.from({ length: 8 }, (_, index) => `area${index}`);
  await box.commit(Object.assign({}, ...folders.map((name) => rule(name, { target_paths: [`${name}/**`] }))));
  const agent = new Agent(box);
  const readAll = () => Promise.all(folders.map((name) => agent.read(`${name}/a.py`)));
  assert.ok((await readAll()).every(({ text }, index) => text.includes(folders[index])));
  assert.deepEqual(await readAll(), folders.map(() => SILENT));
});

sandboxTest("when nothing can be stored, no edit is held, and bad edits, scan and check still work", async (box) => {
  await box.commit(NO_EVAL);
  box.write({ ".git/aegis": "in the way", "bad.py": "eval(x)\n" });
  const agent = new Agent(box);
  const { notice, ...reply } = await agent.write("app.py", "x = 1\n");
  assert.deepEqual(reply, SILENT);
  assert.match(notice, /^Aegis cannot write in /);
  assert.equal((await agent.write("app.py", "eval(x)\n")).verdict, "deny");
  assert.match((await box.aegis("scan", "app.py")).stdout, RULE_TEXT);
  assert.equal((await box.aegis("check")).code, 1);
});

sandboxTest("a rule that cannot load is told once, and the others still bind", async (box) => {
  await box.commit({ ...NO_EVAL, ".aegis/rules/traps/broken.md": "---\npaths: [a]\n---\n" });
  const agent = new Agent(box);
  assert.match((await agent.read("app.py")).text, /broken\.md:2: /);
  assert.deepEqual(await agent.write("app.py", "x = 1\n"), SILENT);
  assert.equal((await agent.write("app.py", "eval(x)\n")).verdict, "deny");
});

sandboxTest("outside a governed repository the hook does nothing", async (box) => {
  const agent = new Agent(box);
  for (
    const reply of [
      await agent.start(),
      await agent.write("a.py", "eval(x)\n"),
      await agent.after(),
      await agent.stop(),
    ]
  ) {
    assert.deepEqual(reply, SILENT);
  }
  assert.deepEqual([box.exists(".git/aegis"), box.exists(`${box.home}/.aegis`)], [false, false]);
});

sandboxTest("a fault never exits with a code that a host reads as a denial, and is logged", async (box) => {
  await box.commit(NO_EVAL);
  const calls = [
    [["pre-tool", "--host", "claude-code"], "not json"],
    [["pre-tool", "--host", "claude-code"], "[]"],
    [["pre-tool", "--host", "claude-code"], '{"other": "host"}'],
    [["pre-tool", "--host", "nobody"], "{}"],
    [["new-event", "--host", "claude-code", "--new-flag"], "{}"],
    [[], ""],
  ];
  for (const [args, stdin] of calls) {
    const { code, stdout, stderr } = await box.aegis("hook", "run", ...args, { stdin });
    assert.equal(code, 0);
    const isPayload = args.length === 3 && args[2] === "claude-code";
    assert.match(stderr, isPayload ? /^$/ : /^aegis: .*was not checked/);
    assert.match(stdout, isPayload ? /"additionalContext":"Aegis did not check this: .*"systemMessage":/ : /^$/);
  }
  assert.equal(box.read(`${box.home}/.aegis/hook-faults.jsonl`).trim().split("\n").length, calls.length);
  const { verdict, text } = await new Agent(box).write("app.py", undefined);
  assert.equal(verdict, "pass");
  assert.match(text, /^Aegis did not check this: the hook's payload/);
});

sandboxTest("an import of AGENTS.md is not repeated to the agent, until only the rule has its text", async (box) => {
  await box.commit({ ...NO_EVAL, "app.py": "", "AGENTS.md": "# Guide\n\nKeep functions short.\n" });
  assert.equal((await box.aegis("init", "--yes", "--import", "--no-hooks")).code, 0);
  const agent = new Agent(box);
  const first = (await agent.read("app.py")).text;
  assert.match(first, RULE_TEXT);
  assert.doesNotMatch(first, /Keep functions short/);
  box.write({ "AGENTS.md": "# Guide\n" });
  const second = (await agent.read("app.py")).text;
  assert.match(second, /Keep functions short/);
  assert.doesNotMatch(second, /aegis:imported/);
});

sandboxTest("nor is an import of CLAUDE.md repeated to Claude Code, which loads that file", async (box) => {
  await box.commit({ ...NO_EVAL, "app.py": "", "CLAUDE.md": "Keep functions short.\n", "GEMINI.md": "Be brief.\n" });
  assert.equal((await box.aegis("rule", "import", "--from", "auto", "--yes")).code, 0);
  const { text } = await new Agent(box).read("app.py");
  assert.match(text, /Be brief/);
  assert.doesNotMatch(text, /Keep functions short/);
});

sandboxTest(
  "only the sections that the host lacks are sent, and mandatory prose that it has holds no edit",
  async (box) => {
    await box.commit({
      "CLAUDE.md": "# Kept\n\nStay short.\n\n# Dropped\n\nStay plain.\n",
      "pay/CLAUDE.md": "Count in cents.\n",
      ...rule("cents", { target_paths: ["pay/**"] }, "Count in cents."),
      ...rule("exported", { target_paths: ["pay/**"], forbid_text: ["float"] }, "Floats drift."),
    });
    assert.equal((await box.aegis("rule", "import", "--from", "auto", "--yes")).code, 0);
    assert.equal((await box.aegis("rule", "export", "--format", "claude", "exported", "--yes")).code, 0);
    await box.commit({ "CLAUDE.md": "# Kept\n\nStay short.\n" });
    const agent = new Agent(box);
    const { text } = await agent.read("pay/a.py");
    assert.match(text, /Forbids: text matching `float`.*Its text is in pay\/CLAUDE\.md.*# Dropped\n\nStay plain/s);
    assert.doesNotMatch(text, /Stay short|Count in cents|Floats drift/);
    assert.deepEqual(await agent.write("pay/a.py", ""), SILENT);
    // The host would load it only after this edit.
    const held = await new Agent(box, { session_id: "other" }).write("pay/new.py", "");
    assert.deepEqual([held.verdict, /Count in cents/.test(held.text)], ["deny", true]);

    const scan = async (session) =>
      (await box.aegis("scan", "pay/a.py", { env: { CLAUDE_CODE_SESSION_ID: session } })).stdout;
    assert.doesNotMatch(await scan("session"), /Stay short|Count in cents/);
    assert.match(await scan("other"), /Count in cents.*your host loads them: CLAUDE\.md\.$/ms);
    assert.match(await scan("unknown"), /Stay short/);
  },
);

sandboxTest("text is sent where the host may lack it: in a subagent, or from a file that has changed", async (box) => {
  const prose = (name) => rule(name, { target_paths: [`${name}.py`] }, `Mind ${name}.`);
  await box.commit({
    "CLAUDE.md": "Mind a.\n\n@more.md\n",
    "more.md": "",
    ...prose("a"),
    ...prose("b"),
    ...prose("c"),
  });
  const agent = new Agent(box);
  await agent.start();
  for (const [type, text] of [["general-purpose", /Its text is in/], ["Plan", /Mind a/]]) {
    const subagent = new Agent(box, { agent_id: type, agent_type: type });
    await subagent.send("SubagentStart");
    assert.match((await subagent.read("a.py")).text, text);
    assert.match((await box.aegis("scan", "a.py", { env: { CLAUDE_CODE_SESSION_ID: "session" } })).stdout, text);
  }
  box.write({ "more.md": "Mind b.\n" });
  assert.match((await agent.read("b.py")).text, /Mind b/);
  box.write({ "CLAUDE.md": "Mind c.\n" });
  const held = await agent.write("c.py", "");
  assert.deepEqual([held.verdict, /Mind c/.test(held.text)], ["deny", true]);
});
