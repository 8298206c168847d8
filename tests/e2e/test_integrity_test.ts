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
posix_only = pytest.mark.skipif(WINDOWS)  # FLAG
@pytest.mark.skipif(WINDOWS, reason="x")  # FLAG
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
