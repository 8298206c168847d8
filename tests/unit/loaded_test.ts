// What each host loads by itself. The rows of Claude Code, Copilot CLI and opencode are what the real programs did.
import assert from "node:assert/strict";
import { findHost } from "../../src/hosts/hosts.ts";
import { instructionFiles, loadsOn } from "../../src/hosts/loaded.ts";
import { sandboxTest } from "../support/sandbox.ts";

const FILES = {
  "AGENTS.md": "ROOT_AGENTS @docs/more.md `@docs/quoted.md`",
  "docs/more.md": "IMPORTED",
  "docs/quoted.md": "QUOTED",
  "GEMINI.md": "GEMINI",
  ".claude/rules/all.md": "ALWAYS",
  ".claude/rules/top.md": '---\npaths: ["a/*.py"]\n---\nSHALLOW',
  ".cursor/rules/a.mdc": "---\nglobs: *.py\n---\nCURSOR",
  ".cursor/rules/asked.mdc": "---\ndescription: On request\n---\nASKED",
  ".github/instructions/a.instructions.md": '---\napplyTo: "a/**"\n---\nCOPILOT',
  "a/AGENTS.md": "A_AGENTS",
  "b/AGENTS.md": "B_AGENTS",
  "b/CLAUDE.md": "B_CLAUDE",
  "c/AGENTS.override.md": `C_OVERRIDE\n${"x".repeat(33_000)}\nPAST_THE_LIMIT`,
  "c/AGENTS.md": "C_AGENTS",
};

sandboxTest("each host loads its own files, at the start or with a file", async (box) => {
  box.write(FILES);
  const loaded = async (id, path, kind, start = ".") => {
    const host = findHost(id);
    const touched = loadsOn(host, { action: { kind, command: `cat ${path}` } }) ? [path] : [];
    const view = { host, startedIn: box.path(start), began: Infinity, touched, hasLoaded: () => false };
    const words = [];
    for (const file of instructionFiles(box.repo, [path], view)) {
      if (await file.isLoaded(true)) words.push(...file.text.match(/[A-Z_]{5,}/g));
    }
    return words.sort().join(" ");
  };
  const rows = [
    ["claude", "a/x.py", "read", ".", "ALWAYS A_AGENTS IMPORTED ROOT_AGENTS SHALLOW"],
    ["claude", "a/deep/x.py", "shell", ".", "ALWAYS A_AGENTS IMPORTED ROOT_AGENTS"],
    ["claude", "b/x.py", "edit", ".", "ALWAYS B_CLAUDE IMPORTED ROOT_AGENTS"],
    ["claude", "b/x.py", "other", ".", "ALWAYS IMPORTED ROOT_AGENTS"],
    ["claude", "b/x.py", "read", "../elsewhere", ""],
    ["codex", "a/x.py", "shell", ".", "ROOT_AGENTS"],
    ["codex", "c/x.py", "shell", "c", "C_OVERRIDE ROOT_AGENTS"],
    ["copilot", "a/x.py", "read", ".", "ALWAYS A_AGENTS COPILOT GEMINI IMPORTED ROOT_AGENTS SHALLOW"],
    ["copilot", "b/x.py", "shell", ".", "ALWAYS GEMINI IMPORTED ROOT_AGENTS"],
    ["opencode", "b/x.py", "read", ".", "B_AGENTS ROOT_AGENTS"],
    ["pi", "b/x.py", "read", ".", "ROOT_AGENTS"],
    ["cursor", "a/x.py", "read", ".", "A_AGENTS CURSOR ROOT_AGENTS"],
  ];
  for (const row of rows) assert.equal(await loaded(...row.slice(0, 4)), row[4], row.join());
  box.write({ "CLAUDE.md": "ROOT_CLAUDE" });
  assert.equal(await loaded("claude", "a/deep/x.py", "read"), "ALWAYS ROOT_CLAUDE");
}, { git: false });
