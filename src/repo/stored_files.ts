// The catalogue of all that Aegis stores: where each file lies, what kind it is, and the version of its format. Code
// asks for a file by its name here. Only the project's files come with a clone, so nothing else can be planted by one.
import type { Environment } from "../system/environment.ts";
import { listFolder, lstat, stat } from "../system/files.ts";
import { IS_WINDOWS, isAbsolute, join } from "../system/paths.ts";
import { ownFolder } from "./git/own_folder.ts";
import type { Repository } from "./git/repository.ts";
import type { Ledger } from "./ledger/ledger.ts";
import type { Workspace } from "./workspace.ts";

/**
 * A user's file is theirs to keep, and opens in every later release. So does the ledger, which is only ever added to.
 * A journal is working memory, which may be dropped in time. Losing a cache only costs time.
 */
type StoredKind = "user's file" | "ledger" | "journal" | "cache";

interface StoredFile {
  /** Below its area. A `*` is a name that the caller gives, and may be that of a folder. */
  path: string;
  kind: StoredKind;
  /** The `v` of the file, or of each of its rows. Absent for rules, labels, copies, and what one build alone reads. */
  version?: number;
}

function stored(path: string, kind: StoredKind, version?: number): StoredFile {
  return { path, kind, version };
}

/** By area. */
export const STORED_FILES = {
  /** `.aegis/` in the workspace. */
  project: {
    rules: stored("rules/*", "user's file"),
    proposals: stored("proposals/*.md", "user's file"),
    config: stored("config.json", "user's file", 1),
    policy: stored("policy.json", "user's file", 1),
    team: stored("team.json", "user's file", 1),
    baseline: stored("baseline.json", "user's file", 1),
    labels: stored("adjudications/*.jsonl", "user's file"),
    ignoreFile: stored(".gitignore", "user's file"),
    // Git ignores these. An agent's sandbox may write here, though not in `.git` or home.
    stateIgnoreFile: stored("state/.gitignore", "journal"),
    runs: stored("state/runs/*", "journal", 1),
    attempts: stored("state/attempts/*", "journal", 1),
  },
  /** `aegis/` in the git directory that all work trees share. */
  repository: {
    leases: stored("leases/*.json", "journal", 1),
    cache: stored("cache/*", "cache"),
    scratch: stored("scratch-*", "cache"),
  },
  /** `aegis/ledger/WORKSPACE/` there. */
  ledger: {
    rows: stored("ledger.jsonl", "ledger", 3),
    checkpoints: stored("checkpoints.jsonl", "ledger", 1),
    lock: stored("lock", "cache"),
    receipts: stored("receipts/*.json", "cache", 1),
    derived: stored("derived-*.json", "cache"),
  },
  /** `aegis/agents/WORKSPACE/` in the work tree's own git directory. */
  state: {
    sessions: stored("sessions/*", "journal", 1),
    denials: stored("denials/*", "journal", 1),
    grants: stored("grants/*", "journal", 1),
    blocks: stored("blocks/*", "journal", 1),
    scans: stored("scans/*", "journal", 1),
    runs: stored("runs/*", "journal", 1),
    synced: stored("synced.json", "journal", 1),
    /** In place of the one at home, where that cannot be written. */
    record: stored("record/*", "journal", 1),
  },
  /** `~/.aegis/`. */
  home: {
    config: stored("config.json", "user's file", 1),
    policy: stored("policy.json", "user's file", 1),
    rules: stored("rules/*", "user's file"),
    workspaces: stored("workspaces.json", "user's file", 1),
    insights: stored("insights/*.jsonl", "user's file", 1),
    backups: stored("backups/*", "user's file"),
    secrets: stored("secrets/store.json", "user's file", 1),
    canaries: stored("secrets/canaries.json", "user's file", 1),
    secretsLock: stored("secrets/lock", "cache"),
    ledgerKey: stored("keys/ledger.json", "user's file", 1),
    checkpoints: stored("checkpoints/*.jsonl", "ledger", 1),
    /** For each workspace: what agents' calls changed, with the content that `aegis undo` restores. */
    record: stored("record/*", "journal", 1),
    mandates: stored("mandates/*", "journal", 1),
    faults: stored("hook-faults.jsonl", "journal", 1),
    olderFaults: stored("hook-faults.jsonl.old", "journal", 1),
    sessions: stored("sessions/*.jsonl", "journal", 1),
    blanks: stored("blanks.json", "journal", 1),
    unfinishedPlan: stored("unfinished-*.json", "journal", 1),
    /** The areas `ledger` and `state` of each workspace that is outside git. */
    outsideGit: stored("state/*", "journal", 1),
  },
};

export type StoredIn<Area extends keyof typeof STORED_FILES> = keyof typeof STORED_FILES[Area];

/** Without a name for its `*`, the folder of all such files. */
function pathOf({ path }: StoredFile, name: string | undefined): string {
  const [before = "", after] = path.split("*");
  if (after === undefined) return path;
  return name === undefined ? before.slice(0, -1) : before + name + after;
}

