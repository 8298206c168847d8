// Home paths, suppressions, debt tags and loosened configuration.
import assert from "node:assert/strict";
import { assertFlagged } from "../support/flagged.ts";
import { sandboxTest } from "../support/sandbox.ts";

sandboxTest(
  "a person's home folder is found, but no placeholder, route or documentation",
  (box) =>
    assertFlagged(box, "hardcoded_paths", {
      "a.py": String.raw`"""Reads /home/maria/data."""
a = "/home/maria/data.csv"  # FLAG
b = r"C:\Users\maria\data"  # FLAG
c = "/home/user/data" + f"/home/{name}/data" + "https://example.com/home/maria/x"
app.get("/home/feed/latest")  # see /Users/maria/notes
`,
      "App.Tests/Paths.cs": 'class A { string a = "/home/maria/made-up.csv"; }\n',
      "a.rs": 'const A: &str = "/Users/maria/a"; // FLAG\n#[test]\nfn t() { open("/Users/maria/a"); }\n',
      "Dockerfile": "COPY a /home/dev/a\nCOPY b /Users/firstname.lastname/b\n",
      "run.sh": "cd /Users/maria/work # FLAG\n",
      "README.md": "cd /Users/maria/work\n",
    }),
);

sandboxTest("a suppression is found where it is in force", (box) =>
  assertFlagged(box, "suppression_comment", {
    "a.py": `import a  # noqa: F401 FLAG\nb = "x"  # type: ignore FLAG\nc = "# noqa"\n"""\n# noqa\n"""\n`,
    "a.ts": "// @ts-ignore FLAG\n/* eslint-disable FLAG */\n// Never write // @ts-ignore\nconst a = '// @ts-ignore';\n",
    "a.go": "package a\nvar a = 1 //nolint:all FLAG\n",
    "a.rs": "#[allow(dead_code)] // FLAG\n/// #[allow(unused)]\nfn a() {}\n",
    "api_pb2.py": "import a  # noqa\n",
    "A.java": `@SuppressWarnings("unchecked") // FLAG\nclass A {}\n`,
  }));

sandboxTest("a debt tag needs a description", (box) =>
  assertFlagged(box, "debt_tag", {
    "a.py": `FLAG = 1  # TECH-DEBT:\nb = 1  # TECH-DEBT: no retry yet\nc = "TECH-DEBT:"\n`,
    "a.js": "FLAG(); /* POC-EXCEPTION: */\n// TECH-DEBT:\n// the cache is never emptied\n",
  }));

const workflow = (line) => `jobs:\n  test:\n    steps:\n      - run: make\n${line}`;
const hooks = (ids) => `repos:\n  - hooks:\n${ids.map((id) => `      - id: ${id}\n`).join("")}`;

/** A file, its stricter text and its looser one. */
const CONFIGS = [
  ["tsconfig.json", `{"compilerOptions": {"strict": true,}} // x`, `{"compilerOptions": {"strict": false}}`],
  [".eslintrc.json", `{"rules": {"eqeqeq": ["error", "always"]}}`, `{"rules": {"eqeqeq": "warn"}}`],
  ["eslint.config.js", `export default [{ rules: {} }];`, `export default [{ rules: { "no-var": "off" } }];`],
  ["biome.json", `{"linter": {}}`, `{"linter": {"rules": {"style": {"useConst": "off"}}}}`],
  ["pyproject.toml", `[tool.ruff]\nselect = ["E", "F"]\n`, `[tool.ruff.lint]\nselect = ["E"]\n`],
  ["pyproject.toml", `[tool.coverage.report]\nfail_under = 90\n`, `[tool.coverage.report]\nfail_under = 80\n`],
  ["setup.cfg", "[flake8]\nignore = E1\n", "[flake8]\nignore = E1,\n  E2\n"],
  ["mypy.ini", "[mypy]\nstrict = True\n", "[mypy]\nstrict = True\n[mypy-app.*]\nignore_errors = True\n"],
  ["pytest.ini", "[pytest]\naddopts = -q\n", "[pytest]\naddopts = -q --ignore=tests/slow\n"],
  ["jest.config.js", ...[90, 50].map((n) => `module.exports = { coverageThreshold: { global: { lines: ${n} } } };`)],
  [
    "vitest.config.ts",
    ...["", `"a.test.ts"`].map((x) => `export default defineConfig({ test: { exclude: [${x}] } });`),
  ],
  [".golangci.yml", "linters:\n  enable: [govet, errcheck]\n", "linters:\n  enable: [govet]\n"],
  ["Cargo.toml", `[lints.clippy]\nall = "deny"\n`, `[lints.clippy]\nall = "allow"\n`],
  [".pre-commit-config.yaml", hooks(["ruff", "mypy"]), hooks(["ruff"])],
  [".github/workflows/ci.yml", workflow(""), workflow("        continue-on-error: true\n")],
];

sandboxTest("each loosening is reported once, and the same edit backwards is silent", async (box) => {
  const side = (which) => Object.fromEntries(CONFIGS.map((row, index) => [`p${index}/${row[0]}`, row[which]]));
  const flagged = async () =>
    (await box.json("check", "--hook", "--rule", "loosened_config")).findings.map(({ path }) => path).sort();
  await box.commit(side(1));
  await box.stage(side(2));
  assert.deepEqual(await flagged(), Object.keys(side(2)).sort());
  await box.commit({});
  await box.stage(side(1));
  assert.deepEqual(await flagged(), []);
});

sandboxTest("a setting that moves to another file is not loosened", async (box) => {
  await box.commit({ "mypy.ini": "[mypy]\nstrict = True\n", "pyproject.toml": "[project]\n" });
  await box.stage({ "mypy.ini": null, "pyproject.toml": "[project]\n[tool.mypy]\nstrict = true\n" });
  assert.deepEqual((await box.json("check", "--hook", "--rule", "loosened_config")).findings, []);
});
