// The shape of src/. Each check runs on the real source, and on a small tree that breaks it.
import assert from "node:assert/strict";
import { HOSTS, projectVariables } from "../../src/hosts/hosts.ts";
import { hostFolders } from "../../src/hosts/places.ts";
import { append } from "../../src/system/collections.ts";
import { writeAtomic } from "../../src/system/files.ts";
import { importGraph } from "../support/import_graph.ts";
import { PROJECT } from "../support/sandbox.ts";

/** Top to bottom. A folder imports from its own tier and from those below. */
const TIERS = [
  ["cli", "mcp", "sdk.ts"],
  ["app"],
  ["features"],
  ["engine"],
  ["rules", "hosts", "report", "parse"],
  ["repo", "system"],
];

/** Libraries that stand in for `@std/*`, and the only modules that may import them, so that a swap stays small. */
const CONFINED = {
  "@lezer/markdown": ["src/parse/markdown.ts"],
  pathe: ["src/system/paths.ts"],
  re2js: ["src/system/regex.ts"],
  yaml: [
    "src/features/audit/workflows.ts",
    "src/features/review/approval/action_bumps.ts",
    "src/parse/frontmatter.ts",
    "src/parse/lenient_yaml.ts",
    "src/rules/format/rule_writer.ts",
    "src/features/install/git_hooks/yaml_config.ts",
    "src/engine/built_in/loosening/formats.ts",
  ],
};

/** The sources outside hosts/ that may know one host from another, and why. */
const MAY_NAME_HOSTS = {
  "src/features/migrate/migration.ts": "where the Python product wrote, which no new host changes",
  "src/repo/path_kinds.ts": "how test suites mark a sample project; repo/ lies below hosts/",
};

const tierOf = (path) => TIERS.findIndex((tier) => path.startsWith("src/") && tier.includes(path.split("/")[1]));
/** Each feature counts as a folder of its own. */
const folderOf = (path) => path.split("/").slice(1, path.startsWith("src/features/") ? 3 : 2).join("/");

function importsWhere(graph, isWrong) {
  return graph.flatMap(({ path, imports }) =>
    imports.filter((target) => isWrong(path, target)).map((target) => `${path} -> ${target.path ?? target.specifier}`)
  );
}

function unknownFolders(graph) {
  return graph.map(({ path }) => path).filter((path) => tierOf(path) < 0);
}

function upwardImports(graph) {
  return importsWhere(graph, (from, { path: to }) => to && !to.endsWith(".json") && tierOf(to) < tierOf(from));
}

/** `edges` maps each node to those that it leads to. */
function cyclesIn(edges) {
  const found = [];
  const finished = new Set();
  function visit(node, trail) {
    if (trail.includes(node)) return found.push([...trail.slice(trail.indexOf(node)), node].join(" -> "));
    if (finished.has(node)) return;
    for (const next of edges.get(node) ?? []) visit(next, [...trail, node]);
    finished.add(node);
  }
  for (const node of edges.keys()) visit(node, []);
  return found;
}

/** Types vanish and dynamic imports run later, so only static value imports can meet a half-loaded module. */
function fileCycles(graph) {
  const valueImports = (imports) => imports.filter(({ isStaticValue }) => isStaticValue).map(({ path }) => path);
  return cyclesIn(new Map(graph.map(({ path, imports }) => [path, valueImports(imports)])));
}

/** Here every import counts: two folders that need each other's types cannot be understood apart. */
function folderCycles(graph) {
  const edges = new Map(graph.map(({ path }) => [folderOf(path), new Set()]));
  for (const { path, imports } of graph) {
    const others = imports.filter((target) => target.path && folderOf(target.path) !== folderOf(path));
    for (const target of others) edges.get(folderOf(path)).add(folderOf(target.path));
  }
  return cyclesIn(edges);
}

/** Passing on our own modules' values defeats lazy loading. The SDK is a public entry point, so it may. */
function barrels(graph) {
  const reExport = /^export\s*(\*[^;]*?|\{[^}]*\})\s*from\s*["']\./m;
  return graph.filter(({ path, text }) => path !== "src/sdk.ts" && reExport.test(text)).map(({ path }) => path);
}

function strayLibraries(graph) {
  return importsWhere(graph, (from, { specifier }) => {
    const places = CONFINED[specifier.match(/^(?:npm:)?([^/@]*)/)[1]];
    return places !== undefined && !places.includes(from);
  });
}

function nodeImports(graph) {
  return importsWhere(graph, (_, { specifier }) => specifier.startsWith("node:"));
}

/** A host's folder, one of its variables, or a comparison with its id. `.github` is also GitHub's own. */
function hostKnowledge(graph) {
  const userFolders = HOSTS.map(({ folder }) => folder.usual);
  const folders = [...hostFolders().filter((folder) => folder !== ".github"), ...userFolders];
  const variables = HOSTS.flatMap(({ folder, variables: { session, markers = [] } = {} }) =>
    [folder.variable, session, ...markers].filter((name) => name && !name.startsWith("XDG_"))
  );
  const spelt = new RegExp(
    [
      // Not a property or a method of that name.
      String.raw`(?<![\w)\].?])(?:${folders.join("|").replaceAll(".", "\\.")})(?![\w(])`,
      String.raw`\b(?:${[...variables, ...projectVariables()].join("|")})\b`,
      `[=!]== "(?:${HOSTS.map(({ id }) => id).join("|")})"`,
    ].join("|"),
    "g",
  );
  return graph.filter(({ path }) => !path.startsWith("src/hosts/") && !(path in MAY_NAME_HOSTS))
    .flatMap(({ path, text }) => {
      const code = text.replace(/^\s*(\/\/|\/?\*).*/gm, "");
      return [...code.matchAll(spelt)].map(([name]) => `${path}: ${name}`);
    });
}

