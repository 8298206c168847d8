// Removes the drafts that killed processes left behind.
import { listFolder, writeAtomic } from "./files.ts";
import { dirname } from "./paths.ts";
import { hasEnded } from "./process_tree.ts";

export function removeLeftovers(folder: string): void {
  try {
    for (const { name } of listFolder(folder)) {
      const writer = /^\.aegis-(\d+)-[\da-f-]{36}\.tmp$/.exec(name)?.[1];
      if (writer && hasEnded(Number(writer))) Deno.removeSync(`${folder}/${name}`, { recursive: true });
    }
  } catch {
    // They do no harm where they are.
  }
}

/** `writeAtomic` for a file among the user's own, where no draft may stay for good. */
export function replaceFile(...[path, ...rest]: Parameters<typeof writeAtomic>): void {
  removeLeftovers(dirname(path));
  writeAtomic(path, ...rest);
}
