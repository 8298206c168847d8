// With a signer listed: splitting, renaming and adding packages and workspaces needs a signature only for a loss.
import assert from "node:assert/strict";
import { rule, sandboxTest } from "../support/sandbox.ts";
import { approve, newSigner } from "../support/signers.ts";

const CONFIG = { ".aegis/config.json": '{"v": 1}' };
const TEXT = "one\ntwo\nthree\n".repeat(9);
const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const words = (folder, keys = {}) =>
  within(folder, rule("words", { target_paths: ["src/**"], forbid_text: ["alpha", "beta"], ...keys }));
const SPLIT = { "a/src/two.txt": null, "b/src/two.txt": TEXT.toUpperCase() };
const RENAMED = { ...SPLIT, "a/.aegis": null, "a/src": null, "b/src/one.txt": TEXT, ...words("b") };

/** The files at the top, the edit, and the approval's status with the checks that fail. */
const EDITS = {
  "a package split, with a copy of its rule": [CONFIG, { ...SPLIT, ...words("b") }, ["not_needed"]],
  "a split whose copy bans less": [CONFIG, { ...SPLIT, ...words("b", { forbid_text: ["beta"] }) }, [
    "missing",
    "weakening",
  ]],
  "a split whose copy misses the file": [CONFIG, { ...SPLIT, ...words("b", { target_paths: ["lib/**"] }) }, [
    "missing",
    "weakening",
  ]],
  "a split that breaks the rule on the way": [
    CONFIG,
    { ...SPLIT, ...words("b"), "b/src/two.txt": `${TEXT.toUpperCase()}alpha\n` },
    ["not_needed", "forbid_text"],
  ],
  "a renamed package that leaves a README": [CONFIG, { ...RENAMED, "a/README.md": "Moved.\n" }, ["not_needed"]],
  "a renamed package that leaves a file of the rule's": [CONFIG, { ...RENAMED, "a/src/left.txt": "left\n" }, [
    "missing",
    "weakening",
  ]],
  "a new workspace": [{}, { ...within("b", CONFIG), ...words("b") }, ["not_needed"]],
  "a new workspace that turns a check off": [
    {},
    { "b/.aegis/config.json": '{"v": 1, "checks": {"secrets": "off"}}' },
    ["missing", "governance"],
  ],
  "a new workspace that makes agents run a command": [{}, words("b", { require_run: ["make deploy"] }), [
    "missing",
    "governance",
  ]],
};

async function project(box, top) {
  const allowed_signers = await newSigner(box);
  await box.commit({
    ...top,
    ...words("a"),
    "a/src/one.txt": TEXT,
    "a/src/two.txt": TEXT.toUpperCase(),
    allowed_signers,
  });
}

for (const [name, [top, edit, expected]] of Object.entries(EDITS)) {
  sandboxTest(`packages: ${name}`, async (box) => {
    await project(box, top);
    await box.git("switch", "-qc", "topic");
    await box.commit(edit);
    for (const flags of top === CONFIG ? [[]] : [[], ["--workspace", "a"]]) {
      const { approval, findings } = await box.json("check", "--ci", "--base", "main", ...flags);
      const failed = findings.filter(({ severity }) => severity === "error").map(({ check }) => check);
      assert.deepEqual([approval.status, ...new Set(failed)], expected);
    }
  });
}

const AFTER_RENAME = {
  "tightens a rule": [words("b", { forbid_text: ["alpha", "beta", "gamma"] }), 0],
  "loosens a rule": [words("b", { forbid_text: ["alpha"] }), 1],
  "takes a file out of it": [{ "b/src/one.txt": null, "one.txt": TEXT }, 1],
  "deletes its rules": [{ "b/.aegis": null }, 1],
};

for (const [name, [edit, count]] of Object.entries(AFTER_RENAME)) {
  sandboxTest(`a commit that renames a workspace and ${name}`, async (box) => {
    await project(box, {});
    await box.git("mv", "a", "b");
    box.write(edit);
    await box.git("add", "-A");
    const { findings } = await box.json("check", "--hook");
    assert.deepEqual(findings.map(({ check }) => check), Array(count).fill("weakening"));
    for (const { help } of findings) {
      await box.atTerminal(/`aegis (allow .*)`/.exec(help)[1].split(" "), { stdin: "y\n" });
    }
    assert.equal((await box.aegis("check", "--hook")).code, 0);
  });
}

