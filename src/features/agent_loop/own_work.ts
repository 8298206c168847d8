// What the agent answers for. A line is the agent's once one of its calls has added it and git cannot have brought it,
// and it stays so whatever then carries it: a commit, a stash, a rebase or the user's own edits around it. A removal
// is the agent's in the same way, which `taking_back.ts` works out.
import type { ChangedFile } from "../../repo/change.ts";
import type { Finding } from "../../repo/finding.ts";
import { wasCommitted } from "../../repo/git/commits.ts";
import type { ContentSource, Version } from "../../repo/tree.ts";
import { repositoryOf } from "../../repo/workspace.ts";
import { append, without } from "../../system/collections.ts";
import { orNoExcuse } from "../../system/errors.ts";
import { filesByPath, type WorkSnapshot } from "../record/snapshot.ts";
import {
  fileInfo,
  hasSameContent,
  isFromGit,
  isLink,
  isSameState,
  lineCounts,
  lineKeys,
  lookAt,
  type State,
} from "../record/states.ts";
import type { Step, Steps } from "../record/steps.ts";
import type { Store } from "../record/store.ts";
import { contentSource, lineKeysOf, textsAt, textsOf } from "../record/texts.ts";
import { type Counts, LineHistory, raise } from "./line_history.ts";
import type { Missing } from "./renamed_work.ts";

/** Each costs a check of the file. */
const MAX_STEPS = 30;
const MAX_WRAPPED = 20;
/** Fewer are alike by chance. */
const MIN_LETTERS = 5;

/** With the commits from which its call can have taken lines, and the path that the file had then. */
type SourcedStep = Step & Omit<Steps, "steps"> & { pathThen: string };

function byPath(stretches: Steps[], renames: Map<string, string>): Map<string, SourcedStep[]> {
  const found = new Map<string, SourcedStep[]>();
  for (const { steps, ...stretch } of stretches) {
    for (const step of steps) {
      const path = renames.get(step.path) ?? step.path;
      append(found, path, { ...step, ...stretch, path, pathThen: step.path });
    }
  }
  return found;
}

function ownAmong(steps: SourcedStep[] = []): SourcedStep[] {
  return steps.filter(({ isOwn }) => isOwn);
}

function isOfWholeFile({ check, excerpt }: Finding): boolean {
  return !excerpt || check === "require_text";
}

function startsClean({ before }: Step): boolean {
  return before !== null && isFromGit(before);
}

/** Whether the file was gone by somebody else's hand, and a call has only put it back for a while. */
function wasDeletedByOthers(steps: Step[]): boolean {
  const first = steps.find(({ isOwn, before, after }) => isOwn ? !after : !before);
  return first !== undefined && !first.isOwn;
}

export class OwnWork {
  private readonly all: Map<string, SourcedStep[]>;
  private readonly asked: Map<string, SourcedStep[]>;
  private readonly aside = new Map<string, ContentSource>();
  /** Of the files that are judged. */
  private readonly states = new Map<string, State>();
  private readonly histories = new Map<string, Promise<LineHistory | undefined>>();

  /** `stretches` are the whole session's. Only the work of those `asked` about is judged. */
  constructor(
    readonly store: Store,
    private readonly stretches: Steps[],
    private readonly askedStretches = stretches,
    renames = new Map<string, string>(),
  ) {
    this.all = byPath(stretches, renames);
    this.asked = askedStretches === stretches ? this.all : byPath(askedStretches, renames);
  }

  /** The same work, under the names that others have given its files since. `among` spares a search for new files. */
  async followingRenames(among?: string[]): Promise<OwnWork> {
    const { store } = this;
    const moved = new Set([...this.all.values()].flat().map(({ from }) => from));
    const missing: Missing[] = [];
    for (const [path, steps] of this.all) {
      const { after: left, head, time } = steps.findLast(({ isOwn }) => isOwn) ?? {};
      if (!left || moved.has(path)) continue;
      const info = fileInfo(store.workspace, path);
      // A stub may have taken its place.
      const mayBeStub = info && !among && info.size < parseInt(left.stamp ?? "") && !await this.holdsOwnLine(path);
      if (!info || mayBeStub) missing.push({ path, left, head, time });
    }
    if (missing.length === 0 || among?.length === 0) return this;
    const { successorsOf } = await import("./renamed_work.ts");
    const renames = new Map<string, string>();
    for (const { from, to, text } of await orNoExcuse(() => successorsOf(store, missing, among)) ?? []) {
      const keys = lineKeys(text);
      const own = await this.linesAdded(from, keys);
      // Without those lines, the work is on another branch or in a stash, under its old name.
      if (!own?.size || keys.some((key) => own.has(key))) renames.set(from, to);
    }
    return renames.size > 0 ? new OwnWork(store, this.stretches, this.askedStretches, renames) : this;
  }

