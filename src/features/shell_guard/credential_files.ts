// Which files an agent may not show, and must ask to destroy.
import { findRepository } from "../../repo/git/repository.ts";
import { git, records } from "../../repo/git/run.ts";
import { isOtherEnvFile, isSecretEnvFile } from "../../repo/path_kinds.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { lstat, readText, realPath } from "../../system/files.ts";
import { basename, dirname, join, relative } from "../../system/paths.ts";

export type Standing = "committed" | "changed" | "untracked" | "ignored";

/** Undefined for a file that is absent or in no repository, and where git cannot tell. */
export function standingOf(env: Environment, file: string): Standing | undefined {
  return attempt(() => {
    const folder = realPath(dirname(file));
    const repository = lstat(file)?.isFile ? findRepository(env, folder) : undefined;
    if (!repository) return undefined;
    const path = relative(repository.top, join(folder, basename(file)));
    const ask = (...args: string[]) =>
      records(git(repository, ["--literal-pathspecs", ...args, "-z", "--", path], { readsWorkTree: true }));
    // A lower-case tag, or `S`, marks a file whose changes git has been told to overlook.
    const [listed] = ask("ls-files", "-v");
    if (listed) return listed.startsWith("H") && ask("status", "--porcelain").length === 0 ? "committed" : "changed";
    return ask("status", "--porcelain", "-uall").length > 0 ? "untracked" : "ignored";
  });
}

export function hasEnvFileName(path: string): boolean {
  return isSecretEnvFile(path) || isOtherEnvFile(path);
}

/** One that is committed as it stands is as public as the source around it. */
export function isPrivateEnvFile(file: string, standing: () => Standing | undefined): boolean {
  // A Python environment is often called `.env` too.
  if (isSecretEnvFile(file)) return !attempt(() => lstat(file))?.isDirectory && standing() !== "committed";
  return isOtherEnvFile(file) && standing() === "ignored";
}

/** Git looks into no ignored folder, so dependencies cost nothing. */
export function ignoredEnvFilesIn(env: Environment, folder: string): string[] {
  return attempt(() => {
    const real = realPath(folder);
    const repository = findRepository(env, real);
    if (!repository) return [];
    const listing = ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z", "--"];
    const paths = records(
      git(repository, [...listing, relative(repository.top, real) || "."], { readsWorkTree: true }),
    );
    return paths.filter(hasEnvFileName).map((path) => join(repository.top, path));
  }) ?? [];
}

/** Empty where it cannot be read, which the agent then cannot either. */
export function readableText(file: string): string {
  return attempt(() => readText(file)) ?? "";
}

export function holdsLogin(file: string): boolean {
  return /(password|token|api_?key|secret)"? ?[:=>] *"?[^\s$<{"]{6}/i.test(readableText(file));
}
