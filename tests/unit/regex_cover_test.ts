// What is proved about two regexes, held against the matcher that checks use.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { findMatches, hasMatch, regexProblem } from "../../src/system/regex.ts";
import { coversMatches, coversRegex, gainsOnlyWords } from "../../src/system/regex_cover.ts";

const r = String.raw;

const STRICTER = [
  [r`\bfoo\b`, r`\b(foo|bar)\b`],
  [r`(?i)\b(foo|bar)\b`, r`(?i)\b(?:baz|bar|foo)\b`],
  [r`a(b(c|d)+|e)*f`, r`a(b(c|d|x)+|y|e)*f`],
  [r`console\.(log|warn)\s*\(`, r`console\.(log|info|warn)\s*\(`],
  [r`^\s*import\s+(foo|bar)\b`, r`^\s*import\s+(foo|api|pickle|bar)\b`],
  [r`#\s*(noqa|type:\s*ignore)`, r`#\s*(noqa|type:\s*ignore|nosec)`],
  [r`(token|key)="[^"\n]+"`, r`(token|secret|key)="[^"\n]+"`],
  [r`\bfoo\(`, "foo"],
  ["color", "colou?r"],
  ["todo", "(?i)todo"],
  [r`v[1-3]\d{4}!`, r`v[0-9]\d{2,}!`],
  ["foo|bar", "foo", "bar"],
];

const NOT_PROVED = [
  ["a[^b]", "a[^bc]"],
  ["a[^b]", "(?i)a[^b]"],
  ["a[|]b", "a[|]bc"],
  [r`a\|b`, r`a\\|bc`],
  [r`\Qa|b`, r`\Qa|b|c`],
  ["^a", "b(?-m)|^a"],
  ["(?i)a|b", "b|(?i)a"],
  ["foo$", r`foo$|\r\r`],
];

/** Each still matches, but one long match can stand in for all the rest. */
const HIDING = [
  ["foo", r`foo|package[\s\S]*`],
  ["foo", r`bar\s+.*|foo`],
  ["(foo|bar)[^;]*;", "(foo|bar|baz)[^;]*;"],
];

Deno.test("ordinary stricter edits of a regex are proved, and look-alikes are not", () => {
  const verdicts = ([before, ...after]) => [coversRegex(before, after), coversMatches(before, after)];
  for (const edit of STRICTER) assert.deepEqual(verdicts(edit), [true, true], edit.join(" to "));
  for (const edit of NOT_PROVED) assert.deepEqual(verdicts(edit), [false, false], edit.join(" to "));
  for (const edit of HIDING) assert.deepEqual(verdicts(edit), [true, false], edit.join(" to "));
});

Deno.test("one more word in a group is told from an alternative that reaches further", () => {
  const edits = (word) =>
    [
      r`(TODO|FIXME@)\s*:.*`,
      r`(?i)(password|secret@)\s*=\s*"[^"]+"`,
      r`\b(var|let@)\s+\w+`,
      r`console\.(log|debug@)\([^)]*\)`,
      r`^\s*<(font|center@)[^>]*>`,
    ].map((regex) => gainsOnlyWords(regex.replace("@", ""), [regex.replace("@", word)]));
  for (const word of ["|info", "|a|api[_-]?keys?"]) assert.ok(edits(word).every(Boolean), word);
  for (const word of [r`|x[\s\S]*`, r`|x\s+y`, "s"]) assert.ok(!edits(word).some(Boolean), word);
});

Deno.test("a regex that is proved to cover another loses no match, and no line", async () => {
  const token = fc.constantFrom(
    ..."aaabbbA |||.^$?*+",
    ...r`(a|b) (ab|b)+ (?:a| )* (?i) (?s) (?-m) (?i:a) \b \s \s* \s+ \n \r \S [ab] [^a] [^a\n] {2} {0,2} *? \z`.split(
      / (?!\))/,
    ),
  );
  const tokens = (maxLength) => fc.array(token, { maxLength }).map((parts) => parts.join(""));
  const frame = fc.constantFrom((all) => all, (all) => r`^\s*(${all})`, (all) => r`\b(${all})`, (all) => `(${all})+b`);
  const edit = fc.constantFrom(
    (old, added) => `${old}|${added}`,
    (old, added) => `${added}|${old}`,
    (_old, added) => added,
    (old, added) => old + added,
  );
  const texts = await fc.sample(fc.string({ unit: fc.constantFrom(..."aabbA \n\n", "\r\n"), maxLength: 10 }), {
    seed: 1,
    numRuns: 60,
  });
  const linesOf = (regex, text) => findMatches(regex, text).map(({ start }) => text.slice(0, start).split("\n").length);
  const proved = { matches: 0, lines: 0 };
  await fc.assert(
    fc.property(frame, tokens(2), tokens(3), tokens(3), tokens(2), edit, (framed, head, old, added, tail, edited) => {
      const [before, after] = [old, edited(old, added)].map((middle) => framed(`${head}(${middle})${tail}`));
      if (before === after || regexProblem(before) || regexProblem(after) || !coversRegex(before, [after])) return;
      const keepsLines = coversMatches(before, [after]);
      proved.matches++;
      proved.lines += Number(keepsLines);
      for (const text of texts.filter((text) => hasMatch(before, text))) {
        const shown = JSON.stringify([before, after, text]);
        assert.ok(hasMatch(after, text), shown);
        const kept = linesOf(after, text);
        assert.ok(!keepsLines || linesOf(before, text).every((line) => kept.includes(line)), shown);
      }
    }),
    { seed: 15, numRuns: 2500 },
  );
  assert.ok(proved.matches > 500 && proved.lines > 300, JSON.stringify(proved));
});
