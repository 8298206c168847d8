// Over random turns by an agent and a user: the stop gate holds the agent to exactly the lines that it wrote and the
// things that it deleted, and an undo restores every byte. AEGIS_SESSIONS runs more sessions.
import assert from "node:assert/strict";
import { listFiles } from "../../src/system/files.ts";
import { Agent } from "../support/agent.ts";
import { chooser } from "../support/chooser.ts";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

const seedsFrom = (first) => Array.from({ length: Number(Deno.env.get("AEGIS_SESSIONS") ?? 3) }, (_, n) => first + n);
/** Sessions with renames, sessions with deletions, and two in which a merge doubles somebody else's line. */
const SEEDS = [...seedsFrom(101), ...seedsFrom(1001), 15, 25];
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

/** A teammate's comes with `THEIRS!`. The file has enough lines for git to know it again. */
const RENAME = "git mv b.py c.py || git mv c.py b.py";
const RENAMES = [
  RENAME,
  `${RENAME}; ${COMMIT}`,
  "mv b.py c.py || mv c.py b.py",
  "THEIRS!; git pull -q --rebase --autostash origin main",
  "THEIRS!; git stash -qu; git pull -q --no-rebase --no-edit origin main; git stash pop -q",
];
const FILLER = Array.from({ length: 30 }, (_, n) => `value_${n} = ${n}\n`).join("");

/** `CUT` deletes a test, a required line or a protected file. A teammate's comes with `THEIRS-`. */
const CUTS = [
  "CUT",
  "CUT",
  "CUT; WRITE",
  "CUT; git stash -qu",
  `CUT; ${COMMIT}`,
  "NOTE",
  "NOTE",
  "THEIRS-; git pull -q --rebase --autostash origin main",
  "THEIRS-; git pull -q --no-rebase --no-edit --autostash origin main; NOTE",
  "THEIRS-; git fetch -q; git merge -q --squash origin/main",
  "THEIRS-; git fetch -q; git cherry-pick -n origin/main",
];
const NOTE = "for file in test_x.py terms.txt; do echo '# note '$$ >>$file; done";

/** Each party deletes only things that bear its name, one set at a time. Enough lies between them for git to merge. */
const CUTTABLE = [0, 1, 2, 3].flatMap((n) => ["agent", "user", "teammate"].map((owner) => `${owner}_${n}`));
const apart = (textOf) => CUTTABLE.map((name, at) => `${textOf(name)}\n# ${at} ends\n# ${at + 1} begins\n`).join("");
const GUARDED = {
  ...rule("terms", { target_paths: ["terms.txt"], require_text: CUTTABLE.map((name) => `term_${name}`) }),
  ...rule("frozen", { protect: ["lock/**"] }),
  ".aegis/config.json": '{"checks": {"test_deleted": "error"}}',
  "test_x.py": apart((name) => `def test_${name}():\n    assert is_${name}()`),
  "terms.txt": apart((name) => `term_${name}`),
  ...Object.fromEntries(CUTTABLE.map((name) => [`lock/${name}`, `${name}\n`])),
};

/** What the user does, and then the agent. Random acts too seldom fall in such an order. */
const HANDOVERS = [
  ["WRITE; git stash -qu", "git stash pop -q"],
  ["WRITE; git stash -qu", "git stash apply -q; WRITE"],
  ["WRITE; chmod 600 *.py new/*", "git checkout -q -- .; git clean -fdq"],
];

class Session {
  story = [];
  lines = 0;
  cuts = { agent: 0, user: 0, teammate: 0 };

  constructor(box, seed) {
    Object.assign(this, { box, pick: chooser(seed), agent: new Agent(box) });
    this.acts = seed > 1000 ? [...ACTS, ...CUTS, ...CUTS] : seed > 100 ? [...ACTS, ...RENAMES] : ACTS;
  }

  sh(line) {
    return this.box.run(["sh", "-c", line]);
  }

  writing(owner) {
    const isRenamed = this.box.exists(owner === "teammate" ? "../clone/c.py" : "c.py");
    const path = this.pick(FILES).replace("b.py", isRenamed ? "c.py" : "b.py");
    const line = `eval(${owner}_${++this.lines})`;
    return `mkdir -p new; touch '${path}'; printf '%s\\n' '${line}' >>'${path}'`;
  }

  cutting(owner) {
    const name = `${owner}_${this.cuts[owner]++ % 4}`;
    return `sed -i '/_${name}/d' test_x.py terms.txt; rm -f lock/${name}`;
  }

  /** A teammate pushes before the call begins. */
  async prepared(owner, act = this.pick(this.acts)) {
    const more = act.startsWith("THEIRS!") ? RENAME : act.startsWith("THEIRS-") ? this.cutting("teammate") : ":";
    const theirs = `cd ../clone; ${this.writing("teammate")}; ${more}; ${COMMIT}; git push -q`;
    if (act.startsWith("THEIRS")) await this.sh(theirs);
    const line = act.replace(/THEIRS[!-]?; /, "").replace("WRITE", () => this.writing(owner))
      .replace("CUT", () => this.cutting(owner)).replace("NOTE", () => NOTE);
    this.story.push(`${owner}: ${line}`);
    return `${line}; git rebase --abort; git cherry-pick --quit`;
  }

