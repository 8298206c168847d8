// Each group builds its input at `times` the usual size, and measures the commands that read it.
import type { Meter } from "./meter.ts";

const BAD = "value = eval(text)\n";
const FINDS = /forbid_ast/;
const DENIES = /"deny"[^]*:1:9/;

function many(count: number, entry: (n: number) => [string, string]): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));
}

function rule(id: string, glob: string, predicate: string): [string, string] {
  const keys = `id: ${id}\ntype: invariant\ndomain: correctness\nenforcement: gate\ntarget_paths: ["${glob}"]`;
  return [`.aegis/rules/invariants/${id}.md`, `---\n${keys}\n${predicate}\n---\nFollow ${id}.\n`];
}

function noEval(glob: string, more = ""): Record<string, string> {
  return Object.fromEntries([rule("no-eval", glob, `forbid_ast: { calls: [eval] }${more}`)]);
}

/** A hundred to a folder, and one in a hundred breaks the rule. */
function sources(count: number): Record<string, string> {
  return many(count, (n) => [`src/p${Math.floor(n / 100)}/m${n}.py`, n % 100 === 0 ? BAD : `value = ${n}\n`]);
}

/** One rule in ten applies to every source, and the others to one folder. */
export function manyRules(count: number): Record<string, string> {
  const predicate = (n: number) => n % 2 ? `forbid_text: ['banned_${n}\\b']` : `forbid_ast: { calls: [banned_${n}] }`;
  const glob = (n: number) => n % 10 === 0 ? "**/*.py" : `src/p${n % 50}/**`;
  return { ...noEval("**/*.py"), ...many(count - 1, (n) => rule(`rule-${n}`, glob(n), predicate(n))) };
}

function badEdit(meter: Meter, label: string): Promise<void> {
  return meter.hook(label, "PreToolUse", { file_path: `${meter.sandbox.repo}/src/p0/new.py`, content: BAD }, DENIES);
}

async function files(meter: Meter, times: number): Promise<void> {
  await meter.repository({ ...noEval("**/*.py"), ...sources(5000 * times) });
  await meter.run("Files: `check --all`, cold", ["check", "--all", "--json"], FINDS);
  await meter.run("Files: `check --all`, warm", ["check", "--all", "--json"], FINDS);
  await badEdit(meter, "");
  await badEdit(meter, "Files: edit hook");
  await meter.hook("", "PreToolUse", { command: "make" }, /^/);
  await meter.hook("", "PostToolUse", { command: "make" }, /^/);
  await meter.hook("", "PreToolUse", { command: "make" }, /^/);
  meter.sandbox.write({ "src/p0/m1.py": BAD });
  await meter.hook("Files: after-shell hook", "PostToolUse", { command: "make" }, /m1\.py/);
  await meter.sandbox.git("add", "src/p0/m1.py");
  await meter.run("Files: commit of one", ["check", "--hook", "--json"], FINDS);
}

async function rules(meter: Meter, times: number): Promise<void> {
  await meter.repository({ ...manyRules(100 * times), ...sources(5000) });
  await meter.run("Rules: cold load", ["check", "src/p0/m0.py", "--json"], FINDS);
  await badEdit(meter, "");
  await badEdit(meter, "Rules: edit hook");
  await meter.run("Rules: `scan`", ["scan", "src/p0/m0.py", "--json"], /rule-\d/);
  await meter.run("Rules: `check --all`, cold", ["check", "--all", "--json"], FINDS);
}

/** Every file has an old violation and gains a new one, so that all must be told apart. */
async function commit(meter: Meter, times: number): Promise<void> {
  const texts = (more: string) => many(500 * times, (n) => [`src/p${n % 50}/m${n}.py`, `old = eval(a${n})\n${more}`]);
  await meter.repository({ ...noEval("**/*.py", "\nscope: new"), ...texts("") });
  for (const [path, text] of Object.entries(texts(BAD))) Deno.writeTextFileSync(`${meter.sandbox.repo}/${path}`, text);
  await meter.sandbox.git("add", "-u");
  await meter.run("Commit: every file flagged", ["check", "--hook", "--json"], FINDS);
}

/** A hit in every 100 bytes. */
async function line(meter: Meter, times: number): Promise<void> {
  const statement = (n: number) => `function f${n}(a,b){return a.map(function(c){return c+b*${n}})};`.padEnd(86, ";");
  const text = Array.from({ length: 1000 * times }, (_, n) => `${statement(n)}x=eval(f${n});`.padEnd(100, ";")).join(
    "",
  );
  await meter.repository({ ...noEval("**/*.js", "\nforbid_text: ['x=eval']"), "app.js": text });
  await meter.run("Line: `check FILE`", ["check", "app.js"], /no-eval/);
  meter.sandbox.write({ "app.js": `eval(first);${text}` });
  await meter.sandbox.git("add", "-u");
  await meter.run("Line: commit of a change", ["check", "--hook", "--json"], FINDS);
}

/** Each call of a chain holds all the calls before it. */
async function chain(meter: Meter, times: number): Promise<void> {
  const text = `start${".eval(first, second)".repeat(500 * times)};\n`;
  await meter.repository({ ...noEval("**/*.js"), "app.js": text });
  await meter.run("Chain: `check FILE`", ["check", "app.js", "--json"], FINDS);
}

async function dirty(meter: Meter, times: number): Promise<void> {
  await meter.repository(noEval("**/*.py"));
  meter.sandbox.write(sources(2000 * times));
  await new Promise((resolve) => setTimeout(resolve, 2500));
  await meter.hook("Dirty: first restore point", "PreToolUse", { command: "make" }, /^/);
  await meter.hook("", "PostToolUse", { command: "make" }, /^/);
  await meter.hook("Dirty: before a command", "PreToolUse", { command: "make" }, /^/);
  meter.sandbox.write({ "src/p0/m1.py": BAD });
  await meter.hook("Dirty: after a command", "PostToolUse", { command: "make" }, /m1\.py/);
}

export const GROUPS = new Map(Object.entries({ files, dirty, rules, commit, line, chain }));
