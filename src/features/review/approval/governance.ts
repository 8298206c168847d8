// The governance set is the files that decide what CI checks. A branch's edits of them are losses, except for those
// that are known to lose nothing.
import { type Change, pathsOf } from "../../../repo/change.ts";
import { type Config, DEFAULT_CONFIG } from "../../../repo/config.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import { blobIdOf, storedText } from "../../../repo/merged_change.ts";
import { withoutMove } from "../../../repo/moved_workspace.ts";
import { BASELINE_PATH, CONFIG_PATH } from "../../../repo/stored_files.ts";
import type { Version } from "../../../repo/tree.ts";
import { repositoryOf } from "../../../repo/workspace.ts";
import { splitRulePath } from "../../../rules/rule.ts";
import type { TreeRules } from "../../../rules/tree_rules.ts";
import { isSameJson } from "../../../system/collections.ts";
import { tryParseJson } from "../../../system/shape.ts";
import { WORKFLOW_FILE } from "../../audit/check.ts";
import { bumpContext, judgeBumps } from "./action_bumps.ts";
import { asWeakening, type EditTexts, governanceChange, type Loss, type WeighedPart } from "./loss.ts";
import { movedProjects, newProjects } from "./projects.ts";
import { goneTestLosses, movedTestLosses } from "./renamed_tests.ts";
import { ruleLosses } from "./rule_losses.ts";
import { mayConfigurePytest, mayConfigureRunner, testSettings } from "./test_settings.ts";
import { textEdit } from "./text_edit.ts";

const PYTEST_MODULE = "(_?pytest|pluggy|py|iniconfig)";

