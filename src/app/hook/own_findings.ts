// What the rules find in the agent's own work.
import { OwnWork } from "../../features/agent_loop/own_work.ts";
import { WorkJournal } from "../../features/agent_loop/work_journal.ts";
import type { WorkSnapshot } from "../../features/record/snapshot.ts";
import { committedText } from "../../features/record/states.ts";
import type { Steps } from "../../features/record/steps.ts";
import { Store } from "../../features/record/store.ts";
import { textsAt } from "../../features/record/texts.ts";
import { type Change, type ChangedFile, proposedChange, withChanges, withoutChanges } from "../../repo/change.ts";
import { readTexts } from "../../repo/content.ts";
import { Session } from "../../repo/context.ts";
import { byPlace, type Finding } from "../../repo/finding.ts";
import { withMoves } from "../../repo/moves.ts";
import { diskTree, type Version } from "../../repo/tree.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { withoutInherited } from "../../report/objection.ts";
import { loadRuleSet } from "../../rules/load.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { IN_PART, UNCHECKED } from "../../system/faults.ts";
import { below } from "../../system/paths.ts";
import { run } from "../run.ts";
import type { Scene } from "./scene.ts";

/** Before it lies the disk as the agent found it, with the user's uncommitted work, and not HEAD. */
function agentsChange(workspace: Workspace, { files, moment, work }: Work): Change {
  const after = work.isAside ? withChanges(diskTree(workspace), files) : diskTree(workspace);
  return { workspace, moment, label: "the agent's", files, after, before: [withoutChanges(after, files)] };
}

/** What tells a finding from others in the journal. */
export function journalKey({ fingerprint, rule, path, message }: Finding): string {
  return fingerprint ?? `${rule} ${path} ${message}`;
}

interface Work extends Pick<Change, "files" | "moment"> {
  work: OwnWork;
  scene: Scene;
}

/** The files as a project around their repository names them. Its git has none of their earlier texts. */
async function seenFromOutside({ work, files }: Work, prefix: string): Promise<ChangedFile[]> {
  const inGit = files.flatMap(({ before }) => before.flatMap(({ source }) => source && "oid" in source ? source : []));
  const texts = await textsAt(work.store, inGit);
  const moved = ({ path, source }: Version): Version => {
    if (!source || !("oid" in source)) return { path: prefix + path, source };
    const text = texts[inGit.indexOf(source)];
    return { path: prefix + path, source: text === undefined ? undefined : { text } };
  };
  return files.map((file) => ({ ...file, ...moved(file), before: file.before.map(moved) }));
}

/** It sees only a part of its own change here, so it judges file by file, as after a command. */
async function findingsOfOuter(outer: Workspace, { workspace, origin }: Session, part: Work): Promise<Finding[]> {
  const prefix = `${below(outer.root, workspace.root)}/`;
  const files = await seenFromOutside(part, prefix);
  const ruleSet = await part.scene.rulesOf(outer, files.map(({ path }) => path));
  if (ruleSet.config.observe && part.moment === "work") return [];
  const proposed = proposedChange(outer, files);
  const change = await withMoves({ ...proposed, moment: "shell", before: [withoutChanges(proposed.after, files)] });
  const session = new Session(outer, { session: origin.sessionId ?? "", host: origin.host });
  const journal = new WorkJournal(session);
  const request = { target: { kind: "given", change, ruleSet }, onlyNew: true, onlyEngine: true } as const;
  return withoutInherited((await run({ workspace: outer, session }, request)).findings)
    .filter((one) => one.path.startsWith(prefix) && !journal.excuses(journalKey(one)))
    .map((one) => ({ ...one, path: one.path.slice(prefix.length) }));
}

/** Those that judge a file by its own text. */
const OF_TEXT = ["forbid_ast", "forbid_code", "forbid_text", "require_text"];

