// Writes to, and removal of, the files that must stay: git's hooks, disks, start-up files and the guard's own.
import { type Invocation, pathFrom, upstream } from "../../../parse/shell/invocation.ts";
import type { Finding } from "../../../repo/finding.ts";
import { loadRuleSet } from "../../../rules/load.ts";
import { needsReview } from "../../../rules/rule.ts";
import { attempt } from "../../../system/errors.ts";
import { realPath } from "../../../system/files.ts";
import { below } from "../../../system/paths.ts";
import { guardedChildren, guardedFileKind, mayBeGuarded } from "../guarded_files.ts";
import { guardFinding } from "../guards.ts";
import type { ShellLine } from "../line.ts";
import { type FileEffect, fileEffects } from "./file_effects.ts";
import { DISK, entryAt, inHome, isElsewhere, matchesIn, throughMount } from "./places.ts";
import { searchOf } from "./searches.ts";

// The files on which the guard itself rests.

async function bindingRuleAt(inside: string, line: ShellLine): Promise<string | undefined> {
  const folder = inside.slice(0, inside.indexOf(".aegis"));
  const { active } = await line.once(
    `rules ${folder}`,
    () => loadRuleSet(line.workspace, { paths: [`${folder}.aegis/rules`] }),
  );
  return active.find((rule) => below(inside, rule.path) !== undefined && needsReview(rule))?.id;
}

/** What is at stake when `spelled` is changed, in a few words. Undefined for an ordinary file. */
async function guardedAt(spelled: string, isRemoved: boolean, line: ShellLine): Promise<string | undefined> {
  const { workspace } = line;
  const path = attempt(() => realPath(spelled)) ?? spelled;
  const inside = below(workspace.root, path);
  if (inside === ".aegis") return ".aegis, which holds every rule";
  const rule = inside && /(^|\/)\.aegis(\/|$)/.test(inside) && await bindingRuleAt(inside, line);
  if (rule) return `the rule ${rule}`;
  const exists = entryAt(path) !== undefined;
  const kind = guardedFileKind(path, workspace);
  // Adding a git hook, or removing a sample or what is not there, loosens nothing.
  const isHarmless = path.endsWith(".sample") || (!exists && (isRemoved || kind === "the git hooks"));
  if (kind) return isHarmless ? undefined : `${inside ?? path} (${kind})`;
  const children = isRemoved && exists ? guardedChildren().map((name) => `${path}/${name}`) : [];
  const held = children.filter(entryAt).map((child) => guardedFileKind(child, workspace)).find(Boolean);
  return held && `${inside ?? path} (${held})`;
}

// What a command does to each file.

const STARTUP_FILES =
  /^(\.(bashrc|bash_profile|bash_login|profile|zshrc|zshenv|zprofile|zlogin|kshrc|t?cshrc)|\.config\/fish\/config\.fish)$/;

function isGitHook(path: string, { top, workspace }: ShellLine): boolean {
  const folders = [`${top}/.git`, workspace.repository?.commonDir];
  return !path.endsWith(".sample") && folders.some((folder) => folder && below(`${folder}/hooks`, path) !== undefined);
}

async function judgeChange(
  { target, how, truncates }: FileEffect,
  path: string,
  line: ShellLine,
): Promise<Finding | undefined> {
  if (truncates && STARTUP_FILES.test(inHome(path, line) ?? "")) return guardFinding("overwrite-shell-startup", path);
  if ((how === "remove" || how === "disable") && isGitHook(path, line)) return guardFinding("git-disable-hooks", path);
  const paths = target.isGlob ? matchesIn(line, path) : [path];
  for (const suspect of paths.filter((one) => mayBeGuarded(one, line.workspace))) {
    const about = await guardedAt(suspect, how === "remove", line);
    if (about) return guardFinding("guard-edit", about);
  }
  return undefined;
}

/** The same for whatever a search of the hooks folder finds. */
function disablesFoundHooks({ target, how }: FileEffect, line: ShellLine): Finding | undefined {
  if (how !== "remove" && how !== "disable") return undefined;
  const about = upstream(target, line.once("seen hook searches", () => new Set<Invocation>())).flatMap((source) => {
    const { starts = [], names = [] } = searchOf(source) ?? {};
    const picksSamples = names.length > 0 && names.every((name) => name.endsWith(".sample"));
    return picksSamples ? [] : starts.flatMap(({ text }) => pathFrom(source.cwd, text) ?? []);
  }).find((path) => isGitHook(path, line));
  return about ? guardFinding("git-disable-hooks", about) : undefined;
}

export async function judgeWrites(invocation: Invocation, line: ShellLine): Promise<(Finding | undefined)[]> {
  const verdicts: (Finding | undefined)[] = [];
  for (const change of fileEffects(invocation, line)) {
    const named = pathFrom(invocation.cwd, change.target.text);
    const path = named && throughMount(named, invocation, line);
    if (!path) verdicts.push(disablesFoundHooks(change, line));
    else if (change.how !== "remove" && DISK.test(path)) verdicts.push(guardFinding("dd-device", path));
    else if (!isElsewhere(path, invocation, line)) verdicts.push(await judgeChange(change, path, line));
  }
  return verdicts;
}
