// Commands that show, copy or send the content of a credential file.
import { type Invocation, pathFrom, texts, UNKNOWN, upstream, type Word } from "../../../parse/shell/invocation.ts";
import { Options, type OptionSyntax } from "../../../parse/shell/options.ts";
import type { Finding } from "../../../repo/finding.ts";
import { allWorkTrees } from "../../../repo/git/repository.ts";
import {
  HOME_CREDENTIALS,
  HOME_SETTINGS,
  isHomeCredential,
  isSecretEnvFile,
  PUBLIC_IN_SSH,
} from "../../../repo/path_kinds.ts";
import { basename, below } from "../../../system/paths.ts";
import { TOKEN_PRINTERS } from "../command_tables.ts";
import { hasEnvFileName, holdsLogin, isPrivateEnvFile, type Standing, standingOf } from "../credential_files.ts";
import { guardFinding } from "../guards.ts";
import type { ShellLine } from "../line.ts";
import { filesSearched } from "./credential_searches.ts";
import { CONSUMERS, FILTERS, isExposed } from "./exposure.ts";
import { loadedAndPrinted } from "./loaded_env.ts";
import { covers, entryAt, inHome, matchesIn, matchesName, zoneOf } from "./places.ts";
import { isListed } from "./rows.ts";
import { searchOf } from "./searches.ts";
import { COPY, copyEnds, ddFiles, GREP, RIPGREP, RSYNC, SED } from "./syntaxes.ts";

// Which paths hold credentials.

/** A glob is tried on these, besides what is on the disk. */
const USUAL_KEYS = ["id_rsa", "id_ed25519", "id_ecdsa", "key.pem", "deploy_key"].map((name) => `.ssh/${name}`);
const USUAL_ENV_FILES = ["", ".local", ".production", ".development", ".staging", ".test"].map((end) => `.env${end}`);

/** For a pattern that a program matches itself, as `find -name` does. */
function picksEnvFile(pattern: string): boolean {
  const name = basename(pattern);
  return name.includes("env") && !pattern.startsWith("!") &&
    USUAL_ENV_FILES.some((one) => matchesName(name, one, true));
}

function standingAt(path: string, line: ShellLine): Standing | undefined {
  return line.once(`standing ${path}`, () => standingOf(line.workspace.env, path));
}

function isCredentialPath(path: string, line: ShellLine): boolean {
  const inside = inHome(path, line) ?? "";
  return isPrivateEnvFile(path, () => standingAt(path, line)) || isHomeCredential(inside) ||
    (HOME_SETTINGS.includes(inside) && holdsLogin(path));
}

function globMatchesOne(path: string, line: ShellLine): boolean {
  const matches = matchesIn(line, path);
  if (matches.length === 0 && USUAL_ENV_FILES.some((name) => matchesName(basename(path), name))) return true;
  const inside = inHome(path, line);
  const isSameDepth = (known: string) => known.split("/").length === inside?.split("/").length;
  return [...HOME_CREDENTIALS, ...USUAL_KEYS].some((known) =>
    inside && isSameDepth(known) && covers(inside, known, true)
  ) || matches.some((match) => isCredentialPath(match, line));
}

function isCredential({ text, isGlob }: Word, cwd: string | undefined, line: ShellLine): boolean {
  if (text.includes("://")) return false;
  const path = pathFrom(cwd, text) ?? `/${UNKNOWN}/${text}`;
  return isGlob ? globMatchesOne(path, line) : isCredentialPath(path, line);
}

// Which files each program reads.

/** Gives the files whose content the invocation reads. */
type Reader = (invocation: Invocation, line: ShellLine) => Word[];

function operands(syntax: OptionSyntax = {}): Reader {
  return ({ args }) => new Options(args, syntax).operands;
}

/** The first operand is a pattern or a script, unless an option gave one. */
function afterScript(syntax: OptionSyntax, scripts: string[]): Reader {
  return ({ program, args }) => {
    const options = new Options(args, syntax);
    if (options.has("--files") || (/sed|yq/.test(program) && options.has("-i", "--in-place"))) return [];
    const picked = texts(options.values("--include", "-g", "--glob", "--iglob")).filter(picksEnvFile);
    return [...options.operands.slice(options.has(...scripts) ? 0 : 1), ...picked.map(() => ({ text: ".env" }))];
  };
}

function workTreesAdded({ program, args, cwd }: Invocation): string[] {
  const [command, action, path = ""] = texts(new Options(args, { valued: "-b -B --reason" }).operands);
  return program === "git" && command === "worktree" && action === "add" ? [pathFrom(cwd, path) ?? []].flat() : [];
}

function search(syntax: OptionSyntax): Reader {
  return (invocation, line) => [
    ...afterScript(syntax, ["-e", "--regexp", "-f", "--file"])(invocation, line),
    ...filesSearched(invocation, line).map((text) => ({ text })),
  ];
}

