// Whether a workflow may run Aegis through the repository's scripts. Nothing is run: a text may start whatever it names.
import type { Tree } from "../../../repo/tree.ts";
import { basename, dirname } from "../../../system/paths.ts";
import { fieldsOf, tryParseJson } from "../../../system/shape.ts";
import { regexFor } from "../../../system/text.ts";
import { isTaskFile } from "./test_places.ts";

interface Task {
  path: string;
  text: string;
  /** What a text that may start it holds. */
  call: RegExp;
}

/** The files that a program reads without being told to. */
const READERS: readonly [file: RegExp, programs: string][] = [
  [/^(GNU)?makefile|\.(mk|cmake)$/i, "[gc]?make"],
  [/^\.?justfile$/i, "just"],
  [/^Taskfile/i, "task"],
  [/^(Rakefile|Gemfile)$|\.rake$/, "rake|rails|bundle"],
  [/^Dockerfile|compose.*\.ya?ml$/i, "docker|podman|buildah|compose"],
  [/^(noxfile\.py|pyproject\.toml|setup\.(py|cfg))$/, "nox|tox|poe|poetry|pdm|hatch|uvx?|pip[x3]?|task|python[\\d.]*"],
  [/\.gradle(\.kts)?$/, "gradlew?"],
  [/^pom\.xml$/, "mvnw?"],
  [/^deno\.jsonc?$/, "deno"],
  [/^Cargo\.toml$/, "cargo"],
  [/^composer\.json$/, "composer"],
  [/\.csproj$/, "dotnet|msbuild"],
  [/^\.pre-commit/, "pre.commit|prek"],
];
/** A package manager runs these by itself. */
const LIFECYCLE = /^(pre|post)?(install|prepare|pack|publish(Only)?|version|dependencies)$/;

const anyWord = (pattern: string) => new RegExp(`(?<!\\w)(${pattern})(?!\\w)`, "i");

/** By its program, its name, its module, or a wildcard or variable in its folder. */
function callOf(path: string): RegExp {
  const name = basename(path);
  const folder = regexFor(basename(dirname(path)));
  const stem = regexFor(/^\.?([^.]*)/.exec(name)?.[1] ?? name);
  return anyWord([
    ...READERS.filter(([file]) => file.test(name)).map(([, programs]) => programs),
    ...name.startsWith(".") ? [stem] : [],
    regexFor(name),
    `${folder}[/.]${stem}`,
    `${folder}/\\S*[*$]\\S*`,
    .../^action\.ya?ml$/.test(name) ? [folder] : [],
  ].join("|"));
}

function tasksIn(tree: Tree, path: string): Task[] {
  const text = tree.read(path) ?? "";
  if (basename(path) !== "package.json") return [{ path, text, call: callOf(path) }];
  return Object.entries(fieldsOf(fieldsOf(tryParseJson(text)).scripts)).map(([name, command]) => {
    // `run-s check:*` starts a group, and `npm test` also `pretest`.
    const names = [name, name.replace(/^(pre|post)(?=\w)/, "")].map((one) => regexFor(one.split(":")[0] || one));
    const unnamed = LIFECYCLE.test(name) ? "p?npm|yarn|bun" : "(p?npm|yarn|bun)( run)? [\"']?[$/].*";
    return { path, text: String(command), call: anyWord([...names, unnamed].join("|")) };
  });
}

export async function aegisScriptFinder(tree: Tree): Promise<(workflow: string) => string | undefined> {
  const paths = tree.paths.filter((path) => isTaskFile(path) && !path.startsWith(".github/workflows/"));
  await tree.prefetch(paths);
  const tasks = paths.flatMap((path) => tasksIn(tree, path));
  // The options may come from whoever calls the script.
  const runsAegis = ({ text }: Task, caller: string) =>
    /aegis/i.test(text) && /--(ci|base)\b/.test(`${text} ${caller}`);
  return (workflow) => {
    const reached = new Set([workflow]);
    for (const text of reached) {
      const named = text.match(/\w[\w./-]*\.(py|[cm]?[jt]s|rb|pl)\b/g)?.filter((path) => tree.has(path)) ?? [];
      for (
        const task of [
          ...tasks.filter(({ call }) => call.test(text)),
          ...named.flatMap((path) => tasksIn(tree, path)),
        ]
      ) {
        if (runsAegis(task, text)) return task.path;
        reached.add(task.text);
      }
    }
    return undefined;
  };
}
