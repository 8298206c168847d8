import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { withClient } from "../support/mcp.ts";
import { APP, earnCredit, report, rowsOf, run, stubGitHub, testedRepository } from "../support/receipts.ts";
import { rule, sandboxTest } from "../support/sandbox.ts";

const head = (box) => box.git("rev-parse", "HEAD");
const states = (box) => rowsOf(box, "credit").map(({ state }) => state);
const earned = (box) => rowsOf(box, "outcome").filter(({ source }) => source === "ci").map(({ key }) => key);
const sync = async (box) => (await box.json("sync")).steps.join("\n");

/** Work in two commits is reported, while somebody else edits the same file on main. */
async function divergedWork(box, keys = undefined) {
  await testedRepository(box);
  await box.commit({ "app.py": `${APP}y = 1\n` });
  box.write({ "app.py": `${APP}y = 2\nz = 3\n`, "lib.py": "w = 4\n" });
  await earnCredit(box, keys);
  await box.commit({});
  await box.git("switch", "-q", "main");
  await box.commit({ "app.py": `first = 0\n${APP}` });
}

const LANDINGS = {
  merge: [["merge", "-q", "--no-edit", "work"]],
  squash: [["merge", "-q", "--squash", "work"], ["commit", "-qm", "Squashed"]],
  rebase: [["rebase", "-q", "main", "work"], ["switch", "-q", "main"], ["merge", "-q", "work"]],
};

for (const [name, steps] of Object.entries(LANDINGS)) {
  sandboxTest(`credit lands by a ${name}, and is confirmed once`, async (box) => {
    await divergedWork(box, ["task", "the same work again"]);
    for (const step of steps) await box.git(...step);
    const landing = await head(box);
    stubGitHub(box, [run(landing, null)]);
    assert.match(await sync(box), /2 waiting to land/);
    assert.ok(!box.exists(`${box.base}/gh.log`));

    await box.commit({ "app.py": `${box.read("app.py")}later = 5\n` });
    await box.git("push", "-q");
    assert.match(await sync(box), /2 landed/);
    assert.deepEqual(earned(box), []);

    // A cancelled run says nothing, so that of the next commit decides.
    stubGitHub(box, [run(landing, "cancelled"), run(await head(box))]);
    await Promise.all([sync(box), sync(box)]);
    assert.deepEqual([states(box), earned(box)], [["landed", "landed", "confirmed", "confirmed"], [landing]]);
  });
}

sandboxTest("credit waits while GitHub cannot be asked, and a red run voids it", async (box) => {
  await divergedWork(box);
  await box.git(...LANDINGS.merge[0]);
  await box.git("push", "-q");
  assert.match(await sync(box), /1 landed.*\n.*gh is not on PATH/);
  const landing = await head(box);
  stubGitHub(box, [run(landing, "failure"), run(landing, "success", { id: 2, event: "pull_request" })]);
  const config = `${box.home}/.aegis/config.json`;
  box.write({ [config]: '{"ci": {"workflow": "other.yml"}}' });
  assert.match(await sync(box), /no workflow other\.yml/);
  box.write({ [config]: null });
  assert.match(await sync(box), /voided because CI failed/);
  assert.deepEqual([states(box), earned(box)], [["landed", "voided"], []]);
});

sandboxTest("other work on the same files earns nothing, nor does a change that was reverted", async (box) => {
  await divergedWork(box);
  await box.commit({ "app.py": `first = 0\n${APP}y = 9\n`, "lib.py": "w = 4\n" });
  await box.git("push", "-q");
  stubGitHub(box, [run(await head(box))]);
  assert.match(await sync(box), /1 waiting to land/);

  await box.git("revert", "--no-edit", "HEAD");
  for (const step of LANDINGS.squash) await box.git(...step);
  stubGitHub(box, [run(await head(box))]);
  await box.git("revert", "--no-edit", "HEAD");
  await box.git("push", "-q");
  assert.match(await sync(box), /voided because it was reverted/);
  assert.deepEqual(earned(box), []);
});

