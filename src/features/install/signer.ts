// Lists the user's own SSH key in `allowed_signers`. That changes what CI asks of everyone, so it is only ever offered.
import type { Repository } from "../../repo/git/repository.ts";
import { insertLines } from "../../repo/plan/lines.ts";
import type { Plan } from "../../repo/plan/plan.ts";
import { repositoryOf, type Workspace } from "../../repo/workspace.ts";
import type { Environment } from "../../system/environment.ts";
import { UserError } from "../../system/errors.ts";
import { lstat } from "../../system/files.ts";
import { join, resolve } from "../../system/paths.ts";
import { shellWord } from "../../system/text.ts";
import { NEW_KEY } from "../review/approval/advice.ts";
import { isListed, keyNamed, listsAnyone, type OwnKey, ownKeys, userSetting } from "../review/approval/own_keys.ts";
import { signingKey } from "../review/approval/signatures.ts";

const COST = "Once a signer is merged, CI wants a signature for every edit of workflows, test settings and agent " +
  "permissions too, whoever makes it.";
const PRINCIPAL = /^[\w.+@-]+$/;

function signersFile(workspace: Workspace): string {
  const path = join(repositoryOf(workspace).top, "allowed_signers");
  if (!lstat(path)?.isSymlink) return path;
  throw new UserError("allowed_signers is a link, which CI does not follow", { hint: "Replace it with a real file." });
}

export function hasSigner(plan: Plan, { repository }: Workspace): boolean {
  return repository !== undefined && listsAnyone(plan.text(join(repository.top, "allowed_signers")) ?? "");
}

function requireKey({ env }: Workspace, repository: Repository, choice: string): OwnKey {
  const key = choice === "auto" ? ownKeys(repository)[0] : keyNamed(pathAsTyped(env, choice));
  if (key) return key;
  throw new UserError(choice === "auto" ? "Cannot find an SSH key of yours" : `Cannot find a public key at ${choice}`, {
    reason: "no_key",
    hint: `Name a .pub file with --signer PATH, or make a key with \`${NEW_KEY.commands[0]}\` and try again.`,
  });
}

/** A shell leaves the tilde of `--signer=~/key` as it is. */
function pathAsTyped(env: Environment, path: string): string {
  return env.home && path.startsWith("~/") ? join(env.home, path.slice(2)) : resolve(env.cwd(), path);
}

/** `choice` is a key's path, or "auto". */
export function planSigner(plan: Plan, workspace: Workspace, choice: string): void {
  const repository = repositoryOf(workspace);
  const key = requireKey(workspace, repository, choice);
  const path = signersFile(workspace);
  const listed = plan.text(path) ?? "";
  if (!isListed(key, listed)) {
    const principal = [userSetting(repository, "user.email"), key.comment].find((name) => PRINCIPAL.test(name ?? ""));
    const line = `${principal ?? "signer"} ${key.publicKey}`;
    plan.write(path, listed ? insertLines(listed, listed.length, [line]) : `${line}\n`, `list ${key.name}`);
    if (listsAnyone(listed)) plan.inform("A signer who is listed already must approve the new key");
    else plan.inform(COST, "Keep a passphrase on the key, or an agent can sign as you.");
  }
  const used = signingKey(repository, key.publicKey);
  if (used && keyNamed(used)?.publicKey === key.publicKey) return;
  plan.warn(
    "`aegis approve` would not find this key",
    `Name it with \`git config --global aegis.signingkey ${shellWord(key.name)}\`.`,
  );
}

/** Asks only where nobody is listed and the user has a key. */
export function offerSigner(plan: Plan, workspace: Workspace, confirm: (question: string) => boolean): void {
  const { repository } = workspace;
  if (!repository || hasSigner(plan, workspace)) return;
  const [key] = ownKeys(repository);
  if (!key) return;
  const question = `With your SSH key in allowed_signers, \`aegis approve\` lets you relax a merged rule.\n${COST}\n` +
    `List ${key.name}?`;
  if (confirm(question)) planSigner(plan, workspace, "auto");
}

/** The file is the team's, and git or another workspace may read it too. */
export function tellOfSigners(plan: Plan, { repository }: Workspace): void {
  if (!repository || plan.changes.length === 0 || !lstat(join(repository.top, "allowed_signers"))) return;
  plan.inform("allowed_signers stays", "Delete it too, if nothing else checks signatures with it.");
}
