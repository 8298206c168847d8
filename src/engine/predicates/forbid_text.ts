// The `forbid_text` predicate: regexes that no file may match.
import { MAX_TEXT_BYTES } from "../../repo/content.ts";
import type { ForbiddenText } from "../../rules/predicates/text.ts";
import { reachesOwnFiles } from "../../rules/targets.ts";
import { mayMatchRegex } from "../../system/regex_filter.ts";
import { FILE_MOMENTS, type FileCheck, type Hit } from "../check.ts";

export const forbidText: FileCheck<ForbiddenText[]> = {
  id: "forbid_text",
  cost: "quick",
  moments: FILE_MOMENTS,
  readsCode: false,
  maxBytes: MAX_TEXT_BYTES,
  patterns: (spec) => spec.map(({ regex }) => regex),
  accepts: (path, _spec, rule) => reachesOwnFiles(rule, path),
  mayMatch: ({ text }, spec) => spec.some(({ regex }) => mayMatchRegex(regex, text)),
  async find({ text }, spec) {
    const { findMatches } = await import("../../system/regex.ts");
    return spec.flatMap(({ regex, instead }) =>
      // The message leaves out what matched, which may be a secret.
      findMatches(regex, text).map((span): Hit => ({
        ...span,
        kind: "violation",
        message: `Text matches the forbidden pattern '${regex}'`,
        help: instead,
      }))
    );
  },
};
