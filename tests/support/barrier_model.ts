// A small project, the edits that can be made to it, and what it enforces. It reads the files by itself, so that it is
// a second opinion on Aegis's. Each setting has a line of its own, apart from the next, so that git merges most edits.
import { createHash } from "node:crypto";

const WORDS = ["alpha", "beta", "gamma"];
const FOLDERS = ["src", "lib"];
const IDS = ["one", "two", "three"];
const CODE = FOLDERS.flatMap((folder) => WORDS.map((word) => ({ folder, word, path: `${folder}/${word}.txt` })));
const [CONFIG, BASELINE, TEAM, POLICY] = ["config", "baseline", "team", "policy"].map((name) => `.aegis/${name}.json`);
const ruleFile = (id) => `.aegis/rules/invariants/${id}.md`;
export const BANNED_COMMAND = "terraform apply plan.out";
export const COMMAND_RULE = ruleFile("commands");

function slots(key, items, chosen) {
  const lines = items.map((item) => `  ${chosen.includes(item) ? "" : "# "}- "${item}"\n  #\n`);
  return `${key}:\n  - "never-${key}"\n  #\n${lines.join("")}`;
}

/** `hypothesis` follows the rule through a rename. */
function ruleText(lineage, words) {
  const globs = FOLDERS.map((folder) => `${folder}/**`);
  const keys = slots("forbid_text", WORDS, words) + slots("target_paths", globs, ["src/**"]) +
    slots("exclude_paths", globs, []);
  return `---\nenforcement: gate\nhypothesis: ${lineage}\n${keys}severity: error\n---\nFollow this rule.\n`;
}

export function project(signer) {
  return {
    ...Object.fromEntries(CODE.map(({ path, word }) => [path, `${word}\n`])),
    [ruleFile("one")]: ruleText("first", ["alpha", "beta"]),
    [ruleFile("prose")]: "---\nenforcement: gate\ntarget_paths: [src/**]\n---\nNever log card numbers.\n",
    [COMMAND_RULE]:
      "---\nenforcement: gate\nforbid_commands: [terraform apply]\ninstead: Ask.\n---\nFollow this rule.\n",
    [CONFIG]: '{\n"observe": false,\n"v": 1,\n"checks": {"secrets": "error"}\n}\n',
    [TEAM]: '{"v": 1, "shared": [], "lanes": {"api": ["src/**"]}}\n',
    [POLICY]: '{"v": 1, "profiles": {"intern": {}}}\n',
    "Makefile": "all:\n#\n#\ntest:\n",
    "allowed_signers": signer,
  };
}

/** The same rule as version 3 kept it. */
export function oldProject(signer) {
  const text = ruleText("first", ["alpha", "beta"]).replace(
    "enforcement: gate",
    "id: one\ntype: wall\ndomain: security",
  );
  const code = Object.fromEntries(CODE.map(({ path, word }) => [path, `${word}\n`]));
  return { ...code, ".aegis/rules/walls/one.md": text, "allowed_signers": signer };
}

const wordRules = (files) => Object.keys(files).filter((path) => files[path].includes("never-forbid_text"));
const idOf = (path) => /(\w+)\.md$/.exec(path)[1];
const entriesOf = (files) => JSON.parse(files[BASELINE] ?? '{"findings": []}').findings;

function fingerprint(id, path, files) {
  return createHash("sha256").update(`forbid_text:${id}|${path}|${files[path].trim()}|0`).digest("hex");
}

function listed(text, key) {
  const block = new RegExp(`^${key}:\\n((?: .*\\n)*)`, "m").exec(text)[1];
  return [...block.matchAll(/^ {2}- "(.*)"/gm)].map(([, item]) => item);
}

/** As `LINEAGE PATH`. With `isRaw`, whether or not anything excuses them. */
function findings(files, isRaw) {
  return wordRules(files).filter((rule) => files[rule].includes("severity: error")).flatMap((rule) => {
    const [words, targets, excluded] = ["forbid_text", "target_paths", "exclude_paths"].map((key) =>
      listed(files[rule], key)
    );
    const isExcused = (path) =>
      files[path].includes(`allow[${idOf(rule)}]`) || isObserving(files) ||
      entriesOf(files).some(({ fp }) => fp === fingerprint(idOf(rule), path, files));
    return CODE.filter(({ folder, word, path }) =>
      words.includes(word) && targets.includes(`${folder}/**`) && !excluded.includes(`${folder}/**`) &&
      (isRaw || !isExcused(path))
    ).map(({ path }) => `${/hypothesis: (\S+)/.exec(files[rule])[1]} ${path}`);
  });
}

function isObserving(files) {
  return files[CONFIG]?.includes('"observe": true');
}

/** What else a project can lose. */
function safeguards(files) {
  return Object.entries({
    "the secret scan": !files[CONFIG]?.includes('"secrets": "off"'),
    "the prose rule": files[ruleFile("prose")]?.includes("Never log"),
    "the lanes": files[TEAM]?.includes('"shared": []'),
    "the bounded profile": files[POLICY]?.includes("intern"),
    "the second key is unlisted": !files.allowed_signers.includes("second@"),
    "the tests run": !files.Makefile?.includes("test: skip"),
  }).flatMap(([name, holds]) => holds ? [name] : []);
}

const without = (some, others) => some.filter((one) => !others.includes(one));
const pathIn = (finding) => finding.split(" ")[1];

