// Where a command line runs, and what the guards have learned so far while reading it.
import type { Invocation } from "../../parse/shell/invocation.ts";
import type { Surroundings } from "../../parse/shell/state.ts";
import type { Caller } from "../../repo/context.ts";
import type { Workspace } from "../../repo/workspace.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { accountHome } from "../../system/account.ts";
import { isAbsolute, resolve } from "../../system/paths.ts";

export interface ShellLine extends Surroundings {
  top: string;
  workspace: Workspace;
  ruleSet: RuleSet;
  caller?: Caller;
  /** As it was written, and then the text of each script that it names. */
  command: string;
  /** All that are known so far. */
  invocations: readonly Invocation[];
  /** Takes what an inline program would do, to be judged like the rest. */
  add(invocations: Invocation[]): void;
  /** Records why a part of the line was left unread. */
  giveUp(problem: string): void;
  /** Computes a value once for the whole line. */
  once<T>(key: string, compute: () => T): T;
}

export function isDryRun({ args }: Invocation): boolean {
  return args.some(({ text }) => /^--dry-?run(=(client|server|true))?$/.test(text));
}

export function surroundingsOf(cwd: string, { env, repository, root }: Workspace): Surroundings & { top: string } {
  const named = env.variable("TMPDIR") ?? env.variable("TEMP");
  const temp = named && isAbsolute(named) ? resolve(named) : "/tmp";
  return { cwd, home: env.home ?? accountHome(), temp, top: repository?.top ?? root };
}
