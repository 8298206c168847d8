// esbuild gives a chunk to each set of modules that the same entries reach, which made an edit hook load some sixty.
// Deno pays for each. So an entry that needs a part of a group takes all of it, and the group becomes one chunk.
import type { Metafile, Plugin } from "esbuild";
import { dirname, join, relative } from "../src/system/paths.ts";
import { ROOT } from "./project.ts";

interface Group {
  /** It holds what these modules import statically, less the groups before it. */
  roots: string[];
  /** The groups that it is built on. */
  needs: Group[];
}

const EVERY_HOOK: Group = {
  roots: ["src/cli/run.ts", "src/repo/path_kinds.ts", "src/features/shell_guard/command_rules.ts"],
  needs: [],
};
/** A command that only reads needs none of it. */
const WRITES: Group = {
  roots: ["src/repo/git/run.ts", "src/features/shell_guard/guarded_files.ts"],
  needs: [EVERY_HOOK],
};
const RECORD: Group = {
  roots: [
    "src/app/hook/recording.ts",
    "src/features/agent_loop/work_journal.ts",
    "src/features/shell_guard/only_copies.ts",
  ],
  needs: [WRITES],
};
const DELIVERY: Group = { roots: ["src/features/agent_loop/delivery.ts"], needs: [EVERY_HOOK] };
const ENGINE: Group = { roots: ["src/app/hook/edits.ts"], needs: [RECORD, DELIVERY] };
const MASKING: Group = { roots: ["src/engine/built_in/secrets/redact.ts"], needs: [RECORD] };
const SHELL_GUARD: Group = {
  roots: ["src/features/shell_guard/judge.ts", "src/parse/shell/outputs.ts"],
  needs: [EVERY_HOOK],
};
const SHELL_PARSER: Group = { roots: ["src/parse/shell/walk.ts"], needs: [SHELL_GUARD] };
const FILE_GUARDS: Group = {
  roots: ["src/features/shell_guard/families/deletes.ts", "src/features/shell_guard/families/guarded_writes.ts"],
  needs: [SHELL_GUARD, WRITES],
};
const FINDINGS: Group = {
  roots: ["src/engine/predicates/forbid_ast/find.ts", "src/engine/locating.ts"],
  needs: [ENGINE],
};
const REFS: Group = { roots: ["src/repo/git/refs.ts"], needs: [WRITES] };
const CHANGES: Group = { roots: ["src/repo/changes.ts"], needs: [ENGINE, REFS] };
const FINDING_TEXT: Group = { roots: ["src/report/text.ts"], needs: [EVERY_HOOK] };
const CHECK_COMMAND: Group = {
  roots: ["src/cli/commands/check.ts", "src/app/targets.ts"],
  needs: [CHANGES, FINDING_TEXT],
};
const GROUPS = [
  EVERY_HOOK,
  WRITES,
  RECORD,
  DELIVERY,
  ENGINE,
  MASKING,
  SHELL_GUARD,
  SHELL_PARSER,
  FILE_GUARDS,
  REFS,
  CHANGES,
  FINDING_TEXT,
  CHECK_COMMAND,
  FINDINGS,
];

/** Marks the module that stands in for an entry. */
export const FRONT = "?front";

function reachedFrom(roots: string[], { inputs }: Metafile): string[] {
  const reached = new Set(roots);
  for (const module of reached) {
    for (const { path, kind } of inputs[module]?.imports ?? []) {
      if (kind === "import-statement") reached.add(path);
    }
  }
  return [...reached];
}

function rootsOf(group: Group): string[] {
  return [...group.needs.flatMap(rootsOf), ...group.roots];
}

function rootsNeededBy(entry: string, graph: Metafile): string[] {
  const reached = new Set(reachedFrom([entry], graph));
  const taken = new Set<string>();
  const needed = GROUPS.filter(({ roots }) => {
    const members = reachedFrom(roots, graph).filter((module) => !taken.has(module));
    members.forEach((module) => taken.add(module));
    return members.some((module) => reached.has(module));
  });
  return [...new Set(needed.flatMap(rootsOf))];
}

function frontOf(entry: string, graph: Metafile): string {
  const quoted = (module: string) => JSON.stringify(join(ROOT, module));
  const exports = Object.values(graph.outputs).find(({ entryPoint }) => entryPoint === entry)?.exports ?? [];
  const imports = rootsNeededBy(entry, graph).map((root) => `import ${quoted(root)};`);
  return `${imports.join("")}export {${exports.join()}} from ${quoted(entry)};`;
}

/** `graph` describes a build of the same source without this plugin. */
export function grouping(graph: Metafile): Plugin {
  return {
    name: "grouping",
    setup(build) {
      build.onResolve({ filter: /\.ts$/ }, ({ kind, path, importer }) => {
        if (kind !== "dynamic-import" && kind !== "entry-point") return undefined;
        return { path: join(kind === "entry-point" ? ROOT : dirname(importer), path), suffix: FRONT };
      });
      build.onLoad({ filter: /\.ts$/ }, ({ path, suffix }) => {
        return suffix === FRONT ? { contents: frontOf(relative(ROOT, path), graph), resolveDir: ROOT } : undefined;
      });
    },
  };
}
