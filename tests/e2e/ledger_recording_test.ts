import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { LEDGER, ledgerRows } from "../support/ledger.ts";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

const NO_PRINT = rule("no-print", { type: "trap", forbid_text: ["print\\("], target_paths: ["*.py"] });

/** Each block as `moment path outcome`. */
function story(box) {
  const rows = ledgerRows(box);
  return rows.filter(({ event }) => event === "block").map(({ key, moment, path = "-" }) => {
    const outcomes = rows.filter((row) => row.event === "resolution" && row.key === key).map((row) => row.outcome);
    return `${moment} ${path} ${outcomes.join() || "open"}`;
  });
}

async function started(box) {
  await box.commit({ ...NO_EVAL, ...NO_PRINT, "app.py": "x = 1\n" });
  const agent = new Agent(box, { session_id: "private-session-id" });
  await agent.start();
  await agent.read("app.py");
  return agent;
}

sandboxTest("scans and deliveries are exposures; passes and what-ifs record nothing", async (box) => {
  const agent = await started(box);
  await box.aegis("scan", "app.py", "b.py");
  const before = box.read(LEDGER);
  assert.deepEqual(ledgerRows(box).map(({ via, rules, files, host }) => [via, rules, files, host]), [
    ["hook", ["no-eval", "no-print"], 1, "claude-code"],
    ["cli", ["no-eval", "no-print"], 2, undefined],
  ]);
  await agent.write("app.py", "x = 2\n");
  await agent.stop();
  await box.stage({ "bad.py": "eval(x)\n" });
  assert.equal((await box.aegis("check")).code, 1);
  assert.equal((await box.aegis("hook", "test", "--command", "git push --force origin main")).code, 1);
  assert.equal(box.read(LEDGER), before);
});

sandboxTest("each denied edit or command is one block, with what followed and none of its text", async (box) => {
  const agent = await started(box);
  const secret = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5";
  await Promise.all([1, 2, 3].map((n) => agent.write("app.py", `eval(confidential${n})\n`)));
  await agent.write("app.py", "x = 2\n");
  await agent.write("b.py", "print(confidential)\n");
  await agent.write("b.py", "print(confidential)  # aegis: allow[no-print] a script\n");
  box.write({ "b.py": "print(confidential)  # aegis: allow[no-print] a script\n" });
  await agent.write("c.txt", `token = "${secret}"\n`);
  const [, ticket] = /aegis allow (\w+)/.exec((await agent.write("d.py", "eval(confidential)\n")).text);
  await box.atTerminal(["allow", ticket], { stdin: "y\n" });
  for (const _ of [1, 2]) await agent.before(`git push --force https://${secret}@example.com/confidential main`);
  await agent.stop();
  assert.deepEqual(story(box), [
    "edit app.py fixed",
    "edit b.py suppressed",
    "edit c.txt abandoned",
    "edit d.py overridden",
    "command - abandoned",
  ]);
  assert.doesNotMatch(box.read(LEDGER), /confidential|ghp_|--force|eval\(|private-session-id/);
});

sandboxTest("a continued stop is one block until the work is fixed", async (box) => {
  const agent = await started(box);
  await agent.calls({ "app.py": "eval(x)\n" });
  for (const again of [false, true]) assert.equal((await agent.stop(again)).verdict, "continue");
  assert.deepEqual(story(box), ["stop app.py open"]);
  box.write({ "app.py": "int(x)\n" });
  await agent.stop(true);
  assert.deepEqual(story(box), ["stop app.py fixed"]);
});

sandboxTest("a refused commit is settled by the next one", async (box) => {
  await box.commit(NO_EVAL);
  await box.stage({ "a.py": "eval(a)\n", "b.py": "eval(b)\n", "c.py": "eval(c)\n", "d.py": "eval(d)\n" });
  for (const _ of [1, 2]) assert.equal((await box.aegis("check", "--hook")).code, 1);
  await box.git("commit", "--no-verify", "-m", "Go around", "d.py");
  await box.stage({ "a.py": "int(a)\n", "b.py": "eval(b)  # aegis: allow[no-eval] trusted\n", "c.py": null });
  assert.equal((await box.aegis("check", "--hook")).code, 0);
  const outcomes = ["a.py fixed", "b.py suppressed", "c.py abandoned", "d.py overridden"];
  assert.deepEqual(story(box), outcomes.map((outcome) => `commit ${outcome}`));
});

sandboxTest("scans and denials stand where the ledger cannot be written", async (box) => {
  box.write({ ".git/aegis/ledger": "not a folder" });
  const agent = await started(box);
  assert.equal((await box.aegis("scan", "app.py")).code, 0);
  assert.match((await agent.write("app.py", "eval(x)\n")).text, /^Aegis denied this edit/);
});
