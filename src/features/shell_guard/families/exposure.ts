// Whether what a command prints reaches the model, or only a variable, a count or the tool that needs it.
import { type Invocation, texts, type Word } from "../../../parse/shell/invocation.ts";
import { Options } from "../../../parse/shell/options.ts";
import type { ShellLine } from "../line.ts";
import { GREP, RIPGREP, SED } from "./syntaxes.ts";

/** These print what they are given, or a part of it, and do nothing else with it. */
export const FILTERS =
  /^(cat|tac|head|tail|[efz]?grep|rg|g?sed|[gmn]?awk|cut|sort|uniq|tr|[jy]q|base64|xargs|nl|column|less|more|echo|printf)$/;

/** These use what is on their standard input, or only measure it. */
export const CONSUMERS =
  /^(wc|(sha\d*|md5|ck)sum|ssh-add|ssh-keygen|docker|podman|kubectl|gh|fly(ctl)?|vercel|wrangler|source|\.)$/;

const LOADERS = /^(export|env|eval|declare|typeset|local|readonly|source|\.|test|\[)$/;
const PICKERS = /^([efz]?grep|rg|g?sed|[gmn]?awk|[jy]q)$/;

/** A pattern for `grep -o` that ends at the `=` or before it. */
const NAME_PATTERN = /^\^(\\w|\[\^=\]|\[[\w-]+\]|\w|\\?[*+]|\\?[()|])+=?$/;

/** A count, a test, or the names of an env file alone. */
function showsNoValue({ program, args }: Invocation): boolean {
  if (/^([efz]?grep|rg)$/.test(program)) {
    const options = new Options(args, program === "rg" ? RIPGREP : GREP);
    const isQuiet = options.has("-q", "--quiet", "--silent", "-c", "--count", "-l", "--files-with-matches") ||
      options.has("--files-without-match", ...program === "rg" ? [] : ["-L"]);
    return isQuiet || (options.has("-o", "--only-matching") && NAME_PATTERN.test(options.operands[0]?.text ?? ""));
  }
  if (program === "cut") {
    const options = new Options(args, { valued: "-d --delimiter -f --fields" });
    return options.value("-d", "--delimiter")?.text === "=" && options.value("-f", "--fields")?.text === "1";
  }
  if (/^g?sed$/.test(program)) {
    const options = new Options(args, SED);
    const script = options.value("-e", "--expression") ?? options.operands[0];
    return /^s(.)=\.(\*|\\?\+)\$?\1[^&\\]*\1[gp]*$/.test(script?.text ?? "");
  }
  if (!/^[gmn]?awk$/.test(program)) return false;
  const options = new Options(args, { valued: "-F -v" });
  const script = options.operands[0]?.text ?? "";
  return options.value("-F")?.text === "=" && /print +\$1\b/.test(script) && !/\$(?!1\b)[\w(]/.test(script);
}

function isFedBy(source: Invocation): (word: Word | undefined) => boolean {
  return (word) => word?.from?.includes(source) ?? false;
}

/**
 * A token may go to any program. So may a value that was picked from a file, but only as an argument. A whole file may
 * only be loaded, since any other program could send it away.
 */
export function isExposed(source: Invocation, what: "file" | "value" | "token", line: ShellLine): boolean {
  const output = source.redirections.findLast(({ mode, isErrors }) => mode !== "read" && !isErrors)?.target.text;
  if (showsNoValue(source) || output === "/dev/null") return false;
  if (output !== undefined) return what !== "token" || output.startsWith("/dev/");
  if (!source.isCaptured) return true;
  const given = what === "file" && PICKERS.test(source.program) ? "value" : what;
  const isFed = isFedBy(source);
  const readers = line.invocations.filter(({ stdin, args }) => isFed(stdin) || args.some(isFed));
  return readers.some((reader) => {
    const { program, args, isWrapper } = reader;
    if (LOADERS.test(program) || isWrapper) return false;
    if (FILTERS.test(program)) return isExposed(reader, given, line);
    if (given === "token") return program === "tee";
    if (!args.some(isFed)) return !CONSUMERS.test(program) || (program === "gh" && texts(args)[0] !== "secret");
    return given === "file";
  });
}
