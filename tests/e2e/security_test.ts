import assert from "node:assert/strict";
import { parse } from "yaml";
import { secrets } from "../../src/engine/built_in/secrets/secrets.ts";
import { NO_EVAL, places, PROJECT, sandboxTest } from "../support/sandbox.ts";
import { everyFormat, pem, random } from "../support/tokens.ts";

const config = (checks) => ({ ".aegis/config.json": JSON.stringify({ v: 1, checks }) });

sandboxTest("every secret format is reported at its level", async (box) => {
  const cases = everyFormat().map(([id, secret, before = ""], index) => ({
    id,
    path: `${index}.env`,
    text: before + secret,
  }));
  assert.deepEqual([...new Set(cases.map(({ id }) => id))].sort(), Object.keys(secrets.parts).sort());
  await box.stage(Object.fromEntries(cases.map(({ path, text }) => [path, text])));
  const report = await box.json("check", "--hook", "--rule", "secrets");
  for (const level of ["error", "warning"]) {
    const expected = cases.filter(({ id }) => secrets.parts[id] === level).map(({ id, path }) => `${id} ${path}:1`);
    assert.deepEqual(places(report, level).sort(), expected.sort());
  }
});

const FIXTURES = ["tests", "test", "a/testdata", "test-data", "src/fixtures", "__mocks__", "integration-tests"]
  .map((folder) => `${folder}/key.txt`);
const NO_FIXTURES = ["deploy/test.env", "latest/key.txt", "contests/key.txt", "specs/key.txt", "fixtures.txt"];

sandboxTest("only a new secret blocks, on a line of any length, unless it is allowed or in a test", async (box) => {
  const token = () => `ghp_${random(36)}`;
  const [old, replaced] = [token(), token()];
  await box.commit({ "a.py": `a = "${old}"\nb = "${replaced}"\n` });
  await box.stage({
    "a.py": [
      `b = "${token()}"`,
      `moved = "${old}"`,
      `c = "${token()}"  # gitleaks:allow`,
      `d = "${token()}"  # aegis: allow[github-pat] revoked`,
      `e = "${token()}"  # aegis: allow[secrets] revoked`,
    ].join("\n"),
    "long.json": `[${"1,".repeat(500_000)}"${token()}"]`,
    ...Object.fromEntries([...FIXTURES, ...NO_FIXTURES].map((path) => [path, token()])),
    "lib.rs":
      `const A: &str = "${token()}";\n#[cfg(test)]\nmod tests {\n  #[case("${token()}")]\n  fn b() { c("${token()}"); }\n}\n`,
  });
  const report = await box.json("check", "--hook", "--rule", "secrets");
  const firstLines = (paths) => paths.map((path) => `github-pat ${path}:1`);
  assert.deepEqual(places(report).sort(), firstLines(["a.py", "lib.rs", "long.json", ...NO_FIXTURES]).sort());
  assert.deepEqual(
    places(report, "warning").sort(),
    [...firstLines(FIXTURES), "github-pat lib.rs:4", "github-pat lib.rs:5"].sort(),
  );
});

for (const level of ["error", "off"]) {
  sandboxTest(`no secret is printed or cached, with the check set to ${level}`, async (box) => {
    const [cutBefore, cutAfter, inReason, ...body] = [36, 36, 36, 64, 64, 64].map((length) => random(length));
    await box.commit({ ...NO_EVAL, ...config({ secrets: level }) });
    await box.stage({
      ...Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`enough_to_cache_${index}.py`, ""])),
      "app.py": [
        `a = "ghp_${cutBefore}";${" ".repeat(15)}eval(a);${" ".repeat(85)}b = "ghp_${cutAfter}"`,
        `eval(b)  # aegis: allow[no-eval] ${"so ".repeat(90)}ghp_${inReason}`,
        `key = """${pem(body).slice(0, -1).join("\n")}"""; eval(key)`,
      ].join("\n"),
    });
    const outputs = [];
    for (const format of ["text", "json", "github", "sarif"]) {
      const { stdout, stderr } = await box.aegis("check", "--hook", "--format", format);
      assert.match(stdout, /no-eval/);
      outputs.push(stdout, stderr);
    }
    const cache = box.path(".git/aegis");
    const stored = (folder) =>
      [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
        isDirectory ? stored(`${folder}/${name}`) : [Deno.readTextFileSync(`${folder}/${name}`)]
      );
    assert.match(stored(cache).join(), /eval\(a\)/);
    const shown = [...outputs, ...stored(cache)].join();
    const pieces = [cutBefore, cutAfter, inReason, ...body].flatMap((secret) => secret.match(/.{8}/g));
    assert.deepEqual(pieces.filter((piece) => shown.includes(piece)), []);
  });
}

sandboxTest("each security rule blocks its bad examples and passes its good ones", async (box) => {
  const folder = `${PROJECT}/rules/security`;
  const rules = [...Deno.readDirSync(folder)].map(({ name }) =>
    parse(Deno.readTextFileSync(`${folder}/${name}`).split(/^---$/m)[1])
  );
  assert.equal(rules.length, 18);
  const files = (kind) =>
    rules.flatMap(({ id, examples, severity = "error" }) =>
      examples[kind].map(({ path, text }, index) => ({ id, severity, path: `${id}/${kind}${index}/${path}`, text }))
    );
  await box.stage(Object.fromEntries([...files("bad"), ...files("good")].map(({ path, text }) => [path, text])));
  const { findings } = await box.json("check", "--hook", "--rule", "security");
  assert.deepEqual(
    findings.map(({ rule, path, severity }) => `${severity} ${rule} ${path}`).sort(),
    files("bad").map(({ id, severity, path }) => `${severity} ${id} ${path}`).sort(),
  );
  assert.deepEqual(rules.filter(({ severity }) => severity).map(({ id }) => /weak-hash/.test(id)), [true, true, true]);
});

sandboxTest("security rules spare old code, warn in tests, and follow the config", async (box) => {
  await box.commit({ ...config({ "sec-js-eval": "off" }), "app.py": "eval(old)\n" });
  await box.stage({ "app.py": "exec(new)\neval(old)\n", "tests/test_app.py": "eval(a)\n", "app.js": "eval(b);\n" });
  const report = await box.json("check", "--hook", "--rule", "security");
  assert.deepEqual(places(report), ["sec-py-eval-exec app.py:1"]);
  assert.deepEqual(places(report, "warning"), ["sec-py-eval-exec tests/test_app.py:1"]);
});

sandboxTest("a secret that a branch has committed blocks until no commit holds it", async (box) => {
  const [old, added, fake] = [1, 2, 3].map(() => `token = "ghp_${random(36)}"`);
  await box.commit({ ...config({}), "old.py": `${old}\n` });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit({ "a.py": `${added}\n`, "old.py": `${old}\nx = 1\n`, "b.py": `${fake}\n` });
  assert.deepEqual(places(await box.json("check", "a.py", "old.py")), ["github-pat a.py:1"]);
  await box.commit({ "a.py": "token = None\n", "old.py": "", "b.py": `${fake} # aegis: allow[secrets] made up\n` });
  const report = await box.json("check", "--base", "main");
  assert.deepEqual(places(report), ["github-pat a.py:1"]);
  assert.doesNotMatch(JSON.stringify(report), /ghp_\w{36}/);
  await box.git("reset", "-q", "--soft", "main");
  await box.commit({});
  assert.deepEqual(places(await box.json("check", "--base", "main")), []);
});
