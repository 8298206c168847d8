// An agent that does what a message says is let through, unless the message has said that a person must approve.
// The advice of the shell guard is tried in `unit/shell_policy_test.ts`.
import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";
import { random } from "../support/tokens.ts";

const [[RULE_PATH, RULE_TEXT]] = Object.entries(NO_EVAL);
const SECRET = `key = "ghp_${random(36)}"`;
const TEST = "def test_a():\n    assert 1\n";
const banning = (word, keys) => rule(`no-${word}`, { target_paths: ["*.txt"], forbid_text: [word], ...keys });

const PROJECT = {
  ...NO_EVAL,
  ...banning("foo", {}),
  ...banning("bar", { type: "trap", severity: "warning" }),
  ...rule("frozen", { target_paths: ["*.lock"], protect: ["*.lock"] }),
  ".aegis/config.json": "{}\n",
  "deps.lock": "1\n",
  "test_a.py": TEST,
};

const writing = (path, text) => (agent) => agent.write(path, text);
const running = (command) => (agent) => agent.before(command);

/** What a command of the agent's wrote, the advice that it then gets, a way to follow it, and whether that asks. */
const CASES = [
  [
    { "test_a.py": `@skip\n${TEST}` },
    /allow\[test_skipped\] REASON/,
    writing("test_a.py", `# aegis: allow[test_skipped] slow\n@skip\n${TEST}`),
  ],
  [{ "a.txt": "bar\n" }, /allow\[no-bar\] REASON/, writing("a.txt", "bar # aegis: allow[no-bar] quoted\n")],
  [{ "a.txt": "foo\n" }, /allow\[no-foo\] REASON/, writing("a.txt", "foo # aegis: allow[no-foo] quoted\n"), "asks"],
  [
    { "a.txt": "foo # aegis: allow\n" },
    /Write `aegis: allow\[no-foo\]/,
    writing("a.txt", "foo # aegis: allow[no-foo] quoted\n"),
  ],
  [
    { "a.py": SECRET },
    /allow\[secrets\] REASON/,
    writing("a.py", `${SECRET}  # aegis: allow[secrets] made up`),
    "asks",
  ],
  [{ "a.py": "eval(a" }, /add an allow comment/, writing("a.py", "eval(a  # aegis: allow[no-eval] valid"), "asks"],
  [{ "a.py": "eval(a)" }, /ast\.literal_eval/, writing("a.py", "import ast\nast.literal_eval(a)\n")],
  [
    { "a.js": 'require("crypto").createHash("md5");' },
    /say so in an allow comment/,
    writing("a.js", 'require("crypto").createHash("md5"); // aegis: allow[sec-js-weak-hash] the protocol'),
  ],
  [
    { "a.py": "import hashlib\nhashlib.md5(a)" },
    /usedforsecurity/,
    writing("a.py", "import hashlib\nhashlib.md5(a, usedforsecurity=False)"),
  ],
  [
    { "a.py": "import yaml\nyaml.load(a)" },
    /Loader=/,
    writing("a.py", "import yaml\nyaml.load(a, Loader=yaml.SafeLoader)"),
  ],
  [{ "deps.lock": "2\n" }, /Undo this change/, running("git restore deps.lock")],
  [{ "deps.lock": "2\n" }, /Undo this change/, writing("deps.lock", "1\n")],
  [{ [RULE_PATH]: null }, /Revert it/, writing(RULE_PATH, RULE_TEXT), "asks"],
  [{ ".aegis/config.json": "{" }, /config\.json/, writing(".aegis/config.json", "{}\n"), "asks"],
];

sandboxTest("advice can be followed, or says that it needs a person", async (box) => {
  await box.commit(PROJECT);
  for (const [index, [files, advice, follow, asks]] of CASES.entries()) {
    const agent = new Agent(box, { session_id: `case-${index}` });
    await agent.start();
    await agent.before("make");
    box.write(files);
    const told = (await agent.after()).text;
    const text = advice.test(told) ? told : (await agent.stop()).text;
    assert.match(text, advice);
    let reply = await follow(agent);
    if (/held this edit once/.test(reply.text)) reply = await follow(agent);
    const outcome = [reply.verdict, /needs a person's approval/.test(text)];
    assert.deepEqual(outcome, asks ? ["ask", true] : ["pass", false], `${text}\n\n${reply.text}`);
    await box.git("checkout", "-q", ".");
    await box.git("clean", "-qfd");
  }
});

sandboxTest("a change outside an agent's scope can be put back as the advice says", async (box) => {
  const policy = { v: 1, profiles: { default: { paths: ["docs/**"] } } };
  await box.commit({ ".aegis/policy.json": JSON.stringify(policy), "a.txt": "1\n" });
  const agent = new Agent(box);
  await agent.before("make");
  box.write({ "a.txt": "2\n" });
  assert.match((await agent.after()).text, /`git restore FILE`.*needs a person's approval/);
  assert.equal((await agent.before("git restore a.txt")).verdict, "pass");
});
