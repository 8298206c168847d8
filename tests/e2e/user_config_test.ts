// `~/.aegis/config.json`, as people mistype it.
import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

const configure = (box, text) => box.write({ [`${box.home}/.aegis/config.json`]: text });

sandboxTest("a wrong value in the user's config is named with its line", async (box) => {
  await box.commit({ ".aegis/config.json": '{"v": 1}' });
  await box.stage({ "a.py": "x = 1\n" });
  const CASES = [
    ['{"scanners": {\n"ruff": {"severity": "loud"}}}', /config\.json:2 .*scanners\.ruff\.severity cannot be "loud"/],
    ['{"scanners": [],\n\n"tests": {"command": []}}', /config\.json:3 .*tests\.command cannot be empty/],
    ['{"scanners": [],\n"tests": {"languages": {"go": {"command": 1}}}}', /:2 .*languages\.go\.command cannot be 1/],
    ['{"scanners": "ruff"}', /config\.json:1 .*scanners cannot be "ruff"/],
  ];
  for (const [text, message] of CASES) {
    configure(box, text);
    const { error, reason } = await box.json("check", "--hook");
    assert.match(error, message);
    assert.equal(reason, "bad_user_config");
  }
});

sandboxTest("a broken user config stops a check, and leaves an agent guarded", async (box) => {
  await box.commit(NO_EVAL);
  configure(box, '{"scanners": [],,}');
  assert.equal((await box.aegis("check")).code, 2);
  const agent = new Agent(box);
  assert.match((await agent.start()).text, /config\.json/);
  assert.equal((await agent.before("rm -rf ~")).verdict, "deny");
  await agent.before("make");
  box.write({ "a.py": "eval(x)\n" });
  assert.equal((await agent.stop()).verdict, "continue");
});

sandboxTest("a misspelt section of the user's config warns at every check", async (box) => {
  await box.commit({ ".aegis/config.json": '{"v": 1}' });
  await box.stage({ "a.py": "x = 1\n" });
  configure(box, '{"v": 1, "notes": "mine",\n"scaners": ["ruff"]}');
  const { findings } = await box.json("check", "--hook");
  assert.deepEqual(findings.map(({ severity, line, help }) => `${line} ${severity}: ${help}`), [
    '2 warning: Did you mean "scanners"?',
  ]);
});
