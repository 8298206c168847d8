// Reads the text of `.aegis/config.json`. A wrong value costs only itself: it keeps its default, and is reported.
import * as z from "zod/mini";
import { type Config, DEFAULT_CONFIG, LEVELS, MAX_CONFIG_CHARACTERS } from "../../repo/config.ts";
import { type Finding, problemAt } from "../../repo/finding.ts";
import { CONFIG_PATH } from "../../repo/stored_files.ts";
import { JsonSyntaxError, type ParsedJson, parseJsonFile } from "../../system/json.ts";
import {
  closedMap,
  describePath,
  flag,
  jsonSchemaOf,
  key,
  type KeyIssue,
  type KeyPath,
  loadValidKeys,
  oneOf,
  optional,
  someOf,
} from "../../system/schema.ts";
import { fieldsOf, isRecord } from "../../system/shape.ts";
import { nearest } from "../../system/spelling.ts";

const VERSION_FORM = /^\s*(?:>=|\^|~)?\s*v?(\d+(?:\.\d+){0,2})\s*$/;
const COUNT_HELP = "Write a whole number above 0.";
const AMOUNT_HELP = "Write a number above 0.";
const VERSION_HELP = 'Write a version, such as ">=5.1".';

const count = z.int(COUNT_HELP).check(z.positive(COUNT_HELP));
const amount = z.number(AMOUNT_HELP).check(z.positive(AMOUNT_HELP));
const version = z.union([z.string(), z.number()], VERSION_HELP)
  .check(z.refine((written) => VERSION_FORM.test(String(written)), VERSION_HELP));
const unused = key(z.unknown(), "Accepted for older files, and has no effect.");

/** An unknown key is only a warning here, but an editor should mark it. */
function section<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.object(shape, "Write an object.").check(z.meta({ additionalProperties: false }));
}

const JIT = section({
  max_tokens: key(count, `The size of one scan's guidance. Default: ${DEFAULT_CONFIG.jit.maxTokens}.`),
  max_rules: key(count, "How many rules one scan serves with their text. Default: all that fit."),
  max_mandatory: key(count, "How many of them may be mandatory. Default: all that fit."),
  scan_window_s: key(
    count,
    `For how many seconds a rule that was shown counts as seen. Default: ${DEFAULT_CONFIG.jit.scanWindowSeconds}.`,
  ),
});

const EXPIRY = section({
  half_life_sessions: key(
    amount,
    `The sessions in which evidence halves. Default: ${DEFAULT_CONFIG.expiry.halfLifeSessions}.`,
  ),
  epsilon: key(amount, `The weight below which a trap counts as unused. Default: ${DEFAULT_CONFIG.expiry.epsilon}.`),
  days: unused,
  per_type: unused,
});

const levels = z.record(z.string(), oneOf(LEVELS), 'Write an object, as in {"test_deleted": "error"}.');

const OVERRIDE_HELP = 'Write a list, as in [{"paths": ["scripts/**"], "checks": {"security": "warning"}}].';
const override = closedMap({ paths: someOf(z.string(OVERRIDE_HELP), OVERRIDE_HELP), checks: levels }, OVERRIDE_HELP);

const CONFIG_SCHEMA = section({
  $schema: z.optional(z.unknown()),
  v: z.optional(z.literal(1, 'This Aegis reads version 1 of the config. Update Aegis, or write "v": 1.')),
  checks: optional(
    levels,
    "The level of a built-in check, an audit detector or a shell guard, by its id.",
  ),
  overrides: optional(
    z.array(override, OVERRIDE_HELP),
    "Levels of built-in checks for some paths only. The last wins.",
  ),
  observe: key(flag(), "Report everything, and block nothing."),
  weaken_by_trailer: key(flag(), "Let an Aegis-Weaken trailer approve a weakening, where no signer is listed."),
  requires: key(version, 'The oldest Aegis that knows these rules, such as ">=5.1".'),
  jit: optional(JIT, "How much one scan serves."),
  expiry: optional(EXPIRY, "How a rule's evidence fades."),
  hosts: unused,
  ast: unused,
});

