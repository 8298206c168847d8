// The answers of `aegis_check`, cut to a size that hosts pass on. The server loads this at the first call.
import type { Target } from "../app/request.ts";
import { run } from "../app/run.ts";
import { previewAction } from "../app/session/caller.ts";
import type { Action } from "../hosts/event.ts";
import { requireMigrated } from "../repo/version_3.ts";
import type { Workspace } from "../repo/workspace.ts";
import { checkJson } from "../report/json.ts";
import { objectionsJson } from "../report/objection.ts";
import { gravestFirst } from "../report/summary.ts";
import { notGoverned } from "../rules/scan/user_layer.ts";

const NOTHING_UNCOMMITTED = "No file has uncommitted changes. To check committed work, name its files.";

/** Past about 45,000 characters hosts cut a result's middle, or show only a preview. */
const MAX_CHARACTERS = 36_000;

/** The other lists mostly repeat the findings, so they give way first. */
const FINDINGS_WEIGHT = 1 / 8;

type Fields = Record<string, unknown>;

function heaviestList(document: Fields): [string, unknown[]] | undefined {
  const weigh = ([name, list]: [string, unknown]) =>
    JSON.stringify(list).length * (name === "findings" ? FINDINGS_WEIGHT : 1);
  return Object.entries(document)
    .filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1]) && entry[1].length > 0)
    .sort((a, b) => weigh(b) - weigh(a))[0];
}

/** Shortens the document's lists from their ends. `truncated` then holds each one's full length, and `advice`. */
function fitResult(document: object, advice: string): object {
  const fitted: Fields = { ...document };
  const totals: Record<string, number> = {};
  while (JSON.stringify(fitted).length > MAX_CHARACTERS) {
    const heaviest = heaviestList(fitted);
    if (!heaviest) break;
    const [name, list] = heaviest;
    totals[name] ??= list.length;
    fitted[name] = list.slice(0, Math.floor(list.length * 0.75));
  }
  if (Object.keys(totals).length === 0) return document;
  return { truncated: { message: `This result was cut to fit. ${advice}`, totals }, ...fitted };
}

/** The document of `check --json` for these paths or, with none, for the uncommitted changes or else the branch. */
export async function checkFiles(workspace: Workspace, paths: string[]): Promise<object> {
  const target: Target = paths.length > 0 ? { kind: "files", paths } : { kind: "own" };
  const verdict = await run({ workspace }, { target });
  const isEmpty = paths.length === 0 && verdict.change.files.length === 0;
  const document = {
    workspace: workspace.root,
    ...(!workspace.isGoverned && !verdict.parts?.length && notGoverned(workspace)),
    ...checkJson({ ...verdict, findings: gravestFirst(verdict.findings) }),
    ...(isEmpty && { remark: [NOTHING_UNCOMMITTED, verdict.change.remark].filter(Boolean).join(" ") }),
  };
  return fitResult(document, "`passed` covers every finding. Fix those shown, or run `aegis check` to see them all.");
}

/** What the pre-tool hook would say of a command or an edit that has not happened. */
export async function checkAction(action: Action, workspace: Workspace): Promise<object> {
  requireMigrated(workspace);
  const document = {
    workspace: workspace.root,
    ...(!workspace.isGoverned && notGoverned(workspace)),
    ...await objectionsJson(await previewAction(action, workspace.root, workspace)),
  };
  return fitResult(document, "`verdict` covers every finding. Fix those shown, then ask again.");
}
