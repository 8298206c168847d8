// One base decides where a branch's change begins and whose rules judge it, whichever way the branch is checked.
import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { places, rule, sandboxTest } from "../support/sandbox.ts";

const NO_PRINT = rule("no-print", { target_paths: ["**/*.py"], forbid_ast: { calls: ["print"] } });
const [RULE_PATH] = Object.keys(NO_PRINT);
const BREACH = "no-print a.py:1";
const breaches = (report) => places(report).filter((place) => place.includes(".py:"));

async function sh(box, line) {
  const { code, output } = await box.run(["sh", "-ec", line]);
  assert.equal(code, 0, `${line}: ${output}`);
}

/** Tags three commits in a row: `old` has no rule, `ruled` adds one, `dropped` deletes it. `topic` then breaks it. */
async function history(box) {
  await box.git("switch", "-qc", "topic");
  for (
    const [tag, files] of Object.entries({ old: { "b.txt": "" }, ruled: NO_PRINT, dropped: { [RULE_PATH]: null } })
  ) {
    await box.commit(files);
    await box.git("tag", tag);
  }
  await box.commit({ "a.py": "print(1)\n" });
}

/** Makes the remote-tracking branches `{"origin/main": "ruled"}`, as a fetch would. */
async function track(box, branches) {
  for (const [name, at] of Object.entries(branches)) {
    await box.git("config", `remote.${name.split("/")[0]}.url`, `${box.base}/unused.git`);
    await box.git(...name.endsWith("/HEAD") ? ["symbolic-ref"] : ["update-ref"], `refs/remotes/${name}`, at);
  }
}

const headIs = (name) => ({ "origin/HEAD": `refs/remotes/origin/${name}` });
const INTO_STABLE = { "origin/main": "old", ...headIs("main"), "origin/stable": "ruled" };
const UNNAMED = { "origin/live": "ruled", "origin/legacy": "old" };

/** Starts `topic` again from `ruled`: a commit that leaves the rules alone, and then the breach. */
const REBUILT = "git reset -q --hard ruled; git commit -q --allow-empty -m Work; " +
  "echo 'print(1)' >a.py; git add a.py; git commit -qm Print";
/** The same, but the first commit, tagged `renamed`, puts another rule in its place. */
const RENAMED = `git reset -q --hard ruled; sed s/print/echo/ ${RULE_PATH} >${RULE_PATH.replace("print", "echo")}; ` +
  `git rm -q ${RULE_PATH}; git add -A; git commit -qm Rename; git tag renamed; ` +
  "echo 'print(1)' >a.py; git add a.py; git commit -qm Print";

