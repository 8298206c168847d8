// Before the commit or CI refuses a weakening, every check warns of it, and only while it has yet to pass them.
import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

const [RULE_FILE] = Object.keys(NO_EVAL);
const NO_EXIT = rule("no-exit", { target_paths: ["src/**"], forbid_ast: { calls: ["exit"] } });
const [NO_EXIT_FILE] = Object.keys(NO_EXIT);

async function weakenings(box, ...args) {
  const { findings } = await box.json("check", ...args);
  return findings.filter(({ check }) => check === "weakening");
}

async function weakened(box, ...args) {
  return (await weakenings(box, ...args)).map(({ severity, rule }) => `${severity} ${rule}`);
}

async function onTopicBranch(box, files = {}) {
  await box.commit({ ...NO_EVAL, "app.py": "x = 1\n", ...files });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
}

sandboxTest("with no remote a check says that the commit will be refused, and after it says nothing", async (box) => {
  await box.commit({ ...NO_EVAL, "app.py": "x = 1\n" });
  box.write({ [RULE_FILE]: null });
  for (const flags of [[], ["--record"]]) {
    const [{ severity, help }] = await weakenings(box, ...flags);
    assert.equal(severity, "warning");
    assert.match(help, /commit will be refused/);
  }
  await box.git("add", "-A");
  assert.deepEqual(await weakened(box, "--hook"), ["error no-eval"]);
  await box.git("commit", "-qm", "Drop the rule");
  assert.deepEqual(await weakened(box), []);
});

sandboxTest("a weakening is no longer reported once it is merged", async (box) => {
  await onTopicBranch(box);
  await box.commit({ [RULE_FILE]: null });
  assert.match((await weakenings(box))[0].help, /CI will want this approved/);
  await box.git("push", "-q", "origin", "topic:main");
  assert.deepEqual(await weakened(box), []);
});

sandboxTest("dropping a rule that only this branch has weakens nothing", async (box) => {
  await onTopicBranch(box);
  await box.commit(NO_EXIT);
  await box.stage({ [NO_EXIT_FILE]: null });
  assert.deepEqual(await weakened(box), []);
  assert.deepEqual(await weakened(box, "--hook"), []);
});

sandboxTest("named files show their own weakenings only", async (box) => {
  await onTopicBranch(box, NO_EXIT);
  box.write({ [RULE_FILE]: null, ...rule("no-exit", { target_paths: ["src/a/**"], forbid_ast: { calls: ["exit"] } }) });
  assert.deepEqual(await weakened(box, NO_EXIT_FILE), ["warning no-exit"]);
  assert.deepEqual(await weakened(box, "app.py"), []);
});

sandboxTest("a rule that a sparse checkout leaves out is not deleted, and a move out of reach is seen", async (box) => {
  const inPackage = { [`pkg/${RULE_FILE}`]: NO_EVAL[RULE_FILE] };
  await onTopicBranch(box, { ...NO_EXIT, ...inPackage, "src/a.py": "x = 2\n" });
  await box.git("sparse-checkout", "set", ".aegis", "src");
  await box.git("mv", "src/a.py", "a.py");
  assert.deepEqual(await weakened(box), ["warning no-exit"]);
});

sandboxTest("the stop gate tells an agent of each of its own weakenings once", async (box) => {
  await onTopicBranch(box, { ...NO_EXIT, ".aegis/config.json": "{}" });
  box.write({ [RULE_FILE]: null });
  const agent = new Agent(box);
  await agent.start();
  await agent.calls({ [NO_EXIT_FILE]: null });
  const { verdict, text } = await agent.stop();
  assert.equal(verdict, "continue");
  assert.match(text, /warning no-exit: Weakened \(deleted\)/);
  assert.doesNotMatch(text, /no-eval/, "the user deleted that one");
  assert.deepEqual(await agent.stop(true), SILENT);

  await agent.calls({ ".aegis/config.json": '{"observe": true}' });
  const later = await agent.stop();
  assert.match(later.text, /warning observe: Weakened/);
  assert.doesNotMatch(later.text, /no-exit/);
});
