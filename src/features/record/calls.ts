// The calls of one session that are under way in one workspace. Each hook ends a stretch of time: what changed in it
// belongs to a call if one was open, and otherwise to the user. An edit that runs alone is spared `git status`, since
// it names its files.
import type { HostEvent } from "../../hosts/event.ts";
import { failedAt, type TranscriptMark } from "../../hosts/transcript.ts";
import type { Difference } from "../../repo/git/differences.ts";
import { isIgnored } from "../../repo/git/listing.ts";
import type { RefsAt } from "../../repo/git/tips.ts";
import { shortName } from "../../repo/stored_files.ts";
import { messageOf } from "../../system/errors.ts";
import { stat } from "../../system/files.ts";
import { basename } from "../../system/paths.ts";
import type { Shape } from "../../system/shape.ts";
import { newPointName, type Point, savedPoints, savePoint } from "./points.ts";
import {
  changesBetween,
  changesSince,
  type FileChange,
  guessedStart,
  headDifferences,
  mayBeLaterThan,
  takeSnapshot,
  type WorkSnapshot,
} from "./snapshot.ts";
import { isSameState, lookAtAll, type State } from "./states.ts";
import type { Store } from "./store.ts";

/** Where no hook saw a call or its turn begin, it is taken to be no older than this. */
const UNSEEN_CALL_MS = 2 * 60 * 1000;

export interface RecordedCall {
  /** The same in the hooks before and after it. */
  key: string;
  /** For people, with secrets masked. */
  label: string;
  /** It leaves something running, and so lasts until the stop. */
  isBackground?: boolean;
  /** For an edit: the files that it names. */
  paths?: string[];
  /** It is an edit that replaces pieces of files, which discards nothing by accident. */
  isPartial?: boolean;
  /** Its line names a git command that `takes` text from any commit, one from HEAD or a stash (`near`), or `other` ones. */
  git?: "takes" | "near" | "other";
  /** The ids that such a line names. No ref need lead to them, as to a dropped stash. */
  commits?: string[];
  /** Until a hook has seen its end. */
  transcript?: TranscriptMark;
}

interface OpenCall extends RecordedCall {
  point: string;
  time: number;
  /** For an edit that runs alone: its files as they were. */
  files?: { path: string; state: State }[];
  /** When its host logged that it was declined or cut short. */
  failed?: number;
  /** It stands for the time between two turns. */
  isLingering?: boolean;
}

interface Turn {
  /** Absent until a hook has seen one begin. */
  began?: number;
  /** When the session made its first call that can write. */
  firstCall?: number;
  /** A call that can write has been made in it. */
  hasCalled?: boolean;
  /** The same for an earlier turn that a prompt ended, with no stop since. */
  isUnstopped?: boolean;
  open: OpenCall[];
  /** The roots of the linked work trees within this one that were recorded for this turn. */
  linked?: string[];
  /** The label of a background call that its host still listed at the last stop. */
  lingering?: string;
}

/** What changed in one stretch of one call. */
export interface Stretch {
  call: RecordedCall;
  /** Absent where the state before is only a guess, which nothing may be restored to. */
  point?: string;
  changes: FileChange[];
  /** The call was refused or cut short, and the user has had the keyboard since. */
  isInDoubt?: boolean;
  /** It holds only what had changed by the time the host logged that. */
  isCutShort?: boolean;
  /** Absent for an edit, and where git could not be asked. `moved` is how HEAD's files changed. */
  snapshots?: { before: WorkSnapshot; after: WorkSnapshot; moved: Difference[] };
}

interface Ending {
  isEnd?: boolean;
  /** No hook saw the call begin here. */
  isUnseen?: boolean;
  outset?: RefsAt;
}

type Seen = Pick<Stretch, "changes" | "snapshots">;

const SNAPSHOT: Shape<WorkSnapshot> = { time: "number", head: "string?", tips: "object" };

export function turnFile(session: string): string {
  return `sessions/${shortName(session)}.turn`;
}

function readSnapshot(store: Store, file: string): WorkSnapshot | undefined {
  const snapshot = store.read(file, SNAPSHOT);
  return Array.isArray(snapshot?.files) ? snapshot : undefined;
}

