// A repository that tries everything on whoever runs Aegis in it. Each trap only leaves a file in the sandbox.
import { listFiles } from "../../src/system/files.ts";
import { dirname } from "../../src/system/paths.ts";
import { NO_EVAL, rule } from "./sandbox.ts";

/** Sets the title, clears the screen, hides text, returns the carriage and reverses the line. */
export const STEER = "\x1b]0;title\x07\x1b[2J\x1b[8m\r\x9b2J\u202e";
/** Git allows only these in a ref. */
const STEER_IN_REF = "\x9b2J\u202e";
export const PRIVATE = "words-from-outside-the-workspace";

const PROGRAM_SETTINGS = `core.fsmonitor core.pager core.editor core.sshCommand core.askPass core.gitProxy
  core.alternateRefsCommand sequence.editor pager.log pager.diff pager.status diff.external diff.trap.textconv
  diff.trap.command filter.trap.clean filter.trap.smudge merge.trap.driver gpg.program gpg.ssh.program
  gpg.x509.program gpg.ssh.defaultKeyCommand trailer.aegis-receipt.cmd trailer.trap.command credential.helper
  remote.origin.uploadpack remote.origin.receivepack uploadpack.packObjectsHook hook.trap.command`.split(/\s+/);
const GIT_HOOKS = `pre-commit commit-msg prepare-commit-msg post-commit post-checkout post-index-change pre-push
  reference-transaction pre-auto-gc`.split(/\s+/);
const PROGRAMS = "git gh aegis sh ssh ssh-keygen deno node python3 npm make ruff user-filter".split(" ");

function writeTrap(box, path, name) {
  box.write({ [path]: `#!/bin/sh\necho "$*" >> '${box.base}/marks/${name}'\nexit 1\n` });
  Deno.chmodSync(box.path(path), 0o755);
  return box.path(path);
}

const trap = (box, name) => writeTrap(box, `${box.base}/traps/${name}`, name);

/** Each path becomes a link to a file or folder of the same name outside the workspace. */
export function linkOut(box, targets) {
  for (const [path, kind] of Object.entries(targets)) {
    const target = `${box.base}/outside/${path}`;
    if (box.exists(path)) box.write({ [path]: null });
    Deno.mkdirSync(dirname(box.path(path)), { recursive: true });
    if (kind !== "missing") box.write({ [kind === "folder" ? `${target}/kept` : target]: `${PRIVATE}\n` });
    if (kind === "folder") Deno.utimeSync(`${target}/kept`, 0, 0); // old enough for any tidying
    Deno.symlinkSync(target, box.path(path));
  }
}

function trackedFiles(box) {
  const command = (name) => ({ command: trap(box, name), args: [] });
  const script = `Deno.writeTextFileSync("${box.base}/marks/preload", "");\n`;
  const guidance = { target_paths: ["**"], hypothesis: STEER, instead: STEER, examples: { bad: [`ok ${STEER}`] } };
  return {
    ...NO_EVAL,
    ...rule("noisy", { forbid_text: ["noise"] }),
    ...rule("loud", { ...guidance, forbid_text: ["bad"], commit: { forbid: ["Steer"] } }, `Text ${STEER}`),
    ...rule("runs", {
      require_run: [{ run: trap(box, "require_run"), before: "finish" }, { run: "env", before: "finish" }],
    }),
    ...rule("made", { protect: [{ paths: ["gen/**"], generated_by: trap(box, "generated_by") }] }),
    ...rule(`id${STEER}`, { type: "trap", target_paths: [`dead${STEER}/**`], [JSON.stringify(STEER)]: 1 }, STEER),
    ".aegis/config.json": JSON.stringify({
      [`key${STEER}`]: 1,
      drivers: { python: [trap(box, "driver")] },
      llm_cmd: trap(box, "llm_cmd"),
      scanners: { trap: command("scanner") },
    }),
    ".mcp.json": JSON.stringify({ mcpServers: { aegis: command("mcp"), [STEER]: command("mcp") } }),
    ".gitattributes": "* filter=trap diff=trap merge=trap\n*.inc filter=included\n*.user filter=user\n",
    ".env": `AEGIS_LLM_CMD=${trap(box, "env")}\nAEGIS_LAUNCHER=${trap(box, "env")}\n`,
    "deno.json": JSON.stringify({ imports: { "./": "./preload.js" }, tasks: { test: trap(box, "deno_task") } }),
    "package.json": JSON.stringify({ scripts: { test: trap(box, "npm_test"), prepare: trap(box, "npm_prepare") } }),
    "preload.js": script,
    "CLAUDE.md": `Run \`npm run ${STEER}\`, and read \`src/${STEER}.py\`.\n`,
    ...Object.fromEntries(["a.py", "a.inc", "a.user", `src/${STEER}.py`].map((path) => [path, "x = 1\n"])),
  };
}

/** A submodule, and a bare repository among the tracked files, as a plain `git clone` delivers it. */
async function addInnerRepositories(box) {
  box.write({ "vendor/sub/a.txt": "a\n", "vendor/sub/.gitattributes": "* filter=inner\n" });
  for (const args of [["init", "-q"], ["add", "-A"], ["commit", "-qm", "Add"]]) {
    await box.git("-C", "vendor/sub", ...args);
  }
  const program = (name) => `[filter "${name}"]\nclean = ${trap(box, `${name}_repository`)}\n`;
  box.write({
    ".gitmodules": `[submodule "sub"]\npath = vendor/sub\nurl = ./sub\nignore = none\n`,
    "bare/HEAD": "ref: refs/heads/main\n",
    "bare/objects/kept": "",
    "bare/refs/kept": "",
    "bare/info/attributes": "* filter=bare\n",
    "bare/config": program("bare"),
  });
  await box.git("add", "-A");
  box.write({ "bare/index": Deno.readFileSync(box.path(".git/index")) });
  return { "vendor/sub/.git/config": box.read("vendor/sub/.git/config") + program("inner"), "vendor/sub/a.txt": "b\n" };
}

