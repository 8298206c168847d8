// Whether a line has moved between files, or is new. A partial clone lacks the earlier versions, and cannot tell.
import { tally } from "../../system/collections.ts";
import { oneLine } from "../../system/text.ts";
import type { Workspace } from "../workspace.ts";
import { literalPathspecs } from "./listing.ts";
import { resolveCommit } from "./refs.ts";
import type { Repository } from "./repository.ts";
import { git, promisorOf } from "./run.ts";

export interface LineIn {
  path: string;
  text: string;
  /** For one that may have moved: all lines of the file that holds its like now. */
  nowAmong?: Set<string>;
}

interface LineEdit extends LineIn {
  commit: string;
  isAdded: boolean;
}

/** A command line has a limit. */
const PATHS_AT_ONCE = 200;
const PATCH = [
  ...["-p", "-U0", "--no-renames", "--no-prefix", "--no-relative", "--no-color", "--no-ext-diff", "--no-textconv"],
  ...["--output-indicator-new=>", "--output-indicator-old=<"],
];
/** A merge counts as all that it brought to the first parent. */
const LOG = ["log", "--first-parent", "-m", "--format=commit %H", ...PATCH];

/** Each text has its white space collapsed. */
function lineEdits(repository: Repository, prefix: string, args: string[]): LineEdit[] {
  const edits: LineEdit[] = [];
  let commit = "";
  let path = "";
  for (const line of git(repository, ["-c", "core.quotePath=false", ...args], { readsWorkTree: true }).split("\n")) {
    if (line.startsWith("commit ")) commit = line.slice("commit ".length);
    else if (/^(---|\+\+\+) (?!\/dev\/null)/.test(line)) path = line.slice(4 + prefix.length).replace(/\t$/, "");
    else if (/^[<>]/.test(line)) edits.push({ commit, path, isAdded: line[0] === ">", text: oneLine(line.slice(1)) });
  }
  return edits;
}

/** The lines that one file's edit takes away and adds. */
type FileLines = Record<"lost" | "gained", string[]>;

/** One line alike may be chance, as with an import. It has moved if others came with it, or nothing else did. */
export function isSplit(from: FileLines, to: FileLines): boolean {
  const gained = new Set(to.gained.filter((line) => /\w/.test(line)));
  return gained.size <= 1 || new Set(from.lost.filter((line) => gained.has(line))).size > 1;
}

function placedLine({ path, text }: LineIn): string {
  return `${path}\n${oneLine(text)}`;
}

/** Those that the work tree has gained since `commit`, and that no other file has lost. */
export function linesNewSince<Line extends LineIn>(
  { repository, prefix }: Workspace,
  commit: string,
  lines: Line[],
): Line[] {
  if (!repository || lines.length === 0 || promisorOf(repository)) return [];
  const edits = lineEdits(repository, prefix, ["diff-index", ...PATCH, commit, ...literalPathspecs(prefix)]);
  const added = tally(edits.filter(({ isAdded }) => isAdded), placedLine);
  const surplus = new Map<string, number>();
  for (const { text, isAdded } of edits) surplus.set(text, (surplus.get(text) ?? 0) + (isAdded ? 1 : -1));
  const takeOne = (counts: Map<string, number>, key: string) => {
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count > 0;
  };
  return lines.filter((line) => takeOne(added, placedLine(line)) && takeOne(surplus, oneLine(line.text)));
}

/** Those whose like has gone from that file to another, at some time in the history of `head`. */
export function linesMovedAway<Line extends LineIn>(
  { repository, prefix }: Workspace,
  head: string,
  lines: Line[],
): Line[] {
  if (!repository || lines.length === 0 || promisorOf(repository) || !resolveCommit(repository, head)) return [];
  const wanted = new Set(lines.map(placedLine));
  const removals: LineEdit[] = [];
  for (const paths = [...new Set(lines.map(({ path }) => path))]; paths.length > 0;) {
    const args = [...LOG, head, ...literalPathspecs(prefix, paths.splice(0, PATHS_AT_ONCE))];
    removals.push(
      ...lineEdits(repository, prefix, args).filter((edit) => !edit.isAdded && wanted.has(placedLine(edit))),
    );
  }
  if (removals.length === 0) return [];
  const commits = new Set(removals.map(({ commit }) => commit));
  const edits = lineEdits(repository, prefix, [...LOG, "--no-walk", ...commits, ...literalPathspecs(prefix)]);
  const added = Map.groupBy(edits.filter(({ isAdded }) => isAdded), ({ commit, text }) => `${commit} ${text}`);
  const byFile = Map.groupBy(edits, ({ commit, path }) => `${commit} ${path}`);
  const linesOf = ({ commit, path }: LineEdit): FileLines => {
    const texts = (isAdded: boolean) =>
      (byFile.get(`${commit} ${path}`) ?? []).filter((one) => one.isAdded === isAdded).map(({ text }) => text);
    return { lost: texts(false), gained: texts(true) };
  };
  const moves = removals.filter((from) =>
    added.get(`${from.commit} ${from.text}`)?.some((to) => to.path !== from.path && isSplit(linesOf(from), linesOf(to)))
  );
  const moved = new Set(moves.map(placedLine));
  // A move in two commits shows in that most of what went with the line is beside it again.
  const isRejoined = ({ nowAmong }: Line, from: LineEdit) => {
    const lost = linesOf(from).lost.filter((text) => /\w/.test(text));
    return lost.filter((text) => nowAmong?.has(text)).length > Math.max(1, lost.length / 2);
  };
  const byLine = Map.groupBy(removals, placedLine);
  return lines.filter((line) =>
    moved.has(placedLine(line)) || byLine.get(placedLine(line))?.some((from) => isRejoined(line, from))
  );
}
