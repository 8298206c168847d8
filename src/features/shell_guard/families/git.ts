// Git: each subcommand's syntax, and the judges that read it.
import { type Invocation, texts, UNKNOWN, upstream, type Word } from "../../../parse/shell/invocation.ts";
import { Options, type OptionSyntax } from "../../../parse/shell/options.ts";
import { gitSetting } from "../../../parse/shell/wrappers.ts";
import type { Finding } from "../../../repo/finding.ts";
import { guardFinding } from "../guards.ts";
import { isDryRun, type ShellLine } from "../line.ts";
import { type Branches, branchesAt } from "./branches.ts";
import {
  checkout,
  checkoutIndex,
  clean,
  readTree,
  remove,
  reset,
  restore,
  switchBranch,
  workTree,
} from "./git_discards.ts";
import { hasChanges, lineState } from "./uncommitted.ts";

// Commands that go around the project's hooks.

/** The variables by which hook managers are told to do nothing. */
const SKIPPING: Record<string, RegExp> = {
  HUSKY: /^0$/,
  HUSKY_SKIP_HOOKS: /^(1|true)$/,
  LEFTHOOK: /^(0|false)$/,
  LEFTHOOK_EXCLUDE: /./,
  SKIP: /./,
  PREK_SKIP: /./,
  SKIP_SIMPLE_GIT_HOOKS: /^(1|true)$/,
  OVERCOMMIT_DISABLE: /^[^0]/,
  HK: /^(0|false)$/,
  HK_SKIP_STEPS: /./,
  HK_SKIP_HOOK: /./,
  CAPTAINHOOK_SKIP_HOOKS: /^1$/,
  GITHOOKS_DISABLE: /./,
};
const NOWHERE = /^(\/dev\/null\/?|nul|)$/i;

const skipsHooks: GitJudge = (options, { args, env }) => {
  const subcommand = args[0]?.text ?? "";
  const isUndone = options.given.findLast(({ name }) => /^(-n|--no-veri.*|--verify)$/.test(name))?.name === "--verify";
  const byFlag = !isUndone && (options.has("--no-verify") || (subcommand === "commit" && options.has("-n")));
  if (byFlag && /^(commit|push|merge|rebase)$/.test(subcommand)) return guardFinding("git-skip-hooks");
  const hooksPath = gitSetting(env, "core.hookspath");
  if (hooksPath !== undefined && NOWHERE.test(hooksPath)) {
    return guardFinding("git-skip-hooks", `core.hooksPath=${hooksPath}`);
  }
  const [name] = Object.entries(SKIPPING).find(([name, value]) => value.test(env.get(name) ?? "")) ?? [];
  return name && /^(commit|push)$/.test(subcommand)
    ? guardFinding("git-skip-hooks", `${name}=${env.get(name)}`)
    : undefined;
};

/** A hook manager's `uninstall`, which removes its files from `.git/hooks`. */
export function judgeHookManager(invocation: Invocation): Finding | undefined {
  const isIdle = isDryRun(invocation) || texts(invocation.args).includes("-h") || invocation.runsOn === "server";
  return isIdle ? undefined : guardFinding("git-disable-hooks");
}

const config: GitJudge = (options) => {
  const words = texts(options.operands);
  const [key, value] = words[0] === "set" ? words.slice(1) : words;
  if (options.has("--get", "--get-all", "--unset", "--unset-all")) return undefined;
  const disables = key?.toLowerCase() === "core.hookspath" && value !== undefined && NOWHERE.test(value);
  return disables ? guardFinding("git-disable-hooks") : undefined;
};

// Git commands that destroy history, here or on a remote.

/** The branch that a refspec writes to. */
function destination({ text, from = [] }: Word, { current }: Branches): string | undefined {
  const name = text.replace(/^\+/, "").split(":").at(-1);
  const asksGit = from.some(({ args }) => /--show-current|(--abbrev-ref|--short) HEAD$/.test(texts(args).join(" ")));
  return name === "HEAD" || name === "@" || (name === UNKNOWN && asksGit) ? current : name;
}

