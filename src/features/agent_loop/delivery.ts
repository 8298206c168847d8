// The agent's loop is read, edit, run, stop, and a host calls Aegis's hook at each step (`app/hook/`). This folder has
// the parts: edits applied in memory (`edits/`), telling the agent's work from the user's, what became of each denial
// (`blocks/`), a person's overrides, and holding the agent to a policy (`mandate/`). This file is delivery: it puts the
// rules for some files in front of an agent, once each.
import type { HostEvent, Wire } from "../../hosts/event.ts";
import { findHost } from "../../hosts/hosts.ts";
import { instructionFiles, loadsOn } from "../../hosts/loaded.ts";
import { Session } from "../../repo/context.ts";
import { ledgerOf } from "../../repo/stored_files.ts";
import { isAboutFile } from "../../rules/reach.ts";
import { isMandatoryProse, type Rule, sourceOf } from "../../rules/rule.ts";
import { type RuleSet, whenReviewed } from "../../rules/rule_set.ts";
import { budgetOf, claimScans, deliveredIds, deliveredKeys, deliveryKey, keyOf } from "../../rules/scan/deliveries.ts";
import { commandMatches, fileMatches } from "../../rules/scan/matches.ts";
import { hostView, loadedKey, startKey, UNINSTRUCTED_SUBAGENT, withoutRepeats } from "../../rules/scan/repeats.ts";
import type { Match } from "../../rules/scan/selection.ts";
import { realPath, stat } from "../../system/files.ts";
import { byteLength } from "../../system/text.ts";

/** Room for the words around the rules. */
const FRAME_BYTES = 1000;

/** A hold names the files of its rules whatever the budget. Any more than this wait for the retry. */
const MAX_HELD_RULES = 40;

interface DeliveryRequest {
  event: HostEvent;
  wire: Wire;
  /** Relative to the workspace root. */
  paths: string[];
  /** What the rest of the reply leaves of the host's limit. */
  maxBytes?: number;
  /** The session began elsewhere, so no start may have brought this workspace's rules about commands. */
  isAway?: boolean;
  /** Before an edit: what becomes of it unless it is held. The question of an `ask` is read only by a person. */
  verdict?: "pass" | "ask" | "deny";
}

export interface Delivery {
  text: string;
  /** The agent must read this before its edit lands. */
  holdsEdit: boolean;
}

/** A scan by this agent counts as a delivery. */
export function creditScans(session: Session, { config }: RuleSet): string[] {
  const keys = claimScans(session.workspace, config.jit.scanWindowSeconds);
  session.markSeen(keys);
  return keys;
}

/** Rules about commands come when an agent starts. Where the host takes no text then, they come with the first reply. */
function carriesCommandRules({ event, wire, isAway }: DeliveryRequest): boolean {
  if (event.name === "prompt") return !wire.startsAfterPrompt;
  return isAway || !event.name.endsWith("-tool") || !wire.carriesContext.includes("session-start");
}

/** Says that an imported rule needs no sending while its source stays as it is, which spares each hook the comparison. */
function settledKey(rule: Rule, root: string): string | undefined {
  const source = sourceOf(rule);
  const info = source === undefined ? undefined : stat(`${root}/${source}`);
  return info && `${deliveryKey(rule)} as of ${info.size} ${info.mtime?.getTime()}`;
}

interface Unseen {
  matches: Match[];
  /** Keys that say what the host has loaded, once this call has gone through. */
  learnt: string[];
}

async function unseenRules(
  session: Session,
  ruleSet: RuleSet,
  request: DeliveryRequest,
): Promise<Unseen | undefined> {
  const { event, wire, paths } = request;
  const forCommands = carriesCommandRules(request) ? commandMatches(ruleSet) : [];
  const isAbout = (rule: Rule) => paths.some((path) => isAboutFile(rule, path));
  if (forCommands.length === 0 && !ruleSet.active.some(isAbout) && !ruleSet.pending.some(isAbout)) return undefined;
  const seen = new Set([...creditScans(session, ruleSet), ...session.seen()]);
  const host = event.lacksInstructions ? undefined : findHost(wire.host);
  const touched = host && loadsOn(host, event) ? paths : [];
  const isUnseen = (match: Match) => !seen.has(keyOf(match));
  const { workspace } = session;
  const isWanted = (rule: Rule) => {
    const key = settledKey(rule, workspace.root);
    if (key && seen.has(key)) return false;
    // The host may now load the source of a rule that a scan has shown. A later scan must know that.
    return !seen.has(deliveryKey(rule)) || (key !== undefined && touched.length > 0);
  };
  const matches = [...fileMatches(ruleSet, paths, isWanted), ...forCommands.filter(isUnseen)]
    .map((match) => ({ ...match, isNamed: seen.has(deliveryKey(match.rule, "line")) }));
  if (matches.length === 0) return undefined;

  const view = host &&
    hostView(workspace, host, { seen, cwd: realPath(event.cwd), isAtStart: false, began: session.began() });
  const isBeforeEdit = event.name === "pre-tool";
  const files = view ? instructionFiles(workspace.root, paths, { ...view, touched, isBeforeEdit }) : [];
  const novel = await withoutRepeats(matches, files);
  const unseen = novel.matches.filter(isUnseen);
  const settled = matches.filter((match) => !unseen.some(({ rule }) => rule.path === match.rule.path))
    .flatMap(({ rule }) => settledKey(rule, workspace.root) ?? []);
  return { matches: unseen, learnt: [...novel.repeated.map(loadedKey), ...settled].filter((key) => !seen.has(key)) };
}

