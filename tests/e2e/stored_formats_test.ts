// What a release has stored opens whole in every later one. tests/data/stored/v1/README.md describes the files.
import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { documentOf, INITIALIZE, request, withClient } from "../support/mcp.ts";
import { places } from "../support/sandbox.ts";
import { githubReply, withServer } from "../support/secrets.ts";
import {
  assertHolds,
  homeCheckpointsPath,
  stored,
  storedHostHooks,
  storedObject,
  storedRows,
  storedTest,
} from "../support/stored.ts";

const LEDGER = "aegis/ledger/root/ledger.jsonl";
const CHECKPOINTS = "aegis/ledger/root/checkpoints.jsonl";
const PASSPHRASE_LINE = "correct horse battery\n";
const SLEEPS = "import time\ntime.sleep(2)\n";

async function rulesById(box) {
  const { rules, problems } = await box.json("rule", "list");
  assert.deepEqual(problems, []);
  return Object.fromEntries(rules.map((rule) => [rule.id, rule]));
}

storedTest("rules keep their keys and their text, and are enforced", async (box) => {
  const rules = await rulesById(box);
  assert.deepEqual(Object.keys(rules).sort(), ["no-drafts", "no-eval", "no-sleep", "utc-times"]);
  assertHolds(rules["no-sleep"], {
    type: "trap",
    domain: "correctness",
    enforcement: "mechanical",
    created: "2026-12-31",
    target_paths: ["**/*.py"],
    forbid_ast: { calls: ["time.sleep"] },
    description: "A sleep hides a race.",
    instead: "Wait for the event.",
  });
  assertHolds(rules["no-drafts"], { allow: false, owner: "@writers", instead: "Note: write the real text" });
  assert.match((await box.aegis("scan", "db/clock.sql")).stdout, /Store every time in UTC\./);
  assert.match((await box.aegis("scan", "docs/a.md")).stdout, /Readers take filler for a mistake\./);

  box.write({
    "a.py": SLEEPS,
    "b.js": "eval(text);\n",
    "docs/a.md": "lorem ipsum\n",
    "docs/old/a.md": "lorem ipsum\n",
  });
  const report = await box.json("check");
  assert.deepEqual(places(report), ["no-sleep a.py:2", "no-eval b.js:1"]);
  assert.deepEqual(places(report, "warning"), ["no-drafts docs/a.md:1"]);
});

storedTest("the project's settings hold", async (box) => {
  box.write({ "a.py": "import hashlib, pickle\npickle.loads(body)\nhashlib.md5(body)\n" });
  const report = await box.json("check");
  assert.deepEqual(places(report), []);
  assert.deepEqual(places(report, "warning"), ["sec-py-pickle-loads a.py:2"]);

  // Where there is a signer, a trailer is not enough.
  await box.commit({ "a.py": null, "allowed_signers": null });
  await box.git("push", "-q", "origin", "work:main");
  await box.commit({ ".aegis/rules/traps/no-sleep.md": null }, "Retire it\n\nAegis-Weaken: it is obsolete");
  assertHolds((await box.json("check", "--ci")).approval, { status: "approved", method: "trailer" });
});

storedTest("the baseline covers its finding and no other", async (box) => {
  box.write({ "old.py": "import time\ntime.sleep(2)\ntime.sleep(1)\n" });
  const report = await box.json("check");
  assert.deepEqual(places(report), ["no-sleep old.py:2"]);
  assertHolds(report.baseline, { entries: 1, grandfathered: 1 });
});

storedTest("the policy gives each of its values", async (box) => {
  const [profile] = (await box.json("policy", "explain")).profiles;
  assertHolds(Object.fromEntries(profile.values.map(({ key, value }) => [key, value])), {
    "paths": ["api/**", "*.py"],
    "tools": { WebFetch: "ask" },
    "commands": { deny: ["git push"] },
    "secrets": ["github-read"],
    "ttl_s": 7200,
    "budgets.tool_calls": 500,
    "guards.read_before_edit": false,
  });
});

storedTest("a mandate stays revoked", async (box) => {
  const shown = await box.json("session", "show", "h03f3d11f1dc");
  assertHolds(shown, { status: "revoked", profile: "default", expires: "2026-12-31T10:39:57.391Z", tool_calls: 1 });
});