/** In each, the rule is merged where `topic` is meant to go, and `ref` leads there. */
const TARGETS = [
  { name: "develop alone", refs: { "origin/develop": "ruled" }, ref: "origin/develop" },
  { name: "trunk", refs: { "origin/trunk": "ruled", "origin/x": "old" }, ref: "origin/trunk" },
  { name: "the only branch", refs: { "origin/live": "ruled" }, ref: "origin/live" },
  { name: "packed refs", refs: { "origin/live": "ruled" }, run: "git pack-refs --all", ref: "origin/live" },
  {
    name: "master, develop abandoned",
    refs: { "origin/master": "ruled", "origin/develop": "old" },
    ref: "origin/master",
  },
  {
    name: "develop, ahead of master",
    refs: { "origin/master": "old", "origin/develop": "ruled" },
    ref: "origin/develop",
  },
  { name: "origin/HEAD", refs: { ...UNNAMED, ...headIs("live") }, ref: "origin/HEAD" },
  { name: "a dangling origin/HEAD", refs: { "origin/main": "ruled", ...headIs("gone") }, ref: "origin/main" },
  {
    name: "an origin/HEAD from before a rename",
    refs: { "origin/master": "old", "origin/main": "ruled", ...headIs("master") },
    ref: "origin/main",
  },
  {
    name: "an origin/HEAD from before a rename to develop",
    refs: { "origin/master": "old", "origin/develop": "ruled", ...headIs("master") },
    ref: "origin/develop",
  },
  {
    name: "git-flow, with the same rules",
    refs: { "origin/main": "ruled", ...headIs("main") },
    run: `${REBUILT}; git update-ref refs/remotes/origin/develop HEAD~1`,
    ref: "origin/HEAD",
    localRef: "origin/develop",
  },
  {
    name: "git-flow, with a hotfix on main that drops the rule",
    refs: { "origin/develop": "ruled", "origin/main": "dropped", ...headIs("develop") },
    run: REBUILT,
    ref: "origin/HEAD",
  },
  {
    name: "a fork with commits of its own, and the same rules",
    refs: { "upstream/main": "ruled" },
    run: `${REBUILT}; git update-ref refs/remotes/origin/main HEAD~1`,
    ref: "origin/main",
  },
  { name: "init.defaultBranch", refs: UNNAMED, run: "git config --global init.defaultBranch live", ref: "origin/live" },
  { name: "a remote of another name", refs: { "work/main": "ruled" }, ref: "work/main" },
  { name: "a fork that lags", refs: { "origin/main": "old", "upstream/main": "ruled" }, ref: "upstream/main" },
  {
    name: "a fork that dropped it",
    refs: { "origin/main": "dropped", "upstream/main": "ruled" },
    ref: "upstream/main",
  },
  { name: "a fork with its own rules", refs: { "origin/main": "ruled", "upstream/main": "old" }, ref: "origin/main" },
  {
    name: "a tag of that name",
    refs: { "origin/main": "ruled" },
    run: "git tag origin/main dropped",
    ref: "origin/main",
  },
  { name: "GitLab's default", refs: UNNAMED, env: { CI_DEFAULT_BRANCH: "live" }, ref: "origin/live" },
  {
    name: "Buildkite's default",
    refs: UNNAMED,
    env: { BUILDKITE_PULL_REQUEST: "false", BUILDKITE_PIPELINE_DEFAULT_BRANCH: "live" },
    ref: "origin/live",
  },
  { name: "GitHub's default", refs: UNNAMED, event: { repository: { default_branch: "live" } }, ref: "origin/live" },
  {
    name: "a review on GitHub",
    refs: INTO_STABLE,
    event: { pull_request: { base: { ref: "stable" } } },
    ref: "origin/stable",
  },
  ...[
    { GITHUB_BASE_REF: "stable" },
    { CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "stable" },
    { CHANGE_TARGET: "stable", CHANGE_ID: "1" },
    { SYSTEM_PULLREQUEST_TARGETBRANCH: "refs/heads/stable" },
    { BITBUCKET_PR_DESTINATION_BRANCH: "stable" },
    { TRAVIS_BRANCH: "stable", TRAVIS_PULL_REQUEST: "1" },
    { DRONE_TARGET_BRANCH: "stable", DRONE_PULL_REQUEST: "1" },
    { CODEBUILD_WEBHOOK_BASE_REF: "refs/heads/stable" },
    { BUILDKITE_PULL_REQUEST_BASE_BRANCH: "stable", BUILDKITE_PULL_REQUEST: "1" },
  ].map((env) => ({ name: Object.keys(env)[0], refs: INTO_STABLE, env, ref: "origin/stable" })),
];

function withEvent(box, event) {
  box.write({ [`${box.home}/event.json`]: JSON.stringify(event) });
  return { GITHUB_EVENT_PATH: `${box.home}/event.json` };
}

for (const { name, refs, run, env, event, ref: ciRef, localRef = ciRef } of TARGETS) {
  sandboxTest(`the target is found: ${name}`, async (box) => {
    await history(box);
    await track(box, refs);
    if (run) await sh(box, run);
    for (const [flags, ref] of [[[], localRef], [["--ci"], ciRef]]) {
      const report = await box.json("check", ...flags, { env: event ? withEvent(box, event) : env });
      assert.deepEqual(breaches(report), [BREACH]);
      assert.equal(report.rules_base.ref, ref);
      assert.ok(report.summary.includes(`since ${ref}`), report.summary);
      assert.doesNotMatch(JSON.stringify(report), /Cannot tell/);
    }
  });
}

