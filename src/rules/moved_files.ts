// A change may move files and edit a rule's globs to match. That edit only warns until it is reviewed, so the rule has
// to follow the files: else their new violations would pass, and their old ones count as new.
import type { Change } from "../repo/change.ts";
import { identityOf, type Rule, type RulePair } from "./rule.ts";
import type { RuleSet } from "./rule_set.ts";
import { applies } from "./targets.ts";

function following(rule: Rule, paths: string[]): Rule {
  return paths.length > 0 ? { ...rule, movedPaths: paths } : rule;
}

function movesIn({ files }: Change): { from: string; to: string }[] {
  return files.flatMap(({ status, path, before: [earlier] }) =>
    status === "renamed" && earlier ? { from: earlier.path, to: path } : []
  );
}

/** Each reviewed rule also judges the files that it had, where its unreviewed copy has them now. */
export function withNewPlaces(ruleSet: RuleSet, change: Change): RuleSet {
  const moves = movesIn(change);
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

/** The edited rule also judges the earlier versions of the files that it has followed. */
export function withOldPlaces({ before, after }: RulePair, change: Change): Rule {
  const followed = movesIn(change).filter(({ from, to }) =>
    applies(before, from) && applies(after, to) && !change.after.version(from)
  );
  return following(after, followed.map(({ from }) => from));
}
