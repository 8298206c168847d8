// Git commands that throw away uncommitted work. One that would lose nothing passes.
import { type Invocation, pathFrom, texts, UNKNOWN, upstream, type Word } from "../../../parse/shell/invocation.ts";
import type { Options } from "../../../parse/shell/options.ts";
import { gitSetting } from "../../../parse/shell/wrappers.ts";
import type { Finding } from "../../../repo/finding.ts";
import { linkedWorkTrees } from "../../../repo/git/repository.ts";
import { guardFinding } from "../guards.ts";
import type { ShellLine } from "../line.ts";
import { branchesAt } from "./branches.ts";
import type { GitJudge } from "./git.ts";
import { covers, entryAt, zoneOf } from "./places.ts";
import { hasChanges, isFolder, strandsCommits, wouldClean } from "./uncommitted.ts";

function isGeneratedList(word: Word, line: ShellLine): boolean {
  const seen = line.once("seen lists", () => new Set<Invocation>());
  return upstream(word, seen).some(({ program, args }) =>
    program === "git" ? /^(diff.*|ls-files|status)$/.test(args[0]?.text ?? "") : /^(find|fd|ls)$/.test(program)
  );
}

/** Anything but files named one by one. */
function isBroad(word: Word, invocation: Invocation, line: ShellLine): boolean {
  return /^(\.\.?|:\/|:\(top\)|:[!^].*|:\(exclude\).*)$|\*/.test(word.text) ||
    isFolder(invocation, word.text.replace(/^:\//, `${line.top}/`)) || isGeneratedList(word, line);
}

function discards(
  kind: "unstaged" | "tracked",
  paths: Word[],
  invocation: Invocation,
  line: ShellLine,
): Finding | undefined {
  return hasChanges(invocation, kind, texts(paths), line) ? guardFinding("git-discard-changes") : undefined;
}

async function restoresNamed(isFromIndex: boolean, paths: Word[], invocation: Invocation, line: ShellLine) {
  const { restoring } = await import("./secret_files.ts");
  return await restoring(paths, isFromIndex ? "from index" : "from commit", invocation, line);
}

export const reset: GitJudge = (options, invocation, line) => {
  if (!options.has("--hard")) return undefined;
  const target = options.operands[0]?.text ?? "HEAD";
  const loses = hasChanges(invocation, "tracked", [], line) ||
    strandsCommits(invocation, branchesAt(invocation, line).current, target, line);
  return loses ? guardFinding("git-reset-hard") : undefined;
};

/** `--track origin/main` makes and enters `main`. */
function branchEntered(options: Options): Word | undefined {
  const [named] = options.operands;
  return named && options.has("-t", "--track") ? { text: named.text.replace(/^[^/]+\//, "") } : named;
}

export const checkout: GitJudge = (options, invocation, line) => {
  const { operands, dashesAt } = options;
  const branches = branchesAt(invocation, line);
  const [first] = operands;
  const isPath = (word: Word) =>
    !branches.has(word.text) && (isBroad(word, invocation, line) || entryAt(pathFrom(invocation.cwd, word.text) ?? ""));
  const startsWithPath = dashesAt === undefined ? first !== undefined && isPath(first) : dashesAt === 0;
  const paths = operands.slice(startsWithPath ? 0 : 1);
  const kind = startsWithPath ? "unstaged" : "tracked";
  if (options.has("-p", "--patch")) return undefined;
  if (options.has("--pathspec-from-file")) return discards(kind, [], invocation, line);
  if (paths.length === 0) {
    const target = options.value("-b", "-B", "--orphan") ?? branchEntered(options);
    if (target) branches.moveTo(options.has("--detach") ? undefined : target.text);
    return options.has("-f", "--force") ? discards("tracked", [], invocation, line) : undefined;
  }
  const isList = dashesAt === undefined && startsWithPath && first?.text.includes(UNKNOWN);
  const isWide = isList || options.has("-f", "--force") || paths.some((path) => isBroad(path, invocation, line));
  return isWide ? discards(kind, paths, invocation, line) : restoresNamed(kind === "unstaged", paths, invocation, line);
};

export const restore: GitJudge = (options, invocation, line) => {
  const isStaged = options.has("-S", "--staged");
  if ((isStaged && !options.has("-W", "--worktree")) || options.has("-p", "--patch")) return undefined;
  const isWide = options.has("--pathspec-from-file") || options.operands.some((one) => isBroad(one, invocation, line));
  if (isWide) return discards(isStaged ? "tracked" : "unstaged", options.operands, invocation, line);
  return restoresNamed(!isStaged, options.operands, invocation, line);
};

export const switchBranch: GitJudge = (options, invocation, line) => {
  const target = options.value("-c", "-C", "--create", "--force-create", "--orphan") ?? branchEntered(options);
  branchesAt(invocation, line).moveTo(options.has("-d", "--detach") ? undefined : target?.text);
  return options.has("-f", "--force", "--discard-changes") ? discards("tracked", [], invocation, line) : undefined;
};

export const clean: GitJudge = (options, invocation, line) => {
  const isForced = options.has("-f", "--force") || gitSetting(invocation.env, "clean.requireforce") === "false";
  if (!isForced) return undefined;
  const excluded = options.values("-e", "--exclude").map(({ text }) => `--exclude=${text}`);
  const flags = ["-ff", ...["-d", "-x", "-X"].filter((flag) => options.has(flag)), ...excluded];
  return wouldClean(invocation, flags, texts(options.operands), line) ? guardFinding("git-clean-force") : undefined;
};

export const remove: GitJudge = (options, invocation, line) => {
  if (!options.has("-r") || !options.has("-f", "--force") || options.has("--cached")) return undefined;
  const { operands } = options;
  const isAll = (word: Word) => /^(\.\/?|:\/|\*)$/.test(word.text) || zoneOf(word, invocation, line) === "root";
  if (operands.some(isAll)) return discards("tracked", operands, invocation, line);
  const folders = texts(operands).filter((text) => !text.includes(UNKNOWN) && isFolder(invocation, text));
  const loses = folders.length > 0 && hasChanges(invocation, "tracked", folders, line);
  return loses ? guardFinding("rm-uncommitted-work", folders.join(" ")) : undefined;
};

export const checkoutIndex: GitJudge = (options, invocation, line) => {
  const isWide = options.has("-a", "--all", "--stdin") && !options.has("--prefix", "--temp");
  return isWide && options.has("-f", "--force") ? discards("unstaged", [], invocation, line) : undefined;
};

export const readTree: GitJudge = (options, invocation, line) =>
  options.has("--reset") && options.has("-u") ? discards("tracked", [], invocation, line) : undefined;

/** Without `--force`, git refuses to lose any but ignored files. It takes the last parts of a path for its name too. */
export const workTree: GitJudge = async (options, { cwd }, line) => {
  const [action, named] = texts(options.operands);
  const { repository } = line.workspace;
  if (action !== "remove" || !named || !repository) return undefined;
  const path = pathFrom(cwd, named) ?? "";
  const isMeant = (top: string) =>
    named.includes(UNKNOWN) || (path.split("/").length === top.split("/").length && covers(path, top, true)) ||
    top.endsWith(`/${named}`);
  const tops = linkedWorkTrees(repository).map(({ top }) => top).filter((top) => isMeant(top) && entryAt(top));
  const holder = options.has("-f", "--force") && tops.find((top) => hasChanges({ cwd: top }, "any", [], line));
  if (holder) return guardFinding("rm-uncommitted-work", holder);
  return await (await import("./secret_files.ts")).losingEnvFilesIn(tops, line);
};
