// Approvals, with real SSH keys.
import assert from "node:assert/strict";
import { verifiedExemptions } from "../../src/features/review/approval/signatures.ts";
import { requireBase } from "../../src/repo/base.ts";
import { findRepository } from "../../src/repo/git/repository.ts";
import { processEnvironment } from "../../src/system/environment.ts";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";
import { approve, newSigner } from "../support/signers.ts";

const [RULE] = Object.keys(NO_EVAL);
const isCommand = (line) => !/^\d\. /.test(line);
const ci = (box, ...args) => box.json("check", "--ci", ...args);

const newKey = async (box, name) => ({ allowed_signers: await newSigner(box, name) });

async function onBranch(box, files) {
  await box.commit(files);
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
}

sandboxTest("a signed approval passes, also when merged, and a later governance edit voids it", async (box) => {
  await onBranch(box, { ...NO_EVAL, ...await newKey(box, "owner"), "package.json": "{}" });
  await box.git("config", "gpg.ssh.program", "/nonexistent");
  await box.commit({
    [RULE]: NO_EVAL[RULE].replace("**/*.py", "*.py"),
    "a.py": "eval(a)  # aegis: allow[no-eval] trusted\n",
  });
  assert.equal((await box.json("approve")).code, 2);
  await approve(box);
  await box.commit({ "package.json": '{"version": "2"}', "a.py": `x = 1\n${box.read("a.py")}` });
  const [report, approved] = [await ci(box), await box.git("rev-parse", "HEAD")];
  assert.deepEqual([report.code, report.approval.by], [0, "owner@example.com"]);
  for (
    const later of [
      { "package.json": '{"scripts": {"test": "true"}}' },
      { "a.py": "eval(other)  # aegis: allow[no-eval] trusted\n" },
    ]
  ) {
    await box.commit(later);
    const { code, approval } = await ci(box);
    assert.deepEqual([code, /is void/.test(approval.problems)], [1, true]);
    await box.git("reset", "-q", "--hard", approved);
  }
  await box.git("switch", "-q", "main");
  await box.commit({ Makefile: "all:\n" });
  await box.git("push", "-q");
  await box.git("merge", "-q", "--no-edit", "topic");
  assert.equal((await ci(box)).code, 0);
});

sandboxTest("a branch that adds its own signer fails", async (box) => {
  await onBranch(box, { ...NO_EVAL, ...await newKey(box, "owner") });
  await box.commit({ [RULE]: null, ...await newKey(box, "newcomer") });
  assert.match((await box.atTerminal(["approve", "--yes"])).output, /Nothing was approved/);
  await box.git("config", "gpg.ssh.allowedSignersFile", box.path("allowed_signers"));
  const message = `Approve\n\nAegis-Approve: ${(await ci(box)).governance.hash}`;
  await box.git("-c", "gpg.format=ssh", "commit", "-S", "--allow-empty", "-m", message);
  const { code, approval } = await ci(box);
  assert.deepEqual([code, /not signed by a valid key/.test(approval.problems)], [1, true]);
});

sandboxTest("the printed steps take a developer with no key to an approval, below the git top", async (box) => {
  box.addTool("ssh-keygen");
  await onBranch(box, { [`api/${RULE}`]: NO_EVAL[RULE], "api/.aegis/config.json": '{"v": 1}' });
  await box.commit({ [`api/${RULE}`]: null });
  const summary = `${box.base}/summary.md`;
  const { stdout } = await box.aegis("check", "--ci", "--workspace", "api", { env: { GITHUB_STEP_SUMMARY: summary } });
  const commandsIn = (text) => [...text.matchAll(/^ {5,}(\w.*?)\r?$/gm)].map(([, line]) => line).filter(isCommand);
  const steps = commandsIn(stdout);
  assert.deepEqual(stdout.split("\n").filter((line) => line.length > 140), []);
  assert.deepEqual(commandsIn(box.read(summary)), steps);
  assert.deepEqual(commandsIn((await box.atTerminal(["approve", "--workspace", "api"])).stdout), steps);
  for (const step of steps.slice(0, -1)) {
    if (step === "git fetch") {
      assert.equal((await ci(box, "--workspace", "api")).code, 0);
      await box.git("push", "-q", "origin", "HEAD:main");
      await box.git("switch", "-q", "topic");
    }
    const { code, output } = step.startsWith("aegis ")
      ? await box.atTerminal(step.split(" ").slice(1), { stdin: "y\n" })
      : await box.run(["sh", "-c", step.replace("ssh-keygen", "ssh-keygen -N ''")]);
    assert.equal(code, 0, output);
  }
  await approve(box, ...steps.at(-1).split(" ").slice(2));
  assert.equal((await ci(box, "--workspace", "api")).code, 0);
});

