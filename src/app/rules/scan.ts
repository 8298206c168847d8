// A scan: the rules to read before changing some files. The command, the MCP tool and the SDK all call this.
import { scanEvidence } from "../../features/rule_stats/evidence.ts";
import { literalPathspecs, visibleFiles } from "../../repo/git/listing.ts";
import { type Origin, recordExposure } from "../../repo/ledger/ledger.ts";
import { isSkippedFolder } from "../../repo/path_kinds.ts";
import { ledgerOf } from "../../repo/stored_files.ts";
import { requireMigrated } from "../../repo/version_3.ts";
import { pathInWorkspace, requirePathInWorkspace, type Workspace, workspaceAround } from "../../repo/workspace.ts";
import { budgetOf, budgetWarnings, deliveredIds, recordScan } from "../../rules/scan/deliveries.ts";
import { failureDocument, scanDocument } from "../../rules/scan/document.ts";
import { selectRules } from "../../rules/scan/selection.ts";
import { loadServedRules, userLayerFields } from "../../rules/scan/user_layer.ts";
import { listFiles, lstat } from "../../system/files.ts";
import { dirname, join } from "../../system/paths.ts";

interface ScanRequest {
  /** Absolute. Files need not exist, and a folder stands for the files in it. None: the uncommitted changes. */
  paths: string[];
  /** Who is shown the rules. Without it, the ledger does not hear of the scan. */
  reader?: Origin & { via: "mcp" | "cli" };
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

export async function scan(asked: Workspace, request: ScanRequest): Promise<ScanSuccess | ScanFailure> {
  const workspace = ownerOf(request.paths, asked);
  requireMigrated(workspace);
  const files = await filesToScan(workspace, request.paths);
  const ruleSet = await loadServedRules(workspace, { paths: files });
  const { problems, ignored } = ruleSet.current;
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) return failureDocument(errors);

  const warnings = [
    ...(files.length === 0 ? ["No file was named, and none has changed. Name the files that you mean to edit."] : []),
    ...budgetWarnings(workspace.env),
    ...problems.map(({ path, message }) => `${path}: ${message}`),
    ...ignored.map(({ path, reason }) => `${path} is ignored: ${reason}`),
  ];
  const evidence = workspace.isGoverned ? scanEvidence(workspace, ruleSet) : undefined;
  const selection = selectRules(ruleSet, files, {
    budget: budgetOf(workspace.env, ruleSet.config),
    fitnessOf: evidence?.fitnessOf,
  });
  if (workspace.isGoverned && !workspace.isReadOnly) recordScan(workspace, selection);
  if (workspace.isGoverned && request.reader) {
    const exposure = { rules: deliveredIds(selection), via: request.reader.via, files: files.length };
    recordExposure(ledgerOf(workspace), exposure, request.reader);
  }
  return {
    ...(!workspace.isGoverned && userLayerFields(workspace, ruleSet)),
    ...scanDocument(selection, { ruleSet, files, warnings, stale: evidence?.staleRules }),
  };
}
