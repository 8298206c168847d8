// A policy at its enforcement point: the hooks, and the process that `session start` launches.
import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { withClient } from "../support/mcp.ts";
import { sandboxTest } from "../support/sandbox.ts";

const PATH = ".aegis/policy.json";
const policy = (profiles) => ({ [PATH]: JSON.stringify({ v: 1, profiles }) });
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function under(box, profile, files = {}) {
  await box.commit({ ...policy({ default: profile }), ...files });
  return new Agent(box);
}

async function assertDenied(reply, pattern) {
  const { verdict, text } = await reply;
  assert.equal(verdict, "deny", text);
  assert.match(text, pattern);
}

const fail = (agent, command) =>
  agent.send("PostToolUseFailure", { tool_name: "Bash", tool_input: { command }, error: "Exit code 2\n" });

/** Starts a session around a shell that waits, and gives its environment, its id and its end. */
async function launch(box, ...flags) {
  const report = `${box.base}/env`;
  const script = `env >${report}.part; sleep 60 & echo "CHILD=$!" >>${report}.part; mv ${report}.part ${report}; wait`;
  const ended = box.aegis("session", "start", ...flags, "--", "sh", "-c", script, {
    env: { API_TOKEN: "private", WANTED: "yes" },
  });
  for (let waited = 0; !box.exists(report); waited += 50) {
    assert.ok(waited < 30_000, "the session did not start");
    await pause(50);
  }
  const env = Object.fromEntries(box.read(report).trim().split("\n").map((line) => line.split(/=(.*)/s)));
  box.write({ [report]: null });
  return { env, ended };
}

sandboxTest("the smallest policy binds a host that was started directly, through links and .. too", async (box) => {
  const agent = await under(box, { paths: ["docs/**"] }, {
    "src/a.txt": "",
    "docs/keep.md": "",
    ".gitignore": "dist\n",
  });
  Deno.symlinkSync("../src", box.path("docs/link"));
  assert.deepEqual(await agent.write("docs/new.md", "Hello\n"), SILENT);
  for (const path of ["src/b.txt", "docs/link/b.txt", `${box.repo}/docs/../src/b.txt`, `${box.home}/b.txt`]) {
    await assertDenied(agent.write(path, ""), /policy-scope.*docs\/\*\*/);
  }
  await assertDenied(agent.before("echo x > src/a.txt"), /policy-scope/);
  assert.deepEqual(await agent.before("echo x > docs/a.md 2>/dev/null; cat src/a.txt > dist/a"), SILENT);
  box.write({ "src/a.txt": "generated" });
  assert.match((await agent.after("make")).text, /src\/a\.txt: policy-scope/);
  const { rows } = await box.json("log", "show", "--event", "decision");
  assert.equal(rows.filter(({ verdict }) => verdict === "deny").length, 5);
});

sandboxTest("a policy is read from the base, and any doubt about it denies", async (box) => {
  const agent = await under(box, { paths: ["docs/**"] });
  box.write(policy({ default: {} }));
  await assertDenied(agent.write("a.txt", ""), /policy-scope/);
  await assertDenied(agent.before("echo 'unclosed"), /cannot be parsed/);
  assert.match((await box.aegis("hook", "run", "pre-tool", "--host", "claude-code", { stdin: "{}" })).stdout, /"deny"/);
  await box.commit(policy({ one: {}, two: { who: { hosts: ["claude-code"] } } }));
  await assertDenied(agent.write("a.txt", ""), /Several profiles match/);
  await box.commit(policy({ one: { who: { users: ["someone-else"] } } }));
  box.env.USER = "someone-else";
  await assertDenied(new Agent(box, { session_id: "new" }).before("ls"), /No profile matches/);
  await box.commit({ [PATH]: '{"v": 1, "profile": {}}' });
  await assertDenied(agent.before("ls"), /not a valid policy/);
});

sandboxTest("tools, commands and the budget are the profile's", async (box) => {
  const agent = await under(box, {
    tools: { "mcp__*": "deny", WebFetch: "ask" },
    commands: { allow: ["git", "uv run pytest"], deny: ["git push"] },
    budgets: { tool_calls: 6 },
  });
  const call = (tool_name) => agent.send("PreToolUse", { tool_name, tool_input: {} });
  await assertDenied(call("mcp__mail__send"), /policy-tool/);
  assert.equal((await call("WebFetch")).verdict, "ask");
  assert.deepEqual(await agent.before("cd . && timeout 5 git status; uv run pytest -q"), SILENT);
  await assertDenied(agent.before("git -C . push"), /policy-command/);
  await assertDenied(agent.before("git log $(curl x)"), /may not run `curl x`/);
  assert.deepEqual(await call("Grep"), SILENT);
  await assertDenied(call("Grep"), /All 6 tool calls are used/);
});

sandboxTest("a file is edited only as it was last read", async (box) => {
  const agent = await under(box, {}, { "a.txt": "one\n" });
  await assertDenied(agent.edit("a.txt", "one", "two"), /have not read it/);
  await agent.read("a.txt");
  assert.deepEqual(await agent.edit("a.txt", "one", "two"), SILENT);
  box.write({ "a.txt": "two\n" });
  assert.deepEqual(await agent.edit("a.txt", "two", "three"), SILENT);
  box.write({ "a.txt": "three, and the user's\n" });
  await assertDenied(agent.edit("a.txt", "three", "four"), /changed since you read it/);
  await agent.after("cat a.txt");
  assert.deepEqual(await agent.edit("a.txt", "three", "four"), SILENT);
});

