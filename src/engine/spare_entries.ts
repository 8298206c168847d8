// A baseline entry is spare when no finding has its fingerprint. An old finding that has moved, or whose line cannot
// be read, may claim one even so.
import type { Base } from "../repo/base.ts";
import type { BaselineEntry } from "../repo/baseline_file.ts";
import type { Change } from "../repo/change.ts";
import { uncommittedChange } from "../repo/changes.ts";
import type { Finding } from "../repo/finding.ts";
import { logDifferences } from "../repo/git/commits.ts";
import { type LineIn, linesMovedAway, linesNewSince } from "../repo/git/line_moves.ts";
import { literalPathspecs } from "../repo/git/listing.ts";
import { isShallow } from "../repo/git/refs.ts";
import { promisorOf } from "../repo/git/run.ts";
import { commitTree, type Tree } from "../repo/tree.ts";
import { append } from "../system/collections.ts";
import { basename } from "../system/paths.ts";
import { Lines, oneLine } from "../system/text.ts";
import { fingerprintOf, lineNames } from "./fingerprints.ts";

/** Whether an entry's line is still in its own file. */
export function placeTester(tree: Tree): (entry: BaselineEntry) => boolean {
  const known = new Map<string, Set<string>>();
  return ({ rule, path, fp }) => {
    const key = `${rule}|${path}`;
    if (!known.has(key)) {
      const lines = new Lines(tree.read(path) ?? "");
      const names = lineNames(lines, Array.from({ length: lines.count }, (_, index) => index + 1));
      known.set(key, new Set([...names.values()].map((name) => fingerprintOf(rule, path, name))));
    }
    return known.get(key)?.has(fp) === true;
  };
}

/** The entries of `origin` that were made for lines of this text. There, they may have stood after others like them. */
function* entriesFor(finding: Finding, origin: string, name: string, entries: Map<string, BaselineEntry>) {
  const text = name.slice(0, name.lastIndexOf("|"));
  const ownIndex = Number(name.slice(text.length + 1));
  for (let index = 0, entry; entry || index <= ownIndex; index++) {
    entry = entries.get(fingerprintOf(finding.baselineRule ?? "", origin, `${text}|${index}`));
    if (entry) yield entry;
  }
}

function linesOf(findings: Finding[], tree: Tree): (LineIn & { finding: Finding })[] {
  return [...Map.groupBy(findings, ({ path }) => path)].flatMap(([path, inFile]) => {
    const lines = new Lines(tree.read(path) ?? "");
    return inFile.map((finding) => ({ path, text: lines.textOf(finding.line), finding }));
  });
}

/** An entry whose line has moved out of its file covers the same line in another, if the change did not bring that. */
export async function movedClaims(
  findings: Finding[],
  { entries, spare }: Record<"entries" | "spare", BaselineEntry[]>,
  tree: Tree,
): Promise<Map<Finding, BaselineEntry>> {
  const claims = new Map<Finding, BaselineEntry>();
  const old = findings.filter(({ earlierFingerprint }) => earlierFingerprint);
  const rules = new Set(old.map(({ baselineRule }) => baselineRule));
  const unclaimed = new Set(spare.filter(({ rule }) => rules.has(rule)));
  if (unclaimed.size === 0) return claims;
  const known = new Map(entries.map((entry) => [entry.fp, entry]));
  const isInPlace = placeTester(tree);
  const origins = [...new Set([...unclaimed].map(({ path }) => path))];
  const byName = Map.groupBy(origins, (origin) => basename(origin));
  const byFile = Map.groupBy(old, ({ path }) => path);
  await tree.prefetch([...byFile.keys()]);
  for (const [path, inFile] of byFile) {
    const names = lineNames(new Lines(tree.read(path) ?? ""), inFile.map(({ line }) => line));
    let left = [...Map.groupBy(inFile, ({ fingerprint }) => fingerprint).values()];
    // Most files keep their name, and then the others need not be tried.
    for (const origin of new Set([...byName.get(basename(path)) ?? [], ...origins])) {
      left = left.filter((onLine) => {
        const [first] = onLine as [Finding];
        const candidates = [...entriesFor(first, origin, names.get(first.line) ?? "|0", known)];
        const entry = candidates.find((one) => unclaimed.has(one) && !isInPlace(one));
        if (entry && unclaimed.delete(entry)) { for (const finding of onLine) claims.set(finding, entry); }
        return !entry;
      });
      if (left.length === 0) break;
    }
  }
  return claims;
}

/** The claims to entries whose lines had left their files by `commit`, so that only the history tells where to. */
function claimsInDoubt(claims: Map<Finding, BaselineEntry>, { workspace, after }: Change, commit: string) {
  const wasInPlace = placeTester(commitTree(workspace, commit));
  // A file that keeps its name in another folder needs no proof.
  const isSameFile = (path: string, entry: BaselineEntry) =>
    basename(path) === basename(entry.path) && !after.version(entry.path);
  return new Map([...claims].filter(([{ path }, entry]) => !isSameFile(path, entry) && !wasInPlace(entry)));
}

