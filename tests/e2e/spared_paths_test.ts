// Paths that the built-in checks spare: generated files, and those with a level of their own.
import assert from "node:assert/strict";
import { Agent } from "../support/agent.ts";
import { places, rule, sandboxTest } from "../support/sandbox.ts";
import { approve, newSigner } from "../support/signers.ts";
import { random } from "../support/tokens.ts";

const CODE = "export const run = (text) => eval(text);\n";
const config = (settings) => ({ ".aegis/config.json": JSON.stringify({ v: 1, ...settings }) });
const each = (paths, text) => Object.fromEntries(paths.map((path) => [path, `${text}// ${path}\n`]));

async function onBranch(box, base) {
  await box.commit({ ...config({}), ...base });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
}

/** What CI refuses of a branch with this one commit. */
async function refused(box, files) {
  await box.git("reset", "-q", "--hard", "main");
  await box.commit(files);
  const { findings } = await box.json("check", "--ci", "--no-exec");
  return findings.filter(({ severity }) => severity === "error").map(({ check, path }) => `${check} ${path}`).sort();
}

sandboxTest("a generated file is read for secrets and by the team's rules, and is counted", async (box) => {
  await box.commit({
    ...rule("no-todo", { target_paths: ["**/*.js"], forbid_text: ["TODO"] }),
    ".gitattributes":
      "lib/*.js linguist-generated=true\nvendor/ours/** -linguist-vendored\n*.out.js linguist-generated\n",
    "web/.gitattributes": "/copied/** linguist-vendored\nown.out.js linguist-generated=false\n",
  });
  const spared = ["dist/a.js", "a.min.js", "vendor/a.js", "lib/a.js", "web/copied/b/a.js", "web/a.out.js"];
  const read = ["a.js", "copied/a.js", "gen/a.js", "lib/deep/a.js", "vendor/ours/a.js", "web/own.out.js"];
  await box.stage({ ...each([...spared, ...read], CODE), "dist/b.js": `// TODO\nkey = "ghp_${random(36)}";\n` });
  const report = await box.json("check", "--hook");
  const expected = [...read.map((path) => `sec-js-eval ${path}:1`), "no-todo dist/b.js:1", "github-pat dist/b.js:2"];
  assert.deepEqual(places(report).sort(), expected.sort());
  assert.deepEqual(report.generated_files.sort(), [...spared, "dist/b.js"].sort());
  assert.match(report.summary, /7 generated or vendored files only for secrets/);
});

sandboxTest("an agent's edit is judged by the marks of the base", async (box) => {
  await box.commit({ ...config({}), ".gitattributes": "lib/** linguist-generated\n" });
  box.write({ ".gitattributes": "*.js linguist-generated\n" });
  const agent = new Agent(box);
  assert.equal((await agent.write("lib/a.js", CODE)).verdict, "pass");
  assert.equal((await agent.write("a.js", CODE)).verdict, "deny");
});

sandboxTest("a new mark, and a move into a generated path, are weakenings", async (box) => {
  const marks = "lib/** linguist-generated\nlib/own.js -linguist-generated\n";
  await onBranch(box, { ".gitattributes": marks, "a.js": CODE, "dist/b.js": "eval(b);\n" });
  const attributes = ["weakening .gitattributes"];
  const marking = { ".gitattributes": `${marks}c.js linguist-generated\n`, "c.js": "eval(c);\n" };
  assert.deepEqual(await refused(box, marking), ["forbid_ast c.js", ...attributes]);
  assert.deepEqual(await refused(box, { "x/.gitattributes": "* linguist-vendored\n" }), ["weakening x/.gitattributes"]);
  assert.deepEqual(await refused(box, { ".gitattributes": "lib/** linguist-generated\n" }), attributes);
  assert.deepEqual(await refused(box, { ".gitattributes": marks.split("\n").reverse().join("\n") }), attributes);
  const harmless = [
    `*.png binary\n${marks}uv.lock linguist-generated\nvendor/** linguist-vendored\n`,
    marks.replace("lib/**", "lib/api/*.js"),
    null,
  ];
  for (const text of harmless) assert.deepEqual(await refused(box, { ".gitattributes": text }), [], text);
  assert.deepEqual(await refused(box, { "a.js": null, "lib/a.js": CODE }), ["weakening lib/a.js"]);
  assert.deepEqual(await refused(box, { "a.js": null, "vendor/a.js": CODE }), ["weakening vendor/a.js"]);
  assert.deepEqual(await refused(box, { "dist/b.js": null, "b.js": "eval(b);\n" }), ["forbid_ast b.js"]);
  assert.deepEqual(await refused(box, { "dist/b.js": "eval(d);\n" }), []);
});

