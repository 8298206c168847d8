// The catalogue of stored files, held to the manual and to what Aegis really writes.
import assert from "node:assert/strict";
import { STORED_FILES } from "../../src/repo/stored_files.ts";
import { listFiles } from "../../src/system/files.ts";
import { Agent } from "../support/agent.ts";
import { PROJECT } from "../support/sandbox.ts";
import { storedTest } from "../support/stored.ts";

const AREAS = {
  project: ".aegis/",
  repository: ".git/aegis/",
  ledger: ".git/aegis/ledger/root/",
  state: ".git/aegis/agents/root/",
  home: "~/.aegis/",
};

const CATALOGUE = Object.entries(STORED_FILES).flatMap(([area, files]) =>
  Object.values(files).map((file) => ({ ...file, path: AREAS[area] + file.path }))
);

/** A folder covers what is below it, and `*` any text. */
function covers(place, path) {
  const source = place.replace(/\/$/, "/*").replaceAll(".", "\\.").replaceAll("*", ".*");
  return new RegExp(`^${source}$`).test(path);
}

Deno.test("the manual lists every stored file, and no other", () => {
  const [, section] = /## What it stores\n([^]*?)\n## /.exec(Deno.readTextFileSync(`${PROJECT}/docs/security.md`));
  const firstCells = section.match(/^\|[^|]*/gm).join("");
  const listed = [...firstCells.matchAll(/`([^`]+)`/g)].map(([, place]) => place);
  const paths = CATALOGUE.map(({ path }) => path);
  assert.deepEqual(paths.filter((path) => !listed.some((place) => covers(place, path))), []);
  assert.deepEqual(listed.filter((place) => !paths.some((path) => covers(place, path))), []);
  assert.deepEqual(listed.filter((place) => /aegis\/$/.test(place)), [], "a whole area hides what is added to it");
});

/** Of a JSON file, or of each row. None for a file that holds neither. */
function versionsIn(text) {
  for (const documents of [[text], text.trim().split("\n")]) {
    try {
      return documents.map((document) => JSON.parse(document).v);
    } catch {
      // Try it as rows.
    }
  }
  return [];
}

storedTest("every file that Aegis writes is in the catalogue, with its format's version", async (box) => {
  box.write({ [`${box.home}/.cursor/mcp.json`]: "{}" });
  assert.equal((await box.aegis("init", "--yes", "--host", "cursor")).code, 0);
  const agent = new Agent(box);
  await agent.start();
  await box.aegis("scan", "a.js", { env: { CODEX_SESSION_ID: "session" } });
  assert.equal((await agent.write("a.js", "eval(text);\n")).verdict, "deny");
  await box.aegis("hook", "run", "no-such-event", { stdin: "" });
  for (const command of [["check"], ["sync", "--yes"], ["log", "checkpoint"]]) await box.aegis(...command);

  const folders = {
    ".aegis": box.path(".aegis"),
    ".git/aegis": box.path(".git/aegis"),
    "~/.aegis": `${box.home}/.aegis`,
  };
  const met = new Set();
  for (const [shown, folder] of Object.entries(folders)) {
    for (const name of listFiles(folder)) {
      const entry = CATALOGUE.find(({ path }) => covers(path, `${shown}/${name}`));
      assert.ok(entry, `${shown}/${name} is not in the catalogue`);
      met.add(entry);
      for (const version of entry.version ? versionsIn(box.read(`${folder}/${name}`)) : []) {
        assert.equal(version, entry.version, `${shown}/${name}`);
      }
    }
  }
  assert.ok(met.size >= 25, `only ${met.size} kinds of file were written`);
});
