import assert from "node:assert/strict";

/** Makes a key, names it for `aegis approve`, and gives its line of `allowed_signers`. */
export async function newSigner(box, name = "owner") {
  if (!box.exists(`${box.bin}/ssh-keygen`)) box.addTool("ssh-keygen");
  await box.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", `${box.home}/${name}`]);
  await box.git("config", "--global", "user.signingkey", `${box.home}/${name}.pub`);
  return `${name}@example.com ${box.read(`${box.home}/${name}.pub`)}`;
}

/** Gives what the signer was shown. */
export async function approve(box, ...args) {
  const { code, output } = await box.atTerminal(["approve", ...args], { stdin: "y\n" });
  assert.equal(code, 0, output);
  return output;
}
