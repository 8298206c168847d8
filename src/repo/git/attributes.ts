// What `.gitattributes` says about files on disk.
import { decodeText } from "../../system/text.ts";
import type { Workspace } from "../workspace.ts";
import { feedGit, records } from "./run.ts";

/** The text of each file that git converts from a `working-tree-encoding`, as git will commit it. */
export async function convertedTexts(
  { repository, root, prefix }: Workspace,
  paths: string[],
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (!repository) return texts;
  const names = paths.map((path) => `${prefix}${path}\0`).join("");
  const { stdout } = await feedGit(repository, ["check-attr", "-z", "--stdin", "working-tree-encoding"], names);
  const fields = records(decodeText(stdout));
  for (const [index, path] of paths.entries()) {
    try {
      texts.set(
        path,
        new TextDecoder(fields[3 * index + 2] ?? "", { fatal: true }).decode(Deno.readFileSync(`${root}/${path}`)),
      );
    } catch {
      // It names no encoding, or one that the file is not in.
    }
  }
  return texts;
}
