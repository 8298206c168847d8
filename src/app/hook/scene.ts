// Where one call of an agent takes place: its folder, where its session began, and the rules of each workspace that it
// touches. Whatever is broken there, the call gets the best rules that can still be had.
import type { Caller } from "../../repo/context.ts";
import { Locator } from "../../repo/locator.ts";
import type { SessionMemory } from "../../repo/session_memory.ts";
import { innermostWorkspace, isSameProject, type Workspace } from "../../repo/workspace.ts";
import { loadRuleSet } from "../../rules/load.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { Faults } from "../../system/faults.ts";
import { lstat } from "../../system/files.ts";

export class Scene {
  readonly locator: Locator;
  readonly faults = new Faults();
  /** Each workspace whose rules the call has asked for. */
  readonly consulted = new Map<Workspace, RuleSet>();
  /** Absent for one who only asks what the hook would say. */
  caller: Caller | undefined;

  /** Where the session's start is unknown, the call's own folder stands for it. */
  constructor(readonly env: Environment, readonly cwd: string, readonly start = cwd, memory?: SessionMemory) {
    this.locator = new Locator(env, () => memory?.worked ?? []);
  }

  /** The workspaces around the call's folder, and then those in which the session began. */
  async homes({ isThorough = false } = {}): Promise<Workspace[]> {
    const { locator, cwd, start } = this;
    await locator.visit([cwd, start], { isThorough });
    return [...new Set([...locator.around(cwd), ...locator.around(start)])];
  }

  /** The first of those, or else the ungoverned place where the call is made. */
  async home({ isThorough = false } = {}): Promise<Workspace> {
    return (await this.homes({ isThorough }))[0] ?? innermostWorkspace(this.env, this.cwd);
  }

  /** Whether it is another project than the one in which the session began, whose rules came at the start. */
  isAway(workspace: Workspace): boolean {
    return !this.locator.around(this.start).some((home) => isSameProject(home, workspace));
  }

  /** It never throws. `paths` are the files in question. */
  async rulesOf(workspace: Workspace, paths: string[] = []): Promise<RuleSet> {
    const ruleSet = await loadRuleSet(workspace, { paths }).catch(async (error) => {
      const { ruleSet, cost } = await (await import("../../rules/salvage.ts")).salvageRuleSet(workspace, paths);
      this.faults.lapses.push({ cost, error, isStanding: true });
      return ruleSet;
    });
    for (const { severity, check, path, line, message } of ruleSet.current.problems) {
      if (severity !== "error" || check === "migration") continue;
      const problem = message.includes(path) ? message : `${path}:${line}: ${message}`;
      this.faults.remarks.push(
        `Aegis goes on without a file that it cannot load. ${problem}. \`aegis doctor\` says more.`,
      );
    }
    if (!workspace.repository && attempt(() => lstat(`${workspace.root}/.git`))) {
      this.faults.remarks.push(`Aegis cannot read ${workspace.root}/.git, so it does not check what a command wrote.`);
    }
    if (this.locator.outlived.has(workspace.root)) {
      this.faults.remarks.push(
        `${workspace.root} has no .aegis/ now, so none of its rules apply. The built-in checks stay on in this session.`,
      );
    }
    this.consulted.set(workspace, ruleSet);
    return ruleSet;
  }
}

/** For one who asks what the hook would say in this workspace. */
export function supposedScene(workspace: Workspace, cwd: string): Scene {
  const scene = new Scene(workspace.env, cwd, workspace.root);
  if (workspace.isGoverned) scene.locator.suppose(workspace);
  return scene;
}