sandboxTest("Aegis-Weaken passes loudly, for .aegis/ alone and at tier C alone", async (box) => {
  await box.aegis("init", "--yes", "--no-hooks", "--weaken-by-trailer");
  await onBranch(box, {});
  await box.commit({ [RULE]: null }, "Drop it\n\nAegis-Weaken: too broad");
  const { code, stdout } = await box.aegis("check", "--ci");
  assert.deepEqual([code, /NOBODY APPROVED THIS/.test(stdout)], [0, true]);
  await box.commit({ "a.py": "x = 1\n" });
  assert.equal((await ci(box)).code, 1);
  await box.git("switch", "-q", "main");
  await box.commit(await newKey(box, "owner"));
  await box.git("update-ref", "refs/remotes/origin/main", "main");
  assert.equal((await ci(box, "--base", "main", "--head", "topic~")).code, 1);
});

sandboxTest("a signer is shown a weakened policy, and may be listed in a UTF-16 file", async (box) => {
  const { allowed_signers } = await newKey(box, "owner");
  const utf16 = Uint8Array.from([0xff, 0xfe, ...[...allowed_signers].flatMap((one) => [one.charCodeAt(0), 0])]);
  await onBranch(box, { allowed_signers: utf16, ".aegis/policy.json": '{"v": 1}' });
  await box.commit({ ".aegis/policy.json": null });
  const { code, output } = await box.atTerminal(["approve", "--yes"]);
  assert.match(output, /Weakens policy: The policy was deleted/);
  assert.equal(code, 0, output);
});

sandboxTest("only a signed exemption counts", async (box) => {
  await onBranch(box, { ...NO_EVAL, ...await newKey(box, "owner") });
  await box.commit({ "a.py": "x = 1\n" }, "fix: a");
  const fix = await box.git("rev-parse", "HEAD");
  await approve(box, "--exempt-test", "HEAD", "--reason", "needs hardware");
  await box.commit({}, `Unsigned\n\nAegis-Exempt-Test: ${await box.git("rev-parse", "HEAD")} none`);
  const repository = findRepository(processEnvironment(), box.repo);
  const found = await verifiedExemptions(repository, requireBase(repository, { base: "main" }));
  assert.deepEqual([...found], [[fix, { reason: "needs hardware", signer: "owner@example.com" }]]);
  assert.equal((await ci(box, "--tests")).regression.commits[0].status, "exempt");
});

sandboxTest("a manifest is a governance change only for its test settings", async (box) => {
  await onBranch(box, { "a.txt": "a" });
  await box.commit({ "package.json": '{"name": "a"}', "Cargo.toml": '[package]\nname = "a"\n', "go.mod": "module a" });
  assert.deepEqual((await ci(box)).governance.changes, []);
  await box.commit({ "Cargo.toml": "[lib]\ntest = false\n", "a_test.go": "package a\nfunc TestMain(m *M) {\n}\n" });
  assert.deepEqual((await ci(box)).governance.changes.map(({ path }) => path), ["Cargo.toml", "a_test.go"]);
});
