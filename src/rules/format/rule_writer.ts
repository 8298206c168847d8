import { Document, isScalar, isSeq } from "yaml";

/** The text of a rule file. Keys without a value are left out. */
export function formatRule(keys: Record<string, unknown>, body: string): string {
  // YAML 1.1 quotes `no` and `on`, which our reader would take for booleans.
  const document = new Document(keys, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  const globs = document.get("target_paths");
  if (isSeq(globs)) {
    globs.flow = true;
    for (const glob of globs.items) if (isScalar(glob)) glob.type = "QUOTE_DOUBLE";
  }
  const layout = { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, flowCollectionPadding: false };
  return `---\n${document.toString(layout)}---\n${body.trim()}\n`;
}
