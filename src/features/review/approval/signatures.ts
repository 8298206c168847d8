// Signs commits and texts with an SSH key, and verifies them against the base's `allowed_signers` with ssh-keygen
// itself, so that no git setting has a say in who is trusted.
import { findBase, type TargetBase } from "../../../repo/base.ts";
import { type Commit, commitsSince } from "../../../repo/git/commits.ts";
import { stagedDifferences, uncommittedDifferences } from "../../../repo/git/differences.ts";
import { isRegularFile } from "../../../repo/git/listing.ts";
import type { Repository } from "../../../repo/git/repository.ts";
import { blobText, git, gitCommand } from "../../../repo/git/run.ts";
import type { Environment } from "../../../system/environment.ts";
import { UserError } from "../../../system/errors.ts";
import { readText, writeAtomic } from "../../../system/files.ts";
import { findProgram, runProgram } from "../../../system/programs.ts";
import { withTemporaryFolder, withTemporaryFolderSync } from "../../../system/temporary.ts";
import { categoryOf } from "./governance.ts";
import { isListed, listsAnyone, ownKeys, userSetting } from "./own_keys.ts";
import { mayConfigureRunner } from "./test_settings.ts";

const MAX_COMMITS = 500;
const SIGNATURE_HEADER = /^gpgsig(?:-sha256)? (.*\n(?: .*\n)*)/gm;

export const NOT_LISTED = "is not signed by a valid key of the base's allowed_signers";

type Verification = { signer: string } | { problem: string };

export function sshKeygen(env: Environment): string {
  const program = findProgram(env, "ssh-keygen");
  if (program) return program;
  throw new UserError("Cannot find ssh-keygen on PATH, and approvals are SSH signatures", {
    reason: "no_ssh_keygen",
    hint: "Install OpenSSH 8.2 or later (on Debian: openssh-client).",
  });
}

/** The top-level `allowed_signers` of a commit. Undefined when it lists nobody. */
export function signersAt(repository: Repository, commit: string): string | undefined {
  const [mode, , oid] = git(repository, ["ls-tree", commit, "--", "allowed_signers"]).split(/\s/);
  const text = mode && oid && isRegularFile(mode) ? blobText(repository, oid).replace(/\r\n?/g, "\n") : "";
  return listsAnyone(text) ? text : undefined;
}

export async function signerOf(
  env: Environment,
  payload: Uint8Array,
  signature: string,
  signers: string,
  namespace = "git",
): Promise<string | undefined> {
  const program = sshKeygen(env);
  return await withTemporaryFolder(async (folder) => {
    writeAtomic(`${folder}/signers`, signers, { durable: false });
    writeAtomic(`${folder}/signature`, signature, { durable: false });
    const files = ["-f", `${folder}/signers`, "-s", `${folder}/signature`];
    const found = runProgram(program, { args: ["-Y", "find-principals", ...files] });
    for (const principal of found.stdout.split(/\r?\n/).filter(Boolean)) {
      // A key's validity is judged now, since whoever signs also chooses the commit's date.
      const args = ["-Y", "verify", "-n", namespace, "-I", principal, ...files];
      const child = new Deno.Command(program, { args, stdin: "piped", stdout: "null", stderr: "null" }).spawn();
      const input = child.stdin.getWriter();
      await input.write(payload).then(() => input.close()).catch(() => {}); // it may refuse before it reads
      if ((await child.status).success) return principal;
    }
    return undefined;
  });
}

/** `signature` is as `signText` gives it. */
export function signerOfText(env: Environment, text: string, signature: string, signers: string) {
  const armoured = `-----BEGIN SSH SIGNATURE-----\n${signature}\n-----END SSH SIGNATURE-----\n`;
  return signerOf(env, new TextEncoder().encode(text), armoured, signers);
}

function cannotSign(key: string, stderr: string): UserError {
  return new UserError(`Cannot sign with ${key}: ${stderr.trim()}`, {
    reason: "signing_failed",
    hint: "Name an SSH key with `git config --global aegis.signingkey PATH`.",
  });
}

/** The signature on one line. As for git, `key` is a file, or the public half of a key that an agent holds. */
export function signText(env: Environment, key: string, text: string): string {
  return withTemporaryFolderSync((folder) => {
    const literal = /^(?:key::|(?=ssh-\S+ ))(.*)/s.exec(key)?.[1];
    writeAtomic(`${folder}/text`, text, { durable: false });
    if (literal) writeAtomic(`${folder}/key.pub`, literal, { durable: false });
    const args = ["-Y", "sign", "-q", "-n", "git", "-f", literal ? `${folder}/key.pub` : key, `${folder}/text`];
    const { success, stderr } = runProgram(sshKeygen(env), { args, stdin: "inherit" });
    if (!success) throw cannotSign(key, stderr);
    return (readText(`${folder}/text.sig`) ?? "").replace(/-----.*-----|\s/g, "");
  });
}

