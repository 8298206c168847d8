// A file that moves out of a rule's reach weakens it, although the rule's own file is as it was.
import { judgesFiles } from "../../../engine/check.ts";
import { predicatesOf } from "../../../engine/checks.ts";
import { probeMatcher } from "../../../engine/probe.ts";
import { languageOf } from "../../../parse/code/languages.ts";
import type { Change, ChangedFile } from "../../../repo/change.ts";
import { unseenMoves } from "../../../repo/moves.ts";
import { isMedia } from "../../../repo/path_kinds.ts";
import { scatteredFiles, scatteredOut } from "../../../repo/scattered.ts";
import type { Version } from "../../../repo/tree.ts";
import { workspaceFolderOf } from "../../../repo/workspace.ts";
import type { ProtectedFiles } from "../../../rules/predicates/changes.ts";
import { hasPredicates, type Rule, type RulePair } from "../../../rules/rule.ts";
import { applies, matchesWithin } from "../../../rules/targets.ts";
import { isSameJson } from "../../../system/collections.ts";
import { basename } from "../../../system/paths.ts";
import { looksBinary } from "../../../system/text.ts";
import { ruleWeakenings } from "./rule.ts";
import { keepsText } from "./rule_edits.ts";
import type { Weakening } from "./weakenings.ts";

/** The keys by which a rule judges that path. One with no predicate is shown to whoever edits it. */
function keysJudging(rule: Rule, path: string): string[] {
  const apart = rule.predicates.co_change?.some(({ forbid }) => matchesWithin(rule, forbid, path)) ? ["forbid"] : [];
  if (!applies(rule, path)) return apart;
  if (!hasPredicates(rule)) return ["text"];
  return predicatesOf(rule).filter((check) => {
    if (judgesFiles(check)) return probeMatcher([{ rule, check, standing: "active" }])(path).length > 0;
    // Where deleting is refused, so is the move itself.
    const isProtected = ({ paths, actions, generatedBy }: ProtectedFiles) =>
      matchesWithin(rule, paths, path) && (generatedBy || !actions.includes("delete"));
    if (check.id === "protect") return rule.predicates.protect?.some(isProtected);
    return check.id === "co_change" && rule.predicates.co_change?.some(({ when }) => matchesWithin(rule, when, path));
  }).map(({ id }) => id).concat(rule.predicates.require_run ? ["require_run"] : [], apart);
}

/** Its globs aside, which are another package's. */
function isCopyOf(rule: Rule, other: Rule): boolean {
  const { targetPaths, excludePaths } = rule;
  return other.id === rule.id && other.packageFolder !== rule.packageFolder && keepsText(rule, other) &&
    ruleWeakenings(rule, { ...other, packageFolder: rule.packageFolder, targetPaths, excludePaths }).length === 0;
}

/** `heirs` are the rule as the change leaves it, and its copies in other packages. */
function escape(file: ChangedFile, before: Rule, heirs: Rule[]): string | undefined {
  const [earlier] = file.before;
  const keys = earlier?.source ? keysJudging(before, earlier.path) : [];
  if (!earlier || keys.length === 0) return undefined;
  if (!file.source) return `${earlier.path} became a link or a submodule, which has no text to judge`;
  // A rule that merely names the new path cannot read a language that Aegis has no grammar for.
  const losesGrammar = keys.some((key) => key === "forbid_ast" || key === "forbid_code") &&
    languageOf(earlier.path) && !languageOf(file.path);
  const isKept = heirs.some((heir) => {
    const kept = keysJudging(heir, file.path);
    return keys.every((key) => kept.includes(key) || (key === "text" && applies(heir, file.path)));
  });
  return isKept && !losesGrammar ? undefined : `${earlier.path} moved to ${file.path}, out of its reach`;
}

/** Once the rule bans more, the same move loses more. */
function movedFrom(rule: Rule, path: string, message: string): Weakening {
  const items = [JSON.stringify([message, rule.predicates, rule.severity, rule.scope])];
  return { code: "coverage", rule: rule.id, path, message, items };
}

