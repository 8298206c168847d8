// The `protect` predicate, and the commit trailer with which a person passes it.
import { coversAll } from "../../parse/glob/glob_sets.ts";
import { type Change, earlierFork, type History, touchesOf } from "../../repo/change.ts";
import type { Commit, Touch } from "../../repo/git/commits.ts";
import { literalPathspecs } from "../../repo/git/listing.ts";
import { currentBranch, isSharedBranch } from "../../repo/git/refs.ts";
import { git } from "../../repo/git/run.ts";
import { withLineFeeds } from "../../repo/plan/lines.ts";
import { commitTree, commitTreeOrEmpty, type Tree } from "../../repo/tree.ts";
import { repositoryOf, type Workspace } from "../../repo/workspace.ts";
import type { ProtectedFiles } from "../../rules/predicates/changes.ts";
import type { Rule } from "../../rules/rule.ts";
import { appliesWithin } from "../../rules/targets.ts";
import { append, isSameJson, memoized } from "../../system/collections.ts";
import { orNoExcuse } from "../../system/errors.ts";
import type { ChangeContext, ChangeHit } from "../check.ts";

/** On any line, since a squash merge leaves trailers in the middle of its message. */
const TRAILER = /^[ \t]*Aegis-Allow:[ \t]*(\S+)[ \t]+(\S.*)$/gim;

const DONE = { create: "created", modify: "modified", delete: "deleted" };

function reasonGiven({ message }: Commit, { id }: Rule): string | undefined {
  const names = (ids = "") => ids.toLowerCase().replace(/:$/, "").split(",").includes(id.toLowerCase());
  return [...message.matchAll(TRAILER)].find(([, ids]) => names(ids))?.[2];
}

/** Gives the reason for which a path is waived. Each commit that broke its protection must give one. */
function waivers(history: History, rule: Rule): (path: string, protection: ProtectedFiles) => string | undefined {
  const reasonOf = memoized((commit: Commit) =>
    reasonGiven(commit, rule) ?? history.squashedInto?.(commit).map((one) => reasonGiven(one, rule)).find(Boolean)
  );
  if (!history.squashedInto && !history.commits().some(reasonOf)) return () => undefined;
  const byPath = new Map<string, (Touch & { commit: Commit })[]>();
  for (const commit of history.commits()) {
    for (const touch of history.touchedBy(commit)) append(byPath, touch.path, { ...touch, commit });
  }
  return (path, { actions }) => {
    const all = byPath.get(path) ?? [];
    // A merge that joins two edits of a file answers for it only when no other commit does.
    const breaking = all.filter(({ action, commit }) => actions.includes(action) && !commit.isMerge);
    const reasons = (breaking.length > 0 ? breaking : all).map(({ commit }) => reasonOf(commit));
    return reasons.every(Boolean) ? reasons[0] : undefined;
  };
}

function helpFor({ generatedBy }: ProtectedFiles, rule: Rule, { moment }: Change): string {
  if (generatedBy) return `Change its source, then run \`${generatedBy}\`.`;
  if (moment === "edit") return "Leave the file as it is, or ask the user to make this change.";
  if (moment === "shell") {
    return "Take this change back with `aegis undo ID PATH`, or ask the user to make it. `aegis undo` lists the IDs.";
  }
  if (!rule.allowsComments) return "Undo this change: the rule allows no exception.";
  const where = moment === "range" ? "the message of each commit that touches it" : "the commit message";
  const setUp = moment === "commit" ? " Only the commit-msg hook reads it: run `aegis hook install` first." : "";
  return `Undo this change. A person who means it adds \`Aegis-Allow: ${rule.id} REASON\` to ${where}.${setUp}`;
}

type Breach = Touch & { protection: ProtectedFiles };

/** The base is a guess. A file that came with another remote branch, such as a release's, is not this one's. */
function isOwnFile(workspace: Workspace, path: string): boolean {
  const repository = repositoryOf(workspace);
  const name = currentBranch(repository);
  const ownCopy = name && !isSharedBranch(repository, name) ? [`--exclude=*/${name}`] : [];
  const pathspecs = literalPathspecs(workspace.prefix, [path]);
  const commitCount = (...range: string[]) => git(repository, ["rev-list", "--count", "HEAD", ...range, ...pathspecs]);
  return commitCount() === commitCount("--not", ...ownCopy, "--remotes");
}

