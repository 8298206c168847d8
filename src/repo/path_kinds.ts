// What a file is for, as far as its path tells. Paths are relative to the workspace, with forward slashes.
//
// `KINDS` says how each kind is recognised, and a path may be of several. The functions below it are the questions that
// Aegis asks. Each names the kinds that count for it: the more a wrong "yes" would hide, the fewer they are.

/** The files below a home folder in which programs keep credentials, and the folders that hold little else. */
export const HOME_CREDENTIALS = [
  ".ssh",
  ".aws",
  ".aws/credentials",
  ".netrc",
  ".git-credentials",
  ".npmrc",
  ".pypirc",
  ".pgpass",
  ".docker/config.json",
  ".kube/config",
  ".config/gh/hosts.yml",
  ".config/git/credentials",
  ".config/hub",
  ".config/glab-cli/config.yml",
  ".config/containers/auth.json",
  ".config/rclone/rclone.conf",
  ".cargo/credentials",
  ".cargo/credentials.toml",
  ".gem/credentials",
  ".composer/auth.json",
  ".config/composer/auth.json",
  ".config/pypoetry/auth.toml",
  ".my.cnf",
  ".s3cfg",
  ".vault-token",
  ".terraform.d/credentials.tfrc.json",
  ".pulumi/credentials.json",
  ".aws/sso/cache",
  ".aws/cli/cache",
  ".config/gcloud/application_default_credentials.json",
  ".config/gcloud/credentials.db",
  ".config/gcloud/access_tokens.db",
  ".config/gcloud/legacy_credentials",
  ".azure/msal_token_cache.json",
  ".azure/accessTokens.json",
  ".azure/service_principal_entries.json",
  ".config/doctl/config.yaml",
  ".config/hcloud/cli.toml",
  ".fly/config.yml",
  ".config/netlify/config.json",
  ".local/share/com.vercel.cli/auth.json",
  ".wrangler/config/default.toml",
  ".config/.wrangler/config/default.toml",
  ".config/configstore/firebase-tools.json",
  ".config/stripe/config.toml",
  ".supabase/access-token",
  ".railway/config.json",
  ".databrickscfg",
  ".sentryclirc",
  ".cache/huggingface/token",
  ".cache/huggingface/stored_tokens",
  ".kaggle/kaggle.json",
  ".config/sops/age/keys.txt",
  ".gnupg/private-keys-v1.d",
  ".claude/.credentials.json",
  ".codex/auth.json",
  ".gemini/oauth_creds.json",
  ".config/github-copilot/apps.json",
  ".config/github-copilot/hosts.json",
  ".config/cursor/auth.json",
  ".local/share/opencode/auth.json",
  ".pi/agent/auth.json",
];
/** These hold settings, and often a login among them. */
export const HOME_SETTINGS = [".m2/settings.xml", ".gradle/gradle.properties", ".yarnrc.yml", ".claude.json"];
/** The names in `.ssh` that are no private key. */
export const PUBLIC_IN_SSH = /\.pub$|^(known_hosts|authorized_keys|allowed_signers|config|conf\.d)/;

const CREDENTIAL_HINTS = [
  ".env",
  ".dev.vars",
  ...new Set(
    [...HOME_CREDENTIALS, ...HOME_SETTINGS].map((path) =>
      path.replace(/^(\.(config|local|cache)\/)?([^/]+).*/, "$1$3")
    ),
  ),
];

/** The path of every credential file does, unless a glob or a search stands for it. */
export function hintsAtCredential(text: string): boolean {
  return CREDENTIAL_HINTS.some((hint) => text.includes(hint));
}

const INSTALLED_FOLDERS = ["node_modules", ".venv", "__pycache__"];

/** `test/`, `Tests/`, `javatests/`, `App.UnitTests/` or `Test.Core/`, but not `latest/`. */
const FOLDER_NAMED_FOR_TESTS = /(^|[/._-])(java|unit)?(tests?|specs?)([._-][^/]*)?\/|(Test|Spec)[^/]*\//;
/** Maven and Gradle ship all that lies here, and the folders below it only spell a package's name. */
const JVM_MAIN_SOURCE = /(^|\/)src\/(main|[a-z]\w*Main)\/.*\.(java|kt)$/;

