// A baseline entry is spare when no finding has its fingerprint. Two kinds of old finding may claim one even so.
import type { BaselineEntry } from "../repo/baseline_file.ts";
import type { Finding } from "../repo/finding.ts";
import type { Tree } from "../repo/tree.ts";
import { append } from "../system/collections.ts";
import { basename } from "../system/paths.ts";
import { Lines } from "../system/text.ts";
import { fingerprintOf, lineNames } from "./fingerprints.ts";

/** Whether an entry's line is still in its own file. */
function placeTester(tree: Tree): (entry: BaselineEntry) => boolean {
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

/** An entry whose line has left its file covers the same line in another, if the change did not bring that. */
export async function movedClaims(
  findings: Finding[],
  spare: BaselineEntry[],
  tree: Tree,
): Promise<Map<Finding, BaselineEntry>> {
  const claims = new Map<Finding, BaselineEntry>();
  const old = findings.filter(({ earlierFingerprint }) => earlierFingerprint);
  const rules = new Set(old.map(({ baselineRule }) => baselineRule));
  const unclaimed = new Map(spare.filter(({ rule }) => rules.has(rule)).map((entry) => [entry.fp, entry]));
  if (unclaimed.size === 0) return claims;
  const isInPlace = placeTester(tree);
  const origins = [...new Set([...unclaimed.values()].map(({ path }) => path))];
  const byName = Map.groupBy(origins, (origin) => basename(origin));
  const byFile = Map.groupBy(old, ({ path }) => path);
  await tree.prefetch([...byFile.keys()]);
  for (const [path, inFile] of byFile) {
    const names = lineNames(new Lines(tree.read(path) ?? ""), inFile.map(({ line }) => line));
    let left = inFile;
    // Most files keep their name, and then the others need not be tried.
    for (const origin of new Set([...byName.get(basename(path)) ?? [], ...origins])) {
      const found = left.flatMap((finding) => {
        const entry = unclaimed.get(fingerprintOf(finding.baselineRule ?? "", origin, names.get(finding.line)));
        return entry && !isInPlace(entry) ? [{ finding, entry }] : [];
      });
      for (const { finding, entry } of found) {
        claims.set(finding, entry);
        unclaimed.delete(entry.fp);
      }
      left = left.filter((finding) => !claims.has(finding));
      if (left.length === 0) break;
    }
  }
  return claims;
}

/**
 * An entry may have been made from the line as its own encoding reads, which invalid bytes do not tell. So an old
 * finding on such a line takes any of the `spare` entries that has its rule and its file.
 */
export function misreadClaims(findings: Finding[], spare: BaselineEntry[]): Map<Finding, BaselineEntry> {
  const claims = new Map<Finding, BaselineEntry>();
  const misread = findings.filter(({ isMisread, earlierFingerprint }) => isMisread && earlierFingerprint);
  const byFile = new Map<string, BaselineEntry[]>();
  for (const entry of misread.length > 0 ? spare : []) append(byFile, `${entry.rule} ${entry.path}`, entry);
  const byLine = new Map<string | undefined, BaselineEntry | undefined>();
  for (const finding of misread) {
    const entry = byLine.get(finding.fingerprint) ?? byFile.get(`${finding.baselineRule} ${finding.path}`)?.pop();
    byLine.set(finding.fingerprint, entry);
    if (entry) claims.set(finding, entry);
  }
  return claims;
}
