// Which workspaces govern a folder, for an agent's hook. There may be several, since a submodule or a nested clone is
// still in the project around it. One counts if `.aegis/` is on disk, if its reviewed base has it, or if it
// counted earlier in the session.
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { realPath, stat } from "../system/files.ts";
import { ancestors, below, dirname, join } from "../system/paths.ts";
import { renewed, type Stamp } from "../system/stamps.ts";
import { readCache, writeCache } from "./cache.ts";
import { baseVariables } from "./ci_service.ts";
import type { Repository } from "./git/repository.ts";
import { canBeWorkspace, innermostWorkspace, isSameRepository, type Workspace, workspaceAt } from "./workspace.ts";

/** The outermost workspaces of a repository's base. */
interface BaseWorkspaces {
  prefixes: string[];
  /** What decided the base. */
  variables: string;
  stamps: Stamp[];
}

const BASE_WORKSPACES = "base-workspaces";

/** For the paths that one request names. */
const MAX_LOOKS = 2000;

const loadSigns = () => import("./workspace_signs.ts");

/** A real folder, and what the disk says of it. */
interface Level {
  folder: string;
  workspace: Workspace;
}

/** Most repositories lie in nothing, and every hook asks. */
function isInProject({ home }: Environment, folder: string): boolean {
  const holds = (one: string, name: string) => attempt(() => stat(join(one, name)));
  return ancestors(folder).slice(0, -1).some((one) => holds(one, ".git") || (one !== home && holds(one, ".aegis")));
}

/** One for each repository around the folder, from the inside out. */
function levelsAround(env: Environment, folder: string): Level[] {
  const workspace = innermostWorkspace(env, folder);
  const top = workspace.repository?.top;
  const outer = top && dirname(top) !== top && isInProject(env, dirname(top)) ? levelsAround(env, dirname(top)) : [];
  return [{ folder: top && top !== folder ? realPath(folder) : folder, workspace }, ...outer];
}

/** Whether Aegis has worked in this clone, or part of it is not checked out. */
function mayHideWorkspace({ commonDir, gitDir }: Repository): boolean {
  return [`${commonDir}/aegis`, `${gitDir}/info/sparse-checkout`].some((path) => stat(path));
}

async function prefixesInBase(repository: Repository, levels: Level[], isThorough: boolean): Promise<string[]> {
  const { env } = repository;
  const top = workspaceAt(env, repository.top, repository, levels.some(({ workspace }) => workspace.isGoverned));
  let kept: BaseWorkspaces | undefined;
  try {
    if (!isThorough && !top.isGoverned && !mayHideWorkspace(repository)) return [];
    kept = readCache<BaseWorkspaces>(top, BASE_WORKSPACES);
    if (kept?.variables === baseVariables(env) && renewed(kept.stamps)) return kept.prefixes;
    const folders = levels.map(({ folder }) => folder);
    // Finding the base takes many processes, and nothing is written in a repository that is not ours.
    if (!top.isGoverned && !await (await loadSigns()).mayHaveWorkspace(repository, folders)) return [];
    const found = (await import("./base_workspaces.ts")).findBaseWorkspaces(top);
    writeCache(top, BASE_WORKSPACES, { ...found, variables: baseVariables(env) } satisfies BaseWorkspaces);
    return found.prefixes;
  } catch {
    // Git's trouble in a repository that never had Aegis is none of our business. In one that has, its rules say so.
    return kept?.prefixes ?? [];
  }
}

/** For one request. Each workspace is one object, whichever folder led to it. */
export class Locator {
  /** The visited submodules and nested clones that have no rules of their own but lie in a governed project, by root. */
  readonly nested = new Map<string, Workspace>();
  private readonly byFolder = new Map<string, Workspace[]>();
  private readonly byRoot = new Map<string, Workspace>();
  /** Taken for ungoverned without asking git. */
  private readonly doubtful = new Set<string>();

  private readonly byTop = new Map<string, Workspace[]>();
  private readonly holders = new Map<string, boolean>();
  /** The roots that only the session's memory keeps governed, as on a branch that is older than their rules. */
  readonly outlived = new Set<string>();

  /** `remembered` gives the roots of the workspaces that the session has met. */
  constructor(readonly env: Environment, private readonly remembered: () => string[] = () => []) {}

  /** Takes this one to govern its root. */
  suppose(workspace: Workspace): void {
    this.byRoot.set(workspace.root, workspace);
    this.byFolder.set(workspace.root, [workspace]);
  }

  /** The innermost first. Empty too for a folder that `visit` has not been given. */
  around(folder: string | undefined): Workspace[] {
    return this.byFolder.get(folder ?? "") ?? [];
  }

