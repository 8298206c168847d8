// What became of lines that have left their files.
import { oneLine } from "../../system/text.ts";
import type { Workspace } from "../workspace.ts";
import { literalPathspecs } from "./listing.ts";
import { resolveCommit } from "./refs.ts";
import type { Repository } from "./repository.ts";
import { git, promisorOf } from "./run.ts";

/** `moved`: the commit that took the line away put it into another file. */
export type Fate = "moved" | "removed";

/** A command line has a limit. */
const PATHS_AT_ONCE = 200;

interface LineEdit {
  commit: string;
  path: string;
  isAdded: boolean;
  /** With its white space collapsed. */
  text: string;
}

/** A merge counts as all that it brought to the first parent. */
function lineEdits(repository: Repository, prefix: string, args: string[]): LineEdit[] {
  const patch = ["--first-parent", "-m", "-p", "-U0", "--no-renames", "--no-prefix", "--no-relative", "--no-color"];
  const safe = [
    "--no-ext-diff",
    "--no-textconv",
    "--format=commit %H",
    "--output-indicator-new=>",
    "--output-indicator-old=<",
  ];
  const edits: LineEdit[] = [];
  let commit = "";
  let path = "";
  for (const line of git(repository, ["-c", "core.quotePath=false", "log", ...patch, ...safe, ...args]).split("\n")) {
    if (line.startsWith("commit ")) commit = line.slice("commit ".length);
    else if (/^(---|\+\+\+) (?!\/dev\/null)/.test(line)) path = line.slice(4 + prefix.length).replace(/\t$/, "");
    else if (/^[<>]/.test(line)) edits.push({ commit, path, isAdded: line[0] === ">", text: oneLine(line.slice(1)) });
  }
  return edits;
}

/** For each line, what happened when it last left its file in the history of `head`. Undefined if it never did. */
export function fatesOf(
  { repository, prefix }: Workspace,
  head: string | undefined,
  lines: { path: string; text: string }[],
): (Fate | undefined)[] {
  // A partial clone lacks the earlier versions.
  if (!repository || !head || lines.length === 0 || promisorOf(repository) || !resolveCommit(repository, head)) {
    return [];
  }
  const history: LineEdit[] = [];
  for (const paths = [...new Set(lines.map(({ path }) => path))]; paths.length > 0;) {
    const args = [head, ...literalPathspecs(prefix, paths.splice(0, PATHS_AT_ONCE))];
    for (const edit of lineEdits(repository, prefix, args)) if (!edit.isAdded) history.push(edit);
  }
  const lastRemoval = new Map(
    history.reverse().map(({ path, text, commit }) => [`${path}\n${text}`, commit]),
  );
  const commits = lines.map(({ path, text }) => lastRemoval.get(`${path}\n${oneLine(text)}`));
  const removing = [...new Set(commits.flatMap((commit) => commit ?? []))];
  const edits = removing.length > 0
    ? lineEdits(repository, prefix, ["--no-walk", ...removing, ...literalPathspecs(prefix)])
    : [];
  const added = Map.groupBy(edits.filter(({ isAdded }) => isAdded), ({ commit, text }) => `${commit} ${text}`);
  return lines.map(({ path, text }, index) => {
    const places = added.get(`${commits[index]} ${oneLine(text)}`) ?? [];
    if (places.some((place) => place.path !== path)) return "moved";
    return commits[index] && places.length === 0 ? "removed" : undefined;
  });
}