sandboxTest("three failures in a row halt writes until a person resumes", async (box) => {
  const agent = await under(box, {});
  await fail(agent, "make test");
  await agent.after("make test");
  await fail(agent, "make test");
  await fail(agent, "make  test");
  assert.deepEqual(await agent.write("a.txt", ""), SILENT);
  assert.match((await fail(agent, "make test")).text, /halted writes/);
  await assertDenied(agent.write("a.txt", ""), /mandate-halted[^]*aegis session resume h\w+/);
  await assertDenied(agent.before("python fix.py"), /mandate-halted/);
  await assertDenied(agent.before("git -C . diff > a.txt"), /mandate-halted/);
  assert.deepEqual(await agent.before("git diff 2>&1 | timeout 5 head"), SILENT);
  await assertDenied(agent.before("aegis session resume"), /person-only/);
  assert.equal((await box.aegis("session", "resume")).code, 2);
  assert.equal((await box.atTerminal(["session", "resume"])).code, 0);
  assert.deepEqual(await agent.write("a.txt", ""), SILENT);
});

sandboxTest("where a host reports no exit code, aegis run counts", async (box) => {
  const agent = await under(box, {});
  const tool_input = { command: "aegis run -- sh -c 'exit 2'", run_in_background: true };
  for (let count = 0; count < 3; count++) {
    await box.aegis("run", "--", "sh", "-c", "exit 2");
    await agent.send("PostToolUse", { tool_name: "Bash", tool_input });
  }
  await assertDenied(agent.write("a.txt", ""), /mandate-halted/);
  assert.equal(await box.git("status", "--porcelain"), "");
});

sandboxTest("an edit outside the agent's lane is denied", async (box) => {
  const agent = await under(box, {});
  assert.equal((await box.aegis("team", "claim", "api", "--paths", "api/**")).code, 0);
  assert.deepEqual(await agent.write("api/a.txt", ""), SILENT);
  await assertDenied(agent.write("web/a.txt", ""), /the lane api/);
});

sandboxTest("a session gets one profile and a scrubbed environment, and revoking ends it", async (box) => {
  await box.commit(policy({ docs: { paths: ["docs/**"] }, code: {}, ci: { who: { where: "ci" } } }));
  assert.equal((await box.json("session", "start", "--", "sh", "-c", "exit")).reason, "ambiguous_profile");
  assert.equal((await box.json("session", "start", "--profile", "ci", "--", "sh", "-c", "exit")).reason, "no_profile");
  const { env, ended } = await launch(box, "--profile", "docs", "--env", "WANTED");
  assert.deepEqual([env.API_TOKEN, env.WANTED], [undefined, "yes"]);
  box.env.AEGIS_MANDATE = env.AEGIS_MANDATE;
  const agent = new Agent(box);
  assert.deepEqual(await agent.write("docs/a.md", ""), SILENT);
  await assertDenied(new Agent(box, { cwd: box.home }).write(`${box.home}/a.txt`, ""), /policy-scope/);
  assert.deepEqual((await box.json("session", "list")).sessions.map(({ status, profile }) => [status, profile]), [[
    "live",
    "docs",
  ]]);
  await box.aegis("session", "revoke", env.AEGIS_MANDATE);
  const { code, stderr } = await ended;
  assert.deepEqual([code > 0, /was revoked/.test(stderr)], [true, true]);
  await assertDenied(agent.before("ls"), /mandate is over: revoked/);
});

sandboxTest("a mandate ends with its time, and with the policy that it was issued under", async (box) => {
  await box.commit(policy({ default: { ttl_s: 2 } }));
  assert.match((await (await launch(box)).ended).stderr, /expired/);
  await box.commit(policy({ default: {} }));
  const { env, ended } = await launch(box);
  await box.commit(policy({ default: { ttl_s: 9000 } }));
  box.env.AEGIS_MANDATE = env.AEGIS_MANDATE;
  await assertDenied(new Agent(box).before("ls"), /policy has changed/);
  await box.aegis("session", "revoke");
  await ended;
});

sandboxTest("aegis_session reports and narrows, and cannot loosen", async (box) => {
  const agent = await under(box, { paths: ["docs/**"] });
  await agent.before("ls");
  await withClient(box, {}, async (callTool) => {
    const call = (request) => callTool("aegis_session", request);
    assert.equal((await call({ narrow: ["docs/api/**"] })).profile, "default");
    await call({ narrow: ["**"] });
    assert.deepEqual(await agent.write("docs/api/a.md", ""), SILENT);
    await assertDenied(agent.write("docs/a.md", ""), /narrowed itself/);
    await assertDenied(agent.write("a.md", ""), /policy-scope/);
    for (const status of ["live", "live", "halted"]) {
      assert.equal((await call({ failed_attempt: "fix the build" })).status, status);
    }
  });
});
