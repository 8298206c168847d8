// Apart from host.ts, since every hook loads it: most calls are Claude Code's.
import { fieldsOf } from "../../system/shape.ts";
import { CONTEXT_EVENTS, decodeEvent, encode, replyWith, wrapped } from "../claude_format.ts";
import type { Action, Wire } from "../event.ts";
import {
  exitCodeIn,
  type Fields,
  GLANCE,
  listOf,
  OTHER,
  reading,
  replacing,
  running,
  searching,
  textOf,
  UNREADABLE,
  writing,
} from "../fields.ts";

/** `PostToolUse` also follows a command that still runs, was cut short, or failed in a way that Claude excuses. */
function exitCodeOf(payload: Fields): number | undefined {
  if (payload.hook_event_name === "PostToolUseFailure") return exitCodeIn(payload.error, /^Exit code ([1-9]\d*)/);
  const { interrupted, backgroundTaskId, returnCodeInterpretation } = fieldsOf(payload.tool_response);
  const isUnknown = interrupted || backgroundTaskId || returnCodeInterpretation ||
    fieldsOf(payload.tool_input).run_in_background;
  return payload.hook_event_name === "PostToolUse" && !isUnknown ? 0 : undefined;
}

function cellEdit({ notebook_path: path, cell_id, cell_type, new_source, edit_mode }: Fields): Action {
  if (typeof path !== "string") return UNREADABLE;
  // An insertion's `cell_id` names the cell before the new one.
  const cellId = edit_mode === "insert" ? undefined : textOf(cell_id);
  const source = edit_mode === "delete" ? undefined : textOf(new_source) ?? "";
  const isCode = cell_type === undefined ? undefined : cell_type === "code";
  return { kind: "edit", edits: [{ kind: "cell", path, cellId, source, isCode }] };
}

/** A command that outlasts its timeout is moved to the background too, which only its result shows. */
function shellAction(payload: Fields, dialect?: "powershell"): Action {
  const { command, run_in_background } = fieldsOf(payload.tool_input);
  const isMonitor = payload.tool_name === "Monitor";
  const action = running(command, isMonitor ? undefined : exitCodeOf(payload), dialect);
  const goesOn = isMonitor || run_in_background || fieldsOf(payload.tool_response).backgroundTaskId;
  return goesOn && action.kind === "shell" ? { ...action, isBackground: true } : action;
}

function actionOf(payload: Fields): Action {
  const input = fieldsOf(payload.tool_input);
  switch (payload.tool_name) {
    case "Bash":
    case "Monitor":
      return shellAction(payload);
    case "PowerShell":
      return shellAction(payload, "powershell");
    case "Read":
      return payload.hook_event_name === "PostToolUseFailure" ? GLANCE : reading(input.file_path);
    case "Grep":
      return input.output_mode === "content" ? searching(input.path, input.glob) : GLANCE;
    case "Glob":
      return GLANCE;
    case "Write":
      return writing(input.file_path, input.content);
    case "Edit":
    case "MultiEdit": {
      const items = payload.tool_name === "Edit" ? [input] : listOf(input.edits);
      return replacing(input.file_path, items, ["old_string", "new_string", "replace_all"]);
    }
    case "NotebookEdit":
      return cellEdit(input);
    default:
      return OTHER;
  }
}

export const wire: Wire = {
  host: "claude-code",
  carriesContext: CONTEXT_EVENTS,
  maxContextBytes: 10_000,
  canAsk: true,
  showsNotice: () => true,
  decode(name, payload) {
    const event = decodeEvent(name, payload, actionOf(payload));
    // Plan and Explore get no CLAUDE.md, and a custom subagent can be set up likewise.
    return event?.agent && payload.agent_type !== "general-purpose" ? { ...event, lacksInstructions: true } : event;
  },
  canReplaceResult: ({ hookName }) => hookName === "PostToolUse",
  encode(event, decision) {
    const { text, result } = decision;
    if (result === undefined) return encode(event, decision);
    return replyWith(decision, wrapped(event, { additionalContext: text, updatedToolOutput: result }));
  },
};
