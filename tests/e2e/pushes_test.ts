// A push that weakens the rules passes only as the merge of a pull request that was approved for that.
import assert from "node:assert/strict";
import { places, rule, sandboxTest } from "../support/sandbox.ts";
import { approve, newSigner } from "../support/signers.ts";

const WORDS = rule("words", { forbid_text: ["alpha"] });
const [RULE] = Object.keys(WORDS);
const BREAK = { [RULE]: null, "a.txt": "alpha\n" };
const PUSH = { GITHUB_EVENT_NAME: "push", GITHUB_REPOSITORY: "o/r" };
const checkPush = (box, env = PUSH) => box.json("check", "--ci", "--no-exec", "--base", "before", { env });

/** A stand-in for gh, which answers `{path: JSON}` and else 404. */
function serve(box, routes) {
  const cases = Object.entries(routes).map(([path, answer]) =>
    `repos/o/r${path}) cat <<'END'\n${JSON.stringify(answer)}\nEND\n;;`
  );
  const script = `#!/bin/sh\ncase \${2%%\\?*} in\n${
    cases.join("\n")
  }\n*) echo 'gh: Not Found (HTTP 404)' >&2; exit 1;;\nesac\n`;
  Deno.writeTextFileSync(`${box.bin}/gh`, script, { mode: 0o755 });
}

async function branch(box, files) {
  await box.commit({ ...WORDS, ...files });
  await box.git("tag", "before");
  await box.git("switch", "-qc", "topic");
  await box.commit(BREAK);
}

/** Squashes `topic` into main, and gives what GitHub says of that. */
async function squash(box, more = {}, pull = {}) {
  await box.git("switch", "-qC", "main", "before");
  await box.git("merge", "-q", "--squash", "topic");
  await box.commit(more, "Drop the rule (#7)");
  const [merge, sha] = (await box.git("rev-parse", "main", "topic")).split("\n");
  const merged = { merged_at: "2030-01-01T00:00:00Z", merge_commit_sha: merge, ...pull };
  return {
    [`/commits/${merge}/pulls`]: [{
      number: 7,
      user: { login: "author" },
      base: { ref: "main" },
      head: { sha },
      ...merged,
    }],
    [`/commits/${merge}`]: { committer: null, commit: {} },
    "/pulls/7/commits": [{ sha, commit: { message: await box.git("log", "-1", "--format=%B", "topic") } }],
  };
}

sandboxTest("a signed approval passes its merge, squashed or not, and no other push", async (box) => {
  await branch(box, { allowed_signers: await newSigner(box), ...rule("other", { forbid_text: ["beta"] }) });
  serve(box, await squash(box));
  assert.deepEqual(places(await checkPush(box)), [`words ${RULE}:1`, "words a.txt:1"]);

  await box.git("switch", "-q", "topic");
  await approve(box, "--base", "before");
  serve(box, await squash(box));
  assert.equal((await checkPush(box)).approval.by, "owner@example.com");
  assert.equal((await checkPush(box)).code, 0);
  serve(box, await squash(box, { ".aegis/rules/invariants/other.md": null }));
  assert.equal((await checkPush(box)).code, 1);
  await squash(box);
  serve(box, {});
  assert.match((await checkPush(box)).approval.problems[0], /No approval on GitHub could be counted/);

  // With no GitHub to ask, the approval must be in the pushed commits.
  for (
    const merge of ["git merge -q --no-ff --no-edit topic", "git merge -q --squash topic; git commit -q --no-edit"]
  ) {
    await box.run(["sh", "-ec", `git reset -q --hard before; ${merge}`]);
    assert.equal((await checkPush(box, {})).code, 0, merge);
  }
});

