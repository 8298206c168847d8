// Tells the violations that a change introduces from those that were there, however they have moved.
//
// The same probes run on the files as they were before. A violation is old if one with the same text can be paired
// with it: first in its own file, then in any other that the change touches. Of those that are left, a call is old if it
// is an edit of one that has gone, and takes no more input. Line numbers play no part.
import type { Change, ChangedFile } from "../repo/change.ts";
import { isTestOrFixture } from "../repo/path_kinds.ts";
import type { Version } from "../repo/tree.ts";
import { append, tally } from "../system/collections.ts";
import { orNoExcuse } from "../system/errors.ts";
import type { Candidate, Inspect } from "./inspector.ts";

/** Each candidate that the change did not introduce, with what it was before. */
export type Predecessors = Map<Candidate, Candidate>;

function hasPlace({ marks }: Candidate): boolean {
  return marks.length > 0;
}

export function isInTestCode({ isInTest, path }: Candidate): boolean {
  return isInTest || isTestOrFixture(path);
}

/** What two candidates must share to be taken for one. Undefined for one that cannot be compared so. */
type Likeness = (candidate: Candidate) => string | undefined;

const SAME_NEIGHBOURS: Likeness = ({ marks }) => marks.join();
const SAME_LINE: Likeness = ({ marks }) => marks.slice(0, 2).join();
const SAME_CONSTRUCT: Likeness = ({ marks }) => marks[0];
const SAME_ASCII: Likeness = ({ asciiMark }) => asciiMark;

/**
 * Hands out each earlier violation once, so that a second copy of one is new. The closest likenesses are paired
 * first, so that of two equal violations it is the one in new surroundings that is left. Returns the unclaimed.
 *
 * What stood in a test was never held to the standard of code that ships, so it stays old only within tests.
 */
function pair(
  earlier: Candidate[],
  present: Candidate[],
  predecessors: Predecessors,
  likenesses = [SAME_NEIGHBOURS, SAME_LINE, SAME_CONSTRUCT],
): Candidate[] {
  const unclaimed = new Set(earlier.filter(hasPlace));
  if (unclaimed.size === 0) return [];
  const inTests = new Set([...unclaimed, ...present].filter(isInTestCode));
  const pairAlike = (likeness: Likeness, isFromTests: boolean, isInTests: boolean) => {
    // Taking away an allow comment makes a violation new, and adding one makes a new exception. So does a move
    // to a path where the check has another level.
    const keyOf = (candidate: Candidate) => {
      const { probe, allowed, level } = candidate;
      return [probe.rule.path, probe.standing, probe.check.id, !allowed, level, likeness(candidate)].join();
    };
    const byKey = new Map<string, Candidate[]>();
    for (const old of [...unclaimed].reverse()) {
      if (inTests.has(old) === isFromTests && likeness(old)) append(byKey, keyOf(old), old);
    }
    for (const candidate of byKey.size > 0 ? present : []) {
      if (predecessors.has(candidate) || inTests.has(candidate) !== isInTests) continue;
      const predecessor = byKey.get(keyOf(candidate))?.pop();
      if (predecessor && unclaimed.delete(predecessor)) predecessors.set(candidate, predecessor);
    }
  };
  for (const likeness of likenesses) {
    pairAlike(likeness, false, false);
    pairAlike(likeness, true, true);
  }
  for (const likeness of likenesses) pairAlike(likeness, false, true);
  return [...unclaimed];
}

/** Saving a file as UTF-8 changes the text that was misread, and makes nothing new. Returns the unclaimed. */
function pairWithinFile(earlier: Candidate[], present: Candidate[], predecessors: Predecessors): Candidate[] {
  const unclaimed = pair(earlier, present, predecessors);
  const misread = unclaimed.filter(({ isMisread }) => isMisread);
  const readable = present.filter(({ isMisread }) => !isMisread);
  return [...unclaimed.filter(({ isMisread }) => !isMisread), ...pair(misread, readable, predecessors, [SAME_ASCII])];
}

function addsInput(old: Candidate, edited: Candidate): boolean {
  const known = tally(old.identity?.inputs ?? [], (input) => input);
  return [...tally(edited.identity?.inputs ?? [], (input) => input)].some(([one, count]) =>
    count > (known.get(one) ?? 0)
  );
}

/** Pairs the calls of one file that were edited in place. An allow comment stays bound to the very code that it excuses. */
function pairEdited(gone: Candidate[], present: Candidate[], predecessors: Predecessors): void {
  const isOpen = ({ identity, allowed }: Candidate) => identity && !allowed;
  const keyOf = (one: Candidate) =>
    [one.probe.rule.path, one.probe.standing, isInTestCode(one), one.level, one.identity?.head].join();
  const byKey = Map.groupBy(gone.filter(isOpen), keyOf);
  for (const candidate of present.filter((one) => isOpen(one) && !predecessors.has(one))) {
    const alike = byKey.get(keyOf(candidate)) ?? [];
    const index = alike.findIndex((old) => !addsInput(old, candidate));
    for (const old of index < 0 ? [] : alike.splice(index, 1)) predecessors.set(candidate, old);
  }
}