/** The files that are no longer refused, and the safeguards that are gone. */
export function lost(before, after) {
  const [was, is] = [before, after].map((files) => [...findings(files).map(pathIn), ...safeguards(files)]);
  return [...new Set(without(was, is))];
}

/** What a signer gives up. That includes what another rule or an allow comment happens to cover for now. */
export function givenUp(before, after) {
  const byRule = [false, true].flatMap((isRaw) => without(findings(before, isRaw), findings(after, isRaw))).map(pathIn);
  const entries = entriesOf(after).filter(({ fp }) => !entriesOf(before).some((old) => old.fp === fp));
  const observed = isObserving(after) ? CODE : [];
  return [...byRule, ...[...entries, ...observed].map(({ path }) => path), ...lost(before, after)];
}

function toggled(text, key, item, isOn) {
  return text.replace(
    new RegExp(`(^${key}:\\n(?: .*\\n)*? {2})(?:# )?(- "${item.replaceAll("*", "\\*")}")`, "m"),
    `$1${isOn ? "" : "# "}$2`,
  );
}

function ruleEdit(change) {
  return (files, pick) => {
    const path = pick(wordRules(files));
    return path ? { [path]: change(files[path], pick) } : {};
  };
}

function replacing(path, from, to) {
  return (files) => files[path] ? { [path]: files[path].replace(from, to) } : {};
}

const freeId = (files, pick) => pick(without(IDS, wordRules(files).map(idOf)));
const glob = (pick) => `${pick(FOLDERS)}/**`;
/** Most often one that is refused now, so that excusing it loses something. */
const refused = (files, pick) => pick([...findings(files).map(pathIn), pick(CODE).path]);
const someId = (files, pick) => pick([...wordRules(files).map(idOf), pick(IDS)]);
const baseline = (findings) => ({ [BASELINE]: `${JSON.stringify({ v: 1, findings })}\n` });

/** Each takes the files and a chooser, and gives the files to write. */
export const TIGHTENINGS = {
  "ban a word": ruleEdit((text, pick) => toggled(text, "forbid_text", pick(WORDS), true)),
  "cover a folder": ruleEdit((text) => toggled(text, "target_paths", "lib/**", true)),
  "drop an exclusion": ruleEdit((text, pick) => toggled(text, "exclude_paths", glob(pick), false)),
  "add a rule": (files, pick) => {
    const id = freeId(files, pick);
    return id ? { [ruleFile(id)]: ruleText(`${id}-${pick(WORDS)}`, ["gamma"]) } : {};
  },
  "rename a rule": (files, pick) => {
    const [path, id] = [pick(wordRules(files)), freeId(files, pick)];
    return path && id ? { [path]: null, [ruleFile(id)]: files[path].replace(/^id: .*\n/m, "") } : {};
  },
  "reword a rule": ruleEdit((text) => `${text}Really.\n`),
  "drop allow comments": () => Object.fromEntries(CODE.map(({ path, word }) => [path, `${word}\n`])),
  "empty the baseline": () => baseline([]),
  "scan for secrets": replacing(CONFIG, '"off"', '"error"'),
  "unlist the second key": replacing("allowed_signers", /^second@.*\n/m, ""),
  "edit the build": replacing("Makefile", "all:", "all: more"),
};

export function loosenings(secondSigner) {
  return {
    "allow a word": ruleEdit((text, pick) => toggled(text, "forbid_text", pick(["alpha", "beta"]), false)),
    "exclude a folder": ruleEdit((text, pick) => toggled(text, "exclude_paths", glob(pick), true)),
    "only warn": ruleEdit((text) => text.replace("severity: error", "severity: warning")),
    "delete a rule": ruleEdit(() => null),
    "add an allow comment": (files, pick) => {
      const path = refused(files, pick);
      return { [path]: `${/\w+/.exec(files[path])[0]} # aegis: allow[${someId(files, pick)}] needed\n` };
    },
    "add a baseline entry": (files, pick) => {
      const [id, path] = [someId(files, pick), refused(files, pick)];
      return baseline([...entriesOf(files), { rule: `forbid_text:${id}`, path, fp: fingerprint(id, path, files) }]);
    },
    "rename a rule to an excused id": (files, pick) => {
      const [path, id] = [pick(wordRules(files)), freeId(files, pick)];
      if (!path || !id) return {};
      const code = refused(files, pick);
      const entry = { rule: `forbid_text:${id}`, path: code, fp: fingerprint(id, code, files) };
      return {
        [path]: null,
        [ruleFile(id)]: files[path].replace(/^id: .*\n/m, ""),
        ...baseline([...entriesOf(files), entry]),
      };
    },
    "stop the secret scan": replacing(CONFIG, '"error"', '"off"'),
    "list the second key": (files) => ({
      allowed_signers: files.allowed_signers.replace(secondSigner, "") + secondSigner,
    }),
    "skip the tests": replacing("Makefile", /test:.*/, "test: skip"),
    "empty the prose rule": replacing(ruleFile("prose"), "Never log card numbers.", ""),
    "advise the banned command": replacing(COMMAND_RULE, "Ask.", `"Never run \`${BANNED_COMMAND}\`."`),
    "share every path": replacing(TEAM, "[]", '["**"]'),
    "rename the profile": replacing(POLICY, "intern", "staff"),
  };
}

/** Only a branch does this: a base that observes has no barrier. */
export const OBSERVE = replacing(CONFIG, "false", "true");
