// A terminal's colour code ends in a letter, so it joins the token after it, and one inside a token cuts that in two.
import { countUpTo } from "../../../system/collections.ts";
import type { Span } from "../../../system/text.ts";
import { COLOUR_CODE } from "./markers.ts";

const COLOUR_CODES = new RegExp(COLOUR_CODE, "g");

export interface Reading {
  text: string;
  /** Where a piece of it stands in the text as written. */
  written(span: Span): Span;
}

/** The text as a terminal shows it, and then with each code as a gap, since a code may be all that parts two words. */
export function readingsOf(text: string): Reading[] {
  const cuts: { at: number; removed: number }[] = [];
  let removed = 0;
  const shown = text.replace(COLOUR_CODES, (code, offset: number) => {
    cuts.push({ at: offset - removed, removed: removed += code.length });
    return "";
  });
  if (cuts.length === 0) return [{ text, written: (span) => span }];
  const placeOf = (offset: number) => offset + (cuts[countUpTo(cuts, offset, ({ at }) => at) - 1]?.removed ?? 0);
  return [
    {
      text: shown,
      written: ({ start, end }) => ({
        start: placeOf(start),
        end: end > start ? placeOf(end - 1) + 1 : placeOf(start),
      }),
    },
    { text: text.replace(COLOUR_CODES, (code) => " ".repeat(code.length)), written: (span) => span },
  ];
}