const push: GitJudge = (options, invocation, line) => {
  const isPlain = options.has("-f", "--force");
  const isForced = isPlain || options.has("--force-with-lease");
  if (options.has("--mirror") || (isForced && options.has("--all", "--branches"))) {
    return guardFinding("git-push-mirror");
  }
  const named = options.operands.slice(options.has("--repo") ? 0 : 1);
  const refspecs = named.length > 0 || options.has("--tags") ? named : [{ text: "HEAD" }];
  const isDelete = options.has("-d", "--delete");
  const branches = branchesAt(invocation, line);
  for (const refspec of refspecs) {
    const about = destination(refspec, branches);
    if (!branches.isDefault(about)) continue;
    if (isDelete || /^[+:]/.test(refspec.text)) return guardFinding("git-push-refspec", about);
    if (isForced) return guardFinding("git-push-force", about);
  }
  return isPlain || refspecs.some(({ text }) => text.startsWith("+")) ? guardFinding("git-push-no-lease") : undefined;
};

/** Whether a branch's name would come out of this stage of a pipe such as `git branch | grep -v mine`. */
function letsThrough({ program, args }: Invocation, name: string): boolean {
  if (program === "git") return /^branch( --list| --format=\S+)*$/.test(texts(args).join(" "));
  if (program !== "grep") return /^(tr|cut|sort)$/.test(program);
  const options = new Options(args);
  const isAboutOthers = (pattern: string) => {
    const word = pattern.replace(/^\^/, "").toLowerCase();
    const own = name.toLowerCase();
    return /^(\\?\*|[\w/-]+)$/.test(word) && !own.includes(word) && !word.includes(own);
  };
  return options.has("-v") && texts(options.operands).every(isAboutOthers);
}

/** A default branch that a generated list would hold. Git itself keeps the one that is checked out. */
function listedDefault(word: Word, { defaults, current }: Branches, line: ShellLine): string | undefined {
  const stages = upstream(word, line.once("seen branch lists", () => new Set<Invocation>()));
  if (!stages.some(({ program }) => program === "git")) return undefined;
  return defaults.find((name) => name !== current && stages.every((stage) => letsThrough(stage, name)));
}

const branch: GitJudge = (options, invocation, line) => {
  const names = texts(options.operands);
  if (options.has("-m", "-M", "--move") && names.length === 1) branchesAt(invocation, line).current = names[0];
  if (!options.has("-d", "-D", "--delete") || options.has("-r", "--remotes")) return undefined;
  const branches = branchesAt(invocation, line);
  const about = names.find((name) => branches.defaults.includes(name)) ??
    options.operands.map((word) => listedDefault(word, branches, line)).find(Boolean);
  return about ? guardFinding("git-delete-default-branch", about) : undefined;
};

const updateRef: GitJudge = (options, invocation, line) => {
  const [ref] = options.operands;
  const branches = branchesAt(invocation, line);
  const deletes = options.has("-d") && ref && branches.isDefault(destination(ref, branches));
  return deletes ? guardFinding("git-delete-default-branch", ref.text) : undefined;
};

/** `git rebase BASE BRANCH` checks the branch out. */
const rebase: GitJudge = ({ operands: [, moved] }, invocation, line) => {
  if (moved) branchesAt(invocation, line).moveTo(moved.text);
  return undefined;
};

const stash: GitJudge = (options, invocation, line) => {
  const [action = "push", which] = texts(options.operands.slice(0, options.dashesAt));
  const state = lineState(line);
  if (action === "clear") return guardFinding("git-stash-clear");
  if (action === "pop") state.hasUnstashed = true;
  const holdsWork = state.holdsStashed;
  // To drop what the line has just stashed is a hard reset.
  const isLost = action === "drop" && /^(stash@\{0\}|0|)$/.test(which ?? "");
  if (/^(push|save)$/.test(action)) {
    const kind = options.has("-u", "--include-untracked", "-a", "--all") ? "any" : "tracked";
    state.holdsStashed = () => hasChanges(invocation, kind, [], line);
  } else if (/^(pop|apply|branch|drop)$/.test(action)) state.holdsStashed = undefined;
  return isLost && holdsWork?.() ? guardFinding("git-discard-changes") : undefined;
};