/** Of any session. It spares the first snapshot of another the reading of every file. */
export function newestSnapshot(store: Store): WorkSnapshot | undefined {
  const newest = store.newestFirst("sessions").find((file) => file.endsWith(".snapshot"));
  return newest === undefined ? undefined : readSnapshot(store, newest);
}

/** Use it while the store is locked, and `save` it then. */
export class Calls {
  /** Those that this object has ended. */
  readonly stretches: Stretch[] = [];
  /** Why git could not say what has changed. */
  gitFault: string | undefined;
  /** The label of a call that has left the folder standing, but not its repository. */
  gitRemovedBy: string | undefined;
  /** The untracked repositories that the latest snapshot of this object has found. */
  nested: string[] = [];
  private readonly turn: Turn;
  private readonly snapshotFile: string;

  constructor(private readonly store: Store, private readonly file: string) {
    const turn = store.read<Turn>(file, { began: "number?", hasCalled: "boolean?" });
    // With the file damaged, any call may be under way.
    const unknown = { key: "", label: "an unknown call", point: newPointName(), time: store.workspace.env.now() };
    this.turn = Array.isArray(turn?.open) ? turn : { open: store.timeOf(file) === undefined ? [] : [unknown] };
    this.snapshotFile = file.replace(/\w+$/, "snapshot");
  }

  /** Whether the turn is known to have made no call that can write. */
  get isIdle(): boolean {
    return this.turn.hasCalled === false;
  }

  get hasUnstoppedTurn(): boolean {
    return this.turn.isUnstopped === true;
  }

  /** Undefined until the turn's first command has set them. */
  get linked(): string[] | undefined {
    return this.turn.linked;
  }

  set linked(roots: string[]) {
    this.turn.linked = roots;
  }

  openCall(key: string): RecordedCall | undefined {
    return this.turn.open.findLast((call) => call.key === key);
  }

  /** The files of the edits that are not known to have ended. */
  get editedPaths(): string[] {
    return this.turn.open.flatMap(({ paths = [] }) => paths);
  }

  get lastSnapshot(): WorkSnapshot | undefined {
    return readSnapshot(this.store, this.snapshotFile);
  }

  save(): void {
    this.store.write(this.file, this.turn);
  }

  async begin(call: RecordedCall): Promise<void> {
    const { turn, store } = this;
    const { root, repository, env } = store.workspace;
    await this.endFailed();
    // That edit can bring files to light which it does not name.
    const mayUnhide = call.paths?.some((path) => basename(path) === ".gitignore");
    const isAlone = call.paths && !mayUnhide && turn.open.every(({ files }) => files);
    turn.firstCall ??= env.now();
    turn.hasCalled = true;
    await this.endEdits(({ paths }) => !isAlone || !!paths?.some((path) => call.paths?.includes(path)));
    const opened: OpenCall = { ...call, point: newPointName(), time: env.now() };
    if (isAlone) {
      const paths = call.paths?.filter((path) => repository && !isIgnored(repository, `${root}/${path}`)) ?? [];
      opened.files = [...await lookAtAll(store, paths)].map(([path, state]) => ({ path, state }));
    } else await this.endStretch(this.running);
    turn.open = [...turn.open.filter(({ key, isBackground }) => key !== call.key || isBackground), opened];
  }

  /** `outset` is how the project stood when the call began, for a work tree that the call has made. */
  async end(call: RecordedCall, outset?: RefsAt): Promise<void> {
    const { turn } = this;
    const opened = turn.open.findLast(({ key }) => key === call.key);
    turn.hasCalled = true;
    turn.open = turn.open.filter((one) => one !== opened);
    if (opened?.files) return await this.endEdit(opened, undefined);
    if (!opened && call.paths) return;
    const ended = { ...opened ?? { point: newPointName(), time: this.store.workspace.env.now() }, ...call };
    if (call.isBackground) turn.open.push(ended);
    await this.endStretch(ended, { isEnd: true, isUnseen: !opened, outset });
  }

  /** Ends the stretch of whatever is still open. Those calls stay open, in case the turn goes on. */
  async catchUp(): Promise<void> {
    await this.endFailed();
    await this.endEdits(() => false);
    if (this.running) await this.endStretch(this.running);
  }

