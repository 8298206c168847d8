// After a command and at a stop, the agent answers for its own changes and for nothing else.
import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { NO_EVAL, rule, sandboxTest } from "../support/sandbox.ts";

const LONG_AGO = { GIT_AUTHOR_DATE: "2020-01-01T00:00:00", GIT_COMMITTER_DATE: "2020-01-01T00:00:00" };

const errors = ({ text }) => [...text.matchAll(/^(\S+:\d+):\d+ error/gm)].map(([, place]) => place);

async function started(box, uncommitted = {}) {
  await box.commit({ ...NO_EVAL, "app.py": "x = 1\n", "old.py": "eval(old)\n" });
  box.write(uncommitted);
  const agent = new Agent(box);
  await agent.start();
  await agent.read("app.py");
  return agent;
}

sandboxTest("what a command wrote is reported once, also when the command failed", async (box) => {
  const agent = await started(box);
  const files = { "app.py": "eval(x)\n", "new/b.py": "eval(y)\n", "old.py": "y = 2\neval(old)\n" };
  assert.deepEqual(errors(await agent.calls(files, "make", "PostToolUseFailure")), ["app.py:1", "new/b.py:1"]);
  assert.deepEqual(await agent.calls({}), SILENT);

  const nameTooLong = "漢".repeat(100);
  assert.deepEqual(errors(await agent.calls({ "app.py": "eval(z)\n" }, `cat ${nameTooLong} | make`)), ["app.py:1"]);
});

sandboxTest("an agent is told once that old code in a file that it touches will stop the commit", async (box) => {
  const agent = await started(box);
  const first = await agent.edit("old.py", "eval(old)", "y = 2\neval(old)");
  assert.equal(first.verdict, "pass");
  assert.match(first.text, /a commit of them will be refused[^]*old\.py: no-eval/);
  box.write({ "old.py": "y = 2\neval(old)\n" });
  assert.deepEqual(await agent.edit("old.py", "y = 2", "y = 3"), SILENT);
  assert.deepEqual(await agent.stop(), SILENT);
  assert.equal((await box.aegis("check")).code, 1);
});

sandboxTest("an agent that only moves a file has written none of it", async (box) => {
  const agent = await started(box, { "draft.py": "eval(mine)\n" });
  assert.deepEqual(errors(await agent.runsScript("mv old.py new.py; mv draft.py plan.py")), []);
  assert.deepEqual(await agent.stop(), SILENT);
});

sandboxTest("the stop gate asks twice for a finding, and then tells the person once", async (box) => {
  const agent = await started(box);
  await agent.calls({ "app.py": "eval(x)\n" });
  assert.deepEqual([errors(await agent.stop()), errors(await agent.stop(true))], [["app.py:1"], ["app.py:1"]]);
  const { verdict, notice } = await agent.stop(true);
  assert.equal(verdict, "pass");
  assert.match(notice, /still breaks these rules: no-eval at app\.py:1/);

  await agent.prompt();
  await agent.calls({ "b.py": "x = 1\n" });
  assert.deepEqual(await agent.stop(), SILENT);
  await agent.prompt();
  await agent.calls({ "b.py": "eval(y)\n" });
  assert.deepEqual(errors(await agent.stop()), ["b.py:1"]);
});

sandboxTest("an agent that rewrites its fault each time is let go too", async (box) => {
  const agent = await started(box);
  const verdicts = [];
  for (const name of "abcde") {
    await agent.calls({ "app.py": `eval(${name})\n` });
    verdicts.push((await agent.stop(true)).verdict);
  }
  assert.deepEqual(verdicts, ["continue", "continue", "continue", "continue", "pass"]);
});

sandboxTest("a person can let a finding of the stop gate stand", async (box) => {
  const agent = await started(box);
  await agent.calls({ "app.py": "eval(x)\n" });
  const [, ticket] = /`aegis allow (\w+)`/.exec((await agent.stop()).text);
  assert.match((await box.atTerminal(["allow", ticket], { stdin: "y\n" })).stdout, /app\.py:1[^]*Allowed/);
  await agent.calls({ "b.py": "eval(y)\n" });
  assert.deepEqual(errors(await agent.stop(true)), ["b.py:1"]);
});

