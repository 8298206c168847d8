// The marks in `.gitattributes` that call a file generated or vendored. They are read here, since git before 2.40
// cannot be asked about a commit's attributes.
import { matchesGlob } from "./glob/glob.ts";

export const MARKS = ["linguist-generated", "linguist-vendored"] as const;

export interface GeneratedMark {
  attribute: typeof MARKS[number];
  /** The attributes file. */
  path: string;
  pattern: string;
  /** False where the line takes the mark away. */
  isSet: boolean;
}

const LINE = /^\s*(?:"([^"\\]*)"|([^\s#!"]\S*))\s+(.*)/;

/** In the order of the file, in which a later line wins. */
export function parseMarks(path: string, text: string): GeneratedMark[] {
  return text.split("\n").flatMap((line) => {
    const [, quoted, bare, attributes = ""] = LINE.exec(line) ?? [];
    const pattern = quoted ?? bare;
    if (!pattern || pattern.startsWith("[attr]")) return [];
    return attributes.split(/\s+/).flatMap((written) => {
      const [, sign, name, value] = /^([-!]?)([\w-]+)(?:=(.*))?$/.exec(written) ?? [];
      const attribute = MARKS.find((one) => one === name);
      return attribute ? [{ attribute, path, pattern, isSet: !sign && value !== "false" }] : [];
    });
  });
}

/** Name by name, since git's `*` does not cross folders. */
function matchesNames(parts: string[], names: string[]): boolean {
  let reached = [0];
  for (const [index, part] of parts.entries()) {
    // A final `**` stands for what is inside a folder, so for one name at least.
    const least = (reached[0] ?? Infinity) + (index === parts.length - 1 ? 1 : 0);
    reached = part === "**"
      ? [...names.keys(), names.length].filter((count) => count >= least)
      : reached.filter((at) => at < names.length && matchesGlob(part, names[at] ?? "")).map((at) => at + 1);
  }
  return reached.includes(names.length);
}

function folderOf({ path }: GeneratedMark): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** Below its file's folder. To git a pattern that ends in a slash matches no file, and braces are no choice. */
function namesOf({ pattern }: GeneratedMark): string[] {
  if (/\/$|[{}]/.test(pattern)) return [];
  return (pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`).split("/");
}

/** The glob of each name in the paths that it marks. Empty where it marks none. */
export function markedNames(mark: GeneratedMark): string[] {
  const names = namesOf(mark);
  return names.length > 0 ? [...folderOf(mark).split("/").slice(0, -1), ...names] : [];
}

export function isMarkOf(mark: GeneratedMark, path: string): boolean {
  const folder = folderOf(mark);
  return path.startsWith(folder) && matchesNames(namesOf(mark), path.slice(folder.length).split("/"));
}
