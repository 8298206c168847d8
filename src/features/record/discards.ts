// Finds the uncommitted work that a call has thrown away, as against editing, moving, committing or stashing it.
import { tally } from "../../system/collections.ts";
import { basename } from "../../system/paths.ts";
import { firstFew } from "../../system/text.ts";
import type { Stretch } from "./calls.ts";
import { type FileChange, filesByPath } from "./snapshot.ts";
import { hasSameContent, isFromGit, LACKS, type State } from "./states.ts";
import { heldBy, treesOfStashes } from "./steps.ts";
import type { Store } from "./store.ts";
import { textsOf } from "./texts.ts";

/** Reading more would only lengthen a list that is already told. */
const MAX_COMPARED = 200;
/** An edit of a few words replaces them all, and discards nothing. */
const FEWEST_WORDS = 8;

type Counts = Map<string, number>;

function wordsOf(text: string): Counts {
  return tally(text.match(/[\p{L}\p{N}_]+/gu) ?? [], (word) => word);
}

function sizeBeyond(words: Counts, other: Counts): number {
  return [...words].reduce((sum, [word, count]) => sum + Math.max(0, count - (other.get(word) ?? 0)), 0);
}

/** By words, so that formatting and renaming lose nothing. A short file counts when none of it is left. */
function isMostlyLost(committed: string, before: string, after: string): boolean {
  const [old, work, left] = [committed, before, after].map(wordsOf) as [Counts, Counts, Counts];
  const own = new Map([...work].map(([word, count]) => [word, count > (old.get(word) ?? 0) ? count : 0]));
  const added = sizeBeyond(work, old);
  const lost = Math.min(added, sizeBeyond(own, left));
  return added > 0 &&
    (added < FEWEST_WORDS ? sizeBeyond(work, left) === sizeBeyond(work, new Map()) : lost > added * 0.8);
}

interface Knowledge {
  /** The paths that the call has put in a commit or a stash. */
  saved: Set<string>;
  /** For each file, the agent's latest run of changes with nobody else's between them. */
  runs: Map<string, FileChange>;
}

export async function discardedBy(
  store: Store,
  stretch: Stretch,
  { saved, runs }: Knowledge,
): Promise<FileChange[]> {
  const { workspace } = store;
  const { call, changes, snapshots } = stretch;
  const arrived = new Set(changes.flatMap(({ after }) => after?.id || after?.stamp || []));
  const listed = snapshots && filesByPath(snapshots.before);
  const committedAt = (path: string): State => listed?.get(path)?.committed ?? null;
  const suspects = call.isPartial ? [] : changes.filter((change) => {
    const { path, before, after } = change;
    if (!before || isFromGit(before) || saved.has(path) || arrived.has(before.id || before.stamp || "")) return false;
    // An agent may replace a file of its own making, and take back its own work by name.
    const run = runs.get(path);
    const isAgents = run && hasSameContent(run.after, before) && hasSameContent(run.before, committedAt(path));
    const isMeant = (after && !run?.before) || call.paths !== undefined || call.label.includes(basename(path));
    return !(isAgents && isMeant);
  });
  const { repository } = workspace;
  if (suspects.length === 0 || !repository) return suspects;
  const holders = snapshots
    ? [snapshots.after.head ?? [], treesOfStashes(snapshots.after.tips.stashes)].flat()
    : ["HEAD"];
  const kept = await heldBy(workspace, holders, suspects, ({ before }) => before);
  const left = suspects.filter((change) => !kept.has(change));
  const isWiped = ({ path, after }: FileChange) => !after || hasSameContent(after, committedAt(path));
  const rewritten = left.filter((change) => !isWiped(change)).slice(0, MAX_COMPARED);
  const texts = await textsOf(
    store,
    rewritten.flatMap(({ path, before, after }) => [committedAt(path), before, after]),
  );
  return [
    ...left.filter(isWiped),
    ...rewritten.filter(({ before, after }, at) => {
      const [old = "", work, now] = texts.slice(at * 3, at * 3 + 3);
      if (work !== undefined && now !== undefined) return isMostlyLost(old, work, now);
      return after?.stamp?.startsWith("0:") || (!before?.lack && !after?.lack);
    }),
  ];
}

/** `undo` is the command that restores the point. */
export function discardText(label: string, discarded: FileChange[], undo: string): string {
  const lost = discarded.flatMap(({ path, before }) => before?.lack ? `${path} ${LACKS[before.lack]}` : []);
  const back = lost.length === 0 ? `\`${undo}\` brings it back.` : `\`${undo}\` brings back the rest.`;
  return [
    `Aegis: \`${label}\` discarded uncommitted work in ${firstFew(discarded.map(({ path }) => path), 5)}.`,
    lost.length > 0 && `Aegis has no copy where a file was left out: ${firstFew(lost, 5)}.`,
    lost.length < discarded.length && back,
  ].filter(Boolean).join(" ");
}
