// Which files the record keeps no copy of. The secret scan knows only vendors' shapes, and a copy is a leak whatever
// the shape, so a likely name or a labelled value is enough here.
import { looksRandom } from "../../engine/built_in/secrets/harmless.ts";
import { mayHoldSecret } from "../../engine/built_in/secrets/markers.ts";
import { isLockFile, isTestOrFixture, mayHoldCredentials } from "../../repo/path_kinds.ts";
import { basename } from "../../system/paths.ts";

const TEMPLATE = /\.(example|sample|template|dist)$/i;
const BACKUP = /(~|[._-](bak|backup|old|orig|save|copy|tmp|\d+)| copy)+$/i;
/** A dot file, or a format for settings. */
const SETTINGS_FILE = /(^|\/)\.[^/.]+$|\.(json|ya?ml|toml|ini|cf?g|co?nf|properties|xml|txt)$/i;

const NAME = String
  .raw`(?:pass(?:word|wd|phrase)?|pwd|secret|token|bearer|credential|(?:api|access|private|account|auth|[a-z]_)[-_]?key)`;
/** With such an ending, the name is of something about a secret. */
const NO_SECRET = String
  .raw`(?!(?:word)?s?[-_]?(?:i[sz]\w+|pattern|re|regexp?|chars|charset|alphabet|address|ur[li]|name|type|file|path|len\w*|field|label|format|header|endpoint|contract|hasher\w*|alg\w*|scheme)(?![a-z]))`;
/** What leads from a name to its value: a subscript's end, a type, a sign, or a `value` beside the name. */
const LINK = String.raw`\w{0,20}(?:\\?["'])?\]?(?:\s{1,40}value|: ?&?(?:str|string))?[ :=,>]{1,6}(?:\\?["'])?`;
const CLIENT = String.raw`\b(?:mysql|mariadb|mongo|sshpass|login)[^\n;&|]{0,200}?`;
const LABELLED = new RegExp(
  String
    .raw`(?<lead>${NAME}${NO_SECRET}${LINK}|\s(?:-u|--user)[ =]["']?[\w.@-]{1,60}:|(?:auth ?= ?\w{0,20}|\.login)\(["'][^"'\n]{1,60}["'], ?["']|${CLIENT} -p ?["']?)(?=(?<word>[^\s"'\\]{8,200}))(?=(?<value>[\w+/.=!@#%^&*-]{0,2000})(?<next>[^]?))`,
  "gi",
);