storedTest("a pack gives its rules to another project, byte for byte", async (box) => {
  box.write({ [`${box.base}/pack.json`]: stored("pack.json"), [`${box.base}/other/.aegis/config.json`]: '{"v": 1}' });
  const imported = await box.json("rule", "import", "../pack.json", "--yes", { cwd: `${box.base}/other` });
  assertHolds(imported, { code: 0, outcome: "applied" });
  for (const path of ["rules/gates/no-drafts.md", "rules/traps/no-sleep.md"]) {
    assert.equal(box.read(`${box.base}/other/.aegis/${path}`), stored(`project/${path}`));
  }
});

storedTest("a proposal can be adopted", async (box) => {
  assertHolds(await box.json("rule", "adopt", "insight-2d5566ee7dd2", "--yes"), { code: 0 });
  const adopted = (await rulesById(box))["insight-2d5566ee7dd2"];
  assertHolds(adopted, { target_paths: ["api/**"], description: "Keep prices in cents, never in floats." });
});

storedTest("a lease is read from its own ref, and from the state's", async (box) => {
  const refs = { "refs/aegis/lanes/api": "lease.json", "refs/aegis/lane-state": "lane-state.json" };
  for (const [ref, name] of Object.entries(refs)) {
    await box.git("update-ref", ref, await storedObject(box, "blob", name));
  }
  const leases = async () => (await box.json("team", "list")).leases.map(({ lease }) => lease);
  assert.deepEqual(await leases(), storedRows("lease.json"));
  await box.git("update-ref", "-d", "refs/aegis/lanes/api");
  assert.deepEqual(await leases(), storedRows("lease.json"));
});

storedTest("team.json gives its lanes and its shared paths", async (box) => {
  const { lanes } = await box.json("check", "--partition");
  assert.deepEqual(lanes.map(({ name, paths }) => `${name}: ${paths}`), ["api: api/**", "web: web/**,*.css"]);
  await box.commit({ "NEWS.md": "New\n", "api/a.txt": "In\n", "web/a.txt": "Out\n" });
  assert.deepEqual(places(await box.json("check", "--lane", "api")), ["lane web/a.txt:1"]);
});

storedTest("the ledger gives every row, and its chain and checkpoint hold as it grows", async (box) => {
  assert.deepEqual((await box.json("log", "show")).rows, storedRows(`git/${LEDGER}`));
  assertHolds(await box.json("log", "verify"), { passed: true, rows: 16, signed_rows: 16 });
  await box.aegis("scan", "old.py", { env: { CODEX_SESSION_ID: "session" } });
  assertHolds(await box.json("log", "checkpoint"), { code: 0 });
  assertHolds(await box.json("log", "verify"), { passed: true, rows: 17, signed_rows: 17, checkpoints: 2 });
});

storedTest("the checkpoint in the home folder shows that the ledger was cut short", async (box) => {
  box.write({
    [homeCheckpointsPath(box)]: stored(`git/${CHECKPOINTS}`),
    [`.git/${CHECKPOINTS}`]: null,
    [`.git/${LEDGER}`]: stored(`git/${LEDGER}`).replace(/.*\n$/, ""),
  });
  assert.deepEqual((await box.json("log", "verify")).problems.map(({ kind }) => kind), ["truncated"]);
});

storedTest("labels and the ledger's outcomes count towards fitness", async (box) => {
  const { labels, fitness } = await box.json("rule", "adjudicate", "no-sleep");
  assert.deepEqual(labels, storedRows("project/adjudications/no-sleep.jsonl"));
  assertHolds(fitness, { tp: 1.5, fp: 1, triggers: 2 });
});

storedTest("a receipt vouches for the commit of its tree", async (box) => {
  await box.stage({ "new.py": "import time\n", "app_test.js": 'Deno.test("does not throw", () => {});\n' });
  await box.git("commit", "-qm", "Add a module");
  assert.equal(
    await box.git("log", "-1", "--format=%(trailers)"),
    "Aegis-Check: tree=cf83c1d7bb886c46db1728f4444f234af24aa8a9 exit=0",
  );
});

storedTest("an approval of a branch's state is named as void, with the way to sign again", async (box) => {
  await box.commit({ ".aegis/rules/traps/no-sleep.md": null }, "Retire no-sleep");
  await box.git("merge", "-q", "--ff-only", await storedObject(box, "commit", "approval-commit.txt"));
  const { passed, approval } = await box.json("check", "--ci");
  assert.deepEqual([passed, approval.status], [false, "missing"]);
  assert.match(`${approval.problems} ${approval.command}`, /is void.* aegis approve/);
});

