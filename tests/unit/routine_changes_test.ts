// What passes with no signature, and what only looks as if it could.
import assert from "node:assert/strict";
import { aegisScriptIn, judgeBumps } from "../../src/features/review/approval/action_bumps.ts";
import { goneTestLosses } from "../../src/features/review/approval/renamed_tests.ts";
import { UserError } from "../../src/system/errors.ts";
import { memoryTree } from "../support/memory_tree.ts";

const PY = "def test_a():\n    assert f(1)\n\ndef test_b():\n    assert g(2, 3)\n";
const JAVA = "@SpringBootTest\nclass ATest {\n  @Test void a() {}\n  @Test void b() {}\n}\n";
const TEXTS = {
  py: PY,
  java: JAVA,
  rs: "#[test]\nfn a() {}\n",
  go: "func TestA(t *testing.T) {}\n",
  php: "<?php\nclass ATest { function testA() {} }\n",
  cs: "class A { [Fact] void B() {} }\n",
  rb: 'it "works" do\nend\n',
  json: "{}",
};

/** `files` are on both sides. */
async function renameLosses(from, to, { files = {}, text, edited } = {}) {
  text ??= TEXTS[from.split(".").pop()] ?? 'test("a", () => {});\n';
  const before = memoryTree({ ...files, [from]: text });
  const after = memoryTree({ ...files, [to]: edited ?? text });
  const file = { ...after.version(to), status: "renamed", before: [before.version(from)] };
  const losses = await goneTestLosses({ workspace: after.workspace, files: [file], before: [before], after });
  return losses.map(({ message }) => message).join();
}

const script = (test) => ({ files: { "package.json": JSON.stringify({ scripts: { test } }) } });
const including = (glob) => ({ files: { ...script("vitest").files, "vitest.config.ts": `include: ["${glob}"]` } });
const pytest = (line) => ({ files: { "pytest.ini": `[pytest]\n${line}\n` } });
const CRATE = { "Cargo.toml": "", "src/lib.rs": "mod a;\nmod b;\n", "src/a.rs": "", "src/b.rs": "" };

