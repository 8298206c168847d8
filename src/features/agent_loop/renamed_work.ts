// No step shows a rename that somebody made between calls, or that git brought. Such a file is found by its text.
import { literalPathspecs, visibleFiles } from "../../repo/git/listing.ts";
import { movedTexts } from "../../repo/moves.ts";
import type { Version } from "../../repo/tree.ts";
import { repositoryOf } from "../../repo/workspace.ts";
import { fileInfo, type FileState } from "../record/states.ts";
import { heldBy, type Steps } from "../record/steps.ts";
import type { Store } from "../record/store.ts";
import { contentSource, textsAt } from "../record/texts.ts";

/** A file as a call left it, which is there no more. */
export interface Missing extends Pick<Steps, "head" | "time"> {
  path: string;
  left: FileState;
}

function writtenAt({ left, time = 0 }: Missing): number {
  return Number(left.stamp?.split(":")[1] ?? time);
}

async function withTexts(store: Store, versions: Version[]): Promise<Map<Version, string>> {
  const texts = await textsAt(store, versions.map(({ source }) => source));
  return new Map(versions.flatMap((version, at) => texts[at] ? [[version, texts[at] ?? ""] as const] : []));
}

/** Each with the file that is most like it of those that HEAD lacked then, and that file's text. */
export async function successorsOf(store: Store, missing: Missing[], among?: string[]) {
  const { workspace } = store;
  const { prefix } = workspace;
  const present = (among ?? visibleFiles(repositoryOf(workspace), prefix, literalPathspecs(prefix)))
    .map((path) => ({ path, written: fileInfo(workspace, path)?.mtime?.getTime() ?? -1 }));
  const found: { from: string; to: string; text: string }[] = [];
  for (const [head, files] of Map.groupBy(missing, ({ head }) => head)) {
    // An older file is one that the agent has copied.
    const since = files.map(writtenAt).reduce((a, b) => Math.min(a, b));
    const recent = present.filter(({ written }) => written >= since);
    const added = (head ? [...await heldBy(workspace, [head], recent, () => null)] : recent).map(({ path }) => path);
    if (added.length === 0) continue;
    const gone = await withTexts(store, files.map(({ path, left }) => ({ path, source: contentSource(store, left) })));
    const there = await withTexts(
      store,
      added.map((path) => ({ path, source: { file: `${workspace.root}/${path}` } })),
    );
    // A file that was renamed twice is missing under two names.
    for (let pairs; (pairs = movedTexts(gone, there)).size > 0;) {
      for (const [to, from] of pairs) {
        found.push({ from: from.path, to: to.path, text: there.get(to) ?? "" });
        gone.delete(from);
      }
    }
  }
  return found;
}
