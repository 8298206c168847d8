// Files and rules that are not UTF-8: nothing in them passes in silence, and nothing harmless blocks.
import assert from "node:assert/strict";
import { sha256Hex } from "../../src/system/hash.ts";
import { Agent } from "../support/agent.ts";
import { rule, sandboxTest } from "../support/sandbox.ts";

const bytes = (text) => Uint8Array.from(text, (letter) => letter.charCodeAt(0));
const unmarkedUtf16 = (text) => bytes(text.replace(/[^]/g, "$&\0"));
const summary = ({ findings }) =>
  findings.map(({ rule, severity, reason, check, line }) => `${rule} ${severity} ${reason ?? check}:${line}`);

const EVAL = { forbid_ast: { calls: ["eval"] } };
const bans = (regex) => ({ forbid_text: [regex] });

/** What it shows, the rule, the file's name and content, and the finding: its reason or check, and its line. */
const CASES = [
  ["a stray byte hides no other text", bans("Müller"), "a.txt", bytes("M\xc3\xbcller\n\xe2\x80"), "forbid_text:1"],
  ["a Latin-1 name", bans("Müller"), "a.txt", bytes("caf\xe9\nM\xfcller\nM\xf6ller\n"), "encoding:2"],
  ["another word in Latin-1", bans("Müller"), "a.txt", bytes("caf\xe9\nMiller\n")],
  ["a name in any case", bans("(?i)müller"), "a.txt", bytes("M\xdcLLER\n"), "encoding:1"],
  ["a code point", bans("\\x{2014}"), "a.txt", bytes("a\nb \x97 c\n"), "encoding:2"],
  ["a class of accents", bans("M[äöü]ller$"), "a.txt", bytes("M\xfcller\r\n"), "encoding:1"],
  ["a Unicode class", bans("^\\pL+!"), "a.txt", bytes("caf\xe9!\n"), "encoding:1"],
  ["Shift JIS", bans("日本語"), "a.txt", bytes("\x93\xfa\x96\x7b\x8c\xea\n"), "encoding:1"],
  ["a Shift JIS backslash", EVAL, "a.py", bytes('print("\x95\\", eval(x), "\x95\\")\n'), "encoding:1"],
  ["UTF-32", bans("BAD"), "a.txt", bytes("\xff\xfe\0\0" + "BAD".replace(/./g, "$&\0\0\0")), "encoding:1"],
  ["appended UTF-16", bans("BAD"), "a.txt", bytes(`${"text\n".repeat(2000)}B\0A\0D\0!\0\r\0\n\0`), "encoding:1"],
  ["a dot", bans("M.ller"), "a.txt", bytes("M\xfcller\n"), "forbid_text:1"],
  ["all but ASCII", bans("[^\\x00-\\x7f]"), "a.txt", bytes("caf\xe9\n"), "forbid_text:1"],
  ["an ASCII ban", bans("TODO.*later"), "a.py", bytes("# caf\xe9\n")],
  ["a real U+FFFD", bans("—"), "a.txt", "\ufffd\n"],
  ["a ban of U+FFFD", bans("\ufffd"), "a.txt", "\ufffd\n", "forbid_text:1"],
  ["a required sign", { require_text: ["© Acme"] }, "a.txt", bytes("\n\xa9 Acme\n"), "encoding:2"],
  ["a required sign that is absent", { require_text: ["© Acme"] }, "a.txt", bytes("caf\xe9\n"), "require_text:1"],
  ["a required sign beside a stray byte", { require_text: ["© Acme"] }, "a.txt", bytes("\xc2\xa9 Acme \xff\n")],
  ["a Latin-1 comment", EVAL, "a.py", bytes("# d\xe9j\xe0 eval(x)\nname = '\xe9'\n")],
  ["a call with a Latin-1 string", EVAL, "a.py", bytes("eval('\xe9')\n"), "forbid_ast:1"],
  ["a space that does not break", EVAL, "a.js", bytes("run();\n\xa0eval(x);\n"), "encoding:2"],
  ["an accented call", { forbid_ast: { calls: ["café"] } }, "a.js", bytes("caf\xe9();\n"), "encoding:1"],
  ["an accented pattern", { forbid_code: ["say('é')"] }, "a.js", bytes("say('\xe9');\n"), "encoding:1"],
  ["code in UTF-16 with no mark", EVAL, "a.py", unmarkedUtf16("eval(x)\n"), "encoding:1"],
  ["text in UTF-16 with no mark", bans("TODO"), "a.txt", bytes("\x04\x1f\0 \0T\0O\0D\0O"), "encoding:1"],
  ["a binary file", bans("—"), "a.bin", bytes("\x89PNG\0\0\0\rN\0a\0m\0e\0\0\0\x97")],
  [
    "data with a UTF-16 string in it",
    bans("TODO"),
    "a.dat",
    bytes("0\x82\x07\xd3\0A\0u\0t\0o\0r\0\x01\xe9\xe9\x01\0\0\x01"),
  ],
  ["data with no NUL", bans("—"), "a.pb", bytes("\x08\x96\x01\x12\x03abc")],
  ["a PDF with no NUL", bans("—"), "a.pdf", bytes("%PDF-1.3\n%\x93\x8c\x8b\x9e\n")],
  ["UTF-8 appended to UTF-16", bans("TODO"), "a.txt", bytes("\xff\xfea\0\n\0TODO\n"), "encoding:1"],
  ["the same, of an even length", bans("TODO"), "a.txt", bytes("\xff\xfea\0\n\0TODO!\n"), "encoding:1"],
  ["text padded with NULs", bans("TODO"), "a.txt", bytes(`TODO\n${"\0".repeat(64)}`), "forbid_text:1"],
  ["text with a stray NUL", bans("TODO"), "a.txt", bytes("a\0b\nTODO\n"), "forbid_text:2"],
];

