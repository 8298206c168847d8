import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { rule, sandboxTest } from "../support/sandbox.ts";

const LINT = { "lint.sh": 'exit "${FAIL:-0}"\n', "src/a.txt": "one\n", "src/gone.txt": "old\n" };
const linted = (keys = {}) => rule("linted", { target_paths: ["src/**"], require_run: ["sh lint.sh"], ...keys });

/** An agent that has changed a covered file. */
async function atWork(box, files = linted()) {
  await box.commit({ ...LINT, ...files });
  const agent = new Agent(box);
  await agent.start();
  await agent.calls({ "src/a.txt": "two\n" });
  return agent;
}

/** The gate asks only twice for one finding, so a session of its own repeats the agent's last change. */
async function isHeld({ box }) {
  const agent = new Agent(box, { session_id: crypto.randomUUID() });
  const text = box.read("src/a.txt");
  box.write({ "src/a.txt": "" });
  await agent.before("make");
  box.write({ "src/a.txt": text });
  return (await agent.stop()).verdict === "continue";
}

const lint = (box, options = {}) => box.aegis("run", "--", "sh", "lint.sh", options);

sandboxTest("a pass is tied to content: not to the index, a commit or a timestamp", async (box) => {
  const agent = await atWork(box);
  box.write({ "src/new.txt": "new\n", "src/gone.txt": null });
  assert.match((await agent.stop()).text, /linted: .*\n.*\n.*`aegis run -- sh lint.sh` in the project's root/);
  assert.deepEqual(await lint(box), { code: 0, stdout: "", stderr: "", output: "" });
  assert.doesNotMatch(await box.git("status", "--porcelain"), /aegis/);
  await box.commit({ "README.md": "Not covered.\n" });
  Deno.utimeSync(box.path("src/a.txt"), 5, 5);
  assert.deepEqual(await agent.stop(), SILENT);

  await box.git("reset", "-q", "HEAD~1");
  box.write({ "src/a.txt": "2wo\n" });
  assert.equal(await isHeld(agent), true);
  box.write({ "src/a.txt": "two\n" });
  assert.equal(await isHeld(agent), false);
  assert.equal((await lint(box, { env: { FAIL: "3" } })).code, 3);
  assert.equal(await isHeld(agent), true);
});

sandboxTest("a required run binds only when the agent changed what its rule covers", async (box) => {
  await box.commit({ ...LINT, ...linted() });
  box.write({ "src/a.txt": "the user's own\n" });
  const agent = new Agent(box);
  await agent.start();
  await agent.calls({ "README.md": "words\n" });
  assert.deepEqual(await agent.stop(), SILENT);

  await agent.calls({ "src/b.txt": "the agent's\n" });
  await lint(box);
  await agent.stop();
  box.write({ "src/a.txt": "the user's again\n" });
  await agent.calls({});
  assert.deepEqual(await agent.stop(), SILENT);
});

sandboxTest(
  "what the user saves after the agent's pass does not hold the agent, and its own edit does",
  async (box) => {
    const agent = await atWork(box);
    await agent.calls(() => lint(box), "aegis run -- sh lint.sh");
    box.write({ "src/gone.txt": "the user's\n" });
    assert.deepEqual(await agent.stop(), SILENT);
    await agent.calls(async () => {
      await lint(box);
      box.write({ "src/a.txt": "three\n" });
    });
    assert.equal((await agent.stop()).verdict, "continue");
  },
);

sandboxTest("a rule that is not reviewed yet warns once", async (box) => {
  const agent = await atWork(box, { ...rule("other") });
  box.write(linted());
  assert.match((await agent.stop()).text, /has warnings[^]*will block once committed/);
  assert.deepEqual(await agent.stop(true), SILENT);
});

sandboxTest("a hook counts a command only when its exit code proves a pass, in the right folder", async (box) => {
  const agent = await atWork(box);
  await agent.after("sh lint.sh | tail");
  await agent.after("sh lint.sh && sed -i s/a/b/ src/a.txt");
  await agent.after("sh lint.sh", "PostToolUseFailure");
  await new Agent(box, { cwd: box.path("src") }).after("cd src && sh lint.sh");
  assert.equal(await isHeld(agent), true);
  await agent.after("cd .. && sh lint.sh 2>&1 && echo fine");
  assert.equal(await isHeld(agent), false);
  assert.equal(box.exists(".aegis/state"), false);
  await lint(box, { env: { FAIL: "1" } });
  assert.equal(await isHeld(agent), true);
});

sandboxTest("a package's command counts in that package, and a chain in parts", async (box) => {
  const [text] = Object.values(rule("linted", { require_run: ["sh ../lint.sh && sh ../lint.sh all"] }));
  const agent = await atWork(box, { ...rule("other"), "src/.aegis/rules/invariants/linted.md": text });
  assert.match((await agent.stop()).text, /`aegis run -- sh -c 'sh ..\/lint.sh && sh ..\/lint.sh all'` in src\//);
  box.write({ "docs/a.md": "" });
  const elsewhere = await box.aegis("run", "--", "sh", "../lint.sh", { cwd: "docs" });
  assert.match(elsewhere.stderr, /not recorded: linted needs it run in .*\/src\./);
  await box.aegis("run", "--", "sh", "../lint.sh", { cwd: "src" });
  assert.equal(await isHeld(agent), true);
  await new Agent(box, { cwd: box.path("src") }).after("cd src && sh ../lint.sh all");
  assert.equal(await isHeld(agent), false);
});

sandboxTest("aegis run counts where only the work tree can be written; a tracked record does not", async (box) => {
  const agent = await atWork(box);
  // A file in the folder's place stops root too, which a mode would not.
  Deno.renameSync(box.path(".git/aegis"), box.path(".git/kept"));
  box.write({ ".git/aegis": "" });
  assert.equal((await lint(box)).output, "");
  box.write({ ".git/aegis": null });
  Deno.renameSync(box.path(".git/kept"), box.path(".git/aegis"));
  assert.equal(await isHeld(agent), false);
  await box.git("add", "-f", ".aegis/state/runs");
  assert.equal(await isHeld(agent), true);
});

sandboxTest("aegis run never writes through a link", async (box) => {
  const agent = await atWork(box);
  Deno.mkdirSync(`${box.base}/outside`);
  Deno.symlinkSync(`${box.base}/outside`, box.path(".aegis/state"));
  await lint(box);
  assert.deepEqual([...Deno.readDirSync(`${box.base}/outside`)], []);
  assert.equal(await isHeld(agent), false);
});

sandboxTest("aegis run passes streams, arguments, signals and the exit code through", async (box) => {
  const script = 'cat; echo "$1" >&2; exit 7';
  const ran = await box.aegis("run", "--", "sh", "-c", script, "sh", "--json $HOME", { stdin: "in" });
  assert.deepEqual([ran.code, ran.stdout, ran.stderr], [7, "in", "--json $HOME\n"]);
  assert.equal((await box.aegis("run", "--", "no-such-program")).code, 127);
  assert.equal((await box.aegis("run")).code, 2);
  assert.equal((await box.aegis("run", "--", "sh", "-c", "kill -TERM $$")).code, 143);

  const waits = "trap 'exit 9' TERM; echo ready; for i in 1 2 3 4 5 6 7 8 9; do sleep 0.5; done";
  const options = { ...box.options(["run", "--", "sh", "-c", waits]), stdin: "null", stdout: "piped" };
  const child = new Deno.Command(box.program, options).spawn();
  const reader = child.stdout.getReader();
  await reader.read();
  child.kill("SIGTERM");
  assert.equal((await child.status).code, 9);
  await reader.cancel();
});

sandboxTest("`before: commit` denies a commit of covered files until the command has passed", async (box) => {
  const agent = await atWork(box, linted({ require_run: [{ run: "sh lint.sh", before: "commit" }] }));
  box.write({ "README.md": "words\n" });
  const cases = {
    "git add README.md && git commit -m x": "pass",
    "git commit -am x": "deny",
    "git -C src commit a.txt -m x": "deny",
    "git add . && git commit -m x": "deny",
    "sh lint.sh; git commit -am x": "deny",
    "sh lint.sh && sed -i s/a/b/ src/a.txt && git commit -am x": "deny",
    "aegis run -- sh lint.sh && git add -A && git commit -m \"$(cat <<'E'\nx\nE\n)\"; git log": "pass",
  };
  for (const [line, verdict] of Object.entries(cases)) assert.equal((await agent.before(line)).verdict, verdict, line);
  assert.deepEqual(await agent.stop(), SILENT);
  await box.git("add", "-A");
  assert.match((await agent.before("git commit -m x")).text, /before you commit[^]*`aegis run -- sh lint.sh`/);
  await lint(box);
  assert.deepEqual(await agent.before("git commit -m x"), SILENT);
});
