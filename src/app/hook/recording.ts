// Keeps the record around an agent's calls, and puts what each changed into its session's journal.
import { Calls, type RecordedCall, type Stretch, turnFile } from "../../features/record/calls.ts";
import { rootsRecorded, Store } from "../../features/record/store.ts";
import type { Steps } from "../../features/record/steps.ts";
import type { Proposal } from "../../features/agent_loop/edits/proposal.ts";
import type { HostEvent } from "../../hosts/event.ts";
import { mayOutlast } from "../../parse/shell/effects.ts";
import { Session } from "../../repo/context.ts";
import { shortName } from "../../repo/stored_files.ts";
import { type Workspace, workspaceAround, workspaceAt } from "../../repo/workspace.ts";
import { paragraphs } from "../../report/objection.ts";
import { messageOf } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { type Assessment, pathsIn } from "./assessment.ts";

const MAX_LABEL = 200;

export interface Recorded {
  store: Store;
  calls?: Calls;
  /** What calls have changed, as far as this hook has seen them end. */
  stretches: Steps[];
  /** For the agent and the person alike: work that was discarded, or a record that could not be kept. */
  news?: string;
}

/** Every workspace in which the session has a record, also one that a call has deleted. */
export function workspacesRecorded({ session }: HostEvent, home: Workspace): Workspace[] {
  const { env } = home;
  const own = home.isGoverned && home.repository ? [home] : [];
  const others = rootsRecorded(env, turnFile(session)).filter((root) => root !== own[0]?.root).map((root) => {
    const around = workspaceAround(env, root);
    return around.root === root ? around : workspaceAt(env, root);
  });
  return [...own, ...others];
}

export function faultNews(session: Session, fault: string | undefined): string | undefined {
  const key = "record-fault";
  if (fault === undefined || session.seen().has(key)) return undefined;
  session.markSeen([key]);
  return `Aegis cannot keep its record of this session's changes: ${oneLine(fault, MAX_LABEL)}. ` +
    "Until it can, `aegis undo` may not bring them back, and they may go unchecked before the commit.";
}

function mayHoldWork({ changes, snapshots }: Stretch): boolean {
  const [before, after] = [snapshots?.before, snapshots?.after]
    .map((one) => [one?.head, one?.tips.branches, one?.tips.stashes].join());
  return changes.length > 0 || before !== after;
}

/** It never throws, since a full disk or a broken index must not stop the agent. */
export async function record(
  workspace: Workspace,
  event: HostEvent,
  update: (calls: Calls) => Promise<void> | void,
): Promise<Recorded> {
  const store = new Store(workspace);
  const recorded: Recorded = { store, stretches: [] };
  try {
    const { stretches, gitFault } = await store.locked(async () => {
      const calls = recorded.calls = new Calls(store, turnFile(event.session));
      await update(calls);
      calls.save();
      return calls;
    });
    store.fault ??= gitFault;
    if (stretches.some(mayHoldWork)) {
      Object.assign(recorded, await (await import("./own_steps.ts")).noteSteps(store, event, stretches));
    }
  } catch (error) {
    store.fault ??= messageOf(error);
  }
  const fault = store.fault === undefined ? undefined : faultNews(new Session(workspace, event), store.fault);
  return { ...recorded, news: paragraphs(recorded.news, fault) };
}

async function labelOf({ action, tool = "a tool" }: HostEvent): Promise<string> {
  if (action?.kind !== "shell") return oneLine(tool, MAX_LABEL);
  const { redactCommand } = await import("../../engine/built_in/secrets/redact.ts");
  return oneLine(redactCommand(action.command.slice(0, 8000)), MAX_LABEL);
}

async function callOf(event: HostEvent): Promise<RecordedCall> {
  const { action, tool, agent, callId } = event;
  const what = action?.kind === "shell"
    ? action.command
    : action?.kind === "edit"
    ? JSON.stringify(action.edits)
    : tool;
  return {
    key: shortName(callId ?? `${agent} ${what}`),
    label: await labelOf(event),
    isBackground: action?.kind === "shell" && (action.isBackground || mayOutlast(action.command)),
    ...action?.kind === "edit" && { paths: [] },
  };
}

function asEdit(call: RecordedCall, workspace: Workspace, proposals: Proposal[]): RecordedCall {
  return { ...call, paths: pathsIn(workspace, proposals), isPartial: proposals.every(({ isPartial }) => isPartial) };
}

/** Takes a restore point in each workspace that the call touches. Gives the news of earlier calls that this ends. */
export async function beginCall(event: HostEvent, assessments: Assessment[], home: Workspace) {
  const call = await callOf(event);
  const unnamed = event.action?.kind === "other" ? workspacesRecorded(event, home) : undefined;
  const news: (string | undefined)[] = [];
  for (const { workspace, proposals } of unnamed?.map((workspace) => ({ workspace, proposals: [] })) ?? assessments) {
    const here = call.paths ? asEdit(call, workspace, proposals) : call;
    if (!workspace.repository || here.paths?.length === 0) continue;
    news.push((await record(workspace, event, (calls) => calls.begin(here))).news);
  }
  return paragraphs(...news);
}

/** Ends the call wherever it was begun or, if no hook saw that, at home. */
export async function endCall(event: HostEvent, home: Workspace): Promise<Recorded[]> {
  const call = await callOf(event);
  const all = workspacesRecorded(event, home);
  const begun = all.filter((workspace) => new Calls(new Store(workspace), turnFile(event.session)).isOpen(call));
  const recorded: Recorded[] = [];
  for (const workspace of begun.length > 0 || call.paths ? begun : all.filter(({ root }) => root === home.root)) {
    recorded.push(await record(workspace, event, (calls) => calls.end(call)));
  }
  return recorded;
}

export async function beginTurn(event: HostEvent, home: Workspace): Promise<void> {
  for (const workspace of workspacesRecorded(event, home)) {
    await record(workspace, event, async (calls) => {
      await calls.catchUp();
      calls.newTurn({ isStopped: false });
    });
  }
}