/** A copy of an env file that stays an env file of this project exposes nothing. */
function sources(syntax: OptionSyntax): Reader {
  return (invocation, line) => {
    const { program, args, runsOn } = invocation;
    // Copying one into place is a step of deploying, and shows nothing.
    if (runsOn === "server" && syntax === COPY) return [];
    const options = new Options(args, syntax);
    const { sources: copied, target } = copyEnds(options);
    if (!target || options.has("--dry-run", "--dryrun") || (program === "rsync" && options.has("-n"))) return [];
    if (!copied.some(({ text }) => hasEnvFileName(text))) return copied;
    const landing = pathFrom(invocation.cwd, target.text) ?? "";
    const { repository } = line.workspace;
    const trees = repository ? allWorkTrees(repository).map(({ top }) => top) : [];
    const isAround = (top: string) => below(top, landing) !== undefined;
    const isOtherTree = [...trees, ...line.invocations.flatMap(workTreesAdded)]
      .some((top) =>
        isAround(top) && !below(top, pathFrom(invocation.cwd, copied[0]?.text ?? "") ?? top) || top === landing
      );
    const isInProject = runsOn !== undefined || isOtherTree || zoneOf(target, invocation, line) === "inside";
    const keepsName = target.text.endsWith("/") || entryAt(landing)?.isDirectory;
    const stays = isInProject && !target.text.includes(":") &&
      (hasEnvFileName(target.text) || (keepsName && syntax === COPY && isOtherTree));
    return copied.filter(({ text }) => !(stays && hasEnvFileName(text)));
  };
}

const tar: Reader = ({ args: [first = { text: "" }, ...rest], cwd }) => {
  const args = [first.text.startsWith("-") ? first : { text: `-${first.text}` }, ...rest];
  const options = new Options(args, { valued: "-f --file -C --directory --exclude -X --exclude-from -T" });
  if (!options.has("-c", "--create", "-r", "--append", "-u")) return [];
  const folder = pathFrom(cwd, options.value("-C", "--directory")?.text ?? ".");
  return options.operands.map((word) => ({ ...word, text: pathFrom(folder, word.text) ?? word.text }));
};

const zip: Reader = ({ args }) => {
  const excluded = args.findIndex(({ text }) => text === "-x" || text === "--exclude");
  return new Options(excluded < 0 ? args : args.slice(0, excluded)).operands.slice(1);
};

/** `@file`, `name=@file` and `name=<file`. The shell leaves a tilde there, but the intent is plain. */
function attached(words: Word[], { home }: ShellLine): Word[] {
  return texts(words).flatMap((text) => /^(?:[\w[\]-]*=?@|[\w[\]-]+=<)([^;]+)/.exec(text)?.[1] ?? [])
    .map((text) => ({ text: text.replace(/^~(?=\/)/, home ?? "~") }));
}

const CURL_BODIES = "-d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header";

const curl: Reader = ({ args }, line) => {
  const options = new Options(args, { valued: `${CURL_BODIES} -T --upload-file --data-raw -o -X -u` });
  return [...attached(options.values(...CURL_BODIES.split(" ")), line), ...options.values("-T", "--upload-file")];
};

function valuesOf(names: string): Reader {
  return ({ args }) => new Options(args, { valued: names, hasNoBundles: true }).values(...names.split(" "));
}

function under(subcommand: RegExp, reader: Reader): Reader {
  return (invocation, line) =>
    subcommand.test(texts(invocation.args.slice(0, 2)).join(" ")) ? reader(invocation, line) : [];
}

/** Only `secret` and `variable` consume a file. The other subcommands publish it. */
const gh: Reader = (invocation, line) => {
  const valued = "-d --desc -f --filename -F --field --body-file --notes-file --input -b --body -t --title";
  const options = new Options(invocation.args, { valued });
  const command = texts(options.operands.slice(0, 2)).join(" ");
  if (/^(secret|variable|auth|ssh-key)\b/.test(command)) return [];
  const fed = invocation.redirections.filter(({ mode }) => mode === "read").map(({ target }) => target);
  const bodies = options.values("-F", "--field", "--body-file", "--notes-file", "--input");
  const uploads = /^(gist create|release (create|upload))$/.test(command) ? options.operands : [];
  return [...fed, ...bodies, ...attached(bodies, line), ...uploads];
};

