// Each story is one change, and every way in must give the same findings for it.
//
// `base` is on the remote's default `branch`, and `change` is made on a topic branch, working `from` a folder.
// `except` lists the ways in, by name or kind, that rightly differ: `why`, and their `findings` or whole `answer`.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { rule, sandboxTest } from "../support/sandbox.ts";
import { random } from "../support/tokens.ts";
import { verdictOn, WAYS_IN } from "../support/ways_in.ts";

function finding(severity) {
  return (rule, place, more = {}) => {
    const [path, line] = place.split(":");
    return { severity, rule, path, line, ...more };
  };
}

const error = finding("error");
const warning = finding("warning");
const note = finding("note");

function noSleep(keys = {}) {
  return rule("no-sleep", { target_paths: ["**/*.py"], forbid_ast: { calls: ["time.sleep"] }, ...keys });
}

function inPackage(files) {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`pkg/${path}`, text]));
}

function config(settings) {
  return { ".aegis/config.json": JSON.stringify({ v: 1, ...settings }) };
}

function baselineOf(rule, path, text) {
  const fp = createHash("sha256").update(`${rule}|${path}|${text}|0`).digest("hex");
  return { ".aegis/baseline.json": JSON.stringify({ v: 1, findings: [{ rule, path, fp }] }) };
}

const NO_EXIT = rule("no-exit", { forbid_ast: { calls: ["exit"] } });
const SLEEPS = "import time\ntime.sleep(1)\n";
const BROKEN_FILE = ".aegis/rules/traps/broken.md";

const NEVER_BASELINED = {
  ways: ["check --write-baseline"],
  why: "A baseline never covers a secret",
  findings: [],
};

function notMidTurn(findings = []) {
  return {
    ways: ["before an edit", "after a command"],
    why: "In the middle of a turn, what is missing may come next, so this is judged at the stop",
    findings,
  };
}

function deletedRule(branch) {
  const path = ".aegis/rules/invariants/no-sleep.md";
  const violation = error("no-sleep", "app.py:2");
  const weakening = warning("no-sleep", `${path}:1`);
  return {
    name: `a change that deletes a rule of ${branch}, and breaks it`,
    branch,
    base: noSleep(),
    change: { [path]: null, "app.py": SLEEPS },
    findings: [violation, weakening],
    except: [
      {
        ways: ["check --ci"],
        why: "A weakening is approved in review, so only CI refuses it",
        findings: [violation, error("no-sleep", `${path}:1`)],
      },
      { ways: ["survey"], why: "A survey has no before, so it sees no weakening", findings: [violation] },
      { ways: ["check FILE"], why: "It is shown app.py, and no deletion", findings: [violation] },
      notMidTurn([violation]),
      {
        ways: ["stop gate"],
        why: "No earlier hook has told the agent of the weakening",
        answer: verdictOn([violation, weakening]),
      },
    ],
  };
}

