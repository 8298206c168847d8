// Keeps a turn going while the agent's own work breaks a rule.
import { hasOpenBlocks } from "../../features/agent_loop/blocks/marks.ts";
import { principalsIn } from "../../features/agent_loop/mandate/principals.ts";
import { filesOfWhole, recordDenial, useOverride } from "../../features/agent_loop/overrides.ts";
import { OwnWork } from "../../features/agent_loop/own_work.ts";
import { WorkJournal } from "../../features/agent_loop/work_journal.ts";
import { savedPoints } from "../../features/record/points.ts";
import type { Store } from "../../features/record/store.ts";
import { requiresRuns } from "../../features/shell_guard/command_rules.ts";
import type { Decision, HostEvent } from "../../hosts/event.ts";
import { Session } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import { currentBranch } from "../../repo/git/refs.ts";
import { repositoryOf, type Workspace } from "../../repo/workspace.ts";
import { objectionsText, paragraphs, strongestEffect, withoutInherited } from "../../report/objection.ts";
import { loadRuleSet } from "../../rules/load.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { without } from "../../system/collections.ts";
import { UserError } from "../../system/errors.ts";
import { IN_PART, UNCHECKED } from "../../system/faults.ts";
import { sha256Hex } from "../../system/hash.ts";
import { firstFew, shellWord } from "../../system/text.ts";
import { journalKey, ownFindings } from "./own_findings.ts";
import { workspacesRecorded } from "./recorded_places.ts";
import { faultNews, record, type Recorded } from "./recording.ts";
import type { Scene } from "./scene.ts";

/** Without a limit an agent that cannot fix a finding would never stop. The commit hook and CI still refuse it. */
const MAX_ASKS = 2;
/** Nor would one that rewrites its faulty line each time, which makes a new finding. */
const MAX_CONTINUATIONS = 4;
/** These need the whole change, so no earlier hook can have raised them. */
const WHOLE_CHANGE_CHECKS = ["co_change", "test_deleted", "test_skipped", "require_run", "weakening"];

/** What the agent changed outside its scope, by a way that no earlier hook could refuse. */
async function outsideScope(workspace: Workspace, event: HostEvent, work: { ruleSet: RuleSet; paths: string[] }) {
  const places = [{ workspace, ruleSet: work.ruleSet }];
  const principals = await principalsIn(workspace.env, event, places).catch((error) => {
    // The policy or the mandate is broken. Then every tool call is denied, so the agent could repair nothing.
    if (error instanceof UserError) return [];
    throw error;
  });
  const findings: Finding[] = [];
  for (const principal of principals) {
    const { ended, halt } = principal.mandate.state();
    // An agent that may no longer write could not undo anything.
    if (ended || halt) continue;
    const { outOfScope } = await import("../../features/agent_loop/mandate/scope.ts");
    // Narrowing holds from then on, and does not condemn earlier work.
    for (const path of work.paths) {
      findings.push(...(await outOfScope(principal, { scopes: [] }, [`${workspace.root}/${path}`])).slice(0, 1));
    }
  }
  return findings;
}

/** A pass that the user's later edit has outdated is not the agent's to repeat. */
async function runsOwed({ stretches }: WorkJournal, store: Store, ruleSet: RuleSet, paths: string[]) {
  const { workspace } = store;
  const { unmetRuns } = await import("../../features/shell_guard/required_runs/required_runs.ts");
  const request = { workspace, ruleSet, before: "finish", paths } as const;
  const unmet = await unmetRuns(request);
  const branch = unmet.length > 0 && currentBranch(repositoryOf(workspace));
  if (!branch) return unmet;
  const since = savedPoints(store).reduce((latest, { ended }) => Math.max(latest, ended), 0);
  // On a full disk, the last call that changed something has no restore point.
  if (since < (stretches.at(-1)?.time ?? Infinity)) return unmet;
  const neverPassed = new Set((await unmetRuns({ ...request, left: { branch, since } })).map(journalKey));
  return unmet.filter((one) => neverPassed.has(journalKey(one)));
}

