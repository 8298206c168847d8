// Makes the rule set from two trees: the reviewed one, whose rules are enforced, and the current one, whose new and
// changed rules only warn. So a change cannot weaken the rules that judge it. This is the slow path: it runs git.
import { type Base, findBase } from "../repo/base.ts";
import type { Config } from "../repo/config.ts";
import { type Finding, invalidBytesProblem, problemAt } from "../repo/finding.ts";
import { intendedPaths } from "../repo/git/differences.ts";
import { visibleFiles } from "../repo/git/listing.ts";
import type { Repository } from "../repo/git/repository.ts";
import { isTestOrFixture } from "../repo/path_kinds.ts";
import { CONFIG_PATH, outerPolicyPlaces, POLICY_PATH, TEAM_PATH, userPath } from "../repo/stored_files.ts";
import { commitTree, indexTree, listingOf, Tree, type Version } from "../repo/tree.ts";
import { userConfigProblems } from "../repo/user_config.ts";
import {
  filesInTree,
  filesOnDisk,
  isOldPlace,
  leftRuleProblem,
  migrationProblems,
  oldRulesOfPackages,
} from "../repo/version_3.ts";
import { canBeWorkspace, repositoryOf, type Workspace } from "../repo/workspace.ts";
import { isOlder } from "../system/build.ts";
import { isSameJson } from "../system/collections.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readBytes, readText } from "../system/files.ts";
import { below } from "../system/paths.ts";
import { fewestStamps, staleStamp, type Stamp, stamp } from "../system/stamps.ts";
import { decodeChecked } from "../system/text.ts";
import { type LoadOptions, packagesAbove, type StampedRuleSet } from "./load.ts";
import { withCommittedMoves } from "./moved_files.ts";
import { withOtherEnd } from "./moved_target.ts";
import { formerWorkspace, withNewNames } from "./renamed.ts";
import { readReviewedRules } from "./reviewed.ts";
import { identityOf, mayHoldRule, needsReview, packageOfRuleFile, reasonOf, type Rule } from "./rule.ts";
import { type PolicyText, type RuleFiles, type RuleSet, type UnreviewedRule, whenReviewed } from "./rule_set.ts";
import {
  NOT_IN_COMMITS,
  type ReadOptions,
  readTreeRules,
  ruleFilesOnDisk,
  type RuleTexts,
  textIn,
  type TreeRules,
  unfetchedPackages,
} from "./tree_rules.ts";

export function inService({ rules }: RuleFiles): Map<string, Rule> {
  return new Map(rules.filter((rule) => !rule.isExpired).map((rule) => [identityOf(rule), rule]));
}

function unreviewedAs(rule: Rule, change: UnreviewedRule["change"]): UnreviewedRule {
  return { id: rule.id, path: rule.path, title: reasonOf(rule), change };
}

/** Which copy of each rule is in force. */
function rulesInForce(
  reviewed: TreeRules,
  current: RuleFiles,
): Pick<RuleSet, "active" | "pending" | "unreviewed"> {
  const enforced = new Map([...inService(reviewed)].filter(([, rule]) => needsReview(rule)));
  const present = inService(current);
  const result: ReturnType<typeof rulesInForce> = {
    active: withNewNames(enforced, present, reviewed.tree),
    pending: [],
    unreviewed: [],
  };
  for (const [key, rule] of present) {
    const original = enforced.get(key);
    if (!original && !needsReview(rule)) result.active.push(rule);
    else if (original?.digest !== rule.digest || original.type !== rule.type) {
      result.pending.push(rule);
      result.unreviewed.push(unreviewedAs(rule, original ? "changed" : "new"));
    }
  }
  const broken = new Set(current.problems.filter(({ severity }) => severity === "error").map(({ path }) => path));
  for (const [key, rule] of enforced) {
    if (!present.has(key)) result.unreviewed.push(unreviewedAs(rule, broken.has(rule.path) ? "broken" : "removed"));
  }
  return result;
}

function configInForce(reviewed: TreeRules, { config }: TreeRules): Config {
  // While Aegis is being adopted there are no reviewed settings, and none that the new ones could weaken.
  if (reviewed.texts.size === 0) return config;
  // Asking for a newer Aegis weakens nothing, and the rules that need it arrive with it.
  return isOlder(reviewed.config.requires, config.requires)
    ? { ...reviewed.config, requires: config.requires }
    : reviewed.config;
}

function unreviewedConfig(base: Base | undefined): Finding {
  return problemAt({
    severity: "warning",
    check: "unreviewed",
    path: CONFIG_PATH,
    message: `The changed settings take effect ${whenReviewed(base)}`,
    help: `Until then, those of ${base?.label} apply.`,
  });
}

