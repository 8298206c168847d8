// The last result of each command on each content: one small file apiece, so that parallel runs lose nothing. The
// content is a digest of a rule's files, taken from their bytes on disk, so staging and committing do not move it.
import { readCache, writeCache } from "../../../repo/cache.ts";
import { filesBelow } from "../../../repo/changes.ts";
import { currentBranch } from "../../../repo/git/refs.ts";
import { git, records } from "../../../repo/git/run.ts";
import { dropOlderThan, projectPath, statePath } from "../../../repo/stored_files.ts";
import type { Workspace } from "../../../repo/workspace.ts";
import type { Rule } from "../../../rules/rule.ts";
import { applies, reachesOwnFiles } from "../../../rules/targets.ts";
import { DAY_MS } from "../../../system/environment.ts";
import { changeSignature, listFolder, lstat, realPath, writeAtomic } from "../../../system/files.ts";
import { bulkSha256Hex, sha256Hex } from "../../../system/hash.ts";
import { readRows } from "../../../system/journal.ts";
import { dirname } from "../../../system/paths.ts";

const CACHE = "file-digests";

type Known = Record<string, [signature: string, digest: string]>;

export function covers(rule: Rule, path: string): boolean {
  return applies(rule, path) && reachesOwnFiles(rule, path) && !/(^|\/)\.aegis\/state\//.test(path);
}

/** The work tree at one moment. */
export class WorkTreeDigests {
  private paths: string[] | undefined;
  private known: Known | undefined;
  private readonly byRule = new Map<Rule, string>();

  constructor(private readonly workspace: Workspace) {}

  async digestFor(rule: Rule): Promise<string> {
    const digest = this.byRule.get(rule) ?? await this.digestFiles(this.files().filter((path) => covers(rule, path)));
    this.byRule.set(rule, digest);
    return digest;
  }

  private files(): string[] {
    return this.paths ??= filesBelow(this.workspace, "").sort();
  }

  private async digestFiles(paths: string[]): Promise<string> {
    const known = this.known ??= readCache<Known>(this.workspace, CACHE) ?? {};
    const rows: string[] = [];
    let hasLearnt = false;
    for (const path of paths) {
      const file = `${this.workspace.root}/${path}`;
      const info = lstat(file);
      if (info?.isSymlink) rows.push(path, `link ${Deno.readLinkSync(file)}`);
      if (!info?.isFile) continue;
      const signature = changeSignature(info);
      const kept = known[file];
      const digest = signature && kept?.[0] === signature ? kept[1] : await bulkSha256Hex(Deno.readFileSync(file));
      if (signature && kept?.[0] !== signature) {
        known[file] = [signature, digest];
        hasLearnt = true;
      }
      rows.push(path, `${(info.mode ?? 0) & 0o100} ${digest}`);
    }
    if (hasLearnt) writeCache(this.workspace, CACHE, known);
    return await bulkSha256Hex(new TextEncoder().encode(rows.join("\0")));
  }
}

// The stored results.

const KEPT_MS = 14 * DAY_MS;
const IN_TREE = dirname(projectPath("runs"));

interface RunSubject {
  key: string;
  /** Absolute, so that a result copied from another checkout says nothing about this one. */
  folder: string;
  digest: string;
}

interface Result {
  v: 1;
  passed: boolean;
  time: number;
  /** The same for each run of one command in one folder, on one branch. */
  step?: string;
}

/** Work that is on a branch which is not checked out, and when it was last changed. */
export interface LeftBranch {
  branch: string;
  since: number;
}

function stepName({ key, folder }: Omit<RunSubject, "digest">, branch: string | undefined): string {
  return sha256Hex(JSON.stringify([key, folder, branch])).slice(0, 32);
}

function fileName({ key, folder, digest }: RunSubject): string {
  return `${sha256Hex(JSON.stringify([key, folder, digest])).slice(0, 32)}.json`;
}

export class Results {
  private tracked: string[] | undefined;

  constructor(private readonly workspace: Workspace) {}

  hasPassed(subject: RunSubject): boolean {
    const name = fileName(subject);
    const files = [statePath(this.workspace, "runs", name)];
    const inTree = `${this.workspace.root}/${IN_TREE}/runs/${name}`;
    if (lstat(inTree)?.isFile && this.isOurs(`runs/${name}`)) files.push(inTree);
    return files.flatMap((file) => readRows<Result>(file)).filter(({ v }) => v === 1)
      .sort((a, b) => b.time - a.time)[0]?.passed === true;
  }

  /** On whatever content. */
  hasPassedSince(subject: Omit<RunSubject, "digest">, { branch, since }: LeftBranch): boolean {
    const inTree = `${this.workspace.root}/${IN_TREE}/runs`;
    const files = [statePath(this.workspace, "runs"), inTree].flatMap((folder) =>
      listFolder(folder).filter(({ name }) => folder !== inTree || this.isOurs(`runs/${name}`))
        .map(({ name }) => `${folder}/${name}`)
    );
    return files.flatMap((file) => readRows<Result>(file))
      .some(({ passed, time, step }) => passed && time >= since && step === stepName(subject, branch));
  }

  /** False when it could be stored nowhere. A hook is outside the sandbox, and need not write in the work tree. */
  record(subject: RunSubject, passed: boolean, by: "hook" | "run"): boolean {
    const name = fileName(subject);
    const { repository } = this.workspace;
    const step = stepName(subject, repository && currentBranch(repository));
    const text = JSON.stringify(
      { v: 1, passed, time: this.workspace.env.now(), step } satisfies Result,
    );
    const places = [() => this.writeInTree(name, text), () => this.writeBesideGit(name, text)];
    return (by === "run" ? places : places.toReversed()).some((write) => {
      try {
        return write();
      } catch {
        return false; // read-only, or full
      }
    });
  }

  private writeBesideGit(name: string, text: string): boolean {
    const folder = statePath(this.workspace, "runs");
    writeAtomic(`${folder}/${name}`, text, { durable: false });
    dropOlderThan(folder, KEPT_MS);
    return true;
  }

  private writeInTree(name: string, text: string): boolean {
    const state = `${this.workspace.root}/${IN_TREE}`;
    if (!this.isOurs(`runs/${name}`)) return false;
    if (!lstat(`${state}/.gitignore`)) writeAtomic(`${state}/.gitignore`, "*\n");
    writeAtomic(`${state}/runs/${name}`, text, { durable: false });
    if (!this.trackedState().some((path) => path.startsWith("runs/"))) dropOlderThan(`${state}/runs`, KEPT_MS);
    return true;
  }

  /** No link leads to it, and no clone brought it. */
  private isOurs(name: string): boolean {
    const file = `${this.workspace.root}/${IN_TREE}/${name}`;
    return realPath(file) === file && !this.trackedState().some((path) => ["", "runs", name].includes(path));
  }

  /** Relative to the state folder, and in lower case, since a file system may not tell cases apart. */
  private trackedState(): string[] {
    const { repository, prefix } = this.workspace;
    if (!repository) return [];
    return this.tracked ??= records(git(repository, ["ls-files", "-z", "--", `:(literal,icase)${prefix}${IN_TREE}`]))
      .map((path) => path.slice(`${prefix}${IN_TREE}/`.length).toLowerCase());
  }
}
