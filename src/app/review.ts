// A branch's whole review, so that `approve` shows a signer all that `check --ci` holds against the branch.
import { comparePowers } from "../features/audit/diff/compare.ts";
import { exceptionsIn } from "../features/review/approval/exceptions.ts";
import { governanceLosses, isGoverned } from "../features/review/approval/governance.ts";
import {
  governanceChange,
  type Loss,
  type WeighedPart,
  withoutRepeatedLosses,
} from "../features/review/approval/loss.ts";
import { movedTestLosses } from "../features/review/approval/renamed_tests.ts";
import { gate, type Review } from "../features/review/review.ts";
import { brokenByMerge, orphanedExcuses } from "../features/review/weakening/rule_edits.ts";
import type { TargetBase } from "../repo/base.ts";
import { type Change, targetBaseOf } from "../repo/change.ts";
import { changeToMerge } from "../repo/changes.ts";
import { changeWithin, innerWorkspaces, isAffected, isWithin, newWorkspaces } from "../repo/inner_workspaces.ts";
import { mergedChange } from "../repo/merged_change.ts";
import {
  newPlaceFinder,
  requireNothingLeftBehind,
  requireNothingStranded,
  withoutWorkspaceMoves,
} from "../repo/moved_workspace.ts";
import { unseenMoves } from "../repo/moves.ts";
import { scatteredFiles, scatteredOut } from "../repo/scattered.ts";
import { commitTree } from "../repo/tree.ts";
import { fromWorkspace, repositoryOf, type Workspace } from "../repo/workspace.ts";
import type { Addition } from "../report/verdict.ts";
import type { RunState } from "./checks.ts";
import { weigh } from "./weakenings.ts";

/** Of the whole repository, like the rest of the governance set: hosts read their settings at its top. */
async function wideningsOf({ workspace, after }: Change, base: TargetBase): Promise<Loss[]> {
  const { widenings } = await comparePowers(commitTree(workspace, base.fork.commit).fromTop(), after.fromTop());
  return widenings.map(({ path, message, fingerprint = "" }) =>
    governanceChange("agent-powers", path, message, fingerprint)
  );
}

/** Each workspace that the change bears on. `own` is the one that was asked about, or all of them at the git top. */
async function weighParts(whole: Change, own: Workspace): Promise<WeighedPart[]> {
  const { commit } = targetBaseOf(whole);
  const inner = innerWorkspaces(whole.workspace, commit);
  const known = inner.length > 0 ? [...inner, ...newWorkspaces(whole, inner)] : [];
  const workspaces = [...known.filter(({ prefix }) => prefix !== own.prefix), ...own.prefix ? [own] : []];
  const moves = await unseenMoves(whole, (path) => isWithin(workspaces, path));
  const homeOf = (path = "") => workspaces.find(({ prefix }) => path.startsWith(prefix));
  const isUnmoved = (path: string) =>
    isWithin(workspaces, path) && !moves.some(({ before }) => before[0]?.path === path);
  for (const one of await scatteredFiles(whole, isUnmoved)) {
    moves.push(...scatteredOut(one, ({ path }) => homeOf(path) !== homeOf(one.old.path)));
  }
  const changes = [
    ...inner.length === 0 ? [whole] : [],
    ...workspaces.map((workspace) => changeWithin(whole, workspace, moves)).filter(isAffected),
  ];
  const parts: WeighedPart[] = [];
  for (const change of changes) {
    const { prefix } = change.workspace;
    const weighing = await weigh(change, commit, { cache: false });
    parts.push({
      ...weighing,
      warnings: [...await orphanedExcuses(change, weighing), ...await brokenByMerge(change, weighing)],
      prefix,
      isOwn: !own.prefix || prefix === own.prefix,
    });
  }
  return parts;
}

/** A workspace that moves is weighed in its old place, so that only what else happens to it is a loss. */
async function weighAtTop(atTop: Change, own: Workspace) {
  const inner = innerWorkspaces(atTop.workspace, targetBaseOf(atTop).commit);
  const whole = mergedChange(withoutWorkspaceMoves(atTop, inner), isGoverned);
  const parts = await weighParts(whole, own);
  const newPlaceOf = newPlaceFinder(atTop, inner);
  const realPath = (path: string) => (whole.after.version(path) && newPlaceOf(path)) ?? path;
  const governance = (await governanceLosses(whole, parts)).map((loss): Loss => (
    { ...loss, path: realPath(loss.path), weighedPath: loss.weighedPath ?? loss.path }
  ));
  for (const workspace of inner) {
    const place = newPlaceOf(workspace.prefix);
    if (!place) continue;
    requireNothingLeftBehind(workspace, place, targetBaseOf(atTop));
    governance.push(...await movedTestLosses(atTop, workspace.prefix, place));
  }
  return { parts, governance, realPath };
}

/** `verdict` is of `request`, whose target is `ci`. */
async function reviewOf(state: Pick<RunState, "context" | "request" | "verdict" | "run">): Promise<Review> {
  const { context, request, verdict, run } = state;
  const { change } = verdict;
  const workspace = { ...change.workspace, repository: repositoryOf(change.workspace) };
  const base = targetBaseOf(change);
  const atTop = workspace.prefix ? changeToMerge(change.after.fromTop().workspace, base) : change;
  if (verdict.passed) requireNothingStranded(atTop, base);
  const { parts, governance, realPath } = await weighAtTop(atTop, workspace);
  const own = parts.filter(({ isOwn }) => isOwn);
  const weakenings = own.flatMap(({ weakenings, prefix }) =>
    weakenings.map((one) => ({ ...one, path: fromWorkspace(workspace.prefix, realPath(prefix + one.path)) }))
  );
  const target = { ...request.target, kind: "ci", isRelaxed: true } as const;
  const relaxed = weakenings.length > 0 ? await run(context, { ...request, target, onlyEngine: true }) : undefined;
  const weakened = own.filter(({ weakenings, before }) => weakenings.length > 0 && !before.config.observe);
  const deciding = weakened.length > 0 ? weakened : own;
  const losses = [
    ...governance,
    // A relaxed rule may take an allow comment that it refused before.
    ...[verdict, relaxed ?? []].flat().flatMap(exceptionsIn),
    ...await wideningsOf(change, base),
  ];
  return {
    workspace,
    base,
    takesTrailer: deciding.length > 0 && deciding.every(({ before }) => before.config.weakenByTrailer),
    verdict,
    relaxed,
    weakenings,
    warnings: own.flatMap(({ warnings, prefix }) =>
      warnings.map((one) => ({ ...one, path: fromWorkspace(workspace.prefix, realPath(prefix + one.path)) }))
    ),
    losses: withoutRepeatedLosses(losses.filter(({ isRoutineHere }) => !isRoutineHere)),
    routine: losses.filter(({ isRoutineHere }) => isRoutineHere),
    between: (ends) => reviewBranch(state, ends),
  };
}

/** The review that `check --ci` would make, for another way in. */
export async function reviewBranch(
  { context, run }: Pick<RunState, "context" | "run">,
  ends: { base?: string; head?: string },
): Promise<Review> {
  const request = { target: { kind: "ci", ...ends }, onlyEngine: true } as const;
  return await reviewOf({ context, request, verdict: await run(context, request), run });
}

export async function gateBranch(state: RunState): Promise<Addition> {
  return await gate(await reviewOf(state));
}