/** What two trees say by themselves, without the user's own settings and the policies. */
export function combineRules(reviewed: TreeRules, current: TreeRules, base?: Base): RuleSet {
  const config = configInForce(reviewed, current);
  const isUnreviewed = !isSameJson(config, current.config);
  const problems = [...current.problems, ...isUnreviewed ? [unreviewedConfig(base)] : []];
  return {
    ...rulesInForce(reviewed, current),
    current: { rules: current.rules, problems, ignored: current.ignored },
    config,
    baseline: reviewed.baseline,
    base,
  };
}

function trackedState(tracked: Version[]): Finding[] {
  return tracked.filter(({ path }) => /^\.aegis\/state\/(?!\.gitignore$)/.test(path)).map(({ path }) =>
    problemAt({
      severity: "warning",
      check: "state",
      path,
      message: "This file is tracked, and Aegis ignores state that came with a repository",
      help: "Run `git rm -r --cached .aegis/state`.",
    })
  );
}

/** Its rules never reach the reviewed base, so they would only ever warn. */
function linkedFolders(tracked: Version[], { texts }: TreeRules): Finding[] {
  // On the disk, a submodule among the rules looks like any folder. A tree that shows it has reported it.
  const isOurs = ({ path, mode }: Version) =>
    /(^|\/)\.aegis$/.test(path)
      ? !isTestOrFixture(path)
      : mode === "submodule" && packageOfRuleFile(path) !== undefined && !texts.has(path);
  return tracked.filter((one) => !one.source && isOurs(one)).map(({ path }) =>
    problemAt({ severity: "error", check: "rule_load", path, ...NOT_IN_COMMITS })
  );
}

/** The settings that no tree holds. */
function invalidBytesInSettings({ env, root }: Workspace): Finding[] {
  const policies = outerPolicyPlaces(env).map(({ source }) => source);
  const files = [userPath(env, "config"), `${root}/${TEAM_PATH}`, ...policies];
  return files.flatMap((file) => {
    try {
      const bytes = file && readBytes(file);
      const line = bytes && decodeChecked(bytes).invalidLine;
      return line ? [invalidBytesProblem(below(root, file) ?? file, line)] : [];
    } catch {
      return []; // its own reader says why it cannot be read
    }
  });
}

/** What is wrong outside the rule files. Adds to `stamps` what it read. */
function setUpProblems(workspace: Workspace, base: Base | undefined, stamps: Stamp[]): Finding[] {
  const { env, root } = workspace;
  const team = `${root}/${TEAM_PATH}`;
  stamps.push(attempt(() => stamp(team)) ?? staleStamp(team));
  return [
    ...base ? userConfigProblems(env) : [],
    ...base?.doubt ? [problemAt({ severity: "warning", check: "state", path: CONFIG_PATH, ...base.doubt })] : [],
    ...invalidBytesInSettings(workspace),
  ];
}

/** What a branch's merge will hold: the head's files, less those that its target has dropped, and with those it gained. */
function filesOnceMerged(head: Tree, { commit, fork }: Base): Version[] {
  const files = filesInTree(head);
  if (!commit || !fork || commit === fork.commit) return files;
  const filesAt = (name: string) => filesInTree(commitTree(head.workspace, name));
  const theirs = filesAt(commit);
  if (![...files, ...theirs].some(({ path }) => isOldPlace(path))) return files;
  const atFork = filesAt(fork.commit);
  const isIn = (some: Version[], { path }: Version) => some.some((one) => one.path === path);
  const isMigrated = (file: Version) => !isIn(theirs, file) && atFork.some((one) => isSameJson(one, file));
  return [...files.filter((file) => !isMigrated(file)), ...theirs.filter((file) => !isIn([...files, ...atFork], file))];
}

/** Of what is judged: a branch's commits, the index, or else the disk. Adds to `stamps` what it read. */
function version3Problems(
  workspace: Workspace,
  { tracked, base }: Pick<RuleSources, "tracked" | "base">,
  { head, staged }: LoadOptions,
  stamps: Stamp[],
): Finding[] {
  if (tracked && base && head) return migrationProblems(filesOnceMerged(tracked, base));
  if (tracked && staged) return migrationProblems(filesInTree(tracked));
  return migrationProblems(filesOnDisk(workspace, (file) => stamps.push(stamp(file))));
}

/** Carried along, so that a hook learns at no cost that there is no policy. Adds to `stamps` what it read. */
function policyTextsOf(env: Environment, reviewed: RuleTexts, stamps: Stamp[]): PolicyText[] | undefined {
  const texts = outerPolicyPlaces(env).flatMap((place): PolicyText[] => {
    try {
      stamps.push(stamp(place.source));
      const text = readText(place.source);
      return text === undefined ? [] : [{ ...place, text }];
    } catch {
      stamps.push(staleStamp(place.source));
      return [{ ...place, text: null }];
    }
  });
  if (reviewed.has(POLICY_PATH)) {
    texts.push({ name: "project", source: POLICY_PATH, text: textIn(reviewed, POLICY_PATH) ?? null });
  }
  return texts.length > 0 ? texts : undefined;
}

