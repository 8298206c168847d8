// A Base says two things about a branch: where its own commits begin, and whose rules judge them. Both come from the
// branch that it is meant for, its target. That is the one named with `--base`, else the one that a CI service names,
// else `rules.base_ref`, else the default branch. Every change and every rule set gets its Base here.
import { UserError } from "../system/errors.ts";
import { stat } from "../system/files.ts";
import type { Stamp } from "../system/stamps.ts";
import { shellWord } from "../system/text.ts";
import { ciBuild } from "./ci_service.ts";
import {
  anyDefault,
  type Asker,
  compareRules,
  forkFrom,
  localDefault,
  releaseLeft,
  remoteCopy,
  remoteDefault,
  soundLocalDefault,
} from "./default_branch.ts";
import {
  branchNamed,
  currentBranch,
  fetchAdvice,
  filesBehindRef,
  FULL_HISTORY,
  isAncestor,
  isShallow,
  isSharedBranch,
  mergeBase,
  mergeHeads,
  Refs,
  requireCommit,
  resolveCommit,
} from "./git/refs.ts";
import type { Repository } from "./git/repository.ts";
import { git } from "./git/run.ts";
import { chosenBaseRef } from "./user_config.ts";

export interface Base {
  /** What `commit` was found by. */
  ref: string;
  /** The commit whose rules are enforced. Null before the first commit. */
  commit: string | null;
  source: "user-config" | "origin-head" | "local-head";
  /** Whether it comes from outside this branch. */
  witnessed: boolean;
  label: string;
  /** The last commit that the branch shares with its target, and that target's name. */
  fork?: { ref: string; commit: string };
  /** Where the target is now, if the rules are not taken from there. */
  tip?: string;
  /** Why the rules may not be the ones that the user expects. */
  doubt?: { message: string; help: string };
}

/** The base of commits that are judged for a merge. */
export interface TargetBase extends Base {
  commit: string;
  fork: { ref: string; commit: string };
  head: string;
}

interface Target {
  /** A branch's full ref, or whatever else git takes for a commit. */
  ref: string;
  source: Base["source"];
  isOnlyOne?: boolean;
  rival?: string;
}