/** Somebody else can make the agent's lines break a rule, as by one more argument. No change of its own has then. */
async function lessBrokenByOthers(found: Finding[], ruleSet: RuleSet, work: OwnWork): Promise<Finding[]> {
  const { workspace } = work.store;
  const known = new Set(ruleSet.active.concat(ruleSet.pending).map(({ id }) => id));
  const isDoubtful = ({ check, rule, built_in, isInherited }: Finding) =>
    OF_TEXT.includes(check) && !isInherited && (built_in || known.has(rule));
  const brokenIn = new Map<string, Set<string>>();
  for (const path of new Set(found.filter(isDoubtful).map(({ path }) => path))) {
    const changes = await work.changesOf(path);
    if (!changes) continue;
    const broken = new Set<string>();
    for (const file of changes) {
      const change = { ...proposedChange(workspace, [file]), moment: "shell" } as const;
      const request = { target: { kind: "given", change, ruleSet }, onlyNew: true, onlyEngine: true } as const;
      for (const { rule } of withoutInherited((await run({ workspace }, request)).findings)) broken.add(rule);
    }
    brokenIn.set(path, broken);
  }
  return found.filter((one) => !isDoubtful(one) || (brokenIn.get(one.path)?.has(one.rule) ?? true));
}

/** By the workspace's own rules and, in a submodule or nested clone, by those of each project around it. */
async function findingsIn(session: Session, ruleSet: RuleSet, part: Work): Promise<Finding[]> {
  const { workspace } = session;
  const { moment, scene: { faults, locator } } = part;
  const byOwnRules = async () => {
    const target = { kind: "given", change: agentsChange(workspace, part), ruleSet } as const;
    return (await run({ workspace, session }, { target, onlyNew: true, faults })).findings;
  };
  // A workspace that only observes prolongs no turn.
  let found = ruleSet.config.observe && moment === "work" ? [] : await faults.spare(IN_PART, byOwnRules) ?? [];
  await locator.visit([workspace.root]);
  for (const outer of locator.around(workspace.root)) {
    if (outer.repository?.commonDir === workspace.repository?.commonDir) continue;
    const more = await faults.spare(IN_PART, () => findingsOfOuter(outer, session, part)) ?? [];
    const placeOf = ({ rule, path, line, column }: Finding) => JSON.stringify([rule, path, line, column]);
    const refused = new Set(more.filter(({ severity }) => severity === "error").map(placeOf));
    found = found.filter((one) => one.severity === "error" || !refused.has(placeOf(one)));
    const known = new Set(found.map(placeOf));
    found = [...found, ...more.filter((one) => !known.has(placeOf(one)))];
  }
  return found;
}

/**
 * Each file is compared with what the agent found there. Where others have changed it too, that tells only of the
 * agent's own lines. What else is broken in it is the agent's if taking its edits back would mend that.
 */
async function answeredFor(session: Session, ruleSet: RuleSet, part: Work): Promise<Finding[]> {
  const { work, scene: { faults } } = part;
  const follow = () => withMoves(agentsChange(session.workspace, part), (path) => work.formerPaths(path));
  const { files } = await faults.spare(IN_PART, follow) ?? part;
  const formerPaths = new Map(files.map(({ path, before }) => [path, before[0]?.path]));
  const shared = await faults.spare(IN_PART, () => work.sharedAmong(files)) ?? new Map<string, ChangedFile>();
  const found: Finding[] = [];
  for (const one of await findingsIn(session, ruleSet, { ...part, files })) {
    const isKept = one.isInherited ||
      await (shared.has(one.path) ? work.wrote(one) : work.answersFor(one, formerPaths.get(one.path)));
    if (isKept) found.push(one);
  }
  if (shared.size === 0) return found;
  const alone = { ...part, files: files.map((file) => shared.get(file.path) ?? file) };
  for (const one of withoutInherited(await findingsIn(session, ruleSet, alone))) {
    if (shared.has(one.path) && !await work.wrote(one) && await work.hasMet(one)) found.push(one);
  }
  return found.sort(byPlace);
}

