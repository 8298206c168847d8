import assert from "node:assert/strict";
import { realPath, stat } from "../../src/system/files.ts";
import { fromSystemPath } from "../../src/system/paths.ts";
import { PROJECT } from "../support/sandbox.ts";

Deno.test("a name that no file can have is absent, and no error", () => {
  for (const name of ["a*/b", "a".repeat(300)]) {
    const path = `${realPath(Deno.cwd())}/${name}`;
    assert.deepEqual([stat(path), realPath(path)], [undefined, path]);
  }
});

Deno.test("a path from the system has one spelling", () => {
  const cases = {
    "\\\\?\\C:\\Users\\dev": "C:/Users/dev",
    "\\\\?\\UNC\\server\\share\\app": "//server/share/app",
    "c:\\Users\\dev": "C:/Users/dev",
    "/private/var/app": "/private/var/app",
  };
  assert.deepEqual(Object.keys(cases).map(fromSystemPath), Object.values(cases));
});

Deno.test("the files that the release runs on Windows exist", () => {
  const listed = Deno.readTextFileSync(`${PROJECT}/tests/data/windows_tests.txt`).trim().split("\n");
  assert.deepEqual(listed.filter((path) => !stat(`${PROJECT}/${path}`)?.isFile), []);
});
