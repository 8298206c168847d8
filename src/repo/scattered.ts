// A file that is split into small pieces, or folded into a larger one, has moved although no other file is like it.
import { inBoth, without } from "../system/collections.ts";
import type { Change, ChangedFile } from "./change.ts";
import { readTexts } from "./content.ts";
import type { Version } from "./tree.ts";

/** Less code is alike by chance. */
const MIN_LINES = 8;
/** Every file has such lines, whatever it is for. */
const STOCK_LINE = /^(#|\/\/|\/?\*|--|(import|from|use|using|package)\s|\W*$)/;

export interface Scattered {
  old: Version;
  /** How many lines of code it had. */
  size: number;
  /** The files that have gained some of them, with those lines. */
  pieces: { file: ChangedFile; lines: Set<string> }[];
}

function codeOf(text = ""): Set<string> {
  return new Set(text.split("\n").map((line) => line.trim()).filter((line) => !STOCK_LINE.test(line)));
}

/** Of the files that `matters` names, those that have lost most of their code. */
export async function scatteredFiles(
  { workspace, files }: Change,
  matters: (path: string) => boolean,
): Promise<Scattered[]> {
  const editsOf = async (some: ChangedFile[]) => {
    const texts = await readTexts(workspace, some.flatMap((file) => [file, ...file.before.slice(0, 1)]));
    return some.map((file) => {
      const [old] = file.before;
      return { file, old, before: codeOf(old && texts.get(old)), after: codeOf(texts.get(file)) };
    });
  };
  const left = files.filter(({ status, path }) => (status === "modified" || status === "deleted") && matters(path));
  const emptied = (files.length > 1 ? await editsOf(left) : []).flatMap(({ old, before, after }) => {
    const lost = without(before, after);
    return old && lost.size >= MIN_LINES && lost.size * 2 > before.size ? { old, size: before.size, lost } : [];
  });
  if (emptied.length === 0) return [];
  const gains = (await editsOf(files.filter(({ source }) => source)))
    .map(({ file, before, after }) => ({ file, gained: without(after, before) }));
  return emptied.map(({ old, size, lost }) => ({
    old,
    size,
    pieces: gains.map(({ file, gained }) => ({ file, lines: inBoth(gained, lost) })).filter(({ lines }) =>
      lines.size > 0
    ),
  }));
}

/** If most of its code is now only in files for which `isOut` holds: as a rename to the one that has the most. */
export function scatteredOut({ old, size, pieces }: Scattered, isOut: (move: ChangedFile) => boolean): ChangedFile[] {
  const moves = pieces.map(({ file, lines }) => ({
    lines,
    move: { ...file, status: "renamed" as const, before: [old] },
  }));
  const out = moves.filter(({ move }) => isOut(move)).sort((a, b) => b.lines.size - a.lines.size);
  const linesOf = (some: typeof moves) => new Set(some.flatMap(({ lines }) => [...lines]));
  const escaped = without(linesOf(out), linesOf(moves.filter((one) => !out.includes(one))));
  return out[0] && escaped.size * 2 > size ? [out[0].move] : [];
}
