// To a rule about what may change, a package that is renamed would have deleted and created each of its files.
import type { History } from "../repo/change.ts";
import { withoutMove } from "../repo/moved_workspace.ts";
import type { Rule } from "../rules/rule.ts";
import type { ChangeCheckContext, ChangeHit } from "./check.ts";

function moved(path: string, from: string, to: string): string {
  return path.startsWith(from) ? to + path.slice(from.length) : path;
}

/** The commit that renames it is left with one touch of each file, on which its waiver can stand. */
function historyBack(history: History, from: string, to: string): History {
  const touchedBy: History["touchedBy"] = (commit) => {
    const touches = history.touchedBy(commit);
    const created = new Set(touches.filter(({ action }) => action === "create").map(({ path }) => path));
    return touches.filter(({ path, action }) => action !== "delete" || !created.has(moved(path, from, to)))
      .map((touch) => ({ ...touch, path: moved(touch.path, to, from) }));
  };
  return { ...history, touchedBy };
}

/** The hits of the change as it would be had the rule's package kept its name, each at the file's new path. */
export async function judgeInOldPlace(
  { packageFolder: from, newFolder: to = from }: Rule,
  context: ChangeCheckContext,
  judge: (context: ChangeCheckContext) => Promise<ChangeHit[]> | ChangeHit[],
): Promise<ChangeHit[]> {
  const { history } = context.change;
  const change = { ...withoutMove(context.change, from, to), history: history && historyBack(history, from, to) };
  const isLeft = (path: string) => context.change.after.version(path) !== undefined;
  return (await judge({ ...context, change }))
    .map((hit) => isLeft(hit.path) ? hit : { ...hit, path: moved(hit.path, from, to) });
}
