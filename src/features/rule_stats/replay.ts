// A replay runs rules over past commits, as if they had been in force: what would each commit have been told? What a
// reviewed rule would have caught counts as evidence for it.
import { predicatesOf } from "../../engine/checks.ts";
import { applyChecks, type EngineResult } from "../../engine/engine.ts";
import { type Candidate, type InspectOptions, Inspector } from "../../engine/inspector.ts";
import type { Probe } from "../../engine/probe.ts";
import { chooseProbes } from "../../engine/selection.ts";
import { type Change, touchesOf } from "../../repo/change.ts";
import { changedFiles, treesOfRange } from "../../repo/changes.ts";
import type { Finding } from "../../repo/finding.ts";
import { type Commit, logDifferences } from "../../repo/git/commits.ts";
import type { Difference } from "../../repo/git/differences.ts";
import { literalPathspecs } from "../../repo/git/listing.ts";
import { resolveCommit } from "../../repo/git/refs.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { git } from "../../repo/git/run.ts";
import type { Event } from "../../repo/ledger/events.ts";
import { appendEvents, type Ledger, withLedger } from "../../repo/ledger/ledger.ts";
import { linesFrom, parseRow } from "../../repo/ledger/lines.ts";
import { ledgerOf } from "../../repo/stored_files.ts";
import type { Version } from "../../repo/tree.ts";
import type { Workspace } from "../../repo/workspace.ts";
import type { Rule } from "../../rules/rule.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { applies } from "../../rules/targets.ts";
import { UserError } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { isFlagged, ruleSetOf } from "../authoring/trial.ts";
import { REPLAY_SOURCE } from "./tally.ts";

interface PastCommit extends Commit {
  oid: string;
  /** The author's date, in ISO form. */
  date: string;
  differences: Difference[];
}

interface Stretch {
  /** A commit, or a date. */
  since?: string;
  limit: number;
}

/** Git reads any nonsense as a date, so only these forms reach it. */
function revisions(repository: Repository, since: string | undefined): string[] {
  if (since === undefined) return ["HEAD"];
  const commit = resolveCommit(repository, since);
  if (commit) return [`${commit}..HEAD`];
  if (/^\d+[ .](hour|day|week|month|year)s?([ .]ago)?$/.test(since)) return [`--since=${since}`, "HEAD"];
  if (/^\d{4}-\d\d-\d\d(T|$)/.test(since) && !Number.isNaN(Date.parse(since))) {
    return [`--since=${new Date(since).toISOString().slice(0, 19)}Z`, "HEAD"];
  }
  throw new UserError(`"${since}" is neither a commit nor a date`, {
    reason: "unknown_ref",
    hint: 'Give --since a commit, a tag, a date such as 2025-01-31, or "3 months ago".',
  });
}

/** Newest first, without merges. A shallow clone's oldest commits only seem to add every file, so they are cut. */
export function pastCommits(
  repository: Repository,
  prefix: string,
  { since, limit }: Stretch,
): { commits: PastCommit[]; end: "start" | "limit" | "shallow" } {
  if (!resolveCommit(repository, "HEAD")) return { commits: [], end: "start" };
  const scope = prefix ? ["--full-history", ...literalPathspecs(prefix)] : ["--"];
  const args = ["--no-merges", `-${limit + 1}`, ...revisions(repository, since), ...scope];
  const log = logDifferences(repository, prefix, { format: "%H%n%aI%n%an <%ae>%n%B", args });
  const listed = log.map(({ header, differences }): PastCommit => {
    const [oid = "", date = "", author = "", ...message] = header.split("\n");
    return { oid, date, author, message: message.join("\n").trim(), isMerge: false, differences };
  });
  const cut = new Set(readText(`${repository.commonDir}/shallow`)?.split("\n"));
  const commits = listed.slice(0, limit).filter(({ oid }) => !cut.has(oid));
  if (listed.length > limit) return { commits, end: "limit" };
  return { commits, end: commits.length < listed.length ? "shallow" : "start" };
}

function versionKey({ path, source }: Version): string {
  return `${source && "oid" in source ? source.oid : ""} ${path}`;
}

/** Serves many checks, and judges each committed version once: one commit's result is the next one's "before". */
class RememberingInspector extends Inspector {
  /** Undefined for a version that no probe applies to. */
  private readonly known = new Map<string, Candidate[] | undefined>();

  override async inspect(versions: Version[], only?: Set<Probe>): Promise<Map<Version, Candidate[]>> {
    const unknown = new Map(versions.map((version) => [versionKey(version), version]));
    for (const key of unknown.keys()) if (this.known.has(key)) unknown.delete(key);
    if (unknown.size > 0) {
      const found = await super.inspect([...unknown.values()]);
      for (const [key, version] of unknown) this.known.set(key, found.get(version));
    }
    return new Map(versions.flatMap((version): [Version, Candidate[]][] => {
      const candidates = this.known.get(versionKey(version))?.filter(({ probe }) => !only || only.has(probe));
      return candidates ? [[version, candidates]] : [];
    }));
  }
}

export interface Catch {
  commit: PastCommit;
  findings: Finding[];
}

export interface RuleReplay {
  rule: Rule;
  /** How many commits touched a file that the rule is about. */
  concerned: number;
  catches: Catch[];
  /** Commits that it could not judge in full. */
  unverified: Catch[];
  /** Violations that came with an allow comment or trailer. */
  suppressed: number;
}