async function findingsInWork(journal: WorkJournal, { store, calls }: Recorded, event: HostEvent, scene: Scene) {
  const { faults } = scene;
  const { workspace } = store;
  const work = await new OwnWork(store, journal.stretches).followingRenames();
  const files = await work.files(calls?.lastSnapshot);
  const paths = files.map(({ path }) => path);
  const ruleSet = await loadRuleSet(workspace, { paths });
  const strayed = await faults.spare(IN_PART, () => outsideScope(workspace, event, { ruleSet, paths })) ?? [];
  const findings = await ownFindings(journal, ruleSet, { work, files, moment: "work", scene });
  const changed = paths.filter((path) => work.wasAt(path, journal.unstopped));
  const runs = requiresRuns(ruleSet) && !ruleSet.config.observe && await faults.spare(
    "did not check the required runs",
    () => runsOwed(journal, store, ruleSet, changed),
  );
  const mayHaveLeft = without(journal.unstopped, new Set(paths)).size > 0;
  const { onBranches = [], stashed = [] } = mayHaveLeft && await faults.spare(IN_PART, async () => {
        const { errorsInStashes, findingsOnBranches } = await import("./left_work.ts");
        const left = { work, onDisk: files, snapshot: calls?.lastSnapshot, scene };
        return { stashed: await errorsInStashes(journal, left), onBranches: await findingsOnBranches(journal, left) };
      }) || {};
  const all = [...strayed, ...withoutInherited(findings), ...runs || [], ...onBranches];
  return { findings: all.filter((one) => !journal.excuses(journalKey(one))), stashed };
}

/** The command by which a person lets these findings stand. */
async function offerOverride(journal: WorkJournal, errors: Finding[], home: Workspace): Promise<string | undefined> {
  const { workspace, origin } = journal.session;
  const keys = errors.filter(({ isFinal }) => !isFinal).map(journalKey).sort();
  if (keys.length === 0) return undefined;
  const digest = sha256Hex(JSON.stringify([origin.sessionId, keys]));
  const ticket = recordDenial(workspace, {
    digest,
    ids: [...new Set(errors.map(({ rule }) => rule))],
    subject: `Stop with findings in ${firstFew([...new Set(errors.map(({ path }) => path || "the project"))], 3)}`,
    reason: await objectionsText(errors),
  });
  journal.add({ offered: { [digest]: keys }, bound: filesOfWhole(errors) });
  return ticket &&
    `aegis allow ${ticket}${workspace.root === home.root ? "" : ` --workspace ${shellWord(workspace.root)}`}`;
}

function placeOf({ rule, path, line }: Finding): string {
  return path ? `${rule} at ${path}:${line}` : rule;
}

function whereIn({ root }: Workspace, home: Workspace): string {
  return root === home.root ? "" : ` in ${root}`;
}

function stillBroken(errors: Finding[], where: string): string {
  return `Aegis let the turn end, but the agent's work${where} still breaks these rules: ` +
    `${firstFew(errors.map(placeOf), 10)}. \`aegis check\` says more.`;
}

async function decide(journal: WorkJournal, findings: Finding[], event: HostEvent, home: Workspace): Promise<Decision> {
  const where = whereIn(journal.session.workspace, home);
  const errors = findings.filter(({ severity }) => severity === "error");
  const times = (finding: Finding) => journal.asked.get(journalKey(finding)) ?? 0;
  // Only here can an agent hear of a deleted test or a missing companion change, so a warning is worth one more step.
  const due = findings.filter((one) =>
    one.severity === "error"
      ? times(one) < MAX_ASKS
      : WHOLE_CHANGE_CHECKS.includes(one.check) && !journal.reported.has(journalKey(one))
  );
  const continuations = journal.continuations + 1;
  // A finding that is gone is forgotten, and is asked for again if it comes back.
  const asked = (count: (one: Finding) => number) =>
    Object.fromEntries(errors.map((one) => [journalKey(one), count(one)]));
  if (due.length > 0 && continuations <= MAX_CONTINUATIONS) {
    const row = {
      continuations,
      reported: due.map(journalKey),
      asked: asked((one) => times(one) + Number(due.includes(one))),
    };
    // Without a count, only the host's word can end the loop.
    if (journal.add(row) || event.isContinued === false) {
      const allow = await offerOverride(journal, errors, home);
      const lead = strongestEffect(due) === "deny"
        ? `Aegis: your changes${where} are not finished. Fix these, or tell the user why you cannot.`
        : `Aegis has warnings about your changes${where}. Fix them, or tell the user why they should stand.`;
      const offer = strongestEffect(due) === "deny" && allow &&
        `If the user wants them to stand, they can run \`${allow}\` in their own terminal.`;
      return { verdict: "continue", text: paragraphs(lead, await objectionsText(due), offer) };
    }
  }
  const isNews = errors.some((one) => times(one) <= MAX_ASKS);
  if (errors.length + journal.asked.size + journal.continuations + journal.unstopped.size > 0) {
    journal.add({ continuations: 0, hasStopped: true, asked: asked(() => MAX_ASKS + 1) });
  }
  return { verdict: "pass", notice: isNews ? stillBroken(errors, where) : undefined };
}

