// The uses of `aegis check` that give no verdict.
import { planBaseline } from "../../app/baseline.ts";
import { changeToJudge, run } from "../../app/run.ts";
import { requireMigrated } from "../../repo/version_3.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { cardOf, cardText } from "../../report/card.ts";
import { harmlessLine } from "../../report/style.ts";
import { checkedPaths } from "../../report/summary.ts";
import { plural } from "../../system/text.ts";
import { carryOut } from "../carry_out.ts";
import type { Reply } from "../command.ts";
import { type CheckInvocation, requestOf } from "./flags.ts";

export async function showFiles(workspace: Workspace, invocation: CheckInvocation): Promise<Reply> {
  const change = await changeToJudge({ workspace }, requestOf(workspace, invocation));
  const files = checkedPaths({ change });
  return {
    json: { dry_run: true, mode: change.label, repo_root: change.workspace.root, files },
    text: () =>
      [...files, `Would check ${plural(files.length, "file")} (${change.label}).`].map(harmlessLine).join("\n"),
  };
}

/** The flag itself asks for the write, so there is no question. */
export async function updateBaseline(workspace: Workspace, invocation: CheckInvocation): Promise<Reply> {
  const { flags } = invocation;
  const plan = await planBaseline(
    workspace,
    flags["write-baseline"] ? "write" : "prune",
    requestOf(workspace, invocation),
  );
  return carryOut(plan, { ...invocation, flags: { ...flags, yes: true } });
}

export async function showCard(workspace: Workspace, invocation: CheckInvocation): Promise<Reply> {
  requireMigrated(workspace);
  const card = cardOf(await run({ workspace }, requestOf(workspace, invocation)));
  return { json: card, text: (style) => cardText(card, style) };
}
