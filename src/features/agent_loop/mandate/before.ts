// Holds a tool call to the agent's mandate. Nothing here is loaded where there is no policy.
import type { Decision, HostEvent } from "../../../hosts/event.ts";
import type { Finding } from "../../../repo/finding.ts";
import { actorOf, tryAppend } from "../../../repo/ledger/ledger.ts";
import { ledgerOf } from "../../../repo/stored_files.ts";
import type { MandateState } from "../../policy/mandates/mandate.ts";
import { haltMandate, type Principal } from "../../policy/mandates/principal.ts";
import { findCanary } from "../../vault/canaries.ts";
import type { Proposal } from "../edits/proposal.ts";
import { recordEdits, unreadEdits } from "./reads.ts";
import { outOfScope, policyFileFindings, policyFinding } from "./scope.ts";

/** No `aegis allow` lifts these: each names its own way out. */
function final(rule: string, problem: string, help: string): Finding[] {
  return [policyFinding({ rule, message: `${problem}.`, help, isFinal: true })];
}

const STOP = "Stop, and tell the user where the work stands.";

/** What another server's tool writes cannot be known. */
const FOREIGN_TOOL = /^mcp__(?!aegis__)/;

function endOfMandate(
  { mandate, authority }: Principal,
  { ended }: MandateState,
  isSupposed: boolean,
): Finding[] | undefined {
  if (ended) return final("mandate-ended", `This session's mandate is over: ${ended}`, STOP);
  const calls = isSupposed ? mandate.calls + 1 : mandate.countCall();
  const cap = authority.cap("tool_calls");
  if (cap && calls > cap.value) {
    return final("mandate-budget", `All ${cap.value} tool calls are used (${cap.term.source})`, STOP);
  }
  return undefined;
}

function halted({ mandate }: Principal, { halt }: MandateState): Finding[] {
  const fix = `Tell the user what you tried. They can run \`aegis session resume ${mandate.terms.id}\`.`;
  return halt ? final("mandate-halted", `Writes are halted, because ${halt}`, fix) : [];
}

/** The denial never repeats the marker. */
function usedCanary({ mandate, workspace }: Principal, { action }: HostEvent, proposals: Proposal[]) {
  const file = action?.kind === "shell"
    ? findCanary(workspace, action.command)
    : proposals.map(({ before, after = "" }) => findCanary(workspace, after, before)).find(Boolean);
  if (!file) return undefined;
  haltMandate(mandate, `the canary in ${file} was used`);
  const fix = `Tell the user what led you to it. They can run \`aegis session resume ${mandate.terms.id}\`.`;
  return final("canary", `This holds the false credential that was planted in ${file}, so writes are halted`, fix);
}

/** Without a policy the other rules are still enforced. Under one, a rule that is not enforced must not pass unseen. */
function brokenRules({ ruleSet, workspace }: Principal, paths: string[]): Finding[] {
  // No edit of one file repairs a version 3 workspace, whose committed rules are enforced meanwhile.
  const errors = ruleSet.current.problems.filter(({ severity, check }) =>
    severity === "error" && check !== "migration"
  );
  const isRepair = paths.length > 0 &&
    paths.every((path) => errors.some((error) => `${workspace.root}/${error.path}` === path));
  const [first] = errors;
  return first && !isRepair ? final("policy-fault", `${first.path} cannot load: ${first.message}`, first.help) : [];
}

function toolFindings({ authority }: Principal, { tool = "", action }: HostEvent): Finding[] {
  const { verdict, term } = authority.toolVerdict(tool, action?.kind ?? "other");
  if (verdict === "allow") return [];
  const may = verdict === "ask" ? "needs a person's approval for" : "may not use";
  const message = `The profile "${authority.profile}" ${may} ${tool} (${term?.source}).`;
  return [
    policyFinding({ rule: "policy-tool", message, help: "Do without it, or ask the user.", asks: verdict === "ask" }),
  ];
}

async function actionFindings(
  principal: Principal,
  state: MandateState,
  event: HostEvent,
  proposals: Proposal[],
): Promise<Finding[]> {
  const { action, cwd } = event;
  if (action?.kind === "shell") {
    const { judgeCommandLine } = await import("./commands.ts");
    const { mayWrite, findings } = await judgeCommandLine(principal, state, { action, cwd });
    return mayWrite ? [...halted(principal, state), ...brokenRules(principal, []), ...findings] : findings;
  }
  if (action?.kind !== "edit") return FOREIGN_TOOL.test(event.tool ?? "") ? halted(principal, state) : [];
  const paths = proposals.flatMap(({ path, movedFrom }) => movedFrom ? [path, movedFrom] : path);
  const outside = await outOfScope(principal, state, paths);
  return [
    ...halted(principal, state),
    ...policyFileFindings(principal, paths.map((path) => ({ path }))),
    ...brokenRules(principal, paths),
    ...outside.length > 0 ? outside : unreadEdits(principal, proposals),
  ];
}

interface PolicyJudgement {
  findings: Finding[];
  /** Records what became of the call. */
  settle(decision: Decision): void;
}

/** A call that is only supposed uses none of the budget, and sets off no canary. */
export async function judgeUnderPolicy(
  event: HostEvent,
  principals: Principal[],
  { isSupposed = false } = {},
): Promise<PolicyJudgement> {
  const proposals = event.action?.kind === "edit"
    ? (await import("../edits/proposal.ts")).propose(event.action.edits, event.cwd)
    : [];
  const findings: Finding[] = [];
  for (const principal of principals) {
    const state = principal.mandate.state();
    const stop = endOfMandate(principal, state, isSupposed) ??
      (isSupposed ? undefined : usedCanary(principal, event, proposals));
    if (stop) findings.push(...stop);
    else findings.push(...toolFindings(principal, event), ...await actionFindings(principal, state, event, proposals));
  }
  const settle = ({ verdict }: Decision) => {
    for (const principal of principals) {
      if (verdict !== "deny") recordEdits(principal, proposals);
      const { mandate: { terms: { id: mandate } }, authority: { profile } } = principal;
      const guards = [...new Set(findings.map(({ rule }) => rule))];
      const actor = actorOf({ sessionId: event.session, host: event.host });
      tryAppend(ledgerOf(principal.workspace), [{
        event: "decision",
        mandate,
        profile,
        tool: event.tool?.slice(0, 100) ?? "",
        verdict,
        guards,
        ...actor,
      }]);
    }
  };
  return { findings, settle };
}
