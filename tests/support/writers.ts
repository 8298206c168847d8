// Every command and MCP tool, as one that writes or one that does not, with what it needs to get to its work.
import assert from "node:assert/strict";
import { listFiles } from "../../src/system/files.ts";
import { Agent } from "./agent.ts";
import { seed } from "./ledger.ts";
import { INITIALIZE, request } from "./mcp.ts";
import { standIn, succeeds } from "./release.ts";
import { PROJECT, rule, ruleText } from "./sandbox.ts";
import { lightStore, PASSPHRASE } from "./secrets.ts";

const STORE = "~/.aegis/secrets/store.json";
const HOSTS = "--host claude-code,codex";
const HOOK = ".git/hooks/pre-commit";

/** What each sandbox starts with. `bad.py` breaks `no-eval`. */
export async function furnish(box) {
  await box.commit({
    ...rule("no-eval", { target_paths: ["*.py"], forbid_text: ["eval"] }),
    ...rule("dates", { type: "trap", target_paths: ["*.py"] }),
    ...rule("gated", { type: "gate", forbid_text: ["forbidden"], target_paths: ["*.txt"] }),
    "bad.py": "eval(x)\n",
    "AGENTS.md": "# Ours\n\n- Never use `console.log`.\n- Store every time in UTC.\n",
    ".gitignore": "dist\n",
  });
  files({ "~/.claude/settings.json": '{"mine": 1}\n', "~/.claude.json": '{"mine": 2}\n' })(box);
}

function files(texts) {
  return (box) =>
    box.write(Object.fromEntries(Object.entries(texts).map(([path, text]) => [path.replace("~", box.home), text])));
}

const committed = (texts) => (box) => box.commit(texts);
const ran = (line, stdin) => (box) => succeeds(box.aegis(...line.split(" "), { stdin }));
const script = (path, text) => (box) => Deno.writeTextFileSync(box.path(path), text, { mode: 0o755 });
const remote = (box) => box.addRemote();
const shows = (line, pattern) => async (box) => assert.match((await box.aegis(...line.split(" "))).output, pattern);

const shellHook = script(HOOK, "#!/bin/sh\necho ours\n");
const PYTHON = "#!/usr/bin/env python3\nimport sys\nprint(sys.argv[0])\n";
const [foreignHook, foreignMessageHook] = [script(HOOK, PYTHON), script(".git/hooks/commit-msg", PYTHON)];
const ungoverned = committed({ ".aegis": null });
const noisy = (box) =>
  seed(box, Array(25).fill({ event: "outcome", rule: "gated", outcome: "fp", source: "ci", weight: 1 }));
const gh = (box) => script(`${box.bin}/gh`, "#!/bin/sh\necho https://example.com/pull/1\n")(box);
const store = (box) => files({ [STORE]: JSON.stringify(lightStore({ token: "first-value" }).store) })(box);
const claimed = ran("team claim api src/**");
const policy = committed({ ".aegis/policy.json": JSON.stringify({ v: 1, profiles: { default: { paths: ["**"] } } }) });
const mandate = (box) => new Agent(box).before("ls");
const denied = (box) => new Agent(box).write("a.py", "eval(x)\n");
const proposal = (id) => ({ [`.aegis/proposals/${id}.md`]: ruleText({ id, type: "trap", domain: "style" }) });

async function halted(box) {
  const failure = { tool_name: "Bash", tool_input: { command: "make" }, error: "Exit code 2\n" };
  for (let strike = 0; strike < 3; strike++) await new Agent(box).send("PostToolUseFailure", failure);
}

async function weakened(box) {
  box.addTool("ssh-keygen");
  await box.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", `${box.home}/key`]);
  await box.git("config", "--global", "user.signingkey", `${box.home}/key.pub`);
  await box.commit({ allowed_signers: `dev@example.com ${box.read(`${box.home}/key.pub`)}` });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit({ ".aegis/rules/gates": null });
}

/** A restore point gets a random name, which a command line here could not know. */
async function wiped(box) {
  box.write({ "bad.py": "mine\n", "notes/draft.txt": "mine\n" });
  await new Agent(box).calls({ "bad.py": "", notes: null, "made.txt": "" });
  const record = `${box.home}/.aegis/record`;
  const file = `${record}/${listFiles(record).find((path) => path.includes("/points/"))}`;
  box.write({ [file]: JSON.stringify({ ...JSON.parse(box.read(file)), name: "wipe" }) });
}

async function corrected(box) {
  await ran("rule insight enable excerpts --yes")(box);
  for (const session_id of ["one", "two", "three"]) {
    await new Agent(box, { session_id, permission_mode: "default" })
      .send("UserPromptSubmit", { prompt: "Never use moment for dates." });
  }
}

async function expiredLease(box) {
  await ran("team claim old old/**")(box);
  const lease = { ...JSON.parse(await box.git("cat-file", "blob", "refs/aegis/lanes/old")), ts: 1000 };
  const { stdout } = await box.run(["git", "hash-object", "-w", "--stdin"], { stdin: JSON.stringify(lease) });
  await box.git("update-ref", "refs/aegis/lanes/old", stdout.trim());
  await box.git("update-ref", "-d", "refs/aegis/lane-state");
}