sandboxTest("CI finds a rule that was merged after both the branch began and master was renamed", async (box) => {
  await history(box);
  await track(box, { "origin/master": "old", "origin/main": "ruled", ...headIs("master") });
  await sh(box, REBUILT.replace("ruled", "old"));
  assert.deepEqual(breaches(await box.json("check", "--ci")), [BREACH]);
});

/** `kept` has the rule. A local check keeps to `local`. */
const RIVALS = [
  {
    name: "a pushed trunk that drops the rule",
    refs: { "origin/develop": "ruled", "origin/trunk": "dropped", ...headIs("develop") },
    kept: "origin/develop",
    local: "origin/HEAD",
  },
  {
    name: "a pushed main that replaces it",
    run: RENAMED,
    refs: { "origin/master": "ruled", "origin/main": "renamed", ...headIs("master") },
    kept: "origin/master",
    local: "origin/HEAD",
  },
  {
    name: "a fork that replaces it",
    run: RENAMED,
    refs: { "origin/main": "renamed", "upstream/main": "ruled" },
    kept: "upstream/main",
    local: "origin/main",
  },
];

for (const { name, run, refs, kept, local } of RIVALS) {
  sandboxTest(`a rival target stops CI and is a local warning, until it is settled: ${name}`, async (box) => {
    await history(box);
    if (run) await sh(box, run);
    await track(box, refs);
    const { code, stderr } = await box.aegis("check", "--ci");
    assert.equal(code, 2);
    assert.match(stderr, /rules differ.*\n.*--base/);
    assert.deepEqual(breaches(await box.json("check", "--ci", "--base", kept)), [BREACH]);
    assert.equal((await box.json("check")).rules_base.ref, local);
    const [, advice] = /rules differ[^]*?`(git remote .*?)`/.exec((await box.aegis("check")).stdout);

    box.write({ [`${box.home}/.aegis/config.json`]: JSON.stringify({ rules: { base_ref: kept } }) });
    assert.doesNotMatch((await box.aegis("check")).stdout, /rules differ/);
    assert.deepEqual(breaches(await box.json("check", "--ci")), [BREACH]);

    box.write({ [`${box.home}/.aegis/config.json`]: null });
    await sh(box, `git config remote.upstream.fetch '+refs/heads/*:refs/remotes/upstream/*'; ${advice}`);
    for (const flags of [[], ["--ci"]]) assert.doesNotMatch((await box.aegis("check", ...flags)).output, /Cannot tell/);
  });
}

sandboxTest("work on top of develop takes its rules, but CI does not guess", async (box) => {
  await history(box);
  await sh(box, RENAMED);
  await track(box, { "origin/main": "ruled", ...headIs("main"), "origin/develop": "renamed" });
  await box.stage({ "b.py": "print(1)\necho(1)\n" });
  for (const flags of [[], ["--hook"]]) {
    const report = await box.json("check", ...flags);
    assert.deepEqual(places(report), ["no-echo b.py:2"]);
    assert.doesNotMatch(JSON.stringify(report), /Cannot tell/);
  }
  assert.equal((await box.json("check", "--ci")).reason, "no_base");
});

for (const [from, main, verdict] of [["ruled", "dropped", "pass"], ["old", "ruled", "deny"]]) {
  sandboxTest(`a merge of main into a branch has the base that its commit will have: ${main}`, async (box) => {
    await history(box);
    await track(box, { "origin/main": main });
    await box.git("reset", "-q", "--hard", from);
    await box.commit({ "own.txt": "own\n" });
    const agent = new Agent(box);
    assert.notEqual((await agent.write("c.py", "print(1)\n")).verdict, verdict);
    await sh(box, "rm -f c.py; git merge -q --no-commit origin/main");
    assert.equal((await agent.write("d.py", "print(1)\n")).verdict, verdict);
    await box.stage({ "a.py": "print(1)\n" });
    assert.deepEqual(breaches(await box.json("check", "--hook")), verdict === "deny" ? [BREACH] : []);
  });
}

