// Bundles main.ts to dist/main.js, in lazy chunks, with the assets beside it.
import * as esbuild from "esbuild";
import { parseSecurityRules } from "../src/rules/parse.ts";
import { PARSED_SECURITY_RULES } from "../src/rules/security.ts";
import { listFiles, stat } from "../src/system/files.ts";
import { basename, dirname, join, relative } from "../src/system/paths.ts";
import grammars from "../wasm/manifest.json" with { type: "json" };
import { bundle, filesUnder, isBundled, librariesIn } from "./bundle.ts";
import { compiledEagerly } from "./eager.ts";
import { type Chunk, linked } from "./links.ts";
import { copy, DIST, exclusively, ROOT, TOOLS } from "./project.ts";

const STAGING = join(TOOLS, "dist");
/**
 * Those that a warm hook runs, none of which does anything by being loaded. Of the others, most functions are never
 * called, and are best left uncompiled.
 */
const HOOK_LIBRARIES = ["pathe", "@noble/hashes", "get-east-asian-width", "web-tree-sitter", "unbash", "@exodus/bytes"];

function copyAssets(): void {
  for (const [name, packagePath] of Object.entries(grammars)) {
    const source = join(ROOT, "node_modules", packagePath);
    copy(source, join(STAGING, "wasm", name));
    // Source that runs unbundled reads this copy, maybe right now: replace it whole.
    copy(source, join(STAGING, name));
    Deno.renameSync(join(STAGING, name), join(ROOT, "wasm", name));
  }
  for (const path of filesUnder("rules")) copy(join(ROOT, path), join(STAGING, path));
  Deno.writeTextFileSync(join(STAGING, PARSED_SECURITY_RULES), JSON.stringify(parseSecurityRules().rules));
}

async function writeChunks(): Promise<void> {
  const { outputFiles, metafile } = await bundle(STAGING);
  const chunks = new Map<string, Chunk>();
  for (const { path, text } of outputFiles) {
    const libraries = librariesIn(metafile.outputs[relative(ROOT, path)] ?? { inputs: {} });
    const isHot = libraries.every((library) => HOOK_LIBRARIES.includes(library));
    chunks.set(basename(path), { code: isHot ? compiledEagerly(text) : text, mayHaveEffects: !isHot });
  }
  for (const [name, code] of linked(chunks)) Deno.writeTextFileSync(join(STAGING, name), code);
}

/** Moves files one by one, main.js last, so that an Aegis running from dist/ never finds it half-built. */
function publish(): void {
  const built = listFiles(STAGING);
  for (const path of [...built.filter((path) => path !== "main.js"), "main.js"]) {
    Deno.mkdirSync(dirname(join(DIST, path)), { recursive: true });
    Deno.renameSync(join(STAGING, path), join(DIST, path));
  }
  for (const path of listFiles(DIST)) {
    if (isBundled(path) && !built.includes(path)) Deno.removeSync(join(DIST, path));
  }
}

async function build(): Promise<void> {
  if (stat(STAGING)) Deno.removeSync(STAGING, { recursive: true });
  const started = new Date();
  copyAssets();
  await writeChunks();
  // scripts/aegis compares the sources with this time, so an edit made during the build still counts as newer.
  Deno.utimeSync(join(STAGING, "main.js"), started, started);
  publish();
}

try {
  await exclusively("build", build);
} catch (error) {
  // esbuild has printed its own errors, with their source lines.
  if (!(error instanceof Error && "errors" in error)) throw error;
  Deno.exitCode = 1;
} finally {
  await esbuild.stop();
}
