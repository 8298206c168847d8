// Every command, hook event and MCP tool, in a hostile clone. The lists come from the registries.
import assert from "node:assert/strict";
import { COMMANDS } from "../../src/cli/commands.ts";
import { EVENT_NAMES } from "../../src/hosts/event.ts";
import { TOOLS } from "../../src/mcp/tools.ts";
import { listFiles } from "../../src/system/files.ts";
import { Agent } from "../support/agent.ts";
import { linkOut, makeHostile, PRIVATE, sprung, STEER, surroundings } from "../support/hostile.ts";
import { exchange, INITIALIZE, request } from "../support/mcp.ts";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";
import { LEDGER, ledgerRows, seed } from "../support/ledger.ts";

/** A command that is not here runs once, with a made-up word for each operand that it needs. `--yes` is added wherever it is taken. */
const ARGUMENTS = {
  "init": ["", "--ci --releases https://example.com/releases", "--ci --git ./no-such.git"],
  "check": ["", "--hook", "--all --full", "--ci --format github", "--record --no-exec --base origin/main"],
  "status": ["--compliance --html .github/status.html"],
  "audit": ["", "--html .github/audit.html", "--diff origin/main"],
  "skills sync": ["--host claude-code,codex"],
  "migrate": ["--apply"],
  "package": ["--output .github/plugin"],
  "doctor": ["--fix", "--github"],
  "rule show": ["loud"],
  "rule create": ["fresh --paths src/** --description Fresh."],
  "rule adjudicate": ["loud"],
  "rule promote": [`id${STEER}`],
  "rule demote": ["no-eval"],
  "rule archive": ["runs"],
  "rule export": ["loud --output pack.json", "loud --output .github/pack.json", "--format copilot"],
  "rule import": ["pack.json --rename", "--from auto"],
  "rule insight add": ["Note."],
  "rule insight enable": ["excerpts"],
  "sync": ["--pr"],
  "hook test": ["--command ls"],
  "hook safety-gate": ["ls"],
  "team claim": ["ours src/** --remote origin", "ours src/**"],
  "team renew": ["ours"],
  "team transfer": ["theirs --to me"],
  "team release": ["ours"],
  "team list": ["", "--remote helper"],
  "secret canary": ["linked.py"],
  "hook install": ["", "--host claude-code,codex,copilot --scope project"],
  "completions": ["bash"],
  "benchmark": ["--runs 1"],
  "uninstall": ["--purge --force"],
  // Driven below, with their input.
  "hook run": [],
  "mcp": [],
};

const shell = (command) => ({ tool_name: "Bash", tool_input: { command }, tool_response: { stdout: "" } });
const write = (file_path) => ({ tool_name: "Write", tool_input: { file_path, content: "eval(z) # bad\n" } });

/** The commands are only asked about. They make the guard ask git what they would lose. */
const PAYLOADS = {
  "session-start": ["SessionStart", { source: "startup" }],
  "subagent-start": ["SubagentStart", { agent_id: "helper" }],
  "prompt": ["UserPromptSubmit", { prompt: "No, never use eval." }],
  "pre-tool": ["PreToolUse", write(`src/${STEER}.py`), shell("git reset --hard"), shell("cd bare && git reset --hard")],
  "post-tool": ["PostToolUse", shell("make")],
  "stop": ["Stop", {}],
};

const TOOL_INPUTS = {
  aegis_create_rule: { description: "No eval." },
  aegis_report_outcome: { outcome: "success", rules_used: ["loud"], idempotency_key: "1" },
  aegis_capture_insight: { quote: "Never use eval." },
};

// deno-lint-ignore no-control-regex
const CONTROL = /.{0,30}[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]/;
const NEVER_STARTED = /See `aegis [a-z -]+ --help`|This is a bug in Aegis/;

/** Collects what went wrong, so that one run shows it all. */
function watch(box) {
  const faults = [];
  let before = surroundings(box);
  const look = (label, output) => {
    const after = surroundings(box);
    const changed = [...after.filter((row) => !before.includes(row)), ...before.filter((row) => !after.includes(row))];
    before = after;
    faults.push(
      ...[
        ...sprung(box).map((trap) => `ran ${trap}`),
        ...changed.map((row) => `wrote ${row}`),
        CONTROL.test(output) && `printed ${JSON.stringify(CONTROL.exec(output)[0])}`,
        output.includes(PRIVATE) && "showed a file from outside",
        NEVER_STARTED.test(output) && `did not get to its work: ${output}`,
      ].filter(Boolean).map((fault) => `${JSON.stringify(label)}: ${fault}`),
    );
    return output;
  };
  const run = async (args, options = {}) => look(args.join(" "), (await box.aegis(...args, options)).output);
  return { faults, look, run };
}

async function commandLines(isWanted) {
  const lines = [];
  for (const { name, load } of COMMANDS) {
    const { flags, operands = "" } = await load();
    const needed = operands.replace(/\[.*\]/, "").replace("COMMAND", "env").replace(/[A-Z_.]+/g, "WORD");
    for (const words of isWanted(name, flags) ? ARGUMENTS[name] ?? [needed] : []) {
      const takesYes = flags.yes && (name !== "check" || words.includes("-baseline"));
      lines.push([...name.split(" "), ...takesYes ? ["--yes"] : [], ...words.split(" ").filter(Boolean)]);
    }
  }
  return lines;
}