sandboxTest("invalid bytes make a file unverified only where they could hide something", async (box) => {
  const rules = CASES.map(([, keys], index) => rule(`r${index}`, { target_paths: [`c${index}/**`], ...keys }));
  await box.commit(Object.assign({}, ...rules));
  await box.stage(Object.fromEntries(CASES.map(([, , name, content], index) => [`c${index}/${name}`, content])));
  for (const target of [[], ["--hook"]]) {
    const { findings } = await box.json("check", ...target, "--rule", "r*");
    for (const [index, [name, , , , expected]] of CASES.entries()) {
      const own = findings.filter(({ rule }) => rule === `r${index}`);
      assert.deepEqual(summary({ findings: own }), expected ? [`r${index} error ${expected}`] : [], name);
    }
    assert.match(findings.find(({ reason }) => reason === "encoding").help, /as UTF-8/);
  }
});

sandboxTest("UTF-16 with no mark fails the secret scan if it may hold a secret", async (box) => {
  await box.commit({ ".aegis/config.json": '{"v": 1}' });
  const token = ["ghp", "Zq8Lm2Xv9Rt4Kb7Nc1Wd5Hs3Jf6Yg0PaUe2T"].join("_");
  await box.stage({ "a.ini": unmarkedUtf16(`token=${token}\n`), "b.py": unmarkedUtf16("answer = 42\n") });
  assert.deepEqual(summary(await box.json("check", "--hook")), ["secrets error encoding:1"]);
});

sandboxTest("under scope: new only new invalid lines block, and saving as UTF-8 makes nothing new", async (box) => {
  const old = "eval('é')\n# café\n";
  await box.commit({ ...rule("r", { scope: "new", ...EVAL, ...bans("—") }), "a.py": bytes(old) });
  const check = async (content) => {
    await box.stage({ "a.py": content });
    return summary(await box.json("check", "--hook"));
  };
  assert.deepEqual(await check(bytes(`${old}x = 1\n`)), []);
  assert.deepEqual(await check(bytes(`${old}# a \x97 b\n`)), ["r error encoding:3"]);
  assert.deepEqual(await check(old), []);
  assert.deepEqual(await check(`${old}eval('è')\n`), ["r error forbid_ast:3"]);
});

sandboxTest("an old invalid line warns a change that did not bring it", async (box) => {
  await box.commit({ ...rule("r", bans("—")), "a.properties": bytes("name=Jos\xe9\n") });
  await box.stage({ "a.properties": bytes("name=Jos\xe9\na=b\n") });
  assert.deepEqual(summary(await box.json("check", "--hook")), ["r warning encoding:1"]);
  assert.deepEqual(summary(await box.json("check", "--hook", "--strict")), ["r error encoding:1"]);
  assert.deepEqual(summary(await box.json("check", "--all")), ["r error encoding:1"]);
  await box.stage({ "a.properties": bytes("name=Jos\xe9\na=\x97\n") });
  assert.deepEqual(summary(await box.json("check", "--hook")), ["r warning encoding:1", "r error encoding:2"]);
});

