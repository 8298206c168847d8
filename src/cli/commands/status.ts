import { statusOf } from "../../app/status/status.ts";
import { requireGoverned } from "../../repo/inner_workspaces.ts";
import { placeNamed } from "../../repo/plan/plan.ts";
import { requireMigrated } from "../../repo/version_3.ts";
import { chooseWorkspace, judgingWorkspace } from "../../repo/workspace.ts";
import { htmlPage } from "../../report/html.ts";
import { sectionsText } from "../../report/sections.ts";
import { harmlessLine } from "../../report/style.ts";
import { type Environment, timestamp } from "../../system/environment.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { lstat, readText } from "../../system/files.ts";
import { basename, dirname, join } from "../../system/paths.ts";
import { replaceFile } from "../../system/temporary.ts";
import { defineCommand } from "../command.ts";

function writePage(env: Environment, file: string, page: string): void {
  const path = join(placeNamed(env, dirname(file)), basename(file));
  try {
    // A slip such as `--html src/app.py` must lose nothing.
    const isReplaceable = !lstat(path) || (lstat(path)?.isFile && /^$|<title>Aegis status/.test(readText(path) ?? ""));
    if (!isReplaceable) throw new Error("something else is there");
    replaceFile(path, page);
  } catch (error) {
    throw new UserError(`Cannot write ${file}: ${messageOf(error)}`, { hint: "Name another file for --html." });
  }
}

export default defineCommand({
  summary: "Show what was blocked, which rules earn their place, and what to do next",
  details: "It is a report: it exits 0 whatever it finds.",
  flags: {
    compliance: { type: "boolean", help: "Also check every file, and count the findings by rule" },
    html: { type: "string", value: "FILE", help: "Also write the report as one offline page" },
  },
  examples: ["aegis status", "aegis status --compliance --html status.html"],
  async run({ env, flags }) {
    const workspace = judgingWorkspace(chooseWorkspace(env, flags.workspace));
    requireMigrated(workspace);
    requireGoverned(workspace, "Start with `aegis init`.");
    const { sections, next } = await statusOf(workspace, flags);
    const checked_at = timestamp(env);
    if (flags.html !== undefined) {
      const heading = {
        title: `Aegis status: ${basename(workspace.root)}`,
        subtitle: `${checked_at.slice(0, 16).replace("T", " ")} UTC, from this clone's ledger`,
        figures: Object.assign({}, ...sections.map(({ figures }) => figures)),
      };
      writePage(env, flags.html, htmlPage({ ...heading, sections: [next, ...sections] }));
    }
    const head = { schema: "aegis.status/v1", workspace: workspace.root, checked_at, html: flags.html };
    return {
      json: Object.assign(head, ...[...sections, next].map(({ json }) => json)),
      text: (style) =>
        sectionsText([...sections, next], style) + (flags.html ? `\n\nWrote ${harmlessLine(flags.html)}` : ""),
    };
  },
});