  /** Whether the agent has changed this file under one of these paths. */
  wasAt(path: string, paths: Set<string>): boolean {
    return this.all.get(path)?.some(({ pathThen }) => paths.has(pathThen)) ?? false;
  }

  /** Each file that still holds some of that work, against what it held before. A snapshot spares reading them. */
  async files(snapshot: WorkSnapshot | undefined): Promise<ChangedFile[]> {
    const known = filesByPath(snapshot ?? { files: [] });
    const { store, store: { workspace } } = this;
    const files: ChangedFile[] = [];
    for (const [path, steps] of this.asked) {
      const own = ownAmong(steps);
      const first = await this.startOf(own);
      if (!first) continue;
      const looking = { info: fileInfo(workspace, path), earlier: known.get(path)?.state, keeps: false };
      const present = await lookAt(store, path, looking);
      this.states.set(path, present);
      const left = own.findLast(({ isAside }) => !isAside);
      if (isSameState(present, first.before)) continue;
      const isAsLeft = left !== undefined && hasSameContent(present, left.after);
      if (!await this.holdsOwnWork(path, present, isAsLeft)) continue;
      const before = first.before ? [this.versionBefore(first)] : [];
      const source = present && !isLink(present) ? { file: `${workspace.root}/${path}` } : undefined;
      files.push({ path, source, status: !present ? "deleted" : first.before ? "modified" : "added", before });
    }
    return files;
  }

  private async holdsOwnWork(path: string, present: State, isAsLeft: boolean): Promise<boolean> {
    const own = ownAmong(this.asked.get(path));
    const last = own.at(-1);
    if (!present) return (isAsLeft || !last?.after) && !wasDeletedByOthers(this.all.get(path) ?? []);
    if (isAsLeft && !this.mayBeShared(path) || await this.holdsOwnLine(path)) return true;
    if (!last?.after) return false;
    const [now] = await textsAt(this.store, [this.sourceOf(path)]);
    const [origin] = await textsOf(this.store, [own[0]?.before ?? null]);
    const alone = await this.textWithoutOwn(path, origin);
    if (now === undefined || origin === undefined || alone === undefined) return isAsLeft || this.lacksLineCut(path);
    const { hasSameLines } = await import("./taking_back.ts");
    return !hasSameLines(alone, now) || isAsLeft && hasSameLines(alone, origin);
  }

  /** For a file whose texts are not kept. */
  private async lacksLineCut(path: string): Promise<boolean> {
    const present = await this.linesOf(path);
    for (const { before, after } of ownAmong(this.asked.get(path)).filter(({ isMixed }) => !isMixed)) {
      const [had, has] = await lineKeysOf(this.store, [before, after]);
      if (present && had && has && without(had, new Set(["", ...has, ...present])).size > 0) return true;
    }
    return false;
  }

  /** Whether anybody else can have had a part in what has become of the file. */
  private mayBeShared(path: string): boolean {
    const [steps = [], present] = [this.asked.get(path), this.states.get(path)];
    const nextStates = [...steps.slice(1).map(({ before }) => before), present];
    return steps.some(({ after, offered }, at) => offered || !hasSameContent(after, nextStates[at] ?? null)) ||
      this.all.get(path)?.some(({ isOwn }) => !isOwn) === true;
  }

  /** `origin` is the text before the agent's first step. Undefined where the record lacks a text. */
  private async textWithoutOwn(path: string, origin: string | undefined): Promise<string | undefined> {
    const asked = ownAmong(this.asked.get(path));
    const [present] = await textsAt(this.store, [this.sourceOf(path)]);
    const written = (await this.history(path))?.written;
    if (present === undefined || !written || asked.some(({ carried }) => carried)) return undefined;
    const [all = [], latest = []] = [this.all.get(path), this.asked.get(path)];
    const putBack = all.slice(0, all.length - latest.length).filter(({ isOwn }) => !isOwn);
    const { withoutOwnEdits } = await import("./taking_back.ts");
    return await withoutOwnEdits(this.store, [...putBack, ...latest], { origin, present, written });
  }

