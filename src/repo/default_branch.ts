// The branch that work is merged into, as far as a clone can tell without asking its remote. Where several are
// plausible, a guess may add rules but never take one away: any other difference is a doubt for a person to settle.
// Only work in progress on top of `develop` needs no such proof, since that is where git-flow merges it.
import { ciBuild } from "./ci_service.ts";
import { parseRaw, pathOfDifference, RAW } from "./git/differences.ts";
import { treeEntries } from "./git/listing.ts";
import { isAncestor, mergeBase, type Refs, USUAL_DEFAULTS } from "./git/refs.ts";
import type { Repository } from "./git/repository.ts";
import { git, tryGit } from "./git/run.ts";

interface Branch {
  /** In full, such as `refs/remotes/origin/HEAD`. */
  ref: string;
  /** Such as `main`. */
  name: string;
  /** Nothing speaks for it but that there is no other. In a clone of one branch, that is the one under review. */
  isOnlyOne?: boolean;
  /** The full ref of another that is as plausible, and whose rules differ. */
  rival?: string;
}

/** The commit whose target is sought. */
export interface Asker {
  head: string;
  /** The other parents, while it is being merged with them. */
  merged?: string[];
  /** It is yet to be merged, so a branch that holds it is no guess at its target. */
  isUnmerged?: boolean;
}

/** What judges a change, and who may approve one. */
const GOVERNING = [
  ".aegis/rules/**",
  ".aegis/config.json",
  ".aegis/policy.json",
  ".aegis/baseline.json",
  "allowed_signers",
  "CODEOWNERS",
];

/** What the commit `to` does to the rules of `from`. It reads no file, so a partial clone can tell. */
export function compareRules(repository: Repository, from: string, to: string): "same" | "more" | "fewer" | "other" {
  const pathspecs = GOVERNING.map((glob) => `:(glob)**/${glob}`);
  const edits = parseRaw(
    git(repository, ["diff-tree", "-r", ...RAW, "--no-renames", from, to, "--", ...pathspecs]),
    "",
  );
  if (edits.length === 0) return "same";
  const areRules = edits.every((edit) => pathOfDifference(edit).includes(".aegis/rules/"));
  const lacksAegis = (commit: string) => treeEntries(repository, commit, "", ".aegis/").length === 0;
  if (areRules && edits.every(({ before }) => !before)) return "more";
  if (areRules && edits.every(({ after }) => !after)) return "fewer";
  if (lacksAegis(to)) return lacksAegis(from) ? "same" : "fewer";
  return lacksAegis(from) ? "more" : "other";
}

function branchAt(refs: Refs, prefix: string, name: string | undefined): Branch | undefined {
  return name && refs.has(prefix + name) ? { ref: prefix + name, name } : undefined;
}

function byConfig(refs: Refs, prefix: string): Branch | undefined {
  const { env, commonDir } = refs.repository;
  const userFiles = [
    env.variable("GIT_CONFIG_GLOBAL") ?? `${env.home}/.gitconfig`,
    `${env.variable("XDG_CONFIG_HOME") || `${env.home}/.config`}/git/config`,
  ];
  for (const path of [...userFiles, `${commonDir}/config`]) refs.watch(path);
  return branchAt(refs, prefix, tryGit(refs.repository, ["config", "--get", "init.defaultBranch"])?.trim());
}

function usualBranches(refs: Refs, prefix: string): Branch[] {
  return USUAL_DEFAULTS.flatMap((name) => branchAt(refs, prefix, name) ?? []);
}

export function forkFrom(repository: Repository, ref: string, { head, merged = [] }: Asker): string | undefined {
  return mergeBase(repository, ref, head, ...merged);
}

function isBehind(repository: Repository, earlier: string, later: string): boolean {
  return isAncestor(repository, earlier, later) && !isAncestor(repository, later, earlier);
}

/** `presumed`, unless `other` is plausible too. A fetch does not move a remote's HEAD, so even that may be stale. */
function weighUsual(repository: Repository, presumed: Branch, other: Branch, asker: Asker): Branch {
  const { head, isUnmerged } = asker;
  const ours = forkFrom(repository, presumed.ref, asker);
  const theirs = forkFrom(repository, other.ref, asker);
  if (!ours || !theirs || (isUnmerged && theirs === head)) return presumed;
  const looksRenamed = presumed.name === "master" && other.name !== "develop" &&
    isBehind(repository, presumed.ref, other.ref);
  if (!looksRenamed && (ours === theirs || !isAncestor(repository, ours, theirs))) return presumed;
  if (other.name === "develop" && !isUnmerged) return other;
  const rules = looksRenamed
    ? compareRules(repository, presumed.ref, other.ref)
    : compareRules(repository, ours, theirs);
  const isFirm = !looksRenamed && (presumed.ref.endsWith("/HEAD") || presumed.name === "main");
  if (rules === "same" && isFirm) return presumed;
  return rules === "same" || rules === "more" ? { ...other, rival: presumed.rival } : { ...presumed, rival: other.ref };
}

