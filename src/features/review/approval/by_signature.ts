// Which of a branch's losses a listed signer has signed.
import { type Commit, logDifferences } from "../../../repo/git/commits.ts";
import { movesBetween, pathOfDifference } from "../../../repo/git/differences.ts";
import { mergeBase, resolveCommit } from "../../../repo/git/refs.ts";
import { blobText, git, promisorOf } from "../../../repo/git/run.ts";
import { mergedText } from "../../../repo/merged_change.ts";
import { memoized } from "../../../system/collections.ts";
import { firstFew } from "../../../system/text.ts";
import { blobOfJob } from "../github/pulls.ts";
import type { Review } from "../review.ts";
import {
  type Approval,
  type ApprovalSearch,
  type EditTexts,
  hashOfLosses,
  keyBefore,
  type Loss,
  lossesBeyond,
  lossKey,
} from "./loss.ts";
import { NOT_LISTED, signerOfText, trailerValues, verifyCommit } from "./signatures.ts";
import { type SignedEdit, type SignedLosses, signedLossesIn } from "./signed_losses.ts";

/** What one approval is worth now. */
interface Worth {
  /** Absent for one that does not count. */
  by?: string;
  covered?: Loss[];
  /** The edit that it has signed of each loss's file, which may be a part of the loss. */
  edits?: Map<Loss, () => EditTexts>;
  /** It completes "The approval ...". */
  problem?: string;
}

type ShownLosses = Pick<SignedLosses, "base" | "edits"> & { signature?: string };

function isCovered({ edit }: Loss, signed: SignedEdit, textsOf: (signed: SignedEdit) => EditTexts): boolean {
  return !edit || (edit.from === signed.from && edit.to === signed.to) || edit.isWithin([textsOf(signed)]);
}

/** Whether the base has taken a signed edit since. If that is a loss again, the base has also undone it. */
function takenTester(review: Review, list: ShownLosses, textsOf: (signed: SignedEdit) => EditTexts) {
  const { workspace: { repository }, base } = review;
  const range = `${list.base}..${base.commit}`;
  const isMerged = list.signature &&
    git(repository, ["rev-list", "-1", "-F", `--grep=${list.signature}`, range, "--"]) !== "";
  // A squash may have dropped the approval's message.
  const args = ["--first-parent", "-m", "--no-renames", range, "--"];
  const differences = logDifferences(repository, "", { format: "%H", args }).flatMap(({ differences }) => differences);
  return (loss: Loss, signed: SignedEdit) => {
    const paths = [loss.path, loss.weighedPath, loss.edit?.fromPath];
    const held = differences.filter((one) => paths.includes(pathOfDifference(one))).map(({ after }) => after?.oid);
    if (isMerged || held.includes(signed.to)) return true;
    const { from, to } = loss.edit && held.length > 1 ? textsOf(signed) : {};
    return from !== undefined && to !== undefined && held.some((oid) => {
      const theirs = oid && blobText(repository, oid);
      return theirs && mergedText(repository, { base: from, ours: to, theirs }) === theirs;
    });
  };
}

async function worthOfList(review: Review, { oid = "" }: Commit, list: SignedLosses, signers: string): Promise<Worth> {
  const { workspace: { repository }, base } = review;
  const by = await signerOfText(repository.env, list.payload, list.signature, signers);
  if (!by) return { problem: NOT_LISTED };
  if (!resolveCommit(repository, list.base) || !mergeBase(repository, list.base, base.commit)) {
    return { problem: `is void, since it was given against ${list.base.slice(0, 12)}, which ${base.ref} never led to` };
  }
  return { by, ...worthOfEdits(review, oid, list) };
}

