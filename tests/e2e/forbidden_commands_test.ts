import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { withClient } from "../support/mcp.ts";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

const PNPM = rule("use-pnpm", { forbid_commands: [{ run: "npm install", instead: "pnpm install" }] });

sandboxTest("forbid_commands honours severity, review and packages", async (box) => {
  await box.commit({
    ...PNPM,
    ...rule("deploys", { severity: "ask", forbid_commands: ["make deploy"] }),
    ...rule("slow", { severity: "warning", forbid_commands: ["make all"] }),
    "api/.aegis/rules/invariants/api-only.md": Object.values(rule("api-only", { forbid_commands: ["make seed"] }))[0],
  });
  box.write(rule("draft", { forbid_commands: ["ls"] }));
  const agent = new Agent(box);
  assert.match((await agent.before("npm i x")).text, /denied[^]*use-pnpm: `npm i x`[^]*instead: pnpm install/);
  assert.equal((await agent.before("make deploy")).verdict, "ask");
  assert.match((await agent.before("make all")).text, /lets this command through, but warns/);
  assert.match((await agent.before("ls")).text, /lets this command through[^]*will block once committed/);
  assert.deepEqual(await agent.before("make seed; cd api-docs && make seed"), SILENT);
  for (const line of ["cd api && make seed", "make -C api seed"]) {
    assert.equal((await agent.before(line)).verdict, "deny", line);
  }
  const inPowerShell = { tool_name: "PowerShell", tool_input: { command: "sl .\\api; & 'Make.exe' seed" } };
  assert.equal((await agent.send("PreToolUse", inPowerShell)).verdict, "deny");
});

sandboxTest("aegis_check answers for a command or an unwritten file, and records nothing", async (box) => {
  await box.commit({ ...PNPM, ...NO_EVAL });
  await withClient(box, {}, async (call) => {
    const answer = async (input) => {
      const { passed, verdict, objections } = await call("aegis_check", input);
      return [passed, verdict, ...objections.map(({ id }) => id)];
    };
    assert.deepEqual(await answer({ command: "npm i" }), [false, "deny", "use-pnpm"]);
    assert.deepEqual(await answer({ command: "pnpm i" }), [true, "pass"]);
    assert.deepEqual(await answer({ path: "a.py", content: "eval(x)\n" }), [false, "deny", "no-eval"]);
    assert.deepEqual(await answer({ path: "a.py", content: "" }), [true, "pass"]);
    for (const input of [{ path: "a.py" }, { content: "" }, { command: "ls", files: ["a.py"] }]) {
      assert.equal((await call("aegis_check", input)).reason, "invalid_arguments");
    }
    assert.equal((await call("aegis_check", { command: "echo 'x" })).reason, "unparsed_command");
  });
  assert.deepEqual([box.exists("a.py"), box.exists(".git/aegis/agents")], [false, false]);
});

sandboxTest("rule test runs the examples of forbid_commands", async (box) => {
  const examples = { bad: ["python -m pytest", "tox"], good: ["uv run pytest"] };
  box.write(rule("use-uv", { forbid_commands: [{ run: "pytest", except: ["uv run pytest"] }], examples }));
  const { rules: [tested] } = await box.json("rule", "test");
  assert.deepEqual(tested.examples.map(({ status }) => status), ["passed", "failed", "passed"]);
});

sandboxTest("advice excuses no command, and loading says which key does", async (box) => {
  const agent = new Agent(box);
  const ban = (keys) =>
    rule("use-uv", { forbid_commands: [{ run: "pytest", ...keys }], instead: "Run `uv run pytest`." });
  const said = async () => JSON.stringify(await box.json("check", "--all"));
  await box.commit(ban({}));
  assert.equal((await agent.before("uv run pytest")).verdict, "deny");
  assert.match(await said(), /also denies `uv run pytest`.*except: /);
  await box.commit(ban({ except: ["uv run pytest"] }));
  assert.deepEqual(await agent.before("uv run pytest"), SILENT);
  assert.doesNotMatch(await said(), /also denies/);
  box.write(ban({ except: ["pytest"] }));
  assert.match(await said(), /lets the banned command itself through/);
});

sandboxTest("long advice does not keep a mandatory rule's text from an agent", async (box) => {
  const long = "Think again. ".repeat(300);
  const keys = { target_paths: ["src/**"], instead: long, hypothesis: long, prediction: long };
  await box.commit(rule("cards", keys, "Never log card numbers."));
  assert.match(JSON.stringify(await box.json("scan", "src/a.py")), /Instead: Think[^"]*Never log card numbers/);
});