function shortRef(ref: string): string {
  return ref.replace(/^refs\/(remotes|heads)\//, "");
}

function baseAt({ ref, source }: Target, commit: string): Base & { commit: string } {
  return { ref: shortRef(ref), commit, source, witnessed: true, label: `${shortRef(ref)} at ${commit.slice(0, 12)}` };
}

/** A branch that a CI service names. The job may have fetched it as a local one. */
function fetched(refs: Refs, name: string): Target | undefined {
  const remotes = [...ciBuild(refs.repository.env).mayRunInFork ? ["upstream"] : [], ...refs.remotes()];
  const ref = [...remotes.map((remote) => `refs/remotes/${remote}/${name}`), `refs/heads/${name}`].find((one) =>
    refs.has(one)
  );
  return ref ? { ref, source: "origin-head" } : undefined;
}

function serviceTarget(refs: Refs): Target | undefined {
  const { target, targetCommit } = ciBuild(refs.repository.env);
  if (target) return fetched(refs, target);
  return targetCommit ? { ref: targetCommit, source: "origin-head" } : undefined;
}

function userTarget(refs: Refs): Target | undefined {
  const name = chosenBaseRef(refs.repository.env);
  if (!name) return undefined;
  for (const path of filesBehindRef(refs.repository, name)) refs.watch(path);
  return { ref: branchNamed(refs, name) ?? name, source: "user-config" };
}

/** The targets that somebody else could have reviewed, the best first. Most calls need only one. */
function* sharedTargets(refs: Refs, asker: Asker): Generator<Target> {
  for (const find of [serviceTarget, userTarget]) {
    const target = find(refs);
    if (target && resolveCommit(refs.repository, target.ref)) yield target;
  }
  const branch = remoteDefault(refs, asker);
  if (branch) yield { ...releaseLeft(refs, branch, asker) ?? branch, source: "origin-head" };
}

function rivalry(ref: string, rival: string): string {
  return `Cannot tell whether this branch is meant for ${shortRef(ref)} or ${shortRef(rival)}, whose rules differ`;
}

function doubtBetween({ ref, rival }: Target): Base["doubt"] {
  if (!rival) return undefined;
  const [remote, name] = shortRef(rival).split("/");
  const help = ref.startsWith(`refs/remotes/${remote}/`)
    ? `If it is ${shortRef(rival)}, run \`git remote set-head ${remote} ${name}\`.`
    : "If it is upstream, bring your fork up to date, with no edits of its own to the rules. " +
      "If not, run `git remote rename upstream NAME`.";
  return { message: `${rivalry(ref, rival)}, so they come from ${shortRef(ref)}`, help };
}

function lacksBaseRef(name: string): string {
  return `rules.base_ref names "${name}", a branch that this repository does not have`;
}

const BASE_REF_ADVICE = "Fetch it, or take the setting out of ~/.aegis/config.json, where it holds for all of your " +
  "repositories. `git remote set-head origin NAME` names the branch for one clone.";

function doubtAbout(refs: Refs, { source, witnessed, label }: Base): Base["doubt"] {
  const baseRef = chosenBaseRef(refs.repository.env);
  if (baseRef && source !== "user-config" && !serviceTarget(refs)) {
    const cause = resolveCommit(refs.repository, baseRef)
      ? `rules.base_ref "${baseRef}" shares no history with HEAD`
      : lacksBaseRef(baseRef);
    return { message: `${cause}, so rules come from ${label}`, help: BASE_REF_ADVICE };
  }
  const remote = !witnessed && refs.fullRemote;
  if (!remote || remoteDefault(refs)) return undefined;
  return {
    message: `Cannot tell which branch of ${remote} is its default, so rules come from ${label}`,
    help: `Run \`git remote set-head ${remote} --auto\`.`,
  };
}

function baseOfHead(refs: Refs, head: string): Base {
  const { repository } = refs;
  refs.watch(`${repository.gitDir}/MERGE_HEAD`);
  const asker = { head, merged: mergeHeads(repository) };
  for (const target of sharedTargets(refs, asker)) {
    // The branch's own pushed copy is no target, where a local branch is a likelier one.
    const isOwnCopy = target.isOnlyOne && branchName(target.ref) === refs.checkedOut;
    if (isOwnCopy && (localDefault(refs, head)?.name ?? refs.checkedOut) !== refs.checkedOut) continue;
    const commit = forkFrom(repository, target.ref, asker);
    const fork = commit && { ref: shortRef(target.ref), commit };
    if (fork) {
      const tip = resolveCommit(repository, target.ref);
      return { ...baseAt(target, fork.commit), fork, tip, doubt: doubtBetween(target) };
    }
    // The link is only cut off, and the branch's own rules are no stand-in.
    if (isShallow(repository)) return baseAt(target, requireCommit(repository, target.ref));
  }
  // With nobody else to review it, a commit is its own review.
  const local = localDefault(refs, head);
  const commit = local && mergeBase(repository, local.ref, head);
  return {
    ref: "HEAD",
    commit: head,
    source: "local-head",
    witnessed: false,
    label: `HEAD at ${head.slice(0, 12)} (unwitnessed)`,
    ...commit && { fork: { ref: local.name, commit } },
  };
}

/** Git says the same of a damaged branch as of a new one, under which no rule would be reviewed yet. */
function requireUnborn(refs: Refs): void {
  const ref = refs.target("HEAD");
  if (!ref || !stat(`${refs.repository.commonDir}/${ref}`)?.isFile) return;
  throw new UserError(`The branch ${shortRef(ref)} names no commit`, { reason: "git_failed", hint: "Run `git fsck`." });
}

/**
 * The base of work in progress. Its rules are those at the fork, so that a fetch alone changes no verdict.
 * `stamps` gains each of git's files that decided it. The rest is the user's config and `baseVariables`.
 */
export function findBase(repository: Repository, stamps?: Stamp[]): Base {
  const refs = new Refs(repository, stamps);
  for (const path of filesBehindRef(repository, "HEAD")) refs.watch(path);
  const head = resolveCommit(repository, "HEAD");
  if (!head) requireUnborn(refs);
  if (!head) return { ref: "HEAD", commit: null, source: "local-head", witnessed: false, label: "no commit yet" };
  const base = baseOfHead(refs, head);
  return { ...base, doubt: doubtAbout(refs, base) ?? base.doubt };
}

/** As last fetched. A local branch is never the place where a change lands, since nobody else has seen it. */
export function defaultTip(repository: Repository): string | undefined {
  const refs = new Refs(repository);
  const named = userTarget(refs);
  const tip = named && resolveCommit(repository, named.ref);
  if (tip) return tip;
  const head = resolveCommit(repository, "HEAD");
  const branch = remoteDefault(refs, head ? { head } : undefined);
  return branch && resolveCommit(repository, branch.ref);
}

function noBase(message: string, hint = "Name it with --base, as in `--base origin/main`."): UserError {
  return new UserError(message, { reason: "no_base", hint });
}

function nameEither(...refs: string[]): string {
  return `Pass ${refs.map((ref) => `\`--base ${shellWord(shortRef(ref))}\``).join(" or ")}.`;
}

function requireFetched(refs: Refs, name: string): Target {
  const target = fetched(refs, name);
  if (target) return target;
  throw new UserError(`Cannot find the commit "origin/${name}", which this branch is meant for`, {
    reason: "unknown_ref",
    hint: `Run ${fetchAdvice("origin", name)} first, or name another with --base.`,
  });
}

/** What is named must exist: another branch's rules are not the ones that were asked for. */
function requireTarget(refs: Refs, head: string): Target {
  const { target, requestOn, defaultBranch } = ciBuild(refs.repository.env);
  const named = target ? requireFetched(refs, target) : serviceTarget(refs) ?? userTarget(refs);
  if (named?.source === "user-config" && !resolveCommit(refs.repository, named.ref)) {
    throw new UserError(lacksBaseRef(named.ref), { reason: "unknown_ref", hint: BASE_REF_ADVICE });
  }
  if (named) return named;
  if (requestOn) throw noBase(`${requestOn} is building a pull request, but does not say which branch it is meant for`);
  if (defaultBranch) return requireFetched(refs, defaultBranch);
  const branch = anyDefault(refs, head);
  if (branch?.rival) throw noBase(rivalry(branch.ref, branch.rival), nameEither(branch.ref, branch.rival));
  const own = currentBranch(refs.repository);
  const mayBeOwn = branch?.isOnlyOne && (!own || own === branch.name || refs.isFetchedAlone(branch.ref));
  if (branch && !mayBeOwn) return { ref: branch.ref, source: "origin-head" };
  const remote = refs.fullRemote;
  throw noBase(
    "Cannot tell which branch this one is meant for",
    remote && `Name it with --base, or run \`git remote set-head ${remote} --auto\`.`,
  );
}

