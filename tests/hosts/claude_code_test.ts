import assert from "node:assert/strict";
import { NO_EVAL } from "../support/sandbox.ts";
import { CLAUDE_CODE as host } from "./drivers.ts";
import { hostTest } from "./host_box.ts";
import * as scenario from "./scenarios.ts";

const { APP, finish, RULE_TEXT, step } = scenario;

scenario.testWithoutAegis(host);
scenario.testUndo(host);

hostTest(host, "a session after aegis init", async (box, t) => {
  await scenario.setUp(box, { ...NO_EVAL, ...scenario.SCOPED_RULES });
  const steps = [
    ...scenario.guardedSteps(box),
    ...scenario.stopSteps(box),
    ...scenario.scanSteps(box),
    finish("end of turn"),
    // Claude Code offers its tools when it asks for a summary, too.
    { text: "<summary>The parser was edited.</summary>" },
    step("read again", host.read(box.path(APP))),
    finish("end"),
  ];
  const session = await box.session(steps, {
    watch: scenario.WATCHED,
    prompts: ["Do the task.", "/compact", "Go on."],
  });

  await scenario.assertGuarded(box, session, t);
  await scenario.assertStopGate(session, t);
  await scenario.assertScanCounts(session, t);
  await scenario.assertRulesReturn(session, t);
  await t.step("clean work may stop", () => assert.equal(session.requests.length, steps.length));
});

hostTest(host, "subagents, failed commands and required runs", async (box, t) => {
  await scenario.setUp(box, { ...NO_EVAL, ...scenario.LINTED });
  const task = {
    description: "Read",
    prompt: "Read the parser.",
    subagent_type: "general-purpose",
    run_in_background: false,
  };
  const steps = [
    host.read(box.path(APP)),
    { tool: "Agent", input: task },
    step("subagent reads", host.read(box.path(APP))),
    finish("subagent ends"),
    step("failed command", host.shell(`sed -i 's/return x/return eval(x)/' ${APP}; exit 3`)),
    host.shell(`sed -i s/eval/int/ ${APP}`),
    finish("early stop"),
    host.shell("sh lint.sh"),
    finish("end"),
  ];
  const session = await box.session(steps);

  await t.step("a subagent gets the rules that its parent has seen", () => {
    assert.doesNotMatch(session.contextAt("subagent reads"), RULE_TEXT);
    assert.match(session.toldAfter("subagent reads"), RULE_TEXT);
  });
  await t.step("what a failed command wrote is reported", () => {
    assert.match(session.toldAfter("failed command"), /that command left files breaking the rules/);
  });
  await t.step("a command that the hook saw pass meets require_run", () => {
    assert.match(session.toldAfter("early stop"), /your changes are not finished.*sh lint\.sh/s);
    assert.equal(session.requests.length, steps.length);
  });
});

hostTest(host, "a call that was not permitted ends when the transcript says so", async (box) => {
  await scenario.setUp(box, NO_EVAL);
  // This hook stands for the user, who saves a file between two calls. The host writes its log a little late.
  const saves = { matcher: "Read", hooks: [{ type: "command", command: "sleep 0.5; echo 'eval(mine)' >mine.py" }] };
  const settings = { permissions: { ask: ["Bash(touch:*)"] }, hooks: { PostToolUse: [saves] } };
  box.write({ ".claude/settings.local.json": JSON.stringify(settings) });
  const steps = [host.shell("touch never.txt"), host.read(box.path(APP)), host.shell("mkdir out"), finish("end")];
  assert.equal((await box.session(steps)).requests.length, steps.length);
  const { points } = await box.json("undo");
  assert.deepEqual(points.map(({ call, files }) => [call, files]), [["after the end of touch never.txt", ["mine.py"]]]);
});