/** The same for Rails, whose `app/controllers/test/` is a namespace. */
const RAILS_SOURCE = /(^|\/)app\/(controllers|models|helpers|jobs|mailers|services|views)\/.*\.rb$/;

/** In Next.js and SvelteKit a folder above a route's file only spells an address. */
const IN_ROUTE =
  /(?<=(?:^|\/)(?:app|routes)\/(?:.*\/)?)(?:test|fixture)s?\/(?=(?:.*\/)?(?:route|page|\+page|\+server)\.[jt]sx?$)/g;

type Sign = Pick<RegExp, "test">;

function inFolderNamedForTests(name: RegExp): Sign {
  return { test: (path) => name.test(path) && FOLDER_NAMED_FOR_TESTS.test(path) };
}

/** For a language whose runners look only in their own folders: `app/models/ab_test.rb` is a model. */
function outsideShippedFolders(name: RegExp): Sign {
  return {
    test: (path) => name.test(path) && (!/(^|\/)(src|app|lib)\//.test(path) || FOLDER_NAMED_FOR_TESTS.test(path)),
  };
}

export const KINDS = {
  /** Surely a test. A language's convention holds for that language alone: `test/a.py` and `test_drive.ts` are none. */
  test: [
    /(^|\/)(tests|__tests__)\//,
    inFolderNamedForTests(/(^|\/)test_[^/]*$/),
    /(^|\/)(test_[^/]*|conftest)\.py$|_test\.py$/,
    /\.(test|(e2e-)?spec)\.([cm]?[jt]s|[jt]sx)$/,
    /_test\.go$/,
    /(^|\/)tests\.rs$/,
    /(^|\/)src\/(test|[a-z]+Test|testFixtures)\/.*\.(java|kt)$/,
    outsideShippedFolders(/[A-Za-z\d]Tests?\.(java|kt|php)$/),
    /\.(Unit|Integration)?Tests?\/.*\.cs$/,
    inFolderNamedForTests(/[A-Za-z\d]Test\.cs$/),
    outsideShippedFolders(/[A-Za-z\d]Tests\.cs$/),
    /(^|\/)(spec|test)\/.*\.rb$/,
    outsideShippedFolders(/_(spec|test)\.rb$/),
    // C++ keeps a test beside its code. A self-test ships.
    /(?<!self)_(unit)?test\.(cc|cpp|cxx)$/,
    outsideShippedFolders(/(?<!self)_(unit)?test\.c$/),
  ],
  /** Where many projects keep their tests, and few keep anything else. */
  test_folder: [/(^|\/)(test|tests|e2e|[\w-]+[_-]tests)\//i],
  /** Some runner would take it, but so is a specification or a `speed-test.js` named. */
  test_name: [
    /(^|\/)specs?\//,
    /(^|[/_.-])tests?\.(py|[cm]?[jt]sx?)$/,
    /(^|[/_.-])(spec|cy|test-d)\.[cm]?[jt]sx?$/,
  ],
  test_helper: [/(^|\/)(test[_-]?(utils?|helpers?)|__mocks__)\//i],
  /** Help for other people's tests, which may ship. */
  testing_library: [/(^|\/)testing\//],
  fixture: [/(^|\/)(test[_-]?(data|fixtures?)|fixtures?|__(fixtures?|snapshots)__)\//i],
  /** Fixtures, or the tests of a package called `data`. */
  test_data: [/(^|\/)tests?\/data\//],
  /** A project that a test sets up for an agent. */
  test_project: [/(^|\/)tests?\/[^/]+\/\.claude\//],
  /** With a placeholder in its path, as Cookiecutter writes it. */
  template: [/\{\{/],
  vendored: [/(^|\/)(_?vendor(ed)?|third[_-]?party)\//],
  installed: [
    { test: (path) => path.split("/").slice(0, -1).some((name) => INSTALLED_FOLDERS.includes(name)) },
    /(^|\/)site-packages\//,
  ],
  bundle: [/(^|\/)dist\/|\.min\.\w+$/],
  /** Mostly a tool's output, but some projects keep source in a folder of such a name. */
  build_folder: [/(^|\/)(build|out|target|coverage|venv|\.(git|tox|next))\//],
  generated: [/(_pb2(_grpc)?|_pb|[._](pb|gen|generated))\.\w+$/, /(^|\/)(__)?generated(__)?\//],
  /** A generator's output, or the generator itself. */
  gen_folder: [/(^|\/)gen\//],
  /** A format of its own, which need not hold a NUL. */
  media: [
    /\.(pdf|e?ps|ai|png|jpe?g|gif|webp|bmp|ico|tiff?|p[bgp]m|mp[34]|wav|ogg|zip|t?gz|bz2|xz|der|crt|cer|p12|pkl|pickle|bin)$/i,
    /\.(psd|fbx|blend|glb|mov|webm|flac|[ot]tf|woff2?|7z|jar|dll|exe|so|onnx|pth?|h5|safetensors|parquet|np[yz])$/i,
  ],
  lock_file: [/\.lock$|[.-]lock\.(json|ya?ml|hcl)$|(^|\/)go\.sum$/],
  env_file: [/(^|\/)\.env(\.[^/]*)?$/i],
  /** By its name, wherever it lies. A `.pem` may be only a certificate, and a project's `.npmrc` only settings. */
  credential: [
    /(^|\/)id_(rsa|dsa|ecdsa|ed25519)$|\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|ovpn|env|tfvars|tfstate(\.backup)?)$/i,
    /(^|\/)(\.envrc|\.dev\.vars|\.htpasswd|\.?(secrets?|credentials)(\.(ya?ml|json|toml|ini|txt|properties))?)$/i,
    /(^|\/)(\.env[-_~][^/]*|\.my\.cnf|\.s3cfg|pgpass\.conf|\.vault[-_]?(pass|token)[^/]*|cookies\.txt|(auth|token)\.json)$/i,
    /(^|[/.])kubeconfig(\.ya?ml)?$/i,
    { test: (path) => HOME_CREDENTIALS.some((name) => `/${path.toLowerCase()}`.endsWith(`/${name.toLowerCase()}`)) },
  ],
} satisfies Record<string, Sign[]>;

type PathKind = keyof typeof KINDS;

/** Every path of these kinds holds one of the words. A look for them spares a hook the compiling of the patterns. */
export const KIND_WORDS: Partial<Record<PathKind, string[]>> = {
  test: ["test", "spec"],
  test_folder: ["test", "e2e"],
  test_name: ["test", "spec", "cy."],
  test_helper: ["test", "__mocks__"],
  testing_library: ["test"],
  fixture: ["test", "fixture", "__snapshots__"],
  template: ["{{"],
  vendored: ["vendor", "third"],
  installed: [...INSTALLED_FOLDERS, "site-packages"],
  bundle: ["dist/", ".min."],
  generated: ["pb", "gen"],
};

function isAnyOf(path: string, ...asked: PathKind[]): boolean {
  const lower = path.toLowerCase();
  const kinds = asked.filter((kind) => KIND_WORDS[kind]?.some((word) => lower.includes(word)) ?? true);
  if (kinds.length === 0) return false;
  const telling = path.replace(JVM_MAIN_SOURCE, "$1Main.$3").replace(IN_ROUTE, "").replace(
    RAILS_SOURCE,
    "$1app/main.rb",
  );
  return kinds.some((kind) => KINDS[kind].some((sign) => sign.test(telling)));
}

/** Rules about code skip it, so only what is surely a test counts. */
export function isTestPath(path: string): boolean {
  return isAnyOf(path, "test");
}

/** It does not ship: a security finding in it only warns, and code that leaves it is new. */
export function isTestOrFixture(path: string): boolean {
  return isAnyOf(path, "test", "test_folder", "test_helper", "fixture");
}

/** A runner may look in it. The checks of tests read it, and learn from its text whether it holds any. */
export function mayBeTest(path: string): boolean {
  return isAnyOf(path, "test", "test_folder", "test_name");
}

/** It is spared the advice that is meant for production code. */
export function isTestOrSupport(path: string): boolean {
  return isAnyOf(path, "test", "test_folder", "test_name", "test_helper", "testing_library");
}

/** Someone else's, or a sample that may be wrong on purpose. The tests and manifests in it are not the project's. */
export function isForeign(path: string): boolean {
  return isAnyOf(path, "installed", "vendored", "fixture");
}

/** Advice on how to write it would reach nobody. */
export function isNotOwnCode(path: string): boolean {
  return isForeign(path) || isAnyOf(path, "bundle", "template");
}

/** An agent's instructions or settings in it are not the project's. A bundle counts: a plugin ships from there. */
export function isForeignToAgents(path: string): boolean {
  return isForeign(path) || isAnyOf(path, "test_data", "test_project");
}

/** No agent is started in it, so its settings grant nothing. One may well be started in vendored code. */
export function isNeverWorkedIn(path: string): boolean {
  return isAnyOf(path, "installed", "fixture", "test_data");
}

/** A package manager put it there. */
export function isInstalled(path: string): boolean {
  return isAnyOf(path, "installed");
}

/** It is no fault that a clone lacks it, or that a linter is told to skip it. */
export function mayBeBuilt(path: string): boolean {
  return isAnyOf(path, "installed", "bundle", "build_folder");
}

/** For a walk of the disk, where git cannot say what is ignored. It passes over nothing that may be source. */
export function isSkippedFolder(name: string): boolean {
  return name === ".git" || INSTALLED_FOLDERS.includes(name);
}

/** Of the built-in checks only the secret scan reads it. A header does not count, since any change could add one. */
export function isGeneratedOrVendored(path: string): boolean {
  return isAnyOf(path, "installed", "vendored", "bundle", "generated");
}

const GENERATED_HEADER = /@generated|\bdo not (edit|modify)\b|\b(auto-?|automatically |code )generated\b/i;
const HEADER_LENGTH = 1500;

/** By its name, or by what its first lines say. */
export function isGenerated(path: string, text: string): boolean {
  return isAnyOf(path, "generated", "gen_folder") || GENERATED_HEADER.test(text.slice(0, HEADER_LENGTH));
}

/** It cannot be saved as UTF-8, so bytes that are not are no fault of it. What is text in it is still read. */
export function isMedia(path: string): boolean {
  return isAnyOf(path, "media");
}

export function isLockFile(path: string): boolean {
  return isAnyOf(path, "lock_file");
}

/** It is neither copied nor sent to a model. That costs little, so a likely name is enough. */
export function mayHoldCredentials(path: string): boolean {
  return isAnyOf(path, "env_file", "credential");
}

const ENV_TEMPLATE = /[._-](example|sample|template)$/i;

/** An agent may not print it. That stops work, so a sample does not count. */
export function isSecretEnvFile(path: string): boolean {
  return isAnyOf(path, "env_file") && !ENV_TEMPLATE.test(path);
}

/** The same where git ignores it. Files of these names are as often committed. */
export function isOtherEnvFile(path: string): boolean {
  return /\.env$|(^|\/)(\.envrc|\.dev\.vars|\.env[-_])[^/]*$/i.test(path) && !ENV_TEMPLATE.test(path);
}

/** The same for a path below the home folder, where these names can mean nothing else. */
export function isHomeCredential(path: string): boolean {
  return HOME_CREDENTIALS.some((known) => path === known || (known.includes("/") && path.startsWith(`${known}/`))) ||
    (path.startsWith(".ssh/") && !PUBLIC_IN_SSH.test(path.slice(".ssh/".length)));
}