/** Files whose values are secret whatever they are called: a cluster's, an API client's, a browser's, a Go DSN. */
const SECRET_FORMS = [
  /^kind: *["']?Secret["']?\r?$/m,
  /"type": ?"secret"|"key": ?"\w{0,30}(password|secret|token|api_?key)",\s*"value": ?"[^"{]/i,
  /^ENV +\w{0,40}(PASSWORD|SECRET|TOKEN|_KEY) +["']?(?=\S{0,100}\d)[^\s$/]{8}/m,
  /"cookies": ?\[\s*\{[^{}]{0,500}"value": ?"[^"]{16}/,
  /"auths": ?\{[^]{0,2000}?"auth": ?"[\w+/=]{8}/,
  /"value": ?"[^"]{8,4000}",[^{}]{0,500}"httpOnly": ?(true|false)/,
  /:(?=[^\s:@%{$]{0,60}\d)[^\s:@%{$]{8,100}@(tcp|unix)\(/,
];
const OF_PASSWORD = /^(pass(word|wd|phrase)|pwd|\s-|auth|\.login)| -p ?["']?$/i;
/** A regex's class of characters, an address, or a word that says it is made up. */
const NO_VALUE =
  /\[[^\]]*(a-z|A-Z|0-9)|^\d+(\.\d+){3}\b|^(test|fake|dummy|example|sample|mock)(?=[-_]|pass|token|secret)[-_a-z]*[-_\d]{0,10}!?$/i;
const HASH_NAME = /^(pbkdf2|argon2|[bs]crypt|sha\d{1,3})[a-z_-]{0,10}(sha\d{1,3})?$/i;
/** As `refreshed-token-123`. */
const SELF_NAMING = /^([a-z]{2,12}[-_])+(token|secret|key)([-_][a-z]{2,12})*[-_]?\d{0,6}$/;
/** A shorter value in a test is made up. */
const MIN_IN_TESTS = 20;

/** As a password manager or Django makes them: letters, digits and signs in short runs, and no template. */
function isJumble(word: string): boolean {
  const runs = word.match(/[A-Z]+|[a-z]+|\d+|[^A-Za-z\d]+/g) ?? [];
  return word.length >= 12 && runs.length > word.length / 3 && /\d/.test(word) && /[^\w./:-]/.test(word) &&
    !/^(\^.*\$$|\$[{(]|\{\{|%[({]|<[\w-]+>)/.test(word);
}

/** People choose short ones, of letters with a digit. Unquoted, a word in one case is a variable. */
function isChosenPassword(word: string, isQuoted: boolean): boolean {
  if (!isQuoted && !/^(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d!@#%]+$/.test(word)) return false;
  return /[a-z]/i.test(word) && /\d/.test(word) && !/^[$%<{/~.]|[{(]|\.[a-z]{2,}$|^\w+([-_./]\w+){2,}$/.test(word);
}

function isLikelyValue(found: Record<string, string | undefined>, isSetting: boolean): boolean {
  const { lead = "", word = "", value = "", next } = found;
  const isQuoted = /["']$/.test(lead);
  if ([NO_VALUE, SELF_NAMING, HASH_NAME].some((pattern) => pattern.test(word))) return false;
  if ((isQuoted || isSetting) && isJumble(word)) return true;
  if ((isQuoted || /(\S[=:]| -p)$/.test(lead)) && OF_PASSWORD.test(lead) && isChosenPassword(word, isQuoted)) {
    return true;
  }
  if (value.length < 8) return false;
  if (next === "(" && !isQuoted) return false;
  const isLiteral = isSetting || isQuoted || /(\S[=:]| -p ?)$/.test(lead);
  if (isLiteral && !/^[\w.]*\.\w*$/.test(value) && looksRandom(value)) return true;
  // Programs have many keys, and most are hashes. Only those of the environment are likely to be secret.
  if (/^[a-z]_+key/i.test(lead) && !/^[A-Z]_+KEY/.test(lead)) return false;
  if (isSetting && /[:=] ?\\?["']?$/.test(lead) && /\d/.test(value)) return true;
  // In code a value is mostly an expression, so it must be long, and hold two digits.
  return /^(?=(?:[a-z+/=-]{0,60}\d){2})[a-z\d+/=-]{16,}(?!\w|\.\w)/i.test(value);
}

/** A labelled value that the `committed` text has too, such as a test's password, is no more secret for a copy. */
export async function holdsSecret(path: string, text: string, committed = () => ""): Promise<boolean> {
  const isTemplate = TEMPLATE.test(path);
  const original = path.replace(BACKUP, "").replace(/(^|\/)_?netrc$/, "$1.netrc");
  if (!isTemplate && [path, original].some(mayHoldCredentials)) return true;
  if (/^[\w+/=-]{20,200}\s*$/.test(text) && looksRandom(text.trim())) return true;
  if (/^\S{6,200}\s*$/.test(text) && /^[^.]*(token|key|secret|pass)[^.]*(\.txt)?$/i.test(basename(path))) return true;
  if (path.endsWith(".csv") && /^.{0,200}\b(password|secret)/i.test(text)) return true;
  const isSetting = SETTINGS_FILE.test(path) || isTemplate;
  const likely = isLockFile(path)
    ? []
    : [...text.matchAll(LABELLED)].filter(({ groups = {} }) =>
      isLikelyValue(groups, isSetting) &&
      (isSetting || (groups.word ?? "").length >= MIN_IN_TESTS ||
        !(isTestOrFixture(path) || /(^|\/)mocks?\//.test(path)))
    );
  if (SECRET_FORMS.some((form) => form.test(text))) return true;
  const known = likely.length > 0 ? committed() : "";
  if (likely.some(({ groups }) => !known.includes(`${groups?.lead}${groups?.word}`))) return true;
  return mayHoldSecret(text) && (await import("../../engine/built_in/secrets/find.ts")).findSecrets(text).length > 0;
}
