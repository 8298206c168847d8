// Applies an agent's edits in memory, so that their outcome can be judged before the host makes them.
import type { Edit, Replacement } from "../../../hosts/event.ts";
import { attempt } from "../../../system/errors.ts";
import { lstat, readText, realPath, stat } from "../../../system/files.ts";
import { dirname, resolve } from "../../../system/paths.ts";
import { fieldsOf, tryParseJson } from "../../../system/shape.ts";
import { applyHunks, type FilePatch, parsePatch, plainPunctuation, seekLines } from "./patch.ts";

/** One file's text before and after, with LF line ends. A side is undefined where the file is absent. */
export interface Proposal {
  /** Real and absolute, so that a link cannot carry an edit past a rule. */
  path: string;
  movedFrom?: string;
  before: string | undefined;
  after: string | undefined;
  /** The agent gave a part of the file, not all of it. */
  isPartial: boolean;
  /** The texts are not the file's: the edit did not fit, so these are its own old and new pieces. */
  isFragment?: boolean;
  /** The texts are one notebook cell's, and this is the extension of its language. */
  cellExtension?: string;
}

const withLf = (text: string) => text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");

function replaced(text: string, replacement: Replacement): string | undefined {
  const old = withLf(replacement.old);
  const next = withLf(replacement.new);
  if (old === "") return text + next;
  if (replacement.all && text.includes(old)) return text.split(old).join(next);
  const at = text.includes(old) ? text.indexOf(old) : plainPunctuation(text).indexOf(plainPunctuation(old));
  if (at >= 0) return text.slice(0, at) + next + text.slice(at + old.length);
  // Some hosts forgive wrong indentation.
  const lines = text.split("\n");
  const wanted = old.replace(/\n$/, "").split("\n");
  const line = seekLines(lines, wanted, 0);
  return line < 0 ? undefined : lines.toSpliced(line, wanted.length, next.replace(/\n$/, "")).join("\n");
}

/** Where a write to `path` lands. A link to a file that does not exist yet creates that file. */
function destinationOf(path: string): string {
  const real = realPath(path);
  return lstat(real)?.isSymlink ? destinationOf(resolve(dirname(real), Deno.readLinkSync(real))) : real;
}

interface Notebook {
  cells?: { id?: string; cell_type?: string; source?: string | string[] }[];
  metadata?: { language_info?: { file_extension?: string } };
}

/** IPython's `%magic` and `!shell` lines are no Python. As comments they still reach the text rules. */
function withoutMagics(source: string): string {
  return source.replace(/^([ \t]*)[%!](?=%?[A-Za-z./])/gm, "$1#");
}

/** The edited cell, as if it were a file of its own. */
function cellTexts(
  text: string | undefined,
  edit: Extract<Edit, { kind: "cell" }>,
): Pick<Proposal, "before" | "after" | "cellExtension"> {
  // In a notebook that does not parse, the cell is judged as a new one.
  const { cells, metadata }: Notebook = fieldsOf(tryParseJson(text));
  const isEdited = ({ id }: { id?: string }, index: number) => edit.cellId === (id ?? `cell-${index}`);
  const cell = Array.isArray(cells) ? cells.find(isEdited) : undefined;
  const isCode = edit.isCode ?? cell?.cell_type !== "markdown";
  const cellExtension = isCode ? metadata?.language_info?.file_extension ?? ".py" : ".md";
  const readable = (source: string) => cellExtension === ".py" ? withoutMagics(source) : source;
  return { before: readable([cell?.source ?? ""].flat().join("")), after: readable(edit.source ?? ""), cellExtension };
}

class Overlay {
  readonly proposals = new Map<string, Proposal>();

  constructor(private readonly cwd: string) {}

  /** The proposal for a path so far: later edits see the earlier ones. */
  open(name: string): Proposal {
    const path = destinationOf(resolve(this.cwd, name));
    const known = this.proposals.get(path);
    if (known) return known;
    // What is written over a file that cannot be read is all new.
    const text = attempt(() => stat(path)?.isFile ? withLf(readText(path) ?? "") : undefined);
    const proposal = { path, before: text, after: text, isPartial: true };
    this.proposals.set(path, proposal);
    return proposal;
  }

  write(name: string, content: string | undefined): void {
    Object.assign(this.open(name), { after: content && withLf(content), isPartial: false });
  }

  /** A host may fit an edit where we cannot, so its new text is judged all the same. */
  change(name: string, apply: (text: string) => string | undefined, pieces: { old: string; new: string }[]): Proposal {
    const proposal = this.open(name);
    const after = apply(proposal.after ?? "");
    if (after !== undefined) return Object.assign(proposal, { after, isPartial: proposal.before !== undefined });
    const joined = (side: "old" | "new") => withLf(pieces.map((piece) => piece[side]).join("\n"));
    return Object.assign(proposal, { before: joined("old"), after: joined("new"), isFragment: true });
  }

  patch(patch: FilePatch): void {
    if (patch.kind !== "update") return this.write(patch.path, patch.kind === "add" ? patch.content : undefined);
    const pieces = patch.hunks.map((hunk) => ({ old: hunk.old.join("\n"), new: hunk.new.join("\n") }));
    const source = this.change(patch.path, (text) => applyHunks(text, patch.hunks), pieces);
    const path = patch.moveTo && destinationOf(resolve(this.cwd, patch.moveTo));
    if (!path || path === source.path) return;
    this.proposals.delete(source.path);
    this.proposals.set(path, { ...source, path, movedFrom: source.path });
  }

  apply(edit: Edit): void {
    if (edit.kind === "write") this.write(edit.path, edit.content);
    else if (edit.kind === "delete") this.write(edit.path, undefined);
    else if (edit.kind === "patch") parsePatch(edit.text).forEach((patch) => this.patch(patch));
    else if (edit.kind === "cell") {
      const notebook = this.open(edit.path);
      Object.assign(notebook, cellTexts(notebook.before, edit));
    } else {
      const applyAll = (text: string) =>
        edit.replacements.reduce<string | undefined>(
          (next, one) => next === undefined ? next : replaced(next, one),
          text,
        );
      this.change(edit.path, applyAll, edit.replacements);
    }
  }
}

export function propose(edits: Edit[], cwd: string): Proposal[] {
  const overlay = new Overlay(cwd);
  for (const edit of edits) overlay.apply(edit);
  return [...overlay.proposals.values()];
}