const MERGED = { "origin/main": "ruled" };

/** `rules` is the commit whose rules must judge. */
const NAMED = [
  { name: "another remote branch", refs: INTO_STABLE, base: "origin/stable", rules: "ruled" },
  { name: "a commit of another remote branch", refs: INTO_STABLE, base: "ruled", rules: "ruled" },
  { name: "a branch, beside a tag", run: "git branch main ruled; git tag main dropped", base: "main", rules: "ruled" },
  {
    name: "the same, with a suffix",
    run: "git branch main ruled; git tag main dropped",
    base: "main^0",
    rules: "ruled",
  },
  { name: "the branch's own commit", refs: MERGED, base: "HEAD~1", rules: "ruled" },
  { name: "its own commit, with no remote", run: "git branch main ruled", base: "HEAD~1", rules: "ruled" },
  { name: "its own pushed copy", refs: { ...MERGED, "origin/topic": "dropped" }, base: "origin/topic", rules: "ruled" },
  {
    name: "a local branch that drops the rule",
    refs: MERGED,
    run: "git branch main dropped",
    base: "main",
    rules: "ruled",
  },
  {
    name: "a local branch that adds it",
    refs: { "origin/main": "old" },
    run: "git branch main ruled",
    base: "main",
    rules: "ruled",
  },
  {
    name: "its own pushed copy, detached",
    refs: { ...MERGED, "origin/topic": "dropped" },
    run: "git switch -q --detach",
    base: "origin/topic",
    rules: "ruled",
  },
  {
    name: "what may be its own copy, with no branch at the head",
    refs: { ...MERGED, "origin/topic": "dropped" },
    run: "git switch -q --detach; git branch -qD topic",
    base: "origin/topic",
    rules: "ruled",
  },
  {
    name: "the branch that it is stacked on, detached",
    refs: { ...MERGED, "origin/lower": "dropped", "origin/topic": "HEAD" },
    run: "git switch -q --detach; git branch -qD topic",
    base: "origin/lower",
    rules: "dropped",
  },
  {
    name: "its own commit, which another branch points at",
    refs: { ...MERGED, "origin/other": "dropped" },
    base: "HEAD~1",
    rules: "ruled",
  },
  { name: "a stale local branch", refs: MERGED, run: "git branch main old", base: "main", rules: "ruled" },
  { name: "a tag from before the rule", refs: MERGED, base: "old", rules: "ruled" },
  { name: "what stood before a push", refs: { "origin/main": "HEAD" }, base: "ruled", rules: "ruled" },
  {
    name: "a branch that has merged the deletion",
    refs: { ...MERGED, "origin/next": "dropped" },
    base: "origin/next",
    rules: "dropped",
  },
  { name: "its own commit, which adds the rule", refs: { "origin/main": "old" }, base: "ruled", rules: "old" },
];

for (const { name, refs = {}, run, base, rules } of NAMED) {
  sandboxTest(`--base and --ci take the same rules from ${name}`, async (box) => {
    await history(box);
    await track(box, refs);
    if (run) await sh(box, run);
    for (const flags of [[], ["--ci"]]) {
      const report = await box.json("check", "--base", base, ...flags);
      assert.equal(report.rules_base.commit, await box.git("rev-parse", rules));
      assert.deepEqual(breaches(report), rules === "ruled" ? [BREACH] : []);
    }
  });
}

sandboxTest("a stale local branch stands for its remote namesake", async (box) => {
  await history(box);
  await sh(box, "git branch main old; git reset -q --hard old");
  await box.commit({ ...NO_PRINT, "theirs.py": "print(0)\n" });
  await track(box, { "origin/main": "HEAD" });
  await box.commit({ "a.py": "print(1)\n" });
  assert.deepEqual(breaches(await box.json("check", "--ci", "--base", "main")), [BREACH]);
  await sh(box, "git reset -q --hard old; echo 'print(1)' >a.py; git add a.py; git commit -qm Print");
  assert.deepEqual(breaches(await box.json("check", "--ci", "--base", "main")), [BREACH]);
});

