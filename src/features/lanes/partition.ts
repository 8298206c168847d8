// How well a planned split into lanes fits the code: which imports and calls lead from one lane into another.
import { MAX_CODE_BYTES } from "../../engine/check.ts";
import type { Adapter, NameMeaning } from "../../parse/code/adapter.ts";
import { languageOf } from "../../parse/code/languages.ts";
import { foldersOf, joinPath } from "../../parse/code/module_paths.ts";
import { Names } from "../../parse/code/names.ts";
import type { Node } from "../../parse/code/node.ts";
import { SourceFile } from "../../parse/code/source_file.ts";
import type { Change } from "../../repo/change.ts";
import { readTexts } from "../../repo/content.ts";
import { append } from "../../system/collections.ts";
import { Lines } from "../../system/text.ts";
import { commonPath, isInLane } from "./lane.ts";

interface Reference {
  kind: "import" | "call";
  line: number;
  name: string;
  /** One file, or those of a Go package. */
  targets: string[];
}

/** Source files by family of languages, and by the path that an import gives them. */
type Modules = Map<string, string[]>;

const EXTENSION = /\.\w+$/;
const FOLDER_MODULE = /(^|\/)(__init__\.pyi?|index\.[cm]?[jt]sx?|(mod|lib|main)\.rs|[^/]+\.go)$/;

function moduleKey(file: string, module: string): string {
  const family = EXTENSION.exec(file)?.[0].replace(/^\.[cm]?[jt]sx?$/, ".js").replace(".pyi", ".py");
  return `${family} ${module}`;
}

function indexModules(paths: string[]): Modules {
  const modules: Modules = new Map();
  for (const path of paths.filter((each) => !each.endsWith("_test.go"))) {
    const folder = FOLDER_MODULE.test(path) ? [foldersOf(path).join("/")] : [];
    for (const module of [path, path.replace(EXTENSION, ""), ...folder]) {
      append(modules, moduleKey(path, module), path);
    }
  }
  return modules;
}

/** The longest part of the name that is a module: `from app import db` may name a file or a value. */
function targetsOf({ module, members }: NameMeaning, path: string, adapter: Adapter, modules: Modules): string[] {
  const places = adapter.locate?.(module, path) ?? [];
  for (let length = adapter.slashModules ? 0 : members.length; length >= 0; length--) {
    for (const place of places) {
      const name = joinPath(place, ...members.slice(0, length));
      const found = modules.get(moduleKey(path, name)) ??
        modules.get(moduleKey(path, name.replace(/\.[cm]?jsx?$/, "")));
      if (found) return found;
    }
  }
  return [];
}

function* usesIn(root: Node, names: Names): Generator<[Reference["kind"], number, NameMeaning | undefined]> {
  const { adapter } = names;
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    for (const child of node.children) pending.push(child);
    const imports = Object.hasOwn(adapter.imports, node.type) ? adapter.imports[node.type]?.(node) : undefined;
    for (const each of imports ?? []) yield ["import", each.start, names.valuesOf(each)[0]];
    const kind = names.expression(node)?.kind;
    if (kind === "result") yield ["import", node.start, names.meanings(node)[0]];
    else if (kind && adapter.call(node)) yield ["call", node.start, names.meanings(node)[0]];
  }
}

/** Undefined for a file that has no grammar. */
async function referencesIn(file: SourceFile, modules: Modules): Promise<Reference[] | undefined> {
  const syntax = await file.parse();
  if (!syntax || !file.language) return undefined;
  const lines = new Lines(file.text);
  const found = new Map<string, Reference>();
  for (const [kind, offset, meaning] of usesIn(syntax.root, new Names(syntax, file.language, file.words))) {
    if (meaning?.origin !== "import") continue;
    const targets = targetsOf(meaning, file.path, syntax.adapter, modules);
    const line = lines.positionAt(offset).line;
    const name = [meaning.module, ...meaning.members].join(".");
    if (targets.length > 0) found.set(`${kind} ${line} ${name}`, { kind, line, name, targets });
  }
  return [...found.values()].sort((a, b) => a.line - b.line);
}

export interface Crossing extends Omit<Reference, "targets"> {
  from: string;
  to: string;
  path: string;
  target: string;
}

export interface Partition {
  lanes: { name: string; paths: string[]; files: number }[];
  /** Pairs that could not be claimed together, with a path that both cover. */
  overlaps: { lanes: [string, string]; path: string }[];
  crossings: Crossing[];
  /** How many files lie in no lane. */
  unassigned: number;
  /** Source files in a lane that could not be read. */
  unverified: string[];
}

const FILES_AT_ONCE = 200;

function overlapsAmong(lanes: [string, string[]][]): Partition["overlaps"] {
  return lanes.flatMap(([name, paths], at) =>
    lanes.slice(at + 1).flatMap(([other, otherPaths]): Partition["overlaps"] => {
      const path = commonPath(paths, otherPaths);
      return path === undefined ? [] : [{ lanes: [name, other], path }];
    })
  );
}

function crossingsOf(path: string, references: Reference[], laneOf: Map<string, string | undefined>): Crossing[] {
  const from = laneOf.get(path) ?? "";
  return references.flatMap(({ targets, ...reference }) =>
    [...new Map(targets.map((target) => [laneOf.get(target), target]))]
      .flatMap(([to, target]) => to && to !== from ? [{ from, to, path, ...reference, target }] : [])
  );
}

async function findCrossings({ workspace, files }: Change, laneOf: Map<string, string | undefined>) {
  const code = files.filter(({ path, source }) => source && languageOf(path, ""));
  const modules = indexModules(code.map(({ path }) => path));
  const assigned = code.filter(({ path }) => laneOf.get(path));
  const crossings: Crossing[] = [];
  const unverified: string[] = [];
  for (let start = 0; start < assigned.length; start += FILES_AT_ONCE) {
    const batch = assigned.slice(start, start + FILES_AT_ONCE);
    const texts = await readTexts(workspace, batch);
    for (const version of batch) {
      const text = texts.get(version);
      const file = text === undefined || text.length > MAX_CODE_BYTES ? undefined : new SourceFile(version.path, text);
      const references = file && await referencesIn(file, modules).finally(() => file.dispose());
      if (references) crossings.push(...crossingsOf(version.path, references, laneOf));
      else unverified.push(version.path);
    }
  }
  return { crossings, unverified };
}

/** A file that two lanes cover counts for the first. */
export async function partition(all: Change, planned: Map<string, string[]>): Promise<Partition> {
  const lanes = [...planned];
  const laneOf = new Map(all.files.map(({ path }) => [path, lanes.find(([, globs]) => isInLane(globs, path))?.[0]]));
  const count = (name?: string) => [...laneOf.values()].filter((lane) => lane === name).length;
  return {
    lanes: lanes.map(([name, paths]) => ({ name, paths, files: count(name) })),
    overlaps: overlapsAmong(lanes),
    unassigned: count(undefined),
    ...await findCrossings(all, laneOf),
  };
}
