// A commit's message is published with it, so the secret scan reads that too.
import { mayHoldSecret } from "../engine/built_in/secrets/markers.ts";
import { secrets } from "../engine/built_in/secrets/secrets.ts";
import { builtInProbe, isSelected, levelOf } from "../engine/selection.ts";
import { type Finding, findingAt } from "../repo/finding.ts";
import { type Commit, commitsSince, labelOf } from "../repo/git/commits.ts";
import { repositoryOf } from "../repo/workspace.ts";
import type { Addition } from "../report/verdict.ts";
import { Lines } from "../system/text.ts";
import type { RunState } from "./checks.ts";

const IN_PROGRESS = "Commit again with a message that leaves it out.";
const COMMITTED = "Revoke it if it was pushed. Then reword the commit, with `git commit --amend` or `git rebase -i`.";

function commitsOf({ request: { target }, verdict: { change } }: RunState): Commit[] {
  if (target.kind !== "all") return change.history?.commits() ?? [];
  return commitsSince(repositoryOf(change.workspace), { from: target.since, to: "HEAD" });
}

/** No allow mark counts here: nobody reviews a message's, and another wording is always at hand. */
export async function secretsInMessages(state: RunState): Promise<Addition> {
  const suspects = commitsOf(state).filter(({ message }) => mayHoldSecret(message));
  if (suspects.length === 0) return {};
  const { findSecrets } = await import("../engine/built_in/secrets/find.ts");
  const { config } = state.verdict.ruleSet;
  const probe = builtInProbe(secrets);
  const findings = suspects.flatMap((commit) =>
    findSecrets(commit.message).flatMap(({ id = secrets.id, message, start }): Finding[] => {
      if (!isSelected(probe, id, config, state.request)) return [];
      const finding = findingAt({
        rule: id,
        check: secrets.id,
        severity: levelOf(probe, id, config) === "error" ? "error" : "warning",
        path: labelOf(commit),
        line: new Lines(commit.message).positionAt(start).line,
        message: `${message}, in the commit's message`,
        help: commit.oid ? COMMITTED : IN_PROGRESS,
      });
      return [{ ...finding, why: secrets.summary, built_in: true }];
    })
  );
  return { findings };
}
