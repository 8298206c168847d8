// Which rule of one tree became which rule of another. A rule is known by its id, or followed to a new one.
import { withoutAllowedIds } from "../../../engine/allow_comments.ts";
import { type Change, pathsOf, targetBaseOf } from "../../../repo/change.ts";
import { readTexts } from "../../../repo/content.ts";
import { type Finding, findingAt } from "../../../repo/finding.ts";
import { literalPathspecs } from "../../../repo/git/listing.ts";
import { records, tryGit } from "../../../repo/git/run.ts";
import { BASELINE_PATH, CONFIG_PATH } from "../../../repo/stored_files.ts";
import { commitTree, type Version } from "../../../repo/tree.ts";
import { repositoryOf } from "../../../repo/workspace.ts";
import { inService } from "../../../rules/build.ts";
import { movesIn, withMovedExclusions } from "../../../rules/moved_files.ts";
import { rulesOnlyIn, successors } from "../../../rules/renamed.ts";
import { bodyOf, hasPredicates, identityOf, type Rule, type RulePair } from "../../../rules/rule.ts";
import { readMigratedRules, type TreeRules } from "../../../rules/tree_rules.ts";
import { isSameJson } from "../../../system/collections.ts";
import { basename } from "../../../system/paths.ts";
import { firstFew, oneLine, shellWord } from "../../../system/text.ts";
import { entriesOf } from "./baseline.ts";
import { ruleWeakenings } from "./rule.ts";
import type { Weakening, Weighing } from "./weakenings.ts";

/** An allow comment, a baseline entry or a setting that names an id. */
interface Excuse {
  path: string;
  text: string;
}

/** A side is absent for a rule that is new, or that is gone, archived, expired or broken. */
export interface RuleEdit {
  before?: Rule;
  after?: Rule;
  /** For a renamed rule: what names its new id, and so would excuse its findings. */
  excuses?: Excuse[];
}

/** A rule with no predicate is its text, and nothing can tell what other words mean. Even an addition may cancel it. */
export function keepsText(before: Rule, after: Rule): boolean {
  const wordsOf = (rule: Rule) =>
    [bodyOf(rule), rule.hypothesis || rule.frontmatter.description, rule.prediction, rule.instead]
      .map((text) => typeof text === "string" ? oneLine(text) : "");
  return hasPredicates(before) || isSameJson(wordsOf(before), wordsOf(after));
}

function commentsIn(texts: Map<Version, string>, id: string): Excuse[] {
  const comment = new RegExp(`aegis:\\s*allow\\s*\\[([^\\]]*[,:\\s])?${id.replace(/[^\w-]/g, ".")}[\\],\\s]`, "i");
  return [...texts].flatMap(([{ path }, text]) =>
    text.split("\n").filter((line) => comment.test(line)).map((line) => ({ path, text: oneLine(line) }))
  );
}

/** Those in the tree that the change starts from, and in the files that it writes. */
async function commentsAllowing(id: string, { workspace, files }: Change, { tree }: TreeRules): Promise<Excuse[]> {
  const commit = tree.lastCommit ?? "HEAD";
  const search = ["grep", "-lzaiF", "--no-textconv", "-e", id, commit, ...literalPathspecs(workspace.prefix)];
  const changed = new Set(pathsOf({ files }));
  const holders = records(tryGit(repositoryOf(workspace), search) ?? "")
    .map((name) => name.slice(`${commit}:${workspace.prefix}`.length)).filter((path) => !changed.has(path));
  const texts = await readTexts(workspace, [...holders.flatMap((path) => tree.version(path) ?? []), ...files]);
  return commentsIn(texts, id);
}

async function entriesNaming(id: string, change: Change, rules: TreeRules): Promise<Excuse[]> {
  const entries = (await entriesOf(change, rules) ?? []).filter(({ rule }) => rule.replace(/^\w+:/, "") === id);
  return entries.map(({ fp }) => ({ path: BASELINE_PATH, text: fp }));
}

/** Those that named the rule's old id, and are otherwise as they were, excuse nothing more. */
async function furtherComments({ before: old, after: next }: RulePair, change: Change, rules: TreeRules) {
  const earlier = change.files.flatMap(({ path, before }) => before.slice(0, 1).map((one) => ({ ...one, path })));
  const keyOf = ({ path, text }: Excuse) => `${path}\n${withoutAllowedIds(text)}`;
  const followed = new Set(commentsIn(await readTexts(change.workspace, earlier), old.id).map(keyOf));
  return (await commentsAllowing(next.id, change, rules)).filter((comment) => !followed.has(keyOf(comment)));
}

/** Entries that the change itself adds are weighed with the baseline. */
async function excusesFor(renamed: RulePair, change: Change, before: TreeRules, after: TreeRules): Promise<Excuse[]> {
  const { id } = renamed.after;
  return [
    ...Object.hasOwn(after.config.checks, id) ? [{ path: CONFIG_PATH, text: after.config.checks[id] ?? "" }] : [],
    ...await entriesNaming(id, change, before),
    ...await furtherComments(renamed, change, before),
  ];
}

