// Keeps the record around an agent's calls, and puts what each changed into its session's journal.
import { Calls, type RecordedCall, type Stretch, turnFile } from "../../features/record/calls.ts";
import { rootsRecorded, Store } from "../../features/record/store.ts";
import type { Steps } from "../../features/record/steps.ts";
import type { Proposal } from "../../features/agent_loop/edits/proposal.ts";
import type { HostEvent } from "../../hosts/event.ts";
import { mayOutlast } from "../../parse/shell/effects.ts";
import { Session } from "../../repo/context.ts";
import { shortName } from "../../repo/stored_files.ts";
import { innermostWorkspace, type Workspace, workspaceAround, workspaceAt } from "../../repo/workspace.ts";
import { paragraphs } from "../../report/objection.ts";
import { messageOf } from "../../system/errors.ts";
import { dirname } from "../../system/paths.ts";
import { oneLine } from "../../system/text.ts";
import { type Assessment, pathsIn } from "./assessment.ts";
import type { Scene } from "./scene.ts";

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

/** Each with the edits of its own files, which those of a nested repository are not. */
function placesOf(assessments: Assessment[], { locator, env }: Scene): Pick<Assessment, "workspace" | "proposals">[] {
  const proposals = [...new Set(assessments.flatMap((assessment) => assessment.proposals))];
  const topOf = ({ path }: Proposal) => innermostWorkspace(env, dirname(path)).repository?.top;
  return [...assessments.map(({ workspace }) => workspace), ...locator.nested.values()].flatMap((workspace) =>
    workspace.repository
      ? { workspace, proposals: proposals.filter((proposal) => topOf(proposal) === workspace.repository?.top) }
      : []
  );
}

/** Takes a restore point in each work tree that the call touches. Gives the news of earlier calls that this ends. */
export async function beginCall(event: HostEvent, assessments: Assessment[], scene: Scene) {
  const call = await callOf(event);
  // A tool that Aegis does not know may write wherever the session has worked.
  const places = event.action?.kind === "other"
    ? workspacesRecorded(event, await scene.home()).map((workspace) => ({ workspace, proposals: [] }))
    : placesOf(assessments, scene);
  const news: (string | undefined)[] = [];
  for (const { workspace, proposals } of places) {
    const edit = { paths: pathsIn(workspace, proposals), isPartial: proposals.every(({ isPartial }) => isPartial) };
    if (!workspace.repository || (call.paths && edit.paths.length === 0)) continue;
    news.push((await record(workspace, event, (calls) => calls.begin(call.paths ? { ...call, ...edit } : call))).news);
  }
  return paragraphs(...news);
}

/** The work trees that a command has made and then worked in, which no hook could see before it ran. */
async function workTreesMade({ action }: HostEvent, scene: Scene): Promise<Workspace[]> {
  if (action?.kind !== "shell" || !/\b(worktree|clone)\b/.test(action.command)) return [];
  const { judgeCommand } = await import("../../features/shell_guard/judge.ts");
  return [await scene.home(), ...(await judgeCommand(action, scene)).map(({ workspace }) => workspace)];
}

/** Ends the call wherever it was begun or, if no hook saw that, at home. */
export async function endCall(event: HostEvent, scene: Scene): Promise<Recorded[]> {
  const [call, home] = [await callOf(event), await scene.home()];
  const callsIn = (workspace: Workspace) => new Calls(new Store(workspace), turnFile(event.session));
  const begun = workspacesRecorded(event, home).filter((workspace) => callsIn(workspace).isOpen(call));
  const made = (await workTreesMade(event, scene)).filter((workspace) => !callsIn(workspace).lastSnapshot);
  const unseen = [...begun.length > 0 || call.paths ? [] : [home], ...made].filter((one) => one.isGoverned);
  const recorded: Recorded[] = [];
  for (const workspace of new Map([...unseen, ...begun].map((one) => [one.root, one])).values()) {
    if (!workspace.repository && !begun.includes(workspace)) continue;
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
