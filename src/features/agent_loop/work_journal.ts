// One session's journal of the agent's work in one workspace: the steps that its calls made, which name content in the
// record and hold none, and what it has been told of them.
import type { ChangedFile } from "../../repo/change.ts";
import type { Session } from "../../repo/context.ts";
import { appendRows, readJournal } from "../../system/journal.ts";
import type { Shape } from "../../system/shape.ts";
import { Calls, turnFile } from "../record/calls.ts";
import { hasSameContent, type State } from "../record/states.ts";
import type { Step, Steps } from "../record/steps.ts";
import { Store } from "../record/store.ts";

export interface WorkRow {
  /** In the first row. */
  began?: number;
  stretch?: Steps;
  /** Findings that the agent has been told of, and those that a person let through. */
  reported?: string[];
  excused?: string[];
  /** The files of those that are about a whole file. With `isAhead`, the change that is let through has yet to be made. */
  bound?: Record<string, string>;
  isAhead?: boolean;
  /** How often the stop gate has asked for each finding. One more than its limit once the person has been told. */
  asked?: Record<string, number>;
  /** The findings that `aegis allow` would let through, by the digest of their denial. */
  offered?: Record<string, string[]>;
  /** How often this turn has been kept from stopping. */
  continuations?: number;
  /** The steps so far have been through a stop. */
  hasStopped?: boolean;
}

const WORK_ROW: Shape<WorkRow> = {
  stretch: "object?",
  reported: "strings?",
  excused: "strings?",
  bound: "object?",
  asked: "object?",
  offered: "object?",
  continuations: "number?",
};

export class WorkJournal {
  readonly stretches: Steps[] = [];
  /** Those since the agent's last stop. What it has handed over is no longer its own to throw away. */
  ofTurn: Steps[] = [];
  readonly reported = new Set<string>();
  readonly offered = new Map<string, string[]>();
  asked = new Map<string, number>();
  continuations = 0;
  /** The paths that the agent has changed since its last stop. */
  readonly unstopped = new Set<string>();
  /** Some of the agent's steps may be lost. */
  readonly isDamaged: boolean;
  private readonly excused = new Set<string>();
  /** By finding: the state of its file that a person was shown, and whether the agent has changed that since. */
  private readonly shown = new Map<string, { path: string; state?: State; isOutgrown?: boolean }>();
  private readonly latest = new Map<string, State>();

  constructor(readonly session: Session) {
    const rows = readJournal<WorkRow>(session.workJournal, WORK_ROW) ?? [];
    for (const row of rows) if (row) this.fold(row);
    this.isDamaged = rows.includes(undefined) || rows[0]?.began === undefined;
  }

  /** False when it could not be stored. */
  add(row: WorkRow): boolean {
    this.fold(row);
    return appendRows(this.session.workJournal, [{ v: 1, ...row }]);
  }

  /** What is said of a whole file is the same whatever was done to it, so that is let through only as it was shown. */
  excuses(key: string): boolean {
    return this.excused.has(key) && !this.shown.get(key)?.isOutgrown;
  }

  private follow({ path, after, isOwn, isAside }: Step): void {
    if (isOwn) this.unstopped.add(path);
    if (isAside) return;
    this.latest.set(path, after);
    for (const shown of [...this.shown.values()].filter((one) => one.path === path)) {
      if (shown.state === undefined) shown.state = after;
      else shown.isOutgrown = !hasSameContent(shown.state, after) && (isOwn || shown.isOutgrown);
    }
  }

  private fold(row: WorkRow): void {
    const { stretch, reported = [], excused = [], bound = {}, asked, offered = {}, continuations, hasStopped } = row;
    if (hasStopped) {
      this.unstopped.clear();
      this.ofTurn = [];
    }
    if (Array.isArray(stretch?.steps)) {
      this.stretches.push(stretch);
      this.ofTurn.push(stretch);
      for (const step of stretch.steps) this.follow(step);
    }
    for (const [key, path] of Object.entries(bound)) {
      this.excused.delete(key);
      this.shown.set(key, { path, state: row.isAhead ? undefined : this.latest.get(path) });
    }
    for (const key of reported) this.reported.add(key);
    for (const key of excused) this.excused.add(key);
    for (const [digest, keys] of Object.entries(offered)) this.offered.set(digest, keys);
    if (asked) this.asked = new Map(Object.entries(asked));
    this.continuations = continuations ?? this.continuations;
  }
}

/** The files from which the agent may have taken code, to put it elsewhere with a later edit. */
export function filesCutFrom(session: Session): ChangedFile[] {
  const { workspace, origin } = session;
  const { root, prefix, repository } = workspace;
  if (!repository) return [];
  const stepped = new WorkJournal(session).stretches.flatMap(({ steps }) => steps.filter(({ isOwn }) => isOwn));
  const { editedPaths } = new Calls(new Store(workspace), turnFile(origin.sessionId ?? ""));
  const paths = new Set([...stepped.map(({ path }) => path), ...editedPaths]);
  return [...paths].filter((path) => !path.includes("\n")).map((path) => ({
    path,
    source: { file: `${root}/${path}` },
    status: "modified",
    before: [{ path, source: { oid: `HEAD:${prefix}${path}` } }],
  }));
}
