// The shapes of credentials. Of two that overlap, the earlier is reported. Every repeat that can fail is bounded or
// starts only at the edge of its run, which keeps a search linear. A new shape needs a marker in `markers.ts`.
import { hasBase62Crc, hasBech32Checksum, hasHexCrc } from "./checksums.ts";
import {
  isHarmlessConnection,
  isHarmlessEncodedJwt,
  isHarmlessJwt,
  isHarmlessUrl,
  isNotGenerated,
} from "./harmless.ts";
import type { SecretId } from "./secrets.ts";

export interface SecretFormat {
  id: SecretId;
  name: string;
  /** The group `body` is its random part. The group `secret`, if any, is all that is reported and masked. */
  shape: RegExp;
  /** A part of the shape that is quick to look for. Most texts lack it, and are spared the shape. */
  lead?: RegExp;
  /** The shape says too little, unless this stands nearby. */
  near?: RegExp;
  /** A valid checksum proves a token, however it looks. An invalid one proves nothing: recipes change. */
  checksum?(body: string): boolean;
  isHarmless?(match: RegExpMatchArray): boolean;
}

/** An escape such as `\n` or `%3D` ends a word too. */
const START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-9A-F]{2}))`;
const B62 = "[A-Za-z0-9]";
const B64 = "[A-Za-z0-9+/]";
const B64U = "[A-Za-z0-9_-]";
const HEX = "[0-9a-f]";
const OPENAI_MARK = btoa("OpenAI");
const UUID = `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`;
/** Armour that names no private key, such as `TESTING KEY`, says that the key is a sample. */
const NO_ARMOUR = String.raw`(?=M)(?<!KEY-----(?:\s|\\n){0,40})`;
const AWS_KEY_ID = "(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])";
const AWS_SECRET = `(?<secret>(?<body>${B64}{40}))(?![A-Za-z0-9+/=])`;
const AWS_SECRET_NAME = "(?:secret[_ .-]?access[_ .-]?key|aws[_ .-]?secret(?:[_ .-]?key)?)";

function token(
  id: SecretId,
  name: string,
  [prefix, body, suffix = ""]: string[],
  more: Partial<SecretFormat> = {},
): SecretFormat {
  const shape = new RegExp(`${START}${prefix}(?<body>${body})${suffix}(?!${B62})`, "dg");
  return { id, name, shape, lead: new RegExp(prefix || suffix), ...more };
}

function named(id: SecretId, name: string, shape: string, more: Partial<SecretFormat> = {}): SecretFormat {
  return { id, name, shape: new RegExp(shape, "dgi"), ...more };
}

const SERVER = String.raw`\b(?:server|data source|host|addr(?:ess)?|dsn) ?= ?(?:tcp:)?(?<host>[\w.$\{(-]{1,200})`;
const PASSWORD = String.raw`(?:password|pwd) ?= ?'?(?<secret>(?<body>[^\s;"'\x60<\\]{1,200}))`;
/** The other settings of a connection string. */
const BETWEEN = String.raw`[^\n"]{0,400}?`;
const GENERATED = { isHarmless: isNotGenerated };

function connection(shape: string, more: Partial<SecretFormat> = {}): SecretFormat {
  const usual = { lead: /(?:password|pwd) ?=/i, isHarmless: isHarmlessConnection };
  return named("connection-string-password", "Password in a connection string", shape, { ...usual, ...more });
}

const GOOGLE_KEY = ["AIza", `${B64U}{35}`];
const BROWSER_USE =
  /authDomain|firebaseapp\.com|"current_key"|maps\.google(apis)?\.com|android\.geo\.API_KEY|GCM_SENDER_ID/;

// deno-fmt-ignore
export const FORMATS: readonly SecretFormat[] = [
  token("aws-access-key-id", "AWS access key id", [AWS_KEY_ID, "[A-Z0-9]{16}"]),
  named("aws-secret-access-key", "AWS secret key", String.raw`${AWS_SECRET_NAME}[\s"'\x60\]\\:=>,(]{1,40}${AWS_SECRET}`),
  named("aws-secret-access-key", "AWS secret key", String.raw`${AWS_KEY_ID}[A-Z0-9]{16}[\s"',:;]{1,40}${AWS_SECRET}`, { lead: new RegExp(`${AWS_KEY_ID}[A-Z0-9]{16}`) }),
  token("aws-bedrock-key", "AWS Bedrock key", ["ABSK", `${B64}{109,269}`, "={0,2}"]),
  token("github-pat", "GitHub token", ["ghs_\\d{1,20}_eyJ", "[\\w.-]{40,}"]),
  token("github-pat", "GitHub token", ["gh[pousr]_", `${B62}{36,255}`], { checksum: hasBase62Crc }),
  token("github-fine-grained-pat", "GitHub fine-grained token", ["github_pat_", "\\w{82,255}"]),
  token("gitlab-token", "GitLab token", ["(?:gl(?:pat|dt|rtr?|cbt|ffct|ft|imt|agent|oas|ptt|soat|wt)-|GR1348941|_gitlab_session=)", `${B64U}{20,300}`, "(?:(?:\\.[0-9a-z]{2})?\\.[0-9a-z]{9})?"]),
  token("npm-token", "npm token", ["npm_", `${B62}{36}`], { checksum: hasBase62Crc }),
  token("pypi-token", "PyPI token", ["pypi-Ag(?:EIcHlwaS5vcmc|ENdGVzdC5weXBpLm9yZw)", `${B64U}{50,}`]),
  token("rubygems-api-key", "RubyGems key", ["rubygems_", `${HEX}{48}`]),
  token("docker-token", "Docker access token", ["dckr_[po]at_", `${B64U}{27,64}`]),
  token("anthropic-api-key", "Anthropic key", ["sk-ant-[a-z]{3,8}\\d\\d-", `${B64U}{32,}`]),
  token("openrouter-api-key", "OpenRouter key", ["sk-or-v1-", `${HEX}{64}`]),
  token("openai-api-key", "OpenAI key", ["sk-(?:proj|svcacct|admin)-", `${B64U}{40,}`]),
  token("openai-api-key", "OpenAI key", ["sk-", `${B62}{20}${OPENAI_MARK}${B62}{20}|${B62}{48}`]),
  token("huggingface-token", "Hugging Face token", ["(?:hf|api_org)_", `${B62}{34}`]),
  token("groq-api-key", "Groq key", ["gsk_", `${B62}{52}`]),
  token("perplexity-api-key", "Perplexity key", ["pplx-", `${B62}{48}`]),
  token("google-browser-key", "Google browser key", GOOGLE_KEY, { near: BROWSER_USE }),
  token("google-api-key", "Google API key", GOOGLE_KEY),
  token("google-oauth-secret", "Google OAuth client secret", ["GOCSPX-", `${B64U}{28}`]),
  token("entra-client-secret", "Microsoft Entra client secret", ["[\\w~.-]{3}\\dQ~", "[\\w~.-]{31,34}", "(?![_~-])"]),
  named("azure-storage-key", "Azure storage key", `AccountKey=(?<secret>(?<body>${B64}{86})==)`),
  token("slack-token", "Slack token", ["(?:xoxe\\.)?xox[abeoprs]-(?:\\d{1,15}-){1,3}", `${B62}{16,200}`]),
  token("slack-token", "Slack workspace token", ["xox[ar]-", `${B62}{16,48}`]),
  token("slack-token", "Slack app token", ["xapp-\\d-[A-Z0-9]{6,16}-\\d{6,16}-", `${B62}{16,200}`]),
  token("slack-webhook", "Slack webhook", ["hooks\\.slack\\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]{6,24}/){2,3}", `${B62}{20,64}`]),
  token("stripe-live-secret", "Stripe live key", ["[sr]k_(?:live|prod)_", `${B62}{24,247}`]),
  token("stripe-test-secret", "Stripe test key", ["[sr]k_test_", `${B62}{24,247}`]),
  token("stripe-webhook-secret", "Webhook signing secret", ["whsec_", `${B64}{32,}`]),
  token("sendgrid-api-key", "SendGrid key", ["SG\\.", `${B64U}{22}\\.${B64U}{43}`]),
  token("twilio-api-key", "Twilio API key id", ["SK", `${HEX}{32}`], { near: /twilio/i }),
  token("mailchimp-api-key", "Mailchimp key", ["", `${HEX}{32}`, "-us\\d{1,2}"], { near: /mailchimp|mc_?api/i }),
  token("telegram-bot-token", "Telegram bot token", ["(?:bot)?\\d{5,16}:A", `${B64U}{34}`], { near: /telegram|bot|\btg_/i }),
  token("shopify-token", "Shopify token", ["shp(?:at|ca|pa|ss)_", "[0-9a-fA-F]{32}"]),
  token("digitalocean-token", "DigitalOcean token", ["do[por]_v1_", `${HEX}{64}`]),
  token("cloudflare-token", "Cloudflare token", ["cf(?:k|ut|at)_", `${B62}{40}${HEX}{8}`], { checksum: hasHexCrc }),
  token("vercel-token", "Vercel token", ["vc[piark]_", `${B62}{20,60}`]),
  token("databricks-token", "Databricks token", ["dapi", `${HEX}{32}`, "(?:-\\d)?"]),
  token("vault-token", "Vault token", ["hv[sb]\\.", `${B64U}{90,}`]),
  token("grafana-token", "Grafana service account token", ["glsa_", `${B62}{32}_[0-9a-fA-F]{8}`]),
  token("sentry-token", "Sentry token", ["sntryu_", `${HEX}{64}`]),
  token("sentry-token", "Sentry token", [`sntrys_eyJ${B64}{20,400}={0,2}_`, `${B64}{43}`]),
  token("linear-api-key", "Linear key", ["lin_api_", `${B62}{40}`]),
  token("notion-token", "Notion token", ["ntn_\\d{11}", `${B62}{35}`]),
  token("age-secret-key", "age identity", ["AGE-SECRET-KEY-1", "[02-9AC-HJ-NP-Z]{58}"], { checksum: hasBech32Checksum }),
  token("aws-bedrock-key", "AWS Bedrock key", ["bedrock-api-key-", `${B64}{100,}`, "={0,2}"]),
  token("1password-secret-key", "1Password secret key", ["A3-", "[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}"]),
  token("1password-token", "1Password service account token", ["ops_eyJ", "[\\w+/-]{250,}", "={0,2}"]),
  token("adobe-client-secret", "Adobe client secret", ["p8e-", `${B64U}{32}`]),
  token("airtable-token", "Airtable token", [`pat${B62}{14}\\.`, `${HEX}{64}`]),
  token("alibaba-access-key-id", "Alibaba Cloud access key id", ["LTAI", `${B62}{20}`]),
  token("artifactory-token", "Artifactory key", ["AKCp", `${B62}{69}`]),
  token("artifactory-token", "Artifactory reference token", ["cmVmd", `${B62}{59}`]),
  token("atlassian-token", "Atlassian token", ["AT[AC]TT3", "[\\w=-]{180,}"]),
  token("authress-access-key", "Authress access key", [`(?:sc|ext|scauth|authress)_${B62}{5,30}\\.${B62}{4,6}\\.acc[_-][A-Za-z0-9-]{10,32}\\.`, "[\\w+/=-]{30,120}"]),
  token("brevo-api-key", "Brevo key", ["x(?:key|smtp)sib-", `${HEX}{64}-${B62}{16}`]),
  token("buildkite-token", "Buildkite token", ["bkua_", "[a-z0-9]{40}"]),
  token("cerebras-api-key", "Cerebras key", ["csk-", "[a-z0-9]{48}"]),
  token("clickhouse-api-key", "ClickHouse Cloud key", ["4b1d", `${B62}{38}`], { near: /clickhouse/i }),
  token("clojars-token", "Clojars token", ["CLOJARS_", "[a-z0-9]{60}"]),
  token("cloudflare-token", "Cloudflare origin CA key", ["v1\\.0-", `${HEX}{24}-${HEX}{146}`]),
  token("crates-io-token", "crates.io token", ["cio", `${B62}{32}`], { near: /cargo|crates|\[registry\]/i }),
  token("defined-networking-token", "Defined Networking token", ["dnkey-", "[\\w=-]{26}-[\\w=-]{52}"]),
  token("deno-deploy-token", "Deno Deploy token", ["dd[op]_", `${B62}{36}`]),
  token("discord-webhook", "Discord webhook", ["discord(?:app)?\\.com/api/webhooks/\\d{17,20}/", `${B64U}{60,80}`]),
  token("doppler-token", "Doppler token", ["dp\\.(?:pt|st|sa|ct|scim|audit)\\.(?:[\\w-]{2,35}\\.)?", `${B62}{40,44}`]),
  token("dropbox-token", "Dropbox token", ["sl\\.(?:u\\.)?", `${B64U}{130,}`]),
  token("dropbox-token", "Dropbox token", [`${B62}{11}A{10}`, "[B-Za-z0-9][\\w=-]{42}"], { near: /dropbox/i, lead: /dropbox/i }),
  token("duffel-token", "Duffel token", ["duffel_live_", "[\\w=-]{43}"]),
  token("dynatrace-token", "Dynatrace token", [`dt0[cs]\\d\\d\\.${B62}{24}\\.`, `${B62}{64}`]),
  token("e2b-api-key", "E2B key", ["e2b_", `${HEX}{40}`]),
  token("easypost-api-key", "EasyPost key", ["EZAK", `${B62}{54}`]),
  token("facebook-token", "Facebook token", ["EAA[MC]", `${B62}{100,}`]),
  token("facebook-token", "Facebook app token", ["\\d{15,16}\\|", `${B64U}{27,40}`], { near: /facebook|\bfb|access_token/i }),
  token("figma-token", "Figma token", ["figd_", `${B64U}{40,}`]),
  token("firecrawl-api-key", "Firecrawl key", ["fc-", `${HEX}{32}`], { near: /firecrawl/i }),
  token("fireworks-api-key", "Fireworks key", ["fw_", `${B62}{22,24}`], { near: /fireworks/i }),
  token("flutterwave-secret-key", "Flutterwave key", ["FLWSECK-", `${B62}{32}`, `(?:-${B62}{8,16})?-X`]),
  token("fly-token", "Fly.io token", ["fo1_", `${B64U}{43}`]),
  token("fly-token", "Fly.io token", ["fm(?:1[ar]|2)_", `${B64}{100,}`, "={0,2}"]),
  token("frameio-token", "Frame.io token", ["fio-u-", "[\\w=-]{64}"]),
  token("freemius-secret-key", "Freemius key", ["secret_key['\"] ?=> ?['\"]sk_", "\\S{29}"]),
  token("gocardless-token", "GoCardless token", ["live_", "[\\w=-]{40}"], { near: /gocardless/i }),
  token("grafana-token", "Grafana key", ["eyJrIjoi", `${B62}{70,400}`, "={0,2}"]),
  token("grafana-token", "Grafana Cloud token", ["glc_", `${B64}{32,400}`, "={0,2}"]),
  token("harness-api-key", "Harness key", [`[ps]at\\.${B64U}{22}\\.`, `${B62}{24}\\.${B62}{20}`]),
  token("heroku-api-key", "Heroku key", ["HRKU-", `${B64U}{60}|${UUID}`]),
  token("infracost-api-key", "Infracost key", ["ico-", `${B62}{32}`]),
  token("intra42-client-secret", "42 Intra client secret", ["s-s4t2(?:ud|af)-", `${HEX}{64}`]),
  token("langsmith-api-key", "LangSmith key", ["lsv2_(?:pt|sk)_", `${HEX}{32}_${HEX}{10}`]),
  token("lob-api-key", "Lob key", ["live_", `${HEX}{35}`], { near: /(?<![a-z])lob/i }),
  token("mailgun-api-key", "Mailgun key", ["key-", `${HEX}{32}`], { near: /mailgun/i }),
  token("mailgun-api-key", "Mailgun key", ["", `${HEX}{32}`, `-${HEX}{8}-${HEX}{8}`], { near: /mailgun/i }),
  token("mapbox-secret-token", "Mapbox secret token", [`sk\\.eyJ${B64U}{40,400}\\.`, `${B64U}{22}`]),
  token("maxmind-license-key", "MaxMind licence key", ["", `${B62}{6}_${B62}{29}`, "_mmk"]),
  token("neon-credential", "Neon key", ["napi_", "[a-z0-9]{64}"]),
  token("neon-credential", "Neon password", ["npg_", `${B62}{12}`], GENERATED),
  token("netlify-token", "Netlify token", ["nf[pcoub]_", `${B62}{36}`]),
  token("new-relic-key", "New Relic key", ["NR(?:AK|II)-", `${B64U}{27,32}`]),
  token("nvidia-api-key", "NVIDIA key", ["nvapi-", `${B64U}{64}`]),
  token("octopus-api-key", "Octopus Deploy key", ["API-", "[A-Z0-9]{26,32}"], GENERATED),
  token("openshift-token", "OpenShift token", ["sha256~", `${B64U}{43}`]),
  token("pinecone-api-key", "Pinecone key", [`pcsk_${B62}{5,7}_`, `${B62}{60,70}`]),
  token("plaid-token", "Plaid token", ["access-(?:production|development)-", `${UUID}`]),
  token("planetscale-token", "PlanetScale credential", ["pscale_(?:tkn|oauth|pw)_", "[\\w=.-]{32,64}"]),
  token("posthog-personal-key", "PostHog personal key", ["phx_", `${B62}{40,60}`]),
  token("postman-api-key", "Postman key", ["PMAK-", `${HEX}{24}-${HEX}{34}`]),
  token("prefect-api-key", "Prefect key", ["pnu_", `${B62}{36}`]),
  token("pulumi-token", "Pulumi token", ["pul-", `${HEX}{40}`]),
  token("readme-api-key", "ReadMe key", ["rdme_", "[a-z0-9]{70}"]),
  token("render-api-key", "Render key", ["rnd_", `${B62}{28}`]),
  token("replicate-token", "Replicate token", ["r8_", `${B62}{37}`]),
  token("runpod-api-key", "RunPod key", ["rpa_", `${B62}{40,50}`]),
  token("scalingo-token", "Scalingo token", ["tk-us-", `${B64U}{48}`]),
  token("settlemint-token", "SettleMint token", ["sm_[aps]at_", `${B62}{16}`]),
  token("shippo-token", "Shippo token", ["shippo_live_", "[0-9a-fA-F]{40}"]),
  token("sonar-token", "SonarQube token", ["sq[upa]_", `${HEX}{40}`]),
  token("sourcegraph-token", "Sourcegraph token", [`sgp_(?:(?:${HEX}{16}|local)_)?`, "[0-9a-fA-F]{40}"]),
  token("square-token", "Square token", ["sq0(?:atp|csp)-", `${B64U}{22,60}`]),
  token("square-token", "Square token", ["EAAA", `${B64U}{60}`], { near: /square/i }),
  token("supabase-token", "Supabase token", ["sbp_(?:oauth_|v0_)?", `${HEX}{40}`]),
  token("supabase-token", "Supabase secret key", ["sb_secret_", `${B64U}{31,}`]),
  token("tailscale-key", "Tailscale key", [`tskey-[a-z]{3,8}-${B62}{8,20}-`, `${B62}{24,64}`]),
  token("tavily-api-key", "Tavily key", ["tvly-(?:dev-|prod-)?", `${B62}{32}`]),
  token("teams-webhook", "Microsoft Teams webhook", ["webhook\\.office\\.com/webhookb2/[\\w@-]{73}/IncomingWebhook/", `${HEX}{32}`, `/${UUID}`]),
  token("terraform-token", "Terraform Cloud token", [`${B62}{14}\\.atlasv1\\.`, "[\\w=-]{60,70}"], { lead: /\.atlasv1\./ }),
  token("together-api-key", "Together key", ["tgp_v1_", `${B64U}{43}`]),
  token("twitter-bearer-token", "X bearer token", [`A{21,22}(?=${B62}{0,60}%)`, "[A-Za-z0-9%]{80,120}"], { near: /twitter|bearer/i }),
  token("typeform-token", "Typeform token", ["tfp_", "[\\w.=-]{59}"]),
  token("xai-api-key", "xAI key", ["xai-", `${B62}{80}`]),
  token("yandex-cloud-key", "Yandex Cloud key", ["AQVN", `${B64U}{35,38}`], { near: /yandex|\byc_/i }),
  token("yandex-cloud-key", "Yandex Cloud secret key", ["YC", `${B64U}{38}`], { near: /yandex|\byc_/i }),
  token("yandex-cloud-key", "Yandex Cloud token", ["t1\\.[\\w=-]{20,400}\\.", `${B64U}{86}`]),
  token("sandbox-key", "Duffel test token", ["duffel_test_", "[\\w=-]{43}"]),
  token("sandbox-key", "EasyPost test key", ["EZTK", `${B62}{54}`]),
  token("sandbox-key", "Flutterwave test key", ["FLWSECK_TEST-?", `${B62}{12,32}`, "(?:-X)?"]),
  token("sandbox-key", "Plaid sandbox token", ["access-sandbox-", `${UUID}`]),
  token("sandbox-key", "Shippo test token", ["shippo_test_", "[0-9a-fA-F]{40}"]),
  token("private-key-base64", "Private key with no armour", [`${NO_ARMOUR}MII${B64}{2,3}IBA(?:DANBgkqhkiG9w0BAQEFAAS|AK[BC])`, `${B64}{400,}`, "={0,2}"]),
  token("private-key-base64", "Private key with no armour", [`${NO_ARMOUR}(?:MC4CAQAwBQYDK2V[uw]BCIEI|MHcCAQEEI|MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg)`, `${B64}{43,}`, "={0,2}"]),
  token("jwt-three-segment", "Base64 of a JSON Web Token", ["ZXlKaGJHY2lP", `${B64}{100,}`, "={0,2}"], { isHarmless: isHarmlessEncodedJwt }),
  token("jwt-three-segment", "JSON Web Token", [`(?<![_-])eyJ${B64U}{8,}\\.eyJ${B64U}{4,}\\.`, `${B64U}{16,}`], { isHarmless: isHarmlessJwt }),
  named(
    "url-basic-auth", "Password in a URL",
    String.raw`(?<=[a-z0-9])://(?<user>[^\s/:@"'\x60?#]{0,100}):(?<secret>(?<body>[^\s/@"'\x60]{1,200}))@(?<host>[\w.$\{[-]{1,200})`,
    { isHarmless: isHarmlessUrl },
  ),
  named("azure-shared-access-key", "Azure shared access key", `SharedAccessKey=(?<secret>(?<body>${B64}{43})=)`),
  // ADO and ODBC, either way round; JDBC and its like; libpq; Oracle's thin driver; Go's MySQL driver.
  connection(`${SERVER}${BETWEEN}; ?${PASSWORD}`),
  connection(String.raw`(?<!\w)(?=\w+=)${PASSWORD}(?=;${BETWEEN}${SERVER})`),
  connection(String.raw`\b(?:jdbc:[\w:]{2,30}|postgres(?:ql)?|mysql|mariadb|sqlserver)://(?<host>[\w.$\{[-]{1,200})[^\s"]{0,400}?(?:[?&;:]|&amp;)password=(?<secret>(?<body>[^\s;&"'\x60<\\]{1,200}))`),
  connection(String.raw`\bhost=(?<host>[\w.-]{1,200})(?: \w{1,20}=[\w.@-]{1,100}){0,8} (?=password=)${PASSWORD}`),
  connection(String.raw`oracle:thin:(?<user>\w{1,60})/(?<secret>(?<body>[^\s@"']{1,100}))@/{0,2}(?<host>[\w.$\{-]{1,200})`, { lead: /oracle:thin:/i, isHarmless: isHarmlessUrl }),
  connection(String.raw`\b(?<user>\w{1,60}):(?<secret>(?<body>[^\s@:"'\x60]{1,100}))@tcp\((?<host>[\w.$\{[-]{1,200})`, { lead: /@tcp\(/i, isHarmless: isHarmlessUrl }),
  // npm, Yarn, NuGet, and Bundler, whose variable is named for a host.
  named("registry-credential", "Package registry credential", String.raw`BUNDLE_\w{1,60}__COM["']?[:=] ?["']?[\w-]{1,60}:(?<secret>(?<body>[\w-]{8,}))`, { isHarmless: ({ groups }) => !/\d/.test(groups?.body ?? "") }),
  named("registry-credential", "Package registry credential", String.raw`(?:(?::_(?:auth(?:Token)?|password)|(?<![\w.])_auth(?:Token)?) ?=|npmAuth(?:Token|Ident):) ?["']?(?<secret>(?<body>[\w+/=.:-]{12,}))(?![\w(])`, GENERATED),
  named("registry-credential", "Package registry credential", String.raw`key="ClearTextPassword"\s{1,40}value="(?<secret>(?<body>[^"\s]{8,400}))"`, GENERATED),
];
