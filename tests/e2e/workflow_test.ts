// `aegis init --ci`, and the scripts of the workflow that it writes.
import assert from "node:assert/strict";
import { parse } from "yaml";
import { NO_EVAL, PROJECT, rule, sandboxTest } from "../support/sandbox.ts";

const PATH = ".github/workflows/aegis.yml";
const init = (box, ...flags) => box.json("init", "--yes", "--no-hooks", "--ci", ...flags);
const RELEASES = ["--releases", "https://example.com/releases/"];

/** Runs one step as the runner would, and gives its exit code and outputs. */
async function runStep(box, name, env, cwd) {
  const { run } = parse(box.read(PATH)).jobs.aegis.steps.find((step) => step.name === name);
  const GITHUB_OUTPUT = `${box.base}/output`;
  const GITHUB_STEP_SUMMARY = `${box.base}/summary`;
  box.write({ [GITHUB_OUTPUT]: "", [GITHUB_STEP_SUMMARY]: "" });
  const runner = {
    GITHUB_OUTPUT,
    GITHUB_STEP_SUMMARY,
    RUNNER_TEMP: box.base,
    WORKSPACE: ".",
    BASE_BRANCH: "",
    PUSHED_OVER: "",
  };
  return {
    ...await box.run(["bash", "-e", "-c", run], { cwd, env: { ...runner, ...env } }),
    outputs: box.read(GITHUB_OUTPUT),
    summary: box.read(GITHUB_STEP_SUMMARY),
  };
}

sandboxTest("the workflow is pinned, cannot write where it checks, and needs a place to get Aegis", async (box) => {
  assert.equal((await init(box)).reason, "no_release_location");
  assert.equal(box.exists(".aegis"), false);
  await init(box, ...RELEASES);
  const { on, jobs, permissions } = parse(box.read(PATH));
  assert.deepEqual([on.pull_request.types.includes("edited"), jobs.aegis.if], [true, undefined]);
  const uses = Object.values(jobs).flatMap(({ steps }) => steps.flatMap((step) => step.uses ?? []));
  assert.deepEqual([uses.length, uses.filter((action) => !/@[0-9a-f]{40}$/.test(action))], [4, []]);
  assert.deepEqual([permissions, Object.values(jobs.aegis.permissions)], [{}, ["read", "read"]]);
  assert.deepEqual(jobs.aegis.steps.filter(({ run }) => run?.includes("${{")), []);
  const { version } = await box.json("--version");
  assert.deepEqual(jobs.aegis.steps[2].env, { AEGIS_SOURCE: "https://example.com/releases", AEGIS_VERSION: version });
  assert.deepEqual([jobs.aegis.name, jobs.sarif.steps[1].with.category], ["aegis", "aegis"]);

  box.write({ "web/app/a.txt": "", "web-app/a.txt": "" });
  await init(box, ...RELEASES, "--workspace", "web/app");
  const inner = parse(box.read(".github/workflows/aegis-web-app.yml")).jobs;
  assert.deepEqual([inner.aegis.name, inner.sarif.steps[1].with.category], ["aegis-web-app", "aegis-web-app"]);
  assert.match((await init(box, ...RELEASES, "--workspace", "web-app")).error, /already checks .*web\/app/);
});

