import assert from "node:assert/strict";
import { shortName } from "../../src/repo/stored_files.ts";
import { listFiles, listFolder } from "../../src/system/files.ts";
import { sha256Hex } from "../../src/system/hash.ts";
import { Agent } from "../support/agent.ts";
import { rule, sandboxTest } from "../support/sandbox.ts";
import { snapshot } from "../support/snapshot.ts";

const BEGIN = "<!-- aegis:begin id=bootstrap";
const registry = (box) => `${box.home}/.aegis/workspaces.json`;
const warnings = (reply) => reply.notes.filter(({ level }) => level === "warning").map(({ message }) => message);

/** Runs init twice, then `inspect`, then uninstall, which must give back every byte. */
async function roundTrip(box, inspect) {
  const before = snapshot(box);
  const first = await box.json("init", "--yes");
  assert.equal(first.outcome, "applied", JSON.stringify(first));
  assert.deepEqual((await box.json("init")).changes, []);
  await inspect(first);
  assert.equal((await box.json("uninstall", "--yes", "--purge")).code, 0);
  assert.deepEqual(snapshot(box), before);
}

sandboxTest("init writes the workspace, and uninstall --purge leaves no trace", async (box) => {
  await roundTrip(box, (reply) => {
    assert.deepEqual(reply.notes, []);
    assert.deepEqual(JSON.parse(box.read(".aegis/config.json")), { v: 1, hosts: [] });
    assert.equal(box.read(".aegis/.gitignore"), "state/\n");
    assert.match(box.read(".aegis/rules/invariants/no-eval.md"), /^id: no-eval$/m);
    const [, sha, body] = /^<!-- aegis:begin id=bootstrap v=1 sha=(\w+) -->\n([^]*)<!-- aegis:end id=bootstrap -->\n$/
      .exec(box.read("AGENTS.md"));
    assert.equal(sha, sha256Hex(body).slice(0, 12));
    assert.ok(!box.exists("CLAUDE.md"));
    const [{ root, added_by }] = JSON.parse(box.read(registry(box))).workspaces;
    assert.deepEqual([root, added_by], [box.repo, "aegis init"]);
  });
  assert.ok(!box.exists(registry(box)));
});

sandboxTest("uninstall --purge backs up only the rules that no commit holds", async (box) => {
  await box.commit(rule("committed"));
  box.write(rule("draft"));
  const { backup } = await box.json("uninstall", "--yes", "--purge");
  assert.deepEqual([listFiles(backup).map((path) => path.split("/").at(-1)), box.exists(".aegis")], [
    ["draft.md"],
    false,
  ]);
});

sandboxTest("without --yes or a terminal, and with --dry-run, the plan is only shown", async (box) => {
  const before = snapshot(box);
  const unasked = await box.aegis("init", { stdin: "y\n" });
  assert.equal(unasked.code, 2);
  assert.match(unasked.stdout, /create +AGENTS\.md[^]*--yes/);
  assert.equal((await box.json("init")).reason, "needs_confirmation");
  const dry = await box.json("init", "--dry-run", "--yes", "--no-hooks");
  assert.deepEqual([dry.code, dry.outcome, dry.changes.length], [0, "planned", 5]);
  assert.deepEqual(snapshot(box), before);
  assert.ok(!box.exists(`${box.home}/.aegis`));
});

sandboxTest("the team's rules and settings are neither added to nor removed", async (box) => {
  box.write({ ...rule("ours"), ".aegis/config.json": '{"v":1}' });
  await box.aegis("init", "--yes");
  await box.aegis("uninstall", "--yes");
  assert.deepEqual(listFiles(box.path(".aegis")), [".gitignore", "config.json", "rules/invariants/ours.md"]);
  assert.equal(box.read(".aegis/config.json"), '{"v":1}');
  assert.ok(!box.exists("AGENTS.md") && !box.exists(".git/hooks/pre-commit"));
});

sandboxTest("instruction files keep their mode, mark and line ends, and are backed up", async (box) => {
  box.write({ "AGENTS.md": "\ufeff# Ours\r\n\r\nNo final newline", "CLAUDE.md": "Be brief.\n" });
  Deno.chmodSync(box.path("AGENTS.md"), 0o600);
  await roundTrip(box, ({ backup }) => {
    assert.match(box.read("AGENTS.md"), /No final newline\r\n\r\n<!-- aegis:begin/);
    assert.doesNotMatch(box.read("AGENTS.md"), /[^\r]\n/);
    assert.equal(Deno.statSync(box.path("AGENTS.md")).mode & 0o777, 0o600);
    assert.equal(
      box.read("CLAUDE.md"),
      "Be brief.\n\n<!-- aegis:begin id=agents-import v=1 sha=336cc4fbf19b -->\n@AGENTS.md\n" +
        "<!-- aegis:end id=agents-import -->\n",
    );
    assert.equal(box.read(`${backup}${box.repo}/CLAUDE.md`), "Be brief.\n");
  });
});

sandboxTest("an edited block needs --force", async (box) => {
  await box.aegis("init", "--yes");
  const written = box.read("AGENTS.md");
  box.write({ "AGENTS.md": written.replace("Follow", "Ignore") });
  for (const command of ["init", "uninstall"]) assert.equal((await box.json(command, "--yes")).reason, "block_edited");
  assert.match(box.read("AGENTS.md"), /Ignore/);
  await box.aegis("init", "--yes", "--force");
  assert.equal(box.read("AGENTS.md"), written);
});

sandboxTest("the block goes first in an AGENTS.md that Codex would cut", async (box) => {
  box.write({ "AGENTS.md": "A long line of advice.\n".repeat(1500), ".claude/CLAUDE.md": "Ours\n" });
  await roundTrip(box, (reply) => {
    assert.ok(box.read("AGENTS.md").startsWith(BEGIN));
    assert.match(warnings(reply).join(), /32 KiB/);
    assert.match(box.read(".claude/CLAUDE.md"), /^@\.\.\/AGENTS\.md$/m);
  });
});

