// Drafts a rule against the return of the lines that a fix removed.
import { diffArrays } from "diff";
import { excerptOf, redact } from "../../engine/built_in/secrets/redact.ts";
import { languageOf } from "../../parse/code/languages.ts";
import { committedChange } from "../../repo/changes.ts";
import { readTexts } from "../../repo/content.ts";
import { commitsSince } from "../../repo/git/commits.ts";
import { requireCommit, resolveCommit } from "../../repo/git/refs.ts";
import { isGenerated, isLockFile, isTestOrSupport } from "../../repo/path_kinds.ts";
import { repositoryOf, type Workspace } from "../../repo/workspace.ts";
import type { Examples } from "../../rules/rule.ts";
import { UserError } from "../../system/errors.ts";
import { regexFor } from "../../system/text.ts";

const MAX_LINES = 5;
const MAX_EDITS = 4000;
/** Shorter lines, such as `return x`, are right in too many other places. */
const MIN_LENGTH = 10;
const MAX_LENGTH = 200;
const NOT_SOURCE = /(^|\/)\.aegis\/|\.(md|mdx|rst|txt|snap)$/i;
const COMMENT = /^(#(\s|$)|\/\/|\/\*|\*(\s|\/)|--\s|<!--)/;

interface FixedFile {
  path: string;
  before: string;
  after: string;
}

interface Removal {
  path: string;
  old: string;
  /** What took its place. */
  replacement?: string;
  isSecret: boolean;
}

export interface FixDraft {
  commit: string;
  /** Keys of a rule file. */
  keys: {
    target_paths: string[];
    forbid_text: string[];
    description: string;
    instead: string;
    examples: Partial<Examples>;
  };
  /** Removed lines that the rule does not ban, by the reason. */
  left_out: { secret: number; over_limit: number };
}

async function fixedFiles(workspace: Workspace, commit: string): Promise<FixedFile[]> {
  const range = { from: resolveCommit(repositoryOf(workspace), `${commit}^`), to: commit };
  const files = committedChange(workspace, range, commit).files
    .filter(({ path, status }) =>
      status !== "deleted" && !NOT_SOURCE.test(path) && !isLockFile(path) && !isTestOrSupport(path)
    );
  const texts = await readTexts(workspace, files.flatMap((file) => [file, ...file.before]));
  return files.flatMap((file) => {
    const before = (file.before[0] && texts.get(file.before[0])) ?? "";
    const after = texts.get(file);
    return after === undefined || isGenerated(file.path, after) ? [] : [{ path: file.path, before, after }];
  });
}

function linesOf(text: string): string[] {
  return text.split("\n").map((line) => line.trim());
}

/** The whole text is masked, since a line from the middle of a key does not look like a secret. */
function secretLines(path: string, text: string): Set<string> {
  const masked = linesOf(redact(text, { isCode: languageOf(path, text) !== undefined }));
  return new Set(linesOf(text).filter((line, index) => line !== masked[index]));
}

function removalsIn({ path, before, after }: FixedFile): Removal[] {
  const parts = diffArrays(linesOf(before), linesOf(after), { maxEditLength: MAX_EDITS }) ?? [];
  const secrets = new Set([before, after].flatMap((text) => [...secretLines(path, text)]));
  return parts.flatMap(({ removed, value }, index) => {
    const next = parts[index + 1];
    const added = next?.added ? next.value.filter((line) => line && !COMMENT.test(line)) : [];
    return (removed ? value : []).filter((old) => old && !COMMENT.test(old)).map((old, rank, all) => {
      const lines = added.length === all.length ? added.slice(rank, rank + 1) : added.slice(0, MAX_LINES);
      const replacement = lines.some((line) => secrets.has(line)) ? "" : lines.join("\n");
      return { path, old, replacement: replacement || undefined, isSecret: secrets.has(old) };
    });
  });
}

/** The whole line, however it is indented or spaced. */
function patternOf(line: string): string {
  const words = line.split(/\s+/).map(regexFor);
  return `(?m)^[ \\t]*${words.join(" *")}[ \\t\\r]*$`;
}

function isTelling({ old }: Removal): boolean {
  return old.length >= MIN_LENGTH && old.length <= MAX_LENGTH && /\p{L}/u.test(old);
}

export async function draftFromFix(workspace: Workspace, name: string): Promise<FixDraft> {
  const repository = repositoryOf(workspace);
  const commit = requireCommit(repository, name);
  const short = commit.slice(0, 8);
  const files = await fixedFiles(workspace, commit);
  const removals = [...new Map(files.flatMap(removalsIn).map((one) => [one.old, one])).values()];
  // A line that was only moved or respaced, or that still stands elsewhere, was not the fault.
  const squeezed = (line: string) => line.replace(/\s+/g, "");
  const kept = new Set(files.flatMap(({ after }) => linesOf(after).map(squeezed)));
  const usable = removals.filter((one) => !one.isSecret && isTelling(one) && !kept.has(squeezed(one.old)));
  const chosen = usable.slice(0, MAX_LINES);
  const secret = removals.filter(({ isSecret }) => isSecret).length;
  if (chosen.length === 0) {
    throw new UserError(`${short} removed no line that a rule could ban`, {
      reason: "nothing_removed",
      hint: secret > 0
        ? "A line with a secret is never copied into a rule. The secret scan guards against those."
        : "Tests, comments, prose, and short or moved lines do not count. Write the rule with --forbid-text instead.",
    });
  }
  const subject = excerptOf(commitsSince(repository, { from: undefined, to: commit })[0]?.message.split("\n")[0] ?? "");
  const good = chosen.flatMap(({ path, replacement: text }) => text ? [{ path, text }] : []);
  return {
    commit,
    keys: {
      target_paths: [...new Set(chosen.map(({ path }) => path.replace(/[*{}\\]/g, "?")))],
      forbid_text: chosen.map(({ old }) => patternOf(old)),
      description: `Do not bring back what ${short} fixed: ${subject}`,
      instead: `Keep the fix. \`git show ${short}\` has it.`,
      examples: {
        bad: chosen.map(({ path, old: text }) => ({ path, text })),
        good: good.length > 0 ? [...new Map(good.map((one) => [one.text, one])).values()] : undefined,
      },
    },
    left_out: { secret, over_limit: usable.length - chosen.length },
  };
}