function defaultOf(refs: Refs, remote: string, asker: Asker | undefined): Branch | undefined {
  const { repository } = refs;
  const prefix = `refs/remotes/${remote}/`;
  const named = branchAt(refs, prefix, ciBuild(repository.env).defaultBranch);
  if (named) return named;
  const usual = usualBranches(refs, prefix);
  const presumed = refs.has(`${prefix}HEAD`) ? { ref: `${prefix}HEAD`, name: refs.headOf(remote) ?? "HEAD" } : usual[0];
  if (presumed) {
    return usual.filter(({ name }) => name !== presumed.name)
      .reduce((best, other) => asker ? weighUsual(repository, best, other, asker) : best, presumed);
  }
  const [name, another] = refs.below(prefix);
  if (!name) return undefined;
  return byConfig(refs, prefix) ?? (another ? undefined : { ref: prefix + name, name, isOnlyOne: true });
}

/**
 * A contributor's `origin` is a copy that lags, or whose edits of the rules nobody has reviewed. But a project that has
 * gone its own way keeps an `upstream` too, whose rules, if it has any, are not the ones to enforce.
 */
function weighUpstream(repository: Repository, origin: Branch, upstream: Branch, asker: Asker): Branch {
  if (upstream.isOnlyOne && !origin.isOnlyOne) return origin;
  const ours = forkFrom(repository, origin.ref, asker);
  if (!ours || isAncestor(repository, origin.ref, upstream.ref)) return upstream;
  const theirs = forkFrom(repository, upstream.ref, asker);
  if (!theirs) return origin;
  const rules = compareRules(repository, ours, theirs);
  if (rules === "same") {
    const isAsStrict = ["same", "more"].includes(compareRules(repository, origin.ref, upstream.ref));
    return isAsStrict && isAncestor(repository, ours, theirs) ? upstream : origin;
  }
  if (rules === "more") return upstream;
  return rules === "fewer" && isAncestor(repository, theirs, ours) ? origin : { ...origin, rival: upstream.ref };
}

/** As last fetched. */
export function remoteDefault(refs: Refs, asker?: Asker): Branch | undefined {
  const ours = defaultOf(refs, "origin", asker);
  const theirs = defaultOf(refs, "upstream", asker);
  if (ours && theirs && asker) return weighUpstream(refs.repository, ours, theirs, asker);
  return ours ?? theirs ?? refs.remotes().map((remote) => defaultOf(refs, remote, asker)).find(Boolean);
}

const RELEASE = /^((releases?|stable|support|maint\w*)[/-]v?\d|v?\d+\.(\d+|x)\b|[\d.-]+-stable$)/;

/** The release branch beside `usual` that work in progress was cut from, as a hotfix is. */
export function releaseLeft(refs: Refs, usual: Branch, { head, isUnmerged }: Asker): Branch | undefined {
  if (isUnmerged) return undefined;
  const { repository } = refs;
  const [first] = git(repository, ["rev-list", "--first-parent", "--reverse", head, `^${usual.ref}`, "--"]).split(
    "\n",
    1,
  );
  if (!first) return undefined;
  const prefix = /^refs\/remotes\/[^/]+\//.exec(usual.ref)?.[0] ?? "";
  const holders = git(repository, ["for-each-ref", "--format=%(refname)", "--contains", first, prefix]).split("\n");
  const releases = holders.map((ref) => ref.slice(prefix.length)).filter((name) => RELEASE.test(name))
    .flatMap((name) => branchAt(refs, prefix, name) ?? []);
  return nearest(repository, releases, head);
}

/** The one that `head` left last. */
function nearest(repository: Repository, branches: Branch[], head: string): Branch | undefined {
  const distances = branches.map(({ ref }) => Number(git(repository, ["rev-list", "--count", head, `^${ref}`, "--"])));
  return branches[distances.indexOf(Math.min(...distances))];
}

/** The copy of a named branch that a merge would go to. In a fork there are two. */
export function remoteCopy(refs: Refs, name: string, asker: Asker): Branch | undefined {
  const [first, second] = refs.remotes().flatMap((remote) => branchAt(refs, `refs/remotes/${remote}/`, name) ?? []);
  const isFork = first?.ref.startsWith("refs/remotes/origin/") && second?.ref.startsWith("refs/remotes/upstream/");
  return first && second && isFork ? weighUpstream(refs.repository, first, second, asker) : first;
}

/** `main`, else the usual one that `head` left last. */
export function localDefault(refs: Refs, head: string | undefined): Branch | undefined {
  const usual = usualBranches(refs, "refs/heads/");
  if (!head || usual.length < 2 || usual[0]?.name === "main") return usual[0] ?? byConfig(refs, "refs/heads/");
  return nearest(refs.repository, usual, head);
}

/** For when no remote has it. Not one that may be left over from before a rename. */
export function soundLocalDefault(refs: Refs, head: string | undefined): Branch | undefined {
  const local = localDefault(refs, head);
  return local && (refs.hasUpstream(local.name) || refs.fullRemote) ? undefined : local;
}

/** A remote's, else a local one. */
export function anyDefault(refs: Refs, head: string | undefined): Branch | undefined {
  const remote = remoteDefault(refs, head ? { head, isUnmerged: true } : undefined);
  return remote && !remote.isOnlyOne ? remote : soundLocalDefault(refs, head) ?? remote;
}
