// One process answers hooks for several callers, each with an environment of its own.
import assert from "node:assert/strict";
import { hook } from "../../src/app/hook/hook.ts";
import { Agent } from "../support/agent.ts";
import { NO_EVAL, Sandbox, sandboxTest } from "../support/sandbox.ts";

/** Its hooks run in this process, which has another home, another folder and no mandate. */
class ResidentAgent extends Agent {
  constructor(box, session_id, variables = {}) {
    super(box, { session_id });
    this.variables = { ...box.env, ...variables };
  }

  async runHook(name, payload) {
    const env = {
      variable: (name) => this.variables[name],
      variables: () => this.variables,
      cwd: () => this.box.repo,
      home: this.variables.HOME,
      now: Date.now,
      startedAt: Date.now(),
    };
    const { exitCode, stdout, stderr = "" } = await hook(env, { name, host: "claude-code", payload });
    return { code: exitCode, stdout, stderr };
  }
}

sandboxTest("each caller is judged under its own home and its own mandate", async (box) => {
  await box.commit({ ...NO_EVAL, "a.py": "" });
  const other = new Sandbox({ git: false });
  try {
    other.write({ [`${other.home}/.aegis/config.json`]: "{ broken" });
    const free = new ResidentAgent(box, "free");
    const bound = new ResidentAgent(box, "bound", { AEGIS_MANDATE: "no-such-mandate" });
    const elsewhere = new ResidentAgent(box, "elsewhere", { HOME: other.home });
    await free.read("a.py");
    const told = await elsewhere.read("a.py");
    assert.ok(told.text.includes(`${other.home}/.aegis/config.json`), told.text);
    for (let round = 0; round < 20; round++) {
      const [clean, bad, refused, unread] = await Promise.all([
        free.write("a.py", `x = ${round}\n`),
        free.write("a.py", `eval("${round}")\n`),
        bound.write("a.py", `x = ${round}\n`),
        elsewhere.write("a.py", `x = ${round}\n`),
      ]);
      assert.equal(clean.verdict, "pass", clean.text);
      assert.doesNotMatch(clean.text, /config\.json/);
      assert.match(bad.text, /no-eval/);
      assert.equal(bad.verdict, "deny");
      assert.match(refused.text, /There is no mandate no-such-mandate/);
      assert.equal(refused.verdict, "deny");
      assert.equal(unread.verdict, "pass", unread.text);
    }
  } finally {
    Deno.removeSync(other.base, { recursive: true });
  }
});

sandboxTest("a session begins with its first request, however old the process is", async (box) => {
  await box.commit(NO_EVAL);
  box.write({ "users.py": "eval(a)\n" });
  await new Promise((resolve) => setTimeout(resolve, 3000));
  const agent = new ResidentAgent(box, "late");
  assert.equal((await agent.stop()).verdict, "pass");

  await agent.before("make");
  box.write({ "agents.py": "eval(b)\n" });
  await agent.after("make");
  const { verdict, text } = await agent.stop();
  assert.equal(verdict, "continue");
  assert.match(text, /agents\.py/);
  assert.doesNotMatch(text, /users\.py/);
});
