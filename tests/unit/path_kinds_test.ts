import assert from "node:assert/strict";
import * as table from "../../src/repo/path_kinds.ts";

const words = (text) => text.split(/\s+/).filter(Boolean);

/** For each language: its tests, and the files that only look like them. */
const TESTS = {
  "any language": [
    "tests/a.py x/tests/y/a.go x/__tests__/a.js test/test_a.js spec/test_a.c",
    "tests contests/a.py test/a.py test_dir/a.py latest/test_a.js test_keys.json scripts/test_deploy.sh",
  ],
  Python: [
    "test_a.py src/test_a.py x/conftest.py a_test.py",
    "latest_a.py a.test.py myconftest.py tests.py src/test/a.py",
  ],
  JavaScript: [
    "a.test.ts test/a.e2e-spec.ts src/a.spec.tsx a.test.mts a.test.cts a.spec.js a.test.jsx a.test.mjs a.test.cjs",
    "src/app/api/tests/route.ts src/test_drive.ts a_test.js ATest.ts spec/a.js src/test/a.ts App.Tests/a.js",
  ],
  Go: ["a_test.go src/a_test.go", "test_mode.go src/test/a.go test.go"],
  Rust: ["src/x/tests.rs tests/api.rs", "src/test_runner.rs src/ab_test.rs contests.rs"],
  Java: [
    `src/test/java/A.java ATest.java javatests/app/ATest.java src/it/test/ATest.java src/testFixtures/A.java
    tests/sample/src/main/java/A.java src/test/resources/p/src/main/A.java`,
    `src/main/java/SpeedTest.java x/src/main/java/com/tests/A.java src/main/java/test/ATest.java src/com/SpeedTest.java
    Latest.java Test.java src/latest/A.java`,
  ],
  Kotlin: [
    "app/src/androidTest/A.kt src/commonTest/kotlin/A.kt app/src/test/ATest.kt",
    "app/src/main/kotlin/AbTest.kt src/commonMain/kotlin/tests/AbTest.kt app/src/debug/AbTest.kt",
  ],
  "C#": [
    "App.Tests/x/A.cs src/App.UnitTests/A.cs x/ATests.cs Assets/Tests/ATest.cs src/App.Specs/ATest.cs test/ATest.cs",
    "App/Models/BloodTest.cs src/App/LabTests.cs Contests.cs App.Testing/A.cs",
  ],
  PHP: [
    "ATest.php src/Bundle/Tests/ATest.php app/code/Shop/Test/Unit/ATest.php",
    "app/Models/BloodTest.php src/Entity/AbTest.php src/test_mail.php",
  ],
  Ruby: [
    "a_spec.rb a_test.rb spec/support/a.rb spec/lib/a_spec.rb test/test_a.rb lib/engine/spec/a_spec.rb",
    "app/controllers/test/a.rb app/models/spec/a.rb app/models/ab_test.rb lib/gem_spec.rb lib/test_drive.rb inspec/a.rb",
  ],
  "C and C++": [
    "src/a_test.cc a_unittest.cpp a_test.c src/test/a_test.c",
    "src/memory_test.c self_test.c src/self_test.cpp src/test_pattern.c latest.cc",
  ],
};

for (const [language, [tests, others]] of Object.entries(TESTS)) {
  Deno.test(`which files are tests in ${language}`, () => {
    assert.deepEqual(words(`${tests} ${others}`).filter(table.isTestPath), words(tests));
  });
}

const QUESTIONS = {
  test: table.isTestPath,
  unshipped: table.isTestOrFixture,
  suite: table.mayBeTest,
  support: table.isTestOrSupport,
  foreign: table.isForeign,
  "not-own": table.isNotOwnCode,
  unaudited: table.isForeignToAgents,
  "no-agent": table.isNeverWorkedIn,
  installed: table.isInstalled,
  built: table.mayBeBuilt,
  generated: (path) => table.isGenerated(path, ""),
  lock: table.isLockFile,
  uncopied: table.mayHoldCredentials,
  "secret-env": table.isSecretEnvFile,
};

/** The questions that get a yes, and the paths for which exactly those do. */
const ANSWERS = {
  "": `src/a.py latest/a.py vendors/a.js builder/a.js a.environment id_rsa.pub src/main/java/com/vendor/A.java
    src/main/java/fixtures/A.java`,
  "test unshipped suite support": "tests/a.py a.test.ts",
  "unshipped suite support": "test/a.js e2e/a.ts api_tests/a.py Tests/A.swift",
  "suite support": "spec/a.js app/tests.py a.cy.ts speed-test.js a_test.ts a_spec.js",
  "unshipped support": "__mocks__/a.js test-utils/a.ts",
  "support": "numpy/testing/a.py",
  "unshipped foreign not-own unaudited no-agent": "testdata/a.go x/fixtures/a.py Fixture/a __snapshots__/a test-data/a",
  "test unshipped suite support unaudited no-agent": "tests/data/a.py",
  "test unshipped suite support unaudited": "tests/a/.claude/settings.json",
  "foreign not-own unaudited": "vendor/a.go pip/_vendor/a.py vendored/a third_party/a third-party/a thirdparty/a",
  "foreign not-own unaudited no-agent installed built": "node_modules/a.js x/.venv/a.py lib/site-packages/a.py",
  "not-own built": "dist/a.js a.min.js",
  "not-own": "{{name}}/a.py",
  "built": "build/a.sh target/a out/a venv/a .next/a",
  "generated": "a_pb2.py a.pb.go a.gen.ts gen/a.py __generated__/a.ts",
  "lock": "Cargo.lock package-lock.json pnpm-lock.yaml x/go.sum",
  "uncopied": `a.env a.p12 .envrc .env.example a.pem tls/a.KEY id_ed25519 .npmrc x/.pypirc .aws/credentials
    .git-credentials .azure/accessTokens.json`,
  "uncopied secret-env": ".env x/.env.production",
};

Deno.test("each kind of path gets its answers", () => {
  for (const [expected, paths] of Object.entries(ANSWERS)) {
    for (const path of words(paths)) {
      assert.equal(Object.keys(QUESTIONS).filter((name) => QUESTIONS[name](path)).join(" "), expected, path);
    }
  }
});

Deno.test("in a home folder, only what holds a credential counts", () => {
  const secret = words(".ssh .ssh/id_rsa .ssh/work .aws/credentials .npmrc .kube/config");
  const others = words(".ssh/id_rsa.pub .ssh/known_hosts .aws/config project/.npmrc a.pem");
  assert.deepEqual([...secret, ...others].filter(table.isHomeCredential), secret);
});