/** Whether the change leaves the path as that tree has it. */
async function isAsIn(tree: Tree, { path, action }: Breach, { change, read }: ChangeContext): Promise<boolean> {
  const old = tree.version(path);
  const file = action === "delete" ? undefined : change.files.find((one) => one.path === path);
  if (!old || !file) return !old && !file;
  // A proposed edit has only text, and leaves the mode alone.
  if ((file.mode || change.moment !== "edit") && file.mode !== old.mode) return false;
  if (file.source !== undefined && isSameJson(old.source, file.source)) return true;
  const texts = [...(await read([old, file])).values()].map(withLineFeeds);
  return texts.length === 2 && texts[0] === texts[1];
}

/** Whether an agent's edit returns the path to what is committed, which is the undo that the stop gate demands. */
async function putsBack(breach: Breach, context: ChangeContext): Promise<boolean> {
  const { moment, workspace, before } = context.change;
  if (moment !== "edit" || !workspace.repository) return false;
  const { path, protection } = breach;
  const head = commitTreeOrEmpty(workspace, "HEAD");
  // A new file is no breach where it may be created, or git ignores it.
  const differs = head.version(path) || (protection.actions.includes("create") && before[0]?.version(path));
  return Boolean(differs) && await isAsIn(head, breach, context);
}

/**
 * CI judges a branch as a whole, so work may go on in a file that the branch added, an edit may be taken back, and the
 * base's newer copy taken in.
 */
async function ofWholeBranch(breaches: Breach[], context: ChangeContext): Promise<Breach[]> {
  const { change, base } = context;
  const earlier = earlierFork(change, base);
  const start = earlier ?? change.range?.from;
  const tip = base?.tip ?? base?.commit;
  const isBehind = start !== undefined && start === base?.fork?.commit && start !== tip;
  const [fork, newer] = [earlier, isBehind && tip].map((commit) =>
    commit ? commitTree(change.workspace, commit) : undefined
  );
  const isExcused = async (breach: Breach) => {
    const { path, action, protection } = breach;
    if (protection.generatedBy) return false;
    if (await putsBack(breach, context)) return true;
    if (fork && !fork.version(path) && action === "delete") return isOwnFile(change.workspace, path);
    if (newer && await isAsIn(newer, breach, context)) return true;
    if (fork?.version(path)) return await isAsIn(fork, breach, context);
    return fork !== undefined && !protection.actions.includes("create") && isOwnFile(change.workspace, path);
  };
  const kept: Breach[] = [];
  for (const breach of breaches) if (!await isExcused(breach)) kept.push(breach);
  return kept;
}

/** Of the files that the rule has followed to a new place. Whoever approves that move has not approved an edit. */
function editsOnTheWay({ files }: Change, { movedPaths = [] }: Rule): Touch[] {
  return files.filter(({ status, source, before: [old] }) =>
    status === "renamed" && movedPaths.includes(old?.path ?? "") && !isSameJson(old?.source, source)
  ).map(({ path }) => ({ path, action: "modify" }));
}

export async function judgeProtected(
  context: ChangeContext,
  spec: ProtectedFiles[],
  rule: Rule,
): Promise<ChangeHit[]> {
  const { change } = context;
  // A generated file changes legitimately whenever its command runs.
  const inForce = spec.filter(({ generatedBy }) => !generatedBy || change.moment === "edit");
  const breaches = [...touchesOf(change.files), ...editsOnTheWay(change, rule)].flatMap((touch) => {
    const protection = inForce.find(({ paths, actions }) =>
      actions.includes(touch.action) && appliesWithin(rule, paths, touch.path)
    );
    return protection ? [{ ...touch, protection }] : [];
  });
  if (breaches.length === 0 || await change.isMessageCheckedNext?.()) return [];
  const broken = await orNoExcuse(() => ofWholeBranch(breaches, context)) ?? breaches;
  const waiverOf = change.history && rule.allowsComments ? waivers(change.history, rule) : undefined;
  return broken.map(({ path, action, protection }) => ({
    path,
    message: protection.generatedBy
      ? `This file is generated by \`${protection.generatedBy}\`, and may not be ${DONE[action]} by hand`
      : `This path is protected, and may not be ${DONE[action]}`,
    help: helpFor(protection, rule, change),
    waivedFor: waiverOf?.(path, protection),
  }));
}

/** In words, what `before` refuses and `after` may not. */
export function lostFromProtect(before: ProtectedFiles[], after: ProtectedFiles[]): string[] {
  return before.flatMap(({ paths, actions, generatedBy }) =>
    actions.filter((action) => {
      // `generated_by` refuses only an agent's edit tool.
      const kept = after.filter((next) => next.actions.includes(action) && (!next.generatedBy || generatedBy));
      return !coversAll(paths, kept.flatMap((next) => next.paths));
    }).map((action) => `${action} of ${paths.join(", ")}`)
  );
}
