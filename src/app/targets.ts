// From a target to the change that it means, with the rules that judge that change.
import type { Base } from "../repo/base.ts";
import { type Change, earlierFork, pathsOf } from "../repo/change.ts";
import {
  allFiles,
  changeSince,
  changeUnderReview,
  defaultChange,
  messageChange,
  namedFiles,
  namedSince,
  stagedChange,
} from "../repo/changes.ts";
import type { Context } from "../repo/context.ts";
import { FULL_HISTORY, requireCommit } from "../repo/git/refs.ts";
import { git, promisorOf } from "../repo/git/run.ts";
import { withMoves } from "../repo/moves.ts";
import { repositoryOf, type Workspace } from "../repo/workspace.ts";
import { loadRuleSet } from "../rules/load.ts";
import { lacksUserConfig, type RuleSet } from "../rules/rule_set.ts";
import { UserError } from "../system/errors.ts";
import { plural, shellWord } from "../system/text.ts";
import type { RuledChange, Target } from "./request.ts";

export type NamedTarget = Exclude<Target, { kind: "given" }>;

function stagedForCommit(workspace: Workspace): Change {
  const isMessageCheckedNext = async () =>
    (await import("../features/install/git_hooks/status.ts")).checksMessages(workspace);
  return { ...stagedChange(workspace), isMessageCheckedNext };
}

/** The branch's whole change. Its range ends at the commit or tree that the receipt is about. */
async function changeToRecord(workspace: Workspace, base: string | undefined, isStaged: boolean): Promise<Change> {
  if (base) return await changeSince(workspace, base);
  const { changeOfWholeBranch } = await import("../features/test_runs/receipts/record.ts");
  const { isMessageCheckedNext } = isStaged ? stagedForCommit(workspace) : {};
  return { ...changeOfWholeBranch(workspace, isStaged), isMessageCheckedNext };
}

async function changeOf(workspace: Workspace, target: NamedTarget): Promise<Change> {
  switch (target.kind) {
    case "default":
    case "own":
      return await defaultChange(workspace, { orLastCommit: target.kind === "default" });
    case "files":
      return namedFiles(workspace, target.paths);
    case "all":
      if (!target.since) return allFiles(workspace);
      return namedSince(allFiles(workspace), requireCommit(repositoryOf(workspace), target.since));
    case "staged":
      return stagedForCommit(workspace);
    case "message":
      return messageChange(workspace, target.file);
    case "record":
      return await changeToRecord(workspace, target.base, target.isStaged);
    case "branch":
      return target.base ? await changeSince(workspace, target.base) : await changeUnderReview(workspace, target);
    case "ci": {
      const change = await changeUnderReview(workspace, target);
      if (workspace.env.variable("GITHUB_EVENT_NAME") !== "push") return change;
      return (await import("../features/review/github/pulls.ts")).withSquashedCommits(change);
    }
  }
}

/** The current rules are those of what is judged: the index for a commit, the head for a branch, and else the disk. */
async function loadedFor(change: Change, target: NamedTarget, cache?: boolean): Promise<RuleSet> {
  const { workspace, base } = change;
  const isRecordOfIndex = target.kind === "record" && target.isStaged;
  const paths = pathsOf({ files: [...change.files, ...isRecordOfIndex ? stagedChange(workspace).files : []] });
  if (base && "head" in base) return await loadRuleSet(workspace, { cache, paths, base, head: base.head });
  const staged = isRecordOfIndex || target.kind === "staged" || target.kind === "message";
  return await loadRuleSet(workspace, { cache, paths, staged, base });
}

export async function rulesFor(
  { change, merged }: Omit<RuledChange, "ruleSet">,
  target: NamedTarget,
  cache?: boolean,
): Promise<RuleSet> {
  const loaded = await loadedFor(merged ?? change, target, cache);
  const hasMoves = change.files.some(({ status }) => status === "renamed");
  const ruleSet = hasMoves ? (await import("../rules/moved_files.ts")).followingMoves(loaded, change) : loaded;
  const isRelaxed = target.kind === "ci" && target.isRelaxed;
  return isRelaxed ? await (await import("./weakenings.ts")).relaxedRules(change, ruleSet) : ruleSet;
}

/** Whoever names no target may take a pass for one of the whole branch. */
function commitsLeftOut({ repository }: Workspace, base: Base | undefined): string | undefined {
  if (!repository || !base) return undefined;
  const lead = "Only uncommitted changes were checked";
  if (!base.fork) {
    return base.witnessed
      ? `${lead}, and this clone is too shallow to tell the branch's own commits. ${FULL_HISTORY}`
      : undefined;
  }
  // With nobody else to review them, the base is HEAD, and no process need be started to count none.
  if (!base.witnessed && base.fork.commit === base.commit) return undefined;
  const count = Number(git(repository, ["rev-list", "--count", `${base.fork.commit}..HEAD`, "--"]));
  if (count === 0) return undefined;
  const { ref } = base.fork;
  return `${lead}; \`aegis check --base ${shellWord(ref)}\` covers the ${plural(count, "commit")} since ${ref}.`;
}

export async function resolveTarget(context: Context, target: NamedTarget, cache?: boolean): Promise<RuledChange> {
  const change = await withMoves(await changeOf(context.workspace, target));
  const { base } = change;
  const merged = base && "head" in base ? (await import("./as_merged.ts")).asMerged(change, base) : undefined;
  const ruleSet = await rulesFor({ change, merged }, target, cache);
  const { env } = context.workspace;
  // Only a hook makes do with another base than the user's settings may name.
  if (lacksUserConfig(ruleSet, env)) (await import("../repo/user_config.ts")).requireBaseRef(env);
  if (ruleSet.movedFrom && change.moment !== "all") {
    throw new UserError(
      `This workspace has moved from ${ruleSet.movedFrom}, so from here all its code would look new`,
      {
        reason: "moved_workspace",
        hint: "Until the move is merged, run this at the git top.",
      },
    );
  }
  const fork = change.moment === "files" && earlierFork(change, ruleSet.base);
  // A partial clone may lack the files as they were there.
  if (fork && !promisorOf(repositoryOf(change.workspace))) return { change: namedSince(change, fork), ruleSet };
  if (merged?.remark) {
    return { change: { ...change, remark: [change.remark ?? [], merged.remark].flat().join(" ") }, merged, ruleSet };
  }
  if (change.moment !== "work") return { change, merged, ruleSet };
  return { change: { ...change, remark: commitsLeftOut(change.workspace, ruleSet.base) }, ruleSet };
}
