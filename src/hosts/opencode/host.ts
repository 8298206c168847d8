// The other end of this wire is `rules/hosts/opencode.js`.
import { resolve } from "../../system/paths.ts";
import { fieldsOf } from "../../system/shape.ts";
import { type Action, EVENT_NAMES, type Wire } from "../event.ts";
import {
  eventOf,
  type Fields,
  GLANCE,
  listOf,
  OTHER,
  patching,
  plainReply,
  reading,
  replacing,
  running,
  searching,
  textOf,
  writing,
} from "../fields.ts";
import { type HostDetails, type PermissionList, SAMPLE_SESSION } from "../host.ts";

function actionOf(tool: unknown, args: Fields, { exit }: Fields): Action {
  switch (tool) {
    case "bash":
      return running(args.command, typeof exit === "number" ? exit : undefined);
    case "read":
      return reading(args.filePath);
    case "grep":
      return searching(args.path, args.include);
    case "glob":
    case "list":
      return GLANCE;
    case "write":
      return writing(args.filePath, args.content);
    case "edit":
    case "multiedit":
      return replacing(args.filePath, listOf(args.edits ?? [args]), ["oldString", "newString", "replaceAll"]);
    case "patch":
    case "apply_patch":
      return patching(args.patchText);
    default:
      return OTHER;
  }
}

export const wire: Wire = {
  host: "opencode",
  carriesContext: ["pre-tool", "post-tool"],
  maxContextBytes: 10_000,
  canAsk: false,
  showsNotice: () => true,
  decode(name, payload) {
    const input = fieldsOf(payload.input);
    const output = fieldsOf(payload.output);
    const properties = fieldsOf(payload.properties);
    const args = fieldsOf(input.args ?? output.args);
    const own = textOf(input.sessionID ?? properties.sessionID ?? fieldsOf(properties.info).id);
    const cwd = textOf(payload.cwd);
    const workdir = input.tool === "bash" && textOf(args.workdir);
    return eventOf({
      name,
      // A subagent has a session of its own, but its changes are the parent's to answer for.
      session: payload.rootSessionID ?? own,
      agent: payload.rootSessionID ? own : undefined,
      cwd: cwd && workdir ? resolve(cwd, workdir) : cwd,
      tool: textOf(input.tool),
      action: actionOf(input.tool, args, fieldsOf(output.metadata)),
      result: output.content ?? output.output,
      prompt: name === "prompt"
        ? listOf(output.parts).flatMap((part) => textOf(fieldsOf(part).text) ?? []).join("\n")
        : undefined,
      isCompaction: payload.type === "session.compacted",
      isContinued: payload.isContinued === true,
    });
  },
  canReplaceResult: () => true,
  encode: (_, decision) => plainReply(decision),
};

/** `permission` holds one action, or one for each tool, or one for each of a tool's patterns. */
function permissionRules({ permission }: Fields, list: PermissionList): string[] {
  if (permission === list) return ["*"];
  return Object.entries(fieldsOf(permission)).flatMap(([tool, action]) => {
    if (action === list) return [tool];
    return Object.entries(fieldsOf(action)).filter(([, one]) => one === list).map(([pattern]) => `${tool}(${pattern})`);
  });
}

function sampleCall(cwd: string, tool: string, args: Fields): Fields {
  return { cwd, input: { sessionID: SAMPLE_SESSION, tool }, output: { args } };
}

export const details: HostDetails = {
  isTried: true,
  programs: ["opencode"],
  mcp: { key: "mcp", defaults: { type: "local" }, isOneList: true, mergesEntries: true },
  hooks: {
    kind: "extension",
    template: "opencode.js",
    events: [...EVENT_NAMES],
  },
  permissionRules,
  samples: {
    edit: ({ cwd, path, after }) => sampleCall(cwd, "write", { filePath: path, content: after }),
    command: ({ cwd, command }) => sampleCall(cwd, "bash", { command }),
  },
};
