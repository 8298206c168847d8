import { fieldsOf } from "../../system/shape.ts";
import { sampleCall } from "../claude_format.ts";
import type { Action, Wire } from "../event.ts";
import {
  eventOf,
  exitCodeDenial,
  type Fields,
  jsonReply,
  listOf,
  OTHER,
  replacing,
  running,
  textOf,
  writing,
} from "../fields.ts";
import type { HostDetails } from "../host.ts";

function editOf(input: Fields): Action {
  const content = input.file_text ?? input.text;
  if (content !== undefined) return writing(input.path, content);
  if ("oldStr" in input) return replacing(input.path, [input], ["oldStr", "newStr"]);
  // An insertion has no old text, and is judged as if it were appended.
  return replacing(input.path, [input], ["old_str", "new_str"]);
}

function actionOf(tool: unknown, input: Fields): Action {
  switch (tool) {
    case "execute_bash":
    case "shell":
      return running(input.command);
    case "fs_read":
    case "read":
      return {
        kind: "read",
        paths: listOf(input.operations ?? [input]).flatMap((one) => textOf(fieldsOf(one).path) ?? []),
      };
    case "fs_write":
    case "write":
    case "str_replace":
      return editOf(input);
    default:
      return OTHER;
  }
}

/** Kiro shows the stderr of a hook that fails. Some releases then block a tool or a prompt, so only afterwards. */
const showsNotice: Wire["showsNotice"] = ({ name }, { verdict }) =>
  verdict === "pass" && (name === "post-tool" || name === "stop");

export const wire: Wire = {
  host: "kiro",
  carriesContext: ["prompt", "session-start"],
  maxContextBytes: 10_000,
  canAsk: false,
  showsNotice,
  decode: (name, payload) =>
    eventOf({
      name,
      // Earlier releases name no session, so one day's work counts as one.
      session: payload.session_id ?? `kiro-${new Date().toISOString().slice(0, 10)}`,
      cwd: payload.cwd,
      tool: textOf(payload.tool_name),
      action: actionOf(payload.tool_name, fieldsOf(payload.tool_input)),
      result: payload.tool_response,
      prompt: textOf(payload.prompt),
    }),
  encode(event, decision) {
    if (decision.notice && showsNotice(event, decision)) return { exitCode: 1, stderr: decision.notice };
    if (decision.verdict === "continue") return jsonReply(decision, { decision: "block", reason: decision.text });
    return decision.verdict === "pass" ? { exitCode: 0, stdout: decision.text } : exitCodeDenial(decision);
  },
};

export const details: HostDetails = {
  isTried: false,
  hidesExitCodes: true,
  programs: ["kiro", "kiro-cli"],
  mcp: { key: "mcpServers" },
  hooks: {
    kind: "commands",
    key: "hooks",
    isOneList: true,
    header: { version: "v1" },
    item: ({ event, on }, { sh }) => ({
      name: `aegis-${event}`,
      trigger: on,
      action: { type: "command", command: sh },
    }),
    points: [
      { event: "pre-tool", on: "PreToolUse" },
      { event: "post-tool", on: "PostToolUse" },
      { event: "session-start", on: "SessionStart" },
      { event: "prompt", on: "UserPromptSubmit" },
      { event: "stop", on: "Stop" },
    ],
    events: { own: [], andClaudes: true },
    shellEvents: { PreToolUse: "execute_bash", preToolUse: "execute_bash" },
  },
  samples: {
    edit: ({ cwd, path, after }) => sampleCall(cwd, "fs_write", { command: "create", path, file_text: after }),
    command: ({ cwd, command }) => sampleCall(cwd, "execute_bash", { command }),
  },
};
