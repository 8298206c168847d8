// Finds the uncommitted work that a call has thrown away, as against editing, moving, committing or stashing it.
import { blobIds } from "../../repo/git/blobs.ts";
import { abandonedCommits } from "../../repo/git/commits.ts";
import { renamesSince } from "../../repo/git/differences.ts";
import { allWorkTrees, type Repository } from "../../repo/git/repository.ts";
import { wordPairs } from "../../repo/moves.ts";
import { repositoryOf } from "../../repo/workspace.ts";
import { inBoth, tally } from "../../system/collections.ts";
import { attempt, orNoExcuse } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { firstFew, regexFor } from "../../system/text.ts";
import type { RecordedCall, Stretch } from "./calls.ts";
import { Runs } from "./runs.ts";
import { type FileChange, filesByPath, unstagedBetween } from "./snapshot.ts";
import { hasSameContent, isFromGit, LACKS, lineKeys, lookAtAll, type State } from "./states.ts";
import { changesIn, heldBy, type Steps, treesOfStashes } from "./steps.ts";
import type { Store } from "./store.ts";
import { lineKeysOf, lineKeysWith, textsOf } from "./texts.ts";

/** Reading more would only lengthen a list that is already told. */
const MAX_COMPARED = 200;
/** An edit of one short line replaces all its words, and discards nothing. */
const FEWEST_WORDS = 8;
const MOST = 0.8;
/** Of the letters of a text's distinct words. Unrelated code of the same project seldom has as many. */
const REWORK_KEEPS = 0.4;
const MAX_WORK_TREES = 20;
/** These take back whatever the agent itself has made. `git clean` may take more than it meant. */
const TIDIES = /(?<!\bgit )\bclean\b|--abort\b/;
const UNDO = /\baegis undo\b/;
/** Of somebody else's lines, in a file that keeps the rest. */
const FEWEST_LINES = 5;

/** With what HEAD had at its path. */
type Suspect = FileChange & { committed: State };

/** The items of `some` that `others` lacks, each as often as it has more of them. */
function beyond(some: string[], others: string[]): string[] {
  const spare = tally(others, (item) => item);
  return some.filter((item) => {
    const count = spare.get(item) ?? 0;
    spare.set(item, count - 1);
    return item !== "" && count <= 0;
  });
}

function isMostlyGone(committed: string[], before: string[], after: string[]): boolean {
  const added = beyond(before, committed);
  return beyond(added, beyond(after, committed)).length > added.length * MOST;
}

const wordsOf = (text: string): string[] => text.match(/[\p{L}_][\p{L}\p{N}_]*|\p{N}{3,}/gu) ?? [];

/** Any long text has many of the words of another. A rework also keeps their order, or else the rarer, longer ones. */
function isReplaced(words: string[], others: string[]): boolean {
  if (isMostlyGone([], words, others)) return true;
  const letters = (some: Set<string>) => [...some].join("").length;
  return words.length >= FEWEST_WORDS && isMostlyGone([], wordPairs(words), wordPairs(others)) &&
    letters(inBoth(words, new Set(others))) < letters(new Set(words)) * REWORK_KEEPS;
}

