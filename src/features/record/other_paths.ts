// Git can bring a file's lines under another path than a commit has them at: across a rename, or as a subtree.
import { blobIds } from "../../repo/git/blobs.ts";
import { renamesSince } from "../../repo/git/differences.ts";
import { repositoryOf, type Workspace } from "../../repo/workspace.ts";
import { append } from "../../system/collections.ts";
import { orNoExcuse } from "../../system/errors.ts";

/** Each costs a diff of the whole tree. */
const MAX_DIFFS = 12;
/** These many files are enough to show that a commit has another layout. */
const SAMPLE = 200;

/** For each of `paths` that one of the commits has under another name: those, as `COMMIT:PATH`. */
export async function renamedSources(workspace: Workspace, commits: string[], paths: string[]) {
  const { prefix } = workspace;
  const repository = repositoryOf(workspace);
  const sample = paths.slice(0, SAMPLE);
  const ids = await blobIds(
    repository,
    commits.flatMap((commit) => sample.map((path) => `${commit}:${prefix}${path}`)),
  );
  const lacking = commits.filter((_, at) =>
    ids.slice(at * sample.length, (at + 1) * sample.length).includes(undefined)
  );
  const sources = new Map<string, string[]>();
  for (const commit of (paths.length > SAMPLE ? commits : lacking).slice(0, MAX_DIFFS)) {
    for (const { from, to } of await orNoExcuse(() => renamesSince(repository, prefix, commit)) ?? []) {
      if (!from.includes("\n")) append(sources, to, `${commit}:${prefix}${from}`);
    }
  }
  return sources;
}

/** Where a merge has put the top of `commit` in a folder: the `COMMIT:PATH` of each path that it changed there. */
export async function subtreeSources(workspace: Workspace, commit: string, paths: string[]) {
  const { prefix } = workspace;
  const guesses = paths.slice(0, SAMPLE).flatMap((path) => {
    const parts = (prefix + path).split("/");
    return parts.map((_, at) => ({ folder: parts.slice(0, at).join("/"), rest: parts.slice(at).join("/") }));
  });
  const ids = await blobIds(repositoryOf(workspace), guesses.map(({ rest }) => `${commit}:${rest}`));
  const folder = guesses.find((_, at) => ids[at])?.folder;
  const inside = folder ? paths.filter((path) => (prefix + path).startsWith(`${folder}/`)) : [];
  return new Map(inside.map((path) => [path, `${commit}:${(prefix + path).slice(`${folder}/`.length)}`]));
}
