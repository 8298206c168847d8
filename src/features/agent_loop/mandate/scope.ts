// Whether a path is the agent's to change: by its profile, by its own narrowing, and by its lane. The files that give
// it its authority never are.
import { matchesGlob } from "../../../parse/glob/glob.ts";
import { actionFinding, type Finding } from "../../../repo/finding.ts";
import { POLICY_PATH, policyPaths, shortName, userPath } from "../../../repo/stored_files.ts";
import { isSameProject, type Workspace, workspaceAround } from "../../../repo/workspace.ts";
import { realPath } from "../../../system/files.ts";
import { below, dirname } from "../../../system/paths.ts";
import { isInLane } from "../../lanes/lane.ts";
import { currentLeases } from "../../lanes/lease.ts";
import type { MandateState } from "../../policy/mandates/mandate.ts";
import type { Principal } from "../../policy/mandates/principal.ts";

/** What a policy refuses of an agent's action. */
export function policyFinding(parts: Pick<Finding, "rule" | "message" | "help"> & Partial<Finding>): Finding {
  return actionFinding({ check: "policy", built_in: true, ...parts });
}

/** The project's work tree that holds a real path, and the path within it. */
export function locate(principal: Principal, path: string): { workspace: Workspace; inside: string } | undefined {
  const around = workspaceAround(principal.mandate.env, dirname(path));
  const workspace = isSameProject(principal.workspace, around) ? around : principal.workspace;
  const inside = below(workspace.root, path);
  return inside === undefined ? undefined : { workspace, inside };
}

async function laneRefusal(
  { workspace, inside }: { workspace: Workspace; inside: string },
  principal: Principal,
): Promise<string | undefined> {
  const leases = workspace.repository ? await currentLeases(workspace.repository) : [];
  if (leases.length === 0) return undefined;
  const globs = leases.flatMap(({ paths }) => paths);
  if (isInLane(globs, inside)) return undefined;
  const { readTeam } = await import("../../lanes/team_file.ts");
  const commit = principal.ruleSet.base?.commit;
  if (commit && isInLane(readTeam(workspace, commit).shared, inside)) return undefined;
  return `the lane ${leases.map(({ lane }) => lane).join(", ")} covers only ${globs.join(", ")}`;
}

async function refusal(
  principal: Principal,
  { scopes }: Pick<MandateState, "scopes">,
  path: string,
): Promise<string | undefined> {
  const { authority } = principal;
  const place = locate(principal, path);
  const term = authority.refusesEdit(place?.inside);
  if (term) {
    const allowed = term.grant.paths?.join(", ") || "nothing";
    return `the profile "${authority.profile}" may edit only ${allowed} (${term.source})`;
  }
  const narrowed = scopes.find((globs) => !place || !globs.some((glob) => matchesGlob(glob, place.inside)));
  if (narrowed) return `this session narrowed itself to ${narrowed.join(", ")}`;
  return place && authority.guards("scope") ? await laneRefusal(place, principal) : undefined;
}

/** `paths` are real and absolute. */
export async function outOfScope(
  principal: Principal,
  state: Pick<MandateState, "scopes">,
  paths: string[],
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const path of new Set(paths)) {
    const reason = await refusal(principal, state, path);
    if (!reason) continue;
    findings.push(policyFinding({
      rule: "policy-scope",
      path: locate(principal, path)?.inside ?? path,
      message: `This is out of scope: ${reason}.`,
      help: "Leave it as it is, and tell the user what it needs. If you have changed it, `git restore FILE` puts " +
        "back the staged text; any other way back needs a person's approval.",
      fingerprint: shortName(`scope ${path}`),
    }));
  }
  return findings;
}

export interface TouchedFile {
  /** Real and absolute. */
  path: string;
  /** With all that it holds. */
  isRemoved?: boolean;
}

/** Changing a policy, a mandate or the user's settings would widen the agent's own authority. */
export function policyFileFindings({ workspace }: Principal, touches: TouchedFile[]): Finding[] {
  if (touches.length === 0) return [];
  // Case is ignored, since the file system may ignore it.
  const places = [
    ...policyPaths(workspace),
    ...[userPath(workspace.env), userPath(workspace.env, "mandates")].flatMap((folder) => folder ?? []),
  ].map((place) => realPath(place).toLowerCase());
  const isPolicyFile = (path: string, isRemoved?: boolean) =>
    path.endsWith(`/${POLICY_PATH}`) ||
    places.some((place) => below(place, path) !== undefined || (isRemoved && below(path, place) !== undefined));
  return touches.filter(({ path, isRemoved }) => isPolicyFile(path.toLowerCase(), isRemoved)).map(({ path }) =>
    policyFinding({
      rule: "policy-self",
      path,
      message: "An agent under a policy may not change a policy, a mandate or the user's settings.",
      help: "Tell the user what you need. They can edit it themselves.",
      isFinal: true,
    })
  );
}