/** By lines, to follow a move, and by words, so that formatting and renaming lose nothing. */
async function mostlyLost(store: Store, suspects: Suspect[], created: State[]): Promise<Suspect[]> {
  if (suspects.length === 0) return [];
  const states = suspects.flatMap(({ committed, before, after }) => [committed, before, after]);
  const texts = await textsOf(store, states);
  const keys = texts.map((text, at) => lineKeysWith(store, states[at] ?? null, text));
  const moved = new Set((await lineKeysOf(store, created)).flatMap((lines) => lines ?? []));
  const lost = suspects.filter(({ committed, before, after }, at) => {
    const [old = [], work, now] = keys.slice(at * 3, at * 3 + 3);
    const isWiped = !after || hasSameContent(after, committed);
    if (!work || !now) return isWiped || (!before?.lack && !after?.lack) || after.stamp?.startsWith("0:");
    const added = beyond(work, old);
    if (added.length === 0) return isWiped && beyond(old, work).length > 0;
    if (!isMostlyGone(old, work, [...now, ...added.filter((key) => moved.has(key))])) return false;
    const [oldWords = [], workWords, nowWords] = texts.slice(at * 3, at * 3 + 3)
      .map((text) => text === undefined ? undefined : wordsOf(text));
    if (!workWords || !nowWords) return isWiped || added.length > 1;
    const isReflow = texts[at * 3]?.replace(/\W/g, "") === texts[at * 3 + 1]?.replace(/\W/g, "");
    const isSlight = added.length === 1 && now.length === work.length &&
      beyond(workWords, oldWords).length < FEWEST_WORDS;
    if (isSlight && !isWiped) return beyond(workWords, nowWords).length === workWords.length;
    if (isWiped && beyond(workWords, oldWords).length === 0) return !isReflow;
    return isMostlyGone(oldWords, workWords, nowWords) || (!committed && isReplaced(workWords, nowWords));
  });
  const { repository, prefix } = store.workspace;
  const others = repository && lost.length > 0 ? allWorkTrees(repository).slice(1, MAX_WORK_TREES) : [];
  // The work may have been taken to another work tree.
  return lost.filter((one) => {
    const [old = [], work] = keys.slice(suspects.indexOf(one) * 3);
    const texts = others.flatMap(({ top }) => attempt(() => readText(`${top}/${prefix}${one.path}`)) ?? []);
    return !work || beyond(work, old).length === 0 ||
      texts.every((text) => beyond(beyond(work, old), beyond(lineKeys(text), old)).length > 0);
  });
}

/** The lines of `text` that have these keys, each as often as its key is given. */
function linesWith(keys: string[], text: string): string {
  const [spare, all] = [tally(keys, (key) => key), lineKeys(text)];
  return text.split("\n").filter((_, at) => {
    const count = spare.get(all[at] ?? "") ?? 0;
    spare.set(all[at] ?? "", count - 1);
    return count > 0;
  }).join("\n");
}

/** As when a stale copy is written over a file. What the agent's own latest `runs` have added is no loss. */
async function partlyLost(store: Store, suspects: Suspect[], runs: Runs, changes: FileChange[]): Promise<Suspect[]> {
  const texts = await textsOf(
    store,
    suspects.flatMap(({ path, committed, before, after }) => [committed, before, after, runs.originOf(path, before)]),
  );
  const losses = suspects.flatMap((suspect, at) => {
    const [old = "", work, now, theirs] = texts.slice(at * 4, at * 4 + 4);
    if (work === undefined || now === undefined || theirs === undefined) return [];
    const [had, has] = [lineKeys(work), lineKeys(now)];
    const gone = beyond(had, has);
    const lost = beyond(gone, beyond(gone, beyond(lineKeys(theirs), lineKeys(old))));
    const isLoss = lost.length >= FEWEST_LINES &&
      isReplaced(wordsOf(linesWith(lost, work)), wordsOf(linesWith(beyond(has, had), now)));
    return isLoss ? { suspect, lost } : [];
  });
  const others = losses.length > 0 ? changes.slice(0, MAX_COMPARED) : [];
  const keys = await lineKeysOf(store, others.map(({ after }) => after));
  return losses.filter(({ suspect, lost }) => {
    const moved = others.flatMap(({ path }, at) => path === suspect.path ? [] : keys[at] ?? []);
    return beyond(lost, moved).length >= FEWEST_LINES;
  }).map(({ suspect }) => suspect);
}

/** An agent may replace a file of its own making, and take back its own work by name. */
function isTakenBack({ path, before, after, committed }: Suspect, runs: Runs, call: RecordedCall) {
  const origin = runs.originOf(path, before);
  if (UNDO.test(call.label)) return origin !== before;
  if (!hasSameContent(origin, committed)) return false;
  const named = new RegExp(`(?<![\\w.-])(${path.split("/").map(regexFor).join("|")})(?![\\w.-])`);
  return (after !== null && !committed) || call.paths !== undefined || named.test(call.label) ||
    TIDIES.test(call.label);
}