  /** Those of the files that others have changed too, each against its present text less the agent's edits. */
  async sharedAmong(files: ChangedFile[]): Promise<Map<string, ChangedFile>> {
    const { store } = this;
    const shared = new Map<string, ChangedFile>();
    for (const file of files) {
      const { path, source, before: [old] } = file;
      if (!source || !old || !this.asked.has(path)) continue;
      if (!this.mayBeShared(path)) continue;
      const [origin] = await textsAt(store, [old.source]);
      const text = await this.textWithoutOwn(path, origin);
      if (text === undefined || origin === undefined) continue;
      if ((await import("./taking_back.ts")).hasSameLines(text, origin)) continue;
      shared.set(path, { ...file, before: [{ ...old, source: { text } }] });
    }
    return shared;
  }

  /** Whether the finding is about a line that the agent wrote. */
  async wrote(finding: Finding): Promise<boolean> {
    const { path, line, end_line } = finding;
    if (isOfWholeFile(finding)) return false;
    const own = await this.linesAdded(path);
    const keys = (await this.linesOf(path))?.slice(line - 1, end_line) ?? [];
    return keys.some((key) => own?.has(key)) || await this.isRewrapped(path, line, end_line);
  }

  /** Whether what the finding is about was there for one of the agent's steps to break. */
  async hasMet(finding: Finding): Promise<boolean> {
    if (isOfWholeFile(finding)) return true;
    const key = (await this.linesOf(finding.path))?.[finding.line - 1] ?? "";
    // It is only like one that the agent has taken back.
    if ((await this.history(finding.path))?.written.has(key)) return false;
    const earlier = await lineKeysOf(this.store, ownAmong(this.asked.get(finding.path)).map(({ before }) => before));
    return earlier.some((keys) => keys?.includes(key));
  }

  /** The first of one file's steps, unless the agent has written a line of that state anew after committing its end. */
  private async startOf([first, ...later]: Step[]): Promise<Step | undefined> {
    const fresh = later.findLast(startsClean);
    if (!first || !fresh) return first;
    const [then = [], since = []] = await lineKeysOf(this.store, [first.before, fresh.before]);
    const [own, kept] = [await this.linesAdded(first.path), new Set(since)];
    return then.some((key) => own?.has(key) && !kept.has(key)) ? fresh : first;
  }

  /** A file as it was before the agent's uncommitted changes. */
  originOf(path: string): Version | undefined {
    const own = ownAmong(this.all.get(path));
    const first = own.findLast(startsClean) ?? own[0];
    return first?.before ? this.versionBefore(first) : undefined;
  }

  /** Those from which calls have moved a file, the latest first. */
  formerPaths(path: string): string[] {
    const paths = new Set([path]);
    for (const one of paths) for (const { from } of this.all.get(one) ?? []) if (from) paths.add(from);
    return [...paths].slice(1);
  }

  /** Whether findings are taken to be of texts that are not on disk. */
  get isAside(): boolean {
    return this.aside.size > 0;
  }

  /** The last step of the agent's in each file that no longer holds its work. */
  stepsLeft(onDisk: ChangedFile[]): Step[] {
    const present = new Set(onDisk.map(({ path }) => path));
    return [...this.asked].flatMap(([path, steps]) =>
      (!present.has(path) && steps.findLast(({ isOwn }) => isOwn)) || []
    );
  }

  /** Those files as the steps left them. From here on, findings in them are taken to be of that text. */
  filesAside(steps: Step[]): ChangedFile[] {
    return steps.flatMap(({ path, after }): ChangedFile[] => {
      const first = this.asked.get(path)?.find(({ isOwn }) => isOwn);
      const source = after ? !isLink(after) && contentSource(this.store, after) : { text: "" };
      if (!first || !source || hasSameContent(first.before, after)) return [];
      this.aside.set(path, source);
      this.states.set(path, after);
      const before = first.before ? [this.versionBefore(first)] : [];
      return [
        after
          ? { path, source, status: first.before ? "modified" : "added", before }
          : { path, status: "deleted", before },
      ];
    });
  }

