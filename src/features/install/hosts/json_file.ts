// A host's JSON settings file, edited within a plan.
import type { JSONPath, Node } from "jsonc-parser";
import type { Fields } from "../../../hosts/fields.ts";
import { nodeAt, nodeText, withMember, withoutMember, withSource, withValue } from "../../../repo/plan/json_text.ts";
import type { Plan } from "../../../repo/plan/plan.ts";
import { compareText } from "../../../system/collections.ts";
import { UserError } from "../../../system/errors.ts";
import { parseUserJson } from "../../../system/json.ts";
import { fieldsOf, valueAt } from "../../../system/shape.ts";
import { planFile, planFileRemoval, recallBlank, rememberBlank } from "./blanks.ts";

/** Whatever the order of keys. */
export function isSameValue(a: unknown, b: unknown): boolean {
  const sorted = (_: string, value: unknown) =>
    value === fieldsOf(value)
      ? Object.fromEntries(Object.entries(fieldsOf(value)).sort(([x], [y]) => compareText(x, y)))
      : value;
  return JSON.stringify(a, sorted) === JSON.stringify(b, sorted);
}

const withoutSpace = (text: string) => text.replace(/\s/g, "");

export class JsonFile {
  /** A host may keep megabytes of history in its settings. */
  private parsed: { text: string; value: unknown } | undefined;

  /** `header` holds the top-level keys that the host requires. */
  constructor(
    private readonly plan: Plan,
    readonly path: string,
    private readonly options: { purpose: string; header?: Fields },
  ) {}

  private get text(): string {
    return this.plan.text(this.path) ?? "";
  }

  /** Refuses a file that does not parse. */
  get(path: JSONPath): unknown {
    const { text } = this;
    if (this.parsed?.text !== text) {
      this.parsed = { text, value: text.trim() ? parseUserJson(text, this.path) : undefined };
    }
    return valueAt(this.parsed.value, path);
  }

  set(path: JSONPath, value: unknown): void {
    if (isSameValue(this.get(path), value)) return;
    const node = nodeAt(this.text, path);
    if (node) this.write(withValue(this.text, node, value));
    else this.add(path.slice(0, -1), { key: String(path.at(-1)), value });
  }

  append(path: JSONPath, value: unknown): void {
    this.add(path, { value });
  }

  /** Also removes what that leaves empty, unless the user had it so. */
  remove(path: JSONPath): void {
    const node = this.get(path) === undefined ? undefined : nodeAt(this.text, path);
    if (!node) return;
    this.write(withoutMember(this.text, node));
    if (path.length > 1) this.tidy(path.slice(0, -1));
    else if (this.isBare && !/\/[/*]/.test(this.text)) planFileRemoval(this.plan, this.path, this.options.purpose);
    else if (this.isBare) this.tidy([]);
  }

  private get isBare(): boolean {
    const top = this.get([]) ?? {};
    const header = this.options.header ?? {};
    return Object.keys(top).every((key) => key in header) && [{}, header].some((bare) => isSameValue(top, bare));
  }

  private add(path: JSONPath, member: { key?: string; value: unknown }): void {
    if (path.length === 0 && this.isBare) this.begin();
    const parent = nodeAt(this.text, path);
    const isList = member.key === undefined;
    if (!parent) return this.set(path, isList ? [member.value] : { [String(member.key)]: member.value });
    this.requireType(parent, path, isList ? "array" : "object");
    if (path.length > 0 && !parent.children?.length) {
      rememberBlank(this.plan, this.blankKey(path), nodeText(this.text, parent));
    }
    this.write(withMember(this.text, parent, member));
  }

  private begin(): void {
    const { text } = this;
    const root = nodeAt(text, []);
    if (root && /\/[/*]/.test(text)) rememberBlank(this.plan, this.blankKey([]), nodeText(text, root));
    else if (this.plan.entry(this.path)) rememberBlank(this.plan, this.path, text);
    if (!root) this.write("{}\n");
    for (const [key, value] of Object.entries(this.options.header ?? {})) {
      const top = nodeAt(this.text, []);
      if (top && this.get([key]) === undefined) this.write(withMember(this.text, top, { key, value }));
    }
  }

  private tidy(path: JSONPath): void {
    const node = nodeAt(this.text, path);
    if (!node || node.children?.length) return;
    const source = nodeText(this.text, node);
    const original = recallBlank(this.plan, this.blankKey(path));
    if (original === undefined) {
      if (path.length > 0 && withoutSpace(source).length === 2) this.remove(path);
    } else if (withoutSpace(source) === withoutSpace(original)) this.write(withSource(this.text, node, original));
  }

  private requireType(node: Node, path: JSONPath, type: "array" | "object"): void {
    if (node.type === type) return;
    throw new UserError(`${path.length > 0 ? `"${path.join(".")}" in ` : ""}${this.path} is not an ${type}`, {
      hint: "Correct it, then try again.",
    });
  }

  private blankKey(path: JSONPath): string {
    return `${this.path}#${path.join("/")}`;
  }

  private write(text: string): void {
    planFile(this.plan, this.path, text, this.options.purpose);
  }
}
