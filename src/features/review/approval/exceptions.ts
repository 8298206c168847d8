// An exception is a new allow comment or waiver on a mandatory rule or a secret. Each is a loss of its own.
import { ALLOW_MARK } from "../../../engine/built_in/secrets/allow_marks.ts";
import { maskFile } from "../../../engine/built_in/secrets/mask.ts";
import type { Tree } from "../../../repo/tree.ts";
import { pathFromTop } from "../../../repo/workspace.ts";
import type { Suppression, Verdict } from "../../../report/verdict.ts";
import { cutTo, Lines } from "../../../system/text.ts";
import { governanceChange, type Loss } from "./loss.ts";

export function isException({ is_new, is_mandatory }: Suppression): boolean {
  return is_new && is_mandatory;
}

/** The line that an allow comment excuses, with the comment. A waiver has no line, and excuses the whole file. */
function excusedText(tree: Tree, path: string, lines: Lines, line: number): string {
  const [above = "", own = "", below = ""] = [-1, 0, 1].map((offset) =>
    lines.textOf(Math.max(1, line + offset)).trim()
  );
  if (ALLOW_MARK.test(own)) return /^(#|\/\/|\/\*|--|<!--)/.test(own) ? `${own}\n${below}` : own;
  return ALLOW_MARK.test(above) ? `${above}\n${own}` : JSON.stringify(tree.version(path)?.source);
}

export function exceptionsIn({ suppressed, change: { after, workspace } }: Verdict): Loss[] {
  return [...Map.groupBy(suppressed, ({ path }) => path)].flatMap(([own, inFile]) => {
    if (!inFile.some(isException)) return [];
    const [tree, path] = [after.fromTop(), pathFromTop(workspace.prefix, own)];
    const lines = new Lines(tree.read(path) ?? "");
    const shown = new Lines(maskFile(path, tree.read(path) ?? ""));
    const alike = Map.groupBy(
      inFile,
      ({ rule, reason, line, mark }) => JSON.stringify([rule, reason, mark, excusedText(tree, path, lines, line)]),
    );
    // Copies are counted, the old ones first, so that one signature does not serve for a second.
    return [...alike].flatMap(([text, copies]) => {
      const exceptions = copies.filter(isException);
      return exceptions.map(({ rule, line, reason }, index) => ({
        ...governanceChange("exceptions", path, "", [text, copies.length - index]),
        rule,
        line,
        message: `New exception: ${reason}`,
        details: [cutTo(shown.textOf(line).trim(), 300)],
      }));
    });
  });
}
