// Workspaces below the git top are judged by their own settings, from wherever the check starts.
import assert from "node:assert/strict";
import { Governance } from "../../src/sdk.ts";
import { Agent } from "../support/agent.ts";
import { places, rule, sandboxTest } from "../support/sandbox.ts";

const NO_PRINT = rule("no-print", { target_paths: ["**/*.py"], forbid_ast: { calls: ["print"] } });
const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const config = (settings) => ({ ".aegis/config.json": JSON.stringify({ v: 1, ...settings }) });
const UNSAFE = "import yaml\nyaml.unsafe_load(s)\n";

async function twoWorkspaces(box, settings = {}) {
  await box.commit({
    ...within("svc/api", { ...NO_PRINT, ...config(settings) }),
    ...within("web", { ...NO_PRINT, ...config({ observe: true }) }),
  });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
}

sandboxTest("each workspace's settings apply from the top, to its own files alone", async (box) => {
  await twoWorkspaces(box);
  await box.stage({ "svc/api/a.py": "print(1)\n", "web/a.py": "print(1)\n", "tool.py": UNSAFE });
  const judge = async (...flags) => {
    const report = await box.json("check", ...flags);
    assert.deepEqual(places(report), ["no-print svc/api/a.py:1", "sec-py-yaml-unsafe-load tool.py:2"], flags.join());
    assert.deepEqual(places(report, "warning"), ["no-print web/a.py:1"], flags.join());
  };
  await judge("--hook");
  await judge("svc", "web", "tool.py");
  await box.commit({});
  for (const flags of [[], ["--all"], ["--base", "origin/main"], ["--ci"]]) await judge(...flags);
});

const ESCAPES = [
  {
    name: "observing",
    files: within("svc/api", config({ observe: true })),
    error: /observe svc\/api\/\.aegis\/config/,
  },
  { name: "deleting the workspace", files: { "svc/api/.aegis": null }, error: /no-print svc\/api\/\.aegis\/rules/ },
  {
    name: "settings at the top",
    settings: { observe: true },
    files: { ...config({ observe: true }), "tool.py": UNSAFE },
    error: /tool\.py/,
  },
  {
    name: "an old kind of workspace at the top",
    settings: { checks: { debt_tag: "error" } },
    files: { ".soma/rules/README.md": "" },
    error: /debt_tag svc\/api/,
  },
  {
    name: "a new workspace",
    files: within("new", { ...config({ observe: true }), "a.py": UNSAFE }),
    error: /new\/a\.py/,
  },
];

for (const { name, settings, files, error } of ESCAPES) {
  sandboxTest(`CI at the top is not passed by ${name}`, async (box) => {
    await twoWorkspaces(box, settings);
    await box.commit(files);
    const errors = places(await box.json("check", "--ci"));
    assert.equal(errors.length, 1, errors.join());
    assert.match(errors[0], error);
  });
}

const CODE = Array.from({ length: 30 }, (_, n) => `x${n} = 1\n`).join("");
const POLICY = { ".aegis/policy.json": JSON.stringify({ v: 1 }) };

/** None changes a file in the `.aegis/` of svc/api. */
const FROM_OUTSIDE = [
  { name: "observing at the top", files: config({ observe: true }), says: /Observing was switched on/ },
  {
    name: "observing in a folder between",
    files: within("svc", config({ observe: true })),
    says: /svc\/.aegis\/ repl/,
  },
  {
    name: "a rule at the top, which drops its settings",
    settings: { checks: { suppression_comment: "error" } },
    files: rule("tidy", { type: "trap" }),
    says: /suppression_comment.* was lowered/,
  },
  { name: "dropping its policy", own: POLICY, files: config({}), says: /policy was deleted/ },
  { name: "moving a file out", files: { "svc/api/m.py": null, "m.py": CODE }, says: /m\.py moved to m\.py/ },
  { name: "moving a file to another", files: { "svc/api/m.py": null, "web/m.py": CODE }, says: /moved to web/ },
];

for (const { name, settings, own = {}, files, says } of FROM_OUTSIDE) {
  sandboxTest(`a workspace is weakened by ${name}`, async (box) => {
    await box.commit(within("svc/api", { "m.py": CODE, ...own }));
    await twoWorkspaces(box, settings);
    await box.stage(files);
    assert.match((await box.aegis("check", "--hook")).stdout, says);
    await box.commit({});
    for (const flags of [[], ["--workspace", "svc/api"]]) {
      const { code, stdout } = await box.aegis("check", "--ci", ...flags);
      assert.equal(code, 1, stdout);
      assert.match(stdout, says);
    }
  });
}

sandboxTest("a baseline at the top may not excuse more than the workspace's own did", async (box) => {
  await box.commit({ "svc/api/a.py": "print(1)\n" });
  await twoWorkspaces(box);
  await box.commit(config({}));
  assert.equal((await box.aegis("check", "--ci")).code, 0);
  await box.aegis("check", "--write-baseline", "--yes");
  await box.commit({});
  assert.deepEqual(places(await box.json("check", "--ci")), ["baseline svc/api/.aegis/baseline.json:1"]);
});