const DOUBTED = [
  { base: "HEAD~1", run: ":" },
  { base: "origin/next", run: "git switch -q --detach; git branch -qD topic" },
];

for (const { base, run } of DOUBTED) {
  sandboxTest(`--base ${base} warns where another branch changes a rule, and its advice works`, async (box) => {
    await history(box);
    await sh(box, `${RENAMED}; ${run}`);
    await track(box, { ...MERGED, "origin/next": "renamed" });
    for (const flags of [[], ["--ci"]]) {
      const { code, stdout } = await box.aegis("check", "--base", base, ...flags);
      assert.equal(code, 1);
      assert.match(stdout, /come from origin\/main\n.*--base origin\/next/);
    }
    await box.git("switch", "-qC", "topic");
    assert.deepEqual(places(await box.json("check", "--ci", "--base", "origin/next")), []);
  });
}

const UNKNOWN = [
  {
    name: "CircleCI",
    refs: MERGED,
    env: { CIRCLE_PULL_REQUEST: "https://example.com/pull/1" },
    says: /CircleCI.*\n.*--base/,
  },
  { name: "a branch pipeline", refs: MERGED, env: { CI_OPEN_MERGE_REQUESTS: "a/b!1" }, says: /GitLab.*\n.*--base/ },
  {
    name: "a target not fetched",
    refs: MERGED,
    env: { CHANGE_TARGET: "next" },
    says: /git fetch origin .*heads\/next/,
  },
  {
    name: "a default not fetched",
    refs: MERGED,
    env: { CI_DEFAULT_BRANCH: "live" },
    says: /git fetch origin .*heads\/live/,
  },
  { name: "no usual name", refs: UNNAMED, says: /Cannot tell.*\n.*--base/ },
  { name: "a local main from before a rename", refs: UNNAMED, run: "git branch main old", says: /set-head origin/ },
  {
    name: "a local main whose upstream is gone",
    refs: { "origin/topic": "dropped" },
    run: "git branch main old; git config branch.main.remote origin",
    says: /Cannot tell.*\n.*--base/,
  },
  { name: "a clone of the branch alone", refs: { "origin/topic": "dropped" }, says: /Cannot tell.*\n.*--base/ },
];

for (const { name, refs, run = ":", env, says } of UNKNOWN) {
  sandboxTest(`CI does not guess its target: ${name}`, async (box) => {
    await history(box);
    await track(box, refs);
    await sh(box, run);
    const { code, stderr } = await box.aegis("check", "--ci", { env });
    assert.equal(code, 2);
    assert.match(stderr, says);
    assert.deepEqual(breaches(await box.json("check", "--ci", "--base", "ruled", { env })), [BREACH]);
  });
}

sandboxTest("a merge queue is judged by the commit that it is built on", async (box) => {
  await history(box);
  await track(box, { "origin/main": "old" });
  const env = withEvent(box, { merge_group: { base_sha: await box.git("rev-parse", "ruled") } });
  const report = await box.json("check", "--ci", { env: { ...env, GITHUB_EVENT_NAME: "merge_group" } });
  assert.deepEqual(breaches(report), [BREACH]);
});

sandboxTest("a warm hook needs no git, and sees each change that moves the base", async (box) => {
  await history(box);
  const agent = new Agent(box);
  const refuses = async () => /no-print/.test((await agent.write("c.py", "print(1)\n")).text);
  const steps = [
    [() => {}, false],
    [() => track(box, { "work/team/live": "ruled" }), true],
    [() => track(box, { "work/team/legacy": "old" }), false],
    [() => sh(box, "git config --global init.defaultBranch team/live"), true],
    [() => track(box, { "origin/master": "old" }), false],
    [() => track(box, { "upstream/trunk": "ruled" }), true],
    [() => sh(box, "git pack-refs --all; git update-ref -d refs/remotes/upstream/trunk"), false],
    [() => track(box, { "origin/stable": "ruled" }), false],
    [() => box.env.GITHUB_BASE_REF = "stable", true],
  ];
  for (const [step, isRefused] of steps) {
    await step();
    assert.equal(await refuses(), isRefused, String(step));
  }
  Deno.removeSync(`${box.bin}/git`);
  for (const text of ["print(2)\n", "eval(x)\n"]) assert.equal((await agent.write("c.py", text)).verdict, "deny");
});

