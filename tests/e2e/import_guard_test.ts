import assert from "node:assert/strict";
import { places, sandboxTest } from "../support/sandbox.ts";

const json = JSON.stringify;
const check = async (box, ...args) => places(await box.json("check", "--rule", "import_guard", ...args), "warning");

/** Stages the files, and expects a warning on exactly the lines that end in `BAD`. */
async function assertFlagged(box, files) {
  await box.stage(files);
  const expected = Object.entries(files).flatMap(([path, text]) =>
    text.split("\n").flatMap((line, index) => line.endsWith("BAD") ? `import_guard ${path}:${index + 1}` : [])
  );
  assert.deepEqual((await check(box, "--hook")).sort(), expected.sort());
}

sandboxTest("import_guard knows Python's manifests, layouts and guards", (box) =>
  assertFlagged(box, {
    "a/pyproject.toml": `[project]\nname = "shop"\ndescription = "uses fastjsonx"
dependencies = ["PyYAML>=6", "Pillow", "python-dateutil", "google-cloud-storage[x]"]
[project.optional-dependencies]\nml = ["scikit-learn"]\n[dependency-groups]\ndev = ["pytest"]\n`,
    "a/src/shop/__init__.py": "",
    "a/src/shop/util/__init__.py": "",
    "a/src/shop/util/redis.py": "",
    "a/src/shop/cart.py": `"""Usage:
import in_docstring
"""
import os, yaml, dateutil.parser, sklearn, pytest
from PIL import Image
from google.cloud import storage
from shop.util import x
from . import y
import json, fastjsonx  # BAD
import redis  # BAD
import allowed  # aegis: allow[import_guard] the host supplies it
try:
    import ujson
except ImportError:
    pass
TEMPLATE = f"""
import templated
{x}"""
def f():
    from lazy.part import z  # BAD
`,
    "poetry/pyproject.toml":
      `[tool.poetry.dependencies]\nhttpx = "^1"\n[tool.poetry.group.x.dependencies]\nrich = "*"\n`,
    "poetry/uv.lock": `[[package]]\nname = "anyio"\n`,
    "poetry/m.py": "import httpx, rich, anyio\nimport nope  # BAD\n",
    "reqs1/requirements/base.txt": "# nope\nbeautifulsoup4==4\n-e git+https://example.com/x.git#egg=forked\n",
    "reqs1/requirements/extras/auth.txt": "cryptography\n",
    "reqs1/m.py": "import bs4, forked, cryptography\nimport nope  # BAD\n",
    "cfg/setup.cfg": "[options]\ninstall_requires =\n  attrs\n",
    "cfg/m.py": "import attr\nimport nope  # BAD\n",
    "old/setup.py": "from setuptools import setup\nsetup(install_requires=['lxml>=4'])\n",
    "old/m.py": "import lxml\nimport nope  # BAD\n",
    "job/requirements.txt": "httpx\n",
    "job/steps/__init__.py": "",
    "job/steps/worker.py": "",
    "job/tests/test_worker.py": "import worker\n",
    "job/main.py": "import worker  # BAD\n",
    "none/m.py": "import nope\n",
    "settings/pyproject.toml": "[tool.ruff]\nline-length = 99\n",
    "settings/m.py": "import nope\n",
    "broken/pyproject.toml": "[project\n",
    "broken/m.py": "import nope\n",
  }));

