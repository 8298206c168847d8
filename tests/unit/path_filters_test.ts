// Two filters spare a hook the compiling of patterns. Neither may change an answer.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { atPlaces, placePattern } from "../../src/hosts/places.ts";
import { KIND_WORDS, KINDS } from "../../src/repo/path_kinds.ts";

function pathsOf(parts) {
  return fc.array(fc.constantFrom(...parts, "/", "/", ".", "_", "a"), { maxLength: 6, size: "max" })
    .map((chosen) => chosen.join(""));
}

Deno.test("every path of a kind holds one of that kind's words", async () => {
  for (const [kind, words] of Object.entries(KIND_WORDS)) {
    // The parts come from the patterns themselves, so a new one is tried too.
    const spelled = KINDS[kind].flatMap((sign) =>
      String(sign.source ?? "").replaceAll("\\", "").match(/[\w{-]+/g) ?? []
    );
    const parts = [...new Set(spelled)].flatMap((part) => [part, `${part}/`, `.${part}.`]);
    const samples = await fc.sample(pathsOf([...parts, "js"]), { numRuns: 20_000, seed: 1 });
    const matching = samples.filter((path) => KINDS[kind].some((sign) => sign.test(path)));
    assert.ok(matching.length > 0, kind);
    assert.deepEqual(matching.filter((path) => !words.some((word) => path.toLowerCase().includes(word))), [], kind);
  }
});

Deno.test("a list of places matches what its pattern matches", async () => {
  const places = ["AGENTS.md", ".x/**.md", "skills/*/run", ".y/*"];
  const samples = await fc.sample(pathsOf(["AGENTS.md", ".x/", ".md", "skills/a/", "run", ".y/"]), {
    numRuns: 5000,
    seed: 1,
  });
  const expected = samples.filter((path) => placePattern(places).test(path));
  assert.ok(expected.length > 100);
  assert.deepEqual(samples.filter(atPlaces(() => places).test), expected);
});