/** A commit is judged by the index. Untracked rule files are drafts: they may warn, but cannot fail it. */
async function rulesToCommit(index: Tree, disk: Tree, options: ReadOptions): Promise<TreeRules> {
  const { workspace } = index;
  let staged = await readTreeRules(index, options);
  // After `git add -N` a rule file is still a draft.
  if ([...staged.texts.keys()].some((path) => textIn(staged.texts, path) === "" && mayHoldRule(path))) {
    staged = await readTreeRules(
      index.overlaid([], [...intendedPaths(repositoryOf(workspace), workspace.prefix)]),
      options,
    );
  }
  const drafts = await readTreeRules(disk.overlaid([], [...staged.texts.keys()]), options);
  const tracked = new Set(staged.rules.map(identityOf));
  const draftErrors = drafts.problems.filter(({ severity }) => severity === "error")
    .map((problem): Finding => ({ ...problem, severity: "warning", isDraft: true }));
  return {
    ...staged,
    rules: [...staged.rules, ...drafts.rules.filter((rule) => !tracked.has(identityOf(rule)))],
    problems: [...staged.problems, ...draftErrors],
  };
}

/** Where a rule set comes from. */
interface RuleSources {
  reviewed: TreeRules;
  current: TreeRules;
  /** What is committed, or about to be. Absent outside git. */
  tracked?: Tree;
  base?: Base;
  /** The package folders that were looked for on disk. */
  packages?: string[];
}

function packagesOnDisk(repository: Repository, prefix: string): string[] {
  const paths = visibleFiles(repository, prefix, ["--", ":(glob)**/.aegis/rules/**"]);
  return [...new Set(["", ...paths.flatMap((path) => packageOfRuleFile(path) ?? [])])];
}

async function sourcesOf(
  workspace: Workspace,
  options: LoadOptions & ReadOptions,
  stamps: Stamp[],
): Promise<RuleSources> {
  const { env, root, repository, prefix } = workspace;
  const { head, staged, paths = [] } = options;
  const nothing = new Tree(workspace, () => listingOf([]));
  const isWorkspace = head !== undefined || canBeWorkspace(env, root);
  if (!repository || !isWorkspace) {
    const packages = ["", ...packagesAbove(workspace, paths)];
    const current = await readTreeRules(isWorkspace ? ruleFilesOnDisk(workspace, packages, stamps) : nothing, options);
    return { reviewed: current, current, packages };
  }
  const base = options.base ?? findBase(repository, stamps);
  const reviewed = await readReviewedRules(base.commit ? commitTree(workspace, base.commit) : nothing, options);
  const tracked = head ? commitTree(workspace, head) : indexTree(workspace);
  if (head) return { reviewed, current: await readTreeRules(tracked, options), tracked, base };
  const packages = packagesOnDisk(repository, prefix);
  const disk = ruleFilesOnDisk(workspace, packages, stamps);
  const current = staged ? await rulesToCommit(tracked, disk, options) : await readTreeRules(disk, options);
  const former = prefix && base.commit && reviewed.texts.size === 0 &&
    formerWorkspace(workspace, base.commit, current.texts);
  if (!former) return { reviewed, current, tracked, base, packages };
  const moved = await readReviewedRules(commitTree(former, base.commit ?? ""), options);
  return { reviewed: moved, current, tracked, base, packages };
}

export async function buildRuleSet(workspace: Workspace, options: LoadOptions): Promise<StampedRuleSet> {
  const { env, root } = workspace;
  const userConfig = userPath(env, "config");
  const stamps = userConfig ? [stamp(userConfig)] : [];
  const leftOut = unfetchedPackages(workspace, options.paths ?? []);
  const { reviewed, current, tracked, base, packages } = await sourcesOf(workspace, { ...options, leftOut }, stamps);
  // What could not be read is tried again each time.
  for (const [path, file] of current.texts) if (!("text" in file)) stamps.push(staleStamp(`${root}/${path}`));

  const combined = withCommittedMoves(workspace, combineRules(reviewed, current, base));
  const ruleSet = {
    ...await withOtherEnd(workspace, combined, { ...options, leftOut }),
    policies: policyTextsOf(env, reviewed.texts, stamps),
    movedFrom: reviewed.tree.workspace.prefix === workspace.prefix ? undefined : reviewed.tree.workspace.prefix,
  };
  const committed = tracked?.versions(".aegis") ?? [];
  ruleSet.current.problems.push(
    ...trackedState(committed),
    ...linkedFolders(committed, current),
    ...setUpProblems(workspace, base, stamps),
    ...version3Problems(workspace, { tracked, base }, options, stamps),
    // Those in a package's `.aegis/` fail to load.
    ...oldRulesOfPackages(tracked?.versions("/.soma/") ?? []).map(leftRuleProblem),
  );
  return { ruleSet, stamps: fewestStamps(stamps), packages, leftOut };
}
