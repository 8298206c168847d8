// A lane is a named set of paths in which one agent works while others work beside it. `.aegis/team.json` plans lanes,
// a lease (`lease.ts`) holds one for a time, and `check.ts` keeps a branch inside its lane. Matching and overlap read a
// lane's globs through one function, so that they cannot disagree.
import { matchesGlob } from "../../parse/glob/glob.ts";
import { coversAll, lostPath } from "../../parse/glob/glob_sets.ts";
import { normalizeGlob } from "../../parse/glob/glob_syntax.ts";
import { UserError } from "../../system/errors.ts";

/** With a folder in front, no glob is tried on a path's last part alone: `README.md` is the one at the root. */
const ROOT = "root/";

/** Two spellings of a name are one file on macOS and Windows. */
function folded(path: string): string {
  return ROOT + path.normalize("NFC").toLowerCase();
}

function anchored(glob: string): string {
  return folded(normalizeGlob(glob)).replace(/\/$/, "/**");
}

export function isInLane(globs: string[], path: string): boolean {
  return globs.some((glob) => matchesGlob(anchored(glob), folded(path)));
}

/** A path that both lanes hold. Undefined when there is none, and "" when that cannot be ruled out. */
export function commonPath(ours: string[], theirs: string[]): string | undefined {
  const include = ours.map(anchored);
  return lostPath({ include }, { include, exclude: theirs.map(anchored) })?.slice(ROOT.length);
}

/** Whether `bounds` provably hold every path that `glob` does. */
export function isWithinLane(glob: string, bounds: string[]): boolean {
  return coversAll([anchored(glob)], bounds.map(anchored));
}

/** These decide what every lane may do. */
export function isReserved(path: string): boolean {
  return isInLane(["**/.aegis/**", ".github/workflows/**"], path);
}

export function isGlobList(value: unknown): value is string[] {
  const staysInside = (glob: string) => glob.trim() !== "" && !normalizeGlob(glob).split("/").includes("..");
  return Array.isArray(value) && value.every((glob) => typeof glob === "string" && staysInside(glob));
}

export function requireGlobs(globs: string[]): string[] {
  if (isGlobList(globs)) return [...new Set(globs)];
  throw new UserError("A lane's glob is empty or has `..` in it", {
    hint: "Write it from the workspace's root, such as 'src/api/**'.",
  });
}

export function requireLaneName(name: string): string {
  // The second pattern is what git refuses in the name of a ref.
  if (/^[a-z0-9][a-z0-9._-]{0,62}$/.test(name) && !/\.\.|\.(lock)?$/.test(name)) return name;
  throw new UserError(`"${name}" cannot name a lane`, {
    reason: "bad_lane",
    hint: "Use up to 63 lower-case letters, digits, `-`, `_` and single dots, with no `.` or `.lock` at the end.",
  });
}
