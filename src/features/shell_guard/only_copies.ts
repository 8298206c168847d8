// The record keeps no copy of a file that may hold a secret, so `aegis undo` cannot bring it back. This tells whether
// a command or an edit that destroys such a file would lose something.
import type { Session } from "../../repo/context.ts";
import { findRepository } from "../../repo/git/repository.ts";
import { git, records } from "../../repo/git/run.ts";
import { hintsAtCredential, isHomeCredential } from "../../repo/path_kinds.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { attempt } from "../../system/errors.ts";
import { readText, realPath } from "../../system/files.ts";
import { readRows } from "../../system/journal.ts";
import { basename, below, dirname, relative } from "../../system/paths.ts";
import { Runs } from "../record/runs.ts";
import { holdsSecret } from "../record/secret_files.ts";
import { committedText, fileInfo, lineCounts, lineKeys, lookAt } from "../record/states.ts";
import type { Steps } from "../record/steps.ts";
import { LIMITS, Store } from "../record/store.ts";
import { lineKeysOf } from "../record/texts.ts";
import { isPrivateEnvFile, readableText, standingOf } from "./credential_files.ts";

export interface Destruction {
  /** Real and absolute. */
  file: string;
  /** What is written over it, where that is known. */
  text?: string;
  /** Git does it, and so spares an untracked file. What is restored from the index stays there. */
  byGit?: "from index" | "from commit";
}

/** Empty where git would not miss the file: it is ignored, or committed as it stands. */
function linesGitLacks({ file, text = "", byGit }: Destruction, present: string, { env }: Workspace): string[] {
  const repository = findRepository(env, dirname(file));
  if (!repository) return [];
  const path = relative(repository.top, file);
  const asked = ["status", "--porcelain", "-z", "--no-renames", byGit ? "-uno" : "-uall", "--", path];
  const [status] = records(git(repository, ["--literal-pathspecs", ...asked], { readsWorkTree: true }));
  if (!status) return [];
  const holders = /^[?A]/.test(status) ? [] : ["HEAD"];
  if (byGit === "from index") holders.push(":0");
  const copies = holders.map((one) => attempt(() => git(repository, ["cat-file", "blob", `${one}:${path}`])) ?? "");
  const left = [text, ...copies].map((one) => lineCounts(lineKeys(one)));
  return [...lineCounts(lineKeys(present))].flatMap(([key, count]) =>
    left.some((one) => (one.get(key) ?? 0) >= count) ? [] : key
  );
}

const TEMPLATE_ENDS = [".example", ".sample", ".template", ".dist"];

/** An ignored env file or a login, with a line that not the new text, a template or its namesake at the top has. */
function losesCredential({ file, text = "", byGit }: Destruction, { env, root }: Workspace): boolean {
  const home = env.home && attempt(() => realPath(env.home ?? ""));
  const isLogin = isHomeCredential(home && below(home, file) || "");
  const isIgnored = () => standingOf(env, file) === "ignored" ? "ignored" : "committed";
  if (byGit || !(isLogin || isPrivateEnvFile(file, isIgnored))) return false;
  const templates = TEMPLATE_ENDS.flatMap((end) => [file + end, `${dirname(file)}/.env${end}`]).map(readableText);
  const original = `${root}/${basename(file)}`;
  const kept = new Set([text, ...templates, original === file ? "" : readableText(original)].flatMap(lineKeys));
  return lineKeys(readableText(file).replace(/^\s*#.*/gm, "")).some((key) => key !== "" && !kept.has(key));
}

/** Git is asked only about a file whose name or text shows a secret. The agent may take back this turn's work. */
export async function losesOnlyCopy(what: Destruction, workspace: Workspace, session?: Session): Promise<boolean> {
  if (hintsAtCredential(what.file) && losesCredential(what, workspace)) return true;
  const path = below(workspace.root, what.file);
  const info = path ? fileInfo(workspace, path) : undefined;
  if (!path || !info?.isFile || info.size > LIMITS.fileBytes) return false;
  const text = attempt(() => readText(what.file));
  if (!text || !await holdsSecret(path, text, () => committedText(workspace, path))) return false;
  const lost = linesGitLacks(what, text, workspace);
  if (lost.length === 0 || !session) return lost.length > 0;
  const store = new Store(workspace);
  const present = await lookAt(store, path, { info, keeps: false });
  const rows = readRows<{ stretch?: Steps; hasStopped?: boolean }>(session.workJournal, { stretch: "object?" });
  const ofTurn = rows.slice(rows.findLastIndex(({ hasStopped }) => hasStopped) + 1);
  const origin = new Runs(ofTurn.flatMap(({ stretch }) => stretch ?? [])).originOf(path, present);
  if (origin === present) return true;
  if (!origin?.lack) return false;
  const [theirs] = await lineKeysOf(store, [origin]);
  const keys = new Set(theirs ?? lost);
  return lost.some((key) => keys.has(key));
}
