// The conventions by which hosts scope an instruction file. Several hosts share one, so a host only names its format
// beside its places. Hosts read the frontmatter's values line by line, whether or not they are YAML.
import { type HostFrontmatter, normalizeText, readHostFrontmatter } from "../parse/frontmatter.ts";
import { matchesGlob } from "../parse/glob/glob.ts";
import { CLAUDE_CODE } from "./claude_code/places.ts";
import { COPILOT } from "./copilot/places.ts";
import { CURSOR } from "./cursor/places.ts";
import type { HostPlaces, RuleFormatName } from "./host.ts";
import { HOSTS } from "./hosts.ts";
import { KIRO } from "./kiro/places.ts";
import { AGENTS_MD, placePattern } from "./places.ts";

export interface HostRule extends Pick<HostFrontmatter, "keys" | "writtenValues" | "body"> {
  /** Why the host may not see this frontmatter. */
  oddity?: string;
}

const HOST_KEYS = /^(globs|paths|applyTo|alwaysApply|inclusion|fileMatchPattern|trigger|description|excludeAgent)$/;

export function readHostRule(text: string): HostRule {
  const frontmatter = readHostFrontmatter(text);
  if (frontmatter.endsClearly) {
    return { ...frontmatter, oddity: frontmatter.above.trim() ? "has text above its frontmatter" : undefined };
  }
  // Without a key of a host, the `---` at the top is a horizontal rule.
  return Object.keys(frontmatter.keys).some((key) => HOST_KEYS.test(key))
    ? { ...frontmatter, oddity: "never closes its frontmatter" }
    : { keys: {}, writtenValues: () => [], body: normalizeText(text) };
}

