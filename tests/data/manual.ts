// What tests/e2e/examples_test.ts needs to know about each page of the manual.
import { Agent } from "../support/agent.ts";
import { testedRepository } from "../support/receipts.ts";
import { succeeds } from "../support/release.ts";
import { NO_EVAL, rule } from "../support/sandbox.ts";

const HOOK_MANAGERS = ["tests/ecosystem/hook_managers_test.ts", "runs both hooks, set up by"];

/** Blocks by page and first words, each with the file and name of the test that covers it, or else a reason. */
export const NOT_RUN_HERE = [
  { page: "README.md", starts: "scripts/aegis check --all", testedBy: [".ci/run", "This repository's own rules"] },
  { page: "docs/contributing.md", starts: "scripts/deno task compile", testedBy: [".ci/run", "tests on the executable"] },
  { page: "docs/install.md", starts: "sh scripts/install.sh", testedBy: ["tests/ecosystem/install_git_test.ts", "a file:// git URL"] },
  { page: "docs/install.md", starts: "curl", testedBy: ["tests/unit/install_test.ts", "the piped installer"] },
  { page: "docs/install.md", starts: "npm install", testedBy: ["tests/ecosystem/release_test.ts", "the npm packages install"] },
  { page: "docs/setup.md", starts: "# .pre-commit-config.yaml", testedBy: HOOK_MANAGERS },
  { page: "docs/setup.md", starts: "# lefthook.yml", testedBy: HOOK_MANAGERS },
  { page: "docs/setup.md", starts: "# .husky/", testedBy: HOOK_MANAGERS },
  { page: "docs/authority.md", starts: '{ "session"', testedBy: ["tests/ecosystem/bubblewrap_test.ts", "in bubblewrap"] },
  { page: "docs/sdk.md", starts: "import", testedBy: ["tests/unit/sdk_test.ts", "the examples in docs/sdk.md"] },
  { page: "docs/sdk.md", starts: "deno run", testedBy: ["tests/unit/sdk_test.ts", "the examples in docs/sdk.md"] },
  { page: "docs/ci.md", starts: "aegis:", reason: "It needs GitLab, and the page says that it has not been run." },
  { page: "docs/architecture.md", starts: "way in", reason: "It is a diagram." },
];

const PASSPHRASE = "correct horse battery";

/** What the person at the terminal types. */
export const ANSWERS = [
  [/\[y\/N\] $/, "y"],
  [/(assphrase|Once more): $/, PASSPHRASE],
  [/Value: $/, "a-made-up-token"],
];

/** A program that stands for an agent, a model or an account. */
function standIn(box, name, script = "") {
  Deno.writeTextFileSync(`${box.bin}/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return `${box.bin}/${name}`;
}

/** Where a page starts, unless `PREPARE` says otherwise. */
export async function startProject(box, files = {}, flags = []) {
  await succeeds(box.aegis("init", "--yes", ...flags));
  await box.commit({ "app.py": "total = 1\n", ...files });
}

async function withClaude(box, files = {}) {
  standIn(box, "claude");
  await startProject(box, files, ["--host", "claude-code", "--all-tools"]);
}

const emptyRepository = () => {};

/** By page. A function may return the real value of each placeholder in the page's blocks. */
export const PREPARE = {
  "README.md": emptyRepository,
  "docs/setup.md": emptyRepository,
  "docs/recipes.md": emptyRepository,
  "docs/authority.md": withClaude,

  async "docs/agents.md"(box) {
    standIn(box, "claude");
    await startProject(box);
    const { text } = await new Agent(box).write("app.py", "total = eval(text)\n");
    return { "3fa9c1": /aegis allow (\w+)/.exec(text)[1] };
  },

  async "docs/audit.md"(box) {
    const instructions = "Run the tests before you finish.\n";
    await startProject(box, { [`${box.home}/src/a/AGENTS.md`]: instructions, [`${box.home}/src/b/AGENTS.md`]: instructions });
    await box.addRemote();
  },

  "docs/credit.md": (box) => testedRepository(box).then(() => box.write({ "notes.js": "export const a = 1;\n" })),

  async "docs/evidence.md"(box) {
    await startProject(box, { "draft.md": Object.values(rule("draft", { forbid_text: ["total"] }))[0] });
    await box.git("tag", "v2.0");
    await box.commit({ "app.py": `${"\n".repeat(11)}total = eval(text)\n` });
  },

  "docs/from-python.md": (box) =>
    box.commit({ ".aegis/rules/walls/no-eval.md": Object.values(NO_EVAL)[0].replace('"invariant"', '"wall"') }),

  async "docs/importing.md"(box) {
    await startProject(box, { "CLAUDE.md": "- Never use `console.log`.\n", "app.js": "console.log(1);\n" });
    await box.git("clone", "-q", ".", "../other");
  },

  async "docs/lanes.md"(box) {
    await startProject(box, { "src/api/a.py": "from db import b\n", "src/db/b.py": "" });
    await box.git("switch", "-qc", "api");
    await box.commit({ "src/api/c.py": "" });
  },

  async "docs/model-review.md"(box) {
    await startProject(box, { "PLAN.md": "Add the totals.\n" });
    await box.addRemote();
    await box.commit({ "app.py": "total = 2\n" });
    const reply = `read -r _ task _; [ "$task" = predict ] && echo '{"risks": []}' || echo '{"defects": [], "ruled_out": []}'`;
    box.env.AEGIS_LLM_CMD = standIn(box, "ask-model", reply);
    return { "/path/to/ask-model": box.env.AEGIS_LLM_CMD };
  },

  async "docs/predicates.md"(box) {
    const frozen = rule("frozen-migrations", { protect: [{ paths: ["migrations/**"], actions: ["modify"] }] });
    await startProject(box, { ...frozen, "migrations/1.sql": "-- Frist\n" });
    await box.stage({ "migrations/1.sql": "-- First\n" });
  },

  async "docs/secrets.md"(box) {
    standIn(box, "pass", `echo '${PASSPHRASE}'`);
    standIn(box, "gh", "echo another-made-up-token");
    await withClaude(box, { "task.md": "Say hello.\n" });
  },

  async "docs/undo.md"(box) {
    await startProject(box);
    await new Agent(box).calls({ "src/app.py": "total = 2\n" });
    return { "3fa9c1": (await box.json("undo")).points[0].id };
  },
};