  /**
   * Of the findings that are new in those files, whether this one is not due to somebody else's lines. `movedFrom` is
   * the path whose earlier text the file was compared with.
   */
  async answersFor({ path, line, end_line, excerpt }: Finding, movedFrom = path): Promise<boolean> {
    const steps = ownAmong(this.asked.get(path));
    const [first] = steps;
    // A finding may also stand in a file that the agent left alone, such as an instruction that its work made false.
    if (!first) return true;
    const present = await this.linesOf(path);
    const own = await this.linesAdded(path);
    if (!own || !present) return true;
    const before = first.before ?? ownAmong(this.asked.get(movedFrom))[0]?.before ?? null;
    const [origin] = await lineKeysOf(this.store, [before]);
    const [then, now] = [lineCounts(origin), lineCounts(present)];
    const isForeign = (key: string) => (now.get(key) ?? 0) > (then.get(key) ?? 0);
    const keys = excerpt ? present.slice(line - 1, end_line) : present;
    // With no earlier text to compare, a line that the agent's formatter has only wrapped looks new.
    if (excerpt && first.before?.lack) {
      const wrapped = await this.keysUnwrapped(path, line);
      if (wrapped.some((key) => (then.get(key) ?? 0) > (now.get(key) ?? 0))) return false;
    }
    if (keys.some((key) => own.has(key))) return true;
    if (excerpt && await this.isRewrapped(path, line, end_line)) return true;
    if (!excerpt) return steps.some(({ isMixed }) => !isMixed) || !keys.some(isForeign);
    // An old line can break a rule through what the agent did elsewhere. Only the file's earlier text can show that.
    return !keys.some(isForeign) && (!before || contentSource(this.store, before) !== undefined);
  }

  /** The key of each run of lines around this one, were it a single line. */
  private async keysUnwrapped(path: string, line: number): Promise<string[]> {
    const [text = ""] = await textsAt(this.store, [this.sourceOf(path)]);
    const lines = text.split("\n");
    const starts = [0, 1, 2].map((back) => line - 1 - back).filter((start) => start >= 0);
    return starts.flatMap((start) =>
      Array.from({ length: MAX_WRAPPED }, (_, more) => lineKeys(lines.slice(start, line + 1 + more).join(""))).flat()
    ).filter(Boolean);
  }

  /** Whether these lines are one of the agent's, as a formatter has wrapped it or with a comment added. */
  private async isRewrapped(path: string, from = 1, to?: number): Promise<boolean> {
    const steps = ownAmong(this.all.get(path)).slice(-MAX_STEPS);
    const [text = ""] = await textsAt(this.store, [this.sourceOf(path)]);
    const [own, present] = [await this.linesAdded(path), new Set(lineKeys(text))];
    if (!own || [...own].every((key) => present.has(key))) return false;
    const letters = (some: string) => some.replace(/[^\p{L}\p{N}]/gu, "");
    const now = letters(text.split("\n").slice(from - 1, to).join(""));
    const written = (await textsOf(this.store, steps.map(({ after }) => after))).flatMap((one) =>
      one?.split("\n") ?? []
    );
    return [...new Set(written)].some((line) => {
      const [key = ""] = lineKeys(line);
      const was = own.has(key) && !present.has(key) ? letters(line) : "";
      return Math.min(was.length, now.length) >= MIN_LETTERS && (was.includes(now) || now.includes(was));
    });
  }

  /**
   * For a file that somebody else has changed since the agent first did: each of the agent's own changes.
   * Undefined for any other file, and where the record lacks a text.
   */
  async changesOf(path: string): Promise<ChangedFile[] | undefined> {
    const { store } = this;
    const steps = ownAmong(this.all.get(path));
    const present = await lookAt(store, path, { info: fileInfo(store.workspace, path), keeps: false });
    const nextStates = [...steps.slice(1).map(({ before }) => before), ...this.isAside ? [] : [present]];
    const isDisturbed = nextStates.some((next, at) => !hasSameContent(steps[at]?.after ?? null, next));
    if (!isDisturbed || !steps[0] || steps.length > MAX_STEPS || steps.some(({ carried }) => carried)) return undefined;
    const files = steps.map(({ before, after }): ChangedFile => ({
      path,
      source: after ? contentSource(store, after) : { text: "" },
      status: before ? "modified" : "added",
      before: before ? [{ path, source: contentSource(store, before) }] : [],
    }));
    return files.every((file) => [file, ...file.before].every(({ source }) => source)) ? files : undefined;
  }

  /** Whether a finding is old only in that the agent has removed a line like it, and has written this one since. */
  async hasRewritten({ path, line, excerpt }: Finding): Promise<boolean> {
    const steps = ownAmong(this.asked.get(path));
    if (steps.length < 2 || !excerpt) return false;
    const present = await this.linesOf(path) ?? [];
    const own = await this.linesAdded(path);
    const key = present[line - 1] ?? "";
    if (!own?.has(key)) return false;
    const [then = 0, ...since] = (await lineKeysOf(this.store, steps.map(({ before }) => before)))
      .map((keys) => lineCounts(keys).get(key) ?? 0);
    return then === 1 && since.includes(0) && lineCounts(present).get(key) === 1;
  }