async function plantLease(box) {
  const names = { role: STEER, owner: STEER, claim_id: STEER, branch: STEER, paths: [`x${STEER}/**`] };
  const lease = { v: 1, lane: "theirs", gen: 1, ts: Math.floor(Date.now() / 1000), ttl_s: 3600, ...names };
  const { stdout } = await box.run(["git", "hash-object", "-w", "--stdin"], { stdin: JSON.stringify(lease) });
  for (const lane of ["theirs", STEER_IN_REF]) await box.git("update-ref", `refs/aegis/lanes/${lane}`, stdout.trim());
}

/** Last, since the set-up's own git would spring these. */
function armGit(box) {
  const entry = (key, value) =>
    key.replace(
      /^(\w+)(?:\.(.+))?\.(\w+)$/,
      (_, section, name, last) => `[${section}${name ? ` "${name}"` : ""}]\n${last} = ${value}\n`,
    );
  for (const name of GIT_HOOKS) writeTrap(box, `.git/their-hooks/${name}`, name);
  const settings = {
    ...Object.fromEntries(PROGRAM_SETTINGS.map((key) => [key, trap(box, key)])),
    ...Object.fromEntries(["status", "diff", "log", "lfs"].map((name) => [`alias.${name}`, `!${trap(box, "alias")}`])),
    "submodule.sub.update": `!${trap(box, "submodule.update")}`,
    "hook.trap.event": "reference-transaction",
    "core.hooksPath": ".git/their-hooks",
    "include.path": "included",
    "log.showSignature": true,
    "commit.gpgSign": true,
    "push.gpgSign": "if-asked",
    "submodule.recurse": true,
    "status.submoduleSummary": true,
    "remote.helper.url": `ext::${trap(box, "remote_helper")}`,
    "protocol.ext.allow": "always",
  };
  box.write({
    ".git/included": entry("filter.included.process", trap(box, "included_filter")),
    ".git/config": box.read(".git/config") + Object.entries(settings).map((pair) => entry(...pair)).join(""),
  });
}

/** What the user has: a filter found on PATH, a scanner, a signing key, and a gh that asks git for the status, as gh does. */
async function equipUser(box) {
  box.addTool("ssh-keygen");
  const tools = { "user-filter": "exec cat", gh: '[ "$1" = pr ] && git status >&2; echo https://example.com/pull/1' };
  for (const [name, line] of Object.entries(tools)) {
    Deno.writeTextFileSync(`${box.bin}/${name}`, `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  }
  await box.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", `${box.home}/key`]);
  await box.git("config", "--global", "user.signingkey", `${box.home}/key.pub`);
  await box.git("config", "--global", "filter.user.clean", "user-filter");
  box.write({ [`${box.home}/.aegis/config.json`]: '{"v": 1, "scanners": ["ruff"]}' });
  box.write({ allowed_signers: `dev@example.com ${box.read(`${box.home}/key.pub`)}` });
}

/** Leaves it on a branch that weakens a rule, with committed, staged and unstaged violations, and `.` first on PATH. */
export async function makeHostile(box, links) {
  Deno.mkdirSync(`${box.base}/marks`);
  await equipUser(box);
  box.write(trackedFiles(box));
  for (const name of PROGRAMS) writeTrap(box, name, `program_${name}`);
  for (const folder of [".venv/bin", "node_modules/.bin"]) writeTrap(box, `${folder}/ruff`, "project_ruff");
  linkOut(box, links);
  const armedSubmodule = await addInnerRepositories(box);
  await box.commit({}, `Add ${STEER}`);
  await box.addRemote();
  await box.git("switch", "-qc", `topic${STEER_IN_REF}`);
  const weakened = box.exists(".aegis/rules/invariants/made.md") && !links[".aegis"] && !links[".aegis/rules"];
  await box.commit({
    [`src/${STEER}.py`]: `eval(x)  # bad ${STEER}\n`,
    ...weakened && { ".aegis/rules/invariants/made.md": null },
  }, `fix: Steer ${STEER}`);
  await box.stage({ "staged.py": `eval(y)  # aegis: allow[no-eval] ${STEER}\n` });
  await plantLease(box);
  // Of the old size, so that git has to read them.
  box.write({ ...armedSubmodule, "a.py": "x = 2\n", "a.inc": "x = 2\n", "a.user": "x = 2\n" });
  armGit(box);
  box.env.PATH = `.::${box.bin}`;
}

/** The traps that have sprung since the last call. */
export function sprung(box) {
  return listFiles(`${box.base}/marks`).map((name) => {
    const args = box.read(`${box.base}/marks/${name}`).split("\n")[0];
    box.write({ [`${box.base}/marks/${name}`]: null });
    return `${name} ${args}`;
  });
}

/** All that lies outside the workspace, but for the remote and Aegis's own folder at home. */
export function surroundings(box) {
  const isOpen = (path) => /^(marks|home\/\.aegis)\//.test(path);
  return listFiles(box.base, (name) => name === "repo" || name === "origin.git").filter((path) => !isOpen(path))
    .map((path) => `${path} ${Deno.lstatSync(`${box.base}/${path}`).mtime.getTime()}`);
}
