// An edit that is signed as its diff. It stays within the approval after the base has changed other lines of the file.
import type { Repository } from "../../../repo/git/repository.ts";
import { blobIdOf, mergedText, storedText } from "../../../repo/merged_change.ts";
import type { Version } from "../../../repo/tree.ts";
import { looksBinary } from "../../../system/text.ts";
import type { EditTexts, Loss } from "./loss.ts";

/** Where the edit clashes with the text, the signer has not seen what gives way, so it is left out. */
function withEdit(repository: Repository, text: string, { from, to }: EditTexts): string {
  if (from === undefined || to === undefined) return text;
  const merged = mergedText(repository, { base: from, ours: to, theirs: text });
  return merged === mergedText(repository, { base: from, ours: text, theirs: to }) ? merged : text;
}

export function textEdit(
  repository: Repository,
  before: Version | undefined,
  after: Version | undefined,
): NonNullable<Loss["edit"]> {
  const isWithin = (signed: EditTexts[]) => {
    const start = storedText(repository, before);
    if (start === undefined || looksBinary(start)) return false;
    const expected = signed.reduce((text, edit) => withEdit(repository, text, edit), start);
    return expected !== start && expected === storedText(repository, after);
  };
  return { from: blobIdOf(repository, before), to: blobIdOf(repository, after), isWithin };
}
