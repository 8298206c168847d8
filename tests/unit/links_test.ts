import assert from "node:assert/strict";
import { linked } from "../../scripts/links.ts";

const CHUNKS = {
  "main.js": 'import"./ours.js";\nimport"./library.js";\nimport("./front.js");import("./renaming.js");',
  "front.js": 'import{a,b}from"./ours.js";\nimport"./other.js";\nexport{a,b};',
  "renaming.js": 'import{a2}from"./ours.js";\nexport{a2 as a};',
  "ours.js": "",
  "other.js": "",
  "library.js": "",
};

Deno.test("linking drops idle imports and chunks that only forward, and keeps effects and renamings", () => {
  const chunks = Object.entries(CHUNKS).map(([name, code]) => [name, { code, mayHaveEffects: name === "library.js" }]);
  const once = (name) => `((globalThis.aegisChunks??={})["${name}"]??=import(String("./${name}")));`;
  assert.equal(
    linked(new Map(chunks)).get("main.js"),
    `import"./library.js";\n${once("ours.js")}${once("renaming.js")}`,
  );
});
