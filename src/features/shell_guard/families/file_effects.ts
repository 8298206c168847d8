// The files that an invocation writes or removes, where its words tell.
import { type Invocation, pathFrom, type Word } from "../../../parse/shell/invocation.ts";
import { Options } from "../../../parse/shell/options.ts";
import { outputOf } from "../../../parse/shell/outputs.ts";
import type { Surroundings } from "../../../parse/shell/state.ts";
import { basename } from "../../../system/paths.ts";
import { OUTPUT_OPTIONS } from "../command_tables.ts";
import { entryAt } from "./places.ts";
import { COPY, copyEnds, ddFiles, PERL, RSYNC, SED } from "./syntaxes.ts";

export interface FileEffect {
  target: Word;
  /** `overwrite` is a redirection or its like; `disable` empties the file or takes away its execute bit. */
  how: "remove" | "disable" | "overwrite" | "edit";
  /** It cuts the file to nothing first. */
  truncates?: boolean;
  /** What is copied or moved onto it. */
  source?: Word;
  /** Its content outlives the command: it is moved or backed up, or the program refuses to lose it. */
  isUndoable?: boolean;
}

function each(targets: Word[], how: FileEffect["how"], isUndoable = false): FileEffect[] {
  return targets.map((target) => ({ target, how, isUndoable }));
}

function copies({ program, args, cwd }: Invocation): FileEffect[] {
  const options = new Options(args, program === "rsync" ? RSYNC : COPY);
  const { sources, target, isIntoFolder } = copyEnds(options);
  if (!target || options.has("-n", "--no-clobber", "--dry-run") && program !== "mv") return [];
  const isFolder = isIntoFolder || target.text.endsWith("/") || entryAt(pathFrom(cwd, target.text) ?? "")?.isDirectory;
  const isUndoable = options.has("-n", "--no-clobber", "-b", "--backup") ||
    (program === "ln" && !options.has("-f", "--force"));
  const written = sources.map((source): FileEffect => ({
    target: isFolder ? { text: `${target.text}/${basename(source.text)}` } : target,
    source,
    isUndoable,
    how: /^\/(dev\/null|(usr\/)?bin\/true)$/.test(source.text) ? "disable" : "overwrite",
  }));
  return program === "mv" ? [...each(sources, "remove", true), ...written] : written;
}

/** Modes that take away the owner's execute bit: `-x`, `u=rw`, `ug-x` and `644`, but not `go-x`. */
const UNEXECUTABLE = /(^|,)[ugoa]*(?<![go]|^[go]+)(-[rw]*x|=[rw]*(,|$))|^[0-7]?[0246][0-7]{2}$|^0$|^u[go]+-[rw]*x/;

function chmod({ args }: Invocation): FileEffect[] {
  const [mode, ...targets] = args.filter(({ text }) => !/^(-[Rfvc]+|--.*)$/.test(text));
  return mode && UNEXECUTABLE.test(mode.text) ? each(targets, "disable", true) : [];
}

function tee({ args, stdin, redirections }: Invocation): FileEffect[] {
  const options = new Options(args);
  if (options.has("-a", "--append")) return each(options.operands, "edit");
  const isFedNothing = stdin?.text.trim() === "" ||
    redirections.some(({ mode, target }) => mode === "read" && target.text === "/dev/null");
  return options.operands.map((target) => ({ target, how: isFedNothing ? "disable" : "overwrite", truncates: true }));
}

function git(invocation: Invocation): FileEffect[] {
  const [subcommand, ...args] = invocation.args;
  const options = new Options(args);
  if (options.has("-n", "--dry-run", "--cached")) return [];
  if (subcommand?.text === "mv") return copies({ ...invocation, program: "mv", args });
  return subcommand?.text === "rm" ? each(options.operands, "remove", !options.has("-f", "--force")) : [];
}

function outputs({ program, args, stdin }: Invocation): Word[] {
  if (program === "vercel") {
    const [group, action, file] = new Options(args, { valued: "--environment --git-branch -t --token" }).operands;
    return group?.text === "env" && action?.text === "pull" ? [file ?? { text: ".env.local" }] : [];
  }
  const valued = OUTPUT_OPTIONS.get(program);
  if (!valued) return [];
  const options = new Options(args, { valued, hasNoBundles: program === "openssl" });
  // It replaces a key only when it makes one, and is answered yes.
  if (program === "ssh-keygen" && (!stdin || options.has("-y", "-l", "-p", "-Y", "-R", "-F"))) return [];
  // `sort -o FILE FILE` keeps every line.
  return options.values(...valued.split(" ")).filter(({ text }) => !options.operands.some((one) => one.text === text));
}

function byProgram(invocation: Invocation): FileEffect[] {
  const { program, args } = invocation;
  if (/^(rm|rimraf|unlink|shred)$/.test(program)) return each(new Options(args).operands, "remove");
  if (program === "trash") return each(new Options(args).operands, "remove", true);
  if (/^(mv|cp|install|ln|rsync)$/.test(program)) return copies(invocation);
  if (program === "chmod") return chmod(invocation);
  if (program === "truncate") return each(new Options(args, { valued: "-s --size -r" }).operands, "disable");
  if (program === "dd") return each(ddFiles(args, "of"), "overwrite");
  if (program === "tee") return tee(invocation);
  if (program === "git") return git(invocation);
  if (!/^(g?sed|perl)$/.test(program)) return each(outputs(invocation), "overwrite");
  const options = new Options(args, program === "perl" ? PERL : SED);
  return options.has("-i", "--in-place") ? each(options.operands, "edit") : [];
}

/** Whether all it prints is nothing, or a script that does nothing. */
function printsNothing(invocation: Invocation, surroundings: Surroundings): boolean {
  const { program, args } = invocation;
  if (/^(|:|true)$/.test(program) || (program === "cat" && args[0]?.text === "/dev/null")) return true;
  const lines = outputOf(invocation, surroundings)?.split(/\n|\\n/);
  return lines?.every((line) => /^(#.*|exit( 0)?|true|)$/.test(line.trim())) ?? false;
}

export function fileEffects(invocation: Invocation, surroundings: Surroundings): FileEffect[] {
  const redirected = invocation.redirections.flatMap(({ mode, target }): FileEffect[] => {
    if (mode !== "write") return mode === "append" ? [{ target, how: "edit" }] : [];
    return [{ target, how: printsNothing(invocation, surroundings) ? "disable" : "overwrite", truncates: true }];
  });
  return redirected.concat(byProgram(invocation));
}