const version3 = committed({
  ".aegis/rules/walls/no-exec.md": ruleText({ id: "no-exec", type: "wall", domain: "security", true_positives: 4 }),
  ".aegis/rules/manifest.json": "{}",
  ".aegis/evidence/signals.jsonl": '{"rule_id":"no-exec","signal":"tp","timestamp":"2025-01-02T03:04:05Z"}\n',
  ".aegis/slots.yaml": "slots:\n  MODEL_FAST: small\n",
  ".soma/cells/vacuoles/old.md": ruleText({ id: "old", type: "vacuole", domain: "style" }),
  "aegis.conf": "MAX_JIT_TOKENS=900\n",
});

/** Only an installed executable updates itself, so a script stands in for it and calls what the command calls. */
async function installed(box) {
  await standIn(box, "9.0.0");
  files({
    "~/bin/aegis": "old",
    [`${box.base}/update.js`]: `
      import { installRelease, latestRelease } from "${PROJECT}/src/features/install/update.ts";
      const site = Deno.env.get("AEGIS_RELEASES");
      await installRelease(site, await latestRelease(site, false), "${box.home}/bin/aegis").catch((error) => {
        if (!error.hint) throw error;
        console.error(error.message);
        Deno.exit(2);
      });`,
  })(box);
  Deno.chmodSync(`${box.home}/bin/aegis`, 0o755);
}

function hook(event, fields, more) {
  const stdin = (box) => JSON.stringify({ session_id: "session", cwd: box.repo, ...fields });
  return { line: `hook run ${event} --host claude-code`, stdin, ...more };
}

function tool(name, input, more) {
  const messages = [INITIALIZE, request(1, "tools/call", { name, arguments: input })];
  return { line: "mcp", tool: name, stdin: messages.map((message) => JSON.stringify(message)).join("\n"), ...more };
}

/**
 * `given`: the steps that come first. `stdin`, `env`: its input. `atTerminal`: it needs a person.
 * `done`: proves an effect that lies in Aegis's own state. `mayDiffer`: files of Aegis's own that need not end up the same.
 * `failsMeanwhile`: what a check may also report until the second run. `alwaysSays`: its answer, room or no room.
 * `goesOn`: its warning, where a write that fails must not fail the command.
 */