  /** What has changed since the stop may be such a call's or the user's, so it can be restored but is nobody's work. */
  async endLingering(): Promise<void> {
    const { lingering: label, open } = this.turn;
    if (label === undefined || open.length > 0) return;
    const time = this.store.workspace.env.now();
    await this.endStretch({ key: "", label, point: newPointName(), time, isLingering: true });
  }

  /**
   * Only what runs in the background outlasts a new prompt, and nothing outlasts a stop. Any other call that is open at
   * a prompt was refused or cut short. Unless its host has logged when, what has changed since may well be the user's.
   */
  newTurn(
    { isStopped, hasTasks, isTaskNotice }: Pick<HostEvent, "hasTasks" | "isTaskNotice"> & { isStopped: boolean },
  ) {
    const latest = this.turn.open.findLast(({ isBackground }) => isBackground)?.label ?? this.turn.lingering;
    if (isStopped) this.turn.lingering = hasTasks ? latest : undefined;
    for (const stretch of isStopped ? [] : this.stretches) stretch.isInDoubt ??= !stretch.call.isBackground;
    const open = this.turn.open.filter(({ isBackground }) => isBackground && !isStopped);
    const isUnstopped = !isStopped && Boolean(this.turn.hasCalled || this.turn.isUnstopped);
    const hasCalled = open.length > 0 || (isUnstopped && isTaskNotice === true);
    Object.assign(this.turn, { began: this.store.workspace.env.now(), hasCalled, isUnstopped, open });
    delete this.turn.linked;
  }

  /** What each open call may have changed so far. Nothing is ended or saved. */
  async pointsSoFar(): Promise<Point[]> {
    const points: Point[] = [];
    for (const call of this.turn.open) {
      const stretch = call.files
        ? { changes: await changesSince(this.store, call.files) }
        : call === this.running && await this.since(this.lastSnapshot);
      const failed = call.transcript && failedAt(call.transcript);
      if (stretch) points.push(...this.parts({ ...call, failed }, stretch, "present").map(({ point }) => point));
    }
    return points;
  }

  /** The latest open call that may write anywhere. */
  private get running(): OpenCall | undefined {
    return this.turn.open.findLast(({ files }) => !files);
  }

  /** While another call is running, what has changed is that one's. */
  private async endFailed(): Promise<void> {
    for (const call of this.turn.open) {
      const failed = call.transcript && failedAt(call.transcript);
      if (!failed) continue;
      this.turn.open = this.turn.open.filter((one) => one !== call);
      if (call.files) await this.endEdit({ ...call, failed }, "next_record");
      else if (!this.running) await this.endStretch({ ...call, failed, isBackground: false });
    }
  }

  /** Some hosts run no hook after an edit. One that has changed nothing may yet run, unless it `isReplaced`. */
  private async endEdits(isReplaced: (edit: OpenCall) => boolean): Promise<void> {
    for (const edit of this.turn.open.filter(({ files }) => files)) {
      const earlier = this.stretches.length;
      await this.endEdit(edit, "next_record");
      if (this.stretches.length > earlier || isReplaced(edit)) {
        this.turn.open = this.turn.open.filter((one) => one !== edit);
      }
    }
  }

  private async endEdit(edit: OpenCall, reach: Point["reach"]): Promise<void> {
    this.note(edit, { changes: await changesSince(this.store, edit.files ?? []) }, reach);
  }

  private async since(before: WorkSnapshot | undefined): Promise<Seen> {
    const { store } = this;
    if (!before) return { changes: [] };
    try {
      const after = await takeSnapshot(store, before);
      const moved = headDifferences(store.workspace, before.head, after.head);
      const changes = this.lessOtherSessions(
        await changesBetween(store, before, after, moved, this.turn.firstCall),
        before.time,
      );
      return { changes, snapshots: { before, after, moved } };
    } catch (error) {
      // The call may have deleted the repository. What was uncommitted can still be compared, and restored.
      if (store.workspace.repository) this.gitFault = messageOf(error);
      return { changes: await changesSince(store, before.files) };
    }
  }

