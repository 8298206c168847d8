// A Plan is what a set-up command would do to a user's files, as data. Making one only reads. It is shown and, once
// the user agrees, `applyPlan` backs the old files up and writes all of the new ones or none. The other files here edit
// a text so that no other byte changes, and so that removing an entry undoes adding it.
import type { Environment } from "../../system/environment.ts";
import { UserError } from "../../system/errors.ts";
import { lstat, realPath } from "../../system/files.ts";
import { basename, below, dirname, join, resolve } from "../../system/paths.ts";
import { decodeText } from "../../system/text.ts";
import { type Finding, findingAt, type Severity } from "../finding.ts";
import { type Workspace, workspaceAround } from "../workspace.ts";
import { encodeLike } from "./encoding.ts";

/** What stands at a path. A file with no mode gets the default one. */
export type FileEntry = { kind: "file"; bytes: Uint8Array; mode?: number } | { kind: "link"; target: string };

export interface PlannedChange {
  /** Absolute, with no link among its folders. */
  path: string;
  /** Undefined where nothing is. */
  before: FileEntry | undefined;
  after: FileEntry | undefined;
  /** A few words for the person who approves it. */
  purpose: string;
  /** Its place is free only once the plan's other changes are made. */
  isBlocked?: boolean;
}

const MAX_LINK_HOPS = 40;

export function readEntry(path: string): FileEntry | undefined {
  const info = lstat(path);
  if (!info) return undefined;
  if (info.isSymlink) return { kind: "link", target: Deno.readLinkSync(path) };
  if (!info.isFile) throw new UserError(`${path} is not a file`, { hint: "Move it away, then try again." });
  return { kind: "file", bytes: Deno.readFileSync(path), mode: info.mode === null ? undefined : info.mode & 0o7777 };
}

export function isSameEntry(a: FileEntry | undefined, b: FileEntry | undefined): boolean {
  if (a?.kind === "link" && b?.kind === "link") return a.target === b.target;
  if (a?.kind !== "file" || b?.kind !== "file") return a === b;
  return a.mode === b.mode && a.bytes.length === b.bytes.length && a.bytes.every((byte, at) => byte === b.bytes[at]);
}

/**
 * Where a write to `path` would land, even through a dead link. Undefined if that is outside `boundary`, or
 * if a link leads into a git directory, where a file can name programs.
 */
export function landingPlace(path: string, boundary: string): string | undefined {
  const isGits = (place: string) => /(^|\/)\.git(\/|$)/i.test(below(boundary, place) ?? "");
  const mayBeGits = isGits(path);
  for (let hops = 0; hops < MAX_LINK_HOPS; hops++) {
    path = join(realPath(dirname(path)), basename(path));
    if (isGits(path) && !mayBeGits) return undefined;
    if (!lstat(path)?.isSymlink) return below(boundary, path) === undefined ? undefined : path;
    path = resolve(dirname(path), Deno.readLinkSync(path));
  }
  return undefined;
}

/** The landing place of a path below the workspace root. */
export function placeInProject({ root, repository }: Workspace, name: string): string {
  const path = landingPlace(join(root, name), repository?.top ?? root);
  if (path) return path;
  throw new UserError(`${name} leads outside the project, through a link`, {
    reason: "link_outside",
    hint: "Replace the link with a real file or folder, then try again.",
  });
}

/** The real path of a file that the user named for writing. One that seems to be in this project must be. */
export function placeNamed(env: Environment, file: string): string {
  const path = resolve(env.cwd(), file);
  const workspace = workspaceAround(env, env.cwd());
  const top = workspace.repository?.top ?? (workspace.isGoverned ? workspace.root : undefined);
  const name = top && below(top, path);
  return top && name ? placeInProject({ ...workspace, root: top }, name) : realPath(path);
}

/** Reads see the changes planned so far, so several steps can edit one file. Paths come from `landingPlace`. */
export class Plan {
  /** A warning means that something is not protected, or was left undone. */
  readonly notes: Finding[] = [];
  /** Removed at the end, in this order, where they are empty by then. */
  readonly foldersToPrune: string[] = [];
  /** Run once the plan is checked and backed up, before any file changes. Each must be safe to repeat. */
  readonly preparations: (() => void)[] = [];
  /** Files and folders of Aegis's own, each with its purpose. They go last, whole, and with no backup. */
  readonly erasures = new Map<string, string>();
  /** If set, the backup of every other file lasts only while the plan is being written. */
  keptInBackup: Set<string> | undefined;
  /** False where a preparation keeps the old files in its own way. */
  needsBackup = true;
  private readonly files = new Map<string, PlannedChange>();

  /** Paths are shown relative to `root`. */
  constructor(readonly env: Environment, readonly root: string) {}

  get changes(): PlannedChange[] {
    return [...this.files.values()].filter(({ before, after }) => !isSameEntry(before, after));
  }

  entry(path: string): FileEntry | undefined {
    return this.track(path).after;
  }

  /** Undefined for a missing file, and for a link. */
  text(path: string): string | undefined {
    const entry = this.entry(path);
    return entry?.kind === "file" ? decodeText(entry.bytes) : undefined;
  }

  put(path: string, entry: FileEntry | undefined, purpose: string): void {
    const change = this.track(path);
    if (!isSameEntry(change.after, entry)) Object.assign(change, { after: entry, purpose });
  }

  /** For a path where a folder stands that this plan empties and prunes, or below a file that it removes. */
  putOnceFree(path: string, entry: FileEntry, purpose: string): void {
    this.files.set(path, { path, before: undefined, after: entry, purpose, isBlocked: true });
  }

  /** An existing file keeps its encoding, byte-order mark and mode. */
  write(path: string, text: string, purpose: string): void {
    const entry = this.entry(path);
    const file = entry?.kind === "file" ? entry : undefined;
    const bytes = encodeLike(file?.bytes ?? new Uint8Array(), text, path);
    this.put(path, { kind: "file", bytes, mode: file?.mode }, purpose);
  }

  remove(path: string, purpose: string): void {
    this.put(path, undefined, purpose);
  }

  inform(message: string, help = ""): void {
    this.note("note", message, help);
  }

  warn(message: string, help: string): void {
    this.note("warning", message, help);
  }

  private note(severity: Severity, message: string, help: string): void {
    if (this.notes.some((note) => note.message === message)) return;
    this.notes.push(findingAt({ rule: "plan", check: "plan", severity, path: "", message, help }));
  }

  /** Each file is read once, so that the applier compares the disk with what the plan was made from. */
  private track(path: string): PlannedChange {
    const known = this.files.get(path);
    if (known) return known;
    const entry = readEntry(path);
    const change = { path, before: entry, after: entry, purpose: "" };
    this.files.set(path, change);
    return change;
  }
}

/** For a step whose refusal must not hold up the rest of the plan. `outcome` says what is then left undone. */
export function orWarn<T>(plan: Plan, outcome: string, step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    plan.warn(`${outcome}: ${error.message}`, error.hint);
    return undefined;
  }
}