export async function verifyCommit(repository: Repository, oid: string, signers: string): Promise<Verification> {
  // One character a byte, so that the signed bytes survive whatever their encoding.
  const { stdout } = gitCommand(repository, ["cat-file", "commit", oid]).outputSync();
  const raw = Array.from(stdout, (byte) => String.fromCharCode(byte)).join("");
  const end = raw.indexOf("\n\n") + 1;
  const headers = raw.slice(0, end);
  const message = raw.slice(end);
  const [signature, ...more] = [...headers.matchAll(SIGNATURE_HEADER)].map(([, text = ""]) => text.replace(/^ /gm, ""));
  if (!signature) return { problem: "is not signed" };
  if (more.length > 0 || !signature.startsWith("-----BEGIN SSH SIGNATURE-----")) {
    return { problem: "does not have exactly one SSH signature" };
  }
  if (/^Aegis-Accept:/im.test(message)) return { problem: "has an Aegis-Accept line" };
  const payload = Uint8Array.from(headers.replace(SIGNATURE_HEADER, "") + message, (char) => char.charCodeAt(0));
  const signer = await signerOf(repository.env, payload, signature, signers);
  return signer ? { signer } : { problem: NOT_LISTED };
}

/** Newest first. */
export function branchCommits(repository: Repository, base: TargetBase): Commit[] {
  return commitsSince(repository, { from: base.commit, to: base.head }).slice(-MAX_COMMITS).reverse();
}

export function trailerValues(message: string, name: string): string[] {
  return [...message.matchAll(new RegExp(`^${name}:[ \\t]*(\\S.*)$`, "gim"))].map(([, value = ""]) => value.trim());
}

interface Exemption {
  reason: string;
  signer: string;
}

/** By the full id of the commit that needs no regression test. */
export async function verifiedExemptions(repository: Repository, base: TargetBase): Promise<Map<string, Exemption>> {
  const exemptions = new Map<string, Exemption>();
  const signers = signersAt(repository, base.commit);
  if (!signers) return exemptions;
  for (const { oid = "", message } of branchCommits(repository, base)) {
    const values = trailerValues(message, "Aegis-Exempt-Test");
    if (values.length === 0) continue;
    const verified = await verifyCommit(repository, oid, signers);
    for (const value of values) {
      const [, commit, reason] = /^([0-9a-f]{40}|[0-9a-f]{64})\s+(\S.*)$/.exec(value) ?? [];
      if (commit && reason && "signer" in verified) exemptions.set(commit, { reason, signer: verified.signer });
    }
  }
  return exemptions;
}

/** `aegis.signingkey`, else the user's own key that `signers` lists, by default those of the base. */
export function signingKey(repository: Repository, signers?: string): string | undefined {
  const named = userSetting(repository, "aegis.signingkey");
  if (named) return named;
  const base = signers === undefined ? findBase(repository) : undefined;
  const tip = base?.tip ?? base?.commit;
  const listed = signers ?? (tip && signersAt(repository, tip)) ?? "";
  return ownKeys(repository).find((key) => isListed(key, listed))?.name ?? userSetting(repository, "user.signingkey");
}

export function requireCommittedGovernance(repository: Repository): void {
  const { tracked, untracked } = uncommittedDifferences(repository, "");
  const edited = [...tracked, ...stagedDifferences(repository, "")].flatMap(({ before, after }) => [before, after]);
  const path = [...edited.map((entry) => entry?.path), ...untracked]
    .find((path) => path && (categoryOf(path) || mayConfigureRunner(path)));
  if (!path) return;
  throw new UserError(`${path} has uncommitted changes, which an approval would not cover`, {
    reason: "uncommitted_governance",
    hint: "Commit or stash them, then approve.",
  });
}

/** The branch moves only once CI is known to accept the signature. No hook runs, and the index is left alone. */
export async function commitSigned(
  repository: Repository,
  { head, message, key, signers }: Record<"head" | "message" | "key" | "signers", string>,
): Promise<{ commit: string; signer: string }> {
  const settings = ["gpg.format=ssh", `gpg.ssh.program=${sshKeygen(repository.env)}`, "i18n.commitEncoding=UTF-8"];
  const made = withTemporaryFolderSync((folder) => {
    writeAtomic(`${folder}/message`, `${message}\n`, { durable: false });
    const args = ["commit-tree", `--gpg-sign=${key}`, "-p", head, "-F", `${folder}/message`, `${head}^{tree}`];
    return gitCommand(repository, [...settings.flatMap((one) => ["-c", one]), ...args], { stdin: "inherit" })
      .outputSync();
  });
  if (!made.success) throw cannotSign(key, new TextDecoder().decode(made.stderr));
  const commit = new TextDecoder().decode(made.stdout).trim();
  const verified = await verifyCommit(repository, commit, signers);
  if ("problem" in verified) {
    throw new UserError(`Nothing was approved: a commit made with ${key} ${verified.problem}`, {
      reason: "unlisted_key",
      hint: "Ask a listed signer to approve, or to approve a change that adds your key.",
    });
  }
  git(repository, ["update-ref", "-m", "aegis approve", "HEAD", commit, head]);
  return { commit, signer: verified.signer };
}