sandboxTest("an edited workflow is replaced only by force, and removed only by hand", async (box) => {
  await box.commit({ "a.txt": "" });
  await init(box, ...RELEASES);
  assert.equal((await init(box, ...RELEASES)).outcome, "unchanged");
  assert.match((await init(box, "--git", "https://token@example.com/aegis.git")).error, /password or token/);
  assert.match((await init(box, "--git", "URL")).error, /URL is not a URL/);
  await init(box, "--git", await box.addRemote());
  box.write({ [PATH]: `${box.read(PATH)}# ours\n` });
  assert.equal((await init(box, ...RELEASES)).reason, "edited_workflow");
  await box.aegis("uninstall", "--yes", "--purge");
  assert.match(box.read(PATH), /git clone[^]*# ours/);
  await init(box, ...RELEASES, "--force");
  await box.aegis("uninstall", "--yes", "--purge");
  assert.equal(box.exists(PATH), false);
});

sandboxTest(
  "a workflow of an earlier release, or with a bot's pins, is still ours, and keeps those pins",
  async (box) => {
    const released = Deno.readTextFileSync(`${PROJECT}/tests/data/workflow_v1.yml.txt`);
    const bump = (text, tag) => text.replace(/actions\/checkout@.*/, `actions/checkout@${"a".repeat(40)} # ${tag}`);
    box.write({ [PATH]: bump(released, "v10.0.0").replace("timeout-minutes: 15", "timeout-minutes: 30") });
    assert.equal((await init(box, ...RELEASES)).reason, "edited_workflow");
    box.write({ [PATH]: bump(released, "v10.0.0") });
    await init(box, ...RELEASES);
    assert.match(box.read(PATH), /edited\][^]*checkout@a{40} # v10/);
    box.write({ [PATH]: bump(box.read(PATH), "v1.0.0") });
    await init(box, ...RELEASES);
    assert.doesNotMatch(box.read(PATH), /a{40}/);
    box.write({ [PATH]: bump(box.read(PATH), "v11.0.0") });
    await box.aegis("uninstall", "--yes", "--purge");
    assert.equal(box.exists(PATH), false);
  },
);

sandboxTest("--git pins a commit that the source has", async (box) => {
  const commits = [];
  for (const text of ["1", "2", "3"]) {
    await box.commit({ "a.txt": text });
    commits.push(await box.git("rev-parse", "HEAD"));
  }
  const source = await box.addRemote();
  const pinned = async (...flags) =>
    (await init(box, "--git", source, ...flags)).reason ?? /AEGIS_VERSION: "(.*)"/.exec(box.read(PATH))[1];
  assert.equal(await pinned(), commits[2]);
  await box.git("tag", "-am", "Release", `v${(await box.json("--version")).version}`, commits[1]);
  await box.git("push", "-q", "--tags");
  assert.equal(await pinned(), commits[1]);
  assert.equal(await pinned("--ref", "main"), commits[2]);
  assert.equal(await pinned("--ref", commits[0].slice(0, 10)), commits[0]);
  assert.equal(await pinned("--ref", "1".repeat(40)), "unknown_ref");
  assert.equal((await init(box, "--git", `${box.base}/nothing.git`)).reason, "unreadable_source");
});

sandboxTest("a push passes unless it weakens or breaks a rule, forced or not", async (box) => {
  await box.commit({ "a.txt": "" });
  const remote = await box.addRemote();
  /** Checks it as a runner does: in a fresh clone, with a detached head. */
  const push = async (env) => {
    const PUSHED_OVER = await box.git("rev-parse", "origin/main");
    await box.git("push", "-qf", "origin", "main");
    const WORKSPACE = `${box.base}/${crypto.randomUUID()}`;
    await box.git("clone", "-q", `file://${remote}`, WORKSPACE);
    await box.git("-C", WORKSPACE, "checkout", "-q", "--detach");
    const event = { GITHUB_EVENT_NAME: "push", GITHUB_REF: "refs/heads/main", PUSHED_OVER, ...env };
    return await runStep(box, "Check", event, WORKSPACE);
  };
  const passes = async () => {
    const { code, output } = await push();
    assert.equal(code, 0, output);
  };
  await init(box, ...RELEASES);
  const naming =
    '---\nid: naming\nenforcement: gate\ncommit: {subject: "^feat: ", branch: "^feat/", exempt: []}\n---\nName your work.\n';
  await box.commit({ ...NO_EVAL, ".aegis/rules/gates/naming.md": naming });
  await passes();
  box.write({ "ok.py": "x = 1\n" });
  await box.git("add", "-A");
  await box.git("commit", "-qm", `feat: squash (#7)\n\n* Fix it\n\nAegis-Check: tree=${"1".repeat(40)} exit=0`);
  await passes();
  await box.git("commit", "-q", "--amend", "-m", "feat: reword");
  await passes();

  const sound = await box.git("rev-parse", "HEAD");
  for (const flags of [[], ["--amend"]]) {
    await box.git("reset", "-q", "--hard", sound);
    await box.git("push", "-qf", "origin", "main");
    box.write({ [Object.keys(NO_EVAL)[0]]: null, "bad.py": "eval(x)\n" });
    await box.git("add", "-A");
    await box.git("commit", "-qm", "feat: evaluate", ...flags);
    const { code, stdout, summary } = await push();
    assert.equal(code, 1, stdout);
    assert.match(stdout, /^::error .*Weakened \(deleted\)/m);
    assert.match(summary, /bad\.py:1/);
  }
  const { stdout, summary } = await push({ PUSHED_OVER: "1".repeat(40) });
  for (const text of [stdout, summary]) assert.match(text, /cannot be fetched/);
});

sandboxTest("a first or forced push fails on new security findings, and not on old ones", async (box) => {
  const risky = (name) => ({ [`${name}.py`]: `def ${name}(request):\n    return eval(request.args["${name}"])\n` });
  await box.commit(risky("old"));
  await init(box, ...RELEASES);
  await box.commit({ "early.txt": "alpha\n" });
  await box.commit(rule("words", { forbid_text: ["alpha"], scope: "new" }));
  await box.addRemote();
  const tip = await box.git("rev-parse", "HEAD");
  await box.git("commit", "-q", "--amend", "-m", "Reword");
  for (const [files, expected] of [[{ "a.txt": "" }, []], [risky("fresh"), ["fresh.py"]]]) {
    await box.commit(files);
    await box.git("push", "-qf", "origin", "main");
    for (const PUSHED_OVER of [tip, "0".repeat(40), "1".repeat(40)]) {
      const { code, stdout } = await runStep(box, "Check", { PUSHED_OVER });
      const refused = [...new Set(stdout.match(/(?<=^::error file=)[^,]+/gm))];
      assert.deepEqual([code, refused], [expected.length, expected], stdout);
    }
  }
});

const FIRST_PUSH = { PUSHED_OVER: "0".repeat(40), GITHUB_EVENT_NAME: "push" };

sandboxTest("a first push spares what a renamed workspace had before Aegis, and no more", async (box) => {
  const risky = 'def f(request):\n    return eval(request.args["q"])\n';
  await box.commit({ "api/old.py": risky });
  await init(box, ...RELEASES);
  const workflow = box.read(PATH);
  await box.git("clean", "-qfdx");
  await box.commit({ "api/.aegis/config.json": '{"v": 1}' });
  await box.commit({ "api/fresh.py": risky.replace("q", "other") });
  await box.git("mv", "api", "svc");
  await box.commit({ [PATH]: workflow });
  const { stdout } = await runStep(box, "Check", { ...FIRST_PUSH, WORKSPACE: "svc" });
  assert.deepEqual(stdout.match(/(?<=^::error file=)[^,]+/gm), ["svc/fresh.py"], stdout);
});

sandboxTest("a first push fails on a secret that only its history holds", async (box) => {
  await init(box, ...RELEASES);
  await box.commit({ "s.py": `TOKEN = "ghp_${"x7Kq2mZ9vB4nR8tW1cY6hJ3d"}${"F5gL0sP2aE9u"}"\n` });
  await box.commit({ "s.py": null });
  const { code, stdout } = await runStep(box, "Check", FIRST_PUSH);
  assert.deepEqual([code, /still holds it/.test(stdout)], [1, true], stdout);
  assert.equal((await runStep(box, "Check", { GITHUB_EVENT_NAME: "schedule" })).code, 0);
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
  await box.git("switch", "-q", "--detach", before);
  await box.commit(rule("no-x", { forbid_text: ["x = 1"] }));
  const QUEUED_AFTER = await box.git("rev-parse", "HEAD");
  await box.git("switch", "-q", "main");
  const GITHUB_EVENT_PATH = `${box.base}/event.json`;
  box.write({ [GITHUB_EVENT_PATH]: JSON.stringify({ merge_group: { base_sha: QUEUED_AFTER } }) });
  const second = { ...queued, BASE_BRANCH: "refs/heads/main", GITHUB_ACTIONS: "true", GITHUB_EVENT_PATH, QUEUED_AFTER };
  assert.match((await runStep(box, "Check", second)).stdout, /^::error file=ok\.py/m);
  await box.commit({ "bad.py": "eval(x)\n" });
  for (const event of [{ BASE_BRANCH: "main" }, { PUSHED_OVER: before }, { PUSHED_OVER: "0".repeat(40) }]) {
    const { code, stdout, outputs } = await runStep(box, "Check", event);
    assert.deepEqual([code, outputs], [1, `head=${await box.git("rev-parse", "HEAD")}\n`]);
    assert.match(stdout, /^::error file=bad\.py/m);
    assert.equal(JSON.parse(box.read(`${box.base}/aegis.sarif`)).runs[0].results[0].ruleId, "no-eval");
  }

  // Code scanning would close the alert if a later push left it out.
  const PUSHED_OVER = await box.git("rev-parse", "HEAD");
  await box.commit({ "ok.py": "x = 2\n" });
  await box.git("push", "-q");
  assert.equal((await runStep(box, "Check", { PUSHED_OVER })).code, 0);
  assert.match(box.read(`${box.base}/aegis.sarif`), /bad\.py/);
});
