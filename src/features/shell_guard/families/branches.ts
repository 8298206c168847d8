// The default and current branch, read from the disk and followed through the line.
import { type Invocation, UNKNOWN } from "../../../parse/shell/invocation.ts";
import { likelyDefaults, Refs } from "../../../repo/git/refs.ts";
import { findRepository, type Repository } from "../../../repo/git/repository.ts";
import { attempt } from "../../../system/errors.ts";
import { realPath } from "../../../system/files.ts";
import type { ShellLine } from "../line.ts";

export class Branches {
  current: string | undefined;
  previous: string | undefined;
  private readonly refs: Refs | undefined;
  readonly defaults: string[];

  constructor(repository: Repository | undefined) {
    this.refs = repository && new Refs(repository);
    this.current = attempt(() => this.refs?.checkedOut);
    this.defaults = attempt(() => likelyDefaults(this.refs)) ?? likelyDefaults(undefined);
  }

  has(name: string): boolean {
    return attempt(() => this.refs?.hasBranch(name)) ?? false;
  }

  isDefault(ref: string | undefined): boolean {
    const name = ref?.replace(/^(refs\/)?heads\//, "");
    return name === "*" || name === "refs/*" || this.defaults.includes(name ?? UNKNOWN);
  }

  moveTo(name: string | undefined): void {
    const next = name === "-" ? this.previous : name;
    this.previous = this.current;
    this.current = next;
  }
}

export function branchesAt({ cwd }: Invocation, line: ShellLine): Branches {
  const repository = line.once(
    `repository ${cwd}`,
    () => cwd ? attempt(() => findRepository(line.workspace.env, realPath(cwd))) : undefined,
  );
  return line.once(`branches ${repository?.gitDir}`, () => new Branches(repository));
}
