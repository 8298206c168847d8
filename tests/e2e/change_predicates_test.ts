import assert from "node:assert/strict";
import { places, rule, sandboxTest } from "../support/sandbox.ts";

const check = (box, ...args) => box.json("check", "--rule", "r*", ...args);
const tryCommit = (box, ...args) => box.run(["git", "commit", "-q", ...args]);
const inPackage = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`pkg/${path}`, text]));

sandboxTest("protect refuses only its actions, and a rename is a delete and a create", async (box) => {
  await box.commit({
    ...rule("r", {
      exclude_paths: ["*.md"],
      protect: [
        { paths: ["db/**"], actions: ["modify", "delete"] },
        { paths: ["**/mod.rs"], actions: ["create"] },
        { paths: ["gen/**"], generated_by: "make gen" },
      ],
    }),
    ...inPackage(rule("r-pkg", { protect: ["lock/*"] })),
    ...Object.fromEntries(["db/1", "db/2", "db/3", "db/a.md", "a/mod.rs", "b.rs", "gen/x"].map((path) => [path, path])),
  });
  await box.stage({
    ...{ "db/1": "new", "db/2": null, "db/3": null, "old/3": "db/3", "db/4": "4", "db/a.md": "new" },
    ...{ "a/mod.rs": "new", "b.rs": null, "b/mod.rs": "b.rs", "gen/x": "new", "lock/a": "a", "pkg/lock/a": "b" },
  });
  const expected = ["r b/mod.rs:1", "r db/1:1", "r db/2:1", "r db/3:1", "r-pkg pkg/lock/a:1"];
  assert.deepEqual(places(await check(box, "--hook")), expected);
  assert.deepEqual(places(await check(box)), expected);
  assert.deepEqual(places(await check(box, "--all")), []);
});

sandboxTest("a trailer passes protect through the hooks, unless it lacks a reason or allow is false", async (box) => {
  await box.commit({ ...rule("r", { protect: ["a"] }), ...rule("r-hard", { protect: ["b"], allow: false }) });
  await box.aegis("hook", "install", "--yes");
  await box.stage({ a: "1" });
  for (const message of ["Edit", "Edit\n\nAegis-Allow: r", "Edit\n\nAegis-Allow: other because"]) {
    const { code, output } = await tryCommit(box, "-m", message);
    assert.match(`${code} ${output}`, /^1 .*Aegis-Allow: r REASON/s);
  }
  await box.git("commit", "-m", "Edit\n\nAegis-Allow: r agreed with the owners");
  await box.stage({ b: "1" });
  assert.match((await tryCommit(box, "-m", "Edit\n\nAegis-Allow: r-hard please")).output, /allows no exception/);
  assert.equal(await box.git("rev-list", "--count", "HEAD"), "2");
});

sandboxTest("in a range, a trailer waives only what its own commit did", async (box) => {
  await box.commit({
    ...rule("r", { protect: ["p/*"] }),
    ...rule("r-new", { protect: { paths: "n", actions: "create" } }),
  });
  await box.git("switch", "-qc", "work");
  await box.commit({ "p/waived": "1", "p/again": "2", n: "3" }, "One\n\nAegis-Allow: r,r-new agreed");
  await box.commit({ "p/again": "4", "p/other": "5", n: "6" }, "Two");
  await box.git("switch", "-q", "main");
  await box.commit({ elsewhere: "7" });
  await box.git("switch", "-q", "work");
  await box.git("merge", "-q", "--no-edit", "main");
  const report = await check(box, "--base", "main");
  assert.deepEqual(places(report), ["r p/again:1", "r p/other:1"]);
  assert.deepEqual(report.suppressed.map(({ path, reason }) => `${path} ${reason}`).sort(), [
    "n agreed",
    "p/waived agreed",
  ]);
});

sandboxTest("co_change warns by default, and an earlier or later commit of the branch satisfies it", async (box) => {
  await box.commit(rule("r", { co_change: [{ when: ["api/*.proto"], require: ["gen/**"] }] }));
  await box.addRemote();
  await box.git("switch", "-qc", "work");
  await box.stage({ "api/a.proto": "1" });
  const report = await check(box, "--hook");
  assert.deepEqual([report.code, places(report, "warning")], [0, ["r api/a.proto:1"]]);
  await box.commit({});
  assert.deepEqual(places(await check(box, "--base", "main"), "warning"), ["r api/a.proto:1"]);
  await box.stage({ unrelated: "1" });
  assert.deepEqual((await check(box, "--hook")).findings, []);
  await box.commit({ "gen/a.py": "1" });
  assert.deepEqual((await check(box, "--base", "main")).findings, []);
  await box.stage({ "api/a.proto": "2" });
  assert.deepEqual((await check(box, "--hook")).findings, []);
});

sandboxTest(
  "co_change with forbid spans the branch, and lets the commit through that undoes the clash",
  async (box) => {
    const co_change = [{ when: ["db/**"], forbid: ["src/**"] }];
    await box.commit({ ...rule("r", { co_change, severity: "error" }), "src/a": "old" });
    await box.git("switch", "-qc", "work");
    await box.commit({ "db/1": "1" });
    await box.stage({ "src/a": "new" });
    assert.deepEqual(places(await check(box, "--hook")), ["r src/a:1"]);
    await box.commit({});
    await box.stage({ "src/a": "old" });
    assert.deepEqual(places(await check(box, "--hook")), []);
  },
);

const CONVENTIONS = { subject: "^(feat|fix): ", branch: "^(feat|fix)/", forbid: ["WIP"], require: [String.raw`#\d+`] };

