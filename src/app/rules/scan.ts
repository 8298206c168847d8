// A scan: the rules to read before changing some files. The command, the MCP tool and the SDK all call this.
import { scanEvidence } from "../../features/rule_stats/evidence.ts";
import { agentShells, findHost } from "../../hosts/hosts.ts";
import { type HostView, instructionFiles } from "../../hosts/loaded.ts";
import { isKnownSession, Session } from "../../repo/context.ts";
import { literalPathspecs, visibleFiles } from "../../repo/git/listing.ts";
import { type Origin, recordExposure } from "../../repo/ledger/ledger.ts";
import { isSkippedFolder } from "../../repo/path_kinds.ts";
import { ledgerOf } from "../../repo/stored_files.ts";
import { requireMigrated } from "../../repo/version_3.ts";
import { pathInWorkspace, requirePathInWorkspace, type Workspace, workspaceAround } from "../../repo/workspace.ts";
import { needsReview } from "../../rules/rule.ts";
import { whenReviewed } from "../../rules/rule_set.ts";
import { budgetOf, budgetWarnings, deliveredIds, recordScan } from "../../rules/scan/deliveries.ts";
import { failureDocument, ruleEntry, scanDocument, type View } from "../../rules/scan/document.ts";
import { summaryOf } from "../../rules/scan/guidance.ts";
import { commandMatches, fileMatches } from "../../rules/scan/matches.ts";
import { hostView, UNINSTRUCTED_SUBAGENT, withoutRepeats } from "../../rules/scan/repeats.ts";
import { selectRules } from "../../rules/scan/selection.ts";
import { loadServedRules, userLayerFields } from "../../rules/scan/user_layer.ts";
import { listFiles, lstat, realPath } from "../../system/files.ts";
import { dirname, join } from "../../system/paths.ts";

interface ScanRequest {
  /** Absolute. Files need not exist, and a folder stands for the files in it. None: the uncommitted changes. */
  paths: string[];
  /** Who is shown the rules. Without it, the ledger does not hear of the scan. */
  reader?: Origin & { via: "mcp" | "cli" };
  /** When the reader's host started this server. */
  began?: number;
  /** Only the full view holds the guidance, so after another the agent has not seen the rules. */
  view?: View;
}

export type ScanFailure = ReturnType<typeof failureDocument>;
export type ScanSuccess = ReturnType<typeof scanDocument> & Partial<ReturnType<typeof userLayerFields>>;

function filesInFolder({ root, repository, prefix }: Workspace, folder: string): string[] {
  if (repository) return visibleFiles(repository, prefix, literalPathspecs(prefix, [folder]));
  return listFiles(join(root, folder), isSkippedFolder)
    .map((name) => join(folder, name));
}

