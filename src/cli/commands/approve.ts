import { reviewBranch } from "../../app/review.ts";
import { run } from "../../app/run.ts";
import { maskSecrets } from "../../engine/built_in/secrets/mask.ts";
import { firstSignerSteps, furtherSignerSteps, stepLines } from "../../features/review/approval/advice.ts";
import { distinctLosses, type Loss, withoutRepeatedLosses } from "../../features/review/approval/loss.ts";
import {
  commitSigned,
  requireCommittedGovernance,
  signersAt,
  signingKey,
} from "../../features/review/approval/signatures.ts";
import { approvalLines, withSignature } from "../../features/review/approval/signed_losses.ts";
import { type Review, vagueExceptions } from "../../features/review/review.ts";
import { literalPathspecs } from "../../repo/git/listing.ts";
import { requireCommit } from "../../repo/git/refs.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { git } from "../../repo/git/run.ts";
import { chooseWorkspace, judgingWorkspace, workspaceAt } from "../../repo/workspace.ts";
import { harmlessLine } from "../../report/style.ts";
import { UserError } from "../../system/errors.ts";
import { defineCommand, WRITE_FLAGS } from "../command.ts";

interface Proposal {
  /** What the signer is shown. */
  lines: string[];
  /** The same, with the diff and the details. */
  shown?: string[];
  /** The commit's message, up to the signature that `sign` adds. */
  message: string;
  sign?(key: string): string;
}

/** In the commit's message, for whoever reads the history. */
const MAX_LISTED = 50;

/** A line such as "changed" does not tell a signer what a workflow or a rule now says. Nothing is cut or held back. */
function diffOf({ workspace: { repository }, base }: Review, losses: Loss[]): string[] {
  const edited = losses.filter(({ edit, category }) => edit || ["test-infra", "exceptions"].includes(category));
  const paths = new Set(edited.flatMap(({ path, weighedPath = path, edit }) => [path, edit?.fromPath ?? weighedPath]));
  if (paths.size === 0) return [];
  // With --text, the branch's own .gitattributes cannot call a file binary.
  const args = ["diff-tree", "-r", "-p", "-M", "-U2", "--text", "--no-ext-diff", "--no-textconv", "--no-color"];
  const diffTo = (commit: string) => {
    const diff = git(repository, [...args, base.fork.commit, commit, ...literalPathspecs("", [...paths])]);
    return maskSecrets(diff).replace(/[\0\ufffd]/g, "").trimEnd().split(/\r?\n/)
      .filter((line) => line && !/^(diff|index) /.test(line)).map((line) => line.replaceAll("\t", "  "));
  };
  // What is signed is the merge, which may take what the base has gained meanwhile.
  const gained = base.commit === base.fork.commit ? [] : diffTo(base.commit);
  const warning = `${base.ref} has changed these files too, as follows. Your signature gives that up as well, ` +
    "wherever the edits above clash with it, delete it or relax it.";
  return [...diffTo(base.head), ...gained.length > 0 ? ["", warning, ...gained] : []];
}

/** Mending such a comment would void its approval. */
function requireClearExceptions({ verdict, relaxed = verdict }: Review): void {
  const [vague] = vagueExceptions(relaxed);
  if (!vague) return;
  throw new UserError(`${vague.path}:${vague.line}: ${vague.message}`, {
    reason: "vague_exception",
    hint: `CI refuses it, signed or not. ${vague.help} Commit that, then approve.`,
  });
}

/** One signature serves the jobs of every workspace, and one at the git top. */
async function governanceProposal(reviewed: Review, base: string | undefined): Promise<Proposal> {
  const { workspace: { env, prefix, repository } } = reviewed;
  requireCommittedGovernance(repository);
  const context = { workspace: workspaceAt(env, repository.top, repository) };
  const atTop = prefix ? await reviewBranch({ context, run }, { base }) : undefined;
  requireClearExceptions(atTop ?? reviewed);
  const losses = withoutRepeatedLosses([...reviewed.losses, ...reviewed.routine, ...atTop?.losses ?? []]);
  if (losses.length === 0) {
    throw new UserError(`This branch loses nothing since ${reviewed.base.fork.ref}`, {
      reason: "nothing_to_approve",
      hint: "It needs no approval.",
    });
  }
  const lineOf = ({ path, line, message }: Loss) => `${path}${line ? `:${line}` : ""}  ${message}`;
  const distinct = distinctLosses(losses);
  const lines = distinct.map(lineOf);
  const listed = lines.slice(0, MAX_LISTED).map((line) => `- ${harmlessLine(line)}\n`).join("");
  const start = `chore: approve governance state\n\n${listed}\n`;
  const signed = approvalLines(repository, reviewed.base, losses);
  const diff = diffOf(reviewed, losses);
  const detailed = distinct.flatMap((loss) => [lineOf(loss), ...(loss.details ?? []).map((line) => `    ${line}`)]);
  const shown = diff.length > 0 ? [...diff, "", ...detailed] : detailed;
  return { lines, shown, message: start + signed, sign: (key) => start + withSignature(env, key, signed) };
}

