// Runs probes on one file. This is all that a worker does.
import { coversTests } from "../rules/targets.ts";
import { foreignCodec } from "../syntax/python/cookie.ts";
import { SourceFile } from "../syntax/source_file.ts";
import { messageOf, SlowRegex } from "../system/errors.ts";
import { extname } from "../system/paths.ts";
import { looksBinary } from "../system/text.ts";
import { type Content, readContent } from "./content.ts";
import type { Hit } from "./hit.ts";
import { type Occurrence, unverified } from "./occurrence.ts";
import type { FilePredicate } from "./predicate.ts";
import { predicateOf, type Probe, specOf } from "./probe.ts";

export interface Job {
  path: string;
  content: Content;
  /** Indexes into the check's probes. */
  probes: number[];
}

/** Why a predicate cannot judge a file: a reason to report, or `irrelevant` when the file is not of its kind. */
function obstacle(
  file: SourceFile,
  size: number,
  predicate: FilePredicate,
): [Occurrence["reason"], string] | "irrelevant" | undefined {
  if (!file.language) {
    const extension = extname(file.path);
    if (looksBinary(file.text)) return "irrelevant";
    if (predicate.readsCode && !extension && !file.text.startsWith("#!")) return "irrelevant";
    if (predicate.readsCode) {
      return ["no_driver", `Aegis has no grammar for ${extension ? `${extension} files` : "this script"}`];
    }
  }
  const codec = predicate.readsCode && file.language?.id === "python" && foreignCodec(file.text);
  if (codec) return ["unreadable", `Aegis cannot read the coding ${codec} that the file names: save it as UTF-8`];
  return size > predicate.maxBytes ? ["too_large", `The file is over ${predicate.maxBytes / 2 ** 20} MiB`] : undefined;
}

async function outsideTests(file: SourceFile, hits: Hit[]): Promise<Hit[]> {
  const word = file.language?.testWord;
  const syntax = hits.length > 0 && word && file.text.includes(word) ? await file.parse() : undefined;
  return syntax ? hits.filter(({ start }) => !syntax.adapter.isTestCode?.(syntax.root.find(start))) : hits;
}

async function judgeText(file: SourceFile, size: number, probes: Probe[]): Promise<Occurrence[]> {
  const unchecked: Occurrence[] = [];
  const hits: { slot: number; probe: Probe; hit: Hit }[] = [];
  for (const [slot, probe] of probes.entries()) {
    const [predicate, spec] = [predicateOf(probe) as FilePredicate, specOf(probe)];
    const blocked = obstacle(file, size, predicate);
    if (Array.isArray(blocked)) unchecked.push(unverified(slot, ...blocked));
    if (blocked || !predicate.mayMatch(file, spec)) continue;
    try {
      const found = await predicate.find(file, spec);
      const skipsTests = predicate.readsCode && !coversTests(probe.rule);
      for (const hit of skipsTests ? await outsideTests(file, found) : found) hits.push({ slot, probe, hit });
    } catch (error) {
      if (!(error instanceof SlowRegex)) throw error;
      unchecked.push(unverified(slot, "slow_regex", error.message));
    }
  }
  if (hits.length === 0) return unchecked;
  return unchecked.concat(await (await import("./locating.ts")).occurrencesOf(file, hits));
}

/** Never throws: a file that cannot be read or judged is unverified. */
export async function judge(job: Job, allProbes: Probe[]): Promise<Occurrence[]> {
  const probes = job.probes.flatMap((index) => allProbes[index] ?? []);
  let file: SourceFile | undefined;
  try {
    const content = readContent(job.content);
    if (!content) return [];
    file = new SourceFile(job.path, content.text);
    return await judgeText(file, content.size, probes);
  } catch (error) {
    const [reason, what] = file
      ? ["crashed", "The check failed"] as const
      : ["unreadable", "Cannot read the file"] as const;
    return probes.map((_, slot) => unverified(slot, reason, `${what}: ${messageOf(error)}`));
  } finally {
    file?.dispose();
  }
}
