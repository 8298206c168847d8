// A ban on one of the project's own functions ends when that function is renamed. Replacing it is how such a ban is
// obeyed, so only a definition that is otherwise the same counts.
import { languageOf } from "../../../parse/code/languages.ts";
import type { Change } from "../../../repo/change.ts";
import { readTexts } from "../../../repo/content.ts";
import type { Rule, RulePair } from "../../../rules/rule.ts";
import { reach } from "./banned_modules.ts";
import type { Weakening } from "./weakenings.ts";

const BY_KEYWORD =
  /^\s*(?:[a-z]+(?:\(\w+\))? )*?(?:def|function\*?|func(?: \([^)]*\))?|fn|fun|class|const) (?:self\.)?([\w$]+)/;
const BY_MODIFIER = /^\s*(?:public|protected|private|static) [^=(]*?([\w$]+)\(/;

function definedBy(line: string): string | undefined {
  return (BY_KEYWORD.exec(line) ?? BY_MODIFIER.exec(line))?.[1];
}

/** The name of each definition in a text, with its words but for that name. It ends where the indentation does. */
function definitionsIn(text = ""): Map<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  const depthOf = (line: string) => line.search(/\S/);
  return new Map(lines.flatMap((head, start) => {
    const name = definedBy(head);
    if (!name) return [];
    let end = start + 1;
    const isInside = (line = "") => depthOf(line) > depthOf(head) || /^\s*[){]/.test(line);
    while (isInside(lines[end])) end++;
    const words = lines.slice(start, end).join(" ").match(/[\w$]+/g) ?? [];
    return [[name, words.filter((word) => word !== name).join(" ")] as const];
  }));
}

/** Each banned name that may be the project's own, with its last part. */
function bansOf({ predicates: { forbid_ast: spec } }: Rule): { entry: string; name: string }[] {
  const entries = spec ? [...spec.calls.flatMap(({ name, builtin }) => builtin ? [] : name), ...spec.decorators] : [];
  return entries.map((entry) => ({ entry, name: entry.split(/::|\./).at(-1) ?? entry }));
}

export async function renamedBannedFunctions(change: Change, rules: RulePair[]): Promise<Weakening[]> {
  const bans = rules.flatMap((pair) => bansOf(pair.before).map((ban) => ({ ...pair, ...ban })));
  const edited = bans.length > 0 ? change.files.filter(({ path, source }) => source && languageOf(path)) : [];
  const earlier = await readTexts(change.workspace, edited.flatMap(({ before }) => before.slice(0, 1)));
  const found: Weakening[] = [];
  for (const file of edited) {
    const [old] = file.before;
    const text = old && earlier.get(old);
    const isHere = ({ entry, name, before }: typeof bans[number]) =>
      old && text?.includes(name) && (entry === name || reach(entry, old.path, before));
    const here = bans.filter(isHere);
    if (here.length === 0) continue;
    const [then, now] = [text, (await readTexts(change.workspace, [file])).get(file)].map(definitionsIn);
    for (const { entry, name, before, after } of here) {
      if (!then?.has(name) || !now || now.has(name)) continue;
      const [next] = [...now].find(([other, words]) => !then.has(other) && words === then.get(name)) ?? [];
      if (!next || bansOf(after).some((ban) => ban.name === next)) continue;
      const message = `It bans ${entry}, but ${name} is now ${next}. Ban the new name too`;
      found.push({ code: "forbid_ast", rule: before.id, path: file.path, message });
    }
  }
  return found;
}
