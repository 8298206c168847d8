// Keeps the record around an agent's calls, and puts what each changed into its session's journal.
import type { Outsets } from "../../features/agent_loop/crossings.ts";
import { Calls, type RecordedCall, type Stretch, turnFile } from "../../features/record/calls.ts";
import { unstagedBetween } from "../../features/record/snapshot.ts";
import type { Steps } from "../../features/record/steps.ts";
import { Store } from "../../features/record/store.ts";
import type { HostEvent } from "../../hosts/event.ts";
import { markTranscript } from "../../hosts/transcript.ts";
import { mayOutlast } from "../../parse/shell/effects.ts";
import { Session } from "../../repo/context.ts";
import { shortName } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { paragraphs } from "../../report/objection.ts";
import { messageOf } from "../../system/errors.ts";
import { stat } from "../../system/files.ts";
import { below } from "../../system/paths.ts";
import { oneLine } from "../../system/text.ts";
import { type Assessment, pathsIn } from "./assessment.ts";
import { linkedWithin, placesOf, workspacesRecorded, workTreesAt, workTreesMade } from "./recorded_places.ts";
import type { Scene } from "./scene.ts";

const MAX_LABEL = 200;
const MAX_NAMED_COMMITS = 10;
const STORES_SECRET = /\.env\b|\.dev\.vars|\b(secrets?|env) (put|set|add|create)\b|> *\S*(token|secret|key|pass)/i;
const GIVEN_TEXT = /(?<=\b(?:echo|printf) |<<)[^>|;&]+(?=[>|])|(?<=<<.*\n)[^]+|'[^']*'|"[^"]*"/g;

export interface Recorded {
  store: Store;
  calls?: Calls;
  /** What calls have changed, as far as this hook has seen them end. */
  stretches: Steps[];
  /** What has changed since a call was declined or cut short, and may be the user's. */
  doubted: Steps[];
  /** For the agent and the person alike: work that was discarded, or a record that could not be kept. */
  news?: string;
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
  return changes.length > 0 || before !== after ||
    (snapshots !== undefined && unstagedBetween(snapshots.before, snapshots.after).length > 0);
}

function gitRemovedText({ root }: Workspace, label: string): string {
  return `Aegis: \`${label}\` removed the git repository of ${root}. Aegis keeps no copy of one, ` +
    "so it cannot bring back commits or stashes that were only there.";
}

/** It never throws, since a full disk or a broken index must not stop the agent. */
export async function record(
  workspace: Workspace,
  event: HostEvent,
  update: (calls: Calls) => Promise<void> | void,
  outsets: Outsets = new Map(),
): Promise<Recorded> {
  const store = new Store(workspace);
  const recorded: Recorded = { store, stretches: [], doubted: [] };
  try {
    const { stretches, gitFault, gitRemovedBy } = await store.locked(async () => {
      const calls = recorded.calls = new Calls(store, turnFile(event.session));
      await update(calls);
      calls.save();
      return calls;
    });
    store.fault ??= gitFault;
    if (stretches.some(mayHoldWork)) {
      Object.assign(recorded, await (await import("./own_steps.ts")).noteSteps(store, event, stretches, outsets));
    }
    if (gitRemovedBy) recorded.news = paragraphs(recorded.news, gitRemovedText(workspace, gitRemovedBy));
  } catch (error) {
    store.fault ??= messageOf(error);
  }
  const fault = store.fault === undefined ? undefined : faultNews(new Session(workspace, event), store.fault);
  return { ...recorded, news: paragraphs(recorded.news, fault) };
}

