// A loss is one thing that a branch asks a signer to give up: a weakening, or a governance change. An approval is a
// signed list of losses, and covers a branch while each of the branch's losses lies within one of them.
import type { Finding } from "../../../repo/finding.ts";
import type { FileMove } from "../../../repo/git/differences.ts";
import { distinctBy } from "../../../system/collections.ts";
import { sha256Hex } from "../../../system/hash.ts";
import type { SignedTexts, Weakening, Weighing } from "../weakening/weakenings.ts";

export interface EditTexts extends SignedTexts {
  /** It was signed as a step towards the loss, and covers nothing by itself. */
  isStep?: boolean;
}

/** It becomes a finding once it is known whether it is approved. Its path is from the git top. */
export interface Loss extends Pick<Finding, "path" | "message">, Partial<Pick<Finding, "rule" | "line">> {
  category: string;
  /** Not `path` where the branch renames the file's workspace: the base still has the old name. */
  weighedPath?: string;
  /** Equal for the same loss, wherever its lines move. With `edit`, equal for every edit of the same file. */
  identity: string;
  /** What a signer is shown besides the message, a line each. */
  details?: string[];
  edit?: {
    /** The ids of the blobs. */
    from?: string;
    to?: string;
    /** Where the file was, if it has moved. */
    fromPath?: string;
    /** For a deleted rule: the identity of an edit of it, which may have been signed before the deletion was. */
    stepIdentity?: string;
    /** Whether it loses no more than these edits of the file did together. The oldest comes first. */
    isWithin(signed: EditTexts[]): boolean;
  };
  /** It is one of the review's own weakenings, and is reported as that. */
  isWeakening?: boolean;
  /** GitHub says that it loses nothing. It is signed all the same, since a CI job may be unable to ask. */
  isRoutineHere?: boolean;
}

export function governanceChange(category: string, path: string, what: string, identity: unknown): Loss {
  const message = `Governance change (${category}): ${what}`;
  return { category, path, message, identity: JSON.stringify([path, identity]) };
}

/** One workspace's share of a branch. */
export interface WeighedPart extends Weighing {
  prefix: string;
  warnings: Finding[];
  /** The review was asked about it. Another's weakenings are governance changes here. */
  isOwn: boolean;
}

export function asWeakening(loss: Loss, { rule, message, details }: Weakening, { isOwn }: WeighedPart): Loss {
  return { ...loss, rule, message: `Weakens ${rule}: ${message}`, details, isWeakening: isOwn };
}

export type Approval =
  & { commit: string; covered: Loss[] }
  & ({ method: "signature" | "review"; by: string } | { method: "trailer"; reason: string });

export interface ApprovalSearch {
  approvals: Approval[];
  /** Why what looked like an approval is none, a sentence each. */
  problems: string[];
}

/** Its name in an approval. */
export function lossKey({ category, identity }: Loss): string {
  return sha256Hex(`${category}\0${identity}`).slice(0, 32);
}

/** Differs whenever the set of losses does. */
export function hashOfLosses(losses: Loss[]): string {
  const rows = new Set(losses.map((loss) => `${lossKey(loss)} ${loss.edit?.from} ${loss.edit?.to}`));
  return sha256Hex([...rows].sort().join("\n"));
}

/** Its name before these files were renamed. An identity quotes each path. */
export function keyBefore(loss: Loss, moves: FileMove[]): string {
  const identity = moves.reduce(
    (text, { from, to }) => text.replaceAll(JSON.stringify(to), () => JSON.stringify(from)),
    loss.identity,
  );
  return lossKey({ ...loss, identity });
}

export function lossesBeyond(losses: Loss[], covered: Loss[]): Loss[] {
  const known = new Set(covered);
  return losses.filter((loss) => !known.has(loss));
}

/** For a reader, to whom the many entries of a baseline are one loss. */
export function distinctLosses(losses: Loss[]): Loss[] {
  return distinctBy(losses, ({ path, line, message }) => [path, line, message].join("\0"));
}

/** Two workspaces may see the same loss. */
export function withoutRepeatedLosses(losses: Loss[]): Loss[] {
  const groups = Map.groupBy(losses, ({ category, identity, message }) => [category, identity, message].join("\0"));
  return [...groups.values()].flatMap((same) => same.find(({ isWeakening }) => isWeakening) ?? same.slice(0, 1));
}
