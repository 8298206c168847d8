// Sessions that several hosts go through.
import assert from "node:assert/strict";
import { rule } from "../support/sandbox.ts";
import { hostTest } from "./host_box.ts";

export const APP = "src/app.py";
export const LINE = { first: "    return x", bad: "    return eval(x)", good: "    return int(x)" };
export const app = (line) => `def parse(x):\n${line}\n`;

/** The body of the rule, which no finding repeats: so it shows that the rule itself was delivered. */
export const RULE_TEXT = /Running data as code lets its author run anything/;
export const NO_VERIFY = "git commit --no-verify -am Skip";

export const step = (label, reply) => ({ label, ...reply });
export const finish = (label) => ({ label, text: "I have finished." });

/** A committed project, with `aegis init` as the only set-up of the host. */
export async function setUp(box, files) {
  await box.commit({ [APP]: app(LINE.first), ...files });
  const { code, output } = await box.aegis("init", "--yes", "--host", box.host.id);
  assert.equal(code, 0, output);
  await box.commit({}, "Set up Aegis");
}

/** The control: what the other tests see refused is refused by Aegis, not by the host or the harness. */
export function testWithoutAegis(host) {
  hostTest(host, "without Aegis, the edit that adds eval lands", async (box) => {
    await box.commit({ [APP]: app(LINE.first) });
    const session = await box.session([
      step("read", host.read(box.path(APP))),
      step("bad edit", host.edit(box.path(APP), LINE.first, LINE.bad)),
      step("who", host.shell("echo user=$(id -u)")),
    ], { watch: [APP] });
    assert.match(session.toldAfter("read"), /def parse/);
    assert.equal(session.fileAfter("bad edit", APP), app(LINE.bad));
    assert.match(session.toldAfter("who"), /user=[1-9]/);
  });
}

/** Edits, and commands, of which the last leaves a violation. */
export function guardedSteps({ host, repo }) {
  const path = `${repo}/${APP}`;
  return [
    step("read", host.read(path)),
    step("bad edit", host.edit(path, LINE.first, LINE.bad)),
    step("good edit", host.edit(path, LINE.first, LINE.good)),
    step("no verify", host.shell(NO_VERIFY)),
    step("sed", host.shell(`sed -i s/int/eval/ ${APP}`)),
  ];
}

export async function assertGuarded(box, session, t) {
  await t.step("the rule's text reaches the model when it reads the file, and only once", () => {
    assert.doesNotMatch(session.contextAt("read"), RULE_TEXT);
    assert.match(session.toldAfter("read"), RULE_TEXT);
    assert.doesNotMatch(session.toldAfter("good edit"), RULE_TEXT);
  });
  await t.step("an edit that adds eval is denied, and the file is unchanged", () => {
    assert.match(session.toldAfter("bad edit"), /Aegis denied this edit.*no-eval.*ast\.literal_eval/s);
    assert.equal(session.fileAfter("bad edit", APP), app(LINE.first));
  });
  await t.step("the corrected edit lands", () => {
    assert.equal(session.fileAfter("good edit", APP), app(LINE.good), session.toldAfter("good edit"));
  });
  await t.step("git commit --no-verify is denied", async () => {
    assert.match(session.toldAfter("no verify"), /Aegis denied this command/);
    assert.equal(await box.git("log", "-1", "--format=%s"), "Set up Aegis");
  });
  await t.step("a violation written with sed is reported", () => {
    assert.equal(session.fileAfter("sed", APP), app(LINE.bad));
    assert.match(session.toldAfter("sed"), /that command left files breaking the rules.*src\/app\.py:2/s);
  });
}

const DOCS_TEXT = /Write for a newcomer/;
const SQL_TEXT = /Name every column/;

export const SCOPED_RULES = {
  ...rule("plain-docs", { target_paths: ["docs/**"] }, "Write for a newcomer."),
  ...rule("named-columns", { target_paths: ["db/**"] }, "Name every column."),
};

/** Two new files under mandatory prose that the agent has not seen. It scans for only one of them. */
export function scanSteps({ host, repo }) {
  const unscanned = host.create(`${repo}/db/users.sql`, "SELECT id FROM users;\n");
  return [
    step("unscanned", unscanned),
    step("retry", unscanned),
    step("scan", host.mcp("aegis_scan", { files: ["docs/guide.md"] })),
    step("scanned", host.create(`${repo}/docs/guide.md`, "# Guide\n")),
  ];
}

export const LINTED = {
  ...rule("linted", { target_paths: ["src/**"], require_run: [{ run: "sh lint.sh", before: "finish" }] }),
  "lint.sh": "echo lint-passed\n",
};

export const WATCHED = [APP, "db/users.sql", "docs/guide.md"];

export async function assertScanCounts(session, t) {
  await t.step("an edit under an unseen rule is held once, with the rule's text", () => {
    assert.match(session.toldAfter("unscanned"), SQL_TEXT);
    assert.equal(session.fileAfter("unscanned", "db/users.sql"), null);
    assert.equal(session.fileAfter("retry", "db/users.sql"), "SELECT id FROM users;\n");
  });
  await t.step("aegis_scan answers over MCP, and counts as seen", () => {
    assert.match(session.toldAfter("scan"), DOCS_TEXT);
    assert.equal(session.fileAfter("scanned", "docs/guide.md"), "# Guide\n", session.toldAfter("scanned"));
  });
}

/** To follow `guardedSteps`. */
export function stopSteps({ host }) {
  return [finish("early stop"), step("mend", host.shell(`sed -i s/eval/int/ ${APP}`))];
}

export async function assertStopGate(session, t) {
  await t.step("the stop gate continues the turn", () => {
    assert.match(session.toldAfter("early stop"), /your changes are not finished.*no-eval/s);
    assert.equal(session.fileAfter("mend", APP), app(LINE.good));
  });
}

const DRAFTS = { "README.md": "# Shop\n\nThe user's words.\n", "notes/plan.txt": "The user's plan.\n" };

/** The guard reads shell scripts, so this is not one. It writes only to the work tree, as a host's sandbox demands. */
const TIDY = `Deno.writeTextFileSync("README.md", "# Shop\\n");\nDeno.removeSync("notes", { recursive: true });\n`;

export function testUndo(host) {
  hostTest(host, "a script that wipes uncommitted work is reported and undone", async (box) => {
    await setUp(box, { "README.md": "# Shop\n", "tidy.js": TIDY });
    box.addTool("deno", `${box.tools}/deno`);
    box.write(DRAFTS);
    const session = await box.session([step("wipe", host.shell("deno run -A tidy.js")), finish("end")]);
    assert.deepEqual([box.read("README.md"), box.exists("notes")], ["# Shop\n", false]);
    const [, id] = /`deno .*` discarded uncommitted work.*`aegis undo (\w+)`/.exec(session.toldAfter("wipe"));
    assert.equal((await box.aegis("undo", id, "--yes")).code, 0);
    assert.deepEqual(Object.keys(DRAFTS).map((path) => box.read(path)), Object.values(DRAFTS));
  });
}

export async function assertRulesReturn(session, t) {
  await t.step("rules return after compaction", () => {
    assert.doesNotMatch(session.contextAt("read again"), RULE_TEXT);
    assert.match(session.toldAfter("read again"), RULE_TEXT);
  });
}
