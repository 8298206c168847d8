// How a workspace of the Python product's version 3 is recognised: by rules that stand where only that version read
// them. Names alone decide, so the disk, the index and a commit get the same answer. Warm hooks never look: the cached
// rule set holds it.
import { UserError } from "../system/errors.ts";
import { listFolder, lstat } from "../system/files.ts";
import { basename } from "../system/paths.ts";
import { shellWord } from "../system/text.ts";
import { type Finding, problemAt } from "./finding.ts";
import { isTestOrFixture } from "./path_kinds.ts";
import { CONFIG_PATH, RULES_FOLDER } from "./stored_files.ts";
import type { Tree, Version } from "./tree.ts";
import { canBeWorkspace, SOMA_RULE_FOLDERS, type Workspace, workspaceFolderOf } from "./workspace.ts";

/** The folders of the old types, and those that they became. */
const RENAMED_FOLDERS = new Map([
  ["walls", "invariants"],
  ["membranes", "boundaries"],
  ["vacuoles", "traps"],
  ["chloroplasts", "personas"],
  ["plasmodesmata", "contracts"],
]);

const RULE_PATH = /^(\.aegis\/rules|\.soma\/rules|\.soma\/cells)\/(.+)$/s;
const MOVE_BY_HAND = "If it is a rule, move it to a type's folder in .aegis/rules/ as ID.md, and set its type.";
const NEXT_STEP = "Run `aegis migrate` to see the plan, then `aegis migrate --apply`, and commit all that it changes.";

/** For a type or its folder. */
export function isOldType(name: unknown): boolean {
  return RENAMED_FOLDERS.has(`${name}s`) || RENAMED_FOLDERS.has(`${name}`);
}

/** Where the rules of a folder belong. Its name may be old or new, singular or plural. */
export function successorOf(folder: string): string | undefined {
  const name = folder === "boundary" ? "boundaries" : folder;
  const known = [...RENAMED_FOLDERS.keys(), ...RENAMED_FOLDERS.values(), "gates"]
    .find((plural) => plural === name || plural === `${name}s`);
  return known && (RENAMED_FOLDERS.get(known) ?? known);
}

/** Whether only version 3 kept rules there. The path is relative to the workspace root. */
export function isOldPlace(path: string): boolean {
  const [, root, rest = ""] = RULE_PATH.exec(path) ?? [];
  return root === RULES_FOLDER ? isOldType(rest.split("/")[0]) : root !== undefined;
}

/** Old rules among a project's tests are data. `folder` is the one that holds their `.aegis/`. */
export function isOldFixture(folder: string, path: string): boolean {
  return folder !== "" && path.startsWith(folder) && isOldPlace(path.slice(folder.length)) &&
    isTestOrFixture(`${folder}file`);
}

/** What a migration does with one file of a rules folder, old or new. */
export interface RuleMove {
  from: Version;
  /** Its place today, if its type is known. */
  to?: string;
  /** Why it cannot go there. */
  obstacle?: { message: string; help: string };
  /** The rule that has its id. */
  rival?: string;
  /** The package that it belongs to, from whose folder `to` is taken. */
  folder?: string;
}

function whyNotMoved({ source, mode }: Version, folders: string[], name: string): string | undefined {
  if (!source) return mode === "folder" ? "it cannot be listed" : "it is a link or a submodule";
  if (folders.some((folder) => folder.startsWith("."))) return "it is in a hidden folder";
  if (folders.length === 0) return "it is not in a type's folder";
  if (!successorOf(folders[0] ?? "")) return "its type is unknown";
  if (folders.length > 1) return `it is nested below ${folders[0]}/`;
  if (name.startsWith(".")) return "its name starts with a dot";
  return name.endsWith(".md") ? undefined : "its name does not end in .md";
}

function moveOf(from: Version): RuleMove[] {
  const [, root, rest = ""] = RULE_PATH.exec(from.path) ?? [];
  const folders = rest.split("/");
  const name = folders.pop() ?? "";
  const isArchived = root === RULES_FOLDER && folders[0]?.startsWith(".");
  if (!root || isArchived || /^(README\.md|manifest\.json|\.[^.]*)$/.test(name)) return [];
  const successor = successorOf(folders[0] ?? name);
  const message = whyNotMoved(from, folders, name);
  const to = successor && `${RULES_FOLDER}/${successor}/${name}`;
  return [{ from, to, obstacle: message ? { message, help: MOVE_BY_HAND } : undefined }];
}

/** Of two rules with one id, the one that is in place keeps it, and else the one that blocks. */
export function ruleMoves(files: Version[]): RuleMove[] {
  const rank = ({ from, to = "" }: RuleMove) => from.path === to ? 0 : /\/(invariants|gates)\//.test(to) ? 1 : 2;
  const homes = new Map<string, string>();
  return files.flatMap(moveOf).sort((a, b) => rank(a) - rank(b)).map((move) => {
    const { from, to } = move;
    if (!to || (move.obstacle && from.path !== to)) return move;
    // Some file systems take names that differ in case for one.
    const id = basename(to).toLowerCase();
    const rival = from.path === to ? undefined : homes.get(id);
    if (!rival) homes.set(id, to);
    const obstacle = { message: `${rival} has the same id`, help: "Merge or rename them, then migrate again." };
    return rival ? { ...move, rival, obstacle } : move;
  });
}

