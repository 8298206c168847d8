// A change may move files and edit a rule's globs to match. That edit only warns until it is reviewed, so the rule has
// to follow the files: else their new violations would pass, and their old ones count as new.
import { normalizeGlob } from "../parse/glob/glob_syntax.ts";
import type { Change } from "../repo/change.ts";
import { type FileMove, movesBetween } from "../repo/git/differences.ts";
import { promisorOf } from "../repo/git/run.ts";
import { commitTree, type Tree } from "../repo/tree.ts";
import type { Workspace } from "../repo/workspace.ts";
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

/** A glob's start, up to the name that holds a wildcard, and its rest. */
function splitGlob(glob: string, { packageFolder }: Rule): [start: string, rest: string] {
  const [, start = "", rest = ""] = /^([^*?[{]*(?:\/|$)|)(.*)/s.exec(normalizeGlob(glob)) ?? [];
  return [packageFolder + start, rest];
}

/** The rule as it was, and with each exclusion that has followed its files to a place where there was nothing. */
export function withMovedExclusions({ before, after }: RulePair, moves: FileMove[], earlier: Tree | undefined): Rule {
  const dropped = before.excludePaths.filter((glob) => !after.excludePaths.includes(glob));
  const followed = after.excludePaths.filter((glob) => {
    const [start, rest] = splitGlob(glob, after);
    const hasFollowed = ([oldStart, oldRest]: [string, string]) =>
      oldRest === rest &&
      moves.some(({ from, to }) => from.startsWith(oldStart) && to === start + from.slice(oldStart.length));
    // A name with no slash stands for its namesakes in every folder.
    const isTaken = (path: string) => path.startsWith(start) || (!glob.includes("/") && path.endsWith(`/${glob}`));
    return dropped.map((old) => splitGlob(old, before)).some(hasFollowed) && earlier?.paths.some(isTaken) === false;
  });
  return followed.length > 0 ? { ...before, excludePaths: [...before.excludePaths, ...followed] } : before;
}

interface Moves {
  moves: FileMove[];
  /** The tree that they start from. */
  earlier: Tree | undefined;
  added?: string[];
}

/** Each reviewed rule judges the files that it had where its unreviewed copy has them now, and new ones beside them. */
function withNewPlaces(ruleSet: RuleSet, { moves, earlier, added = [] }: Moves): RuleSet {
  const present = new Set(ruleSet.current.rules.map(identityOf));
  const active = ruleSet.active.map((rule) => {
    // A renamed rule has another id.
    const copies = ruleSet.pending.filter(({ id }) => id === rule.id || !present.has(identityOf(rule)));
    const followed = moves.filter(({ from, to }) =>
      applies(rule, from) && !applies(rule, to) && copies.some((one) => applies(one, to))
    );
    const folders = [...new Set(followed.map(({ to }) => to.slice(0, to.lastIndexOf("/") + 1)))].filter(Boolean);
    const beside = added.filter((path) =>
      folders.some((folder) => path.startsWith(folder)) && copies.some((one) => applies(one, path))
    );
    const spared = copies.filter((one) => one.packageFolder === rule.packageFolder)
      .reduce((before, after) => withMovedExclusions({ before, after }, moves, earlier), rule);
    return following(spared, [...followed.map(({ to }) => to), ...beside]);
  });
  return { ...ruleSet, active };
}

/** The same for what the branch has moved in its commits so far, so that work in progress is judged as CI will. */
export function withCommittedMoves(workspace: Workspace, ruleSet: RuleSet): RuleSet {
  const { repository, prefix } = workspace;
  const { base, pending } = ruleSet;
  // A partial clone may lack what git needs to tell a rename.
  if (
    !repository || !base?.witnessed || !base.commit || "head" in base || pending.length === 0 || promisorOf(repository)
  ) return ruleSet;
  const moves = movesBetween(repository, prefix, { from: base.commit, to: "HEAD" });
  return withNewPlaces(ruleSet, { moves, earlier: commitTree(workspace, base.commit) });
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

/** The copies of a rule in other packages that find just what it does. */
export function twinsOf(rule: Rule, others: Rule[]): Rule[] {
  const demands = ({ predicates, severity, enforcement, scope, allowsComments, includeTests }: Rule) =>
    JSON.stringify([predicates, severity, enforcement, scope, allowsComments, includeTests]);
  return others.filter((one) =>
    one.id === rule.id && one.packageFolder !== rule.packageFolder && demands(one) === demands(rule)
  );
}

/** What was old in a file stays so when that comes from a package where a twin among `earlier` judged it. */
export function withTwinsPlaces(rule: Rule, earlier: Rule[], change: Change): Rule {
  return twinsOf(rule, earlier).reduce((after, before) => withOldPlaces({ before, after }, change), rule);
}

export function followingMoves(ruleSet: RuleSet, change: Change): RuleSet {
  const active = ruleSet.active.map((rule) => withTwinsPlaces(rule, ruleSet.active, change));
  const added = change.files.filter(({ status }) => status === "added").map(({ path }) => path);
  return withNewPlaces({ ...ruleSet, active }, { moves: movesIn(change), earlier: change.before[0], added });
}
