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

/** `cwd` is where the agent works. Unless it is known to have started there, the workspace's root is the safer guess. */
export function hostView(
  { env, root }: Workspace,
  host: HostPlaces,
  { seen, cwd, isAtStart }: { seen?: Set<string>; cwd: string; isAtStart: boolean },
): HostView {
  const noted = [...seen ?? []].find((key) => key.startsWith(STARTED))?.slice(STARTED.length);
  const startedIn = projectFolder(env, host) ?? noted ?? (isAtStart || below(root, cwd) === undefined ? cwd : root);
  return { host, startedIn, touched: [], hasLoaded: (path) => seen?.has(loadedKey(path)) ?? false };
}

/** Comments and lines that only import a file say nothing themselves. */
function linesOf(text: string): string[] {
  return text.replace(/<!--[^]*?-->/g, "").split("\n").map((line) => line.trim().replace(/^@\S+$/, ""));
}

const framed = (lines: string[]) => `\n${lines.filter(Boolean).join("\n")}\n`;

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
    const paragraphs = linesOf(body.slice(start, end)).join("\n").split(/\n{2,}/).filter((text) => text.trim());
    return { start, end, paragraphs: paragraphs.map((text) => framed(text.split("\n"))) };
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

export interface Novelties {
  matches: Match[];
  /** The paths of the files whose text was left out. */
  repeated: string[];
}

/** The matches, less what these files say. A rule that is more than its body stays, and names the file. */
export async function withoutRepeats(matches: Match[], files: InstructionFile[]): Promise<Novelties> {
  const texts = files.map((file) => ({ file, text: framed(linesOf(file.text)) }));
  const holderOf = async ({ paragraphs }: Part, rule: Rule) => {
    for (const { file, text } of texts) {
      if (paragraphs.every((one) => text.includes(one)) && await file.isLoaded(isMandatory(rule))) return file.path;
    }
    return undefined;
  };
  const novel: Match[] = [];
  const repeated = new Set<string>();
  for (const match of matches) {
    const parts = texts.length > 0 ? partsOf(match.rule) : [];
    const holders = await Promise.all(parts.map((part) => holderOf(part, match.rule)));
    const rest = parts.filter((_, index) => !holders[index]);
    const loadedFrom = holders.find(Boolean);
    for (const path of holders) if (path) repeated.add(path);
    if (!loadedFrom) novel.push(match);
    else if (rest.length > 0 || !isOnlyBody(match.rule)) {
      novel.push({ ...match, rule: withOnly(match.rule, rest), loadedFrom });
    }
  }
  return { matches: novel, repeated: [...repeated] };
}