/**
 * A rule that judges whole files is stricter about a move: many files have the same import, so one file's cure must not
 * pay for another's fault. `files` hold the places that the violations have left.
 */
async function pairAcrossFiles(
  spare: Candidate[],
  present: Candidate[],
  predecessors: Predecessors,
  { workspace, files }: Pick<Change, "workspace" | "files">,
): Promise<void> {
  const isOfNewCode = ({ probe }: Candidate) => probe.rule.scope === "new";
  let left = pair(spare, present.filter(isOfNewCode), predecessors);
  for (const [path, inFile] of Map.groupBy(present.filter((one) => !isOfNewCode(one)), ({ path }) => path)) {
    const alike = left.filter(({ marks }) => inFile.some((one) => one.marks[0] === marks[0]));
    if (alike.length === 0) continue;
    const { originsOfSplit } = await import("../repo/moves.ts");
    const origins = await originsOfSplit(workspace, files, path, new Set(alike.map(({ path }) => path)));
    const offered = new Set(alike.filter((one) => one.path === path || origins.has(one.path)));
    left = [...left.filter((one) => !offered.has(one)), ...pair([...offered], inFile, predecessors)];
  }
}

/** The violations of the kinds `wanted` that these files held, and that none of them holds any more. */
async function takenFrom(files: ChangedFile[], wanted: Candidate[], inspect: Inspect): Promise<Candidate[]> {
  const earlier = files.flatMap(({ before }) => before);
  if (earlier.length === 0) return [];
  const found = await inspect([...earlier, ...files], new Set(wanted.map(({ probe }) => probe)));
  const foundIn = (versions: Version[]) => versions.flatMap((version) => found.get(version) ?? []);
  return pair(foundIn(earlier), foundIn(files).filter(hasPlace), new Map());
}

export async function findPredecessors(
  { files, alongside, workspace }: Change,
  candidates: Map<Version, Candidate[]>,
  inspect: Inspect,
  { hasBaseline, fork }: { hasBaseline: boolean; fork: string | undefined },
): Promise<Predecessors> {
  const predecessors: Predecessors = new Map();
  const placedIn = (file: ChangedFile) => candidates.get(file)?.filter(hasPlace) ?? [];
  const earlierIn = async (some: ChangedFile[], wanted: Candidate[]) => {
    const found = await inspect(
      some.flatMap(({ before }) => before),
      new Set(wanted.map(({ probe }) => probe)),
    );
    return (file: ChangedFile) => file.before.flatMap((version) => found.get(version) ?? []);
  };

  for (const file of files.filter(({ status }) => status === "unchanged")) {
    for (const candidate of placedIn(file)) predecessors.set(candidate, candidate);
  }
  const changed = files.filter(({ status }) => status !== "unchanged");
  const flagged = new Set(changed.filter((file) => placedIn(file).length > 0));
  const present = [...flagged].flatMap(placedIn);
  const earlier = await earlierIn([...flagged], present);
  const spareIn = new Map(
    [...flagged].map((file) => [file, pairWithinFile(earlier(file), placedIn(file), predecessors)]),
  );

  // What is left may have moved here from another file. Only where that decides the verdict is it worth a look.
  const left = present.filter((candidate) => !predecessors.has(candidate) && !candidate.isFixed);
  const movable = left.filter(({ probe }) => hasBaseline || probe.rule.scope === "new");
  const others = movable.length > 0 ? changed.filter((file) => !flagged.has(file)) : [];
  const vacated = [...spareIn.values(), others.flatMap(await earlierIn(others, movable))].flat();
  await pairAcrossFiles(vacated, movable, predecessors, { workspace, files });
  const claimed = new Set(predecessors.values());
  for (const [file, spare] of spareIn) {
    // A merge has each old call once for each parent.
    if (file.before.length === 1) pairEdited(spare.filter((old) => !claimed.has(old)), placedIn(file), predecessors);
  }
  const strays = () => movable.filter((candidate) => !predecessors.has(candidate));
  const claimFrom = async (others: ChangedFile[]) => {
    const taken = await orNoExcuse(() => takenFrom(others, strays(), inspect)) ?? [];
    await pairAcrossFiles(taken, strays(), predecessors, { workspace, files: [...files, ...others] });
  };
  if (alongside && strays().length > 0) await claimFrom(alongside());
  if (fork && strays().length > 0) {
    // What an earlier commit of the branch has removed, a later one may put back, here or elsewhere.
    const { committedChange } = await import("../repo/changes.ts");
    const earlier = await orNoExcuse(() => committedChange(workspace, { from: fork, to: "HEAD" }, "").files) ?? [];
    await claimFrom(earlier);
  }
  return predecessors;
}
