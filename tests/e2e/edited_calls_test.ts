// An edit of an old call is no new call, unless it adds the danger.
import assert from "node:assert/strict";
import { NO_EVAL, places, sandboxTest } from "../support/sandbox.ts";

const inRun = (...lines) => `import os, requests, subprocess\ndef run(ref, user):\n    ${lines.join("\n    ")}\n`;
const SHOW = 'subprocess.run(f"git show {ref}", shell=True)';

const OLD = {
  option: [inRun(SHOW), inRun(SHOW.replace("True", "True, timeout=user"))],
  text: [inRun(SHOW), inRun(SHOW.replace("show", "show --stat"))],
  renamed: [inRun(SHOW), inRun(SHOW).replaceAll("ref", "commit")],
  address: [inRun("requests.get(ref, verify=False)"), inRun("requests.get(ref + user, verify=False)")],
};
const NEW = {
  input: [inRun(SHOW), inRun(SHOW.replace("{ref}", "{ref} {user}"))],
  source: [inRun(SHOW), inRun(SHOW.replace("{ref}", "{user.text}"))],
  shell: [inRun("subprocess.run(ref)"), inRun("subprocess.run(ref, shell=True)")],
  constant: [inRun('os.system("ls")'), inRun('os.system("ls " + ref)')],
  second: [inRun(SHOW), inRun(SHOW, SHOW.replace("show", "log"))],
  elsewhere: [inRun(SHOW), inRun(SHOW.replace("show", "diff")).replace("def run", "def other")],
  uncommented: [inRun(`${SHOW}  # aegis: allow[sec-py-subprocess-shell] ours`), inRun(SHOW.replace("show", "tag"))],
};

sandboxTest("an edited call is new only if it gains the danger or an input", async (box) => {
  // Each has its own text, so that none can have moved from another file.
  const side = (index) =>
    Object.fromEntries(
      Object.entries({ ...OLD, ...NEW }).map(([name, texts]) => [`${name}.py`, texts[index].replaceAll("git", name)]),
    );
  await box.commit(side(0));
  await box.stage(side(1));
  const blocked = places(await box.json("check", "--hook")).map((place) => /(\w+)\.py/.exec(place)[1]);
  assert.deepEqual(blocked.sort(), Object.keys(NEW).sort());
});

sandboxTest("an edit under an allow comment is a new exception", async (box) => {
  const allowed = (call) => ({ "a.py": inRun(`${call}  # aegis: allow[sec-py-subprocess-shell] ours`) });
  await box.commit(allowed(SHOW));
  await box.stage(allowed(SHOW.replace("show", "push")));
  assert.deepEqual((await box.json("check", "--hook")).suppressed.map(({ is_new }) => is_new), [true]);
});

sandboxTest("a baseline entry follows its call through an edit, and after it", async (box) => {
  await box.commit({ ...NO_EVAL, "a.py": inRun("eval(ref)") });
  await box.aegis("check", "--write-baseline");
  await box.commit({});
  await box.stage({ "a.py": inRun("eval(ref, None)") });
  assert.deepEqual(places(await box.json("check", "--hook")), []);
  await box.commit({});
  assert.deepEqual(places(await box.json("check", "--all", "--rule", "no-eval")), []);
  await box.stage({ "a.py": inRun("eval(ref + user, None)") });
  assert.deepEqual(places(await box.json("check", "--hook")), ["no-eval a.py:3"]);
});
