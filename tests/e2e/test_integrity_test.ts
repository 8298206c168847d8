// Deleted, skipped and idle tests. A line that holds FLAG must be reported, and no other.
import assert from "node:assert/strict";
import { assertFlagged } from "../support/flagged.ts";
import { places, sandboxTest } from "../support/sandbox.ts";

sandboxTest(
  "skips are found in each usual spelling, and look-alikes are spared",
  (box) =>
    assertFlagged(box, "test_skipped", {
      "test/test_a.py": `from pytest import skip as later
pytestmark = pytest.mark.skip  # FLAG
posix_only = pytest.mark.skipif(SLOW)  # FLAG
@pytest.mark.skipif(SLOW, reason="x")  # FLAG
def test_a(): assert a()
@pytest.mark.xfail  # FLAG
@posix_only  # FLAG
def test_b(): assert b()
class T(TestCase):
    @unittest.expectedFailure  # FLAG
    def test_c(self):
        self.skipTest("x")  # FLAG
    def test_d(self):
        later("x")  # FLAG
    def test_e(self):
        assert cursor.skip(1) == "pytest.skip()"  # pytest.skip()
`,
      "spec/a.ts": `it.skip("a", () => {}); // FLAG
describe.only("b", () => {}); // FLAG
xit("c", () => {}); // FLAG
test.skip.each([1])("d", () => {}); // FLAG
Deno.test({ name: "e", ignore: true, fn() {} }); // FLAG
test("f", { skip: true }, () => {}); // FLAG
it("g", function () { this.skip(); }); // FLAG
test("h", { skip: false }, () => { query.skip(1); fit(curve); });
`,
      // These files hold no other word of a skip.
      "spec/b.js": `it("a", () => {\n  pending(); // FLAG\n});\n`,
      "spec/c.js": `xsuite("a", () => {}); // FLAG\n`,
      "src/b.rs": "#[cfg(any())] // FLAG\n#[test]\nfn a() {}\n",
      "a_test.go": `package a
func TestA(t *testing.T) {
	t.Skip("x") // FLAG
}
func TestB(t *testing.T) {
	reader.Skip(1)
}
`,
      "src/a.rs": `#[test]
#[ignore = "slow"] // FLAG
fn a() {}
#[cfg_attr(miri, ignore)] // FLAG
#[tokio::test]
async fn b() {}
`,
    }),
);

const PLATFORM_SKIPS = {
  "tests/test_a.py": `import pytest
posix_only = pytest.mark.skipif(os.name == "nt", reason="x")
@pytest.mark.skipif(sys.platform == "win32", reason="x")  # OLD
def test_a(): assert a()
@posix_only  # OLD
def test_b(): assert b()
@unittest.skipUnless(IS_LINUX, "x")  # OLD
def test_c(): assert c()
def test_d():
    if not hasattr(os, "fork"):
        pytest.skip("x")  # OLD
@pytest.mark.skip("fails on Windows")  # FLAG
def test_e(): assert e()
@pytest.mark.skipif(os.environ.get("CI"), reason="fails on Windows")  # FLAG
def test_f(): assert f()
@pytest.fixture(autouse=True)
def everywhere():
    if WINDOWS:
        pytest.skip("x")  # FLAG
`,
  "spec/a.ts": `it.skipIf(process.platform === "win32")("a", () => a()); // OLD
Deno.test({ name: "b", ignore: Deno.build.os === "windows", fn() { b(); } }); // OLD
test("c", { skip: isWindows && "x" }, () => c()); // OLD
it("d", function () {
  if (isMacOS) this.skip(); // OLD
});
test("e", () => {
  test.skip(os.platform() !== "linux", "x"); // OLD
});
it.skip("on Windows", () => f()); // FLAG
test("g", { skip: "on Windows" }, () => g()); // FLAG
if (isWindows) it.only("h", () => h()); // FLAG
`,
  "a_test.go": `package a
func TestA(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("x") // OLD
	}
}
func TestB(t *testing.T) {
	switch runtime.GOARCH {
	case "arm":
		t.Skip("x") // OLD
	}
}
func TestC(t *testing.T) {
	t.Skip("windows") // FLAG
}
`,
  "src/a.rs": `#[cfg_attr(target_os = "macos", ignore = "x")] // OLD
#[test]
fn a() { one(); }
#[ignore = "windows"] // FLAG
#[test]
fn b() { two(); }
`,
};