sandboxTest("what changes outside the agent's calls is not its work", async (box) => {
  const agent = await started(box, { "app.py": "eval(mine)\n", "draft.py": "eval(mine)\n" });
  assert.deepEqual([await agent.calls({}), await agent.stop()], [SILENT, SILENT]);
  const { text } = await agent.calls({ "draft.py": "x = 1\neval(mine)\n" });
  assert.match(text, /not your work: tell the user.\ndraft.py: no-eval$/);
  box.write({ "later.py": "eval(also_mine)\n", "draft.py": "x = 1\neval(too)\neval(mine)\n" });
  await agent.calls({ "app.py": "eval(mine)\neval(agents)\n" });
  await agent.start("compact");
  assert.deepEqual(errors(await agent.stop()), ["app.py:2"]);
});

sandboxTest("what a background subagent wrote is asked for at the stop that follows its end", async (box) => {
  const agent = await started(box);
  await agent.stop();
  await new Agent(box, { agent_id: "a1", agent_type: "general-purpose" }).calls({ "app.py": "eval(x)\n" });
  await agent.prompt("<task-notification>\n<status>completed</status>\n</task-notification>");
  assert.deepEqual(errors(await agent.stop()), ["app.py:1"]);
});

sandboxTest("a turn that only reads owes nothing, and a call that never ran takes no blame", async (box) => {
  const agent = await started(box);
  await agent.calls({ "app.py": "eval(x)\n" });
  await agent.before("make");
  box.write({ "mine.py": "eval(mine)\n" });
  assert.match((await agent.prompt("Stop that")).text, /may be the user's work[^]*mine\.py:1/);
  await agent.calls({ "also_mine.py": "eval(mine)\n" }, "git log | head");
  const { verdict, notice } = await agent.stop();
  assert.deepEqual([verdict, notice.match(/\w+\.py:\d/g)], ["pass", ["app.py:1"]]);
  await agent.prompt();
  assert.deepEqual(await agent.stop(), SILENT);
  await agent.prompt();
  await agent.calls({});
  assert.deepEqual(errors(await agent.stop()), ["app.py:1"]);
});

sandboxTest(
  "what an interrupted call wrote is checked, and what the user wrote after it is not its work",
  async (box) => {
    const agent = await started(box);
    await agent.isCutShort({ "app.py": "eval(x)\n" });
    box.write({ "mine.py": "eval(mine)\n" });
    assert.match(
      (await agent.prompt()).text,
      /a call of your last turn left[^]*app\.py:1[^]*user's work[^]*mine\.py:1/,
    );
    await agent.isCutShort({ "b.py": "eval(y)\n" });
    box.write({ "also_mine.py": "eval(mine)\n" });
    await agent.calls({});
    box.write({ "mine_too.py": "eval(mine)\n" });
    assert.deepEqual(errors(await agent.stop()), ["app.py:1", "b.py:1"]);
  },
);

for (const flag of ["--no-edit", "--no-commit"]) {
  sandboxTest(`the lines that git revert ${flag} brings back are the agent's`, async (box) => {
    const agent = await started(box);
    await box.git("branch", "side");
    await box.commit({ "old.py": "x = 1\n" });
    assert.deepEqual(errors(await agent.runsScript(`git revert ${flag} HEAD`)), ["old.py:1"]);
    assert.deepEqual(errors(await agent.stop()), ["old.py:1"]);
  });
}

sandboxTest("a command that changes a protected path hears of it at once, and may take that back", async (box) => {
  await box.commit({ ...rule("frozen", { protect: ["lock/**"] }), "lock/a": "1\n", "lock/b": "1\n" });
  const agent = await started(box, { "lock/b": "the user's\n" });
  const { text } = await agent.calls({ "lock/a": null, "lock/b": "2\n", "lock/c": "2\n" });
  assert.match(text, /lock\/a.*be deleted[^]*lock\/b.*be modified[^]*lock\/c.*be created/);
  const back = await agent.calls({ "lock/a": "1\n", "lock/b": "the user's\n", "lock/c": null }, "make clean");
  assert.doesNotMatch(back.text, /protected/);
  assert.deepEqual(await agent.stop(), SILENT);
});

sandboxTest("another server's tool, and a call whose start or end no hook saw, count too", async (box) => {
  const agent = await started(box, { "mine.py": "eval(mine)\n" });
  await agent.prompt();
  box.write({ "unbegun.py": "eval(a)\n" });
  assert.deepEqual(errors(await agent.after()), ["unbegun.py:1"]);
  await agent.send("PreToolUse", { tool_name: "mcp__files__write", tool_input: {} });
  box.write({ "unended.py": "eval(b)\n" });
  assert.deepEqual(errors(await agent.stop()), ["unbegun.py:1", "unended.py:1"]);
});

sandboxTest("a file that is not copied still shows whose lines it holds", async (box) => {
  const mine = `key = "${"AKIA" + "Q3EGRX7TZ5M2WD4N"}"\neval(mine)\n`;
  const agent = await started(box, { "keys.py": mine });
  assert.deepEqual(errors(await agent.calls({ "keys.py": `${mine}eval(own)\n` })), ["keys.py:3"]);
  assert.deepEqual(errors(await agent.stop()), ["keys.py:3"]);
});

sandboxTest("an ignored file is not judged at a stop, and one that holds secrets is not copied", async (box) => {
  await box.commit({ ...NO_EVAL, ".gitignore": ".env\nlocal.py\n" });
  box.write({ ".env": "TOKEN=private\n", "local.py": "x = 1\n" });
  const agent = new Agent(box);
  await agent.read("local.py");
  assert.deepEqual(await agent.write("local.py", "y = 1\n"), SILENT);
  box.write({ "local.py": "eval(x)\n" });
  assert.deepEqual(await agent.stop(), SILENT);
  assert.equal((await box.run(["grep", "-r", "TOKEN=private", ".git/aegis", box.home])).code, 1);
});

sandboxTest("what git brings in from existing commits is not the agent's", async (box) => {
  await box.commit({ ...NO_EVAL, "both.py": "x = 0\n" });
  await box.git("switch", "-qc", "side");
  await box.commit({ "theirs.py": "eval(a)\n", "both.py": "x = eval(b)\n" });
  await box.git("switch", "-q", "main");
  await box.commit({ "both.py": "x = 2\n" });
  const agent = new Agent(box);
  await agent.start();
  await agent.read("both.py");
  for (
    const args of [
      ["checkout", "side", "--", "theirs.py"],
      ["reset", "--hard"],
      ["switch", "side"],
      ["switch", "main"],
      ["merge", "side"],
    ]
  ) {
    assert.deepEqual(errors(await agent.calls(() => box.run(["git", ...args]))), [], args.join(" "));
  }
  await agent.calls({ "both.py": "x = eval(b)\ny = eval(own)\n" });
  assert.deepEqual(errors(await agent.stop()), ["both.py:2"]);
});

sandboxTest("a line that the agent writes is its own although git has it too, and is never called old", async (box) => {
  const agent = await started(box, { "app.py": "eval(x)\n" });
  await box.git("stash", "-q");
  assert.deepEqual(errors(await agent.calls({ "app.py": "eval(x)\n" })), ["app.py:1"]);
  assert.deepEqual(await agent.edit("app.py", "eval(x)", "y = 1\neval(x)"), SILENT);
  assert.deepEqual(await agent.calls({ "app.py": "y = 1\neval(x)\n" }), SILENT);
  assert.deepEqual(errors(await agent.stop()), ["app.py:2"]);
});

sandboxTest("committing in the same command does not hide a violation", async (box) => {
  const agent = await started(box);
  assert.deepEqual(errors(await agent.calls(() => box.commit({ "app.py": "eval(x)\n" }))), ["app.py:1"]);
  assert.deepEqual(errors(await agent.stop()), ["app.py:1"]);
});

sandboxTest("a warning about the whole change continues a turn once", async (box) => {
  await box.commit(rule("schema", { type: "trap", co_change: [{ when: ["*.proto"], require: ["gen/**"] }] }));
  const agent = new Agent(box);
  await agent.start();
  await agent.calls({ "a.proto": "" });
  assert.match((await agent.stop()).text, /warning schema/);
  assert.deepEqual(await agent.stop(true), SILENT);
});

sandboxTest(
  "a fault in the user's uncommitted agent set-up is not the agent's, and one that it adds is",
  async (box) => {
    const skill = (name) => `.claude/skills/${name}/SKILL.md`;
    await box.commit({ ".aegis/config.json": '{"checks": {"agent_setup": "error"}}' });
    const agent = await started(box, { [skill("mine")]: "# Mine\n", "AGENTS.md": "See [the plan](gone.md).\n" });
    await agent.before("make");
    box.write({
      [skill("sound")]: "---\nname: sound\ndescription: Use when the user asks for a release.\n---\nTag it.\n",
    });
    box.write({ "AGENTS.md": "Be brief.\n\nSee [the plan](gone.md).\n" });
    assert.deepEqual(await agent.stop(), SILENT);

    await agent.calls({ [skill("agents")]: "# The agent's\n" });
    assert.deepEqual(errors(await agent.stop()), [`${skill("agents")}:1`]);
  },
);

sandboxTest("work that the agent brings back as it was told to is still the user's", async (box) => {
  await box.commit({ ...rule("frozen", { protect: ["LICENSE"] }), "LICENSE": "free\n" });
  const agent = await started(box, { "app.py": "eval(mine)\n", "LICENSE": "free\nfor all\n" });
  const { text } = await agent.runsScript("git checkout -q -- .");
  const next = new Agent(box, { session_id: "next" });
  await next.start();
  const [, undo] = /`aegis (undo \w+)`/.exec(text);
  assert.deepEqual(errors(await next.calls(() => box.aegis(...undo.split(" "), "--yes"), `aegis ${undo} --yes`)), []);
  assert.deepEqual([box.read("app.py"), await next.stop()], ["eval(mine)\n", SILENT]);

  await box.git("stash", "-q");
  const last = new Agent(box, { session_id: "last" });
  await last.start();
  const [, apply] = /`git (stash apply \w+)`/.exec((await last.runsScript("git stash drop")).text);
  assert.deepEqual(errors(await last.calls(() => box.git(...apply.split(" ")), `git ${apply}`)), []);
  assert.deepEqual([box.read("app.py"), await last.stop()], ["eval(mine)\n", SILENT]);
});

for (const make of ["worktree add -q ../new -b new", "clone -q . ../new"]) {
  sandboxTest(`what one call commits after \`git ${make}\` is the agent's`, async (box) => {
    const agent = await started(box);
    const line = `git ${make} && cd ../new && echo 'eval(x)' >> app.py && git commit -qam new`;
    assert.deepEqual(errors(await agent.calls(() => box.run(["sh", "-c", line]), line)), ["app.py:2"]);
    assert.deepEqual(errors(await agent.stop()), ["app.py:2"]);
  });
}

sandboxTest(
  "a commit on a branch that the call leaves again is reported, unless it is another work tree's",
  async (box) => {
    const agent = await started(box);
    const commit = "echo 'eval(x)' >> app.py; git commit -qam new";
    const reply = await agent.runsScript(`git switch -qc new; ${commit}; git switch -q main`);
    assert.match(reply.text, /not checked out/);
    assert.deepEqual(errors(reply), ["app.py:2"]);
    await box.git("worktree", "add", "-q", "../other", "-b", "other");
    assert.deepEqual(await agent.runsScript(`cd ../other; ${commit.replace("x", "y")}`), SILENT);
  },
);

sandboxTest("a protected file is let through only as the person saw it", async (box) => {
  await box.commit({ ...rule("frozen", { protect: ["LICENSE"] }), "LICENSE": "2020\n" });
  const agent = await started(box);
  const allow = ({ text }) => box.atTerminal(["allow", /aegis allow (\w+)/.exec(text)[1]], { stdin: "y\n" });
  await allow(await agent.edit("LICENSE", "2020", "2021"));
  assert.equal((await agent.edit("LICENSE", "2020", "2021")).verdict, "pass");
  box.write({ "LICENSE": "2021\n" });
  assert.deepEqual(await agent.stop(), SILENT);
  for (const text of ["mine\n", "all mine\n"]) {
    await agent.prompt();
    assert.deepEqual(errors(await agent.calls({ "LICENSE": text })), ["LICENSE:1"]);
    await allow(await agent.stop());
    assert.deepEqual(await agent.stop(true), SILENT);
  }
});

const BREAKS = "echo 'eval(x)' >> app.py; git commit -qam new";

sandboxTest("the agent's commit in a work tree is its own once it is merged, and that tree is gone", async (box) => {
  const agent = await started(box);
  const runs = (line) => agent.calls(() => box.run(["sh", "-c", line]), line);
  await runs("git worktree add -q ../new -b new");
  await runs(`cd ../new; ${BREAKS}`);
  await runs("git merge -q --squash new; git worktree remove ../new");
  assert.deepEqual(errors(await agent.stop()), ["app.py:2"]);
});

sandboxTest("a turn's work is judged on the branch that the agent has left", async (box) => {
  await box.commit(rule("tested", { target_paths: ["*.py"], require_run: ["git fsck"] }));
  const agent = await started(box);
  for (const line of ["git switch -qc new", BREAKS, "git switch -q main"]) await agent.runsScript(line);
  const reply = await agent.stop();
  assert.deepEqual(errors(reply), ["app.py:2"]);
  assert.match(reply.text, /`git fsck` must pass[^]*on the branch new/);
  await agent.runsScript("git switch -q new; echo 'y = 2' > app.py; git commit -qam mend");
  const runsOn = async (branch) => {
    await agent.runsScript(`git switch -q ${branch}`);
    await box.aegis("run", "--", "git", "fsck");
    await agent.runsScript("git switch -q main");
  };
  await runsOn("main");
  assert.match((await agent.stop(true)).text, /must pass/);
  await runsOn("new");
  assert.deepEqual(await agent.stop(true), SILENT);
});

sandboxTest("what another session does during a long call is that session's", async (box) => {
  const agent = await started(box);
  const other = new Agent(box, { session_id: "other" });
  const reply = await agent.calls(async () => {
    await other.calls({ "app.py": "eval(theirs)\n", "b.py": "eval(theirs)\n" });
    box.write({ "b.py": "eval(theirs)\neval(own)\n" });
  });
  assert.deepEqual(errors(reply), ["b.py:2"]);
});

const around = (name, line) => `def ${name}():\n    ${name}_first()\n    ${line}\n    ${name}_last()\n`;

sandboxTest("a line like one that the agent has removed is new in another place, and old in its own", async (box) => {
  await box.commit({ "b.py": around("old", "eval(x)") });
  const agent = await started(box);
  await agent.calls({ "b.py": around("old", "parse(x)") });
  assert.deepEqual(errors(await agent.calls({ "b.py": around("old", "eval(x)") + "y = 1\n" })), []);
  assert.deepEqual(await agent.stop(), SILENT);
  await agent.calls({ "b.py": around("old", "parse(x)") });
  assert.deepEqual(errors(await agent.calls({ "b.py": box.read("b.py") + around("new", "eval(x)") })), ["b.py:7"]);
  assert.deepEqual(errors(await agent.stop()), ["b.py:7"]);
});

sandboxTest(
  "a line like one that the agent has taken back is not its own, unless that very line returns",
  async (box) => {
    const agent = await started(box);
    await agent.calls({ "app.py": around("own", "eval(x)") });
    await agent.calls({ "app.py": around("own", "parse(x)") });
    box.write({ "app.py": around("own", "parse(x)") + around("mine", "eval(x)") });
    assert.deepEqual(await agent.stop(), SILENT);
    await agent.calls({ "app.py": around("own", "eval(x)") });
    assert.deepEqual(errors(await agent.stop()), ["app.py:3"]);
  },
);

for (
  const line of [
    "cherry-pick FETCH_HEAD",
    "merge -q --squash FETCH_HEAD",
    "switch -qc pull FETCH_HEAD && git rebase -q main",
  ]
) {
  sandboxTest(`a pull request that no ref holds is its author's after \`git ${line}\``, async (box) => {
    const agent = await started(box);
    await box.git("clone", "-q", ".", "../theirs");
    await box.run(["sh", "-ec", "cd ../theirs; echo 'eval(x)' >> app.py; git commit -qam Theirs"], {
      env: LONG_AGO,
    });
    await box.commit({ "b.py": "x = 1\n" });
    const command = `git fetch -q ../theirs && git ${line}`;
    assert.deepEqual(errors(await agent.calls(() => box.run(["sh", "-c", command]), command)), []);
    assert.deepEqual([box.read("app.py"), await agent.stop()], ["x = 1\neval(x)\n", SILENT]);
  });
}

sandboxTest("an edit may put back what the agent took out, in its place or as a move", async (box) => {
  const piece = "def mine(y):\n    return eval(y)\n";
  const agent = await started(box, { "app.py": `a = 1\nb = 2\nc = 3\n${piece}` });
  await agent.calls({ "app.py": "a = 1\nb = 2\nc = 3\n", "old.py": "print(old)\n" });
  assert.equal((await agent.edit("old.py", "print", "eval")).verdict, "pass");
  assert.equal((await agent.edit("old.py", "print(old)", "eval(old)\neval(new)")).verdict, "deny");
  assert.equal((await agent.edit("app.py", "a = 1\n", `a = 1\n${piece}`)).verdict, "pass");
  box.write({ "app.py": `a = 1\n${piece}b = 2\nc = 3\n` });
  assert.deepEqual(errors(await agent.stop()), []);
});

sandboxTest("what the agent wrote in an ignored folder is judged once git sees it", async (box) => {
  const agent = await started(box, { ".gitignore": "lib/\n", "src/lib/mine.py": "eval(mine)\n" });
  await agent.calls({ "src/lib/calc.py": "eval(y)\n" });
  await agent.edit(".gitignore", "lib/", "/lib/");
  box.write({ ".gitignore": "/lib/\n" });
  assert.deepEqual(errors(await agent.stop()), ["src/lib/calc.py:1"]);
  await box.aegis("undo", "--last", "--yes");
  assert.deepEqual([box.read(".gitignore"), box.read("src/lib/calc.py")], ["lib/\n", "eval(y)\n"]);
});

sandboxTest("the agent does not answer for what the user makes of its clean or mended code", async (box) => {
  const agent = await started(box);
  const call = (more) => `import requests\nrequests.get(\n    url,\n${more})\n`;
  await agent.calls({ "net.py": call(""), "app.py": around("own", "eval(x)") });
  await agent.calls({ "app.py": around("own", "parse(x)") });
  box.write({ "net.py": call("    verify=False,\n"), "app.py": around("own", "eval(x)") });
  assert.deepEqual(await agent.stop(), SILENT);
  await agent.calls({ "net.py": `${box.read("net.py")}done = True\n` });
  assert.deepEqual(errors(await agent.stop()), []);
});

sandboxTest("the agent's line is its own after a formatter has wrapped it", async (box) => {
  const agent = await started(box);
  await agent.calls({ "new.py": "total = eval(formula, names)\n", "app.py": "x = 1\neval(text)\n" });
  box.write({ "new.py": "total = eval(\n    formula,\n    names,\n)\n", "app.py": "x = 1\neval(text)  # hm\n" });
  assert.deepEqual(errors(await agent.stop()), ["app.py:2", "new.py:1"]);
});

sandboxTest("the user's uncommitted companion change counts at a stop", async (box) => {
  await box.commit(rule("log", { severity: "error", co_change: [{ when: ["app.py"], require: ["CHANGES"] }] }));
  const agent = await started(box);
  await agent.calls({ "app.py": "x = 2\n" });
  assert.equal((await agent.stop()).verdict, "continue");
  box.write({ CHANGES: "Two\n" });
  assert.deepEqual(await agent.stop(true), SILENT);
});

sandboxTest("a violation that the agent has mended is new once the mending is committed", async (box) => {
  const agent = await started(box);
  await agent.calls({ "old.py": "parse(old)\n" });
  await agent.stop();
  await box.commit({});
  await agent.prompt();
  assert.equal((await agent.edit("old.py", "parse", "eval")).verdict, "deny");
  assert.deepEqual(errors(await agent.calls({ "old.py": "eval(old)\n" })), ["old.py:1"]);
  assert.deepEqual(errors(await agent.stop()), ["old.py:1"]);
});

sandboxTest(
  "the agent's formatter does not make the user's line its own, in a file that is not copied",
  async (box) => {
    const secret = 'password = "SXRVxfCQGgXkH1zxFUbE"\n';
    const agent = await started(box, { "app.py": `${secret}x = eval(mine, names)\n` });
    assert.deepEqual(errors(await agent.calls({ "app.py": `${secret}x = eval(\n    mine,\n    names,\n)\n` })), []);
    assert.deepEqual(await agent.stop(), SILENT);
  },
);

sandboxTest("a moved file keeps its owners, also one that is not copied or is reworked later", async (box) => {
  const secret = 'password = "SXRVxfCQGgXkH1zxFUbE"\neval(mine)\n';
  const agent = await started(box, { "mine.py": secret });
  const moves = { "mine.py": null, "lib/mine.py": secret, "old.py": null, "lib/old.py": "eval(old)\n" };
  assert.deepEqual(errors(await agent.calls(moves)), []);
  await agent.calls({ "lib/old.py": "eval(old)\na = 1\nb = 2\neval(own)\n" });
  assert.deepEqual(errors(await agent.stop()), ["lib/old.py:4"]);
});

const MODULE = ["a", "b", "c"].map((name) => around(name, "pass")).join("");
const [ADD, RENAME] = ["echo 'eval(x)' >> lib.py", "git mv lib.py new.py"];

/** Who does what, and whether the line in new.py is then the agent's. A teammate commits on the branch `side`. */
const RENAMES = [
  [[`mate ${RENAME}`, `user ${ADD}`, "agent git stash", "agent git merge side", "agent git stash pop"], false],
  [[`mate ${RENAME}`, `agent ${ADD}`, "agent git stash", "agent git merge side", "agent git stash pop"], true],
  [[`mate ${ADD}`, `user ${RENAME}; git commit -qm mv`, "agent git merge --no-edit side"], false],
  [[`mate ${ADD}`, `user ${RENAME}; git commit -qm mv`, "agent git cherry-pick side"], false],
  [[`mate ${ADD}`, `agent ${RENAME}; git commit -qm mv`, "agent git rebase side"], false],
  [[`mate ${RENAME}`, `agent ${ADD}`, "user git rebase --autostash side"], true],
  [[`agent ${ADD}`, `user ${RENAME}; git commit -qam mv`, "agent touch other"], true],
  [[`agent ${ADD}`, "user mv lib.py mid.py", "agent echo 'y = 1' >> mid.py", "user mv mid.py new.py"], true],
  [[`agent ${ADD}`, "user mv lib.py new.py; echo 'from new import *' > lib.py"], true],
  [[`user ${ADD}`, "agent echo 'y = 1' >> lib.py", "user mv lib.py new.py"], false],
  [[`user ${ADD}; mv lib.py new.py`, "agent cp new.py copy.py", "user rm copy.py"], false],
];

/** An `agent` runs a script, and a `command` is its line in plain sight. Gives what the person was told meanwhile. */
async function play(box, agent, acts) {
  const notices = [];
  for (const [, actor, line] of acts.map((act) => /(\w+) (.*)/.exec(act))) {
    if (actor === "agent") notices.push((await agent.runsScript(line)).notice);
    else if (actor === "command") await agent.calls(() => box.run(["sh", "-c", line]), line);
    else if (actor === "user") await box.run(["sh", "-ec", line]);
    else {
      const script = `git switch -qc side; ${line}; git commit -qam Theirs; git switch -q main`;
      await box.run(["sh", "-ec", script], { env: LONG_AGO });
    }
  }
  return notices.filter(Boolean);
}

for (const [acts, isOwn] of RENAMES) {
  sandboxTest(`a line keeps its owner across a rename: ${acts.join(", ")}`, async (box) => {
    await box.commit({ "lib.py": MODULE });
    const agent = await started(box);
    assert.deepEqual(await play(box, agent, acts), []);
    assert.match(box.read("new.py"), /eval/);
    assert.deepEqual(errors(await agent.stop()), isOwn ? ["new.py:13"] : []);
  });
}

const SUITE = ["a", "b", "c", "d"].map((name) => `def test_${name}():\n    assert ${name}()\n`).join("\n");
const drop = (name) => `sed -i '/^def test_${name}/,+1d' test_x.py`;
const [NOTE, UNHEAD, UNQUOTE] = ["echo '# note' >>", "sed -i /Copyright/d lib/a.py", `sed -i '/"""/d' doc.py`];
const [NOTED, RM, PATCH] = [`${NOTE} test_x.py`, "rm lock/a", "git diff > ../p; git checkout -q -- ."];
const LOOSEN = "sed -i /lock/d .aegis/rules/*/frozen.md";

/** Who does what, and what the stop gate then says. */
const REMOVALS = [
  [[`agent ${NOTED}`, `user ${drop("a")}`]],
  [[`mate ${drop("a")}`, `agent ${NOTED}`, "agent git rebase --autostash side"]],
  [[`mate ${drop("a")}`, `agent git merge --squash side; ${NOTED}`]],
  [[`user ${drop("a")}; git stash`, `agent ${NOTED}; git commit -qam note`, "agent git stash pop"]],
  [[`agent ${drop("a")}`, "agent git checkout -q -- .", `agent ${NOTED}`, `user ${drop("a")}`]],
  [[`user ${drop("a")}; ${RM}`, `agent ${PATCH}`, "agent git apply ../p"]],
  [[`user ${drop("a")}; ${RM}; git commit -qam less`, "agent git commit -q --amend -m fewer"]],
  [[`agent ${NOTE} lib/a.py; ${NOTE} doc.py`, `user ${UNHEAD}; ${UNQUOTE}`]],
  [[`agent ${NOTE} .aegis/rules/*/frozen.md`, `user ${LOOSEN}`]],
  [[`mate ${RM}; rm test_x.py`, "agent git merge --squash side"]],
  [[`mate ${RM}; rm test_x.py`, "agent git cherry-pick -n side"]],
  [[`mate ${RM}; rm test_x.py`, "command git restore --source side ."]],
  [[`agent ${drop("a")}`, `user ${NOTED}; ${drop("c")}`], /1 test: "test_a"/],
  [[`mate ${drop("c")}`, `agent ${drop("a")}`, "agent git rebase --autostash side"], /1 test: "test_a"/],
  [[`mate ${drop("c")}`, `agent git merge side; ${drop("a")}`], /1 test: "test_a"/],
  [[`agent ${drop("a")}; ${RM}; git stash`, `user git stash pop; ${NOTED}`], /lock\/a[^]*1 test: "test_a"/],
  [[`agent ${NOTED}`, "user printf 'def test_e():\\n    assert e\\n' >> test_x.py", `agent ${drop("e")}`], /"test_e"/],
  [[`agent ${drop("a")}`, `agent ${PATCH}`, "agent git apply ../p", `user ${NOTED}`], /"test_a"/],
  [[`agent ${RM}`, `agent ${PATCH}`, "agent git apply ../p"], /lock\/a/],
  [[`agent ${UNHEAD}; ${UNQUOTE}`, `user sed -i '1i x = 1' lib/a.py doc.py`], /doc\.py:2.*no-eval[^]*lib\/a.*header/],
  [["user echo 1 > lock/b; git add .; git commit -qm b; git branch old HEAD~", "agent git rm lock/b"], /lock\/b/],
];

for (const [acts, said] of REMOVALS) {
  sandboxTest(`a removal keeps its owner: ${acts.join(", ")}`, async (box) => {
    await box.commit({
      ...rule("frozen", { protect: ["LICENSE", "lock/**"] }),
      ...rule("header", { target_paths: ["lib/**"], require_text: ["Copyright"] }),
      "test_x.py": SUITE,
      "lib/a.py": "# Copyright\na = 1\n",
      "doc.py": '"""\neval(u)\n"""\nb = 1\n',
      "lock/a": "1\n",
    });
    const agent = await started(box);
    await play(box, agent, acts);
    const { verdict, text } = await agent.stop();
    assert.match(text, said ?? /^$/);
    assert.equal(verdict, said ? "continue" : "pass");
  });
}

sandboxTest("an edit stays the agent's when the user renames its folder", async (box) => {
  const agent = await started(box);
  await agent.write("lib/a.py", MODULE);
  box.write({ "lib/a.py": `${MODULE}eval(x)\n` });
  await agent.calls({});
  await box.run(["sh", "-ec", "mv lib src; echo 'eval(mine)' >> src/a.py; git add -A; git commit -qm mv"]);
  assert.deepEqual(errors(await agent.stop()), ["src/a.py:13"]);
});

for (const flag of ["", "--squash"]) {
  sandboxTest(`what git subtree brings is its authors'${flag && ", also squashed"}`, async (box) => {
    const agent = await started(box);
    const theirs = (line) =>
      box.run(["sh", "-ec", `git init -q ../dep; cd ../dep; ${line} >> app.py; git add .; git commit -qm Theirs`], {
        env: LONG_AGO,
      });
    await theirs("echo 'eval(a)'");
    assert.deepEqual(await agent.runsScript(`git subtree add -P dep ../dep HEAD ${flag}`), SILENT);
    await theirs("echo 'eval(b)'");
    await agent.runsScript(`git subtree pull -P dep ../dep HEAD -m Pull ${flag} && echo 'eval(own)' >> dep/app.py`);
    assert.deepEqual(errors(await agent.stop()), ["dep/app.py:3"]);
  });
}

sandboxTest("the person is told once of the agent's errors that its turn leaves in a stash", async (box) => {
  const agent = await started(box, { "app.py": "eval(mine)\n" });
  await agent.calls({ "app.py": "eval(mine)\neval(x)\n", "new.py": "eval(y)\n" });
  await agent.runsScript("git stash -qu");
  const { verdict, notice } = await agent.stop();
  assert.equal(verdict, "pass");
  assert.match(notice, /in a stash that breaks these rules: no-eval at app\.py:2, no-eval at new\.py:1\.$/);
  await agent.prompt();
  await agent.calls({ "b.py": "x = 1\n" });
  assert.deepEqual(await agent.stop(), SILENT);
});

sandboxTest(
  "an old version that the agent writes again is its own, beside git steps that bring nothing",
  async (box) => {
    await box.commit({ ...NO_EVAL, "p.py": "eval(t)\n", "q.py": "" });
    await box.commit({ "p.py": "int(t)\n" });
    const steps = ["git switch -c k", "git stash && git stash pop", "git show --stat HEAD", "git restore q.py"];
    for (const [session_id, step] of steps.entries()) {
      await box.git("reset", "-q", "--hard");
      const agent = new Agent(box, { session_id: `s${session_id}` });
      await agent.start();
      const line = `sed -i s/int/eval/ p.py && ${step}`;
      assert.match((await agent.calls(() => box.run(["sh", "-c", line]), line)).text, /p\.py:1:1 error no-eval/, step);
    }
  },
);
