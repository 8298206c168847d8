// Over random turns by an agent and a user: the stop gate holds the agent to exactly the lines that it wrote, and an
// undo restores every byte. AEGIS_SESSIONS runs more sessions.
import assert from "node:assert/strict";
import { listFiles } from "../../src/system/files.ts";
import { Agent } from "../support/agent.ts";
import { chooser } from "../support/chooser.ts";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

/** In the last two a merge doubles somebody else's line. */
const SEEDS = [...Array.from({ length: Number(Deno.env.get("AEGIS_SESSIONS") ?? 3) }, (_, n) => 101 + n), 15, 25];
const FILES = ["a.py", "b.py", "new/é c.py"];
const COMMIT = "git add -A; git commit -qm Work";

/** `WRITE` adds a line of whoever acts, and `THEIRS` has a teammate push one. */
const ACTS = [
  "WRITE",
  "WRITE",
  "WRITE; git add -A",
  `WRITE; ${COMMIT}`,
  `WRITE; ${COMMIT}; git push -q origin HEAD:refs/heads/shared-$$`,
  "WRITE; git commit -qa --amend --no-edit",
  "WRITE; git stash -qu",
  `git switch -qc side-$$; WRITE; ${COMMIT}; git switch -q -; git branch -qM side-$$ side`,
  COMMIT,
  "git stash -q",
  "git stash -qu",
  "git stash pop -q",
  "git stash pop -q",
  "git stash apply -q",
  "THEIRS; git pull -q --no-rebase --no-edit --autostash origin main",
  "THEIRS; git pull -q --rebase --autostash origin main",
  "THEIRS; git fetch -q; git merge -q --squash origin/main",
  "git switch -qm side",
  "git switch -qm main",
  "git switch -qc topic-$$",
  "git merge -q --no-edit side",
  "git cherry-pick side",
  "git rebase -q --autostash side",
  "git checkout -q side -- a.py",
  "git cat-file -e HEAD~2 && git reset -q HEAD~1",
  "git checkout -q -- .; git clean -fdq",
  "chmod 700 a.py; rm -f link; printf '\\0\\377\\r\\n'$$ >data.bin",
];

class Session {
  story = [];
  lines = 0;

  constructor(box, seed) {
    Object.assign(this, { box, pick: chooser(seed), agent: new Agent(box) });
  }

  sh(line) {
    return this.box.run(["sh", "-c", line]);
  }

  writing(owner) {
    const [path, line] = [this.pick(FILES), `eval(${owner}_${++this.lines})`];
    return `mkdir -p new; touch '${path}'; printf '%s\\n' '${line}' >>'${path}'`;
  }

  /** A teammate pushes before the call begins. */
  async prepared(owner) {
    const act = this.pick(ACTS);
    const theirs = `cd ../clone; ${this.writing("teammate")}; ${COMMIT}; git push -q`;
    if (act.startsWith("THEIRS")) await this.sh(theirs);
    const line = act.replace("THEIRS; ", "").replace("WRITE", () => this.writing(owner));
    this.story.push(`${owner}: ${line}`);
    return `${line}; git rebase --abort; git cherry-pick --quit`;
  }

  disk() {
    return Object.fromEntries(
      listFiles(this.box.repo, (name) => name === ".git").map((name) => {
        const path = this.box.path(name);
        const { isSymlink, mode } = Deno.lstatSync(path);
        // Git keeps no more of a committed file's mode than this.
        return [name, isSymlink ? Deno.readLinkSync(path) : `${mode & 0o100} ${Deno.readFileSync(path)}`];
      }),
    );
  }

  linesOf(owner) {
    return FILES.filter((path) => this.box.exists(path)).flatMap((path) =>
      this.box.read(path).split("\n").flatMap((line, at) => line.includes(`(${owner}_`) ? `${path}:${at + 1}` : [])
    );
  }

  async undoLast(expected) {
    const { code, output } = await this.box.aegis("undo", "--last", "--yes");
    assert.deepEqual([code, this.disk()], [0, expected], `${this.story.join("\n")}\n${output}`);
  }

  async call() {
    const line = await this.prepared("agent");
    const before = this.disk();
    const { text } = await this.agent.runsScript(line);
    const own = this.linesOf("agent");
    for (const [, place] of text.matchAll(/^(.+:\d+):\d+ error no-eval/gm)) {
      assert.ok(own.includes(place), `${this.story.join("\n")}\n${text}`);
    }
    const after = this.disk();
    if (JSON.stringify(before) === JSON.stringify(after) || this.pick([true, false])) return;
    await this.undoLast(before);
    await this.undoLast(after);
  }

  /** The host's own tool, with a formatter's hook after it that adds what Aegis was not shown. */
  async edit() {
    const line = this.writing("agent");
    const path = /touch '(.*?)'/.exec(line)[1];
    const call = { tool_name: "Write", tool_input: { file_path: this.box.path(path), content: "x = 1\n" } };
    this.story.push(`agent's edit: ${line}`);
    while ((await this.agent.send("PreToolUse", call)).verdict === "deny");
    await this.sh(line);
    await this.agent.send("PostToolUse", call);
  }

  async turn() {
    await this.agent.prompt();
    for (let step = 0; step < 7; step++) {
      const actor = this.pick(["agent", "agent", "agent", "user", "user"]);
      await (actor === "user" ? this.sh(await this.prepared("user")) : this.call());
    }
    if (this.pick([true, false])) await this.edit();
    else {
      this.story.push("in the background");
      await this.agent.calls({}, "make watch &");
      await this.sh(await this.prepared("agent"));
      await this.sh(this.writing("agent"));
    }
    // The last line is new, so the gate asks for it twice and then names all that stands.
    for (const isContinued of [false, true]) assert.equal((await this.agent.stop(isContinued)).verdict, "continue");
    const { notice } = await this.agent.stop(true);
    const named = [...notice.matchAll(/no-eval at (.+?:\d+)/g)].map(([, place]) => place);
    const count = named.length + Number(/and (\d+) more/.exec(notice)?.[1] ?? 0);
    const own = this.linesOf("agent");
    assert.deepEqual([named, count], [own.slice(0, 10), own.length], `${this.story.join("\n")}\n${notice}`);
  }
}

for (const seed of SEEDS) {
  sandboxTest(`random session ${seed}`, async (box) => {
    const session = new Session(box, seed);
    Deno.symlinkSync("a.py", box.path("link"));
    await box.commit({ ...NO_EVAL, ".gitattributes": "*.py merge=union\n", "a.py": "eval(old_0)\n", "b.py": "" });
    await box.commit({}, "Start");
    await box.git("branch", "side");
    await box.git("clone", "-q", "-c", "user.email=mate@example.com", await box.addRemote(), "../clone");
    for (const _ of [1, 2]) {
      await session.sh(await session.prepared("user"));
      await session.turn();
    }
  });
}
