// Commands that destroy a system: this machine, or what lives in a cloud, a cluster or a container host.
import { type Invocation, pathFrom, type Word } from "../../../parse/shell/invocation.ts";
import { Options } from "../../../parse/shell/options.ts";
import type { Finding } from "../../../repo/finding.ts";
import { below } from "../../../system/paths.ts";
import { DESTROYERS, DISK_WIPES } from "../command_tables.ts";
import { guardFinding } from "../guards.ts";
import { isDryRun, type ShellLine } from "../line.ts";
import { DISK, SYSTEM_FOLDER, withoutLastStar } from "./places.ts";
import { isListed } from "./rows.ts";

/** A container or a server is set up by giving its services their folders, so only its whole system counts. */
const WHOLE_SYSTEM = /^\/(etc|usr|s?bin|lib|var|)$/;

function isSystemOrHome(path: string, { runsOn }: Invocation, { home, top }: ShellLine): boolean {
  const folder = withoutLastStar(path);
  if (runsOn) return WHOLE_SYSTEM.test(folder);
  if (below(top, path) !== undefined) return false;
  return SYSTEM_FOLDER.test(folder) || (home !== undefined && below(folder, home) !== undefined);
}

export function judgeMachine(invocation: Invocation, line: ShellLine): Finding | undefined {
  const { program, args, cwd } = invocation;
  const options = new Options(args, { abbreviates: true });
  if (!/^ch(mod|own|grp)$/.test(program)) {
    const isDisk = ({ text }: Word) => DISK.test(pathFrom(program === "diskutil" ? "/dev" : cwd, text) ?? "");
    const disk = options.operands.find(isDisk);
    const isPreview = isDryRun(invocation) || (/ext\d$|^mke2fs$/.test(program) && options.has("-n"));
    const wipes = program.startsWith("mkfs") || isListed(DISK_WIPES, invocation);
    return disk && wipes && !isPreview ? guardFinding("mkfs", disk.text) : undefined;
  }
  if (!options.has("-R", "--recursive")) return undefined;
  // The first operand is the mode or the owner, unless an option such as `-w` or `--reference` stood for it.
  const targets = options.operands.slice(options.has("--reference", "-r", "-w", "-x") ? 0 : 1);
  const about = targets.map(({ text }) => pathFrom(cwd, text)).find((path) =>
    path && isSystemOrHome(path, invocation, line)
  );
  return about ? guardFinding("recursive-permissions", about) : undefined;
}

/** An emulator's data is made anew for each run. */
const ON_THIS_MACHINE = /^(--endpoint-url=)?https?:\/\/(localhost|127\.0\.0\.1|localstack)\b/;

export function judgeInfrastructure(invocation: Invocation): Finding | undefined {
  const isEmulated = invocation.program === "aws" && invocation.args.some(({ text }) => ON_THIS_MACHINE.test(text));
  return !isEmulated && isListed(DESTROYERS, invocation) ? guardFinding("destroy-infrastructure") : undefined;
}