/** Relative to the workspace root. */
export function projectPath(file: StoredIn<"project">, name?: string): string {
  return `.aegis/${pathOf(STORED_FILES.project[file], name)}`;
}

export const RULES_FOLDER = projectPath("rules");
export const CONFIG_PATH = projectPath("config");
export const POLICY_PATH = projectPath("policy");
export const TEAM_PATH = projectPath("team");
export const BASELINE_PATH = projectPath("baseline");

/** `~/.aegis`, or a file in it. Undefined where there is no home. */
export function userPath(env: Environment, file?: StoredIn<"home">, name?: string): string | undefined {
  const home = env.home;
  return home && join(home, ".aegis", file ? pathOf(STORED_FILES.home[file], name) : "");
}

export function repositoryPath(
  { repository, isReadOnly }: { repository: Repository; isReadOnly?: boolean },
  file: StoredIn<"repository">,
  name?: string,
): string {
  return `${ownFolder(repository, "commonDir", { isReadOnly })}/${pathOf(STORED_FILES.repository[file], name)}`;
}

function workspaceName({ prefix }: Workspace): string {
  return prefix ? shortName(prefix) : "root";
}

function folderOutsideGit({ env, root }: Workspace): string {
  return userPath(env, "outsideGit", shortName(root)) ?? `${root}/.aegis/state/${shortName(root)}`;
}

/** What Aegis has learnt about one work tree. */
export function statePath(workspace: Workspace, file: StoredIn<"state">, name?: string): string {
  const { repository } = workspace;
  const folder = repository
    ? `${ownFolder(repository, "gitDir", workspace)}/agents/${workspaceName(workspace)}`
    : folderOutsideGit(workspace);
  return `${folder}/${pathOf(STORED_FILES.state[file], name)}`;
}

/** The same place in every work tree and workspace of a repository. */
export function allStatePaths({ commonDir }: Repository, file: StoredIn<"state">): string[] {
  const children = (folder: string) => listFolder(folder).map(({ name }) => `${folder}/${name}`);
  return [commonDir, ...children(`${commonDir}/worktrees`)].flatMap((gitDir) => children(`${gitDir}/aegis/agents`))
    .map((folder) => `${folder}/${pathOf(STORED_FILES.state[file], undefined)}`);
}

/** Shared by all work trees. */
export function ledgerOf(workspace: Workspace): Ledger {
  const { env, repository, isReadOnly } = workspace;
  const folder = repository
    ? `${ownFolder(repository, "commonDir", workspace)}/ledger/${workspaceName(workspace)}`
    : `${folderOutsideGit(workspace)}/ledger`;
  return { env, folder, repository, isReadOnly };
}

export function ledgerPath({ folder }: Ledger, file: StoredIn<"ledger">, name?: string): string {
  return `${folder}/${pathOf(STORED_FILES.ledger[file], name)}`;
}

/** The layers above the project's. AEGIS_ORG_POLICY adds one and replaces none, so setting it can only tighten. */
export function outerPolicyPlaces(env: Environment): { name: "organisation" | "user"; source: string }[] {
  const named = env.variable("AEGIS_ORG_POLICY");
  const user = userPath(env, "policy");
  return [
    { name: "organisation", source: IS_WINDOWS ? "C:/ProgramData/aegis/policy.json" : "/etc/aegis/policy.json" },
    ...named && isAbsolute(named) ? [{ name: "organisation", source: named } as const] : [],
    ...user ? [{ name: "user", source: user } as const] : [],
  ];
}

/** Every file that could hold a layer of policy for this workspace. */
export function policyPaths({ env, root }: Workspace): string[] {
  return [`${root}/${POLICY_PATH}`, ...outerPolicyPlaces(env).map(({ source }) => source)];
}

/** Differs under another home or another AEGIS_ORG_POLICY. */
export function outerPolicyKey(env: Environment): string {
  return outerPolicyPlaces(env).map(({ source }) => source).join("\0");
}

/** A short, stable name for a text. It tells names apart, and is no defence against a chosen collision. */
export function shortName(text: string): string {
  let low = 0x811c9dc5;
  let high = 0x01000193;
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193);
    high = Math.imul(high + text.charCodeAt(index), 0x5bd1e995) ^ high >>> 15;
  }
  return [low, high].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}

/** Removes the entries of a state folder that nothing has touched for this long. */
export function dropOlderThan(folder: string, milliseconds: number): void {
  try {
    if (!lstat(folder)?.isDirectory) return; // a link leads to somebody's files
    for (const { name } of [...Deno.readDirSync(folder)]) {
      const written = stat(`${folder}/${name}`)?.mtime?.getTime() ?? 0;
      if (Date.now() - written > milliseconds) Deno.removeSync(`${folder}/${name}`, { recursive: true });
    }
  } catch {
    // Absent, read-only, or being tidied by another process.
  }
}
