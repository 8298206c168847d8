// Claude Code runs no hook after a call that the user declines or interrupts, and logs both in the same words. Only
// its transcript says when such a call was over.
import { attempt } from "../system/errors.ts";
import { stat } from "../system/files.ts";
import { fieldsOf, tryParseJson } from "../system/shape.ts";
import { decodeText } from "../system/text.ts";
import type { HostEvent } from "./event.ts";
import { listOf, textOf } from "./fields.ts";

/** A call's result follows soon after its start. */
const MAX_SEARCHED_BYTES = 4 * 1024 * 1024;

/** Where the host will log the result of a call. */
export interface TranscriptMark {
  file: string;
  /** Its size when the call began. */
  from: number;
  callId: string;
}

export function markTranscript({ transcript: file, callId }: HostEvent): TranscriptMark | undefined {
  return file && callId ? { file, callId, from: attempt(() => stat(file))?.size ?? 0 } : undefined;
}

function textSince({ file, from }: TranscriptMark): string {
  const bytes = new Uint8Array(Math.min((stat(file)?.size ?? 0) - from, MAX_SEARCHED_BYTES));
  if (bytes.length === 0) return "";
  const opened = Deno.openSync(file);
  try {
    opened.seekSync(from, Deno.SeekMode.Start);
    return decodeText(bytes.subarray(0, opened.readSync(bytes) ?? 0));
  } finally {
    opened.close();
  }
}

/** When the call was logged as having failed. Undefined while it may still run, and for a log in another format. */
export function failedAt(mark: TranscriptMark): number | undefined {
  const rows = (attempt(() => textSince(mark)) ?? "").split("\n").filter((line) => line.includes(mark.callId));
  const failure = rows.map((line) => fieldsOf(tryParseJson(line))).find(({ message }) =>
    listOf(fieldsOf(message).content).map(fieldsOf).some(({ tool_use_id, is_error }) =>
      tool_use_id === mark.callId && is_error
    )
  );
  return Date.parse(textOf(failure?.timestamp) ?? "") || undefined;
}