export function configJsonSchema(): object {
  return jsonSchemaOf(CONFIG_SCHEMA, { title: "Aegis config", description: `A project's ${CONFIG_PATH}.` });
}

function toConfig(
  { checks, overrides, observe, weaken_by_trailer, requires, jit, expiry }: z.output<typeof CONFIG_SCHEMA>,
): Config {
  return {
    checks: checks ?? {},
    ...overrides?.length ? { overrides } : {},
    observe: observe ?? DEFAULT_CONFIG.observe,
    weakenByTrailer: weaken_by_trailer ?? DEFAULT_CONFIG.weakenByTrailer,
    requires: VERSION_FORM.exec(String(requires))?.[1] ?? DEFAULT_CONFIG.requires,
    jit: {
      maxTokens: jit?.max_tokens ?? DEFAULT_CONFIG.jit.maxTokens,
      ...jit?.max_rules && { maxRules: jit.max_rules },
      ...jit?.max_mandatory && { maxMandatory: jit.max_mandatory },
      scanWindowSeconds: jit?.scan_window_s ?? DEFAULT_CONFIG.jit.scanWindowSeconds,
    },
    expiry: {
      halfLifeSessions: expiry?.half_life_sessions ?? DEFAULT_CONFIG.expiry.halfLifeSessions,
      epsilon: expiry?.epsilon ?? DEFAULT_CONFIG.expiry.epsilon,
    },
  };
}

function unknownKeys(written: unknown, { shape }: z.ZodMiniObject, parent: KeyPath): KeyIssue[] {
  const known = Object.keys(shape);
  return Object.keys(fieldsOf(written)).filter((name) => !known.includes(name)).map((name) => {
    const at = [...parent, name];
    const meant = nearest(name, known.filter((other) => shape[other] !== unused));
    const help = meant ? `Did you mean "${meant}"?` : "Remove it. Commands belong in ~/.aegis/config.json.";
    return { at, message: `Unknown setting "${describePath(at)}" has no effect`, help };
  });
}

function keysWithoutEffect(keys: Record<string, unknown>): KeyIssue[] {
  const message = '"ast.packaged_drivers" is no longer needed: every grammar is built in';
  return [
    ...unknownKeys(keys, CONFIG_SCHEMA, []),
    ...unknownKeys(keys.jit, JIT, ["jit"]),
    ...unknownKeys(keys.expiry, EXPIRY, ["expiry"]),
    ..."packaged_drivers" in fieldsOf(keys.ast)
      ? [{ at: ["ast", "packaged_drivers"], message, help: "Remove it." }]
      : [],
  ];
}

interface ParsedConfig {
  config: Config;
  problems: Finding[];
}

function unreadable(message: string, help: string, line = 1): ParsedConfig {
  const problem = problemAt({ severity: "error", check: "config", path: CONFIG_PATH, line, message, help });
  return { config: DEFAULT_CONFIG, problems: [problem] };
}

function readSettings({ value, lineOf }: ParsedJson): ParsedConfig {
  if (!isRecord(value)) return unreadable("The config is not an object", 'Write one, as in {"v": 1}.', lineOf([]));
  const { valid, issues } = loadValidKeys(CONFIG_SCHEMA, value, 2);
  const reported = (severity: "error" | "warning") => ({ at, message, help }: KeyIssue): Finding => (
    problemAt({ severity, check: "config", path: CONFIG_PATH, line: lineOf(at), message, help })
  );
  const problems = [...keysWithoutEffect(value).map(reported("warning")), ...issues.map(reported("error"))];
  return { config: toConfig(valid), problems };
}

export function parseConfig(text: string | undefined): ParsedConfig {
  if (!text?.trim()) return { config: DEFAULT_CONFIG, problems: [] };
  if (text.length > MAX_CONFIG_CHARACTERS) return unreadable("The config is over 64 KiB", "Shorten it.");
  try {
    return readSettings(parseJsonFile(text, CONFIG_PATH));
  } catch (error) {
    if (error instanceof JsonSyntaxError) return unreadable(error.message, error.hint, error.position.line);
    throw error;
  }
}
