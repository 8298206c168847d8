// The rules and settings that one tree holds. Parsing is the dear part, so the same texts are never parsed twice.
import { readCache, writeCache } from "../repo/cache.ts";
import { type Content, readContent, withContents } from "../repo/content.ts";
import { indexEntries } from "../repo/git/listing.ts";
import { promisorOf } from "../repo/git/run.ts";
import { BASELINE_PATH, CONFIG_PATH, POLICY_PATH, RULES_FOLDER } from "../repo/stored_files.ts";
import { type ContentSource, listingOf, Tree, type Version } from "../repo/tree.ts";
import { filesInTree, unmigratedRule } from "../repo/version_3.ts";
import type { Workspace } from "../repo/workspace.ts";
import { memoized } from "../system/collections.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { listFolder, lstat } from "../system/files.ts";
import { sha256Hex } from "../system/hash.ts";
import { staleStamp, type Stamp, stamp } from "../system/stamps.ts";
import type { DecodedText } from "../system/text.ts";
import type { ParsedRules } from "./parse.ts";
import { mayHoldRule, packageOfRuleFile } from "./rule.ts";

/** Why a file's text cannot be had. */
interface Unreadable {
  message: string;
  help: string;
}

/** The rule files and the settings, by workspace-relative path. */
export type RuleTexts = Map<string, DecodedText | Unreadable>;

export interface TreeRules extends ParsedRules {
  tree: Tree;
  /** Empty where the tree has neither a rule nor a setting. */
  texts: RuleTexts;
  baseline: ContentSource | undefined;
}

export interface ReadOptions {
  /** False neither reads nor writes what earlier runs have parsed. */
  cache?: boolean;
  /** Package folders whose rules are not read. */
  leftOut?: string[];
}

const SETTINGS = [CONFIG_PATH, POLICY_PATH];
const MAX_BYTES = 4 * 1024 * 1024;
/** The base, HEAD, the index, the work tree and its drafts, and one to spare. */
const MAX_REMEMBERED = 6;

const NO_TEXT = { text: "" };
const TOO_LARGE = { message: "The file is too large to be a rule or a config", help: "Shorten it, or move it away." };
const IS_LINK = {
  message: "This is a link, and a commit would hold only its name, not the text that it leads to",
  help: "Put the file or folder itself here.",
};

export const NOT_IN_COMMITS = {
  message: "This is a link or a submodule, so no commit holds its rules and none of them can block",
  help: "Put the folder itself here, and `git add` it.",
};

/** Undefined for a file that is absent or cannot be had. */
export function textIn(texts: RuleTexts, path: string): string | undefined {
  const file = texts.get(path);
  return file && "text" in file ? file.text : undefined;
}

function needsText(path: string): boolean {
  return SETTINGS.includes(path) || mayHoldRule(path);
}

/** A sparse, partial clone lacks the rules of a package that is not checked out. Only a change there needs them. */
export function unfetchedPackages({ repository, prefix }: Workspace, paths: string[]): string[] {
  if (!repository || !promisorOf(repository)) return [];
  const sparse = indexEntries(repository, prefix, ".aegis").filter(({ isSparse }) => isSparse);
  return [...new Set(sparse.flatMap(({ path }) => packageOfRuleFile(path) || []))]
    .filter((folder) => !paths.some((path) => path.startsWith(folder)));
}

/**
 * The rule files on disk, as a tree of their own. It is found by walking the rules folders of `packages`, since a rule
 * that git ignores still counts, and a cache must notice a new file. `stamps` gains all that was looked at.
 */
