// The ways around a mandate, and the other doors that must agree with its hooks.
import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { withClient } from "../support/mcp.ts";
import { places, sandboxTest } from "../support/sandbox.ts";

const PATH = ".aegis/policy.json";
const policy = (profiles) => ({ [PATH]: JSON.stringify({ v: 1, profiles }) });

async function under(box, profile, files = {}) {
  await box.commit({ ...policy({ default: profile }), ...files });
  return new Agent(box);
}

async function assertDenied(reply, pattern) {
  const { verdict, text } = await reply;
  assert.equal(verdict, "deny", text);
  assert.match(text, pattern);
  return text;
}

const fail = (agent) =>
  agent.send("PostToolUseFailure", { tool_name: "Bash", tool_input: { command: "make" }, error: "Exit code 2\n" });

sandboxTest("an agent cannot change what its authority rests on", async (box) => {
  const organisation = box.env.AEGIS_ORG_POLICY = `${box.base}/org/bounds.json`;
  box.write({ [organisation]: '{"v": 1}' });
  const agent = await under(box, { guards: { read_before_edit: false } });
  for (const path of [PATH, organisation, `${box.home}/.aegis/config.json`, `${box.home}/.aegis/mandates/a/calls`]) {
    assert.doesNotMatch(await assertDenied(agent.write(path, "{}"), /policy-self/), /aegis allow/);
  }
  const commands = [
    `echo {} > ${PATH}`,
    `mv ${box.base}/org x`,
    "rm ~/.aegis/mandates/*/journal.jsonl",
    "rm -r .aegis/*",
  ];
  for (const command of [...commands, "echo > ~/.aegis/mandates/$ID/calls"]) {
    await assertDenied(agent.before(command), /policy-self/);
  }
  assert.deepEqual(await agent.before(`cp ${PATH} draft.json; rm -f *.log "$OUT"; touch .`), SILENT);
});

sandboxTest("a command may be listed by its path, and a shell's own can be denied", async (box) => {
  const agent = await under(box, {
    commands: { allow: ["./scripts/test.sh", "deploy.sh", "git"], deny: ["./deploy.sh", "export", "git push"] },
  });
  assert.deepEqual(await agent.before("echo go; ./scripts/test.sh -q; git -C . stash push"), SILENT);
  for (const command of ["./deploy.sh", "export A=1", "git -C . push"]) {
    await assertDenied(agent.before(command), /policy-command/);
  }
});

sandboxTest("the stop gate raises what the agent changed out of scope, and nothing else", async (box) => {
  const agent = await under(box, { paths: ["docs/**"] }, { "a.txt": "", "users.txt": "" });
  box.write({ "users.txt": "the user's own\n" });
  await agent.start();
  const [, ticket] = /aegis allow (\w+)/.exec((await agent.write("granted.txt", "x")).text);
  await box.atTerminal(["allow", ticket], { stdin: "y\n" });
  assert.equal((await agent.write("granted.txt", "x")).verdict, "pass");
  await agent.calls({ "a.txt": "generated\n", "docs/a.md": "Hello\n", "granted.txt": "x" });
  const { verdict, text } = await agent.stop();
  assert.deepEqual([verdict, text.match(/^\S+(?=: policy-scope)/gm)], ["continue", ["a.txt"]]);
  assert.deepEqual(await agent.calls({ "a.txt": "" }, "git restore a.txt"), SILENT);
  assert.deepEqual(await agent.stop(true), SILENT);
});

sandboxTest("reads and failures count outside the workspace too", async (box) => {
  const agent = await under(box, {});
  const note = `${box.base}/note.txt`;
  box.write({ [note]: "one\n" });
  await agent.read(note);
  assert.deepEqual(await agent.edit(note, "one", "two"), SILENT);

  const input = { session_id: "s", cwd: box.base, hook_event_name: "PostToolUseFailure", tool_name: "Bash" };
  box.write({ [note]: JSON.stringify({ ...input, tool_input: { command: "make" }, error: "Exit code 2\n" }) });
  const script = `for n in 1 2 3; do aegis hook run post-tool --host claude-code <${note}; done`;
  assert.match((await box.aegis("session", "start", "--", "sh", "-c", script)).stdout, /halted writes/);
});

sandboxTest("a halt reaches other servers' tools and linked work trees, and status shows it", async (box) => {
  const agent = await under(box, {});
  await box.git("worktree", "add", "-q", `${box.base}/linked`);
  await fail(agent);
  assert.deepEqual((await box.json("status")).mandates.map(({ status, strikes }) => [status, strikes]), [["live", 1]]);
  await fail(agent);
  await fail(agent);
  const call = (tool_name) => agent.send("PreToolUse", { tool_name, tool_input: {} });
  await assertDenied(call("mcp__files__write_file"), /mandate-halted/);
  assert.deepEqual(await call("mcp__aegis__aegis_session"), SILENT);
  await assertDenied(new Agent(box, { cwd: `${box.base}/linked` }).write(`${box.base}/linked/a`, ""), /mandate-halted/);
  assert.match((await box.aegis("status")).stdout, /1 live mandate, 1 halted[^]*aegis session resume h\w+/);
});

sandboxTest("a running host meets a shortened time, and a denial with no profile is in the ledger", async (box) => {
  const agent = await under(box, {});
  await agent.before("ls");
  await box.commit(policy({ default: { budgets: { wall_time_s: 0.01 } } }));
  await assertDenied(agent.before("ls"), /mandate is over: expired/);
  await box.commit(policy({ one: {}, two: {} }));
  await assertDenied(agent.before("ls"), /Several profiles/);
  const { rows } = await box.json("log", "show", "--event", "decision");
  assert.deepEqual(rows.flatMap(({ guards }) => guards).sort(), ["mandate-ended", "policy-fault"]);
});

sandboxTest("aegis_check answers for the policy, and uses none of the budget", async (box) => {
  const profile = { paths: ["docs/**"], commands: { deny: ["make"] }, budgets: { tool_calls: 2 } };
  const agent = await under(box, profile, { "docs/a.md": "" });
  await withClient(box, {}, async (callTool) => {
    const ids = async (request) => (await callTool("aegis_check", request)).objections.map(({ id }) => id);
    assert.deepEqual(await ids({ path: "a.txt", content: "" }), ["policy-scope"]);
    assert.deepEqual((await box.json("session", "list")).sessions, []);
    await agent.before("ls");
    assert.deepEqual(await ids({ path: "docs/a.md", content: "Hello\n" }), []);
    assert.deepEqual(await ids({ command: "make" }), ["policy-command"]);
    assert.deepEqual(await agent.before("ls"), SILENT);
    await box.commit(policy({ one: {}, two: {} }));
    assert.deepEqual(await ids({ command: "ls" }), ["policy-fault"]);
  });
});

sandboxTest("a policy that is not yet reviewed says when it takes effect", async (box) => {
  await under(box, {});
  await box.addRemote();
  assert.deepEqual(places(await box.json("check", "--all"), "warning"), []);
  box.write(policy({ default: { paths: ["docs/**"] } }));
  const { code, findings } = await box.json("check");
  assert.deepEqual([code, findings.map(({ message }) => message)], [0, ["This policy takes effect once merged"]]);
});
