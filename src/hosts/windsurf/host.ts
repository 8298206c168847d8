import { fieldsOf } from "../../system/shape.ts";
import type { Action, Wire } from "../event.ts";
import {
  eventOf,
  exitCodeDenial,
  type Fields,
  listOf,
  NATIVE_DIALECT,
  OTHER,
  reading,
  replacing,
  running,
  textOf,
  wordList,
} from "../fields.ts";
import { type HostDetails, SAMPLE_SESSION } from "../host.ts";

function actionOf(tool: string | undefined, info: Fields): Action {
  if (tool === "run_command") return running(info.command_line, undefined, NATIVE_DIALECT);
  if (tool === "write_code") return replacing(info.file_path, listOf(info.edits), ["old_string", "new_string"]);
  return tool === "read_code" ? reading(info.file_path) : OTHER;
}

export const wire: Wire = {
  host: "windsurf",
  carriesContext: [],
  maxContextBytes: 10_000,
  canAsk: false,
  showsNotice: () => true,
  decode(name, payload, env) {
    const tool = textOf(payload.agent_action_name)?.replace(/^(pre|post)_/, "");
    const info = fieldsOf(payload.tool_info);
    const cwd = info.cwd || env.cwd();
    const named = info.mcp_tool_name ? `mcp__${info.mcp_server_name}__${info.mcp_tool_name}` : tool;
    return eventOf({
      name,
      session: payload.trajectory_id,
      cwd,
      tool: named,
      action: actionOf(tool, info),
      result: info.mcp_result,
    });
  },
  // With `show_output`, the person sees stdout.
  encode: (_, decision) => ({
    ...decision.verdict === "deny" ? exitCodeDenial(decision) : { exitCode: 0 },
    ...decision.notice && { stdout: decision.notice },
  }),
};

function sampleCall(agent_action_name: string, tool_info: Fields): Fields {
  return { trajectory_id: SAMPLE_SESSION, agent_action_name, tool_info };
}

export const details: HostDetails = {
  isTried: false,
  hidesExitCodes: true,
  programs: ["windsurf"],
  mcp: { key: "mcpServers" },
  hooks: {
    kind: "commands",
    key: "hooks",
    item: (_, { sh }) => ({ command: sh, show_output: true }),
    // Nothing said after a tool reaches the model, so without a policy the one hook there only credits a scan.
    points: [
      { event: "pre-tool", on: "pre_write_code" },
      { event: "pre-tool", on: "pre_run_command" },
      { event: "pre-tool", on: "pre_read_code" },
      { event: "post-tool", on: "post_mcp_tool_use" },
    ],
    otherTools: [
      { event: "pre-tool", on: "pre_mcp_tool_use" },
      { event: "post-tool", on: "post_read_code" },
      { event: "post-tool", on: "post_run_command" },
    ],
    events: {
      own: wordList(`pre_read_code post_read_code pre_write_code post_write_code pre_run_command post_run_command
        pre_mcp_tool_use post_mcp_tool_use pre_user_prompt post_cascade_response`),
    },
    editEvents: ["pre_write_code", "post_write_code"],
    shellEvents: { pre_run_command: null },
  },
  samples: {
    edit: ({ cwd, path, before, after }) =>
      sampleCall("pre_write_code", { cwd, file_path: path, edits: [{ old_string: before, new_string: after }] }),
    command: ({ cwd, command }) => sampleCall("pre_run_command", { cwd, command_line: command }),
  },
};
