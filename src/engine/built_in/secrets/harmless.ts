// Tells what only has the shape of a secret: placeholders, vendors' samples, identifiers and pieces of encoded data.

/** A longer body is judged by its start, since enough random text spells anything. */
const JUDGED_LENGTH = 128;

/** Too long to turn up by chance, when written in one case or capitalised. */
const TELLING_WORDS = new RegExp(
  "example sample dummy placeholder redacted changeme replace xxxxxx".split(" ")
    .flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]).join("|"),
);
/** These do turn up by chance, so they count only for the room that they take. */
const FILLER = /test|fake|mock|your|here|token|secret|key|invalid|insert|value|dead|beef|(.{1,10}?)\1{2,}/gi;

/** How the samples in vendors' manuals start: Azure's emulator, Stripe, Telegram, Supabase's local stack. */
const SAMPLES = ["Eby8vdM02xNOcqFl", "4eC39HqLyjWDarjt", "AHdqTcvCH1vGWJxf", "N7UND0UgjKTVK-Uo"];

/** The share of a text that is filler, repeats, or runs such as `abcd` and `4321`. */
function fillerShare(text: string): number {
  const covered = new Uint8Array(text.length);
  for (const { index, 0: filler } of text.matchAll(FILLER)) covered.fill(1, index, index + filler.length);
  const lower = text.toLowerCase();
  const stepAt = (at: number) => lower.charCodeAt(at + 1) - lower.charCodeAt(at);
  for (let at = 0; at + 3 < text.length; at++) {
    const step = stepAt(at);
    if (Math.abs(step) === 1 && stepAt(at + 1) === step && stepAt(at + 2) === step) covered.fill(1, at, at + 4);
  }
  return covered.reduce((sum, one) => sum + one, 0) / text.length;
}

/** As in `loadModelFromCache` or `put-the-value-in`. */
export function isMadeOfWords(text: string): boolean {
  const words = text.match(/[A-Z]?[a-z]{2,}|(?<![a-zA-Z0-9])[A-Z]{2,12}(?![a-zA-Z0-9])/g) ?? [];
  const spoken = words.filter((word) => /[aeiouy]/i.test(word) && !/[^aeiouy]{5}/i.test(word)).join("");
  const vowels = spoken.replace(/[^aeiouy]/gi, "").length;
  return spoken.length >= 0.9 * text.replace(/[_.-]/g, "").length && vowels >= 0.3 * spoken.length;
}

export function isPlaceholder(body: string): boolean {
  const text = body.slice(0, JUDGED_LENGTH);
  return TELLING_WORDS.test(text) || SAMPLES.some((sample) => text.startsWith(sample)) || fillerShare(text) >= 0.6 ||
    (text.length >= 16 && isMadeOfWords(text));
}

const BLOB_REACH = 48;
const BLOB_ALPHABETS = [/[A-Za-z0-9+/]*/.source, /[\w-]*/.source].map((run) => ({
  whole: new RegExp(`^${run}$`),
  before: new RegExp(`${run}$`),
  after: new RegExp(`^${run}`),
}));

/** Whether the span is a slice of a longer run of base64, such as an image or a lockfile's hash. */
export function isInBlob(text: string, start: number, end: number): boolean {
  return BLOB_ALPHABETS.some(({ whole, before, after }) => {
    if (!whole.test(text.slice(start, end))) return false;
    const around = `${before.exec(text.slice(Math.max(0, start - BLOB_REACH), start))}` +
      after.exec(text.slice(end, end + BLOB_REACH));
    return around.length >= BLOB_REACH && /[a-z]/.test(around) && /[A-Z]/.test(around) && !isMadeOfWords(around);
  });
}

function decoded(part = ""): Record<string, unknown> | undefined {
  try {
    return JSON.parse(atob(part.replaceAll("-", "+").replaceAll("_", "/")));
  } catch {
    return undefined;
  }
}

