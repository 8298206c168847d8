// The manual's pages and their fenced blocks.
import { listFiles } from "../../src/system/files.ts";
import { PROJECT } from "./sandbox.ts";

export const markdownIn = (folder) =>
  listFiles(`${PROJECT}/${folder}`).filter((path) => path.endsWith(".md")).map((path) => `${folder}/${path}`);

export const textOf = (path) => Deno.readTextFileSync(`${PROJECT}/${path}`);

export const MANUAL = ["README.md", ...markdownIn("docs")];

const FENCED = /^( *)(`{3,}|~{3,})(.*)\n([^]*?)^ *\2$/gm;
const ENDS_IN_PATH = /`([\w~./-]+\.\w+)`:?\n\n(?:<!--.*-->\n)?$/;

/** Each has `language`, `text`, its `place` for messages and, if the words before it end in a path, that `file`. */
export function blocksOf(page) {
  const markdown = textOf(page);
  return [...markdown.matchAll(FENCED)].map(({ 3: language, 4: text, index }) => {
    const before = markdown.slice(0, index);
    return { language, text, file: ENDS_IN_PATH.exec(before)?.[1], place: `${page}:${before.split("\n").length}` };
  });
}
