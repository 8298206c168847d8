// What is proved about policies, held against what they allow call by call.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Authority, profileNames, selectAuthority, termsOf } from "../../src/features/policy/authority.ts";
import { widenings } from "../../src/features/policy/comparison.ts";
import { GUARDS, TOOL_VERDICTS } from "../../src/features/policy/policy.ts";

const SETTINGS = { seed: 9, numRuns: 1500 };
const some = (...items) => fc.subarray(items, { maxLength: Math.min(2, items.length) });
const partly = (shape) => fc.record(shape, { requiredKeys: [] });
const cap = fc.integer({ min: 1, max: 3 });
const commands = some("git", "git push", "git log", "./make", "uv run pytest");

const GRANT = {
  paths: some("**", "docs/**", "docs/api/**", "*.md", "src/*.{ts,md}"),
  tools: fc.dictionary(
    fc.constantFrom("*", "edit", "shell", "Bash", "bash", "mcp__*", "mcp__a*", "mcp__a__x"),
    fc.constantFrom(...TOOL_VERDICTS),
    { maxKeys: 3 },
  ),
  commands: partly({ allow: commands, deny: commands }),
  secrets: some("a", "b"),
  ttl_s: cap,
  budgets: partly({ tool_calls: cap }),
  guards: partly({ scope: fc.boolean(), three_strikes: fc.boolean() }),
};
const PROFILE = {
  ...GRANT,
  who: partly({ users: some("ann", "bo"), where: fc.constantFrom("ci", "local") }),
  trigger: some("user", "event"),
};
const [grant, profile] = [partly(GRANT), partly(PROFILE)];

const PATHS = [undefined, "a.md", "a.ts", "docs/a.txt", "docs/api/a.md", "src/a.ts", "src/b/a.ts"];
const TOOLS = [["Edit", "edit"], ["Write", "edit"], ["Bash", "shell"], ["exec", "shell"], ["Read", "read"]]
  .concat(["mcp__a__x", "mcp__a__y", "mcp__b__x", "Web"].map((name) => [name, "other"]));
const COMMANDS = ["git", "git push", "git -C x push", "git log", "git log push", "make", "uv run pytest", "uv sync"];
const IDENTITIES = ["ann", "bo", "cy"].flatMap((user) =>
  [["local", "user"], ["ci", "user"], ["ci", "event"]].map(([where, trigger]) => ({ users: [user], where, trigger }))
);

function allowed(authority) {
  const within = (name) =>
    [1, 2, 3, 4].filter((use) => use <= (authority.cap(name)?.value ?? 4)).map((use) => name + use);
  return [
    ...PATHS.filter((path) => !authority.refusesEdit(path)).map((path) => `edit ${path}`),
    ...TOOLS.flatMap((tool) =>
      TOOL_VERDICTS.slice(TOOL_VERDICTS.indexOf(authority.toolVerdict(...tool).verdict)).map((one) => `${one} ${tool}`)
    ),
    ...COMMANDS.filter((command) => !authority.refusesCommand([command.split(" ")], false)),
    ...authority.secrets.map((name) => `secret ${name}`),
    ...["ttl_s", "tool_calls"].flatMap(within),
    ...GUARDS.filter((name) => !authority.guards(name)).map((name) => `without ${name}`),
  ];
}

/** Under any profile that the identity can ask for. */
function allowedTo(identity, policy) {
  const layers = [{ name: "project", source: "", policy }];
  return profileNames(layers).flatMap((name) => {
    try {
      return allowed(selectAuthority(layers, identity, name));
    } catch (error) {
      assert.equal(error.reason, "no_profile");
      return [];
    }
  });
}

const gained = (before, after) => after.filter((call) => !before.includes(call));

Deno.test("a change that is judged not to widen allows no call that was refused", async () => {
  const oneKey = (shape) => fc.oneof(...Object.entries(shape).map(([key, value]) => partly({ [key]: value })));
  const judged = { harmless: 0, widening: 0 };
  const changes = [
    oneKey(GRANT),
    oneKey(PROFILE),
    fc.constantFrom("", "", ...Object.keys(PROFILE)),
    fc.constantFrom("one", "one", "two"),
  ];
  await fc.assert(
    fc.property(grant, profile, ...changes, (limits, one, newLimits, newKeys, dropped, name) => {
      const before = { limits, profiles: { one } };
      const after = {
        limits: { ...limits, ...newLimits },
        profiles: { [name]: { ...one, ...newKeys, [dropped]: undefined } },
      };
      const isWider = widenings(before, after).length > 0;
      judged[isWider ? "widening" : "harmless"]++;
      for (const identity of isWider ? [] : IDENTITIES) {
        assert.deepEqual(gained(allowedTo(identity, before), allowedTo(identity, after)), []);
      }
    }),
    SETTINGS,
  );
  assert.ok(judged.harmless > 100 && judged.widening > 100, JSON.stringify(judged));
});

Deno.test("a lower layer never loosens what a layer above it says", async () => {
  const policy = partly({ limits: grant, profiles: fc.record({ default: grant }) });
  await fc.assert(
    fc.property(policy, policy, fc.constantFrom("project", "run"), (above, below, name) => {
      const layers = [{ name: "user", source: "", policy: above }, { name, source: "", policy: below }];
      const [upper, both] = [layers.slice(0, 1), layers].map((some) => new Authority("", termsOf(some, "default")));
      const grants = upper.terms.map(({ grant }) => grant);
      // Where the layers above are silent, a project may name a secret or switch a guard off. A run may not.
      const isOpen = (call) => {
        const [word, subject] = call.split(" ");
        if (word === "secret") return grants.every(({ secrets }) => secrets?.includes(subject) ?? true);
        return word === "without" &&
          !grants.some(({ guards, paths }) => guards?.[subject] || (subject === "scope" && paths));
      };
      assert.deepEqual(gained(allowed(upper), allowed(both)).filter((call) => name === "run" || !isOpen(call)), []);
    }),
    SETTINGS,
  );
});
