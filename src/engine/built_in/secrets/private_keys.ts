// Private keys in PEM armour: as a file holds them, as code quotes them, and inside base64, as Kubernetes stores them.
import type { Span } from "../../../system/text.ts";
import { isMadeOfWords } from "./harmless.ts";
import { ENCODED_ARMOUR } from "./markers.ts";

interface PrivateKey {
  /** The opening line of the armour. */
  start: number;
  end: number;
  bodyEnd: number;
  material: string;
}

const HEADER = /-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
/** An escaped line end is no part of a run. */
const RUN = /\\+[nr]|((?:[A-Za-z0-9+/=]|\\\/)+)/g;
const MAX_BODY = 32_000;
/** Room for headers such as `Proc-Type`, and then for the quotes and indentation between two lines. */
const FIRST_GAP = 300;
const GAP = 100;
const MIN_LINE = 32;
/** That of an Ed25519 key. */
const MIN_MATERIAL = 64;

function readBody(region: string): { material: string; length: number } {
  let material = "";
  let length = 0;
  let isAfterLine = false;
  for (const { index, 1: run } of region.matchAll(RUN)) {
    if (index - length > (material ? GAP : FIRST_GAP)) break;
    if (!run) continue;
    const isLine = run.length >= MIN_LINE && !isMadeOfWords(run);
    // The last line is short. A single letter before it is a string's prefix.
    if (isLine || isAfterLine) {
      material += run;
      length = index + run.length;
    }
    isAfterLine = isLine || (isAfterLine && run.length < 3);
  }
  return { material, length };
}

/** Armour with no body is only a mention, and is left out. */
export function findPrivateKeys(text: string): PrivateKey[] {
  return [...text.matchAll(HEADER)].flatMap(({ index: start, 0: header }) => {
    const end = start + header.length;
    const rest = text.slice(end, end + MAX_BODY);
    const closing = rest.indexOf("----");
    const { material, length } = readBody(closing < 0 ? rest : rest.slice(0, closing));
    return material.length >= MIN_MATERIAL ? [{ start, end, bodyEnd: end + length, material }] : [];
  });
}

const BASE64 = /[A-Za-z0-9+/]/;
/** A full line, as `base64` and `openssl` wrap them, goes on in the next, unless that is a setting's name. */
const WRAPPED = /(?:[A-Za-z0-9+/]+(?<=[A-Za-z0-9+/]{60})(?:\r?\n[ \t]*|\\n)(?![\w.-]+:))*[A-Za-z0-9+/]*={0,2}/y;

/** A run may start anywhere in a group of four characters. */
function decodings(run: string): string[] {
  const digits = run.replace(/\\n|[\s=]/g, "");
  return [0, 1, 2, 3].map((skip) => atob(digits.slice(skip, digits.length - (digits.length - skip) % 4)));
}

export function findEncodedKeys(text: string): (Span & { material: string })[] {
  const keys = [];
  let end = 0;
  for (const { index } of text.matchAll(new RegExp(ENCODED_ARMOUR, "g"))) {
    if (index < end) continue;
    let start = index;
    while (start > end && BASE64.test(text.charAt(start - 1))) start--;
    WRAPPED.lastIndex = start;
    const run = WRAPPED.exec(text)?.[0] ?? "";
    end = start + run.length;
    const [key] = decodings(run).flatMap(findPrivateKeys);
    if (key) keys.push({ start, end, material: key.material });
  }
  return keys;
}