sandboxTest("a check says so when it cannot tell the remote's default branch", async (box) => {
  await history(box);
  await track(box, UNNAMED);
  assert.match((await box.aegis("check")).stdout, /git remote set-head origin --auto/);
});

/** Clones `topic`, whose `main` has gained the rule since it left. */
async function cloneWith(box, flags) {
  await box.commit({
    "a.py": "x = 1\n",
    "api/b.py": "",
    "web/.aegis/rules/traps/tidy.md": "---\ntarget_paths: ['**']\n---\nBe tidy.\n",
  });
  await box.git("branch", "topic");
  await box.commit(NO_PRINT);
  await box.git("switch", "-q", "topic");
  await box.commit({ "a.py": "print(1)\n" });
  await sh(
    box,
    `git switch -q main; git config uploadpack.allowFilter true; git clone -q -b topic ${flags} "file://$PWD" ../clone`,
  );
  return { cwd: "../clone" };
}

sandboxTest("a clone of one branch never takes that for the target, and the advice fetches it", async (box) => {
  const inClone = await cloneWith(box, "--single-branch");
  for (const step of ["git switch -q --detach; git commit -q --allow-empty -m Work", "git switch -qc other"]) {
    await sh(box, `cd ../clone; ${step}`);
    assert.equal((await box.json("check", "--ci", inClone)).reason, "no_base");
  }
  const { hint } = await box.json("check", "--ci", "--base", "origin/main", inClone);
  await sh(box, `cd ../clone; ${/`(git fetch .*?)`/.exec(hint)[1]}`);
  assert.deepEqual(breaches(await box.json("check", "--ci", "--base", "origin/main", inClone)), [BREACH]);
});

const MERGES = [
  { name: "makes it", then: `git rm -q ${RULE_PATH}`, code: 1 },
  { name: "takes the side that never had the rule", from: "old", then: `git rm -q ${RULE_PATH}`, code: 1 },
  { name: "only brings it", from: "dropped", code: 0 },
];

for (const { name, from = "ruled", then = ":", code } of MERGES) {
  sandboxTest(`with no remote, the commit hook weighs a weakening in a merge that ${name}`, async (box) => {
    await history(box);
    await sh(box, `git switch -qc side ${from}`);
    await box.commit({ "side.txt": "side\n" });
    await sh(box, "git switch -qc main ruled");
    await box.commit({ "main.txt": "main\n" });
    await sh(box, `git merge -q --no-commit side; ${then}`);
    const report = await box.json("check", "--hook");
    assert.equal(report.code, code);
    assert.equal(places(report).filter((place) => place.startsWith("no-print .aegis")).length, code);
  });
}

const CLONES = [
  { flags: "--filter=blob:none", cause: /partial clone/ },
  { flags: "--filter=tree:0", cause: /partial clone/ },
  { flags: "--filter=blob:none --sparse", cause: /partial clone/ },
  { flags: "--filter=tree:0 --sparse", cause: /partial clone/ },
  { flags: "--depth 1 --no-single-branch", cause: /shallow/ },
];

for (const { flags, cause } of CLONES) {
  sandboxTest(`a clone with ${flags} names the cause, and its cure works`, async (box) => {
    const inClone = await cloneWith(box, flags);
    const targets = [["--ci"], ["--base", "origin/main"]];
    const refusals = await Promise.all(targets.map((target) => box.json("check", ...target, inClone)));
    for (const { code, error } of refusals) {
      assert.equal(code, 2);
      assert.match(error, cause);
    }
    await sh(box, `cd ../clone; ${/`(git fetch .*?)`/.exec(refusals[0].hint)[1]}`);
    for (const target of targets) assert.deepEqual(breaches(await box.json("check", ...target, inClone)), [BREACH]);
  });
}

