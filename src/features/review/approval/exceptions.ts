// An exception is a new allow comment or waiver on a mandatory rule or a secret. Each is a loss of its own.
import { ALLOW_MARK } from "../../../engine/built_in/secrets/allow_marks.ts";
import { maskFile } from "../../../engine/built_in/secrets/mask.ts";
import { pathFromTop, repositoryOf } from "../../../repo/workspace.ts";
import type { Suppression, Verdict } from "../../../report/verdict.ts";
import { cutTo, Lines } from "../../../system/text.ts";
import { governanceChange, type Loss } from "./loss.ts";
import { textEdit } from "./text_edit.ts";

export function isException({ is_new, is_mandatory }: Suppression): boolean {
  return is_new && is_mandatory;
}

/** The line that an allow comment excuses, with the comment. A waiver has no line, and excuses the file's edit. */
function excusedText(lines: Lines, line: number): string | undefined {
  const [above = "", own = "", below = ""] = [-1, 0, 1].map((offset) =>
    lines.textOf(Math.max(1, line + offset)).trim()
  );
  if (ALLOW_MARK.test(own)) return /^(#|\/\/|\/\*|--|<!--)/.test(own) ? `${own}\n${below}` : own;
  return ALLOW_MARK.test(above) ? `${above}\n${own}` : undefined;
}

export function exceptionsIn({ suppressed, change: { before: [before], after, workspace } }: Verdict): Loss[] {
  return [...Map.groupBy(suppressed, ({ path }) => path)].flatMap(([own, inFile]) => {
    if (!inFile.some(isException)) return [];
    const [tree, path] = [after.fromTop(), pathFromTop(workspace.prefix, own)];
    const lines = new Lines(tree.read(path) ?? "");
    const shown = new Lines(maskFile(path, tree.read(path) ?? ""));
    const alike = Map.groupBy(
      inFile,
      ({ rule, reason, line, mark }) => JSON.stringify([rule, reason, mark, excusedText(lines, line)]),
    );
    // Copies are counted, the old ones first, so that one signature does not serve for a second.
    return [...alike].flatMap(([text, copies]) => {
      const exceptions = copies.filter(isException);
      return exceptions.map(({ rule, line, reason }, index) => ({
        ...governanceChange("exceptions", path, "", [text, copies.length - index]),
        rule,
        line,
        message: `New exception: ${reason}`,
        edit: excusedText(lines, line) === undefined
          ? textEdit(repositoryOf(workspace), before?.fromTop().version(path), tree.version(path))
          : undefined,
        details: [cutTo(shown.textOf(line).trim(), 300)],
      }));
    });
  });
}
