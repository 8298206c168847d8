import assert from "node:assert/strict";
import { LEDGER, ledgerRows, seed } from "../support/ledger.ts";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

const block = (key, more = {}) => ({ event: "block", key, rule: "no-eval", moment: "edit", ...more });
const python = (key, more = {}) =>
  JSON.stringify({ v: 2, ts: "2026-01-02T03:04:05Z", rule: "no-eval", outcome: "tp", source: "ci", key, ...more }) +
  "\n";
const outcomes = async (box) => (await box.json("log", "show", "--event", "outcome")).rows;

sandboxTest("log show filters, and keeps the newest rows", async (box) => {
  await box.commit(NO_EVAL);
  seed(box, [
    block("a", { ts: "2020-01-01T10:00:00.000Z" }),
    block("b", { rule: "other", path: "\x1b[2J" }),
    block("c", { path: "long/".repeat(60) }),
  ]);
  await box.aegis("scan", "a.py", { env: { CLAUDE_CODE_SESSION_ID: "mine" } });
  const cases = {
    "--event block": [1, 2, 3],
    "--rule no-eval": [1, 3, 4],
    "--session mine": [4],
    "--since 1h": [2, 3, 4],
    "--until 2020-01-01": [1],
    "--limit 2": [3, 4],
  };
  for (const [flags, expected] of Object.entries(cases)) {
    assert.deepEqual((await box.json("log", "show", ...flags.split(" "))).rows.map(({ seq }) => seq), expected, flags);
  }
  const { stdout } = await box.aegis("log", "show");
  assert.deepEqual(stdout.split("\n").filter((line) => line.length > 200), []);
  assert.match(stdout, /block +- +other +key=b moment=edit path=\\u001b/);
  assert.equal((await box.aegis("log", "show", "--since", "lately")).code, 2);
});

sandboxTest("log verify finds each kind of damage, and a damaged ledger is not signed", async (box) => {
  seed(box, ["a", "b", "c", "d"].map((key) => block(key)));
  assert.equal((await box.json("log", "checkpoint")).written, true);
  assert.equal((await box.json("log", "checkpoint")).written, false);
  assert.equal(Deno.statSync(`${box.home}/.aegis/keys/ledger.json`).mode & 0o777, 0o600);
  assert.equal((await box.json("log", "verify")).signed_rows, 4);
  const [a, b, c, d] = box.read(LEDGER).split(/(?<=\n)/);
  box.write({ [LEDGER]: null });
  seed(box, ["a", "forged", "c", "d"].map((key) => block(key)));
  const forged = box.read(LEDGER);
  const cases = [
    [undefined, a + b + c + d + '{"torn'],
    ["edited", a + b.replace("no-eval", "other") + c + d],
    ["out_of_sequence", a + c + d],
    ["out_of_sequence", a + c + b + d],
    ["not_a_row", a + b + "junk\n" + c + d],
    ["broken_link", forged.split(/(?<=\n)/).slice(0, 2).join("") + c + d],
    ["truncated", a + b],
    ["rewritten", forged],
  ];
  for (const [kind, text] of cases) {
    box.write({ [LEDGER]: text });
    const { code, problems } = await box.json("log", "verify");
    assert.deepEqual([code, problems[0]?.kind], [kind ? 1 : 0, kind]);
  }
  assert.equal((await box.aegis("log", "checkpoint")).code, 1);

  box.write({ ".git/aegis/ledger/root/checkpoints.jsonl": null });
  assert.equal((await box.aegis("log", "checkpoint", { env: { HOME: `${box.base}/forger` } })).code, 0);
  assert.deepEqual((await box.json("log", "verify")).problems.map(({ kind }) => kind), ["rewritten", "bad_checkpoint"]);
});

sandboxTest("a Python ledger is imported once and incrementally, from both places", async (box) => {
  await box.commit({ ...NO_EVAL, ".aegis/.gitignore": "state/\n" });
  const old = ".git/aegis/state/root/ledger.jsonl";
  const text = python("a", { meta: { notes: "confidential" } }) + 'junk\n{"event":"check"}\n' +
    python("b", { weight: 0.5 });
  box.write({ [old]: text });
  await Promise.all([1, 2, 3].map(() => box.aegis("scan", "a.py")));
  assert.deepEqual((await outcomes(box)).map(({ ts, weight }) => [ts.slice(0, 10), weight]), [["2026-01-02", 1], [
    "2026-01-02",
    0.5,
  ]]);
  assert.equal(box.read(old), text);
  box.write({ [old]: text + python("c", { outcome: "fp" }), ".aegis/state/ledger.jsonl": python("a") + python("d") });
  const [{ fitness }] = (await box.json("status")).rules;
  assert.deepEqual([fitness.tp, fitness.fp], [2.5, 1]);
  box.write({ [old]: python("b") + python("e") });
  assert.equal((await outcomes(box)).length, 5);
  assert.doesNotMatch(box.read(LEDGER), /confidential/);
  assert.equal((await box.aegis("log", "verify")).code, 0);
});

sandboxTest("a Python ledger that came with a clone is ignored", async (box) => {
  await box.commit({ ...NO_EVAL, ".aegis/state/ledger.jsonl": python("a") });
  assert.match((await box.aegis("log", "show")).stderr, /came with the repository/);
  assert.deepEqual(ledgerRows(box), []);
});

sandboxTest("sync signs the ledger, but not on a dry run", async (box) => {
  await box.commit(NO_EVAL);
  seed(box, [block("a")]);
  for (const [flags, signed] of [[["--dry-run"], 0], [[], 1]]) {
    assert.equal((await box.aegis("sync", ...flags)).code, 0);
    assert.equal((await box.json("log", "verify")).signed_rows, signed);
  }
});
