import { type Point, savedPoints } from "../../features/record/points.ts";
import { LIMITS, rootsRecorded, Store, workspaceOfRecord } from "../../features/record/store.ts";
import { planUndo, restorePoints } from "../../features/record/undo.ts";
import { chooseWorkspace, isSameProject, requirePathInWorkspace, type Workspace } from "../../repo/workspace.ts";
import { harmlessLine, table } from "../../report/style.ts";
import type { Environment } from "../../system/environment.ts";
import { UserError } from "../../system/errors.ts";
import { realPath, stat } from "../../system/files.ts";
import { below, dirname, resolve } from "../../system/paths.ts";
import { cutTo, firstFew, plural, shellWord } from "../../system/text.ts";
import { carryOut } from "../carry_out.ts";
import { defineCommand, type Reply, WRITE_FLAGS } from "../command.ts";

const MAX_LISTED = 20;
const REACHED = { present: "the present", next_record: "the next record", while_running: "a later record" };

/** By its record, since the folder or its `.git` may be gone. */
function recordedWorkspace(env: Environment, named: string | undefined): Workspace {
  const folder = realPath(named?.startsWith("/") ? named : resolve(env.cwd(), named ?? "."));
  const [root] = rootsRecorded(env).filter((one) => below(one, folder) !== undefined).sort().reverse();
  if (root && !stat(folder)) return workspaceOfRecord(env, root);
  const chosen = chooseWorkspace(env, named);
  const isOuter = root !== undefined && chosen.isGoverned && below(root, chosen.root);
  return root && !isOuter ? workspaceOfRecord(env, root) : chosen;
}

function ago(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 120) return `${plural(minutes, "minute")} ago`;
  return `${
    minutes < 48 * 60 ? plural(Math.floor(minutes / 60), "hour") : plural(Math.floor(minutes / 1440), "day")
  } ago`;
}

/** A submodule or a nested clone has a record of its own, and the call that is meant may be there. */
function requireNoneLaterWithin({ env, root }: Workspace, point: Point | undefined): void {
  const isLater = ({ time, isAfterCall }: Point) => !isAfterCall && time > (point?.ended ?? 0);
  const inner = rootsRecorded(env).filter((one) => below(root, one))
    .find((one) => savedPoints(new Store(workspaceOfRecord(env, one))).some(isLater));
  if (!inner) return;
  throw new UserError(`The last call changed only ${inner}, which has a record of its own`, {
    reason: "no_such_point",
    hint: `Run \`aegis undo --last --workspace ${shellWord(inner)}\`, or name an ID that \`aegis undo\` lists here.`,
  });
}

/** The folder may have been renamed, or the call made in another work tree. */
function noneText(workspace: Workspace): string {
  const { env, root } = workspace;
  const isNear = (one: string) =>
    below(root, one) ||
    (stat(one) ? isSameProject(workspace, workspaceOfRecord(env, one)) : dirname(one) === dirname(root));
  const inner = rootsRecorded(env).filter((one) => one !== root && isNear(one));
  const elsewhere = inner.map((one) =>
    `\n\`aegis undo --workspace ${harmlessLine(shellWord(one))}\` lists that folder's.`
  );
  return `No agent's call has changed ${
    harmlessLine(root)
  } in the last ${LIMITS.days} days, as far as Aegis's hooks saw.` +
    elsewhere.join("");
}

function listing(workspace: Workspace, points: Point[]): Reply {
  const rows = points.slice(0, MAX_LISTED).map(({ name, time, call, changes, reach }) =>
    [
      name,
      ago(workspace.env.now() - time),
      cutTo(call, 50),
      firstFew(changes.map(({ path }) => path), 3) + (reach ? ` (compared with ${REACHED[reach]})` : ""),
    ].map(harmlessLine)
  );
  const more = points.length > MAX_LISTED ? `\n... and ${points.length - MAX_LISTED} more, which --json lists.` : "";
  return {
    json: {
      workspace: workspace.root,
      points: points.map(({ name, time, call, changes, reach }) => ({
        id: name,
        time: new Date(time).toISOString(),
        call,
        files: changes.map(({ path }) => path),
        compared_with: reach ?? "end_of_call",
      })),
    },
    text: () => rows.length > 0 ? table(rows) + more : noneText(workspace),
  };
}

export default defineCommand({
  summary: "Bring back the files that an agent's call changed",
  details:
    "Without ID or --last, the restore points are listed. With one, a plan is shown, and what that call changed\n" +
    "is restored: all of it, or only PATH. An undo is a restore point too. Exits 1 if a file could not be restored.",
  operands: "[ID] [PATH...]",
  flags: { last: { type: "boolean", help: "The last call that changed something, in place of ID" }, ...WRITE_FLAGS },
  examples: ["aegis undo", "aegis undo --last", "aegis undo 3fa9c1 src/app.py"],
  async run(input) {
    const { env, flags, operands } = input;
    const workspace = recordedWorkspace(env, flags.workspace);
    const store = new Store(workspace);
    const points = stat(store.folder) ? await store.locked(() => restorePoints(store)) : [];
    const [id] = flags.last ? [] : operands;
    if (!flags.last && id === undefined) return listing(workspace, points);
    const point = points.find(({ name, isAfterCall }) => flags.last ? !isAfterCall : name === id);
    if (flags.last) requireNoneLaterWithin(workspace, point);
    if (!point) {
      throw new UserError(`${workspace.root} has no restore point${flags.last ? "" : ` called ${id}`}`, {
        reason: "no_such_point",
        hint: `\`aegis undo\` lists those of the last ${LIMITS.days} days.`,
      });
    }
    const from = flags.workspace && below(workspace.root, realPath(env.cwd())) === undefined ? workspace.root : ".";
    const paths = operands.slice(flags.last ? 0 : 1)
      .map((path) => requirePathInWorkspace(workspace, path, resolve(env.cwd(), from)));
    const { plan, redo } = await store.locked(() => planUndo(store, point, paths));
    plan.inform(`This undoes \`${point.call}\`, which ran ${ago(env.now() - point.time)}.`);
    const reply = carryOut(plan, input, `\`aegis undo ${redo}\` takes this back.`);
    const isWhole = plan.notes.every(({ severity }) => severity !== "warning");
    return { ...reply, exitCode: reply.exitCode || (isWhole ? 0 : 1) };
  },
});
