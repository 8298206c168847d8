// What a file tells a test runner, so that a new dependency in the same manifest is no governance change.
import { parse as parseToml } from "smol-toml";
import type { Fields } from "../../../hosts/fields.ts";
import { parseUserJson } from "../../../system/json.ts";
import { fieldsOf } from "../../../system/shape.ts";

/** Gives the settings, which are empty where there are none. */
type Reader = (text: string) => unknown[];

const NPM_PLACEHOLDER = 'echo "Error: no test specified" && exit 1';
const RUNNER_KEYS = /^(jest|vitest|mocha|ava|tap|c8|nyc|jasmine)$/;
const TEST_SCRIPT = /^(pre|post)?test($|[:_-])/;
const TARGET_KEYS = /^(test|doctest|harness)$/;

const pick = (value: unknown, keys: RegExp) => Object.entries(fieldsOf(value)).filter(([key]) => keys.test(key));
const whole: Reader = (text) => [text];
const json = (read: (top: Fields) => unknown[]): Reader => (text) => read(fieldsOf(parseUserJson(text, "")));
const toml = (read: (top: Fields) => unknown[]): Reader => (text) => read(parseToml(text));

function cargoSettings(top: Fields): unknown[] {
  const targets = [top.lib, top.bin].flat().filter((target) => pick(target, TARGET_KEYS).length > 0);
  return [
    ...pick(top, /^test$/),
    ...pick(top.package, /^autotests$/),
    ...pick(top.profile, /^test$/),
    ...pick(top.workspace, /^default-members$/),
    ...targets,
  ];
}

const RUNNERS: readonly [name: RegExp, read: Reader][] = [
  [/(^|\/)(jest|vitest|playwright|cypress|ava|karma|wdio)(\.[\w-]+)*\.(conf|config|setup|workspace)\.[\w.]+$/i, whole],
  [/(^|\/)(\.(mocharc|nycrc|c8rc|taprc)(\.\w+)?|jasmine(-browser)?\.(json|[cm]?js)|go\.work|nextest\.toml)$/i, whole],
  [/(^|\/)vite\.config\.\w+$/i, (text) => /\btest["']?\s*[:,]/.test(text) ? [text] : []],
  [
    /(^|\/)package\.json$/i,
    json((top) => [
      ...pick(top, RUNNER_KEYS),
      ...pick(top.scripts, TEST_SCRIPT).filter(([, script]) => script !== NPM_PLACEHOLDER),
    ]),
  ],
  [/(^|\/)deno\.jsonc?$/i, json((top) => [...pick(top, /^test$/), ...pick(top.tasks, TEST_SCRIPT)])],
  [/(^|\/)bunfig\.toml$/i, toml((top) => pick(top, /^test$/))],
  [/(^|\/)Cargo\.toml$/i, toml(cargoSettings)],
  [
    /(^|\/)\.cargo\/config(\.toml)?$/i,
    toml((top) => [
      ...pick(top.target, /^/).filter(([, target]) => "runner" in fieldsOf(target)),
      ...pick(top.alias, /^(t$|test|nextest)/),
      ...pick(top.profile, /^test$/),
    ]),
  ],
  // TestMain decides whether a package's tests run at all. gofmt puts its closing brace in the first column.
  [/_test\.go$/i, (text) => /^func\s+TestMain\s*\([^]*?(^\}|$(?![^]))/m.exec(text)?.slice(0, 1) ?? []],
];

function iniSections(text: string): unknown[] {
  return text.split(/^(?=\[)/m).filter((section) => /^\[\s*(tool:)?pytest\s*\]/i.test(section))
    .map((section) => section.trim());
}

const PYTEST: readonly [name: RegExp, read: Reader][] = [
  [/(^|\/)pyproject\.toml$/i, toml((top) => pick(top.tool, /^pytest$/))],
  [/(^|\/)(setup\.cfg|tox\.ini)$/i, iniSections],
];

export const mayConfigureRunner = (path: string) => RUNNERS.some(([name]) => name.test(path));
export const mayConfigurePytest = (path: string) => PYTEST.some(([name]) => name.test(path));

/** Undefined where there are none. A file that cannot be read counts whole. */
export function testSettings(path: string, text: string): string | undefined {
  const read = [...RUNNERS, ...PYTEST].find(([name]) => name.test(path))?.[1];
  try {
    const settings = read?.(text) ?? [];
    return settings.length > 0 ? JSON.stringify(settings) : undefined;
  } catch {
    return text;
  }
}
