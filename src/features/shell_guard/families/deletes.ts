// Recursive deletes, and deletes of whatever a search finds.
import {
  type Invocation,
  pathFrom,
  texts,
  UNKNOWN,
  upstream,
  type Whereabouts,
  type Word,
} from "../../../parse/shell/invocation.ts";
import { Options } from "../../../parse/shell/options.ts";
import type { Finding } from "../../../repo/finding.ts";
import { guardFinding } from "../guards.ts";
import type { ShellLine } from "../line.ts";
import {
  entryAt,
  isProtected,
  isVitalElsewhere,
  matchesIn,
  matchesName,
  TEMPORARY_FOLDERS,
  throughMount,
  zoneOf,
} from "./places.ts";
import { searchOf } from "./searches.ts";
import { GREP, RSYNC } from "./syntaxes.ts";
import { holdingWork } from "./uncommitted.ts";

/** They are named to git in one command. */
const MAX_FILES = 1000;

function losingWork(targets: Word[], where: Whereabouts, line: ShellLine): Finding | undefined {
  const paths = targets.filter((word) => zoneOf(word, where, line) === "inside").flatMap(({ text, isGlob }) => {
    const path = throughMount(pathFrom(where.cwd, text) ?? "", where, line);
    // `src/*` empties the folder as surely as `src` removes it.
    return isGlob ? matchesIn(line, path.replace(/\/\*+$/, "")) : [path];
  });
  if (!paths.some((path) => entryAt(path)?.isDirectory)) return undefined;
  const about = holdingWork(paths, line);
  return about ? guardFinding("rm-uncommitted-work", about) : undefined;
}

function deletingTrees(
  targets: Word[],
  where: Whereabouts,
  line: ShellLine,
): Finding | undefined {
  const target = targets.find((word) => isProtected(zoneOf(word, where, line)));
  if (target) return guardFinding("rm-recursive-dangerous", pathFrom(where.cwd, target.text));
  return losingWork(targets, where, line);
}

/** `rm src/*` takes every file of the folder, and leaves its folders. */
function emptying(targets: Word[], where: Whereabouts, line: ShellLine): Finding | undefined {
  const globs = targets.filter(({ text, isGlob }) => isGlob && /(^|\/)\*(\.\*)?$/.test(text) && !where.runsOn);
  const paths = globs.flatMap(({ text }) => pathFrom(where.cwd, text) ?? [])
    .flatMap((path) => matchesIn(line, path));
  const files = paths.filter((path) => !entryAt(path)?.isDirectory).slice(0, MAX_FILES);
  return holdingWork(files, line) ? guardFinding("rm-uncommitted-work", texts(globs).join(" ")) : undefined;
}

function listsUntracked({ program, args: [subcommand, ...args] }: Invocation): boolean {
  if (program !== "git") return false;
  return /^(status|clean)$/.test(subcommand?.text ?? "") ||
    (subcommand?.text === "ls-files" && new Options(args).has("-o", "--others"));
}

function selectsGit(name: string): boolean {
  return name.split("/").some((part) => part.startsWith(".g") && matchesName(part, ".git"));
}

function deletingFound(lister: Invocation, isFiltered: boolean, line: ShellLine): Finding | undefined {
  if (listsUntracked(lister)) return guardFinding("delete-by-search", "git's list of untracked files");
  const { starts = [], names = [] } = searchOf(lister) ?? {};
  const isNarrow = isFiltered || names.length > 0;
  const start = starts.find((word) => {
    const zone = zoneOf(word, lister, line);
    const isTemp = [line.temp, ...TEMPORARY_FOLDERS].includes(pathFrom(lister.cwd, word.text) ?? "");
    const found = zoneOf({ text: `${word.text}/${isNarrow ? UNKNOWN : "*"}`, isGlob: true }, lister, line);
    if (zone === "outside") return !isTemp || found !== "scratch";
    return zone === "git" || (zone === "root" && (!isNarrow || names.some(selectsGit)));
  });
  if (start) return guardFinding("delete-by-search", pathFrom(lister.cwd, start.text));
  // A repository nested among sources is somebody's work, and one among dependencies is not.
  const nested = names.some(selectsGit) ? losingWork(starts, lister, line) : undefined;
  if (nested) return guardFinding("delete-by-search", nested.action?.target);
  return isNarrow ? undefined : losingWork(starts, lister, line);
}

/** A `grep` in the pipe narrows a listing as `-name` would. */
function narrows(one: Invocation): boolean {
  return /^(e?grep|rg)$/.test(one.program) && !new Options(one.args, GREP).has("-v", "--invert-match");
}

function deletingListed(operands: Word[], line: ShellLine): Finding | undefined {
  const seen = line.once("seen listings", () => new Set<Invocation>());
  for (const operand of operands.filter(({ text }) => text.replace(/^\.\//, "").startsWith(UNKNOWN))) {
    const sources = upstream(operand, seen);
    const isFiltered = sources.some(narrows) || /[^./\uE000]/.test(operand.text);
    for (const source of sources) {
      const finding = deletingFound(source, isFiltered, line);
      if (finding) return finding;
    }
  }
  return undefined;
}

function rsync(invocation: Invocation, line: ShellLine): Finding | undefined {
  const options = new Options(invocation.args, RSYNC);
  const deletes = options.given.some(({ name }) => /^--del(ete.*)?$/.test(name));
  const target = options.operands.slice(1).at(-1);
  if (!deletes || !target || options.has("-n", "--dry-run")) return undefined;
  const remote = /^[^/]{2,}?:(.*)/.exec(target.text)?.[1];
  if (remote === undefined) return deletingTrees([target], invocation, line);
  // Mirroring into a folder of a server is how sites are deployed. Its home and its system are no such folder.
  const isWhole = /^[~.]?\/?$/.test(remote) || isVitalElsewhere(remote);
  return isWhole ? guardFinding("rm-recursive-dangerous", target.text) : undefined;
}

export function judgeDeletes(invocation: Invocation, line: ShellLine): Finding | undefined {
  const { program, args } = invocation;
  if (program === "rsync") return rsync(invocation, line);
  const search = searchOf(invocation);
  if (search) return search.deletes ? deletingFound(invocation, false, line) : undefined;
  const options = new Options(args, { abbreviates: true });
  const { operands } = options;
  const targets = program === "rimraf" ? operands.map(({ text }) => ({ text, isGlob: text.includes("*") })) : operands;
  const isRecursive = program === "rimraf" || (program === "rm" && options.has("-r", "-R", "--recursive"));
  const named = isRecursive ? deletingTrees(targets, invocation, line) : emptying(targets, invocation, line);
  return named?.rule === "rm-recursive-dangerous" ? named : deletingListed(operands, line) ?? named;
}
