// Whatever happens to the files that Aegis derives, its answers stay the same.
import assert from "node:assert/strict";
import { listFiles } from "../../src/system/files.ts";
import { Agent } from "../support/agent.ts";
import { NO_EVAL, places, sandboxTest } from "../support/sandbox.ts";

/** Gives each line of JSON the values that `change` makes of its own. */
const eachRow = (change) => (text) =>
  text.split("\n").map((line) => /^[{[]/.test(line) ? JSON.stringify(change(JSON.parse(line))) : line).join("\n");
const eachField = (value) =>
  eachRow((row) =>
    Array.isArray(row)
      ? [row[0], { ...row[1], value }]
      : Object.fromEntries(Object.entries(row).map(([key, old]) => [key, ["v", "agent"].includes(key) ? old : value]))
  );

const DAMAGE = {
  "empty": () => "",
  "cut": (text) => text.slice(0, text.length / 2),
  "garbage": (text) => Uint8Array.from(text, (_, at) => at * 37),
  "fields of the wrong type": eachField(7),
  "a changed word": (text) => text.replaceAll("*.py", "*.pz").replaceAll('"error"', '"notes"'),
};

/** The ledger and keys are records, which nothing could rebuild. */
function damageAll(box, damage, folders = [box.path(".git/aegis"), `${box.home}/.aegis`]) {
  const paths = folders.flatMap((folder) => listFiles(folder).map((name) => `${folder}/${name}`))
    .filter((path) => !/\/(ledger\/root\/(?!derived-)|keys\/)/.test(path));
  for (const path of paths) box.write({ [path]: damage(box.read(path)) });
  return paths.join("\n");
}

sandboxTest("damaged caches and journals neither pass a violation nor crash", async (box) => {
  await box.commit({ ...NO_EVAL, "old.py": "eval(x)\n" });
  const agent = new Agent(box);
  await agent.start();
  await agent.read("old.py");
  await box.stage({ "new.py": "eval(y)\n" });
  for (const [name, damage] of [["none", (text) => text], ...Object.entries(DAMAGE)]) {
    const damaged = damageAll(box, damage);
    const [edit, report] = await Promise.all([agent.write("a.py", "eval(z)\n"), box.json("check", "--all")]);
    assert.equal(edit.verdict, "deny", `${name}: ${edit.text}`);
    assert.deepEqual(places(report), ["no-eval new.py:1", "no-eval old.py:1"], name);
    await agent.send("UserPromptSubmit", { prompt: "Go on." });
    await agent.before("make");
    box.write({ "new.py": `eval("${name}")\n` });
    damageAll(box, damage);
    const stop = await agent.stop();
    assert.match(stop.text, /new\.py/, name);
    if (name !== "empty") continue;
    for (const kind of ["/rules-", "/trees-", "work.jsonl", "seen.jsonl", "/blocks/", "/denials/"]) {
      assert.ok(damaged.includes(kind), `${kind} is not among ${damaged}`);
    }
  }
  assert.ok(!box.exists(`${box.home}/.aegis/hook-faults.jsonl`));
});

sandboxTest("a damaged record of empty folders does not stop an uninstall", async (box) => {
  Deno.mkdirSync(`${box.home}/.claude`);
  assert.equal((await box.aegis("init", "--yes", "--host", "claude-code")).code, 0);
  assert.match(damageAll(box, DAMAGE.cut), /blanks\.json/);
  assert.equal((await box.aegis("uninstall", "--yes", "--host", "claude-code")).code, 0);
  assert.ok(!box.exists(`${box.home}/.claude/settings.json`));
});

sandboxTest("a damaged policy cache or mandate never frees an agent", async (box) => {
  await box.commit({ ".aegis/policy.json": JSON.stringify({ v: 1, profiles: { default: { paths: ["docs/**"] } } }) });
  const agent = new Agent(box);
  assert.equal((await agent.write("docs/a.md", "a\n")).verdict, "pass");
  damageAll(box, (text) => text.replaceAll('["docs/**"]', '["*******"]'), [box.path(".git/aegis/cache")]);
  assert.equal((await agent.write("src/a.py", "a\n")).verdict, "deny");

  const folder = `${box.home}/.aegis/mandates`;
  const [journal, terms] = ["journal.jsonl", "terms.json"].map((name) =>
    `${folder}/${listFiles(folder).find((path) => path.endsWith(name))}`
  );
  for (
    const [path, text] of [[journal, ""], [journal, '{"v":1,"ended":"rev'], [journal, '{"v":1,"narrow":7}'], [
      terms,
      "null",
    ]]
  ) {
    box.write({ [path]: text });
    const { verdict, text: reason } = await agent.write("docs/a.md", "a\n");
    assert.equal(verdict, "deny", text);
    assert.match(reason, /journal is damaged|cannot be read/);
  }
});
