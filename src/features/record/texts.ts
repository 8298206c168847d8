// The content behind a recorded state, from the store or from git.
import { readContent, withContents } from "../../repo/content.ts";
import type { ContentSource } from "../../repo/tree.ts";
import { decodeText, looksBinary } from "../../system/text.ts";
import { type FileState, isFromGit, lineKeys, lineKeysObject, type State } from "./states.ts";
import type { Store } from "./store.ts";

/** Undefined where the content was not kept, or has expired. */
export function contentSource(store: Store, state: FileState): ContentSource | undefined {
  if (state.id && store.objectSize(state.id) !== undefined) return { file: store.objectFile(state.id) };
  return isFromGit(state) ? { oid: state.id } : undefined;
}

/** In order. Undefined for what is binary or cannot be had. */
export async function textsAt(store: Store, sources: (ContentSource | undefined)[]): Promise<(string | undefined)[]> {
  const items = sources.map((source) => ({ source, text: undefined as string | undefined }));
  for await (const [item, content] of withContents(store.workspace, items)) {
    const text = "file" in content || "text" in content || content.bytes ? readContent(content)?.text : undefined;
    if (text !== undefined && !looksBinary(text)) item.text = text;
  }
  return items.map(({ text }) => text);
}

/** In order. An absent file has an empty text. */
export function textsOf(store: Store, states: State[]): Promise<(string | undefined)[]> {
  return textsAt(store, states.map((state) => state ? contentSource(store, state) : { text: "" }));
}

/** `text` is the state's own. A file that holds a secret has none, but the keys of its lines are kept. */
export function lineKeysWith(store: Store, state: State, text: string | undefined): string[] | undefined {
  if (text !== undefined) return lineKeys(text);
  const kept = store.readObject(lineKeysObject(state?.id ?? ""));
  return kept && decodeText(kept).split("\n");
}

/** In order. */
export async function lineKeysOf(store: Store, states: State[]): Promise<(string[] | undefined)[]> {
  return (await textsOf(store, states)).map((text, at) => lineKeysWith(store, states[at] ?? null, text));
}
