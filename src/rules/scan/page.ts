// A page of guidance, which takes a rule's text only while the whole stays within a budget.
import { byteLength } from "../../system/text.ts";
import type { Budget } from "./deliveries.ts";
import type { Match } from "./selection.ts";

const TOKENS_PER_WORD = 1.35;
const CHARACTERS_PER_TOKEN = 4;

/** Unlike tokens, these add up, so the page is never measured twice. */
type Size = Record<"words" | "characters" | "bytes", number>;

function sizeOf(text: string): Size {
  return { words: text.match(/\S+/g)?.length ?? 0, characters: text.length, bytes: byteLength(text) };
}

function tokensIn({ words, characters }: Size): number {
  return Math.ceil(Math.max(words * TOKENS_PER_WORD, characters / CHARACTERS_PER_TOKEN));
}

export function estimateTokens(text: string): number {
  return tokensIn(sizeOf(text));
}

/** The part of the budget that a size takes: 1 is all of it. */
function partOf({ maxTokens, maxBytes = Infinity }: Budget, size: Size): number {
  return Math.max(tokensIn(size) / maxTokens, size.bytes / maxBytes);
}

export function fits(text: string, budget: Budget): boolean {
  return partOf(budget, sizeOf(text)) <= 1;
}

export interface PageEntry {
  form: "line" | "cut" | "whole";
  text: string;
}

function sizeOnPage(entry: PageEntry | undefined): Size {
  return sizeOf(entry ? entry.text + (entry.form === "line" ? "\n" : "\n\n") : "");
}

export class Page {
  readonly entries = new Map<Match, PageEntry>();
  private size: Size;

  /** `frame` is the most that the words around the rules may come to. */
  constructor(private readonly budget: Budget, frame: string) {
    this.size = sizeOf(frame);
  }

  /** The part of the budget that is taken. */
  get used(): number {
    return partOf(this.budget, this.size);
  }

  /** Gives a rule this entry in place of the one it has. False if the page would then use more than `limit`. */
  put(match: Match, entry: PageEntry, limit = 1): boolean {
    const [added, removed] = [sizeOnPage(entry), sizeOnPage(this.entries.get(match))];
    const sum = (unit: keyof Size) => this.size[unit] + added[unit] - removed[unit];
    const size = { words: sum("words"), characters: sum("characters"), bytes: sum("bytes") };
    if (partOf(this.budget, size) > limit) return false;
    this.size = size;
    this.entries.set(match, entry);
    return true;
  }
}
