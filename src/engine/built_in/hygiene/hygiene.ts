// Small signs that work was cut short: a path in someone's home folder, a silenced linter, a debt with no description.
//
// A pattern here picks the files that may have one. `finders.ts` then leaves out what stands in a string, a test or
// generated code.
import type { SourceFile } from "../../../parse/code/source_file.ts";
import { isNotOwnCode } from "../../../repo/path_kinds.ts";
import { type BuiltIn, MAX_CODE_BYTES, REVIEW_MOMENTS } from "../../check.ts";

/** The user's name is the first or the second group. */
export const HOME_PATH = /\/(?:home|Users)\/([\w.-]+)|:\\{1,2}[Uu]sers\\{1,2}([\w.-]+)/g;

export const DEBT_TAG = /\b(?:TECH-DEBT|POC-EXCEPTION):/g;

const DIRECTIVES = [
  "(?:(?:ruff|flake8): ?)?(?:noqa|NOQA)",
  "(?:type|pyright|ty|pyrefly): ?ignore",
  "mypy: (?:ignore-errors|disable-error-code)",
  "(?:pylint|pytype): ?(?:disable|skip-file)",
  "pyre-(?:ignore|fixme)",
  "pragma: no (?:cover|branch)",
  "no(?:sec|lint|semgrep|inspection)",
  "NO(?:SONAR|PMD|LINT(?:NEXTLINE|BEGIN)?)",
  "(?:es|ox|style)lint-disable(?:-next-line|-line)?",
  "(?:tslint|rubocop|swiftlint|revive) ?: ?(?:disable|todo)",
  "@ts-(?:ignore|nocheck|expect-error)",
  "(?:biome|deno-lint|deno-coverage)-ignore",
  "(?:istanbul|c8|v8) ignore(?! (?:stop|end))",
  "lint:(?:file-)?ignore",
  "shellcheck disable",
  "phpcs:(?:ignore|disable)",
  "@(?:phpstan-ignore|psalm-suppress)",
  "\\$FlowFixMe",
].join("|");

const ANNOTATIONS = [
  "#!?\\[(?:cfg_attr\\([^\\]\\n]{1,120}, ?)?(?:allow|expect)\\(",
  "@(?:file:)?Suppress(?:Warnings|FBWarnings|Lint)?\\(",
  "\\[SuppressMessage\\(",
  "#pragma (?:warning ?\\(? ?disable|(?:GCC|clang) diagnostic ignored)",
].join("|");

/** The first group is a directive that opens a comment, and the second an annotation in code. */
export const SUPPRESSION = new RegExp(`(?:#|//|/\\*\\*?|<!--)[ \\t]*(${DIRECTIVES})\\b|(${ANNOTATIONS})`, "g");

const CODE_OR_CONFIG =
  /\.(pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|swift|cs|rb|php|[ch]|[ch]pp|cc|dart|(ba|z)?sh|ps1|bat|s?css|sql|tf|ya?ml|toml|ini|cfg|conf|jsonc?|env|properties|gradle)$|(^|\/)[^./]+$/;
const PROSE = /(^|\/)(README|LICENSE|CHANGELOG|NEWS|NOTICE|AUTHORS|TODO)$|(^|\/)\.aegis\//;

function inText(pattern: RegExp) {
  return {
    readsCode: false,
    maxBytes: MAX_CODE_BYTES,
    moments: REVIEW_MOMENTS,
    accepts: (path: string) => CODE_OR_CONFIG.test(path) && !isNotOwnCode(path) && !PROSE.test(path),
    mayMatch: ({ text }: SourceFile) => text.search(pattern) >= 0,
  };
}

const finders = () => import("./finders.ts");

export const hardcodedPaths: BuiltIn = {
  id: "hardcoded_paths",
  summary: "A path in one person's home folder works on no other machine.",
  instead: "Build the path from the home folder or the project's root, or read it from configuration.",
  level: "warning",
  cost: "quick",
  ...inText(HOME_PATH),
  find: async (file) => (await finders()).findHomePaths(file),
};

export const suppressionComment: BuiltIn = {
  id: "suppression_comment",
  summary: "A suppression hides a problem from the tool that found it.",
  instead: "Fix what the tool reports, and remove the suppression.",
  level: "off",
  cost: "quick",
  ...inText(SUPPRESSION),
  find: async (file) => (await finders()).findSuppressions(file),
};

export const debtTag: BuiltIn = {
  id: "debt_tag",
  summary: "Nobody can repay a debt that is not described.",
  instead: "After the colon, say what was left undone and why.",
  level: "warning",
  cost: "quick",
  ...inText(DEBT_TAG),
  find: async (file) => (await finders()).findBareTags(file),
};
