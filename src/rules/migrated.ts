// What a migration makes of a version 3 workspace's rules and settings. `aegis migrate` writes these texts, and a base
// that has yet to migrate is read through them, so that the migration is judged like any other change.
// It loads the parsers: import it lazily.
import { splitFrontmatter } from "../parse/frontmatter.ts";
import { FrontmatterError } from "../parse/lenient_yaml.ts";
import { readTexts } from "../repo/content.ts";
import { withSetting } from "../repo/plan/settings.ts";
import { CONFIG_PATH } from "../repo/stored_files.ts";
import type { Tree, Version } from "../repo/tree.ts";
import { isOldType, ruleMoves, successorOf } from "../repo/version_3.ts";
import { fieldsOf, isRecord, tryParseJson, valueAt } from "../system/shape.ts";
import { Lines } from "../system/text.ts";
import { withoutCounters } from "./format/mistakes.ts";
import { tryFrontmatter } from "./format/rule_text.ts";
import { placeOfRule, type RuleType, typeOfFolder } from "./rule.ts";

export const CONF_FILES = ["aegis.conf", ".aegis/aegis.conf", "soma.conf", ".soma/soma.conf"];

const KEY = /^["']?([\w-]+)["']?[ \t]*:/;

/** Each key with the lines of its value. Comments and blank lines between keys are entries of their own. */
function entriesOf(head: string): string[] {
  return head.match(/.*\r?\n(?:(?:#.*\r?\n|\r?\n)*[ \t-].*\r?\n)*/g) ?? [];
}

/** Keeps a comment that follows the value. */
function withValue(entry: string, value: string): string {
  return entry.replace(/:[ \t]*[^\s#]*/, `: ${value}`);
}

/** Line by line, so that every other byte stays. With `isMoved`, the rule also gets what its new folder demands. */
export function migratedRuleText(text: string, { type, isMoved }: { type: RuleType; isMoved: boolean }): string {
  const parsed = tryFrontmatter(text);
  const split = splitFrontmatter(text);
  if (!parsed || parsed instanceof FrontmatterError || !split) return text;
  const lines = new Lines(text);
  const start = lines.startOf(split.line + 1);
  const end = lines.startOf(split.line + 1 + split.lines.length);
  const lineEnd = /\r?\n$/.exec(text.slice(0, start))?.[0];
  const written = entriesOf(text.slice(start, end));
  if (!lineEnd || written.join("").length !== end - start) return text;
  const { keys } = parsed;
  const kept = withoutCounters(keys);
  const weight = "impact_weight" in keys ? undefined : fieldsOf(keys.fitness).impact_weight;
  const mustGate = isMoved && (type === "invariant" || type === "gate");
  const entries = written.map((entry) => {
    const key = KEY.exec(entry)?.[1];
    if (key === undefined || !(key in keys)) return entry;
    if (key === "fitness" && typeof weight === "number") return `impact_weight: ${weight}${lineEnd}`;
    if (!(key in kept)) return "";
    if (key === "type" && keys.type !== type && (isMoved || isOldType(keys.type))) return withValue(entry, type);
    return key === "enforcement" && mustGate && keys.enforcement !== "gate" ? withValue(entry, "gate") : entry;
  });
  if (mustGate && !("enforcement" in keys)) entries.push(`enforcement: gate${lineEnd}`);
  return text.slice(0, start) + entries.join("") + text.slice(end);
}

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*["']?([^"'#\r\n]*)/gm;

function settingFor(key: string): string[] | undefined {
  if (key === "MAX_JIT_TOKENS") return ["jit", "max_tokens"];
  if (key === "RULE_EXPIRY_DAYS") return ["expiry", "days"];
  const type = typeOfFolder(successorOf(/^RULE_EXPIRY_(\w+)$/.exec(key)?.[1]?.toLowerCase() ?? ""));
  return type && ["expiry", "per_type", type];
}

/** The values of a conf file that have a place in config.json, and the names of the others. */
export function settingsOfConf(conf: string) {
  const settings: { name: string; keys: string[]; value: number }[] = [];
  const others: string[] = [];
  for (const [name, text] of new Map([...conf.matchAll(ASSIGNMENT)].map(([, name = "", text]) => [name, text]))) {
    const keys = settingFor(name);
    const value = Number(text);
    if (!keys) others.push(name);
    else if (!Number.isInteger(value) || value <= 0) others.push(`${name} (not a whole number above 0)`);
    else settings.push({ name, keys, value });
  }
  return { settings, others };
}

function migratedConfig(tree: Tree): Version {
  let text = tree.read(CONFIG_PATH)?.trim() || '{ "v": 1 }';
  const confs = CONF_FILES.filter((name) => tree.version(name)?.source).map((name) => tree.read(name) ?? "");
  for (const { keys, value } of confs.flatMap((conf) => settingsOfConf(conf).settings)) {
    const config = tryParseJson(text);
    const parents = keys.map((_, depth) => valueAt(config, keys.slice(0, depth)));
    const isFree = isRecord(config) && parents.every((parent) => parent === undefined || isRecord(parent));
    if (isFree && valueAt(config, keys) === undefined) text = withSetting(text, keys, value);
  }
  return { path: CONFIG_PATH, source: { text } };
}

/** The tree as `aegis migrate` would leave its rules and settings. `files` are those of `filesInTree`. */
export async function migratedTree(tree: Tree, files: Version[]): Promise<Tree> {
  const moves = ruleMoves(files).filter(({ obstacle }) => !obstacle);
  const texts = await readTexts(tree.workspace, moves.map(({ from }) => from));
  const rules = moves.map(({ from, to: path = from.path }): Version => {
    const text = texts.get(from);
    const type = placeOfRule(path)?.type;
    // The loader says what is wrong with one that cannot be read.
    if (text === undefined || !type) return { ...from, path };
    return { path, source: { text: migratedRuleText(text, { type, isMoved: from.path !== path }) } };
  });
  return tree.overlaid([...rules, migratedConfig(tree)], moves.map(({ from }) => from.path));
}
