// Which lines a change adds or rewrites.
import { diffArrays } from "diff";
import { type Change, type ChangedFile, isWholeFiles } from "../repo/change.ts";
import { readTexts } from "../repo/content.ts";

/** Past this many edits a file counts as rewritten, since the time of a diff grows with their square. */
const MAX_EDITS = 4000;

function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** For each line of `after`, its number in `before`, from 1. Undefined for one that is new. */
export function earlierLines(before: string | undefined, after: string): (number | undefined)[] {
  const lines = linesOf(after);
  const parts = before === undefined ? undefined : diffArrays(linesOf(before), lines, { maxEditLength: MAX_EDITS });
  let line = 0;
  return (parts ?? [{ added: true, removed: false, value: lines }]).flatMap(({ added, removed, value }) => {
    const numbers = value.map(() => added ? undefined : ++line);
    return removed ? [] : numbers;
  });
}

function addedLines(before: string | undefined, after: string): Set<number> {
  return new Set(earlierLines(before, after).flatMap((earlier, index) => earlier ? [] : index + 1));
}

/** By path, from 1. Where whole files are checked, every line. A binary or huge file is left out. */
export async function changedLines(change: Change, files: ChangedFile[]): Promise<Map<string, Set<number>>> {
  const earlier = (file: ChangedFile) => isWholeFiles(change) ? [] : file.before;
  const present = files.filter(({ status }) => status !== "deleted");
  const texts = await readTexts(change.workspace, present.flatMap((file) => [file, ...earlier(file)]));
  return new Map(present.flatMap((file) => {
    const text = texts.get(file);
    if (text === undefined) return [];
    const [first = addedLines(undefined, text), ...others] = earlier(file).map((version) =>
      addedLines(texts.get(version), text)
    );
    // In a merge, a line is new when no parent has it.
    return [[file.path, new Set([...first].filter((line) => others.every((other) => other.has(line))))] as const];
  }));
}