const STORIES = [
  {
    name: "a clean change",
    base: noSleep(),
    change: { "app.py": "import time\nnow = time.time()\n" },
    findings: [],
  },
  {
    name: "a call ban",
    base: noSleep(),
    change: { "app.py": "from time import sleep as nap\n\nnap(1)\n" },
    findings: [error("no-sleep", "app.py:3")],
  },
  {
    name: "a text ban",
    base: rule("no-lorem", { target_paths: ["**/*.txt"], forbid_text: ["lorem ipsum"] }),
    change: { "docs/intro.txt": "Welcome\nlorem ipsum\n" },
    findings: [error("no-lorem", "docs/intro.txt:2")],
  },
  {
    name: "an allow comment, which covers one of two calls",
    base: noSleep(),
    change: { "app.py": "import time\ntime.sleep(1)  # aegis: allow[no-sleep] the device is slow\ntime.sleep(2)\n" },
    findings: [error("no-sleep", "app.py:3")],
  },
  {
    name: "a `scope: new` rule, with old code",
    base: { ...noSleep({ scope: "new" }), "app.py": SLEEPS },
    change: { "app.py": `${SLEEPS}time.sleep(2)\n` },
    findings: [error("no-sleep", "app.py:3")],
    except: [
      {
        ways: ["check FILE"],
        why: "Whoever names a file is told of its old code too",
        findings: [note("no-sleep", "app.py:2"), error("no-sleep", "app.py:3")],
      },
      {
        ways: ["survey"],
        why: "A survey has no before, so all code is old",
        findings: [note("no-sleep", "app.py:2"), note("no-sleep", "app.py:3")],
      },
    ],
  },
  {
    name: "a security rule",
    base: noSleep(),
    change: { "app.py": "import pickle\nuser = pickle.loads(body)\n" },
    findings: [error("sec-py-pickle-loads", "app.py:2")],
  },
  {
    name: "a secret",
    base: noSleep(),
    change: { "deploy.ini": `[github]\ntoken = ghp_${random(36)}\n` },
    findings: [error("github-pat", "deploy.ini:2")],
    except: [NEVER_BASELINED],
  },
  {
    name: "a rule that is not reviewed yet",
    base: config({}),
    change: { ...noSleep(), "app.py": SLEEPS },
    findings: [warning("no-sleep", "app.py:2")],
  },
  {
    name: "a package's rule, from the package's folder",
    base: { ...config({}), ...inPackage(noSleep()) },
    from: "pkg",
    change: { "pkg/app.py": SLEEPS, "tool.py": SLEEPS },
    findings: [error("no-sleep", "pkg/app.py:2")],
  },
  {
    name: "a broken rule file, beside a sound one",
    base: noSleep(),
    change: { [BROKEN_FILE]: "---\nid: broken\ntargetPaths: [src]\n---\nTake care.\n", "app.py": SLEEPS },
    findings: [error("broken", `${BROKEN_FILE}:3`), error("no-sleep", "app.py:2")],
    except: [
      {
        ways: ["before an edit", "after a command"],
        why: "A broken rule must not stop all work, so until it stops the agent is told only once, in other words",
        findings: [error("no-sleep", "app.py:2")],
      },
      {
        ways: ["check --write-baseline"],
        why: "The baseline would lack the broken rule's findings",
        answer: { refusedFor: BROKEN_FILE },
      },
    ],
  },
  {
    name: "a banned name in code that does not parse",
    base: noSleep(),
    change: { "app.py": "import time\nwhile (:\n    time.sleep(1\n" },
    findings: [error("no-sleep", "app.py:3", { check: "unverified" })],
    except: [{
      ways: ["before an edit"],
      why: "An agent edits in steps, and the code between two of them need not parse",
      findings: [warning("no-sleep", "app.py:3")],
    }],
  },
  {
    name: "observing",
    base: { ...noSleep(), ...config({ observe: true }) },
    change: { "app.py": SLEEPS },
    findings: [warning("no-sleep", "app.py:2")],
  },
  {
    name: "a baselined finding, beside a new one",
    base: { ...noSleep(), ...baselineOf("forbid_ast:no-sleep", "app.py", "time.sleep(1)"), "app.py": SLEEPS },
    change: { "app.py": `${SLEEPS}time.sleep(2)\n` },
    findings: [error("no-sleep", "app.py:3")],
  },
  {
    name: "a default branch called develop, and a rule that is not on it yet",
    branch: "develop",
    base: noSleep(),
    change: { ...NO_EXIT, "app.py": `${SLEEPS}exit()\n` },
    findings: [error("no-sleep", "app.py:2"), warning("no-exit", "app.py:3")],
  },
  {
    name: "a default branch called develop, with no origin/HEAD",
    branch: "develop",
    hasRemoteHead: false,
    base: noSleep(),
    change: { ...NO_EXIT, "app.py": `${SLEEPS}exit()\n` },
    findings: [error("no-sleep", "app.py:2"), warning("no-exit", "app.py:3")],
  },
  {
    name: "a root rule, from a package's folder",
    base: { ...noSleep(), ...inPackage(NO_EXIT) },
    from: "pkg",
    change: { "pkg/app.py": SLEEPS },
    findings: [error("no-sleep", "pkg/app.py:2")],
  },
  {
    name: "a skill without frontmatter",
    base: config({ checks: { agent_setup: "error" } }),
    change: { ".claude/skills/deploy/SKILL.md": "# Deploy\n\nRun the deployment.\n" },
    findings: [error("agent_skills", ".claude/skills/deploy/SKILL.md:1")],
    except: [notMidTurn(), {
      ways: ["check --write-baseline"],
      why: "A baseline's entry names the built-in check, and not its part",
      findings: [error("agent_setup", ".claude/skills/deploy/SKILL.md:1")],
    }],
  },
  {
    name: "a deleted file that an instruction links to",
    base: {
      ...config({ checks: { agent_setup: "error" } }),
      "AGENTS.md": "Read [this](guide.md).\n",
      "guide.md": "Hi\n",
    },
    change: { "guide.md": null, "app.py": "total = 1\n" },
    findings: [error("agent_instructions", "AGENTS.md:1")],
    except: [notMidTurn(), { ways: ["check FILE"], why: "It is shown app.py, and no deletion", findings: [] }, {
      ways: ["check --write-baseline"],
      why: "A baseline's entry names the built-in check, and not its part",
      findings: [error("agent_setup", "AGENTS.md:1")],
    }],
  },
  {
    name: "an invalid policy",
    base: config({}),
    change: { ".aegis/policy.json": '{"v": 1, "profile": {}}\n' },
    findings: [error("policy", ".aegis/policy.json:1")],
    except: [notMidTurn(), {
      ways: ["check --write-baseline"],
      why: "An invalid policy denies every tool call, so it is no old code to live with",
      findings: [],
    }],
  },
  deletedRule("main"),
  { ...deletedRule("develop"), hasRemoteHead: false },
];

