// Which workspace a call is about. One server outlives many projects, so this is decided for each call.
import type { Server } from "@modelcontextprotocol/sdk/server";
import * as z from "zod/mini";
import { HOSTS, projectVariables } from "../hosts/hosts.ts";
import { registeredRoots } from "../repo/registry.ts";
import {
  canBeWorkspace,
  chooseWorkspace,
  conflicts,
  judgingWorkspace,
  pathInWorkspace,
  pinnedWorkspace,
  type Workspace,
  workspaceAround,
} from "../repo/workspace.ts";
import type { Environment } from "../system/environment.ts";
import { UserError } from "../system/errors.ts";
import { lstat, realPath, stat } from "../system/files.ts";
import { ancestors, below, dirname, fromFileUrl, isAbsolute, resolve } from "../system/paths.ts";
import { RootsListChangedNotificationSchema } from "./protocol.ts";

const WAIT_MS = 2000;

/** The SDK's own schema refuses the whole list over one root that is not a file. */
const ROOTS = z.object({ roots: z.array(z.object({ uri: z.string() })) });

/** The folders that the host says its agent works in. */
export class HostRoots {
  private listed: string[] = [];
  private asked: Promise<unknown> | undefined;

  /** `inputEnded` settles when no answer can come any more. */
  constructor(
    private readonly env: Environment,
    private readonly server: Server,
    private readonly inputEnded: Promise<void>,
  ) {
    server.setNotificationHandler(RootsListChangedNotificationSchema, () => {
      this.asked = undefined;
    });
  }

  /** One list for each source, the most specific source first. */
  async forCall(meta: Record<string, unknown> | undefined): Promise<string[][]> {
    if (this.server.getClientCapabilities()?.roots) await (this.asked ??= this.ask());
    const inCall = HOSTS.flatMap((host) => host.rootsInCall?.(meta ?? {}) ?? []);
    const inVariables = projectVariables().flatMap((name) => this.env.variable(name) || []);
    return [inCall, inVariables, this.listed];
  }

  /** A host that is slow to answer delays one call, and its answer serves the later ones. */
  private ask(): Promise<unknown> {
    const answered = this.server.request({ method: "roots/list" }, ROOTS).then(({ roots }) => {
      this.listed = roots.filter(({ uri }) => uri.startsWith("file:")).map(({ uri }) => fromFileUrl(uri));
    }).catch(() => {}); // the other sources still find the workspace
    return Promise.race([answered, this.inputEnded, new Promise((resolve) => setTimeout(resolve, WAIT_MS))]);
  }
}

export interface CallPlace {
  workspace: Workspace;
  /** The call's files, as absolute paths. */
  paths: string[];
}

export interface Clues {
  /** The server's `--workspace`. */
  named: string | undefined;
  /** One list of folders for each source, the most specific source first. */
  hostRoots: string[][];
  files: string[];
  /** The root of the workspace that the last call was about, unless the host has moved since. */
  previous: string | undefined;
}

/** The clues disagree. Serving one project's rules for another's files would be worse than serving none. */
export class AmbiguousWorkspace extends UserError {
  constructor(message: string, help: { reason: string; hint: string }, readonly roots: Record<string, unknown>) {
    super(message, help);
  }
}

function rootsOf(workspaces: Workspace[]): string[] {
  return [...new Set(workspaces.map(({ root }) => root))];
}

function governedAround(env: Environment, folders: string[]): Workspace[] {
  return folders.map((folder) => workspaceAround(env, folder)).filter(({ isGoverned }) => isGoverned);
}

function theOnly(candidates: Workspace[], reason: string): Workspace | undefined {
  const roots = rootsOf(candidates);
  if (roots.length <= 1) return candidates[0];
  const hint = "Name files of one project at a time, by their absolute paths.";
  throw new AmbiguousWorkspace(`This call could be about ${roots.join(" or ")}`, { reason, hint }, {
    candidates: roots,
  });
}

/** The workspace that holds these absolute paths: for each, the innermost. */
function holding(candidates: Workspace[], paths: string[]): Workspace | undefined {
  const innermostFirst = candidates.toSorted((a, b) => b.root.length - a.root.length);
  const owners = paths.flatMap((path) =>
    innermostFirst.find((workspace) => pathInWorkspace(workspace, path, workspace.root) !== undefined) ?? []
  );
  return theOnly(owners, "files_span_workspaces");
}

