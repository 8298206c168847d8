import assert from "node:assert/strict";
import { NO_EVAL } from "../support/sandbox.ts";
import { CODEX as host, CODEX_CODE_MODE, CODEX_TOKEN_LIMIT } from "./drivers.ts";
import { hostTest } from "./host_box.ts";
import * as scenario from "./scenarios.ts";

const { APP, finish, LINE, step } = scenario;

scenario.testWithoutAegis(host);
scenario.testUndo(host);

hostTest(host, "a session after aegis init", async (box, t) => {
  await scenario.setUp(box, { ...NO_EVAL, ...scenario.SCOPED_RULES });
  const steps = [
    ...scenario.guardedSteps(box),
    ...scenario.stopSteps(box),
    ...scenario.scanSteps(box),
    { ...host.shell("true"), inputTokens: 2 * CODEX_TOKEN_LIMIT },
    step("read again", host.read(box.path(APP))),
    finish("end"),
  ];
  const session = await box.session(steps, { watch: scenario.WATCHED });

  await scenario.assertGuarded(box, session, t);
  await scenario.assertStopGate(session, t);
  await scenario.assertScanCounts(session, t);
  await scenario.assertRulesReturn(session, t);
  await t.step("clean work may stop", () => assert.equal(session.requests.length, steps.length));
});

hostTest(host, "aegis run meets require_run from inside the sandbox", async (box) => {
  await scenario.setUp(box, scenario.LINTED);
  const steps = [
    step("probe", host.shell("touch .git/probe ~/probe")),
    host.read(box.path(APP)),
    host.edit(box.path(APP), LINE.first, LINE.good),
    finish("early stop"),
    step("run", host.shell("aegis run -- sh lint.sh")),
    finish("end"),
  ];
  const session = await box.session(steps);

  assert.ok(!box.exists(".git/probe") && !box.exists(`${box.home}/probe`), "commands ran outside Codex's sandbox");
  assert.match(session.toldAfter("early stop"), /your changes are not finished.*sh lint\.sh/s);
  assert.match(session.toldAfter("run"), /lint-passed/);
  assert.equal(session.requests.length, steps.length, session.output);
});

hostTest(CODEX_CODE_MODE, "a session in code mode", async (box, t) => {
  await scenario.setUp(box, NO_EVAL);
  await scenario.assertGuarded(box, await box.session(scenario.guardedSteps(box), { watch: [APP] }), t);
});
