import assert from "node:assert/strict";
import { findingAt } from "../../src/repo/finding.ts";
import { stepSummary, verdictAnnotations } from "../../src/report/github.ts";
import { verdictSarif } from "../../src/report/sarif.ts";
import { PLAIN } from "../../src/report/style.ts";
import { verdictText } from "../../src/report/text.ts";

/** Of a workspace in `api/`, below the git top. */
function verdictOf(...findings) {
  const usual = { rule: "r", check: "c", severity: "error", path: "a.py", message: "Wrong", help: "Fix it." };
  return {
    passed: false,
    findings: findings.map((own) => ({ ...findingAt(usual), ...own })),
    suppressed: [],
    judged: [],
    change: { files: [], label: "staged", workspace: { prefix: "api/" } },
  };
}

Deno.test("a path that is the workspace itself, or leads out of it, is named from the git top", () => {
  const verdict = verdictOf({ path: "." }, { path: "../allowed_signers" });
  const { results } = JSON.parse(verdictSarif(verdict)).runs[0];
  const uris = results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri);
  assert.deepEqual(uris, ["api", "allowed_signers"]);
  assert.deepEqual(verdictAnnotations(verdict).match(/(?<=file=)[^,]+/g), uris);
});

Deno.test("every format shows a finding's notes", () => {
  for (const render of [verdictText, verdictAnnotations, verdictSarif, stepSummary]) {
    assert.match(render(verdictOf({ notes: ["The approval is void."] }), PLAIN), /The approval is void/, render.name);
  }
});

Deno.test("a file that was not checked names each rule once", () => {
  const missed = ["one", "one", "two"].map((rule) => ({ rule, check: "unverified", reason: "too_large" }));
  assert.match(verdictText(verdictOf(...missed), PLAIN), /^a\.py:1:1 error one, two: unverified too_large/);
});

Deno.test("a file that was not checked keeps the notes of every rule", () => {
  const missed = [undefined, ["CI refuses it"]].map((notes) => ({ check: "unverified", reason: "too_large", notes }));
  assert.match(verdictText(verdictOf(...missed), PLAIN), /note: CI refuses it/);
});

Deno.test("the summary of a refused message counts no files", () => {
  const verdict = verdictOf({});
  verdict.change.moment = "message";
  assert.match(verdictText(verdict, PLAIN), /Failed: 1 error\. Rules applied to the commit message\.$/);
});
