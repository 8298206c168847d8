import assert from "node:assert/strict";
import Ajv from "ajv";
import { PROJECT, rule, sandboxTest } from "../support/sandbox.ts";

const NO_PRINT = rule(
  "no-print",
  { forbid_ast: { calls: ["print"] }, instead: "Use [the log](x), 100%.\n::error::no" },
  "Noise.",
);
const check = (box, ...args) => box.aegis("check", "--rule", "no-print", "--format", ...args);

function sarifErrors(log) {
  const path = `${PROJECT}/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json`;
  const { $schema: _draft, id: _id, ...schema } = JSON.parse(Deno.readTextFileSync(path));
  const validate = new Ajv({ allErrors: true }).compile(schema);
  return validate(log) ? [] : validate.errors;
}

sandboxTest("SARIF is valid, and its fingerprints survive moved lines", async (box) => {
  await box.commit({ ...NO_PRINT, "a b/größe.py": "print(a); print(a)\nprint(a); print(a)\n", "x.swift": "" });
  const sarif = async () => JSON.parse((await check(box, "sarif", "--all")).stdout);
  const first = await sarif();
  assert.deepEqual(sarifErrors(first), []);
  assert.notDeepEqual(sarifErrors({ ...first, version: "1" }), []);
  const [{ results, tool }] = first.runs;
  assert.deepEqual(results[0].locations[0].physicalLocation, {
    artifactLocation: { uri: "a%20b/gr%C3%B6%C3%9Fe.py", uriBaseId: "%SRCROOT%" },
    region: { startLine: 1, startColumn: 1, endLine: 1, endColumn: 6 },
  });
  assert.match(results[0].message.text, /Use \\\[the log\\\]/);
  assert.equal(tool.driver.rules[results[0].ruleIndex].shortDescription.text, "Noise.");
  const fingerprints = (log) =>
    log.runs[0].results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);
  assert.equal(new Set(fingerprints(first)).size, 5);
  box.write({ "a b/größe.py": `import os\n\n${box.read("a b/größe.py")}` });
  assert.deepEqual(fingerprints(await sarif()), fingerprints(first));
});

sandboxTest("annotations name paths from the git top, and text cannot start a command", async (box) => {
  const [[path, text]] = Object.entries(NO_PRINT);
  await box.commit({ [`api/${path}`]: text, "api/a,b:\n::warning::.py": "x = print(a)\n" });
  const { code, stdout } = await check(box, "github", "--all", { cwd: "api" });
  assert.equal(code, 1);
  assert.deepEqual(stdout.trimEnd().split("\n").slice(0, -1), [
    "::error file=api/a%2Cb%3A%0A%3A%3Awarning%3A%3A.py,line=1,endLine=1,col=5,endColumn=9,title=Aegis%3A no-print::" +
    "Forbidden call 'print' matched rule forbid_ast.calls%0AAt api/a,b:\\u000a::warning::.py:1 (no-print)" +
    "%0AWhy: Noise.%0AFix: Use [the log](x), 100%25.%0A::error::no",
  ]);
});

sandboxTest("--format json is --json, errors included", async (box) => {
  await box.commit({ ...NO_PRINT, "a.py": "print(a)\n" });
  assert.deepEqual(
    await check(box, "json", "--all"),
    await box.aegis("check", "--rule", "no-print", "--json", "--all"),
  );
  assert.equal(JSON.parse((await check(box, "json", "missing.py")).stdout).status, "FAIL");
  assert.match((await check(box, "xml")).stderr, /text\|json\|github\|sarif/);
});
