// The commit of Aegis that a workflow builds. A name could be moved, or missing, by the time that a run asks for it.
import { resolveCommit } from "../../repo/git/refs.ts";
import { online, withScratch } from "../../repo/git/remote.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { git } from "../../repo/git/run.ts";
import { VERSION } from "../../system/build.ts";
import { messageOf, UserError } from "../../system/errors.ts";

function askRemote(scratch: Repository, url: string, args: string[]): string {
  try {
    return git(scratch, args, online(scratch.env));
  } catch (error) {
    throw new UserError(`Cannot read ${url}, so there is no commit to pin: ${messageOf(error).split("\n")[0]}`, {
      reason: "unreadable_source",
      hint: "Check the URL and your access with `git ls-remote URL`.",
    });
  }
}

/** By full name. An annotated tag is listed again after itself, as its commit. */
function tipsAt(scratch: Repository, url: string): Map<string, string> {
  const rows = askRemote(scratch, url, ["ls-remote", "--", url]).matchAll(/^(\w+)\t(.+?)(?:\^\{\})?$/gm);
  return new Map([...rows].map(([, commit = "", name = ""]) => [name, commit]));
}

/** A remote lists only its tips, so any other commit is looked for in what the workflow's clone will hold. */
function commitInHistory(scratch: Repository, url: string, id: string): string | undefined {
  askRemote(scratch, url, ["fetch", "--quiet", "--tags", "--", url, "refs/heads/*:refs/remotes/source/*"]);
  return resolveCommit(scratch, id);
}

/** Without `ref`, this version's tag, or else the remote's HEAD. */
export async function commitToBuild(repository: Repository, url: string, ref: string | undefined): Promise<string> {
  const names = ref ? [`refs/tags/${ref}`, `refs/heads/${ref}`, ref] : [`refs/tags/v${VERSION}`, "HEAD"];
  const commit = await withScratch(repository, (scratch) => {
    const tips = tipsAt(scratch, url);
    // A clone lacks other refs, such as those of pull requests.
    const tip = names.filter((name) => /^(HEAD$|refs\/(heads|tags)\/)/.test(name)).map((name) => tips.get(name)).find(
      Boolean,
    );
    return tip ?? (ref && /^[0-9a-f]{4,}$/i.test(ref) ? commitInHistory(scratch, url, ref) : undefined);
  });
  if (commit) return commit;
  throw new UserError(`${url} has no ${ref ?? `tag v${VERSION} and no HEAD`}`, {
    reason: "unknown_ref",
    hint: "Name one of its branches, tags or commits with --ref.",
  });
}
