// What is known of an agent's session apart from any one workspace: where it began, where it has worked, and which
// faults it has been told of. It lies in the user's folder, since the agent may be anywhere by now.
import { DAY_MS, type Environment } from "../system/environment.ts";
import { listFolder } from "../system/files.ts";
import { appendRows, readRows } from "../system/journal.ts";
import { dirname } from "../system/paths.ts";
import { dropOlderThan, shortName, userPath } from "./stored_files.ts";

const KEPT_MS = 14 * DAY_MS;

interface Row {
  /** The root of a governed workspace. */
  began?: string;
  /** The root of a workspace that was governed when the session met it. */
  worked?: string;
  /** A digest of a fault's cause. */
  told?: string;
}

function rowsAt(path: string): Row[] {
  return readRows<Row>(path, { began: "string?", worked: "string?", told: "string?" });
}

export class SessionMemory {
  private readonly path: string | undefined;
  private known: Row[] | undefined;

  constructor(env: Environment, session: string) {
    this.path = session ? userPath(env, "sessions", shortName(session)) : undefined;
  }

  private get rows(): Row[] {
    return this.known ??= this.path ? rowsAt(this.path) : [];
  }

  get began(): string | undefined {
    return this.rows.find(({ began }) => began)?.began;
  }

  get worked(): string[] {
    return this.rows.flatMap(({ worked }) => worked ?? []);
  }

  has(key: keyof Row, value: string): boolean {
    return this.rows.some((row) => row[key] === value);
  }

  /** False when it cannot be stored. */
  note(key: keyof Row, value: string): boolean {
    if (!this.path) return false;
    if (this.has(key, value)) return true;
    if (this.rows.length === 0) dropOlderThan(dirname(this.path), KEPT_MS);
    this.rows.push({ [key]: value });
    return appendRows(this.path, [{ v: 1, [key]: value }]);
  }
}

/** The files of the sessions that began or worked in this workspace. */
export function sessionsBegunIn(env: Environment, root: string): string[] {
  const folder = userPath(env, "sessions");
  const paths = folder ? listFolder(folder).map(({ name }) => `${folder}/${name}`) : [];
  return paths.filter((path) => rowsAt(path).some(({ began, worked }) => began === root || worked === root));
}
