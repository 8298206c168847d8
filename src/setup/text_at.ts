import { readText, stat } from "../system/files.ts";

/** Follows links, and is empty for anything but a file. */
export function textAt(path: string): string {
  return stat(path)?.isFile ? readText(path) ?? "" : "";
}