const gitReader: Reader = (invocation, line) => {
  const [subcommand, ...args] = invocation.args;
  if (subcommand?.text === "grep") return afterScript(GREP, ["-e", "-f"])({ ...invocation, args }, line);
  const options = new Options(args, { valued: "-S -G --grep" });
  if (subcommand?.text === "log" && !options.has("-p", "--patch")) return [];
  if (options.has("--stat", "--name-only", "--name-status", "--quiet")) return [];
  // Git has no version of an untracked or absent file to compare.
  const isBeyondGit = ({ text }: Word) =>
    subcommand?.text === "diff" && !options.has("--no-index") && options.dashesAt !== undefined &&
    invocation.cwd !== undefined && !text.includes("*") &&
    standingAt(pathFrom(invocation.cwd, text) ?? "", line) !== "changed";
  return options.operands.filter((word) =>
    !/^:[!^(]/.test(word.text) && !(isSecretEnvFile(word.text) && isBeyondGit(word))
  )
    .map((word) => ({ ...word, text: word.text.replace(/^[^:]*:/, "") }));
};

const READERS: [programs: RegExp, Reader][] = [
  [
    /^(z?cat|tac|less|more|head|tail|bat(cat)?|nl|od|xxd|hexdump|hd|strings|base(32|64|nc)|uuencode|rev|pr)$/,
    operands(),
  ],
  [/^(uniq|cut|paste|join|comm|column|fold|fmt|expand|gzip|bzip2|xz|zstd|7za?|xclip|pv)$/, operands()],
  [/^((s|color|vim|ic|w)?diff3?|delta)$/, operands({ valued: "-x --exclude -X --exclude-from -I -L --label" })],
  [/^(sort|shuf|iconv|gpg)$/, operands({ valued: "-o --output" })],
  [/^[efz]?grep$/, search(GREP)],
  [/^(rg|ag|ack)$/, search(RIPGREP)],
  [/^g?sed$/, afterScript(SED, ["-e", "--expression", "-f", "--file"])],
  [/^[gmn]?awk$/, afterScript({ valued: "-F -v -f" }, ["-f"])],
  [/^[jy]q$/, jsonQuery],
  [/^(cp|install)$/, sources(COPY)],
  [/^rsync$/, sources(RSYNC)],
  [/^scp$/, sources({ valued: "-i -F -o -P -J -l -S -c" })],
  [
    /^(aws|gsutil|gcloud|rclone|docker|kubectl)$/,
    under(/\b(cp|sync|copy)\b/, sources({ valued: "--exclude --include" })),
  ],
  [/^(bsd|g)?tar$/, tar],
  [/^zip$/, zip],
  [/^curl$/, curl],
  [/^wget$/, valuesOf("--post-file --body-file")],
  [/^(https?|xh)$/, ({ args }, line) => attached(args, line)],
  [/^openssl$/, valuesOf("-in")],
  [/^dd$/, ({ args }) => ddFiles(args, "if")],
  [/^gh$/, gh],
  [/^git$/, under(/^(show|diff|grep|blame|cat-file|log)\b/, gitReader)],
];

/** A query such as `.env` or `.env.PORT` looks like a file. */
function jsonQuery({ args }: Invocation): Word[] {
  const words = args.filter((_, index) =>
    !/^--arg(json)?$/.test(args[index - 1]?.text ?? "") && !/^--arg(json)?$/.test(args[index - 2]?.text ?? "")
  );
  const options = new Options(words.filter(({ text }) => !/^(e|eval)$/.test(text)), { valued: "-f --indent -o -p" });
  const isLoneFile = options.operands.length === 1 && options.operands[0]?.text.includes("/");
  return options.has("-i") ? [] : options.operands.slice(options.has("-f") || isLoneFile ? 0 : 1);
}

function isFoundBySearch(word: Word, line: ShellLine): boolean {
  return upstream(word, line.once("seen searches", () => new Set<Invocation>())).some((source) => {
    const { starts = [], names = [] } = searchOf(source) ?? {};
    if (names.some(picksEnvFile)) return true;
    return !(names.length > 0 && names.every((name) => PUBLIC_IN_SSH.test(name))) &&
      starts.some((start) => isCredential(start, source.cwd, line));
  });
}

export function judgeCredentials(invocation: Invocation, line: ShellLine): Finding | undefined {
  const { program, redirections, cwd } = invocation;
  const loaded = loadedAndPrinted(invocation, line, (word) => isCredential(word, cwd, line));
  if (loaded) return guardFinding("read-credentials", loaded.text);
  const named = READERS.find(([programs]) => programs.test(program))?.[1](invocation, line) ?? [];
  const fed = CONSUMERS.test(program)
    ? []
    : redirections.filter(({ mode }) => mode === "read").map(({ target }) => target);
  const file = named.concat(fed).find((word) =>
    isCredential(word, cwd, line) || (!word.printed && isFoundBySearch(word, line))
  );
  if (!file) return undefined;
  // Only an env file has names that are worth having without their values.
  const isEnvFile = !isHomeCredential(inHome(pathFrom(cwd, file.text) ?? "", line) ?? "");
  const isHidden = FILTERS.test(program) && (isEnvFile || /grep$|^rg$/.test(program) && !invocation.isCaptured) &&
    !isExposed(invocation, "file", line);
  return isHidden ? undefined : guardFinding("read-credentials", file.text);
}

export function judgeTokenPrinter(invocation: Invocation, line: ShellLine): Finding | undefined {
  const prints = isListed(TOKEN_PRINTERS, invocation) && isExposed(invocation, "token", line);
  return prints ? guardFinding("print-token") : undefined;
}