export const WRITERS = [
  {
    line: `init --yes --skills --import ${HOSTS} --ci --releases https://example.com/releases`,
    given: [ungoverned, shellHook],
  },
  { line: "init --yes --rules minimal", given: [foreignHook] },
  { line: "uninstall --yes", given: [shellHook, ran(`init --yes --skills ${HOSTS}`)] },
  { line: "uninstall --yes --purge", given: [ran("init --yes")] },
  { line: `uninstall --yes ${HOSTS}`, given: [ran(`init --yes ${HOSTS}`)] },
  { line: "hook install --yes", given: [foreignHook, foreignMessageHook] },
  { line: `hook install --yes ${HOSTS} --scope project` },
  { line: "hook uninstall --yes", given: [foreignHook, ran("hook install --yes")] },
  { line: `hook uninstall --yes ${HOSTS}`, given: [ran(`hook install --yes ${HOSTS}`)] },
  { line: "doctor --fix --yes", given: [ran("init --yes"), files({ [HOOK]: null, "AGENTS.md": "Be kind.\n" })] },
  { line: "migrate --apply", given: [version3] },
  { line: "update", given: [installed], script: "update.js" },
  { line: "skills sync --yes --host claude-code" },
  { line: "package --yes" },

  { line: "rule create fresh --description Fresh." },
  { line: "rule promote dates --yes", failsMeanwhile: /^dates / },
  { line: "rule demote gated --yes", failsMeanwhile: /^gated / },
  { line: "rule archive gated --yes" },
  { line: "rule adopt one two --yes", given: [files({ ...proposal("one"), ...proposal("two") })] },
  { line: "rule adjudicate dates b --verdict fp --yes", given: [ran("rule adjudicate dates a --verdict tp --yes")] },
  { line: "rule export --output pack.json --yes", given: [files({ "pack.json": "{}" })] },
  { line: "rule export --format cursor --yes" },
  { line: "rule import --from auto --yes" },
  {
    line: "rule import pack.json --yes",
    given: [
      ran("rule export dates gated -o pack.json"),
      files({ ".aegis/rules/traps": null, ".aegis/rules/gates": null }),
    ],
  },
  { line: "rule replay", given: [committed({ "worse.py": "eval(y)\n" })] },
  { line: "rule insight add Note. --unsigned", atTerminal: true, done: shows("rule insight review", /Note\./) },
  { line: "rule insight enable off --yes", given: [ran("rule insight enable excerpts --yes")] },
  { line: "rule insight review --propose --yes", given: [corrected] },
  { line: "sync --apply --yes", given: [noisy], failsMeanwhile: /^gated / },
  { line: "sync --pr --yes", given: [remote, noisy, gh] },
  { line: "approve", given: [weakened], atTerminal: true, stdin: "y\n" },

  { line: "check --write-baseline" },
  { line: "check --prune-baseline", given: [ran("check --write-baseline"), committed({ "bad.py": "x = 1\n" })] },
  { line: "check --record", given: [files({ "good.py": "x = 1\n" })] },
  {
    line: "check --commit-msg .git/COMMIT_EDITMSG",
    goesOn: /Cannot add the Aegis-Check trailer/,
    given: [
      (box) => box.stage({ "good.py": "x = 1\n" }),
      files({ ".git/COMMIT_EDITMSG": "Add\n\nAegis-Check: tree=" + "0".repeat(40) + " exit=0\n" }),
    ],
  },
  { line: "status --html page.html", given: [files({ "page.html": "<title>Aegis status" })] },
  { line: "audit --html page.html", given: [files({ "page.html": "old" })] },
  { line: "scan bad.py" },
  {
    line: "run -- env",
    given: [committed(rule("runs", { require_run: [{ run: "env", before: "finish" }] }))],
    goesOn: /was not recorded/,
    mayDiffer: /\.aegis\/state\//,
  },
  {
    line: "allow no-eval",
    given: [denied],
    atTerminal: true,
    stdin: "y\n",
    done: async (box) => assert.equal((await denied(box)).verdict, "pass"),
  },
  { line: "undo wipe --yes", given: [wiped] },
  hook("session-start", { hook_event_name: "SessionStart", source: "startup" }, { given: [policy] }),
  hook("pre-tool", { tool_name: "Write", tool_input: { file_path: "bad.py", content: "eval(x)\neval(y)\n" } }, {
    alwaysSays: /"deny"/,
  }),

  { line: "team claim api src/**" },
  { line: "team claim api src/** --remote origin", given: [remote] },
  { line: "team renew api --ttl 7200", given: [claimed] },
  { line: "team transfer api --to other", given: [claimed] },
  { line: "team release api", given: [claimed] },
  { line: "team gc", given: [expiredLease] },
  { line: "session start -- env", given: [policy] },
  { line: "session revoke", given: [policy, mandate], done: shows("session list --all", /revoked/) },
  {
    line: "session resume",
    given: [policy, halted],
    atTerminal: true,
    done: async (box) => assert.equal((await new Agent(box).write("a.md", "a\n")).verdict, "pass"),
  },

  {
    line: "secret init --from copy.json",
    given: [store, ran("secret backup copy.json", PASSPHRASE), files({ [STORE]: null })],
    stdin: PASSPHRASE,
  },
  { line: "secret put other", given: [store], stdin: `${PASSPHRASE}\nsecond-value` },
  { line: "secret rotate token", given: [store], stdin: `${PASSPHRASE}\nsecond-value` },
  { line: "secret bind token --repo acme/shop", given: [store], stdin: PASSPHRASE },
  { line: "secret revoke token --yes", given: [store] },
  { line: "secret passphrase", given: [store], stdin: `${PASSPHRASE}\nanother long passphrase\n` },
  { line: "secret backup copy.json", given: [store], stdin: PASSPHRASE },
  // A canary is recorded before it is planted, so a record can outlive a kill.
  { line: "secret canary .env --yes", given: [files({ ".env": "A=1\n" })], mayDiffer: /canaries\.json/ },
  { line: "secret canary .env --remove --yes", given: [files({ ".env": "A=1\n" }), ran("secret canary .env --yes")] },
  { line: "log checkpoint", given: [noisy], done: shows("log verify --json", /"signed_rows": 25/) },

  tool("aegis_scan", { files: ["bad.py"] }),
  tool("aegis_report_outcome", { outcome: "success", rules_used: ["dates"], idempotency_key: "1" }),
  tool("aegis_capture_insight", { quote: "Never use eval." }, { done: shows("rule insight review", /Never use eval/) }),
  tool("aegis_session", { narrow: ["docs/**"] }, { given: [policy, mandate] }),
];

/** These write only caches, temporary folders and ledger rows. */
export const READERS = [
  ..."list,show no-eval,test,schema".split(",").map((words) => ({ line: `rule ${words}` })),
  ..."check,explain,schema".split(",").map((words) => ({ line: `policy ${words}`, given: [policy] })),
  { line: "hook test", given: [ran("hook install --yes --host claude-code")] },
  { line: "hook safety-gate ls" },
  { line: "hook status" },
  { line: "team list", given: [claimed] },
  { line: "team metrics" },
  { line: "session list", given: [policy, mandate] },
  { line: "session show", given: [policy, mandate] },
  { line: "secret list", given: [store] },
  { line: "log show", given: [noisy] },
  { line: "log verify", given: [noisy] },
  { line: "completions bash" },
  { line: "benchmark --runs 1" },
  tool("aegis_list_rules", {}),
  tool("aegis_create_rule", { description: "No eval." }),
  tool("aegis_check", {}),
  tool("aegis_github_repository", {}),
];
