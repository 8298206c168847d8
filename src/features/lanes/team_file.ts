// `.aegis/team.json`: the planned lanes, and the paths that every lane may change.
import * as z from "zod/mini";
import { blobText, tryGit } from "../../repo/git/run.ts";
import { TEAM_PATH } from "../../repo/stored_files.ts";
import { repositoryOf, type Workspace } from "../../repo/workspace.ts";
import { UserError } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { parseJsonFile } from "../../system/json.ts";
import { closedMap, loadValidFile } from "../../system/schema.ts";
import { isGlobList, requireLaneName } from "./lane.ts";

export interface Team {
  shared: string[];
  lanes: Map<string, string[]>;
}

const TEAM_HELP = 'Write it as {"v": 1, "shared": ["CHANGELOG.md"], "lanes": {"api": ["src/api/**"]}}.';
const GLOBS_HELP = 'Write a list of globs that stay inside the workspace, as in ["src/api/**"].';

const globs = z.array(z.string(GLOBS_HELP), GLOBS_HELP).check(z.refine(isGlobList, GLOBS_HELP));

const TEAM_SCHEMA = closedMap({
  v: z.literal(1, 'Write "v": 1, or update Aegis.'),
  shared: z.optional(globs),
  lanes: z.optional(z.record(z.string(), globs.check(z.minLength(1, GLOBS_HELP)), TEAM_HELP)),
}, TEAM_HELP);

/** With no file, no lane is planned and nothing is shared. */
export function parseTeam(text: string | undefined): Team {
  if (text === undefined) return { shared: [], lanes: new Map() };
  const file = parseJsonFile(text, TEAM_PATH);
  const { shared = [], lanes = {} } = loadValidFile(TEAM_SCHEMA, file, { what: "valid", reason: "bad_team_file" });
  return { shared, lanes: new Map(Object.entries(lanes).map(([name, paths]) => [requireLaneName(name), paths])) };
}

function committedText(workspace: Workspace, commit: string): string | undefined {
  const repository = repositoryOf(workspace);
  const oid = tryGit(repository, ["rev-parse", "--quiet", "--verify", `${commit}:${workspace.prefix}${TEAM_PATH}`]);
  return oid && blobText(repository, oid.trim());
}

/** From the work tree, unless a commit is given. */
export function readTeam(workspace: Workspace, commit?: string): Team {
  const text = commit ? committedText(workspace, commit) : readText(`${workspace.root}/${TEAM_PATH}`);
  return parseTeam(text);
}

export function plannedPaths({ lanes }: Team, lane: string, hint: string): string[] {
  const paths = lanes.get(lane);
  if (paths) return paths;
  const known = lanes.size > 0 ? ` (it has ${[...lanes.keys()].join(", ")})` : "";
  throw new UserError(`${TEAM_PATH} gives no paths for the lane "${lane}"${known}`, { reason: "unknown_lane", hint });
}
