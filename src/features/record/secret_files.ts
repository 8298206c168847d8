// Which files the record keeps no copy of. The secret scan knows only vendors' shapes, and a copy is a leak whatever
// the shape, so a likely name or a labelled value is enough here.
import { mayHoldSecret } from "../../engine/built_in/secrets/markers.ts";
import { isLockFile, mayHoldCredentials } from "../../repo/path_kinds.ts";

const TEMPLATE = /\.(example|sample|template|dist)$/i;
/** A dot file, or a format for settings. */
const SETTINGS_FILE = /(^|\/)\.[^/.]+$|\.(json|ya?ml|toml|ini|cf?g|co?nf|properties|xml|txt)$/i;

const LABEL = String
  .raw`(?:pass(?:word|wd|phrase)?|secret|token|bearer|(?:api|access|private|account)[-_]?key)\w{0,20}`;
/** Eight characters with a digit among them. */
const IN_SETTINGS = String.raw`${LABEL}["']? ?[:=] ?["']?(?=[^\s"']{0,200}\d)[\w+/.=!@#%^&*-]{8}`;
/** In code a value is mostly an expression, so it must be long, hold two digits, and be no name that is called. */
const ANYWHERE = String.raw`${LABEL}["' :=,>]{1,6}(?=(?:[a-z+/=-]{0,60}\d){2})[a-z\d+/=-]{16,2000}(?![\w(]|\.\w)`;

export async function holdsSecret(path: string, text: string): Promise<boolean> {
  const isTemplate = TEMPLATE.test(path);
  if (mayHoldCredentials(path) && !isTemplate) return true;
  const labelled = SETTINGS_FILE.test(path) || isTemplate ? `${IN_SETTINGS}|${ANYWHERE}` : ANYWHERE;
  if (!isLockFile(path) && new RegExp(labelled, "i").test(text)) return true;
  return mayHoldSecret(text) && (await import("../../engine/built_in/secrets/find.ts")).findSecrets(text).length > 0;
}
