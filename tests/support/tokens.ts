// Credentials are assembled at run time, so that none is committed. They are random, and belong to nobody.

export const DIGITS = "0123456789";
export const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
export const HEX = `${DIGITS}abcdef`;
export const B62 = DIGITS + UPPER + UPPER.toLowerCase();
export const B64 = `${B62}+/`;
export const B64U = `${B62}-_`;

let state = 1;

/** The same on every run. */
export function random(length, alphabet = B62) {
  return Array.from({ length }, () => alphabet[(state = state * 48271 % 0x7fffffff) % alphabet.length]).join("");
}

export function jwt(claims) {
  const parts = [{ alg: "HS256" }, claims].map((part) => btoa(JSON.stringify(part)).replaceAll("=", ""));
  return [...parts, random(43, B64U)].join(".");
}

export function pem(lines = [random(64, B64), random(64, B64), `${random(18)}==`], kind = "RSA PRIVATE KEY") {
  return [`-----BEGIN ${kind}-----`, ...lines, `-----END ${kind}-----`];
}

export function url(credentials, host = "db.internal") {
  return ["postgres://", credentials, "@", host, "/app"].join("");
}

/** Each is `[id, secret, the text before it]`. */
export function everyFormat() {
  return [
    ["aws-access-key-id", `AKIA${random(16, `${UPPER}234567`)}`],
    ["aws-secret-access-key", random(40, B64), "AWS_SECRET_ACCESS_KEY="],
    ["aws-secret-access-key", random(40, B64), 'secretAccessKey: "'],
    ["aws-bedrock-key", `ABSK${random(120, B64)}`],
    ...[..."pousr"].map((kind) => ["github-pat", `gh${kind}_${random(36)}`]),
    ["github-pat", `ghs_${random(6, DIGITS)}_${jwt({ iss: random(300) })}`],
    ["github-fine-grained-pat", `github_pat_${random(22)}_${random(59)}`],
    ["gitlab-token", `glpat-${random(20, B64U)}`],
    ["gitlab-token", `glrt-${random(40, B64U)}.01.${random(9, HEX)}`],
    ["npm-token", `npm_${random(36)}`],
    ["pypi-token", `pypi-AgEIcHlwaS5vcmc${random(150, B64U)}`],
    ["rubygems-api-key", `rubygems_${random(48, HEX)}`],
    ["docker-token", `dckr_pat_${random(27, B64U)}`],
    ["openai-api-key", `sk-proj-${random(74, B64U)}${btoa("OpenAI")}${random(74, B64U)}`],
    ["openai-api-key", `sk-${random(20)}${btoa("OpenAI")}${random(20)}`],
    ["anthropic-api-key", `sk-ant-api03-${random(93, B64U)}AA`],
    ["huggingface-token", `hf_${random(34, B62.slice(10))}`],
    ["groq-api-key", `gsk_${random(52)}`],
    ["perplexity-api-key", `pplx-${random(48)}`],
    ["google-api-key", `AIza${random(35, B64U)}`],
    ["google-browser-key", `AIza${random(35, B64U)}`, "authDomain: host, apiKey: "],
    ["google-oauth-secret", `GOCSPX-${random(28, B64U)}`],
    ["entra-client-secret", `${random(3)}8Q~${random(34, `${B64U}~.`)}`],
    ["azure-storage-key", `${random(86, B64)}==`, "AccountName=a;AccountKey="],
    ["azure-storage-key", `${random(86, B64)}==`, "accountname=a;accountkey="],
    ["slack-token", `xoxb-${random(12, DIGITS)}-${random(13, DIGITS)}-${random(24)}`],
    ["slack-token", `xapp-1-A${random(10, UPPER)}-${random(13, DIGITS)}-${random(64, HEX)}`],
    ["slack-webhook", `hooks.slack.com/services/T${random(8, UPPER)}/B${random(10, UPPER)}/${random(24)}`, "https://"],
    ["stripe-live-secret", `sk_live_${random(24)}`],
    ["stripe-test-secret", `rk_test_${random(99)}`],
    ["stripe-webhook-secret", `whsec_${random(32)}`],
    ["sendgrid-api-key", `SG.${random(22, B64U)}.${random(43, B64U)}`],
    ["twilio-api-key", `SK${random(32, HEX)}`, "TWILIO_KEY="],
    ["mailchimp-api-key", `${random(32, HEX)}-us12`, "MAILCHIMP_KEY="],
    ["telegram-bot-token", `${random(10, DIGITS)}:A${random(34, B64U)}`, "https://api.telegram.org/bot"],
    ["shopify-token", `shpat_${random(32, HEX)}`],
    ["digitalocean-token", `dop_v1_${random(64, HEX)}`],
    ["cloudflare-token", `cfut_${random(40)}${random(8, HEX)}`],
    ["vercel-token", `vcp_${random(24)}`],
    ["databricks-token", `dapi${random(32, HEX)}-2`],
    ["vault-token", `hvs.${random(95, B64U)}`],
    ["grafana-token", `glsa_${random(32)}_${random(8, HEX)}`],
    ["sentry-token", `sntryu_${random(64, HEX)}`],
    ["sentry-token", `sntrys_${btoa(JSON.stringify({ iat: 1, org: random(20) }))}_${random(43, B64)}`],
    ["linear-api-key", `lin_api_${random(40)}`],
    ["notion-token", `ntn_${random(11, DIGITS)}${random(35)}`],
    ["age-secret-key", `AGE-SECRET-KEY-1${random(58, "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L")}`],
    ["jwt-three-segment", jwt({ sub: random(8) })],
    ["url-basic-auth", url(`app:${random(16)}`)],
    ["private-key-pem", pem().join("\n")],
    ["private-key-pem", pem(undefined, "PRIVATE KEY").join("\\n"), '{"type": "service_account", "private_key": "'],
    ["private-key-pem", pem(["Version: 2", "", random(64), random(64)], "PGP PRIVATE KEY BLOCK").join('\\n" +\r\n  "')],
  ];
}
