// The rules as an agent lists them: all without their text, or one whole.
import { readEvidence } from "../../features/rule_stats/evidence.ts";
import { requireMigrated } from "../../repo/version_3.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { type ListedRule, type ListingEvidence, listRules } from "../../rules/listing.ts";
import type { Rule, RuleType } from "../../rules/rule.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { loadServedRules, userLayerFields } from "../../rules/scan/user_layer.ts";
import { UserError } from "../../system/errors.ts";
import { nearest } from "../../system/spelling.ts";

function wholeRule(rule: Rule, ruleSet: RuleSet, evidence?: ListingEvidence): ListedRule[] {
  const alone = listRules({ ...ruleSet, current: { rules: [rule], problems: [], ignored: [] } }, { evidence });
  return alone.rules.map((listed) => ({ ...listed, body: rule.body }));
}

/** The work tree's copies, each with the reviewed copy where that is the one in force. Packages may share an id. */
function rulesWithId(id: string, ruleSet: RuleSet, evidence?: ListingEvidence): ListedRule[] {
  const all = listRules(ruleSet, { evidence }).rules;
  const inForce = ruleSet.active.filter((rule) => rule.id === id);
  const listed = all.filter(({ _name }) => _name === id).map((entry) => {
    const own = ruleSet.current.rules.find(({ path }) => path === entry._path);
    const reviewed = inForce.find(({ path, digest }) => path === entry._path && digest !== own?.digest);
    return { ...entry, body: own?.body, _in_force: reviewed && wholeRule(reviewed, ruleSet, evidence)[0] };
  });
  const removed = inForce.filter(({ path }) => !listed.some(({ _path }) => _path === path))
    .flatMap((rule) => wholeRule(rule, ruleSet, evidence)).map((entry) => ({ ...entry, _removed: true }));
  if (listed.length + removed.length > 0) return [...listed, ...removed];
  const meant = nearest(id, all.map(({ _name }) => _name));
  throw new UserError(`There is no rule "${id}"`, {
    reason: "unknown_rule",
    hint: meant ? `Did you mean "${meant}"?` : 'List the ids with {"view": "ids"}.',
  });
}

export async function listServedRules(workspace: Workspace, { type, id }: { type?: RuleType; id?: string }) {
  requireMigrated(workspace);
  const ruleSet = await loadServedRules(workspace);
  const evidence = workspace.isGoverned ? await readEvidence(workspace, ruleSet) : undefined;
  const listing = {
    ...(!workspace.isGoverned && userLayerFields(workspace, ruleSet)),
    ...listRules(ruleSet, { type, evidence }),
  };
  return id ? { ...listing, rules: rulesWithId(id, ruleSet, evidence), ignored: [] } : listing;
}
