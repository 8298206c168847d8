// Runs probes on one file. This is all that a worker does.
import { foreignCodec } from "../parse/code/obfuscation.ts";
import { SourceFile } from "../parse/code/source_file.ts";
import { type Content, lfsObjectOf, type ReadContent, readContent } from "../repo/content.ts";
import { isMedia } from "../repo/path_kinds.ts";
import { BASELINE_PATH } from "../repo/stored_files.ts";
import { coversTests } from "../rules/targets.ts";
import { messageOf, SlowRegex } from "../system/errors.ts";
import { extname } from "../system/paths.ts";
import { isMostlyText, looksBinary, looksLikeData } from "../system/text.ts";
import { type FileCheck, type Hit, MAX_CODE_BYTES } from "./check.ts";
import { isSecurity, type Occurrence, type Probe, specOf, unverified } from "./probe.ts";

export interface Job {
  path: string;
  content: Content;
  /** Indexes into the check's probes. */
  probes: number[];
}

/** Why a check cannot judge a file, or `irrelevant` when the file is not of its kind. */
type Obstacle = [Occurrence["reason"], message: string] | "irrelevant";

/** A built-in check reads every file and looks only for ASCII, so it lets one be that has none of its words. */
function wideTextObstacle(file: SourceFile, probe: Probe): Obstacle {
  const asciiOnly = new SourceFile(file.path, file.text.replaceAll("\0", ""));
  const isHarmless = probe.standing === "built_in" && !(probe.check as FileCheck).mayMatch(asciiOnly, specOf(probe));
  return isHarmless ? "irrelevant" : ["encoding", "The file seems to hold UTF-32, or UTF-16 with no byte-order mark"];
}

function obstacleTo(
  probe: Probe,
  file: SourceFile,
  { size, isMixed, isWide }: ReadContent,
): Obstacle | undefined {
  const { readsCode, readsDamagedText, maxBytes } = probe.check as FileCheck;
  if (!file.language) {
    const extension = extname(file.path);
    if (looksBinary(file.text) && !isWide && !(readsDamagedText && isMostlyText(file.text))) return "irrelevant";
    if (readsCode && !extension && !file.text.startsWith("#!")) return "irrelevant";
    if (readsCode) return ["no_driver", `Aegis has no grammar for ${extension ? `${extension} files` : "this script"}`];
  }
  const codec = readsCode && file.language?.id === "python" && foreignCodec(file.text);
  if (codec) return ["unreadable", `Aegis cannot read the coding ${codec} that the file names: save it as UTF-8`];
  if (isMixed && !isMedia(file.path)) return ["encoding", "The file begins as UTF-16, and ends in another encoding"];
  if (size <= maxBytes) return isWide ? wideTextObstacle(file, probe) : undefined;
  // The baseline holds only paths and digests, and its own reader checks that.
  return file.path === BASELINE_PATH ? "irrelevant" : ["too_large", `The file is over ${maxBytes / 2 ** 20} MiB`];
}

/** A rule about code leaves out the tests inside a file. Others mark them, where it matters whether code ships. */
async function mindingTests(file: SourceFile, probe: Probe, hits: Hit[]): Promise<Hit[]> {
  if (!file.language?.testMark || file.text.length > MAX_CODE_BYTES) return hits;
  if (probe.standing === "built_in" && !isSecurity({ probe })) return hits;
  const skipsTests = (probe.check as FileCheck).readsCode && !coversTests(probe.rule);
  const kept: Hit[] = [];
  for (const hit of hits) {
    if (!await file.isInTest(hit.start)) kept.push(hit);
    else if (!skipsTests) kept.push({ ...hit, isInTest: true });
  }
  return kept;
}

async function judgeText(file: SourceFile, content: ReadContent, probes: Probe[]): Promise<Occurrence[]> {
  const subject = lfsObjectOf(file.text);
  if (subject) {
    const message = "Git LFS holds the content, which this clone lacks";
    return isMedia(file.path) ? [] : probes.map((_, slot) => ({ ...unverified(slot, "lfs", message), subject }));
  }
  const mayHideText = content.invalidLine && (file.language || !(isMedia(file.path) || looksLikeData(file.text)));
  const unchecked: Occurrence[] = [];
  const hits: { slot: number; probe: Probe; hit: Hit }[] = [];
  for (const [slot, probe] of probes.entries()) {
    const obstacle = obstacleTo(probe, file, content);
    if (Array.isArray(obstacle)) unchecked.push(unverified(slot, ...obstacle));
    if (obstacle) continue;
    const check = probe.check as FileCheck;
    const spec = specOf(probe);
    try {
      let found = check.mayMatch(file, spec) ? await check.find(file, spec) : [];
      if (mayHideText) {
        found = await (await import("./invalid_bytes.ts")).withInvalidBytes(found, file, check, spec);
      }
      if (found.length === 0) continue;
      for (const hit of await mindingTests(file, probe, found)) hits.push({ slot, probe, hit });
    } catch (error) {
      // The other probes may not need what has failed, such as a grammar.
      if (error instanceof SlowRegex) unchecked.push(unverified(slot, "slow_regex", error.message));
      else unchecked.push(unverified(slot, "crashed", `The check failed: ${messageOf(error)}`));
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
    return await judgeText(file, content, probes);
  } catch (error) {
    const [reason, what] = file
      ? ["crashed", "The check failed"] as const
      : ["unreadable", "Cannot read the file"] as const;
    return probes.map((_, slot) => unverified(slot, reason, `${what}: ${messageOf(error)}`));
  } finally {
    file?.dispose();
  }
}