  /** Less what their calls did that both began and ended since `time`. Of two long calls, either may have made a change. */
  private lessOtherSessions(changes: FileChange[], time: number): FileChange[] {
    const { store } = this;
    const isBusy = (file: string) => file.endsWith(".turn") && file !== this.file && (store.timeOf(file) ?? 0) >= time;
    if (changes.length === 0 || !store.list("sessions").some(isBusy)) return changes;
    const theirs = savedPoints(store).filter((point) => point.time > time && !point.isUndo && !point.reach)
      .sort((a, b) => a.ended - b.ended).flatMap((point) => point.changes);
    const byPath = Map.groupBy(theirs, ({ path }) => path);
    return changes.flatMap((change) => {
      const before = (byPath.get(change.path) ?? [])
        .reduce((state, one) => isSameState(state, one.before) ? one.after : state, change.before);
      return isSameState(before, change.after) ? [] : { ...change, before };
    });
  }

  private async endStretch(call: OpenCall | undefined, { isEnd, isUnseen, outset }: Ending = {}): Promise<void> {
    const { store, turn: { began } } = this;
    const last = this.lastSnapshot;
    const isKnown = last && (!isUnseen || last.time >= (began ?? 0));
    if (call && isKnown) {
      const stretch = await this.since(last);
      this.note(call, stretch, isEnd ? undefined : call.isBackground ? "while_running" : "next_record");
      this.nested = stretch.snapshots?.after.nested ?? [];
      if (stretch.snapshots) store.write(this.snapshotFile, stretch.snapshots.after);
      else store.remove(this.snapshotFile);
      if (!store.workspace.repository && stat(store.workspace.root)) {
        this.gitRemovedBy = call.label;
      }
      return;
    }
    if (!store.workspace.repository) return;
    // Should git fail, the old one must not pass for the state before this call.
    store.remove(this.snapshotFile);
    const after = await takeSnapshot(store, last ?? newestSnapshot(store));
    this.nested = after.nested ?? [];
    if (call) {
      const before = guessedStart(store.workspace, after, outset ?? { time: began ?? after.time - UNSEEN_CALL_MS });
      const moved = headDifferences(store.workspace, before.head, after.head);
      const changes = await changesBetween(store, before, after, moved);
      this.stretches.push({ call, changes, snapshots: { before, after, moved } });
    }
    store.write(this.snapshotFile, after);
  }

  private pointOf(call: OpenCall, stretch: Seen, reach: Point["reach"]): Point {
    const { before, after } = stretch.snapshots ?? {};
    const formerHead = before?.head === after?.head ? undefined : before?.head;
    const { point: name, time, label } = call;
    return {
      name,
      time,
      ended: this.store.workspace.env.now(),
      call: label,
      changes: stretch.changes,
      formerHead,
      reach,
      isAfterCall: call.isLingering,
    };
  }

  /** What changed after a call had failed gets a point of its own, since that call may have changed it first. */
  private parts(call: OpenCall, seen: Seen, reach: Point["reach"]): { stretch: Stretch; point: Point }[] {
    const { failed } = call;
    if (!failed) return [{ stretch: { call, point: call.point, ...seen }, point: this.pointOf(call, seen, reach) }];
    const late = new Set(seen.changes.filter((change) => mayBeLaterThan(failed, this.store.workspace, change)));
    const own = { ...seen, changes: seen.changes.filter((one) => !late.has(one)) };
    const later = { ...seen, changes: [...late] };
    const after = { ...call, point: `${call.point}-after`, time: failed, label: `after the end of ${call.label}` };
    return [{
      stretch: { call, point: call.point, ...own, isCutShort: true, isInDoubt: false },
      point: this.pointOf(call, own, undefined),
    }, {
      stretch: { call, point: after.point, ...later, isInDoubt: true },
      point: { ...this.pointOf(after, { changes: later.changes }, reach), isAfterCall: true },
    }].filter(({ point }) => point.changes.length > 0);
  }

  private note(call: OpenCall, seen: Seen, reach: Point["reach"]): void {
    for (const { stretch, point } of this.parts(call, seen, reach)) {
      const hasChanges = stretch.changes.length > 0;
      if (hasChanges || stretch.snapshots) this.stretches.push(stretch);
      if (hasChanges) savePoint(this.store, point);
    }
  }
}
