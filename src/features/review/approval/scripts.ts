// Any file may be run or read by a program, and no search for calls finds them all. So these ask what every file says.
import { readContent, withContents } from "../../../repo/content.ts";
import { isInstalled, isLockFile, isMedia } from "../../../repo/path_kinds.ts";
import type { Tree } from "../../../repo/tree.ts";
import { UserError } from "../../../system/errors.ts";

const PROSE = /\.(mdc?|mdx|rst|adoc)$|(^|\/)(README|CHANGE(S|LOG)|LICENSE)(\.txt)?$/i;

/** The files that may steer a program and whose text passes `test`, with that text. Undefined if a partial clone lacks any. */
export async function scriptsWhere(
  tree: Tree,
  test: (text: string, path: string) => boolean,
): Promise<Map<string, string> | undefined> {
  const versions = tree.versions().filter(({ path, source }) =>
    source && !PROSE.test(path) && !path.includes(".aegis/") && !isMedia(path) && !isLockFile(path) &&
    !isInstalled(path)
  );
  const found = new Map<string, string>();
  try {
    for await (const [{ path }, content] of withContents(tree.workspace, versions)) {
      const text = readContent(content)?.text;
      if (text && test(text, path)) found.set(path, text);
    }
  } catch (error) {
    if (error instanceof UserError && error.reason === "partial_clone") return undefined;
    throw error;
  }
  return found;
}
