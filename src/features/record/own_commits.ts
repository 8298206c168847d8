// The commits that a session has made in each work tree. They are still its work when it merges them in another, and the
// first may be gone by the stop.
import type { Repository } from "../../repo/git/repository.ts";
import { git } from "../../repo/git/run.ts";
import type { MadeCommits } from "../../repo/git/tips.ts";
import { shortName } from "../../repo/stored_files.ts";
import { rootsRecorded, Store, workspaceOfRecord } from "./store.ts";

const MAX_COMMITS = 200;

function fileOf(session: string): string {
  return `sessions/${shortName(session)}.commits`;
}

function commitsIn(store: Store, session: string): [id: string, parents: string[]][] {
  const { commits } = store.read<{ commits?: [string, string[]][] }>(fileOf(session), {}) ?? {};
  return Array.isArray(commits) ? commits : [];
}

export function keepCommits(store: Store, session: string, made: MadeCommits): void {
  if (made.size === 0) return;
  store.write(fileOf(session), { commits: [...made, ...commitsIn(store, session)].slice(0, MAX_COMMITS) });
}

/** Less those that `head` already has. */
export function commitsMadeElsewhere(store: Store, repository: Repository, session: string, head: string): MadeCommits {
  const { env, root } = store.workspace;
  const others = rootsRecorded(env, fileOf(session)).filter((one) => one !== root);
  const made = new Map(others.flatMap((one) => commitsIn(new Store(workspaceOfRecord(env, one)), session)));
  if (made.size === 0) return made;
  const lacked = git(repository, ["rev-list", "--ignore-missing", ...made.keys(), "--not", head, "--"]);
  return new Map([...made].filter(([id]) => lacked.includes(id)));
}