  /** Those of the findings that were there before a call, less the ones on lines from the agent's earlier calls. */
  async inherited(findings: Finding[]): Promise<Finding[]> {
    const others: Finding[] = [];
    for (const finding of findings.filter(({ isInherited }) => isInherited)) {
      const own = this.all.has(finding.path) ? await this.linesAdded(finding.path) : undefined;
      if (!lineKeys(finding.excerpt?.text ?? "").some((key) => own?.has(key))) others.push(finding);
    }
    return others;
  }

  private versionBefore({ path, before, committed }: Step): Version {
    const state = [before, committed].find((one) => one && !isLink(one) && contentSource(this.store, one));
    return { path, source: state ? contentSource(this.store, state) : undefined };
  }

  private sourceOf(path: string): ContentSource {
    return this.aside.get(path) ?? { file: `${this.store.workspace.root}/${path}` };
  }

  private async linesOf(path: string): Promise<string[] | undefined> {
    const [text] = await textsAt(this.store, [this.sourceOf(path)]);
    return text === undefined ? undefined : lineKeys(text);
  }

  private async holdsOwnLine(path: string): Promise<boolean> {
    const present = await this.linesOf(path);
    const own = await this.linesAdded(path);
    return present?.some((key) => !own || own.has(key)) || await this.isRewrapped(path);
  }

  /** Undefined where the record lacks a text that it would take to tell. */
  async linesAdded(path: string, carried?: string[]): Promise<Set<string> | undefined> {
    return (await this.history(path))?.ownKeys(await this.linesOf(path) ?? [], carried);
  }

  private history(path: string): Promise<LineHistory | undefined> {
    const history = this.histories.get(path) ?? this.historyOf(path);
    this.histories.set(path, history);
    return history;
  }

  private async historyOf(path: string): Promise<LineHistory | undefined> {
    const from = this.all.get(path)?.find((step) => step.from)?.from;
    const steps = [...from ? this.all.get(from) ?? [] : [], ...this.all.get(path) ?? []];
    const keys = await lineKeysOf(this.store, steps.flatMap(({ before, after }) => [before, after]));
    const history = new LineHistory();
    for (const [index, step] of steps.entries()) {
      const [before, after] = keys.slice(index * 2, index * 2 + 2);
      if (before && startsClean(step)) history.seeCommitted(before);
      history.see(before);
      if (before && after && !step.isMixed) history.remove(before, after, !step.isOwn || !step.after);
      if (before && after) history.noteReturns(before, after);
      if (!step.isOwn) continue;
      if (!before || !after) return undefined;
      history.noteCuts(before, after);
      for (const key of step.carried?.own ?? []) history.claim(key, 1);
      if (step.isCarried) continue;
      const others = new Set(step.carried?.others);
      const added = history.added(before, after).filter(([key]) => !others.has(key));
      const brought = added.length > 0 ? await orNoExcuse(() => this.linesBrought(step, after)) : undefined;
      const isBrought = (key: string, count: number) =>
        step.isMerged ? history.known.has(key) || brought?.has(key) : count <= (brought?.get(key) ?? 0);
      const had = lineCounts(before);
      for (const [key, count] of added) if (!isBrought(key, count)) history.claim(key, count - (had.get(key) ?? 0));
    }
    return history;
  }

  private async linesBrought(step: SourcedStep, keys: string[]): Promise<Counts> {
    const { pathThen: path, from, sources = [], after, isMixed, isReverted, near, tips } = step;
    const { workspace } = this.store;
    const paths = [path, ...from ? [from] : []].filter((one) => !one.includes("\n"));
    const commits = [...near, ...isMixed && !isReverted ? tips : []];
    if (commits.length + sources.length === 0) return new Map();
    const file = { path: workspace.prefix + path, oid: after?.id ?? "" };
    const mayBeOld = !isReverted && tips.length > 0;
    if (mayBeOld && wasCommitted(repositoryOf(workspace), file, [...near, ...tips])) return lineCounts(keys);
    const names = [
      ...commits.flatMap((commit) => paths.map((one) => `${commit}:${workspace.prefix}${one}`)),
      ...sources,
    ];
    const brought: Counts = new Map();
    for (const text of new Set(await textsAt(this.store, names.map((oid) => ({ oid }))))) {
      raise(brought, lineKeys(text ?? ""));
    }
    return brought;
  }
}