export async function ownFindings(journal: WorkJournal, ruleSet: RuleSet, part: Work): Promise<Finding[]> {
  const { work, files, scene: { faults } } = part;
  if (files.length === 0) return [];
  const found = await answeredFor(journal.session, ruleSet, part);
  const own: Finding[] = [];
  for (const finding of await faults.spare(IN_PART, () => lessBrokenByOthers(found, ruleSet, work)) ?? found) {
    if (finding.severity === "note" || journal.excuses(journalKey(finding))) continue;
    own.push(
      finding.isInherited && await work.hasRewritten(finding)
        ? { ...finding, severity: "error", isInherited: undefined, notes: undefined }
        : finding,
    );
  }
  return own;
}

interface Latest {
  store: Store;
  /** The whole session's, and of those the ones to judge. */
  all: Steps[];
  stretches: Steps[];
  snapshot: WorkSnapshot | undefined;
  scene: Scene;
  /** Judge what they have left only in a commit or a stash. */
  isAside: boolean;
}

/** In the files that the latest calls have changed. `inherited` are the old findings there that are somebody else's. */
export async function latestFindings(journal: WorkJournal, latest: Latest) {
  const { store, all, stretches, snapshot, scene, isAside } = latest;
  const changed = stretches.flatMap(({ steps }) => steps.flatMap(({ path, isOwn }) => isOwn ? path : []));
  const work = await new OwnWork(store, all, stretches).followingRenames([...new Set(changed)]);
  const onDisk = await work.files(snapshot);
  const files = isAside ? work.filesAside(work.stepsLeft(onDisk).filter((step) => step.isAside)) : onDisk;
  const paths = files.map(({ path }) => path);
  const judge = async () => {
    const ruleSet = await loadRuleSet(store.workspace, { paths });
    const found = await ownFindings(journal, ruleSet, { work, files, moment: "shell", scene });
    if (isAside) return { findings: found.filter(({ severity }) => severity === "error"), inherited: [] };
    const isProtect = ({ check }: Finding) => check === "protect";
    // To take back a change of a protected file changes it too, so that is judged by the whole session's work.
    const whole = new OwnWork(store, all);
    const touched = new Set(found.filter(isProtect).map(({ path }) => path));
    const standing = touched.size > 0 ? (await whole.files(snapshot)).filter(({ path }) => touched.has(path)) : [];
    const breaches = await ownFindings(journal, ruleSet, { work: whole, files: standing, moment: "shell", scene });
    return {
      findings: [...found.filter((one) => !isProtect(one)), ...breaches.filter(isProtect)],
      inherited: ruleSet.config.observe ? [] : await work.inherited(found),
    };
  };
  return {
    paths: isAside ? [] : paths,
    ...files.length > 0 && await scene.faults.spare(UNCHECKED, judge) || { findings: [], inherited: [] },
  };
}

export async function inheritedFromOthers(session: Session, findings: Finding[]): Promise<Finding[]> {
  const work = new OwnWork(new Store(session.workspace), new WorkJournal(session).stretches);
  return await (await work.followingRenames([...new Set(findings.map(({ path }) => path))])).inherited(findings);
}

/** Each of the files that the agent has changed before, against what it found there. */
export async function fromOrigins(session: Session, files: ChangedFile[]) {
  const work = new OwnWork(new Store(session.workspace), new WorkJournal(session).stretches);
  const edited = files.flatMap((file) => {
    const origin = file.status === "modified" ? work.originOf(file.path) : undefined;
    const [{ source } = {}] = file.before;
    const isCommitted = () => source && "text" in source && source.text === committedText(session.workspace, file.path);
    return origin?.source && !isCommitted() ? { ...file, before: [origin] } : [];
  });
  const texts = await readTexts(session.workspace, edited.flatMap((file) => [file, ...file.before]));
  const isPutBack = (file: ChangedFile) => texts.has(file) && texts.get(file) === texts.get(file.before[0] ?? file);
  return { paths: edited.map(({ path }) => path), changed: edited.filter((file) => !isPutBack(file)) };
}
