// Plans `.aegis/baseline.json` from what the rules find in every tracked file.
import { reformattedClaims } from "../engine/reformatted.ts";
import { selects } from "../engine/selection.ts";
import { foundedClaims, misreadClaims } from "../engine/spare_entries.ts";
import { type BaselineEntry, baselineText, parseBaseline } from "../repo/baseline_file.ts";
import { type Change, pathsOf } from "../repo/change.ts";
import { allFiles, uncommittedChange } from "../repo/changes.ts";
import type { Finding } from "../repo/finding.ts";
import { requireGoverned } from "../repo/inner_workspaces.ts";
import { withMoves } from "../repo/moves.ts";
import { placeInProject, Plan } from "../repo/plan/plan.ts";
import { BASELINE_PATH } from "../repo/stored_files.ts";
import type { Workspace } from "../repo/workspace.ts";
import { loadRuleSet } from "../rules/load.ts";
import { identityOf, type Rule } from "../rules/rule.ts";
import { whenReviewed } from "../rules/rule_set.ts";
import { UserError } from "../system/errors.ts";
import { plural } from "../system/text.ts";
import type { RunRequest } from "./request.ts";
import { run } from "./run.ts";

function entriesOf(findings: Finding[]): BaselineEntry[] {
  return findings.flatMap(({ baselineRule: rule, path, fingerprint: fp }) => rule && fp ? [{ rule, path, fp }] : []);
}

/** Notes and built-in warnings never stand in the way of old code, so they would only bloat the file. */
function needsEntry({ severity, built_in }: Finding): boolean {
  return severity === "error" || (severity === "warning" && !built_in);
}

/** The reviewed copy would answer for the same places first, and call them old or allowed. */
function sparesLess(reviewed: Rule, next: Rule): boolean {
  return identityOf(reviewed) === identityOf(next) &&
    ((reviewed.scope === "new" && next.scope === "file") || (reviewed.allowsComments && !next.allowsComments));
}

/** The old names of files whose new ones are untracked, and so were not checked. */
async function movesNotStaged({ workspace, files }: Change): Promise<Set<string | undefined>> {
  if (!workspace.repository) return new Set();
  const tracked = new Set(files.map(({ path }) => path));
  const dirty = await withMoves(uncommittedChange(workspace));
  return new Set(
    dirty.files.filter(({ status, path }) => status === "renamed" && !tracked.has(path)).map(({ before }) =>
      before[0]?.path
    ),
  );
}

/** `write` records every finding; `prune` only drops the entries that no longer match one. */
export async function planBaseline(
  workspace: Workspace,
  action: "write" | "prune",
  options: Omit<RunRequest, "target">,
): Promise<Plan> {
  requireGoverned(workspace);
  const change = allFiles(workspace);
  const ruleSet = await loadRuleSet(workspace, { cache: options.cache, paths: pathsOf(change) });
  const broken = ruleSet.current.problems.find(({ severity }) => severity === "error");
  if (broken) throw new UserError(`${broken.path}: ${broken.message}`, { hint: `${broken.help} Then try again.` });
  const unforgiving = {
    ...ruleSet,
    active: ruleSet.active.filter((rule) => !ruleSet.pending.some((next) => sparesLess(rule, next))),
    baseline: undefined,
    incoming: undefined,
    config: { ...ruleSet.config, observe: false },
  };
  const find = async (change: Change) => {
    const target = { kind: "given", change, ruleSet: unforgiving } as const;
    return (await run({ workspace }, { ...options, target, thorough: true, onlyEngine: true })).findings;
  };
  const findings = await find(change);

  const plan = new Plan(workspace.env, workspace.root);
  const path = placeInProject(workspace, BASELINE_PATH);
  const oldText = plan.text(path);
  const old = oldText === undefined ? [] : parseBaseline(oldText);
  const present = new Set(findings.map(({ fingerprint }) => fingerprint));
  const unchecked = new Set(findings.filter(({ check }) => check === "unverified").map(({ path }) => path));
  const moving = await movesNotStaged(change);
  const listed = new Set<string | undefined>(old.map(({ fp }) => fp));
  const unlisted = findings.filter(({ fingerprint }) => !listed.has(fingerprint));
  const spare = old.filter(({ fp }) => !present.has(fp));
  // `write` gives a finding that was moved or reformatted an entry under its new name.
  const moved = action === "prune" ? await foundedClaims(unlisted, { entries: old, spare }, change, ruleSet.base) : [];
  const claims = new Map([...moved, ...misreadClaims(unlisted, spare, change)]);
  const reformatted = action === "prune" ? await reformattedClaims(unlisted, spare, claims, change, find) : undefined;
  for (const { fp } of [...claims.values(), ...reformatted?.values() ?? []]) present.add(fp);
  const errors = findings.filter(({ severity }) => severity === "error");
  const unread = new Set(errors.filter(({ check }) => check === "unverified").map(({ path }) => path));
  // A file that cannot be read may be the one to which an entry's line has moved.
  const mayHaveMoved = (path: string) => unread.size > 0 && !change.after.version(path);
  const kept = old.filter(({ rule, path, fp }) =>
    present.has(fp) || unchecked.has(path) || mayHaveMoved(path) || moving.has(path) ||
    !selects(options.rules, rule.replace(/^\w+:/, ""))
  );
  const found = action === "write" ? entriesOf(unlisted.filter((one) => needsEntry(one) && !claims.has(one))) : [];
  const added = [...new Map(found.map((entry) => [entry.fp, entry])).values()];

  const dropped = old.length - kept.length;
  const total = plural(kept.length + added.length, "entry", "entries");
  const purpose = `${total}: ${added.length} added, ${dropped} dropped`;
  if (added.length + dropped > 0) plan.write(path, baselineText([...kept, ...added]), purpose);
  if (added.length > 0) plan.inform(`The new entries take effect ${whenReviewed(ruleSet.base)}`);
  if (action === "write" && unread.size > 0) {
    plan.inform(
      `${plural(unread.size, "file")} could not be checked, which no baseline covers`,
      "`aegis check --all` gives the cure for each.",
    );
  }
  const secrets = errors.filter(({ check }) => check === "secrets");
  if (action === "write" && secrets.length > 0) {
    plan.inform(
      `${plural(secrets.length, "secret")} cannot be baselined`,
      "Revoke and remove each real one. `aegis check --all --rule secrets` lists them.",
    );
  }
  return plan;
}
