// The `require_text` predicate: regexes that each file must match.
import { MAX_TEXT_BYTES } from "../../repo/content.ts";
import type { RequiredText } from "../../rules/predicates/text.ts";
import { reachesOwnFiles } from "../../rules/targets.ts";
import { mayMatchRegex } from "../../system/regex_filter.ts";
import { Lines, plural } from "../../system/text.ts";
import { FILE_MOMENTS, type FileCheck, type Hit } from "../check.ts";

async function isMet({ regex, firstLines }: RequiredText, text: string): Promise<boolean> {
  const part = firstLines ? text.slice(0, new Lines(text).startOf(firstLines + 1)) : text;
  return mayMatchRegex(regex, part) && (await import("../../system/regex.ts")).hasMatch(regex, part);
}

function lack({ regex, firstLines }: RequiredText): Hit {
  const nowhere = { start: 0, end: 0 };
  const where = firstLines ? `the first ${plural(firstLines, "line")}` : "the file";
  const message = `Nothing in ${where} matches the required pattern '${regex}'`;
  return {
    ...nowhere,
    construct: nowhere,
    isFixed: true,
    kind: "violation",
    message,
    subject: regex,
    help: "Add the required text.",
  };
}

export const requireText: FileCheck<RequiredText[]> = {
  id: "require_text",
  cost: "quick",
  moments: FILE_MOMENTS,
  readsCode: false,
  needsWholeFile: true,
  maxBytes: MAX_TEXT_BYTES,
  patterns: (spec) => spec.map(({ regex }) => regex),
  accepts: (path, _spec, rule) => reachesOwnFiles(rule, path),
  // An empty file, such as __init__.py or .gitkeep, is a marker and needs no header.
  mayMatch: ({ text }) => /\S/.test(text),
  async find({ text }, spec) {
    const hits: Hit[] = [];
    for (const required of spec) if (!await isMet(required, text)) hits.push(lack(required));
    return hits;
  },
};
