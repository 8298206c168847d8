// A linked work tree in an ignored folder is mostly another agent's, so what changes there is not this one's work. But a
// script may remove it. It is recorded once a turn, which spares every other call a `git status` for each.
import type { Workspace } from "../../repo/workspace.ts";
import type { Environment } from "../../system/environment.ts";
import { firstFew, shellWord } from "../../system/text.ts";
import { newestSnapshot } from "./calls.ts";
import { savedPoints } from "./points.ts";
import { takeSnapshot } from "./snapshot.ts";
import { Store, workspaceOfRecord } from "./store.ts";
import { lostWithFolder } from "./undo.ts";

export async function recordLinked(workspace: Workspace): Promise<void> {
  const store = new Store(workspace);
  await store.locked(async () =>
    store.write("sessions/linked.snapshot", await takeSnapshot(store, newestSnapshot(store)))
  );
}

/** Undefined where the work tree at `root` held nothing uncommitted. */
export async function removalText(env: Environment, root: string, label: string): Promise<string | undefined> {
  const store = new Store(workspaceOfRecord(env, root));
  const [point] = await store.locked(() => lostWithFolder(store, savedPoints(store)));
  if (!point?.changes.length) return undefined;
  const files = firstFew(point.changes.map(({ path }) => path), 5);
  return `Aegis: the work tree ${root} is gone since \`${label}\`, with uncommitted work in ${files}. ` +
    `\`aegis undo ${point.name} --workspace ${shellWord(root)}\` brings it back.`;
}
