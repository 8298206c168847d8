// What a change does to the rules. CI refuses a weakening that nobody has approved, and the other ways in warn of it.
// With no remote a commit is its own review, so there a weakening needs a person's word before it is committed.
import { marksIn } from "../engine/generated.ts";
import { recordDenial, useOverride } from "../features/agent_loop/overrides.ts";
import { teamWeakenings } from "../features/lanes/changes.ts";
import { policyWeakenings } from "../features/policy/changes.ts";
import type { Treatment } from "../features/review/approval/approval.ts";
import { weakeningFinding } from "../features/review/review.ts";
import { rulesBefore } from "../features/review/weakening/migration.ts";
import { type Weakening, type Weighing, weighRules } from "../features/review/weakening/weakenings.ts";
import { type Change, isUnreviewedMerge, mayWeaken, pathsOf, targetBaseOf, withChanges } from "../repo/change.ts";
import { changedFiles, committedChange, stagedChange, uncommittedChange } from "../repo/changes.ts";
import { textsOfEdit } from "../repo/content.ts";
import { stagedDifferences } from "../repo/git/differences.ts";
import { mergeBase, mergeHeads } from "../repo/git/refs.ts";
import { innerWorkspaces } from "../repo/inner_workspaces.ts";
import { mergedChange } from "../repo/merged_change.ts";
import { newPlaceFinder, withoutWorkspaceMoves } from "../repo/moved_workspace.ts";
import { TEAM_PATH } from "../repo/stored_files.ts";
import { commitTree, commitTreeOrEmpty } from "../repo/tree.ts";
import { repositoryOf, workspaceAt } from "../repo/workspace.ts";
import type { Addition, Verdict } from "../report/verdict.ts";
import { withOldPlaces } from "../rules/moved_files.ts";
import type { Rule } from "../rules/rule.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { readMigratedRules, unfetchedPackages } from "../rules/tree_rules.ts";
import { stat } from "../system/files.ts";
import { sha256Hex } from "../system/hash.ts";
import { shellWord } from "../system/text.ts";
import { BUILT_INS, type RunState } from "./checks.ts";
import { weakeningsByOuter } from "./outer_workspace.ts";

/** The same for every way in, CI included. `reviewed` is the commit whose rules are enforced. */
export async function weigh(asked: Change, reviewed: string, { cache }: { cache?: boolean }): Promise<Weighing> {
  const change = asked.base && "head" in asked.base ? mergedChange(asked, (path) => path.includes(".aegis/")) : asked;
  const { workspace, files, before: [before = commitTreeOrEmpty(workspace, "HEAD")] } = change;
  const options = { cache, leftOut: unfetchedPackages(workspace, pathsOf(change)) };
  // Not the disk, on which a rule that a sparse checkout leaves out would look deleted.
  const after = await readMigratedRules(change.moment === "work" ? withChanges(before, files) : change.after, options);
  const rules = {
    before: await rulesBefore(before, after, options),
    reviewed: await rulesBefore(commitTree(workspace, reviewed), after, options),
    after,
  };
  const weighing = await weighRules(change, rules, BUILT_INS);
  const team = rules.before.texts.size > 0 ? teamWeakenings(await textsOfEdit(change, TEAM_PATH)) : [];
  const others = [
    ...await policyWeakenings(change),
    ...team,
    ...await weakeningsByOuter(change, rules.reviewed, options),
  ];
  return { ...weighing, weakenings: [...weighing.weakenings, ...others] };
}

/** The rules by which a branch's code is judged once its weakenings are approved. New rules still only warn. */
export async function relaxedRules(asked: Change, ruleSet: RuleSet): Promise<RuleSet> {
  const { commit } = targetBaseOf(asked);
  const inner = innerWorkspaces(asked.workspace, commit);
  // As it was weighed for the signer.
  const change = withoutWorkspaceMoves(asked, inner);
  const newPlaceOf = newPlaceFinder(asked, inner);
  const { after, edits, weakenings } = await weigh(change, commit, { cache: false });
  if (weakenings.length === 0) return ruleSet;
  const weakened = new Set(weakenings.filter(({ isRuleEdit }) => isRuleEdit).map(({ path }) => path));
  const relaxed = edits.filter(({ before, after }) => weakened.has((after ?? before)?.path ?? ""));
  const editOf = ({ path }: Rule) =>
    relaxed.find(({ before, after }) =>
      before?.path === path || (after && [after.path, newPlaceOf(after.path)].includes(path))
    );
  return {
    ...ruleSet,
    active: [
      ...ruleSet.active.filter((rule) => !editOf(rule)),
      ...relaxed.flatMap(({ before, after }) => before && after ? withOldPlaces({ before, after }, change) : []),
    ],
    pending: ruleSet.pending.filter((rule) => !editOf(rule)),
    config: weakenings.some(({ code }) => code === "config") ? after.config : ruleSet.config,
    baseline: after.baseline,
    approved: {
      marks: weakenings.some(({ code }) => code === "generated") ? marksIn(asked.after) : undefined,
      entries: weakenings.flatMap(({ code, items = [] }) => code === "baseline" ? items : []),
    },
  };
}

