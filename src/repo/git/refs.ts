// Which branches there are, and which commit a name stands for. `Refs` reads the disk, so that a hook starts no git.
import { UserError } from "../../system/errors.ts";
import { listFiles, readText, stat } from "../../system/files.ts";
import { dirname } from "../../system/paths.ts";
import { type Stamp, stamp } from "../../system/stamps.ts";
import { shellWord } from "../../system/text.ts";
import { ciBuild } from "../ci_service.ts";
import type { Repository } from "./repository.ts";
import { git, tryGit } from "./run.ts";

const COMMONEST = ["main", "master"];
const RARER = ["trunk", "develop"];
/** What a default branch is usually called, the likeliest first. */
export const USUAL_DEFAULTS = [...COMMONEST, ...RARER];

/** A repository's refs, by their full names. Each file that is looked at adds to `stamps`, for a cache of the answer. */
export class Refs {
  private readonly watched = new Set<string>();
  private listing: string | undefined;

  constructor(readonly repository: Repository, private readonly stamps?: Stamp[]) {}

  /** Call it before reading `path`. */
  watch(path: string): string {
    if (!this.watched.has(path)) this.stamps?.push(stamp(path));
    this.watched.add(path);
    return path;
  }

  private read(name: string): string | undefined {
    const folder = name === "HEAD" ? this.repository.gitDir : this.repository.commonDir;
    const path = this.watch(`${folder}/${name}`);
    return stat(path)?.isFile ? readText(path) : undefined;
  }

  /** The binary format, which only git reads. */
  private get isReftable(): boolean {
    const { commonDir, gitDir } = this.repository;
    return [commonDir, gitDir].filter((folder) => stat(this.watch(`${folder}/reftable/tables.list`))).length > 0;
  }

