// Generated, minified and vendored files. Nobody can mend a finding in one or put an allow comment there, so of the
// engine's built-in checks only the secret scan reads them. A team's own rules do.
import { type GeneratedMark, isMarkOf, MARKS, parseMarks } from "../parse/generated_marks.ts";
import type { Base } from "../repo/base.ts";
import { type Change, pathsOf } from "../repo/change.ts";
import { isGeneratedOrVendored } from "../repo/path_kinds.ts";
import { commitTree, type Tree } from "../repo/tree.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { lstat, readText } from "../system/files.ts";
import { basename, foldersHolding, join } from "../system/paths.ts";
import { isBuiltIn } from "./check.ts";
import { ENGINE_BUILT_INS } from "./checks.ts";
import type { Probe } from "./probe.ts";

export const ATTRIBUTES = ".gitattributes";

/** The checks of an agent's set-up are not among these: a host loads its files wherever they came from. */
export function sparesGenerated({ standing, check }: Probe): boolean {
  return standing === "built_in" && check.id !== "secrets" && (!isBuiltIn(check) || ENGINE_BUILT_INS.includes(check));
}

/** Of the workspace's own attributes files, the outermost first, so that a later mark wins. */
export function marksIn(tree: Tree): GeneratedMark[] {
  const files = tree.versions(ATTRIBUTES).filter(({ path, source }) => source && basename(path) === ATTRIBUTES);
  return files.sort((a, b) => a.path.length - b.path.length)
    .flatMap(({ path }) => parseMarks(path, tree.read(path) ?? ""));
}

export function isGeneratedFile(path: string, marks: GeneratedMark[]): boolean {
  const said = MARKS.map((name) => marks.findLast((mark) => mark.attribute === name && isMarkOf(mark, path))?.isSet);
  return said.includes(true) || (!said.includes(false) && isGeneratedOrVendored(path));
}

/** A look at the disk spares most of an agent's calls the asking of git. */
function mayBeMarked(change: Change): boolean {
  const paths = pathsOf(change);
  if ((change.moment !== "edit" && change.moment !== "shell") || paths.some(isGeneratedOrVendored)) return true;
  return [...foldersHolding(paths)].some((folder) => {
    const file = join(change.workspace.root, folder, ATTRIBUTES);
    return lstat(file)?.isFile && readText(file)?.includes("linguist-");
  });
}

/** From the base, so that a change cannot mark its own code. Outside git, the work tree is all there is. */
function reviewedMarks(change: Change, base: Base | undefined): GeneratedMark[] {
  if (change.files.length === 0 || !mayBeMarked(change)) return [];
  if (!change.workspace.repository) return marksIn(change.after);
  return base?.commit ? marksIn(commitTree(change.workspace, base.commit)) : [];
}

/** Tells whether a path is generated, minified or vendored, for a check of this change. */
export function generatedFiles(change: Change, { base, approved }: RuleSet): (path: string) => boolean {
  const marks = approved?.marks ?? reviewedMarks(change, base);
  const known = new Map<string, boolean>();
  return (path) => {
    if (!known.has(path)) known.set(path, isGeneratedFile(path, marks));
    return known.get(path) === true;
  };
}
