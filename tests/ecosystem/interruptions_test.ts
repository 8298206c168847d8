// Each command that writes is killed at its writes, and meets a full disk at them. strace does both, to Aegis alone.
// AEGIS_TEST_WRITERS=REGEX takes only the commands that match, and every write of theirs instead of a sample.
import assert from "node:assert/strict";
import { sha256Hex } from "../../src/system/hash.ts";
import { withReleases } from "../support/release.ts";
import { Sandbox } from "../support/sandbox.ts";
import { DRAFT, Trial } from "../support/trial.ts";
import { READERS, WRITERS } from "../support/writers.ts";
import { strace } from "./tools.ts";

const CHOSEN = Deno.env.get("AEGIS_TEST_WRITERS");
const SAMPLE = { kills: 6, failures: 3 };
const CALLS = "/^(write|fsync|ftruncate|(mkdir|rename|link|symlink|unlink)(at2?)?|clone3?|vfork)$";

/** Each call, with its number among those of its name: that is how strace is told where to strike. */
function callsIn(trace) {
  const counts = {};
  return [...trace.matchAll(/^(\w+)\(.*/gm)].map(([text, name]) => (
    { text, name, number: counts[name] = (counts[name] ?? 0) + 1 }
  ));
}

const startsProgram = ({ name, text }) => name === "vfork" || /^clone.*(CLONE_VFORK|SIGCHLD)/.test(text);
const isOnFile = (box, { text }) => /\/(repo|home)\//.test(text.split(box.base).at(-1)) && text.includes(box.base);

/** Between two of these, a kill leaves the same files. Git's writes lie between the starts of two programs. */
function killPoints({ box, changed }, calls) {
  const movesRefs = changed.some((path) => path.includes("/refs/"));
  return calls.filter((call) => {
    if (startsProgram(call)) return movesRefs;
    if (!isOnFile(box, call) || / = -1 |\/(backups|cache)\//.test(call.text)) return false;
    return /^(write|rename|link|ftruncate)/.test(call.name) || /^unlink/.test(call.name) && !DRAFT.test(call.text);
  });
}

function failurePoints({ box }, calls) {
  return calls.filter((call) => isOnFile(box, call) && !/^unlink| = -1 /.test(call.text));
}

/** At random, and the same in each run. */
function sample(points, size) {
  const lot = ({ name, number }) => sha256Hex(`${name} ${number} of ${points.length}`);
  return CHOSEN ? points : points.toSorted((a, b) => lot(a) < lot(b) ? -1 : 1).slice(0, size);
}

async function traced(trial, injection = undefined) {
  const log = `${trial.box.base}/tmp/trace`;
  const inject = injection ? `-e inject=${injection}` : "";
  const tracer = `'${await strace()}' -y -s0 -o '${log}' -e 'trace=${CALLS}' ${inject}`;
  const result = await trial.run((program) => `exec ${tracer} ${program}`);
  return { ...result, trace: trial.box.read(log) };
}

function labelOf({ box }, { text, name, number }) {
  return `${name} ${number} (${/^[^">]*/.exec(text.split(`${box.base}/`).at(-1))[0].slice(0, 70)})`;
}

async function sweep(trial) {
  const whole = await traced(trial);
  await trial.learn(whole);
  const calls = callsIn(whole.trace);
  let kills = 0;
  for (const point of sample(killPoints(trial, calls), SAMPLE.kills)) {
    const { trace } = await traced(trial, `${point.name}:signal=KILL:when=${point.number}`);
    if (!trace.includes("killed by SIGKILL")) continue;
    kills++;
    await trial.judge(`killed at ${labelOf(trial, point)}`);
  }
  if (kills === 0) trial.faults.push(`${trial.name}: was never killed`);
  for (const point of sample(failurePoints(trial, calls), SAMPLE.failures)) {
    // The disk stays full. But later writes also go to the terminal, and to the runtime's own pipes.
    const result = await traced(
      trial,
      `${point.name}:error=ENOSPC:when=${point.number}${point.name === "write" ? "" : "+"}`,
    );
    const struck = callsIn(result.trace).find(({ text }) => text.includes("(INJECTED)"));
    if (!struck || !isOnFile(trial.box, struck)) continue;
    await trial.judge(`full at ${labelOf(trial, point)}`, result);
  }
  await trial.withNoRoom();
}

async function attempt(row, work) {
  const trial = new Trial(new Sandbox(), row);
  try {
    await withReleases(trial.box, "9.0.0", async ({ url }) => {
      trial.box.env.AEGIS_RELEASES = url;
      await trial.prepare();
      await work(trial);
    });
  } finally {
    Deno.removeSync(trial.box.base, { recursive: true });
  }
  assert.ok(trial.faults.length === 0, trial.faults.join("\n"));
}

/** One step for each row, and as many at once as there are cores. */
function testEach(name, rows, work) {
  const loose = { sanitizeOps: false, sanitizeResources: false, sanitizeExit: false };
  const waiting = rows.filter((row) => new RegExp(CHOSEN ?? "").test(row.tool ?? row.line));
  Deno.test(name, loose, async (context) => {
    await Promise.all(Array.from({ length: navigator.hardwareConcurrency }, async () => {
      for (let row; (row = waiting.shift());) {
        await context.step({ name: row.tool ?? row.line, ...loose, fn: () => attempt(row, work) });
      }
    }));
  });
}

testEach("killed or out of room, a command cuts and loses no file, and a second run finishes", WRITERS, sweep);

testEach("the other commands change no file", READERS, async (trial) => {
  await trial.learn(await trial.run());
  assert.deepEqual(trial.changed, []);
});