storedTest("insights keep their words and their trust, and the user's settings hold", async (box) => {
  const { capture, themes } = await box.json("rule", "insight", "review");
  assert.equal(capture, "excerpts");
  const insights = themes.flatMap((theme) => theme.insights).sort((a, b) => a.ts.localeCompare(b.ts));
  assert.deepEqual(insights.map(({ level }) => level), ["signed", "observed", "suggestion"]);
  storedRows("insights.jsonl").forEach((row, index) => assertHolds(insights[index], row));
});

storedTest("the secret store opens each version and binding, and the broker sends the value", async (box) => {
  const [secret] = (await box.json("secret", "list")).secrets;
  assertHolds(secret, { name: "github-read", status: "active", version: 2 });
  assertHolds(secret.bindings[0], { destination: "https://api.github.com", repositories: ["acme/shop"], pin: 1 });
  assertHolds(await box.json("secret", "backup", `${box.base}/copy.json`, { stdin: PASSPHRASE_LINE }), { code: 0 });

  await withServer(() => githubReply("acme", "shop"), async ({ url, requests }) => {
    const binding = ["github-read", "--repo", "acme/shop", "--destination", url];
    assertHolds(await box.json("secret", "bind", ...binding, { stdin: PASSPHRASE_LINE }), { code: 0 });
    const call = request("use", "tools/call", {
      name: "aegis_github_repository",
      arguments: { repository: "acme/shop" },
    });
    const stdin = `${PASSPHRASE_LINE}${JSON.stringify(INITIALIZE)}\n${JSON.stringify(call)}\n`;
    const { stdout } = await box.aegis("session", "start", "--broker", "--", "aegis", "mcp", { stdin });
    assertHolds(documentOf(JSON.parse(stdout.trim().split("\n").at(-1)).result), { status: "OK" });
    assert.deepEqual(requests.map(({ token }) => token), ["second-value"]);
  });
});

storedTest("a canary is still recognised", async (box) => {
  const { verdict, text } = await new Agent(box).before(`echo ${stored("canary-marker.txt")}`);
  assert.equal(verdict, "deny");
  assert.match(text, /canary.*\.env\.production/);
});

storedTest("the list of workspaces leads the MCP server to the project", async (box) => {
  await withClient(box, { cwd: box.home }, async (call) => {
    const { relevant_rules } = await call("aegis_scan", { files: ["old.py"] });
    assert.deepEqual(relevant_rules?.map(({ name }) => name).sort(), ["no-eval", "no-sleep"]);
  });
});

storedTest("the installed git hooks refuse a commit, and count as Aegis's", async (box) => {
  await box.stage({ "a.py": SLEEPS });
  const { code, output } = await box.run(["git", "commit", "-m", "Wait"]);
  assert.equal(code, 1);
  assert.match(output, /^a\.py:2:1 error no-sleep/m);
  const { hooks } = await box.json("hook", "status");
  assert.deepEqual(hooks.map(({ hook, state }) => `${hook} ${state}`), [
    "pre-commit installed",
    "commit-msg installed",
  ]);
});

storedTest("each hook line in a host's settings still runs, and the guard denies", async (box) => {
  const tool = { tool_name: "Bash", tool_input: { command: "git commit --no-verify" } };
  const replies = {};
  for (const [event, [{ hooks: [{ command }] }]] of Object.entries(storedHostHooks(box))) {
    const stdin = JSON.stringify({ hook_event_name: event, session_id: "session", cwd: box.repo, ...tool });
    const { stdout, stderr } = await box.run(["sh", "-c", command], { stdin });
    assert.equal(stderr, "", event);
    replies[event] = JSON.parse(stdout || "{}");
  }
  const faults = `${box.home}/.aegis/hook-faults.jsonl`;
  assert.equal(box.exists(faults) ? box.read(faults) : "", "");
  assertHolds(replies.PreToolUse.hookSpecificOutput, { permissionDecision: "deny" });
});

storedTest("uninstalling knows the hooks, the block and the workspace's entry for its own", async (box) => {
  const settings = `${box.home}/.claude/settings.json`;
  box.write({ [settings]: JSON.stringify({ model: "mine", hooks: storedHostHooks(box) }, null, 2) });
  assertHolds(await box.json("uninstall", "--yes"), { code: 0, outcome: "applied" });
  assert.equal(box.read("AGENTS.md"), "# Shop\n\nPrices are in cents.\n");
  assert.deepEqual(JSON.parse(box.read(settings)), { model: "mine" });
  const own = [".git/hooks/pre-commit", ".git/hooks/commit-msg", `${box.home}/.aegis/workspaces.json`];
  assert.deepEqual(own.filter((path) => box.exists(path)), []);
});
