// A Context is who asks, and from where. A way in builds one for each request and hands it down, so that nothing below
// needs the process, and one process can answer many callers. The variables, the current folder, the home and the
// clock are `workspace.env`.
import { DAY_MS } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { stat } from "../system/files.ts";
import { appendRows, readRows } from "../system/journal.ts";
import type { Origin } from "./ledger/ledger.ts";
import { dropOlderThan, shortName, statePath } from "./stored_files.ts";
import type { Workspace } from "./workspace.ts";

export interface Context {
  workspace: Workspace;
  /** Only when an agent's hook asks. */
  session?: Session;
}

const KEPT_MS = 14 * DAY_MS;

/** Who is calling, as a host's event says it. */
export interface Caller {
  session: string;
  /** A subagent, which has a memory of its own. */
  agent?: string;
  host?: string;
  transcript?: string;
}

type SeenRow = { agent: string; keys?: string[]; forget?: true };

function sessionFolder(workspace: Workspace, id: string): string {
  return statePath(workspace, "sessions", shortName(id));
}

/** Whether a hook has ever fired for this session id. */
export function isKnownSession(workspace: Workspace, id: string): boolean {
  return stat(sessionFolder(workspace, id)) !== undefined;
}

/** What Aegis remembers of one agent session in one workspace. */
export class Session {
  readonly folder: string;
  /** No hook of this session has run before. */
  readonly isNew: boolean;
  readonly origin: Origin;
  private readonly agent: string;

  constructor(readonly workspace: Workspace, event: Caller) {
    this.origin = { sessionId: event.session, host: event.host };
    this.folder = sessionFolder(workspace, event.session);
    this.agent = event.agent ?? "";
    this.isNew = !stat(this.folder);
    if (!this.isNew) return;
    dropOlderThan(statePath(workspace, "sessions"), KEPT_MS);
    // The session may be older than its first hook here, as when a merge has brought `.aegis/`.
    const logged = attempt(() => event.transcript ? stat(event.transcript)?.birthtime?.getTime() : undefined);
    appendRows(this.workJournal, [{ v: 1, began: Math.min(workspace.env.startedAt, logged ?? Infinity) }]);
  }

  /** Undefined where the record is lost. */
  began(): number | undefined {
    return readRows<{ began?: number }>(this.workJournal)[0]?.began;
  }

  /** Shared by the session's subagents; see work_journal.ts. */
  get workJournal(): string {
    return `${this.folder}/work.jsonl`;
  }

  /** The rules that this agent still has in its context. */
  seen(): Set<string> {
    const rows = readRows<SeenRow>(`${this.folder}/seen.jsonl`, { keys: "strings?" }).filter(({ agent }) =>
      agent === this.agent
    );
    return new Set(rows.slice(rows.findLastIndex(({ forget }) => forget) + 1).flatMap(({ keys = [] }) => keys));
  }

  /** False when that cannot be stored. */
  markSeen(keys: string[]): boolean {
    return keys.length === 0 || this.note({ agent: this.agent, keys });
  }

  forgetSeen(): void {
    this.note({ agent: this.agent, forget: true });
  }

  private note(row: SeenRow): boolean {
    return appendRows(`${this.folder}/seen.jsonl`, [{ v: 1, ...row }]);
  }
}