const DEFAULTS = { branch: "main", hasRemoteHead: true, from: ".", except: [] };

const isMeant = (way, names) => names.includes(way.name) || names.includes(way.kind);

function expectedAnswer(story, way) {
  const { answer, findings } = story.except.find(({ ways }) => isMeant(way, ways)) ?? story;
  return answer ?? (way.shows ?? verdictOn)(findings);
}

async function publishBase(box, { base, branch, hasRemoteHead }) {
  await box.git("switch", "-qc", branch);
  await box.commit({ "README.md": "# App\n", ...base });
  await box.git("init", "-q", "--bare", "-b", branch, `${box.base}/origin.git`);
  await box.git("remote", "add", "origin", `${box.base}/origin.git`);
  await box.git("push", "-q", "origin", branch);
  if (hasRemoteHead) await box.git("remote", "set-head", "origin", branch);
  const installed = await box.aegis("hook", "install", "--yes");
  assert.equal(installed.code, 0, installed.output);
}

async function startTopicBranch(box, { branch }) {
  await box.git("checkout", "-qf", "--no-track", "-B", "topic", `origin/${branch}`);
  await box.git("clean", "-qfd");
}

for (const row of STORIES) {
  const story = { ...DEFAULTS, ...row };
  sandboxTest(`every way in agrees on ${story.name}`, async (box, context) => {
    await publishBase(box, story);
    let made;
    for (const [index, way] of WAYS_IN.entries()) {
      if (!way.given || way.given !== WAYS_IN[index - 1]?.given) {
        await startTopicBranch(box, story);
        made = await way.given?.(box, story);
      }
      await context.step(way.name, async () => {
        assert.deepEqual(await way.ask(box, story, made), expectedAnswer(story, way));
      });
    }
  });
}

Deno.test("each exception names ways in that exist, and says why they differ", () => {
  for (const { name, except = [] } of STORIES) {
    for (const { ways, why } of except) {
      assert.ok(why, `${name}: an exception has no reason`);
      assert.deepEqual(ways.filter((one) => !WAYS_IN.some((way) => isMeant(way, [one]))), [], name);
    }
  }
});
