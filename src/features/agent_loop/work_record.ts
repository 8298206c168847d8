// The agent session's journal of what each file held before the agent's turn, so that the agent later answers only for
// the difference.
import type { ChangedFile } from "../../repo/change.ts";
import type { Session } from "../../repo/context.ts";
import { mayHoldCredentials } from "../../repo/path_kinds.ts";
import type { ContentSource } from "../../repo/tree.ts";
import { lstat, stat, writeAtomic } from "../../system/files.ts";
import { appendRows, readRows } from "../../system/journal.ts";
import type { Shape } from "../../system/shape.ts";

/** What a file held before the agent changed it. `unknown` is work of the user's that was too large to keep. */
export type FileOrigin = { source: ContentSource; path?: string } | "absent" | "unknown";

interface WorkRow {
  /** When the session's first hook started. */
  began?: number;
  /** By path; null forgets one. */
  origins?: Record<string, FileOrigin | null>;
  /** Each file's size and times when it was last looked at. */
  looked?: Record<string, string>;
  /** How far HEAD's log has been read. A row with it also says that the origins are known. */
  reflog?: number;
  /** HEAD has moved to commits that the agent did not write. */
  tookCommits?: boolean;
  /** The commits that the agent made. */
  commits?: string[];
  /** Every path that the agent has changed, committed or not. */
  touched?: string[];
  /** The paths from which its edits have taken lines. */
  cut?: string[];
  /** Fingerprints of findings that the agent has been told of, and of those that a person let through. */
  reported?: string[];
  excused?: string[];
  /** How often this turn has been kept from stopping. */
  continuations?: number;
}

const WORK_ROW: Shape<WorkRow> = {
  began: "number?",
  origins: "object?",
  looked: "object?",
  reflog: "number?",
  commits: "strings?",
  touched: "strings?",
  cut: "strings?",
  reported: "strings?",
  excused: "strings?",
  continuations: "number?",
};

export class WorkRecord {
  began = Infinity;
  reflog: number | undefined;
  tookCommits = false;
  continuations = 0;
  readonly origins = new Map<string, FileOrigin>();
  readonly looked = new Map<string, string>();
  readonly commits = new Set<string>();
  readonly touched = new Set<string>();
  readonly cut = new Set<string>();
  readonly reported = new Set<string>();
  readonly excused = new Set<string>();

  constructor(readonly session: Session) {
    for (const row of readRows<WorkRow>(session.workJournal, WORK_ROW)) this.fold(row);
    // With its first row lost, all that the agent changed would pass for the user's earlier work.
    if (this.began === Infinity && stat(session.workJournal)) {
      this.began = stat(session.folder)?.birthtime?.getTime() ?? 0;
    }
  }

  /** False when it could not be stored. */
  add(row: WorkRow): boolean {
    this.fold(row);
    return appendRows(this.session.workJournal, [{ v: 1, ...row }]);
  }

  private fold(row: WorkRow): void {
    this.began = Math.min(this.began, row.began ?? Infinity);
    this.reflog = row.reflog ?? this.reflog;
    this.tookCommits ||= row.tookCommits === true;
    this.continuations = row.continuations ?? this.continuations;
    for (const [path, origin] of Object.entries(row.origins ?? {})) {
      if (origin) this.origins.set(path, origin);
      else this.origins.delete(path);
    }
    for (const [path, signature] of Object.entries(row.looked ?? {})) this.looked.set(path, signature);
    for (const name of ["commits", "touched", "cut", "reported", "excused"] as const) {
      for (const item of row[name] ?? []) this[name].add(item);
    }
  }
}

const MAX_COPY_BYTES = 2 * 1024 * 1024;

export function originNow({ workspace, folder }: Session, path: string): FileOrigin {
  const original = `${workspace.root}/${path}`;
  try {
    const info = lstat(original);
    if (!info) return "absent";
    if (!info.isFile || info.size > MAX_COPY_BYTES || mayHoldCredentials(path)) return "unknown";
    const file = `${folder}/${crypto.randomUUID()}`;
    writeAtomic(file, Deno.readFileSync(original), { mode: 0o600, durable: false });
    return { source: { file } };
  } catch {
    return "unknown";
  }
}

/** For a session whose start no hook saw: asking git what is uncommitted would be too slow before an edit. */
export function keepOrigins(session: Session, paths: string[]): void {
  const record = new WorkRecord(session);
  const first = paths.filter((path) => !record.origins.has(path));
  if (first.length > 0) {
    record.add({ origins: Object.fromEntries(first.map((path) => [path, originNow(session, path)])) });
  }
}

/** The files from which the agent may have taken code, to put it elsewhere with a later edit. */
export function filesCutFrom(session: Session): ChangedFile[] {
  const { root, prefix, repository } = session.workspace;
  const { cut, touched } = new WorkRecord(session);
  return [...new Set(repository ? [...cut, ...touched] : [])].filter((path) => !path.includes("\n")).map((path) => ({
    path,
    source: { file: `${root}/${path}` },
    status: "modified",
    before: [{ path, source: { oid: `HEAD:${prefix}${path}` } }],
  }));
}