interface UnderReview {
  head: string;
  /** The names of its branch. None for a detached head that no branch points at. */
  own: string[];
}

function branchesWhere(repository: Repository, filter: string[]): string[] {
  return git(repository, ["for-each-ref", "--format=%(refname)", ...filter]).split("\n").filter(Boolean);
}

function branchName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "");
}

function underReview(repository: Repository, head: string, named = ""): UnderReview {
  const start = /^(?!HEAD\b)[^~^]+/.exec(named)?.[0];
  const name = (start && branchNamed(new Refs(repository), start)) ?? currentBranch(repository);
  const own = name ? [name] : branchesWhere(repository, ["--points-at", head, "refs/heads", "refs/remotes"]);
  return { head, own: own.map(branchName) };
}

/** Where the change begins, and whose rules judge it. */
type Choice = Omit<TargetBase, "head">;

/** A local branch stands for its remote namesake. Its unpushed commits are not this branch's, but may only add rules. */
function withNamesake(refs: Refs, local: Choice, name: string, head: string): Choice | undefined {
  const { repository } = refs;
  const ref = remoteCopy(refs, name, { head, isUnmerged: true })?.ref;
  const commit = ref && mergeBase(repository, ref, head);
  if (!ref || !commit) return undefined;
  if (commit === head) return local;
  const remote = baseAt({ ref, source: local.source }, requireCommit(repository, ref));
  if (remote.commit === local.commit) return local;
  const addsRules = !isAncestor(repository, local.commit, ref) &&
    compareRules(repository, ref, local.commit) === "more";
  const fork = isAncestor(repository, local.fork.commit, commit) ? { ref: remote.ref, commit } : local.fork;
  return { ...addsRules ? local : remote, fork };
}

