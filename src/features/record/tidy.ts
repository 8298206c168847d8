// Holds the record within its limits of age and size.
import { userPath } from "../../repo/stored_files.ts";
import { DAY_MS } from "../../system/environment.ts";
import { listFolder, lstat, readText, tryRemove } from "../../system/files.ts";
import { LIMITS, type Store } from "./store.ts";

/** Less than the limit, so that the next write does not start another tidying. */
const KEPT_BYTES = LIMITS.totalBytes * 0.8;

function hasExpired(path: string, now: number): boolean {
  return now - (lstat(path)?.mtime?.getTime() ?? 0) > LIMITS.days * DAY_MS;
}

/** Nobody else would tidy the record of a project that is no longer worked on. */
function dropIdleRecords({ workspace: { env }, folder: own }: Store): void {
  const all = userPath(env, "record");
  for (const folder of all ? listFolder(all).map(({ name }) => `${all}/${name}`) : []) {
    if (folder !== own && hasExpired(folder, env.now())) tryRemove(folder, { recursive: true });
  }
}

/** Keeps the newest restore points and snapshots that fit, with the content that they name. Gives the bytes in use. */
export function tidy(store: Store): number {
  dropIdleRecords(store);
  const infoOf = (name: string) => lstat(`${store.folder}/${name}`);
  const idOf = (object: string) => /\/(\w*)/.exec(object)?.[1] ?? "";
  const unnamed = Map.groupBy(store.list("objects"), idOf);
  let used = 0;
  for (const [rank, name] of store.newestFirst("points", "sessions").entries()) {
    const path = `${store.folder}/${name}`;
    const ids = [...new Set(readText(path)?.match(/(?<="id":")\w+/g))];
    const bytes = [name, ...ids.flatMap((id) => unnamed.get(id) ?? [])]
      .reduce((sum, one) => sum + (infoOf(one)?.size ?? 0), 0);
    if (hasExpired(path, store.workspace.env.now()) || (rank > 0 && used + bytes > KEPT_BYTES)) {
      store.remove(name);
      continue;
    }
    used += bytes;
    for (const id of ids) unnamed.delete(id);
  }
  for (const name of [...unnamed.values()].flat()) store.remove(name);
  return used;
}
