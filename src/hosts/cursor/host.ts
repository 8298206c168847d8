import { fieldsOf } from "../../system/shape.ts";
import type { Action, Decision, Wire } from "../event.ts";
import {
  eventOf,
  type Fields,
  GLANCE,
  jsonReply,
  listOf,
  NATIVE_DIALECT,
  OTHER,
  reading,
  replacing,
  running,
  searching,
  textOf,
  unwrapped,
  wordList,
  writing,
} from "../fields.ts";
import { HOOK_TIMEOUT, type HostDetails, SAMPLE_SESSION } from "../host.ts";

/** Cursor documents its tools' names but not their arguments, so each known spelling is read. */
function actionOf(tool: unknown, input: Fields, { exitCode }: Fields): Action {
  const path = textOf(input.file_path ?? input.path);
  const content = input.content ?? input.contents;
  switch (tool) {
    case "Shell":
      return running(input.command, typeof exitCode === "number" ? exitCode : undefined, NATIVE_DIALECT);
    case "Read":
      return reading(path);
    case "Grep":
      return /^(files_with_matches|count)$/.test(`${input.output_mode}`) ? GLANCE : searching(path, input.glob);
    case "Write":
      if (content !== undefined) return writing(path, content);
      return replacing(path, listOf(input.edits ?? [input]), ["old_string", "new_string", "replace_all"]);
    case "Delete":
      return path ? { kind: "edit", edits: [{ kind: "delete", path }] } : OTHER;
    default:
      return OTHER;
  }
}

function bodyOf({ verdict, text, notice }: Decision): Fields {
  if (verdict === "pass") return { additional_context: text };
  return verdict === "continue"
    ? { followup_message: text }
    : { permission: "deny", agent_message: text, user_message: notice ? `${text}\n\n${notice}` : text };
}

export const wire: Wire = {
  host: "cursor",
  carriesContext: ["post-tool", "session-start"],
  maxContextBytes: 10_000,
  // `preToolUse` does not enforce `ask`.
  canAsk: false,
  // It shows `user_message` only with a denial.
  showsNotice: (_, { verdict }) => verdict === "deny",
  decode(name, payload) {
    const input = fieldsOf(unwrapped(payload.tool_input));
    return eventOf({
      name,
      session: payload.conversation_id,
      cwd: input.working_directory || payload.cwd || listOf(payload.workspace_roots)[0],
      tool: textOf(payload.tool_name),
      action: payload.hook_event_name === "postToolUseFailure" && payload.tool_name === "Read"
        ? GLANCE
        : actionOf(payload.tool_name, input, fieldsOf(unwrapped(payload.tool_output))),
      result: payload.tool_output ?? payload.error_message,
      prompt: textOf(payload.prompt),
      isCompaction: payload.hook_event_name === "preCompact",
      isContinued: Number(payload.loop_count) > 0,
    });
  },
  encode: (_, decision) => jsonReply(decision, bodyOf(decision)),
};

function sampleCall(cwd: string, tool_name: string, tool_input: Fields): Fields {
  return { conversation_id: SAMPLE_SESSION, cwd, tool_name, tool_input };
}

export const details: HostDetails = {
  isTried: false,
  programs: ["cursor", "cursor-agent"],
  mcp: { key: "mcpServers" },
  hooks: {
    kind: "commands",
    key: "hooks",
    header: { version: 1 },
    item: ({ matcher }, { sh }) => ({ command: sh, matcher, timeout: HOOK_TIMEOUT }),
    points: [
      { event: "pre-tool", on: "preToolUse", matcher: "Shell|Read|Grep|Write|Delete|MCP:" },
      { event: "post-tool", on: "postToolUse", matcher: "Shell|Read|Write|Delete|MCP:|aegis" },
      { event: "post-tool", on: "postToolUseFailure", matcher: "Shell|Write|Delete|MCP:" },
      { event: "session-start", on: "sessionStart" },
      { event: "session-start", on: "preCompact" },
      { event: "prompt", on: "beforeSubmitPrompt" },
      { event: "stop", on: "stop" },
    ],
    events: {
      own: wordList(`sessionStart sessionEnd preToolUse postToolUse postToolUseFailure subagentStart subagentStop stop
        preCompact beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile
        afterFileEdit beforeSubmitPrompt afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit`),
    },
    editEvents: ["afterFileEdit"],
    shellEvents: { preToolUse: "Shell", beforeShellExecution: null },
    startsBesideFile: "in older releases",
    decisionIn: (reply) => reply.permission,
  },
  samples: {
    edit: ({ cwd, path, after }) => sampleCall(cwd, "Write", { file_path: path, content: after }),
    command: ({ cwd, command, event }) => ({
      ...sampleCall(cwd, "Shell", { command }),
      ...event === "beforeShellExecution" && { command },
    }),
  },
};