function havingAnyOf(candidates: Workspace[], files: string[]): Workspace[] {
  return candidates.filter(({ root }) => files.some((file) => !isAbsolute(file) && lstat(resolve(root, file))));
}

/**
 * The workspaces around `folders` that the host's own roots lead to: one below a root, such as a submodule, or a
 * linked work tree, to which an agent may move while its host still names the first.
 */
function withinReach(env: Environment, folders: string[], hostFolders: string[]): Workspace[] {
  const shared = governedAround(env, hostFolders).flatMap(({ repository }) => repository?.commonDir ?? []);
  return governedAround(env, [...new Set(folders)]).filter(({ root, repository }) =>
    hostFolders.some((folder) => below(folder, root)) || (repository && shared.includes(repository.commonDir))
  );
}

/** A relative path starts at the root, unless it makes more sense from the folder that the agent was started in. */
function locate(file: string, root: string, start: string): string {
  const inside = [root, start].map((folder) => resolve(folder, file)).filter((path) => below(root, path) !== undefined);
  const missingParts = (path: string) => ancestors(path).findIndex((part) => lstat(part));
  return inside.sort((a, b) => missingParts(a) - missingParts(b))[0] ?? resolve(root, file);
}

function fromPin(env: Environment, hostFolders: string[]): Workspace | undefined {
  const pinned = pinnedWorkspace(env);
  const hosts = hostFolders.map((folder) => workspaceAround(env, folder));
  if (!pinned || hosts.length === 0 || !hosts.every((host) => conflicts(pinned, host))) return pinned;
  throw new AmbiguousWorkspace(
    `AEGIS_WORKSPACE names ${pinned.root}, but the host works in ${rootsOf(hosts).join(" and ")}`,
    {
      reason: "pin_conflicts_with_host_root",
      hint: "Remove AEGIS_WORKSPACE from this server's entry in the host's config, or open that project.",
    },
    { pin: pinned.root, host_roots: rootsOf(hosts) },
  );
}

function fromHost(env: Environment, { hostRoots, files, previous }: Clues, start: string): Workspace | undefined {
  const sources = hostRoots.map((folders) => governedAround(env, folders));
  const candidates = sources.find((workspaces) => workspaces.length > 0) ?? [];
  // Among several projects, a relative path says nothing by itself.
  const located = files.filter((file) => isAbsolute(file) || rootsOf(candidates).length <= 1)
    .map((file) => candidates[0] ? locate(file, candidates[0].root, start) : resolve(start, file));
  const paths = files.length === 0 && previous ? [previous] : located;
  const folders = paths.map((path) => lstat(path)?.isDirectory ? path : dirname(path));
  const owner = holding([...sources.flat(), ...withinReach(env, folders, hostRoots.flat())], paths);
  if (owner) return owner;
  const likely = havingAnyOf(candidates, files);
  return theOnly(likely.length > 0 ? likely : candidates, "ambiguous_host_roots");
}

function fromRegistry(env: Environment, { files, previous }: Clues, start: string): Workspace | undefined {
  const here = workspaceAround(env, start);
  const registered = governedAround(env, registeredRoots(env));
  const paths = files.map((file) => resolve(start, file));
  const owner = holding(here.isGoverned ? [here, ...registered] : registered, paths);
  if (owner || here.isGoverned || here.repository) return owner;
  // The server was started outside any project, as desktop hosts do.
  if (files.length === 0) return registered.find(({ root }) => root === previous);
  if (files.some((file) => lstat(resolve(start, file)))) return undefined;
  return theOnly(havingAnyOf(registered, files), "ambiguous_registry");
}

function usableFolders(env: Environment, folders: string[]): string[] {
  return folders.filter((folder) => isAbsolute(folder) && stat(folder)?.isDirectory).map(realPath)
    .filter((folder) => canBeWorkspace(env, folder));
}

export function placeOfCall(env: Environment, given: Clues): CallPlace {
  const clues = { ...given, hostRoots: given.hostRoots.map((folders) => usableFolders(env, folders)) };
  const hostFolders = clues.hostRoots.flat();
  const start = hostFolders[0] ?? realPath(env.cwd());
  const workspace = clues.named !== undefined
    ? chooseWorkspace(env, clues.named)
    : fromPin(env, hostFolders) ?? fromHost(env, clues, start) ?? fromRegistry(env, clues, start) ??
      workspaceAround(env, start);
  const paths = clues.files.map((file) => locate(file, workspace.root, start));
  return { workspace: judgingWorkspace(workspace), paths };
}
