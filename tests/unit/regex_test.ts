import assert from "node:assert/strict";
import * as fc from "fast-check";
import { findMatches, hasMatch, regexProblem } from "../../src/system/regex.ts";
import { mayMatchRegex } from "../../src/system/regex_filter.ts";

const UNFILTERED = { admits: () => true, isWithinLines: false };

const PIECES = String
  .raw`a b k K s ab é 😀 1 - ] } { , . ^ $ | ( ) (?: (?i: (?s: (?-m: (?P<n> (?i) (?s) (?-i) (?U) * + ? *?
  {2} {0} {1,2} {2,} {,2} {01} \b \B \d \D \s \S \w \W \n \r \t \. \- \\ \A \z \x61 \x{e9} \141 \pL \p{Lu} \Qa.\E
  [ab] [^a] [a-c] [^\s] [\d-] []a] [^]a] [a\]] [\w-a] [\t-a] [^\x00-\x7f] [[:alpha:]] [\S] [\pL-]`.split(/\s+/);
const LETTERS = [..."aaabbkKKsſSéÉ😀1-.]{},\\ \t\n\n\v\u2028", "\r\n", "\r"];

const joined = (parts, maxLength) => fc.array(fc.constantFrom(...parts), { maxLength }).map((some) => some.join(""));

Deno.test("the filter never changes a result", async () => {
  const regexes = joined(PIECES, 6).filter((regex) => !regexProblem(regex));
  await fc.assert(
    fc.property(regexes, fc.array(joined(LETTERS, 10), { minLength: 10, maxLength: 10 }), (regex, texts) => {
      for (const text of texts) {
        assert.deepEqual(findMatches(regex, text), findMatches(regex, text, UNFILTERED));
        assert.ok(mayMatchRegex(regex, text) || !hasMatch(regex, text));
      }
    }),
    { numRuns: 3000 },
  );
});

Deno.test("the filter rules texts out, with or without a literal", () => {
  const cases = [
    [String.raw`#\s*noqa`, "# nothing"],
    ["(?i)todo|fixme", "done"],
    [String.raw`\d{3}-\d{4}`, "12-3456"],
    ["^.{81,}$", "short\nlines\n"],
    [String.raw`[ \t]+$`, "a b\r\n"],
    [String.raw`[^\x00-\x7f]`, "plain"],
  ];
  assert.deepEqual(cases.filter(([regex, text]) => mayMatchRegex(regex, text)), []);
});

Deno.test("offsets are those of the text as written, whatever its line ends", () => {
  const text = "a\r\nxb\r\n\r\nb\rb";
  assert.deepEqual(findMatches("b$", text).map(({ start, end }) => [start, end]), [[4, 5], [9, 10], [11, 12]]);
  assert.deepEqual(findMatches(String.raw`a\nx`, text), [{ start: 0, end: 4 }]);
  assert.equal(findMatches(String.raw`\r\n`, text).length, 3);
});
