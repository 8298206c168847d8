// Removes, when an agent's session starts, what earlier builds stored and should not have: copies of the user's files,
// and denials with a secret in them. With nothing to remove, it only lists a few small folders.
import { dropExpiredBackups } from "../../repo/plan/backups.ts";
import { allStatePaths, dropOlderThan, statePath, type StoredIn } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { DAY_MS } from "../../system/environment.ts";
import { listFolder, realPath, tryRemove } from "../../system/files.ts";
import { readRows } from "../../system/journal.ts";

/** A copy, the draft of one, or the mark that copies were made. */
const COPY = /^(\.aegis-\d+-)?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(\.tmp)?$|^origins-known$/;

/** In every work tree. A link would lead to somebody's files. */
function stateFolders(workspace: Workspace, name: StoredIn<"state">): string[] {
  const { repository } = workspace;
  if (!repository) return [statePath(workspace, name)];
  return allStatePaths(repository, name).filter((folder) => realPath(folder) === folder);
}

function removeCopies(sessions: string): void {
  for (const session of listFolder(sessions).filter(({ isDirectory }) => isDirectory)) {
    const folder = `${sessions}/${session.name}`;
    for (const { name } of listFolder(folder)) if (COPY.test(name)) tryRemove(`${folder}/${name}`, { recursive: true });
  }
}

async function removeUnmasked(denials: string): Promise<void> {
  dropOlderThan(denials, DAY_MS);
  for (const { name } of listFolder(denials)) {
    const { isMasked } = await import("../agent_loop/overrides.ts");
    const rows = readRows<{ subject: string; reason: string }>(`${denials}/${name}`, {
      subject: "string",
      reason: "string",
    });
    if (!rows.every(isMasked)) tryRemove(`${denials}/${name}`);
  }
}

export async function removeStoredSecrets(workspace: Workspace): Promise<void> {
  try {
    stateFolders(workspace, "sessions").forEach(removeCopies);
    for (const folder of stateFolders(workspace, "denials")) await removeUnmasked(folder);
    dropExpiredBackups(workspace.env);
  } catch {
    // A folder that cannot be read must not cost the hook its answer. The next session tries again.
  }
}
