// The rule format. A rule is a Markdown file whose frontmatter holds its keys. This file sorts the files of a rules
// folder; rule_text.ts reads one, schema.ts lists its keys, and ../predicates/ has those that check something. A file
// that was meant as a rule, but stands where none is read, is an error and is never skipped in silence.
// It loads the parsers and zod: import it lazily, and never on a warm hook's path.
import { FrontmatterError } from "../../parse/lenient_yaml.ts";
import { type Finding, problemAt } from "../../repo/finding.ts";
import { RULES_FOLDER } from "../../repo/stored_files.ts";
import { isOldFixture, isOldPlace, isOldType } from "../../repo/version_3.ts";
import { append, compareText } from "../../system/collections.ts";
import { shellWord } from "../../system/text.ts";
import {
  mayHoldRule,
  placeOfRule,
  RULE_TYPES,
  type RulePlace,
  splitRulePath,
  TYPE_FOLDERS,
  typeOfFolder,
} from "../rule.ts";
import type { RuleFiles } from "../rule_set.ts";
import { parseRule, tryFrontmatter } from "./rule_text.ts";
import { PREDICATE_KEYS } from "./schema.ts";

const TELLING_KEYS = ["type", "target_paths", ...Object.keys(PREDICATE_KEYS)];
const TELLING_LINE = new RegExp(`^(${TELLING_KEYS.join("|")}):`, "m");
const MARKDOWN = /\.md$/i;

interface Misplaced {
  /** Set when the file is to be listed as ignored. */
  reason?: string;
  problem?: Finding;
}

function whyNotRead(folders: string[], name: string): string {
  if (name === "README.md") return "a README is not a rule";
  if (folders.length === 0) return "it is not in a type's folder";
  if (!typeOfFolder(folders[0])) return `${folders[0]}/ is not a type's folder`;
  if (folders.length > 1) return `it is nested below ${folders[0]}/`;
  return name.startsWith(".") ? "its name starts with a dot" : "its name does not end in .md";
}

function whereToMove(packageFolder: string, written: unknown): string {
  if (packageFolder && isOldType(written)) {
    return `It is of version 3: run \`aegis migrate --workspace ${shellWord(packageFolder)}\`.`;
  }
  const type = RULE_TYPES.find((candidate) => candidate === written);
  const folder = type ? TYPE_FOLDERS[type] : `{${Object.values(TYPE_FOLDERS).join(",")}}`;
  return `Move it to ${packageFolder}${RULES_FOLDER}/${folder}/ID.md, or to a folder whose name starts with a dot.`;
}

function judgeMisplaced(path: string, text: string): Misplaced {
  const split = splitRulePath(path);
  if (!split || split.folders.some((folder) => folder.startsWith("."))) return {};
  if (isOldFixture(split.packageFolder, path)) return {};
  // `migrationProblems` reports these.
  if (isOldPlace(path) && MARKDOWN.test(path)) return { reason: "it waits for `aegis migrate`" };
  const reason = whyNotRead(split.folders, split.name);
  const problem = (severity: Finding["severity"], what: string, type?: unknown): Finding => {
    const message = `This file ${what}, but is not read as one: ${reason}`;
    return problemAt({
      severity,
      check: "rule_load",
      path,
      message,
      help: whereToMove(split.packageFolder, type),
    });
  };

  if (!MARKDOWN.test(path)) {
    const isMeant = mayHoldRule(path) && TELLING_LINE.test(text);
    return isMeant ? { reason, problem: problem("warning", "looks like a rule") } : {};
  }
  const head = tryFrontmatter(text);
  if (head instanceof FrontmatterError) return { problem: problem("error", "may be a rule with broken frontmatter") };
  if (head && TELLING_KEYS.some((name) => name in head.keys)) {
    return { problem: problem("error", "looks like a rule", head.keys.type) };
  }
  return split.name === "README.md" ? {} : { reason };
}

interface RuleFile {
  /** Relative to the workspace root. */
  path: string;
  text: string;
}

function keyOf({ packageFolder, id }: RulePlace): string {
  return packageFolder + id;
}

function pathsById(files: RuleFile[]): Map<string, string[]> {
  const paths = new Map<string, string[]>();
  for (const { path } of files) {
    const place = placeOfRule(path);
    if (place) append(paths, keyOf(place), path);
  }
  return paths;
}

function duplicateProblem(path: string, id: string, other: string): Finding {
  const message = `The id "${id}" is also that of ${other}`;
  return problemAt({
    severity: "error",
    check: "rule_load",
    path,
    message,
    help: "Rename or delete one of the two.",
  });
}

/** Sorts every file under the rules folders of one tree into rules, problems and ignored files, in path order. */
export function readRuleFiles(files: RuleFile[]): RuleFiles {
  const found: RuleFiles = { rules: [], problems: [], ignored: [] };
  const namesakes = pathsById(files);
  for (const { path, text } of files.toSorted((a, b) => compareText(a.path, b.path))) {
    const place = placeOfRule(path);
    if (!place) {
      const { reason, problem } = judgeMisplaced(path, text);
      if (reason) found.ignored.push({ path, reason });
      if (problem) found.problems.push(problem);
      continue;
    }
    const { rule, problems } = parseRule(text, place);
    const other = namesakes.get(keyOf(place))?.find((one) => one !== path);
    if (other) found.problems.push(duplicateProblem(path, place.id, other));
    else if (rule) found.rules.push(rule);
    found.problems.push(...problems);
  }
  return found;
}