/** A name that stands for two things misleads every reader who has met the other one. */
function typesDeclaredTwice(graph) {
  const declaration = /^export (?:abstract )?(?:interface|type|class|enum) (\w+)/gm;
  const pathsByName = new Map();
  for (const { path, text } of graph) {
    for (const [, name] of text.matchAll(declaration)) append(pathsByName, name, path);
  }
  return [...pathsByName].filter(([, paths]) => paths.length > 1).map(([name, paths]) =>
    `${name}: ${paths.join(", ")}`
  );
}

const CHECKS = [
  {
    name: "every folder has a place in the tiers",
    check: unknownFolders,
    files: { "utils/a.ts": "", "loose.ts": "", "sdk.ts": "", "repo/deep/a.ts": "" },
    expected: ["src/loose.ts", "src/utils/a.ts"],
  },
  {
    name: "imports point down the tiers",
    check: upwardImports,
    files: {
      "cli/a.ts": 'import "../mcp/a.ts"; import "../repo/value.ts"; import "./b.ts";',
      "cli/b.ts": "export type B = 1;",
      "mcp/a.ts": "",
      "repo/lazy.ts": 'await import("../cli/b.ts");',
      "repo/outside.ts": 'import "../../scripts/build.ts";',
      "repo/type.ts": 'import type { B } from "../cli/b.ts";',
      "repo/value.ts": 'import "../cli/b.ts";',
    },
    expected: [
      "src/repo/lazy.ts -> src/cli/b.ts",
      "src/repo/outside.ts -> scripts/build.ts",
      "src/repo/type.ts -> src/cli/b.ts",
      "src/repo/value.ts -> src/cli/b.ts",
    ],
  },
  {
    name: "value imports form no cycle",
    check: fileCycles,
    files: {
      "repo/a.ts": 'import "./b.ts"; import "./lazy.ts"; import "./type.ts";',
      "repo/b.ts": 'import "./c.ts";',
      "repo/c.ts": 'import "./a.ts";',
      "repo/lazy.ts": 'export const load = () => import("./a.ts");',
      "repo/type.ts": 'import type { A } from "./a.ts";',
    },
    expected: ["src/repo/a.ts -> src/repo/b.ts -> src/repo/c.ts -> src/repo/a.ts"],
  },
  {
    name: "folders form no cycle",
    check: folderCycles,
    files: {
      "features/audit/a.ts": 'import type { B } from "../lanes/b.ts"; import "./deep/c.ts";',
      "features/audit/deep/c.ts": 'import type { A } from "../a.ts";',
      "features/lanes/b.ts": 'await import("../audit/deep/c.ts");',
      "report/a.ts": 'import "../rules/a.ts";',
      "rules/a.ts": "",
    },
    expected: ["features/audit -> features/lanes -> features/audit"],
  },
  {
    name: "no file is a barrel",
    check: barrels,
    files: {
      "repo/a.ts": 'export { join } from "pathe";\nexport type { B } from "./b.ts";',
      "repo/b.ts": 'export {\n  join,\n} from "./a.ts";',
      "repo/mod.ts": 'export * from "./a.ts";',
    },
    expected: ["src/repo/b.ts", "src/repo/mod.ts"],
  },
  {
    name: "yaml and pathe are imported only in their named places",
    check: strayLibraries,
    files: { "repo/a.ts": 'import "pathe"; await import("yaml/util");', "system/paths.ts": 'import "pathe";' },
    expected: ["src/repo/a.ts -> pathe", "src/repo/a.ts -> yaml/util"],
  },
  {
    name: "only hosts/ knows one host from another",
    check: hostKnowledge,
    files: {
      "app/a.ts": 'const file = ".codex/hooks.json", rules = /^\\.kiro\\//; // fine: tree.cursor(), row.agent',
      "app/b.ts": '// .claude/ in a comment\nif (host === "cursor") read("CODEX_HOME", ".github/workflows");',
      "hosts/a.ts": 'const file = ".codex/hooks.json";',
    },
    expected: ["src/app/a.ts: .codex", "src/app/a.ts: .kiro", 'src/app/b.ts: === "cursor"', "src/app/b.ts: CODEX_HOME"],
  },
  {
    name: "no two files export a type of the same name",
    check: typesDeclaredTwice,
    files: {
      "app/a.ts": "export interface Place {}\nexport class Site {}\ninterface Row {}",
      "repo/a.ts": "export type Place = string;\nexport type Row = string[];",
      "repo/b.ts": 'export interface Site<T> {}\nexport type { Row } from "./a.ts";',
    },
    expected: ["Place: src/app/a.ts, src/repo/a.ts", "Site: src/app/a.ts, src/repo/b.ts"],
  },
  {
    name: "no node: module is imported",
    check: nodeImports,
    files: { "repo/a.ts": 'import "node:fs"; await import("node:os"); // import "node:path";' },
    expected: ["src/repo/a.ts -> node:fs", "src/repo/a.ts -> node:os"],
  },
];

function graphOf(files) {
  const root = Deno.realPathSync(Deno.makeTempDirSync());
  try {
    for (const [path, text] of Object.entries(files)) writeAtomic(`${root}/src/${path}`, text, { durable: false });
    return importGraph(root);
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
}

const source = importGraph(PROJECT);

for (const { name, check, files, expected } of CHECKS) {
  Deno.test(name, () => assert.deepEqual(check(source), []));
  Deno.test(`${name}: a breach is found`, () => assert.deepEqual(check(graphOf(files)), expected));
}
