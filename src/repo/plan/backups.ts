// A plan's backup is a folder in `~/.aegis/backups/`, named for its time, with each old file under its absolute path.
// A host's settings may hold a token, so none is kept for good.
import { DAY_MS, type Environment, timestamp } from "../../system/environment.ts";
import { listFolder, tryRemove } from "../../system/files.ts";
import { IS_WINDOWS, join } from "../../system/paths.ts";
import { userPath } from "../stored_files.ts";

const KEPT_MS = 30 * DAY_MS;
const NAME = /^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\d(?:\.\d+)?Z)$/;

export function newBackupFolder(env: Environment): string | undefined {
  return userPath(env, "backups", timestamp(env).replace(/[-:]/g, ""));
}

export function placeInBackup(backup: string, path: string): string {
  return join(backup, path.replace(/^(\w):/, "$1"));
}

export function originalOf(backup: string, place: string): string {
  const path = place.slice(backup.length);
  return IS_WINDOWS ? path.replace(/^\/(\w)\//, "$1:/") : path;
}

/** A folder of another name is somebody else's. */
export function listBackups(env: Environment): { folder: string; time: number }[] {
  const all = userPath(env, "backups");
  return (all ? listFolder(all) : []).filter(({ name, isDirectory }) => isDirectory && NAME.test(name))
    .map(({ name }) => ({ folder: `${all}/${name}`, time: Date.parse(name.replace(NAME, "$1-$2-$3:$4:$5")) }));
}

export function dropExpiredBackups(env: Environment): void {
  for (const { folder, time } of listBackups(env)) {
    if (env.now() - time > KEPT_MS) tryRemove(folder, { recursive: true });
  }
}