const PYTHON = {
  "pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
  "tests/conftest.py": "import sys\n",
  "tests/test_sum.py": "def test_sum():\n    assert 1 + 1 == 2\n",
};
const JAVASCRIPT = {
  "package.json": '{"scripts": {"test": "vitest run"}}',
  "test/sum.test.js": 'test("sum", () => expect(1 + 1).toBe(2));\n',
};
const WORKSPACES = { "package.json": '{"workspaces": ["packages/*"]}' };
const moved = (files, to = "packages/server") => ({ "packages/api": null, ...within(to, files) });

/** The files at the top, those of the project, the edit, and the paths that need a signature. */
const PROJECTS = {
  "renamed with its tests": [{}, PYTHON, moved(PYTHON), []],
  "renamed within npm's workspaces": [WORKSPACES, JAVASCRIPT, moved(JAVASCRIPT), []],
  "moved out of npm's workspaces": [WORKSPACES, JAVASCRIPT, moved(JAVASCRIPT, "attic/api"), ["packages/api"]],
  "renamed while a script names it": [{ "test.sh": "pytest packages/api\n" }, PYTHON, moved(PYTHON), ["packages/api"]],
  "moved to where pytest does not look": [
    { "pytest.ini": "[pytest]\nnorecursedirs = legacy\n" },
    PYTHON,
    moved(PYTHON, "packages/legacy"),
    ["packages/api"],
  ],
  "renamed with other settings": [{}, PYTHON, moved({ ...PYTHON, "tests/conftest.py": "collect_ignore = ['x']\n" }), [
    "packages/server/tests/conftest.py",
  ]],
  "renamed without a test": [
    {},
    { ...PYTHON, "tests/test_old.py": "def test_old():\n    assert True\n" },
    moved(PYTHON),
    [
      "packages/api/tests/test_old.py",
    ],
  ],
  "joined by a new one": [WORKSPACES, PYTHON, within("packages/ui", JAVASCRIPT), []],
  "given a manifest": [{}, { "a.js": TEXT }, within("packages/api", JAVASCRIPT), ["packages/api/package.json"]],
};

for (const [name, [top, files, edit, paths]] of Object.entries(PROJECTS)) {
  sandboxTest(`a project ${name}`, async (box) => {
    await project(box, { ...CONFIG, ...top, ...within("packages/api", files) });
    await box.git("switch", "-qc", "topic");
    await box.commit(edit);
    const { findings } = await box.json("check", "--ci", "--base", "main");
    assert.deepEqual(findings.filter(({ check }) => check === "governance").map(({ path }) => path), paths);
  });
}

/** What the base has in b/, the words that only the base's baseline lists, and the checks that fail. */
const BASELINED_MOVES = {
  "a new package with a copy of its rule": [{}, "alpha", []],
  "a package with the same rule": [words("b"), "alpha", []],
  "such a package, with a line that was never listed": [words("b"), "", ["weakening", "forbid_text"]],
};

for (const [name, [top, listed, failed]] of Object.entries(BASELINED_MOVES)) {
  sandboxTest(`a baselined file moves to ${name}`, async (box) => {
    const text = `${TEXT}beta // aegis: allow[words] it is quoted\n`;
    await project(box, { ...CONFIG, ...top, "a/src/old.txt": `${text}${listed}\n` });
    await box.aegis("check", "--write-baseline");
    await box.git("add", "-A");
    await box.commit({ "a/src/old.txt": `${text}alpha\n` });
    await box.git("switch", "-qc", "topic");
    await box.commit({ ...words("b"), "a/src/old.txt": null, "b/src/old.txt": `${text}alpha\n` });
    await box.aegis("check", "--write-baseline");
    await box.git("add", "-A");
    await box.commit({});
    const { findings } = await box.json("check", "--ci", "--base", "main");
    assert.deepEqual(findings.filter(({ severity }) => severity === "error").map(({ check }) => check), failed);
  });
}

const CHANGE_RULES = {
  ...rule("frozen", { protect: [{ paths: ["sql/**"], actions: ["modify", "delete"] }] }),
  ...rule("paired", { severity: "error", co_change: [{ when: ["api/**"], require: ["gen/**"] }] }),
};
const GUARDED = { ...CHANGE_RULES, "sql/1.sql": TEXT, "api/a.proto": `${TEXT}api\n`, "gen/a.txt": "made\n" };