/** Moving a rule's own file is judged as a change to that rule. */
function isOurs({ before }: ChangedFile): boolean {
  return workspaceFolderOf(before[0]?.path ?? "") !== undefined;
}

/** Git pairs any two files with the same text, such as the empty `__init__.py` of two packages. */
function isBoilerplate({ before: [tree] }: Change, { source, before: [old] }: ChangedFile): boolean {
  if (!tree || !old || !isSameJson(old.source, source)) return false;
  const isLike = ({ path, source }: Version) =>
    path !== old.path && basename(path) === basename(old.path) && isSameJson(source, old.source);
  return tree.read(old.path)?.trim() === "" || tree.versions(basename(old.path)).some(isLike);
}

/** No predicate reads a picture, and no agent edits one. A rule about what may change holds for it all the same. */
function losesNothing(change: Change, file: ChangedFile, rule: Rule): boolean {
  const { before: [tree] } = change;
  const path = file.before[0]?.path ?? "";
  // One that is too large to read is no text either.
  const isBinary = (text: string | undefined) => text === undefined || looksBinary(text);
  const isPicture = isMedia(path) && isMedia(file.path) && isBinary(tree?.read(path));
  const isAboutText = (key: string) => !["protect", "co_change", "forbid", "require_run"].includes(key);
  return (isPicture && keysJudging(rule, path).every(isAboutText)) || isBoilerplate(change, file);
}

/** A file that is converted to another language keeps its name, and may keep little else. */
function conversions(files: ChangedFile[]): ChangedFile[] {
  const stemOf = (path: string) =>
    `${Boolean(languageOf(path))} ${path.replace(/\.\w+$/, "").replace("/kotlin/", "/java/")}`;
  const origins = new Set(files.filter(({ status }) => status === "renamed").map(({ before }) => before[0]?.path));
  const deleted = files.filter(({ status, path }) => status === "deleted" && !origins.has(path));
  const gone = new Map(deleted.map(({ path, before }) => [stemOf(path), before]));
  return files.flatMap((file) => {
    const before = file.status === "added" ? gone.get(stemOf(file.path)) : undefined;
    return before ? { ...file, status: "renamed" as const, before } : [];
  });
}

/** `later` are all the rules that the change leaves in service. */
export async function movedOutOfReach(change: Change, rules: RulePair[], later: Rule[]): Promise<Weakening[]> {
  const isJudged = (path: string) => rules.some(({ before }) => keysJudging(before, path).length > 0);
  const mayEscape = ({ status, source }: ChangedFile) => status === "renamed" || (status === "modified" && !source);
  const seen = [...change.files, ...await unseenMoves(change, isJudged)];
  const files = [...seen, ...conversions(seen)].filter((file) => mayEscape(file) && !isOurs(file));
  const origins = new Set(files.map(({ before }) => before[0]?.path));
  const scattered = await scatteredFiles(change, (path) => isJudged(path) && !origins.has(path));
  if (files.length + scattered.length === 0) return [];
  return rules.flatMap(({ before, after }) => {
    const heirs = [after, ...later.filter((other) => isCopyOf(before, other))];
    const isOut = (move: ChangedFile) => escape(move, before, heirs) !== undefined;
    return [...files, ...scattered.flatMap((one) => scatteredOut(one, isOut))].flatMap((file) => {
      const message = escape(file, before, heirs);
      return message && !losesNothing(change, file, before) ? [movedFrom(before, file.path, message)] : [];
    });
  });
}

/** No rule reaches beyond its workspace. The weakening stays at the old path, since it is this workspace's. */
export function movedOutOfWorkspace(change: Change, rules: RulePair[]): Weakening[] {
  const { beyond, workspace } = change;
  return (beyond?.movedOut ?? []).filter((file) => !isOurs(file)).flatMap((file) => {
    const [earlier] = file.before;
    if (!earlier?.source) return [];
    const message = `${workspace.prefix}${earlier.path} moved to ${file.path}, out of its reach`;
    return rules.filter(({ before }) =>
      keysJudging(before, earlier.path).length > 0 && !losesNothing(change, file, before)
    )
      .map(({ before }) => movedFrom(before, earlier.path, message));
  });
}