sandboxTest("the commit-msg hook judges the message that git will store", async (box) => {
  await box.commit({ ...rule("r", { commit: CONVENTIONS }), ...rule("r-text", { forbid_text: ["banned"] }) });
  await box.aegis("hook", "install", "--yes");
  await box.stage({ a: "1" });
  const { code, output } = await tryCommit(box, "-m", "WIP");
  assert.equal(code, 1);
  for (const part of [/subject does not/, /forbidden pattern 'WIP'/, /required pattern/, /branch name 'main'/]) {
    assert.match(output, part);
  }
  await box.git("switch", "-qc", "feat/a");
  await box.git("commit", "-m", "feat: add a", "-m", "#12 asked for it");

  await box.stage({ b: "WIP banned" });
  const edited = async (text) => {
    box.write({ ".git/MESSAGE": text });
    const { code, output } = await box.aegis("check", "--commit-msg", ".git/MESSAGE");
    return [code, output];
  };
  const scissors = `# ${"-".repeat(24)} >8 ${"-".repeat(24)}`;
  assert.deepEqual(await edited(`\n# WIP\nfix: b, for #3\r\n${scissors}\n+WIP\n`), [0, ""]);
  assert.equal((await edited("fix: b\n#3\n"))[0], 1);
  await box.git("config", "core.commentChar", ";");
  assert.deepEqual(await edited("fix: b\n#3\n; WIP\n"), [0, ""]);
  assert.equal((await box.json("check", "--commit-msg", "missing")).code, 2);
});

sandboxTest("each commit of a range is judged, but for the exempt kinds", async (box) => {
  const subject = "^feat: ";
  await box.commit({
    ...rule("r", { commit: { subject } }),
    ...rule("r-all", { commit: { subject, exempt: [] } }),
    ...inPackage(rule("r-pkg", { commit: { require: "pkg" } })),
  });
  await box.aegis("hook", "install", "--yes");
  await box.git("switch", "-qc", "side");
  await box.commit({ "pkg/a": "1" }, "feat: a");
  const inPkg = await box.git("rev-parse", "--short=12", "HEAD");
  await box.git("switch", "-qc", "work", "main");
  await box.commit({ b: "1" }, "Sloppy");
  const sloppy = await box.git("rev-parse", "--short=12", "HEAD");
  for (const message of ['Revert "feat: x"', "fixup! feat: a"]) await box.commit({}, message);
  await box.git("commit", "-n", "--allow-empty", "-m", "Bump", "--author", "dependabot[bot] <bot@example.com>");
  const merge = await box.run(["git", "merge", "-m", "Join", "side"]);
  assert.deepEqual(merge.output.match(/error r[\w-]*/g), ["error r-all"]);
  await box.git("commit", "-n", "-m", "Join");
  const found = places(await check(box, "--base", "main"));
  assert.deepEqual(found.filter((place) => !place.startsWith("r-all")).sort(), [
    `r commit ${sloppy}:1`,
    `r-pkg commit ${inPkg}:1`,
  ]);
  assert.equal(found.filter((place) => place.startsWith("r-all")).length, 5);
});

sandboxTest(
  "a detached HEAD takes its branch name from CI, and a shared branch is not judged in a range",
  async (box) => {
    await box.commit(rule("r", { commit: { branch: "^feat/" } }));
    await box.commit({ a: "1" });
    const found = async (env = {}) => places(await check(box, "--base", "HEAD~", { env }));
    assert.deepEqual(await found(), []);
    await box.git("switch", "-q", "--detach");
    assert.deepEqual(await found(), []);
    assert.deepEqual(await found({ GITHUB_HEAD_REF: "feat/a" }), []);
    assert.deepEqual(await found({ GITHUB_HEAD_REF: "stuff" }), ["r HEAD:1"]);
  },
);

sandboxTest("a commit may do what leaves its branch within the rules", async (box) => {
  await box.commit({
    ...rule("frozen", { protect: [{ paths: ["db/**"], actions: ["modify", "delete"] }] }),
    ...rule("todo", { scope: "new", forbid_text: ["HACK"] }),
    "db/1.sql": "one\n",
    "a.txt": "HACK\n",
  });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit({ "db/1.sql": "edited\n", "db/2.sql": "two\n", "db/3.sql": "three\n", "a.txt": "" });
  await box.stage({ "db/1.sql": "one\n", "db/2.sql": "mended\n", "db/3.sql": null, "a.txt": "HACK\n" });
  for (const flags of [[], ["--hook"]]) assert.deepEqual(places(await box.json("check", ...flags)), []);
  await box.stage({ "db/1.sql": "other\n", "a.txt": "HACK\nHACK\n" });
  assert.deepEqual(places(await box.json("check", "--hook")), ["todo a.txt:2", "frozen db/1.sql:1"]);
});

sandboxTest("a commit that takes back a required companion is refused, as its branch will be", async (box) => {
  await box.commit({
    ...rule("pair", { severity: "error", co_change: [{ when: ["a"], require: ["b"] }] }),
    a: "1",
    b: "1",
  });
  await box.addRemote();
  await box.git("switch", "-qc", "topic");
  await box.commit({ a: "2", b: "2" });
  await box.stage({ b: "1" });
  assert.deepEqual(places(await box.json("check", "--hook")), ["pair a:1"]);
});

for (const shared of ["develop", "staging"]) {
  sandboxTest(`what ${shared} holds is not a later branch's own`, async (box) => {
    await box.commit(rule("frozen", { protect: [{ paths: ["db/**"], actions: ["modify"] }] }));
    await box.addRemote();
    await box.git("switch", "-qc", shared);
    await box.commit({ "db/1.sql": "A teammate's.\n" });
    await box.git("push", "-q", "origin", shared);
    await box.git("switch", "-qc", "topic");
    box.write({ "db/1.sql": "edited\n" });
    assert.deepEqual(places(await box.json("check")), ["frozen db/1.sql:1"]);
  });
}
