// Whether the runner that collects a test at one path collects it at another too. No runner is asked, so this holds
// only where nothing that could steer one tells the two paths apart.
import { captures } from "../../../parse/code/searches.ts";
import { matchesGlob } from "../../../parse/glob/glob.ts";
import { normalizeGlob } from "../../../parse/glob/glob_syntax.ts";
import { isForeign, isGeneratedOrVendored, isMedia, mayBeBuilt, mayBeTest } from "../../../repo/path_kinds.ts";
import type { Tree } from "../../../repo/tree.ts";
import { memoized } from "../../../system/collections.ts";
import { basename, foldersHolding } from "../../../system/paths.ts";
import { scriptsWhere } from "./scripts.ts";
import { isOwnWorkflow, partAboutTests, steeringText, STEERS_TESTS } from "./steering_text.ts";
import { mayConfigurePytest, mayConfigureRunner, testSettings } from "./test_settings.ts";

interface TestMove {
  from: string;
  to: string;
  before: Tree;
  after: Tree;
}

const GO_PLATFORMS = "aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|" +
  "solaris|wasip1|windows|zos|386|amd64\\w*|arm(?:64)?(?:be)?|loong64|mips\\w*|ppc\\w*|riscv\\w*|s390x?|sparc\\w*|wasm";
/**
 * The names that runners collect. What a pattern captures must stay: `unittest` takes no `a_test.py`, a project may
 * run `.test.ts` and not `.e2e.test.ts`, and Go builds `a_windows_test.go` only there.
 */
const COLLECTED_NAMES = [
  /^(test_)\w*\.py$/,
  /^\w+(_test)\.py$/,
  /^(test)\w*\.py$/,
  /^[^._][^.]*((?:\.[\w-]+)*\.(?:test|(?:e2e-)?spec|cy|test-d))\.[cm]?[jt]sx?$/,
  /^[^._][^.]*(Spec)\.[cm]?[jt]s$/,
  new RegExp(`^[^._].*?((?:_(?:${GO_PLATFORMS}))*_test)\\.go$`),
  /^\w+?((?:Integration)?Tests?|TestCase|IT|Spec)\.(?:java|kt|php|cs)$/,
  /^(Test)\w+\.(?:java|kt)$/,
  /^[^.]+(_(?:spec|test|unittest))\.\w+$/,
  /^(test_)[^.]+(?:\.\w+)+$/,
];