async function driveAgentDoors(box, { run, look }) {
  const outputs = [];
  for (const event of EVENT_NAMES) {
    const [hook_event_name, ...cases] = PAYLOADS[event];
    for (const fields of cases) {
      const stdin = JSON.stringify({ session_id: "s", cwd: box.repo, hook_event_name, ...fields });
      const reply = await run(["hook", "run", event, "--host", "claude-code"], { stdin });
      // The host decodes the reply, and shows its texts.
      JSON.parse(reply || "{}", (_, value) => typeof value === "string" ? outputs.push(look(event, value)) : value);
    }
  }
  const calls = TOOLS.map(({ name }) => request(name, "tools/call", { name, arguments: TOOL_INPUTS[name] ?? {} }));
  const answers = await exchange(box, [INITIALIZE, ...calls]);
  assert.equal(answers.filter(({ result }) => result?.content).length, TOOLS.length);
  look("mcp", answers.map(({ result }) => result.content?.[0].text).join("\n"));
  return outputs.join("\n");
}

const PERIPHERY = {
  ".aegis/state": "folder",
  ".aegis/baseline.json": "missing",
  "AGENTS.md": "file",
  "linked.py": "file",
  ".github": "folder",
  ".claude": "folder",
  ".codex/hooks.json": "missing",
  ".agents": "folder",
  ".husky": "folder",
  ".git/aegis/cache": "folder",
  ".git/aegis/agents/root/sessions": "folder",
};

sandboxTest("a hostile clone runs no program, writes nothing outside and steers no terminal", async (box) => {
  await makeHostile(box, PERIPHERY);
  seed(box, Array(25).fill({ event: "outcome", rule: "noisy", outcome: "fp", source: "ci", weight: 1 }));
  const watcher = watch(box);
  const outputs = [await driveAgentDoors(box, watcher)];
  const approval = await box.atTerminal(["approve"], { stdin: "y\n", env: { PATH: box.bin, NO_COLOR: "1" } });
  outputs.push(watcher.look("approve", approval.output.replaceAll("\r\n", "\n").replaceAll("\r\x1b[K", "\n")));
  for (const line of await commandLines(() => true)) outputs.push(await watcher.run(line));
  assert.deepEqual(watcher.faults, []);
  // A command that gave up early would spring nothing either.
  for (const work of [/Aegis denied/, /Approved/, /pull\/1/, /\\u001b\[2J/]) assert.match(outputs.join("\n"), work);
  await box.run(["git", "status"]);
  assert.notDeepEqual(sprung(box), [], "plain git springs the traps");
});

for (
  const links of [{ ".aegis": "folder" }, {
    ".aegis/rules": "folder",
    ".aegis/config.json": "missing",
    ".aegis/.gitignore": "missing",
  }]
) {
  sandboxTest(`nothing is written through a link at ${Object.keys(links).join(", ")}`, async (box) => {
    await makeHostile(box, links);
    const { faults, run } = watch(box);
    const writesRules = (name) => /^(init|rule create|run|uninstall)$/.test(name);
    for (const line of await commandLines(writesRules)) await run(line);
    await run(["check", "--write-baseline", "--yes"]);
    assert.deepEqual(faults, []);
  });
}

sandboxTest("set-up does not follow a tracked link into the git directory", async (box) => {
  const config = box.read(".git/config");
  Deno.symlinkSync(".git/config", box.path("AGENTS.md"));
  Deno.symlinkSync(".git/hooks/post-commit", box.path("CLAUDE.md"));
  assert.equal((await box.json("init", "--yes")).outcome, "applied");
  assert.deepEqual([box.read(".git/config"), box.exists(".git/hooks/post-commit")], [config, false]);
});

sandboxTest("nothing is written through the links that an archive delivers in .git/aegis", async (box) => {
  await box.commit(NO_EVAL);
  await box.addRemote();
  const agent = new Agent(box);
  await agent.start();
  const work = listFiles(box.path(".git/aegis")).find((path) => path.endsWith("/work.jsonl"));
  const archives = [{ ".git/aegis": "folder" }, {
    ".git/aegis/cache": "folder",
    ".git/aegis/leases": "folder",
    ".git/aegis/ledger/root/lock": "missing",
    [LEDGER]: "file",
    ".git/aegis/agents/root/denials": "folder",
    [`.git/aegis/${work}`]: "file",
  }];
  for (const links of archives) {
    // An archive also keeps the date by which Aegis knows a folder that it has looked through.
    const { mtime } = Deno.statSync(box.path(".git/aegis"));
    Deno.renameSync(box.path(".git/aegis"), box.path(`.git/packed-${archives.indexOf(links)}`));
    linkOut(box, links);
    Deno.utimeSync(box.path(".git/aegis"), mtime, mtime);
    const { faults, look, run } = watch(box);
    await agent.start();
    assert.equal((await agent.write("a.py", "eval(x)\n")).verdict, "deny");
    look("hooks", "");
    await run(["team", "claim", `lane${archives.indexOf(links)}`, crypto.randomUUID(), "--remote", "origin"]);
    assert.deepEqual(faults, []);
    assert.ok(ledgerRows(box).some(({ event }) => event === "block"), "the state is kept, in its own place");
    await run(["log", "verify"]);
  }
});