/** Paths are from the git top. */
const CATEGORIES: readonly [category: string, pattern: RegExp][] = [
  ["rules", /(^|\/)\.aegis\/rules\//i],
  ["aegis-state", /(^|\/)\.aegis\/((config|team|baseline|policy)\.json$|adjudications\/)/i],
  ["signers", /(^|\/)(allowed_signers|CODEOWNERS)$/i],
  ["workflows", /^\.github\/workflows\//i],
  ["test-infra", /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml)$/i],
  ["test-infra", /(^|\/)(sitecustomize\.py|Makefile)$|\.pth$/i],
  ["test-infra", new RegExp(`(^|/)${PYTEST_MODULE}\\.(py[wc]?|([^/]*\\.)?(so|pyd))$`, "i")],
  ["test-infra", new RegExp(`^${PYTEST_MODULE}/__(init|main)__\\.[^/]*$`, "i")],
];

export function categoryOf(path: string): string | undefined {
  return CATEGORIES.find(([, pattern]) => pattern.test(path))?.[0];
}

export function isGoverned(path: string): boolean {
  return categoryOf(path) !== undefined || mayConfigureRunner(path) || path.includes(".aegis/");
}

/** One path on the base, and once the branch is merged. */
interface FileEdit {
  path: string;
  before: Version | undefined;
  after: Version | undefined;
}

function actionOf(before: unknown, after: unknown): string {
  if (before === undefined) return "added";
  return after === undefined ? "removed" : "changed";
}

/** In a manifest only the test settings count. */
function settingsLosses(repository: Repository, { path, before, after }: FileEdit): Loss[] {
  const [from, to] = [before, after].map((version) =>
    version?.source ? testSettings(path, storedText(repository, version) ?? "") : version && JSON.stringify(version)
  );
  return from === to ? [] : [governanceChange("test-infra", path, actionOf(from, to), [from, to])];
}

function wholeFileLosses(repository: Repository, category: string, { path, before, after }: FileEdit): Loss[] {
  const edit = textEdit(repository, before, after);
  if (edit.from === edit.to && before?.mode === after?.mode) return [];
  return [{ ...governanceChange(category, path, actionOf(before, after), after?.mode), edit }];
}

/** As `aegis migrate` writes one in a package. */
function addsEmptyConfig(repository: Repository, { path, before, after }: FileEdit): boolean {
  if (before || !path.endsWith(`/${CONFIG_PATH}`)) return false;
  return isSameJson(tryParseJson(storedText(repository, after) ?? ""), { v: 1, hosts: [] });
}

function fileLosses(repository: Repository, edit: FileEdit): Loss[] {
  if (addsEmptyConfig(repository, edit)) return [];
  const category = categoryOf(edit.path);
  if (category && !mayConfigurePytest(edit.path)) return wholeFileLosses(repository, category, edit);
  return category || mayConfigureRunner(edit.path) ? settingsLosses(repository, edit) : [];
}

function enforcing({ config }: TreeRules): Config {
  return { ...config, requires: DEFAULT_CONFIG.requires };
}

/** Whether the part's weighing has seen all that an edit of this file can lose. */
function isWeighed(path: string, { prefix, before, after }: WeighedPart): boolean {
  const inside = path.startsWith(prefix) ? path.slice(prefix.length) : "";
  if (splitRulePath(inside)) return true;
  // A new workspace's code was judged by the defaults until now.
  if (before.texts.size === 0) return inside === CONFIG_PATH && isSameJson(enforcing(before), enforcing(after));
  const unweighed = ({ config: { expiry, jit } }: TreeRules) => JSON.stringify([expiry, jit.scanWindowSeconds]);
  return inside === BASELINE_PATH || (inside === CONFIG_PATH && unweighed(before) === unweighed(after));
}

function otherWeakenings(repository: Repository, part: WeighedPart): Loss[] {
  return part.weakenings.filter(({ isRuleEdit, items }) => items || !isRuleEdit).flatMap((one) => {
    const path = part.prefix + one.path;
    const lossOf = (identity: unknown[]) =>
      asWeakening(governanceChange(categoryOf(path) ?? "moves", path, "", [one.code, ...identity]), one, part);
    const { signing } = one;
    if (!signing) return (one.items ?? [one.message]).map((item) => lossOf([one.rule, item]));
    const [from, to] = [part.before, part.after].map(({ tree }) => blobIdOf(repository, tree.version(one.path)));
    const isWithin = (signed: EditTexts[]) => signed.some((texts) => signing.isWithinEdit(texts));
    return { ...lossOf([signing.subject]), edit: { from, to, isWithin } };
  });
}

/** A rule that moves to another workspace is gone from this one. Signing that is not signing its end. */
function withDestination(whole: Change, loss: Loss): Loss {
  const moved = categoryOf(loss.path) &&
    whole.files.find(({ status, before }) => status === "renamed" && before[0]?.path === loss.path);
  if (!moved) return loss;
  const identity = JSON.stringify([loss.identity, moved.path, blobIdOf(repositoryOf(whole.workspace), moved)]);
  return { ...loss, identity, details: [...loss.details ?? [], `It is now ${moved.path}`] };
}

/** Without a signer such an edit needs no approval anyway, so GitHub is not asked. */
async function workflowLosses(whole: Change, edits: FileEdit[]): Promise<Loss[]> {
  const repository = repositoryOf(whole.workspace);
  const isJudged = edits.length > 0 && whole.before[0]?.has("allowed_signers");
  const context = isJudged ? await bumpContext(repository, whole.after) : undefined;
  return edits.flatMap((edit) => {
    const { before, after } = edit;
    const isEdited = before?.source && after?.source && before.mode === after.mode;
    const bumps = context && isEdited
      ? judgeBumps(storedText(repository, before) ?? "", storedText(repository, after) ?? "", context)
      : undefined;
    if (bumps && !bumps.whyNotRoutine) {
      return bumps.isPinned ? fileLosses(repository, edit).map((loss) => ({ ...loss, isRoutineHere: true })) : [];
    }
    return fileLosses(repository, edit).map((loss) =>
      bumps ? { ...loss, message: `${loss.message}. It is no routine update: ${bumps.whyNotRoutine}` } : loss
    );
  });
}

function editsOf(change: Change, isWanted: (path: string) => boolean): FileEdit[] {
  return [...new Set(pathsOf(change))].filter(isWanted)
    .map((path) => ({ path, before: change.before[0]?.version(path), after: change.after.version(path) }));
}

function bearsOnTests(path: string): boolean {
  return (categoryOf(path) ?? (mayConfigureRunner(path) && "test-infra")) === "test-infra";
}

/** A project that moves is weighed in its old place, and then for what may no longer find it. */
async function testLosses(whole: Change): Promise<Loss[]> {
  const repository = repositoryOf(whole.workspace);
  // At the top, a package may take the name of one of pytest's modules.
  const moves = movedProjects(whole).filter(({ to }) => !bearsOnTests(`${to}__init__.py`));
  const unmoved = moves.reduce((change, { from, to }) => withoutMove(change, from, to), whole);
  const made = newProjects(unmoved);
  const isOfNewProject = (path: string) =>
    (mayConfigureRunner(path) || mayConfigurePytest(path) || path.endsWith("/Makefile")) &&
    made.some((folder) => path.startsWith(folder));
  const losses = [
    ...editsOf(unmoved, (path) => bearsOnTests(path) && !isOfNewProject(path))
      .flatMap((edit) => fileLosses(repository, edit)),
    ...await goneTestLosses(unmoved),
  ].map((loss) => {
    const move = moves.find(({ from }) => loss.path.startsWith(from) && unmoved.after.version(loss.path));
    return move ? { ...loss, path: move.to + loss.path.slice(move.from.length), weighedPath: loss.path } : loss;
  });
  for (const { from, to } of moves) losses.push(...await movedTestLosses(whole, from, to));
  return losses;
}

/** `whole` is the branch's change at the git top, merged with its base. */
export async function governanceLosses(whole: Change, parts: WeighedPart[]): Promise<Loss[]> {
  const repository = repositoryOf(whole.workspace);
  const edits = editsOf(
    whole,
    (path) => isGoverned(path) && !bearsOnTests(path) && !parts.some((part) => isWeighed(path, part)),
  );
  const isWorkflow = ({ path }: FileEdit) => WORKFLOW_FILE.test(path);
  return [
    ...parts.flatMap((part) => [...ruleLosses(repository, part), ...otherWeakenings(repository, part)])
      .map((loss) => withDestination(whole, loss)),
    ...edits.filter((edit) => !isWorkflow(edit)).flatMap((edit) => fileLosses(repository, edit)),
    ...await workflowLosses(whole, edits.filter(isWorkflow)),
    ...await testLosses(whole),
  ];
}
