// Plans the move of a version 3 workspace's rules and settings. What cannot be carried over is left, and reported.
import { FrontmatterError } from "../../parse/lenient_yaml.ts";
import { visibleFiles } from "../../repo/git/listing.ts";
import { encodeLike } from "../../repo/plan/encoding.ts";
import { orWarn, placeInProject, type Plan } from "../../repo/plan/plan.ts";
import { planSetting, readSetting } from "../../repo/plan/settings.ts";
import { CONFIG_PATH, RULES_FOLDER, userPath } from "../../repo/stored_files.ts";
import type { Version } from "../../repo/tree.ts";
import { oldRulesOfPackages, type RuleMove, ruleMoves } from "../../repo/version_3.ts";
import { SOMA_RULE_FOLDERS, type Workspace } from "../../repo/workspace.ts";
import { parseRule, tryFrontmatter } from "../../rules/format/rule_text.ts";
import { CONF_FILES, migratedRuleText, settingsOfConf } from "../../rules/migrated.ts";
import { placeOfRule } from "../../rules/rule.ts";
import { lstat, realPath } from "../../system/files.ts";
import { dirname } from "../../system/paths.ts";
import { fieldsOf } from "../../system/shape.ts";

/** Nothing behind a link counts, since a clone could point one at any of the user's files. */
export function isPlainFile(root: string, name: string): boolean {
  const path = `${root}/${name}`;
  return lstat(path)?.isFile === true && realPath(dirname(path)) === dirname(path);
}

/** A file that cannot be read holds up no other. */
export function orLeave<T>(plan: Plan, name: string, step: () => T): T | undefined {
  try {
    return orWarn(plan, `${name} is left`, step);
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    plan.warn(`${name} is left: it cannot be read`, "Check its permissions, then migrate again.");
    return undefined;
  }
}

function leave(plan: Plan, { from, obstacle }: RuleMove): void {
  if (obstacle) plan.warn(`${from.path} is left: ${obstacle.message}`, obstacle.help);
}

function planRule(plan: Plan, workspace: Workspace, move: RuleMove): void {
  const { from: { path: from }, to = "", obstacle, rival } = move;
  const place = placeOfRule(to);
  if (!place || (obstacle && !rival)) return leave(plan, move);
  const source = placeInProject(workspace, from);
  const entry = plan.entry(source);
  if (entry?.kind !== "file") return;
  const before = plan.text(source) ?? "";
  const text = migratedRuleText(before, { type: place.type, isMoved: from !== to });
  const target = placeInProject(workspace, to);
  if (rival) {
    return rival === to && plan.text(target) === text ? plan.remove(source, `a copy of ${to}`) : leave(plan, move);
  }
  const bytes = text === before ? entry.bytes : encodeLike(entry.bytes, text, from);
  plan.put(target, { ...entry, bytes }, from === to ? "drop the old keys" : `from ${from}`);
  if (from !== to) plan.remove(source, `moved to ${to}`);
  for (const { severity, message, help } of parseRule(text, place).problems) {
    if (severity === "error") plan.warn(`${to} will fail every check until you correct it: ${message}`, help);
  }
}

/** Each folder further down that has old rules of its own. */
function reportPackages(plan: Plan, { repository, prefix }: Workspace): void {
  const pathspecs = ["--", ":(glob)**/.aegis/rules/**", ":(glob)**/.soma/**"];
  const paths = repository ? visibleFiles(repository, prefix, pathspecs) : [];
  for (const move of oldRulesOfPackages(paths.map((path) => ({ path, source: { text: "" } })))) leave(plan, move);
}

/** `files` are those of `filesOnDisk`. */
export function planRuleMigration(plan: Plan, workspace: Workspace, files: Version[]): void {
  for (const move of ruleMoves(files)) orLeave(plan, move.from.path, () => planRule(plan, workspace, move));
  for (const name of [".aegis", RULES_FOLDER, ".soma", ...SOMA_RULE_FOLDERS]) {
    if (!lstat(`${workspace.root}/${name}`)?.isSymlink) continue;
    plan.warn(`Any rules in ${name} are left: it is a link`, "Put the folder itself there, then migrate again.");
  }
  reportPackages(plan, workspace);
}

/** Only names are reported, since a value may be a credential. */
function removeUnlessLeft(plan: Plan, name: string, left: string[], purpose: string): void {
  if (left.length === 0) return plan.remove(`${plan.root}/${name}`, purpose);
  plan.inform(`${name} is no longer read. It is left, since these are not carried over: ${left.join(", ")}`);
}

function planConf(plan: Plan, workspace: Workspace, name: string): void {
  const { settings, others } = settingsOfConf(plan.text(`${workspace.root}/${name}`) ?? "");
  // Other programs have files of these names.
  if (settings.length + others.length === 0) return;
  for (const { name, keys, value } of settings) {
    const present = readSetting(plan, workspace, keys);
    if (present === undefined) planSetting(plan, workspace, { keys, value });
    else if (present !== value) others.push(`${name} (config.json sets it already)`);
  }
  removeUnlessLeft(plan, name, others, `replaced by ${CONFIG_PATH}`);
}

/** A slot may name a program, which only the user's own settings may do. Gives the names of those that still matter. */
function reportSlots(plan: Plan, slots: unknown): string[] {
  const all = Object.entries(fieldsOf(slots));
  const isDriver = ([name]: [string, unknown]) => name.startsWith("ast_driver_");
  const drivers = all.filter(isDriver);
  const others = all.filter((slot) => !isDriver(slot));
  if (drivers.length > 0) {
    plan.inform(`Dropped, since grammars are built in: ${drivers.map(([name]) => name).join(", ")}`);
  }
  if (others.length === 0) return [];
  plan.inform(
    "Slots are not read from a repository. Those that you still want belong in ~/.aegis/config.json",
    `"slots": ${JSON.stringify(Object.fromEntries(others))}`,
  );
  return others.map(([name]) => name);
}

function planYaml(plan: Plan, name: string): void {
  // These files are in the same dialect as a rule's frontmatter.
  const head = tryFrontmatter(`---\n${plan.text(`${plan.root}/${name}`)?.replace(/^---[ \t]*$/m, "")}\n---\n`);
  if (head instanceof FrontmatterError) {
    return plan.warn(`${name} is left: it is not valid YAML`, "Correct it, then migrate again.");
  }
  const { slots, ...others } = head?.keys ?? {};
  removeUnlessLeft(plan, name, [...reportSlots(plan, slots), ...Object.keys(others)], "no longer read");
}

/** What has a place in config.json goes there, and the rest is reported. */
export function planSettingsMigration(plan: Plan, workspace: Workspace): void {
  const { root } = workspace;
  const present = (names: string[]) => names.filter((name) => isPlainFile(root, name));
  for (const name of present(CONF_FILES)) orLeave(plan, name, () => planConf(plan, workspace, name));
  for (const name of present([".aegis/slots.yaml", ".aegis/config.yaml"])) {
    orLeave(plan, name, () => planYaml(plan, name));
  }
  const home = userPath(plan.env);
  for (const path of [`${root}/steering.conf`, `${root}/.aegis/steering.conf`, home && `${home}/slots.yaml`]) {
    if (path && lstat(path)) plan.inform(`${path} is no longer read, and is left as it is`);
  }
}
