// A rule may repeat an instruction file that the agent's host has loaded: it was imported from that file, exported to
// it, or copied by hand. The texts are compared, so a rule that says anything more still arrives.
import type { HostPlaces } from "../../hosts/host.ts";
import { type HostView, type InstructionFile, projectFolder } from "../../hosts/loaded.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { below } from "../../system/paths.ts";
import { bodyOf, hasPredicates, isMandatory, type Rule, sourceOf } from "../rule.ts";
import type { Match } from "./selection.ts";

/** Among an agent's seen keys, this says that its host has loaded an instruction file. */
export function loadedKey(path: string): string {
  return `loaded ${path}`;
}

const STARTED = "started in ";

/** Likewise, the absolute folder that the agent started in. */
export function startKey(folder: string): string {
  return STARTED + folder;
}

/** Among the main agent's keys: the session has had a subagent without the host's instruction files. */
export const UNINSTRUCTED_SUBAGENT = "uninstructed subagent";

/** `cwd` is where the agent works. Unless it is known to have started there, the workspace's root is the safer guess. */
export function hostView(
  { env, root }: Workspace,
  host: HostPlaces,
  { seen, cwd, isAtStart, began = 0 }: { seen?: Set<string>; cwd: string; isAtStart: boolean; began?: number },
): HostView {
  const noted = [...seen ?? []].find((key) => key.startsWith(STARTED))?.slice(STARTED.length);
  const startedIn = projectFolder(env, host) ?? noted ?? (isAtStart || below(root, cwd) === undefined ? cwd : root);
  return { host, startedIn, began, touched: [], hasLoaded: (path) => seen?.has(loadedKey(path)) ?? false };
}

/** Comments and lines that only import a file say nothing themselves. */
const WITHOUT_MEANING = /<!--[^]*?-->|^ *@\S+ *$/gm;

/** Its lines, trimmed and each between line ends, so that one text holds another only in whole lines. */
function asLines(text: string): string {
  return `\n${text.replace(WITHOUT_MEANING, "")}\n`.replace(/(?<![ \t\r])[ \t\r]*\n\s*/g, "\n");
}

interface Part {
  start: number;
  end: number;
  paragraphs: string[];
}

/** An imported rule is compared section by section, since its file changes and a host may not follow its imports. */
function partsOf(rule: Rule): Part[] {
  const body = bodyOf(rule);
  const headings = sourceOf(rule) ? [...body.matchAll(/(?<=\n)#{1,6} /g)].map(({ index }) => index) : [];
  const starts = [0, ...headings.filter((at) => !rule.fencedBlocks.some(({ start, end }) => start < at && at < end))];
  return starts.map((start, index) => {
    const end = starts[index + 1] ?? body.length;
    const paragraphs = body.slice(start, end).replace(WITHOUT_MEANING, "").split(/\n\s*\n/).map(asLines);
    return { start, end, paragraphs: paragraphs.filter((text) => text.trim()) };
  }).filter(({ paragraphs }) => paragraphs.length > 0);
}

function withOnly(rule: Rule, parts: Part[]): Rule {
  const kept = { body: "", fencedBlocks: [] as Rule["fencedBlocks"] };
  for (const part of parts) {
    const shift = kept.body.length - part.start;
    for (const { start, end, closing } of rule.fencedBlocks) {
      if (part.start <= start && start < part.end) {
        kept.fencedBlocks.push({ start: start + shift, end: end + shift, closing });
      }
    }
    kept.body += bodyOf(rule).slice(part.start, part.end);
  }
  return { ...rule, ...kept };
}

function isOnlyBody(rule: Rule): boolean {
  return !isMandatory(rule) && !hasPredicates(rule) && !rule.hypothesis && !rule.prediction && !rule.instead;
}

interface Novelties {
  matches: Match[];
  /** The paths of the files whose text was left out. */
  repeated: string[];
}

/** The matches, less what these files say. A rule that is more than its body stays, and names the file. */
export async function withoutRepeats(matches: Match[], files: InstructionFile[]): Promise<Novelties> {
  if (files.length === 0) return { matches, repeated: [] };
  const texts = files.map((file) => ({ file, text: asLines(file.text) }));
  const repeated = new Set<string>();
  const holderOf = async (paragraphs: string[], rule: Rule) => {
    for (const { file, text } of texts) {
      if (!paragraphs.every((one) => text.includes(one)) || !await file.isLoaded(isMandatory(rule))) continue;
      repeated.add(file.path);
      return file.path;
    }
    return undefined;
  };
  const compare = async (rule: Rule): Promise<{ loadedFrom?: string; rest: Part[] }> => {
    // Mostly one file has all of it.
    const whole = asLines(bodyOf(rule));
    const holder = whole.trim() && await holderOf([whole], rule);
    if (holder) return { loadedFrom: holder, rest: [] };
    const parts = partsOf(rule);
    const holders = await Promise.all(parts.map(({ paragraphs }) => holderOf(paragraphs, rule)));
    return { loadedFrom: holders.find(Boolean), rest: parts.filter((_, index) => !holders[index]) };
  };
  const novel: Match[] = [];
  for (const match of matches) {
    const { loadedFrom, rest } = await compare(match.rule);
    if (!loadedFrom) novel.push(match);
    else if (rest.length > 0 || !isOnlyBody(match.rule)) {
      novel.push({ ...match, rule: withOnly(match.rule, rest), loadedFrom });
    }
  }
  return { matches: novel, repeated: [...repeated] };
}
