// Lets the findings in the reviewed baseline stand.
import type { Base } from "../repo/base.ts";
import { type BaselineEntry, MAX_BASELINE_BYTES, parseBaseline } from "../repo/baseline_file.ts";
import type { Change } from "../repo/change.ts";
import { type Finding, problemAt } from "../repo/finding.ts";
import { readBlobs } from "../repo/git/blobs.ts";
import { BASELINE_PATH } from "../repo/stored_files.ts";
import type { ContentSource } from "../repo/tree.ts";
import type { Workspace } from "../repo/workspace.ts";
import type { BaselineUse } from "../report/verdict.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { UserError } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import { decodeText } from "../system/text.ts";
import { type Finder, reformattedClaims } from "./reformatted.ts";
import { foundedClaims, inPlaceOfMoved, misreadClaims, unprovableClaims } from "./spare_entries.ts";

async function textOf({ repository }: Workspace, source: ContentSource): Promise<string> {
  if ("text" in source) return source.text;
  if ("file" in source) return readText(source.file) ?? "";
  for await (const [, { bytes }] of repository ? readBlobs(repository, [source], MAX_BASELINE_BYTES) : []) {
    if (bytes) return decodeText(bytes);
  }
  throw new UserError(`${BASELINE_PATH} is over 256 MiB, or git does not have it`, { hint: "Write it anew." });
}

/** The entries, or why they cannot be read. */
export async function readBaseline(
  workspace: Workspace,
  source: ContentSource,
): Promise<BaselineEntry[] | UserError> {
  try {
    return parseBaseline(await textOf(workspace, source));
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

/** Each entry covers one line. A finding that was there before claims its own first, so that a copy of it stays. */
async function grandfathered(
  findings: Finding[],
  entries: BaselineEntry[],
  change: Change,
  { base, find }: { base: Base | undefined; find: Finder },
): Promise<{ covered: Set<Finding>; unproved: Finding[] }> {
  const claims = new Map<string | undefined, string | undefined>(entries.map(({ fp }) => [fp, undefined]));
  const covered = new Set<Finding>();
  const barred = new Set(inPlaceOfMoved(findings, claims, change.after));
  for (const name of ["earlierFingerprint", "fingerprint"] as const) {
    for (const finding of findings.filter((one) => !barred.has(one))) {
      const fingerprint = finding[name];
      const line = `${finding.path}:${finding.line}`;
      if (covered.has(finding) || !claims.has(fingerprint) || (claims.get(fingerprint) ?? line) !== line) continue;
      claims.set(fingerprint, line);
      covered.add(finding);
    }
  }
  const spare = entries.filter(({ fp }) => claims.get(fp) === undefined);
  const left = findings.filter((one) => !covered.has(one));
  const moved = await foundedClaims(left, { entries, spare }, change, base);
  const taken = new Map([...misreadClaims(left, spare, change), ...moved]);
  const reformatted = await reformattedClaims(left, spare, taken, change, find);
  return {
    covered: new Set([...covered, ...taken.keys(), ...reformatted.keys()]),
    unproved: unprovableClaims(moved, change, base),
  };
}

function asUnproved(finding: Finding): Finding {
  const note =
    "The baseline has this line under another file, and this clone lacks the history to tell whether it moved.";
  return { ...finding, severity: "warning", notes: [note] };
}

function faultsIn({ next, reviewed }: { next: unknown; reviewed: unknown }): Finding[] {
  const fault = [next, reviewed].find((one) => one instanceof UserError);
  if (!fault) return [];
  const severity = fault === next ? "error" : "warning";
  return [problemAt({ severity, check: "config", path: BASELINE_PATH, message: fault.message, help: fault.hint })];
}

/** A change may not leave the baseline unreadable. One that already is covers nothing, and blocks no repair. */
export async function applyBaseline(
  findings: Finding[],
  change: Change,
  { baseline: source, baselineAtFork, base }: Pick<RuleSet, "baseline" | "baselineAtFork" | "base">,
  find: Finder,
): Promise<{ findings: Finding[]; baseline?: BaselineUse }> {
  const edited = change.files.find(({ path }) => path === BASELINE_PATH)?.source;
  const next = edited && await readBaseline(change.workspace, edited);
  const reviewed = source ? await readBaseline(change.workspace, source) : [];
  const faults = faultsIn({ next, reviewed });
  if (!Array.isArray(reviewed) || !(source ?? baselineAtFork)) return { findings: [...findings, ...faults] };

  const candidates = findings.filter(({ baselineRule }) => baselineRule);
  const { covered, unproved } = await grandfathered(candidates, reviewed, change, { base, find });
  const old = candidates.filter((finding) => finding.earlierFingerprint && !covered.has(finding));
  const atFork = baselineAtFork && old.length > 0 && await readBaseline(change.workspace, baselineAtFork);
  for (
    const finding of Array.isArray(atFork) ? (await grandfathered(old, atFork, change, { base, find })).covered : []
  ) {
    covered.add(finding);
  }
  const fresh = candidates.filter((finding) => !covered.has(finding));
  const blocked = fresh.filter(({ severity }) => severity === "error").length;
  return {
    findings: [...findings.filter((finding) => !covered.has(finding)), ...unproved.map(asUnproved), ...faults],
    baseline: { entries: reviewed.length, grandfathered: covered.size, new: fresh.length, blocked },
  };
}