  async uncommitted() {
    const { stdout } = await this.sh("git --no-optional-locks status --porcelain -z -uall --no-renames");
    return stdout.split("\0").map((row) => row.slice(3));
  }

  /** Of a committed file's mode, git keeps only whether its owner may run it. */
  disk(uncommitted) {
    const files = listFiles(this.box.repo, (name) => name === ".git").map((name) => {
      const path = this.box.path(name);
      const { isSymlink, mode } = Deno.lstatSync(path);
      const known = mode & (uncommitted.includes(name) ? 0o777 : 0o100);
      return [name, isSymlink ? Deno.readLinkSync(path) : `${known.toString(8)} ${Deno.readFileSync(path)}`];
    });
    return { uncommitted, files: Object.fromEntries(files) };
  }

  linesOf(owner) {
    return [...FILES, "c.py"].sort().filter((path) => this.box.exists(path)).flatMap((path) =>
      this.box.read(path).split("\n").flatMap((line, at) => line.includes(`(${owner}_`) ? `${path}:${at + 1}` : [])
    );
  }

  async undoLast(expected) {
    const { code, output } = await this.box.aegis("undo", "--last", "--yes");
    assert.deepEqual([code, this.disk(expected.uncommitted)], [0, expected], `${this.story.join("\n")}\n${output}`);
  }

  /** A random act is undone and redone half of the time, and a given one always. */
  async call(act) {
    const line = await this.prepared("agent", act);
    const before = this.disk(await this.uncommitted());
    const { text } = await this.agent.runsScript(line);
    const own = this.linesOf("agent");
    const [onDisk, aside = ""] = text.split("that is not checked out");
    for (const [, place] of onDisk.matchAll(/^(.+:\d+):\d+ error no-eval/gm)) {
      assert.ok(own.includes(place), `${this.story.join("\n")}\n${text}`);
    }
    assert.doesNotMatch(aside, /eval\((?!agent_)/, `${this.story.join("\n")}\n${text}`);
    assert.doesNotMatch(text, /(term_|^lock\/)(user|teammate).*(protected|'$)/m, `${this.story.join("\n")}\n${text}`);
    const isSame = JSON.stringify(before) === JSON.stringify(this.disk(before.uncommitted));
    if (isSame || (!act && this.pick([true, false]))) return;
    const after = this.disk(await this.uncommitted());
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

  async randomActs() {
    await this.agent.prompt();
    for (let step = 0; step < 7; step++) {
      const actor = this.pick(["agent", "agent", "agent", "user", "user"]);
      await (actor === "user" ? this.sh(await this.prepared("user")) : this.call());
    }
  }

  /** The gate asks twice for a finding, so the stops of two turns each name all that stands. */
  async turnOfCuts() {
    await this.randomActs();
    await this.call("NOTE");
    await this.sh(await this.prepared("user", this.pick(["NOTE", "CUT"])));
    const { text } = await this.agent.stop();
    const named = text.split("\n\n").filter((one) => !one.includes("not checked out"))
      .flatMap((one) => one.match(/(?<=")test_\w+|term_\w+(?='$)|^lock\/\w+/gm) ?? []);
    const present = this.box.read("test_x.py") + this.box.read("terms.txt");
    const gone = CUTTABLE.filter((name) => name.startsWith("agent"))
      .flatMap((name) => [`test_${name}`, `term_${name}`, `lock/${name}`])
      .filter((one) => !present.includes(one) && !this.box.exists(one));
    assert.deepEqual([...new Set(named)].sort(), gone.sort(), `${this.story.join("\n")}\n${text}`);
  }

  async turn(handovers) {
    await this.randomActs();
    for (const [users, agents] of handovers) {
      await this.sh(await this.prepared("user", users));
      await this.call(agents);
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
    const [notice] = (await this.agent.stop(true)).notice.split("in a stash that breaks");
    const named = [...notice.matchAll(/no-eval at (.+?:\d+)/g)].map(([, place]) => place);
    const count = named.length + Number(/and (\d+) more/.exec(notice)?.[1] ?? 0);
    // After the lines on disk come those that the agent has left on a branch.
    const own = this.linesOf("agent");
    const left = (await this.sh("git -c core.quotePath=false grep -n '(agent_' side")).stdout;
    own.push(...named.slice(own.length).filter((place) => left.includes(`side:${place}:`)));
    assert.deepEqual([named, count], [own.slice(0, 10), own.length], `${this.story.join("\n")}\n${notice}`);
  }
}

for (const seed of SEEDS) {
  sandboxTest(`random session ${seed}`, async (box) => {
    const session = new Session(box, seed);
    if (seed > 1000) box.write(GUARDED);
    Deno.symlinkSync("a.py", box.path("link"));
    await box.commit({ ...NO_EVAL, ".gitattributes": "*.py merge=union\n", "a.py": "eval(old_0)\n", "b.py": FILLER });
    await box.commit({}, "Start");
    await box.git("branch", "side");
    await box.git("clone", "-q", "-c", "user.email=mate@example.com", await box.addRemote(), "../clone");
    for (const handovers of [[], HANDOVERS]) {
      await session.sh(await session.prepared("user"));
      await (seed > 1000 ? session.turnOfCuts() : session.turn(handovers));
    }
  });
}
