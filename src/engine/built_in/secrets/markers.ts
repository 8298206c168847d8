// The quick look that every text gets. Each format in `formats.ts` holds one of these markers.
import { isSecretEnvFile } from "../../../repo/path_kinds.ts";

/** Raw, or with its escape character spelt as in JSON, a program, a shell, XML or `cat -v`. */
export const COLOUR_CODE = String
  .raw`(?:\x1b|\\{1,8}(?:u001[bB]|u\{1[bB]\}|x1[bB]|0?33|[eE])|\^\[|&#(?:27|x1[bB]);|\u241b)(?:\[[0-9;:?]{0,60}[A-HJKhlm]|\(B)`;

/** "PRIVATE KEY" in base64, at each of its three alignments. */
export const ENCODED_ARMOUR = "UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW";

const IN_TOKEN = new RegExp([
  "A(?:KIA|SIA|BIA|CCA|BSK|Iza|GE-SECRET-KEY-1|3-[A-Z0-9]{6}-|3T[A-Z0-9]{17}|KCp|TATT3|TCTT3|QVN|PI-[A-Z0-9]{26}|A{20}[A-Za-z0-9%]{0,60}%)",
  "a(?:pi_org_|ccess-(?:production|development|sandbox)-)",
  "b(?:edrock-api-key-|kua_)",
  "c(?:f(?:k|ut|at)_|mVmd|sk-[a-z0-9]{12}|io[A-Za-z0-9]{32})",
  "d(?:ckr_[po]at_|o[por]_v1_|api[0-9a-f]{8}|p\\.(?:pt|st|sa|ct|scim|audit)\\.|uffel_|t0[cs]\\d\\d\\.|nkey-|d[op]_[A-Za-z0-9]{12})",
  "E(?:Z[AT]K|AA[MCA][\\w-]{60})",
  "e(?:yJ|2b_)",
  "f(?:[mo][12][ar]?_|io-u-|w_[A-Za-z0-9]{12}|igd_|c-[0-9a-f]{12})",
  "g(?:h[pousr]_|ithub_pat_|l[a-z]{2,5}-[\\w-]{20}|lsa_|lc_|sk_)",
  "h(?:f_[A-Za-z0-9]{12}|v[sb]\\.|ooks\\.slack\\.com)",
  "l(?:in_api_|sv2_|ive_[\\w=-]{35})",
  "n(?:pm_[A-Za-z0-9]{12}|tn_\\d|f[pcoub]_[A-Za-z0-9]{12}|vapi-|pg_[A-Za-z0-9]{12}|api_[a-z0-9]{32})",
  "p(?:ypi-Ag|plx-|8e-|scale_|nu_|ul-[0-9a-f]{12}|csk_|hx_)",
  "r(?:ubygems_|k_(?:live|test|prod)_|dme_|8_[A-Za-z0-9]{12}|nd_[A-Za-z0-9]{12}|pa_[A-Za-z0-9]{12})",
  "s(?:k-[\\w-]{20}|k_(?:live|test|prod)_|hp(?:at|ca|pa|ss)_|ntry[us]_|bp_|b_secret_|gp_|q0(?:atp|csp)-|q[upa]_[0-9a-f]{12})",
  "s(?:-s4t2|ha256~|hippo_|m_[aps]at_|l\\.[\\w.-]{130})",
  "t(?:k-us-|fp_|gp_v1_|vly-|skey-|1\\.[\\w=-]{20,400}\\.[\\w-]{86})",
  "x(?:ox[abeoprs]-|app-|ai-[A-Za-z0-9]{12}|keysib-|smtpsib-)",
  "S(?:G\\.[\\w-]{12}|K[0-9a-f]{12})",
  "G(?:OCSPX-|R1348941)",
  "M(?:II[A-Za-z0-9+/]{2,3}IBA|C4CAQAwBQYDK2V|HcCAQEEI|IGHAgEAMBMG)",
  "whsec_|vc[piark]_|v1\\.0-[0-9a-f]{24}|ico-[A-Za-z0-9]{32}|key-[0-9a-f]{32}|4b1d[A-Za-z0-9]{38}",
  "CLOJARS_|FLWSECK|HRKU-|LTAI|NR(?:AK|II)-|PMAK-|YC[\\w-]{38}|ZXlKaGJHY2lP",
  ENCODED_ARMOUR,
  "\\d(?:Q~|:A[\\w-]{34}|\\|[\\w-]{27})",
  "-(?:us\\d|[0-9a-f]{8}-[0-9a-f]{8})",
  "_(?:mmk|gitlab_session=)",
  "\\.(?:atlasv1\\.|acc[_-]|[0-9a-f]{64}|[A-Za-z0-9]{24}\\.[A-Za-z0-9]{20})",
  "A{10}[B-Za-z0-9][\\w=-]{42}",
  "/(?:webhookb2|api/webhooks)/",
].join("|"));

/** The markers of the formats that are no one word. A colour code may stand inside any marker, so it is one itself. */
const IN_TEXT = [
  new RegExp(`PRIVATE KEY|${COLOUR_CODE}`),
  /:\/\/[^\s/:@]{0,100}:[^\s/@]{1,200}@/,
  /secret(?:[_ .-]?access|(?<=aws[_ .-]?secret)|_key['"] ?=> ?['"]sk_)/i,
  /(?:password|pwd)(?:=|"\s{1,40}value=| =(?:(?<=; ?\w+ =)| ?\S+;))/i,
  /accountkey=|accesskey=|_auth(?:token)? ?=|:_password|npmauth|@tcp\(|oracle:thin:|__com["']?[:=]/i,
];

const MIN_TOKEN = 16;
const IS_IN_TOKEN = Uint8Array.from(
  { length: 128 },
  (_, code) => Number(/[\w.~+/=%|:-]/.test(String.fromCharCode(code))),
);

/** The words that are long enough for a token. Most of a text is leapt over, which no regex does for so many markers. */
function longWords(text: string): string {
  const isInToken = (at: number) => IS_IN_TOKEN[Math.min(text.charCodeAt(at), 127)] === 1;
  let words = "";
  for (let start = 0; start + MIN_TOKEN <= text.length;) {
    let end = start + MIN_TOKEN - 1;
    while (end >= start && isInToken(end)) end--;
    if (end < start) {
      for (end = start + MIN_TOKEN; end < text.length && isInToken(end);) end++;
      words += `${text.slice(start, end)} `;
    }
    start = end + 1;
  }
  return words;
}

/** Such a file is committed on purpose, and its values open nothing. Its `.local` twin is a person's own. */
const SHARED_ENV =
  /(^|[./_-])(example|sample|template|tpl|dist|defaults?|dev(elopment)?|test(ing)?|e2e|ci)(?!.*\.local$)[._-]/i;

/** Whether each of its settings may be a secret, whatever the value's shape. */
export function isEnvFile(path: string): boolean {
  if (!/\.env/i.test(path) || !(path.endsWith(".env") || isSecretEnvFile(path))) return false;
  return !SHARED_ENV.test(`${path.slice(path.lastIndexOf("/") + 1)}${path.endsWith(".local") ? "" : "."}`);
}

/** False only for a text that has nothing shaped like a secret. */
export function mayHoldSecret(text: string, path = ""): boolean {
  return isEnvFile(path) || IN_TEXT.some((marker) => marker.test(text)) || IN_TOKEN.test(longWords(text));
}
