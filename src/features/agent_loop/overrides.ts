// A person has the last word: `aegis allow` lets one denied action through, once.
import type { Finding } from "../../repo/finding.ts";
import { redact, redactCommand } from "../../engine/built_in/secrets/redact.ts";
import type { HostEvent } from "../../hosts/event.ts";
import { dropOlderThan, statePath } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { DAY_MS, timestamp } from "../../system/environment.ts";
import { listFolder, stat } from "../../system/files.ts";
import { sha256Hex } from "../../system/hash.ts";
import { appendRows, readRows } from "../../system/journal.ts";
import type { Shape } from "../../system/shape.ts";

const DENIAL_KEPT_MS = DAY_MS;
const OVERRIDE_KEPT_MS = 60 * 60 * 1000;

export interface Denial {
  /** Short enough to type. */
  ticket: string;
  /** Of the exact action: another command, or other content, is another digest. */
  digest: string;
  time: number;
  /** The rules and guards that objected. */
  ids: string[];
  /** For the person who is asked to allow it. */
  subject: string;
  reason: string;
}

const DENIAL: Shape<Denial> = {
  ticket: "string",
  digest: "string",
  time: "number",
  ids: "strings",
  subject: "string",
  reason: "string",
};

export function digestOf({ action, cwd, tool }: HostEvent): string {
  return sha256Hex(
    JSON.stringify([
      action,
      action?.kind === "shell" ? cwd : "",
      action?.kind === "other" || action?.kind === "read" ? tool : "",
    ]),
  );
}

type DenialText = Pick<Denial, "subject" | "reason">;

/** A line that quotes a file or a command. The others are prose, where `secrets: This` is no setting. */
const QUOTING_LINE = /^ *(\d+ \||in:|at:)/;

function masked({ subject, reason }: DenialText): DenialText {
  const lines = redact(reason, { isCode: true }).split("\n");
  return {
    subject: redactCommand(subject),
    reason: lines.map((line) => QUOTING_LINE.test(line) ? redactCommand(line) : line).join("\n"),
  };
}

export function isMasked(text: DenialText): boolean {
  const { subject, reason } = masked(text);
  return subject === text.subject && reason === text.reason;
}

/** Stores it without its secrets. Gives its ticket, or nothing when it cannot be stored. */
export function recordDenial(workspace: Workspace, denial: Omit<Denial, "ticket" | "time">): string | undefined {
  const folder = statePath(workspace, "denials");
  const ticket = denial.digest.slice(0, 6);
  dropOlderThan(folder, DENIAL_KEPT_MS);
  return appendRows(`${folder}/${ticket}`, [{ v: 1, ...denial, ...masked(denial), ticket, time: workspace.env.now() }])
    ? ticket
    : undefined;
}

/** The newest first. */
export function recentDenials(workspace: Workspace): Denial[] {
  const folder = statePath(workspace, "denials");
  return listFolder(folder).flatMap(({ name }) => readRows<Denial>(`${folder}/${name}`, DENIAL).slice(-1))
    .filter(({ time }) => workspace.env.now() - time < DENIAL_KEPT_MS).sort((a, b) => b.time - a.time);
}

/** False when it cannot be stored. Nothing is granted that the ledger does not know of. */
export async function allowOnce(workspace: Workspace, { digest, ticket, ids }: Denial): Promise<boolean> {
  const isLogged = await (await import("./blocks/blocks.ts")).updateBlocks(workspace, {
    events: [{ event: "override", rules: ids, ticket }],
    outcomeOf: (block) => block.ticket === ticket ? "overridden" : undefined,
  });
  const row = { v: 1, time: timestamp(workspace.env), ticket, ids };
  return isLogged && appendRows(statePath(workspace, "grants", digest), [row]);
}

/** Of parallel calls only one can remove the override, so only one gets through. */
export function useOverride(workspace: Workspace, digest: string): boolean {
  const path = statePath(workspace, "grants", digest);
  try {
    const granted = stat(path)?.mtime?.getTime();
    if (granted === undefined) return false;
    Deno.removeSync(path);
    return workspace.env.now() - granted < OVERRIDE_KEPT_MS;
  } catch {
    return false;
  }
}

/** By fingerprint, the file of each finding that quotes no line of it. */
export function filesOfWhole(findings: Finding[]): Record<string, string> {
  return Object.fromEntries(
    findings.flatMap(({ fingerprint, path, excerpt }) => fingerprint && path && !excerpt ? [[fingerprint, path]] : []),
  );
}
