// Runs the one engine on proposed edits.
import { chooseProbes, groupOf } from "../../engine/selection.ts";
import { type Proposal, propose } from "../../features/agent_loop/edits/proposal.ts";
import { sensitiveEdits } from "../../features/agent_loop/edits/sensitive.ts";
import { filesCutFrom } from "../../features/agent_loop/work_journal.ts";
import type { Action } from "../../hosts/event.ts";
import { type ChangedFile, pathsOf, proposedChange } from "../../repo/change.ts";
import { type Context, Session } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import { isIgnored } from "../../repo/git/listing.ts";
import { innermostWorkspace, type Workspace } from "../../repo/workspace.ts";
import { withoutInherited, withoutNotes } from "../../report/objection.ts";
import type { Rule } from "../../rules/rule.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { applies } from "../../rules/targets.ts";
import { append } from "../../system/collections.ts";
import { attempt } from "../../system/errors.ts";
import { type Faults, IN_PART } from "../../system/faults.ts";
import { below, dirname, resolve } from "../../system/paths.ts";
import { BUILT_INS } from "../checks.ts";
import { run } from "../run.ts";
import { type Assessment, configured, pathsIn } from "./assessment.ts";
import type { Scene } from "./scene.ts";

function changedFile(proposal: Proposal, { root }: Workspace): ChangedFile[] {
  const { before, after, movedFrom, isPartial, cellExtension } = proposal;
  const path = below(root, proposal.path);
  const oldPath = below(root, movedFrom ?? proposal.path);
  // A cell's text is not the notebook's, and is judged apart.
  const asSource = (text: string | undefined) => text === undefined || cellExtension ? undefined : { text };
  const earlier = before === undefined || oldPath === undefined ? [] : [{ path: oldPath, source: asSource(before) }];
  if (after === undefined || path === undefined) {
    return earlier.map((version) => ({ path: version.path, status: "deleted", before: earlier }));
  }
  const status = earlier.length === 0 ? "added" : movedFrom ? "renamed" : "modified";
  return [{ path, source: asSource(after), status, before: earlier, isPartialEdit: isPartial }];
}

interface Bench extends Context {
  ruleSet: RuleSet;
  faults: Faults;
}

/** After a failure each rule and built-in check runs by itself, so that only the one at fault is lost. */
async function oneByOne(judge: (ids: string[]) => Promise<Finding[]>, ruleSet: RuleSet, faults: Faults) {
  const probes = await chooseProbes(ruleSet, "edit", { builtIns: BUILT_INS });
  const findings = new Map<string, Finding>();
  const lost = new Map<string, unknown>();
  for (const id of new Set(probes.map((probe) => probe.standing === "built_in" ? groupOf(probe) : probe.rule.id))) {
    const found = await judge([id]).catch((error) => void lost.set(id, error));
    for (const finding of found ?? []) findings.set(JSON.stringify(finding), finding);
  }
  const cost = `did not apply ${[...lost.keys()].join(", ")} to this`;
  for (const error of lost.values()) faults.lapses.push({ cost, error });
  return [...findings.values()];
}

/** An edit names few files, and most rules are about others. */
async function findingsIn(files: ChangedFile[], { workspace, session, ruleSet, faults }: Bench): Promise<Finding[]> {
  const paths = pathsOf({ files });
  const narrowed = { ...ruleSet, active: ruleSet.active.filter((rule) => paths.some((path) => applies(rule, path))) };
  // Moved code is an excuse. Where the record cannot tell of it, there is none.
  const alongside = session && (() => attempt(() => filesCutFrom(session)) ?? []);
  const change = { ...proposedChange(workspace, files), alongside };
  const judge = async (rules?: string[]) =>
    (await run({ workspace }, { target: { kind: "given", change, ruleSet: narrowed }, onlyNew: true, rules })).findings;
  return await judge().catch(() => oneByOne(judge, narrowed, faults));
}

/** To put back what the agent took out, as the second half of a move or to undo a trial, adds nothing. */
async function lessPutBack(files: ChangedFile[], bench: Bench): Promise<Finding[]> {
  const found = await findingsIn(files, bench);
  const refuses = ({ severity, asks }: Finding) => severity === "error" || asks;
  if (!bench.session || !bench.workspace.repository || !found.some(refuses)) return found;
  const { session } = bench;
  const excused = async () => {
    const { paths, changed } = await (await import("./own_findings.ts")).fromOrigins(session, files);
    const still = changed.length > 0 ? (await findingsIn(changed, bench)).filter(refuses) : [];
    return found.filter((one) =>
      refuses(one) && paths.includes(one.path) &&
      !still.some(({ rule, path }) => rule === one.rule && path === one.path)
    );
  };
  // Without a record there is no excuse, and its fault is told elsewhere.
  const putBack = await excused().catch((): Finding[] => []);
  return found.filter((one) => !putBack.includes(one));
}

