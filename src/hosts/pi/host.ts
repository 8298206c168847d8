// The other end of this wire is `rules/hosts/pi.js`.
import type { Environment } from "../../system/environment.ts";
import { fieldsOf } from "../../system/shape.ts";
import type { Action, Wire } from "../event.ts";
import {
  eventOf,
  exitCodeIn,
  type Fields,
  GLANCE,
  listOf,
  OTHER,
  plainReply,
  reading,
  replacing,
  running,
  searching,
  textOf,
  writing,
} from "../fields.ts";
import { type HostDetails, SAMPLE_SESSION } from "../host.ts";

function exitCodeOf({ isError, content }: Fields): number | undefined {
  return isError === false ? 0 : exitCodeIn(fieldsOf(listOf(content).at(-1)).text, /exited with code ([1-9]\d*)\s*$/);
}

function actionOf(env: Environment, event: Fields): Action {
  const input = fieldsOf(event.input);
  // pi drops a leading @ and expands ~.
  const path = textOf(input.path)?.replace(/^@/, "").replace(/^~(?=\/)/, () => env.home ?? "~");
  switch (event.toolName) {
    case "bash":
      return running(input.command, exitCodeOf(event));
    case "read":
      return event.isError === true ? GLANCE : reading(path);
    case "grep":
      return searching(path, input.glob);
    case "find":
    case "ls":
      return GLANCE;
    case "write":
      return writing(path, input.content);
    case "edit":
      return replacing(path, listOf(input.edits ?? [input]), ["oldText", "newText"]);
    default:
      return OTHER;
  }
}

export const wire: Wire = {
  host: "pi",
  carriesContext: ["pre-tool", "post-tool", "prompt"],
  maxContextBytes: 10_000,
  canAsk: false,
  showsNotice: () => true,
  decode(name, payload, env) {
    const event = fieldsOf(payload.event);
    const { sessionId, cwd } = fieldsOf(payload.ctx);
    return eventOf({
      name,
      session: sessionId,
      cwd,
      tool: textOf(event.toolName),
      action: actionOf(env, event),
      result: event.content,
      prompt: textOf(event.prompt),
      isCompaction: event.type === "session_compact",
      isContinued: payload.isContinued === true,
    });
  },
  canReplaceResult: () => true,
  encode: (_, decision) => plainReply(decision),
};

function sampleCall(cwd: string, toolName: string, input: Fields): Fields {
  return { ctx: { sessionId: SAMPLE_SESSION, cwd }, event: { toolName, input } };
}

export const details: HostDetails = {
  isTried: true,
  programs: ["pi"],
  mcp: { key: "mcpServers", defaults: { exposure: "direct" } },
  hooks: {
    kind: "extension",
    template: "pi.js",
    events: ["pre-tool", "post-tool", "session-start", "prompt", "stop"],
  },
  advice: [{ severity: "note", message: "pi 0.73 has no MCP client; there the extension alone brings the rules" }],
  samples: {
    edit: ({ cwd, path, after }) => sampleCall(cwd, "write", { path, content: after }),
    command: ({ cwd, command }) => sampleCall(cwd, "bash", { command }),
  },
};
