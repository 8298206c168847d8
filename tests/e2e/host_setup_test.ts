import assert from "node:assert/strict";
import { HOSTS } from "../../src/hosts/hosts.ts";
import { listFiles } from "../../src/system/files.ts";
import { Agent } from "../support/agent.ts";
import { sandboxTest } from "../support/sandbox.ts";

const HOST_IDS = HOSTS.map(({ id }) => id);

const ALL = HOST_IDS.join(",");

const inHome = (box, files) =>
  box.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${box.home}/${name}`, text])));
const settings = (box, name) => JSON.parse(box.read(`${box.home}/${name}`));

function homeFiles(box) {
  const paths = listFiles(box.home, (name) => name === ".aegis").map((path) => path.replace(`${box.home}/`, ""));
  return Object.fromEntries(
    paths.map((name) => [name, [box.read(`${box.home}/${name}`), Deno.statSync(`${box.home}/${name}`).mode]]),
  );
}

async function succeed(box, ...args) {
  const report = await box.json("--yes", ...args);
  assert.equal(report.code, 0, JSON.stringify(report));
  return report;
}

const MINE = { matcher: "Bash", hooks: [{ type: "command", command: "log && aegis hook run pre-tool --host codex" }] };

sandboxTest(
  "init connects every host, a second run changes nothing, and uninstall gives every byte back",
  async (box) => {
    inHome(box, {
      ".claude.json": '{"n":1e999,"id":12345678901234567890,"mcpServers":{}}',
      ".claude/settings.json":
        '{\r\n\t"permissions": { "allow": [] }, // mine\r\n\t"hooks": {\r\n\t\t"Stop": [ ]\r\n\t},\r\n}',
      ".codex/config.toml": "# mine\nmodel = 'm'",
      ".codex/hooks.json": JSON.stringify({ hooks: { PreToolUse: [MINE] } }, null, 4),
      ".cursor/mcp.json": "",
      ".cursor/hooks.json": '{"version":1}',
      "dotfiles/opencode.jsonc": "{\n  // nothing yet\n}\n",
    });
    Deno.chmodSync(`${box.home}/.codex/config.toml`, 0o640);
    for (const folder of [".kiro", ".config/opencode"]) Deno.mkdirSync(`${box.home}/${folder}`, { recursive: true });
    Deno.symlinkSync(`${box.home}/dotfiles/opencode.jsonc`, `${box.home}/.config/opencode/opencode.jsonc`);
    const before = homeFiles(box);

    const { notes } = await succeed(box, "init", "--host", ALL);
    assert.equal(notes.filter(({ message }) => /not tried on a real install/.test(message)).length, 4);
    assert.ok(notes.some(({ level, help }) => level === "warning" && /\/hooks/.test(help)));
    assert.deepEqual(settings(box, ".codex/hooks.json").hooks.PreToolUse[0], MINE);
    assert.doesNotMatch(box.read(`${box.home}/.codex/config.toml`), /trust/);
    assert.match(box.read(`${box.home}/dotfiles/opencode.jsonc`), /nothing yet[^]*"environment"/);
    const { code, hosts } = await box.json("hook", "status", "--host", ALL);
    assert.equal(code, 0);
    for (const { host, mcp, hooks } of hosts) {
      assert.deepEqual(mcp.map(({ argv }) => argv), [[box.program, "mcp"]], host);
      assert.ok([...mcp, ...hooks].every(({ isThisProgram }) => isThisProgram), host);
    }
    assert.equal((await succeed(box, "init", "--host", ALL)).outcome, "unchanged");

    await succeed(box, "uninstall");
    assert.deepEqual(homeFiles(box), before);
    assert.deepEqual(
      [".kiro", ".copilot", ".pi", ".aegis/blanks.json"].map((name) => box.exists(`${box.home}/${name}`)),
      [true, false, false, false],
    );
    assert.equal((await box.json("hook", "status", "--host", "codex")).code, 1);
  },
);

/** Connects every host at both scopes. Gives the files that this wrote, and that an agent may write unasked. */
async function unguardedHostFiles(box) {
  await succeed(box, "init");
  const plans = [
    await succeed(box, "init", "--host", ALL),
    await succeed(box, "hook", "install", "--host", ALL, "--scope", "project"),
  ];
  const written = plans.flatMap(({ changes }) => changes.map(({ path }) => path));
  assert.ok(written.length >= 3 * HOSTS.length, written.join());
  const agent = new Agent(box);
  const unguarded = [];
  for (const path of written) {
    const replies = await Promise.all([agent.write(path, "{}\n"), agent.before(`echo > ${path}`)]);
    if (replies.some(({ verdict }) => verdict !== "ask")) unguarded.push(path);
  }
  return unguarded;
}

sandboxTest("every file that connects a host is guarded", async (box) => {
  assert.deepEqual(await unguardedHostFiles(box), []);
  const agent = new Agent(box);
  assert.equal((await agent.before("rm -r .opencode")).verdict, "ask");
  for (const path of ["web/settings.json", ".mcp.json"]) {
    assert.equal((await agent.write(path, "{}\n")).verdict, "pass");
  }
});

sandboxTest("a host's file stays guarded where a variable or a link has moved it", async (box) => {
  for (const { id, folder } of HOSTS) if (folder.variable) box.env[folder.variable] = `${box.home}/moved/${id}`;
  inHome(box, { "dotfiles/kiro/README": "", "dotfiles/editor-hooks.json": "{}", ".cursor/README": "" });
  box.write({ "tools/agent/README": "" });
  Deno.symlinkSync(`${box.home}/dotfiles/kiro`, `${box.home}/.kiro`);
  Deno.symlinkSync(`${box.home}/dotfiles/editor-hooks.json`, `${box.home}/.cursor/hooks.json`);
  Deno.symlinkSync("tools/agent", box.path(".claude"));
  assert.deepEqual(await unguardedHostFiles(box), []);
});

sandboxTest("plain init touches no host and names those it found; auto connects them", async (box) => {
  inHome(box, { ".codex/history.jsonl": "" });
  const before = homeFiles(box);
  const { notes } = await succeed(box, "init");
  assert.ok(notes.some(({ help }) => help?.endsWith("aegis init --host codex-cli")));
  assert.deepEqual(homeFiles(box), before);
  await succeed(box, "init", "--host", "auto", "--no-hooks");
  assert.deepEqual(Object.keys(homeFiles(box)).filter((name) => !before[name]), [".codex/config.toml"]);
});

sandboxTest("a bad host, flag or settings file stops everything", async (box) => {
  for (
    const [args, text, expected] of [
      [["--host", "gemini-cli"], "{}", /Antigravity/],
      [["--host", "claude-code,nope"], "{}", /Unknown host "nope"/],
      [["--pin"], "{}", /needs --host/],
      [["--host", "codex,claude-code"], '{"hooks":', /settings.json:1:\d+ is not valid JSON/],
      [["--host", "claude-code"], '{"hooks":[]}', /"hooks" in .* is not an object/],
      [["--host", "claude-code"], "[]", /is not an object/],
    ]
  ) {
    inHome(box, { ".claude/settings.json": text });
    const before = homeFiles(box);
    const { code, output } = await box.aegis("init", "--yes", ...args);
    assert.equal(code, 2, output);
    assert.match(output, expected);
    assert.deepEqual([homeFiles(box), box.exists(".aegis")], [before, false]);
  }
});

sandboxTest("the hosts' own variables move their files, and --pin names the workspace", async (box) => {
  const env = { CLAUDE_CONFIG_DIR: `${box.base}/a`, CODEX_HOME: `${box.base}/b`, COPILOT_HOME: `${box.base}/c` };
  const { changes } = await succeed(box, "init", "--host", "claude-desktop-code,codex-app,copilot", "--pin", { env });
  const moved = changes.map(({ path }) => path.slice(box.base.length + 1)).filter((path) => /^\w\//.test(path));
  assert.deepEqual(moved.sort(), [
    "a/.claude.json",
    "a/settings.json",
    "b/config.toml",
    "b/hooks.json",
    "c/hooks/aegis.json",
    "c/mcp-config.json",
  ]);
  const entry = JSON.parse(box.read(`${box.base}/a/.claude.json`)).mcpServers.aegis;
  assert.deepEqual(entry.env, { AEGIS_CLIENT: "claude-code", AEGIS_WORKSPACE: box.repo });
});

sandboxTest(
  "the Python product's entries are replaced where they stand, and the user's additions stay",
  async (box) => {
    const old = {
      type: "command",
      command: "/venv/bin/aegis",
      args: ["hook", "run", "pre-tool", "--host", "claude-code"],
    };
    const oldLine = { type: "command", command: "'/my venv/aegis' hook run pre-tool --host codex-cli", timeout: 10 };
    inHome(box, {
      ".claude/settings.json": JSON.stringify({ hooks: { PreToolUse: [{ hooks: [old, ...MINE.hooks] }] } }),
      ".codex/hooks.json": JSON.stringify({ hooks: { PreToolUse: [{ hooks: [oldLine] }, MINE] } }),
      ".codex/config.toml":
        '[mcp_servers.aegis]\ncommand = "/venv/bin/aegis-mcp"\ntool_timeout_sec = 99\nenv = { MINE = "1" }\n',
    });
    assert.equal((await box.json("hook", "status", "--host", "codex")).hosts[0].state, "outdated");
    await succeed(box, "init", "--host", "claude-code,codex");
    assert.doesNotMatch(JSON.stringify(homeFiles(box)), /venv/);
    assert.match(box.read(`${box.home}/.codex/config.toml`), /tool_timeout_sec = 99[^]*MINE = "1"/);
    assert.deepEqual(settings(box, ".claude/settings.json").hooks.PreToolUse[0], { hooks: MINE.hooks });
    // Codex's trust rests on these very bytes.
    const command =
      `${box.program} hook run pre-tool --host codex-cli || echo 'Aegis did not run, so this was not checked' >&2`;
    assert.deepEqual(settings(box, ".codex/hooks.json").hooks.PreToolUse, [
      { matcher: "Bash|apply_patch", hooks: [{ type: "command", command, timeout: 60 }] },
      MINE,
      { matcher: "^mcp__", hooks: [{ type: "command", command, timeout: 60 }] },
    ]);
  },
);

sandboxTest("uninstall leaves what another workspace uses, and --host removes it", async (box) => {
  const other = `${box.base}/other`;
  await box.git("init", "-q", other);
  await succeed(box, "init", { cwd: other });
  await succeed(box, "init", "--host", "claude-code", "--pin");
  const { notes } = await succeed(box, "uninstall");
  assert.ok(notes.some(({ help }) => help?.endsWith("aegis uninstall --host claude-code")));
  assert.deepEqual(settings(box, ".claude.json").mcpServers.aegis.env, { AEGIS_CLIENT: "claude-code" });
  assert.equal((await box.json("hook", "status", "--host", "claude-code", { cwd: other })).code, 0);
  await succeed(box, "uninstall", "--host", "claude-code", { cwd: other });
  assert.deepEqual(Object.keys(homeFiles(box)), [".gitconfig"]);
  assert.ok(box.exists(`${other}/AGENTS.md`));
});

sandboxTest("project hooks hold no path of this machine, pass the commit check, and come out again", async (box) => {
  await box.commit({ "a.txt": "" });
  const { changes } = await succeed(box, "hook", "install", "--host", ALL, "--scope", "project");
  assert.equal(changes.length, HOST_IDS.length);
  for (const { path } of changes) assert.ok(path.startsWith(box.repo) && !box.read(path).includes(box.base), path);
  assert.equal((await box.json("check", ...changes.map(({ path }) => path))).code, 0);
  const { notes } = await succeed(box, "hook", "uninstall", "--host", "claude-code");
  assert.deepEqual(notes.map(({ help }) => help), ["Add --scope project to remove those."]);
  await succeed(box, "hook", "uninstall", "--host", ALL, "--scope", "project");
  assert.deepEqual([...Deno.readDirSync(box.repo)].map(({ name }) => name).sort(), [".git", "a.txt"]);
});