sandboxTest("from a scan, through a block, a receipt and confirmed credit, to a suggested promotion", async (box) => {
  const labels = (count) => ({
    ".aegis/adjudications/no-eval.jsonl": Array.from({ length: count }, (_, index) => {
      const label = { example_id: `e${index}`, verdict: "tp", session: `s${index % 3}`, repo: `r${index % 2}` };
      return `${JSON.stringify(label)}\n`;
    }).join(""),
  });
  const predicate = { target_paths: ["**/*.py"], forbid_ast: { calls: ["eval"] } };
  await testedRepository(box, {
    ...rule("no-eval", { type: "trap", created: "2020-01-01", ...predicate }),
    ...labels(24),
  });
  await box.aegis("hook", "install", "--yes");
  stubGitHub(box, []);
  const [agent, fixed] = [new Agent(box), `${APP}y = int(text)\n`];
  await withClient(box, {}, async (call) => {
    assert.equal((await call("aegis_scan", { files: ["app.py"] })).relevant_rules[0].name, "no-eval");
    assert.equal((await agent.write("app.py", `${APP}y = eval(text)\n`)).verdict, "deny");
    assert.equal((await agent.write("app.py", fixed)).verdict, "pass");
    box.write({ "app.py": fixed });
    assert.equal((await agent.stop()).verdict, "pass");
    assert.equal((await box.json("check", "--record", "--tests")).receipt.tests, "passed");
    assert.deepEqual((await report(call, "task")).credited, ["no-eval"]);

    await box.git("commit", "-qam", "Parse the number");
    assert.deepEqual((await box.json("check", "--ci")).receipts.map(({ status }) => status), ["agreed"]);
    await box.git("switch", "-q", "main");
    await box.git("merge", "-q", "--no-ff", "--no-edit", "work");
    await box.git("push", "-q");
    await call("aegis_scan", { files: ["app.py"] });
    assert.ok(!box.exists(`${box.base}/gh.log`), "only sync asks GitHub");
  });
  assert.deepEqual(rowsOf(box, "resolution").map(({ outcome }) => outcome), ["fixed"]);

  stubGitHub(box, [run(await head(box))]);
  const confirmed = await box.json("sync");
  const { tp, reported_score } = confirmed.rules[0].fitness;
  assert.deepEqual([states(box), tp, reported_score], [["confirmed"], 25, 0.9023]);
  assert.deepEqual(confirmed.suggestions, [], "credit raises the score, but only people's labels promote");

  await box.commit(labels(25), "Label the blocked edit");
  await box.git("push", "-q");
  const { suggestions } = await box.json("sync");
  assert.deepEqual(suggestions.map(({ command }) => command), ["aegis rule promote no-eval"]);
  assert.ok(box.exists(".aegis/rules/traps/no-eval.md"));
});

sandboxTest("a workspace below the git top earns credit from its own workflow", async (box) => {
  await testedRepository(box);
  Deno.mkdirSync(box.path("api"));
  await box.git("mv", ".aegis", "app.py", "app_test.js", "api");
  await box.commit({});
  await box.git("push", "-q", "origin", "work:main");
  await box.commit({ "api/app.py": null, "api/lib/app.py": APP, "api/app_test.js": 'Deno.test("it", () => {});\n' });
  await withClient(box, { cwd: "api" }, async (call) => {
    await call("aegis_scan", { files: ["lib/app.py"] });
    assert.equal((await box.json("check", "--record", "--tests", { cwd: "api" })).code, 0);
    box.write({ "scratch.txt": "No rule applies to this new file, so the receipt of HEAD still holds.\n" });
    assert.deepEqual((await report(call, "task")).credited, ["no-eval"]);
  });
  await box.git("push", "-q", "origin", "work:main");
  stubGitHub(box, [run(await head(box))], "aegis-api.yml");
  assert.match((await box.aegis("sync", { cwd: "api" })).stdout, /1 confirmed/);
});