/** A predicate refuses a bad edit by itself. Prose can only be read first, so it is worth a second try of the edit. */
function holdsEdit({ rule, isPending, isNamed, loadedFrom }: Match): boolean {
  return isMandatoryProse(rule) && !isPending && !isNamed && !(loadedFrom && rule.body === "");
}

function readingList(unread: Match[]): string | undefined {
  const files = unread.map(({ rule }) => `- ${rule.path}`);
  return files.length > 0
    ? ["Read these before you retry. Their text has no room here:", ...files].join("\n")
    : undefined;
}

/**
 * The text of the rules that the agent needs now and has not seen, which then count as seen. Undefined when there is
 * none, or when being seen cannot be stored: the same rules would then be sent, or an edit denied, for ever.
 */
export async function deliver(
  session: Session,
  ruleSet: RuleSet,
  request: DeliveryRequest,
): Promise<Delivery | undefined> {
  const { event, wire, paths, verdict = "pass", maxBytes = wire.maxContextBytes } = request;
  const { matches = [], learnt = [] } = await unseenRules(session, ruleSet, request) ?? {};
  const owed = event.name === "pre-tool" && !ruleSet.config.observe ? matches.filter(holdsEdit) : [];
  const [holding, later] = [owed.slice(0, MAX_HELD_RULES), owed.slice(MAX_HELD_RULES)];
  const isHeld = holding.length > 0;
  // A host loads nothing for an edit that does not land.
  if (verdict === "pass" && !isHeld) session.markSeen(learnt);
  const isRead = isHeld || verdict === "deny" || (verdict === "pass" && wire.carriesContext.includes(event.name));
  if (matches.length === 0 || !isRead) return undefined;

  const { selectRules } = await import("../../rules/scan/selection.ts");
  const room = maxBytes - FRAME_BYTES - byteLength(readingList(holding) ?? "");
  const selection = selectRules(
    matches.filter((match) => !later.includes(match)).map((match) => ({ ...match, isUrgent: holding.includes(match) })),
    { ...budgetOf(session.workspace.env, ruleSet.config), maxBytes: room },
    whenReviewed(ruleSet.base),
  );
  // A rule holds an edit once, even where the budget has no room for its text.
  const keys = [...deliveredKeys(selection), ...holding.map(({ rule }) => deliveryKey(rule, "line"))];
  if (keys.length === 0 || !session.markSeen(keys)) return undefined;
  const { recordExposure } = await import("../../repo/ledger/ledger.ts");
  const exposure = { rules: deliveredIds(selection), via: "hook", files: paths.length } as const;
  recordExposure(ledgerOf(session.workspace), exposure, session.origin);
  const unread = holding.filter(({ rule }) => !selection.served.some((match) => match.rule === rule));
  return { text: [selection.guidance, readingList(unread)].filter(Boolean).join("\n\n"), holdsEdit: isHeld };
}

/** When a session, a subagent or a turn begins: the rules about commands. Only a new turn remembers what was seen. */
export async function deliverAtStart(
  session: Session,
  ruleSet: RuleSet,
  { event, wire, maxBytes = wire.maxContextBytes }: Pick<DeliveryRequest, "event" | "wire" | "maxBytes">,
): Promise<string | undefined> {
  if (event.name !== "prompt") {
    claimScans(session.workspace, 0);
    session.forgetSeen();
    const cwd = realPath(event.cwd);
    if (cwd !== session.workspace.root) session.markSeen([startKey(cwd)]);
  }
  if (event.lacksInstructions) {
    new Session(session.workspace, { session: event.session }).markSeen([UNINSTRUCTED_SUBAGENT]);
  }
  if (maxBytes <= FRAME_BYTES) return undefined;
  return (await deliver(session, ruleSet, { event, wire, paths: [], maxBytes }))?.text;
}