/** Not what is hidden, nor a backup or a picture. */
function mayBeRule({ from: { path, source } }: RuleMove): boolean {
  return !path.includes("/.") && (!source || /\.(md|markdown|ya?ml)$/i.test(path));
}

function oldRules(files: Version[]): RuleMove[] {
  return ruleMoves(files).filter((move) => isOldPlace(move.from.path) && mayBeRule(move));
}

/** The old rules that a migration leaves to a person. */
export function leftRules(files: Version[]): RuleMove[] {
  return oldRules(files).filter(({ obstacle }) => obstacle);
}

/** What it leaves in today's rules folder. In a version 3 workspace these were rules too. */
export function strayRules(files: Version[]): RuleMove[] {
  return ruleMoves(files).filter((move) => move.obstacle && !isOldPlace(move.from.path) && mayBeRule(move));
}

/** Of the folders further down, each of which is migrated by itself. */
export function oldRulesOfPackages(files: Version[]): RuleMove[] {
  return files.flatMap((from) => {
    const folder = workspaceFolderOf(from.path);
    if (!folder || isOldFixture(folder, from.path)) return [];
    const obstacle = {
      message: `it belongs to ${folder}`,
      help: `Run \`aegis migrate --workspace ${shellWord(folder)}\`.`,
    };
    return oldRules([{ ...from, path: from.path.slice(folder.length) }]).map(({ to }) => (
      { from, to, obstacle, folder }
    ));
  });
}

export function holdsConfig(files: Version[]): boolean {
  return files.some(({ path }) => path === CONFIG_PATH);
}

/** A rule that shows the workspace to be of version 3. A migration writes the config, whatever it has to leave. */
export function unmigratedRule(files: Version[]): string | undefined {
  const hasConfig = holdsConfig(files);
  return oldRules(files).find(({ to, obstacle }) => to && (!obstacle || !hasConfig))?.from.path;
}

/** What the functions above need of a tree. A large repository is spared a second listing of all its files. */
export function filesInTree(tree: Tree): Version[] {
  const { workspace } = tree;
  const soma = tree.seenFrom({ ...workspace, root: `${workspace.root}/.soma`, prefix: `${workspace.prefix}.soma/` });
  return [...tree.versions(".aegis"), ...soma.versions().map((one) => ({ ...one, path: `.soma/${one.path}` }))];
}

/** The same of the disk, ignored files too. No link is followed. `visit` is told of each path that is looked at. */
export function filesOnDisk({ env, root }: Workspace, visit: (file: string) => void = () => {}): Version[] {
  const below = (path: string): Version[] => {
    const file = `${root}/${path}`;
    try {
      const info = lstat(file);
      if (!info?.isFile) visit(file);
      if (info?.isDirectory) return listFolder(file).flatMap(({ name }) => below(`${path}/${name}`));
      if (info?.isFile) return [{ path, mode: "file", source: { file } }];
      return info ? [{ path, mode: "link" }] : [];
    } catch {
      return [{ path, mode: "folder" }];
    }
  };
  if (!canBeWorkspace(env, root)) return [];
  visit(`${root}/.soma`);
  const isReal = (path: string) => lstat(`${root}/${path.split("/")[0]}`)?.isDirectory;
  return [CONFIG_PATH, RULES_FOLDER, ...SOMA_RULE_FOLDERS].filter(isReal).flatMap(below);
}

/** An error for a version 3 workspace. In a migrated one, a warning for each rule that was left. */
export function migrationProblems(files: Version[]): Finding[] {
  const path = unmigratedRule(files);
  if (path) {
    const message = "This is a version 3 workspace, which cannot be checked until it has migrated";
    const help = `${NEXT_STEP} If another branch has migrated already, merge that instead.`;
    return [{ ...problemAt({ severity: "error", check: "migration", path, message, help }), rule: "migration" }];
  }
  return leftRules(files).map(leftRuleProblem);
}

export function leftRuleProblem({ from, obstacle }: RuleMove): Finding {
  return problemAt({
    severity: "warning",
    check: "migration",
    path: from.path,
    message: `This version 3 rule is not enforced, and \`aegis migrate\` cannot move it: ${obstacle?.message}`,
    help: obstacle?.help ?? MOVE_BY_HAND,
  });
}

/** For answers that would be wrong without the old rules and evidence. */
export function requireMigrated(workspace: Workspace): void {
  const path = unmigratedRule(filesOnDisk(workspace));
  if (!path) return;
  throw new UserError(`This is a version 3 workspace: it holds ${path}`, {
    reason: "needs_migration",
    hint: NEXT_STEP,
  });
}
