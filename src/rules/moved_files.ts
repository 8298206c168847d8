// A change may move files and edit a rule's globs to match. That edit only warns until it is reviewed, so the rule has
// to follow the files: else their new violations would pass, and their old ones count as new.
import { type Change, pathsOf, targetBaseOf } from "../repo/change.ts";
import { type FileMove, movesBetween } from "../repo/git/differences.ts";
import { promisorOf } from "../repo/git/run.ts";
import { commitTree, type Tree } from "../repo/tree.ts";
import { repositoryOf, type Workspace } from "../repo/workspace.ts";
import { dirname, foldersHolding } from "../system/paths.ts";
import { identityOf, type Rule, type RulePair } from "./rule.ts";
import type { RuleSet } from "./rule_set.ts";
import { applies } from "./targets.ts";

function following(rule: Rule, paths: string[]): Rule {
  return paths.length > 0 ? { ...rule, movedPaths: [...rule.movedPaths ?? [], ...paths] } : rule;
}

export function movesIn({ files }: Change): FileMove[] {
  return files.flatMap(({ status, path, before: [earlier] }) =>
    status === "renamed" && earlier ? { from: earlier.path, to: path } : []
  );
}

/** Each reviewed rule also judges the files that it had, where its unreviewed copy has them now. */
export function withNewPlaces(ruleSet: RuleSet, moves: FileMove[]): RuleSet {
  const present = new Set(ruleSet.current.rules.map(identityOf));
  const active = ruleSet.active.map((rule) => {
    // A renamed rule has another identity.
    const copies = ruleSet.pending.filter((one) =>
      identityOf(one) === identityOf(rule) || !present.has(identityOf(rule))
    );
    const followed = moves.filter(({ from, to }) =>
      applies(rule, from) && !applies(rule, to) && copies.some((one) => applies(one, to))
    );
    return following(rule, followed.map(({ to }) => to));
  });
  return { ...ruleSet, active };
}

/** The same for what the branch has moved in its commits so far, so that work in progress is judged as CI will. */
export function withCommittedMoves({ repository, prefix }: Workspace, ruleSet: RuleSet): RuleSet {
  const { base, pending } = ruleSet;
  // A partial clone may lack what git needs to tell a rename.
  if (
    !repository || !base?.witnessed || !base.commit || "head" in base || pending.length === 0 || promisorOf(repository)
  ) return ruleSet;
  return withNewPlaces(ruleSet, movesBetween(repository, prefix, { from: base.commit, to: "HEAD" }));
}

/** Where a merge puts a file of the branch: it follows the target's rename of that file, or else of a whole folder. */
function placeOnTarget(path: string, moves: FileMove[], target: Tree): string | undefined {
  const own = moves.find(({ from }) => from === path);
  if (own) return own.to;
  for (let folder = dirname(path); folder !== "." && !target.folders.has(folder); folder = dirname(folder)) {
    const like = moves.find(({ from, to }) =>
      from.startsWith(`${folder}/`) && `/${to}`.endsWith(from.slice(folder.length))
    );
    if (like) {
      return `/${like.to}`.slice(0, folder.length - like.from.length).concat(path.slice(folder.length)).slice(1);
    }
  }
  return undefined;
}

/** A merge carries a branch's edits to where the target has moved their files, so the rules of that place judge them. */
export function withTargetsMoves(ruleSet: RuleSet, change: Change): RuleSet {
  const { workspace, files } = change;
  const { commit, fork } = targetBaseOf(change);
  const target = commitTree(workspace, commit);
  // Renames are looked for only where something is gone, since a partial clone may lack what that takes.
  const forkTree = commitTree(workspace, fork.commit);
  const isLeft = (folder: string) => forkTree.folders.has(folder) && !target.folders.has(folder);
  const hasMoved = (path: string) =>
    forkTree.version(path) ? !target.version(path) : [...foldersHolding([path])].some(isLeft);
  const paths = pathsOf({ files: files.filter(({ status }) => status !== "deleted") }).filter(hasMoved);
  if (paths.length === 0) return ruleSet;
  const moves = movesBetween(repositoryOf(workspace), workspace.prefix, { from: fork.commit, to: commit });
  const targetsMoves = paths.flatMap((from) => {
    const to = placeOnTarget(from, moves, target);
    return to ? { from, to } : [];
  });
  const active = ruleSet.active.map((rule) => {
    const followed = targetsMoves.filter(({ from, to }) => applies(rule, to) && !applies(rule, from));
    const hasOwnGlobs = rule.predicates.protect || rule.predicates.co_change;
    return following(hasOwnGlobs ? { ...rule, targetsMoves } : rule, followed.map(({ from }) => from));
  });
  return { ...ruleSet, active };
}

/** The rule as it was also judges the files that it had, where the edited one has them now. */
export function withLaterPlaces({ before, after }: RulePair, change: Change): Rule {
  const followed = movesIn(change).filter(({ from, to }) => applies(before, from) && applies(after, to));
  return following(before, followed.map(({ to }) => to));
}

/** The edited rule also judges the earlier versions of the files that it has followed. */
export function withOldPlaces({ before, after }: RulePair, change: Change): Rule {
  const followed = movesIn(change).filter(({ from, to }) =>
    applies(before, from) && applies(after, to) && !change.after.version(from)
  );
  return following(after, followed.map(({ from }) => from));
}