/** What a later commit does, with its message, and the errors. */
const AFTER_MOVE = {
  "does nothing": [{}, "Wait", []],
  "edits a protected file": [{ "sql/1.sql": `${TEXT}more\n` }, "Edit", ["frozen new/sql/1.sql"]],
  "deletes one": [{ "sql/1.sql": null }, "Delete", ["frozen new/sql/1.sql"]],
  "waives its edit": [{ "sql/1.sql": `${TEXT}more\n` }, "Edit\n\nAegis-Allow: frozen it never ran", ["exception"]],
  "leaves out a companion": [{ "api/a.proto": `${TEXT}more\n` }, "Edit", ["paired new/api/a.proto"]],
};

for (const [kind, top] of Object.entries({ package: CONFIG, workspace: {} })) {
  sandboxTest(`a renamed ${kind} is held to protect and co_change as if it had kept its name`, async (box) => {
    await project(box, { ...top, ...within("old", GUARDED) });
    for (const [name, [edit, message, errors]] of Object.entries(AFTER_MOVE)) {
      await box.git("switch", "-qC", "topic", "main");
      await box.git("clean", "-fdq");
      await box.git("mv", "old", "new");
      await box.commit({});
      await box.commit(within("new", edit), message);
      const { findings } = await box.json("check", "--ci", "--base", "main");
      const found = findings.filter(({ severity }) => severity === "error")
        .map(({ rule, path, message }) => message.startsWith("New exception") ? "exception" : `${rule} ${path}`);
      assert.deepEqual(found, errors, name);
    }
  });
}

sandboxTest("an approved move of protected files is no approval of their edit", async (box) => {
  const frozen = (folder) => rule("frozen", { protect: [{ paths: [`${folder}/**`], actions: ["modify", "delete"] }] });
  await project(box, { ...CONFIG, ...frozen("sql"), "sql/1.sql": `${TEXT}sql\n` });
  await box.git("switch", "-qc", "topic");
  await box.commit({ ...frozen("db"), "sql": null, "db/1.sql": `${TEXT}sql\n` });
  await approve(box, "--base", "main");
  assert.equal((await box.aegis("check", "--ci", "--base", "main")).code, 0);
  await box.commit({ "db/1.sql": `${TEXT}sql\nmore\n` });
  assert.match((await box.aegis("check", "--ci", "--base", "main")).stdout, /db\/1\.sql:1:1 error frozen/);
});

const PIECES = ["a", "b", "c", "d"].map((name) => `function ${name}() {\n  ${name}1();\n  ${name}2();\n}\n`);
const PNG = "PNG\0a\0b\0c\0";
const functions = (type, indent) =>
  [1, 2, 3].map((n) => `function sum${n}(all${type}) {\n${indent}return add(all, 'item', ${n}, total, count);\n}\n`)
    .join("");

/** The files before, those after, and whether a file has left the rule's reach. */
const UNSEEN = {
  "a file that is moved and rewritten": [{ "a/src/sum.js": functions("", "  ") }, {
    "a/src/sum.js": null,
    "lib/sum.ts": functions(": Item[]", "\t").replaceAll("'", '"'),
  }, true],
  "a file that is split into small ones": [{ "a/src/all.js": PIECES.join("") }, {
    "a/src/all.js": null,
    ...Object.fromEntries(PIECES.map((text, at) => [`lib/${at}.js`, text])),
  }, true],
  "a file that is folded into a larger one": [{ "a/src/all.js": PIECES.join(""), "big.js": TEXT.repeat(9) }, {
    "a/src/all.js": null,
    "big.js": TEXT.repeat(9) + PIECES.join(""),
  }, true],
  "a file that is split where it stands, and copied in a sample": [{ "a/src/all.js": PIECES.join("") }, {
    "a/src/all.js": null,
    ...Object.fromEntries(PIECES.flatMap((text, at) => [[`a/src/${at}.js`, text], [`samples/${at}.js`, text]])),
  }, false],
  "a picture that is moved": [{ "a/src/a.png": PNG }, { "a/src/a.png": null, "a.png": PNG }, false],
  "an empty file that goes while another comes": [{ "a/src/old/__init__.py": "" }, {
    "a/src/old": null,
    "tools/__init__.py": "",
  }, false],
};

for (const [name, [before, after, hasLeft]] of Object.entries(UNSEEN)) {
  for (const top of [CONFIG, {}]) {
    sandboxTest(
      `${name} has ${hasLeft ? "" : "not "}left a ${top === CONFIG ? "package" : "workspace"}'s rule`,
      async (box) => {
        await project(box, { ...top, ...before });
        await box.git("switch", "-qc", "topic");
        await box.commit(after);
        const { weakenings } = await box.json("check", "--ci", "--base", "main");
        assert.deepEqual(weakenings.map(({ code }) => code), hasLeft ? ["coverage"] : []);
      },
    );
  }
}
