// A branch's code is judged as its merge would leave it: the target may have edited or moved the same files, and only
// the two together break a rule. Findings are then placed where the branch has that code, which is what its author sees.
import { earlierLines } from "../engine/changed_lines.ts";
import type { EngineResult } from "../engine/engine.ts";
import type { TargetBase } from "../repo/base.ts";
import { type Change, type ChangedFile, withChanges } from "../repo/change.ts";
import { changeToMerge, rangeHistory } from "../repo/changes.ts";
import { readTexts } from "../repo/content.ts";
import { distinctFindings, type Finding } from "../repo/finding.ts";
import { mergeBases } from "../repo/git/refs.ts";
import { changeWithin, historyWithin } from "../repo/inner_workspaces.ts";
import { mergedChange } from "../repo/merged_change.ts";
import { movedPlaces, withMovedTouches } from "../repo/target_moves.ts";
import { fromWorkspace, repositoryOf } from "../repo/workspace.ts";
import { distinctBy } from "../system/collections.ts";

/** Git's settings decide whether a new file follows a folder that the target has moved, so it stands in both places. */
function withNewFilesMoved(change: Change, { fork, commit }: TargetBase): Change {
  const added = change.files.filter(({ status }) => status === "added" || status === "renamed");
  const places = movedPlaces(change.workspace, { from: fork.commit, to: commit }, added.map(({ path }) => path));
  const copies = added.flatMap((file): ChangedFile[] => {
    const path = places.get(file.path);
    return path && !change.after.version(path) ? [{ ...file, path, onBranch: file.onBranch ?? file }] : [];
  });
  return { ...change, files: [...change.files, ...copies], after: withChanges(change.after, copies) };
}

/** Undefined where the commits were not taken from where the branch left its target, as with `--base HEAD~1`. */
export function asMerged(change: Change, base: TargetBase): Change | undefined {
  const { workspace, range } = change;
  const repository = repositoryOf(workspace);
  const isBehind = base.commit !== base.fork.commit;
  if (!range || (isBehind && !mergeBases(repository, base.commit, base.head).includes(base.fork.commit))) return;
  const top = change.after.fromTop().workspace;
  const touches = withMovedTouches(rangeHistory(repository, "", range), top, base);
  const history = { ...change.history, ...historyWithin(touches, workspace) };
  if (!isBehind) return { ...change, history, remark: undefined };
  const merged = withNewFilesMoved(mergedChange(workspace.prefix ? changeToMerge(top, base) : change), base);
  const { files, before, after } = workspace.prefix ? changeWithin(merged, workspace) : merged;
  return { ...change, files, before, after, history, remark: merged.remark };
}

interface Place {
  path: string;
  line: number;
}

/** For each file that the merge changes or moves: where the branch has one of its lines, and how that differs. */
async function placesOnBranch(merged: Change, paths: Set<string>) {
  const { workspace, base } = merged;
  const pairs = merged.files.flatMap((file) =>
    file.onBranch && paths.has(file.path) ? { file, own: file.onBranch } : []
  );
  const texts = await readTexts(workspace, pairs.flatMap(({ file, own }) => [file, own]));
  return new Map(pairs.map(({ file, own }) => {
    const path = fromWorkspace(workspace.prefix, own.path);
    const lines = earlierLines(texts.get(own) ?? "", texts.get(file) ?? "");
    const moved = path === file.path ? [] : [`${base?.ref} has moved it to ${workspace.prefix}${file.path}.`];
    return [file.path, (line: number): Place & { notes: string[] } => {
      const isTheirs = line <= lines.length && lines[line - 1] === undefined;
      const notes = isTheirs ? [...moved, `This line comes from ${base?.ref}: merge that in to see it.`] : moved;
      return { path, line: lines.slice(0, line).findLast(Boolean) ?? 1, notes };
    }] as const;
  }));
}

/** `result` is of `merged`. */
export async function placedOnBranch(result: EngineResult, merged: Change): Promise<EngineResult> {
  const { findings, suppressed, judged } = result;
  if (!merged.files.some(({ onBranch }) => onBranch)) return result;
  const { prefix } = merged.workspace;
  const places = await placesOnBranch(merged, new Set([...findings, ...suppressed].map(({ path }) => path)));
  const ownPaths = new Map(merged.files.map(({ path, onBranch }) => [path, onBranch?.path]));
  const ownPath = (path: string) => fromWorkspace(prefix, ownPaths.get(path) ?? prefix + path);
  const placed = (finding: Finding): Finding => {
    const placeOf = places.get(finding.path);
    if (!placeOf) return finding;
    const { path, line, notes } = placeOf(finding.line);
    const all = [...finding.notes ?? [], ...notes];
    return { ...finding, path, line, end_line: placeOf(finding.end_line).line, notes: all.length ? all : undefined };
  };
  const placedExcuses = suppressed.map((one) => {
    const { path, line } = places.get(one.path)?.(one.line) ?? one;
    return { ...one, path, line };
  });
  // A new file may have been judged in two places.
  return {
    ...result,
    findings: distinctFindings(findings.map(placed)),
    suppressed: distinctBy(placedExcuses, (one) => JSON.stringify(one)),
    judged: [...new Set(judged.map(ownPath))],
  };
}
