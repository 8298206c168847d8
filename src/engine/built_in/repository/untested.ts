// Pairs new source files with tests: by name, or by what the tests in the change import.
import type { LanguageFamily } from "../../../parse/code/languages.ts";
import { captures } from "../../../parse/code/searches.ts";
import type { ChangedFile } from "../../../repo/change.ts";
import { isGenerated, isTestOrSupport } from "../../../repo/path_kinds.ts";
import type { ChangeContext, ChangeHit } from "../../check.ts";
import { familyOf, folderOf, stemOf } from "./repository.ts";

const SPARED_FOLDER =
  /(^|\/)(\.[^/]+|migrations?|migrate|alembic|scripts?|bin|cmd|tools|examples?|docs?|bench(es|marks?)?|fuzz|configs?|settings)\//;
const SPARED_FILE =
  /(^|\/)(__init__|__main__|main|index|lib|mod|build|setup|manage|[aw]sgi|conf|config|settings|noxfile|doc)\.\w+$|\.(config|stories|d)\.\w+$|(^|\/)\.[^/]+$|\.pyi$/;
const ENTRY_POINT =
  /^#!(?!\[)|^if __name__ == |^(func|(pub )?(async )?fn) main\(|import\.meta\.main|require\.main ===/m;
const INLINE_TESTS = /#\[(cfg\((all\()?test\b|(\w+::)?test\b)|import\.meta\.vitest/;

/** A file without this holds only types, constants or re-exports. */
const BEHAVIOUR: Record<LanguageFamily, RegExp> = {
  python: /^[ \t]*(async )?def (?!.*\.\.\.\s*$)/m,
  javascript:
    /\bfunction\b[\s*]*[\w$]*\s*[(<]|^(export )?(default )?class\b|^(export )?(const|let|default)\b[^;]{0,400}?=>/m,
  go: /^func /m,
  rust: /\bfn \w+[^;{]*\{/,
};

/** `test_user_store.py`, `UserStore.spec.ts` and `user_store/mod.rs` all give `userstore`. */
function topicOf(path: string): string {
  const stem = stemOf(path).replace(/^tests?_|[_-](tests?|spec)$/, "");
  const name = /^(index|mod|tests?)$/.test(stem) ? stemOf(folderOf(path).slice(0, -1)) : stem;
  return name.toLowerCase().replace(/[_-]/g, "");
}

/** The words of a test's imports. A Go test imports nothing of its own package, so there every word counts. */
function importedWords(path: string, text: string): string[] {
  const imports =
    /^[ \t]*(?:from \S+ import \([^)]*|(?:from|import) .*|use [^;]*)|(?:from|import|require)[\s(]*["'].*/gm;
  return (familyOf(path) === "go" ? text : text.match(imports)?.join(" "))?.match(/[\w-]+/g) ?? [];
}

/** Tests pair within one language, and in Go within one folder. */
function pairingKey(path: string, word: string): string {
  const family = familyOf(path);
  return `${family} ${family === "go" ? folderOf(path) : ""} ${word}`;
}

function namesOf(path: string, text: string): string[] {
  if (familyOf(path) !== "go") return [stemOf(path)];
  return captures(text, /^func (?:\([^)]*\) )?(\w+)/gm);
}

function needsTest(path: string, text: string): boolean {
  const family = familyOf(path);
  return family !== undefined && BEHAVIOUR[family].test(text) && !ENTRY_POINT.test(text) && !INLINE_TESTS.test(text) &&
    !isGenerated(path, text);
}

export async function untested(added: ChangedFile[], context: ChangeContext): Promise<ChangeHit[]> {
  const sources = added.filter(({ path }) =>
    !isTestOrSupport(path) && !SPARED_FOLDER.test(path) && !SPARED_FILE.test(path)
  );
  if (sources.length === 0) return [];
  const { paths } = context.change.after.fromTop();
  const { prefix } = context.change.workspace;
  const tests = paths.filter((path) => familyOf(path) && isTestOrSupport(path));
  const families = new Set(tests.map(familyOf));
  const topics = new Set(tests.map((path) => pairingKey(path, topicOf(path))));
  const unpaired = sources.filter(({ path }) =>
    families.has(familyOf(path)) && !topics.has(pairingKey(prefix + path, topicOf(path)))
  );
  if (unpaired.length === 0) return [];

  const changedTests = context.change.files.filter(({ path }) => familyOf(path) && isTestOrSupport(path));
  const texts = await context.read([...unpaired, ...changedTests]);
  const imported = new Set(
    changedTests.flatMap((test) =>
      importedWords(test.path, texts.get(test) ?? "").map((word) => pairingKey(test.path, word))
    ),
  );
  return unpaired.flatMap((file) => {
    const { path } = file;
    const text = texts.get(file) ?? "";
    if (!needsTest(path, text) || namesOf(path, text).some((name) => imported.has(pairingKey(path, name)))) return [];
    return { path, message: "No test is paired with this file", at: { text, start: 0, end: 0 } };
  });
}
