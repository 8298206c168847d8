// After a tool has run: brings the rules for what it read, and checks what a command wrote.
import { creditScans, deliver } from "../../features/agent_loop/delivery.ts";
import { principalsFrom } from "../../features/agent_loop/mandate/principals.ts";
import { brokenRulesNotice, inheritedNotice } from "../../features/agent_loop/notices.ts";
import type { OwnWork } from "../../features/agent_loop/own_work.ts";
import { WorkRecord } from "../../features/agent_loop/work_record.ts";
import type { Principal } from "../../features/policy/mandates/principal.ts";
import { requiresRuns } from "../../features/shell_guard/command_rules.ts";
import type { ShellAction } from "../../features/shell_guard/judge.ts";
import type { Action, Decision, HostEvent, Wire } from "../../hosts/event.ts";
import { Session } from "../../repo/context.ts";
import { pathInWorkspace, type Workspace, workspaceAround } from "../../repo/workspace.ts";
import { objectionsText, paragraphs, strongestEffect, withoutInherited } from "../../report/objection.ts";
import { loadRuleSet } from "../../rules/load.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { realPath } from "../../system/files.ts";
import { dirname, resolve } from "../../system/paths.ts";
import { byteLength } from "../../system/text.ts";

/** When a session's first hook is the one after a command, the command's own start is unknown. */
const UNSEEN_COMMAND_MS = 2 * 60 * 1000;
const MAX_READ_FILES = 20;

const READERS = "cat|sed|head|tail|nl|bat|less|more|awk|type|get-content|gc";
/** A reader with an operand. Most lines have none, and are spared the parser. */
const MAY_PRINT_FILE = new RegExp(`\\b(?:${READERS})\\s+(?:-\\S*\\s+)*[^-\\s]`, "i");
const READER = new RegExp(`^(?:${READERS})$`, "i");