/** Not a token at all, the sample that every tutorial copies, or Supabase's public or demonstration key. */
export function isHarmlessJwt([token = ""]: string[]): boolean {
  const [header, claims] = token.split(".", 2).map(decoded);
  const isSample = claims?.sub === "1234567890" && claims.name === "John Doe";
  return !header || isSample || claims?.role === "anon" || claims?.iss === "supabase-demo";
}

export function isHarmlessEncodedJwt([encoded]: RegExpMatchArray): boolean {
  const digits = encoded.replaceAll("=", "");
  return isHarmlessJwt([atob(digits.slice(0, digits.length - digits.length % 4))]);
}

const VARIABLE = /^[$%:]|[{}<>[\]\\]|%[s(]|\$\(|\*\*|\.\.\.|…|^[A-Z]+(_[A-Z]+)+$|^__\w+__$/;
const STOCK_WORDS =
  /pa?ss?w[o0]?r?d|pass(phrase)?|pwd?|secret|token|user(name)?|admin|root|guest|test|postgres|mysql|redis|foo|bar|baz|my|your|the|some|super|db|api|key|dev|name|here|change|me|tiger|strong|secure|local|only|actual|xoauthbasic|1(2(34?5?6?)?)?/gi;
/** Loopback, a container's host, a name with no dot such as a Compose service's, and names kept for examples. */
const LOCAL_HOST =
  /^(127\.|0\.0\.0\.0|10\.0\.2\.2$|[[(.]|[\w-]+$|(your|my)[-_])|(^|\.)(example(\.\w+)?|test|invalid|localhost|localdomain|(docker|containers|minikube|lima)\.internal|(localtest|lvh)\.me|(your|my)(domain|host|server|company)\.\w+)$/i;

/** No person made it up, as one did `localdev2024` or `shop_dev_pw1`. */
export function looksGenerated(value: string): boolean {
  if (value.length < 10) return false;
  const words = value.split(/[_.-]/).map((word) => word.replace(/\d{0,4}[!@#$]?$/, ""));
  if (words.every((word) => /^([A-Z]?[a-z]+([A-Z][a-z]{2,})*|[A-Z]*)$/.test(word))) return false;
  return (/\d/.test(value) && /[a-z]/i.test(value)) || looksRandom(value);
}

export function isHarmlessUrl({ groups: { user, body = "", host = "" } = {} }: RegExpMatchArray): boolean {
  const plain = body.replace(/%[0-9a-f]{2}/gi, "_");
  const isStock = plain.replace(/[\p{P}\p{S}]/gu, "").replace(STOCK_WORDS, "") === "";
  if (body.length < 4 || body === user || isStock || VARIABLE.test(plain)) return true;
  // Nobody else can reach such a host, so only a password that looks generated is worth a report.
  return LOCAL_HOST.test(host) && !looksGenerated(plain);
}

/** Code has `host=a;password=b` too, so here a name, a call or a parameter is no password. */
export function isHarmlessConnection(match: RegExpMatchArray): boolean {
  return /^[@#]\w+$|^[a-z_][\w.]*(\(|\.[a-z_]+\)?$)|^[a-z_]*(pass|pw)[a-z_]*\)?$/i.test(match.groups?.body ?? "") ||
    isHarmlessUrl(match);
}

/** For a shape that a name or a sentence could have too. */
export function isNotGenerated({ groups: { body = "" } = {} }: RegExpMatchArray): boolean {
  return !looksGenerated(body) || /^[$%{<]|\$[{(]/.test(body);
}

/** Its letters change case as no name's do. */
export function looksRandom(value: string): boolean {
  const runs = value.match(/[A-Z]+|[a-z]+|\d+/g) ?? [];
  return value.length >= 12 && runs.length > value.length / 4 && /[a-z]\d*[A-Z]/.test(value) && !isPlaceholder(value) &&
    !/^[a-z]*([A-Z][a-z]{2,})+$/.test(value);
}