  /** The refs that have no file of their own, a line each. */
  private get packed(): string {
    return this.listing ??= this.isReftable
      ? git(this.repository, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"])
      : this.read("packed-refs") ?? "";
  }

  /** What a symbolic ref such as HEAD names, whether or not that exists. */
  target(ref: string): string | undefined {
    if (this.isReftable) return tryGit(this.repository, ["symbolic-ref", "--quiet", ref])?.trim();
    return /^ref: (refs\/\S+)/.exec(this.read(ref) ?? "")?.[1];
  }

  /** False for a symbolic ref that leads nowhere. */
  has(ref: string): boolean {
    const holdsCommit = (name: string) => /^[0-9a-f]/.test(this.read(name) ?? "") || this.packed.includes(` ${name}\n`);
    return holdsCommit(/^ref: (refs\/\S+)/.exec(this.read(ref) ?? "")?.[1] ?? ref);
  }

  /** `origin` and `upstream` first, set up or not: a CI checkout may only have their refs. */
  remotes(): string[] {
    const sections = (this.read("config") ?? "").matchAll(/^\s*\[remote "([^"]+)"\]/gm);
    return [...new Set(["origin", "upstream", ...[...sections].map(([, name = ""]) => name)])];
  }

  /** As after `clone --single-branch`: a fetch from the remote that `ref` belongs to brings no other branch. */
  isFetchedAlone(ref: string): boolean {
    return (this.read("config") ?? "").includes(`:${ref}\n`);
  }

  /** Whether a local branch was set up to follow another, which may be gone. */
  hasUpstream(name: string): boolean {
    return (this.read("config") ?? "").includes(`[branch "${name}"]\n\tremote = `);
  }

  /** The first remote of which several branches have been fetched. */
  get fullRemote(): string | undefined {
    return this.remotes().find((name) => this.below(`refs/remotes/${name}/`).length > 1);
  }

  /** The short names of the branches below a prefix such as `refs/heads/`. */
  below(prefix: string): string[] {
    const folder = this.watch(`${this.repository.commonDir}/${prefix.slice(0, -1)}`);
    const loose = stat(folder)?.isDirectory ? listFiles(folder) : [];
    for (const name of loose) this.watch(dirname(`${folder}/${name}`));
    const packed = this.packed.split("\n").flatMap((line) => line.split(` ${prefix}`)[1] ?? []);
    return [...new Set([...loose, ...packed])].filter((name) => name !== "HEAD" && !name.endsWith(".lock"));
  }

  /** The branch that a remote's HEAD names. It may be gone. */
  headOf(remote: string): string | undefined {
    return this.target(`refs/remotes/${remote}/HEAD`)?.replace(`refs/remotes/${remote}/`, "");
  }

  /** Here, or on any remote. */
  hasBranch(name: string): boolean {
    return this.has(`refs/heads/${name}`) || this.remotes().some((one) => this.has(`refs/remotes/${one}/${name}`));
  }

  /** Undefined when HEAD is detached. */
  get checkedOut(): string | undefined {
    return this.target("HEAD")?.replace(/^refs\/heads\//, "");
  }
}

/** Undefined when HEAD is detached, as in a rebase, and no CI service says what it stands for. */
export function currentBranch(repository: Repository): string | undefined {
  return new Refs(repository).checkedOut ?? ciBuild(repository.env).branch;
}

/** Every name that may be the default branch's, for a guard that cannot wait for git to weigh them. */
export function likelyDefaults(refs: Refs | undefined): string[] {
  const named = refs?.remotes().flatMap((remote) => refs.headOf(remote) ?? []).filter((name) => refs.hasBranch(name));
  const existing = [COMMONEST, RARER].map((names) => names.filter((name) => refs?.hasBranch(name)));
  return [named ?? [], ...existing].find((names) => names.length > 0) ?? COMMONEST;
}

/** A branch that work is merged into, or that a merge queue made. */
export function isSharedBranch(repository: Repository, name: string): boolean {
  const defaults = [...USUAL_DEFAULTS, ...likelyDefaults(new Refs(repository)), ciBuild(repository.env).defaultBranch];
  return defaults.includes(name) || name.startsWith("gh-readonly-queue/");
}

/**
 * The full ref of the branch of that name, if there is one. Git prefers a tag, and then a local branch called
 * `origin/main`, so whoever can make one of those could choose the rules.
 */
export function branchNamed(refs: Refs, name: string): string | undefined {
  if (/^(HEAD|[0-9a-f]{40,64})$|\.\.|[:\\]/.test(name)) return undefined;
  const places = name.startsWith("refs/") ? [""] : ["refs/remotes/", "refs/heads/"];
  return places.map((place) => place + name).find((ref) => /^refs\/(heads|remotes)\//.test(ref) && refs.has(ref));
}

/** The commit that a name such as `main` or `main~2` stands for, if any. */
export function resolveCommit(repository: Repository, name: string): string | undefined {
  if (name.startsWith("-")) return undefined;
  const exact = name.replace(/^[^~^]+/, (start) => branchNamed(new Refs(repository), start) ?? start);
  return tryGit(repository, ["rev-parse", "--quiet", "--verify", `${exact}^{commit}`])?.trim();
}

/** With the refspec, without which a clone of one branch keeps no ref of what it fetched. */
export function fetchAdvice(remote: string, branch: string): string {
  return `\`git fetch ${remote} ${shellWord(`+refs/heads/${branch}:refs/remotes/${remote}/${branch}`)}\``;
}

export function requireCommit(repository: Repository, name: string): string {
  const commit = resolveCommit(repository, name);
  if (commit) return commit;
  const [, remote = "", branch = ""] = /^(?:refs\/remotes\/)?([^/]+)\/([^~^]+)/.exec(name) ?? [];
  const fetch = new Refs(repository).remotes().includes(remote) ? `run ${fetchAdvice(remote, branch)}` : "fetch it";
  throw new UserError(`Cannot find the commit "${name}"`, {
    reason: "unknown_ref",
    hint: `Check the spelling, or ${fetch} first. A CI checkout needs full history (fetch-depth: 0).`,
  });
}

/** Several `others` stand for their merge. Undefined for unrelated histories, and where a shallow clone cut the link. */
export function mergeBase(repository: Repository, one: string, ...others: string[]): string | undefined {
  return tryGit(repository, ["merge-base", one, ...others])?.trim();
}

/** There are several once each side has merged the other. */
export function mergeBases(repository: Repository, one: string, other: string): string[] {
  return tryGit(repository, ["merge-base", "--all", one, other])?.trim().split("\n") ?? [];
}

/** True for the commit itself too. */
export function isAncestor(repository: Repository, earlier: string, later: string): boolean {
  return tryGit(repository, ["merge-base", "--is-ancestor", earlier, later]) !== undefined;
}

export const FULL_HISTORY =
  "Fetch all of it: `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab, or `git fetch --unshallow`.";

export function isShallow({ commonDir }: Repository): boolean {
  return stat(`${commonDir}/shallow`) !== undefined;
}

/** The other parents of the merge under way. A cherry-pick or rebase has none. */
export function mergeHeads(repository: Repository): string[] {
  return readText(`${repository.gitDir}/MERGE_HEAD`)?.match(/^[0-9a-f]{40,64}$/gm) ?? [];
}

/** The files that decide what a name resolves to, so that a cache can tell without git that it has not moved. */
export function filesBehindRef(repository: Repository, name: string): string[] {
  const { gitDir, commonDir } = repository;
  const folders = name.startsWith("refs/") ? [""] : ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
  const loose = name === "HEAD" ? [`${gitDir}/HEAD`] : folders.map((folder) => `${commonDir}/${folder}${name}`);
  const targets = loose.flatMap((path) => {
    try {
      return /^ref: (refs\/\S+)/.exec(readText(path) ?? "")?.[1] ?? [];
    } catch {
      return []; // a folder of refs, not a ref
    }
  });
  return [
    ...loose,
    ...targets.map((target) => `${commonDir}/${target}`),
    ...["packed-refs", "shallow", "reftable/tables.list"].map((file) => `${commonDir}/${file}`),
    `${gitDir}/reftable/tables.list`,
  ];
}
