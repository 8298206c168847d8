// The shell guard in this process, for tables that are too long for a hook call each.
import { supposedScene } from "../../src/app/hook/scene.ts";
import { judgeCommand } from "../../src/features/shell_guard/judge.ts";
import { stopsAction } from "../../src/report/objection.ts";
import { loadRuleSet } from "../../src/rules/load.ts";

/** Gives a function from a command to its findings, which throws where the command would pass unchecked. */
export async function shellJudge(workspace) {
  const ruleSet = await loadRuleSet(workspace, { paths: [] });
  return async (command) => {
    const scene = Object.assign(supposedScene(workspace, workspace.root), { rulesOf: () => Promise.resolve(ruleSet) });
    const [{ findings }] = await judgeCommand({ kind: "shell", dialect: "bash", command }, scene);
    const [lapse] = scene.faults.lapses;
    if (lapse && !findings.some(stopsAction)) throw lapse.error;
    return findings;
  };
}