async function labelOf({ action, tool = "a tool" }: HostEvent): Promise<string> {
  if (action?.kind !== "shell") return oneLine(tool, MAX_LABEL);
  const { redactCommand } = await import("../../engine/built_in/secrets/redact.ts");
  // A label need only be recognised, so it goes without any setting's value that is long enough to be a secret.
  let masked = redactCommand(action.command.slice(0, 8000)).replace(/(?<=\b[A-Z][A-Z\d_]+=["']?)[^\s"']{6,}/g, "***");
  if (STORES_SECRET.test(masked)) masked = masked.replace(GIVEN_TEXT, "***");
  return oneLine(masked, MAX_LABEL);
}

/** These take text from no commit but HEAD and the stashes. */
const NEAR_GIT = new RegExp(
  String.raw`\bgit (stash\b[^;&|\n]*|((switch -c|checkout -b) [^\s;&|]+|show [^:;&|>\n]*|` +
    String.raw`(restore|checkout --)( (--staged|--|[^-\s;&|][^\s;&|]*))+) *(?=$|[;&\n]|\|\|))`,
  "g",
);

function gitUseOf(command: string): Pick<RecordedCall, "git" | "commits"> {
  if (!/\b(git|jj|gh)\b/.test(command)) return {};
  const takes = /\b(checkout|switch|restore|show|cat-file|stash|merge|cherry-pick|revert|rebase|pull|reset|apply|am)\b/;
  if (!takes.test(command)) return { git: "other" };
  // Only an operand, since a token may look the same.
  const ids = command.match(
    /(?<=\b(?:apply|cherry-pick|checkout|merge|show|restore)(?: -\S+)*(?: | --source=))[\da-f]{7,64}\b/g,
  );
  return {
    git: takes.test(command.replace(NEAR_GIT, "")) ? "takes" : "near",
    commits: ids?.slice(0, MAX_NAMED_COMMITS),
  };
}

function callKey({ action, tool, agent, callId }: HostEvent): string {
  const what = action?.kind === "shell"
    ? action.command
    : action?.kind === "edit"
    ? JSON.stringify(action.edits)
    : tool;
  return shortName(callId ?? `${agent} ${what}`);
}

/** `begun` is the call as the hook before it has stored it, which spares masking the command again. */
async function callOf(event: HostEvent, begun?: RecordedCall): Promise<RecordedCall> {
  const { action } = event;
  return {
    key: callKey(event),
    label: begun?.label ?? await labelOf(event),
    isBackground: action?.kind === "shell" && (action.isBackground || mayOutlast(action.command)),
    ...action?.kind === "shell" && gitUseOf(action.command),
    transcript: event.name === "pre-tool" ? markTranscript(event) : undefined,
    ...action?.kind === "edit" && { paths: [] },
  };
}

/** Gives their roots. Those that git lists as `nested` are recorded around every command. */
async function recordLinkedIn(workspace: Workspace, nested: string[]): Promise<string[]> {
  const linked = linkedWithin(workspace).filter(({ root }) => !nested.includes(below(workspace.root, root) ?? ""));
  for (const one of linked) {
    // Git may refuse one that is damaged, which is no reason to record nothing else.
    await (await import("../../features/record/linked_work.ts")).recordLinked(one).catch(() => {});
  }
  return linked.map(({ root }) => root);
}

/** Takes a restore point in each work tree that the call touches. Gives the news of earlier calls that this ends. */
export async function beginCall(event: HostEvent, assessments: Assessment[], scene: Scene) {
  const call = await callOf(event);
  const news: (string | undefined)[] = [];
  const places = await placesOf(event, assessments, scene);
  for (const { workspace, proposals } of places) {
    const edit = { paths: pathsIn(workspace, proposals), isPartial: proposals.every(({ isPartial }) => isPartial) };
    if (call.paths && edit.paths.length === 0) continue;
    const recorded = await record(workspace, event, async (calls) => {
      await calls.begin(call.paths ? { ...call, ...edit } : call);
      if (!call.paths && !calls.linked) calls.linked = await recordLinkedIn(workspace, calls.nested);
    });
    news.push(recorded.news);
    const nested = call.paths ? [] : nestedIn(recorded, places.map(({ workspace }) => workspace));
    places.push(...nested.map((workspace) => ({ workspace, proposals: [] })));
  }
  return paragraphs(...news);
}

/** The untracked repositories that its snapshot has found, other than those `known`. */
function nestedIn({ store: { workspace: { env, root } }, calls }: Recorded, known: Workspace[]): Workspace[] {
  const found = workTreesAt(env, calls?.nested.map((folder) => `${root}/${folder}`) ?? []);
  return found.filter((one) => !known.some((other) => other.root === one.root));
}

/** Tells of each once. One in which the call was `begun` has a restore point, and is told of like any other loss. */
async function linkedRemoved(calls: Calls, { label }: RecordedCall, begun: Workspace[]): Promise<string | undefined> {
  const [env, gone] = [begun[0]?.env, calls.linked?.filter((root) => !stat(root)) ?? []];
  if (!env || gone.length === 0) return undefined;
  calls.linked = calls.linked?.filter((root) => !gone.includes(root)) ?? [];
  const { removalText } = await import("../../features/record/linked_work.ts");
  const untold = gone.filter((root) => !begun.some((one) => one.root === root));
  return paragraphs(...await Promise.all(untold.map((root) => removalText(env, root, label))));
}

/** Ends the call wherever it was begun or, if no hook saw that, at home. */
export async function endCall(event: HostEvent, scene: Scene): Promise<Recorded[]> {
  const [key, home] = [callKey(event), await scene.home()];
  const callsIn = (workspace: Workspace) => new Calls(new Store(workspace), turnFile(event.session));
  const open = new Map(workspacesRecorded(event, home).map((one) => [one, callsIn(one).openCall(key)]));
  const begun = [...open].flatMap(([workspace, call]) => call ? workspace : []);
  const call = await callOf(event, [...open.values()].find(Boolean));
  const made = (await workTreesMade(event, scene)).filter((workspace) => !callsIn(workspace).lastSnapshot);
  const unseen = [...begun.length > 0 || call.paths ? [] : [home], ...made].filter((one) => one.isGoverned);
  const recorded: Recorded[] = [];
  const places = [...new Map([...begun, ...unseen].map((one) => [one.root, one])).values()];
  const outsets = new Map(places.length > 1 ? begun.map((one) => [one.root, callsIn(one).lastSnapshot]) : []);
  for (const workspace of places) {
    if (!workspace.repository && !begun.includes(workspace)) continue;
    const outset = begun.length > 0 ? recorded[0]?.calls?.stretches.at(-1)?.snapshots?.before : undefined;
    let removals: string | undefined;
    const ended = await record(workspace, event, async (calls) => {
      await calls.end(call, outset);
      removals = await linkedRemoved(calls, call, begun);
    }, outsets);
    recorded.push({ ...ended, news: paragraphs(ended.news, removals) });
    // The call may have made one, as a scaffolder does.
    if (!call.paths) places.push(...nestedIn(ended, places));
  }
  return recorded;
}

/** Ends the calls that were cut short. */
export async function beginTurn(event: HostEvent, home: Workspace): Promise<Recorded[]> {
  const recorded: Recorded[] = [];
  for (const workspace of workspacesRecorded(event, home)) {
    recorded.push(
      await record(workspace, event, async (calls) => {
        await calls.catchUp();
        await calls.endLingering();
        calls.newTurn({ isStopped: false, isTaskNotice: event.isTaskNotice });
      }),
    );
  }
  return recorded;
}
