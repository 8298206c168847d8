// A run is a series of the agent's changes to one file with nobody else's between them. An agent may take back what a
// run of its own has made, but not what stood there before.
import type { FileChange } from "./snapshot.ts";
import { type FileState, hasSameContent, isFromGit, type State } from "./states.ts";
import type { Steps } from "./steps.ts";

const contentOf = ({ id, stamp }: FileState) => id || stamp;

/** The latest run of each file. */
export class Runs {
  private readonly byPath = new Map<string, Omit<FileChange, "path">>();

  constructor(stretches: Steps[]) {
    for (const { steps } of stretches) this.extend(steps.filter(({ isOwn, isAside }) => isOwn && !isAside));
  }

  /** What stood in the file before the run that left it in this state. Where none did, that is `state` itself. */
  originOf(path: string, state: State): State {
    const run = this.byPath.get(path);
    return run && hasSameContent(run.after, state) ? run.before : state;
  }

  private extend(steps: FileChange[]): void {
    // A backup beside a file that still stands is the agent's own, unless it is the only copy of a secret.
    const sources = steps.filter(({ before, after }) => !after || before?.lack === "secret");
    const byContent = new Map(sources.flatMap((step) => step.before ? [[contentOf(step.before), step] as const] : []));
    // No text is kept of such a file, so any new one may be what became of it.
    const goneSecret = steps.find(({ before, after }) => before?.lack === "secret" && !after);
    const runs = steps.map(({ path, before, after }) => {
      // Uncommitted work does not become the agent's by being moved.
      const source = (after && byContent.get(contentOf(after))) ?? (before ? undefined : goneSecret);
      const moved = source && this.originOf(source.path, source.before);
      return [path, { before: moved && !isFromGit(moved) ? moved : this.originOf(path, before), after }] as const;
    });
    for (const [path, run] of runs) this.byPath.set(path, run);
  }
}
