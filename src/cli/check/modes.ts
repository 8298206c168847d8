// `aegis check` does several things. Each is a mode that names the flags it takes, so that no flag is ever ignored.
import type { Workspace } from "../../repo/workspace.ts";
import { UserError } from "../../system/errors.ts";
import type { Reply } from "../command.ts";
import { type CheckFlag, type CheckInvocation, FLAGS } from "./flags.ts";

type CheckAction = (workspace: Workspace, invocation: CheckInvocation) => Promise<Reply> | Reply;

interface Mode {
  /** The flag that chooses it. A plain check has none. */
  flag?: CheckFlag;
  takes: CheckFlag[];
  takesOperands?: boolean;
  /** Without one it gives a verdict. */
  load?(): Promise<CheckAction>;
  /** Why it takes no more, where that is not plain. */
  because?: string;
}

/** Every mode keeps these promises, and prints text or JSON. */
const ALWAYS: CheckFlag[] = ["no-exec", "no-cache", "yes", "format"];
const ADD_ONS: CheckFlag[] = ["tests", "coverage", "coverage-report", "perf", "sarif"];
const MODEL_REVIEW: CheckFlag[] = ["plan", "plan-file", "llm-cmd", "llm-timeout"];
const UNDER_EVERY_RULE: CheckFlag[] = ["strict", "full", "dry-run", ...ADD_ONS, ...MODEL_REVIEW];
const FOR_A_VERDICT: CheckFlag[] = ["rule", ...UNDER_EVERY_RULE];
const FOR_A_LANE: CheckFlag[] = ["lane", "paths", "base-policy"];
const FOR_THE_BASELINE: CheckFlag[] = ["all", "rule", "full", "dry-run"];

const loadTasks = () => import("./tasks.ts");

/** The first whose flag is given. */
const MODES: Mode[] = [
  { flag: "write-baseline", takes: FOR_THE_BASELINE, load: async () => (await loadTasks()).updateBaseline },
  { flag: "prune-baseline", takes: FOR_THE_BASELINE, load: async () => (await loadTasks()).updateBaseline },
  {
    flag: "partition",
    takes: ["split"],
    takesOperands: true,
    load: async () => (await import("./partition.ts")).showPartition,
  },
  { flag: "calibration", takes: [], load: async () => (await import("./calibration.ts")).showCalibration },
  { flag: "card", takes: ["all", "rule", "full", "dry-run"], load: async () => (await loadTasks()).showCard },
  {
    flag: "record",
    takes: ["hook", "base", ...UNDER_EVERY_RULE],
    because: "A receipt covers a branch's whole change, under every rule.",
  },
  { flag: "ci", takes: ["base", "head", ...FOR_A_LANE, ...FOR_A_VERDICT] },
  { flag: "lane", takes: ["base", ...FOR_A_LANE, ...FOR_A_VERDICT] },
  { flag: "commit-msg", takes: ["rule", "strict", "dry-run"] },
  { flag: "hook", takes: FOR_A_VERDICT },
  { flag: "base", takes: FOR_A_VERDICT },
  { flag: "all", takes: ["since", ...FOR_A_VERDICT] },
];

const PLAIN_CHECK: Mode = { takes: FOR_A_VERDICT, takesOperands: true };

/** Flags that mean nothing without another. */
const NEEDS: Partial<Record<CheckFlag, CheckFlag[]>> = {
  "head": ["ci"],
  "since": ["all"],
  "paths": ["lane"],
  "base-policy": ["lane"],
  "split": ["partition"],
};

/** A list of files shows nothing of what these would do. */
const NOT_IN_A_LISTING: CheckFlag[] = [
  ...UNDER_EVERY_RULE.filter((flag) => flag !== "dry-run"),
  "paths",
  "base-policy",
];

function refuse(one: string, other: string, because?: string): never {
  const hint = [because, "Leave out one of them."].filter(Boolean).join(" ");
  throw new UserError(`Cannot combine ${one} with ${other}`, { reason: "conflicting_flags", hint });
}

function givenFlags({ flags }: CheckInvocation): CheckFlag[] {
  return (Object.keys(FLAGS) as CheckFlag[]).filter((name) => [flags[name]].flat().some(Boolean));
}

function requireCompanions(given: CheckFlag[]): void {
  for (const flag of given) {
    const companions = NEEDS[flag];
    if (!companions || companions.some((one) => given.includes(one))) continue;
    const names = companions.map((one) => `--${one}`).join(" or ");
    throw new UserError(`--${flag} goes with ${names}`, {
      reason: "conflicting_flags",
      hint: `Add ${names}, or leave out --${flag}.`,
    });
  }
}

/** What to do in place of giving a verdict, if anything. Throws for a flag that would have no effect. */
export async function chooseAction(invocation: CheckInvocation): Promise<CheckAction | undefined> {
  const { flags, operands } = invocation;
  const given = givenFlags(invocation);
  requireCompanions(given);
  const mode = MODES.find(({ flag }) => flag && given.includes(flag)) ?? PLAIN_CHECK;
  const stray = given.find((flag) => flag !== mode.flag && !mode.takes.includes(flag) && !ALWAYS.includes(flag));
  if (stray) refuse(`--${mode.flag}`, `--${stray}`, mode.because);
  if (operands.length > 0 && !mode.takesOperands) refuse(`--${mode.flag}`, "named files", mode.because);
  if (flags.hook && flags.base) refuse("--hook", "--base");

  const isListing = flags["dry-run"] && !flags["write-baseline"] && !flags["prune-baseline"];
  const unlisted = isListing && given.find((flag) => NOT_IN_A_LISTING.includes(flag));
  if (unlisted) refuse("--dry-run", `--${unlisted}`, "A dry run only lists the files.");

  const format = `--format ${flags.format}`;
  if (flags.json && flags.format && flags.format !== "json") refuse("--json", format);
  const printsFindings = flags.format === "github" || flags.format === "sarif";
  if (printsFindings && (isListing || mode.load)) refuse(isListing ? "--dry-run" : `--${mode.flag}`, format);
  return isListing ? (await loadTasks()).showFiles : await mode.load?.();
}
