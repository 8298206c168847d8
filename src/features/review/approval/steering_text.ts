// The part of a manifest, a setting or a script that may steer a test runner.
import type { Tree } from "../../../repo/tree.ts";
import { basename } from "../../../system/paths.ts";
import { fieldsOf, tryParseJson } from "../../../system/shape.ts";
import { testSettings } from "./test_settings.ts";

const SPEAKS_OF_TESTS = /(?<!la)test|spec|mocha|jest|phpunit/i;
const OTHER_CHORE = /\b(lint|format|fmt|typecheck)\b/i;

/** A runner's name, its command, or a pattern of tests. */
export const STEERS_TESTS =
  /pytest|unittest|\bnose|vitest|jest|mocha|rspec|phpunit|\b(go|cargo|npm|rails|deno|bun|node|dotnet|mvn|gradlew?|manage\.py)\W+test\b|\*[._](test|spec)|test_\*/i;
const TEST_PLACE = /\b(tests?|specs?|e2e|__tests__)(\/|["'] *[,/])|[._](test|spec)\.\w|\btest_\w+\.py/;
const GIVES_VALUE =
  /^\s*(export )?[\w-]+ *[:?+]?=|\bfor \w+ in\b|: *[[{]|^[\s-]*([\w-]+: +)?["']?[\w./*-]+["']?,? *\\?$/;
const LEADS_TO_TESTS = /(?<!la)test|spec|e2e|\b(cd|pushd|working-directory|WORKDIR|tox|nox|ava|make -C)\b/i;

/** Of a program, whose other words only happen to be folders' names: the lines about tests, and the lists that they open. */
export function partAboutTests(text: string, alsoAbout = TEST_PLACE): string {
  const lines = text.split("\n");
  const depthOf = (line = "") => line.search(/\S/);
  return lines.flatMap((line, start) => {
    if (!STEERS_TESTS.test(line) && !alsoAbout.test(line)) return [];
    let end = start + 1;
    while (/[[({,\\:|>]\s*$/.test(line) && depthOf(lines[end]) > depthOf(line)) end++;
    return lines.slice(start, end);
  }).join("\n");
}

/** Aegis's workflow is full of words that are also folders' names, such as `api` and `core`. */
export function isOwnWorkflow(text: string): boolean {
  return text.includes("AEGIS_SOURCE:") && !STEERS_TESTS.test(text);
}

/** Its runners' settings, the scripts that speak of tests, and those that these start. */
function testPartOfPackage(text: string): string {
  const scripts = Object.entries(fieldsOf(fieldsOf(tryParseJson(text)).scripts)).map((entry) => entry.join(" "));
  const forTests = scripts.filter((script) => SPEAKS_OF_TESTS.test(script));
  const started = scripts.filter((script) => forTests.some((one) => one.includes(script.split(" ")[0] ?? "")));
  return [testSettings("package.json", text) ?? "", ...started].join("\n");
}

/** The parts of a file that choose no test: comments, labels, dependencies and other tools' settings. */
const BESIDE_THE_POINT: readonly [file: RegExp, part: RegExp][] = [
  [/./, /^[ \t]*(#|\/\/ ).*/gm],
  [/^\.github\/workflows\//, /^( {0,6}(- )?name| +branches): .*/gm],
  [/(^|\/)\.pre-commit-config\.yaml$/, /^ *(exclude|files): *([|>].*(\n {8,}.*)*|.*)/gm],
  [/(^|\/)\.(golangci|goreleaser|codecov|rubocop|eslintrc|markdownlint|readthedocs|coderabbit)\.ya?ml$/, /[^]+/g],
  [/(^|\/)go\.mod$/, /^(module .*|require (\([^)]*\)|.*))/gm],
  [/(^|\/)pom\.xml$/, /<(dependencies|description)>[^]*?<\/\1>/g],
  [/\.gradle(\.kts)?$/, /^dependencies \{[^{}]*\}/gm],
  [
    /(^|\/)pyproject\.toml$/,
    /^\[(project|dependency-groups|tool\.(ruff|mypy|black|isort|pyright|coverage))\b.*(\n(?!\[).*)*/gm,
  ],
  [/(^|\/)(pyproject|pytest)\.toml$/, /^markers *= *\[[^\]]*\]/gm],
  [
    /(^|\/)(jest|vite(st)?)(\.[\w-]+)*\.config\.[\w.]+$/,
    /(\w*[cC]overage\w*|moduleNameMapper|alias)["']?: *(\[[^\]]*\]|\{([^{}]|\{[^{}]*\})*\})/g,
  ],
  [/(^|\/)Makefile$/, /^\tgo (build|install) [^;&|\n]*$/gm],
];

/** The compiler's settings count only where the tests are compiled first. */
export function steeringText(tree: Tree, path: string, { isScript }: { isScript: boolean }): string {
  const whole = tree.read(path) ?? "";
  if (isOwnWorkflow(whole)) return "";
  if (basename(path) === "package.json") return testPartOfPackage(whole);
  if (basename(path) === "Cargo.toml") return testSettings(path, whole) ?? "";
  const text = BESIDE_THE_POINT.reduce((rest, [file, part]) => file.test(path) ? rest.replace(part, "") : rest, whole);
  if (/^tsconfig.*\.json$/.test(basename(path))) {
    const manifest = tree.read(path.replace(/[^/]+$/, "package.json"));
    const tests = testPartOfPackage(manifest ?? "");
    return manifest && (!/\b(tsc|build|compile|ng)\b/.test(tests) || /\bvitest\b/.test(tests)) ? "" : text;
  }
  // A path can stand only in a string.
  if (basename(path) === "conftest.py") return text.split("\n").filter((line) => /["']|ignore/.test(line)).join("\n");
  if (!isScript) return text;
  if (/\.([cm]?[jt]s|go)$/.test(path)) return partAboutTests(text);
  // Where the tests' command takes a variable, any value may be a part of it.
  const takesVariable = /[/\s]["']?\$/.test(partAboutTests(text));
  const values = takesVariable
    ? text.split("\n").filter((line) => GIVES_VALUE.test(line) && !OTHER_CHORE.test(line))
    : [];
  return [partAboutTests(text, LEADS_TO_TESTS), ...values].join("\n");
}
