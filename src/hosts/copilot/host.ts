// Copilot speaks its own format from its own hook files, and Claude's event names with its own arguments from Claude's.
import { fieldsOf } from "../../system/shape.ts";
import { replyFields, replyWith, wrapped } from "../claude_format.ts";
import type { Action, Decision, HookAnswer, Wire } from "../event.ts";
import {
  eventOf,
  exitCodeIn,
  type Fields,
  GLANCE,
  jsonReply,
  listOf,
  NATIVE_DIALECT,
  OTHER,
  patching,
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

const EXIT_CODE = /<[^<>\n]* with exit code (\d+)>\s*$/;

/** The tools of the older agent in VS Code, from its documentation. */
function editorAction(tool: unknown, input: Fields): Action {
  switch (tool) {
    case "run_in_terminal":
      return running(input.command, undefined, NATIVE_DIALECT);
    case "read_file":
      return reading(input.filePath);
    case "create_file":
      return writing(input.filePath, input.content);
    case "replace_string_in_file":
      return replacing(input.filePath, [input], ["oldString", "newString"]);
    case "multi_replace_string_in_file": {
      const each = listOf(input.replacements).map((one) => editorAction("replace_string_in_file", fieldsOf(one)));
      return { kind: "edit", edits: each.flatMap((one) => one.kind === "edit" ? one.edits : []) };
    }
    default:
      return OTHER;
  }
}

function actionOf(tool: unknown, args: unknown, result: Fields): Action {
  const input = fieldsOf(args);
  const exitCode = exitCodeIn(result.textResultForLlm ?? result.text_result_for_llm, EXIT_CODE);
  switch (tool === "str_replace_editor" ? input.command : textOf(tool)?.toLowerCase()) {
    case "bash":
      return running(input.command, exitCode, tool === "Bash" ? NATIVE_DIALECT : "bash");
    case "powershell":
      return running(input.command, exitCode, "powershell");
    case "view":
    case "read":
      return reading(input.path);
    case "grep":
    case "rg":
      return input.output_mode === "content" ? searching(input.path ?? [input.paths].flat()[0], input.glob) : GLANCE;
    case "glob":
      return GLANCE;
    case "create":
    case "write":
      return writing(input.path, input.file_text);
    case "edit":
    case "str_replace":
      return typeof args === "string" ? patching(args) : replacing(input.path, [input], ["old_str", "new_str"]);
    case "apply_patch":
      return patching(input.input ?? args);
    default:
      return editorAction(tool, input);
  }
}

/** The CLI puts such a line in its timeline, and reads the rest as the reply. */
function withProgress({ notice }: Decision, answer: HookAnswer): HookAnswer {
  if (!notice) return answer;
  return { ...answer, stdout: `${JSON.stringify({ type: "progress", message: notice })}\n${answer.stdout ?? ""}` };
}

export const wire: Wire = {
  host: "copilot",
  carriesContext: ["pre-tool", "post-tool", "prompt", "session-start"],
  startsAfterPrompt: true,
  maxContextBytes: 9_500,
  canAsk: true,
  showsNotice: () => true,
  decode(name, payload) {
    const tool = payload.toolName ?? payload.tool_name;
    const args = unwrapped(payload.toolArgs ?? payload.tool_input);
    return eventOf({
      name,
      hookName: textOf(payload.hook_event_name),
      session: payload.sessionId ?? payload.session_id,
      cwd: payload.cwd,
      tool: textOf(tool),
      action: actionOf(tool, args, fieldsOf(payload.toolResult ?? payload.tool_result)),
      result: payload.toolResult ?? payload.tool_result ?? payload.tool_response,
      prompt: textOf(payload.prompt),
      isContinued: payload.stop_hook_active === true,
    });
  },
  canReplaceResult: ({ hookName }) => !hookName,
  encode(event, decision) {
    const fields = replyFields(decision);
    if (!event.hookName) {
      return withProgress(decision, jsonReply(decision, { ...fields, modifiedResult: decision.result }));
    }
    // Under Claude's names, the CLI reads the wrapped form only before a tool, and VS Code always.
    return replyWith(decision, { ...event.name === "pre-tool" ? {} : fields, ...wrapped(event, fields) });
  },
};

function sampleCall(cwd: string, toolName: string, toolArgs: Fields): Fields {
  return { sessionId: SAMPLE_SESSION, cwd, toolName, toolArgs };
}

export const details: HostDetails = {
  isTried: true,
  programs: ["copilot"],
  mcp: { key: "mcpServers", defaults: { type: "local", tools: ["*"] } },
  hooks: {
    kind: "commands",
    key: "hooks",
    header: { version: 1 },
    item: (_, { sh, powershell }) => ({ type: "command", bash: sh, powershell, timeoutSec: HOOK_TIMEOUT }),
    points: [
      { event: "pre-tool", on: "preToolUse" },
      { event: "post-tool", on: "postToolUse" },
      { event: "session-start", on: "sessionStart" },
      { event: "prompt", on: "userPromptSubmitted" },
      { event: "stop", on: "agentStop" },
    ],
    events: {
      own: wordList(`ErrorOccurred sessionStart sessionEnd userPromptSubmitted preToolUse postToolUse agentStop
        postToolUseFailure subagentStart subagentStop errorOccurred notification permissionRequest preCompact`),
      andClaudes: true,
    },
    shellEvents: { preToolUse: "bash", PreToolUse: "Bash" },
    decisionIn: (reply) => reply.permissionDecision,
  },
  hookSwitch: { keys: ["disableAllHooks"], off: true },
  advice: [{
    severity: "note",
    message: "Copilot CLI tells Aegis of no compaction or subagent, so each rule is shown once a session",
    help: "For `copilot -p` to call Aegis's MCP tools, pass --allow-tool aegis.",
  }, {
    severity: "note",
    scope: "project",
    message: "`copilot -p` skips a project's hooks unless COPILOT_ALLOW_ALL=true",
    help: "Hooks at user scope always run.",
  }],
  samples: {
    edit: ({ cwd, path, after }) => sampleCall(cwd, "create", { path, file_text: after }),
    command: ({ cwd, command }) => sampleCall(cwd, "bash", { command }),
  },
};