export function writtenText(rule: HostRule, key: string): string {
  return rule.writtenValues(key).join(" ").replace(/^(["'])(.*)\1$/s, "$2");
}

/** The first word, so that a comment after it does no harm. */
function wordOf(rule: HostRule, key: string): string {
  return /\w[\w-]*/.exec(writtenText(rule, key))?.[0].toLowerCase() ?? "";
}

function splitOutsideBraces(text: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth += character === "{" ? 1 : character === "}" ? -1 : 0;
    if (character === "," && depth <= 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
}

/** From a list, a comma string or any mix of the two. */
function globsOf(rule: HostRule, key: string): string[] {
  const written = rule.writtenValues(key).map((line) => line.replace(/\s+#.*/, "")).join(",");
  const items = /^\[.*\]$/s.test(written) ? written.slice(1, -1) : written;
  return splitOutsideBraces(items).map((glob) => glob.replace(/^[\s"']+|[\s"']+$/g, "").replace(/,\s+/g, ","))
    .filter(Boolean);
}

export interface Activation {
  /** `request`: when a person or the model asks for it. `review`: never for an agent that edits. */
  when: "always" | "request" | "review" | string[];
  /** Something in the keys that the author may not have meant. */
  doubt?: string;
}

export interface RuleFormat {
  name: RuleFormatName;
  /** Loaded for the whole folder that holds the place. */
  main?: RegExp;
  /** Loaded as its frontmatter says. Its globs are relative to the folder that holds the place. */
  scoped?: RegExp;
  activation?(header: HostRule): Activation;
  /** A glob without a slash names files at the top only. */
  anchorsNames?: boolean;
  /** `@path` brings in another file. */
  hasIncludes?: boolean;
}

function matching(globs: string[], otherwise: "always" | "request"): Activation {
  return { when: globs.length > 0 ? globs : otherwise };
}

function cursor(header: HostRule): Activation {
  const globs = globsOf(header, "globs");
  if (wordOf(header, "alwaysApply") !== "true") return matching(globs, "request");
  const isNarrow = globs.length > 0 && !globs.some((glob) => /^[*/]+$/.test(glob));
  return { when: "always", doubt: isNarrow ? "has both alwaysApply and globs, and is taken as always on" : undefined };
}

function copilot(header: HostRule): Activation {
  if (/(coding|cloud)-agent/.test(writtenText(header, "excludeAgent"))) return { when: "review" };
  return matching(globsOf(header, "applyTo"), "request");
}

function claude(header: HostRule): Activation {
  const paths = globsOf(header, "paths");
  const globs = globsOf(header, "globs");
  if (paths.length > 0 || globs.length === 0) return matching(paths, "always");
  return { when: globs, doubt: "is scoped by globs, a key that Claude Code ignores; the rule follows it" };
}

function kiro(header: HostRule): Activation {
  const inclusion = wordOf(header, "inclusion") || "always";
  if (inclusion !== "filematch") return { when: inclusion === "always" ? "always" : "request" };
  const globs = globsOf(header, "fileMatchPattern");
  const [first = "", second] = header.writtenValues("fileMatchPattern");
  const isCommaString = globs.length > 1 && !second && !first.startsWith("[");
  const doubt = isCommaString ? "has several globs in one string, which Kiro matches to nothing" : undefined;
  return { ...matching(globs, "request"), doubt };
}

function windsurf(header: HostRule): Activation {
  const trigger = wordOf(header, "trigger");
  if (trigger === "always_on") return { when: "always" };
  if (trigger && trigger !== "glob") return { when: "request" };
  return matching(globsOf(header, "globs"), trigger ? "request" : "always");
}

const quoted = JSON.stringify;

/** A file named `.local.md` is one person's own. */
function placesIn(name: RuleFormatName, kind: "main" | "scoped"): string[] {
  return HOSTS.flatMap(({ files }) => files.instructions ?? []).filter(({ format }) => format === name)
    .flatMap((places) => places[kind] ?? []).filter((place) => !place.endsWith(".local.md"));
}

function formatNamed(name: RuleFormatName, traits: Partial<RuleFormat>): RuleFormat {
  const pattern = (places: string[]) => places.length > 0 ? placePattern(places) : undefined;
  return { name, main: pattern(placesIn(name, "main")), scoped: pattern(placesIn(name, "scoped")), ...traits };
}

/** Of two copies of one text, the earlier format's is imported. */
export const RULE_FORMATS: Record<RuleFormatName, RuleFormat> = {
  "agents-md": formatNamed("agents-md", {
    // Zed reads a `.rules` at the top.
    main: new RegExp(`${placePattern([AGENTS_MD, ...placesIn("agents-md", "main")]).source}|^\\.rules$`),
    hasIncludes: true,
  }),
  "claude": formatNamed("claude", { activation: claude, hasIncludes: true }),
  "cursor": formatNamed("cursor", { activation: cursor }),
  "copilot": formatNamed("copilot", { activation: copilot }),
  "kiro": formatNamed("kiro", { activation: kiro, anchorsNames: true }),
  "windsurf": formatNamed("windsurf", { activation: windsurf }),
};

export function formatOf(path: string): RuleFormat | undefined {
  const formats = Object.values(RULE_FORMATS);
  return formats.find(({ scoped }) => scoped?.test(path)) ?? formats.find(({ main }) => main?.test(path));
}

/** A glob and a path, each split at its slashes. In a host's globs `*` stops at one. */
export function matchesParts([part, ...parts]: string[], names: string[]): boolean {
  if (part === undefined) return names.length === 0;
  if (part === "**") return names.some((_, at) => parts.length === 0 || matchesParts(parts, names.slice(at)));
  return names[0] !== undefined && matchesGlob(part, names[0]) && matchesParts(parts, names.slice(1));
}

/** Whether a host loads a scoped file with this text, once the agent has worked on `paths` below its folder. */
export function isActive(name: RuleFormatName, text: string, paths: string[]): boolean {
  const { activation, anchorsNames } = RULE_FORMATS[name];
  const header = readHostRule(text);
  if (!activation || header.oddity) return false;
  const { when, doubt } = activation(header);
  if (!Array.isArray(when)) return when === "always";
  if (doubt || when.some((glob) => glob.startsWith("!"))) return false;
  const globs = when.map((glob) => glob.includes("/") || anchorsNames ? glob.replace(/^\.?\//, "") : `**/${glob}`);
  return globs.some((glob) => paths.some((path) => matchesParts(glob.split("/"), path.split("/"))));
}

export interface NativeFormat {
  folder: string;
  extension: string;
  /** Without `globs` the rule is always on. */
  header(globs: string[] | undefined, description: string): string[];
}

function writtenFor({ files }: HostPlaces, header: NativeFormat["header"]): NativeFormat {
  const [folder = "", extension = ""] = files.instructions?.[0]?.scoped?.[0]?.split("/**") ?? [];
  return { folder, extension, header };
}

/** The formats that a rule can be exported in. */
export const NATIVE_FORMATS = {
  // Cursor may take quotes for part of a glob.
  cursor: writtenFor(
    CURSOR,
    (globs, about) => [`description: ${about}`, `globs: ${globs ?? ""}`.trim(), `alwaysApply: ${!globs}`],
  ),
  copilot: writtenFor(COPILOT, (globs, about) => [`description: ${about}`, `applyTo: ${quoted(`${globs ?? "**"}`)}`]),
  claude: writtenFor(CLAUDE_CODE, (globs) => globs ? ["paths:", ...globs.map((glob) => `  - ${quoted(glob)}`)] : []),
  kiro: writtenFor(
    KIRO,
    (globs) => globs ? ["inclusion: fileMatch", `fileMatchPattern: ${quoted(globs)}`] : ["inclusion: always"],
  ),
};