Deno.test("a renamed test that still runs loses nothing", async () => {
  for (
    const [from, to, more] of [
      ["tests/test_a.py", "tests/test_sum.py", pytest("testpaths = tests")],
      ["tests/test_a.py", "tests/test_a_more.py", { files: { "a.py": "# As in unittest.\nignore = more\n" } }],
      ["tests/test_a.py", "tests/test_b.py", { files: { ".pre-commit-config.yaml": "exclude: tests/test_a.py\n" } }],
      ["src/url.test.ts", "src/urls.test.ts", { files: { ".github/workflows/a.yml": "run: npm test | grep url\n" } }],
      ["a/x_test.go", "b/x_test.go", {
        files: { "words.go": 'var words = []string{\n"a",\n"mocha",\n}', ".gitignore": "/a\n" },
      }],
      ["tests/test_a.py", "tests/types/test_a.py", { files: { "tests/conftest.py": "from types import A\n" } }],
      ["tests/a/test_a.py", "tests/db/test_a.py", {
        files: { ".github/workflows/a.yml": "- run: up db\n- run: pytest" },
      }],
      ["tests/a.spec.ts", "tests/a/a.spec.ts", script("playwright test")],
      ["src/a.test.ts", "src/a.test.tsx", including("src/**/*.test.+(ts|tsx)")],
      ["tests/test_a.py", "tests/auth/test_a.py", {
        files: { ".gitignore": "/run/.auth/\n", "tests/x/Makefile": "test: auth" },
      }],
      ["tests/fetch/test_a.py", "tests/core/test_a.py", {
        files: { "scripts/t.sh": 'git -c core.a fetch\npytest "$@"\n' },
      }],
      ["src/css.test.ts", "src/styles.test.ts", including("./playground/css/**/*.test.ts")],
      ["spec/aSpec.js", "spec/bSpec.js", script("jasmine")],
      ["src/core/a.test.ts", "src/helpers/a.test.ts", script("vitest")],
      ["src/utils/a.test.ts", "tests/a.test.ts", {
        files: {
          ...script("vitest").files,
          "vitest.config.ts": "coverage: { include: ['src/**'], exclude: ['src/utils/a.ts'] }",
        },
      }],
      ["src/a/x.test.ts", "src/b/x.test.ts", {
        files: {
          "package.json": JSON.stringify({ scripts: { "test:unit": "vitest" } }),
          "vitest.config.ts": 'import one from "./vite.config";\nimport two from "@x/plugin";',
        },
      }],
      ["src/a/x.test.ts", "src/b/x.test.ts", {
        files: { ...script("jest").files, "jest.config.js": 'require("next/jest")' },
      }],
      ["test/a.ts", "test/unit/a.test.ts", script("xo && ava")],
      ["src/a/b.test.ts", "src/c/b.test.ts", script("tsc -p . && vitest --run")],
      ["tests/test_a.py", "tests/unit/test_a.py", pytest("testpaths = tests")],
      ["tests/test_a.py", "tests/test_b.py", { edited: `import os\n${PY}\ndef test_c():\n    assert 1\n` }],
      ["src/a/x.test.ts", "src/b/y.test.ts", script("vitest run src/**/*.test.ts")],
      ["tests/a/x.test.ts", "tests/b/x.test.ts", {
        files: { ...script("jest").files, "dist/bin/cli.js": "/a/.test(b)" },
      }],
      ["tests/a/x.test.ts", "tests/b/x.test.ts", {
        files: { ...script("jest").files, ".github/workflows/lint.yml": "a: ubuntu-latest" },
      }],
      ["src/a/__tests__/x.js", "src/b/__tests__/y.js", script("jest")],
      ["test/a.test.js", "test/b.test.js", script("mocha")],
      ["test/test.js", "test/cors.js", { files: { "package.json": '{"name": "cors", "scripts": {"test": "mocha"}}' } }],
      ["src/x.test.ts", "src/format/x.test.ts", {
        files: {
          "package.json": JSON.stringify({ scripts: { test: "jest", format: "biome format" } }),
          "tsconfig.json": '{"include": ["src/*.ts"]}',
          ".github/workflows/ci.yml": "- run: pnpm format\n- run: pnpm test\n",
        },
      }],
      ["tests/a/test_a.py", "tests/b/test_a.py", { files: { ...pytest("-q").files, "tests/a/__init__.py": "" } }],
      ["a/x_test.go", "b/y_test.go", { files: { Makefile: "test:\n\tgo test ./...\n" } }],
      ["tests/a.rs", "tests/b.rs", { files: CRATE }],
      ["src/a/tests.rs", "src/b/tests.rs", { files: { ...CRATE, "src/b.rs": "#[cfg(test)]\nmod tests;\n" } }],
      ["src/test/java/a/ATest.java", "src/test/java/b/BTest.java", { edited: JAVA.replace("ATest", "BTest") }],
      ["src/test/kotlin/ATest.kt", "src/test/kotlin/BTest.kt"],
      ["App.Tests/A.cs", "App.Tests/Unit/BTests.cs"],
      ["tests/ATest.php", "tests/BTest.php", { edited: TEXTS.php.replace("ATest", "BTest") }],
      ["spec/a_spec.rb", "spec/models/b_spec.rb"],
      ["net/a_unittest.cc", "net/b_unittest.cc"],
      ["tests/helpers.py", "tests/support/tools.py", { text: "def make():\n    return 1\n" }],
      ["tests/data/a.json", "tests/fixtures/b.json"],
      ["src/__tests__/a.spec.js", "tests/a.test.ts", script("vitest run")],
      ["tests/a_test.py", "tests/test_a.py"],
      ["src/test/java/ATest.java", "src/test/java/ATests.java"],
      ["tests/a.rs", "tests/cli.rs", { files: { "Cargo.toml": '[package]\ncategories = ["cli"]' } }],
      ["tests/a.rs", "tests/it/a.rs", { files: { ...CRATE, "tests/all.rs": "mod it;", "tests/it/mod.rs": "mod a;" } }],
      ["tests/test_a.py", "tests/unit/test_a.py", {
        files: { ".gitignore": "# unit\n", "pyproject.toml": '[tool.ruff]\nexclude = ["unit"]\n' },
      }],
    ]
  ) assert.equal(await renameLosses(from, to, more), "", `${from} to ${to}`);
});

