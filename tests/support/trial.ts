// Runs one row of `writers.ts` again and again from the same start, and judges what each interrupted run leaves.
import { verifyChain } from "../../src/repo/ledger/verify.ts";
import { listFiles, lstat } from "../../src/system/files.ts";
import { onPath } from "./programs.ts";
import { places, PROJECT } from "./sandbox.ts";
import { furnish } from "./writers.ts";

const FOLDERS = ["repo", "home", "origin.git"];
export const DRAFT = /\/\.aegis-[^/]*\.tmp/;
/** Rows are only added to these. */
const RECORD = /\/(\.git\/aegis\/ledger|\.aegis\/(mandates|insights|checkpoints))\/.*\.jsonl$/;
/** Nobody's work is in these: git's objects and logs, and what Aegis derives or keeps for itself. */
const UNSEEN =
  /\.git\/(objects|logs|aegis|index$)|^home\/\.aegis\/(backups|mandates|record|sessions|hook-faults|unfinished-)|\/lock$/;
/** A draft may stay here, out of the user's way. */
const OWN_DRAFT = /^repo\/(\.git\/(?!hooks)|\.aegis\/state\/)|^home\/\.aegis\/(?!secrets)/;
const NO_ROOM = /No space left|too large|has room|disk space|disk is full/i;

/** What differs from run to run: ids, keys, digests and times. */
function masked(text) {
  return text?.replace(/[\w+/=-]*\d[\w+/=-]*|[\w+/=-]{16,}/g, (word) => word.length < 8 ? word : "*")
    .replace(/\*([: ]\d\d)+(\.\d+Z?)?/g, "*");
}

function entryAt(path) {
  const info = lstat(path);
  if (info.isSymlink) return `link to ${Deno.readLinkSync(path)}`;
  return `${info.mode.toString(8)} ${new TextDecoder("latin1").decode(Deno.readFileSync(path))}`;
}

function stateOf(box) {
  const paths = FOLDERS.flatMap((folder) => listFiles(`${box.base}/${folder}`).map((name) => `${folder}/${name}`));
  const read = (isWanted) => Object.fromEntries(paths.filter(isWanted).map((p) => [p, entryAt(`${box.base}/${p}`)]));
  return {
    files: read((path) => ![DRAFT, RECORD, UNSEEN].some((kind) => kind.test(path))),
    drafts: paths.filter((path) => DRAFT.test(path) && !OWN_DRAFT.test(path)),
    records: read((path) => RECORD.test(path)),
  };
}

const pathsIn = (...states) => [...new Set(states.flatMap(({ files }) => Object.keys(files)))];

export class Trial {
  faults = [];
  #seen = new Set();

  constructor(box, row) {
    Object.assign(this, { box, row, name: row.tool ?? row.line });
  }

  async prepare() {
    const { box, row } = this;
    await furnish(box);
    for (const step of row.given ?? []) await step(box);
    box.write({ [`${box.base}/start/kept`]: "", [`${box.base}/tmp/kept`]: "" });
    box.env.TMPDIR = `${box.base}/tmp`; // a killed run leaves its temporary folders
    await this.#copy(box.base, `${box.base}/start`);
    this.before = { ...stateOf(box), answer: await this.#answer() };
  }

  async #copy(from, to) {
    const folders = FOLDERS.map((name) => `${from}/${name}`).filter(lstat);
    await new Deno.Command(onPath("cp"), { args: ["-a", ...folders, to] }).output();
  }

  /** Runs it from the start. `wrap` makes the shell line that starts it, of the words that name the program. */
  async run(wrap = undefined) {
    const { box } = this;
    for (const name of FOLDERS) if (lstat(`${box.base}/${name}`)) box.write({ [`${box.base}/${name}`]: null });
    await this.#copy(`${box.base}/start`, box.base);
    return this.again(wrap);
  }

  /** Runs it on what is there now. */
  async again(wrap = (program) => `exec ${program}`) {
    const { box, row } = this;
    const [program, wrapper] = [box.program, `${box.base}/wrapper`];
    const target = row.script
      ? `'${Deno.execPath()}' run -A --no-lock --node-modules-dir=manual --config '${PROJECT}/deno.json' '${box.base}/${row.script}'`
      : `'${program}'`;
    const cache = `export DENO_DIR='${PROJECT}/.tools/cache'`;
    Deno.writeTextFileSync(wrapper, `#!/bin/sh\n${cache}\n${wrap(target)} "$@"\n`, { mode: 0o755 });
    const [args, stdin] = [row.line.split(" "), typeof row.stdin === "function" ? row.stdin(box) : row.stdin];
    box.program = wrapper;
    try {
      return await (row.atTerminal ? box.atTerminal(args, { stdin }) : box.aegis(...args, { stdin }));
    } finally {
      box.program = program;
    }
  }