/** What a merge does to HEAD's rules, less what the other side did by itself: that was raised when it was committed. */
async function weakeningsOfMerge(merge: Change, head: string, options: { cache?: boolean }): Promise<Weakening[]> {
  const { workspace } = merge;
  const repository = repositoryOf(workspace);
  const files = changedFiles(workspace, stagedDifferences(repository, workspace.prefix));
  const change = { ...merge, files, before: merge.before.slice(0, 1) };
  if (!mayWeaken(change)) return [];
  const brought = new Set<string>();
  for (const to of mergeHeads(repository)) {
    const from = mergeBase(repository, head, to);
    if (!from) continue;
    const theirs = await weigh(committedChange(workspace, { from, to }, "merged"), from, options);
    for (const one of theirs.weakenings) brought.add(JSON.stringify(one));
  }
  return (await weigh(change, head, options)).weakenings.filter((one) => !brought.has(JSON.stringify(one)));
}

/** For a commit that is its own review. */
function treatmentAtCommit(change: Change, verdict: Verdict, weakenings: Weakening[]): Treatment {
  const { files, workspace: { env, root } } = change;
  // `aegis allow` cannot be run in a workspace that the commit has moved or deleted.
  const isGone = change.workspace.prefix !== "" && !stat(`${root}/.aegis`);
  const workspace = isGone ? workspaceAt(env, repositoryOf(change.workspace).top) : change.workspace;
  const stop = "Revert it. If you are a person and mean it,";
  if (workspace.isReadOnly) return { severity: "error", help: `${stop} commit it: the hook says how to allow that.` };
  const ours = files.filter(({ path }) => path.includes(".aegis/")).map(({ path, source }) => [path, source]);
  const digest = sha256Hex(JSON.stringify([weakenings, ours]));
  // The grant is spent only on a commit that will go through.
  if (verdict.passed && useOverride(workspace, digest)) return { severity: "warning", help: "A person allowed it." };
  const ids = [...new Set(weakenings.map(({ rule }) => rule))];
  const reason = weakenings.map(({ rule, message }) => `${rule}: ${message}`).join("\n");
  const ticket = recordDenial(workspace, { digest, ids, subject: "Commit a weakening of the rules", reason });
  // Git runs its hooks at the top, which is not this workspace.
  const where = workspace.prefix && ` --workspace ${shellWord(workspace.root)}`;
  const way = ticket ? `run \`aegis allow ${ticket}${where}\` in a terminal` : "make .git writable";
  return { severity: "error", help: `${stop} ${way}, then commit again.` };
}

function treatmentOf(change: Change, verdict: Verdict, weakenings: Weakening[]): Treatment {
  if (verdict.ruleSet.base?.witnessed) {
    return { severity: "warning", help: "CI will want this approved; `aegis check --ci` says how." };
  }
  if (change.moment === "commit") return treatmentAtCommit(change, verdict, weakenings);
  return {
    severity: "warning",
    help: "The commit will be refused until a person allows this. Revert it unless it is meant.",
  };
}

/** The part of what was checked that a commit or CI has yet to pass. */
function partToWeigh({ request: { target }, verdict: { change, ruleSet: { base } } }: RunState): Change | undefined {
  const { workspace, moment, range } = change;
  // Against HEAD, so that a weakening is raised by the commit that makes it and not by every later one.
  if (target.kind === "record" && target.isStaged) return stagedChange(workspace);
  // A rule may have moved to or from a file that was not named.
  if (moment === "files") return uncommittedChange(workspace);
  if (moment !== "range" || (base?.witnessed && range?.from === base.fork?.commit)) return change;
  return target.kind === "given" ? undefined : uncommittedChange(workspace);
}

export async function judgeWeakenings(state: RunState): Promise<Addition> {
  const { verdict, request } = state;
  const reviewed = verdict.ruleSet.base?.commit;
  const change = reviewed ? partToWeigh(state) : undefined;
  if (!reviewed || !change) return {};
  let found: Weakening[] = [];
  if (isUnreviewedMerge(change, verdict.ruleSet.base)) found = await weakeningsOfMerge(change, reviewed, request);
  else if (change.before.length < 2 && mayWeaken(change)) found = (await weigh(change, reviewed, request)).weakenings;
  const named = verdict.change.moment === "files" ? pathsOf(verdict.change) : undefined;
  const weakenings = found.filter(({ path }) => named?.includes(path) ?? true);
  if (weakenings.length === 0) return {};
  const treatment = treatmentOf(change, verdict, weakenings);
  return { findings: weakenings.map((one) => weakeningFinding(one, treatment)) };
}