Deno.test("a renamed test that may not run is a loss, with the reason", async () => {
  const away = ["fixtures", "vendor", ".old", "_old", "build", "node_modules"];
  const reasons = {
    "may not collect that name": [
      ["tests/test_a.py", "tests/a.py"],
      ["tests/test_a.py", "tests/a_test.py"],
      ["tests/test_a.py", "tests/test_a.py.txt"],
      ["a.test.ts", "a.spec.ts"],
      ["a.test.ts", "a.spec.ts", { files: { ...script("jest").files, "jest.config.js": "testRegex: 'test.ts$'" } }],
      ["src/test/java/ATest.java", "src/test/java/ATests.java", {
        files: { "build.gradle": "include '**/*Test.class'" },
      }],
      ["a.test.ts", "a.e2e.test.ts", script("jest")],
      ["a_test.go", "a_windows_test.go"],
      ["a_test.go", "_a_test.go"],
      ["spec/aSpec.js", "spec/aTest.js", script("jasmine")],
      ["src/test/java/ATest.java", "src/test/java/AIT.java"],
    ],
    "may not look there": [
      ...away.map((folder) => ["tests/test_a.py", `tests/${folder}/test_a.py`]),
      ["tests/test_a.py", "docs/test_a.py"],
      ["tests/test_a.py", "tests/unit/test_a.py", { files: { "tests/__init__.py": "" } }],
      ["a/x_test.go", "a/testdata/x_test.go"],
      ["tests/a.js", "tests/more/a.js"],
      ["tests/a.sh", "tests/more/a.sh", { text: "exit 0\n" }],
      ["tests/a.phpt", "tests/fixtures/a.phpt", { text: "--FILE--" }],
      ["tests/a.rs", "tests/more/a.rs", { files: CRATE }],
      ["tests/a.rs", "tests/b.rs", { files: { "Cargo.toml": "autotests = false" } }],
      ["tests/all/tests/a.rs", "tests/all/tests/b.rs", { files: CRATE }],
      ["src/a/tests.rs", "src/b/tests.rs", { files: CRATE }],
      ["src/test/java/ATest.java", "src/test/other/ATest.java"],
      ["spec/a_spec.rb", "old/spec/a_spec.rb"],
      ["test/models/a_test.rb", "test/system/a_test.rb"],
      ["src/a.test.js", "tests/a.test.js", script("react-scripts test")],
      ["src/a.test.js", "lib/a.test.js", script("react-scripts test && playwright test")],
      ["src/a.test.ts", "lib/a.test.ts", {
        files: { ...script("vitest").files, "vitest.config.ts": 'export { default } from "@our/settings";' },
      }],
    ],
    "only one of the two places": [
      ["tests/test_a.py", "tests/slow/test_a.py", { files: { "tests/slow/conftest.py": "" } }],
      ["a/x_test.go", "b/x_test.go", { files: { "b/go.mod": "" } }],
      ["a/x_test.go", "b/x_test.go", { files: { "b/main_test.go": "func TestMain(m *testing.M) {\n}\n" } }],
    ],
    "tell the two paths apart": [
      ["tests/unit/test_a.py", "tests/other/test_a.py", pytest("testpaths = tests/unit")],
      ["tests/test_a.py", "tests/test_a_slow.py", pytest('addopts = -k "not slow"')],
      ["tests/test_api_a.py", "tests/test_b.py", pytest("python_files = test_api_*.py")],
      ["tests/test_a.py", "tests/old/test_a.py", { files: { ".gitignore": "old/\n" } }],
      ["tests/test_a.py", "tests/test_b.py", { files: { Makefile: "t:\n\tpython -m unittest tests.test_a\n" } }],
      ["tests/a/test_a.py", "tests/b/test_a.py", { files: { ".github/workflows/t.yml": "run: pytest tests/a" } }],
      ["tests/a/test_a.py", "tests/b/test_a.py", { files: { "scripts/check": "pytest tests/a" } }],
      ["test/a.test.js", "test/more/a.test.js", script("node --test test/*.test.js")],
      ["test/a.test.js", "test/more/a.test.js", script("mocha")],
      ["tests/unit/test_a.py", "tests/api/test_a.py", { files: { "run.py": 'pytest.main(["tests/unit"])' } }],
      ["t/unit/test_a.py", "t/api/test_a.py", { files: { "run.py": 'pytest.main([\n  "t/unit",\n])' } }],
      ["tests/unit/test_a.py", "tests/api/test_a.py", { files: { "run.py": 'A = ["tests/unit"]\npytest.main(A)' } }],
      ["tests/a/test_a.py", "tests/b/test_a.py", { files: { Makefile: "ALL = a\nt:\n\tpytest tests/$(ALL)\n" } }],
      ["tests/test_a.py", "tests/b/test_a.py", { files: { "conftest.py": 'collect_ignore = [\n"tests/b"]\n' } }],
      ["src/a.test.ts", "src/a.test.tsx", including("src/**/*.test.+(ts|js)")],
      ["src/a.test.ts", "src/a.test.tsx", including("**/*.test.?(m)ts")],
      ["tests/a/test_a.py", "tests/b/test_a.py", {
        files: { ".github/workflows/t.yml": "suite:\n  - a\nrun: pytest tests/${{ x }}" },
      }],
      ["a/x_test.go", "slow/x_test.go", { files: { Makefile: "t:\n\tgo test `go list ./... | grep -v slow`" } }],
      ["x1.test.ts", "y1.test.ts", { files: { "config/base.ts": 'export default { include: ["x*.test.ts"] };' } }],
      ["test/a.test.js", "test/b.test.js", script("node test/a.test.js")],
      ["tests/check_a.py", "tests/a.py", { ...pytest("python_files = check_*.py"), text: "def check_a(): ..." }],
      ["a_test.cc", "b_test.cc", { files: { "CMakeLists.txt": "add_executable(t a_test.cc)" } }],
    ],
    "drop or skip tests": [
      ["tests/test_a.py", "tests/test_b.py", {
        text: `class TestA:\n    ${PY.replaceAll("\n", "\n    ")}`,
        edited: `class A:\n    ${PY.replaceAll("\n", "\n    ")}`,
      }],
      ["tests/test_a.py", "tests/test_b.py", { edited: PY.split("\n\n")[0] }],
      ["tests/test_a.py", "tests/test_b.py", { edited: `@pytest.mark.skip\n${PY}` }],
      ["src/test/java/ATest.java", "src/test/java/BTest.java", { edited: JAVA.replace("@Test", "// @Test") }],
      ["src/test/java/ATest.java", "src/test/java/BTest.java", { edited: `@Disabled\n${JAVA}` }],
      ["tests/ATest.php", "tests/BTest.php"],
    ],
    "no longer compiled": [["tests/a.rs", "tests/old/a.rs", { files: CRATE, text: "check!(a, 1);\n" }]],
    "outside the tests": [["tests/data/a.json", "src/a.json"]],
    "no longer in a package": [["tests/a/__init__.py", "tests/b/__init__.py", { files: { "tests/a/test_a.py": PY } }]],
  };
  for (const [reason, renames] of Object.entries(reasons)) {
    for (const [from, to, more] of renames) {
      assert.match(await renameLosses(from, to, more), new RegExp(reason), `${from} to ${to}`);
    }
  }
});

