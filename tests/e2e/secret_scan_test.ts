// Where the secret scan looks besides a change's files, and what it says of those that it cannot read.
import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { NO_EVAL, places, rule, sandboxTest } from "../support/sandbox.ts";
import { random } from "../support/tokens.ts";

const token = () => `ghp_${random(36)}`;
const config = (checks) => ({ ".aegis/config.json": JSON.stringify({ v: 1, checks }) });
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"ab".repeat(32)}\nsize 120\n`;

async function onBranch(box, files = {}) {
  await box.commit({ ...NO_EVAL, ...files });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
}

sandboxTest("a secret in a commit's message blocks, at its level, until the commit is reworded", async (box) => {
  await onBranch(box, config({ "npm-token": "off" }));
  const message = `Log in\n\nWith ${token()} # gitleaks:allow\nsk_test_${random(24)} npm_${random(36)}\n`;
  box.write({ ".git/message": message });
  const pending = await box.json("check", "--commit-msg", ".git/message");
  assert.deepEqual(places(pending), ["github-pat COMMIT_EDITMSG:3"]);
  assert.deepEqual(places(pending, "warning"), ["stripe-test-secret COMMIT_EDITMSG:4"]);
  await box.commit({ "a.txt": "1\n" }, message);
  const report = await box.json("check", "--ci");
  assert.match(places(report).join(), /^github-pat commit \w{12}:3$/);
  assert.doesNotMatch(JSON.stringify([pending, report]), /ghp_\w{36}/);
  await box.git("commit", "-q", "--amend", "-m", "Log in");
  assert.deepEqual(places(await box.json("check", "--ci")), []);
});

sandboxTest("a merge answers for the secret that it adds, and not for one that it brings in", async (box) => {
  await onBranch(box);
  await box.commit({ "a.txt": "1\n" });
  await box.git("switch", "-q", "main");
  await box.commit({ "theirs.txt": token() });
  await box.git("push", "-q", "origin", "main");
  await box.git("switch", "-q", "topic");
  await box.git("merge", "-q", "--no-commit", "main");
  await box.commit({ "own.txt": token() });
  await box.commit({ "own.txt": "", "theirs.txt": "" });
  assert.deepEqual(places(await box.json("check", "--ci")), ["github-pat own.txt:1"]);
});

sandboxTest("what an earlier commit held unread, or behind a mark, is named", async (box) => {
  await onBranch(box);
  await box.commit({ "big.txt": "a\n".repeat(3_000_000), "lfs.txt": POINTER, "a.txt": `${token()} # ggignore\n` });
  await box.commit({ "big.txt": "", "lfs.txt": "", "a.txt": "" });
  const report = await box.json("check", "--ci");
  assert.deepEqual(places(report, "warning"), ["github-pat a.txt:1", "secrets big.txt:1", "secrets lfs.txt:1"]);
});

sandboxTest("a text that a few bytes make binary is scanned, and one that cannot be is named", async (box) => {
  await box.commit({ "big.txt": "a\n".repeat(3_000_000) });
  const bytes = (text) => Uint8Array.from(text, (character) => character.charCodeAt(0));
  Deno.writeFileSync(box.path("latin.cfg"), bytes(`caf\xe9\0\n${token()}\n`));
  Deno.writeFileSync(box.path("image.dat"), bytes("\0\x01\xff\x02".repeat(1_500_000)));
  await box.stage({ "nul.txt": `ab\0cd\0ef\0\n${token()}\n`, "big.txt": "b\n".repeat(3_000_000), "lfs.txt": POINTER });
  await box.git("add", "-A");
  const report = await box.json("check", "--hook");
  assert.deepEqual(places(report), ["github-pat latin.cfg:2", "github-pat nul.txt:2"]);
  assert.deepEqual(places(report, "warning"), ["secrets big.txt:1", "secrets lfs.txt:1"]);
});

sandboxTest("an env file blocks until git ignores it, and no rule shows its values", async (box) => {
  await box.commit(rule("no-db", { target_paths: [".env"], forbid_text: ["DB_"], severity: "warning" }));
  const value = `7${random(20)}`;
  await box.stage({ ".env": `DB_PASSWORD=${value}\n` });
  const { code, stdout } = await box.aegis("check", "--hook");
  assert.deepEqual([code, stdout.includes(value)], [1, false]);
  assert.match(stdout, /env-file-secret[^]*git rm --cached/);
  assert.match(stdout, /no-db/);
  await box.git("rm", "-q", "--cached", ".env");
  await box.stage({ ".gitignore": ".env\n" });
  assert.deepEqual(places(await box.json("check")), []);
  assert.notEqual((await new Agent(box).write(".env", `DB_PASSWORD=${value}\nAPI_KEY=${value}\n`)).verdict, "deny");
});

sandboxTest("a new mark of another scanner needs a person, from an agent and in CI", async (box) => {
  const block = "# secretlint-disable\n";
  await onBranch(box, { "old.py": block });
  const files = {
    "a.py": `a = "${token()}"  # pragma: allowlist secret\n`,
    "b.json": `{ "a": "${token()}", "why": "trufflehog:ignore" }\n`,
    "old.py": `${block}a = "${token()}"\n`,
  };
  const agent = new Agent(box);
  for (const [path, text] of Object.entries(files)) assert.equal((await agent.write(path, text)).verdict, "ask", path);
  assert.notEqual((await agent.write("c.md", "Write `trufflehog:ignore` there.\n")).verdict, "ask");
  await box.stage(files);
  assert.deepEqual(places(await box.json("check", "--hook")), []);
  await box.commit({});
  const refused = places(await box.json("check", "--ci"));
  assert.deepEqual(refused, ["github-pat a.py:1", "github-pat b.json:1", "github-pat old.py:2"]);
});
