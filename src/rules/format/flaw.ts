/** The keys and list positions that lead to a value in the frontmatter. */
export type KeyPath = readonly PropertyKey[];

/** Something wrong with a key, before its file and line are known. */
export interface Flaw {
  severity: "error" | "warning";
  /** `rule_load` when omitted, and then an error keeps the rule from loading. */
  check?: "paper_gates";
  at: KeyPath;
  message: string;
  help: string;
}

/** Frontmatter that cannot be read at all. */
export class FrontmatterError extends Error {
  constructor(message: string, readonly line: number, readonly help: string) {
    super(message);
  }
}

/** Such as `forbid_ast.calls[0].where`. */
export function describePath(at: KeyPath): string {
  return at.map((step) => typeof step === "number" ? `[${step}]` : `.${String(step)}`).join("").slice(1);
}

export function describeValue(value: unknown): string {
  if (value === undefined) return "missing";
  if (value === null || value === "") return "empty";
  const text = JSON.stringify(value).replace(/\p{Cf}/gu, (hidden) => `\\u${hidden.codePointAt(0)?.toString(16)}`);
  if (text === "[]" || text === "{}") return "empty";
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
