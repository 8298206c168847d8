// `aegis init --ci`, and the scripts of the workflow that it writes.
import assert from "node:assert/strict";
import { parse } from "yaml";
import { sandboxTest } from "../support/sandbox.ts";

const PATH = ".github/workflows/aegis.yml";
const init = (box, ...flags) => box.json("init", "--yes", "--no-hooks", "--ci", ...flags);
const RELEASES = ["--releases", "https://example.com/releases/"];

/** Runs one step as the runner would, and gives its exit code and outputs. */
async function runStep(box, name, env) {
  const { run } = parse(box.read(PATH)).jobs.aegis.steps.find((step) => step.name === name);
  const GITHUB_OUTPUT = `${box.base}/output`;
  box.write({ [GITHUB_OUTPUT]: "" });
  const runner = { GITHUB_OUTPUT, RUNNER_TEMP: box.base, WORKSPACE: ".", BASE_BRANCH: "", PUSHED_OVER: "" };
  return {
    ...await box.run(["bash", "-e", "-c", run], { env: { ...runner, ...env } }),
    outputs: box.read(GITHUB_OUTPUT),
  };
}

sandboxTest("the workflow is pinned, can write only in its upload job, and needs a place to get Aegis", async (box) => {
  assert.equal((await init(box)).reason, "no_release_location");
  assert.equal(box.exists(".aegis"), false);
  await init(box, ...RELEASES);
  const { jobs, permissions } = parse(box.read(PATH));
  const uses = Object.values(jobs).flatMap(({ steps }) => steps.flatMap((step) => step.uses ?? []));
  assert.deepEqual([uses.length, uses.filter((action) => !/@[0-9a-f]{40}$/.test(action))], [4, []]);
  assert.deepEqual([permissions, Object.values(jobs.aegis.permissions)], [{}, ["read", "read"]]);
  assert.deepEqual(jobs.aegis.steps.filter(({ run }) => run?.includes("${{")), []);
  const { version } = await box.json("--version");
  assert.deepEqual(jobs.aegis.steps[2].env, { AEGIS_SOURCE: "https://example.com/releases", AEGIS_VERSION: version });
});

sandboxTest("an edited workflow is replaced only by force, and removed only by hand", async (box) => {
  await init(box, ...RELEASES);
  assert.equal((await init(box, ...RELEASES)).outcome, "unchanged");
  assert.match((await init(box, "--git", "https://token@example.com/aegis.git")).error, /password or token/);
  assert.match((await init(box, "--git", "URL")).error, /URL is not a URL/);
  await init(box, "--git", "ssh://git@example.com/aegis.git");
  box.write({ [PATH]: `${box.read(PATH)}# ours\n` });
  assert.equal((await init(box, ...RELEASES)).reason, "edited_workflow");
  await box.aegis("uninstall", "--yes", "--purge");
  assert.match(box.read(PATH), /git clone[^]*# ours/);
  await init(box, ...RELEASES, "--force");
  await box.aegis("uninstall", "--yes", "--purge");
  assert.equal(box.exists(PATH), false);
});

sandboxTest("its scripts judge a pull request, a merge queue's entry and a push", async (box) => {
  await init(box, ...RELEASES);
  await box.commit({});
  await box.addRemote();
  const before = await box.git("rev-parse", "HEAD");
  const queued = {
    GITHUB_EVENT_NAME: "merge_group",
    GITHUB_SHA: before,
    GITHUB_REF: `refs/heads/gh-readonly-queue/main/pr-42-${before}`,
  };
  assert.equal((await runStep(box, "Choose the commit", queued)).outputs, "ref=refs/pull/42/head\n");

  await box.commit({ "ok.py": "x = 1\n" });
  assert.equal((await runStep(box, "Check", { BASE_BRANCH: "refs/heads/main" })).code, 0);
  await box.commit({ "bad.py": "eval(x)\n" });
  for (const event of [{ BASE_BRANCH: "main" }, { PUSHED_OVER: before }, { PUSHED_OVER: "0".repeat(40) }]) {
    const { code, stdout, outputs } = await runStep(box, "Check", event);
    assert.deepEqual([code, outputs], [1, `head=${await box.git("rev-parse", "HEAD")}\n`]);
    assert.match(stdout, /^::error file=bad\.py/m);
    assert.equal(JSON.parse(box.read(`${box.base}/aegis.sarif`)).runs[0].results[0].ruleId, "no-eval");
  }
});