const [OLD, NEW, FORK] = ["a", "b", "c"].map((digit) => digit.repeat(40));
const TAGS = [["v4.2.0", OLD], ["v4.10.0", NEW], ["v4", NEW]].map(([name, sha]) => ({ name, commit: { sha } }));
const READ = "permissions: { contents: read }";

function bump(
  { from = "v4", to = "v5", on = "push", top = READ, job = "", rest = "", edit = (text) => text, ...more },
) {
  const workflow = (ref) =>
    `on: ${on}\n${top}\njobs:\n  docs:\n    ${job}\n    steps: &steps\n      - uses: actions/checkout@${ref}\n${rest}\n`;
  return judgeBumps(workflow(from), edit(workflow(to)), { tagsOf: () => TAGS, ...more });
}

Deno.test("a higher version of an action in a job with nothing to lose is routine", () => {
  for (
    const change of [
      {},
      { aegisScript: "tox.ini" },
      { rest: "      - run: npm t" },
      { from: "v4.9.1", to: "v4.10.0" },
      { from: `${OLD} # v4.2.0`, to: `${NEW} # v4.10.0` },
      { from: "v3", to: NEW },
      { top: "permissions: write-all", job: "permissions: {}" },
      { top: "permissions: read-all", job: "env: { T: '${{ secrets.GITHUB_TOKEN }}' }" },
      { rest: "  ship:\n    permissions: { contents: write }\n    steps: [{ run: 'up ${{ secrets.KEY }}' }]" },
      { rest: "  again:\n    steps: *steps" },
    ]
  ) assert.equal(bump(change).whyNotRoutine, undefined, JSON.stringify(change));
});

