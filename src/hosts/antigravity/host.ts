import { fieldsOf } from "../../system/shape.ts";
import type { Action, Wire } from "../event.ts";
import {
  eventOf,
  type Fields,
  jsonReply,
  listOf,
  NATIVE_DIALECT,
  OTHER,
  reading,
  replacing,
  running,
  searching,
  textOf,
  writing,
} from "../fields.ts";
import { HOOK_TIMEOUT, type HostDetails, SAMPLE_SESSION } from "../host.ts";

function actionOf(tool: unknown, args: Fields): Action {
  switch (tool) {
    case "run_command":
      return running(args.CommandLine, undefined, NATIVE_DIALECT);
    case "view_file":
      return reading(args.AbsolutePath);
    case "grep_search":
      return searching(args.SearchPath, listOf(args.Includes)[0]);
    case "write_to_file":
      return writing(args.TargetFile, args.CodeContent ?? "");
    case "replace_file_content":
    case "multi_replace_file_content":
      return replacing(args.TargetFile, listOf(args.ReplacementChunks ?? [args]), [
        "TargetContent",
        "ReplacementContent",
        "AllowMultiple",
      ]);
    default:
      return OTHER;
  }
}

export const wire: Wire = {
  host: "antigravity",
  carriesContext: ["prompt"],
  maxContextBytes: 10_000,
  canAsk: false,
  showsNotice: () => false,
  decode(name, payload) {
    const call = fieldsOf(payload.toolCall);
    const args = fieldsOf(call.args);
    return eventOf({
      // `PreInvocation` comes before every model call. Only the first opens a turn; the others follow a tool.
      name: name === "prompt" && Number(payload.invocationNum) > 0 ? "post-tool" : name,
      session: payload.conversationId,
      cwd: args.Cwd || listOf(payload.workspacePaths)[0],
      tool: textOf(call.name),
      action: actionOf(call.name, args),
    });
  },
  encode(_, decision) {
    const { verdict, text } = decision;
    return jsonReply(
      decision,
      verdict === "pass" ? { injectSteps: [{ ephemeralMessage: text }] } : { decision: verdict, reason: text },
    );
  },
};

function sampleCall(cwd: string, name: string, args: Fields): Fields {
  return { conversationId: SAMPLE_SESSION, workspacePaths: [cwd], toolCall: { name, args } };
}

export const details: HostDetails = {
  isTried: false,
  hidesExitCodes: true,
  programs: ["antigravity", "agy"],
  mcp: { key: "mcpServers" },
  hooks: {
    kind: "commands",
    key: "aegis",
    anyTool: "*",
    item({ matcher }, { sh }) {
      const handler = { type: "command", command: sh, timeout: HOOK_TIMEOUT };
      return matcher ? { matcher, hooks: [handler] } : handler;
    },
    points: [
      {
        event: "pre-tool",
        on: "PreToolUse",
        matcher: "run_command|view_file|grep_search|write_to_file|replace_file_content|multi_replace_file_content",
      },
      { event: "post-tool", on: "PostToolUse", matcher: "*" },
      { event: "prompt", on: "PreInvocation" },
      { event: "stop", on: "Stop" },
    ],
    hasNamedGroups: true,
    events: { own: ["PreInvocation", "PostInvocation"], andClaudes: true },
    shellEvents: { PreToolUse: "run_command" },
    startsBesideFile: "always",
    decisionIn: (reply) => reply.decision,
  },
  samples: {
    edit: ({ cwd, path, after }) => sampleCall(cwd, "write_to_file", { TargetFile: path, CodeContent: after }),
    command: ({ cwd, command }) => sampleCall(cwd, "run_command", { CommandLine: command }),
  },
};
