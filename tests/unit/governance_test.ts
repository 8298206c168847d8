import assert from "node:assert/strict";
import { categoryOf } from "../../src/features/review/approval/governance.ts";
import { testSettings } from "../../src/features/review/approval/test_settings.ts";
import { withoutOwner } from "../../src/features/review/github/protection.ts";

Deno.test("the governance set", () => {
  const inside = ["a/.AEGIS/rules/x.md", ".aegis/policy.json", "a/pytest.cp312.so", "py/__init__.py", "x.pth"];
  const outside = [".aegis/proposals/x.json", "a/py/__init__.py", "happy.py", "a/.github/workflows/x.yml"];
  assert.deepEqual([...inside, ...outside].filter(categoryOf), inside);
});

Deno.test("only test settings count in a shared file", () => {
  for (
    const [path, none, some] of [
      ["package.json", '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}', '{"jest": {}}'],
      ["pyproject.toml", '[project]\nname = "a"', '[tool.pytest.ini_options]\naddopts = "-k no"'],
      ["setup.cfg", "[flake8]\n", "[flake8]\n[tool:pytest]\naddopts = -k no"],
      ["vite.config.ts", "export default {}", "export default { test: {} }"],
      [".cargo/config.toml", "[build]\njobs = 1", '[target.x]\nrunner = "true"'],
      ["a_test.go", "func TestA(t *T) {\n}", "func TestMain(m *M) {}"],
    ]
  ) assert.deepEqual([testSettings(path, none), typeof testSettings(path, some)], [undefined, "string"], path);
});

Deno.test("in CODEOWNERS the last match decides", () => {
  const text = ".aegis/ @a\n/.github/* @a # top only\n/.aegis/config.json\n";
  const unowned = [".aegis/config.json", ".github/workflows/a.yml", "Makefile"];
  assert.deepEqual(withoutOwner(text, ["p/.aegis/rules/a.md", ".github/CODEOWNERS", ...unowned]), unowned);
});
