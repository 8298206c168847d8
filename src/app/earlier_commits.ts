// A secret that one commit of a branch adds and a later one removes is in no file of the change, yet a merge publishes
// it with the branch's history.
import { mayHoldSecret } from "../engine/built_in/secrets/markers.ts";
import type { ChangedFile } from "../repo/change.ts";
import { changedFiles } from "../repo/changes.ts";
import { readContent, withContents } from "../repo/content.ts";
import { type Finding, findingAt } from "../repo/finding.ts";
import { logDifferences } from "../repo/git/commits.ts";
import { literalPathspecs } from "../repo/git/listing.ts";
import type { Version } from "../repo/tree.ts";
import { repositoryOf, type Workspace } from "../repo/workspace.ts";
import type { Addition } from "../report/verdict.ts";
import { UserError } from "../system/errors.ts";
import { Lines } from "../system/text.ts";
import type { RunState } from "./checks.ts";

const HELP = "Revoke it if it was pushed. Then squash the branch's commits, or edit that one with `git rebase -i`.";

interface Secret<Holder> {
  value: string;
  version: Holder;
  line: number;
}

async function secretsIn<Holder extends Version>(workspace: Workspace, versions: Holder[]): Promise<Secret<Holder>[]> {
  const found: Secret<Holder>[] = [];
  for await (const [version, content] of withContents(workspace, versions)) {
    const { text = "" } = readContent(content) ?? {};
    if (!mayHoldSecret(text)) continue;
    const lines = new Lines(text);
    for (const { start, end } of (await import("../engine/built_in/secrets/find.ts")).findSecrets(text)) {
      found.push({ value: text.slice(start, end), version, line: lines.positionAt(start).line });
    }
  }
  return found;
}

async function findingsInCommits({ context, request, verdict, run }: RunState): Promise<Finding[]> {
  const { change, ruleSet } = verdict;
  const { workspace } = change;
  const range = request.target.kind === "all" ? { from: request.target.since, to: "HEAD" } : change.range;
  const repository = repositoryOf(workspace);
  if (!range?.from) return [];
  const args = ["--no-merges", "--reverse", `${range.from}..${range.to}`, ...literalPathspecs(workspace.prefix)];
  const written = logDifferences(repository, workspace.prefix, { format: "%h", args })
    .flatMap(({ header, differences }) =>
      changedFiles(workspace, differences).map((file) => ({ ...file, commit: header }))
    );
  const keyOf = ({ source }: Version) => JSON.stringify(source);
  const last = new Set(change.files.map(keyOf));
  const passing = await secretsIn(workspace, written.filter((file) => !last.has(keyOf(file))));
  if (passing.length === 0) return [];
  // What the branch still holds has been judged there, and what it found is not its own.
  const own = new Set(written.map(keyOf));
  const inherited = written.flatMap(({ before }) => before).filter((version) => !own.has(keyOf(version)));
  const known = new Set((await secretsIn(workspace, [...change.files, ...inherited])).map(({ value }) => value));
  const findings: Finding[] = [];
  for (const { value, version, line } of passing) {
    if (known.has(value)) continue;
    known.add(value);
    const files: ChangedFile[] = [{ ...version, status: "added", before: [] }];
    const target = { kind: "given", change: { ...change, files }, ruleSet } as const;
    const rules = request.rules?.length ? request.rules : ["secrets"];
    const judged = await run(context, { target, rules, onlyEngine: true, cache: false });
    const finding = judged.findings.find((one) => one.check === "secrets" && one.line === line);
    const notes = [`It is gone from the file, but the commit ${version.commit} still holds it.`];
    if (finding) findings.push({ ...finding, help: HELP, notes: [...notes, ...finding.notes ?? []] });
  }
  return findings;
}

export async function secretsLeftBehind(state: RunState): Promise<Addition> {
  try {
    return { findings: await findingsInCommits(state) };
  } catch (error) {
    if (!(error instanceof UserError) || error.reason !== "partial_clone") throw error;
    if (state.verdict.ruleSet.config.checks.secrets === "off") return {};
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
