// A baseline entry names its line's text, which a formatter or a comment changes although the finding stays the same.
// Such a finding is known by comparing its file with the one that the entry was made from.
import type { BaselineEntry } from "../repo/baseline_file.ts";
import type { Change, ChangedFile } from "../repo/change.ts";
import type { Finding } from "../repo/finding.ts";
import { literalPathspecs } from "../repo/git/listing.ts";
import { promisorOf, tryGit } from "../repo/git/run.ts";
import { BASELINE_PATH } from "../repo/stored_files.ts";
import { commitTree, type Tree } from "../repo/tree.ts";
import { formerNames, placeTester } from "./spare_entries.ts";

const MAX_BASELINES = 50;

/** Applies the rules with no baseline. */
export type Finder = (change: Change) => Promise<Finding[]>;

/** The commits that changed the baseline, the newest first. */
function baselineTrees({ workspace, lastCommit }: Tree): Tree[] {
  const { repository, prefix } = workspace;
  if (!repository || !lastCommit || promisorOf(repository)) return [];
  const args = ["rev-list", `-${MAX_BASELINES}`, lastCommit, ...literalPathspecs(prefix, [BASELINE_PATH])];
  return (tryGit(repository, args) ?? "").split("\n").filter(Boolean).map((commit) => commitTree(workspace, commit));
}

/** The `spare` entries that may be those of these findings, with the file that each would have today. */
function placesOf(findings: Finding[], spare: BaselineEntry[], change: Change): Map<BaselineEntry, string> {
  const rules = new Set(findings.map(({ baselineRule }) => baselineRule));
  const byPath = Map.groupBy(spare.filter(({ rule }) => rules.has(rule)), ({ path }) => path);
  const mayHaveMoved = [...byPath.keys()].some((path) => !change.after.version(path));
  const isInPlace = placeTester(change.after);
  return new Map(
    [...Map.groupBy(findings, ({ path }) => path)].flatMap(([path, inFile]) =>
      (mayHaveMoved && !byPath.has(path) ? formerNames(path, change) : [path]).flatMap((name) => byPath.get(name) ?? [])
        .filter((entry) => inFile.some(({ baselineRule }) => baselineRule === entry.rule) && !isInPlace(entry))
        .map((entry) => [entry, path] as const)
    ),
  );
}

/** The old findings that are what a `spare` entry was made for. `taken` are the claims of other kinds. */
export async function reformattedClaims(
  findings: Finding[],
  spare: BaselineEntry[],
  taken: Map<Finding, BaselineEntry>,
  change: Change,
  find: Finder,
): Promise<Map<Finding, BaselineEntry>> {
  const claims = new Map<Finding, BaselineEntry>();
  const old = findings.filter((one) => one.earlierFingerprint && one.baselineRule && !taken.has(one));
  const used = new Set(taken.values());
  const open = placesOf(old, spare.filter((entry) => !used.has(entry)), change);
  const unclaimed = Map.groupBy(old, ({ fingerprint }) => fingerprint);
  for (const tree of open.size > 0 ? baselineTrees(change.after) : []) {
    await tree.prefetch([...new Set([...open.keys()].map(({ path }) => path))]);
    const entries = [...open.keys()].filter(placeTester(tree));
    const origins = new Map(entries.map((entry) => [open.get(entry) ?? "", entry.path]));
    const files = [...origins].flatMap(([path, origin]): ChangedFile[] => {
      const [before, after] = [tree.version(origin), change.after.version(path)];
      return before && after ? [{ ...after, status: path === origin ? "modified" : "renamed", before: [before] }] : [];
    });
    const byFingerprint = new Map<string | undefined, BaselineEntry>(entries.map((entry) => [entry.fp, entry]));
    const since: Change = { ...change, moment: "files", files, history: undefined, alongside: undefined };
    for (const { fingerprint, earlierFingerprint } of files.length > 0 ? await find(since) : []) {
      const [entry, onLine] = [byFingerprint.get(earlierFingerprint), unclaimed.get(fingerprint)];
      if (!entry || !onLine) continue;
      // One line may have been wrapped into several.
      for (const finding of onLine) claims.set(finding, entry);
      unclaimed.delete(fingerprint);
    }
    for (const entry of entries) open.delete(entry);
    if (open.size === 0 || unclaimed.size === 0) break;
  }
  return claims;
}