  /** Takes what is on disk now as the work of a whole run. */
  async learn({ code, output }) {
    this.after = { ...stateOf(this.box), code, answer: await this.#answer() };
    this.changed = pathsIn(this.before, this.after).filter((p) => this.before.files[p] !== this.after.files[p]);
    if (code === 2) this.faults.push(`${this.name}: did not get to its work: ${output}`);
    await this.row.done?.(this.box);
  }

  async #answer() {
    const report = await this.box.json("check", "bad.py", "--rule", "no-eval");
    return report.findings ? places(report).join() : report.error;
  }

  #isNew(path, { files }) {
    const [old, fresh] = [this.before.files[path], this.after.files[path]];
    if (this.row.mayDiffer?.test(path)) return true;
    return old === fresh ? files[path] === old : files[path] !== old && masked(files[path]) === masked(fresh);
  }

  #unfinished(state) {
    return pathsIn(this.after, state).filter((path) => !this.#isNew(path, state));
  }

  async #damage(left) {
    const { box, before } = this;
    const ledger = verifyChain({ folder: box.path(".git/aegis/ledger/root") }, []);
    return [
      ...pathsIn(before, left).filter((path) => left.files[path] !== before.files[path] && !this.#isNew(path, left))
        .map((path) => `${path} is neither old nor new`),
      ...Object.keys(before.records).filter((path) => !left.records[path]?.startsWith(before.records[path]))
        .map((path) => `${path} lost rows`),
      ...ledger.problems.map(({ message }) => message),
      DRAFT.test(`/${(await box.git("ls-files", "--others", "--exclude-standard")).replaceAll("\n", "\n/")}`) &&
      "a draft can be committed",
    ];
  }

  /** A run that has made all its changes is not repeated: a second promotion would be another job. */
  async #recovery(left) {
    const { box, row, before, after } = this;
    const faults = [];
    const isDone = this.changed.length > 0 && this.#unfinished(left).length === 0;
    const answer = await this.#answer();
    const meanwhile = answer.split(",").filter((place) => !row.failsMeanwhile?.test(place)).join();
    if (![before.answer, after.answer].includes(meanwhile)) faults.push(`then a check gives "${answer}"`);
    const wasDone = isDone || await row.done?.(box).then(() => true, () => false);
    if (wasDone) return faults;
    const { code, output } = await this.again();
    if (code !== after.code) return [...faults, `the second run exits ${code}: ${output.trim()}`];
    await row.done?.(box).catch(() => faults.push("the second run has no effect"));
    const state = stateOf(box);
    return [
      ...faults,
      ...[...this.#unfinished(state), ...state.drafts].map((path) => `the second run leaves ${path} unfinished`),
    ];
  }

  /** A full disk is named, and success is claimed only for work that was done. */
  #honesty({ code, output }, left) {
    if (this.row.alwaysSays && !this.row.alwaysSays.test(output)) return [`it answers ${output}`];
    if (code === this.after.code && this.row.goesOn?.test(output)) return [];
    if (code === this.after.code) return this.#unfinished(left).map((path) => `it succeeds without ${path}`);
    return code === 2 && NO_ROOM.test(output) && !/bug in Aegis/.test(output) ? [] : [`it exits ${code}: ${output}`];
  }

  /** Adds to `faults`. A run that was killed has no `result`. */
  async judge(label, result = undefined) {
    const left = stateOf(this.box);
    const faults = [...await this.#damage(left), ...result ? this.#honesty(result, left) : []];
    const own = listFiles(
      this.box.base,
      (name) => /^(start|tmp|objects|cache|backups)$|^\.aegis-|^scratch-/.test(name),
    );
    const key = masked(JSON.stringify([own, left]));
    if (!this.#seen.has(key)) faults.push(...await this.#recovery(left));
    this.#seen.add(key);
    this.faults.push(...faults.filter(Boolean).map((fault) => `${this.name}, ${label}: ${fault}`));
  }

  /** No file can grow, for git as for Aegis. */
  async withNoRoom() {
    await this.judge("with no room", await this.run((program) => `trap "" XFSZ; ulimit -f 0; exec ${program}`));
  }
}
