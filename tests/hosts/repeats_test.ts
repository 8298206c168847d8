// How much of what Aegis sends is text that Claude Code had loaded by itself. `AEGIS_TEST_PACKAGES=6` makes the session
// long enough for the figure in docs/agents.md.
import assert from "node:assert/strict";
import { NO_EVAL, rule } from "../support/sandbox.ts";
import { CLAUDE_CODE as host } from "./drivers.ts";
import { hostTest } from "./host_box.ts";
import { app, finish, LINE, setUp } from "./scenarios.ts";

const PACKAGES = Array.from({ length: Number(Deno.env.get("AEGIS_TEST_PACKAGES") ?? 2) }, (_, n) => `pkg${n}`);

const ADVICE = /Advice \d+ of [\w-]+: [^.]*\./g;

function advice(name, header = "") {
  const lines = Array.from({ length: 8 }, (_, n) => `- Advice ${n} of ${name}: keep this part small and plain.`);
  return `${header}# ${name}\n\n${lines.join("\n")}\n`;
}

const PROJECT = Object.assign(
  {
    "CLAUDE.md": `@AGENTS.md\n@docs/style.md\n\n${advice("root")}`,
    "AGENTS.md": advice("agents"),
    "docs/style.md": advice("style"),
    ".claude/rules/all.md": advice("always"),
    ".claude/rules/python.md": advice("python", '---\npaths: ["**/*.py"]\n---\n'),
    ".cursor/rules/web.mdc": advice("cursor", "---\nglobs: pkg0/**\n---\n"),
    ...NO_EVAL,
    ...rule("no-pip", { forbid_commands: ["pip install"] }),
  },
  ...PACKAGES.map((name) => ({
    [`${name}/CLAUDE.md`]: advice(name),
    [`${name}/a.py`]: app(LINE.first),
    [`${name}/b.py`]: app(LINE.first),
    ...rule(`no-${name}`, { target_paths: [`${name}/**`], forbid_text: ["TBD"] }),
  })),
);

/** In every other package the agent scans before it reads, when the host has not yet loaded that folder's file. */
function stepsIn(box, name, index) {
  const look = [host.read(box.path(`${name}/a.py`)), host.mcp("aegis_scan", { files: [`${name}/a.py`] })];
  return [
    ...index % 2 ? look.reverse() : look,
    host.edit(box.path(`${name}/a.py`), LINE.first, LINE.good),
    host.shell(`cat ${name}/b.py`),
    host.shell(`sed -i s/parse/read/ ${name}/b.py`),
    host.mcp("aegis_scan", { files: [`${name}/c.py`] }),
    host.create(box.path(`${name}/c.py`), app(LINE.good)),
  ];
}

/** Copies what the hooks and the server print, so that it can be told from the host's own words. */
function tapAegis(box) {
  // The hooks name an executable by its real path.
  const program = Deno.realPathSync(box.program);
  const [real, log] = [`${program}-real`, `${box.env.TMPDIR}/sent`];
  Deno.renameSync(program, real);
  const script = `#!/bin/sh\n'${real}' "$@" | while IFS= read -r line || [ -n "$line" ]; do
  printf '%s\\n' "$line" >>'${log}'; printf '%s\\n' "$line"; done\n`;
  Deno.writeTextFileSync(program, script, { mode: 0o755 });
  return () =>
    Deno.readTextFileSync(log).trim().split("\n").flatMap((line) => {
      const { hookSpecificOutput: hook, result, reason } = JSON.parse(line);
      return hook?.additionalContext ?? hook?.permissionDecisionReason ?? reason ?? result?.content?.[0].text ?? [];
    });
}

hostTest(host, "under 5% of what Aegis sends is text that the host had loaded", async (box, t) => {
  await setUp(box, PROJECT);
  assert.equal((await box.aegis("rule", "import", "--from", "auto", "--yes")).code, 0);
  await box.commit({}, "Import the instructions");
  const readSent = tapAegis(box);
  const steps = [...PACKAGES.flatMap((name, index) => stepsIn(box, name, index)), finish("end")]
    .map((step, index) => ({ ...step, label: `${index}` }));
  const session = await box.session(steps);

  const sent = readSent();
  const contexts = steps.map(({ label }) => session.contextAt(label));
  const hostsOwn = (context) => sent.reduce((rest, text) => rest.replaceAll(text, ""), context);
  const size = { sent: 0, repeated: 0, repeatedLater: 0 };
  for (const text of sent) {
    const arrival = contexts.find((context) => context.includes(text));
    assert.ok(arrival, `the model never got: ${text}`);
    const sharedWith = (own) => (text.match(ADVICE) ?? []).filter((line) => own.includes(line)).join("").length;
    // Of a scan only the guidance counts, so that the JSON around it does not water the share down.
    size.sent += (text.startsWith("{") ? JSON.parse(text).guidance : text).length;
    size.repeated += sharedWith(hostsOwn(arrival));
    size.repeatedLater += sharedWith(hostsOwn(contexts.at(-1))) - sharedWith(hostsOwn(arrival));
  }
  await t.step(JSON.stringify({ requests: session.requests.length, ...size }), () => {
    assert.ok(size.repeated < 0.05 * size.sent);
  });

  // What Aegis left out, the host did load, and what the host does not load, Aegis sent.
  const all = Object.values(PROJECT).flatMap((text) => text.match(ADVICE) ?? []);
  assert.deepEqual(all.filter((line) => !contexts.at(-1).includes(line)), []);
  assert.match(sent.join(), /Advice 0 of cursor/);
  assert.match(contexts[0], /Forbids: running `pip install`/);
});