async function withCommitted(store: Store, repository: Repository, stretch: Stretch, changes: FileChange[]) {
  const listed = stretch.snapshots && filesByPath(stretch.snapshots.before);
  const names = changes.map(({ path }) => `HEAD:${store.workspace.prefix}${path.replaceAll("\n", "")}`);
  const ids = listed ? [] : await blobIds(repository, names);
  return changes.map((change, at): Suspect => {
    const id = ids[at];
    return { ...change, committed: listed?.get(change.path)?.committed ?? (id ? { id, mode: 0o100644 } : null) };
  });
}

interface Knowledge {
  /** The paths that the call has put in a commit or a stash. */
  saved: Set<string>;
  /** The turn's steps before this stretch. */
  earlier: Steps[];
}

export async function discardedBy(
  store: Store,
  stretch: Stretch,
  { saved, earlier }: Knowledge,
): Promise<FileChange[]> {
  const { workspace, workspace: { repository } } = store;
  const { call, changes, snapshots } = stretch;
  const arrived = new Set(changes.flatMap(({ after }) => after?.id || after?.stamp || []));
  const gone = changes.filter(({ path, before }) =>
    before && !isFromGit(before) && !saved.has(path) && !arrived.has(before.id || before.stamp || "")
  );
  if (call.isPartial || gone.length === 0) return [];
  if (!repository) return gone;
  const runs = new Runs(earlier);
  const suspects = (await withCommitted(store, repository, stretch, gone))
    .filter((one) => !hasSameContent(one.before, one.committed) && !isTakenBack(one, runs, call));
  const { head = [], tips: { stashes = [], branches = [] } = {} } = snapshots?.after ?? {};
  const notHeld = async (some: Suspect[]) => {
    const kept = await heldBy(
      workspace,
      [head, treesOfStashes(stashes), branches].flat(),
      some,
      ({ before }) => before,
    );
    return some.filter((one) => !kept.has(one));
  };
  const created = changes.filter(({ before, after }) => !before && after && !isFromGit(after))
    .map(({ after }) => after).slice(0, MAX_COMPARED);
  // Most calls lose nothing, and then no commit need be searched.
  if (suspects.length <= MAX_COMPARED) {
    const lost = await mostlyLost(store, suspects, created);
    const standing = suspects.filter((one) => one.after && !lost.includes(one));
    return await notHeld([...lost, ...await partlyLost(store, standing, runs, changes)]);
  }
  const left = await notHeld(suspects);
  const lost = await mostlyLost(store, left.slice(0, MAX_COMPARED), created);
  // Where nothing of so many was lost, a formatter has run or a folder has moved.
  return lost.length > 0 ? [...lost, ...left.slice(MAX_COMPARED).filter(({ after }) => !after)] : [];
}

/** Git keeps the commit of a dropped stash for some weeks, but no longer lists it. */
export async function droppedStashText(store: Store, { call, snapshots }: Stretch): Promise<string | undefined> {
  const [was = [], is = []] = [snapshots?.before.tips.stashes, snapshots?.after.tips.stashes];
  // The list has only the latest, so a new one can push an old one out.
  const dropped = is.some((stash) => !was.includes(stash)) ? [] : was.filter((stash) => !is.includes(stash));
  const lines: string[] = [];
  for (const stash of dropped) {
    const held = changesIn(store.workspace, treesOfStashes([stash])).filter(({ after }) => after).slice(
      0,
      MAX_COMPARED,
    );
    const renames = await orNoExcuse(() => renamesSince(repositoryOf(store.workspace), store.workspace.prefix, stash));
    const placeOf = (path: string) => renames?.find(({ from }) => from === path)?.to ?? path;
    const present = await lookAtAll(store, held.map(({ path }) => placeOf(path)));
    const suspects = held.map(({ path, before, after }) => ({
      path,
      committed: before,
      before: after,
      after: present.get(placeOf(path)) ?? null,
    })).filter(({ before, after }) => !hasSameContent(before, after));
    const lost = (await mostlyLost(store, suspects, [])).map(({ path }) => path);
    if (lost.length === 0) continue;
    lines.push(
      `Aegis: \`${call.label}\` dropped a stash with work in ${firstFew(lost, 5)}. ` +
        `\`git stash apply ${stash.slice(0, 12)}\` brings it back.`,
    );
  }
  return lines.join("\n") || undefined;
}

