import assert from "node:assert/strict";
import { LANGUAGES } from "../../src/parse/code/languages.ts";
import { Agent } from "../support/agent.ts";
import { at, initialised, tiersOn } from "../support/doctor.ts";
import { rule, sandboxTest } from "../support/sandbox.ts";

const WORKFLOW = "on: push\njobs:\n  a:\n    steps:\n      - run: aegis check --base origin/main\n";

sandboxTest("a healthy project passes, and each tier is labelled for what it is", async (box) => {
  await initialised(box);
  const before = await box.json("doctor");
  assert.deepEqual([before.code, before.v, before.status, at(before, "problem")], [0, 1, "OK", []]);
  assert.deepEqual(tiersOn(before), ["instructions advice", "git_hooks friction"]);
  await box.commit({ ".github/workflows/ci.yml": WORKFLOW });
  assert.match((await box.aegis("doctor")).stdout, /CI +barrier +on +\.github\/workflows\/ci\.yml; only as a required/);
  await box.commit({ ".aegis/config.json": '{"observe": true}' });
  assert.deepEqual(tiersOn(await box.json("doctor")), ["instructions advice", "git_hooks advice", "ci advice"]);
});

sandboxTest("--drivers tries every grammar, even with no workspace", async (box) => {
  const report = await box.json("doctor", "--drivers");
  assert.deepEqual([report.code, at(report, "problem")], [1, ["workspace"]]);
  assert.deepEqual(at(report, "ok").filter((id) => /^grammar/.test(id)), LANGUAGES.map(({ id }) => `grammar_${id}`));
});

sandboxTest("each problem has a fix, and one broken file hides no other", async (box) => {
  await initialised(box);
  await box.commit({ ".aegis/config.json": '{"requires": "99", "checks": {"secrts": "off"}}' });
  box.write({ ...rule("typo", { forbid_txt: ["x"] }), ...rule("fresh", { forbid_text: ["x"] }) });
  await box.aegis("hook", "run", "pre-tool", "--host", "claude-code", { stdin: "{}" });
  const report = await box.json("doctor");
  assert.deepEqual([report.code, at(report, "problem")], [1, ["rule_load", "requires"]]);
  for (const id of ["unreviewed", "config", "hook_fault"]) assert.ok(at(report, "note").includes(id), id);
  assert.ok(report.checks.every(({ level, fix }) => level !== "problem" || fix));

  box.write({ [`${box.home}/.aegis/config.json`]: "{", ".git/hooks/pre-commit": null });
  const broken = await box.json("doctor");
  assert.ok(broken.checks.some(({ level, message }) => level === "problem" && /config\.json.* JSON/.test(message)));
  for (const id of ["rule_load", "requires", "git_hook"]) assert.ok(at(broken, "problem").includes(id), id);
});

sandboxTest("--fix repairs only with consent, and then looks again", async (box) => {
  await initialised(box);
  box.write({ ".git/hooks/pre-commit": null, "AGENTS.md": "Be kind.\n" });
  assert.match((await box.aegis("doctor")).stdout, /2 problems\. `aegis doctor --fix` repairs 2\./);
  const [planned, unasked] = [await box.json("doctor", "--fix", "--dry-run"), await box.json("doctor", "--fix")];
  assert.deepEqual([planned.code, planned.repairs.changes.length, unasked.code], [1, 2, 2]);
  assert.ok(!box.exists(".git/hooks/pre-commit"));
  const fixed = await box.json("doctor", "--fix", "--yes");
  assert.deepEqual([fixed.code, fixed.repairs.outcome], [0, "applied"]);
  assert.match(box.read("AGENTS.md"), /^Be kind\.[^]*aegis_scan/);
});

sandboxTest("a repair that is refused does not hold back the others", async (box) => {
  await initialised(box);
  const edited = box.read("AGENTS.md").replace(/aegis[ _]scan/g, "nothing");
  box.write({ ".git/hooks/pre-commit": null, "AGENTS.md": edited });
  const report = await box.json("doctor", "--fix", "--yes");
  assert.deepEqual([report.code, at(report, "problem"), box.read("AGENTS.md")], [1, ["instructions"], edited]);
});

sandboxTest("a commit says, in one line, when its agent's hooks never fired", async (box) => {
  await initialised(box);
  const commit = async (env, cwd = ".") => {
    const { code, stderr } = await box.run(["git", "commit", "-q", "--allow-empty", "-m", "Work"], { env, cwd });
    assert.equal(code, 0, stderr);
    return stderr.split("\n").filter((line) => line.includes("aegis doctor")).length;
  };
  assert.equal(await commit({ CLAUDECODE: "1" }), 0);
  assert.equal(await commit({ CLAUDE_CODE_SESSION_ID: "session" }), 1);
  assert.equal(await commit({ COPILOT_CLI: "1" }), 1);

  await new Agent(box).start();
  await box.git("worktree", "add", "-q", "../linked");
  assert.equal(await commit({ CLAUDE_CODE_SESSION_ID: "session" }), 0);
  assert.equal(await commit({ CLAUDE_CODE_SESSION_ID: "session" }, "../linked"), 0);
  assert.equal(await commit({ CLAUDE_CODE_SESSION_ID: "outer", CODEX_SESSION_ID: "session" }), 0);
  assert.equal(await commit({ COPILOT_CLI: "1" }), 0);
  assert.equal(await commit({ CODEX_SESSION_ID: "another" }), 1);
});
