// Rewrites the imports between finished chunks, so that Deno loads as few modules as it can.

const LAZY_IMPORT = /\bimport\("\.\/([\w-]+\.js)"\)/g;
const BARE_IMPORT = /^import"\.\/([\w-]+\.js)";\n?/gm;
const ONLY_FORWARDS = /^import\{[\w$,]+\}from"\.\/([\w-]+\.js)";\s*export\{[\w$,]+\};\s*$/;

export interface Chunk {
  code: string;
  /** Loading it may do more than define its exports. No module of ours does. */
  mayHaveEffects: boolean;
}

/** By file name. */
export function linked(chunks: Map<string, Chunk>): Map<string, string> {
  // esbuild imports every chunk that an entry reaches, for the sake of effects that most do not have.
  const withoutIdleImports = (code: string) =>
    code.replace(BARE_IMPORT, (statement, name) => chunks.get(name)?.mayHaveEffects ? statement : "");
  const codes = new Map([...chunks].map(([name, { code }]) => [name, withoutIdleImports(code)]));
  const holderOf = (name: string) => ONLY_FORWARDS.exec(codes.get(name) ?? "")?.[1] ?? name;
  // Before it runs anything, Deno reads every module that a literal `import()` names. It cannot follow a computed one.
  // Nor is it quick to find one that it has loaded already.
  const lazyImport = (_: string, name: string) =>
    `((globalThis.aegisChunks??={})["${holderOf(name)}"]??=import(String("./${holderOf(name)}")))`;
  return new Map([...codes].map(([name, code]) => [name, code.replace(LAZY_IMPORT, lazyImport)]));
}