sandboxTest("init above a workspace refuses, and both of its next steps work", async (box) => {
  await twoWorkspaces(box);
  for (const flags of [[], ["--ci", "--releases", "https://example.com/releases"], ["--workspace", "svc"]]) {
    assert.equal((await box.json("init", "--yes", ...flags)).reason, "workspaces_below");
  }
  assert.equal(await box.git("status", "--porcelain"), "");
  assert.equal((await box.aegis("init", "--yes", "--workspace", "svc/api")).code, 0);
  Deno.mkdirSync(box.path(".aegis"));
  assert.equal((await box.aegis("init", "--yes")).code, 0);
});

sandboxTest("weakening a workspace that only observes is a warning, from the top too", async (box) => {
  await twoWorkspaces(box);
  await box.commit({ "web/.aegis/rules": null });
  for (const cwd of [".", "web"]) {
    const { code, stdout } = await box.aegis("check", "--ci", { cwd });
    assert.equal(code, 0);
    assert.match(stdout, /Weakened \(deleted\)/);
  }
});

sandboxTest("approve inside one workspace shows what it would sign for another", async (box) => {
  await twoWorkspaces(box);
  await box.commit({ "svc/api/.aegis/rules": null });
  const { stdout } = await box.aegis("approve", "--dry-run", { cwd: "web" });
  assert.match(stdout, /^svc\/api\/.*Weakens no-print/m);
});

sandboxTest("a sparse, partial clone needs only the workspace that has changed", async (box) => {
  await box.commit({ ...within("api", NO_PRINT), ...within("web", rule("tidy", { type: "trap" })) });
  await box.git("config", "uploadpack.allowFilter", "true");
  await box.git("clone", "-q", "--filter=blob:none", "--sparse", `file://${box.path(".")}`, "../clone");
  const work =
    "git sparse-checkout set api; git switch -qc t; echo 'print(1)' >api/a.py; git add api; git commit -qm A";
  await box.run(["sh", "-ec", `cd ../clone; ${work}`]);
  assert.deepEqual(places(await box.json("check", "--ci", { cwd: "../clone" })), ["no-print api/a.py:1"]);
});

sandboxTest("a workspace's baseline and its weaken_by_trailer count from the top", async (box) => {
  await box.commit(within("api", { ...NO_PRINT, ...config({ weaken_by_trailer: true }), "a.py": "print(1)\n" }));
  await box.aegis("check", "--write-baseline", "--yes", { cwd: "api" });
  await box.commit({});
  assert.equal((await box.json("check", "--all")).baseline.grandfathered, 1);
  await box.git("switch", "-qc", "topic");
  await box.commit({ "api/.aegis/rules": null }, "Drop it\n\nAegis-Weaken: too broad");
  assert.equal((await box.json("check", "--ci")).approval.method, "trailer");
});

sandboxTest("a commit that weakens a workspace is stopped at the top, and a person can allow it there", async (box) => {
  await box.commit(within("api", { ...NO_PRINT, ...config({}) }));
  await box.stage(within("api", config({ observe: true })));
  const { code, stdout } = await box.aegis("check", "--hook");
  assert.equal(code, 1);
  await box.atTerminal(/`aegis (allow .*?)`/.exec(stdout)[1].replaceAll("'", "").split(" "), { stdin: "y\n" });
  assert.equal((await box.aegis("check", "--hook")).code, 0);
});

sandboxTest("in a package, the SDK takes the workspace that the command line takes", async (box) => {
  await box.commit({ ...NO_PRINT, ...within("pkg", rule("tidy", { type: "trap" })), "pkg/a.py": "print(1)\n" });
  const report = await new Governance(box.path("pkg")).check({ all: true });
  assert.deepEqual(places(report), ["no-print pkg/a.py:1"]);
  assert.deepEqual(places(await box.json("check", "--all", { cwd: "pkg" })), places(report));
});

sandboxTest("a workspace that has moved does not pass for a new one", async (box) => {
  await twoWorkspaces(box);
  await box.commit(within("new", NO_PRINT));
  assert.equal((await box.aegis("check", "--ci", { cwd: "new" })).code, 0);
  await box.git("reset", "-q", "--hard", "HEAD~");
  await box.git("mv", "svc/api", "svc/core");
  await box.commit({ "svc/core/a.py": "print(1)\n" });
  assert.deepEqual(places(await box.json("check", "--ci", { cwd: "svc/core" })), ["no-print svc/core/a.py:1"]);
  assert.equal((await box.aegis("check", "--ci")).code, 1);
});

