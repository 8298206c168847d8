// The text of an approval, which is part of a commit's message:
//
//   Aegis-Approve: HASH            of the whole set of losses
//   Aegis-Base: COMMIT             the base that they were found against
//   Aegis-Covers: FROM TO KEY...   a file's blob before and after, `-` for none, and the keys of its losses
//   Aegis-Signature: BASE64        an SSH signature of the lines above
//
// It is signed apart from its commit, so that it outlives a rebase and a squash.
import type { TargetBase } from "../../../repo/base.ts";
import { treeEntries } from "../../../repo/git/listing.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import type { Environment } from "../../../system/environment.ts";
import { hashOfLosses, type Loss, lossKey } from "./loss.ts";
import { signText } from "./signatures.ts";

const NO_BLOB = "-";
/** No git object starts so, which keeps the signature from being taken for one of a commit. */
const HEADING = "aegis-approval/v2\n";
const BLOCK =
  /^(Aegis-Approve: \w+\nAegis-Base: ([0-9a-f]{40,64})\n(?:Aegis-Covers: [0-9a-f -]+\n)+)Aegis-Signature: ([\w+/=]+)$/gm;

/** The ids of a file's blobs when a loss in it was signed. */
export interface SignedEdit {
  from?: string;
  to?: string;
}

export interface SignedLosses {
  base: string;
  /** By key. */
  edits: Map<string, SignedEdit>;
  /** What the signature is of. */
  payload: string;
  signature: string;
}

/** The lines to sign. */
export function approvalLines(repository: Repository, base: TargetBase, losses: Loss[]): string {
  const blobs = new Map(treeEntries(repository, base.head, "").map(({ path, oid }) => [path, oid]));
  const byFile = Map.groupBy(
    losses,
    ({ edit, path }) => [edit?.from, edit ? edit.to : blobs.get(path)].map((oid) => oid ?? NO_BLOB).join(" "),
  );
  const covers = [...byFile].map(([ids, some]) =>
    `Aegis-Covers: ${ids} ${[...new Set(some.map(lossKey))].join(" ")}\n`
  );
  return `Aegis-Approve: ${hashOfLosses(losses)}\nAegis-Base: ${base.commit}\n${covers.join("")}`;
}

export function withSignature(env: Environment, key: string, lines: string): string {
  return `${lines}Aegis-Signature: ${signText(env, key, HEADING + lines)}`;
}

/** A squash may hold several. None is verified yet. */
export function signedLossesIn(message: string): SignedLosses[] {
  // `git merge --squash` indents the messages that it gathers.
  const text = message.replace(/^[ \t]+|[ \t\r]+$/gm, "");
  return [...text.matchAll(BLOCK)].map(([, lines = "", base = "", signature = ""]) => {
    const edits = [...lines.matchAll(/^Aegis-Covers: (.*)/gm)].flatMap(([, row = ""]) => {
      const words = row.split(" ");
      const [from, to] = words.map((oid) => oid === NO_BLOB ? undefined : oid);
      const edit = { from, to };
      return words.slice(2).map((key) => [key, edit] as const);
    });
    return { base, edits: new Map(edits), payload: HEADING + lines, signature };
  });
}
