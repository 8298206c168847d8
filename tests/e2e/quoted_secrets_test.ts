// A secret that stands where a message would quote it is neither shown nor stored.
import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";
import { random } from "../support/tokens.ts";

const TOKEN = `ghp_${random(36)}`;

sandboxTest("a secret in a denied command is masked", async (box) => {
  await box.commit(NO_EVAL);
  const reply = JSON.stringify(await new Agent(box).before(`git push --force https://u:${TOKEN}@example.com/a main`));
  assert.match(reply, /denied/);
  assert.ok(!reply.includes(TOKEN.slice(4, 20)), reply);
  assert.equal((await box.run(["grep", "-r", TOKEN.slice(4, 20), ".git/aegis"])).code, 1);
});

sandboxTest("a secret given as a setting's value is masked", async (box) => {
  await box.commit({ ".aegis/config.json": JSON.stringify({ checks: { secrets: TOKEN } }) });
  const { code, output } = await box.aegis("check", "--all");
  assert.deepEqual([code, output.includes(TOKEN)], [1, false], output);
});