const SCRIPTS = { paths: ["scripts/**"], checks: { security: "warning" } };
const RELEASE = { paths: "scripts/release.js", checks: { "sec-js-eval": "error" } };

sandboxTest("a level holds for its paths only, and the last override wins", async (box) => {
  const quiet = { paths: ["tools/**"], checks: { security: "off", suppression_comment: "error" } };
  await box.commit(config({ overrides: [SCRIPTS, RELEASE, quiet] }));
  await box.stage(each(["a.js", "scripts/a.js", "scripts/release.js", "tools/a.js"], `${CODE}// @ts-ignore\n`));
  const report = await box.json("check", "--hook");
  assert.deepEqual(places(report), [
    "sec-js-eval a.js:1",
    "sec-js-eval scripts/release.js:1",
    "suppression_comment tools/a.js:2",
  ]);
  assert.deepEqual(places(report, "warning"), ["sec-js-eval scripts/a.js:1"]);
});

sandboxTest("CI weighs a level for some paths like any lowering", async (box) => {
  await onBranch(box, { ...config({ overrides: [SCRIPTS, RELEASE] }), "a.js": CODE, "scripts/b.js": "eval(b);\n" });
  const withOverrides = (...overrides) => refused(box, config({ overrides }));
  const lowered = ["weakening .aegis/config.json"];
  assert.deepEqual(await withOverrides(SCRIPTS), lowered);
  assert.deepEqual(await withOverrides(RELEASE, SCRIPTS), lowered);
  assert.deepEqual(await withOverrides(SCRIPTS, RELEASE, { paths: "src/**", checks: { secrets: "off" } }), lowered);
  assert.deepEqual(await withOverrides(RELEASE), []);
  assert.deepEqual(await withOverrides({ ...SCRIPTS, paths: "scripts/dev/**" }), []);
  assert.deepEqual(await refused(box, { "a.js": null, "scripts/a.js": CODE }), ["weakening scripts/a.js"]);
  assert.deepEqual(await refused(box, { "scripts/b.js": null, "b.js": "eval(b);\n" }), ["forbid_ast b.js"]);
});

const OFF = { paths: "scripts/**", checks: { security: "off" } };
const MARK = "lib/** linguist-generated\n";
const marked = (text) => ({ ".gitattributes": text });

/** What is signed, what the branch does next, and whether CI then passes. */
const AFTER_SIGNING = {
  "an override loses its exception": [config({ overrides: [OFF, RELEASE] }), config({ overrides: [OFF] }), false],
  "an override gains one": [config({ overrides: [OFF] }), config({ overrides: [OFF, RELEASE] }), true],
  "an override narrows": [
    config({ overrides: [OFF] }),
    config({ overrides: [{ ...OFF, paths: "scripts/a/*" }] }),
    true,
  ],
  "a level loses its exception": [
    config({ checks: OFF.checks, overrides: [RELEASE] }),
    config({ checks: OFF.checks }),
    false,
  ],
  "a file moves under an override": [config({ overrides: [OFF] }), { "a.js": null, "scripts/a.js": CODE }, false],
  "a mark loses its exception": [marked(`${MARK}lib/own.js -linguist-generated\n`), marked(MARK), false],
  "a mark loses one in another file": [{ ...marked(MARK), "lib/.gitattributes": "own.js -linguist-generated\n" }, {
    "lib/.gitattributes": null,
  }, false],
  "a mark narrows": [marked(MARK), marked("lib/api/** linguist-generated\n"), true],
  "generated code arrives under a mark": [marked(MARK), { "lib/b.js": "eval(b);\n" }, true],
};

sandboxTest("an approval covers the paths that the signer gave up, and no others", async (box) => {
  await onBranch(box, { allowed_signers: await newSigner(box), "a.js": CODE });
  for (const [name, [signed, next, passes]] of Object.entries(AFTER_SIGNING)) {
    await box.git("reset", "-q", "--hard", "main");
    await box.commit(signed);
    await approve(box);
    await box.commit(next);
    assert.equal((await box.aegis("check", "--ci", "--no-exec")).code, passes ? 0 : 1, name);
  }
});

sandboxTest("a signed entry of the baseline covers a security finding in its own branch", async (box) => {
  await onBranch(box, { allowed_signers: await newSigner(box), "vendor/a.js": CODE });
  await box.commit({ "vendor/a.js": null, "a.js": CODE });
  await box.aegis("check", "--write-baseline", "--yes");
  await box.commit({});
  assert.equal((await box.aegis("check", "--ci", "--no-exec")).code, 1);
  await approve(box);
  assert.equal((await box.aegis("check", "--ci", "--no-exec")).code, 0);
  await box.commit({ "b.js": CODE });
  assert.deepEqual(places(await box.json("check", "--ci", "--no-exec")), ["sec-js-eval b.js:1"]);
});
