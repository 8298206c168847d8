// Every git process starts here. A repository is data: its config, hooks and filters must not be able to make git run a
// program or open a connection, so all of them are switched off. The other files of this folder each ask one kind of
// question through `git`, which throws on failure, or `tryGit`, for which exit code 1 means no.
import { UserError } from "../../system/errors.ts";
import { readText, realPath, stat } from "../../system/files.ts";
import { dirname, resolve } from "../../system/paths.ts";
import { findProgram, safePath } from "../../system/programs.ts";
import { decodeText } from "../../system/text.ts";
import type { Repository } from "./repository.ts";

const SAFE_CONFIG = [
  "core.fsmonitor=false",
  "log.showSignature=false", // would start gpg.program
  "submodule.recurse=false",
];
/** Even writing a scratch index or moving a ref starts a hook. */
const NO_HOOKS = "core.hooksPath=/dev/null";

/** These choose a repository. Git exports them to hooks, and they may be about another one. */
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|GRAFT_FILE|SHALLOW_FILE|\w*OBJECT_DIRECTOR\w+|\w+_PATHSPECS)$/;

export interface GitOptions {
  /** The command compares work-tree files with the index, and so would run the repository's clean filters. */
  readsWorkTree?: boolean;
  /** The command only asks where the hooks are. */
  seesHooksPath?: boolean;
  env?: Record<string, string>;
}

/** `commit -a` and `commit PATH` stage into a temporary index, which only this variable names. */
function indexInUse(repository: Repository): string | undefined {
  const index = repository.env.variable("GIT_INDEX_FILE");
  const gitDir = repository.env.variable("GIT_DIR");
  if (!index || (gitDir && realPath(resolve(repository.top, gitDir)) !== repository.gitDir)) return undefined;
  const path = realPath(resolve(repository.top, index));
  const isAnotherRepositorys = dirname(path) !== repository.gitDir && stat(`${dirname(path)}/HEAD`) !== undefined;
  // A relative name from a hook of the repository around this one leads nowhere here.
  return isAnotherRepositorys || !stat(path) ? undefined : path;
}

export function gitEnvironment(repository: Repository): Record<string, string> {
  const inherited = Object.entries(repository.env.variables()).filter(([name]) =>
    !REPOSITORY_VARIABLES.test(name) && name.toUpperCase() !== "PATH"
  );
  const index = indexInUse(repository);
  return {
    ...Object.fromEntries(inherited),
    ...safePath(repository.env),
    ...(index && { GIT_INDEX_FILE: index }),
    ...(repository.isNamedByEnvironment && { GIT_DIR: repository.gitDir }),
    GIT_WORK_TREE: repository.top, // overrides core.worktree
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    // A partial clone would fetch missing objects, through a transport that its config chooses.
    GIT_NO_LAZY_FETCH: "1",
    GIT_ALLOW_PROTOCOL: "none",
    GIT_TERMINAL_PROMPT: "0",
    LC_ALL: "C",
  };
}

/** These write an index or a ref. Newer gits then start hooks that config defines, whatever core.hooksPath says. */
const STARTS_HOOKS = ["add", "read-tree", "update-index", "update-ref", "write-tree"];

/** Blanks the filters and hooks that the repository's own config defines. The user's, such as LFS, still run. */
function withoutRepositoryPrograms(repository: Repository): Record<string, string> {
  const configs = [`${repository.commonDir}/config`, `${repository.gitDir}/config.worktree`];
  if (!configs.some((path) => /filter|include|\[\s*hook/i.test(readText(path) ?? ""))) return {};
  const keys = "^filter\\.|^hook\\..*\\.(command|event)$";
  const rows = records(tryGit(repository, ["config", "-z", "--show-scope", "--get-regexp", keys]) ?? "");
  const trusted = new Map<string, string>();
  const overridden = new Set<string>();
  for (let row = 0; row < rows.length; row += 2) {
    const [key = "", value = ""] = (rows[row + 1] ?? "").split(/\n(.*)/s);
    if (rows[row] === "local" || rows[row] === "worktree") overridden.add(key);
    else trusted.set(key, value);
  }
  // Through the environment, since `-c` cannot spell a filter whose name holds `=`.
  const first = Number(repository.env.variable("GIT_CONFIG_COUNT") ?? 0);
  return Object.fromEntries([
    ["GIT_CONFIG_COUNT", String(first + overridden.size)],
    ...[...overridden].flatMap((key, index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, trusted.get(key) ?? ""],
    ]),
  ]);
}

