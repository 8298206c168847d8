// A test file that leaves its path is a loss, unless it was renamed and all of its tests still run.
import { lostTests } from "../../../engine/built_in/integrity/lost_tests.ts";
import { mayHoldTests } from "../../../engine/built_in/integrity/test_integrity.ts";
import { languageOf } from "../../../parse/code/languages.ts";
import { type Change, type ChangedFile, pathsOf } from "../../../repo/change.ts";
import { readTexts } from "../../../repo/content.ts";
import { isForeign, isMedia, isTestOrFixture, isTestPath, mayBeTest } from "../../../repo/path_kinds.ts";
import { basename } from "../../../system/paths.ts";
import { oneLine } from "../../../system/text.ts";
import { governanceChange, type Loss } from "./loss.ts";
import { hasCollectedName, whyDeselected, whyLeftBehind, whyNotCollected } from "./test_places.ts";

const DATA = /\.(jsonl?|ya?ml|toml|xml|ini|cfg|[ct]sv|txt|md|html?|svg|css|snap|golden|h|hpp)$|(^|\/)\.git\w+$/;
const HELPER = /(^|[/_.-])(helpers?|support|utils?|common|mocks?|__mocks__|factor(y|ies)|setup)([/_.-]|$)/i;
/** The head of a test, in the languages that are not parsed for theirs. */
const TEST_HEAD =
  /(@\w*Test\b|\[(Fact|Theory|Test\w*)\b)[^{]*|^\s*(it|test|specify|scenario)\b.*|\b(def|function) test\w*|\b\w*TEST\w*\s*\([^)]*\)|#\[[\w:]*test\b/gm;
const SUITE_HEAD = /\b(describe|suite|\w*[tT]ester\.run)\(/;
const COMMENT = /\/\*[^]*?\*\/|^\s*(\/\/|#(?![[a-z])).*|^=begin[^]*?^=end|^__END__[^]*/gm;
const SWITCH = /disabled|ignore|skip|pending|abstract|^\s*#if|\bx(describe|context)\b|\/\/go:build.*/gim;

/** No runner takes it for a test, and whatever uses it fails if it cannot find it. */
function isSupport(path: string, text: string | undefined): boolean {
  if (hasCollectedName(path) || basename(path) === "__init__.py") return false;
  if (DATA.test(path) || isMedia(path) || isForeign(path)) return true;
  if (
    text === undefined || text.search(TEST_HEAD) >= 0 || /\b(describe|it|test)\s*[.(]/.test(text) ||
    SUITE_HEAD.test(text)
  ) return false;
  // A plain script that asserts may well be run as a test.
  return HELPER.test(path) || /\.(py|rs|java|kt|cs|php|rb)$/.test(path) ||
    (/\.[cm]?[jt]sx?$/.test(path) && /\bexports?\b/.test(text) && !/assert|expect/.test(text));
}

/** Comments and imports aside. */
function isEmpty(text: string | undefined): boolean {
  return text?.replace(COMMENT, "").replace(/^(import|from|package|use|using|require|pass)\b.*/gm, "").trim() === "";
}

function keepsHeads(before: string, after: string): boolean {
  const headsOf = (text: string) => (text.replace(COMMENT, "").match(TEST_HEAD) ?? []).map((head) => oneLine(head));
  const expected = headsOf(before);
  const present = headsOf(after);
  const count = (heads: string[], head: string) => heads.filter((other) => other === head).length;
  return expected.length > 0 && expected.every((head) => count(present, head) >= count(expected, head)) &&
    String(before.match(SWITCH)) === String(after.match(SWITCH));
}

async function keepsTests(whole: Change, file: ChangedFile, [before, after]: [string, string]): Promise<boolean> {
  // PHPUnit runs only the class that has the file's name.
  const [className = "", oldClassName = ""] = [file, ...file.before].map(({ path }) => basename(path).split(".")[0]);
  if (file.path.endsWith(".php") && /^\s*(final )?class /m.test(after) && !after.includes(`class ${className}`)) {
    return false;
  }
  if (before === after) return true;
  const testClasses = (text: string) => text.match(/^\s*class (Test|\w+\(.*TestCase)/gm)?.length ?? 0;
  if (file.path.endsWith(".py") && testClasses(after) < testClasses(before)) return false;
  if (![file, ...file.before].every(({ path }) => mayHoldTests(path))) {
    return keepsHeads(before, after) || keepsHeads(before.replaceAll(oldClassName, className), after);
  }
  const { deleted, skipped, unverified } = await lostTests({
    change: { ...whole, files: [file] },
    read: (versions) => readTexts(whole.workspace, versions),
  });
  const constraintOf = (text: string) => /^\/\/go:build.*/m.exec(text)?.[0];
  return deleted.length + unverified.length === 0 && !skipped.some(({ wasRunning }) => wasRunning) &&
    constraintOf(before) === constraintOf(after);
}

/** Why the rename may lose a test, or undefined if it loses none. */
async function whyRenameLoses(whole: Change, file: ChangedFile): Promise<string | undefined> {
  const [old] = file.before;
  const [tree] = whole.before;
  if (!old || !tree || !file.source) return "it is no longer a file";
  if (old.mode !== "file" && old.mode !== file.mode) return "it is no longer executable";
  const texts = await readTexts(whole.workspace, [old, file]);
  const before = texts.get(old);
  const after = texts.get(file);
  const move = { from: old.path, to: file.path, before: tree, after: whole.after };
  if (isSupport(old.path, before)) {
    return isTestOrFixture(file.path) ? await whyDeselected(move) : "that is outside the tests";
  }
  if (basename(old.path) === "__init__.py") {
    const folder = old.path.slice(0, -"__init__.py".length);
    const isLeft = whole.after.paths.some((path) => path.startsWith(folder) && hasCollectedName(path));
    return isLeft ? "the tests that stay are no longer in a package" : undefined;
  }
  if (before === undefined || after === undefined) return "it cannot be read";
  return await whyNotCollected(move) ??
    (await keepsTests(whole, file, [before, after]) ? undefined : "it may also drop or skip tests");
}

export async function goneTestLosses(whole: Change): Promise<Loss[]> {
  const [base] = whole.before;
  // Mocha's `test/cors.js` and Django's `tests.py` show only by their text that they are tests. In shell or another language,
  // any program among the tests may be one.
  const mayHoldAny = (path: string) =>
    languageOf(path) && !path.endsWith("sh")
      ? [TEST_HEAD, SUITE_HEAD].some((head) => (base?.read(path) ?? "").search(head) >= 0)
      : isTestOrFixture(path) && !isSupport(path, "");
  const holdsTests = (path: string) =>
    !isForeign(path) && (/\.(bats|feature)$/.test(path) || (mayBeTest(path) && mayHoldAny(path)));
  const isGone = (path: string) =>
    base?.version(path)?.source && !whole.after.version(path)?.source && (isTestPath(path) || holdsTests(path));
  const renames = new Map(
    whole.files.filter(({ status }) => status === "renamed").map((one) => [one.before[0]?.path, one]),
  );
  const losses: Loss[] = [];
  for (const path of [...new Set(pathsOf(whole))].filter(isGone)) {
    const renamed = renames.get(path);
    const why = renamed && await whyRenameLoses(whole, renamed);
    if (renamed && !why) continue;
    const what = renamed ? `a test file is renamed to ${renamed.path}, and ${why}` : "a test file is gone";
    // A move is no deletion, and a deletion is of the tests that the file held then.
    const identity = renamed ? renamed.path : base?.version(path)?.source;
    losses.push(governanceChange("tests-deleted", path, what, identity));
  }
  const edited = whole.files.filter(({ status, path }) => status === "modified" && mayBeTest(path) && !isForeign(path));
  const texts = await readTexts(whole.workspace, edited);
  for (const file of edited) {
    const before = isEmpty(texts.get(file)) ? base?.read(file.path) : undefined;
    if (before === undefined || isEmpty(before) || !(hasCollectedName(file.path) || mayHoldAny(file.path))) continue;
    losses.push(governanceChange("tests-deleted", file.path, "a test file is emptied", file.before[0]?.source));
  }
  return losses;
}

/** For a workspace that `whole` moves from one prefix to another. */
export async function movedTestLosses(whole: Change, from: string, to: string): Promise<Loss[]> {
  const { before: [before], after } = whole;
  const tests = before?.paths.filter((path) => path.startsWith(from) && isTestPath(path) && !isForeign(path)) ?? [];
  if (!before || tests.length === 0) return [];
  const why = await whyLeftBehind({ from, to, before, after }, tests.map((path) => path.slice(from.length)));
  return why ? [governanceChange("tests-deleted", from.slice(0, -1), `its tests move to ${to}, and ${why}`, to)] : [];
}
