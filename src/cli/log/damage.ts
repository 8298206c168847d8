import { ledgerFile } from "../../ledger/ledger.ts";
import type { Damage } from "../../ledger/verify.ts";
import { harmlessLine, type Style } from "../../report/style.ts";
import { checkpointFiles } from "../../workspace/checkpoints.ts";
import { ledgerOf } from "../../workspace/state.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export function damageText(workspace: Workspace, problems: Damage[], style: Style): string {
  const isOnlyTheKey = problems.every(({ kind }) => kind === "bad_checkpoint");
  const files = [...isOnlyTheKey ? [] : [ledgerFile(ledgerOf(workspace))], ...checkpointFiles(workspace)];
  return [
    ...problems.map(({ message }) => `${style.red("error")} ${harmlessLine(message)}`),
    `${style.cyan("fix:")} Restore the ${isOnlyTheKey ? "key" : "ledger"} from a backup, or start anew by moving away:`,
    ...files.map((file) => `  ${harmlessLine(file)}`),
  ].join("\n");
}
