// `forbid_commands`: the commands that a team's rules keep from its agents.
import { type Invocation, shown, texts } from "../../parse/shell/invocation.ts";
import type { Finding } from "../../repo/finding.ts";
import { bannedInvocation } from "../../rules/predicates/command_bans.ts";
import { realPath } from "../../system/files.ts";
import { below } from "../../system/paths.ts";
import { commandRules, ruleFinding, withoutRepeats } from "./command_rules.ts";
import type { ShellSetting } from "./judge.ts";

export function forbiddenCommands(invocations: Invocation[], { workspace, ruleSet }: ShellSetting): Finding[] {
  return withoutRepeats(
    commandRules(ruleSet, "forbid_commands").flatMap((forbidden) => {
      const { rule, entry } = forbidden;
      const runsInScope = (cwd: string | undefined) =>
        !rule.packageFolder ||
        (cwd !== undefined && below(`${workspace.root}/${rule.packageFolder}`, `${realPath(cwd)}/`) !== undefined);
      const found = bannedInvocation(invocations, entry, runsInScope);
      if (!found) return [];
      const problem = `\`${shown([found.program, ...texts(found.args)].join(" "))}\` is forbidden here.`;
      return ruleFinding(forbidden, problem, entry.instead ?? rule.instead);
    }),
  );
}
