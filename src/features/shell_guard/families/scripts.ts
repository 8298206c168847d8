// A shell script or a package script that a command names. Its conditions are unknown, so only what it runs in any case
// is judged.
import { type Invocation, pathFrom, texts, UNKNOWN, type Word } from "../../../parse/shell/invocation.ts";
import { Options } from "../../../parse/shell/options.ts";
import { innerWalks } from "../../../parse/shell/walk.ts";
import { isInstalled } from "../../../repo/path_kinds.ts";
import { attempt } from "../../../system/errors.ts";
import { readText, stat } from "../../../system/files.ts";
import { ancestors, dirname, join } from "../../../system/paths.ts";
import { fieldsOf, tryParseJson } from "../../../system/shape.ts";
import type { ShellLine } from "../line.ts";
import { matchesName, matchesOf } from "./places.ts";

const MAX_SCRIPT_BYTES = 16 * 1024;
const MAX_MANIFEST_BYTES = 256 * 1024;
/** For one line, with the scripts that scripts name. */
const MAX_SCRIPTS = 20;

interface Script {
  name: string;
  text: string;
  parameters: Word[];
  cwd: string | undefined;
}

function smallText(path: string | undefined, maxBytes: number): string | undefined {
  return attempt(() => {
    const info = path ? stat(path) : undefined;
    return path && info?.isFile && info.size <= maxBytes ? readText(path) : undefined;
  });
}

const PLACE_OPTIONS = "--prefix -C --dir --cwd";

function manifestIn(folder: string): Record<string, unknown> {
  return fieldsOf(tryParseJson(smallText(join(folder, "package.json"), MAX_MANIFEST_BYTES)));
}

/** A workspace's package, by its folder or its name. */
function packageCalled(name: string, start: string, line: ShellLine): string | undefined {
  const folders = ["*", "*/*"].flatMap((glob) => matchesOf(`${start}/${glob}/package.json`, line.giveUp)).map(dirname);
  return folders.find((one) => !isInstalled(`${one}/`) && (one === join(start, name) || manifestIn(one).name === name));
}

function packageScripts({ program, args, cwd }: Invocation, line: ShellLine): Script[] {
  const choosers = program === "npm" ? "-w --workspace" : "-F --filter";
  const options = new Options(args, { valued: `${PLACE_OPTIONS} ${choosers}` });
  const isRun = /^run(-script)?$/.test(options.operands[0]?.text ?? "");
  const [{ text: name = "" } = {}, ...rest] = options.operands.slice(isRun ? 1 : 0);
  const start = pathFrom(cwd, options.value(...PLACE_OPTIONS.split(" "))?.text ?? ".");
  const chosen = options.value(...choosers.split(" "))?.text;
  // Then the scripts are those of other packages, which are not looked for.
  if (!start || options.has("-r", "--recursive", "--workspaces")) return [];
  const folder = chosen
    ? packageCalled(chosen, start, line)
    : ancestors(start).find((one) => attempt(() => stat(join(one, "package.json"))));
  if (!folder) return [];
  const scripts = fieldsOf(manifestIn(folder).scripts);
  // `run-s` and its like take a pattern, whose single star stays between colons.
  const isNamed = (one: string) =>
    matchesName(name, one) && (name.includes("**") || one.split(":").length === name.split(":").length);
  return Object.keys(scripts).filter(isNamed).flatMap((main) =>
    [`pre${main}`, main, `post${main}`].flatMap((one) => {
      const text = scripts[one];
      if (typeof text !== "string") return [];
      return {
        name: `${program} run ${one}`,
        text: one === main ? `${text} "$@"` : text,
        parameters: rest,
        cwd: folder,
      };
    })
  );
}

function shellScripts({ program, name, args, cwd }: Invocation): Script[] {
  const isShell = /^((ba|z|da)?sh|source|\.)$/.test(program);
  const options = new Options(args, { valued: "-o", isOrdered: true });
  const [file, ...parameters] = isShell ? options.operands : [name, ...args];
  if (!file || (isShell && options.has("-c", "-n", "-s")) || file.text.includes(UNKNOWN)) return [];
  const text = smallText(pathFrom(cwd, file.text), MAX_SCRIPT_BYTES);
  const isBash = isShell || /^#!.*\b(ba|z|da)?sh\b/.test(text ?? "");
  return text && isBash && !texts(parameters).includes("--dry-run") ? [{ name: file.text, text, parameters, cwd }] : [];
}

export function judgeScript(invocation: Invocation, line: ShellLine): undefined {
  const read = line.once("scripts", () => new Set<string>());
  const isPackageManager = /^(npm|pnpm|yarn|bun)$/.test(invocation.program);
  for (const { name, text, parameters, cwd } of (isPackageManager ? packageScripts : shellScripts)(invocation, line)) {
    const key = JSON.stringify([name, cwd, texts(parameters)]);
    if (read.has(key) || read.add(key).size > MAX_SCRIPTS) continue;
    const variables = new Map(isPackageManager ? [] : [["0", name], ["BASH_SOURCE", name]]);
    line.command += `\n${text}`;
    const { invocations } = innerWalks({ ...line, variables })({ script: { text }, parameters, cwd }, invocation);
    for (const one of invocations) one.script = invocation.script ?? name;
    line.add(invocations.filter(({ isConditional }) => !isConditional));
  }
  return undefined;
}
