// An agent may commit its work on a branch and end its turn on another, or leave it in a stash.
import { OwnWork } from "../../features/agent_loop/own_work.ts";
import { WorkJournal } from "../../features/agent_loop/work_journal.ts";
import type { WorkSnapshot } from "../../features/record/snapshot.ts";
import { heldBy, type Step, treesOfStashes } from "../../features/record/steps.ts";
import { requiresRuns } from "../../features/shell_guard/command_rules.ts";
import type { ChangedFile } from "../../repo/change.ts";
import { isKnownSession, Session } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import { git } from "../../repo/git/run.ts";
import { repositoryOf, workspaceAt } from "../../repo/workspace.ts";
import { withoutInherited } from "../../report/objection.ts";
import { loadRuleSet } from "../../rules/load.ts";
import { join } from "../../system/paths.ts";
import { ownFindings } from "./own_findings.ts";
import type { Scene } from "./scene.ts";

/** Of the latest that HEAD lacks, which are where a turn's work can be. */
const MAX_BRANCHES = 5;

/** Whether the agent has gone on with its work in that work tree. */
function isJudgedIn(top: string, { workspace: { env, prefix }, origin: { sessionId = "" } }: Session): boolean {
  const other = workspaceAt(env, join(top, prefix.slice(0, -1)));
  return isKnownSession(other, sessionId) &&
    new WorkJournal(new Session(other, { session: sessionId })).stretches.length > 0;
}

/** The first that holds some of `recent` as the agent left it, with all the steps that it holds. */
async function branchHolding(session: Session, steps: Step[], recent: Set<string>) {
  const { workspace } = session;
  const since = session.began() ?? 0;
  const format = "--format=%(objectname) %(committerdate:unix) %(refname:lstrip=2)%00%(worktreepath)";
  const args = ["for-each-ref", "--sort=-committerdate", `--count=${MAX_BRANCHES}`, "--no-merged=HEAD", format];
  for (const row of git(repositoryOf(workspace), [...args, "refs/heads"]).split("\n").filter(Boolean)) {
    const [facts = "", top] = row.split("\0");
    const [commit = "", time, name = ""] = facts.split(" ");
    if (Number(time) < Math.floor(since / 1000) || (top && isJudgedIn(top, session))) continue;
    const held = [...await heldBy(workspace, [commit], steps, ({ after }) => after)];
    if (held.some(({ path }) => recent.has(path))) return { name, held };
  }
  return undefined;
}

interface LeftWork {
  work: OwnWork;
  onDisk: ChangedFile[];
  snapshot: WorkSnapshot | undefined;
  scene: Scene;
}

/** The errors in this turn's work that only a stash holds. It may never be applied, so they hold no turn. */
export async function errorsInStashes(journal: WorkJournal, left: LeftWork): Promise<Finding[]> {
  const { session: { workspace }, stretches, unstopped } = journal;
  const { onDisk, snapshot, scene } = left;
  const steps = left.work.stepsLeft(onDisk).filter(({ path, after }) => after && unstopped.has(path));
  const held = await heldBy(workspace, treesOfStashes(snapshot?.tips.stashes ?? []), steps, ({ after }) => after);
  if (held.size === 0) return [];
  const work = new OwnWork(left.work.store, stretches);
  const files = work.filesAside([...held]);
  const ruleSet = await loadRuleSet(workspace, { paths: files.map(({ path }) => path) });
  const findings = ruleSet.config.observe
    ? []
    : await ownFindings(journal, ruleSet, { work, files, moment: "shell", scene });
  return withoutInherited(findings).filter(({ severity }) => severity === "error");
}

export async function findingsOnBranches(journal: WorkJournal, left: LeftWork): Promise<Finding[]> {
  const { session, session: { workspace }, stretches, unstopped } = journal;
  const { work, onDisk, snapshot, scene } = left;
  const steps = work.stepsLeft(onDisk);
  if (!snapshot?.head || !steps.some(({ path }) => unstopped.has(path))) return [];
  const branch = await branchHolding(session, steps, unstopped);
  if (!branch) return [];
  const files = work.filesAside(branch.held);
  const paths = files.map(({ path }) => path);
  const ruleSet = await loadRuleSet(workspace, { paths });
  const findings = withoutInherited(await ownFindings(journal, ruleSet, { work, files, moment: "work", scene }));
  if (requiresRuns(ruleSet) && !ruleSet.config.observe) {
    const { unmetRuns } = await import("../../features/shell_guard/required_runs/required_runs.ts");
    const changed = paths.filter((path) => unstopped.has(path));
    const since = stretches.findLast(({ steps }) => steps.some(({ path, isOwn }) => isOwn && changed.includes(path)))
      ?.time;
    findings.push(
      ...await unmetRuns({
        workspace,
        ruleSet,
        before: "finish",
        paths: changed,
        left: { branch: branch.name, since: since ?? 0 },
      }),
    );
  }
  const where = `This is on the branch ${branch.name}, which is not checked out here.`;
  return findings.map((one) => ({ ...one, help: [where, one.help].filter(Boolean).join(" ") }));
}
