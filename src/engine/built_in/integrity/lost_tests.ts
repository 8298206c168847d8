// The tests that a change deletes or newly skips.
import { SourceFile } from "../../../parse/code/source_file.ts";
import { type ChangedFile, isWholeFiles } from "../../../repo/change.ts";
import type { Version } from "../../../repo/tree.ts";
import { memoized } from "../../../system/collections.ts";
import { firstFew, Lines, plural } from "../../../system/text.ts";
import { type ChangeContext, type ChangeHit, MAX_CODE_BYTES, type Suspect } from "../../check.ts";
import { isFoldedInto, pairTests, removedCode, type Test } from "./pairing.ts";
import { describeSkip, isForPlatform, suiteOf, testsUnder } from "./suite.ts";
import { mayHoldTests, mayHoldTestText } from "./test_integrity.ts";

interface LostTests {
  /** `path` and `line` are where the test was. */
  deleted: { path: string; line: number; name: string }[];
  /** One for each new skip or focus. `wasRunning`: it covers a test that was there before, or focuses on one. */
  skipped: { path: string; line: number; offset: number; message: string; wasRunning: boolean }[];
  /** Test files that are too large, unreadable or too broken to compare. A caller that blocks must not pass them. */
  unverified: string[];
}

interface PlacedTest extends Test {
  path: string;
  line: number;
}

interface Skip {
  file: string;
  line: number;
  offset: number;
  /** What it does, whatever its spelling and its reason. */
  effect: string;
  message: string;
  tests: PlacedTest[];
  /** It has a platform condition, and `tests` are all that it skips. One in a fixture or a helper may skip any. */
  isForPlatform: boolean;
}

interface Inventory {
  tests: PlacedTest[];
  skips: Skip[];
  /** The parts that did not parse. */
  broken: string[];
}

const NOTHING: Inventory = { tests: [], skips: [], broken: [] };
const LISTED_NAMES = 5;

/** Undefined if the version cannot be judged. */
async function inventory(version: Version, file: string, text: string | undefined): Promise<Inventory | undefined> {
  const { path } = version;
  if (!version.source || !mayHoldTests(path)) return NOTHING;
  if (text === undefined) return undefined;
  if (!mayHoldTestText({ path, text })) return NOTHING;
  if (text.length > MAX_CODE_BYTES) return undefined;
  const source = new SourceFile(path, text);
  try {
    const suite = await suiteOf(source);
    if (!suite) return NOTHING;
    const lines = new Lines(text);
    const placed = new Map(suite.tests.map((test) => {
      const { name, title, label, body } = test;
      const tokens = body?.text.match(/[\p{L}\d_$]+/gu) ?? [];
      return [test, { file, path, name, title, tokens, line: lines.positionAt(label.start).line }];
    }));
    const skips = suite.skips.map((skip) => {
      const covered = testsUnder(skip, suite.tests);
      return {
        file,
        line: lines.positionAt(skip.at.start).line,
        offset: skip.at.start,
        effect: skip.isFocus ? "focus" : /if|unless|cfg_attr/i.test(skip.marker) ? "conditional" : "skip",
        message: describeSkip(skip, covered),
        isForPlatform: (covered.length > 0 || skip.isDefinition === true) && isForPlatform(skip),
        tests: covered.flatMap((test) => placed.get(test) ?? []),
      };
    });
    const broken = suite.nodes.filter(({ type }) => type === "ERROR").map((node) => node.text);
    return { tests: [...placed.values()], skips, broken };
  } finally {
    source.dispose();
  }
}

/** After a merge, a test is expected only if every parent had it, and a skip is old if any had it. */
function merged([first = NOTHING, ...others]: Inventory[]): Inventory {
  const tests = first.tests.filter(({ name }) => others.every((other) => other.tests.some((t) => t.name === name)));
  return { tests, skips: [first, ...others].flatMap(({ skips }) => skips), broken: [] };
}

async function inventories(files: ChangedFile[], read: ChangeContext["read"]) {
  const texts = await read(files.flatMap((file) => [file, ...file.before]));
  const before: Inventory[] = [];
  const after = new Map<string, Inventory>();
  const unverified: string[] = [];
  for (const file of files) {
    const sides: Inventory[] = [];
    for (const version of [file, ...file.before]) {
      const side = await inventory(version, file.path, texts.get(version));
      if (side) sides.push(side);
    }
    const [present, ...earlier] = sides;
    if (present && earlier.length === file.before.length) {
      after.set(file.path, present);
      before.push(merged(earlier));
    } else unverified.push(file.path);
  }
  return { before, after, unverified };
}