for (const folder of ["svc/api", "svc/api/src"]) {
  sandboxTest(`new code is refused and old code spared, whichever side has moved ${folder}`, async (box) => {
    const old = `print(0)\n${"x = 1\n".repeat(9)}`;
    const banIn = (name) =>
      within("svc/api", rule("no-print", { target_paths: [`${name}/**`], forbid_ast: { calls: ["print"] } }));
    await box.commit({ ...banIn("src"), "svc/api/src/a.py": old });
    await box.aegis("check", "--write-baseline", { cwd: "svc/api" });
    await box.commit({});
    await box.git("switch", "-qc", "edits");
    await box.commit({ "svc/api/src/a.py": `${old}print(1)\n`, "svc/api/src/sub/new.py": "print(2)\n" });
    await box.git("switch", "-qc", "moves", "main");
    await box.git("mv", folder, `${folder}2`);
    await box.commit(folder.endsWith("src") ? banIn("src2") : {});
    const inCode = async (...flags) =>
      places(await box.json("check", "--ci", ...flags)).filter((place) => place.includes(".py:"));
    assert.deepEqual(await inCode("--base", "main"), []);
    await box.git("branch", "-f", "main", "moves");
    assert.deepEqual(await inCode("--base", "main", "--head", "edits"), [
      "no-print svc/api/src/a.py:11",
      "no-print svc/api/src/sub/new.py:1",
    ]);
  });
}

sandboxTest("naming a package as the workspace does not leave out the root's rules", async (box) => {
  await box.commit({ ...NO_PRINT, ...within("api", rule("own", { forbid_text: ["HACK"] })), "web/a.py": "" });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit({ "api/a.py": "print(1)\n" });
  for (const folder of ["api", "web"]) {
    assert.deepEqual(places(await box.json("check", "--ci", "--workspace", folder)), ["no-print api/a.py:1"]);
  }
  assert.match((await box.aegis("scan", "api/a.py", { env: { AEGIS_WORKSPACE: "api" } })).stdout, /no-print/);
});

for (const [name, root] of [["package", config({})], ["workspace", {}]]) {
  sandboxTest(`a ${name} that is renamed keeps its rules, for new files too`, async (box) => {
    await box.commit({ ...root, ...within("api", NO_PRINT) });
    await box.addRemote();
    await box.git("switch", "-qc", "topic");
    await box.git("mv", "api", "svc");
    await box.commit({});
    const agent = new Agent(box);
    await agent.read("svc/a.py");
    assert.match((await agent.write("svc/a.py", "print(1)\n")).text, /error no-print/);
    await box.stage({ "svc/a.py": "print(1)\n" });
    assert.deepEqual(places(await box.json("check", "--hook")), ["no-print svc/a.py:1"]);
    await box.commit({});
    assert.deepEqual(places(await box.json("check", "--base", "main")), ["no-print svc/a.py:1"]);
    assert.notEqual((await box.aegis("check", { cwd: "svc" })).code, 0);
    assert.match((await box.aegis("scan", "svc/a.py")).stdout, /no-print/);
  });
}

sandboxTest("renaming a workspace weakens nothing, unless a loss comes with it", async (box) => {
  await box.commit(within("api", { ...NO_PRINT, ...config({}), "m.py": CODE }));
  await box.git("switch", "-qc", "topic");
  await box.git("mv", "api", "svc");
  await box.commit({});
  const ci = async () => (await box.aegis("check", "--ci", "--base", "main")).code;
  assert.equal(await ci(), 0);
  await box.commit(within("svc", rule("new", { forbid_text: ["HACK"] })));
  assert.equal(await ci(), 0);
  for (
    const further of [within("svc", config({ observe: true })), { "svc/m.py": null, "m.py": CODE }, {
      "svc/n.py": "print(1)\n",
    }]
  ) {
    await box.commit(further);
    assert.equal(await ci(), 1, JSON.stringify(further));
    await box.git("reset", "-q", "--hard", "HEAD~");
  }
});

sandboxTest("a package whose .aegis is a link is refused, since its rules would not be read", async (box) => {
  await box.commit({ ...config({}), ...within("api", NO_PRINT), "web/a.py": "" });
  Deno.symlinkSync("../api/.aegis", box.path("web/.aegis"));
  await box.stage({});
  for (const flags of [[], ["--hook"]]) {
    assert.match((await box.aegis("check", ...flags)).stdout, /web\/\.aegis:.* error .*link/);
  }
});

sandboxTest("a workspace that the target has renamed still judges an open branch from inside", async (box) => {
  await box.commit(within("api", { ...NO_PRINT, "m.py": CODE }));
  await box.git("branch", "topic");
  await box.git("mv", "api", "svc");
  await box.commit({});
  await box.git("switch", "-q", "topic");
  await box.commit({ "api/m.py": `${CODE}print(1)\n` });
  for (const flags of [["--ci"], []]) {
    assert.match(
      places(await box.json("check", ...flags, "--base", "main", "--workspace", "api")).join(),
      /^no-print api\/m.py/,
    );
  }
});
