// Finds what has the shape of a secret: private keys, the formats of tokens, and the values in an env file.
import { Lines, type Span } from "../../../system/text.ts";
import type { Hit } from "../../check.ts";
import { markedLines } from "./allow_marks.ts";
import { readingsOf } from "./colours.ts";
import { findEnvValues } from "./env_files.ts";
import { FORMATS, type SecretFormat } from "./formats.ts";
import { isInBlob, isPlaceholder } from "./harmless.ts";
import { isEnvFile } from "./markers.ts";
import { findEncodedKeys, findPrivateKeys } from "./private_keys.ts";
import type { SecretId } from "./secrets.ts";

interface SecretMatch {
  id: SecretId;
  name: string;
  help?: string;
  /** Where it is reported. */
  start: number;
  end: number;
  /** What must never be shown. */
  hidden: Span;
  isSecret(): boolean;
}

const NEARBY = 200;
const ENV_HELP = "List the file in .gitignore, run `git rm --cached` on it if it is staged or committed, and revoke " +
  "the value if it was ever shared. If it is not a secret, add the comment `aegis: allow[secrets] REASON`.";

function candidateOf(format: SecretFormat, match: RegExpExecArray, text: string): SecretMatch {
  const [start, end] = match.indices?.groups?.secret ?? [match.index, match.index + match[0].length];
  const body = match.groups?.body ?? "";
  const isSecret = () => {
    if (format.checksum?.(body)) return true;
    if (format.near?.test(text.slice(Math.max(0, start - NEARBY), end + NEARBY)) === false) return false;
    return !isPlaceholder(body) && !isInBlob(text, start, end) && !format.isHarmless?.(match);
  };
  return { id: format.id, name: format.name, start, end, hidden: { start, end }, isSecret };
}

/** The most specific formats come first. */
function candidatesAsRead(text: string, path: string): SecretMatch[] {
  const keys = findPrivateKeys(text).map(({ start, end, bodyEnd, material }): SecretMatch => ({
    id: "private-key-pem",
    name: "Private key",
    start,
    end,
    hidden: { start: end, end: bodyEnd },
    isSecret: () => !isPlaceholder(material),
  }));
  const encoded = findEncodedKeys(text).map(({ material, ...span }): SecretMatch => ({
    id: "private-key-base64",
    name: "Base64 of a private key",
    ...span,
    hidden: span,
    isSecret: () => !isPlaceholder(material),
  }));
  const tokens = FORMATS.filter(({ lead }) => lead?.test(text) ?? true)
    .flatMap((format) => [...text.matchAll(format.shape)].map((match) => candidateOf(format, match, text)));
  const values = (isEnvFile(path) ? findEnvValues(text) : []).map(({ isSecret, ...span }): SecretMatch => ({
    id: "env-file-secret",
    name: "Credential of an env file",
    help: ENV_HELP,
    ...span,
    hidden: span,
    isSecret,
  }));
  return [...keys, ...encoded, ...tokens, ...values];
}

/** Without its `path`, a text is not taken for an env file. */
export function candidatesIn(text: string, path = ""): SecretMatch[] {
  return readingsOf(text).flatMap(({ text, written }) =>
    candidatesAsRead(text, path).map((found) => ({ ...found, ...written(found), hidden: written(found.hidden) }))
  );
}

/** Reports each secret once, by its most specific format. A message never quotes it. */
export function findSecrets(text: string, path = ""): Hit[] {
  const candidates = candidatesIn(text, path).filter((candidate) => candidate.isSecret());
  if (candidates.length === 0) return [];
  const lines = new Lines(text);
  const marks = markedLines(text, lines);
  const taken = new Uint8Array(text.length);
  const hits: Hit[] = [];
  for (const { id, name, help, start, end, hidden } of candidates) {
    if (taken.subarray(hidden.start, hidden.end).includes(1)) continue;
    taken.fill(1, hidden.start, hidden.end);
    hits.push({
      id,
      start,
      end,
      kind: "violation",
      message: `${name} in plain text`,
      help,
      construct: hidden,
      waivedFor: marks.get(lines.positionAt(start).line),
    });
  }
  return hits.sort((a, b) => a.start - b.start);
}