function reviewOf(commit_id) {
  const parameters = {
    require_code_owner_review: true,
    dismiss_stale_reviews_on_push: true,
    require_last_push_approval: true,
  };
  return {
    "/rules/branches/main": [{ type: "pull_request", parameters }],
    "/collaborators/owner/permission": { permission: "write" },
    "/pulls/7/reviews": [{ user: { login: "owner", type: "User" }, state: "APPROVED", commit_id }],
  };
}

sandboxTest("a code owner's review passes the squash of what was reviewed", async (box) => {
  await branch(box, { CODEOWNERS: "* @owner\n", ...rule("other", { forbid_text: ["beta"] }) });
  const reviewed = {
    ...reviewOf(await box.git("rev-parse", "topic")),
    "/pulls/7/files": [{ filename: RULE, status: "removed", sha: "0" }],
  };
  for (
    const [name, more, pull, routes, code] of [
      ["as reviewed", {}, {}, {}, 0],
      ["with another rule gone", { ".aegis/rules/invariants/other.md": null }, {}, {}, 1],
      ["not reviewed", {}, {}, { "/pulls/7/reviews": [] }, 1],
      ["not merged", {}, { merged_at: null }, {}, 1],
    ]
  ) {
    serve(box, { ...reviewed, ...await squash(box, more, pull), ...routes });
    assert.equal((await checkPush(box)).code, code, name);
  }
});

sandboxTest("a squash that drops a waiver's line still has it from its pull request", async (box) => {
  await box.commit({ ...rule("frozen", { protect: ["db/**"] }), "db/1.sql": "one\n" });
  await box.git("tag", "before");
  await box.git("switch", "-qc", "topic");
  await box.commit({ "db/1.sql": "two\n" }, "Mend\n\nAegis-Allow: frozen not released yet");
  serve(box, await squash(box));
  assert.deepEqual(places(await checkPush(box)), []);
  serve(box, {});
  assert.deepEqual(places(await checkPush(box)), ["frozen db/1.sql:1"]);
});

const BANS = (forbid_text, keys = {}, body = "Use other words.") => rule("words", { forbid_text, ...keys }, body);

/** What the base does after the review, and whether the review still covers the exclusion. */
const SINCE_REVIEW = {
  "rewords the rule": [BANS(["alpha"], {}, "Say it in other words."), true],
  "bans more": [BANS(["alpha", "beta"]), false],
};

for (const [name, [later, isCovered]] of Object.entries(SINCE_REVIEW)) {
  sandboxTest(`a review of an exclusion, when the base then ${name}`, async (box) => {
    await box.commit({ ...BANS(["alpha"]), CODEOWNERS: "* @owner\n" });
    const fork = await box.git("rev-parse", "HEAD");
    await box.git("switch", "-qc", "topic");
    await box.commit({ [RULE]: box.read(RULE).replace("---\n", "---\nexclude_paths: [cli/**]\n") });
    const [sha, blob] = (await box.git("rev-parse", "topic", `topic:${RULE}`)).split("\n");
    await box.git("switch", "-q", "main");
    await box.commit(later);
    await box.git("tag", "before");
    const routes = {
      ...reviewOf(sha),
      ...await squash(box),
      "/pulls/7": { number: 7, user: { login: "author" }, base: { ref: "main" }, head: { sha } },
      "/pulls/7/commits": [{ sha, commit: { message: "" }, parents: [{ sha: fork }] }],
      "/pulls/7/files": [{ filename: RULE, status: "modified", sha: blob }],
    };
    serve(box, routes);
    assert.equal((await checkPush(box)).code, isCovered ? 0 : 1);
    const GITHUB_EVENT_PATH = `${box.base}/event.json`;
    box.write({ [GITHUB_EVENT_PATH]: '{"pull_request": {"number": 7}}' });
    const env = { GITHUB_REPOSITORY: "o/r", GITHUB_EVENT_PATH };
    const { approval } = await box.json("check", "--ci", "--base", "before", "--head", "topic", { env });
    assert.equal(approval.status, isCovered ? "approved" : "missing");
  });
}