/** A cell is judged as a file in its language, by the rules for such files and by those for the notebook. */
async function cellFindings(cell: Proposal, { workspace, ruleSet, faults }: Bench): Promise<Finding[]> {
  const notebook = below(workspace.root, cell.path);
  if (notebook === undefined || !cell.cellExtension) return [];
  const widen = (rule: Rule) => applies(rule, notebook) ? { ...rule, targetPaths: ["**", ...rule.targetPaths] } : rule;
  const files = changedFile({ ...cell, path: cell.path + cell.cellExtension, cellExtension: undefined }, workspace);
  const found = await findingsIn(files, {
    workspace,
    faults,
    ruleSet: { ...ruleSet, active: ruleSet.active.map(widen) },
  });
  return withoutInherited(found).filter(({ check }) => check !== "protect").map((finding) => ({
    ...finding,
    path: notebook,
  }));
}

/** An ignored file is never committed: `.env` is just where a secret belongs. Its own repository says which are. */
function withoutIgnored(findings: Finding[], { env, root }: Workspace): Finding[] {
  const needsCommit = ({ built_in, isInherited }: Finding) => built_in || isInherited;
  const ignored = [...new Set(findings.filter(needsCommit).map(({ path }) => path))].filter((path) => {
    const file = resolve(root, path);
    const { repository } = innermostWorkspace(env, dirname(file));
    // Where git cannot tell, the finding stands.
    return repository && attempt(() => isIgnored(repository, file));
  });
  return findings.filter((one) => !needsCommit(one) || !ignored.includes(one.path));
}

async function judgeEdits(proposals: Proposal[], bench: Bench): Promise<Finding[]> {
  const { workspace, ruleSet, faults } = bench;
  const step = async (judge: () => Promise<Finding[]>) => await faults.spare(IN_PART, judge) ?? [];
  const findings = await step(() => lessPutBack(proposals.flatMap((one) => changedFile(one, workspace)), bench));
  const sensitive: Finding[] = [];
  for (const proposal of proposals) {
    findings.push(...await step(() => cellFindings(proposal, bench)));
    sensitive.push(...await step(() => sensitiveEdits(proposal, workspace, ruleSet, bench.session)));
  }
  for (const { reason, message } of findings) {
    if (reason === "crashed") faults.lapses.push({ cost: IN_PART, error: message, isStanding: true });
  }
  // An agent edits in steps, and code between two of them need not parse. The stop gate sees the outcome.
  const lenient = findings.map((finding): Finding =>
    finding.check === "unverified" ? { ...finding, severity: "warning" } : finding
  );
  return [...withoutNotes(withoutIgnored(lenient, workspace)), ...sensitive];
}

/** A file answers to the workspaces around it. One in none may still be a host's settings, which the agent's own guard. */
async function byWorkspace(proposals: Proposal[], scene: Scene): Promise<Map<Workspace, Proposal[]>> {
  const foldersOf = ({ path, movedFrom }: Proposal) => [path, ...movedFrom ? [movedFrom] : []].map(dirname);
  await scene.locator.visit([...proposals.flatMap(foldersOf), scene.cwd, scene.start], { isThorough: true });
  const groups = new Map<Workspace, Proposal[]>();
  for (const proposal of proposals) {
    const own = new Set(foldersOf(proposal).flatMap((folder) => scene.locator.around(folder)));
    const agents = async () => [...await scene.homes(), ...await scene.locator.beneath(scene.cwd)];
    for (const workspace of own.size > 0 ? own : await agents()) append(groups, workspace, proposal);
  }
  return groups;
}

export async function assessEdits(action: Extract<Action, { kind: "edit" }>, scene: Scene) {
  const { caller } = scene;
  const assessments: Assessment[] = [];
  for (const [workspace, proposals] of await byWorkspace(propose(action.edits, scene.cwd), scene)) {
    const ruleSet = await scene.rulesOf(workspace, pathsIn(workspace, proposals));
    const session = caller && attempt(() => new Session(workspace, caller));
    const found = await judgeEdits(proposals, { workspace, session, ruleSet, faults: scene.faults });
    const findings = configured(found, ruleSet);
    const inherited = findings.filter(({ isInherited }) => isInherited && !ruleSet.config.observe);
    assessments.push({ workspace, ruleSet, proposals, findings: withoutInherited(findings), inherited });
  }
  return assessments;
}
