// The `commit` predicate: commit messages, and the name of their branch.
import type { Change } from "../../repo/change.ts";
import { type Commit, labelOf } from "../../repo/git/commits.ts";
import { currentBranch, isSharedBranch } from "../../repo/git/refs.ts";
import type { CommitKind, CommitSpec } from "../../rules/predicates/changes.ts";
import type { Rule } from "../../rules/rule.ts";
import { applies } from "../../rules/targets.ts";
import { REPLACEMENT } from "../../system/text.ts";
import type { ChangeHit } from "../check.ts";

type Matcher = (regex: string, text: string) => boolean;

const IS_OF_KIND: Record<CommitKind, (commit: Commit) => boolean> = {
  merges: ({ isMerge }) => isMerge,
  reverts: ({ message }) => /^(Revert|Reapply) "/.test(message),
  fixups: ({ message }) => /^(fixup|squash|amend)! /.test(message),
  bots: ({ author }) => /\[bot\]|^(dependabot|renovate|github-actions)\b/i.test(author),
};

function faultsOf({ message }: Commit, { subject, forbid, require }: CommitSpec, hasMatch: Matcher): string[] {
  const [firstLine = ""] = message.split(/\r?\n/, 1);
  return [
    ...(subject && !hasMatch(subject, firstLine) ? [`The subject does not match '${subject}'`] : []),
    ...forbid.filter((regex) => hasMatch(regex, message))
      .map((regex) => `The message matches the forbidden pattern '${regex}'`),
    ...require.filter((regex) => !hasMatch(regex, message))
      .map((regex) => `Nothing in the message matches the required pattern '${regex}'`),
  ];
}

function messageHits(commit: Commit, spec: CommitSpec, hasMatch: Matcher): ChangeHit[] {
  const path = labelOf(commit);
  const help = commit.oid
    ? "Reword the commit, with `git commit --amend` or `git rebase -i`."
    : "Commit again with another message.";
  return faultsOf(commit, spec, hasMatch).map((message) => ({ path, message, help }));
}

function branchHits(
  { workspace: { repository }, moment, branch }: Change,
  regex: string | undefined,
  hasMatch: Matcher,
): ChangeHit[] {
  const name = regex && (branch ?? (repository && currentBranch(repository)));
  if (!name || hasMatch(regex, name)) return [];
  const isShared = repository && isSharedBranch(repository, name);
  // Commits that have reached a shared branch came from another, whose name is gone.
  if (isShared && moment === "range") return [];
  const help = isShared ? "Start a branch with `git switch -c NAME`." : "Rename it with `git branch -m NAME`.";
  return [{ path: "HEAD", message: `The branch name '${name}' does not match '${regex}'`, help }];
}

/** Only a message that is still a file can have invalid bytes: git hands out a committed one as UTF-8. */
async function misreadHits(message: string, { subject = "", forbid, require }: CommitSpec): Promise<ChangeHit[]> {
  if (!message.includes(REPLACEMENT)) return [];
  const { bytesHiding } = await import("../invalid_bytes.ts");
  return [subject, ...forbid, ...require].filter((regex) => bytesHiding(regex, message).length > 0).map((regex) => ({
    path: "COMMIT_EDITMSG",
    message: `The message has bytes that are not UTF-8, and could hide a match of '${regex}'`,
    help: "Set your editor or terminal to UTF-8, then commit again.",
  }));
}

/** Such a rule judges only the commits that touch its files, and so no empty one. */
export function isNarrowed({ packageFolder, excludePaths, targetPaths }: Rule): boolean {
  return packageFolder !== "" || excludePaths.length > 0 || !targetPaths.includes("**");
}

export async function judgeCommits(change: Change, spec: CommitSpec, rule: Rule): Promise<ChangeHit[]> {
  const { history, workspace } = change;
  const judgesAll = workspace.prefix === "" && !isNarrowed(rule);
  // `aegis approve` words its own empty commit.
  const isApproval = (commit: Commit) =>
    /^Aegis-(Approve|Exempt-Test): /m.test(commit.message) && !commit.isMerge &&
    history?.touchedBy(commit).length === 0;
  const judged = history?.commits().filter((commit) =>
    // Git itself abandons a commit whose message was left empty.
    (commit.oid || commit.message) && !spec.exempt.some((kind) => IS_OF_KIND[kind](commit)) &&
    !isApproval(commit) &&
    (judgesAll || history.touchedBy(commit).some(({ path }) => applies(rule, path)))
  ) ?? [];
  if (judged.length === 0) return [];
  const { hasMatch } = await import("../../system/regex.ts");
  return [
    ...branchHits(change, spec.branch, hasMatch),
    ...await misreadHits(judged.find(({ oid }) => !oid)?.message ?? "", spec),
    ...judged.flatMap((commit) => messageHits(commit, spec, hasMatch)),
  ];
}