const prune: GitJudge = (options) =>
  !options.has("--expire") || isNow(options.values("--expire")) ? guardFinding("git-expire-history") : undefined;

function isNow(times: Word[]): boolean {
  return times.some(({ text }) => /^(now|all|0)$/.test(text));
}

const reflog: GitJudge = (options) => {
  const expires = options.operands[0]?.text === "expire" && isNow(options.values("--expire", "--expire-unreachable"));
  return expires ? guardFinding("git-expire-history") : undefined;
};

const gc: GitJudge = (options) => isNow(options.values("--prune")) ? guardFinding("git-expire-history") : undefined;

const rewrite: GitJudge = (options) =>
  options.has("--analyze", "--version") ? undefined : guardFinding("git-rewrite-history");

// The subcommands.

export type GitJudge = (
  options: Options,
  invocation: Invocation,
  line: ShellLine,
) => Finding | undefined | Promise<Finding | undefined>;

interface Subcommand extends OptionSyntax {
  judges: GitJudge[];
  /** Whether `-n` means `--dry-run`. */
  previewsWithN?: boolean;
}

const MERGING: Subcommand = {
  valued: "-m --message -F --file -s --strategy -X --strategy-option",
  joined: "-S",
  judges: [skipsHooks],
};

const SUBCOMMANDS: Record<string, Subcommand> = {
  "reset": { judges: [reset] },
  "checkout": { valued: "-b -B --orphan --conflict --pathspec-from-file", judges: [checkout] },
  "checkout-index": { valued: "--prefix --stage", judges: [checkoutIndex] },
  "read-tree": { previewsWithN: true, judges: [readTree] },
  "worktree": { judges: [workTree] },
  "prune": { valued: "--expire", previewsWithN: true, judges: [prune] },
  "restore": { valued: "-s --source --conflict --pathspec-from-file", judges: [restore] },
  "switch": { valued: "-c -C --create --force-create --orphan --conflict", judges: [switchBranch] },
  "clean": { valued: "-e --exclude", previewsWithN: true, judges: [clean] },
  "rm": { previewsWithN: true, judges: [remove] },
  "push": {
    valued: "-o --push-option --repo --receive-pack --exec --recurse-submodules",
    previewsWithN: true,
    judges: [skipsHooks, push],
  },
  "branch": { valued: "-u --set-upstream-to --format --sort", judges: [branch] },
  "update-ref": { valued: "-m", judges: [updateRef] },
  "stash": { valued: "-m --message", judges: [stash] },
  "reflog": { valued: "--expire --expire-unreachable", previewsWithN: true, judges: [reflog] },
  "gc": { judges: [gc] },
  "filter-branch": { judges: [rewrite] },
  "filter-repo": { judges: [rewrite] },
  "commit": {
    valued: "-m --message -F --file -C --reuse-message -c --reedit-message -t --template --author --date --fixup " +
      "--squash --cleanup --trailer --pathspec-from-file",
    joined: "-S -u",
    judges: [skipsHooks],
  },
  "rebase": { ...MERGING, valued: "--onto -x --exec -s --strategy -X --strategy-option", judges: [skipsHooks, rebase] },
  "merge": MERGING,
  "pull": MERGING,
  "am": MERGING,
  "cherry-pick": MERGING,
  "revert": MERGING,
  "config": { valued: "-f --file --type --default --comment", judges: [config] },
};

export async function judgeGit(invocation: Invocation, line: ShellLine): Promise<(Finding | undefined)[]> {
  const name = invocation.args[0]?.text ?? "";
  const subcommand = SUBCOMMANDS[name];
  // A server's checkout holds nobody's work, and resetting it is how it is updated.
  if (!subcommand || (invocation.runsOn === "server" && name !== "push")) return [];
  const options = new Options(invocation.args.slice(1), { ...subcommand, abbreviates: true });
  if (options.has("-h", "--help", "--dry-run") || (subcommand.previewsWithN && options.has("-n"))) return [];
  return await Promise.all(subcommand.judges.map((one) => one(options, invocation, line)));
}
