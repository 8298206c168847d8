// A change may move files and edit a rule's globs to match. That edit only warns until it is reviewed, so the rule has
// to follow the files: else their new violations would pass, and their old ones count as new.
import type { Change } from "../repo/change.ts";
import { type FileMove, movesBetween } from "../repo/git/differences.ts";
import { promisorOf } from "../repo/git/run.ts";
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

/** Each reviewed rule also judges the files that it had, where its unreviewed copy has them now. */
function withNewPlaces(ruleSet: RuleSet, moves: FileMove[]): RuleSet {
  const present = new Set(ruleSet.current.rules.map(identityOf));
  const active = ruleSet.active.map((rule) => {
    // A renamed rule has another id.
    const copies = ruleSet.pending.filter(({ id }) => id === rule.id || !present.has(identityOf(rule)));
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
  return withNewPlaces({ ...ruleSet, active }, movesIn(change));
}