/** A turn that changed nothing is not held for an earlier one that reached no stop, but the person hears of it. */
function tellOnly({ asked, session }: WorkJournal, findings: Finding[], home: Workspace): Decision {
  const errors = findings.filter(({ severity }) => severity === "error");
  const isNews = errors.some((one) => (asked.get(journalKey(one)) ?? 0) <= MAX_ASKS);
  return { verdict: "pass", notice: isNews ? stillBroken(errors, whereIn(session.workspace, home)) : undefined };
}

async function stopIn(workspace: Workspace, event: HostEvent, home: Workspace, scene: Scene): Promise<Decision> {
  const recorded = await record(workspace, event, (calls) => calls.catchUp());
  const session = new Session(workspace, event);
  const hasBlocks = (["edit", "command", "stop"] as const).some((one) => hasOpenBlocks(workspace, one, event.session));
  const owesNothing = recorded.calls?.isIdle;
  const isUntold = recorded.calls?.hasUnstoppedTurn;
  if (!workspace.repository || (owesNothing && !hasBlocks && !isUntold)) {
    return { verdict: "pass", notice: recorded.news };
  }
  const journal = new WorkJournal(session);
  for (const [digest, excused] of journal.offered) if (useOverride(workspace, digest)) journal.add({ excused });
  const { findings, stashed } = await findingsInWork(journal, recorded, event, scene);
  const decision = owesNothing
    ? tellOnly(journal, isUntold ? findings : [], home)
    : await decide(journal, findings, event, home);
  const refused = decision.verdict === "continue" ? findings : [];
  if (refused.length > 0 || hasBlocks) {
    await (await import("../../features/agent_loop/blocks/blocks.ts")).noteStop(session, findings, refused);
  }
  const damage = journal.isDamaged && faultNews(session, `${session.workJournal} is damaged or cannot be written`);
  const text = decision.text && paragraphs(decision.text, recorded.news);
  const aside = decision.verdict === "pass" && !owesNothing && stashed.length > 0 &&
    `Aegis: the agent has left work${whereIn(workspace, home)} in a stash that breaks these rules: ` +
      `${firstFew(stashed.map(placeOf), 10)}.`;
  return { ...decision, text, notice: paragraphs(recorded.news, damage, decision.notice, aside) };
}

/** Judges the agent's work in every workspace that it has worked in. */
export async function atStop(event: HostEvent, home: Workspace, scene: Scene): Promise<Decision> {
  const workspaces = workspacesRecorded(event, home);
  const decisions: Decision[] = [];
  for (const workspace of workspaces) {
    const decision = await scene.faults.spare(UNCHECKED, () => stopIn(workspace, event, home, scene));
    decisions.push(decision ?? { verdict: "pass" });
  }
  const [text, notice] = (["text", "notice"] as const).map((part) => paragraphs(...decisions.map((one) => one[part])));
  if (text) return { verdict: "continue", text, notice };
  for (const workspace of workspaces) {
    await record(workspace, event, (calls) => calls.newTurn({ isStopped: true, hasTasks: event.hasTasks }));
  }
  return { verdict: "pass", notice };
}
