// Which problems with the rule files and the config a check reports.
import type { BuiltIn } from "../engine/check.ts";
import { builtInIds } from "../engine/selection.ts";
import { type Change, pathsOf } from "../repo/change.ts";
import { type Finding, problemAt } from "../repo/finding.ts";
import { CONFIG_PATH } from "../repo/stored_files.ts";
import { GUARD_IDS } from "../rules/config/guard_ids.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { isOlder, VERSION } from "../system/build.ts";
import { nearest } from "../system/spelling.ts";

export async function unknownChecks(ruleSet: RuleSet, builtIns: readonly BuiltIn[]): Promise<Finding[]> {
  const { checks, overrides = [] } = ruleSet.config;
  const byPath = overrides.flatMap((one) => Object.keys(one.checks));
  const named = [...new Set([...Object.keys(checks), ...byPath])];
  const ids = named.length > 0 ? [...await builtInIds(builtIns), ...GUARD_IDS] : [];
  const isGuard = (id: string) => GUARD_IDS.some((guard) => guard === id);
  return named.filter((id) => !ids.includes(id) || (isGuard(id) && byPath.includes(id))).map((id) => {
    if (isGuard(id)) {
      const message = `The shell guard "${id}" has one level for all paths`;
      return problemAt({
        severity: "warning",
        check: "config",
        path: CONFIG_PATH,
        message,
        help: 'Set it under "checks".',
      });
    }
    const meant = nearest(id, ids);
    const help = meant ? `Did you mean "${meant}"?` : "Remove it. A rule of your own sets its own `severity`.";
    return problemAt({
      severity: "warning",
      check: "config",
      path: CONFIG_PATH,
      message: `No built-in check is called "${id}"`,
      help,
    });
  });
}

/** An older Aegis may pass what a newer one would not, which CI must not let happen. */
export function outdated({ config }: RuleSet, inCi: boolean): Finding[] {
  if (!isOlder(VERSION, config.requires)) return [];
  return [problemAt({
    severity: inCi ? "error" : "warning",
    check: "requires",
    path: CONFIG_PATH,
    message: `This project requires Aegis ${config.requires} or newer, and this is ${VERSION}`,
    help: "Update Aegis.",
  })];
}

/**
 * Errors always show, and so does what may let a violation through. A mere warning about a file shows when that file is
 * checked, not on every commit.
 */
export async function problemFindings(
  ruleSet: RuleSet,
  change: Change,
  options: { builtIns: readonly BuiltIn[]; strict?: boolean; inCi?: boolean },
): Promise<Finding[]> {
  const { strict = false, inCi = false } = options;
  const problems = [...ruleSet.current.problems, ...await unknownChecks(ruleSet, options.builtIns)];
  const checked = new Set(problems.length > 0 ? pathsOf(change) : []);
  const shows = ({ severity, check, path, isDraft }: Finding) =>
    severity === "error" || isDraft || ["state", "encoding", "migration"].includes(check) || strict ||
    change.moment === "all" ||
    checked.has(path);
  // The pre-commit hook has just shown the warnings.
  const isNews = ({ severity }: Finding) => change.moment !== "message" || severity === "error";
  const shown = [...problems.filter(shows), ...outdated(ruleSet, inCi)].filter(isNews);
  if (shown.length === 0) return [];
  // A message quotes the value that is wrong.
  const { maskSecrets } = await import("../engine/built_in/secrets/mask.ts");
  return shown.map((problem) => ({
    ...problem,
    message: maskSecrets(problem.message),
    severity: strict && ["rule_conventions", "migration"].includes(problem.check) ? "error" : problem.severity,
  }));
}