sandboxTest("a platform condition passes on a new test, and not on one that ran before", async (box) => {
  const files = Object.entries(PLATFORM_SKIPS);
  const marked = (mark) =>
    files.flatMap(([path, text]) =>
      text.split("\n").flatMap((line, at) => mark.test(line) ? `test_skipped ${path}:${at + 1}` : [])
    ).sort();
  const found = async () => {
    await box.stage(PLATFORM_SKIPS);
    return places(await box.json("check", "--hook", "--rule", "test_skipped"), "warning").sort();
  };
  await box.commit({ ".aegis/config.json": "{}" });
  assert.deepEqual(await found(), marked(/FLAG/));
  const running = (text) =>
    text.replace(/^.* OLD$/gm, (line) => line.replace(/skip|ignore|posix_only/i, "run").replace(/\.runIf\(.*?\)/, ""));
  await box.commit(Object.fromEntries(files.map(([path, text]) => [path, running(text)])));
  assert.deepEqual(await found(), marked(/OLD/));
});

sandboxTest("a test with no way to fail is found", (box) =>
  assertFlagged(box, "assertion_density", {
    "tests/test_a.py": `def agree(a):
    assert a
def build(): return 1
def test_idle():  # FLAG
    build()
    # assert build()
def test_helper():
    agree(1)
def test_raises():
    with pytest.raises(KeyError):
        build()
def test_mock():
    sender.assert_called_once()
def test_exec():
    exec("assert a")
def test_does_not_raise():
    build()
@pytest.fixture
def test_client(): return 1
`,
    "a.test.js": `it("idle", () => { run(); }); // FLAG
it("expects", () => { expect(run()).toBe(1); });
test("context", (t) => { t.is(run(), 1); });
it("chai", () => { run().should.equal(1); });
`,
    "a_test.go": `package a
func TestIdle(t *testing.T) { // FLAG
	t.Run("a", func(t *testing.T) { t.Log(run()) })
}
func TestPassesOn(t *testing.T) {
	agree(t, run())
}
func TestOtherName(x *testing.T) {
	x.Fatal(run())
}
`,
    "src/a.rs": `#[test]
fn idle() { println!("{}", run()); } // FLAG
#[test]
#[should_panic]
fn a() { run(); }
#[test]
fn b() -> Result<()> { run()?; Ok(()) }
#[test]
fn c() { assert_eq!(run(), 1); }
`,
  }));

const py = (name, call = name) => `def test_${name}():\n    assert ${call}()\n`;
const RUST = "pub fn one() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn works() { assert!(one()); }\n}\n";

sandboxTest("deleted and commented-out tests are reported, and config can make that block", async (box) => {
  await box.commit({
    ".aegis/config.json": JSON.stringify({ checks: { test_deleted: "error" } }),
    "tests/test_a.py": py("a") + py("b"),
    "a.spec.ts": `it("c", () => { expect(c()).toBe(1); });\n`,
    "a_test.go": "package a\nfunc TestD(t *testing.T) { t.Fatal(d()) }\n",
    "src/a.rs": RUST,
  });
  await box.stage({
    "tests/test_a.py": py("a"),
    "a.spec.ts": `/* it("c", () => { expect(c()).toBe(1); }); */\n`,
    "a_test.go": null,
    "src/a.rs": RUST.replace("#[test]\n", ""),
  });
  const report = await box.json("check", "--hook", "--rule", "test_deleted");
  assert.deepEqual(report.findings.map(({ message }) => message.match(/"(.*)"/)[1]), [
    "c",
    "TestD",
    "tests::works",
    "test_b",
  ]);
  assert.equal(report.code, 1);
});

sandboxTest("a test that moves, is renamed or goes with its code is not lost, and keeps its old skip", async (box) => {
  const skip = "@pytest.mark.skip\n";
  await box.commit({
    "app.py": "def gone(): pass\ndef kept(): pass\n",
    "tests/test_a.py": py("moved") + py("old", "kept") + py("x", "gone") + skip + py("slow") + py("fast"),
    "src/a.rs": RUST,
  });
  await box.stage({
    "app.py": "def kept(): pass\n",
    "tests/test_a.py": skip + py("fast") + py("new", "kept") + skip + py("slower", "slow"),
    "tests/test_b.py": py("moved"),
    "src/a.rs": null,
  });
  const report = await box.json("check", "--hook", "--rule", "test_deleted", "--rule", "test_skipped");
  assert.deepEqual(places(report, "warning"), ["test_skipped tests/test_a.py:1"]);
});