function exemptionProposal({ workspace }: Review, name: string, reason: string): Proposal {
  const commit = requireCommit(workspace.repository, name);
  return {
    message: `chore: exempt a commit from the regression check\n\nAegis-Exempt-Test: ${commit} ${reason}`,
    lines: [`${commit} needs no regression test: ${reason}`],
  };
}

function requireSigners(reviewed: Review): string {
  const { workspace: { repository }, base } = reviewed;
  const signers = signersAt(repository, base.commit);
  if (signers) return signers;
  throw new UserError(`${base.fork.ref} lists nobody in allowed_signers`, {
    reason: "no_signers",
    hint: ["To become the first signer:", ...stepLines(firstSignerSteps(reviewed))].join("\n"),
  });
}

function requireKey(repository: Repository, signers: string): string {
  const key = signingKey(repository, signers);
  if (key) return key;
  throw new UserError("Cannot find a key of yours that allowed_signers lists", {
    reason: "no_key",
    hint: [
      "Name a listed key with `git config --global aegis.signingkey PATH`, or have yours listed:",
      ...stepLines(furtherSignerSteps()),
    ].join("\n"),
  });
}

export default defineCommand({
  summary: "Sign what this branch weakens or changes in CI, so that CI lets it pass",
  details: "Shows the changes, asks, and adds an empty commit signed with your SSH key, which the base's\n" +
    "allowed_signers must list (`aegis init --signer`). It needs a terminal.",
  flags: {
    base: { type: "string", value: "REF", help: "The branch that this one is meant for" },
    "exempt-test": { type: "string", value: "COMMIT", help: "Instead, sign that this fix needs no regression test" },
    reason: { type: "string", value: "TEXT", help: "With --exempt-test: why" },
    ...WRITE_FLAGS,
  },
  examples: ["aegis approve", 'aegis approve --exempt-test 3fa9c1e --reason "needs real hardware"'],
  async run({ env, flags, terminal }) {
    const exempt = flags["exempt-test"];
    const reason = flags.reason?.replace(/\s+/g, " ").trim();
    if (Boolean(exempt) !== Boolean(reason)) {
      throw new UserError("--exempt-test and --reason go together", { hint: "Give both, or neither." });
    }
    if (!terminal.isInteractive && !flags["dry-run"]) {
      throw new UserError("Only a person at a terminal can approve", {
        reason: "needs_terminal",
        hint: "Run it yourself, in a terminal of your own. --dry-run shows what it would sign.",
      });
    }
    const context = { workspace: judgingWorkspace(chooseWorkspace(env, flags.workspace)) };
    const reviewed = await reviewBranch({ context, run }, { base: flags.base });
    const { workspace: { repository }, base } = reviewed;
    const { message: unsigned, lines, shown: whole = lines, sign } = exempt && reason
      ? exemptionProposal(reviewed, exempt, reason)
      : await governanceProposal(reviewed, flags.base);
    const shown = whole.map(harmlessLine).join("\n");
    if (flags["dry-run"]) {
      return {
        json: { status: "OK", dry_run: true, message: unsigned, changes: lines },
        text: () => shown,
      };
    }
    const signers = requireSigners(reviewed);
    const key = requireKey(repository, signers);
    terminal.warn(`${shown}\n`);
    if (!flags.yes && !terminal.confirm("Sign this?")) {
      throw new UserError("Nothing was approved", { hint: "Answer y to sign it." });
    }
    const message = sign?.(key) ?? unsigned;
    const { commit, signer } = await commitSigned(repository, { head: base.head, message, key, signers });
    return {
      json: { status: "OK", commit, signer, message, changes: lines },
      text: () => `Signed as ${harmlessLine(signer)} in ${commit.slice(0, 12)}. Push it.`,
    };
  },
});
