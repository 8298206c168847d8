// Each limit of docs/limits.md is refused in words. The commands here are data: none is ever run.
import assert from "node:assert/strict";
import { listFiles } from "../../src/system/files.ts";
import { Agent } from "../support/agent.ts";
import { exchange, INITIALIZE, request, withClient } from "../support/mcp.ts";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

const MIB = 2 ** 20;

sandboxTest("files, rules and config past their limits are reported", async (box) => {
  await box.commit({ ...NO_EVAL, ...rule("no-todo", { target_paths: ["*.txt"], forbid_text: ["TODO"] }) });
  box.write({
    "big.py": "x = 1\n".repeat(MIB / 2),
    "big.txt": "words\n".repeat(MIB),
    ".aegis/config.json": `{"v": 1}${" ".repeat(70_000)}`,
    ...rule("long", {}, "words\n".repeat(MIB / 8)),
    ...rule("deep", { more: JSON.parse("[".repeat(25) + "]".repeat(25)) }),
  });
  const { code, findings } = await box.json("check", "big.py", "big.txt", "--strict");
  const errors = findings.filter(({ severity }) => severity === "error").map((one) => `${one.path} ${one.message}`);
  assert.equal(code, 1);
  for (const said of [/big.py .*2 MiB/, /big.txt .*5 MiB/, /json .*64 KiB/, /long.md .*512 KiB/, /deep.md .*20 deep/]) {
    assert.match(errors.join("\n"), said);
  }
});

sandboxTest("too many rule files are an error, and the reviewed rules still hold", async (box) => {
  await box.commit(NO_EVAL);
  for (let n = 0; n < 10_000; n++) Deno.createSync(box.path(`.aegis/rules/invariants/r${n}.md`)).close();
  box.write({ "app.py": "eval(x)\n" });
  const { findings } = await box.json("check", "app.py");
  const errors = findings.filter(({ severity }) => severity === "error");
  assert.deepEqual(errors.map(({ check }) => check), ["rule_load", "forbid_ast"]);
  assert.match(errors[0].message, /over 10,000 rule files/);
});

sandboxTest("a hook denies a call that is too large, and says so when it is too late for that", async (box) => {
  await box.commit(NO_EVAL);
  const agent = new Agent(box);
  const huge = "a".repeat(64 * MIB);
  const answer = async (reply) => Object.values(await reply).join(": ");
  assert.match(await answer(agent.write("app.py", huge)), /^deny: .*over 64 MiB/);
  assert.match(await answer(agent.after(huge)), /^pass: Aegis did not check this: .*over 64 MiB/);
  assert.match(await answer(agent.before(`echo ${huge.slice(0, 2 * MIB)}`)), /^deny: .*over 2 MiB/);
  assert.equal(await answer(agent.before(`echo ${huge.slice(0, MIB / 2)}`)), "pass: ");
  assert.match(await answer(agent.before(`${"nice ".repeat(30)}ls`)), /^pass: Aegis did not check .*too deeply/);

  await box.commit({ ".aegis/config.json": '{"v": 1, "observe": true}' });
  assert.match(await answer(agent.before(`echo ${huge.slice(0, 2 * MIB)}`)), /^pass: Aegis did not check .*2 MiB/);
});

sandboxTest("the MCP server refuses a message that is too long, and answers the next", async (box) => {
  const replies = await exchange(box, [request(1, "ping", { text: "a".repeat(8 * MIB) }), INITIALIZE]);
  assert.match(replies[0].error.message, /longer than 8 MiB/);
  assert.ok(replies[1].result.serverInfo);
});

sandboxTest("scans that no hook claims do not pile up", async (box) => {
  await box.commit(NO_EVAL);
  await withClient(box, {}, async (call) => {
    for (let n = 0; n < 5; n++) await call("aegis_scan", { files: [`m${n}.py`] });
  });
  assert.equal(listFiles(box.path(".git/aegis/agents/root/scans")).length, 1);
});