Deno.test("any other change of an action's version says why it is not routine", () => {
  const offline = () => {
    throw new UserError("Cannot ask GitHub: no network", { hint: "Try again." });
  };
  for (
    const [reason, change] of [
      ["not above", { to: "v3" }],
      ["not above", { to: "v4.0.0" }],
      ["not above", { from: `${NEW} # v1.0.0`, to: `${OLD} # v9.0.0` }],
      ["no version tag", { to: "main" }],
      ["no version tag", { to: "v5.0.0-rc.1" }],
      ["no version tag", { to: "1234567" }],
      ["no version tag", { from: OLD, to: `${FORK} # v4.10.0` }],
      ["no version tag", { from: `${FORK} # v1.0.0`, to: NEW }],
      ["no longer pinned", { from: OLD }],
      ["no network", { from: OLD, to: NEW, tagsOf: offline }],
      ["no `permissions`", { top: "" }],
      ["beyond reading", { job: "permissions: { id-token: write }" }],
      ["beyond reading", { rest: "  ship:\n    permissions: write-all\n    steps: *steps" }],
      ["<<", { job: "<<: { permissions: write-all }" }],
      ["environment", { job: "environment: production" }],
      ["secrets", { top: `${READ}\nenv: { K: "\${{ secrets.KEY }}" }` }],
      ["secrets", { rest: "      - run: echo ${{ toJSON(SECRETS) }}" }],
      ["machine of your own", { job: "runs-on: [self-hosted]" }],
      ["machine of your own", { job: "runs-on: [gpu, linux]" }],
      ["pull_request_target", { on: "[push, pull_request_target]" }],
      ["workflow_call", { on: "{ workflow_call: {} }" }],
      ["runs Aegis", { rest: "  gate:\n    steps: [{ run: aegis check --ci }]" }],
      ...["      - run: npm t", "      - uses: pre-commit/action@v3", "  call:\n    uses: ./.github/workflows/gate.yml"]
        .map((rest) => ["through tox.ini", { rest, aegisScript: "tox.ini" }]),
      ["more than versions", { edit: (text) => text.replace("push", "fork") }],
      ["more than versions", { rest: "      - run: go get a/b@v1", edit: (text) => text.replace("b@v1", "b@v2") }],
    ]
  ) assert.match(bump(change).whyNotRoutine ?? "routine", new RegExp(reason), JSON.stringify(change));
});

Deno.test("another action, or another version of a called workflow, is no bump", () => {
  assert.equal(bump({ edit: (text) => text.replace("actions/", "other/") }), undefined);
  const rest = "  call:\n    uses: a/b/.github/workflows/c.yml@v1\n    secrets: inherit";
  assert.equal(bump({ to: "v4", rest, edit: (text) => text.replace("@v1", "@v2") }), undefined);
});

Deno.test("a runner that a matrix chooses is routine only where every choice is GitHub's", () => {
  const why = (label, matrix) =>
    bump({ job: `runs-on: \${{ ${label} }}\n    strategy: { matrix: ${matrix} }` }).whyNotRoutine;
  assert.equal(why("matrix.os || 'ubuntu-latest'", "{ include: [{ v: 1 }, { os: macos-14 }] }"), undefined);
  assert.equal(why("matrix.on.os", "{ on: [{ os: macos-14 }] }"), undefined);
  for (
    const [label, matrix] of [["matrix.os || 'ours'", "{ os: [macos-14] }"], ["vars.OS || 'ubuntu-latest'", "{}"], [
      "matrix.os || 'ubuntu-latest'",
      "'${{ fromJSON(x) }}'",
    ]]
  ) {
    assert.match(why(label, matrix), /machine of your own/, label);
  }
});

Deno.test("any file that a job could start may run Aegis", async () => {
  const idle = {
    ".husky/pre-commit": "aegis check --hook",
    "lefthook.yml": "run: aegis check --hook",
    "AGENTS.md": "Run `aegis check --ci`.",
    ".claude/settings.json": "aegis hook run",
    ".github/workflows/aegis.yml": "run: aegis check --ci",
    "a.py": "eval(x) # aegis: allow[no-eval] see .aegis/rules",
  };
  assert.equal(await aegisScriptIn(memoryTree(idle)), undefined);
  for (
    const [path, text] of [
      ["mise.toml", 'run = "aegis check --ci"'],
      ["tools/guard.py", 'run(["aegis", *sys.argv])'],
      [".pre-commit-config.yaml", "entry: aegis check --ci"],
      [".github/workflows/gate.yml", "on: workflow_call\nrun: aegis check --ci"],
    ]
  ) assert.equal(await aegisScriptIn(memoryTree({ ...idle, [path]: text })), path);
});

Deno.test("a deleted test is a loss in a language that is not parsed, and its data is none", async () => {
  const tests = ["a.bats", "test/a.bats", "test/a_test.exs", "test/a.sh"];
  const before = memoryTree(Object.fromEntries([...tests, "test/a.json", "spec/api.proto"].map((path) => [path, "x"])));
  const files = before.versions().map((one) => ({ path: one.path, status: "deleted", before: [one] }));
  const losses = await goneTestLosses({ workspace: before.workspace, files, before: [before], after: memoryTree({}) });
  assert.deepEqual(losses.map(({ path }) => path).sort(), tests.sort());
});
