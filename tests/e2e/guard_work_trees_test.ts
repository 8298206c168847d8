// Work keeps its owner across the work trees of one project.
import assert from "node:assert/strict";
import { Agent, SILENT } from "../support/agent.ts";
import { NO_EVAL, sandboxTest } from "../support/sandbox.ts";

const ADD = "git worktree add -q ../new -b new";
const WRITE = "echo 'eval(own)' >> app.py";

/** The agent's commands. The user has an uncommitted `eval` in the first line, and the agent may add a second. */
const SESSIONS = {
  "a stash popped in a new work tree": ["git stash -q", `${ADD} && cd ../new && git stash pop -q`],
  "a stash that no hook sees": [ADD, "git stash -q && git -C ../new stash pop -q"],
  "a commit checked out in a new work tree": [
    "git switch -qc new && git commit -qam Work && git switch -q main && git worktree add -q ../new new && cd ../new",
  ],
  "a commit merged in the same call": [ADD, "git commit -qam Work && cd ../new && git merge -q main"],
  "a copy": [ADD, "cat app.py > ../new/app.py && git checkout -q app.py"],
};

for (const [name, commands] of Object.entries(SESSIONS)) {
  for (const hasOwn of [false, true]) {
    sandboxTest(
      `${name} carries ${hasOwn ? "the agent's line as its own" : "the user's line as theirs"}`,
      async (box) => {
        await box.commit({ ...NO_EVAL, "app.py": "" });
        box.write({ "app.py": "eval(mine)\n" });
        const agent = new Agent(box);
        await agent.start();
        for (const line of [...hasOwn ? [WRITE] : [], ...commands]) {
          const { notice } = await agent.calls(
            async () => assert.equal((await box.run(["sh", "-c", line])).code, 0),
            line,
          );
          assert.equal(notice, undefined, line);
        }
        const reply = await agent.stop();
        if (!hasOwn) return assert.deepEqual(reply, SILENT);
        assert.match(reply.text, /app\.py:2:1 error/);
        assert.doesNotMatch(reply.text, /app\.py:1:1 error/);
      },
    );
  }
}

sandboxTest("a program is recorded in a work tree that its command names", async (box) => {
  await box.commit({ ...NO_EVAL, "app.py": "" });
  await box.run(["sh", "-c", ADD]);
  const agent = new Agent(box);
  const { text } = await agent.calls({ "../new/app.py": "eval(x)\n" }, `python3 -c 'write("../new/app.py")'`);
  assert.match(text, /app\.py:1:1 error/);
});

for (
  const [name, line] of Object.entries({
    "a glob": `for d in ../ne*; do (cd $d && ${WRITE}); done`,
    "git's list": `cd "$(git worktree list | tail -1 | cut -d' ' -f1)" && ${WRITE}`,
    "a computed path": `d=../$(git rev-parse --short HEAD); git worktree add -q $d -b more; cd $d && ${WRITE}`,
  })
) {
  sandboxTest(`a work tree that is reached by ${name} is checked`, async (box) => {
    await box.commit({ ...NO_EVAL, "app.py": "" });
    await box.run(["sh", "-c", ADD]);
    const agent = new Agent(box);
    await agent.start();
    assert.match((await agent.calls(() => box.run(["sh", "-c", line]), line)).text, /app\.py:1:1 error no-eval/);
  });
}

sandboxTest("a script is recorded in each work tree in which the session has worked", async (box) => {
  await box.commit({ ...NO_EVAL, "app.py": "" });
  await box.run(["sh", "-c", ADD]);
  const agent = new Agent(box);
  await agent.calls({}, "cd ../new && make");
  assert.match((await agent.runsScript(`cd ../new && ${WRITE}`)).text, /app\.py:1:1 error no-eval/);
});
