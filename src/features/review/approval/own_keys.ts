// The user's own SSH keys, known by their public halves. No private key is ever read.
import type { Repository } from "../../../repo/git/repository.ts";
import { records, tryGit } from "../../../repo/git/run.ts";
import { listFolder, lstat, readText, stat } from "../../../system/files.ts";
import { isAbsolute, join } from "../../../system/paths.ts";

export interface OwnKey {
  /** As ssh-keygen and git take it: a path, or the public key itself. */
  name: string;
  /** Its type and its data. */
  publicKey: string;
  comment: string;
}

const PUBLIC_KEY = /^(?:key::)?((?:ssh|ecdsa|sk)-\S+ AAAA[\w+/=]+)[ \t]*(.*)/;
/** The best first. Any other key in `.ssh` may be a server's or a robot's. */
const USUAL_NAMES = [/^aegis_approval\.pub$/, /^id_\w+_sk\.pub$/, /^id_ed25519\.pub$/, /^id_.*(?<!-cert)\.pub$/];

/** From the user's or the system's git config. A repository's own is an agent's to write. */
export function userSetting(repository: Repository, name: string): string | undefined {
  const rows = records(tryGit(repository, ["config", "-z", "--show-scope", "--type=path", "--get-all", name]) ?? "");
  return rows.findLast((_, row) => row % 2 === 1 && ["global", "system"].includes(rows[row - 1] ?? "")) || undefined;
}

/** `name` is either half's path, or a public key. Undefined for anything else, such as the id of a GPG key. */
export function keyNamed(name: string): OwnKey | undefined {
  const file = name.endsWith(".pub") ? name : `${name}.pub`;
  const isLiteral = PUBLIC_KEY.test(name);
  const text = isLiteral ? name : isAbsolute(file) && stat(file)?.isFile ? readText(file) : undefined;
  const [, publicKey, comment = ""] = PUBLIC_KEY.exec(text?.trim() ?? "") ?? [];
  if (!publicKey) return undefined;
  // Without its private half on disk, an agent holds the key.
  const privateHalf = file.slice(0, -".pub".length);
  return { name: isLiteral ? name : lstat(privateHalf) ? privateHalf : file, publicKey, comment };
}

/** Those that git's config names come first. */
export function ownKeys(repository: Repository): OwnKey[] {
  const { home } = repository.env;
  const files = home ? listFolder(join(home, ".ssh")).map(({ name }) => name).sort() : [];
  const usual = USUAL_NAMES.flatMap((pattern) => files.filter((name) => pattern.test(name)));
  return [
    ...["aegis.signingkey", "user.signingkey"].flatMap((name) => userSetting(repository, name) ?? []),
    ...usual.map((name) => join(home ?? "", ".ssh", name)),
  ].flatMap((name) => keyNamed(name) ?? []);
}

export function listsAnyone(signers: string): boolean {
  return /^[ \t]*[^#\s]/m.test(signers);
}

export function isListed({ publicKey }: OwnKey, signers: string): boolean {
  return signers.split("\n").some((line) => listsAnyone(line) && line.replace(/\s+/g, " ").includes(publicKey));
}
