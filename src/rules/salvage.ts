// The most that can be had of a rule set that does not load. It is for an agent's hook, which must answer all the same.
import { findBase } from "../repo/base.ts";
import { DEFAULT_CONFIG } from "../repo/config.ts";
import { repositoryOf, type Workspace } from "../repo/workspace.ts";
import { loadRuleSet } from "./load.ts";
import type { RuleSet } from "./rule_set.ts";

/** It needs neither the index nor the work tree. */
async function reviewedOnly(workspace: Workspace, paths: string[]): Promise<RuleSet | undefined> {
  const base = findBase(repositoryOf(workspace));
  return base.commit ? await loadRuleSet(workspace, { paths, base, head: base.commit }) : undefined;
}

/** As if there were no `~/.aegis`, which a `sudo` may have left unreadable. */
function withoutHome(workspace: Workspace): Workspace {
  const env = { ...workspace.env, home: undefined };
  return { ...workspace, env, repository: workspace.repository && { ...workspace.repository, env } };
}

function onDisk(workspace: Workspace, paths: string[]): Promise<RuleSet> {
  return loadRuleSet({ ...workspace, repository: undefined }, { paths });
}

const ON_DISK = "cannot read the reviewed rules, and applies those on disk";

/** The least loss first. */
const WAYS: [cost: string, load: typeof reviewedOnly][] = [
  ["applies only the reviewed rules", reviewedOnly],
  ["goes on without your own settings", (workspace, paths) => loadRuleSet(withoutHome(workspace), { paths })],
  [ON_DISK, onDisk],
  [ON_DISK, (workspace, paths) => onDisk(withoutHome(workspace), paths)],
];

/** `cost` says what the user has lost, after the word "Aegis". */
export async function salvageRuleSet(
  workspace: Workspace,
  paths: string[],
): Promise<{ ruleSet: RuleSet; cost: string }> {
  for (const [cost, load] of WAYS) {
    const ruleSet = await load(workspace, paths).catch(() => undefined);
    if (ruleSet) return { ruleSet, cost };
  }
  const current = { rules: [], problems: [], ignored: [] };
  return {
    ruleSet: { active: [], pending: [], unreviewed: [], current, config: DEFAULT_CONFIG, base: undefined },
    cost: "cannot read the rules, and applies only its built-in checks",
  };
}
