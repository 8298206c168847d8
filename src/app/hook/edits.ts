// Runs the one engine on proposed edits.
import { type Proposal, propose } from "../../features/agent_loop/edits/proposal.ts";
import { sensitiveEdits } from "../../features/agent_loop/edits/sensitive.ts";
import { filesCutFrom } from "../../features/agent_loop/work_journal.ts";
import type { Action } from "../../hosts/event.ts";
import { type ChangedFile, pathsOf, proposedChange } from "../../repo/change.ts";
import { agentContext, type Caller, type Context } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import { isIgnored } from "../../repo/git/listing.ts";
import { type Workspace, workspaceAround } from "../../repo/workspace.ts";
import { withoutInherited, withoutNotes } from "../../report/objection.ts";
import { loadRuleSet } from "../../rules/load.ts";
import type { Rule } from "../../rules/rule.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { applies } from "../../rules/targets.ts";
import { orNoExcuse } from "../../system/errors.ts";
import { below, dirname } from "../../system/paths.ts";
import { run } from "../run.ts";
import { type Assessment, configured, pathsIn } from "./assessment.ts";

function changedFile(proposal: Proposal, { root }: Workspace): ChangedFile[] {
  const { before, after, movedFrom, isPartial, cellExtension } = proposal;
  const path = below(root, proposal.path);
  const oldPath = below(root, movedFrom ?? proposal.path);
  // A cell's text is not the notebook's, and is judged apart.
  const sourceOf = (text: string | undefined) => text === undefined || cellExtension ? undefined : { text };
  const earlier = before === undefined || oldPath === undefined ? [] : [{ path: oldPath, source: sourceOf(before) }];
  if (after === undefined || path === undefined) {
    return earlier.map((version) => ({ path: version.path, status: "deleted", before: earlier }));
  }
  const status = earlier.length === 0 ? "added" : movedFrom ? "renamed" : "modified";
  return [{ path, source: sourceOf(after), status, before: earlier, isPartialEdit: isPartial }];
}

/** An edit names few files, and most rules are about others. */
async function findingsIn(files: ChangedFile[], { workspace, session }: Context, ruleSet: RuleSet): Promise<Finding[]> {
  const paths = pathsOf({ files });
  const narrowed = { ...ruleSet, active: ruleSet.active.filter((rule) => paths.some((path) => applies(rule, path))) };
  const change = { ...proposedChange(workspace, files), alongside: session && (() => filesCutFrom(session)) };
  return (await run({ workspace }, { target: { kind: "given", change, ruleSet: narrowed }, onlyNew: true })).findings;
}

/** A cell is judged as a file in its language, by the rules for such files and by those for the notebook. */
async function cellFindings(cell: Proposal, workspace: Workspace, ruleSet: RuleSet): Promise<Finding[]> {
  const notebook = below(workspace.root, cell.path);
  if (notebook === undefined || !cell.cellExtension) return [];
  const widen = (rule: Rule) => applies(rule, notebook) ? { ...rule, targetPaths: ["**", ...rule.targetPaths] } : rule;
  const files = changedFile({ ...cell, path: cell.path + cell.cellExtension, cellExtension: undefined }, workspace);
  const found = await findingsIn(files, { workspace }, { ...ruleSet, active: ruleSet.active.map(widen) });
  return withoutInherited(found).filter(({ check }) => check !== "protect").map((finding) => ({
    ...finding,
    path: notebook,
  }));
}

/** An ignored file is never committed: `.env` is just where a secret belongs. */
function withoutIgnored(findings: Finding[], { repository, root }: Workspace): Finding[] {
  const needsCommit = ({ built_in, isInherited }: Finding) => built_in || isInherited;
  const suspects = new Set(findings.filter(needsCommit).map(({ path }) => path));
  if (!repository || suspects.size === 0) return findings;
  const ignored = [...suspects].filter((path) => isIgnored(repository, `${root}/${path}`));
  return findings.filter((one) => !needsCommit(one) || !ignored.includes(one.path));
}

async function judgeEdits(proposals: Proposal[], context: Context, ruleSet: RuleSet): Promise<Finding[]> {
  const { workspace } = context;
  const findings = await findingsIn(
    proposals.flatMap((proposal) => changedFile(proposal, workspace)),
    context,
    ruleSet,
  );
  const sensitive: Finding[] = [];
  for (const proposal of proposals) {
    findings.push(...await cellFindings(proposal, workspace, ruleSet));
    sensitive.push(...await sensitiveEdits(proposal, workspace, ruleSet));
  }
  // An agent edits in steps, and code between two of them need not parse. The stop gate sees the outcome.
  const lenient = findings.map((finding): Finding =>
    finding.check === "unverified" ? { ...finding, severity: "warning" } : finding
  );
  const committable = await orNoExcuse(() => withoutIgnored(lenient, workspace)) ?? lenient;
  return [...withoutNotes(committable), ...sensitive];
}

/** A file answers to its own workspace. One in none may still be a host's settings, which `home` guards. */
export async function assessEdits(
  action: Extract<Action, { kind: "edit" }>,
  cwd: string,
  home: Workspace,
  caller?: Caller,
) {
  const groups = new Map<string, { workspace: Workspace; proposals: Proposal[] }>();
  for (const proposal of propose(action.edits, cwd)) {
    const own = workspaceAround(home.env, dirname(proposal.path));
    const workspace = own.isGoverned ? own : home;
    const proposals = [...groups.get(workspace.root)?.proposals ?? [], proposal];
    if (workspace.isGoverned) groups.set(workspace.root, { workspace, proposals });
  }
  const assessments: Assessment[] = [];
  for (const { workspace, proposals } of groups.values()) {
    const ruleSet = await loadRuleSet(workspace, { paths: pathsIn(workspace, proposals) });
    const context = caller ? agentContext(workspace, caller) : { workspace };
    const findings = configured(await judgeEdits(proposals, context, ruleSet), ruleSet);
    const inherited = findings.filter(({ isInherited }) => isInherited && !ruleSet.config.observe);
    assessments.push({ workspace, ruleSet, proposals, findings: withoutInherited(findings), inherited });
  }
  return assessments;
}