function filesAt(workspace: Workspace, path: string): string[] {
  // The user's own rules hold for a file anywhere.
  if (!workspace.isGoverned) return [pathInWorkspace(workspace, path, workspace.root) ?? path.replace(/^\//, "")];
  const inside = requirePathInWorkspace(workspace, path, workspace.root);
  const files = lstat(join(workspace.root, inside))?.isDirectory ? filesInFolder(workspace, inside) : [];
  return files.length > 0 ? files : [inside];
}

async function filesToScan(workspace: Workspace, paths: string[]): Promise<string[]> {
  if (paths.length > 0) return [...new Set(paths.flatMap((path) => filesAt(workspace, path)))];
  if (!workspace.repository) return [];
  const { uncommittedChange } = await import("../../repo/changes.ts");
  return uncommittedChange(workspace).files.map(({ path }) => path);
}

/** At the top of a repository, the files may all belong to one workspace further down. */
function ownerOf(paths: string[], asked: Workspace): Workspace {
  const owners = asked.isGoverned ? [] : paths.map((path) => workspaceAround(asked.env, dirname(path)));
  const [first] = owners;
  const isOne = first?.isGoverned && first.repository?.top === asked.root &&
    owners.every(({ root }) => root === first.root);
  return isOne ? { ...first, isReadOnly: asked.isReadOnly } : asked;
}

/** A scan knows its reader's session only where the host puts that in the environment. */
function viewOf(workspace: Workspace, { reader, began }: ScanRequest): HostView | undefined {
  const host = findHost(reader?.host);
  if (!host || !workspace.isGoverned) return undefined;
  const { env } = workspace;
  const id = agentShells(env).find((shell) => shell.host === host.id)?.session;
  const session = id && isKnownSession(workspace, id) ? new Session(workspace, { session: id }) : undefined;
  const seen = session?.seen();
  // Nothing tells a subagent's scan from its parent's.
  if (seen?.has(UNINSTRUCTED_SUBAGENT)) return undefined;
  // A server runs in the folder that its host started in. A command runs wherever the agent has gone since.
  const isAtStart = reader?.via === "mcp";
  return hostView(workspace, host, { seen, cwd: realPath(env.cwd()), isAtStart, began: session?.began() ?? began });
}

async function select(asked: Workspace, request: ScanRequest) {
  const { paths } = request;
  const workspace = ownerOf(paths, asked);
  requireMigrated(workspace);
  const files = await filesToScan(workspace, paths);
  const ruleSet = await loadServedRules(workspace, { paths: files });
  const errors = ruleSet.current.problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) return failureDocument(errors);

  const forFiles = fileMatches(ruleSet, files);
  // The uncommitted changes are on their way to a commit, and an agent without hooks has no other source for these.
  const forCommands = (paths.length > 0 ? [] : commandMatches(ruleSet))
    .filter(({ rule }) => !forFiles.some((match) => match.rule.path === rule.path));
  const view = viewOf(workspace, request);
  const loaded = view ? instructionFiles(workspace.root, files, view) : [];
  const { matches, repeated } = await withoutRepeats([...forFiles, ...forCommands], loaded);
  const evidence = workspace.isGoverned ? scanEvidence(workspace, ruleSet) : undefined;
  const selection = selectRules(
    matches.map((match) => ({ ...match, fitness: evidence?.fitnessOf(match.rule) })),
    budgetOf(workspace.env, ruleSet.config),
    whenReviewed(ruleSet.base),
  );
  return { workspace, files, ruleSet, selection, repeated, stale: evidence?.staleRules };
}

export async function scan(asked: Workspace, request: ScanRequest): Promise<ScanSuccess | ScanFailure> {
  const selected = await select(asked, request);
  if ("status" in selected) return selected;
  const { workspace, files, ruleSet, selection } = selected;
  const { problems, ignored } = ruleSet.current;
  const warnings = [
    ...(files.length === 0 ? ["No file was named, and none has changed. Name the files that you mean to edit."] : []),
    ...budgetWarnings(workspace.env),
    ...problems.map(({ path, message }) => `${path}: ${message}`),
    ...ignored.map(({ path, reason }) => `${path} is ignored: ${reason}`),
  ];
  const isShown = (request.view ?? "full") === "full";
  // A person's scan at a terminal shows the agent nothing.
  const isByAgent = request.reader?.via === "mcp" || request.reader?.host !== undefined;
  if (workspace.isGoverned && !workspace.isReadOnly && isShown && isByAgent) recordScan(workspace, selection);
  if (workspace.isGoverned && request.reader) {
    const exposure = { rules: deliveredIds(selection), via: request.reader.via, files: files.length };
    recordExposure(ledgerOf(workspace), exposure, request.reader);
  }
  return {
    ...(!workspace.isGoverned && userLayerFields(workspace, ruleSet)),
    ...scanDocument(selection, { ...selected, warnings }),
  };
}

export type ScannedRule = ReturnType<typeof ruleEntry> & { summary: string };

/** The same scan as one list, for a program. No rule that can refuse work is left out for want of tokens. */
export async function scannedRules(asked: Workspace, paths: string[]): Promise<ScannedRule[] | ScanFailure> {
  const selected = await select(asked, { paths });
  if ("status" in selected) return selected;
  const { served, omitted } = selected.selection;
  return [...served, ...omitted.filter(({ rule, reason }) => needsReview(rule) && reason === "token_budget")]
    .map((match) => ({ ...ruleEntry(match), summary: summaryOf(match.rule) }));
}
