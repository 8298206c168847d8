// After a tool has run: brings the rules for what it read, and checks what a command wrote.
import { creditScans, deliver } from "../../features/agent_loop/delivery.ts";
import { principalsFrom } from "../../features/agent_loop/mandate/principals.ts";
import { brokenRulesNotice } from "../../features/agent_loop/notices.ts";
import { canWrite } from "../../features/agent_loop/writing_calls.ts";
import type { Principal } from "../../features/policy/mandates/principal.ts";
import { requiresRuns } from "../../features/shell_guard/command_rules.ts";
import type { ShellAction } from "../../features/shell_guard/judge.ts";
import type { Action, Decision, HostEvent, Wire } from "../../hosts/event.ts";
import { Session } from "../../repo/context.ts";
import { innermostWorkspace, pathInWorkspace, type Workspace } from "../../repo/workspace.ts";
import { paragraphs } from "../../report/objection.ts";
import { IN_PART, UNCHECKED } from "../../system/faults.ts";
import { realPath } from "../../system/files.ts";
import { dirname, resolve } from "../../system/paths.ts";
import { byteLength } from "../../system/text.ts";
import type { Aftermath } from "./aftermath.ts";
import type { Scene } from "./scene.ts";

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

interface Call {
  event: HostEvent;
  wire: Wire;
  scene: Scene;
  home: Workspace;
  /** The one that holds what it named. */
  workspace: Workspace;
  named: string[];
}

async function reply({ event, wire, scene, home, workspace, named }: Call, aftermath: Aftermath): Promise<Decision> {
  const { action, cwd } = event;
  const { report, notice } = aftermath;
  if (!workspace.isGoverned) {
    const { text, result } = await tellMandates(await principalsFrom(event, home), event, { wire, named });
    return { verdict: "pass", text: paragraphs(text, report), result, notice };
  }
  const session = new Session(workspace, event);
  const paths = [...named, ...aftermath.changed].flatMap((path) => pathInWorkspace(workspace, path, cwd) ?? []);
  const ruleSet = await scene.rulesOf(workspace, paths);
  if (workspace === home && action?.kind === "shell" && action.exitCode !== undefined && requiresRuns(ruleSet)) {
    const { recordCommand } = await import("../../features/shell_guard/required_runs/required_runs.ts");
    await recordCommand(action, { cwd, workspace, ruleSet });
  }
  creditScans(session, ruleSet);
  const principals = await principalsFrom(event, home, { workspace, ruleSet });
  const byPolicy = await tellMandates(principals, event, { wire, named, changed: aftermath.changed });
  if (!wire.carriesContext.includes("post-tool")) return { verdict: "pass", notice };

  const told = paragraphs(byPolicy.text, brokenRulesNotice(session, ruleSet), report);
  const room = wire.maxContextBytes - byteLength(told ?? "");
  const rules = room > wire.maxContextBytes / 3
    ? await deliver(session, ruleSet, { event, wire, paths, maxBytes: room, isAway: scene.isAway(workspace) })
    : undefined;
  return { verdict: "pass", text: paragraphs(told, rules?.text), result: byPolicy.result, notice };
}

export async function afterTool(event: HostEvent, wire: Wire, scene: Scene): Promise<Decision> {
  const { faults, locator } = scene;
  const home = await scene.home();
  const aftermath: Aftermath = canWrite(event) &&
      await faults.spare(UNCHECKED, async () => (await import("./aftermath.ts")).aftermathOf(event, scene)) ||
    { changed: [] };
  const named = await faults.spare(IN_PART, () => namedPaths(event.action, event.cwd, home)) ?? [];
  const folder = named[0] && event.action?.kind !== "shell" ? dirname(resolve(event.cwd, named[0])) : undefined;
  await locator.visit([folder]);
  const [entered] = folder || home.isGoverned
    ? []
    : await locator.entered(scene.cwd, [...named, ...aftermath.changed].map(dirname));
  const workspace = folder ? locator.around(folder)[0] ?? innermostWorkspace(scene.env, folder) : entered ?? home;
  const call = { event, wire, scene, home, workspace, named };
  return await faults.spare(IN_PART, () => reply(call, aftermath)) ??
    { verdict: "pass", text: aftermath.report, notice: aftermath.notice };
}
