// Gets the occurrences in many file versions: from the cache where it can, else by reading and judging them.
import type { Level } from "../repo/config.ts";
import { type Content, withContents } from "../repo/content.ts";
import type { ContentSource, Version } from "../repo/tree.ts";
import type { Workspace } from "../repo/workspace.ts";
import { orNoExcuse } from "../system/errors.ts";
import { lstat } from "../system/files.ts";
import { judgesFiles } from "./check.ts";
import { Pool } from "./pool.ts";
import { type Occurrence, type Probe, probeMatcher } from "./probe.ts";
import type { ResultCache } from "./result_cache.ts";

/** For fewer files, reading the cache takes longer than judging them. */
const MIN_CACHED_FILES = 16;
/** Blobs are held in memory this much at a time. */
const BATCH_BYTES = 16 * 1024 * 1024;

export interface InspectOptions {
  /** False neither reads nor writes the cache. */
  cache?: boolean;
  onProgress?(done: number, total: number): void;
}

/** An occurrence with its probe and its file. Grading makes a finding of it, if it is in scope. */
export interface Candidate extends Occurrence {
  probe: Probe;
  path: string;
  /** Reported as the finding's `check`, in place of the check's id. */
  checkKind?: string;
  /** For a built-in check: its level at this path. */
  level?: Level;
}

/** The candidates in these versions, of all the probes that read them or of `only` some. */
export type Inspect = (versions: Version[], only?: Set<Probe>) => Promise<Map<Version, Candidate[]>>;

interface Task {
  version: Version;
  source: ContentSource;
  probes: number[];
  key?: string;
  occurrences?: Occurrence[];
}

type Loaded = [task: Task, content: Content];

export class Inspector {
  private readonly probes: Probe[];
  private readonly pool: Pool;
  private readonly probesFor: (path: string) => number[];
  private cache: ResultCache | undefined;

  constructor(
    private readonly workspace: Workspace,
    probes: Probe[],
    private readonly options: InspectOptions,
  ) {
    this.probes = probes.filter(({ check }) => judgesFiles(check));
    this.pool = new Pool(this.probes);
    this.probesFor = probeMatcher(this.probes);
  }

  /** Runs the probes, or `only` some, on the paths that each `reads`. A version that none applies to is left out. */
  async inspect(
    versions: Version[],
    only?: Set<Probe>,
    reads?: (probe: Probe, path: string) => boolean,
  ): Promise<Map<Version, Candidate[]>> {
    const tasks = versions.flatMap((version): Task[] => {
      const isWanted = (index: number) => {
        const probe = this.probes[index] as Probe;
        return (!only || only.has(probe)) && (!reads || reads(probe, version.path));
      };
      const probes = version.source ? this.probesFor(version.path).filter(isWanted) : [];
      return version.source && probes.length > 0 ? [{ version, source: version.source, probes }] : [];
    });
    if (this.options.cache !== false && tasks.length >= MIN_CACHED_FILES) await this.recall(tasks);
    await this.judgeAll(tasks.filter(({ occurrences }) => !occurrences));
    await this.judgeInLfs(tasks);
    await this.judgeConverted(tasks);
    return new Map(tasks.map((task) => [task.version, this.candidates(task)]));
  }

  close(): void {
    this.pool.close();
    this.cache?.save();
  }

  private async recall(tasks: Task[]): Promise<void> {
    const { ResultCache } = await import("./result_cache.ts");
    const cache = this.cache ??= new ResultCache(this.workspace, this.probes);
    for (const task of tasks) {
      task.key = await cache.keyFor(task.source, task.probes);
      task.occurrences = task.key === undefined ? undefined : cache.get(task.version.path, task.key);
    }
  }

  /** A pointer stands for its content. Where that is lacking, the secret scan says so for all the built-in checks. */
  private async judgeInLfs(tasks: Task[]): Promise<void> {
    const fetched: Task[] = [];
    for (const task of tasks) {
      const oid = task.occurrences?.find(({ reason }) => reason === "lfs")?.subject;
      if (!oid) continue;
      const file = `${this.workspace.repository?.commonDir}/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`;
      const isTold = ({ slot }: Occurrence) => {
        const probe = this.probes[task.probes[slot] ?? -1];
        return probe?.standing !== "built_in" || probe.check.id === "secrets";
      };
      if (lstat(file)?.isFile) fetched.push(Object.assign(task, { source: { file }, key: undefined }));
      else task.occurrences = task.occurrences?.filter(isTold);
    }
    if (fetched.length > 0) await this.judgeAll(fetched);
  }

  /** Git is asked only about a file that could not be read as it is. The answer is not cached. */
  private async judgeConverted(tasks: Task[]): Promise<void> {
    const misread = tasks.filter(({ source, occurrences }) =>
      "file" in source && occurrences?.some(({ reason }) => reason === "encoding")
    );
    if (misread.length === 0) return;
    const { convertedTexts } = await import("../repo/git/attributes.ts");
    const texts = await orNoExcuse(() => convertedTexts(this.workspace, misread.map(({ version }) => version.path)));
    await this.judgeAll(misread.flatMap((task) => {
      const text = texts?.get(task.version.path);
      return text === undefined ? [] : Object.assign(task, { source: { text }, key: undefined });
    }));
  }

  private async judgeAll(tasks: Task[]): Promise<void> {
    let done = 0;
    for await (const batch of this.batches(tasks)) {
      const jobs = batch.map(([{ version, probes }, content]) => ({ path: version.path, content, probes }));
      const results = new Map(
        await this.pool.run(jobs, (index) => this.options.onProgress?.(done + index, tasks.length)),
      );
      batch.forEach(([task], index) => {
        task.occurrences = results.get(index) ?? [];
        if (task.key !== undefined) this.cache?.set(task.version.path, task.key, task.occurrences);
      });
      done += batch.length;
    }
  }

  private async *batches(tasks: Task[]): AsyncGenerator<Loaded[]> {
    let batch: Loaded[] = [];
    let free: Uint8Array | undefined;
    for await (const [task, content] of withContents(this.workspace, tasks)) {
      const bytes = "bytes" in content ? content.bytes : undefined;
      if (!bytes) {
        batch.push([task, content]);
        continue;
      }
      if (free && bytes.length > free.length) {
        yield batch;
        batch = [];
        free = undefined;
      }
      // Shared memory reaches the workers without a copy for each.
      free ??= new Uint8Array(new SharedArrayBuffer(BATCH_BYTES));
      free.set(bytes);
      batch.push([task, { ...content, bytes: free.subarray(0, bytes.length) }]);
      free = free.subarray(bytes.length);
    }
    if (batch.length > 0) yield batch;
  }

  private candidates({ occurrences = [], probes, version: { path } }: Task): Candidate[] {
    return occurrences.flatMap((occurrence) => {
      const probe = this.probes[probes[occurrence.slot] ?? -1];
      return probe ? [{ ...occurrence, probe, path }] : [];
    });
  }
}