/** A word of a command may be anything: too long for a name, or a place that the user may not enter. */
function isFile(path: string): boolean {
  try {
    return Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}

/** Some hosts read files only through the shell. A guess is enough here: the edit's own hook misses nothing. */
async function filesPrintedBy(action: ShellAction, cwd: string, home: Workspace): Promise<string[]> {
  const command = action.command.slice(0, 4000);
  if (!MAY_PRINT_FILE.test(command)) return [];
  const { readCommand } = await import("../../features/shell_guard/judge.ts");
  const { invocations } = await readCommand({ ...action, command }, cwd, home);
  const operands = invocations.filter(({ program, runsOn }) => READER.test(program) && !runsOn)
    .flatMap(({ args, cwd: folder = cwd }) => args.map(({ text }) => ({ text, folder })))
    .filter(({ text }) => !text.startsWith("-")).slice(0, MAX_READ_FILES);
  // Some hosts report the folder where the line's `cd` left the shell, not the one where it began.
  const files = operands.flatMap(({ text, folder }) => [resolve(folder, text), resolve(cwd, text)].find(isFile) ?? []);
  return [...new Set(files)];
}

/** A host that takes no context before an edit gets the advisory rules after it. */
async function namedPaths(action: Action | undefined, cwd: string, home: Workspace): Promise<string[]> {
  if (action?.kind === "read") return action.paths;
  if (action?.kind === "edit") return action.edits.flatMap((edit) => "path" in edit ? edit.path : []);
  return action?.kind === "shell" ? await filesPrintedBy(action, cwd, home) : [];
}

async function commandReport(record: WorkRecord, ruleSet: RuleSet, { fresh }: OwnWork): Promise<string | undefined> {
  if (fresh.length === 0) return undefined;
  const { ownFindings } = await import("./own_findings.ts");
  const found = await ownFindings(record, ruleSet, { files: fresh, moment: "shell" });
  const notice = ruleSet.config.observe ? undefined : inheritedNotice(record.session, found);
  const findings = withoutInherited(found)
    .filter(({ severity, fingerprint = "" }) => severity === "error" || !record.reported.has(fingerprint));
  if (findings.length === 0) return notice;
  record.add({ reported: findings.flatMap(({ fingerprint }) => fingerprint ?? []) });
  const lead = strongestEffect(findings) === "deny"
    ? "Aegis: that command left files breaking the rules. Fix them now, or the commit will be refused."
    : "Aegis warns about files that this command changed.";
  return paragraphs(lead, await objectionsText(findings), notice);
}

interface Aftermath {
  ruleSet: RuleSet;
  /** The files that a command changed, and what the agent must hear of them. */
  changed: string[];
  report?: string;
}

async function afterCommand(session: Session, command: ShellAction, cwd: string, read: string[]): Promise<Aftermath> {
  const { workspace } = session;
  const record = new WorkRecord(session);
  // Both bring git with them, which the hook after a read does not need.
  const [{ lookAtWork }, { pathsOf }] = await Promise.all([
    import("../../features/agent_loop/own_work.ts"),
    import("../../repo/change.ts"),
  ]);
  const work = lookAtWork(record, session.isNew ? UNSEEN_COMMAND_MS : 0);
  const ruleSet = await loadRuleSet(workspace, { paths: [...read, ...pathsOf({ files: work.fresh })] });
  if (command.exitCode !== undefined && requiresRuns(ruleSet)) {
    const { recordCommand } = await import("../../features/shell_guard/required_runs/required_runs.ts");
    await recordCommand(command, { cwd, workspace, ruleSet });
  }
  return { ruleSet, report: await commandReport(record, ruleSet, work), changed: work.fresh.map(({ path }) => path) };
}

/** A mandate learns of a read or a failure wherever it happens. `changed` is absolute. */
async function tellMandates(
  principals: Principal[],
  event: HostEvent,
  { wire, named, changed = [] }: { wire: Wire; named: string[]; changed?: string[] },
): Promise<Pick<Decision, "text" | "result">> {
  if (principals.length === 0) return {};
  const isEdit = event.action?.kind === "edit";
  const read = isEdit ? [] : named.map((path) => realPath(resolve(event.cwd, path)));
  const { afterToolUnder } = await import("../../features/agent_loop/mandate/after.ts");
  const screen = async () => {
    const { screenResult } = await import("../../features/agent_loop/screening.ts");
    return await screenResult(principals, event, { wire, read });
  };
  // An edit's result repeats what the agent wrote.
  const { text, result } = isEdit || event.result === undefined ? {} : await screen();
  const told = [text];
  for (const principal of principals) told.push(await afterToolUnder(principal, event, { read, changed }));
  return { text: paragraphs(...told), result };
}

export async function afterTool(event: HostEvent, wire: Wire, home: Workspace): Promise<Decision> {
  const { action, cwd } = event;
  const named = await namedPaths(action, cwd, home);
  const [first] = named;
  const workspace = first && action?.kind !== "shell" ? workspaceAround(home.env, dirname(resolve(cwd, first))) : home;
  if (!workspace.isGoverned) {
    return { verdict: "pass", ...await tellMandates(await principalsFrom(event, home), event, { wire, named }) };
  }
  const session = new Session(workspace, event);
  const inside = named.flatMap((path) => pathInWorkspace(workspace, path, cwd) ?? []);
  const { ruleSet, changed, report }: Aftermath = action?.kind === "shell"
    ? await afterCommand(session, action, cwd, inside)
    : { ruleSet: await loadRuleSet(workspace, { paths: inside }), changed: [] };
  const paths = [...inside, ...changed];
  creditScans(session, ruleSet);
  const principals = await principalsFrom(event, home, { workspace, ruleSet });
  const byPolicy = await tellMandates(principals, event, {
    wire,
    named,
    changed: changed.map((path) => `${workspace.root}/${path}`),
  });
  if (!wire.carriesContext.includes("post-tool")) return { verdict: "pass" };

  const told = paragraphs(byPolicy.text, brokenRulesNotice(session, ruleSet), report);
  const room = wire.maxContextBytes - byteLength(told ?? "");
  const rules = room > wire.maxContextBytes / 3
    ? await deliver(session, ruleSet, { event, wire, paths, maxBytes: room })
    : undefined;
  return { verdict: "pass", text: paragraphs(told, rules?.text), result: byPolicy.result };
}
