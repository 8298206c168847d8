// Deleting or replacing a file of which no copy is kept, because it may hold a secret.
import { type Invocation, pathFrom, type Word } from "../../../parse/shell/invocation.ts";
import { Session } from "../../../repo/context.ts";
import type { Finding } from "../../../repo/finding.ts";
import { mayBeBuilt } from "../../../repo/path_kinds.ts";
import { attempt } from "../../../system/errors.ts";
import { realPath } from "../../../system/files.ts";
import { basename, below, dirname, join, relative } from "../../../system/paths.ts";
import { firstFew, regexFor } from "../../../system/text.ts";
import { ignoredEnvFilesIn } from "../credential_files.ts";
import { guardFinding } from "../guards.ts";
import type { ShellLine } from "../line.ts";
import { type Destruction, losesOnlyCopy } from "../only_copies.ts";
import { fileEffects } from "./file_effects.ts";
import { entryAt, isElsewhere, matchesIn, matchesName, throughMount } from "./places.ts";
import { searchOf } from "./searches.ts";

/** A link at the end of a path is followed only by what writes into it. */
function filesNamed({ text, isGlob }: Word, invocation: Invocation, line: ShellLine, followsLink = false): string[] {
  const named = pathFrom(invocation.cwd, text);
  const path = named && throughMount(named, invocation, line);
  if (!path || isElsewhere(path, invocation, line)) return [];
  const paths = isGlob ? matchesIn(line, path) : [path];
  return paths.map((one) => attempt(() => followsLink ? realPath(one) : join(realPath(dirname(one)), basename(one))))
    .filter((one): one is string => one !== undefined);
}

async function destroying(destructions: Destruction[], line: ShellLine): Promise<Finding | undefined> {
  const { workspace, caller } = line;
  const session = caller && line.once("session", () => attempt(() => new Session(workspace, caller)));
  const lost = new Set<string>();
  for (const one of destructions) {
    const loses = line.once(`loses ${one.byGit} ${one.file}`, () => losesOnlyCopy(one, workspace, session));
    if (await loses) lost.add(relative(workspace.root, one.file));
  }
  return lost.size > 0 ? guardFinding("destroy-secret-file", firstFew([...lost], 5)) : undefined;
}

/** `git restore` or `git checkout` of files that are named one by one. */
export function restoring(paths: Word[], byGit: Destruction["byGit"], invocation: Invocation, line: ShellLine) {
  const spelled = paths.map((word) => ({ ...word, text: word.text.replace(/^:\//, () => `${line.top}/`) }));
  const files = spelled.flatMap((word) => filesNamed(word, invocation, line));
  return destroying(files.map((file) => ({ file, byGit })), line);
}

/** Deleting these folders, or of their files those with one of these names. */
export function losingEnvFilesIn(folders: string[], line: ShellLine, names = ["*"]): Promise<Finding | undefined> {
  const files = folders.flatMap((folder) => ignoredEnvFilesIn(line.workspace.env, folder))
    .filter((file) => names.some((name) => matchesName(basename(name), basename(file), true)));
  return destroying(files.map((file) => ({ file })), line);
}

export function judgeFoundFiles(invocation: Invocation, line: ShellLine): Promise<Finding | undefined> | undefined {
  const { starts = [], names = [], deletes } = searchOf(invocation) ?? {};
  const picking = names.filter((name) => /env|local|vars/.test(name));
  if (!deletes || picking.length === 0) return undefined;
  return losingEnvFilesIn(starts.flatMap((word) => filesNamed(word, invocation, line, true)), line, picking);
}

/** The walk takes every branch, also that of `[ -f .env ] || cp .env.example .env`. */
function isOnlyIfAbsent({ text }: Word, { command }: ShellLine): boolean {
  const tested = String.raw`-[efs] +["']?(\S*/)?${regexFor(basename(text))}["']?`;
  const orElse = String.raw`(?: +\]\]?)?(?: *\|\||;? *(?:then|&&)[^]{0,500}?(?:\belse\b|\|\|))`;
  return new RegExp(String.raw`! +(?:(?:\[\[?|test) +)?${tested}|${tested}${orElse}`).test(command);
}

export function judgeSecretFiles(invocation: Invocation, line: ShellLine): Promise<Finding | undefined> {
  // For each path that the line has moved something to or from, the file on disk whose content it then has.
  const moved = line.once("moved files", () => new Map<string, string | undefined>());
  const contentAt = (path: string) => moved.has(path) ? moved.get(path) : path;
  const copied = line.once("copied files", () => new Set<string>());
  const { program } = invocation;
  const destroyed: (string | undefined)[] = [];
  for (const { target, how, source, isUndoable, truncates } of fileEffects(invocation, line)) {
    if (source && program === "cp") { for (const from of filesNamed(source, invocation, line)) copied.add(from); }
    if (how === "edit" || isUndoable || (how === "overwrite" && isOnlyIfAbsent(target, line))) continue;
    const followsLink = truncates || /^(cp|dd|truncate|shred)$/.test(program);
    const sources = source ? filesNamed(source, invocation, line) : [];
    for (const from of sources.length > 0 ? sources : [""]) {
      // A glob that is copied into a folder lands under the name of each match.
      const isEach = from && source?.isGlob && basename(target.text) === basename(source.text);
      const landing = isEach ? { text: `${dirname(target.text)}/${basename(from)}` } : target;
      for (const path of filesNamed(landing, invocation, line, followsLink).filter((path) => path !== from)) {
        destroyed.push(contentAt(path));
        const isSource = how === "remove" && entryAt(path)?.isDirectory && !mayBeBuilt(`${relative(line.top, path)}/`);
        if (isSource && below(line.top, path)) {
          destroyed.push(...ignoredEnvFilesIn(line.workspace.env, path).map(contentAt));
        }
        if (source && /^(mv|git)$/.test(program)) moved.set(path, contentAt(from)).set(from, undefined);
      }
    }
  }
  return destroying(destroyed.flatMap((file) => file && !copied.has(file) ? { file } : []), line);
}