sandboxTest("a partial clone scans the commits that it holds for secrets, and says when it lacks some", async (box) => {
  await box.commit({ "a.py": "x = 1\n" });
  await box.git("config", "uploadpack.allowFilter", "true");
  await box.git("switch", "-qc", "topic");
  await box.commit({ "b.py": `key = "${"AKIA" + "Q3EGRX7TZ5M2WD4N"}"\n` });
  await box.commit({ "b.py": "key = None\n" });
  await sh(box, `git clone -q --filter=blob:none file://${box.path(".")} ../clone`);
  const check = async () =>
    (await box.json("check", "--ci", "--base", "origin/main", { cwd: "../clone" })).findings
      .map(({ rule, severity, reason }) => [rule, severity, reason]);
  assert.deepEqual(await check(), [["secrets", "warning", "partial_clone"]]);
  await sh(box, "cd ../clone; git show -s HEAD~1:b.py >/dev/null");
  assert.deepEqual(await check(), [["aws-access-key-id", "error", undefined]]);
});

sandboxTest("an agent is told the cure for a partial clone", async (box) => {
  await cloneWith(box, "--filter=blob:none");
  await sh(box, "cd ../clone; git merge -q -s ours --no-edit origin/main; mkdir .aegis");
  const cwd = `${box.base}/clone`;
  const call = { tool_name: "Write", tool_input: { file_path: `${cwd}/c.py`, content: "print(1)\n" } };
  const stdin = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s", cwd, ...call });
  const { stdout } = await box.aegis("hook", "run", "pre-tool", "--host", "claude-code", { stdin });
  assert.match(stdout, /cannot read the reviewed rules.*git fetch --refetch/);
});

for (const filter of ["blob:none", "tree:0"]) {
  sandboxTest(`a sparse clone with ${filter} commits without another package's rules`, async (box) => {
    const inClone = await cloneWith(box, `--filter=${filter} --sparse`);
    await sh(
      box,
      "cd ../clone; git sparse-checkout set api .aegis; git switch -q main; echo 'print(1)' >api/b.py; git add -u",
    );
    assert.deepEqual(breaches(await box.json("check", "--hook", inClone)), ["no-print api/b.py:1"]);
    assert.equal((await box.json("check", "--all", inClone)).reason, "partial_clone");
  });
}

sandboxTest("a shallow clone takes its rules from the default branch, and says what it left out", async (box) => {
  const report = await box.json("check", await cloneWith(box, "--depth 1 --no-single-branch"));
  assert.deepEqual(breaches(report), [BREACH]);
  assert.match(report.remark, /shallow.*git fetch --unshallow/);
});

sandboxTest("in a fork that lags, main means the main that --ci would choose", async (box) => {
  await history(box);
  await track(box, { "origin/main": "old", "upstream/main": "ruled" });
  const inJob = async (env) => breaches(await box.json("check", "--ci", { env }));
  assert.deepEqual(await inJob({ CHANGE_TARGET: "main", CHANGE_FORK: "someone" }), [BREACH]);
  assert.deepEqual(await inJob({ GITHUB_BASE_REF: "main" }), []);
  assert.deepEqual(breaches(await box.json("check", "--base", "main")), [BREACH]);
  await box.git("branch", "main", "old");
  assert.deepEqual(breaches(await box.json("check", "--base", "main")), [BREACH]);
  assert.deepEqual(breaches(await box.json("check", "--base", "origin/main")), []);
});

sandboxTest("pushing a branch before any fetch does not make it its own base", async (box) => {
  await history(box);
  await sh(box, `${REBUILT}; git branch main ruled; git commit -q --allow-empty -m More`);
  await track(box, { "origin/topic": "topic" });
  assert.deepEqual(breaches(await box.json("check")), [BREACH]);
});