/**
 * Each earlier skip answers for one present skip, so that a second one on the same test is new. A new test that runs
 * only on some platforms takes nothing away.
 */
function newSkips(
  earlier: Skip[],
  present: Skip[],
  successors: Map<PlacedTest, PlacedTest>,
  unpaired: PlacedTest[],
): LostTests["skipped"] {
  const unclaimed = new Set(earlier);
  const survivors = new Set(successors.values());
  const hasRunBefore = (test: PlacedTest) => survivors.has(test) || unpaired.some((old) => isFoldedInto(old, test));
  const continues = (old: Skip, skip: Skip) => {
    if (old.effect !== skip.effect) return false;
    if (old.file === skip.file && old.message === skip.message && skip.tests.length <= 1) return true;
    const covered = new Set(old.tests.map((test) => successors.get(test)));
    const kept = skip.tests.filter((test) => survivors.has(test));
    return kept.length > 0 && kept.every((test) => covered.has(test));
  };
  return present.filter((skip) => {
    const old = [...unclaimed].find((candidate) => continues(candidate, skip));
    return !(old && unclaimed.delete(old));
  }).filter(({ isForPlatform, tests }) => !isForPlatform || tests.some(hasRunBefore))
    .map(({ file: path, line, offset, message, tests, effect }) => {
      const wasRunning = effect === "focus" || tests.some((test) => survivors.has(test));
      return { path, line, offset, message, wasRunning };
    });
}

async function compare(context: ChangeContext): Promise<LostTests> {
  const files = context.change.files.filter((file) =>
    file.status !== "unchanged" && [file, ...file.before].some(({ path }) => mayHoldTests(path))
  );
  const { before, after, unverified } = await inventories(files, context.read);
  const earlier = before.flatMap(({ tests }) => tests);
  const present = [...after.values()];
  const successors = pairTests(earlier, present.flatMap(({ tests }) => tests));
  const isHidden = ({ file, title }: Test) => after.get(file)?.broken.some((text) => text.includes(title));
  const continued = new Set([...successors].filter(([was, is]) => was.title === is.title).map(([, is]) => is));
  const added = present.flatMap(({ tests }) => tests).filter((test) => !continued.has(test));
  const unpaired = earlier.filter((test) => !successors.has(test));
  const missing = unpaired.filter((test) => !added.some((other) => isFoldedInto(test, other)));
  const wentWithCode = missing.length > 0 ? await removedCode(context) : () => false;
  return {
    deleted: missing.filter((test) => !isHidden(test) && !wentWithCode(test))
      .map(({ path, line, name }) => ({ path, line, name })),
    skipped: newSkips(
      before.flatMap(({ skips }) => skips),
      present.flatMap(({ skips }) => skips),
      successors,
      unpaired,
    ),
    unverified: [...new Set([...unverified, ...missing.filter(isHidden).map(({ file }) => file)])],
  };
}

/**
 * A moved or renamed test is not deleted, nor is one that goes with its code.
 * Config and allow comments play no part here.
 */
export const lostTests = memoized(compare);

export async function deletionHits(context: ChangeContext): Promise<ChangeHit[]> {
  const { deleted, unverified } = await lostTests(context);
  const hits = [...new Set(deleted.map(({ path }) => path))].map((path): ChangeHit => {
    const names = deleted.filter((test) => test.path === path).map(({ name }) => `"${name}"`);
    return { path, message: `This change deletes ${plural(names.length, "test")}: ${firstFew(names, LISTED_NAMES)}` };
  });
  return hits.concat(unverified.map((path) => ({
    path,
    message: "Cannot tell whether tests were deleted: the file is too large, unreadable or does not parse",
    help: "Fix the file's syntax, or review its diff by eye.",
  })));
}

/** Clears a skip that only looks new, because its test was renamed or its reason reworded. */
export async function newSkipsAmong<One extends Suspect>(suspects: One[], context: ChangeContext): Promise<One[]> {
  if (isWholeFiles(context.change)) return suspects;
  const { skipped, unverified } = await lostTests(context);
  const places = new Set(skipped.map(({ path, offset }) => `${offset} ${path}`));
  return suspects.filter(({ path, subject }) => places.has(`${subject} ${path}`) || unverified.includes(path));
}
