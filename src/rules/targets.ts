// Which files a rule is about.
import { matchesGlob } from "../parse/glob/glob.ts";
import { isTestPath } from "../repo/path_kinds.ts";
import type { Rule } from "./rule.ts";

/** As a word of its own: `e2e_tests/**` and `*.spec.ts` name tests, while `latest_*` and `test-utils/**` do not. */
const NAMES_TESTS = /(?<![a-z])((unit|conf)?tests?(?![a-z-])|spec[.*,}/])/;
/** `*Test.java`, `*.Tests/**` and `src/androidTest/**`, but not `TestUtils/**`. */
const NAMES_CAPITAL_TESTS = /Tests?([.*,}/]|$)/;

function pathInPackage({ packageFolder, newFolder }: Rule, path: string): string | undefined {
  const folder = newFolder && path.startsWith(newFolder) ? newFolder : packageFolder;
  return path.startsWith(folder) ? path.slice(folder.length) : undefined;
}

/** Whether a rule's globs select `path`, which is relative to the workspace root. Test files are not left out. */
export function applies(rule: Rule, path: string): boolean {
  if (rule.movedPaths?.includes(path)) return true;
  const inPackage = pathInPackage(rule, path);
  if (inPackage === undefined) return false;
  const matches = (glob: string) => matchesGlob(glob, inPackage);
  return rule.targetPaths.some(matches) && !rule.excludePaths.some(matches);
}

/** Whether one of a predicate's own globs, which are relative to its rule's package, matches `path`. */
export function matchesWithin(rule: Rule, globs: string[], path: string): boolean {
  const inPackage = pathInPackage(rule, path);
  return inPackage !== undefined && globs.some((glob) => matchesGlob(glob, inPackage));
}

/** The same, narrowed by the rule's `target_paths` and `exclude_paths`. */
export function appliesWithin(rule: Rule, globs: string[], path: string): boolean {
  return matchesWithin(rule, globs, path) && applies(rule, path);
}

/** A rule file spells the very text that it bans, so a path in `.aegis/` is judged only if a glob names that folder. */
export function reachesOwnFiles(rule: Rule, path: string): boolean {
  return !/(^|\/)\.aegis\//.test(path) || rule.targetPaths.some((glob) => glob.includes(".aegis"));
}

/** Whether the predicates that skip test files judge them for this rule. */
export function coversTests(rule: Rule): boolean {
  // In a package below a tests folder every file is a test: skipping them would leave nothing to check.
  if (rule.includeTests || ["a.java", "a.cs", "a.rb"].some((name) => isTestPath(rule.packageFolder + name))) {
    return true;
  }
  return rule.targetPaths.some((glob) => NAMES_TESTS.test(glob) || NAMES_CAPITAL_TESTS.test(glob));
}

/** Its globs, as a set of paths within its package. */
export function globsOf({ targetPaths, excludePaths }: Rule): { include: string[]; exclude: string[] } {
  return { include: targetPaths, exclude: excludePaths };
}