  /**
   * Looks up absolute folders, which need not exist. `isThorough` asks git about a repository that shows no sign of
   * Aegis, at the cost of one process. Whatever then runs there leaves such a sign.
   */
  async visit(folders: (string | undefined)[], { isThorough = false } = {}): Promise<void> {
    const isKnown = (folder: string) => this.byFolder.has(folder) && !(isThorough && this.doubtful.has(folder));
    const fresh = [...new Set(folders)].flatMap((folder) => folder && !isKnown(folder) ? folder : []);
    const chains = fresh.map((folder) => levelsAround(this.env, folder));
    const unsure = chains.flat().filter(({ workspace }) => !workspace.isGoverned || workspace.prefix);
    const homeless = new Set(chains.filter((chain) => !chain.some(({ workspace }) => workspace.isGoverned)).flat());
    for (const levels of Map.groupBy(unsure, ({ workspace }) => workspace.repository?.top).values()) {
      await this.consultBase(levels, isThorough && levels.some((level) => homeless.has(level)));
    }
    for (const [index, folder] of fresh.entries()) {
      const governing = this.governing(chains[index] ?? []);
      this.byFolder.set(folder, governing);
      const own = chains[index]?.[0]?.workspace;
      if (own?.repository && !own.isGoverned && governing.length > 0) this.nested.set(own.root, own);
      if (governing.length === 0 && !isThorough) this.doubtful.add(folder);
      else this.doubtful.delete(folder);
    }
  }

  /** Those that lie elsewhere in the repository of an ungoverned folder. It costs a git process. */
  async beside(folder: string): Promise<Workspace[]> {
    const { repository } = innermostWorkspace(this.env, folder);
    if (!repository) return [];
    const known = this.byTop.get(repository.top);
    if (known) return known;
    const { innerWorkspaceRoots } = await loadSigns();
    const tracked = attempt(() => innerWorkspaceRoots(repository)) ?? [];
    const all = await this.at([...tracked, ...this.remembered().filter((root) => below(repository.top, root))]);
    const found = all.filter((one) => one.repository?.top === repository.top);
    this.byTop.set(repository.top, found);
    return found;
  }

  /** Those of them that lie below it. Unless `isThorough`, a repository that shows no sign of Aegis is not asked. */
  async beneath(folder: string, { isThorough = false } = {}): Promise<Workspace[]> {
    if (this.around(folder).length > 0) return [];
    const { repository } = innermostWorkspace(this.env, folder);
    if (!repository || !(isThorough || attempt(() => mayHideWorkspace(repository)))) return [];
    return (await this.beside(folder)).filter(({ root }) => below(realPath(folder), root));
  }

  /** Those that the session has met and that still count. With a folder, only the ones below it. */
  met(folder?: string): Promise<Workspace[]> {
    const roots = this.remembered().filter((root) => !folder || below(realPath(folder), root));
    return this.at(roots.filter((root) => attempt(() => stat(root))));
  }

  /** Those that these absolute paths lead into from `folder`. Any word may be given: it costs a look at the disk. */
  async entered(folder: string, paths: string[]): Promise<Workspace[]> {
    const holds = (one: string) => {
      if (below(one, folder) !== undefined || one === this.env.home) return false;
      if (!this.holders.has(one) && this.holders.size < MAX_LOOKS) {
        this.holders.set(one, attempt(() => stat(join(one, ".aegis"))?.isDirectory) === true);
      }
      return this.holders.get(one);
    };
    return await this.at(paths.flatMap((path) => ancestors(path).filter(holds)));
  }

  private async at(roots: string[]): Promise<Workspace[]> {
    await this.visit(roots, { isThorough: true });
    return [...new Set(roots.flatMap((root) => this.around(root)))];
  }

  private async consultBase(levels: Level[], isThorough: boolean): Promise<void> {
    const repository = levels[0]?.workspace.repository;
    if (!repository) return;
    const roots = (await prefixesInBase(repository, levels, isThorough))
      .map((prefix) => join(repository.top, prefix.slice(0, -1))).filter((root) => canBeWorkspace(this.env, root));
    for (const level of levels) {
      const inner = level.workspace.isGoverned ? level.workspace.root : level.folder;
      const holds = (one: string) => below(one, inner) !== undefined && below(repository.top, one) !== undefined;
      const root = roots.find(holds) ?? (level.workspace.isGoverned ? undefined : this.remembered().find(holds));
      if (root) level.workspace = workspaceAt(this.env, root, repository, true);
      if (root && !roots.includes(root)) this.outlived.add(root);
    }
  }

  private governing(chain: Level[]): Workspace[] {
    const governed = chain.map(({ workspace }) => workspace).filter(({ isGoverned }) => isGoverned);
    // A linked work tree may lie inside its main one.
    return governed.filter((one, index) => !governed.slice(0, index).some((inner) => isSameRepository(inner, one)))
      .map((one) => this.byRoot.get(one.root) ?? (this.byRoot.set(one.root, one), one));
  }
}