function lacksHistory({ workspace: { repository } }: Change): boolean {
  return repository !== undefined && (isShallow(repository) || promisorOf(repository) !== undefined);
}

/** The claims that this clone can neither prove nor refute. */
export function unprovableClaims(
  claims: Map<Finding, BaselineEntry>,
  change: Change,
  base: Base | undefined,
): Finding[] {
  return claims.size > 0 && base?.commit && lacksHistory(change)
    ? [...claimsInDoubt(claims, change, base.commit).keys()]
    : [];
}

/** Those whose entries' lines were fixed, not moved. */
function claimsToFixed(claims: Map<Finding, BaselineEntry>, change: Change, commit: string): Finding[] {
  if (claims.size === 0 || lacksHistory(change)) return [];
  const { workspace, after } = change;
  const origins = claimsInDoubt(claims, change, commit);
  const lines = linesOf([...origins.keys()], after).map((line) => ({
    ...line,
    path: origins.get(line.finding)?.path ?? "",
    nowAmong: new Set(after.read(line.path)?.split("\n").map((text) => oneLine(text))),
  }));
  const moved = new Set(linesMovedAway(workspace, commit, lines));
  return lines.filter((line) => !moved.has(line)).map(({ finding }) => finding);
}

/**
 * `movedClaims`, but a line that is only like one that was fixed has no right to its entry. Unless a whole branch is
 * judged, the lines that it has committed pass for old, so those are looked for too.
 */
export async function foundedClaims(
  findings: Finding[],
  { entries, spare }: Record<"entries" | "spare", BaselineEntry[]>,
  change: Change,
  base: Base | undefined,
): Promise<Map<Finding, BaselineEntry>> {
  const claims = await movedClaims(findings, { entries, spare }, change.after);
  if (!base?.commit) return claims;
  const head = change.moment === "range" ? base.commit : "HEAD";
  const fixed = new Set(claimsToFixed(claims, change, head).map((finding) => claims.get(finding)));
  // Another entry of the same text may be the one that moved.
  if (fixed.size > 0) {
    return await foundedClaims(
      findings,
      { entries, spare: spare.filter((one) => !fixed.has(one)) },
      change,
      base,
    );
  }
  const committed = change.moment === "range" ? [] : linesOf([...claims.keys()], change.after);
  for (const { finding } of linesNewSince(change.workspace, base.commit, committed)) claims.delete(finding);
  return claims;
}

/** The new findings that stand where their entry's line once did. If that line has moved, the entry went with it. */
export function inPlaceOfMoved(findings: Finding[], listed: Map<string | undefined, unknown>, tree: Tree): Finding[] {
  const fresh = findings.filter(({ earlierFingerprint, fingerprint }) =>
    !earlierFingerprint && listed.has(fingerprint)
  );
  if (fresh.length === 0) return [];
  return linesMovedAway(tree.workspace, tree.lastCommit ?? "HEAD", linesOf(fresh, tree)).map(({ finding }) => finding);
}

export function formerNames(path: string, change: Change): string[] {
  const { after, workspace } = change;
  const { repository, prefix } = workspace;
  const { files } = change.moment === "all" && repository ? uncommittedChange(workspace) : change;
  const last = files.find((file) => file.path === path)?.before[0]?.path ?? path;
  if (!repository || !after.lastCommit || promisorOf(repository)) return [last];
  const args = ["--follow", "--diff-filter=R", after.lastCommit, ...literalPathspecs(prefix, [last])];
  const renames = logDifferences(repository, prefix, { format: "%H", args }).flatMap(({ differences }) => differences);
  return [last, ...renames.flatMap(({ before }) => before?.path ?? [])].filter((name) => !after.version(name));
}

/**
 * An entry may have been made from the line as its own encoding reads, which invalid bytes do not tell. So an old
 * finding on such a line takes any of the `spare` entries that has its rule, and its file by any name that this has had.
 */
export function misreadClaims(
  findings: Finding[],
  spare: BaselineEntry[],
  change: Change,
): Map<Finding, BaselineEntry> {
  const claims = new Map<Finding, BaselineEntry>();
  const misread = findings.filter(({ isMisread, earlierFingerprint }) => isMisread && earlierFingerprint);
  const byFile = new Map<string, BaselineEntry[]>();
  for (const entry of misread.length > 0 ? spare : []) append(byFile, `${entry.rule} ${entry.path}`, entry);
  const byLine = new Map<string | undefined, BaselineEntry | undefined>();
  for (const finding of misread) {
    const { fingerprint, baselineRule: rule = "", path } = finding;
    const take = (names: string[]) =>
      names.map((name) => byFile.get(`${rule} ${name}`)).find((left) => left?.length)?.pop();
    const entry = byLine.get(fingerprint) ?? take([path]) ??
      (spare.length > 0 ? take(formerNames(path, change)) : undefined);
    byLine.set(fingerprint, entry);
    if (entry) claims.set(finding, entry);
  }
  return claims;
}
