// Edits that would loosen the guard itself, or that nothing could undo. They may be right, so a person is asked.
import { ALLOW_MARK, countMarkComments } from "../../../engine/built_in/secrets/allow_marks.ts";
import { ENGINE_BUILT_INS } from "../../../engine/checks.ts";
import { builtInProbes, idsOf, needsApproval } from "../../../engine/selection.ts";
import type { Session } from "../../../repo/context.ts";
import { actionFinding, type Finding } from "../../../repo/finding.ts";
import type { Workspace } from "../../../repo/workspace.ts";
import { needsReview } from "../../../rules/rule.ts";
import type { RuleSet } from "../../../rules/rule_set.ts";
import { below, resolve } from "../../../system/paths.ts";
import { Lines } from "../../../system/text.ts";
import { guardedFileKind } from "../../shell_guard/guarded_files.ts";
import type { Proposal } from "./proposal.ts";

const EVERY_RULE = "every rule";

function touchedGuard(path: string, workspace: Workspace, { active, pending }: RuleSet): string | undefined {
  const inside = below(workspace.root, path);
  // A rule that is still being drafted is not enforced yet.
  const enforced = active.find((rule) => rule.path === inside && needsReview(rule));
  if (enforced) return `the rule ${enforced.id}`;
  return pending.some((rule) => rule.path === inside) ? undefined : guardedFileKind(path, workspace);
}

async function allowCommentsIn(path: string, text: string): Promise<string[]> {
  const [{ readAllowComments }, { SourceFile }, { findSecrets }] = await Promise.all([
    import("../../../engine/allow_comments.ts"),
    import("../../../parse/code/source_file.ts"),
    import("../../../engine/built_in/secrets/find.ts"),
  ]);
  const file = new SourceFile(path, text);
  try {
    const comments = new Set([...(await readAllowComments(file, new Lines(text))).values()].flat());
    // A mark also works outside a comment, and an old one may come to cover a new secret.
    const waived = findSecrets(text, path).filter(({ waivedFor }) => waivedFor);
    const forSecrets = Array<string>(countMarkComments(text) + waived.length).fill("secrets");
    return [...[...comments].flatMap(({ ids }) => ids ?? EVERY_RULE), ...forSecrets];
  } finally {
    file.dispose();
  }
}

/** The ids that have more allow comments after the edit than before it. */
async function newlyAllowed({ path, before = "", after = "", cellExtension = "" }: Omit<Proposal, "isPartial">) {
  if (!ALLOW_MARK.test(after)) return [];
  const earlier = await allowCommentsIn(path + cellExtension, before);
  const later = await allowCommentsIn(path + cellExtension, after);
  const count = (ids: string[], id: string) => ids.filter((one) => one === id).length;
  // A comment that covered every rule may be given an id.
  const narrowed = Math.max(0, count(earlier, EVERY_RULE) - count(later, EVERY_RULE));
  return [...new Set(later)].filter((id) => count(later, id) > count(earlier, id) + narrowed);
}

/** Less the ids of what only warns. One that is unknown stays, since it may be that of a rule to come. */
async function needingApproval(ids: string[], { active, pending, config }: RuleSet): Promise<string[]> {
  if (ids.length === 0) return ids;
  const known = [
    ...[...active, ...pending].map((rule) => ({ names: [rule.id, rule.newId], isGuarded: needsReview(rule) })),
    ...(await builtInProbes(ENGINE_BUILT_INS))
      .map((probe) => ({ names: idsOf(probe), isGuarded: needsApproval(probe, config) })),
  ];
  return ids.filter((id) => {
    const named = known.filter(({ names }) => names.some((name) => name?.toLowerCase() === id));
    return named.length === 0 || named.some(({ isGuarded }) => isGuarded);
  });
}

/** Says beforehand where mending a finding will be asked about. */
export function withApprovalNotes(findings: Finding[], workspace: Workspace, ruleSet: RuleSet): Finding[] {
  return findings.map((finding) =>
    finding.path && touchedGuard(resolve(workspace.root, finding.path), workspace, ruleSet)
      ? { ...finding, notes: [...finding.notes ?? [], "An edit of this file needs a person's approval."] }
      : finding
  );
}

async function destroysOnlyCopy(proposal: Proposal, workspace: Workspace, session?: Session): Promise<boolean> {
  const { path, before, after, isPartial, movedFrom } = proposal;
  if (!movedFrom && (isPartial || before === undefined)) return false;
  const { losesOnlyCopy } = await import("../../shell_guard/only_copies.ts");
  return await losesOnlyCopy({ file: path, text: after }, workspace, session);
}

export async function sensitiveEdits(
  proposal: Proposal,
  workspace: Workspace,
  ruleSet: RuleSet,
  session?: Session,
): Promise<Finding[]> {
  const inside = below(workspace.root, proposal.path);
  const question = { check: "guard", built_in: true, asks: true, path: inside ?? proposal.path };
  const findings: Finding[] = [];
  const guard = [proposal.path, ...proposal.movedFrom ? [proposal.movedFrom] : []]
    .map((path) => touchedGuard(path, workspace, ruleSet)).find(Boolean);
  if (guard) {
    const message = `This changes ${guard}, by which your own work is judged.`;
    const help = "Change the code to fit. If the guard is wrong, tell the user why.";
    findings.push(actionFinding({ ...question, rule: "guard-edit", message, help }));
  }
  const allowed = inside === undefined ? [] : await needingApproval(await newlyAllowed(proposal), ruleSet);
  if (allowed.length > 0) {
    const message = `This adds an allow comment for ${allowed.join(", ")}.`;
    const help = "Follow the rule. If this place needs an exception, tell the user why.";
    findings.push(actionFinding({ ...question, rule: "new-allow-comment", message, help }));
  }
  if (await destroysOnlyCopy(proposal, workspace, session)) {
    const { guardFinding } = await import("../../shell_guard/guards.ts");
    findings.push({ ...guardFinding("destroy-secret-file"), path: question.path });
  }
  return findings;
}