sandboxTest("import_guard knows packages, workspaces and aliases in JS and TS", (box) =>
  assertFlagged(box, {
    "js/package.json": json({ devDependencies: { vitest: "1", "@types/estree": "1" } }),
    "js/lib/package.json": json({ name: "@acme/lib", dependencies: { lodash: "4" } }),
    "js/app/package.json": json({ dependencies: { react: "19" } }),
    "js/app/tsconfig.json": `{ // aliases\n"compilerOptions": { "baseUrl": "src", "paths": { "@ui/*": ["ui/*"] } } }`,
    "js/app/src/models/user.ts": "",
    "js/app/src/page.tsx": `import "react/jsx-runtime"; import "vitest"; import type { Node } from "estree";
import "@acme/lib"; import "@ui/button"; import "models/user"; import "fs/promises"; import "node:fs";
import "#x"; import "@/x"; import "~/x"; import "virtual:x"; import "@params"; import "./x";
// import x from "commented";
const quote = /'/, sample = \`import x from "quoted"\`, p = <p>Taken from "prose"</p>;
try { require("optional"); } catch {}
import _ from "lodash"; // BAD
export * from "@acme/made-up"; // BAD
const a = require("react-nope"); // BAD
const b = await import("lazy"); // BAD
`,
    "hoisted/package.json": json({ workspaces: ["*"] }),
    "hoisted/a/package.json": json({ dependencies: { clsx: "2" } }),
    "hoisted/b/m.js": `import "clsx";\nimport "react"; // BAD\n`,
    "deno/deno.test.json": json({ imports: { expect: "npm:expect" } }),
    "deno/t.ts": `import "expect";\n`,
    "deno/deno.json": json({ imports: { "@std/path": "jsr:@std/path", "lib/": "./lib/" } }),
    "deno/m.ts": `import "@std/path/join"; import "lib/x.ts"; import "npm:x";\nimport "nope"; // BAD\n`,
    "none/m.js": `import "nope";\n`,
    "broken/package.json": "{",
    "broken/m.js": `import "nope";\n`,
  }));

sandboxTest("import_guard knows go.mod and Cargo.toml", (box) =>
  assertFlagged(box, {
    "go/go.mod": "module example.com/app\n\nrequire (\n\tgithub.com/a/b v1.0.0 // indirect\n)\n",
    "go/m.go": `package m\nimport (\n"net/http"\n"example.com/app/x"\nb "github.com/a/b/c"\n// "github.com/old/x"
"github.com/a/bb" // BAD\n)\nvar s = "example.org/text"\n`,
    "none/m.go": `package m\nimport "github.com/no/pe"\n`,
    "rs/Cargo.toml": `[workspace]\nmembers = ["a"]\n[workspace.dependencies]\nserde = "1"\nunused = "1"\n`,
    "rs/a/Cargo.toml": `[package]\nname = "my-app"\n[dependencies]\nserde.workspace = true
json = { package = "serde_json", version = "1" }\nmd-5 = "1"\ntextarea-2 = "1"\n[target.'cfg(unix)'.dev-dependencies]\nlibc = "1"\n`,
    "rs/a/src/store.rs": "/*\n/* nested */\nuse commented::X;\n*/\nuse nope::X; // BAD\n",
    "rs/a/src/main.rs":
      `use serde::Serialize;\nuse json::Value;\nuse md5::Md5;\nuse textarea::X;\nuse libc::c_int;\nuse my_app::run;
use store::Item;\nuse std::net;\nuse net::TcpStream;\nuse Color::*;\n/*\nuse commented::X;\n*/
use serde_json::Map; // BAD\nuse unused::X; // BAD\nextern crate nope; // BAD\n`,
  }));

sandboxTest("import_guard reads manifests from the judged side, and spares old imports", async (box) => {
  await box.commit({ "requirements.txt": "flask\n", "m.py": "from old import a\n" });
  await box.git("checkout", "-qb", "work");
  await box.stage({ "m.py": "from old import a, b\nimport httpx\n" });
  box.write({ "requirements.txt": "flask\nhttpx\n" });
  assert.deepEqual(await check(box, "--hook"), ["import_guard m.py:2"]);
  assert.deepEqual(await check(box), []);
  assert.deepEqual(await check(box, "--all"), ["import_guard m.py:1"]);
  await box.git("commit", "-qm", "Import");
  assert.deepEqual(await check(box, "--base", "main"), ["import_guard m.py:2"]);
  await box.stage({ "n.py": "import httpx\n" });
  assert.deepEqual(await check(box, "--hook"), []);
});

sandboxTest("import_guard sees a manifest above the workspace", async (box) => {
  await box.stage({
    "requirements.txt": "httpx\n",
    "pkg/.aegis/config.json": "{}",
    "pkg/m.py": "import httpx\nimport no\n",
  });
  assert.deepEqual(await check(box, "--hook", "--workspace", "pkg"), ["import_guard m.py:2"]);
});
