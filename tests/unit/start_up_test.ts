// What a hook loads before it does any work. Heavy libraries belong behind a dynamic import().
import assert from "node:assert/strict";
import * as esbuild from "esbuild";
import { bundle, librariesIn } from "../../scripts/bundle.ts";
import { FRONT } from "../../scripts/groups.ts";
import { DIST } from "../../scripts/project.ts";

/** `main.ts` holds `hook run` and the guard up to the point where edits and commands part. */
const EDIT_HOOK = [
  "main.ts",
  "src/app/hook/edits.ts",
  "src/app/hook/recording.ts",
];
const SHELL_HOOK = [
  "src/features/shell_guard/judge.ts",
  "src/features/shell_guard/families/deletes.ts",
  "src/features/shell_guard/families/git.ts",
];
const FAST_ENTRIES = [...EDIT_HOOK, "src/app/hook/after_tool.ts", "src/cli/commands/check.ts"];
/** Any other library counts as heavy, until its cost at start-up has been measured. */
const LIGHT_LIBRARIES = ["pathe", "@noble/hashes", "get-east-asian-width", "picomatch", "@exodus/bytes"];

async function bundledChunks(plugins = []) {
  try {
    return (await bundle(DIST, plugins)).metafile.outputs;
  } finally {
    await esbuild.stop();
  }
}

/** The chunks and external modules that importing `entries` loads. */
function loadedBy(chunks, entries) {
  const loaded = new Set(entries.map((entry) => {
    const start = Object.keys(chunks).find((path) => chunks[path].entryPoint === entry + FRONT);
    assert.ok(start, `${entry} has no chunk of its own`);
    return start;
  }));
  for (const chunk of loaded) {
    for (const { path, kind } of chunks[chunk]?.imports ?? []) if (kind === "import-statement") loaded.add(path);
  }
  return [...loaded];
}

function heavyLibraries(chunks, entry) {
  const libraries = loadedBy(chunks, [entry]).flatMap((path) => chunks[path] ? librariesIn(chunks[path]) : path);
  return [...new Set(libraries)].filter((library) => !LIGHT_LIBRARIES.includes(library)).sort();
}

/** Adds `code` to a module that every command imports. */
function planted(code) {
  const load = ({ path }) => ({ contents: `${Deno.readTextFileSync(path)}\n${code}`, loader: "ts" });
  return { name: "plant", setup: (build) => build.onLoad({ filter: /src.cli.command\.ts$/ }, load) };
}

Deno.test("the hooks and `check` pull in no heavy library, and an edit loads few chunks", async () => {
  const chunks = await bundledChunks();
  for (const entry of FAST_ENTRIES) assert.deepEqual(heavyLibraries(chunks, entry), [], entry);
  const loaded = loadedBy(chunks, EDIT_HOOK);
  assert.ok(loaded.length <= EDIT_HOOK.length + 6, loaded.join());
  const holdsEngine = (path) => "src/engine/engine.ts" in chunks[path].inputs;
  assert.ok(loaded.some(holdsEngine));
  assert.ok(!loadedBy(chunks, SHELL_HOOK).some(holdsEngine), "a command needs no engine");
  assert.deepEqual(heavyLibraries(chunks, "src/features/shell_guard/judge.ts"), [], "a plain line needs no parser");
});

Deno.test("a static import of a heavy library is found, and a dynamic one is spared", async () => {
  const chunks = await bundledChunks([planted(`
    import "node:crypto";
    import { parse as parseYaml } from "yaml";
    globalThis.planted = [parseYaml, () => import("zod")];
  `)]);
  assert.deepEqual(heavyLibraries(chunks, "main.ts"), ["node:crypto", "yaml"]);
});
