// A project is a folder with a manifest. Its test settings reach no further than that folder, so they lose nothing by
// moving with it, or by coming with a new one.
import type { Change } from "../../../repo/change.ts";
import { tally } from "../../../system/collections.ts";
import { folderOf, isManifest } from "./test_places.ts";

/** Both end in a slash. */
interface ProjectMove {
  from: string;
  to: string;
}

/** The outermost of the folders that the change makes, and that hold a manifest. */
export function newProjects({ files, before: [before] }: Change): string[] {
  const folders = files.filter(({ path, status }) => status !== "deleted" && isManifest(path))
    .map(({ path }) => folderOf(path)).filter((folder) => folder && before?.folders.has(folder.slice(0, -1)) === false);
  return [...new Set(folders)].filter((folder) => !folders.some((one) => one !== folder && folder.startsWith(one)));
}

/** Git may pair equal or small files wrongly, so the old place is the one that most of a project's files came from. */
export function movedProjects(whole: Change): ProjectMove[] {
  const { files, before: [before], after } = whole;
  const taken = new Set<string>();
  return newProjects(whole).flatMap((to) => {
    const own = files.filter(({ path }) => path.startsWith(to));
    const origins = own.flatMap(({ path, status, before: [old] }) => {
      const inside = `/${path.slice(to.length)}`;
      return status === "renamed" && old?.path.endsWith(inside) ? [old.path.slice(0, 1 - inside.length)] : [];
    });
    const manifests = own.map(({ path }) => path.slice(to.length)).filter((name) =>
      !name.includes("/") && isManifest(name)
    );
    const [from] = [...tally(origins, (origin) => origin).keys()]
      .filter((origin) => !taken.has(origin) && !after.folders.has(origin.slice(0, -1)))
      .filter((origin) => manifests.some((name) => before?.version(origin + name)));
    if (!from) return [];
    taken.add(from);
    return [{ from, to }];
  });
}