/** `oid` is the commit at which the edits were shown. */
function worthOfEdits(review: Review, oid: string, list: ShownLosses): Worth {
  const { workspace: { repository }, base, losses } = review;
  const textsOf = memoized(({ from, to }: SignedEdit) => ({
    from: blobOfJob(repository, from),
    to: blobOfJob(repository, to),
  }));
  const mayHaveMoved = !promisorOf(repository) && losses.some((loss) => !list.edits.has(lossKey(loss)));
  const movesSince = (from: string, to: string) =>
    mayHaveMoved && resolveCommit(repository, from) ? movesBetween(repository, "", { from, to }) : [];
  const onBase = movesSince(list.base, base.commit);
  // Only an exception, and the edit of a rule that the base has, are the same wherever the file lies.
  const onBranch = movesSince(oid, base.head);
  const signed = losses.flatMap((loss) => {
    const follows = loss.category === "exceptions" || loss.edit?.fromPath;
    const keys = [[], onBase, follows ? onBranch : []].map((moves) => keyBefore(loss, moves));
    const edit = keys.map((key) => list.edits.get(key)).find(Boolean);
    return edit ? [{ loss, edit }] : [];
  });
  const steps = losses.flatMap((loss) => {
    const identity = loss.edit?.stepIdentity;
    const edit = identity && list.edits.get(lossKey({ ...loss, identity }));
    return edit ? [{ loss, edit }] : [];
  });
  if (signed.length + steps.length === 0) return {};
  const isTaken = takenTester(review, list, textsOf);
  const live = signed.filter(({ loss, edit }) => !isTaken(loss, edit));
  const spent = signed.find((one) => !live.includes(one));
  return {
    covered: live.filter(({ loss, edit }) => isCovered(loss, edit, textsOf)).map(({ loss }) => loss),
    edits: new Map([...steps.filter(({ loss, edit }) => !isTaken(loss, edit)), ...live].map((one) => [
      one.loss,
      () => ({ ...textsOf(one.edit), isStep: steps.includes(one) }),
    ])),
    problem: spent && `is used up, since ${base.ref} took its change of ${spent.loss.path} and undid it`,
  };
}

/** The losses that are no greater than in `earlier`, a review of the same branch against an older base. */
export function lossesAsIn(review: Review, earlier: Review): Loss[] {
  const edits = new Map(earlier.losses.map((loss) => [lossKey(loss), { from: loss.edit?.from, to: loss.edit?.to }]));
  return worthOfEdits(review, earlier.base.head, { base: earlier.base.commit, edits }).covered ?? [];
}

/** A commit that was signed with git alone, whose `Aegis-Approve` is the hash of exactly these losses. */
async function worthOfCommit({ workspace, losses }: Review, commit: Commit, signers: string): Promise<Worth> {
  if (trailerValues(commit.message, "Aegis-Approve").join() !== hashOfLosses(losses)) {
    return { problem: "is void, since it is not of what this branch loses now" };
  }
  const verified = await verifyCommit(workspace.repository, commit.oid ?? "", signers);
  return "signer" in verified ? { by: verified.signer, covered: losses } : verified;
}

async function worthsIn(review: Review, commit: Commit, signers: string | undefined): Promise<Worth[]> {
  if (!signers) return [{ problem: "cannot count, since the base lists no signer" }];
  const lists = signedLossesIn(commit.message);
  if (lists.length === 0) return [await worthOfCommit(review, commit, signers)];
  const worths: Worth[] = [];
  for (const list of lists) worths.push(await worthOfList(review, commit, list, signers));
  return worths;
}

function beyond(losses: Loss[]): string {
  return `is void, since it does not cover ${firstFew([...new Set(losses.map(({ path }) => path))], 3)} as changed now`;
}

/** A push, or a release branch, may hold several signed edits of one file, of which none is its whole edit. */
function jointApprovals(losses: Loss[], oldestFirst: (Worth & { commit: string })[]): Approval[] {
  const covered = losses.filter((loss) => {
    const parts = oldestFirst.flatMap(({ edits }) => edits?.get(loss) ?? []);
    return parts.length > 1 && loss.edit?.isWithin(parts.map((texts) => texts()));
  });
  return oldestFirst.flatMap(({ by, commit, edits }): Approval[] => {
    const own = covered.filter((loss) => edits?.has(loss));
    return by && own.length > 0 ? [{ method: "signature", by, commit, covered: own }] : [];
  });
}

/** `commits` come newest first. Several approvals may share the losses, as when two branches were joined. */
export async function bySignature(
  review: Review,
  commits: Commit[],
  signers: string | undefined,
): Promise<ApprovalSearch> {
  const found: ApprovalSearch = { approvals: [], problems: [] };
  const oldestFirst: (Worth & { commit: string })[] = [];
  let left = review.losses;
  for (const commit of commits.filter(({ message }) => /^\s*Aegis-Approve:/im.test(message))) {
    const { oid = "" } = commit;
    const worths = await worthsIn(review, commit, signers);
    oldestFirst.unshift(...worths.map((worth) => ({ ...worth, commit: oid })));
    for (const { by, covered = [], problem } of worths) {
      const rest = lossesBeyond(left, covered);
      if (by && rest.length < left.length) found.approvals.push({ method: "signature", by, commit: oid, covered });
      left = rest;
      if (left.length === 0) return { ...found, problems: [] };
      found.problems[0] ??= `The approval ${oid.slice(0, 12)} ${problem ?? beyond(left)}.`;
    }
  }
  const joint = jointApprovals(left, oldestFirst);
  const isAll = lossesBeyond(left, joint.flatMap(({ covered }) => covered)).length === 0;
  return { approvals: [...found.approvals, ...joint], problems: isAll ? [] : found.problems };
}
