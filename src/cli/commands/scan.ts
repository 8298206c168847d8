import { scan, type ScanFailure, type ScanSuccess } from "../../app/rules/scan.ts";
import { agentShells } from "../../hosts/hosts.ts";
import { chooseWorkspace, judgingWorkspace } from "../../repo/workspace.ts";
import { harmless, harmlessLine, type Style } from "../../report/style.ts";
import { inView, type View, VIEWS } from "../../rules/scan/document.ts";
import { realPath } from "../../system/files.ts";
import { below, resolve } from "../../system/paths.ts";
import { defineCommand } from "../command.ts";

function failureText({ error, rule_errors }: ScanFailure, style: Style): string {
  const entries = rule_errors.map(({ path, line, error, help }) =>
    `${style.bold(harmlessLine(line ? `${path}:${line}` : path))} ${style.red("error")} ${harmless(error)}\n` +
    `  ${style.cyan("fix:")} ${harmless(help)}`
  );
  return [...entries, harmless(error)].join("\n\n");
}

function rulesText(result: ScanSuccess, view: View, style: Style): string {
  if (view === "full") return harmless(result.guidance).replace(/^## .*/gm, style.bold);
  const rules = [...result.relevant_rules, ...result.omitted_mandatory];
  return rules.map(({ name, type }) => harmlessLine(view === "ids" ? name : `${name} (${type})`)).join("\n");
}

export default defineCommand({
  summary: "Show the rules to read before changing some files",
  details:
    "Files need not exist yet, and a folder stands for the files in it. With no file, the uncommitted changes\n" +
    "are scanned. Exits 1 when a rule cannot load.",
  operands: "[FILE...]",
  flags: { view: { type: "string", choices: VIEWS, help: "How much to show (default: full)" } },
  examples: ["aegis scan src/app.py", "aegis scan --json --view ids"],

  async run({ env, flags, operands, terminal }) {
    const workspace = judgingWorkspace(chooseWorkspace(env, flags.workspace));
    const here = realPath(env.cwd());
    const from = below(workspace.root, here) === undefined ? workspace.root : here;
    const [shell] = agentShells(env);
    const result = await scan(workspace, {
      paths: operands.map((path) => resolve(from, path)),
      reader: { via: "cli", sessionId: shell?.session, host: shell?.host },
      view: flags.view,
    });
    if (result.status === "FAIL") return { exitCode: 1, json: result, text: (style) => failureText(result, style) };

    const warnings = [...(result.message ? [result.message] : []), ...result.warnings ?? []];
    for (const warning of flags.json ? [] : warnings) {
      terminal.warn(`${terminal.style("stderr").yellow("warning:")} ${harmlessLine(warning)}`);
    }
    return { json: inView(result, flags.view), text: (style) => rulesText(result, flags.view ?? "full", style) };
  },
});
