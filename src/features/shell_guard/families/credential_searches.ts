// A search of a whole folder shows the lines of any credential file in it that the search does not pass over.
import { type Invocation, pathFrom, texts } from "../../../parse/shell/invocation.ts";
import { Options } from "../../../parse/shell/options.ts";
import { HOME_CREDENTIALS, HOME_SETTINGS } from "../../../repo/path_kinds.ts";
import { basename, below, join } from "../../../system/paths.ts";
import { ignoredEnvFilesIn, readableText } from "../credential_files.ts";
import type { ShellLine } from "../line.ts";
import { entryAt, matchesName, matchesOf } from "./places.ts";
import { GREP, RIPGREP } from "./syntaxes.ts";

const MAX_FOLDERS = 10;

/** By the plain pieces of each alternative, since no user's regex is run here. */
function mayMatch(patterns: string[], path: string): boolean {
  const alternatives = patterns.flatMap((one) => one.toLowerCase().split(/\\?\|/))
    .map((one) => one.split(/\\.|\[.*?\]|[^\w=/:@-]/).filter(Boolean));
  const lines = readableText(path).toLowerCase().split("\n").filter((one) => /^[^#]*[=:>]./.test(one));
  return lines.some((one) => alternatives.some((pieces) => pieces.every((piece) => one.includes(piece))));
}

/** The files that may be credentials and in which it would find a line. Unlike ripgrep, grep reads what git ignores. */
export function filesSearched({ program, args, cwd, runsOn }: Invocation, line: ShellLine): string[] {
  const isRipgrep = program === "rg";
  const options = new Options(args, isRipgrep ? RIPGREP : GREP);
  if (runsOn || options.has("--files") || !(isRipgrep || options.has("-r", "-R", "--recursive"))) return [];
  const given = options.values("-e", "--regexp");
  const patterns = texts(given.length > 0 ? given : options.operands.slice(0, 1));
  const starts = texts(options.operands.slice(given.length > 0 ? 0 : 1));
  const folders = (starts.length > 0 ? starts : ["."]).flatMap((start) => pathFrom(cwd, start) ?? [])
    .flatMap((start) => matchesOf(start, line.giveUp)).filter((one) => entryAt(one)?.isDirectory).slice(0, MAX_FOLDERS);
  const unrestricted = options.given.filter(({ name }) => name === "-u").length;
  const readsIgnored = !isRipgrep || unrestricted > 1 ||
    (options.has("--hidden", "-.") && (unrestricted > 0 || options.has("--no-ignore", "--no-ignore-vcs")));
  const logins = line.home ? [...HOME_CREDENTIALS, ...HOME_SETTINGS].map((path) => join(line.home ?? "", path)) : [];
  const candidates = folders.flatMap((folder) => [
    ...logins.filter((path) => below(folder, path)),
    ...readsIgnored
      ? [...matchesOf(`${folder}/.env*`, line.giveUp), ...ignoredEnvFilesIn(line.workspace.env, folder)]
      : [],
  ]);
  const globs = texts(options.values("--include", "-g", "--glob"));
  const included = globs.filter((glob) => !glob.startsWith("!"));
  const excluded = [...texts(options.values("--exclude")), ...globs.flatMap((glob) => /^!(.*)/.exec(glob)?.[1] ?? [])];
  const isAmong = (some: string[], path: string) =>
    some.some((glob) => matchesName(basename(glob), basename(path), true));
  const skipped = texts(options.values("--exclude-dir"));
  return [...new Set(candidates)].filter((path) =>
    !isAmong(excluded, path) && (included.length === 0 || isAmong(included, path)) &&
    !skipped.some((name) => path.includes(`/${name}/`)) && mayMatch(patterns, path)
  );
}
