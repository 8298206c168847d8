import assert from "node:assert/strict";
import { compiledEagerly } from "../../scripts/eager.ts";

const MODULE = `
const early = twice(2);
function twice(n) { return n * 2; }
function once() { once = () => "again"; return "first"; }
async function* letters() { yield* ["a"].map((letter) => \`\${letter}\${(() => "b")()}\`); }
class Box { field = () => this.size; get size() { return 3; } method() { return function () { return 4; }; } }
const object = { early, get five() { return 5; }, six() { return 6; }, seven: function () { return 7; } };
const { eight = () => 8 } = {};
const results = [object.early, twice.name, once(), once(), (await letters().next()).value, new Box().field(),
  new Box().method()(), object.five, object.six(), object.seven(), eight()];
export { results };`;

Deno.test("eager compilation puts functions in parentheses, and changes nothing that they do", async () => {
  const eager = compiledEagerly(MODULE);
  assert.match(eager, /^var twice=\(function \(n\)/);
  assert.ok(eager.includes("field = (() => this.size);"));
  assert.ok(eager.includes("static{this.prototype.method=(function()"));
  const { results } = await import(`data:text/javascript,${encodeURIComponent(eager)}`);
  assert.deepEqual(results, [4, "twice", "first", "again", "ab", 3, 4, 5, 6, 7, 8]);
});
