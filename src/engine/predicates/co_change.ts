// The `co_change` predicate. Uncommitted work is judged together with what its branch has already changed.
import { coversAll, lostPath } from "../../parse/glob/glob_sets.ts";
import { pathsOf } from "../../repo/change.ts";
import { commitDifferences, type Difference, workTreeStatus } from "../../repo/git/differences.ts";
import type { Version } from "../../repo/tree.ts";
import type { CoChange } from "../../rules/predicates/changes.ts";
import type { Rule, RulePair } from "../../rules/rule.ts";
import { appliesWithin, globsOf, matchesWithin } from "../../rules/targets.ts";
import type { ChangeContext, ChangeHit } from "../check.ts";

/** The paths that the change puts back as they were when the branch began. */
async function restored({ change, read }: ChangeContext, committed: Difference[]): Promise<string[]> {
  const originals = new Map<string, Version | undefined>();
  for (const { before, after } of committed) {
    if (after && !originals.has(after.path)) originals.set(after.path, undefined);
    if (before) originals.set(before.path, { path: before.path, source: { oid: before.oid } });
  }
  const again = change.files.filter(({ path }) => originals.has(path));
  const texts = await read(again.flatMap((file) => [file, originals.get(file.path) ?? []].flat()));
  return again.filter((file) => {
    const original = originals.get(file.path);
    if (!original) return file.status === "deleted";
    return texts.has(file) && texts.get(file) === texts.get(original);
  }).map(({ path }) => path);
}

async function pathsOfBranch(context: ChangeContext): Promise<string[]> {
  const { change } = context;
  const { repository, prefix } = change.workspace;
  const from = change.moment === "range" ? undefined : context.base?.fork?.commit;
  if (!repository || !from) return pathsOf(change);
  const committed = commitDifferences(repository, prefix, { from, to: "HEAD" });
  const earlier = committed.flatMap(({ before, after }) => [before?.path ?? [], after?.path ?? []].flat());
  const undone = new Set(await restored(context, committed));
  return [...new Set([...pathsOf(change), ...earlier])].filter((path) => !undone.has(path));
}

/** One hit for each demand, at a path of the change itself: an unrelated commit is not held up. */
function judgePairing(
  { when, require, forbid }: CoChange,
  rule: Rule,
  paths: { own: Set<string>; all: string[]; companions: string[] },
): ChangeHit[] {
  const isOwn = (path: string) => paths.own.has(path);
  const triggers = paths.all.filter((path) => appliesWithin(rule, when, path));
  const trigger = triggers.find(isOwn);
  const hits: ChangeHit[] = [];
  // The change may also take back the companion of an earlier commit.
  const unpaired = trigger ??
    ([...paths.own].some((path) => matchesWithin(rule, require, path)) ? triggers[0] : undefined);
  if (unpaired && require.length > 0 && !paths.companions.some((path) => matchesWithin(rule, require, path))) {
    const message = `This file changed, but nothing that matches ${require.join(" or ")} did`;
    hits.push({ path: unpaired, message, help: "Make the matching change on this branch." });
  }
  const isTrigger = new Set(triggers);
  const clashes = paths.all.filter((path) => !isTrigger.has(path) && matchesWithin(rule, forbid, path));
  const [path, other] = trigger ? [trigger, clashes[0]] : [clashes.find(isOwn), triggers[0]];
  if (path && other) {
    const help = "Move one of the two changes to a branch of its own.";
    hits.push({ path, message: `This file may not change together with ${other}`, help });
  }
  return hits;
}

export async function judgeCoChange(context: ChangeContext, spec: CoChange[], rule: Rule): Promise<ChangeHit[]> {
  const own = pathsOf(context.change);
  const concerned = spec.filter(({ when, require, forbid }) =>
    own.some((path) => matchesWithin(rule, [...when, ...require, ...forbid], path))
  );
  if (concerned.length === 0) return [];
  const { moment, workspace: { repository, prefix } } = context.change;
  // An agent's work is only a part of what is uncommitted, and the companion may be the user's.
  const beside = moment === "work" && repository && concerned.some(({ require }) => require.length > 0)
    ? workTreeStatus(repository, prefix).entries.map(({ path }) => path)
    : [];
  const all = await pathsOfBranch(context);
  const paths = { own: new Set(own), all, companions: [...all, ...beside.filter((path) => !own.includes(path))] };
  return concerned.flatMap((pairing) => judgePairing(pairing, rule, paths));
}

/** A file that triggers an entry never counts as forbidden by it. To trigger, it must be within the rule's reach too. */
function keepsForbidden(before: CoChange, after: CoChange, rules: RulePair): boolean {
  const forbidden = ({ forbid, when }: CoChange) => ({ include: forbid, exclude: when });
  if (lostPath(forbidden(before), forbidden(after)) !== undefined) return false;
  const areApart = lostPath({ include: before.forbid }, forbidden(before)) === undefined;
  if (areApart || lostPath({ include: before.when }, globsOf(rules.before)) === undefined) return true;
  return coversAll(before.forbid, after.forbid) && coversAll(after.when, before.when) &&
    lostPath(globsOf(rules.after), globsOf(rules.before)) === undefined;
}

function keepsCoChange(before: CoChange, after: CoChange[], rules: RulePair): boolean {
  const isKeptBy = (keeps: (next: CoChange) => boolean) =>
    coversAll(before.when, after.filter(keeps).flatMap(({ when }) => when));
  // More ways to meet `require` is less to do.
  const keepsRequire = ({ require }: CoChange) => require.length > 0 && coversAll(require, before.require);
  return (before.require.length === 0 || isKeptBy(keepsRequire)) &&
    before.forbid.every((glob) => isKeptBy((next) => keepsForbidden({ ...before, forbid: [glob] }, next, rules)));
}

/** In words, what `before` refuses and `after` may not. */
export function lostFromCoChange(before: CoChange[], after: CoChange[], rules: RulePair): string[] {
  return before.filter((old) => !keepsCoChange(old, after, rules)).map(({ when }) => `changes to ${when.join(", ")}`);
}
