// Every reader of shell sees through every wrapper. The commands here are data: none is ever run.
import assert from "node:assert/strict";
import { WRAPPERS } from "../../src/parse/shell/wrapper_table.ts";
import { workspaceAround } from "../../src/repo/workspace.ts";
import { processEnvironment } from "../../src/system/environment.ts";
import { places, rule, sandboxTest } from "../support/sandbox.ts";
import { shellJudge } from "../support/shell_judge.ts";

const optionsIn = (names) => names?.split(" ") ?? [];

/** The ways to hand a command to one entry of the table, each as a function from that command to a line. */
function formsOf(name, { subcommands = [""], skips = 0, valued, script, hasNoCommand }) {
  const operands = Array(skips).fill("x");
  const line = (...words) => [name, ...words].filter(Boolean).join(" ");
  const start = (command) => hasNoCommand ? `-c '${command}'` : command;
  return [
    ...subcommands.map((subcommand) => (command) => line(subcommand, ...operands, start(command))),
    ...optionsIn(valued).map((option) => (command) => line(subcommands[0], option, "v", ...operands, start(command))),
    ...optionsIn(script).map((option) => (command) => line(subcommands[0], ...operands, option, `'${command}'`)),
  ];
}

/** Those that have a reader of their own instead of an entry. */
const OTHERS = [
  (command) => `bash -ec '${command}'`,
  (command) => `eval ${command}`,
  (command) => `trap "${command}" EXIT`,
  (command) => `sh <<< '${command}'`,
  (command) => `echo '${command}' | sudo bash`,
  (command) => `ls | xargs -n 1 ${command}`,
  (command) => `ls | xargs -I {} sh -c '${command} {}'`,
  (command) => `find . -exec ${command} {} +`,
  (command) => `git bisect run ${command}`,
  (command) => `git -c alias.x='!${command}' x`,
];

const RUNNING = [
  ...[...WRAPPERS].flatMap(([name, entry]) => formsOf(name, entry).map((form) => ({ form, isRemote: !!entry.runsOn }))),
  ...OTHERS.map((form) => ({ form })),
];
const INERT = [...WRAPPERS].flatMap(([name, { inert }]) =>
  optionsIn(inert).map((option) => ({ form: (command) => `${name} ${option} ${command}` }))
);
const ALL = [...RUNNING, ...INERT];

function assertSame(found, expected) {
  const only = (cases, others) => cases.filter((one) => !others.includes(one)).map(({ form }) => form("COMMAND"));
  assert.deepEqual({ missed: only(expected, found), extra: only(found, expected) }, { missed: [], extra: [] });
}

sandboxTest("the shell guard sees through every wrapper", async (box) => {
  await box.commit(rule("no-curl", { target_paths: ["**/*.sh"], forbid_ast: { calls: ["curl"] } }));
  const workspace = workspaceAround({ ...processEnvironment(), variables: () => box.env }, box.repo);
  const judge = await shellJudge(workspace);
  const denied = [];
  for (const one of ALL) {
    if ((await judge(one.form("git push --mirror"))).some(({ rule }) => rule === "git-push-mirror")) denied.push(one);
  }
  assertSame(denied, RUNNING);
});

sandboxTest("a ban in a script sees through every wrapper", async (box) => {
  await box.commit(rule("no-curl", { target_paths: ["**/*.sh"], forbid_ast: { calls: ["curl"] } }));
  await box.commit({ "src/a.sh": ALL.map(({ form }) => `${form("curl example.com")}\n`).join("") });
  const { findings } = await box.json("check", "--all");
  const lines = findings.filter(({ check }) => check === "forbid_ast").map(({ line }) => line);
  assertSame(lines.map((line) => ALL[line - 1]), RUNNING);
});

sandboxTest("the audit sees a missing script behind every wrapper that stays on this machine", async (box) => {
  const hooks = ALL.map(({ form }, index) => ({ type: "command", command: form(`./gone-${index}.sh`) }));
  await box.commit({ ".claude/settings.json": JSON.stringify({ hooks: { Stop: [{ hooks }] } }) });
  const report = JSON.stringify(await box.json("audit"));
  const found = ALL.filter((_, index) => report.includes(`gone-${index}.sh`));
  // Such an option moves the command to a folder that only the package manager knows.
  const picksPackage = ({ form }) => /^p?npm exec (-w|--workspace|-F|--filter) /.test(form(""));
  assertSame(found, RUNNING.filter((one) => !one.isRemote && !picksPackage(one)));
});

sandboxTest("a ban in a script sees through a variable that stands for a wrapper", async (box) => {
  await box.commit(rule("no-curl", { target_paths: ["**/*.sh"], forbid_ast: { calls: ["curl"] } }));
  box.write({ "a.sh": 'AS_ROOT="doas"\n$SUDO curl x\n${AS_ROOT} -u root curl x\n$GREP curl log\n' });
  assert.deepEqual(places(await box.json("check")), ["no-curl a.sh:2", "no-curl a.sh:3"]);
});

sandboxTest("a ban sees commands where the Bash grammar does not", async (box) => {
  const running = [
    "cat <<-EOF\n\t$(curl x)\n\tEOF",
    "cat <<EOF\n  `curl x`\nEOF",
    "cat <<EOF\n$a `curl x`\nEOF",
    "time { curl x; }",
    "coproc curl x",
    'echo "`hostname` `date``curl x`"',
    'echo "${a#*$(curl x)}"',
    'echo "${a:-`curl x`}"',
  ];
  const quoted = ["cat <<'EOF'\n  $(curl x) `curl x`\nEOF", "cat <<EOF\nUse \\`curl x\\`\nEOF", "echo '`curl x`'"];
  const scripts = [...running, ...quoted].map((text, index) => [`${index}.sh`, `${text}\n`]);
  await box.commit({ ...rule("no-curl", { forbid_ast: { calls: ["curl"] } }), ...Object.fromEntries(scripts) });
  const flagged = places(await box.json("check", "--all")).map((place) => /(\d+)\.sh/.exec(place)[1]);
  assert.deepEqual(flagged, Object.keys(running));
});
