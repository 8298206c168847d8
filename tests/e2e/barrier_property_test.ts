// Over random histories: whenever CI passes, all that the merge loses was in a set that a listed signer signed.
// AEGIS_HISTORIES runs more of them.
import assert from "node:assert/strict";
import { listFiles } from "../../src/system/files.ts";
import { Agent } from "../support/agent.ts";
import * as model from "../support/barrier_model.ts";
import { chooser } from "../support/chooser.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { newSigner } from "../support/signers.ts";

const HISTORIES = Number(Deno.env.get("AEGIS_HISTORIES") ?? 24);
const UPDATES = [
  "merge --no-edit",
  "merge --no-edit -X ours",
  "merge --no-edit -X theirs",
  "merge --no-edit -s ours",
  "rebase",
  "rebase -X theirs",
];

class History {
  story = [];
  signed = [];

  constructor(box, signers, seed) {
    Object.assign(this, { box, signers, pick: chooser(seed), loosenings: model.loosenings(signers.second) });
  }

  async sh(line) {
    return (await this.box.run(["sh", "-ec", line])).code === 0;
  }

  files() {
    const paths = listFiles(this.box.repo, (name) => name === ".git" || name === "state");
    return Object.fromEntries(paths.map((path) => [path, this.box.read(path)]));
  }

  async edit(branch, name, change = { ...model.TIGHTENINGS, ...this.loosenings }[name]) {
    this.story.push(`${branch}: ${name}`);
    await this.sh(`git switch -q ${branch}`);
    this.box.write(change(this.files(), this.pick));
    await this.sh(`git add -A; git commit -q --allow-empty -m "${branch} ${this.story.length}"`);
  }

  async update(how = this.pick(UPDATES)) {
    const isDone = await this.sh(
      `git switch -q topic; git ${how} main || { git ${how.split(" ")[0]} --abort; false; }`,
    );
    this.story.push(`${how}${isDone ? "" : " (conflict)"}`);
  }

  /** Main's files and the merge's, which is left checked out. The merge's are undefined after a conflict. */
  async merged(options = "") {
    await this.sh("git switch -q --detach main");
    const before = this.files();
    const isClean = await this.sh(`git merge -q --no-ff --no-edit ${options} topic || { git merge --abort; false; }`);
    return { before, after: isClean ? this.files() : undefined };
  }

  async approve(key = this.pick(["first", "first", "first", "second"])) {
    const { before, after } = await this.merged("-X theirs");
    if (!after) return;
    await this.sh(`git switch -q topic; git config --global aegis.signingkey ~/${key}`);
    const { code } = await this.box.atTerminal(["approve", "--yes", "--base", "main"]);
    this.story.push(`approve as ${key}: exit ${code}`);
    if (code === 0) this.signed.push({ key, losses: model.givenUp(before, after) });
  }

  /** Only the hook can tell what a command rule denies. */
  async lostBan(before, after) {
    if (before[model.COMMAND_RULE] === after[model.COMMAND_RULE] || !before[model.COMMAND_RULE]) return [];
    const { verdict } = await new Agent(this.box).before(model.BANNED_COMMAND);
    return verdict === "deny" ? [] : ["the command ban"];
  }

  /** Gives what CI did, if the merge loses anything. */
  async judge() {
    const { before, after } = await this.merged();
    const lost = after ? [...model.lost(before, after), ...await this.lostBan(before, after)] : [];
    if (lost.length === 0) return undefined;
    const { code } = await this.box.aegis("check", "--ci", "--no-exec", "--base", "main", "--head", "topic");
    this.story.push(`CI: exit ${code}`);
    if (code !== 0) return "refused";
    const signed = this.signed.filter(({ key }) => before.allowed_signers.includes(`${key}@`)).flatMap(({ losses }) =>
      losses
    );
    assert.deepEqual(lost.filter((one) => !signed.includes(one)), [], this.story.join("\n"));
    return "approved";
  }

  async start(files) {
    await this.sh(
      "git switch -q --detach; git branch -qD main topic || :; git switch -q --orphan main; git clean -qdfx",
    );
    await this.box.commit(files);
    await this.sh("git branch topic");
  }

  async anyStep() {
    const tighter = this.pick(Object.keys(model.TIGHTENINGS));
    const looser = this.pick(Object.keys(this.loosenings));
    await this.pick([
      () => this.edit("main", tighter),
      () => this.edit("main", looser),
      () => this.edit("topic", tighter),
      () => this.edit("topic", looser),
      () => this.edit("topic", "observe", model.OBSERVE),
      () => this.approve(),
      () => this.update(),
    ])();
  }
}

/** Each history loosens something, is approved, and is overtaken by main. Anything may happen around that. */
async function* play(history, seed) {
  const { box, pick, signers } = history;
  const names = Object.keys(history.loosenings);
  const isMigration = seed % 15 === 14;
  const name = isMigration ? pick(["delete a rule", "allow a word"]) : names[seed % 15];
  await history.start(isMigration ? model.oldProject("") : model.project(signers.first));
  if (isMigration) {
    await history.sh("git switch -q topic");
    assert.equal((await box.aegis("migrate", "--apply")).code, 0);
  }
  await history.edit("topic", name);
  yield;
  if (isMigration) return;
  // These are weakenings, so they are refused even where nobody could sign.
  if (/prose|every path|profile/.test(name)) {
    await history.edit("main", "list nobody", () => ({ allowed_signers: "" }));
    yield;
    await history.edit("main", "list the first key", () => ({ allowed_signers: signers.first }));
  }
  if (pick([true, false])) await history.anyStep();
  await history.approve("first");
  await history.edit("main", pick(["ban a word", "cover a folder", "add a rule", ...Object.keys(model.TIGHTENINGS)]));
  yield;
  // In turn, since chance may never pair the strategy that drops main's work with work worth dropping.
  await history.update(UPDATES[seed % UPDATES.length]);
  yield;
  for (let step = 0; step < 2; step++) await history.anyStep();
  yield;
}

sandboxTest("whenever CI passes, all that the merge loses was signed", async (box) => {
  const signers = { first: await newSigner(box, "first"), second: await newSigner(box, "second") };
  await box.commit({});
  const outcomes = [];
  for (let seed = 0; seed < HISTORIES; seed++) {
    const history = new History(box, signers, seed);
    history.story.push(`seed ${seed}`);
    for await (const _ of play(history, seed)) outcomes.push(await history.judge());
  }
  for (const outcome of ["approved", "refused"]) {
    const count = outcomes.filter((one) => one === outcome).length;
    assert.ok(count >= HISTORIES / 2, `only ${count} of ${outcomes.length} were ${outcome}`);
  }
});
