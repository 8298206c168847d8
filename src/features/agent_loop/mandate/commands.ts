// What a profile makes of a command line.
import { redactCommand } from "../../../engine/built_in/secrets/redact.ts";
import { type Invocation, pathFrom, shown, texts, UNKNOWN } from "../../../parse/shell/invocation.ts";
import type { Finding } from "../../../repo/finding.ts";
import { UserError } from "../../../system/errors.ts";
import { realPath } from "../../../system/files.ts";
import type { MandateState } from "../../policy/mandates/mandate.ts";
import type { Principal } from "../../policy/mandates/principal.ts";
import { fileEffects } from "../../shell_guard/families/file_effects.ts";
import { isElsewhere, matchesOf } from "../../shell_guard/families/places.ts";
import { readCommand, type ShellAction } from "../../shell_guard/judge.ts";
import { surroundingsOf } from "../../shell_guard/line.ts";
import { locate, outOfScope, policyFileFindings, policyFinding, type TouchedFile } from "./scope.ts";

/** Under a policy, what cannot be judged whole is denied. */
function refuse(problem: string): never {
  throw new UserError(`the command cannot be judged (${problem})`, {
    reason: "unparsed_command",
    hint: "Split it into simpler commands.",
  });
}

/** They do nothing by themselves, so no allow list need name them. */
const INERT = /^(|cd|pwd|true|false|:|test|\[|\[\[|echo|printf|set|export|exit)$/;
const READERS = /^(ls|cat|head|tail|wc|grep|nl|stat|which|diff|cut|tr|basename|dirname)$/;
const GIT_READERS = /^(status|diff|log|show|blame|ls-files|rev-parse)$/;

/** Under a halt, only what is known to write nothing may run. */
function onlyReads({ program, args, redirections, env, isWrapper }: Invocation): boolean {
  const words = texts(args);
  const [first = "", second = ""] = words;
  if (redirections.some(({ mode, target }) => mode !== "read" && target.text !== "/dev/null")) return false;
  if (isWrapper) return true; // what it starts is in the list too
  if (program === "git") {
    return GIT_READERS.test(first) && env.size === 0 && !words.some((word) => word.startsWith("--output"));
  }
  if (program === "sed") {
    return first === "-n" && /^[\d,$]+p$/.test(second) && !words.slice(2).some((word) => word.startsWith("-"));
  }
  if (program === "rg") return !words.some((word) => /^--(pre|hostname-bin)/.test(word));
  return INERT.test(program) || READERS.test(program);
}

function commandFindings({ authority }: Principal, invocations: Invocation[]): Finding[] {
  return invocations.flatMap((invocation): Finding[] => {
    const spellings: string[][] = [];
    for (let outer: Invocation | undefined = invocation; outer; outer = outer.wrapper) {
      spellings.push([outer.program, ...texts(outer.args)]);
    }
    const term = authority.refusesCommand(spellings, invocation.isWrapper === true || INERT.test(invocation.program));
    if (!term) return [];
    const command = shown(redactCommand(spellings[0]?.join(" ") ?? ""));
    const message = `The profile "${authority.profile}" may not run \`${command}\` (${term.source}).`;
    return [policyFinding({ rule: "policy-command", message, help: "Do without it, or ask the user to run it." })];
  }).slice(0, 1);
}

/** What the line plainly writes. What it writes otherwise is found after it has run. */
function touchesOf(
  { workspace }: Principal,
  invocations: Invocation[],
  cwd: string,
): (TouchedFile & { isExact: boolean })[] {
  const surroundings = surroundingsOf(cwd, workspace);
  return invocations.flatMap((invocation) =>
    fileEffects(invocation, surroundings).flatMap(({ target: { text, isGlob }, how }) => {
      const path = text.startsWith(UNKNOWN) ? undefined : pathFrom(invocation.cwd, text.replaceAll(UNKNOWN, "_"));
      if (!path || isElsewhere(path, invocation, surroundings)) return [];
      const isExact = !isGlob && !text.includes(UNKNOWN);
      return [path, ...isGlob ? matchesOf(path, refuse) : []]
        .map((one) => ({ path: realPath(one), isRemoved: how === "remove", isExact }));
    })
  );
}

/** Build output is in no scope, and in no commit either. */
async function withoutIgnored({ workspace: { repository } }: Principal, paths: string[]): Promise<string[]> {
  if (!repository || paths.length === 0) return paths;
  const { isIgnored } = await import("../../../repo/git/listing.ts");
  return paths.filter((path) => !isIgnored(repository, path));
}

export async function judgeCommandLine(
  principal: Principal,
  state: MandateState,
  call: { action: ShellAction; cwd: string },
) {
  const { invocations, problem } = await readCommand(call.action, call.cwd, principal.workspace);
  const refused: string[] = [];
  const touches = touchesOf(principal, invocations, call.cwd);
  for (const { path } of touches.filter(({ path, isExact }) => isExact && locate(principal, path))) {
    // A folder is in scope when what it would hold is.
    const verdicts = await Promise.all([path, `${path}/_`].map((one) => outOfScope(principal, state, [one])));
    if (verdicts.every((findings) => findings.length > 0)) refused.push(path);
  }
  return {
    mayWrite: problem !== undefined || !invocations.every(onlyReads),
    findings: [
      ...policyFileFindings(principal, touches),
      ...commandFindings(principal, invocations),
      ...await outOfScope(principal, state, await withoutIgnored(principal, refused)),
    ],
  };
}
