// A secret that stands where a message would quote it is neither shown nor stored.
import assert from "node:assert/strict";
import { redactCommand } from "../../src/engine/built_in/secrets/redact.ts";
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

Deno.test("a command is shown without its passwords, and with all that it would run", () => {
  const secret = random(18);
  const lines = [
    'curl -H "Authorization: Bearer S"',
    "curl -u me:S",
    "mysql -uroot -pS db",
    "login --password S",
    "PGPASSWORD=S psql",
  ];
  for (const line of lines) assert.ok(!redactCommand(line.replace(/S\b/, secret)).includes(secret), line);
  for (const line of ['TOKEN="$(rm -rf x)" make', "git push -u origin main", "rm -r *"]) {
    assert.equal(redactCommand(line), line);
  }
  assert.equal(redactCommand("TOKEN=abc;reboot"), "TOKEN=***;reboot");
});

sandboxTest("a secret given as a setting's value is masked", async (box) => {
  await box.commit({ ".aegis/config.json": JSON.stringify({ checks: { secrets: TOKEN } }) });
  const { code, output } = await box.aegis("check", "--all");
  assert.deepEqual([code, output.includes(TOKEN)], [1, false], output);
});