export function ruleFilesOnDisk(workspace: Workspace, packages: string[], stamps: Stamp[] = []): Tree {
  const versions: Version[] = [];
  const visit = (path: string): void => {
    const file = `${workspace.root}/${path}`;
    const info = lstat(file);
    if (info?.isSymlink) return void versions.push({ path, mode: "link" });
    if (info?.isFile) versions.push({ path, mode: "file", source: { file } });
    try {
      stamps.push(info?.isFile && info.size > MAX_BYTES ? staleStamp(file) : stamp(file));
      const children = info?.isDirectory ? listFolder(file) : [];
      // Editors leave hidden locks and swap files, some of them links.
      const isHidden = ({ name, isFile }: Deno.DirEntry) => name.startsWith(".") && !(isFile && needsText(name));
      for (const child of children) if (!isHidden(child)) visit(`${path}/${child.name}`);
    } catch {
      stamps.push(staleStamp(file));
      if (!info?.isFile) versions.push({ path, mode: "folder" });
    }
  };
  for (const path of SETTINGS) visit(path);
  for (const folder of packages) visit(folder + RULES_FOLDER);
  const baseline = `${workspace.root}/${BASELINE_PATH}`;
  if (lstat(baseline)?.isFile) versions.push({ path: BASELINE_PATH, mode: "file", source: { file: baseline } });
  return new Tree(workspace, () => listingOf(versions));
}

function cannotRead(why: string): Unreadable {
  return { message: `Cannot read it: ${why}`, help: "Check its permissions." };
}

/** Undefined for a file that has gone since it was listed. */
function textOf(path: string, content: Content): DecodedText | Unreadable | undefined {
  // Never take rules that cannot be read for no rules.
  if ("size" in content && content.size === undefined) {
    throw new UserError(`Git does not have the committed text of ${path}`, { hint: "Run `git fsck`." });
  }
  try {
    const read = readContent(content);
    return read && (read.size > MAX_BYTES ? TOO_LARGE : { text: read.text, invalidLine: read.invalidLine });
  } catch (error) {
    return cannotRead(messageOf(error));
  }
}

async function textsOf(workspace: Workspace, versions: Version[]): Promise<RuleTexts> {
  const texts: RuleTexts = new Map();
  for (const { path, mode, source } of versions) {
    if (source) texts.set(path, NO_TEXT);
    else if (mode === "folder") texts.set(path, cannotRead("the folder cannot be listed"));
    else texts.set(path, mode === "link" ? IS_LINK : NOT_IN_COMMITS);
  }
  for await (const [{ path }, content] of withContents(workspace, versions.filter(({ path }) => needsText(path)))) {
    const text = textOf(path, content);
    if (text) texts.set(path, text);
    else texts.delete(path);
  }
  return texts;
}

/** By a hash of the texts, and as JSON, so that each caller gets a copy of its own. The last used is last. */
type Remembered = Map<string, string>;

const parsedHere = memoized((_workspace: Workspace): Remembered => new Map());
const parsedByAnyRun = memoized((workspace: Workspace): Remembered =>
  new Map(readCache<[string, string][]>(workspace, "trees"))
);

/** Every commit makes the cached rule set stale, but few change a rule. */
async function parsedOnce(workspace: Workspace, texts: RuleTexts, cache: boolean): Promise<ParsedRules> {
  const remembered = cache ? parsedByAnyRun(workspace) : parsedHere(workspace);
  const key = sha256Hex(JSON.stringify([...texts]));
  const known = remembered.get(key);
  const json = known ?? JSON.stringify(await (await import("./parse.ts")).parseRules(texts));
  remembered.delete(key);
  remembered.set(key, json);
  for (const oldest of [...remembered.keys()].slice(0, -MAX_REMEMBERED)) remembered.delete(oldest);
  if (cache && !known) writeCache(workspace, "trees", [...remembered]);
  return JSON.parse(json);
}

export async function readTreeRules(tree: Tree, { cache = true, leftOut = [] }: ReadOptions = {}): Promise<TreeRules> {
  const ours = tree.versions(".aegis");
  const wanted = ours.filter(({ path }) => {
    const folder = packageOfRuleFile(path);
    return folder === undefined ? SETTINGS.includes(path) : !leftOut.includes(folder);
  });
  const texts = await textsOf(tree.workspace, wanted);
  const baseline = ours.find(({ path }) => path === BASELINE_PATH)?.source;
  return { ...await parsedOnce(tree.workspace, texts, cache), tree, texts, baseline };
}

/** A version 3 tree is read as `aegis migrate` would leave it, so that its rules judge the migration too. */
export async function readMigratedRules(tree: Tree, options: ReadOptions): Promise<TreeRules> {
  const files = filesInTree(tree);
  if (!unmigratedRule(files)) return await readTreeRules(tree, options);
  return await readTreeRules(await (await import("./migrated.ts")).migratedTree(tree, files), options);
}
