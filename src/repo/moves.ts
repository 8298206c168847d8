// Git sees a move only once it is staged. Until then a moved file would be new, and so would all its old findings.
import { inBoth } from "../system/collections.ts";
import type { Change, ChangedFile } from "./change.ts";
import { uncommittedChange } from "./changes.ts";
import { readTexts } from "./content.ts";
import { isSplit } from "./git/line_moves.ts";
import type { Version } from "./tree.ts";
import type { Workspace } from "./workspace.ts";

/** Git's own threshold for a rename. */
const MIN_LIKENESS = 0.5;
/** Past this many pairs, only files that are the same in every line are matched. */
const MAX_COMPARISONS = 10_000;
/** Shorter texts are alike by chance. */
const MIN_PHRASES = 10;

function linesOf(text = ""): Set<string> {
  return new Set(text.split("\n").map((line) => line.trim()).filter(Boolean));
}

/** Each word with the next. A formatter changes none of these pairs, and adding types only some. */
export function wordPairs(words: string[]): string[] {
  return words.slice(1).map((word, at) => `${words[at]} ${word}`);
}

function phrasesOf(text = ""): Set<string> {
  const phrases = new Set(wordPairs(text.match(/[\p{L}\p{N}_]+/gu) ?? []));
  return phrases.size < MIN_PHRASES ? linesOf(text) : phrases;
}

function likeness(earlier: Set<string>, later: Set<string>): number {
  return [...earlier].filter((line) => later.has(line)).length / Math.max(earlier.size, later.size);
}

/** Each new file, with the deleted one that it was. The closest pairs come first. */
function pairsOf(deleted: Map<Version, string>, added: Map<Version, string>, partsOf = linesOf): Map<Version, Version> {
  const pairs = new Map<Version, Version>();
  const byText = Map.groupBy(deleted.keys(), (version) => deleted.get(version));
  for (const [version, text] of added) {
    const same = text.trim() ? byText.get(text)?.pop() : undefined;
    if (same) pairs.set(version, same);
  }
  const gone = [...byText.values()].flat().map((version) => ({ version, lines: partsOf(deleted.get(version)) }));
  const left = [...added].filter(([version]) => !pairs.has(version));
  if (gone.length * left.length > MAX_COMPARISONS) return pairs;

  const candidates = left.flatMap(([to, text]) => {
    const lines = partsOf(text);
    return gone.map((from) => ({ to, from: from.version, likeness: likeness(from.lines, lines) }));
  }).filter((pair) => pair.likeness >= MIN_LIKENESS);
  const taken = new Set<Version>();
  for (const { to, from } of candidates.sort((a, b) => b.likeness - a.likeness)) {
    if (pairs.has(to) || taken.has(from)) continue;
    pairs.set(to, from);
    taken.add(from);
  }
  return pairs;
}

/** The same, also where a file was reformatted. */
export function movedTexts(deleted: Map<Version, string>, added: Map<Version, string>): Map<Version, Version> {
  return new Map([...pairsOf(deleted, added, phrasesOf), ...pairsOf(deleted, added)]);
}

/**
 * The same change, with each deleted file and its like on the disk as one renamed file. `formerPaths` gives those that
 * a file is known to have had, however it has changed since.
 */
export async function withMoves(change: Change, formerPaths?: (path: string) => string[]): Promise<Change> {
  const { workspace, files } = change;
  const added = files.filter(({ status, source }) => status === "added" && source && "file" in source);
  if (added.length === 0) return change;
  // Whoever names a moved file does not name its old place too.
  const around = change.moment === "files" && workspace.repository ? uncommittedChange(workspace).files : files;
  const deleted = around.filter(({ status }) => status === "deleted").flatMap(({ before }) => before.slice(0, 1));
  if (deleted.length === 0) return change;
  const byPath = new Map(deleted.map((version) => [version.path, version]));
  const known = new Map<Version, Version>(added.flatMap((file) => {
    const [earlier] = formerPaths?.(file.path).flatMap((path) => byPath.get(path) ?? []) ?? [];
    return earlier ? [[file, earlier] as const] : [];
  }));
  const paired = new Set([...known].flat());
  const textsLeft = (versions: Version[]) => readTexts(workspace, versions.filter((one) => !paired.has(one)));
  const pairs = new Map([...known, ...pairsOf(await textsLeft(deleted), await textsLeft(added))]);
  const movedFrom = new Set([...pairs.values()].map(({ path }) => path));
  const moved = files.filter(({ path, status }) => status !== "deleted" || !movedFrom.has(path)).map(
    (file): ChangedFile => {
      const earlier = pairs.get(file);
      return earlier ? { ...file, status: "renamed", before: [earlier, ...file.before] } : file;
    },
  );
  return { ...change, files: moved };
}

/**
 * The moves that git does not see: of a file that is also reformatted or given types, and of one that leaves a stub in
 * its place, such as a re-export.
 */
export async function unseenMoves(
  { workspace, files }: Change,
  matters: (path: string) => boolean,
): Promise<ChangedFile[]> {
  const added = files.filter(({ status }) => status === "added");
  const isLeft = ({ status, path }: ChangedFile) => (status === "modified" || status === "deleted") && matters(path);
  const left = added.length > 0 ? files.filter(isLeft) : [];
  const texts = await readTexts(workspace, left.flatMap((file) => [file, ...file.before.slice(0, 1)]));
  const emptied = new Map(left.flatMap((file) => {
    const [old] = file.before;
    const text = old && texts.get(old);
    const isMostlyGone = (partsOf: typeof linesOf) => {
      const parts = partsOf(text);
      return inBoth(parts, partsOf(texts.get(file))).size < parts.size * MIN_LIKENESS;
    };
    return old && text && [linesOf, phrasesOf].every(isMostlyGone) ? [[old, text] as const] : [];
  }));
  if (emptied.size === 0) return [];
  const pairs = movedTexts(emptied, await readTexts(workspace, added));
  return [...pairs].map(([file, old]) => ({ ...file, status: "renamed", before: [old] }));
}

/** Those of `candidates` from which code has moved to `path`. */
export async function originsOfSplit(
  workspace: Workspace,
  files: ChangedFile[],
  path: string,
  candidates: Set<string>,
): Promise<Set<string>> {
  const editOf = async (file: ChangedFile | undefined) => {
    const [old] = file?.before ?? [];
    const texts = await readTexts(workspace, [old ?? [], file ?? []].flat());
    const [before, after] = [old, file].map((version) => linesOf(version && texts.get(version))) as [
      Set<string>,
      Set<string>,
    ];
    return {
      lost: [...before].filter((line) => !after.has(line)),
      gained: [...after].filter((line) => !before.has(line)),
    };
  };
  const origins = new Set<string>();
  const to = await editOf(files.find((file) => file.path === path));
  for (const origin of candidates) {
    if (isSplit(await editOf(files.findLast(({ before }) => before[0]?.path === origin)), to)) origins.add(origin);
  }
  return origins;
}