/** Each is the top of a project, with a runner of its own. */
const MANIFEST = new RegExp(
  "^(package\\.json|deno\\.jsonc?|pyproject\\.toml|setup\\.(py|cfg)|go\\.mod|Cargo\\.toml|pom\\.xml|" +
    "build\\.gradle(\\.kts)?|composer\\.json|Gemfile|.*\\.csproj)$",
);
/** Each has a say in whether the tests below it run. */
const FOLDER_SETTINGS = /^(conftest\.py|pyvenv\.cfg|CMakeLists\.txt|BUILD(\.bazel)?|meson\.build|Makefile\.am)$/;
const TASK_FILE = new RegExp(
  "(^|/)((GNU)?makefile[^/]*|\\.?justfile|Taskfile[^/]*|Rakefile|Jenkinsfile|Dockerfile[^/]*|noxfile\\.py)$|" +
    "\\.(mk|rake|(ba|z)?sh|ps1|bat|cmd|cmake|gradle(\\.kts)?)$|" +
    "^\\.github/(workflows|actions)/.*\\.ya?ml$|(^|/)(\\.[\\w-]+|[\\w-]*(pipelines?|compose|appveyor)[\\w.-]*)\\.ya?ml$",
  "i",
);
/** Below `src/` or `dist/`, a `bin/` holds the product. */
const TASK_FOLDER = /(?<!(?:^|\/)(?:src|lib|dist)(?:\/.*)?)(^|\/)(scripts?|bin|\.?ci|\.circleci|\.buildkite)\//;
const RUNNER_FILE = new RegExp(
  "^(\\.?pytest\\.(ini|toml)|\\.rspec|\\.gitignore|(phpunit|testng)[^/]*\\.xml(\\.dist)?|tsconfig.*\\.json|" +
    "mocha\\.opts|.*\\.(runsettings|props))$",
);
/** With the list that follows it, which may run over several lines. */
const FILTER =
  /(ignore|exclude|include|skip|select|filter(?!warnings)|-grep|grep -v|-not\b|!(?=\S*\/)|grep(?:Invert)?["']?:|regex|match|recurse|-k\b|-Dtest)[^\n[]*(\[[^\]]*)?.*(\n[ \t]+[^\s=:]+$)*/gim;
/** The start of a command in one of the scripts for tests, as `testSettings` writes them. */
const IN_TEST_SCRIPT = String.raw`"test([:_-][^"]*)?","((?!cd )[^"&]+&& )*(\w+=\S+ |npx |bunx |cross-env )*`;
const PLAIN_RUNNER = new RegExp(
  String.raw`${IN_TEST_SCRIPT}(jest|vitest|mocha|ava|playwright test|node [^"&]*--test|(bun|deno) test)\b`,
);
const WRAPPER = /\b(react-scripts|react-app-rewired|craco|ng|vue-cli-service|tsdx|nx) (run\S* )?test/;
/** JavaScript settings that are taken from elsewhere, as against a plugin or a helper. */
const BORROWED = new RegExp(
  String.raw`extends(?!: true)|preset(?!\W+ts-jest)|(require\(|import\(|from )\s*\\?["']` +
    String.raw`(?!vite|\./vite|dotenv)[^"']*(config|preset|settings|shared|base|testing|jest\.)`,
);
const PASSED_OVER = /^([._](?!_tests__$)|(CVS|\{arch\}|bin|obj|helpers?|support|cypress|e2e|resources)$)|\.egg$/i;
const TEST_FOLDER = /^(.*?(?:^|\/)([^/]*(?:[Tt]est|[Ss]pec|e2e)[^/]*))\//;

function namePattern(path: string): string | undefined {
  const name = basename(path);
  const index = COLLECTED_NAMES.findIndex((pattern) => pattern.test(name));
  return index < 0 ? undefined : `${index} ${COLLECTED_NAMES[index]?.exec(name)?.[1]}`;
}

export const hasCollectedName = (path: string) => namePattern(path) !== undefined;
const extensionOf = (path: string) => /\.[^./]*$/.exec(path)?.[0] ?? "";

/** It may start a runner. */
function isTaskFile(path: string): boolean {
  const isScript = TASK_FILE.test(path) || (TASK_FOLDER.test(path) && !hasCollectedName(path));
  return (isScript || isManifest(path)) && !isForeign(path) && !isMedia(path);
}

export const isManifest = (path: string) => MANIFEST.test(basename(path));

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** The parts of `path` between the start and the end that it shares with `other`. */
function ownParts(path: string, other: string): string[] {
  const parts = path.split("/");
  const others = other.split("/");
  const keepsName = parts.at(-1) === others.at(-1);
  const name = parts.splice(-1);
  others.pop();
  for (const end of [0, -1]) {
    while (parts.length > 0 && parts.at(end) === others.at(end)) {
      parts.splice(end, 1);
      others.splice(end, 1);
    }
  }
  return keepsName ? parts : [...parts, ...name];
}

/** Cargo finds `tests/*.rs` by itself unless it is told not to, and any other file only through a chain of `mod` lines. */
function isCompiled(tree: Tree, path: string): boolean {
  const [, crate] = /^(.*\/|)(?:tests\/[^/]+(?:\/main)?|src\/(?:lib|main))\.rs$/.exec(path) ?? [];
  const manifest = crate === undefined ? undefined : tree.read(`${crate}Cargo.toml`);
  const inCrate = path.slice(crate?.length);
  const isListed = (text: string) =>
    text.includes(`"${inCrate}"`) || text.includes(`name = "${basename(inCrate.replace(/(\/main)?\.rs$/, ""))}"`);
  const isFoundAlone = (text: string) => inCrate.startsWith("src/") || !/^autotests *= *false/m.test(text);
  if (manifest !== undefined && (isFoundAlone(manifest) || isListed(manifest))) return true;
  const module = path.replace(/(\/mod)?\.rs$/, "");
  const folder = folderOf(module);
  const declares = (parent: string) =>
    captures(tree.read(parent) ?? "", /^\s*(?:#\[cfg\(test\)\]\s*)?(?:pub\S* )?mod (\w+);/gm).includes(
      basename(module),
    );
  // Each file of `tests/` is the top of a crate.
  const tops = /(^|\/)tests\/$/.test(folder) && tree.has(`${folder.slice(0, -"tests/".length)}Cargo.toml`)
    ? tree.paths.filter((one) => folderOf(one) === folder && one.endsWith(".rs"))
    : [];
  return ["mod.rs", "lib.rs", "main.rs"].map((name) => folder + name).concat(`${folder.slice(0, -1)}.rs`, tops)
    .some((parent) => parent !== path && declares(parent) && isCompiled(tree, parent));
}

function usesPytest(tree: Tree, test: string): boolean {
  return settingsOver(tree, test).some((path) =>
    /(^|\/)(conftest\.py|pytest\.ini)$/.test(path) ||
    (mayConfigurePytest(path) && testSettings(path, tree.read(path) ?? ""))
  );
}

/** A wrapper such as `react-scripts`, or a preset, looks in folders that no file of the repository names. */
function hasPlainRunner(tree: Tree, test: string): boolean {
  const settings = settingsOver(tree, test).filter((path) =>
    mayConfigureRunner(path) && test.startsWith(folderOf(path))
  )
    .sort((one, other) => folderOf(other).length - folderOf(one).length)
    .map((path) => ({ path, text: settingsText(tree, path) }));
  const nearest = settings.find(({ path, text }) => /(^|\/)deno\.jsonc?$/.test(path) || /\["test[":_-]/.test(text));
  if (!nearest || settings.some(({ text }) => BORROWED.test(text))) return false;
  return !nearest.path.endsWith("package.json") || (PLAIN_RUNNER.test(nearest.text) && !WRAPPER.test(nearest.text));
}

function entersPassedOver({ from, to }: TestMove): boolean {
  // Only among tests is a folder of helpers left out.
  const isOfSource = (folder: string) => /^(helpers?|support)$/.test(folder) && !TEST_FOLDER.test(to);
  return ownParts(folderOf(to), folderOf(from)).some((folder) => isPassedOver(folder) && !isOfSource(folder));
}

function staysInReach(move: TestMove): boolean {
  const { from, to, before, after } = move;
  if (from.endsWith(".rs")) return isCompiled(after, to);
  if (folderOf(from) === folderOf(to)) return true;
  if (entersPassedOver(move)) return false;
  const [, oldRoot, oldName] = TEST_FOLDER.exec(from) ?? [];
  const [, newRoot, newName] = TEST_FOLDER.exec(to) ?? [];
  if (from.endsWith(".go")) return true;
  if (from.endsWith(".py") && before.has(`${folderOf(from)}__init__.py`) && !usesPytest(before, from)) {
    // unittest goes down only into packages.
    const entered = [...foldersHolding([to])].filter((folder) => folder && !from.startsWith(`${folder}/`));
    if (!entered.every((folder) => after.has(`${folder}/__init__.py`))) return false;
  }
  if (/\.(py|[cm]?[jt]sx?)$/.test(from)) {
    const isFoundAnywhere = hasCollectedName(from) || [from, to].every((path) => /(^|\/)__tests__\//.test(path));
    return isFoundAnywhere && (oldName === undefined || oldName === newName) &&
      (from.endsWith(".py") || hasPlainRunner(after, to));
  }
  // Rails gives some folders to other commands. RSpec takes all of its own.
  if (from.endsWith("_test.rb") || basename(from).startsWith("test_")) return false;
  // Maven and Gradle read one folder for each language, and the other runners one for all.
  const sourceSet = (path: string) => /^.*src\/\w+\/(java|kotlin)\//.exec(path)?.[0];
  return /\.(java|kt|cs|php|rb)$/.test(from) && (hasCollectedName(from) || from.endsWith(".cs")) &&
    oldRoot !== undefined && oldRoot === newRoot && sourceSet(from) === sourceSet(to);
}

function isPassedOver(folder: string): boolean {
  return PASSED_OVER.test(folder) || isForeign(`${folder}/`) || mayBeBuilt(`${folder}/`);
}

/** A file that rules over one of the two places alone. */
function unsharedOwner({ from, to, after }: TestMove): string | undefined {
  const folders = [from, to].map(folderOf);
  const packageTests = from.endsWith(".go") && folders[0] !== folders[1] ? after.list(/_test\.go$/) : [];
  return packageTests.find((path) => folders.includes(folderOf(path)) && testSettings(path, after.read(path) ?? "")) ??
    settingsIn(after).find((path) =>
      isSetting(path) && from.startsWith(folderOf(path)) !== to.startsWith(folderOf(path))
    );
}

function isSetting(path: string): boolean {
  const name = basename(path);
  return [MANIFEST, FOLDER_SETTINGS, RUNNER_FILE].some((pattern) => pattern.test(name)) ||
    mayConfigurePytest(path) || (mayConfigureRunner(path) && !path.endsWith(".go"));
}

const settingsText = (tree: Tree, path: string) => steeringText(tree, path, { isScript: !isSetting(path) });
const settingsIn = memoized((tree: Tree) => tree.paths.filter((path) => isSetting(path) || isTaskFile(path)));

/** Other projects' are left out. */
function settingsOver(tree: Tree, test: string): string[] {
  const others = settingsIn(tree).filter(isManifest).map(folderOf)
    .filter((folder) => !test.startsWith(folder));
  // A Makefile elsewhere, as among fixtures, builds something else.
  const isBeside = (path: string) =>
    basename(path) === "Makefile" && !test.startsWith(folderOf(path)) && !STEERS_TESTS.test(tree.read(path) ?? "");
  return settingsIn(tree).filter((path) =>
    path !== test && !isBeside(path) && !others.some((folder) => path.startsWith(folder))
  );
}

function wordsOf(text: string): string[] {
  return text.replace(/([a-z\d])([A-Z])/g, "$1 $2").toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}

/** As in a shell, where `*` stays within one name. A pattern that names a folder takes all below it. */
function startsWithGlob([first, ...rest]: string[], parts: string[]): boolean {
  if (first === undefined) return true;
  if (first === "**") return parts.some((_, skipped) => startsWithGlob(rest, parts.slice(skipped)));
  return parts[0] !== undefined && matchesGlob(first, parts[0]) && startsWithGlob(rest, parts.slice(1));
}

/** A pattern is taken from whichever folder its command runs in. */
function isSelected(glob: string, path: string): boolean {
  const names = normalizeGlob(glob).split("/").filter((name) => name && name !== "..");
  return startsWithGlob(["**", ...names], path.split("/"));
}

function globsIn(text: string): string[] {
  return text.split(/[\s"'`=<>;]+/).filter((word) => word.includes("*") && /\w/.test(word)).map((word) =>
    word.replace(/^.*\$[({]?\w+[)}]?\/|^[![]+|[,\]]+$/g, "")
      .replace(
        /([@?+]?)\(([\w*.|-]+)\)/g,
        (_, sign, list) => `{${list.split("|")},${sign === "?" ? "" : list.split("|")[0]}}`,
      )
      .replace(/[@?+]?\(.*\)/, "*").replace(/\)$/, "")
  );
}

/** A module or a class is named without its extension, but the `api` of `api.test.ts` names nothing, nor the `test` of `test.js`. */
function isNamed(part: string, text: string): boolean {
  const name = /^(test|spec|index)\.[cm]?[jt]s$/.test(part) ? part : part.replace(/(?<=.)\.[^.]*$/, "");
  return name.split(/[^\p{L}\d_-]/u).length > 1 ? text.includes(name) : text.split(/[^\p{L}\d_-]+/u).includes(name);
}

/** To name the old place may be to choose it. To name the new one loses nothing, except in a filter. */
function tellsApart(text: string, { from, to }: TestMove): boolean {
  const [left, entered] = [ownParts(from, to), ownParts(to, from)];
  const parts = [...left, ...entered];
  const filters = text.match(FILTER)?.join(" ") ?? "";
  // A path there is matched name by name, and only a regex or a plain word by its parts.
  const filtered = wordsOf(
    filters.replace(/[^\s"'`,]+/g, (word) => word.includes("/") && !/\.\*(?!\*)|\\/.test(word) ? "" : word),
  );
  const isFiltered = (word: string) =>
    !/^(tests?|specs?|index)$/.test(word) && filtered.includes(word) &&
    wordsOf(from).includes(word) !== wordsOf(to).includes(word);
  // Mocha stays in the one folder unless it is told otherwise.
  const isFlat = /\bmocha\b/.test(text) && /\.[cm]?[jt]sx?$/.test(from) && !/recursive|\*\*/.test(text);
  return left.some((part) => isNamed(part, text)) || entered.some((part) => isNamed(part, filters)) ||
    parts.flatMap((part) => wordsOf(part.replace(/\.[jt]sx?$/, ""))).some(isFiltered) ||
    (isFlat && folderOf(from) !== folderOf(to)) ||
    globsIn(text).some((glob) => isSelected(glob, from) !== isSelected(glob, to));
}

function mayIgnore(path: string, text: string, { from, to }: TestMove): boolean {
  const patterns = to.startsWith(folderOf(path)) ? text.match(/^[^#!\s]\S*/gm) ?? [] : [];
  return patterns.some((pattern) => isSelected(pattern, to) && !isSelected(pattern, from));
}

/** Any other file that may start a runner or be imported by its settings. */
const otherScriptsIn = memoized((tree: Tree) => {
  const known = new Set(settingsIn(tree));
  return scriptsWhere(
    tree,
    (text, path) =>
      STEERS_TESTS.test(text) && !known.has(path) && !isForeign(path) && !isGeneratedOrVendored(path) &&
      !hasCollectedName(path) &&
      !(mayBeTest(path) && /^\s*(it|test|describe)[.(]/m.test(text)),
  );
});

async function whySettingsDiffer(
  move: TestMove,
  differs: (text: string) => boolean,
): Promise<string | undefined> {
  for (const [tree, test] of [[move.before, move.from], [move.after, move.to]] as const) {
    const settings = settingsOver(tree, test);
    await tree.prefetch(settings);
    for (const path of settings) {
      const text = tree.read(path);
      if (tree.unreadable.has(path)) return `${path} cannot be read`;
      const isLost = basename(path) === ".gitignore"
        ? mayIgnore(path, text ?? "", move)
        : text && differs(settingsText(tree, path));
      if (isLost) return `${path} may tell the two paths apart`;
    }
  }
  const others = await otherScriptsIn(move.after);
  if (!others) return "this partial clone lacks files that may choose tests";
  const [other] = [...others].find(([path, text]) => path !== move.to && differs(partAboutTests(text))) ?? [];
  return other && `${other} may tell the two paths apart`;
}

/** For the tests of a project that moves whole, with its own settings: only what lies outside it can lose them. */
export async function whyLeftBehind(project: TestMove, tests: string[]): Promise<string | undefined> {
  const { from, to, before, after } = project;
  if (entersPassedOver(project)) return "the runner may not look there";
  const owner = settingsIn(after).find((path) =>
    isSetting(path) && !path.startsWith(to) && from.startsWith(folderOf(path)) !== to.startsWith(folderOf(path))
  );
  if (owner) return `${owner} applies to only one of the two places`;
  // What named the new place before there was one can only have been keeping runners out of it.
  const earlier = settingsOver(before, from).filter((path) => !path.startsWith(from));
  await before.prefetch(earlier);
  const excluder = earlier.find((path) => {
    const filters = settingsText(before, path).match(FILTER)?.join(" ") ?? "";
    return ownParts(to, from).some((part) => part && isNamed(part, filters));
  });
  if (excluder) return `${excluder} may leave the new place out`;
  const isLost = (glob: string) => tests.some((test) => isSelected(glob, from + test) && !isSelected(glob, to + test));
  const looksInOldPlace = (text: string) =>
    ownParts(from, to).some((part) => part && isNamed(part, text)) || globsIn(text).some(isLost);
  const others = await otherScriptsIn(after);
  if (!others) return "this partial clone lacks files that may choose tests";
  const settings = settingsOver(after, to).filter((path) => !path.startsWith(to));
  await after.prefetch(settings);
  // A list of workspaces or modules chooses tests too, so the whole of each file counts.
  const texts = [...settings.map((path) => [path, after.read(path) ?? ""] as const), ...others];
  const [path] = texts.find(([path, text]) => !path.startsWith(to) && looksInOldPlace(text) && !isOwnWorkflow(text)) ??
    [];
  return path && `${path} may still look in the old place`;
}

/** For a file that looks like no test: a pattern in the settings may make it one. */
export async function whyDeselected(move: TestMove): Promise<string | undefined> {
  // A macro may write its tests.
  if (move.from.endsWith(".rs") && isCompiled(move.before, move.from) && !isCompiled(move.after, move.to)) {
    return "it is no longer compiled";
  }
  const isLost = (glob: string) => isSelected(glob, move.from) && !isSelected(glob, move.to);
  return await whySettingsDiffer(move, (text) => globsIn(text).some(isLost));
}

/** A setting of Jest or Vitest that chooses tests, settings taken from elsewhere, or a second runner. */
const JS_CHOICE = new RegExp(
  "testMatch|testRegex|testPath|moduleFileExt|include|exclude|projects|workspace|\\b(roots?|dir)\\b|rootDir\\W?:|" +
    `--config| -c |playwright|cypress|${BORROWED.source}`,
);

const JS_CHOICE_UNSEEN = new RegExp(`testRegex|moduleFileExt|(jest|vitest)[^"\\n]*(--config| -c )|${BORROWED.source}`);
const JEST_OR_VITEST = new RegExp(String.raw`${IN_TEST_SCRIPT}(jest|vitest)\b`);

/** Each runner takes all of its names in any folder, until a setting `chooses` among them. */
const DEFAULT_NAMES: readonly {
  from: RegExp;
  to?: RegExp;
  runner?: RegExp;
  chooses: RegExp;
  isAnywhere?: boolean;
  keepsExtension?: boolean;
}[] = [
  {
    from: /\/[^._/][^./]*\.(test|spec)\.[jt]sx?$/,
    runner: JEST_OR_VITEST,
    chooses: JS_CHOICE,
    isAnywhere: true,
  },
  {
    from: /\/(Test\w+|\w+(?<!Integration)(Tests?|TestCase))\.java$/,
    chooses: /\*\w*Test|Test\w*\.?\*|<include|-Dtest|--tests/,
  },
  // The globs that choose among these are tried on both paths.
  { from: /\/[^._/][^./]*\.test\.[jt]sx?$/, runner: JEST_OR_VITEST, chooses: JS_CHOICE_UNSEEN },
  { from: /\/[^._/][^./]*\.spec\.[jt]sx?$/, runner: JEST_OR_VITEST, chooses: JS_CHOICE_UNSEEN },
  {
    from: /\/tests?\/(.*\/)?[^._/][^/]*(?<!\.d)\.[cm]?[jt]s$/,
    runner: /"test","([^"&]+&& )*(npx )?ava"/,
    chooses: /\bfiles\b|\bmatch\b|ava\.config/,
    isAnywhere: true,
    keepsExtension: true,
  },
  { from: /\/\w+_test\.py$/, to: /\/test_\w*\.py$/, chooses: /python_files|_test\b/ },
];

function defaultNamesOf({ from, to, after }: TestMove) {
  return DEFAULT_NAMES.find(({ runner, chooses, keepsExtension, ...one }) => {
    if (!one.from.test(`/${from}`) || !(one.to ?? one.from).test(`/${to}`)) return false;
    if (keepsExtension && extensionOf(from) !== extensionOf(to)) return false;
    // For JavaScript, only the runner's own settings: a workflow's `include` is about its matrix.
    const texts = settingsOver(after, to).filter((path) => !runner || mayConfigureRunner(path))
      .map((path) => `${path}\n${settingsText(after, path)}`).join("\n");
    return (!runner || runner.test(texts)) && !chooses.test(texts);
  });
}

/** Why the test may not run at its new path, or undefined if it does. */
export async function whyNotCollected(move: TestMove): Promise<string | undefined> {
  const { from, to } = move;
  const isHidden = /^[._]/.test(basename(to)) && basename(to) !== basename(from);
  const isFreelyNamed = from.endsWith(".rs") || from.endsWith(".cs");
  const keepsPattern = extensionOf(from) === extensionOf(to) &&
    (isFreelyNamed || namePattern(from) === namePattern(to));
  const names = defaultNamesOf(move);
  if (isHidden || !(keepsPattern || names)) return "the same runner may not collect that name";
  const isInReach = names?.isAnywhere && hasPlainRunner(move.after, to) ? !entersPassedOver(move) : staysInReach(move);
  if (!isInReach) return "the runner may not look there";
  const owner = unsharedOwner(move);
  if (owner) return `${owner} applies to only one of the two places`;
  return await whySettingsDiffer(move, (text) => tellsApart(text, move));
}