/** Each folder of PATH that lacks it costs a failed call. */
const programs = new WeakMap<Repository, string>();

export function gitCommand(repository: Repository, args: string[], options: GitOptions & Deno.CommandOptions = {}) {
  const program = programs.get(repository) ?? findProgram(repository.env, "git");
  if (!program) throw new UserError("Cannot find git on PATH", { hint: "Install git, then try again." });
  programs.set(repository, program);
  const mayStartPrograms = options.readsWorkTree || STARTS_HOOKS.includes(args[0] ?? "");
  const blanked = mayStartPrograms ? withoutRepositoryPrograms(repository) : {};
  const settings = options.seesHooksPath ? SAFE_CONFIG : [...SAFE_CONFIG, NO_HOOKS];
  return new Deno.Command(program, {
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    ...options,
    args: [...settings.flatMap((setting) => ["-c", setting]), ...args],
    cwd: repository.top,
    clearEnv: true,
    env: { ...gitEnvironment(repository), ...blanked, ...options.env },
  });
}

/** The remote from which a partial clone fetches what it lacks. */
export function promisorOf({ commonDir }: Repository): string | undefined {
  const config = readText(`${commonDir}/config`) ?? "";
  return (/\[remote "([^"]+)"\][^[]*^\s*promisor\s*=\s*true/im.exec(config) ??
    /^\s*partialclone\s*=\s*(\S+)/im.exec(config))?.[1];
}

export function notFetched(remote: string): UserError {
  return new UserError("This is a partial clone, which lacks files that the check needs, and Aegis fetches nothing", {
    reason: "partial_clone",
    hint: `Run \`git fetch --refetch --no-filter ${remote}\`, or clone without --filter. ` +
      "In a sparse checkout, `git sparse-checkout add .aegis` may be enough.",
  });
}

/** How git's versions say that they would have fetched an object. */
const LACKS_OBJECT = /promisor|lazy fetch|unable to read|could not read|not a tree|bad (tree )?(object|file)/i;

/** Names a partial clone where that is the cause. */
export function failureIn(repository: Repository, args: string[], stderr: Uint8Array): UserError {
  const remote = LACKS_OBJECT.test(new TextDecoder().decode(stderr)) && promisorOf(repository);
  return remote ? notFetched(remote) : gitFailure(args, stderr);
}

export function gitFailure(args: string[], stderr: Uint8Array): UserError {
  return new UserError(`git ${args[0]} failed: ${new TextDecoder().decode(stderr).trim()}`, {
    hint: "Fix what git reports (`git status` and `git fsck` say more), then try again.",
    reason: "git_failed",
  });
}

function outputOf(repository: Repository, args: string[], options?: GitOptions): Uint8Array {
  const { success, stdout, stderr } = gitCommand(repository, args, options).outputSync();
  if (!success) throw failureIn(repository, args, stderr);
  return stdout;
}

/** What git printed. Throws when it fails. */
export function git(repository: Repository, args: string[], options?: GitOptions): string {
  return new TextDecoder().decode(outputOf(repository, args, options));
}

/** For questions that git answers with "no" by exit code 1. Any other failure is still thrown. */
export function tryGit(repository: Repository, args: string[]): string | undefined {
  const { code, stdout, stderr } = gitCommand(repository, args).outputSync();
  if (code === 1) return undefined;
  if (code !== 0) throw failureIn(repository, args, stderr);
  return new TextDecoder().decode(stdout);
}

/** Runs git with `input` on its stdin. The caller judges the exit code. */
export async function feedGit(repository: Repository, args: string[], input: string): Promise<Deno.CommandOutput> {
  const child = gitCommand(repository, args, { stdin: "piped" }).spawn();
  // If git stops reading, its exit code says why.
  const fed = new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  return (await Promise.all([child.output(), fed]))[0];
}

/** A committed file, decoded as it would be from disk. */
export function blobText(repository: Repository, name: string): string {
  return decodeText(outputOf(repository, ["cat-file", "blob", name]));
}

/** The fields of `-z` output. */
export function records(output: string): string[] {
  return output.split("\0").slice(0, -1);
}