/**
 * `--base` says where the change begins. A remote's branch chooses the rules too. Anything else may be the branch's own
 * work, such as `HEAD~1`, or older than the branch, such as a tag, and so could lack a rule that has been merged.
 */
function baseNamed(refs: Refs, ref: string, asNamed: Choice, { head, own }: UnderReview): Choice {
  const { repository } = refs;
  const { commit: tip, source } = asNamed;
  const isOwn = (branch: string) => own.includes(branchName(branch));
  const isRemote = ref.startsWith("refs/remotes/") && !isOwn(ref);
  const isLocal = ref.startsWith("refs/heads/") && !isOwn(ref);
  const mayBeOwn = () =>
    own.length === 0 && !isSharedBranch(repository, branchName(ref)) && isAncestor(repository, tip, head);
  if (isRemote && !mayBeOwn()) return asNamed;
  const byNamesake = isLocal && withNamesake(refs, asNamed, branchName(ref), head);
  if (byNamesake) return byNamesake;

  const [shared] = sharedTargets(refs, { head, isUnmerged: true });
  const isUsable = shared && !(shared.isOnlyOne && isOwn(shared.ref));
  const local = isUsable || ref.startsWith("refs/heads/") ? undefined : soundLocalDefault(refs, head);
  const target = isUsable ? shared : local && { ref: local.ref, source };
  const fork = target && mergeBase(repository, target.ref, head);
  // A head that is already merged, as after a push, is judged by what stood before it.
  if (!target || !fork || fork === head || fork === tip) return asNamed;
  const reviewed = { ...baseAt(target, fork), fork: asNamed.fork };
  if (isAncestor(repository, tip, fork)) return reviewed;
  if (isAncestor(repository, tip, target.ref)) return asNamed;

  // Another branch holds it. That may be the real target, or only a copy of this one's earlier commits.
  const holder = branchesWhere(repository, ["--contains", tip, "--no-contains", head, "refs/remotes"])
    .find((branch) => !isOwn(branch));
  const doubting = (rival: string | undefined): Choice => {
    if (!rival) return reviewed;
    const first = own.length === 0 ? "check out the branch under review, as with `git switch -c NAME`, and " : "";
    const message = `${rivalry(target.ref, rival)}, so they come from ${shortRef(target.ref)}`;
    const help = `For those of ${shortRef(rival)}, ${first}pass \`--base ${shellWord(shortRef(rival))}\`.`;
    return { ...reviewed, doubt: { message, help } };
  };
  if (!holder && !isLocal) return doubting(isUsable ? shared.rival : undefined);
  const rules = compareRules(repository, mergeBase(repository, target.ref, tip) ?? fork, tip);
  return rules === "same" || rules === "more" ? asNamed : doubting(holder);
}

/** A CI checkout has `main` only as `origin/main`. */
function refNamed(refs: Refs, name: string, head: string): string {
  const isBranchName = !/^HEAD$|[~^:]|\.\./.test(name);
  return branchNamed(refs, name) ??
    (isBranchName ? remoteCopy(refs, name, { head, isUnmerged: true })?.ref : undefined) ?? name;
}

/** The base of `--base` and `--ci`. Its rules are those at the target's tip, which the merge will have to obey. */
export function requireBase(repository: Repository, named: { base?: string; head?: string }): TargetBase {
  const refs = new Refs(repository);
  const head = requireCommit(repository, named.head ?? "HEAD");
  const target: Target = named.base === undefined
    ? requireTarget(refs, head)
    : { ref: refNamed(refs, named.base, head), source: "origin-head" };
  const tip = requireCommit(repository, target.ref);
  const commit = mergeBase(repository, tip, head);
  const ref = shortRef(target.ref);
  if (!commit) {
    const cause = isShallow(repository) ? " in this shallow clone" : "";
    throw new UserError(`${named.head ?? "HEAD"} and ${ref} share no history${cause}`, {
      reason: "no_merge_base",
      hint: cause ? FULL_HISTORY : "Name the branch that this one was started from, with --base.",
    });
  }
  const asNamed = { ...baseAt(target, tip), fork: { ref, commit } };
  if (named.base === undefined) return { ...asNamed, head };
  return { ...baseNamed(refs, target.ref, asNamed, underReview(repository, head, named.head)), head };
}