for (const [link, target] of [["CLAUDE.md", "AGENTS.md"], ["AGENTS.md", "CLAUDE.md"]]) {
  sandboxTest(`${link} as a link to ${target} gets no import of itself`, async (box) => {
    box.write({ [target]: "Ours\n" });
    Deno.symlinkSync(target, box.path(link));
    const inspect = () => {
      assert.ok(box.read(target).includes(BEGIN));
      assert.doesNotMatch(box.read(target), /@AGENTS/);
    };
    await roundTrip(box, inspect);

    await box.commit({});
    await box.git("config", "core.symlinks", "false");
    box.write({ [link]: null });
    await box.git("checkout", link);
    await roundTrip(box, () => {
      inspect();
      assert.equal(box.read(link), target);
    });
  });
}

sandboxTest("generated files and links to the outside are left alone", async (box) => {
  const outside = `${box.base}/shared.md`;
  box.write({ "AGENTS.md": "<!-- generated, do not edit -->\nText\n", [outside]: "Shared\n" });
  Deno.symlinkSync(outside, box.path("CLAUDE.md"));
  await roundTrip(box, (reply) => {
    assert.match(warnings(reply).join(), /AGENTS.md is generated.*CLAUDE.md is a link/);
    assert.ok(!box.read("AGENTS.md").includes(BEGIN));
    assert.equal(box.read(outside), "Shared\n");
  });
  Deno.symlinkSync(box.home, box.path(".aegis"));
  assert.equal((await box.json("init", "--yes")).reason, "link_outside");
});

sandboxTest("another tool's generated block does not keep Aegis out of the file", async (box) => {
  const theirs = "<!-- tool:start -->\n<!-- generated, do not edit -->\nText\n<!-- tool:end -->\n";
  box.write({ "AGENTS.md": theirs });
  await roundTrip(box, () => assert.ok(box.read("AGENTS.md").startsWith(`${theirs}\n${BEGIN}`)));
});

sandboxTest("the list of workspaces keeps what others wrote, and a broken one is not replaced", async (box) => {
  const theirs = '{"v":1, // mine\n"big":1e999,"workspaces":[{"root":"/elsewhere","note":1.50}]}';
  box.write({ [registry(box)]: theirs });
  await roundTrip(box, () => assert.ok(box.read(registry(box)).includes(`1.50}, {"root":"${box.repo}"`)));
  assert.equal(box.read(registry(box)), theirs);

  box.write({ [registry(box)]: "{broken" });
  assert.match(warnings(await box.json("init", "--yes")).join(), /not valid JSON/);
  assert.equal(box.read(registry(box)), "{broken");
});

sandboxTest("init refuses home, and says what a plain folder and PATH lack", async (box) => {
  assert.equal((await box.json("init", "--yes", { cwd: box.home })).reason, "not_a_workspace");
  const { code, stdout } = await box.aegis("init", "--yes", { env: { PATH: box.home, SHELL: "/bin/zsh" } });
  assert.equal(code, 0);
  assert.match(stdout, /not a git repository[^]*not on your PATH\n.*~\/\.zshrc: export PATH=\/.*:"\$PATH"/);
}, { git: false });

sandboxTest("uninstall --purge leaves nothing of the project's, and host backups go with the last one", async (box) => {
  const stored = () => listFiles(`${box.home}/.aegis`);
  const other = box.path("../other");
  await box.git("init", "-q", other);
  box.write({ "AGENTS.md": "Ours\n", "../other/AGENTS.md": "Theirs\n", [`${box.home}/.claude/settings.json`]: "{}\n" });
  await box.aegis("init", "--yes", "--host", "claude-code");
  await box.aegis("init", "--yes", { cwd: other });
  await box.commit({});
  await box.git("worktree", "add", "-q", "../linked");
  for (const cwd of [box.repo, box.path("../linked")]) {
    const agent = new Agent(box, { cwd });
    await agent.before("git stash clear");
    await agent.before("make");
    box.write({ [`${cwd}/draft.txt`]: "work" });
    await agent.after("make");
  }
  assert.equal(listFolder(`${box.home}/.aegis/record`).filter(({ isDirectory }) => isDirectory).length, 2);
  await box.git("update-ref", "refs/aegis/lane-state", "HEAD");

  assert.equal((await box.json("uninstall", "--yes", "--purge")).backup, null);
  assert.deepEqual(listFiles(box.path(".git")).filter((path) => path.includes("aegis")), []);
  assert.deepEqual(stored().map((path) => path.split("/").slice(-2).join("/")), [
    ".claude/settings.json",
    "other/AGENTS.md",
    "blanks.json",
    "workspaces.json",
  ]);
  await box.aegis("uninstall", "--yes", "--purge", { cwd: other });
  assert.deepEqual(stored(), []);
});

sandboxTest("uninstall --purge spares the records of the repository's other workspaces", async (box) => {
  for (const name of ["api", "web"]) {
    box.write({ [`${name}/a.txt`]: "" });
    await box.aegis("init", "--yes", "--workspace", name);
    await new Agent(box, { cwd: box.path(name) }).before("git stash clear");
  }
  await box.aegis("uninstall", "--yes", "--purge", "--workspace", "api");
  const owners = listFiles(box.path(".git/aegis")).map((path) => path.split("/")[1]);
  assert.deepEqual(new Set(owners), new Set([shortName("web/")]));
  await box.aegis("uninstall", "--yes", "--purge", "--workspace", "web");
  assert.ok(!box.exists(".git/aegis"));
});
