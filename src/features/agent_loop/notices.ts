// What an agent is told once, of faults that are not its own but will stop its commit.
import type { Session } from "../../repo/context.ts";
import type { Finding } from "../../repo/finding.ts";
import type { RuleSet } from "../../rules/rule_set.ts";

const MAX_PROBLEMS_SHOWN = 3;

function problemLine({ path, line, message, help }: Finding): string {
  return `${path}:${line}: ${message}. ${help}`;
}

function noticeOf(session: Session, lead: string, lines: string[]): string[] {
  const seen = lines.length > 0 ? session.seen() : new Set();
  const unseen = lines.filter((line) => !seen.has(line));
  if (unseen.length === 0) return [];
  session.markSeen(unseen);
  return [lead, ...unseen.slice(0, MAX_PROBLEMS_SHOWN)];
}

/** Tells an agent, once, of each rule file that cannot load or is misread. The other rules are still enforced. */
export function brokenRulesNotice(session: Session, { current: { problems } }: RuleSet): string | undefined {
  const broken = noticeOf(
    session,
    "Aegis cannot load these files, so commits will fail until they are repaired. Other rules still apply. " +
      "To repair the settings, or a rule that blocks, needs a person's approval.",
    problems.filter(({ severity, check }) => severity === "error" && check !== "migration").map(problemLine),
  );
  const old = noticeOf(
    session,
    "Aegis does not check your work against all of this project's rules, since some are of version 3. Tell the user.",
    problems.filter(({ check }) => check === "migration").map(problemLine),
  );
  const misread = noticeOf(
    session,
    "Aegis cannot read all of these files, so it may miss what they forbid. Tell the user.",
    problems.filter(({ check }) => check === "encoding").map(problemLine),
  );
  return [...broken, ...old, ...misread].join("\n") || undefined;
}

/** By file and rule, not by line, since the lines move as the agent works. */
export function inheritedNotice(session: Session, findings: Finding[]): string | undefined {
  const lead = "Aegis: these files failed a rule before you touched them, so a commit of them will be refused. " +
    "`aegis check FILE` says where. That is not your work: tell the user.";
  const lines = findings.filter(({ isInherited }) => isInherited).map(({ path, rule }) => `${path}: ${rule}`);
  return noticeOf(session, lead, [...new Set(lines)]).join("\n") || undefined;
}
