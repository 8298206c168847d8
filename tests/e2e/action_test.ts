import assert from "node:assert/strict";
import { parse } from "yaml";
import { readyToInstall, standIn } from "../support/release.ts";
import { NO_EVAL, PROJECT, sandboxTest } from "../support/sandbox.ts";

const [STEP] = parse(Deno.readTextFileSync(`${PROJECT}/action.yml`)).runs.steps;

sandboxTest("the action installs an archive, and fails only the pull request that breaks a rule", async (box) => {
  assert.doesNotMatch(STEP.run, /\$\{\{/);
  const real = `${box.base}/real-aegis`;
  Deno.copyFileSync(box.program, real);
  readyToInstall(box);
  const env = {
    ...Object.fromEntries(Object.keys(STEP.env).map((name) => [name, ""])),
    INPUT_ARCHIVE: await standIn(box, "5.0.0", { script: `#!/bin/sh\nexec '${real}' "$@"\n` }),
    INPUT_WORKSPACE: ".",
    BASE_BRANCH: "main",
    GITHUB_ACTION_PATH: PROJECT,
    GITHUB_PATH: `${box.base}/path`,
    RUNNER_TEMP: `${box.base}/runner temp`,
  };
  const step = (more = {}) => box.run(["bash", "-ec", STEP.run], { env: { ...env, ...more } });
  await box.commit(NO_EVAL);
  await box.commit({ "old.js": "app.get((req) => eval(req.query.text));\n" });
  await box.addRemote();
  await box.git("checkout", "-qb", "feature");
  await box.commit({ "app.py": "total = 1\n" });
  const passed = await step();
  assert.equal(passed.code, 0, passed.output);
  assert.equal(box.read(env.GITHUB_PATH), `${env.RUNNER_TEMP}/aegis-bin\n`);
  assert.equal((await step({ BASE_BRANCH: "", IS_WORK_BRANCH: "true", OTHER_DEFAULT_BRANCH: "main" })).code, 0);
  await box.commit({ "app.py": "total = eval(text)\n" });
  const push = { BASE_BRANCH: "", PUSHED_OVER: await box.git("rev-parse", "main") };
  for (const more of [{}, { BASE_BRANCH: "" }, push, { ...push, IS_WORK_BRANCH: "true" }]) {
    const failed = await step(more);
    assert.equal(failed.code, 1, failed.output);
    assert.match(failed.stdout, /::error .*file=app\.py/);
  }
  await box.commit({ "app.py": null, [Object.keys(NO_EVAL)[0]]: null });
  assert.match((await step(push)).stdout, /^::error .*Weakened \(deleted\)/m);
  assert.equal((await step({ INPUT_BASE: "no such $(branch)" })).code, 2);
});
