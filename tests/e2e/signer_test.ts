// `init` lists the user's own key, with real SSH keys.
import assert from "node:assert/strict";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

async function makeKey(box, name) {
  if (!box.exists(`${box.bin}/ssh-keygen`)) box.addTool("ssh-keygen");
  Deno.mkdirSync(`${box.home}/.ssh`, { recursive: true });
  await box.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", `${box.home}/${name}`]);
  return `dev@example.com ${box.read(`${box.home}/${name}.pub`).split(" ", 2).join(" ")}\n`;
}

sandboxTest("a key that init lists approves a relaxation in its own pull request", async (box) => {
  const line = await makeKey(box, ".ssh/id_ed25519");
  await box.git("config", "--global", "user.signingkey", "3AA5C34371567BD2");
  const config = box.read(`${box.home}/.gitconfig`);
  await box.aegis("init", "--yes", "--no-hooks");
  assert.equal(box.exists("allowed_signers"), false);

  const { stdout } = await box.aegis("init", "--signer", "--yes");
  assert.match(stdout, /CI wants a signature[^]*Changed 1 file/);
  assert.equal((await box.json("init", "--yes", "--signer")).outcome, "unchanged");
  assert.deepEqual([box.read("allowed_signers"), box.read(`${box.home}/.gitconfig`)], [line, config]);

  await box.commit(NO_EVAL);
  await box.git("switch", "-qc", "topic");
  await box.commit({ [Object.keys(NO_EVAL)[0]]: null });
  assert.equal((await box.aegis("check", "--ci", "--base", "main")).code, 1);
  const approved = await box.atTerminal(["approve", "--base", "main"], { stdin: "y\n" });
  assert.equal((await box.aegis("check", "--ci", "--base", "main")).code, 0, approved.output);

  assert.match((await box.aegis("uninstall", "--purge", "--yes")).stdout, /allowed_signers stays/);
  assert.equal(box.read("allowed_signers"), line);
});

sandboxTest("at a terminal init asks about the key by itself", async (box) => {
  const line = await makeKey(box, ".ssh/id_ed25519");
  const { output } = await box.atTerminal(["init", "--no-hooks"], { stdin: "n\ny\n" });
  assert.match(output, /CI wants a signature[^]*List \S+id_ed25519\?/);
  assert.deepEqual([box.exists(".aegis"), box.exists("allowed_signers")], [true, false]);
  await box.atTerminal(["init", "--no-hooks"], { stdin: "y\ny\n" });
  assert.equal(box.read("allowed_signers"), line);
});

sandboxTest("init --signer takes a key's path, and keeps those who are listed", async (box) => {
  await box.commit({ ".aegis/config.json": '{"v": 1}', allowed_signers: "ann@example.com ssh-ed25519 AAAAann\n" });
  assert.equal((await box.json("init", "--signer", "--yes")).reason, "no_key");
  const line = await makeKey(box, "work");
  const { stdout } = await box.aegis("init", "--signer", `${box.home}/work`, "--yes");
  assert.match(stdout, /must approve the new key[^]*git config --global aegis.signingkey \S+work/);
  assert.equal(box.read("allowed_signers"), `ann@example.com ssh-ed25519 AAAAann\n${line}`);
});