sandboxTest("an agent's edit of a Latin-1 file is judged by what it adds", async (box) => {
  await box.commit({ ...rule("r", bans("Müller")), "a.txt": bytes("M\xf6ller\nend\n") });
  const edit = (text) => new Agent(box).edit("a.txt", "end", text);
  assert.equal((await edit("Müller")).verdict, "deny");
  assert.notEqual((await edit("Meier")).verdict, "deny");
});

sandboxTest("a baseline entry that was made from a Latin-1 line still holds, for that line only", async (box) => {
  const findings = [{ rule: "forbid_ast:r", path: "a.py", fp: sha256Hex("forbid_ast:r|a.py|eval('é')|0") }];
  const baseline = `${JSON.stringify({ v: 1, findings }, null, 2)}\n`;
  await box.commit({ ...rule("r", EVAL), ".aegis/baseline.json": baseline, "a.py": bytes("eval('é')\n") });
  const check = async (...target) => summary(await box.json("check", ...target, "--rule", "r"));
  assert.deepEqual(await check("--all"), []);
  for (const flag of ["--prune-baseline", "--write-baseline"]) await box.aegis("check", flag, "--yes");
  assert.equal(box.read(".aegis/baseline.json"), baseline);
  await box.git("mv", "a.py", "b.py");
  for (const target of ["--hook", "--all"]) assert.deepEqual(await check(target), []);
  await box.commit({});
  assert.deepEqual(await check("--all"), []);
  await box.commit({ "b.py": null, "c.py": bytes("other = eval('ü')\n") });
  assert.deepEqual(await check("--all"), ["r error forbid_ast:1"]);
  await box.git("reset", "-q", "--hard", "HEAD~2");
  box.write({ "a.py": bytes("eval('é' + x)\n") });
  assert.deepEqual(await check(), ["r error forbid_ast:1"]);
  box.write({ "a.py": "eval('é')\n" });
  assert.deepEqual(await check(), []);
});

sandboxTest("a rule or setting with invalid bytes loads, and every check names the line", async (box) => {
  const path = ".aegis/rules/traps/r.md";
  const text = "---\nid: r\ntype: trap\nenforcement: mechanical\ntarget_paths: ['**']\n" +
    "hypothesis: \xef\xbf\xbd\nforbid_text: [M\xfcller, TODO]\n---\nWhy.\n";
  const settings = bytes('{\n// caf\xe9\n"v": 1}');
  const others = ["config", "policy", "team"].map((name) => `.aegis/${name}.json`);
  await box.commit({ [path]: bytes(text), ...Object.fromEntries(others.map((name) => [name, settings])) });
  box.write({ [`${box.home}/.aegis/config.json`]: settings });
  await box.stage({ "a.txt": "TODO\n" });
  const { findings } = await box.json("check", "--hook");
  const warned = findings.filter(({ check, severity }) => check === "encoding" && severity === "warning");
  assert.deepEqual(
    warned.map(({ path, line }) => `${path}:${line}`).sort(),
    [`${path}:7`, ...[...others, `${box.home}/.aegis/config.json`].map((name) => `${name}:2`)].sort(),
  );
  assert.ok(findings.some(({ check }) => check === "forbid_text"));
  assert.match((await new Agent(box).write("b.txt", "b\n")).text, /cannot read all of these files[^]*Line 2/);
  assert.match(
    (await box.aegis("rule", "export", "-o", "../pack.json")).output,
    /r\.md:7 has bytes that are not UTF-8/,
  );
});

sandboxTest("a Latin-1 commit message fails only where it could hide a forbidden text", async (box) => {
  await box.commit(rule("r", { commit: { forbid: ["Müller"] } }));
  await box.aegis("hook", "install", "--yes");
  const commit = async (message) => {
    await box.stage({ "a.txt": message, "../message": bytes(message) });
    return await box.run(["git", "commit", "-F", "../message"]);
  };
  assert.match((await commit("Thank Müller\n")).output, /not UTF-8, and could hide a match of 'Müller'/);
  assert.equal((await commit("Open the café\n")).code, 0);
});

sandboxTest("a file is read in the working-tree-encoding that git has for it", async (box) => {
  await box.commit({
    ...rule("r", { forbid_text: ["Müller"] }),
    ".gitattributes": "*.txt working-tree-encoding=ISO-8859-1\n",
  });
  box.write({ "a.txt": bytes("café\n"), "b.txt": bytes("Müller\n") });
  assert.deepEqual((await box.json("check", "--rule", "r")).findings.map(({ path, check }) => [path, check]), [[
    "b.txt",
    "forbid_text",
  ]]);
});