function isAsStrict(before: Rule, after: Rule): boolean {
  return before.packageFolder === after.packageFolder && keepsText(before, after) &&
    ruleWeakenings(before, after).length === 0;
}

/** Every rule in service on either side. A rule is renamed to a new one that is as strict, or that git takes for it. */
export async function ruleEdits(change: Change, before: TreeRules, after: TreeRules): Promise<RuleEdit[]> {
  const earlier = inService(before);
  const later = inService(after);
  const added = rulesOnlyIn(later, earlier);
  const isMoved = (old: Rule, next: Rule) =>
    change.files.some(({ path, before }) => path === next.path && before[0]?.path === old.path);
  const isBoth = (old: Rule, next: Rule) => isMoved(old, next) && isAsStrict(old, next);
  const renamed = successors(rulesOnlyIn(earlier, later), added, [isBoth, isAsStrict, isMoved]);
  const edits: RuleEdit[] = [];
  const moves = movesIn(change);
  for (const [key, old] of earlier) {
    const next = later.get(key) ?? renamed.get(old);
    const hasNewId = next && next.id !== old.id;
    const excuses = hasNewId ? await excusesFor({ before: old, after: next }, change, before, after) : undefined;
    const isInPlace = next?.packageFolder === old.packageFolder;
    const followed = isInPlace ? withMovedExclusions({ before: old, after: next }, moves, before.tree) : old;
    edits.push({ before: followed, after: next, excuses });
  }
  const taken = new Set(renamed.values());
  return [...edits, ...added.filter((rule) => !taken.has(rule)).map((rule) => ({ after: rule }))];
}

/** A rename that loses anything counts as a deletion too, since it reads as harmless. */
export function editWeakenings(before: Rule, { after, excuses = [] }: RuleEdit): Weakening[] {
  const found = ruleWeakenings(before, after);
  if (!after || identityOf(after) === identityOf(before)) return found;
  if (after.packageFolder !== before.packageFolder) {
    const [from, to] = [before, after].map(({ packageFolder }) => packageFolder || "the top");
    // A loss of its own, which a signed edit of the rule's text does not cover.
    const items = [[from, to], ...excuses].map((one) => JSON.stringify(one));
    const message = `It moved from ${from} to ${to}, and judges nothing at its old place`;
    return [{ code: "deleted", rule: before.id, path: after.path, message, items }, ...found];
  }
  const renamed = (how: string, items?: string[]): Weakening => (
    { code: "deleted", rule: before.id, path: after.path, message: `It was renamed to ${after.id}, ${how}`, items }
  );
  const places = firstFew([...new Set(excuses.map(({ path }) => path))], 3);
  return [
    ...places ? [renamed(`which is excused in ${places}`, excuses.map((one) => JSON.stringify(one)))] : [],
    ...isAsStrict(before, after) ? [] : [renamed("and changed"), ...found],
  ];
}

/** What a rename leaves under the old id excuses nothing any more, so others would be refused for old code. */
export async function orphanedExcuses(change: Change, { before, after, edits }: Weighing): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { before: old, after: next } of edits) {
    if (!old || !next || old.id === next.id) continue;
    const warn = (what: string, help: string) => {
      const message = `Once this is merged, ${what} ${old.id} will excuse nothing`;
      findings.push(
        findingAt({ rule: next.id, check: "governance", severity: "warning", path: next.path, message, help }),
      );
    };
    // An entry's fingerprint holds the id, so writing the new id beside it is not enough.
    const stale = new Set((await entriesNaming(old.id, change, before)).map(({ text }) => text));
    const isRewritten = (await entriesNaming(next.id, change, after)).some(({ text }) => !stale.has(text));
    if (!isRewritten && (await entriesOf(change, after))?.some(({ fp }) => stale.has(fp))) {
      warn(
        "the baseline's entries for",
        `Run \`aegis check --write-baseline --rule ${shellWord(next.id)}\`, and commit that.`,
      );
    }
    const paths = [...new Set((await commentsAllowing(old.id, change, before)).map(({ path }) => path))];
    if (paths.length > 0) warn("allow comments for", `Write the new id in ${firstFew(paths, 3)}.`);
  }
  return findings;
}

/** Two sound edits can merge into a key or an id that stands twice. No signature mends that. */
export async function brokenByMerge(change: Change, { after }: Weighing): Promise<Finding[]> {
  const names = new Set(pathsOf(change).filter((path) => path.includes(".aegis/")).map((path) => basename(path)));
  const errors = after.problems.filter(({ severity, path }) => severity === "error" && names.has(basename(path)));
  const own = errors.length > 0
    ? (await readMigratedRules(commitTree(change.workspace, targetBaseOf(change).head), { cache: false })).problems
    : [];
  return errors.filter(({ path }) => !own.some((one) => one.path === path && one.severity === "error")).map((one) => ({
    ...one,
    message: `Once merged, this will not load: ${one.message}`,
    help: "Merge the base into this branch, and correct the file.",
  }));
}

export function isChanged({ before, after }: RuleEdit): boolean {
  return before?.digest !== after?.digest || before?.path !== after?.path;
}
