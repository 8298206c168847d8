// An insight is something that a person corrected and that may deserve a rule. Insights that say the same form a theme,
// which can become a proposed rule (`themes.ts`). They are the user's own words, so they stay in the user's home, in
// one file for all work trees of a project.
import { userPath } from "../../repo/stored_files.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { type Environment, timestamp } from "../../system/environment.ts";
import { UserError } from "../../system/errors.ts";
import { sha256Hex } from "../../system/hash.ts";
import { appendRows, readRows } from "../../system/journal.ts";
import { dirname } from "../../system/paths.ts";

export const SOURCES = ["mcp", "prompt", "cli"] as const;

export type InsightSource = typeof SOURCES[number];

export interface Insight {
  v: 1;
  id: string;
  /** ISO time. */
  ts: string;
  /** One of `SOURCES`, unless something else wrote the row. */
  source: string;
  /** Empty for a prompt that was only counted. */
  text: string;
  paths: string[];
  /** For a prompt that was only counted: the rule that it was nearest to. */
  rule?: string;
  /** A digest of the host's id. */
  session?: string;
  signature?: string;
}

function projectKey({ repository, prefix, root }: Workspace): string {
  return sha256Hex(repository ? `${repository.commonDir}\0${prefix}` : root).slice(0, 16);
}

export function insightsFile(workspace: Workspace): string {
  const path = userPath(workspace.env, "insights", projectKey(workspace));
  if (path) return path;
  throw new UserError("There is no home folder to keep insights in", { hint: "Set HOME." });
}

export function newInsight(
  env: Environment,
  source: InsightSource,
  fields: Pick<Insight, "text" | "paths" | "rule" | "session">,
): Insight {
  const id = `ins-${crypto.randomUUID().slice(-12)}`;
  return { v: 1, id, ts: timestamp(env), source, ...fields };
}

export function saveInsight(workspace: Workspace, insight: Insight): void {
  const path = insightsFile(workspace);
  Deno.mkdirSync(dirname(dirname(path)), { recursive: true });
  Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (appendRows(path, [insight])) return;
  throw new UserError(`Cannot write ${path}`, { hint: "Check its permissions and the free disk space." });
}

function isInsight(row: Record<string, unknown>): boolean {
  const { v, id, ts, source, text, paths } = row;
  return v === 1 && /^ins-[0-9a-f]{12}$/.test(String(id)) && Array.isArray(paths) &&
    [ts, source, text, row.signature ?? "", ...paths].every((value) => typeof value === "string") &&
    !Number.isNaN(Date.parse(String(ts)));
}

/** Oldest first. A row that stands twice is read once. */
export function readInsights(workspace: Workspace): Insight[] {
  const rows = readRows<Insight>(insightsFile(workspace)).filter((row) => isInsight({ ...row }));
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

/** The least trusted first. A `suggestion` is shown to a person, and counts towards nothing. */
export type TrustLevel = "suggestion" | "observed" | "signed";

/** How far a row is believed follows from its source. A row cannot state a level of its own. */
export const TRUST: Record<InsightSource, { level: TrustLevel; whenVerified?: TrustLevel }> = {
  mcp: { level: "suggestion" },
  prompt: { level: "observed" },
  cli: { level: "observed", whenVerified: "signed" },
};

export function levelOf(source: string, isVerified = false): TrustLevel {
  if (!Object.hasOwn(TRUST, source)) return "suggestion";
  const { level, whenVerified } = TRUST[source as InsightSource];
  return whenVerified && isVerified ? whenVerified : level;
}
