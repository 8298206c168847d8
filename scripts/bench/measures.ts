import { percentile, requireAnswer, type Sandbox, type Timed } from "../../src/app/benchmark/sandbox.ts";

export const DENO = [Deno.execPath(), "run", "-A", "--no-config"];

/** Gives table cells: the median time, the highest resident memory, and the findings. */
export async function wholeCheck(sandbox: Sandbox, command: string[], runs: number, count: (stdout: string) => number) {
  const [times, peaks, counts] = [[], [], []] as [number[], number[], number[]];
  for (let run = 0; run < runs; run++) {
    const result = await sandbox.time(["/usr/bin/time", "-f", "%M", ...command]);
    requireAnswer(command.join(" "), result, result.code === 1 && count(result.stdout) > 0);
    times.push(result.milliseconds);
    peaks.push(Number(result.stderr.trim().split("\n").at(-1)) / 1024);
    counts.push(count(result.stdout));
  }
  return [`${(percentile(times, 50) / 1000).toFixed(2)} s`, `${Math.max(...peaks).toFixed(0)} MiB`, `${counts[0]}`];
}

type Case = [
  name: string,
  args: string[],
  input: (run: number) => string,
  isRight: (result: Timed) => boolean,
  /** Runs before each, untimed. A hook whose counterpart never ran would take a rare path. */
  counterpart?: [args: string[], input: string],
];

export function startCases(sandbox: Sandbox): Case[] {
  const hook = (event: string) => ["hook", "run", event, "--host", "claude-code"];
  const edit = (line: string) => () =>
    sandbox.event("PreToolUse", "Edit", {
      file_path: `${sandbox.repo}/app/views.py`,
      old_string: "    return 7\n",
      new_string: `    ${line}  # ${performance.now()}\n    return 7\n`,
    });
  const passes = ({ code, stdout }: Timed) => code === 0 && !stdout.includes('"deny"');
  const around = (what: string, command: string): Case[] => {
    const before = sandbox.event("PreToolUse", "Bash", { command });
    const after = sandbox.event("PostToolUse", "Bash", { command });
    return [
      [`Before ${what}`, hook("pre-tool"), () => before, passes, [hook("post-tool"), after]],
      [`After ${what}`, hook("post-tool"), () => after, passes, [hook("pre-tool"), before]],
    ];
  };
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } };
  const initialize = () => `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  return [
    ...around("a command that only reads", "git status && ls app"),
    ...around("a command that can write", "git status && rm -rf dist && npm test"),
    ["An edit that needs no parse", hook("pre-tool"), edit("total = 1"), passes],
    [
      "An edit, parsed and denied",
      hook("pre-tool"),
      edit("eval(request)"),
      (result) => !passes(result) && result.stdout.includes("ban-python"),
    ],
    ["A commit of five files", ["check", "--hook"], () => "", passes],
    ["MCP: start, `initialize`, exit", ["mcp"], initialize, ({ stdout }) => stdout.includes("serverInfo")],
  ];
}

/** Each run follows an empty Deno program, so that both meet the same load. Gives a cell, and adds to `floors`. */
export async function startTime(sandbox: Sandbox, aegis: string[], job: Case, runs: number, floors: number[]) {
  const [name, args, input, isRight, counterpart] = job;
  const [times, ratios] = [[], []] as [number[], number[]];
  for (let run = -2; run < runs; run++) {
    if (counterpart) await sandbox.time([...aegis, ...counterpart[0]], counterpart[1]);
    const floor = (await sandbox.time([...DENO, `${sandbox.home}/empty.js`])).milliseconds;
    const result = await sandbox.time([...aegis, ...args], input(run));
    if (run < 0) continue; // caches fill, and the first edit is denied to show the rules
    requireAnswer(name, result, isRight(result));
    floors.push(floor);
    times.push(result.milliseconds);
    ratios.push(result.milliseconds / floor);
  }
  const [p50, p95] = [50, 95].map((percent) => percentile(times, percent).toFixed(0));
  return `${p50} / ${p95} ms (${percentile(ratios, 50).toFixed(1)}×)`;
}
