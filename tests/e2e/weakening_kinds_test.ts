// That CI asks about each kind of file. Which edits weaken it is in the tables of `unit/weakening_test.ts`.
import assert from "node:assert/strict";
import { rule, sandboxTest } from "../support/sandbox.ts";

const team = (keys) => ({ ".aegis/team.json": JSON.stringify({ v: 1, lanes: { api: ["src/api/**"] }, ...keys }) });
const profile = (name) => ({ ".aegis/policy.json": JSON.stringify({ v: 1, profiles: { [name]: {} } }) });
const cards = (body) => rule("cards", { target_paths: ["src/**"] }, body);
const words = (regex, owner) => rule("words", { forbid_text: [regex], owner });

sandboxTest("CI passes harmless edits, and sees an emptied rule, shared paths and a renamed profile", async (box) => {
  await box.commit({ ...team(), ...profile("intern"), ...cards("Never log crads."), ...words("\\b(foo|bar)\\b", "a") });
  await box.addRemote();
  const verdict = async () => {
    const { code, weakenings } = await box.json("check", "--ci", "--no-exec");
    return [code, ...weakenings.map(({ code }) => code).sort()];
  };
  const narrower = team({ lanes: { api: ["src/api/v1/**"] } });
  await box.commit({ ...narrower, ...cards("Never log cards."), ...words("\\b(foo|bar|baz)\\b", "b") });
  assert.deepEqual(await verdict(), [0]);
  await box.commit({ ...team({ shared: ["**"] }), ...profile("staff"), ...cards("# Cards") });
  assert.deepEqual(await verdict(), [1, "policy", "team", "text"]);
});
