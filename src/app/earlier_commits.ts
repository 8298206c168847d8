// A secret that one commit of a branch adds and a later one removes is in no file of the change, yet a merge publishes
// it with the branch's history.
import { mayHoldSecret } from "../engine/built_in/secrets/markers.ts";
import { secrets } from "../engine/built_in/secrets/secrets.ts";
import type { ChangedFile } from "../repo/change.ts";
import { changedFiles } from "../repo/changes.ts";
import { lfsObjectOf, MAX_TEXT_BYTES, readContent, withContents } from "../repo/content.ts";
import { distinctFindings, type Finding, findingAt } from "../repo/finding.ts";
import { logDifferences } from "../repo/git/commits.ts";
import { literalPathspecs } from "../repo/git/listing.ts";
import type { Version } from "../repo/tree.ts";
import { repositoryOf, type Workspace } from "../repo/workspace.ts";
import type { Addition, Verdict } from "../report/verdict.ts";
import { UserError } from "../system/errors.ts";
import { Lines } from "../system/text.ts";
import type { RunState } from "./checks.ts";

const HELP = "Revoke it if it was pushed. Then squash the branch's commits, or edit that one with `git rebase -i`.";

type Written = ChangedFile & { commit: string };

interface Scan<Holder> {
  secrets: { value: string; version: Holder; line: number }[];
  /** Too large, or in Git LFS. The engine knows what to make of them. */
  unread: Holder[];
}

async function scan<Holder extends Version>(workspace: Workspace, versions: Holder[]): Promise<Scan<Holder>> {
  const found: Scan<Holder> = { secrets: [], unread: [] };
  for await (const [version, content] of withContents(workspace, versions)) {
    const { text = "", size = 0 } = readContent(content) ?? {};
    if (size > MAX_TEXT_BYTES || lfsObjectOf(text)) found.unread.push(version);
    else if (mayHoldSecret(text, version.path)) {
      const lines = new Lines(text);
      const { findSecrets } = await import("../engine/built_in/secrets/find.ts");
      for (const { start, end } of findSecrets(text, version.path)) {
        found.secrets.push({ value: text.slice(start, end), version, line: lines.positionAt(start).line });
      }
    }
  }
  return found;
}

/** Oldest first. Of a merge, only the files that differ from every parent are its own work. */
function writtenIn(workspace: Workspace, range: string): Written[] {
  const args = ["-m", "--full-history", "--reverse", range, ...literalPathspecs(workspace.prefix)];
  const diffs = logDifferences(repositoryOf(workspace), workspace.prefix, { format: "%h %p", args });
  return [...Map.groupBy(diffs, ({ header }) => header)].flatMap(([header, byParent]) => {
    const [commit = "", ...parents] = header.trim().split(" ");
    const files = byParent.flatMap(({ differences }) => changedFiles(workspace, differences));
    return [...Map.groupBy(files, ({ path }) => path).values()].flatMap((all) =>
      all[0] && all.length >= parents.length ? { ...all[0], before: all.flatMap(({ before }) => before), commit } : []
    );
  });
}

/** What the engine says of the file, had it stayed as that commit left it. */
function judged({ context, request, verdict: { change, ruleSet }, run }: RunState, version: Written): Promise<Verdict> {
  const files: ChangedFile[] = [{ ...version, status: "added", before: [] }];
  const target = { kind: "given", change: { ...change, files }, ruleSet } as const;
  const rules = request.rules?.length ? request.rules : ["secrets"];
  return run(context, { target, rules, strict: request.strict, onlyEngine: true, cache: false });
}

function leftBehind(finding: Finding, { commit }: Written): Finding {
  const notes = [`It is gone from the file, but the commit ${commit} still holds it.`, ...finding.notes ?? []];
  return { ...finding, help: HELP, notes };
}

async function findingsOfUnread(state: RunState, version: Written): Promise<Finding[]> {
  const { findings } = await judged(state, version);
  return findings.flatMap((finding) => {
    if (finding.check === "secrets") return leftBehind(finding, version);
    const notes = [`This is the file as the commit ${version.commit} has it.`];
    return finding.rule === "secrets" ? { ...finding, notes } : [];
  });
}

/** A comment that is gone with its line is shown to no reviewer, so it only makes a warning of the finding. */
async function findingAtLine(state: RunState, version: Written, line: number): Promise<Finding | undefined> {
  const { findings, suppressed } = await judged(state, version);
  const finding = findings.find((one) => one.check === "secrets" && one.line === line);
  const excused = suppressed.find((one) => one.line === line && secrets.parts?.[one.rule]);
  if (finding || !excused) return finding;
  const message = `A comment excused a secret here: ${excused.reason}`;
  const place = { path: version.path, line };
  return findingAt({ rule: excused.rule, check: "secrets", severity: "warning", ...place, message, help: HELP });
}

async function findingsInCommits(state: RunState): Promise<Finding[]> {
  const { request: { target }, verdict: { change } } = state;
  const { workspace } = change;
  const range = target.kind === "all" ? { from: target.since, to: "HEAD" } : change.range;
  if (!range?.from) return [];
  const written = writtenIn(workspace, `${range.from}..${range.to}`);
  const keyOf = ({ source }: Version) => JSON.stringify(source);
  const last = new Set(change.files.map(keyOf));
  const passing = await scan(workspace, written.filter((file) => !last.has(keyOf(file))));
  const findings: Finding[] = [];
  for (const version of passing.unread) findings.push(...await findingsOfUnread(state, version));
  // A large file is named once, however often the branch has changed it.
  const named = distinctFindings([...state.verdict.findings, ...findings]).filter((one) => findings.includes(one));
  if (passing.secrets.length === 0) return named;
  // What the branch still holds has been judged there, and what it found is not its own.
  const own = new Set(written.map(keyOf));
  const inherited = written.flatMap(({ before }) => before).filter((version) => !own.has(keyOf(version)));
  const known = new Set((await scan(workspace, [...change.files, ...inherited])).secrets.map(({ value }) => value));
  for (const { value, version, line } of passing.secrets) {
    if (known.has(value)) continue;
    const finding = await findingAtLine(state, version, line);
    if (finding) named.push(leftBehind(finding, version));
    known.add(value);
  }
  return named;
}

export async function secretsLeftBehind(state: RunState): Promise<Addition> {
  try {
    return { findings: await findingsInCommits(state) };
  } catch (error) {
    if (!(error instanceof UserError) || error.reason !== "partial_clone") throw error;
    const { checks, overrides } = state.verdict.ruleSet.config;
    if (checks.secrets === "off" && !overrides) return {};
    const finding = findingAt({
      rule: "secrets",
      check: "unverified",
      severity: state.request.strict ? "error" : "warning",
      path: ".",
      message: "The branch's earlier commits were not scanned for secrets: this partial clone lacks their files",
      help: error.hint ?? "",
    });
    return { findings: [{ ...finding, reason: error.reason }] };
  }
}