/** Git holds no record of an agent's commands. */
export function canReplay(rule: Rule): boolean {
  return predicatesOf(rule).length > 0;
}

function changeOf(workspace: Workspace, commit: PastCommit): Change {
  const files = changedFiles(workspace, commit.differences);
  const history = { commits: () => [commit], touchedBy: () => touchesOf(files) };
  const trees = treesOfRange(workspace, { from: undefined, to: commit.oid });
  // The branch that a commit was made on is not recorded.
  return { workspace, moment: "range", label: commit.oid, files, history, branch: "", ...trees };
}

/** Judges all versions in two batches, so that the checks that follow read nothing. */
async function readAhead(inspector: RememberingInspector, changes: Change[]): Promise<void> {
  const found = await inspector.inspect(changes.flatMap(({ files }) => files));
  const flagged = changes.filter(({ files }) => files.some((file) => found.get(file)?.length));
  await inspector.inspect(flagged.flatMap(({ files }) => files.flatMap(({ before }) => before)));
}

function note(replay: RuleReplay, commit: PastCommit, change: Change, { findings, suppressed }: EngineResult): void {
  const own = findings.filter(({ rule }) => rule === replay.rule.id);
  const caught = own.filter(isFlagged);
  const unverified = own.filter(({ check }) => check === "unverified");
  if (caught.length > 0) replay.catches.push({ commit, findings: caught });
  if (unverified.length > 0) replay.unverified.push({ commit, findings: unverified });
  if (caught.length > 0 || change.files.some(({ path }) => applies(replay.rule, path))) replay.concerned++;
  replay.suppressed += suppressed.filter(({ rule }) => rule === replay.rule.id).length;
}

/** A commit answers only for what it introduced, whatever a rule's scope. The rules' ids must differ. */
async function replayTogether(changes: Map<PastCommit, Change>, replays: RuleReplay[], options: ReplayOptions) {
  const ruleSet = ruleSetOf(...replays.map(({ rule }): Rule => ({ ...rule, scope: "new" })));
  const inspector = new RememberingInspector(options.workspace, await chooseProbes(ruleSet, "range", {}), {
    cache: false,
    onProgress: options.onProgress,
  });
  try {
    await readAhead(inspector, [...changes.values()]);
    for (const [commit, change] of changes) {
      const found = await applyChecks(change, ruleSet, { onlyNew: true, inspector });
      for (const replay of replays) note(replay, commit, change, found);
    }
  } finally {
    inspector.close();
  }
}

interface ReplayOptions extends Pick<InspectOptions, "onProgress"> {
  workspace: Workspace;
}

export async function replay(rules: Rule[], commits: PastCommit[], options: ReplayOptions): Promise<RuleReplay[]> {
  const changes = new Map(commits.map((commit) => [commit, changeOf(options.workspace, commit)]));
  const replays = rules.map((rule): RuleReplay => ({ rule, concerned: 0, catches: [], unverified: [], suppressed: 0 }));
  // Findings name a rule by its id, which is unique only within a package.
  for (const folder of new Set(rules.map(({ packageFolder }) => packageFolder))) {
    await replayTogether(changes, replays.filter(({ rule }) => rule.packageFolder === folder), options);
  }
  return replays;
}

/** A replayed catch is half a true positive: nobody has said that the commit was wrong. */
const CATCH_WEIGHT = 0.5;

/** A draft or an unreviewed edit could be written to catch anything. */
export function isInForce(rule: Rule, { active }: RuleSet): boolean {
  return active.some(({ path, digest }) => path === rule.path && digest === rule.digest);
}

/** Adds the catches recorded from `offset` on to `counted`, and gives the offset that it reached. */
function readCounted(ledger: Ledger, offset: number, counted: Set<string>): number {
  for (const { text, end } of withLedger(ledger, (file) => linesFrom(file, offset))) {
    const row = text.includes(`"${REPLAY_SOURCE}"`) ? parseRow(text) : undefined;
    if (row?.event === "outcome" && row.source === REPLAY_SOURCE) counted.add(`${row.key} ${row.rule}`);
    offset = end;
  }
  return offset;
}

/** Counts each caught commit of the reviewed base once, and gives how many were new. */
export function creditCatches(workspace: Workspace, ruleSet: RuleSet, replays: RuleReplay[]): number {
  const { repository } = workspace;
  const base = ruleSet.base?.commit;
  const earning = replays.filter(({ rule, catches }) => catches.length > 0 && isInForce(rule, ruleSet));
  if (!repository || !base || earning.length === 0) return 0;
  const unmerged = new Set(git(repository, ["rev-list", `${base}..HEAD`, "--"]).split("\n"));
  const ledger = ledgerOf(workspace);
  const counted = new Set<string>();
  // Most of the ledger is read before the lock is taken, so that no hook waits for it.
  const offset = readCounted(ledger, 0, counted);
  return appendEvents(ledger, () => {
    readCounted(ledger, offset, counted);
    return earning.flatMap(({ rule: { id }, catches }) =>
      catches.flatMap(({ commit: { oid } }): Event[] => {
        if (unmerged.has(oid) || counted.has(`${oid} ${id}`)) return [];
        counted.add(`${oid} ${id}`);
        return [{ event: "outcome", rule: id, outcome: "tp", source: REPLAY_SOURCE, weight: CATCH_WEIGHT, key: oid }];
      })
    );
  }).length;
}