/** Git keeps content that was once staged for some weeks, but under no name. `earlier` are the turn's steps. */
export async function droppedStagedText(store: Store, { call, snapshots }: Stretch, earlier: Steps[]) {
  if (!snapshots) return undefined;
  const own = new Set(earlier.flatMap(({ steps }) => steps.flatMap(({ isOwn, after }) => isOwn && after?.id || [])));
  const files = unstagedBetween(snapshots.before, snapshots.after)
    .filter(({ onlyStaged }) => !own.has(onlyStaged?.id ?? "")).slice(0, MAX_COMPARED);
  if (files.length === 0) return undefined;
  const { head = [], tips: { stashes, branches } } = snapshots.after;
  // A stash keeps the index in its second parent.
  const commits = [head, stashes.map((stash) => `${stash}^2`), branches].flat();
  const kept = await heldBy(store.workspace, commits, files, ({ onlyStaged = null }) => onlyStaged);
  const present = await lookAtAll(store, files.map(({ path }) => path));
  const suspects = files.filter((file) => !kept.has(file)).map(({ path, committed, onlyStaged = null }) => (
    { path, committed, before: onlyStaged, after: present.get(path) ?? null }
  ));
  // The file may have been renamed on disk.
  const untracked = snapshots.after.files.filter(({ committed }) => !committed).slice(0, MAX_COMPARED);
  const lost = await mostlyLost(store, suspects, untracked.map(({ state }) => state));
  if (lost.length === 0) return undefined;
  const shown = lost.map(({ path, before }) => `${path} (\`git show ${before?.id.slice(0, 12)}\`)`);
  return `Aegis: \`${call.label}\` dropped work that was only staged. Git can still print it: ${firstFew(shown, 10)}.`;
}

/** Work that HEAD has left behind, in commits that nothing else holds. An amend or a rebase carries it along. */
export async function droppedCommitText(store: Store, { call, changes, snapshots }: Stretch, undo: string) {
  const { workspace, workspace: { repository } } = store;
  const { before: { head } = {}, after } = snapshots ?? {};
  if (!repository || !head || changes.length === 0 || head === after?.head || after?.tips.branches.includes(head)) {
    return undefined;
  }
  // The oldest commit comes last, and so says what a file was before them all.
  const bases = new Map(changesIn(workspace, abandonedCommits(repository, head)).map((one) => [one.path, one.before]));
  const suspects = changes.filter(({ path, before }) => before && bases.has(path))
    .map((change) => ({ ...change, committed: bases.get(change.path) ?? null }));
  if (suspects.length === 0) return undefined;
  const kept = await heldBy(workspace, after?.tips.branches ?? [], suspects, ({ before }) => before);
  const created = changes.filter(({ before }) => !before).map(({ after }) => after).slice(0, MAX_COMPARED);
  const lost = await mostlyLost(store, suspects.filter((one) => !kept.has(one)).slice(0, MAX_COMPARED), created);
  if (lost.length === 0) return undefined;
  const [id, files] = [head.slice(0, 12), firstFew(lost.map(({ path }) => path), 5)];
  return `Aegis: \`${call.label}\` discarded work in ${files}, which was committed but is on no branch now. ` +
    `\`${undo}\` brings the files back, and \`git branch rescued-${id} ${id}\` the commits.`;
}

/** `undo` is the command that restores the point. */
export function discardText({ call, isInDoubt }: Stretch, discarded: FileChange[], undo: string): string {
  const lost = discarded.flatMap(({ path, before }) => before?.lack ? `${path} ${LACKS[before.lack]}` : []);
  const files = firstFew(discarded.map(({ path }) => path), 5);
  return [
    isInDoubt
      ? `Aegis: since \`${call.label}\` began, uncommitted work in ${files} was discarded.`
      : `Aegis: \`${call.label}\` discarded uncommitted work in ${files}.`,
    lost.length > 0 && `Aegis has no copy where a file was left out: ${firstFew(lost, 5)}.`,
    lost.length < discarded.length && `\`${undo}\` brings ${lost.length === 0 ? "it back" : "back the rest"}.`,
  ].filter(Boolean).join(" ");
}
