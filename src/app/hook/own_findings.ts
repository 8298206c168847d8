// What the rules find in the agent's own work.
import { OwnWork } from "../../features/agent_loop/own_work.ts";
import { WorkJournal } from "../../features/agent_loop/work_journal.ts";
import { Store } from "../../features/record/store.ts";
import { type Change, withoutChanges } from "../../repo/change.ts";
import type { Session } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import { withMoves } from "../../repo/moves.ts";
import { diskTree } from "../../repo/tree.ts";
import type { Workspace } from "../../repo/workspace.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { run } from "../run.ts";

/** Before it lies the disk as the agent found it, with the user's uncommitted work, and not HEAD. */
function agentsChange(workspace: Workspace, { files, moment }: Pick<Change, "files" | "moment">): Change {
  const after = diskTree(workspace);
  return { workspace, moment, label: "the agent's", files, after, before: [withoutChanges(after, files)] };
}

/** What tells a finding from others in the journal. */
export function keyOf({ fingerprint, rule, path, message }: Finding): string {
  return fingerprint ?? `${rule} ${path} ${message}`;
}

export async function ownFindings(
  { session, excused }: WorkJournal,
  ruleSet: RuleSet,
  { work, ...part }: { work: OwnWork } & Pick<Change, "files" | "moment">,
): Promise<Finding[]> {
  const { workspace } = session;
  if (part.files.length === 0) return [];
  const target = { kind: "given", change: await withMoves(agentsChange(workspace, part)), ruleSet } as const;
  const own: Finding[] = [];
  for (const finding of (await run({ workspace, session }, { target, onlyNew: true })).findings) {
    if (finding.severity === "note" || excused.has(keyOf(finding))) continue;
    if (finding.isInherited || await work.answersFor(finding)) own.push(finding);
  }
  return own;
}

export function inheritedFromOthers(session: Session, findings: Finding[]): Promise<Finding[]> {
  return new OwnWork(new Store(session.workspace), new WorkJournal(session).stretches).inherited(findings);
}
